//! `leaseline check`

use super::{Failure, Outcome, Source, print};
use crate::analysis::measure;
use crate::scenario::{self, Place, Section};
use crate::text::Lang;
use crate::text::cli::{FAILED, NOTHING_TO_CHECK, PASSED};

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
}

/// Goes through every file, even after one has failed.
pub(super) fn check(options: &Options, lang: Lang) -> Outcome {
    let (mut passed, mut failed, mut unreadable) = (0, 0, Vec::new());
    for file in &options.files {
        match Source::read(file, lang).and_then(|source| check_one(&source, lang)) {
            Ok(()) => passed += 1,
            Err(Failure::Unmet) => failed += 1,
            Err(Failure::BadInput(message)) => unreadable.push(message),
        }
    }
    print(lang.tally(passed, failed + unreadable.len()))?;
    match failed {
        _ if !unreadable.is_empty() => Err(Failure::BadInput(unreadable.join("\nleaseline: "))),
        0 => Ok(()),
        _ => Err(Failure::Unmet),
    }
}

fn check_one(source: &Source, lang: Lang) -> Outcome {
    let (scenario, plan) = source.load(lang)?;
    let (expect, name) = (&scenario.expect, &source.name);
    if expect.amounts().next().is_none() {
        print(format_args!("{} {name}: {}", lang.of(FAILED), lang.of(NOTHING_TO_CHECK)))?;
        return Err(Failure::Unmet);
    }
    let measures = measure(&plan, plan.seed);
    source.admit(measures.cut_short, lang)?;
    let misses: Vec<_> = expect
        .amounts()
        .filter(|&(measure, amount)| !expect.accepts(amount, measures.get(measure)))
        .collect();
    for &(measure, expected) in &misses {
        let line = scenario::locate(&source.text, Place { section: Section::Expect, key: measure.word() })
            .unwrap_or(1);
        let message = lang.mismatch(measure, expected, measures.get(measure), expect.tolerance());
        print(format_args!("{} {name}:{line}: {message}", lang.of(FAILED)))?;
    }
    if misses.is_empty() { print(format_args!("{} {name}", lang.of(PASSED))) } else { Err(Failure::Unmet) }
}
