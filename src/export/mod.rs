//! A run in other people's formats.

pub mod code;
pub mod json;
pub mod monitor;
pub mod svg;
