//! A request as the client keeps it until it is answered.

use crate::client::{Caller, Host, Input, Voter};
use crate::net::{ConnectionId, Loss};
use crate::redis::{Error, Key, Op, Reply};
use crate::server::{Envelope, Inbound, Operation, Response, WaitFor};
use crate::trace::{Exchange, Party, ProcessId};

#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub envelope: Envelope,
    pub caller: Caller,
    pub voter: Voter,
    pub loss: Loss,
}

/// A reply on its way to its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub caller: Caller,
    pub voter: Voter,
    pub response: Response,
}

impl Message {
    /// Whether it is the `INFO REPLICATION` before a write, and not yet the write.
    #[inline]
    pub fn counts_replicas(&self) -> bool {
        self.envelope.wait_for == WaitFor::Uncounted
    }

    #[inline]
    pub fn answer(&self, response: Response) -> Answer {
        Answer { caller: self.caller, voter: self.voter, response }
    }

    #[inline]
    pub fn subscribes_to(&self) -> Option<Key> {
        match self.envelope.operation {
            Operation::Redis(request) => (request.op == Op::Subscribe).then_some(request.key),
            Operation::Session(_) => None,
        }
    }

    /// Puts it on a connection whose handshake is over.
    #[cfg_attr(for_speed, inline(always))]
    pub fn transmit(&self, connection: ConnectionId, host: &mut impl Host) {
        transmit(&self.envelope, connection, self.loss, host);
    }

    /// Begins a round of the handshake that it waits for.
    #[inline(never)]
    pub fn greet(&self, connection: ConnectionId, host: &mut impl Host) {
        if !host.send(connection, Inbound::Hello, self.loss) {
            log_lost(&Envelope { sent_at: host.now(), ..self.envelope }, connection, host);
        }
    }

    /// It fails, for want of a connection.
    pub fn fail(&self, error: Error, process: ProcessId, server: Party, host: &mut impl Host) {
        let reply = Reply::Error(error);
        if let Party::Node(node) = server {
            let now = host.now();
            host.log(Exchange {
                handled: Some((now, reply)),
                answered_at: Some(now),
                ..self.envelope.exchange(node)
            });
        }
        let response = Response { id: self.envelope.id, reply, acknowledged: None };
        host.post(process, Input::Failed(self.answer(response)));
    }
}

#[cfg_attr(for_speed, inline(always))]
pub(super) fn transmit(envelope: &Envelope, connection: ConnectionId, loss: Loss, host: &mut impl Host) {
    if !host.send(connection, Inbound::Request(*envelope), loss) {
        log_lost(envelope, connection, host);
    }
}

#[cold]
fn log_lost(envelope: &Envelope, connection: ConnectionId, host: &mut impl Host) {
    if let Party::Node(node) = connection.server {
        host.log(envelope.exchange(node));
    }
}
