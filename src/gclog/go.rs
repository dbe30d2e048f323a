//! `GODEBUG=gctrace=1`: `gc 7 @0.208s 3%: 0.28+16+0.059 ms clock, …`, stamped when the cycle starts.

use super::scan::{Marker, NANOS_PER_MS, decimal, trailing_decimal};
use super::stamp::Stamp;
use super::timeline::{Anchor, Timeline, micros};
use crate::scenario::SECOND;

pub(super) struct Go {
    clock: Marker,
    share: Marker,
}

impl Default for Go {
    fn default() -> Self {
        Go { clock: Marker::new(" ms clock"), share: Marker::new("%: ") }
    }
}

impl Go {
    /// The first and last phases stop the world. They count as one stop, placed at the longer of the two.
    pub fn read(&self, line: &[u8], timeline: &mut Timeline) -> Option<()> {
        let (head, _) = self.clock.split(line)?;
        let (uptime, rest) = decimal(&head[memchr::memrchr(b'@', head)? + 1..], SECOND)?;
        let (first, mut rest) = decimal(self.share.split(rest)?.1, NANOS_PER_MS)?;
        let (_, last) = trailing_decimal(rest, NANOS_PER_MS)?;
        let mut cycle = first;
        while let Some((phase, tail)) = rest.strip_prefix(b"+").and_then(|text| decimal(text, NANOS_PER_MS)) {
            cycle = cycle.checked_add(phase)?;
            rest = tail;
        }
        let start = timeline.place(Stamp::at_uptime(uptime))?;
        let anchor =
            if first >= last { Anchor::Start(Some(start)) } else { Anchor::End(Some(start + micros(cycle))) };
        timeline.pause(anchor, first + last, 0);
        Some(())
    }
}
