//! The scripts of Redisson's fair lock: the plain lock's hash, and a queue in which each waiter has a deadline.

use super::ledger::Kind;
use super::{Atom, Change, Error, Keyspace, Layout, Line, Reply, Request, Wakes};

/// `lockWatchdogTimeout`, unless the lease is that.
const USUAL_LIFE_MS: i64 = 30_000;

/// What a waiter that is in the queue already is told to sleep, and when it is taken for dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueueRules {
    /// Until its turn should come, by the deadline that it first got.
    Estimate,
    /// Until the key expires, and so not at all while a dead waiter blocks a free lock.
    Ttl,
    /// Waiters give signs of life, each of which lasts a lease.
    AliveForLease,
    /// The same for a lock with no watchdog.
    AliveAsUsual,
}

impl QueueRules {
    /// How long a sign of life lasts.
    pub fn life_ms(self, lease_ms: i64) -> Option<i64> {
        match self {
            QueueRules::Estimate | QueueRules::Ttl => None,
            QueueRules::AliveForLease => Some(lease_ms),
            QueueRules::AliveAsUsual => Some(USUAL_LIFE_MS),
        }
    }
}

fn move_up(lines: &mut [Line], by_ms: i32) {
    for line in lines {
        if let Kind::Turn { until_ms, .. } = &mut line.kind {
            *until_ms -= i64::from(by_ms);
        }
    }
}

fn turn_ends_ms(line: &Line) -> Option<i64> {
    if let Kind::Turn { until_ms, .. } = line.kind { Some(until_ms) } else { None }
}

impl Request {
    /// The queue goes by the time that its clients send, and not by the node's.
    fn clock_ms(&self, keyspace: &Keyspace) -> i64 {
        keyspace.now_ms + i64::from(self.clock_ahead_ms)
    }

    /// Returns whether there were any.
    fn drop_dead_waiters(&self, keyspace: &mut Keyspace) -> Result<bool, Error> {
        let now_ms = self.clock_ms(keyspace);
        let is_dead = |line: &&Line| line.waits_until_ms().is_none_or(|until_ms| until_ms <= now_ms);
        let dead = keyspace.ledger(self.key).iter().take_while(is_dead).count();
        Ok(dead > 0 && keyspace.edit_ledger(self.key, |lines| lines.drain(..dead).count())? > 0)
    }

    fn wake_next(&self, keyspace: &mut Keyspace) {
        if let Some(next) = keyspace.ledger(self.key).first() {
            keyspace.changes.push(Change::Published(self.key, Wakes::Only(next.owner)));
        }
    }

    pub(super) fn acquire_in_turn(&self, rules: QueueRules, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let has_dropped = self.drop_dead_waiters(keyspace)?;
        let is_free = !keyspace.exists(self.key);
        let is_next = keyspace.ledger(self.key).first().is_none_or(|next| next.owner == self.owner);
        if is_free && is_next {
            keyspace.edit_ledger(self.key, |lines| {
                lines.retain(|line| line.owner != self.owner);
                move_up(lines, self.turn_ms);
            })?;
        } else if !self.owns(Layout::Hash, keyspace)? {
            if has_dropped && is_free && rules.life_ms(self.ttl_ms).is_some() {
                self.wake_next(keyspace);
            }
            return self.wait_in_queue(rules, keyspace).map(Reply::Int);
        }
        self.take(Layout::Hash, keyspace)?;
        Ok(Reply::Nil)
    }

    /// Returns how long to sleep. Below zero, that is until a message comes.
    fn wait_in_queue(&self, rules: QueueRules, keyspace: &mut Keyspace) -> Result<i64, Error> {
        let (now_ms, pttl) = (self.clock_ms(keyspace), keyspace.pttl(self.key));
        let (turn_ms, life_ms) = (i64::from(self.turn_ms), rules.life_ms(self.ttl_ms));
        let queue = keyspace.ledger(self.key);
        let Some(own_end_ms) = queue.iter().find(|line| line.owner == self.owner).and_then(turn_ends_ms)
        else {
            let ahead_ms = queue.last().and_then(turn_ends_ms).map_or(pttl, |last_ms| last_ms - now_ms);
            let alive_until_ms = life_ms.map(|life_ms| now_ms + life_ms);
            let kind = Kind::Turn { until_ms: now_ms + ahead_ms + turn_ms, alive_until_ms };
            keyspace.edit_ledger(self.key, |lines| lines.push(Line { owner: self.owner, kind }))?;
            return Ok(ahead_ms);
        };
        let next_dies_in_ms = queue[0].waits_until_ms().map_or(0, |until_ms| until_ms - now_ms);
        self.stay_in_queue(rules, keyspace)?;
        Ok(match (rules, life_ms) {
            (_, Some(life_ms)) if pttl >= 0 => pttl.min(life_ms),
            (_, Some(life_ms)) => (life_ms / 100).max(100).min(next_dies_in_ms),
            (QueueRules::Estimate, None) => own_end_ms - turn_ms - now_ms,
            (_, None) => pttl.max(0),
        })
    }

    pub(super) fn stay_in_queue(&self, rules: QueueRules, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let Some(life_ms) = rules.life_ms(self.ttl_ms) else { return Ok(Reply::Nil) };
        let until_ms = self.clock_ms(keyspace) + life_ms;
        keyspace.edit_ledger(self.key, |lines| {
            let own = lines.iter_mut().find(|line| line.owner == self.owner);
            let Some(Line { kind: Kind::Turn { alive_until_ms, .. }, .. }) = own else { return false.into() };
            *alive_until_ms = Some(until_ms);
            true.into()
        })
    }

    pub(super) fn leave_queue(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        keyspace.edit_ledger(self.key, |lines| {
            if let Some(place) = lines.iter().position(|line| line.owner == self.owner) {
                lines.remove(place);
                move_up(&mut lines[place..], self.turn_ms);
            }
            Reply::Nil
        })
    }

    /// The unlock of a key that is gone succeeds.
    pub(super) fn release_to_next(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        self.drop_dead_waiters(keyspace)?;
        if keyspace.exists(self.key) {
            if !self.owns(Layout::Hash, keyspace)? {
                return Ok(Reply::Nil);
            } else if keyspace.hincr_by(self.key, Atom::Word(self.owner), -1)? > 0 {
                self.extend(keyspace)?;
                return Ok(false.into());
            }
            keyspace.del(self.key)?;
        }
        self.wake_next(keyspace);
        Ok(true.into())
    }
}
