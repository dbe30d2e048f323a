//! The command log.

use super::{HoldId, NodeId};
use crate::redis::{Atom, Key, Names, Reply, Request, Word};
use crate::scenario::Micros;

/// One request to a node, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    pub hold: HoldId,
    pub node: NodeId,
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
    Wait { replicas: u8, durable: bool },
    Session(SessionRequest),
}

/// A request to any store but Redis. About a contender, etcd and ZooKeeper answer its revision if it holds, 0 if it
/// waits, and nil if it is gone. About a session, they answer OK or nil. A database answers 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SessionRequest {
    pub op: SessionOp,
    /// Its number among the sessions of its process.
    pub session: u32,
    pub key: Key,
    pub owner: Word,
    /// Whether it only keeps up a session that no lock depends on. The command log leaves those out.
    pub is_idle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionOp {
    // etcd
    Grant {
        seconds: u32,
    },
    KeepAlive,
    Revoke,
    /// Puts the owner's key in the lock's queue, and looks where it stands.
    Join,
    Ask,

    // ZooKeeper
    Connect {
        millis: u32,
    },
    Reconnect,
    Ping,
    Create,
    List,

    // Both
    /// Asks to be told when nobody is ahead of the owner.
    Watch,
    Leave,

    // Kubernetes. A write names the version that it replaces, which is 0 if there is no Lease yet.
    GetLease,
    PutLease {
        version: u32,
        seconds: u32,
    },
    EmptyLease {
        version: u32,
    },

    // A database
    /// It blocks for so long at most.
    GetLock {
        millis: Option<u32>,
    },
    ReleaseLock,
    /// Asks whether this connection holds the lock.
    HasLock,
}

impl SessionRequest {
    /// As the command log shows it.
    pub fn arguments(&self, names: &Names) -> Vec<String> {
        let mut arguments = vec![self.op.word().into()];
        match self.op {
            SessionOp::Grant { seconds } => arguments.push(seconds.to_string()),
            SessionOp::Connect { millis } => arguments.push(millis.to_string()),
            SessionOp::Reconnect | SessionOp::Ping => {}
            SessionOp::GetLease
            | SessionOp::EmptyLease { .. }
            | SessionOp::GetLock { .. }
            | SessionOp::ReleaseLock
            | SessionOp::HasLock => arguments.push(names.key_text(self.key).into()),
            _ => arguments.extend([names.key_text(self.key).into(), names.atom_text(Atom::Word(self.owner))]),
        }
        arguments
    }
}

impl SessionOp {
    /// Its name in the command log.
    pub fn word(self) -> &'static str {
        match self {
            SessionOp::Grant { .. } => "GRANT",
            SessionOp::KeepAlive => "KEEPALIVE",
            SessionOp::Revoke => "REVOKE",
            SessionOp::Join => "JOIN",
            SessionOp::Ask => "ASK",
            SessionOp::Connect { .. } => "CONNECT",
            SessionOp::Reconnect => "RECONNECT",
            SessionOp::Ping => "PING",
            SessionOp::Create => "CREATE",
            SessionOp::List => "LIST",
            SessionOp::Watch => "WATCH",
            SessionOp::Leave => "LEAVE",
            SessionOp::GetLease => "GET",
            SessionOp::PutLease { version: 0, .. } => "POST",
            SessionOp::PutLease { .. } | SessionOp::EmptyLease { .. } => "PUT",
            SessionOp::GetLock { .. } => "pg_advisory_lock",
            SessionOp::ReleaseLock => "pg_advisory_unlock",
            SessionOp::HasLock => "pg_locks",
        }
    }

    pub fn is_renewal(self) -> bool {
        matches!(self, SessionOp::KeepAlive | SessionOp::Ping)
    }

    /// Whether it puts a ZooKeeper session on the connection that it comes on.
    pub fn connects(self) -> bool {
        matches!(self, SessionOp::Connect { .. } | SessionOp::Reconnect)
    }

    /// Whether it is a write, which a member passes to the leader once.
    pub fn is_proposal(self) -> bool {
        matches!(
            self,
            SessionOp::Grant { .. }
                | SessionOp::Revoke
                | SessionOp::Join
                | SessionOp::Create
                | SessionOp::Leave
        )
    }
}

impl Exchange {
    /// The time that the log is ordered by.
    pub fn logged_at(&self) -> Micros {
        self.handled.map_or(self.sent_at, |(at, _)| at)
    }
}
