//! Rates the opening scenario's cards, and prints the answer as a tag for the site's `index.html`.
//! With it, the first screen is whole without the second module.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use leaseline::annex::{self, Query};
use leaseline::presets::OPENING;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut search = annex::start(OPENING.into(), Query::Cards);
    let answer = loop {
        let update = search.advance();
        if update.is_done {
            break update.answer.ok_or("the search ended with no answer")?;
        }
    };
    let packed = BASE64_URL_SAFE_NO_PAD.encode(postcard::to_vec(&answer)?);
    println!(r#"<script type="text/plain" id="opening-cards">{packed}</script>"#);
    Ok(())
}
