//! Looks for harm in every run of a [`Space`]: each start and size of its faults, and each arrival of its rival.
//!
//! It takes one of those values at a time, and splits its range into [cells](line). From the ends of each cell
//! it goes on to the next value. `docs/verify.md` says what that covers.

mod forms;
mod harm;
mod line;
mod space;
mod story;
mod walk;

pub(super) use forms::Form;
pub use harm::Harms;
pub(super) use space::{Space, instant};

use super::Budget;
use crate::scenario::{Fault, HarmKind, Micros, Scenario};
use walk::Walk;

/// A run that does harm.
#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    pub harm: HarmKind,
    /// How many faults were added. They come last in the scenario.
    pub added: usize,
    /// Of the largest of them. It is zero for one that has no size.
    pub size: Micros,
    pub scenario: Scenario,
}

impl Counterexample {
    pub fn added_faults(&self) -> &[Fault] {
        &self.scenario.faults[self.scenario.faults.len() - self.added..]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Coverage {
    /// The middle of each cell whose story is new. It finds most harm at once, and proves nothing.
    Sample,
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    /// The smallest fault for each harm.
    Each,
    /// The smallest that does any of them.
    Any,
}

/// What has been learnt so far, over any number of spaces.
#[derive(Clone, Debug)]
pub(super) struct Search {
    wanted: Harms,
    aim: Aim,
    /// How many more events it may simulate.
    allowance: u64,
    /// The smallest for each harm.
    found: Vec<Counterexample>,
    /// Whether some run was left out, or was cut short.
    pub has_gaps: bool,
    /// Whether in some run the work did not get done.
    pub has_idle_run: bool,
    /// Whether in some run a record was marked as done without its call.
    pub has_lost_call: bool,
    pub runs: u64,
}

impl Search {
    pub fn new(wanted: Harms, aim: Aim, allowance: u64) -> Search {
        Search {
            wanted,
            aim,
            allowance,
            found: Vec::new(),
            has_gaps: false,
            has_idle_run: false,
            has_lost_call: false,
            runs: 0,
        }
    }

    pub fn smallest(&self, harm: HarmKind) -> Option<&Counterexample> {
        self.found.iter().find(|found| found.harm == harm)
    }

    /// Adds to the events that it may simulate.
    pub fn allow(&mut self, events: u64) {
        self.allowance += events;
    }

    /// Counts one run that needs no added fault. Given a size, its own faults count as added.
    pub async fn try_as_it_is(&mut self, scenario: &Scenario, size: Option<Micros>, budget: &Budget) {
        let Some(measures) = budget.try_out(scenario).await else { return };
        self.has_gaps |= measures.cut_short.is_some();
        for harm in Harms::of(&measures).among(self.wanted).iter() {
            if self.smallest(harm).is_none() {
                let mut scenario = scenario.clone();
                scenario.fit_duration(measures.end, measures.unfinished);
                let (added, size) = size.map_or((0, 0), |size| (scenario.faults.len(), size));
                self.found.push(Counterexample { harm, added, size, scenario });
            }
        }
    }

    /// A sample of every space comes first, since what it finds leaves less to search.
    pub async fn cover(&mut self, spaces: &mut [Space], budget: &Budget) {
        self.sample(spaces, budget).await;
        for space in spaces {
            Walk::new(self, space, Coverage::Whole, budget).run().await;
        }
    }

    pub async fn sample(&mut self, spaces: &mut [Space], budget: &Budget) {
        for space in spaces {
            Walk::new(self, space, Coverage::Sample, budget).run().await;
        }
    }
}
