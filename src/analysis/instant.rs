//! What a client believes at one instant.

use super::{Activity, Run};
use crate::scenario::Micros;
use crate::trace::{Ending, HoldId, Party};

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
