//! What a run reports. Nothing here holds a string: sentences are made when they are shown.

use crate::lock::{Done, Renewal};
use crate::redis::{Atom, Key, Reply, Request, Word};
use crate::scenario::{Action, Limit, Micros, Party};

/// Where a run writes. Events come in time order.
pub trait Sink {
    fn event(&mut self, at: Micros, event: Event);
    fn exchange(&mut self, exchange: Exchange);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Thread(u32, ThreadEvent),
    Frozen {
        process: u16,
        frozen: bool,
    },
    /// A lock key's owner or expiry changed on one node.
    Key {
        node: u8,
        key: Key,
        lock: Option<Stored>,
        by: Changer,
    },
    /// The node is the primary from now on.
    Promoted {
        node: u8,
    },
    /// A replaced primary stopped taking writes.
    Demoted {
        node: u8,
    },
    /// `on` is `None` for a fault between two sides.
    FaultBegan {
        fault: u16,
        on: Option<Party>,
    },
    FaultEnded {
        fault: u16,
        on: Option<Party>,
    },
    RunEnded {
        unfinished: u32,
        cut_short: Option<Limit>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadEvent {
    JobBegan,
    JobEnded(Ending),
    StepDone(Action),
    LockCalled {
        owner: Word,
        rules: u16,
    },
    /// `ends_hold` is false for the inner unlock of a thread that re-entered.
    UnlockCalled {
        ends_hold: bool,
    },
    /// A lock, check or unlock call returned.
    Returned(Done),
    Renewal(Renewal),
    /// A renewal fell due while the process was frozen or stalled.
    RenewalBlocked,
    /// At the end of the run, a watchdog still renews this owner's key.
    StillRenewing(Word),
    /// At the database. `job` tells one job of the thread from the next.
    Read {
        job: u32,
        version: u32,
    },
    /// At the database. `read` is the version that the job read, if it did.
    Write {
        job: u32,
        read: Option<u32>,
        /// 0 if the lock gave none.
        token: u32,
        accepted: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Finished,
    LockFailed,
    /// A `check` or a renewal found the lock lost.
    Aborted,
    Interrupted,
    Crashed,
}

/// A lock key as a node holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    pub owner: Atom,
    /// The first instant at which the key is gone.
    pub expires: Option<Micros>,
}

/// Who or what changed a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changer {
    Thread(u32),
    Expiry,
    Eviction,
    Operator,
    Restart,
    ClockJump,
    /// The stream from the primary, or a full copy of it.
    Replication,
    /// A consensus store passed the lock on, or restarted its lease.
    Store,
}

/// One request to a node, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub thread: u32,
    pub node: u8,
    pub asked: Asked,
    pub sent_at: Micros,
    /// When the node dealt with it, and its reply. `None` if it was lost on the way.
    pub handled: Option<(Micros, Reply)>,
    /// When the reply reached the client. `None` if it was lost, or travels with that of `WAIT`.
    pub answered_at: Option<Micros>,
    /// Whether the node ran it as a command of its own.
    pub counts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    Request(Request),
    Wait { replicas: u8 },
}

impl Exchange {
    /// The time that the log is ordered by.
    pub fn logged_at(&self) -> Micros {
        self.handled.map_or(self.sent_at, |(at, _)| at)
    }
}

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
