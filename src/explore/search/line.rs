//! Splits a range of one value into cells: stretches within which the story stays the same.
//!
//! While the order of events stays the same, each event's time is linear in the value. So the values that give
//! one order form a single stretch, and a stretch whose ends tell the same story needs no more runs.

use super::space::Probe;
use crate::scenario::Micros;

/// After so many guesses in a row that found no new story, the rest are halvings.
const GUESSES: u32 = 3;

pub(super) struct Cell {
    pub from: Micros,
    pub to: Micros,
    pub probe: Probe,
}

pub(super) enum Next {
    /// The run at this value is needed, to be given to [`Line::learn`].
    Probe(Micros),
    Cell(Cell),
    Done,
}

/// It gives its cells from left to right, and keeps few runs at a time.
pub(super) struct Line {
    /// The values that must be tried, last first.
    seeds: Vec<Micros>,
    instant: Micros,
    /// The cell that is being extended.
    open: Option<(Micros, Sample)>,
    /// Runs to the right of it, nearest last.
    ahead: Vec<Sample>,
    misses: u32,
}

struct Sample {
    at: Micros,
    probe: Probe,
}

impl Line {
    /// Covers `from..=to`, and tries each hint on the way.
    pub fn new(from: Micros, to: Micros, hints: &[Micros], instant: Micros) -> Line {
        let inside = hints.iter().rev().copied().filter(|&hint| from < hint && hint < to);
        let seeds = (from < to).then_some(to).into_iter().chain(inside).chain([from]).collect();
        Line { seeds, instant, open: None, ahead: Vec::new(), misses: 0 }
    }

    pub fn next(&mut self) -> Next {
        while let Some(right) = self.ahead.last() {
            let Some((_, left)) = &self.open else {
                self.open = self.ahead.pop().map(|first| (first.at, first));
                continue;
            };
            let is_same_cell = left.probe.is_like(&right.probe);
            if !is_same_cell && right.at - left.at >= 2 * self.instant {
                return Next::Probe(self.between(left, right));
            }
            let (Some(right), Some((from, left))) = (self.ahead.pop(), self.open.take()) else { break };
            self.open = Some((if is_same_cell { from } else { right.at }, right));
            if !is_same_cell {
                self.misses = 0;
                return Next::Cell(Cell { from, to: left.at, probe: left.probe });
            }
        }
        match (self.seeds.pop(), &self.open) {
            (Some(seed), _) => Next::Probe(seed),
            (None, None) => Next::Done,
            (None, Some(_)) => self
                .open
                .take()
                .map_or(Next::Done, |(from, last)| Next::Cell(Cell { from, to: last.at, probe: last.probe })),
        }
    }

    pub fn learn(&mut self, at: Micros, probe: Probe) {
        let mut neighbours = self.open.iter().map(|(_, left)| left).chain(self.ahead.last());
        let is_known = !self.ahead.is_empty() && neighbours.any(|known| known.probe.is_like(&probe));
        self.misses = if is_known { self.misses + 1 } else { 0 };
        self.ahead.push(Sample { at, probe });
    }

    /// Where two stories part, an event that moves with the value has usually overtaken one that does not. That
    /// happens as far from the left as the two are apart.
    fn between(&self, left: &Sample, right: &Sample) -> Micros {
        let width = right.at - left.at;
        let gap = left.probe.story.gap_to(&right.probe.story);
        let guess = gap.filter(|gap| self.misses < GUESSES && (0..=width).contains(gap));
        let offset = guess.unwrap_or(width / 2) / self.instant * self.instant;
        left.at + offset.clamp(self.instant, width - self.instant)
    }
}
