//! Who holds, where the server shows no owner: a semaphore's count, or a session behind a pooler.

use leaseline::plan::Plan;
use leaseline::redis::{Key, Word};
use leaseline::scenario::{Action, MS, Micros};
use leaseline::trace::{ChangedBy, Event, NodeId, Party, Seat, Stored};

use super::deployment::Effect;
use super::log::Log;
use super::owners::Call;

/// A count that the calls which have returned still do not explain after this long has news of its own.
const SETTLING: Micros = 30 * MS;

/// A key as the trace last showed it.
#[derive(Clone, Default, PartialEq)]
pub struct Shown {
    pub lock: Option<Stored>,
    pub seats: Vec<Seat>,
}

impl Shown {
    /// In the simulation's order: seats are taken before the key changes, and left after.
    pub fn change_to(&mut self, new: Shown, (node, key): (NodeId, Key), by: ChangedBy, log: &Log) {
        let (mut left, mut events) = (self.seats.clone(), Vec::new());
        for &seat in &new.seats {
            match left.iter().position(|&other| other == seat) {
                Some(place) => _ = left.remove(place),
                None => events.push(Event::Seat { node, key, seat, is_taken: true, by }),
            }
        }
        if new.lock != self.lock {
            events.push(Event::Key { node, key, lock: new.lock, by });
        }
        events.extend(left.into_iter().map(|seat| Event::Seat { node, key, seat, is_taken: false, by }));
        log.record_together(events);
        *self = new;
    }
}

/// One semaphore, by its calls, and held to its real count.
#[derive(Clone, Default)]
pub struct Permits {
    pub takers: Vec<Word>,
    /// `None` until the count has been read, and while Redis has none.
    pub free: Option<i64>,
    /// The calls that were seen in the count before they returned.
    foreseen: Vec<Call>,
    differs_since: Option<Micros>,
}

impl Permits {
    fn apply(&mut self, Call { owner, action, .. }: Call) {
        if action == Action::Lock {
            self.takers.push(owner);
        } else if let Some(place) = self.takers.iter().position(|&taker| taker == owner) {
            self.takers.remove(place);
        }
        self.free = Some(self.free.unwrap_or(0) + if action == Action::Lock { -1 } else { 1 });
    }

    pub fn on_return(&mut self, Effect { key, owner, action, .. }: Effect) {
        let call = Call { key, owner, action };
        match self.foreseen.iter().position(|&other| other == call) {
            Some(place) => _ = self.foreseen.remove(place),
            None => self.apply(call),
        }
    }

    /// A change that no return explains is put down to a call that is under way, of a client that a fault hits if
    /// there is one. If none is, the count itself has changed.
    pub fn on_count(&mut self, real: Option<i64>, calls: &[Call], plan: &Plan, now: Micros) {
        if real == self.free {
            self.differs_since = None;
            return;
        }
        // A release makes a count that Redis had lost.
        let free = self.free.or(calls.iter().any(|call| call.action.is_unlock()).then_some(0));
        let (Some(real), Some(free)) = (real, free) else {
            self.takers.retain(|_| real.is_some());
            self.free = real;
            return;
        };
        if now - *self.differs_since.get_or_insert(now) < SETTLING {
            return;
        }
        let is_hit = |call: &&Call| {
            let process =
                plan.hold_of(call.owner, call.key).map(|hold| Party::Process(plan.holds[hold].process));
            process.is_some_and(|process| plan.faults.iter().any(|fault| fault.on.contains(&process)))
        };
        let fitting = || calls.iter().filter(|call| (call.action == Action::Lock) == (real < free));
        match fitting().find(is_hit).or(fitting().next()) {
            Some(&call) => {
                self.apply(call);
                self.foreseen.retain(|&other| other != call);
                self.foreseen.push(call);
            }
            None => self.free = Some(real),
        }
    }
}
