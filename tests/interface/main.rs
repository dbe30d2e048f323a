//! What people and other programs rely on: the file, links and the command line. And the crate's own layout.

mod bad_input;
mod command_line;
mod format_1;
mod layers;
mod limits;
mod patching;
mod searches;
#[path = "../support/mod.rs"]
mod support;

const CLIENT: &str = "[[client]]\nname = 'A'\n";

/// The English message for a file that must be refused.
fn refusal(text: &str) -> String {
    let error = leaseline::plan::load(text).map(drop).expect_err(text);
    leaseline::text::Lang::En.error(&error)
}
