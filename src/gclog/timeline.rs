//! Puts stamps on one axis, across restarts, and counts a stop once however many records describe it.

use super::scan::{NANOS_PER_MS, Nanos};
use super::stamp::{Date, Stamp};
use super::{Dialect, Log, Stop};
use crate::scenario::time::DAY;
use crate::scenario::{MS, Micros, SECOND};

/// Threads write their lines a little out of order, and two clocks never quite agree.
const JITTER: Micros = SECOND;
/// Only a damaged log gets this far. Stopping here keeps every sum in range.
const HORIZON: Micros = 1 << 60;

/// Where a record puts its stop.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start(Option<Micros>),
    End(Option<Micros>),
}

/// A stop, with its length as the log gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ExactStop {
    start: Micros,
    length: Nanos,
}

#[derive(Default)]
pub(super) struct Timeline {
    stops: Vec<ExactStop>,
    /// How many of the stops are final. A later record may yet contain the others.
    settled: usize,
    /// The earliest stamp.
    earliest: Option<Micros>,
    /// The latest stamp or end of a stop.
    reached: Micros,
    /// When the current process started.
    launch: Micros,
    last_uptime: Micros,
    zero: Option<Date>,
}

pub(super) fn micros(length: Nanos) -> Micros {
    length.saturating_add(500) / 1000
}

impl Timeline {
    pub fn is_empty(&self) -> bool {
        self.stops.is_empty()
    }

    pub fn len(&self) -> usize {
        self.stops.len()
    }

    /// The stamp's time since the log's zero.
    pub fn place(&mut self, stamp: Stamp) -> Option<Micros> {
        let by_date = stamp.date.and_then(|date| Some(date.utc - self.zero?.utc));
        let time = match (stamp.uptime, stamp.date) {
            (Some(uptime), _) => self.place_uptime(uptime, by_date),
            (None, Some(_)) => by_date.unwrap_or(self.reached),
            (None, None) => return None,
        }
        .clamp(-HORIZON, HORIZON);
        self.zero = self.zero.or(stamp.date.map(|date| Date { utc: date.utc - time, ..date }));
        self.earliest = Some(self.earliest.map_or(time, |earliest| earliest.min(time)));
        self.reached = self.reached.max(time);
        Some(time)
    }

    fn place_uptime(&mut self, uptime: Micros, by_date: Option<Micros>) -> Micros {
        // A line that was only written late falls back a little, and a new process a long way.
        let lateness = JITTER.max(self.last_uptime / 10).min(self.last_uptime / 2 + 10 * MS);
        let restarted = self.last_uptime - uptime > lateness;
        self.last_uptime = uptime;
        match by_date {
            // A date that runs ahead shows time that the uptime missed. One that falls back was only reset.
            Some(time) if restarted || time - (self.launch + uptime) > JITTER => self.launch = time - uptime,
            None if restarted => self.launch = self.reached,
            _ => {}
        }
        if restarted {
            self.settled = self.stops.len();
        }
        self.launch + uptime
    }

    /// A collection's pause. It replaces up to `nested` of the latest ones, which ran inside it.
    pub fn pause(&mut self, anchor: Anchor, length: Nanos, nested: usize) {
        // The outer and the inner records are timed separately, and rounded.
        let mut room = length + length / 100 + NANOS_PER_MS;
        let mut inner_start = None;
        let floor = self.settled.max(self.stops.len().saturating_sub(nested));
        while let Some(inner) = self.stops[floor..].last().filter(|inner| inner.length <= room) {
            room -= inner.length;
            inner_start = Some(inner.start);
            self.stops.pop();
        }
        let start = match anchor {
            Anchor::Start(Some(start)) => start,
            Anchor::End(Some(end)) => end - micros(length),
            _ => inner_start.unwrap_or(self.reached).min(HORIZON),
        };
        self.reached = self.reached.max(start + micros(length));
        self.stops.push(ExactStop { start, length });
    }

    /// A safepoint, which is logged after the collections that ran in it.
    pub fn safepoint(&mut self, end: Option<Micros>, length: Nanos) {
        self.pause(Anchor::End(end), length, usize::MAX);
        self.settled = self.stops.len();
    }

    pub fn finish(mut self, dialect: Dialect) -> Option<Log> {
        if !self.stops.is_sorted() {
            self.stops.sort_unstable();
        }
        // Files that overlap repeat their stops. Only very short ones can truly share a stamp and a length.
        self.stops.dedup_by(|next, stop| next == stop && stop.length > 2 * NANOS_PER_MS);
        let first_start = self.stops.first()?.start;
        let from = self.earliest.map_or(first_start, |earliest| earliest.min(first_start));
        let zero = from.min(0);
        let lengths = self.stops.iter().map(|stop| stop.length);
        Some(Log {
            dialect,
            timed: self.earliest.is_some(),
            clock: self.zero.map(|date| (date.utc + date.zone + zero).rem_euclid(DAY)),
            from: from - zero,
            to: self.reached - zero,
            max_nanos: lengths.clone().max()?,
            total_nanos: lengths.fold(0, i64::saturating_add),
            stops: (self.stops.into_iter())
                .map(|ExactStop { start, length }| Stop { start: start - zero, length: micros(length) })
                .collect(),
        })
    }
}
