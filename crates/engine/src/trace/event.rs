//! What happens to jobs, holds, keys and servers.

use super::{FaultId, HoldId, LibraryId, NodeId, Party, ProcessId, ServiceId, ThreadId};
use crate::redis::{Atom, Key, Word};
use crate::scenario::{Action, Limit, Micros};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Job(ThreadId, JobEvent),
    Hold(HoldId, HoldEvent),
    Frozen {
        process: ProcessId,
        frozen: bool,
    },
    /// A lock key's owner or expiry changed on one node.
    Key {
        node: NodeId,
        key: Key,
        lock: Option<Stored>,
        by: ChangedBy,
    },
    /// An owner took or left a seat at a lock key on one node. A consensus store's are all on its first.
    Seat {
        node: NodeId,
        key: Key,
        seat: Seat,
        is_taken: bool,
        by: ChangedBy,
    },
    /// The node is the primary from now on.
    Promoted {
        node: NodeId,
    },
    /// A replaced primary stopped taking writes.
    Demoted {
        node: NodeId,
    },
    /// `on` is `None` for a fault between two sides.
    FaultBegan {
        fault: FaultId,
        on: Option<Party>,
    },
    FaultEnded {
        fault: FaultId,
        on: Option<Party>,
    },
    RunEnded {
        unfinished: u32,
        /// Writes that their jobs have given up on, and that have yet to reach the database.
        late_writes: u32,
        cut_short: Option<Limit>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobEvent {
    Began,
    /// It also ends whatever the thread holds, or is waiting for.
    Ended(Ending),
    /// With the step's place in the job.
    StepDone(Action, u8),
    /// The database did not answer a read in time, so the job does no more work.
    ReadFailed,
    /// Its transaction's connection timed out or was closed, so the job does no more work.
    TransactionLost,
    /// It has learnt that its lock is gone, and takes a while to stop.
    ToldToStop,
    /// At the service, which may drop a repeat. `job` tells one job of the thread from the next.
    Called {
        job: u32,
        service: ServiceId,
        took_effect: bool,
    },

    // The rest are at the database.
    Read {
        job: u32,
        row: Row,
        /// Whether a snapshot hid a later commit.
        is_outdated: bool,
    },
    /// Another thread's transaction has the row's lock.
    WaitsForRow(ThreadId),
    /// A write inside a transaction, which nobody else sees yet.
    Staged,
    /// When it is refused, or when others can see it. `read` is the version that the job read, if it did.
    Write {
        job: u32,
        read: Option<u32>,
        /// 0 if the lock gave none.
        token: u32,
        accepted: bool,
        /// As in [`Row`], after the write.
        taken: u32,
    },
    TransactionEnded {
        committed: bool,
    },
}

/// What a record holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// How many writes it has had.
    pub version: u32,
    /// How much it says has been taken from its starting value. Each lost update leaves this one short.
    pub taken: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldEvent {
    LockCalled {
        owner: Word,
        library: LibraryId,
    },
    /// `ends_hold` is false for the inner unlock of a thread that re-entered.
    UnlockCalled {
        ends_hold: bool,
    },
    /// The unlock has left this owner's key in place, for the rest of `hold_at_least`.
    Kept(Word),
    Returned(CallResult),
    Renewal(Renewal),
    /// A renewal fell due while the process was frozen or stalled.
    RenewalBlocked,
    /// At the end of the run, a watchdog still renews this owner's key.
    StillRenewing(Word),
    /// At the end of the run, a lock call is still trying. It was last refused at this time.
    StillRefused(Micros),
    /// At the end of the run, a lock call waits for a message, and nothing is left that could send one.
    NeverWoken,
}

/// How a lock, check or unlock call returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallResult {
    Acquired {
        token: i64,
    },
    /// The wait or the tries ran out.
    GaveUp,
    /// The lock call ended in an error.
    Failed,
    /// `None` if the store could not say.
    Checked {
        held: Option<bool>,
    },
    /// `None` if the store could not say.
    Unlocked {
        was_ours: Option<bool>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Renewal {
    Renewed,
    /// The key was gone or someone else's.
    Refused,
    /// No answer or an error. The watchdog tries again.
    Failed,
    /// No answer or an error, and the watchdog stops for good.
    GaveUp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Finished,
    LockFailed,
    /// A read timed out, and the job skipped the rest of its work.
    ReadFailed,
    /// Its transaction was lost, and the job skipped the rest of its work.
    RolledBack,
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

/// What a store knows of an owner, besides the one that its key names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Seat {
    /// One of several that are let in together. An owner with two permits has two.
    Holder(Word),
    /// In the store's queue.
    Waiter(Word),
}

impl Seat {
    pub fn owner(self) -> Word {
        let (Seat::Holder(owner) | Seat::Waiter(owner)) = self;
        owner
    }
}

/// Who or what changed a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangedBy {
    Hold(HoldId),
    Expiry,
    Eviction,
    Operator,
    Restart,
    ClockJump,
    /// The stream from the primary, or a full copy of it.
    Replication,
    /// A consensus store passed the lock on, or restarted its session.
    Store,
}
