//! Makes and reads share links with the browser's own zlib, which spares the download a copy of it.

use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, ReadableStreamDefaultReader, ReadableWritablePair};

use super::App;
use super::dom::send;
use crate::scenario::{Cause, Limit, link};

#[wasm_bindgen]
extern "C" {
    type CompressionStream;
    #[wasm_bindgen(constructor)]
    fn new(format: &str) -> CompressionStream;

    type DecompressionStream;
    #[wasm_bindgen(constructor)]
    fn new(format: &str) -> DecompressionStream;
}

/// What the Compression Streams standard calls zlib.
const ZLIB: &str = "deflate";

/// Stops as soon as there are more than `most` bytes. `None` if the stream fails.
async fn pipe(bytes: &[u8], through: &ReadableWritablePair, most: usize) -> Option<Vec<u8>> {
    let source = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).ok()?.stream();
    let reader: ReadableStreamDefaultReader = source.pipe_through(through).get_reader().unchecked_into();
    let mut output = Vec::new();
    while output.len() <= most {
        let chunk = Reflect::get(&JsFuture::from(reader.read()).await.ok()?, &"value".into()).ok()?;
        if chunk.is_undefined() {
            break;
        }
        output.extend(Uint8Array::new(&chunk).to_vec());
    }
    Some(output)
}

/// Calls back with the fragment for a text.
pub fn encode(text: String, then: Box<dyn FnOnce(String)>) {
    spawn_local(async move {
        let packed = pipe(text.as_bytes(), CompressionStream::new(ZLIB).unchecked_ref(), usize::MAX).await;
        then(link::fragment(&packed.unwrap_or_default()));
    });
}

/// Calls back with the text of a link.
pub fn decode(link: &str, then: Box<dyn FnOnce(Result<String, Cause>)>) {
    let packed = link::payload(link);
    spawn_local(async move {
        let most = Limit::Bytes.most() as usize;
        then(match packed {
            Ok(packed) => {
                link::inflated(pipe(&packed, DecompressionStream::new(ZLIB).unchecked_ref(), most).await)
            }
            Err(cause) => Err(cause),
        });
    });
}

/// The link that the Share dialog or an embed shows, and the text that it is for.
#[derive(Default)]
pub struct Offered {
    text: String,
    /// `None` until it has been made.
    pub fragment: Option<String>,
}

impl App {
    pub fn offer_link(&mut self) {
        let Some(text) = self.text_to_share().filter(|text| *text != self.offered.text) else { return };
        self.offered = Offered { text: text.clone(), fragment: None };
        encode(
            text.clone(),
            Box::new(|fragment| {
                send(move |app| {
                    if app.offered.text == text {
                        app.offered.fragment = Some(fragment);
                    }
                });
            }),
        );
    }
}
