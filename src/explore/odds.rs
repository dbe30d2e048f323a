//! How often something happens over many seeds.

use super::Harms;
use crate::analysis::Measures;
use crate::plan::Plan;
use crate::scenario::{HarmKind, Limit, Measure};

/// The first run is the scenario's own, so `seed = N` in the file shows any other.
pub fn seed_of(plan: &Plan, run: u64) -> u64 {
    plan.seed.wrapping_add(run)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Proportion {
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

impl Proportion {
    /// With Wilson's 95% interval, which stays honest when there are no hits or no misses.
    pub fn of(hits: u64, runs: u64) -> Self {
        const Z: f64 = 1.959964;
        let runs = runs.max(1) as f64;
        let share = hits as f64 / runs;
        let centre = share + Z * Z / (2.0 * runs);
        let spread = Z * (share * (1.0 - share) / runs + Z * Z / (4.0 * runs * runs)).sqrt();
        let bound = |edge: f64| (edge / (1.0 + Z * Z / runs)).clamp(0.0, 1.0);
        Proportion {
            share,
            low: if hits == 0 { 0.0 } else { bound(centre - spread).min(share) },
            high: bound(centre + spread).max(share),
        }
    }

    pub(super) fn add_weighted(&mut self, other: Proportion, weight: f64) {
        self.share += weight * other.share;
        self.low += weight * other.low;
        self.high += weight * other.high;
    }
}

/// Counts of runs. Sums do not depend on the order, so any number of threads gives the same result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Odds {
    pub runs: u64,
    pub commands: u64,
    /// How many had each harm.
    pub with_double_hold: u64,
    pub with_stale_hold: u64,
    pub with_bad_write: u64,
    pub with_duplicate_call: u64,
    pub unfinished: u64,
    pub cut_short: Option<Limit>,
}

impl Odds {
    pub fn of(measures: &Measures) -> Self {
        Odds {
            runs: 1,
            commands: measures.commands,
            with_double_hold: u64::from(measures.double_hold > 0),
            with_stale_hold: u64::from(measures.stale > 0),
            with_bad_write: u64::from(measures.bad_writes > 0),
            with_duplicate_call: u64::from(measures.duplicate_calls > 0),
            unfinished: u64::from(measures.unfinished > 0),
            cut_short: measures.cut_short,
        }
    }

    pub fn plus(self, other: Odds) -> Odds {
        Odds {
            runs: self.runs + other.runs,
            commands: self.commands + other.commands,
            with_double_hold: self.with_double_hold + other.with_double_hold,
            with_stale_hold: self.with_stale_hold + other.with_stale_hold,
            with_bad_write: self.with_bad_write + other.with_bad_write,
            with_duplicate_call: self.with_duplicate_call + other.with_duplicate_call,
            unfinished: self.unfinished + other.unfinished,
            cut_short: self.cut_short.or(other.cut_short),
        }
    }

    /// For each harm, the share of runs that had it. Calls are left out where none can be a repeat.
    pub fn shares(&self, plan: &Plan) -> Vec<(Measure, Proportion)> {
        let mut counts = vec![
            (Measure::DoubleHold, self.with_double_hold),
            (Measure::Stale, self.with_stale_hold),
            (Measure::BadWrites, self.with_bad_write),
        ];
        if Harms::possible_in(plan).contains(HarmKind::DuplicateCall) {
            counts.push((Measure::DuplicateCalls, self.with_duplicate_call));
        }
        counts.into_iter().map(|(measure, count)| (measure, Proportion::of(count, self.runs))).collect()
    }
}
