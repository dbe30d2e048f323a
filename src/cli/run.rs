//! `leaseline run`

use super::{Outcome, Source, print, print_json};
use crate::export::json;
use crate::scenario::{MS, Measure};
use crate::text::{Lang, terms};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// Print every measure and window as JSON
    #[arg(long)]
    json: bool,
}

const LISTED_WINDOWS: usize = 12;

pub(super) fn run(options: &Options, lang: Lang) -> Outcome {
    // The process is about to end, and freeing a fleet's run piece by piece is slow.
    let run = std::mem::ManuallyDrop::new(Source::read(&options.file, lang)?.run(lang)?.1);
    if options.json {
        return print_json(&json::findings(&run, lang));
    }
    let summary = lang.summary(&run);
    let windows = &run.findings.windows;
    print(format_args!("{}\n{}\n", summary.headline, summary.detail))?;
    for window in windows.iter().take(LISTED_WINDOWS) {
        let [from, to] = [window.from, window.to].map(|time| lang.instant(time, run.plan.clock, MS));
        let kind = lang.of(terms::window(window.kind));
        let key = run.plan.names.key_text(window.key);
        print(format_args!(
            "  {from} – {to}  {kind} ({key}): {}",
            lang.reason(run.window_reason(window), &run.plan)
        ))?;
    }
    if windows.len() > LISTED_WINDOWS {
        print(format_args!("  {}", lang.more_windows(windows.len() - LISTED_WINDOWS)))?;
    }
    if !windows.is_empty() {
        print("")?;
    }
    Measure::ALL.iter().try_for_each(|&measure| {
        print(format_args!("  {:<25} {}", measure.word(), lang.amount(run.findings.measures.get(measure))))
    })
}
