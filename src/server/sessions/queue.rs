//! The contenders for one lock, in the order they came. Each lives as long as its session.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::net::ConnectionId;
use crate::redis::{Reply, Word};
use crate::scenario::Micros;
use crate::trace::{HoldId, Stored};

/// Who is told when a contender's turn comes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Watcher {
    pub connection: ConnectionId,
    pub hold: HoldId,
}

#[derive(Clone, Debug)]
struct Contender {
    session: Word,
    ttl: Micros,
    expires: Micros,
    /// Several if threads share the session.
    watchers: SmallVec<[Watcher; 1]>,
}

/// etcd's create revision, or the zxid of a ZooKeeper node. It is the fencing token.
type Revision = i64;

#[derive(Clone, Debug, Default)]
pub(super) struct LockQueue {
    /// A waiter whose session has run out stays until someone looks at it.
    contenders: BTreeMap<Revision, Contender>,
    revisions: BTreeMap<Word, Revision>,
    latest: Revision,
    holder: Option<Revision>,
    /// The lock as the trace last showed it.
    pub shown: Option<Stored>,
    /// When the holder's session is next looked at.
    pub checks_at: Option<Micros>,
}

impl LockQueue {
    pub fn len(&self) -> usize {
        self.contenders.len()
    }

    /// Its session, and when that ends.
    pub fn holder(&self) -> Option<(Word, Micros)> {
        let holder = &self.contenders[&self.holder?];
        Some((holder.session, holder.expires))
    }

    fn find(&mut self, session: Word) -> Option<(Revision, &mut Contender)> {
        let revision = *self.revisions.get(&session)?;
        Some((revision, self.contenders.get_mut(&revision)?))
    }

    /// A session that is in the queue already keeps its place.
    pub fn join(&mut self, session: Word, ttl: Micros, expires: Micros) {
        if self.revisions.contains_key(&session) {
            return self.extend(session, expires);
        }
        self.latest += 1;
        if self.contenders.is_empty() {
            self.holder = Some(self.latest);
        }
        self.revisions.insert(session, self.latest);
        self.contenders.insert(self.latest, Contender { session, ttl, expires, watchers: SmallVec::new() });
    }

    pub fn extend(&mut self, session: Word, expires: Micros) {
        if let Some((_, contender)) = self.find(session) {
            contender.expires = expires;
        }
    }

    /// Answers the session's revision if it holds, 0 if it waits, and nil if it is gone.
    pub fn watch(&mut self, session: Word, watcher: Watcher) -> Reply {
        let holder = self.holder;
        let Some((revision, contender)) = self.find(session) else { return Reply::Nil };
        if holder == Some(revision) {
            return Reply::Int(revision);
        }
        contender.watchers.retain(|other| other.hold != watcher.hold);
        contender.watchers.push(watcher);
        Reply::Int(0)
    }

    /// Answers nil if the session was gone.
    pub fn leave(&mut self, session: Word) -> Reply {
        let Some(revision) = self.revisions.remove(&session) else { return Reply::Nil };
        self.contenders.remove(&revision);
        self.holder.take_if(|holder| *holder == revision);
        Reply::Ok
    }

    pub fn drop_if_expired(&mut self, session: Word, now: Micros) {
        if self.find(session).is_some_and(|(_, contender)| contender.expires <= now) {
            self.leave(session);
        }
    }

    pub fn expire_holder(&mut self, now: Micros) {
        if let Some((session, _)) = self.holder() {
            self.drop_if_expired(session, now);
        }
    }

    /// Gives a free lock to the first waiter that is alive, and returns who must be told.
    pub fn pass_on(&mut self, now: Micros) -> Option<SmallVec<[Watcher; 1]>> {
        while self.holder.is_none() {
            let mut first = self.contenders.first_entry()?;
            if first.get().expires > now {
                self.holder = Some(*first.key());
                return Some(std::mem::take(&mut first.get_mut().watchers));
            }
            self.revisions.remove(&first.remove().session);
        }
        None
    }

    /// Gives a new end to each session that was alive at a time. `expiry` gets its TTL.
    pub fn restart_sessions(&mut self, alive_at: Micros, expiry: impl Fn(Micros) -> Micros) {
        for (&revision, contender) in &mut self.contenders {
            if contender.expires > alive_at || self.holder == Some(revision) {
                contender.expires = expiry(contender.ttl);
            }
        }
    }
}
