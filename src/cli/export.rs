//! `leaseline export`

use std::path::PathBuf;

use super::many::search;
use super::{Outcome, Source, write};
use crate::export::{mermaid, report, trace};
use crate::text::Lang;

#[derive(clap::Args)]
pub(super) struct Options {
    format: Format,
    file: String,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// An incident report in Markdown
    Report,
    /// A Mermaid sequence diagram
    Mermaid,
    /// Every event and command, as JSON
    Trace,
}

pub(super) fn export(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, run) = source.run(lang)?;
    let document = match options.format {
        Format::Report => {
            search(async |budget| report::markdown(&source.text, &scenario, &run, lang, budget).await)
        }
        Format::Mermaid => mermaid::diagram(&run, lang),
        Format::Trace => trace::json(&run),
    };
    write(options.output.as_deref(), &document)
}
