//! How often something happens over many seeds.

use crate::analysis::Measures;
use crate::plan::Plan;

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
        let (share, runs) = (hits as f64 / runs.max(1) as f64, runs.max(1) as f64);
        let centre = share + Z * Z / (2.0 * runs);
        let spread = Z * (share * (1.0 - share) / runs + Z * Z / (4.0 * runs * runs)).sqrt();
        let bound = |edge: f64| (edge / (1.0 + Z * Z / runs)).clamp(0.0, 1.0);
        Proportion {
            share,
            low: if hits == 0 { 0.0 } else { bound(centre - spread).min(share) },
            high: bound(centre + spread).max(share),
        }
    }
}

/// Counts of runs. Sums do not depend on the order, so any number of threads gives the same result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Odds {
    pub runs: u64,
    pub commands: u64,
    /// Runs with a double hold, with a hold that lost its backing, and with a bad write.
    pub hits: [u64; 3],
    pub unfinished: u64,
    pub cut_short: Option<crate::scenario::Limit>,
}

impl Odds {
    pub const MEASURES: [crate::scenario::Measure; 3] = {
        use crate::scenario::Measure::*;
        [DoubleHold, Stale, BadWrites]
    };

    pub fn of(measures: &Measures) -> Self {
        let hits = Self::MEASURES.map(|measure| u64::from(measures.get(measure).number() > 0));
        Odds {
            runs: 1,
            commands: measures.commands,
            hits,
            unfinished: u64::from(measures.unfinished > 0),
            cut_short: measures.cut_short,
        }
    }

    pub fn plus(self, other: Odds) -> Odds {
        Odds {
            runs: self.runs + other.runs,
            commands: self.commands + other.commands,
            hits: [0, 1, 2].map(|index| self.hits[index] + other.hits[index]),
            unfinished: self.unfinished + other.unfinished,
            cut_short: self.cut_short.or(other.cut_short),
        }
    }

    pub fn proportions(&self) -> [Proportion; 3] {
        self.hits.map(|hits| Proportion::of(hits, self.runs))
    }
}
