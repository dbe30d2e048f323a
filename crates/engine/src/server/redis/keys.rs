//! What follows a change to a key: the trace, the expiry timer, the disk, the replicas and the subscribers.

use super::{RedisServers, RedisTask, schedule};
use crate::redis::{Change, Key, Wakes};
use crate::scenario::time::LONGEST;
use crate::scenario::{MS, Micros};
use crate::server::{Host, Outbound};
use crate::trace::{ChangedBy, Event, NodeId, Stored};

impl RedisServers<'_> {
    /// Acts on whatever the node's keyspace has done since the last call.
    pub(super) fn settle(&mut self, node: NodeId, by: ChangedBy, host: &mut impl Host) {
        let mut changes = std::mem::take(&mut self.nodes[node].keyspace.changes);
        changes.dedup();
        for change in changes.drain(..) {
            match change {
                Change::Written(key) => self.on_written(node, key, by, host),
                Change::Expired(key) => self.on_written(node, key, ChangedBy::Expiry, host),
                Change::Published(key, wakes) => self.publish(node, key, wakes, host),
            }
        }
        // Handing the buffer back keeps its allocation.
        self.nodes[node].keyspace.changes = changes;
    }

    fn on_written(&mut self, node: NodeId, key: Key, by: ChangedBy, host: &mut impl Host) {
        self.show_and_save(node, key, by, host);
        if self.config.has_replicas() {
            self.replicate(node, key, host);
        }
    }

    fn publish(&mut self, node: NodeId, key: Key, wakes: Wakes, host: &mut impl Host) {
        let channels = &mut self.nodes[node].channels;
        channels.retain(key, |subscriber| host.is_open(subscriber.connection));
        let now = host.now();
        for subscriber in channels.subscribers(key).iter().filter(|subscriber| subscriber.deaf_until <= now) {
            host.reply(subscriber.connection, Outbound::Published(key, wakes));
        }
    }

    pub(super) fn show_and_save(&mut self, id: NodeId, key: Key, by: ChangedBy, host: &mut impl Host) {
        self.show(id, key, by, host);
        let node = &mut self.nodes[id];
        if let Some(disk) = &mut node.disk {
            disk.append(key, node.keyspace.stored(key), host.now());
        }
    }

    #[inline]
    fn show(&mut self, id: NodeId, key: Key, by: ChangedBy, host: &mut impl Host) {
        if self.config.goes_by_seats {
            self.show_with_seats(id, key.lock(), by, host);
        } else {
            self.show_key(id, key, by, host);
        }
    }

    /// Tells the trace if a lock key now looks different, and watches for its expiry.
    pub(super) fn show_key(&mut self, id: NodeId, key: Key, by: ChangedBy, host: &mut impl Host) {
        let node = &mut self.nodes[id];
        let clock_offset = node.clock_offset;
        let lock = node.keyspace_at(host.now()).peek(key).map(|entry| Stored {
            owner: entry.owner(),
            expires: entry.deadline_ms.map(|deadline_ms| first_instant_after(deadline_ms, clock_offset)),
        });
        // Counters and an operator's keys are no locks.
        let Some(watched) = node.locks.get_mut(key.index()) else { return };
        if watched.shown != lock {
            watched.shown = lock;
            host.record(Event::Key { node: id, key, lock, by });
        }
        if let Some(expires) = lock.and_then(|lock| lock.expires) {
            self.check_at(expires, id, key, host);
        }
    }

    #[inline]
    pub(super) fn check_at(&mut self, time: Micros, node: NodeId, key: Key, host: &mut impl Host) {
        let checks_at = &mut self.nodes[node].locks[key.index()].checks_at;
        if checks_at.is_none_or(|checks_at| time < checks_at) {
            *checks_at = Some(time);
            schedule(time, RedisTask::Expire { node, key }, host);
        }
    }

    pub(super) fn lock_keys(&self) -> impl Iterator<Item = Key> + use<> {
        (0..self.lock_keys as u32).map(Key)
    }

    pub(super) fn show_all(&mut self, node: NodeId, by: ChangedBy, host: &mut impl Host) {
        host.charge(4 * self.lock_keys);
        for key in self.lock_keys() {
            self.show(node, key, by, host);
        }
    }

    /// TTLs run on the wall clock, so this happens on a node that is paused or down too.
    pub(super) fn on_expiry(&mut self, node: NodeId, key: Key, host: &mut impl Host) {
        let checks_at = &mut self.nodes[node].locks[key.index()].checks_at;
        if checks_at.take_if(|checks_at| *checks_at == host.now()).is_some() {
            self.nodes[node].keyspace_at(host.now()).lookup(key);
            self.settle(node, ChangedBy::Expiry, host);
            self.show(node, key, ChangedBy::Expiry, host);
        }
    }

    pub fn jump_clock(&mut self, node: NodeId, by: Micros, host: &mut impl Host) {
        self.nodes[node].clock_offset += by;
        for key in self.lock_keys() {
            self.nodes[node].keyspace_at(host.now()).lookup(key);
        }
        self.settle(node, ChangedBy::Expiry, host);
        self.show_all(node, ChangedBy::ClockJump, host);
    }

    /// A replica evicts nothing: it waits for its primary.
    pub fn evict(&mut self, node: NodeId, host: &mut impl Host) {
        if self.nodes[node].health.is_down() || self.nodes[node].upstream.is_some() {
            return;
        }
        host.charge(self.lock_keys);
        for key in self.lock_keys() {
            let keyspace = self.nodes[node].keyspace_at(host.now());
            if keyspace.exists(key) {
                keyspace.restore(key, None);
                keyspace.changes.push(Change::Written(key));
            }
        }
        self.settle(node, ChangedBy::Eviction, host);
    }
}

/// When a key is gone, in the run's time. An operator can set a deadline aeons away.
pub(super) fn first_instant_after(deadline_ms: i64, clock_offset: Micros) -> Micros {
    deadline_ms.saturating_add(1).saturating_mul(MS).saturating_sub(clock_offset).min(4 * LONGEST)
}
