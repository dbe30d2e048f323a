//! What a run reports, simulated or real. Nothing here holds a string: sentences are made when they are shown.

mod event;
mod exchange;
mod ids;
mod pages;

pub use event::{CallResult, ChangedBy, Ending, Event, HoldEvent, JobEvent, Renewal, Row, Seat, Stored};
pub use exchange::{Asked, Exchange, SessionOp, SessionRequest};
pub use ids::{FaultId, HoldId, Ids, LibraryId, NodeId, Party, ProcessId, RecordId, ServiceId, ThreadId};
pub use pages::Pages;

use crate::scenario::Micros;

/// What takes a run's events, in time order, in place of the trace.
pub trait Sink {
    fn event(&mut self, at: Micros, event: Event);
}

impl<F: FnMut(Micros, Event)> Sink for F {
    fn event(&mut self, at: Micros, event: Event) {
        self(at, event);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub events: Pages<(Micros, Event)>,
    /// The first [`Trace::LOGGED`] exchanges.
    pub exchanges: Pages<Exchange>,
    /// Every command, logged or not.
    pub commands: u64,
}

impl Trace {
    pub const LOGGED: usize = 200_000;

    /// Gives a sink each event, in order.
    #[inline]
    pub fn replay(&self, sink: &mut (impl Sink + ?Sized)) {
        for page in self.events.pages() {
            for &(at, event) in page {
                sink.event(at, event);
            }
        }
    }
}
