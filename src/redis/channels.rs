//! Publish/subscribe for unlock messages. Each lock key has one channel.

use super::Key;

#[derive(Clone, Debug, Default)]
pub struct Channels {
    subscribers: Vec<Vec<u32>>,
}

impl Channels {
    pub fn subscribe(&mut self, channel: Key, connection: u32) {
        if self.subscribers.len() <= channel.index() {
            self.subscribers.resize(channel.index() + 1, Vec::new());
        }
        let subscribers = &mut self.subscribers[channel.index()];
        if !subscribers.contains(&connection) {
            subscribers.push(connection);
        }
    }

    /// Returns whether the connection was subscribed.
    pub fn unsubscribe(&mut self, channel: Key, connection: u32) -> bool {
        let place = self.subscribers(channel).iter().position(|&other| other == connection);
        place.map(|place| self.subscribers[channel.index()].remove(place)).is_some()
    }

    /// Who receives a message on the channel, in the order they subscribed.
    pub fn subscribers(&self, channel: Key) -> &[u32] {
        self.subscribers.get(channel.index()).map_or(&[], Vec::as_slice)
    }
}
