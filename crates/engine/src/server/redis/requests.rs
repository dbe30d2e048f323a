//! A node serves a client's request.

use super::RedisServers;
use super::node::{Latch, Node, Subscriber};
use crate::net::ConnectionId;
use crate::redis::{Error, Op, Reply, Request};
use crate::scenario::{MS, Micros, Topology};
use crate::server::{Envelope, Host, Operation, WaitFor};
use crate::trace::{ChangedBy, Exchange, NodeId};

impl RedisServers<'_> {
    #[inline]
    pub(super) fn serve(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        envelope: &Envelope,
        host: &mut impl Host,
    ) {
        let Operation::Redis(request) = &envelope.operation else { return };
        let now = host.now();
        if self.config.is_replicated() {
            if self.is_cluster_down(node, now) {
                return refuse(node, from, envelope, Error::ClusterDown, host);
            }
            self.nodes[node].keyspace.refuses_writes = self.write_refusal(node, now);
            if self.nodes[node].learn_script(request.op) && envelope.assumes_script {
                return self.refuse_unknown_script(node, from, envelope, host);
            }
        }
        let reply = if request.op.uses_ledger() {
            host.charge(2 * self.nodes[node].keyspace.ledger(request.key).len());
            self.nodes[node].execute_with_ledger(request, envelope, now)
        } else {
            self.nodes[node].execute(request, envelope, from, now)
        };
        let has_written = !self.nodes[node].keyspace.changes.is_empty();
        if has_written {
            self.settle(node, ChangedBy::Hold(envelope.hold), host);
        }
        if envelope.wait_for == WaitFor::Nobody || matches!(reply, Reply::Error(_)) {
            let answered_at = host.reply(from, envelope.answer(reply));
            host.log(Exchange { answered_at, ..envelope.handled(node, now, reply) });
        } else {
            self.answer_when_replicated(node, from, envelope, reply, has_written, host);
        }
    }

    /// The `WAIT` behind it runs all the same, and the client hears of neither until that is over.
    #[cold]
    fn refuse_unknown_script(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        envelope: &Envelope,
        host: &mut impl Host,
    ) {
        let reply = Reply::Error(Error::NoScript);
        self.answer_when_replicated(node, from, envelope, reply, false, host);
    }

    /// A cluster's node that has been cut off for `down_after` serves nothing.
    fn is_cluster_down(&self, node: NodeId, now: Micros) -> bool {
        let lost_since = self.nodes[node].reach.lost_since();
        self.config.topology == Topology::Cluster
            && lost_since.is_some_and(|since| now - since >= self.config.down_after)
    }

    pub(super) fn write_refusal(&self, node: NodeId, now: Micros) -> Option<Error> {
        if self.nodes[node].upstream.is_some() {
            return Some(Error::ReadOnly);
        }
        let lacks_replicas = self.config.is_replicated()
            && u64::from(self.replicas_heard(node, self.config.max_lag, now)) < self.config.min_replicas;
        lacks_replicas.then_some(Error::NoReplicas)
    }
}

impl Node<'_> {
    #[cfg_attr(for_speed, inline(always))]
    fn execute(&mut self, request: &Request, envelope: &Envelope, from: ConnectionId, now: Micros) -> Reply {
        if request.op == Op::Subscribe {
            let subscriber =
                Subscriber { connection: from, on_slot_move: envelope.on_slot_move, deaf_until: 0 };
            self.channels.retain(request.key, |other| other.connection != from || other == subscriber);
            self.channels.subscribe(request.key, subscriber);
        } else if request.op == Op::Unsubscribe {
            self.channels.retain(request.key, |subscriber| subscriber.connection != from);
        } else if envelope.latched {
            return self.execute_once(request, envelope, now);
        } else if envelope.lenient {
            return self.execute_as_asked(request, envelope, now);
        }
        request.try_run(self.keyspace_at(now)).unwrap_or_else(Reply::Error)
    }

    #[inline(never)]
    fn execute_with_ledger(&mut self, request: &Request, envelope: &Envelope, now: Micros) -> Reply {
        // The client read its clock as it sent the request.
        let node_is_ahead_ms = (now + self.clock_offset - envelope.sent_at) / MS;
        let ahead_ms = i64::from(request.clock_ahead_ms) - node_is_ahead_ms;
        let request = &Request { clock_ahead_ms: Request::short_ms(ahead_ms), ..*request };
        if envelope.latched {
            self.execute_once(request, envelope, now)
        } else {
            self.execute_as_asked(request, envelope, now)
        }
    }

    fn execute_as_asked(&mut self, request: &Request, envelope: &Envelope, now: Micros) -> Reply {
        if envelope.lenient && matches!(request.op, Op::Release(layout) if layout.is_hash()) {
            request.release_even_if_gone(self.keyspace_at(now))
        } else {
            request.run(self.keyspace_at(now))
        }
    }

    /// Redisson's unlock latch.
    fn execute_once(&mut self, request: &Request, envelope: &Envelope, now: Micros) -> Reply {
        let call = envelope.id.call;
        if let Some(latch) = self.latches.get(&envelope.hold).filter(|latch| latch.call == call) {
            return latch.reply;
        }
        let reply = self.execute_as_asked(request, envelope, now);
        if let Reply::Int(_) = reply {
            self.latches.insert(envelope.hold, Latch { call, reply });
        }
        reply
    }
}

/// Answers with an error, and runs nothing.
pub(super) fn refuse(
    node: NodeId,
    from: ConnectionId,
    envelope: &Envelope,
    error: Error,
    host: &mut impl Host,
) {
    let reply = Reply::Error(error);
    let answered_at = host.reply(from, envelope.answer(reply));
    host.log(Exchange { handled: Some((host.now(), reply)), answered_at, ..envelope.exchange(node) });
}
