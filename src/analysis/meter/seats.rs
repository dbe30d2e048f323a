//! Readers, permits and queues: who has a seat at a key, and when one that nobody uses keeps others out.

use std::collections::{BTreeMap, VecDeque};

use super::{Change, Meter};
use crate::redis::{Atom, Key, Word};
use crate::scenario::{Action, Micros};
use crate::trace::{Event, Seat};

/// One key's, on one node.
#[derive(Clone, Default)]
pub(super) struct Seats {
    /// Each with how many it has.
    holders: BTreeMap<Word, u32>,
    waiters: VecDeque<Word>,
}

impl Seats {
    pub fn has_holder(&self, owner: Word) -> bool {
        self.holders.contains_key(&owner)
    }

    pub fn holders(&self) -> impl Iterator<Item = Word> {
        self.holders.keys().copied()
    }

    fn change(&mut self, seat: Seat, is_taken: bool) {
        match (seat, is_taken) {
            (Seat::Holder(owner), true) => *self.holders.entry(owner).or_default() += 1,
            (Seat::Holder(owner), false) => {
                let others = self.holders.remove(&owner).filter(|&count| count > 1);
                self.holders.extend(others.map(|count| (owner, count - 1)));
            }
            (Seat::Waiter(owner), true) => self.waiters.push_back(owner),
            (Seat::Waiter(owner), false) => {
                let place = self.waiters.iter().position(|&waiter| waiter == owner);
                place.and_then(|place| self.waiters.remove(place));
            }
        }
    }
}

impl Meter<'_> {
    #[inline(never)]
    pub(super) fn on_seat(&mut self, now: Micros, event: &Event) {
        let Event::Seat { node, key, seat, is_taken, .. } = *event else { return };
        let Some(seats) = self.copies.seats_on(key, node) else { return };
        seats.change(seat, is_taken);
        if is_taken && matches!(seat, Seat::Holder(_)) {
            self.keys[key.index()].taken_at = now;
        }
        self.review(key, now, Change::Owner { old: None, new: Some(Atom::Word(seat.owner())) }, event);
    }

    fn is_unused(&self, key: Key, owner: Word) -> bool {
        !self.owners.is_in_use(key, Atom::Word(owner))
    }

    /// The owners whose seats keep others out, though no job uses them.
    pub(super) fn idle_seats(&self, key: Key) -> Vec<Word> {
        let Some(seats) = self.copies.seats(key) else { return Vec::new() };
        let is_unused = |&owner: &Word| self.is_unused(key, owner);
        if self.keys[key.index()].permits.is_some() {
            seats.holders().filter(is_unused).collect()
        } else if self.copies.served(key).next().is_none() {
            seats.waiters.front().copied().filter(is_unused).into_iter().collect()
        } else if seats.holders().all(|owner| is_unused(&owner)) {
            seats.holders().collect()
        } else {
            Vec::new()
        }
    }

    /// Whether a semaphore's count, with the permits that are out, has fallen short of what it was given.
    pub(super) fn lacks_permits(&self, key: Key) -> bool {
        let (Some(permits), Some(seats)) = (self.keys[key.index()].permits, self.copies.seats(key)) else {
            return false;
        };
        let free =
            self.copies.served(key).map(|lock| if let Atom::Int(free) = lock.owner { free } else { 0 });
        let taken = seats.holders.values().map(|&count| i64::from(count));
        free.chain(taken).fold(0, i64::saturating_add) < permits.given.into()
    }

    /// Whether a permit will never come back, or the seat of a job that is over never expires.
    pub(super) fn has_seat_for_ever(&self, key: Key) -> bool {
        let Some(seats) = self.copies.seats(key) else { return false };
        let has_no_end = self.copies.served(key).any(|lock| lock.expires.is_none());
        let is_kept = |(&owner, &count): (&Word, &u32)| {
            if self.keys[key.index()].permits.is_none() {
                return self.is_unused(key, owner)
                    && (has_no_end || self.owners.is_still_renewed(key, Atom::Word(owner)));
            }
            let job =
                self.plan.hold_of(owner, key).map(|hold| self.plan.job_of(self.plan.holds[hold].thread));
            let locks = job.iter().flat_map(|job| &job.steps).filter(|step| step.action == Action::Lock);
            self.is_unused(key, owner) || count as usize > locks.count()
        };
        self.lacks_permits(key) || seats.holders.iter().any(is_kept)
    }
}
