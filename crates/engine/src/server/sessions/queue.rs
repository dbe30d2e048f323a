//! The contenders for one lock, in the order they came, and who watches them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::store::SessionId;
use crate::net::ConnectionId;
use crate::redis::{Reply, Word};
use crate::trace::{HoldId, Stored};

/// An etcd key with a lease, or an ephemeral ZooKeeper node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contender {
    pub owner: Word,
    pub session: SessionId,
    /// For the trace.
    pub hold: HoldId,
}

/// etcd's create revision, or the zxid of a ZooKeeper node. It is the fencing token.
type Revision = i64;

#[derive(Clone, Debug, Default)]
pub(super) struct LockQueue {
    contenders: BTreeMap<Revision, Contender>,
    revisions: FxHashMap<Word, Revision>,
    latest: Revision,
    /// Who waits for all contenders before a revision to go. A watch outlives its own contender.
    watches: BTreeMap<(Revision, HoldId), ConnectionId>,
    /// The lock as the trace last showed it.
    pub shown: Option<Stored>,
    /// Who has begun or ceased to wait since then.
    pub moves: Vec<(Word, bool)>,
}

impl LockQueue {
    pub fn holder(&self) -> Option<&Contender> {
        self.contenders.values().next()
    }

    /// An owner that is in the queue already keeps its place. Returns the session that it had there.
    pub fn join(&mut self, contender: Contender) -> Option<SessionId> {
        let revision = *self.revisions.entry(contender.owner).or_insert(self.latest + 1);
        self.latest = self.latest.max(revision);
        let earlier = self.contenders.insert(revision, contender);
        if earlier.is_none() && !self.is_nobody_before(revision) {
            self.moves.push((contender.owner, true));
        }
        earlier.map(|earlier| earlier.session)
    }

    pub fn leave(&mut self, owner: Word) -> Option<Contender> {
        let revision = self.revisions.remove(&owner)?;
        let left = self.contenders.remove(&revision);
        let waits_no_more =
            if self.is_nobody_before(revision) { self.holder().map(|it| it.owner) } else { Some(owner) };
        self.moves.extend(waits_no_more.map(|owner| (owner, false)));
        left
    }

    /// The owner's revision if it holds, 0 if it waits, and nil if it is gone.
    pub fn standing(&self, owner: Word) -> Reply {
        match self.revisions.get(&owner) {
            Some(&revision) if self.is_nobody_before(revision) => Reply::Int(revision),
            Some(_) => Reply::Int(0),
            None => Reply::Nil,
        }
    }

    fn is_nobody_before(&self, revision: Revision) -> bool {
        self.contenders.keys().next().is_none_or(|&first| revision <= first)
    }

    /// Does nothing unless the owner waits.
    pub fn watch(&mut self, owner: Word, hold: HoldId, connection: ConnectionId) {
        if let Some(&revision) = self.revisions.get(&owner).filter(|&&own| !self.is_nobody_before(own)) {
            self.watches.insert((revision, hold), connection);
        }
    }

    /// Takes out a watch whose turn has come.
    pub fn next_fired(&mut self) -> Option<(HoldId, ConnectionId)> {
        let (&(revision, hold), &connection) = self.watches.first_key_value()?;
        self.is_nobody_before(revision).then(|| {
            self.watches.pop_first();
            (hold, connection)
        })
    }
}
