//! What a client believes at one instant.

use super::{Activity, Run};
use crate::scenario::Micros;
use crate::trace::{Ending, HoldId, Party, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Belief {
    NotStarted,
    Waiting,
    /// `backed` is the truth, which the client cannot see.
    Holds {
        backed: bool,
    },
    RunsUnlocked,
    Ended(Ending),
    Down,
}

pub fn belief_at(run: &Run, hold: HoldId, time: Micros) -> Belief {
    let history = &run.findings.history;
    if history.is_down_at(Party::Process(run.plan.holds[hold].process), time) {
        return Belief::Down;
    }
    let Some(stretch) = history.holds[hold].latest_stretch(time) else { return Belief::NotStarted };
    match (stretch.ending.filter(|_| time >= stretch.to), stretch.activity) {
        (Some(ending), _) => Belief::Ended(ending),
        (None, Activity::Waiting) => Belief::Waiting,
        (None, Activity::Unlocked) => Belief::RunsUnlocked,
        (None, Activity::Holding) => {
            let time = time.min(stretch.to - 1);
            Belief::Holds { backed: run.lapse_within(hold, time, time).is_none() }
        }
    }
}

/// Over all its keys. A lock that it has lost comes first, then one that it waits for, then one that it has.
pub fn belief_of_thread(run: &Run, thread: ThreadId, time: Micros) -> Belief {
    let urgency = |belief: &Belief| match belief {
        Belief::Holds { backed: false } => 0,
        Belief::Waiting => 1,
        Belief::Holds { backed: true } => 2,
        _ => 3,
    };
    let beliefs = run.plan.threads[thread].holds.iter().map(|hold| belief_at(run, hold, time));
    beliefs.min_by_key(urgency).unwrap_or(Belief::NotStarted)
}
