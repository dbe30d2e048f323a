//! The exports of the page's second module. Queries and answers cross as `postcard` bytes, and
//! `src/web/shell/annex.rs` is the other side.
#![cfg(target_arch = "wasm32")]

use leaseline::annex::{self, Answer};
use leaseline::explore::Task;
use leaseline::gclog::Reader;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Search(Task<Answer>);

#[wasm_bindgen]
pub fn search(text: String, query: &[u8]) -> Result<Search, JsError> {
    Ok(Search(annex::start(text, postcard::from_bytes(query)?)))
}

#[wasm_bindgen]
impl Search {
    pub fn advance(&mut self) -> Result<Vec<u8>, JsError> {
        Ok(postcard::to_vec(&self.0.advance())?)
    }
}

#[wasm_bindgen]
pub struct LogReader(Reader);

#[wasm_bindgen]
pub fn log_reader() -> LogReader {
    LogReader(Reader::default())
}

#[wasm_bindgen]
impl LogReader {
    pub fn feed(&mut self, chunk: &[u8]) {
        self.0.feed(chunk);
    }

    pub fn finish(&mut self) -> Result<Vec<u8>, JsError> {
        Ok(postcard::to_vec(&std::mem::take(&mut self.0).finish())?)
    }
}
