//! `leaseline-arrange MODULE.wasm` puts similar functions side by side, as gzip only sees repeats within 32 kB.

mod order;
mod rewrite;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a wasm module")?;
    let module = std::fs::read(&path)?;
    let order = order::by_similarity(&rewrite::bodies(&module)?);
    Ok(std::fs::write(path, rewrite::with_order(&module, &order)?)?)
}
