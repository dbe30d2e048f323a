//! `leaseline check`

use super::many::search;
use super::{Failure, Outcome, Source, print};
use crate::analysis::measure;
use crate::explore::{self, Budget, Design, Harms, Verifier};
use crate::lesson;
use crate::plan::Plan;
use crate::scenario::{self, Claim, Error, Place, Scenario, Section, Verdict};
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

enum Checked {
    Passed,
    /// A fence may be only an illustration, but must still load.
    Illustration,
}

impl Tally {
    fn count(&mut self, outcome: Result<Checked, Failure>) {
        match outcome {
            Ok(Checked::Passed) => self.passed += 1,
            Ok(Checked::Illustration) => {}
            Err(Failure::Unmet) => self.failed += 1,
            Err(Failure::BadInput(message)) => self.unreadable.push(message),
        }
    }
}

/// Goes through every file, even after one has failed.
pub(super) fn check(options: &Options, lang: Lang) -> Outcome {
    let mut tally = Tally::default();
    for file in &options.files {
        match Source::read(file, lang) {
            Ok(source) => source.scenarios().iter().for_each(|source| tally.count(check_one(source, lang))),
            Err(failure) => tally.count(Err(failure)),
        }
    }
    print(lang.tally(tally.passed, tally.failed + tally.unreadable.len()))?;
    if !tally.unreadable.is_empty() {
        Err(Failure::BadInput(tally.unreadable.join("\nleaseline: ")))
    } else if tally.failed > 0 {
        Err(Failure::Unmet)
    } else if tally.passed == 0 {
        print(lang.of(NOTHING_TO_CHECK))?;
        Err(Failure::Unmet)
    } else {
        Ok(())
    }
}

fn check_one(source: &Source, lang: Lang) -> Result<Checked, Failure> {
    let (scenario, plan) = source.load(lang)?;
    let line_of = |place| scenario::locate(&source.text, place);
    let flaws = lesson::verify(&scenario)
        .map_err(|error| source.refuse(&Error { line: error.place.and_then(line_of), ..error }, lang))?;
    if !scenario.expect.has_claims() && !lesson::has_claims(&scenario) {
        if source.fence_line.is_some() {
            return Ok(Checked::Illustration);
        }
        print(format_args!("{} {}: {}", lang.of(FAILED), source.name, lang.of(NOTHING_TO_CHECK)))?;
        return Err(Failure::Unmet);
    }
    let measures = measure(&plan, plan.seed);
    // The figures of a run that passed a limit are wrong, but that it does so can be the claim.
    if scenario.expect.verdict != Some(Verdict::CutShort) {
        source.admit(measures.cut_short, lang)?;
    }
    let mut failures = Vec::new();
    for mismatch in measures.mismatches(&scenario.expect) {
        failures.push((mismatch.place(), lang.mismatch(mismatch)));
    }
    let designs = claimed_designs(&scenario).map_err(|error| source.refuse(&error, lang))?;
    for design in &designs {
        failures.extend(search(async |budget| false_claims(design, lang, budget).await));
    }
    failures.extend(flaws.into_iter().map(|(place, flaw)| (place, lang.flaw(flaw))));
    for (place, message) in &failures {
        let line = line_of(*place).unwrap_or(1);
        print(format_args!("{} {}:{line}: {message}", lang.of(FAILED), source.name))?;
    }
    if !failures.is_empty() {
        return Err(Failure::Unmet);
    }
    print(format_args!("{} {}", lang.of(PASSED), source.label()))?;
    Ok(Checked::Passed)
}

/// The file's own design or a step's, with what is said to hold and to break.
struct ClaimedDesign<'s> {
    scenario: Scenario,
    plan: Plan,
    section: Section,
    holds: &'s [Claim],
    breaks: &'s [Claim],
}

fn claimed_designs(file: &Scenario) -> Result<Vec<ClaimedDesign<'_>>, Error> {
    let of_file = (Section::Expect, &file.expect.holds, &file.expect.breaks);
    let of_steps =
        file.steps.iter().enumerate().map(|(index, it)| (Section::Step(index), &it.holds, &it.breaks));
    let mut designs = Vec::new();
    for (section, holds, breaks) in of_steps.chain([of_file]) {
        let (holds, breaks) = (holds.as_deref().unwrap_or_default(), breaks.as_deref().unwrap_or_default());
        if holds.is_empty() && breaks.is_empty() {
            continue;
        }
        let scenario = match section {
            Section::Step(index) => lesson::stage(file, index)?,
            _ => file.clone(),
        };
        let plan = Plan::new(&scenario)?;
        designs.push(ClaimedDesign { scenario, plan, section, holds, breaks });
    }
    Ok(designs)
}

/// The entries of `holds` and `breaks` that `verify` does not bear out.
async fn false_claims(design: &ClaimedDesign<'_>, lang: Lang, budget: &Budget) -> Vec<(Place, String)> {
    let ClaimedDesign { scenario, plan, section, holds, breaks } = design;
    let mut failures = Vec::new();
    for (key, claims) in [("holds", holds), ("breaks", breaks)] {
        for &claim in *claims {
            let place = Place { section: *section, key };
            if !Harms::possible_in(plan).contains(claim.harm) {
                failures.push((place, lang.impossible_harm(claim)));
                continue;
            }
            let verifier = Verifier::new(Design::new(scenario, plan), Harms::only(claim.harm), budget).await;
            let findings = match claim.fault {
                Some(class) => verifier.with_one_fault(class, budget).await,
                None => verifier.with_no_fault(),
            };
            let outcome = findings.first().map(|finding| &finding.outcome);
            if outcome.map(explore::Outcome::word) != Some(key) {
                failures.push((place, lang.false_claim(claim, key, outcome)));
            }
        }
    }
    failures
}
