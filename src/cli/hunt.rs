//! `leaseline hunt`

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::many::search;
use super::{Failure, Outcome, Source, write};
use crate::explore::{self, Found, Goal};
use crate::scenario::{FaultKind, patch};
use crate::text::{Lang, answers::ALREADY_BROKEN};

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
}

/// The scenario goes to standard output, and what was found to standard error.
pub(super) fn hunt(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, run) = source.run(lang)?;
    let goal = match options.goal {
        GoalName::DoubleHold => Goal::DoubleHold,
        GoalName::BadWrite => Goal::BadWrite,
    };
    match search(async |budget| explore::hunt(&scenario, &run.plan, options.fault, goal, budget).await) {
        Found::AlreadyBroken => {
            eprintln!("{}", lang.of(ALREADY_BROKEN));
            write(None, &source.text)
        }
        Found::Fault(broken) => {
            if let Some(added) = broken.faults.last() {
                eprintln!("{}", lang.hunt_found(added));
            }
            write(None, &patch(&source.text, &scenario, &broken))
        }
        Found::Nothing(search) => {
            eprintln!("{}", lang.hunt_failed(&search, goal));
            Err(Failure::Unmet)
        }
    }
}
