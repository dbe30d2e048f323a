//! Publish/subscribe for unlock messages. Each lock key has one channel.

use rustc_hash::FxHashMap;

use super::{Key, Word};

/// Which of a process's waiting threads an unlock message wakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wakes {
    UpTo(u32),
    /// All that are asleep, as when a writer leaves.
    All,
    /// A fair lock tells only the next in its queue.
    Only(Word),
}

impl Wakes {
    pub const ONE: Wakes = Wakes::UpTo(1);
}

/// `C` tells one connection from another.
#[derive(Clone, Debug)]
pub struct Channels<C>(FxHashMap<Key, Vec<C>>);

impl<C> Default for Channels<C> {
    fn default() -> Self {
        Channels(FxHashMap::default())
    }
}

impl<C: Copy + PartialEq> Channels<C> {
    pub fn subscribe(&mut self, channel: Key, connection: C) {
        let subscribers = self.0.entry(channel).or_default();
        if !subscribers.contains(&connection) {
            subscribers.push(connection);
        }
    }

    /// Unsubscribes all but those that stay.
    pub fn retain(&mut self, channel: Key, stays: impl Fn(C) -> bool) {
        if let Some(subscribers) = self.0.get_mut(&channel) {
            subscribers.retain(|&connection| stays(connection));
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Who receives a message on the channel, in the order they subscribed.
    pub fn subscribers(&self, channel: Key) -> &[C] {
        self.0.get(&channel).map_or(&[], Vec::as_slice)
    }

    pub fn subscribers_mut(&mut self, channel: Key) -> &mut [C] {
        self.0.get_mut(&channel).map_or(&mut [], Vec::as_mut_slice)
    }
}
