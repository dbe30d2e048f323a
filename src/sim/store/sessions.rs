//! What etcd and ZooKeeper guarantee beyond a keyspace: a queue of waiters, and sessions that only a
//! leader with a majority can end. The members agree, so only the leader keeps a copy here.

use std::collections::VecDeque;

use super::{Store, can_talk};
use crate::redis::{Atom, Entry, Key, Op, Reply, Value, Word};
use crate::scenario::MS;
use crate::sim::due::{ClientDue, Envelope};
use crate::sim::node_party;
use crate::sim::wire::Wire;
use crate::trace::{ChangedBy, Sink};

#[derive(Clone, Default)]
pub(super) struct Line {
    /// One that leaves early leaves a gap, so that the others keep their tickets.
    waiters: VecDeque<Option<Waiter>>,
    /// The ticket of the first.
    served: usize,
    holder_ttl_ms: i64,
}

impl Line {
    fn place(&mut self, ticket: usize, owner: Word) -> Option<&mut Option<Waiter>> {
        let place = self.waiters.get_mut(ticket.checked_sub(self.served)?)?;
        place.is_some_and(|waiter| waiter.owner == owner).then_some(place)
    }

    fn serve_next(&mut self) -> Option<Option<Waiter>> {
        self.waiters.pop_front().inspect(|_| self.served += 1)
    }
}

#[derive(Clone, Copy)]
struct Waiter {
    thread: u32,
    owner: Word,
    ttl_ms: i64,
    session_ends_ms: i64,
}

impl Store<'_> {
    /// A refused acquire joins the queue or keeps its place alive. A release leaves it.
    pub(super) fn keep_line(&mut self, node: usize, envelope: &Envelope, reply: Reply) {
        let request = &envelope.message.request;
        let (line, now_ms) = (&mut self.lines[request.key.index()], self.nodes[node].keyspace.now_ms);
        let (thread, owner, ttl_ms) = (envelope.caller.thread, request.owner, request.ttl_ms);
        let waiter = Some(Waiter { thread, owner, ttl_ms, session_ends_ms: now_ms + ttl_ms });
        let ticket = &mut self.tickets[thread as usize];
        match (request.op, reply, line.place(*ticket, owner)) {
            (Op::Acquire(_), Reply::Int(_) | Reply::Pair(_, -1), Some(place))
                if place.is_some_and(|old| old.session_ends_ms >= now_ms) =>
            {
                *place = waiter;
            }

            (Op::Acquire(_), Reply::Int(_) | Reply::Pair(_, -1), place) => {
                place.map(Option::take);
                *ticket = line.served + line.waiters.len();
                line.waiters.push_back(waiter);
            }
            (Op::Acquire(_), ..) => line.holder_ttl_ms = ttl_ms,
            (Op::Release(_), _, Some(place)) => *place = None,
            _ => {}
        }
    }

    /// Gives a free lock to the first waiter whose session is alive.
    pub(super) fn pass_on(&mut self, node: usize, key: Key, wire: &mut Wire<impl Sink>) {
        let keyspace = self.nodes[node].at(wire.now);
        let Some(line) = self.lines.get_mut(key.index()).filter(|_| keyspace.peek(key).is_none()) else {
            return;
        };
        let mut waiters = std::iter::from_fn(|| line.serve_next()).flatten();
        let Some(next) = waiters.find(|waiter| waiter.session_ends_ms >= keyspace.now_ms) else { return };
        line.holder_ttl_ms = next.ttl_ms;
        let value = Value::String(Atom::Word(next.owner));
        keyspace.restore(key, Some(Entry { value, deadline_ms: Some(next.session_ends_ms) }));
        self.show(node, key, ChangedBy::Store, wire);
        let process = self.plan.threads[next.thread as usize].process.index();
        wire.post_to_client(node_party(node), process, ClientDue::Granted { thread: next.thread });
    }

    pub(super) fn has_majority(&self, node: usize, wire: &Wire<impl Sink>) -> bool {
        let supporters = (0..self.nodes.len())
            .filter(|&other| self.nodes[other].is_running() && can_talk(node, other, wire));
        self.nodes[node].is_running() && supporters.count() > self.nodes.len() / 2
    }

    pub(super) fn review_leader(&mut self, wire: &mut Wire<impl Sink>) {
        let leaderless = !self.has_majority(self.primary, wire);
        if std::mem::replace(&mut self.leaderless, leaderless) && !leaderless {
            self.restart_sessions(wire);
        }
    }

    /// A new leader cannot know how long sessions had left, so each gets its TTL and an election timeout.
    pub(super) fn restart_sessions(&mut self, wire: &mut Wire<impl Sink>) {
        for key in self.lock_keys() {
            let (keyspace, line) = (self.nodes[self.primary].at(wire.now), &mut self.lines[key.index()]);
            let from_ms = keyspace.now_ms + self.plan.servers.down_after / MS;
            wire.charge(line.waiters.len());
            line.waiters
                .iter_mut()
                .flatten()
                .for_each(|waiter| waiter.session_ends_ms = from_ms + waiter.ttl_ms);
            let held = keyspace.stored(key).cloned();
            keyspace.restore(
                key,
                held.map(|entry| Entry { deadline_ms: Some(from_ms + line.holder_ttl_ms), ..entry }),
            );
        }
        self.show_all(self.primary, ChangedBy::Store, wire);
    }
}
