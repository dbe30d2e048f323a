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
    Wait { replicas: u8 },
    Session(SessionRequest),
}

/// A request to etcd or ZooKeeper. The answer is the session's revision if it holds, 0 if it waits, and nil if
/// it is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SessionRequest {
    pub op: SessionOp,
    pub key: Key,
    pub session: Word,
    pub ttl_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionOp {
    /// Opens the session, and joins the lock's queue under it.
    Join,
    KeepAlive,
    /// Changes nothing.
    Ask,
    /// Leaves the queue and closes the session.
    Leave,
}

impl SessionRequest {
    /// As the command log shows it.
    pub fn arguments(&self, names: &Names) -> Vec<String> {
        let session = names.atom_text(Atom::Word(self.session));
        let mut arguments = vec![self.op.word().into(), names.key_text(self.key).into(), session];
        if self.op == SessionOp::Join {
            arguments.extend(["TTL".into(), self.ttl_ms.to_string()]);
        }
        arguments
    }
}

impl SessionOp {
    /// Its name in the command log.
    pub fn word(self) -> &'static str {
        match self {
            SessionOp::Join => "JOIN",
            SessionOp::KeepAlive => "KEEPALIVE",
            SessionOp::Ask => "ASK",
            SessionOp::Leave => "LEAVE",
        }
    }
}

impl Exchange {
    /// The time that the log is ordered by.
    pub fn logged_at(&self) -> Micros {
        self.handled.map_or(self.sent_at, |(at, _)| at)
    }
}
