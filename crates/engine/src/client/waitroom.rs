//! The threads of one process that wait for the same unlock message.

use std::collections::{BTreeMap, VecDeque};

use super::{Voter, Voters};
use crate::redis::Key;
use crate::trace::HoldId;

/// Redisson's `RedissonLockEntry`.
#[derive(Clone, Debug, Default)]
pub(super) struct Waitroom {
    /// The first subscribes, and the last unsubscribes.
    listeners: u32,
    sleepers: VecDeque<HoldId>,
    /// Messages that came while every listener was busy trying.
    permits: u32,
    /// The same for messages that were each for one thread.
    called: Vec<HoldId>,
}

impl Waitroom {
    /// Returns false if a message has come already, so that the thread should try again at once.
    pub fn sleep(&mut self, hold: HoldId) -> bool {
        if self.forget_call(hold) {
            return false;
        }
        if self.permits > 0 {
            self.permits -= 1;
            return false;
        }
        self.sleepers.push_back(hold);
        true
    }

    /// Returns whether it was asleep.
    pub fn stop_sleeping(&mut self, hold: HoldId) -> bool {
        let position = self.sleepers.iter().position(|&sleeper| sleeper == hold);
        position.and_then(|position| self.sleepers.remove(position)).is_some()
    }

    fn forget_call(&mut self, hold: HoldId) -> bool {
        let position = self.called.iter().position(|&called| called == hold);
        position.map(|position| self.called.swap_remove(position)).is_some()
    }

    /// Returns the thread if it was asleep. If not, it will try again before it sleeps.
    pub fn call(&mut self, hold: HoldId) -> Option<HoldId> {
        let was_asleep = self.stop_sleeping(hold);
        if !was_asleep && !self.called.contains(&hold) {
            self.called.push(hold);
        }
        was_asleep.then_some(hold)
    }

    /// Returns the threads that wake.
    pub fn wake_all(&mut self) -> impl Iterator<Item = HoldId> {
        self.sleepers.drain(..)
    }

    /// The same for a message that is good for so many.
    pub fn wake_up_to(&mut self, most: u32) -> impl Iterator<Item = HoldId> {
        let most = most.min(self.listeners);
        let woken = self.sleepers.len().min(most as usize);
        self.permits += most - woken as u32;
        self.sleepers.drain(..woken)
    }
}

/// One for each key and set of servers that has a listener.
#[derive(Clone, Debug, Default)]
pub(super) struct Waitrooms(BTreeMap<(Key, Voters), Waitroom>);

impl Waitrooms {
    pub fn room(&mut self, key: Key, voters: Voters) -> &mut Waitroom {
        self.0.entry((key, voters)).or_default()
    }

    /// Returns whether the thread is the first.
    pub fn enter(&mut self, key: Key, voters: Voters) -> bool {
        let room = self.room(key, voters);
        room.listeners += 1;
        room.listeners == 1
    }

    /// Returns whether the thread was the last.
    pub fn leave(&mut self, key: Key, voters: Voters, hold: HoldId) -> bool {
        let room = self.room(key, voters);
        room.forget_call(hold);
        room.listeners -= 1;
        let was_last = room.listeners == 0;
        if was_last {
            self.0.remove(&(key, voters));
        }
        was_last
    }

    /// The room that hears this server's messages about a key.
    pub fn hearing(&mut self, from: Voter, key: Key) -> Option<&mut Waitroom> {
        let mut of_key = self.0.range_mut((key, Voters::NONE)..).take_while(|((other, _), _)| *other == key);
        of_key.find(|((_, voters), _)| voters.contains(from)).map(|(_, room)| room)
    }
}
