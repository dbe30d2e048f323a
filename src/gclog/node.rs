//! `node --trace-gc`: `[7:0x45] 306 ms: Scavenge 5.8 (8.0) -> 5.1 (9.0) MB, 1.54 / 0.00 ms …`, stamped when
//! the pause ends.

use super::scan::{Marker, NANOS_PER_MS, decimal, starts_with_any, trailing_decimal};
use super::stamp::Stamp;
use super::timeline::{Anchor, Timeline};
use crate::scenario::MS;

pub(super) struct Node {
    uptime: Marker,
    size: Marker,
}

impl Default for Node {
    fn default() -> Self {
        Node { uptime: Marker::new(" ms: "), size: Marker::new(" MB, ") }
    }
}

impl Node {
    pub fn read(&self, line: &[u8], timeline: &mut Timeline) -> Option<()> {
        let (head, event) = self.uptime.split(line)?;
        let (_, uptime) = trailing_decimal(head, MS)?;
        let (length, rest) = decimal(self.pause_figure(event)?, NANOS_PER_MS)?;
        starts_with_any(rest, &[" / ", " ms", " mutator="]).then(|| {
            let end = timeline.place(Stamp::at_uptime(uptime));
            timeline.pause(Anchor::End(end), length, 0);
        })
    }

    fn pause_figure<'a>(&self, event: &'a [u8]) -> Option<&'a [u8]> {
        if !starts_with_any(event, &["Scavenge", "Mark-", "Minor Mark-"]) {
            // --trace-gc-nvp
            return event.strip_prefix(b"pause=");
        }
        let (_, rest) = self.size.split(event)?;
        if rest.starts_with(b"pooled: ") { Some(self.size.split(rest)?.1) } else { Some(rest) }
    }
}
