//! What clients and the lock's servers say to each other.

use crate::redis::{Key, Reply, Request, Wakes, Word};
use crate::scenario::Micros;
use crate::trace::{Asked, Exchange, HoldId, NodeId, SessionRequest};

/// From a client.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum Inbound {
    /// One round of a new connection's handshake.
    Hello,
    Request(Envelope),
    /// The client's machine has closed the connection. Only a database is told, since only its locks depend on that.
    HangUp,
}

/// To a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Outbound {
    /// The answer to a `Hello`.
    Welcome,
    Reply(Response),
    /// The unlock message on a key's channel.
    Published(Key, Wakes),
    /// A Lease as a request found it or left it.
    Lease(RequestId, LeaseRecord),
    /// A consensus store's watch fired: nobody is ahead of this hold any more.
    Granted(HoldId),
    /// The server's end of the connection has been gone since then.
    Reset {
        at: Micros,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeaseRecord {
    /// 0 if there is no Lease.
    pub version: u32,
    pub holder: Option<Word>,
    pub seconds: u32,
    /// Its `renewTime`, which clients compare only to the second.
    pub renewed_in: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Redis(Request),
    Session(SessionRequest),
}

/// Which of a process's calls a request belongs to, and which of its resends it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RequestId {
    pub call: u32,
    pub resend: u8,
}

/// How many replicas the `WAIT` after a write asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitFor {
    /// No `WAIT` follows.
    Nobody,
    Replicas(u8),
    /// The client has no count, and takes the server's.
    Connected,
    /// The client asks for the count first. The server runs nothing, and answers as it does `INFO REPLICATION`.
    Uncounted,
}

/// What becomes of a subscription when its key's slot moves to another shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnSlotMove {
    Stays,
    Ends,
    /// It ends, and its client subscribes again once it has found the slot.
    Returns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub operation: Operation,
    pub id: RequestId,
    pub wait_for: WaitFor,
    /// Whether it shares a script with the request before it.
    pub batched: bool,
    /// Whether the script keeps its reply, so that a resend gets that and changes nothing.
    pub latched: bool,
    pub on_slot_move: OnSlotMove,
    /// Whether its `WAIT` is a `WAITAOF`, on servers that persist.
    pub durable: bool,
    /// Whether an unlock of a key that is gone succeeds.
    pub lenient: bool,
    /// Whether it names its script by a digest, without knowing that this node has it.
    pub assumes_script: bool,
    /// For the trace.
    pub hold: HoldId,
    pub sent_at: Micros,
}

impl Envelope {
    /// Its entry in the command log, as that of a request that was lost.
    #[inline]
    pub fn exchange(&self, node: NodeId) -> Exchange {
        let asked = match self.operation {
            Operation::Redis(request) => Asked::Request(request),
            Operation::Session(request) => Asked::Session(request),
        };
        Exchange {
            hold: self.hold,
            node,
            asked,
            sent_at: self.sent_at,
            handled: None,
            answered_at: None,
            counts: false,
        }
    }

    /// The same once a node has run it.
    #[inline]
    pub fn handled(&self, node: NodeId, at: Micros, reply: Reply) -> Exchange {
        Exchange { handled: Some((at, reply)), counts: !self.batched, ..self.exchange(node) }
    }

    /// Whether it only keeps up a session that no lock depends on.
    pub fn is_idle(&self) -> bool {
        matches!(self.operation, Operation::Session(request) if request.is_idle)
    }

    /// The reply to it, with no `WAIT`.
    #[inline]
    pub fn answer(&self, reply: Reply) -> Outbound {
        Outbound::Reply(Response { id: self.id, reply, acknowledged: None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Response {
    pub id: RequestId,
    pub reply: Reply,
    /// `None` unless the request asked to wait for replicas.
    pub acknowledged: Option<Acknowledged>,
}

/// What `WAIT` asked for and answered. In the answer to a count, both are the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acknowledged {
    pub wanted: u8,
    pub got: u8,
}

impl Acknowledged {
    pub fn is_short(self) -> bool {
        self.got < self.wanted
    }
}
