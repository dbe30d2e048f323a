//! `leaseline link`

use super::{Outcome, Source, print};
use crate::lesson::candidate_text;
use crate::scenario::link::{encode, join};
use crate::text::Lang;

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// Where the page is hosted; without it, only the fragment is printed
    #[arg(long, value_name = "URL")]
    base: Option<String>,
    /// Make it a question: the outcome is hidden, and titles, comments and notes are left out
    #[arg(long)]
    question: bool,
    /// Give the question a Reveal button
    #[arg(long, requires = "question")]
    reveal: bool,
}

pub(super) fn link(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, _) = source.load(lang)?;
    let text = if options.question { candidate_text(&scenario, options.reveal) } else { source.text };
    print(join(options.base.as_deref().unwrap_or_default(), &encode(&text)))
}
