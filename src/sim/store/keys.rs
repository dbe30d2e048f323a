//! What follows a change to a key: the trace, the expiry timer, the replicas and the subscribers.

use super::Store;
use crate::redis::{Change, Key};
use crate::scenario::time::LONGEST;
use crate::scenario::{MS, Micros};
use crate::sim::due::{ClientDue, Due, TopologyDue};
use crate::sim::node_party;
use crate::sim::turns::Rank;
use crate::sim::wire::Wire;
use crate::trace::{ChangedBy, Event, Sink, Stored};

impl Store<'_> {
    /// Acts on whatever the node's keyspace has done since the last call.
    pub(super) fn settle(&mut self, node: usize, by: ChangedBy, wire: &mut Wire<impl Sink>) {
        let mut changes = std::mem::take(&mut self.nodes[node].keyspace.changes);
        changes.dedup();
        for change in changes.drain(..) {
            match change {
                Change::Written(key) => self.on_written(node, key, by, wire),
                Change::Expired(key) => self.on_written(node, key, ChangedBy::Expiry, wire),
                Change::Published(key) => {
                    for &sibling in self.nodes[node].channels.subscribers(key) {
                        let process = self.plan.threads[sibling as usize].process.index();
                        wire.post_to_client(node_party(node), process, ClientDue::Unlocked { sibling });
                    }
                }
            }
        }
        // Handing the buffer back keeps its allocation.
        self.nodes[node].keyspace.changes = changes;
    }

    fn on_written(&mut self, node: usize, key: Key, by: ChangedBy, wire: &mut Wire<impl Sink>) {
        self.show(node, key, by, wire);
        self.journal(node, key, wire.now);
        if self.plan.servers.consensus {
            self.pass_on(node, key, wire);
        } else if self.plan.servers.has_replicas() {
            self.replicate(node, key, wire);
        }
    }

    /// Tells the trace if a lock key now looks different, and watches for its expiry.
    pub(super) fn show(&mut self, index: usize, key: Key, by: ChangedBy, wire: &mut Wire<impl Sink>) {
        let node = &mut self.nodes[index];
        let offset = node.clock_offset;
        // An operator can set a deadline aeons away.
        let expiry = |deadline_ms: i64| {
            deadline_ms.saturating_add(1).saturating_mul(MS).saturating_sub(offset).min(4 * LONGEST)
        };
        let lock = node
            .at(wire.now)
            .peek(key)
            .map(|entry| Stored { owner: entry.owner(), expires: entry.deadline_ms.map(expiry) });
        let Some((shown, looks_at)) = node.shown.get_mut(key.index()) else { return };
        if std::mem::replace(shown, lock) != lock {
            wire.record(Event::Key { node: index.into(), key, lock, by });
        }
        if let Some(expires) = lock.and_then(|lock| lock.expires).filter(|expires| expires < looks_at) {
            *looks_at = expires;
            wire.queue.schedule(
                expires,
                Rank::Expiry,
                Due::Topology(TopologyDue::Expiry { node: index as u8, key }),
            );
        }
    }

    pub(super) fn lock_keys(&self) -> impl Iterator<Item = Key> + use<> {
        (0..self.plan.lock_keys as u32).map(Key)
    }

    pub(super) fn show_all(&mut self, node: usize, by: ChangedBy, wire: &mut Wire<impl Sink>) {
        wire.charge(4 * self.plan.lock_keys);
        self.lock_keys().for_each(|key| self.show(node, key, by, wire));
    }

    /// TTLs run on the wall clock, so this happens on a node that is paused or down too.
    pub(super) fn on_expiry(&mut self, node: usize, key: Key, wire: &mut Wire<impl Sink>) {
        let looks_at = &mut self.nodes[node].shown[key.index()].1;
        if *looks_at != wire.now {
            return;
        }
        *looks_at = Micros::MAX;
        // Only a leader ends sessions.
        if !self.leaderless {
            self.nodes[node].at(wire.now).lookup(key);
            self.settle(node, ChangedBy::Expiry, wire);
            self.show(node, key, ChangedBy::Expiry, wire);
        }
    }

    pub fn jump_clock(&mut self, node: usize, by: Micros, wire: &mut Wire<impl Sink>) {
        // Sessions are timed on a monotonic clock.
        if self.plan.servers.consensus {
            return;
        }
        self.nodes[node].clock_offset += by;
        for key in self.lock_keys() {
            self.nodes[node].at(wire.now).lookup(key);
        }
        self.settle(node, ChangedBy::Expiry, wire);
        self.show_all(node, ChangedBy::ClockJump, wire);
    }

    /// A replica evicts nothing: it waits for its primary.
    pub fn evict(&mut self, node: usize, wire: &mut Wire<impl Sink>) {
        if self.nodes[node].down > 0 || self.nodes[node].link.is_some() {
            return;
        }
        wire.charge(self.plan.lock_keys);
        for key in self.lock_keys() {
            let keyspace = self.nodes[node].at(wire.now);
            if keyspace.exists(key) {
                keyspace.restore(key, None);
                keyspace.changes.push(Change::Written(key));
            }
        }
        self.settle(node, ChangedBy::Eviction, wire);
    }
}
