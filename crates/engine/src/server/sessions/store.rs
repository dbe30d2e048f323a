//! The state that the members agree on: sessions, and each lock's queue. Only a leader with a majority changes it.

use std::collections::{BTreeMap, BTreeSet};

use super::EnsembleTask;
use super::queue::{Contender, LockQueue};
use super::timing::{Beat, Timing};
use crate::net::ConnectionId;
use crate::random::Chance;
use crate::redis::{Atom, Key, Reply, Word};
use crate::scenario::{MS, Micros, SECOND, Span};
use crate::server::{Host, Task};
use crate::trace::{ChangedBy, Event, HoldId, NodeId, ProcessId, Seat, SessionOp, SessionRequest, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SessionId {
    client: ProcessId,
    number: u32,
}

impl SessionId {
    pub fn of(request: &SessionRequest, from: ConnectionId) -> Self {
        SessionId { client: from.client, number: request.session }
    }
}

#[derive(Clone, Debug)]
struct Session {
    ttl: Micros,
    /// From then on nothing renews it.
    renewable_until: Micros,
    /// When the leader's sweep finds that it has run out.
    expires: Micros,
    /// A ZooKeeper session lives on one connection at a time, and each request there renews it.
    connection: Option<ConnectionId>,
    contenders: BTreeSet<(Key, Word)>,
}

/// What a member must tell a client that has not asked.
#[derive(Clone, Copy, Debug)]
pub(super) enum Notice {
    Granted(HoldId),
    HangUp,
}

#[derive(Clone, Debug)]
pub(super) struct Store {
    pub leader: NodeId,
    pub notices: Vec<(ConnectionId, Notice)>,
    sessions: BTreeMap<SessionId, Session>,
    /// One for each lock key.
    queues: Vec<LockQueue>,
    /// When each session is next looked at. A renewal leaves its entry where it is.
    checks: BTreeSet<(Micros, SessionId)>,
    sweeps_at: Option<Micros>,
    sweep: Beat,
    reports: Option<Beat>,
    renews_until_swept: bool,
}

impl Store {
    pub fn new(lock_keys: usize, timing: &Timing, chance: &mut Chance) -> Self {
        let mut beat = |period| Beat { period, phase: chance.draw(Span::between(0, period)) };
        Store {
            leader: NodeId::FIRST,
            notices: Vec::new(),
            sessions: BTreeMap::new(),
            queues: vec![LockQueue::default(); lock_keys],
            checks: BTreeSet::new(),
            sweeps_at: None,
            sweep: beat(timing.sweep_every),
            reports: timing.reports_every.map(beat),
            renews_until_swept: timing.renews_until_swept,
        }
    }

    /// Whether the request came on a connection that its ZooKeeper session has left.
    pub fn has_moved(&self, request: &SessionRequest, from: ConnectionId) -> bool {
        let home = self.sessions.get(&SessionId::of(request, from)).and_then(|session| session.connection);
        !request.op.connects() && home.is_some_and(|home| home != from)
    }

    pub fn execute(
        &mut self,
        request: &SessionRequest,
        hold: HoldId,
        from: ConnectionId,
        host: &mut impl Host,
    ) -> Reply {
        let (id, by) = (SessionId::of(request, from), ChangedBy::Hold(hold));
        let SessionRequest { op, key, owner, .. } = *request;
        match op {
            SessionOp::Grant { seconds } => self.open(id, Micros::from(seconds) * SECOND, host),
            SessionOp::Connect { millis } => self.open(id, Micros::from(millis) * MS, host),
            _ => {}
        }
        if let Some(session) = self.sessions.get_mut(&id).filter(|_| op.connects()) {
            session.connection = Some(from);
        }
        let is_alive = match self.sessions.get(&id) {
            // A follower has the leader revalidate a session that comes back, which renews it there and then.
            Some(session) if op == SessionOp::Reconnect && host.now() < session.renewable_until => {
                self.start_over(id, host.now());
                true
            }
            Some(session) if session.connection.is_some() || op == SessionOp::KeepAlive => {
                self.renew(id, from, host.now())
            }
            session => session.is_some(),
        };
        let if_alive = if is_alive { Reply::Ok } else { Reply::Nil };
        let reply = match op {
            SessionOp::Grant { .. } | SessionOp::Connect { .. } => return if_alive,
            SessionOp::KeepAlive | SessionOp::Ping | SessionOp::Reconnect => {
                self.show_renewal(id, host);
                return if_alive;
            }
            SessionOp::Revoke => {
                for key in self.close(id) {
                    self.show(key, by, host);
                }
                return if_alive;
            }
            SessionOp::Join | SessionOp::Create if !is_alive => return Reply::Nil,
            SessionOp::Join | SessionOp::Create => {
                self.join(key, Contender { owner, session: id, hold });
                self.queues[key.index()].standing(owner)
            }
            SessionOp::Ask | SessionOp::List => self.queues[key.index()].standing(owner),
            SessionOp::Watch => {
                self.queues[key.index()].watch(owner, hold, from);
                self.queues[key.index()].standing(owner)
            }
            SessionOp::Leave => self.leave(key, owner),
            // The requests of other stores.
            _ => return Reply::Nil,
        };
        self.show(key, by, host);
        reply
    }

    fn open(&mut self, id: SessionId, ttl: Micros, host: &mut impl Host) {
        if self.sessions.contains_key(&id) {
            return;
        }
        let session =
            Session { ttl, renewable_until: 0, expires: 0, connection: None, contenders: BTreeSet::new() };
        self.sessions.insert(id, session);
        self.start_over(id, host.now());
        self.checks.insert((self.sessions[&id].expires, id));
        self.plan_sweep(host);
    }

    /// Gives a session its whole TTL from a time. It lives through the last millisecond of that.
    fn start_over(&mut self, id: SessionId, since: Micros) {
        let Some(session) = self.sessions.get_mut(&id) else { return };
        let runs_out = ((since + session.ttl) / MS + 1) * MS;
        session.expires = session.expires.max(self.sweep.next(runs_out));
        session.renewable_until =
            if self.renews_until_swept { session.expires } else { session.renewable_until.max(runs_out) };
    }

    /// A member has heard from the session's client. Returns whether that was in time, as far as it knows.
    pub fn renew(&mut self, id: SessionId, through: ConnectionId, now: Micros) -> bool {
        let Some(until) = self.sessions.get(&id).map(|session| session.renewable_until) else { return false };
        let is_follower = through.server.as_node() != Some(self.leader);
        let leader_hears_at = self.reports.filter(|_| is_follower).map_or(now, |reports| reports.next(now));
        if leader_hears_at < until {
            self.start_over(id, leader_hears_at);
        }
        now < until
    }

    fn join(&mut self, key: Key, contender: Contender) {
        let earlier = self.queues[key.index()].join(contender);
        if let Some(session) = earlier.and_then(|id| self.sessions.get_mut(&id)) {
            session.contenders.remove(&(key, contender.owner));
        }
        if let Some(session) = self.sessions.get_mut(&contender.session) {
            session.contenders.insert((key, contender.owner));
        }
    }

    fn leave(&mut self, key: Key, owner: Word) -> Reply {
        let Some(contender) = self.queues[key.index()].leave(owner) else { return Reply::Nil };
        if let Some(session) = self.sessions.get_mut(&contender.session) {
            session.contenders.remove(&(key, owner));
        }
        Reply::Ok
    }

    /// Ends a session with its contenders, and returns the keys that they were for.
    fn close(&mut self, id: SessionId) -> Vec<Key> {
        let Some(session) = self.sessions.remove(&id) else { return Vec::new() };
        self.notices.extend(session.connection.map(|connection| (connection, Notice::HangUp)));
        for &(key, owner) in &session.contenders {
            self.queues[key.index()].leave(owner);
        }
        session.contenders.into_iter().map(|(key, _)| key).collect()
    }

    fn plan_sweep(&mut self, host: &mut impl Host) {
        if let Some(&(due, _)) = self.checks.first()
            && self.sweeps_at.is_none_or(|planned| due < planned || planned <= host.now())
        {
            self.sweeps_at = Some(due);
            host.schedule(due, Task::Ensemble(EnsembleTask::Sweep));
        }
    }

    /// Ends the sessions that have run out, all at once, so that none of them is passed a lock.
    pub fn sweep(&mut self, host: &mut impl Host) {
        let mut changed = BTreeSet::new();
        let mut renewed = Vec::new();
        while let Some(&(_, id)) = self.checks.first().filter(|(due, _)| *due <= host.now()) {
            self.checks.pop_first();
            match self.sessions.get(&id) {
                Some(session) if session.expires > host.now() => {
                    self.checks.insert((session.expires, id));
                    renewed.push(id);
                }
                _ => changed.extend(self.close(id)),
            }
        }
        for key in changed {
            self.show(key, ChangedBy::Expiry, host);
        }
        for id in renewed {
            self.show_renewal(id, host);
        }
        self.plan_sweep(host);
    }

    pub fn deadlines(&self) -> Vec<(SessionId, Micros)> {
        self.sessions.iter().map(|(&id, session)| (id, session.renewable_until)).collect()
    }

    /// Ends the sessions that would have run out by these deadlines, however they were renewed since.
    pub fn sweep_by(&mut self, deadlines: &[(SessionId, Micros)], host: &mut impl Host) {
        let now = host.now();
        for &(id, deadline) in deadlines {
            if let Some(session) = self.sessions.get_mut(&id).filter(|_| deadline <= now) {
                session.expires = now;
                self.checks.insert((now, id));
            }
        }
        self.sweep(host);
    }

    /// A new leader cannot know how long sessions had left, so each gets its TTL again.
    pub fn install(&mut self, successor: NodeId, grace: Micros, host: &mut impl Host) {
        let replaced = std::mem::replace(&mut self.leader, successor);
        host.charge(4 * (self.sessions.len() + self.queues.len()));
        for id in self.sessions.keys().copied().collect::<Vec<_>>() {
            self.start_over(id, host.now() + grace);
        }
        for key in self.lock_keys() {
            self.queues[key.index()].shown.take_if(|_| successor != replaced);
            self.show(key, ChangedBy::Store, host);
        }
        if successor == replaced {
            return;
        }
        host.record(Event::Promoted { node: successor });
        for key in self.lock_keys().filter(|key| self.queues[key.index()].shown.is_some()) {
            host.record(Event::Key { node: replaced, key, lock: None, by: ChangedBy::Replication });
        }
    }

    /// Tells the trace of the new end of each lock that a session holds. A request for one lock does not, as
    /// that would be a pass over all of a process's locks.
    pub fn show_renewal(&mut self, id: SessionId, host: &mut impl Host) {
        let Some(session) = self.sessions.get(&id) else { return };
        host.charge(session.contenders.len());
        let held = |&(key, owner): &(Key, Word)| {
            let holder = self.queues[key.index()].holder().filter(|holder| holder.owner == owner)?;
            Some((key, holder.hold))
        };
        for (key, hold) in session.contenders.iter().filter_map(held).collect::<Vec<_>>() {
            self.show(key, ChangedBy::Hold(hold), host);
        }
    }

    /// Tells the trace what became of the key, and fires the watches whose turn has come.
    fn show(&mut self, key: Key, by: ChangedBy, host: &mut impl Host) {
        let queue = &mut self.queues[key.index()];
        for (owner, is_taken) in queue.moves.drain(..) {
            host.record(Event::Seat { node: NodeId::FIRST, key, seat: Seat::Waiter(owner), is_taken, by });
        }
        let lock = queue.holder().map(|holder| Stored {
            owner: Atom::Word(holder.owner),
            expires: Some(self.sessions[&holder.session].expires),
        });
        let shown = std::mem::replace(&mut queue.shown, lock);
        if shown.zip(lock).is_some_and(|(old, new)| old.owner != new.owner) {
            host.record(Event::Key { node: self.leader, key, lock: None, by });
            host.record(Event::Key { node: self.leader, key, lock, by: ChangedBy::Store });
        } else if shown != lock {
            let by = if by == ChangedBy::Expiry && lock.is_some() { ChangedBy::Store } else { by };
            host.record(Event::Key { node: self.leader, key, lock, by });
        }
        while let Some((hold, connection)) = queue.next_fired() {
            self.notices.push((connection, Notice::Granted(hold)));
        }
    }

    fn lock_keys(&self) -> impl Iterator<Item = Key> + use<> {
        (0..self.queues.len() as u32).map(Key)
    }

    pub fn is_clear(&self) -> bool {
        self.queues.iter().all(|queue| queue.shown.is_none())
    }
}
