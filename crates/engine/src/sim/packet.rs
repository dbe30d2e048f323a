//! What travels on a connection.

use crate::net::{ConnectionId, Direction};
use crate::scenario::Micros;
use crate::server::{Inbound, Outbound, Query, QueryResult, Statement};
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
    Inbound { sent_at: Micros, packet: Inbound },
    Outbound(Outbound),
    Query(Query),
    QueryResult { thread: ThreadId, result: QueryResult },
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
        self.outlives_connection()
            || matches!(
                self,
                Payload::Inbound { packet: Inbound::Hello, .. } | Payload::Outbound(Outbound::Welcome)
            )
    }

    /// Whether it tells one end that the other is gone. The machine sends that until it gets through.
    #[inline]
    pub fn outlives_connection(&self) -> bool {
        matches!(
            self,
            Payload::Outbound(Outbound::Reset { .. })
                | Payload::Inbound { packet: Inbound::HangUp, .. }
                | Payload::Query(Query { statement: Statement::HangUp, .. })
        )
    }
}
