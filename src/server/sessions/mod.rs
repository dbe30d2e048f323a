//! etcd and ZooKeeper: members that agree on one state, which only a leader with a majority can change.
//! Any member that hears the leader serves clients, and no write is lost.

mod election;
mod queue;

use index_vec::IndexVec;

use super::health::Health;
use super::{Envelope, Failover, Host, Inbound, Operation, Outbound, Servers, Task};
use crate::net::ConnectionId;
use crate::random::Chance;
use crate::redis::{Atom, Entry, Error, Key, Keyspace, Reply, Value};
use crate::scenario::{MS, Micros, Span};
use crate::trace::{ChangedBy, Event, Exchange, NodeId, SessionOp, SessionRequest, Stored};
use election::Leadership;
use queue::{LockQueue, Watcher};

#[derive(Clone, Copy, Debug)]
pub enum EnsembleTask {
    /// The holder's session may have run out.
    Expire(Key),
    /// An election may be over.
    Review,
}

#[derive(Clone, Default)]
struct Member {
    health: Health,
    inbox: Vec<(ConnectionId, Inbound)>,
}

#[derive(Clone)]
pub struct Ensemble<'p> {
    config: &'p Servers,
    members: IndexVec<NodeId, Member>,
    leader: NodeId,
    leadership: Leadership,
    /// The fault that forced the election under way.
    forced_by: Option<Failover>,
    /// One for each lock key.
    queues: Vec<LockQueue>,
    /// When the leader's sweep for expired sessions runs, within its period. The default seed's is never late.
    sweep_phase: Option<Micros>,
    chance: Chance,
}

impl<'p> Ensemble<'p> {
    pub(super) fn new(config: &'p Servers, lock_keys: usize, mut chance: Chance) -> Self {
        Ensemble {
            config,
            members: IndexVec::from_vec(vec![Member::default(); config.nodes]),
            leader: NodeId::FIRST,
            leadership: Leadership::Held,
            forced_by: None,
            queues: vec![LockQueue::default(); lock_keys],
            sweep_phase: chance.draw(Span::between(0, config.session_sweep())),
            chance,
        }
    }

    pub(super) fn primary(&self) -> NodeId {
        self.leader
    }

    pub(super) fn health(&self, node: NodeId) -> &Health {
        &self.members[node].health
    }

    pub(super) fn receive(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        packet: &Inbound,
        host: &mut impl Host,
    ) {
        match packet {
            _ if !self.members[node].health.is_running() => self.members[node].inbox.push((from, *packet)),
            Inbound::Hello => _ = host.reply(from, Outbound::Welcome),
            Inbound::Request(envelope) => self.serve(node, from, envelope, host),
        }
    }

    fn serve(&mut self, node: NodeId, from: ConnectionId, envelope: &Envelope, host: &mut impl Host) {
        let Operation::Session(request) = envelope.operation else { return };
        let has_leader = self.leadership == Leadership::Held && self.hears(node, self.leader, host);
        let reply = if has_leader {
            self.execute(request, Watcher { connection: from, hold: envelope.hold }, host)
        } else {
            Reply::Error(Error::NoLeader)
        };
        let answered_at = host.reply(from, envelope.answer(reply));
        let handled = Some((host.now(), reply));
        host.log(Exchange { handled, answered_at, counts: has_leader, ..envelope.exchange(node) });
    }

    fn execute(&mut self, request: SessionRequest, watcher: Watcher, host: &mut impl Host) -> Reply {
        let SessionRequest { op, key, session, ttl_ms } = request;
        let expires = self.expiry(host.now() + ttl_ms * MS);
        let queue = &mut self.queues[key.index()];
        queue.drop_if_expired(session, host.now());
        let reply = match op {
            SessionOp::Join => {
                queue.join(session, ttl_ms * MS, expires);
                queue.watch(session, watcher)
            }
            SessionOp::KeepAlive => {
                queue.extend(session, expires);
                queue.watch(session, watcher)
            }
            SessionOp::Ask => queue.watch(session, watcher),
            SessionOp::Leave => queue.leave(session),
        };
        self.show(key, ChangedBy::Hold(watcher.hold), host);
        reply
    }

    /// When a session with this deadline is gone: in the next millisecond, or at the sweep after it.
    fn expiry(&self, deadline: Micros) -> Micros {
        let period = self.config.session_sweep();
        match self.sweep_phase {
            Some(phase) => deadline + period - (deadline - phase).rem_euclid(period),
            None => (deadline / MS + 1) * MS,
        }
    }

    pub(super) fn perform(&mut self, task: EnsembleTask, host: &mut impl Host) {
        match task {
            EnsembleTask::Expire(key) => self.on_expiry(key, host),
            EnsembleTask::Review => self.review(host),
        }
    }

    fn on_expiry(&mut self, key: Key, host: &mut impl Host) {
        let queue = &mut self.queues[key.index()];
        let is_current = queue.checks_at.take_if(|checks_at| *checks_at == host.now()).is_some();
        // Only a leader ends sessions, and the next one starts them all again.
        if is_current && self.leadership == Leadership::Held {
            queue.expire_holder(host.now());
            self.show(key, ChangedBy::Expiry, host);
        }
    }

    /// Tells the trace what became of the key, and passes a free lock to the first waiter that is alive.
    fn show(&mut self, key: Key, by: ChangedBy, host: &mut impl Host) {
        self.show_holder(key, by, host);
        let Some(watchers) = self.queues[key.index()].pass_on(host.now()) else { return };
        self.show_holder(key, ChangedBy::Store, host);
        for Watcher { connection, hold } in watchers {
            if connection.server.as_node().is_some_and(|member| self.hears(member, self.leader, host)) {
                host.reply(connection, Outbound::Granted(hold));
            }
        }
    }

    fn show_holder(&mut self, key: Key, by: ChangedBy, host: &mut impl Host) {
        let queue = &mut self.queues[key.index()];
        let holder = queue.holder();
        let lock =
            holder.map(|(session, expires)| Stored { owner: Atom::Word(session), expires: Some(expires) });
        if queue.shown != lock {
            queue.shown = lock;
            host.record(Event::Key { node: self.leader, key, lock, by });
        }
        if let Some((_, expires)) = holder
            && queue.checks_at.is_none_or(|checks_at| expires < checks_at)
        {
            queue.checks_at = Some(expires);
            host.schedule(expires, Task::Ensemble(EnsembleTask::Expire(key)));
        }
    }

    fn lock_keys(&self) -> impl Iterator<Item = Key> + use<> {
        (0..self.queues.len() as u32).map(Key)
    }

    pub(super) fn pause(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.pause();
        self.review(host);
    }

    pub(super) fn resume(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.resume();
        self.review(host);
        for (from, packet) in std::mem::take(&mut self.members[node].inbox) {
            self.receive(node, from, &packet, host);
        }
    }

    pub(super) fn crash(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.crash(host.now());
        self.members[node].inbox.clear();
        self.review(host);
    }

    pub(super) fn restart(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.restart();
        self.review(host);
    }

    pub(super) fn is_clear(&self) -> bool {
        self.queues.iter().all(|queue| queue.shown.is_none())
    }

    /// Each holder as a key, which is how the console shows a store. Only the leader's copy is drawn.
    pub(super) fn keyspace(&self, node: NodeId, now: Micros) -> Keyspace {
        let mut keyspace = Keyspace::default();
        keyspace.now_ms = now / MS;
        for (key, queue) in self.lock_keys().zip(&self.queues).filter(|_| node == self.leader) {
            let entry = queue.holder().map(|(session, expires)| Entry {
                value: Value::String(Atom::Word(session)),
                deadline_ms: Some(expires / MS - 1),
            });
            keyspace.restore(key, entry);
        }
        keyspace
    }
}
