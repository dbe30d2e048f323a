//! What a run reports, simulated or real. Nothing here holds a string: sentences are made when they are shown.

mod event;
mod exchange;
mod ids;
mod log;

pub use event::{CallResult, ChangedBy, Ending, Event, HoldEvent, JobEvent, Renewal, Stored};
pub use exchange::{Asked, Exchange, SessionOp, SessionRequest};
pub use ids::{FaultId, HoldId, Ids, LibraryId, NodeId, Party, ProcessId, ThreadId};
pub use log::Log;

use crate::scenario::Micros;

/// What takes a run's events, in time order, in place of the trace.
pub trait Sink {
    fn event(&mut self, at: Micros, event: Event);
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub events: Vec<(Micros, Event)>,
    /// The first [`Trace::LOGGED`] exchanges.
    pub exchanges: Log,
    /// Every command, logged or not.
    pub commands: u64,
}

impl Trace {
    pub const LOGGED: usize = 200_000;
}
