//! Who read, had a permit or queued at a key, and from when to when.

use rustc_hash::FxHashMap;

use super::Run;
use crate::redis::Key;
use crate::scenario::Micros;
use crate::trace::{Event, HoldId, NodeId, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sitting {
    pub seat: Seat,
    pub hold: HoldId,
    pub from: Micros,
    pub to: Micros,
    /// When the job that it was for ended, if that was sooner.
    pub abandoned_at: Option<Micros>,
}

impl Run {
    /// Those on whichever node was the primary, in the order they began.
    pub fn sittings(&self, shown: Key) -> Vec<Sitting> {
        let history = &self.findings.history;
        let mut taken: FxHashMap<(NodeId, Seat), Vec<Micros>> = FxHashMap::default();
        let mut spans = Vec::new();
        for &(at, event) in self.trace.events.iter() {
            match event {
                Event::Seat { key, .. } if key != shown => {}
                Event::Seat { node, seat, is_taken: true, .. } => {
                    taken.entry((node, seat)).or_default().push(at)
                }
                Event::Seat { node, seat, .. } => spans
                    .extend(taken.entry((node, seat)).or_default().pop().map(|from| (node, seat, from, at))),
                _ => {}
            }
        }
        for (&(node, seat), times) in &taken {
            spans.extend(times.iter().map(|&from| (node, seat, from, history.end)));
        }
        let primaries =
            if self.plan.servers.is_redis() { &history.primaries[..] } else { &history.primaries[..1] };
        let mut sittings = Vec::new();
        for (index, &(since, primary)) in primaries.iter().enumerate() {
            let until = primaries.get(index + 1).map_or(history.end, |next| next.0);
            let served =
                spans.iter().filter(|&&(node, _, from, to)| node == primary && from < until && since < to);
            sittings.extend(served.filter_map(|&(_, seat, from, to)| {
                let hold = self.plan.hold_of(seat.owner(), shown)?;
                let own = &history.holds[hold];
                let last = own.job(own.latest_stretch(from)?.job).last()?;
                let abandoned_at = last.ending.map(|_| last.to).filter(|&ended_at| ended_at < to.min(until));
                Some(Sitting { seat, hold, from: from.max(since), to: to.min(until), abandoned_at })
            }));
        }
        sittings.sort_by_cached_key(|sitting| (sitting.from, sitting.hold.index() as Micros));
        sittings
    }
}
