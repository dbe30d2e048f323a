//! Connections that carry one request at a time.

use slotmap::SecondaryMap;

use super::message::Message;
use crate::client::Host;
use crate::net::{ConnectionId, Loss, Socket};
use crate::server::{Inbound, RequestId};
use crate::trace::{Party, ProcessId};

/// A process's free connections to one server.
#[derive(Clone, Debug)]
pub(super) struct Pool {
    idle: Vec<ConnectionId>,
    /// How many more it had opened before the run began. They come into being when they are first used.
    spare: usize,
    /// How many the server has dropped without the client looking.
    dead: usize,
}

impl Pool {
    pub fn new(spare: usize) -> Self {
        Pool { idle: Vec::new(), spare, dead: 0 }
    }

    /// A connection, and whether it is new and so needs a handshake.
    #[cfg_attr(for_speed, inline(always))]
    pub fn take(&mut self, process: ProcessId, server: Party, host: &mut impl Host) -> (ConnectionId, bool) {
        if let Some(connection) = self.idle.pop() {
            return (connection, false);
        }
        let is_new = self.spare == 0;
        self.spare = self.spare.saturating_sub(1);
        (host.open(process, server), is_new)
    }

    #[inline]
    pub fn give_back(&mut self, connection: ConnectionId) {
        self.idle.push(connection);
    }

    /// The spares stand for connections that threads use side by side, and replace none that is lost.
    pub fn drop_spares(&mut self) {
        self.spare = 0;
    }

    pub fn keep_full(&mut self) {
        self.spare = usize::MAX;
    }

    /// Before a [`Pool::drain`] that the client does not notice. It had at least the one that it started with.
    pub fn keep_dead(&mut self) {
        self.dead += self.idle.len().max(self.spare.min(1));
    }

    /// Returns whether the next connection was a dead one.
    #[inline]
    pub fn take_dead(&mut self) -> bool {
        let was_dead = self.dead > 0;
        self.dead = self.dead.saturating_sub(1);
        was_dead
    }

    /// The server has dropped them all.
    pub fn drain(&mut self, host: &mut impl Host) {
        self.spare = 0;
        for connection in self.idle.drain(..) {
            host.close(connection);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Loan {
    pub connection: ConnectionId,
    pub message: Message,
    /// The request goes out when this many round trips of the handshake are over.
    pub rounds_left: u8,
    /// Its request has timed out, and only waits for this connection to take the old one's place in the pool.
    pub is_replacement: bool,
}

impl Loan {
    /// One round of the handshake is over. It sends the next, or the request.
    pub fn on_welcome(&mut self, host: &mut impl Host) {
        self.rounds_left -= 1;
        if self.rounds_left == 0 {
            self.message.envelope.sent_at = host.now();
            self.message.transmit(self.connection, host);
        } else {
            self.message.greet(self.connection, host);
        }
    }
}

/// The connections that are in use, to all servers.
#[derive(Clone, Debug, Default)]
pub(super) struct Loans(SecondaryMap<Socket, Loan>);

impl Loans {
    #[cfg_attr(for_speed, inline(always))]
    pub fn begin(
        &mut self,
        connection: ConnectionId,
        message: &Message,
        handshake: u8,
        host: &mut impl Host,
    ) {
        if handshake == 0 {
            message.transmit(connection, host);
        } else {
            message.greet(connection, host);
        }
        let loan = Loan { connection, message: *message, rounds_left: handshake, is_replacement: false };
        self.0.insert(connection.socket, loan);
    }

    /// Opens a connection in place of the one on which a request timed out.
    pub fn replace(&mut self, lost: Loan, handshake: u8, host: &mut impl Host) -> Socket {
        let connection = host.open(lost.connection.client, lost.connection.server);
        host.send(connection, Inbound::Hello, lost.message.loss);
        self.0.insert(
            connection.socket,
            Loan { connection, rounds_left: handshake, is_replacement: true, ..lost },
        );
        connection.socket
    }

    pub fn get(&self, connection: ConnectionId) -> Option<&Loan> {
        self.0.get(connection.socket)
    }

    pub fn get_mut(&mut self, connection: ConnectionId) -> Option<&mut Loan> {
        self.0.get_mut(connection.socket)
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn end(&mut self, connection: ConnectionId) -> Option<Loan> {
        self.0.remove(connection.socket)
    }

    /// Closes the connection and returns its loan, unless the request was answered and another has it by now.
    pub fn give_up(&mut self, socket: Socket, request: RequestId, host: &mut impl Host) -> Option<Loan> {
        let connection = self.0.get(socket).filter(|loan| loan.message.envelope.id == request)?.connection;
        host.close(connection);
        self.end(connection)
    }

    /// Closes those to a server whose requests have a timeout to end them.
    pub fn hang_up(&mut self, server: Party, host: &mut impl Host) {
        host.charge(self.0.capacity());
        self.0.retain(|_, loan| {
            let closes = loan.connection.server == server && loan.message.loss == Loss::Final;
            if closes {
                host.close(loan.connection);
            }
            !closes
        });
    }
}
