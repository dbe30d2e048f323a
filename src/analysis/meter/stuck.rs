//! Whether, at the end of a run, a key will keep everyone out for ever.

use index_vec::index_vec;

use super::Meter;
use super::seats::Seats;
use crate::analysis::{Blocked, LockCall};
use crate::client::{Backend, Mode};
use crate::redis::{Atom, Key, Layout, Word};
use crate::scenario::{Recipe, Release};
use crate::trace::{HoldId, Stored, ThreadId};

impl Meter<'_> {
    pub(super) fn is_abandoned_for_ever(&self, key: Key) -> bool {
        // The thread's later jobs can re-enter what one left behind, and their unlocks never free it.
        let is_leaked = |call: LockCall| {
            let copies = self.copies.served(key).filter(|lock| lock.owner == Atom::Word(call.owner));
            self.plan.libraries[call.library].release == Release::Compare && self.block_for_ever(key, copies)
        };
        self.block_for_ever(key, self.abandoned(key))
            || self.has_seat_for_ever(key)
            || self.keys[key.index()].left_behind.is_some_and(is_leaked)
    }

    /// A hold that waits for itself, or else the first cycle of threads that wait for one another.
    pub(super) fn deadlock(&self) -> Vec<Blocked> {
        let own = self.holds.indices().find(|&hold| self.waits_for_itself(hold));
        if own.is_some() || !self.plan.names_keys() {
            return own.and_then(|hold| self.blocked(hold, hold)).into_iter().collect();
        }
        // For each thread, the first from which it was reached.
        let mut reached_from = index_vec![None; self.plan.threads.len()];
        for first in self.plan.threads.indices() {
            let mut path: Vec<Blocked> = Vec::new();
            let mut thread: ThreadId = first;
            while reached_from[thread].is_none() {
                reached_from[thread] = Some(first);
                let Some(blocked) = self.what_blocks(thread) else { break };
                path.push(blocked);
                thread = self.plan.holds[blocked.holder].thread;
            }
            let has_come_round = |blocked: &Blocked| self.plan.holds[blocked.waiter].thread == thread;
            if let Some(start) = path.iter().position(has_come_round) {
                return path.split_off(start);
            }
        }
        Vec::new()
    }

    fn blocked(&self, waiter: HoldId, holder: HoldId) -> Option<Blocked> {
        Some(Blocked { waiter, holder, since: self.holds[waiter].state.waiting_since()? })
    }

    /// The other thread's hold that the thread waits for, if neither a timeout nor a TTL will end that wait.
    fn what_blocks(&self, thread: ThreadId) -> Option<Blocked> {
        let is_waiting = |&hold: &HoldId| self.holds[hold].state.waiting_since().is_some();
        let waiter = self.plan.threads[thread].holds.iter().find(is_waiting)?;
        let (key, process) = (self.plan.holds[waiter].key, self.plan.holds[waiter].process);
        let call = self.holds[waiter].state.call()?;
        let library = Some(&self.plan.libraries[call.library]).filter(|it| it.waits_for_ever())?;
        let keeps_out = |hold: HoldId| {
            let Some(held) = self.holds[hold].state.held().filter(|_| hold != waiter) else { return false };
            let theirs = &self.plan.libraries[held.library];
            let copies = self.copies.of_owner(key, held.owner);
            // A semaphore's waiters are told apart by never being woken.
            let may_share = library.mode_of(call.owner) != Mode::Exclusive
                && theirs.mode_of(held.owner) != Mode::Exclusive;
            let is_let_in = may_share || (held.owner == call.owner && library.reenters());
            // Spring's threads queue on a local lock, which has no TTL.
            (library.recipe == Recipe::Spring && self.plan.holds[hold].process == process)
                || (!is_let_in && theirs.renews_in_time() && self.block_for_ever(key, copies))
        };
        let holder =
            self.keys[key.index()].holders.all().iter().map(|it| it.hold).find(|&it| keeps_out(it))?;
        self.blocked(waiter, holder)
    }

    /// Whether the hold waits for a key of its own: one that it holds, or that it took and never heard of.
    fn waits_for_itself(&self, hold: HoldId) -> bool {
        let state = self.holds[hold].state;
        let Some(call) = state.call().filter(|_| state.waiting_since().is_some()) else { return false };
        let (key, library) = (self.plan.holds[hold].key, &self.plan.libraries[call.library]);
        let own_copies = self.copies.of_owner(key, call.owner);
        let is_kept_out = || match state.held() {
            Some(_) if library.mode_of(call.owner) != Mode::Exclusive => {
                state.reentering_as().is_some_and(Word::is_writer) && library.renews_in_time()
            }
            Some(_) => !library.reenters() && library.renews_in_time(),
            // A hash lets its owner in, so a MultiLock that has some nodes is waiting for the others.
            None => {
                library.layout() == Layout::String
                    && matches!(library.backend(), Backend::Redis | Backend::Consensus)
                    && self.keys[key.index()].left_behind.is_none()
                    && self.is_refused_to_all_who_use(key, call.owner)
            }
        };
        library.waits_for_ever() && self.block_for_ever(key, own_copies) && is_kept_out()
    }

    /// Whether those of these copies that will never expire are enough to keep everyone out.
    fn block_for_ever<'m>(&self, key: Key, copies: impl Iterator<Item = &'m Stored>) -> bool {
        let is_renewed = |owner| self.owners.is_still_renewed(key, owner);
        let mut seated = self.copies.seats(key).into_iter().flat_map(Seats::holders);
        let is_seat_renewed = seated.any(|owner| is_renewed(Atom::Word(owner)));
        let stays = |lock: &&Stored| lock.expires.is_none() || is_seat_renewed || is_renewed(lock.owner);
        self.copies.block(copies.filter(stays).count())
    }

    /// Threads can share an owner, and then one of them may hold the key or be about to hear that it does.
    fn is_refused_to_all_who_use(&self, key: Key, owner: Word) -> bool {
        let holds = self.plan.holds_using(owner).iter().filter(|&hold| self.plan.holds[hold].key == key);
        let mut users = holds.map(|hold| &self.holds[hold]).filter(|it| it.state.owner() == Some(owner));
        users.all(|user| user.refused_at > Some(self.keys[key.index()].taken_at))
    }
}
