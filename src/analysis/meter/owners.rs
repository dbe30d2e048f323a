//! Which owners some job is acquiring, holding or releasing as. A key under any other owner is abandoned.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::plan::Plan;
use crate::redis::{Atom, Key, Word};
use crate::trace::HoldId;

#[derive(Clone, Default)]
struct Entry {
    /// Each owner, with how many holds use it. The threads of a process may share one.
    in_use: SmallVec<(Word, u32), 1>,
    still_renewed: Option<Word>,
}

pub(super) struct Owners<'p> {
    plan: &'p Plan,
    /// An owner of a key is filed under the first hold that can write it there.
    entries: IndexVec<HoldId, Entry>,
}

impl<'p> Owners<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        Owners { plan, entries: index_vec![Entry::default(); plan.holds.len()] }
    }

    #[inline]
    fn entry(&self, key: Key, owner: Word) -> Option<&Entry> {
        Some(&self.entries[self.plan.hold_of(owner, key)?])
    }

    #[inline]
    fn entry_mut(&mut self, key: Key, owner: Word) -> Option<&mut Entry> {
        Some(&mut self.entries[self.plan.hold_of(owner, key)?])
    }

    /// One hold stops using an owner, begins to use one, or both.
    #[inline]
    pub fn replace(&mut self, key: Key, old: Option<Word>, new: Option<Word>) {
        if old == new {
            return;
        }
        if let Some(old) = old {
            self.leave(key, old);
        }
        if let Some(new) = new {
            self.take_up(key, new);
        }
    }

    fn take_up(&mut self, key: Key, owner: Word) {
        let Some(Entry { in_use, .. }) = self.entry_mut(key, owner) else { return };
        match in_use.iter_mut().find(|(used, _)| *used == owner) {
            Some((_, users)) => *users += 1,
            None => in_use.push((owner, 1)),
        }
    }

    fn leave(&mut self, key: Key, owner: Word) {
        let Some(Entry { in_use, .. }) = self.entry_mut(key, owner) else { return };
        let Some(place) = in_use.iter().position(|&(used, _)| used == owner) else { return };
        let (_, users) = &mut in_use[place];
        *users -= 1;
        if *users == 0 {
            in_use.swap_remove(place);
        }
    }

    #[inline]
    pub fn is_in_use(&self, key: Key, owner: Atom) -> bool {
        let Atom::Word(owner) = owner else { return false };
        self.entry(key, owner).is_some_and(|entry| entry.in_use.iter().any(|&(used, _)| used == owner))
    }

    pub fn mark_still_renewed(&mut self, key: Key, owner: Word) {
        if let Some(entry) = self.entry_mut(key, owner) {
            entry.still_renewed = Some(owner);
        }
    }

    /// Whether a watchdog renews the key for this owner when the run ends.
    pub fn is_still_renewed(&self, key: Key, owner: Atom) -> bool {
        let Atom::Word(owner) = owner else { return false };
        self.entry(key, owner).is_some_and(|entry| entry.still_renewed == Some(owner))
    }
}
