//! What travels on a connection.

use crate::net::{ConnectionId, Direction};
use crate::scenario::Micros;
use crate::server::{Inbound, Outbound, Query};
use crate::trace::ThreadId;

#[derive(Clone, Copy, Debug)]
pub(super) struct Packet {
    pub connection: ConnectionId,
    pub payload: Payload,
}

// Here and in the enums inside it, a whole word for the tag is quicker to match and to copy than a packed one.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub(super) enum Payload {
    Inbound {
        sent_at: Micros,
        packet: Inbound,
    },
    Outbound(Outbound),
    Query(Query),
    /// The record's version after the query, or `None` for a refused write.
    QueryResult {
        thread: ThreadId,
        version: Option<u32>,
    },
}

impl Payload {
    #[inline]
    pub fn direction(&self) -> Direction {
        match self {
            Payload::Inbound { .. } | Payload::Query(_) => Direction::ToServer,
            Payload::Outbound(_) | Payload::QueryResult { .. } => Direction::ToClient,
        }
    }

    /// Whether it only opens or ends a connection.
    #[inline]
    pub fn is_control(&self) -> bool {
        self.is_reset()
            || matches!(
                self,
                Payload::Inbound { packet: Inbound::Hello, .. } | Payload::Outbound(Outbound::Welcome)
            )
    }

    #[inline]
    pub fn is_reset(&self) -> bool {
        matches!(self, Payload::Outbound(Outbound::Reset { .. }))
    }
}
