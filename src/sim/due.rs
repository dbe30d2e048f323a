//! Everything that can wait in the queue, grouped by who handles it.

use crate::lock::{Message, Response};
use crate::redis::{Key, Op};
use crate::scenario::Micros;
use crate::trace::Party;

// Plain tags are quicker to match than ones packed into the fields' spare values.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Due {
    Server(u8, ServerDue),
    Client(u16, ClientDue),
    Database(DatabaseDue),
    Topology(TopologyDue),
    Fault(FaultDue),
}

/// The machine that a reply goes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Caller {
    pub thread: u32,
    pub process: u16,
    /// `None` for the thread's own lock calls, else the lane of its watchdog.
    pub watchdog: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Envelope {
    pub message: Message,
    pub sent_at: Micros,
    pub caller: Caller,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum ServerDue {
    Request(Envelope),
    /// A request that an `ASK` redirect has already cost a round trip.
    Redirected(Envelope),
    /// The stream from this replica's primary has arrived up to an offset.
    Replicate {
        offset: u64,
        epoch: u32,
    },
    Ack {
        replica: u8,
        offset: u64,
        epoch: u32,
    },
    WaitOver,
    /// The operator's command of this fault.
    Operator(u16),
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum ClientDue {
    Reply {
        op: Op,
        script: bool,
        waited: bool,
        caller: Caller,
        response: Response,
    },
    Timer {
        timer: Timer,
        due: Micros,
    },
    /// The unlock message, for the threads that share this sibling.
    Unlocked {
        sibling: u32,
    },
    /// A consensus store passed the lock to this thread, or another thread the process's local lock.
    Granted {
        thread: u32,
    },
    /// The process tries to connect to this node again.
    Redial {
        node: u8,
    },
    DatabaseReply {
        thread: u32,
        call: u32,
        version: Option<u32>,
    },
    /// The job goes on to its next step. It waits here while a fault begins.
    Proceed {
        thread: u32,
        job: u32,
    },
    /// The job's lock, check or unlock call reaches the Redis client, which a stall may block.
    CallRedis {
        thread: u32,
        job: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timer {
    pub thread: u32,
    pub lane: u8,
    pub kind: TimerKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimerKind {
    /// The start of a job, the end of its work, or the database's timeout.
    Job,
    LockTimeout,
    LockAlarm,
    RenewTimeout,
    RenewAlarm,
    /// A process's shared renewal timer, filed under its first thread.
    Beat,
}

impl TimerKind {
    pub const COUNT: usize = TimerKind::Beat as usize + 1;
}

#[derive(Clone, Copy, Debug)]
pub(super) enum DatabaseDue {
    Read(Access),
    Write {
        access: Access,
        read: Option<u32>,
        expected: Option<u32>,
    },
    /// The sequencer lives beside the database.
    Token(Envelope),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub thread: u32,
    pub job: u32,
    pub call: u32,
    pub token: i64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum TopologyDue {
    Expiry {
        node: u8,
        key: Key,
    },
    /// Some deadline of the detector has come.
    Review,
    Promote {
        to: Option<u8>,
        fault: Option<u16>,
    },
    Discover {
        process: u16,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum FaultDue {
    Begin(u16),
    End { fault: u16, on: Option<Party> },
    Throttle { fault: u16, process: u16, freeze: bool, until: Micros },
}
