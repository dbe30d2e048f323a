//! What a run reports, simulated or real. Nothing here holds a string: sentences are made when they are shown.

mod event;
mod exchange;
mod ids;

pub use event::{CallResult, ChangedBy, Ending, Event, HoldEvent, JobEvent, Renewal, Stored};
pub use exchange::{Asked, Exchange, SessionOp, SessionRequest};
pub use ids::{FaultId, HoldId, Ids, LibraryId, NodeId, Party, ProcessId, ThreadId};

use crate::scenario::Micros;

/// Where a run writes. Events come in time order.
pub trait Sink {
    fn event(&mut self, at: Micros, event: Event);
    fn exchange(&mut self, exchange: Exchange);
}

/// The sink that keeps everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub events: Vec<(Micros, Event)>,
    /// The first [`Trace::LOGGED`] exchanges.
    pub exchanges: Vec<Exchange>,
    /// Every command, logged or not.
    pub commands: u64,
}

impl Trace {
    pub const LOGGED: usize = 200_000;
}

impl Sink for Trace {
    #[inline]
    fn event(&mut self, at: Micros, event: Event) {
        self.events.push((at, event));
    }

    #[inline]
    fn exchange(&mut self, exchange: Exchange) {
        self.commands += u64::from(exchange.counts);
        if self.exchanges.len() < Self::LOGGED {
            self.exchanges.push(exchange);
        }
    }
}
