//! Whether, at the end of a run, a key will keep everyone out for ever.

use super::Meter;
use crate::analysis::LockCall;
use crate::redis::{Atom, Key, Word};
use crate::scenario::Release;
use crate::trace::{HoldId, Stored};

impl Meter<'_> {
    pub(super) fn is_abandoned_for_ever(&self, key: Key) -> bool {
        // The thread's later jobs can re-enter what one left behind, and their unlocks never free it.
        let is_leaked = |call: LockCall| {
            let copies = self.copies.served(key).filter(|lock| lock.owner == Atom::Word(call.owner));
            self.plan.libraries[call.library].release == Release::Compare && self.block_for_ever(key, copies)
        };
        self.block_for_ever(key, self.abandoned(key))
            || self.keys[key.index()].left_behind.is_some_and(is_leaked)
    }

    /// Whether the hold waits for a key of its own: one that it holds, or that it took and never heard of.
    pub(super) fn is_deadlocked(&self, hold: HoldId) -> bool {
        let state = self.holds[hold].state;
        let Some(call) = state.call().filter(|_| state.waiting_since().is_some()) else { return false };
        let (key, library) = (self.plan.holds[hold].key, &self.plan.libraries[call.library]);
        let own_copies = self.copies.served(key).filter(|lock| lock.owner == Atom::Word(call.owner));
        let is_kept_out = || match state.held() {
            Some(_) => !library.reenters() && library.lease.is_none_or(|lease| library.renew_every < lease),
            None => {
                self.keys[key.index()].left_behind.is_none()
                    && self.is_refused_to_all_who_use(key, call.owner)
            }
        };
        library.waits_for_ever() && self.block_for_ever(key, own_copies) && is_kept_out()
    }

    /// Whether those of these copies that will never expire are enough to keep everyone out.
    fn block_for_ever<'m>(&self, key: Key, copies: impl Iterator<Item = &'m Stored>) -> bool {
        let stays = |lock: &&Stored| lock.expires.is_none() || self.owners.is_still_renewed(key, lock.owner);
        self.copies.block(copies.filter(stays).count())
    }

    /// Threads can share an owner, and then one of them may hold the key or be about to hear that it does.
    fn is_refused_to_all_who_use(&self, key: Key, owner: Word) -> bool {
        let holds = self.plan.holds_using(owner).iter().filter(|&hold| self.plan.holds[hold].key == key);
        let mut users = holds.map(|hold| &self.holds[hold]).filter(|it| it.state.owner() == Some(owner));
        users.all(|user| user.refused_at > Some(self.keys[key.index()].taken_at))
    }
}
