//! The second module, which is loaded when it is first needed. `crates/annex` is the other side.

use std::cell::Cell;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::annex::{Answer, Query};
use crate::presets::OPENING;
use crate::web::browser;

/// What a complaint calls it.
pub const FILE: &str = "leaseline-annex_bg.wasm";

#[wasm_bindgen]
extern "C" {
    pub type Annex;

    /// `loader.js` and `single-file.js` each define it.
    #[wasm_bindgen(catch, js_name = loadLeaselineAnnex)]
    async fn load_annex() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn search(this: &Annex, text: &str, query: &[u8]) -> Result<Search, JsValue>;

    #[wasm_bindgen(method)]
    pub fn log_reader(this: &Annex) -> LogReader;

    pub type Search;

    #[wasm_bindgen(method, catch)]
    pub fn advance(this: &Search) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(method)]
    pub fn free(this: &Search);

    pub type LogReader;

    #[wasm_bindgen(method)]
    pub fn feed(this: &LogReader, chunk: &js_sys::Uint8Array);

    #[wasm_bindgen(method, catch)]
    pub fn finish(this: &LogReader) -> Result<Vec<u8>, JsValue>;

    #[wasm_bindgen(method)]
    pub fn free(this: &LogReader);
}

pub async fn load() -> Option<Annex> {
    load_annex().await.ok().map(JsCast::unchecked_into)
}

/// A visitor who only looks downloads nothing more, and one who acts should not have to wait for it.
pub fn load_at_first_input() {
    thread_local! {
        static HAS_BEGUN: Cell<bool> = const { Cell::new(false) };
    }
    for name in ["pointermove", "pointerdown", "keydown"] {
        browser::listen(&browser::window(), name, |_| {
            if !HAS_BEGUN.replace(true) {
                spawn_local(async { _ = load().await });
            }
        });
    }
}

/// A release build runs this one search itself, and leaves the answer in the page. See `examples/opening_cards.rs`.
pub fn prepared(text: &str, query: &Query) -> Option<Answer> {
    let tag = browser::find("#opening-cards").filter(|_| *query == Query::Cards && text == OPENING)?;
    postcard::from_bytes(&BASE64_URL_SAFE_NO_PAD.decode(tag.text_content()?).ok()?).ok()
}
