//! Connections from processes to servers. Each delivers in order, until its client closes it or its server resets it.

use index_vec::IndexVec;
use slotmap::SlotMap;

use crate::scenario::Micros;
use crate::trace::{Party, ProcessId};

slotmap::new_key_type! {
    /// Tells a process's connections apart, also from those that it has closed.
    pub struct Socket;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct ConnectionId {
    pub socket: Socket,
    pub server: Party,
    pub client: ProcessId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToServer,
    ToClient,
}

impl ConnectionId {
    /// The sender and the receiver.
    #[inline]
    pub fn ends(self, direction: Direction) -> (Party, Party) {
        match direction {
            Direction::ToServer => (Party::Process(self.client), self.server),
            Direction::ToClient => (self.server, Party::Process(self.client)),
        }
    }
}

/// What becomes of a packet that a partition cuts off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The client's timeout gives up on it.
    Final,
    /// Nobody gives up, so TCP delivers it when the partition heals.
    Retransmitted,
}

#[derive(Clone, Debug)]
struct Connection {
    server: Party,
    loss: Loss,
    is_reset: bool,
    /// When the latest packet arrives at each end. No later one arrives before it.
    server_hears_at: Micros,
    client_hears_at: Micros,
}

#[derive(Clone, Debug)]
pub struct Connections {
    by_client: IndexVec<ProcessId, SlotMap<Socket, Connection>>,
}

impl Connections {
    pub fn new(processes: usize) -> Self {
        Connections { by_client: (0..processes).map(|_| SlotMap::with_key()).collect() }
    }

    pub fn open(&mut self, client: ProcessId, server: Party) -> ConnectionId {
        let connection =
            Connection { server, loss: Loss::Final, is_reset: false, server_hears_at: 0, client_hears_at: 0 };
        ConnectionId { client, server, socket: self.by_client[client].insert(connection) }
    }

    /// What the client has sent still arrives, and it hears nothing more.
    pub fn close(&mut self, id: ConnectionId) {
        self.by_client[id.client].remove(id.socket);
    }

    pub fn close_all(&mut self, client: ProcessId) {
        self.by_client[client].clear();
    }

    /// Whether the client still has its end, even if the server has reset the other.
    #[inline]
    pub fn has_client(&self, id: ConnectionId) -> bool {
        self.by_client[id.client].contains_key(id.socket)
    }

    pub fn is_open(&self, id: ConnectionId) -> bool {
        self.by_client[id.client].get(id.socket).is_some_and(|connection| !connection.is_reset)
    }

    /// The server's end is gone. Returns whether it was open until now, so that the client must be told.
    pub fn reset(&mut self, id: ConnectionId) -> bool {
        let connection = self.by_client[id.client].get_mut(id.socket);
        connection.is_some_and(|connection| !std::mem::replace(&mut connection.is_reset, true))
    }

    pub fn to(&self, server: Party) -> impl Iterator<Item = ConnectionId> {
        self.by_client.iter_enumerated().flat_map(move |(client, connections)| {
            let to_server = connections.iter().filter(move |(_, connection)| connection.server == server);
            to_server.map(move |(socket, _)| ConnectionId { client, server, socket })
        })
    }

    /// How many places [`Connections::to`] looks at.
    pub fn capacity(&self) -> usize {
        self.by_client.iter().map(SlotMap::capacity).sum()
    }

    /// The client says, with each request, whether it will wait for ever. The reply is treated alike.
    /// Returns whether the connection is open.
    #[inline]
    pub fn set_loss(&mut self, id: ConnectionId, loss: Loss) -> bool {
        let Some(connection) = self.by_client[id.client].get_mut(id.socket) else { return false };
        connection.loss = loss;
        !connection.is_reset
    }

    pub fn loss(&self, id: ConnectionId) -> Loss {
        self.by_client[id.client].get(id.socket).map_or(Loss::Final, |connection| connection.loss)
    }

    /// When a packet that its link delivers at `earliest` is read: after those that were sent before it.
    /// `None` if the client has closed the connection.
    #[inline]
    pub fn arrival(&mut self, id: ConnectionId, direction: Direction, earliest: Micros) -> Option<Micros> {
        let connection = self.by_client[id.client].get_mut(id.socket)?;
        let hears_at = match direction {
            Direction::ToServer => &mut connection.server_hears_at,
            Direction::ToClient => &mut connection.client_hears_at,
        };
        *hears_at = earliest.max(*hears_at);
        Some(*hears_at)
    }
}
