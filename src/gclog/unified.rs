//! `-Xlog`, from JDK 9: `[1.9s][info][gc] GC(0) Pause Young (Normal) 9M->4M(32M) 3.821ms`.
//! A line is stamped when the pause ends.

use super::scan::{
    Marker, NANOS_PER_MS, Nanos, STOPPED, decimal, integer, starts_with_any, stopped_for, trailing_decimal,
};
use super::stamp::{Date, Stamp};
use super::timeline::{Anchor, Timeline};
use crate::scenario::{MS, Micros, SECOND};

/// A count of milliseconds from here on is a date (2001 or later), and below it an uptime.
const EPOCH_MILLIS: i64 = 1_000_000_000_000;
/// How many runs of brackets to try: a container's prefix may have some of its own.
const ATTEMPTS: usize = 3;
/// Only the collector begins a message like this, so these need no tag.
const OPENINGS: [&str; 6] =
    ["Using G1", "Using Serial", "Using Parallel", "Using Shenandoah", "Using The Z G", "Using Epsilon"];

pub(super) struct Unified {
    total: Marker,
    /// The last pause's number, if it was a full collection.
    last_full: Option<i64>,
}

impl Default for Unified {
    fn default() -> Self {
        Unified { total: Marker::new(" Total: "), last_full: None }
    }
}

impl Unified {
    pub fn read(&mut self, line: &[u8], timeline: &mut Timeline) -> Option<()> {
        // With no decorators at all, a stopped-time line looks like JDK 8's and is left to that reader.
        if !line.starts_with(b"Total") && self.read_message(line, &Decorators::default(), timeline).is_some()
        {
            return Some(());
        }
        let mut rest = line;
        (0..ATTEMPTS).find_map(|_| {
            let (decorators, message) = Decorators::parse(&rest[memchr::memchr(b'[', rest)?..])?;
            rest = message;
            self.read_message(message, &decorators, timeline)
        })
    }

    fn read_message(
        &mut self,
        message: &[u8],
        decorators: &Decorators,
        timeline: &mut Timeline,
    ) -> Option<()> {
        if let Some((number, [b')', b' ', event @ ..])) = message.strip_prefix(b"GC(").and_then(integer) {
            let end = timeline.place(decorators.stamp);
            if let Some((name, length)) = pause(event) {
                timeline.pause(Anchor::End(end), length, self.nested_in(number, name));
            }
        } else if let Some(length) = self.safepoint(message) {
            let end = timeline.place(decorators.stamp);
            timeline.safepoint(end, length);
        } else if decorators.tagged_gc || starts_with_any(message, &OPENINGS) {
            timeline.place(decorators.stamp);
        } else {
            return None;
        }
        Some(())
    }

    fn safepoint(&self, message: &[u8]) -> Option<Nanos> {
        if let Some(figures) = message.strip_prefix(b"Safepoint ") {
            let (length, unit) = integer(self.total.split(figures)?.1)?;
            return unit.starts_with(b" ns").then_some(length);
        }
        stopped_for(message.strip_prefix(STOPPED.as_bytes())?)
    }

    /// Serial and CMS in JDK 9 to 12 log a young pause after the one or two full ones that it turned into.
    fn nested_in(&mut self, number: i64, name: &[u8]) -> usize {
        let last_full = std::mem::replace(&mut self.last_full, name.starts_with(b"Full").then_some(number));
        match last_full.map(|full| full - number) {
            Some(later @ 1..=2) if name.starts_with(b"Young") => later as usize,
            _ => 0,
        }
    }
}

/// A finished pause's name and length.
fn pause(event: &[u8]) -> Option<(&[u8], Nanos)> {
    let event = match event {
        [b'y' | b'Y' | b'o' | b'O', b':', b' ', in_generation @ ..] => in_generation,
        _ => event,
    };
    let name = event.strip_prefix(b"Pause ")?;
    let unit = name.windows(3).position(|bytes| matches!(bytes, [b'0'..=b'9', b'm', b's']))? + 1;
    Some((name, trailing_decimal(&name[..unit], NANOS_PER_MS)?.1))
}

#[derive(Default)]
struct Decorators {
    stamp: Stamp,
    tagged_gc: bool,
}

impl Decorators {
    /// Reads the brackets that begin `text`, and returns the message after them.
    fn parse(mut text: &[u8]) -> Option<(Decorators, &[u8])> {
        let mut decorators = Decorators::default();
        let mut by_nanos: Option<Micros> = None;
        let Decorators { stamp, tagged_gc } = &mut decorators;
        while let [b'[', inside @ ..] = text {
            let close = memchr::memchr(b']', inside)?;
            let field = inside[..close].trim_ascii();
            text = &inside[close + 1..];
            match integer(field) {
                Some((_, [b'-', ..])) => stamp.date = stamp.date.or_else(|| Date::parse(field)),
                Some((millis @ ..EPOCH_MILLIS, b"ms")) => stamp.uptime = stamp.uptime.or(Some(millis * MS)),
                Some((millis, b"ms")) if millis < 10 * EPOCH_MILLIS => {
                    stamp.date = stamp.date.or(Some(Date { utc: millis * MS, zone: 0 }));
                }
                // Of `timenanos` and `uptimenanos`, the uptime comes last.
                Some((nanos, b"ns")) => by_nanos = Some(nanos / 1000),
                Some(_) => {
                    if let Some((uptime, b"s")) = decimal(field, SECOND) {
                        stamp.uptime = Some(uptime);
                    }
                }
                None => *tagged_gc = field == b"gc" || starts_with_any(field, &["gc,", "safepoint"]),
            }
        }
        stamp.uptime = stamp.uptime.or(by_nanos);
        Some((decorators, text.trim_ascii_start()))
    }
}
