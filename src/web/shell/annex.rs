//! The second module, which is loaded when it is first needed. `crates/annex` is the other side.

use wasm_bindgen::prelude::*;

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
