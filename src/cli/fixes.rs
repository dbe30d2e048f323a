//! `leaseline fixes`

use super::many::search;
use super::{Outcome, Source, print, print_json};
use crate::analysis::Verdict;
use crate::explore::cards;
use crate::export::verified;
use crate::text::Lang;
use crate::text::cli::{NO_FIX, NOTHING_TO_FIX};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// Print each card with its whole fixed file as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn fixes(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, run) = source.run(lang)?;
    let cards = search(async |budget| cards(&scenario, &run, budget).await);
    if options.json {
        return print_json(&verified::cards(&cards, &source.text, &scenario, lang));
    }
    if cards.is_empty() {
        let is_safe = run.findings.measures.verdict() == Verdict::Safe;
        return print(lang.of(if is_safe { NOTHING_TO_FIX } else { NO_FIX }));
    }
    for card in &cards {
        let (name, cost) = lang.card(card);
        let [overlap, data] = lang.harms(&card.measures);
        print(format_args!("{name}\n  {}\n  {overlap} · {data} · {cost}", lang.rating(card)))?;
        for edit in scenario.edits_to(&card.scenario) {
            print(format_args!("    {}", edit.replace(char::is_control, " ")))?;
        }
    }
    match cards.iter().filter(|card| card.holds()).min_by_key(|card| card.longest) {
        Some(card) => print(format_args!("\n{}", lang.card_bounds(card))),
        None => Ok(()),
    }
}
