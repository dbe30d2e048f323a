//! A log's stops, and the views of them that fit on a page or in a scenario.

use std::ops::Range;

use super::Dialect;
use super::timeline::micros;
use crate::scenario::{MS, Micros};

const MOST_IN_STRETCH: usize = 200;
/// Stamps are in whole milliseconds, so a gap this short may be none at all.
const NO_GAP: Micros = 2 * MS;
/// A process is thrashing while it is stopped this many times longer than it runs.
const THRASHING: i64 = 10;
const EXACT_STOPS: usize = 8;
const BUCKETS: usize = 32;

/// Stops that follow each other closely.
struct Burst {
    /// Their places in the log.
    stops: Range<usize>,
    /// The time stopped, less what the gaps between them cost.
    weight: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stop {
    pub start: Micros,
    pub length: Micros,
}

impl Stop {
    pub fn end(self) -> Micros {
        self.start + self.length
    }
}

/// Times count from the log's zero: the start of the process, or the first stamp if there are no uptimes.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Log {
    pub dialect: Dialect,
    /// In order of start, and never empty.
    pub stops: Vec<Stop>,
    /// False if the log has no stamps. Its stops are then laid end to end, and only their lengths are real.
    pub timed: bool,
    /// The time of day at zero, in the log's own zone.
    pub clock: Option<Micros>,
    /// Where the log begins. A rotated file begins long after zero.
    pub from: Micros,
    pub to: Micros,
    pub max_nanos: i64,
    pub total_nanos: i64,
}

impl Log {
    pub fn max(&self) -> Micros {
        micros(self.max_nanos)
    }

    pub fn total(&self) -> Micros {
        micros(self.total_nanos)
    }

    /// How much time the log covers.
    pub fn covered(&self) -> Micros {
        self.to - self.from
    }

    /// The `count` longest stops, longest first.
    pub fn longest(&self, count: usize) -> Vec<Stop> {
        let mut longest: Vec<Stop> = Vec::new();
        for &stop in &self.stops {
            let rank = longest.partition_point(|longer| longer.length >= stop.length);
            if rank < count {
                longest.truncate(count - 1);
                longest.insert(rank, stop);
            }
        }
        longest
    }

    /// The stops at the worst place for a lock and within a lease of it, less those too short to matter.
    pub fn worst_stretch(&self, lease: Micros) -> Vec<Stop> {
        if !self.timed {
            return self.longest(1);
        }
        // A watchdog renews in any gap, so an unbroken stop that can outlast it is worse than any thrashing.
        let unbroken = self.heaviest_burst(i64::MAX);
        let can_outlast_watchdog = unbroken.weight >= lease - lease / 3;
        let burst = if can_outlast_watchdog { unbroken } else { self.heaviest_burst(THRASHING) };
        let burst = &self.stops[burst.stops];
        let Some(&peak) = burst.iter().max_by_key(|stop| stop.length) else { return Vec::new() };
        let from = burst[0].start.saturating_sub(lease);
        let to = burst[burst.len() - 1].end().saturating_add(lease);
        let negligible = (lease / 1000).min(peak.length / 100);
        let near: Vec<Stop> = (self.stops.iter().copied())
            .filter(|stop| stop.end() >= from && stop.start <= to && stop.length >= negligible)
            .collect();
        let centred =
            near.partition_point(|stop| stop.start < peak.start).saturating_sub(MOST_IN_STRETCH / 2);
        let first = centred.min(near.len().saturating_sub(MOST_IN_STRETCH));
        near.into_iter().skip(first).take(MOST_IN_STRETCH).collect()
    }

    /// The run of stops with the most time stopped, after taking off `gap_cost` times its gaps.
    fn heaviest_burst(&self, gap_cost: i64) -> Burst {
        let mut heaviest = Burst { stops: 0..0, weight: -1 };
        let mut first = 0;
        let mut weight: Micros = 0;
        let mut last_end = 0;
        for (index, stop) in self.stops.iter().enumerate() {
            let gap = (stop.start - last_end - NO_GAP).max(0);
            weight -= gap.saturating_mul(gap_cost);
            if weight <= 0 {
                first = index;
                weight = 0;
            }
            weight = weight.saturating_add(stop.length);
            last_end = stop.end();
            if weight > heaviest.weight {
                heaviest = Burst { stops: first..index + 1, weight };
            }
        }
        heaviest
    }

    /// The longest stop that touches each of `columns` equal parts of `from..to`.
    pub fn overview(&self, columns: usize) -> Vec<Micros> {
        let mut longest = vec![0; columns];
        let Some(last) = columns.checked_sub(1) else { return longest };
        let scale = columns as f64 / self.covered().max(1) as f64;
        let column = |time: Micros| (((time - self.from) as f64 * scale) as usize).min(last);
        for stop in &self.stops {
            for cell in &mut longest[column(stop.start)..=column(stop.start.max(stop.end() - 1))] {
                *cell = stop.length.max(*cell);
            }
        }
        longest
    }

    /// At most 40 lengths with their counts, shortest first. The eight longest stops are exact. The others
    /// fall into buckets a factor of √2 wide, and are rounded up to the longest in their bucket.
    pub fn distribution(&self) -> Vec<(Micros, u64)> {
        let exact = self.longest(EXACT_STOPS);
        let shortest_exact = exact.last().map_or(0, |stop| stop.length);
        let step = |length: Micros| (length.max(1) as u128).pow(2).ilog2() as usize;
        let mut buckets = [(0, 0); BUCKETS];
        let mut ties = 0;
        for stop in &self.stops {
            ties += u64::from(stop.length == shortest_exact);
            if stop.length < shortest_exact {
                let steps_down = step(shortest_exact) - step(stop.length);
                let (length, count) = &mut buckets[(BUCKETS - 1).saturating_sub(steps_down)];
                *length = stop.length.max(*length);
                *count += 1;
            }
        }
        let mut counts: Vec<_> = buckets.into_iter().filter(|&(_, count)| count > 0).collect();
        counts.push((shortest_exact, ties));
        for stop in exact.iter().rev().filter(|stop| stop.length > shortest_exact) {
            match counts.last_mut() {
                Some((length, count)) if *length == stop.length => *count += 1,
                _ => counts.push((stop.length, 1)),
            }
        }
        counts
    }
}
