//! `leaseline check`

use super::{Failure, Outcome, Source, print};
use crate::analysis::measure;
use crate::lesson;
use crate::scenario::{self, Error, Place, Section};
use crate::text::Lang;
use crate::text::cli::{FAILED, NOTHING_TO_CHECK, PASSED};

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    unreadable: Vec<String>,
}

/// Goes through every file, even after one has failed.
pub(super) fn check(options: &Options, lang: Lang) -> Outcome {
    let mut tally = Tally::default();
    let mut count = |outcome: Result<bool, Failure>| match outcome {
        Ok(was_checked) => tally.passed += usize::from(was_checked),
        Err(Failure::Unmet) => tally.failed += 1,
        Err(Failure::BadInput(message)) => tally.unreadable.push(message),
    };
    for file in &options.files {
        match Source::read(file, lang) {
            Ok(source) => source.scenarios().iter().for_each(|source| count(check_one(source, lang))),
            Err(failure) => count(Err(failure)),
        }
    }
    print(lang.tally(tally.passed, tally.failed + tally.unreadable.len()))?;
    match (tally.passed, tally.failed) {
        _ if !tally.unreadable.is_empty() => Err(Failure::BadInput(tally.unreadable.join("\nleaseline: "))),
        (0, 0) => print(lang.of(NOTHING_TO_CHECK)).and(Err(Failure::Unmet)),
        (_, 0) => Ok(()),
        _ => Err(Failure::Unmet),
    }
}

/// Returns whether there was a claim to check. A fence may be only an illustration, but must still load.
fn check_one(source: &Source, lang: Lang) -> Result<bool, Failure> {
    let (scenario, plan) = source.load(lang)?;
    let (expect, line_of) = (&scenario.expect, |place| scenario::locate(&source.text, place));
    let flaws = lesson::verify(&scenario)
        .map_err(|error| source.refuse(&Error { line: error.place.and_then(line_of), ..error }, lang))?;
    if expect.amounts().next().is_none() && !lesson::has_claims(&scenario) {
        if source.fence_line.is_some() {
            return Ok(false);
        }
        print(format_args!("{} {}: {}", lang.of(FAILED), source.name, lang.of(NOTHING_TO_CHECK)))?;
        return Err(Failure::Unmet);
    }
    let measures = measure(&plan, plan.seed);
    source.admit(measures.cut_short, lang)?;
    let misses = expect
        .amounts()
        .filter(|&(measure, amount)| !expect.accepts(amount, measures.get(measure)))
        .map(|(measure, expected)| {
            let message = lang.mismatch(measure, expected, measures.get(measure), expect.tolerance());
            (Place { section: Section::Expect, key: measure.word() }, message)
        });
    let failures: Vec<_> =
        misses.chain(flaws.into_iter().map(|(place, flaw)| (place, lang.flaw(flaw)))).collect();
    for (place, message) in &failures {
        print(format_args!(
            "{} {}:{}: {message}",
            lang.of(FAILED),
            source.name,
            line_of(*place).unwrap_or(1)
        ))?;
    }
    if !failures.is_empty() {
        return Err(Failure::Unmet);
    }
    print(format_args!("{} {}", lang.of(PASSED), source.label())).map(|()| true)
}
