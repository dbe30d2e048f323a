//! The append-only file under `everysec`. A killed process loses none of it; a power loss costs the last second.

use std::collections::VecDeque;

use crate::redis::{Entry, Key, Keyspace};
use crate::scenario::{Micros, SECOND};

#[derive(Clone)]
struct Write {
    at: Micros,
    key: Key,
    entry: Option<Entry>,
}

#[derive(Clone, Default)]
pub(super) struct Disk {
    synced: Keyspace,
    unsynced: VecDeque<Write>,
    has_lost_power: bool,
}

impl Disk {
    pub fn holding(keyspace: Keyspace) -> Self {
        Disk { synced: keyspace, ..Disk::default() }
    }

    /// Something that was there before time zero.
    pub fn preload(&mut self, key: Key, entry: Entry) {
        self.synced.restore(key, Some(entry));
    }

    pub fn append(&mut self, key: Key, entry: Option<&Entry>, now: Micros) {
        if !self.has_lost_power {
            self.sync(now);
            self.unsynced.push_back(Write { at: now, key, entry: entry.cloned() });
        }
    }

    pub fn lose_power(&mut self, now: Micros) {
        if !self.has_lost_power {
            self.sync(now);
            self.has_lost_power = true;
        }
    }

    /// What is left after a power loss. `None` if there was none, and so nothing is lost.
    pub fn recover(&mut self) -> Option<Keyspace> {
        self.has_lost_power.then(|| std::mem::take(&mut self.synced))
    }

    fn sync(&mut self, now: Micros) {
        while let Some(write) = self.unsynced.pop_front_if(|write| write.at + SECOND <= now) {
            self.synced.restore(write.key, write.entry);
        }
    }
}
