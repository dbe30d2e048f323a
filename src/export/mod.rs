//! A run in other people's formats.

pub mod code;
pub mod csv;
#[cfg(not(target_arch = "wasm32"))]
pub mod fences;
pub mod json;
pub mod listing;
pub mod mermaid;
pub mod monitor;
pub mod report;
pub mod safety;
pub mod schema;
pub mod svg;
pub mod trace;
pub mod verified;
