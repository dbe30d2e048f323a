//! `-XX:+PrintGC`, up to JDK 8: `2.199: [Full GC [PSYoungGen: …] 18931K->18915K(4237440K), 0.0081330 secs]`.
//! A record is stamped when the pause starts. It can span lines and hold other records, so its length is
//! the figure before the bracket that closes it.

use super::scan::{
    Marker, NANOS_PER_MS, NANOS_PER_SECOND, Nanos, STOPPED, starts_with_any, stopped_for, trailing_decimal,
};
use super::stamp::{Date, Stamp};
use super::timeline::{Anchor, Timeline};
use crate::scenario::{Micros, SECOND};

/// Records nest two deep. More are open only if some were cut off.
const MOST_OPEN: usize = 4;
const PAUSES: [&str; 3] = ["GC", "Full GC", "Pause "];
/// Without details, a young collection of CMS can stand alone under this name.
const BARE_YOUNG: &str = "ParNew";
const NOT_PAUSES: [&str; 4] = ["GC Worker", "GC ref-proc", "GC locker", "GC concurrent"];
const CONCURRENT: [&str; 3] = ["GC concurrent-", "CMS-concurrent-", "Concurrent "];
/// The header and the heap summary: all there is if nothing was ever collected.
const OTHER_LINES: [&str; 5] = [
    "CommandLine flags: -XX",
    "PSYoungGen ",
    "def new generation",
    "par new generation",
    "garbage-first heap",
];

struct Record {
    start: Option<Micros>,
    /// How many stops there were when it opened.
    stops_before: usize,
    open_brackets: usize,
    /// Shenandoah writes `[Pause …, start]`, and the length in a second record that is stamped at the end.
    announced: bool,
}

pub(super) struct Legacy {
    stopped: Marker,
    open: Vec<Record>,
}

impl Default for Legacy {
    fn default() -> Self {
        Legacy { stopped: Marker::new(STOPPED), open: Vec::new() }
    }
}

impl Legacy {
    pub fn read(&mut self, line: &[u8], timeline: &mut Timeline) -> Option<()> {
        let mut understood = timeline.is_empty() && starts_with_any(line, &OTHER_LINES);
        for at in memchr::memchr2_iter(b'[', b']', line) {
            let (before, after) = (&line[..at], &line[at + 1..]);
            understood |= match line[at] {
                b'[' => self.open_bracket(before, after, timeline),
                _ => self.close_bracket(before, after, timeline).is_some(),
            };
        }
        if let Some((before, after)) = self.stopped.split(line) {
            let length = stopped_for(after)?;
            let end = timeline.place(stamp_ending(before));
            timeline.safepoint(end, length);
            understood = true;
        }
        understood.then_some(())
    }

    /// True if the bracket alone shows that this is a GC log.
    fn open_bracket(&mut self, before: &[u8], after: &[u8], timeline: &mut Timeline) -> bool {
        let is_pause = (starts_with_any(after, &PAUSES) && !starts_with_any(after, &NOT_PAUSES))
            || (self.open.is_empty() && after.starts_with(BARE_YOUNG.as_bytes()));
        if is_pause {
            if self.open.len() == MOST_OPEN {
                self.open.remove(0);
            }
            let stamped = timeline.place(stamp_ending(before));
            let start = self.open.pop_if(|record| record.announced).map_or(stamped, |record| record.start);
            let announced = after.ends_with(b", start]");
            self.open.push(Record { start, stops_before: timeline.len(), open_brackets: 0, announced });
            return start.is_some();
        }
        match self.open.last_mut() {
            Some(record) => record.open_brackets += usize::from(!never_closes(after)),
            None if starts_with_any(after, &CONCURRENT) => {
                return timeline.place(stamp_ending(before)).is_some();
            }
            None => {}
        }
        false
    }

    fn close_bracket(&mut self, before: &[u8], after: &[u8], timeline: &mut Timeline) -> Option<()> {
        let record = self.open.last_mut()?;
        let inner = record.open_brackets > 0;
        record.open_brackets -= usize::from(inner);
        // CPU times follow only a whole pause, which settles it when threads have garbled the brackets.
        if inner && !after.trim_ascii_start().starts_with(b"[Times") {
            return None;
        }
        let length = length_ending(before)?;
        let record = self.open.pop()?;
        timeline.pause(
            Anchor::Start(record.start),
            length,
            timeline.len().saturating_sub(record.stops_before),
        );
        Some(())
    }
}

/// An address range, `[0x…, 0x…)`, or an array in a class histogram, `[B` or `[Ljava.lang.Object;`.
fn never_closes(after: &[u8]) -> bool {
    matches!(after, [b'0', b'x', ..] | [b'[', ..] | [b'A'..=b'Z'] | [b'L', .., b';'])
}

/// Reads `, 0.0081330 secs`. The `16.244/20.725 secs` of a concurrent phase has no comma.
fn length_ending(text: &[u8]) -> Option<Nanos> {
    let (head, length) = match text.strip_suffix(b" secs") {
        Some(text) => trailing_decimal(text, NANOS_PER_SECOND)?,
        None => trailing_decimal(text.strip_suffix(b" ms")?, NANOS_PER_MS)?,
    };
    head.trim_ascii_end().ends_with(b",").then_some(length)
}

/// Reads `DATE: UPTIME: `, either of which may be missing, backwards from the end of `text`.
fn stamp_ending(text: &[u8]) -> Stamp {
    let date_ending = |text: &[u8]| Date::parse(text.strip_suffix(b": ")?.last_chunk::<{ Date::WIDTH }>()?);
    // -XX:+PrintGCID puts `#12: ` last.
    let text = match text.strip_suffix(b": ").and_then(|text| trailing_decimal(text, 1)) {
        Some(([head @ .., b'#'], _)) => head,
        _ => text,
    };
    let uptime = text.strip_suffix(b": ").filter(|text| matches!(text, [.., b'.' | b',', _, _, _]));
    match uptime.and_then(|text| trailing_decimal(text, SECOND)) {
        // Two threads wrote their stamps into each other.
        Some(([.., b'.' | b',' | b'+' | b'-'], _)) => Stamp::default(),
        Some((head, uptime)) => Stamp { uptime: Some(uptime), date: date_ending(head) },
        None => Stamp { uptime: None, date: date_ending(text) },
    }
}
