//! `leaseline odds`

use rayon::prelude::*;

use super::many::{Cores, progress, search};
use super::{Outcome, Source, print, print_json};
use crate::analysis::measure;
use crate::explore::{Odds, assumptions, outlook, seed_of};
use crate::export::json;
use crate::scenario::{Fleet, PauseSource};
use crate::text::Lang;
use crate::text::answers::{ASSUMED, DOUBLE_HOLDS_A_YEAR, FROM_LOG, LOST_LOCKS_A_YEAR, estimate, percent};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// How many seeds to run, counting up from the file's own
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    runs: u64,
    #[command(flatten)]
    cores: Cores,
    #[arg(long)]
    json: bool,
}

pub(super) fn odds(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, plan) = source.load(lang)?;
    let bar = progress(options.runs);
    let one = |run| {
        let measures = measure(&plan, seed_of(&plan, run));
        if !bar.is_hidden() {
            bar.inc(1);
        }
        source.admit(measures.cut_short, lang).map(|()| Odds::of(&measures))
    };
    let odds = options.cores.run(|| {
        (0..options.runs).into_par_iter().map(one).try_reduce(Odds::default, |a, b| Ok(a.plus(b)))
    })??;
    drop(bar);
    let yearly = (scenario.fleet != Fleet::default())
        .then(|| search(async |budget| outlook(&scenario, &plan, budget).await))
        .flatten();
    if options.json {
        return print_json(&json::odds(&odds, yearly.as_ref()));
    }
    print(lang.odds_basis(odds.runs, odds.unfinished))?;
    for (measure, share) in odds.shares() {
        print(format_args!("  {:<12} {}", measure.word(), percent(share)))?;
    }
    let Some(yearly) = yearly else { return Ok(()) };
    for (name, count) in [(DOUBLE_HOLDS_A_YEAR, yearly.double_holds), (LOST_LOCKS_A_YEAR, yearly.lost_locks)]
    {
        print(format_args!("{}: {}", lang.of(name), estimate(count)))?;
    }
    print(lang.recommendation(&yearly))?;
    print(lang.of(if assumptions(&scenario, &plan).source == Some(PauseSource::Log) {
        FROM_LOG
    } else {
        ASSUMED
    }))
}
