//! `leaseline hunt`

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::many::search;
use super::{Failure, Outcome, Source, write};
use crate::explore::{self, Found};
use crate::scenario::{FaultKind, HarmKind, patch};
use crate::text::Lang;
use crate::text::answers::{ALREADY_BROKEN, NEEDS_FAULTS};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// The kind of fault to add [default: a pause, and failing that the other everyday faults]
    #[arg(long, value_name = "KIND", ignore_case = true, value_parser = fault_kinds())]
    fault: Option<FaultKind>,
    #[arg(long, default_value = "double-hold", ignore_case = true)]
    goal: GoalName,
}

fn fault_kinds() -> impl TypedValueParser<Value = FaultKind> {
    PossibleValuesParser::new(FaultKind::WORDS).try_map(|word| word.parse::<FaultKind>().map_err(|_| word))
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GoalName {
    DoubleHold,
    BadWrite,
    DuplicateCall,
    Stuck,
}

/// The scenario goes to standard output, and what was found to standard error.
pub(super) fn hunt(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, run) = source.run(lang)?;
    let goal = match options.goal {
        GoalName::DoubleHold => HarmKind::DoubleHold,
        GoalName::BadWrite => HarmKind::BadWrite,
        GoalName::DuplicateCall => HarmKind::DuplicateCall,
        GoalName::Stuck => HarmKind::Stuck,
    };
    match search(async |budget| explore::hunt(&scenario, &run.plan, options.fault, goal, budget).await) {
        Found::AlreadyBroken => {
            eprintln!("{}", lang.of(ALREADY_BROKEN));
            write(None, &source.text)
        }
        Found::Fault { found, is_smallest } => {
            let needs_faults = (!scenario.faults.is_empty()).then(|| lang.of(NEEDS_FAULTS).into());
            eprintln!(
                "{}",
                lang.sentences([lang.hunt_found(&found, is_smallest)].into_iter().chain(needs_faults))
            );
            write(None, &patch(&source.text, &scenario, &found.scenario))
        }
        Found::Nothing(tried) => {
            eprintln!("{}", lang.hunt_failed(&tried, goal));
            Err(Failure::Unmet)
        }
    }
}
