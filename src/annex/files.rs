//! The files that the page exports.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::analysis::Run;
use crate::draw::{Fold, Options, Theme, TimeRange};
use crate::explore::Outbox;
use crate::export::safety::Table;
use crate::export::{mermaid, report, svg, trace};
use crate::redis::Key;
use crate::text::Lang;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// The timeline as it is on screen.
    Picture {
        theme: Theme,
        width: f32,
        view: TimeRange,
        open: Vec<Fold>,
        key: Option<u32>,
        as_png: bool,
    },
    Report,
    Mermaid,
    Trace,
    TableMarkdown(Box<Table>),
    TableCsv(Box<Table>),
    TableSvg(Box<Table>, Theme),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// What follows the scenario's name. A PNG's text is the SVG to draw it from.
    pub ending: String,
    pub media_type: String,
    pub text: String,
}

pub(super) async fn make(source: &Source, format: Format, lang: Lang, outbox: &Outbox<Answer>) {
    let run = || Run::new(source.plan.clone());
    let (ending, media_type, text) = match format {
        Format::Picture { theme, width, view, open, key, as_png } => {
            let run = run();
            let options =
                Options { view, open: &open, key: key.map(Key), ..Options::still(&run, lang, theme, width) };
            (
                if as_png { ".png" } else { ".svg" },
                "image/svg+xml",
                svg::picture(&run, &source.scenario, &options),
            )
        }
        Format::Report => {
            let markdown =
                report::markdown(&source.text, &source.scenario, &run(), lang, &outbox.budget).await;
            (".md", "text/markdown", markdown)
        }
        Format::Mermaid => (".mmd", "text/plain", mermaid::diagram(&run(), lang)),
        Format::Trace => (".json", "application/json", trace::json(&run())),
        Format::TableMarkdown(table) => ("-safety.md", "text/markdown", table.markdown()),
        Format::TableCsv(table) => ("-safety.csv", "text/csv", table.csv()),
        Format::TableSvg(table, theme) => ("-safety.svg", "image/svg+xml", table.svg(theme)),
    };
    outbox.send(Answer::File(File { ending: ending.into(), media_type: media_type.into(), text }));
}
