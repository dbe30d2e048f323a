//! A node serves a client's request.

use super::Store;
use crate::lock::{Acks, Response};
use crate::redis::{Error, Layout, Op, Reply};
use crate::scenario::{Micros, Topology};
use crate::sim::due::{ClientDue, Due, Envelope, ServerDue};
use crate::sim::node_party;
use crate::sim::turns::Rank;
use crate::sim::wire::Wire;
use crate::trace::{Asked, ChangedBy, Exchange, Sink};

impl Store<'_> {
    #[inline]
    pub(super) fn serve(&mut self, node: usize, envelope: &Envelope, wire: &mut Wire<impl Sink>) {
        if !self.nodes[node].redials.is_empty() && self.intercept(node, envelope, wire) {
            return;
        }
        if let Some(error) = self.outage(node, wire.now) {
            return self.refuse(node, envelope, error, wire);
        }
        if self.plan.servers.is_replicated() {
            self.nodes[node].keyspace.refuses_writes = self.write_refusal(node, wire.now);
        }
        let reply = self.execute(node, envelope, wire.now);
        if self.plan.servers.consensus {
            self.keep_line(node, envelope, reply);
        }
        if !self.nodes[node].keyspace.changes.is_empty() {
            self.settle(node, ChangedBy::Hold(self.plan.threads[envelope.caller.thread as usize].hold), wire);
        }
        let replicas =
            if envelope.message.sync { self.replicas_to_wait_for(node, envelope, wire) } else { 0 };
        let is_held_back = replicas > 0 && !matches!(reply, Reply::Error(_));
        let answered_at = if is_held_back { None } else { self.answer(node, envelope, reply, None, wire) };
        log(node, envelope, reply, answered_at, !envelope.message.batched, wire);
        if is_held_back {
            self.begin_wait(node, envelope, reply, replicas, wire);
        }
    }

    #[inline]
    fn execute(&mut self, node: usize, envelope: &Envelope, now: Micros) -> Reply {
        let (node, request, thread) =
            (&mut self.nodes[node], &envelope.message.request, envelope.caller.thread as usize);
        let connection = || self.plan.sibling(thread) as u32;
        match request.op {
            Op::Subscribe => node.channels.subscribe(request.key, connection()),
            Op::Unsubscribe => drop(node.channels.unsubscribe(request.key, connection())),
            Op::Release(Layout::Hash) => {
                node.latches.resize(self.plan.threads.len(), None);
                let call = envelope.message.call;
                let replayed = node.latches[thread].filter(|(latched, _)| latched.same_call(call));
                let reply = replayed.map_or_else(|| request.run(node.at(now)), |(_, reply)| reply);
                node.latches[thread] = matches!(reply, Reply::Int(_)).then_some((call, reply));
                return reply;
            }
            _ => {}
        }
        request.run(node.at(now))
    }

    /// Why the node serves no request at all.
    #[inline]
    fn outage(&self, node: usize, now: Micros) -> Option<Error> {
        let (servers, state) = (&self.plan.servers, &self.nodes[node]);
        match servers.topology {
            _ if state.down > 0 => Some(Error::Refused),
            _ if servers.consensus => (self.leaderless || node != self.primary).then_some(Error::NoLeader),
            Topology::Cluster if state.reached.lost && now - state.reached.since >= servers.down_after => {
                Some(Error::ClusterDown)
            }
            _ => None,
        }
    }

    pub(super) fn write_refusal(&self, node: usize, now: Micros) -> Option<Error> {
        let servers = &self.plan.servers;
        if self.nodes[node].link.is_some() {
            return Some(Error::ReadOnly);
        }
        let is_short = servers.is_replicated()
            && u64::from(self.replicas_heard(node, servers.max_lag, now)) < servers.min_replicas;
        is_short.then_some(Error::NoReplicas)
    }

    pub(super) fn refuse(
        &mut self,
        node: usize,
        envelope: &Envelope,
        error: Error,
        wire: &mut Wire<impl Sink>,
    ) {
        let answered_at = self.answer(node, envelope, Reply::Error(error), None, wire);
        log(node, envelope, Reply::Error(error), answered_at, false, wire);
    }

    /// Returns when the reply reaches the client.
    #[inline]
    pub(super) fn answer(
        &self,
        node: usize,
        envelope: &Envelope,
        reply: Reply,
        acks: Option<Acks>,
        wire: &mut Wire<impl Sink>,
    ) -> Option<Micros> {
        let Envelope { caller, message, .. } = *envelope;
        if self.plan.servers.topology == Topology::Sentinel
            && self.has_hung_up(caller.process.into(), node, wire)
        {
            return None;
        }
        let voter = if self.plan.servers.is_replicated() { 0 } else { node as u8 };
        let response = Response { call: message.call, voter, reply, acks: acks.unwrap_or(Acks::All) };
        let (op, script) = (message.request.op, message.request.is_script());
        let due = ClientDue::Reply { caller, response, op, script, waited: acks.is_some() };
        wire.post_to_client(node_party(node), caller.process.into(), due)
    }

    /// The slot's keys move halfway through the migration.
    pub fn migrate(&mut self, now: Micros, lasts: Micros) {
        self.migration = (now + lasts / 2, self.migration.1.max(now + lasts));
    }

    /// The old shard serves the keys that it still has, and redirects for the rest.
    #[cold]
    pub(super) fn serve_migrating(&mut self, node: usize, envelope: &Envelope, wire: &mut Wire<impl Sink>) {
        let request = &envelope.message.request;
        let keyspace = &*self.nodes[node].at(wire.now);
        let is_here = |key| wire.now < self.migration.0 && keyspace.peek(key).is_some();
        match (is_here(request.key), request.counter.map(is_here)) {
            (true, None | Some(true)) => self.serve(node, envelope, wire),
            (false, None | Some(false)) => {
                let due = Due::Server(node as u8, ServerDue::Redirected(*envelope));
                wire.queue.schedule(wire.now + 2 * self.plan.latency.low, Rank::Ordinary, due);
            }
            _ => self.refuse(node, envelope, Error::TryAgain, wire),
        }
    }
}

#[inline]
fn log(
    node: usize,
    envelope: &Envelope,
    reply: Reply,
    answered_at: Option<Micros>,
    counts: bool,
    wire: &mut Wire<impl Sink>,
) {
    wire.sink.exchange(Exchange {
        hold: wire.plan.threads[envelope.caller.thread as usize].hold,
        node: node.into(),
        asked: Asked::Request(envelope.message.request),
        sent_at: envelope.sent_at,
        handled: Some((wire.now, reply)),
        answered_at,
        counts,
    });
}
