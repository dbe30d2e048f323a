//! The command log.

use super::{HoldId, NodeId};
use crate::redis::{Reply, Request};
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
}

impl Exchange {
    /// The time that the log is ordered by.
    pub fn logged_at(&self) -> Micros {
        self.handled.map_or(self.sent_at, |(at, _)| at)
    }
}
