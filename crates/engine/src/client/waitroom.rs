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
}

impl Waitroom {
    /// Returns false if a message has come already, so that the thread should try again at once.
    pub fn sleep(&mut self, hold: HoldId) -> bool {
        if self.permits > 0 {
            self.permits -= 1;
            return false;
        }
        self.sleepers.push_back(hold);
        true
    }

    pub fn stop_sleeping(&mut self, hold: HoldId) {
        if let Some(position) = self.sleepers.iter().position(|&sleeper| sleeper == hold) {
            self.sleepers.remove(position);
        }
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
    pub fn leave(&mut self, key: Key, voters: Voters) -> bool {
        let room = self.room(key, voters);
        room.listeners -= 1;
        let was_last = room.listeners == 0;
        if was_last {
            self.0.remove(&(key, voters));
        }
        was_last
    }

    /// An unlock message wakes one thread of the process.
    pub fn on_message(&mut self, from: Voter, key: Key) -> Option<HoldId> {
        let mut of_key = self.0.range_mut((key, Voters::NONE)..).take_while(|((other, _), _)| *other == key);
        let (_, room) = of_key.find(|((_, voters), _)| voters.contains(from))?;
        let woken = room.sleepers.pop_front();
        room.permits += u32::from(woken.is_none());
        woken
    }
}
