//! `pg_advisory_lock` and `GET_LOCK`. A lock belongs to a session, which may take it again, and ends with it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::pooler::{POOL_SIZE, Pool};
use super::{StandaloneTask, answer, schedule};
use crate::net::ConnectionId;
use crate::redis::{Atom, Key, Word};
use crate::scenario::{MS, Micros};
use crate::server::{DataRules, Envelope, Host, Operation};
use crate::trace::{ChangedBy, Event, NodeId, Seat, SessionOp, SessionRequest, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum SessionId {
    /// A client's own connection.
    Direct(ConnectionId),
    Pooled(u8),
}

/// Ends a session's wait, or else its idle time, unless another statement has come or been answered since.
#[derive(Clone, Copy, Debug)]
pub struct Timeout {
    session: SessionId,
    since_step: u32,
}

#[derive(Clone, Copy)]
struct Statement {
    from: ConnectionId,
    envelope: Envelope,
    request: SessionRequest,
}

#[derive(Clone, Default)]
struct Session {
    /// The number of the latest thing that it did.
    step: u32,
    keys: Vec<Key>,
    blocked: Option<Statement>,
}

#[derive(Clone, Default)]
struct Lock {
    holder: Option<SessionId>,
    /// One for each time that the session has taken it. Behind a pooler they can be of different clients.
    takers: Vec<Word>,
    waiting: VecDeque<SessionId>,
    shown: Option<Stored>,
}

#[derive(Clone)]
pub(super) struct AdvisoryLocks {
    locks: Vec<Lock>,
    sessions: FxHashMap<SessionId, Session>,
    pool: Option<Pool>,
    idle_timeout: Option<Micros>,
    steps: u32,
}

fn show_seat(key: Key, seat: Seat, is_taken: bool, by: ChangedBy, host: &mut impl Host) {
    host.record(Event::Seat { node: NodeId::FIRST, key, seat, is_taken, by });
}

impl AdvisoryLocks {
    pub fn new(lock_keys: usize, rules: &DataRules) -> Self {
        AdvisoryLocks {
            locks: vec![Lock::default(); lock_keys],
            sessions: FxHashMap::default(),
            pool: Pool::new(rules.pooler),
            idle_timeout: rules.idle_timeout,
            steps: 0,
        }
    }

    pub fn serve(&mut self, from: ConnectionId, envelope: &Envelope, host: &mut impl Host) {
        self.execute(from, envelope, host);
        self.serve_backlog(host);
    }

    fn serve_backlog(&mut self, host: &mut impl Host) {
        while let Some((from, envelope)) = self.pool.as_mut().and_then(Pool::next_waiting) {
            self.execute(from, &envelope, host);
        }
    }

    fn execute(&mut self, from: ConnectionId, envelope: &Envelope, host: &mut impl Host) {
        let Operation::Session(request) = envelope.operation else { return };
        let id = match &mut self.pool {
            None => SessionId::Direct(from),
            Some(pool) => match pool.lend() {
                Some(number) => SessionId::Pooled(number),
                None => return pool.backlog.push_back((from, *envelope)),
            },
        };
        let statement = Statement { from, envelope: *envelope, request };
        let holder = self.locks[request.key.index()].holder;
        let succeeds = match request.op {
            SessionOp::GetLock { .. } if holder.is_none_or(|holder| holder == id) => {
                return self.grant(id, statement, host);
            }
            SessionOp::GetLock { millis } if millis != Some(0) => {
                return self.block(id, statement, millis, host);
            }
            SessionOp::ReleaseLock if holder == Some(id) => {
                self.release_once(id, &statement, host);
                true
            }
            SessionOp::HasLock => holder == Some(id),
            _ => false,
        };
        self.finish(id, statement, succeeds, host);
    }

    /// Returns the timeout that is in force until the session does anything else.
    fn step(&mut self, id: SessionId) -> Timeout {
        self.steps += 1;
        self.sessions.entry(id).or_default().step = self.steps;
        Timeout { session: id, since_step: self.steps }
    }

    fn session(&mut self, id: SessionId) -> &mut Session {
        self.sessions.entry(id).or_default()
    }

    fn grant(&mut self, id: SessionId, statement: Statement, host: &mut impl Host) {
        let SessionRequest { key, owner, .. } = statement.request;
        let lock = &mut self.locks[key.index()];
        lock.takers.push(owner);
        if lock.holder.replace(id).is_none() {
            self.session(id).keys.push(key);
        }
        show_seat(key, Seat::Holder(owner), true, ChangedBy::Hold(statement.envelope.hold), host);
        self.finish(id, statement, true, host);
    }

    fn block(&mut self, id: SessionId, statement: Statement, millis: Option<u32>, host: &mut impl Host) {
        let SessionRequest { key, owner, .. } = statement.request;
        self.locks[key.index()].waiting.push_back(id);
        show_seat(key, Seat::Waiter(owner), true, ChangedBy::Hold(statement.envelope.hold), host);
        let timeout = self.step(id);
        self.session(id).blocked = Some(statement);
        if let Some(millis) = millis {
            schedule(host.now() + Micros::from(millis) * MS, StandaloneTask::Timeout(timeout), host);
        }
    }

    /// Takes a session out of the queue that it is in.
    fn unblock(&mut self, id: SessionId, host: &mut impl Host) -> Option<Statement> {
        let statement = self.sessions.get_mut(&id)?.blocked.take()?;
        let SessionRequest { key, owner, .. } = statement.request;
        let waiting = &mut self.locks[key.index()].waiting;
        let place = waiting.iter().position(|&waiter| waiter == id)?;
        host.charge(place);
        waiting.remove(place);
        show_seat(key, Seat::Waiter(owner), false, ChangedBy::Store, host);
        Some(statement)
    }

    /// Answers, which leaves the session idle.
    fn finish(&mut self, id: SessionId, statement: Statement, succeeds: bool, host: &mut impl Host) {
        let Statement { from, envelope, .. } = statement;
        answer(from, &envelope, envelope.answer(succeeds.into()), succeeds.into(), host);
        let timeout = self.step(id);
        let keys = self.session(id).keys.clone();
        let closes_at = self.idle_timeout.filter(|_| !keys.is_empty()).map(|idle| host.now() + idle);
        if let Some(at) = closes_at {
            schedule(at, StandaloneTask::Timeout(timeout), host);
        }
        for key in keys {
            self.show(key, closes_at, ChangedBy::Hold(envelope.hold), host);
        }
        self.return_to_pool(id);
    }

    fn return_to_pool(&mut self, id: SessionId) {
        if let (Some(pool), SessionId::Pooled(number)) = (&mut self.pool, id) {
            pool.take_back(number);
        }
    }

    fn release_once(&mut self, id: SessionId, statement: &Statement, host: &mut impl Host) {
        let (SessionRequest { key, owner, .. }, by) =
            (statement.request, ChangedBy::Hold(statement.envelope.hold));
        let takers = &mut self.locks[key.index()].takers;
        if takers.len() == 1 {
            self.session(id).keys.retain(|&other| other != key);
            return self.pass_on(key, by, host);
        }
        let taker = takers.remove(takers.iter().rposition(|&taker| taker == owner).unwrap_or(0));
        show_seat(key, Seat::Holder(taker), false, by, host);
    }

    fn free(&mut self, key: Key, by: ChangedBy, host: &mut impl Host) {
        let lock = &mut self.locks[key.index()];
        lock.holder = None;
        let takers = std::mem::take(&mut lock.takers);
        self.show(key, None, by, host);
        for taker in takers {
            show_seat(key, Seat::Holder(taker), false, by, host);
        }
    }

    fn pass_on(&mut self, key: Key, by: ChangedBy, host: &mut impl Host) {
        let next = self.locks[key.index()].waiting.front().copied();
        let statement = next.and_then(|next| self.unblock(next, host));
        self.free(key, by, host);
        if let Some((next, statement)) = next.zip(statement) {
            self.grant(next, statement, host);
        }
    }

    fn close(&mut self, id: SessionId, by: ChangedBy, host: &mut impl Host) {
        self.unblock(id, host);
        for key in self.sessions.remove(&id).map(|session| session.keys).unwrap_or_default() {
            self.pass_on(key, by, host);
        }
    }

    pub fn on_timeout(&mut self, Timeout { session: id, since_step }: Timeout, host: &mut impl Host) {
        if self.sessions.get(&id).is_none_or(|session| session.step != since_step) {
            return;
        }
        if let Some(statement) = self.unblock(id, host) {
            self.finish(id, statement, false, host);
        } else {
            self.close(id, ChangedBy::Expiry, host);
            if let SessionId::Direct(connection) = id {
                host.hang_up(connection);
            }
        }
        self.serve_backlog(host);
    }

    /// A pooler keeps its server connections, but for one that was in the middle of this client's statement.
    pub fn on_hang_up(&mut self, from: ConnectionId, host: &mut impl Host) {
        let Some(pool) = &mut self.pool else {
            return self.close(SessionId::Direct(from), ChangedBy::Store, host);
        };
        host.charge(pool.backlog.len());
        pool.backlog.retain(|&(waiter, _)| waiter != from);
        for id in (0..POOL_SIZE).map(SessionId::Pooled) {
            if self.session(id).blocked.is_some_and(|statement| statement.from == from) {
                self.close(id, ChangedBy::Store, host);
                self.return_to_pool(id);
            }
        }
        self.serve_backlog(host);
    }

    pub fn forget_all(&mut self, host: &mut impl Host) {
        host.charge(self.locks.len());
        for key in (0..self.locks.len() as u32).map(Key) {
            for waiter in self.locks[key.index()].waiting.clone() {
                self.unblock(waiter, host);
            }
            self.free(key, ChangedBy::Restart, host);
        }
        self.sessions.clear();
        self.pool = self.pool.as_ref().and_then(Pool::emptied);
    }

    fn show(&mut self, key: Key, expires: Option<Micros>, by: ChangedBy, host: &mut impl Host) {
        let state = &mut self.locks[key.index()];
        let lock = state.takers.first().map(|&owner| Stored { owner: Atom::Word(owner), expires });
        if std::mem::replace(&mut state.shown, lock) != lock {
            host.record(Event::Key { node: NodeId::FIRST, key, lock, by });
        }
    }

    pub fn is_clear(&self) -> bool {
        self.locks.iter().all(|lock| lock.holder.is_none())
    }
}
