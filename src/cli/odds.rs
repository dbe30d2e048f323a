//! `leaseline odds`

use rayon::prelude::*;

use super::many::{Cores, progress, search};
use super::{Failure, Outcome, Source, print, print_json};
use crate::analysis::measure;
use crate::explore::{NoFigures, Odds, Outlook, assumptions, outlook, seed_of};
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
    let outlook = (scenario.fleet != Fleet::default())
        .then(|| search(async |budget| outlook(&scenario, &plan, budget).await))
        .flatten();
    if let Some(Outlook { yearly: Err(why @ NoFigures::HoldOutlastsInterval), .. }) = outlook {
        return Err(Failure::BadInput(format!("{}: {}", source.label(), lang.no_figures(why))));
    }
    if options.json {
        return print_json(&json::odds(&odds, &plan, outlook.as_ref()));
    }
    print(lang.odds_basis(odds.runs, odds.unfinished))?;
    for (measure, share) in odds.shares(&plan) {
        print(format_args!("  {:<15} {}", measure.word(), percent(share)))?;
    }
    outlook.map_or(Ok(()), |outlook| print_outlook(&outlook, &assumptions(&scenario, &plan), lang))
}

fn print_outlook(outlook: &Outlook, fleet: &Fleet, lang: Lang) -> Outcome {
    match outlook.yearly {
        Ok(yearly) => {
            print(format_args!("{}: {}", lang.of(DOUBLE_HOLDS_A_YEAR), estimate(yearly.double_holds)))?;
            print(format_args!("{}: {}", lang.of(LOST_LOCKS_A_YEAR), estimate(yearly.lost_locks)))?;
        }
        Err(why) => print(lang.no_figures(why))?,
    }
    lang.recommendation(outlook).into_iter().try_for_each(print)?;
    let caveat = fleet.source.map(|source| if source == PauseSource::Log { FROM_LOG } else { ASSUMED });
    caveat.map_or(Ok(()), |caveat| print(lang.of(caveat)))
}
