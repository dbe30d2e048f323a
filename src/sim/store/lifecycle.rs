//! Nodes pause, crash and restart with what their disk kept.

use std::collections::VecDeque;

use super::Store;
use crate::plan::Plan;
use crate::redis::{Entry, Key, Keyspace};
use crate::scenario::{Micros, Persistence, SECOND};
use crate::sim::wire::Wire;
use crate::trace::{ChangedBy, Sink};

/// The append-only file under `everysec`. A killed process loses none of it; a power loss costs the last second.
#[derive(Default)]
pub(super) struct Disk {
    synced: Keyspace,
    unsynced: VecDeque<(Micros, Key, Option<Entry>)>,
    lost_power: bool,
}

impl Disk {
    /// `None` if no fault could tell the disk from the memory.
    pub fn new(plan: &Plan) -> Option<Disk> {
        let can_differ = plan.servers.persistence == Persistence::EverySecond
            && plan.faults.iter().any(|fault| fault.power_loss);
        can_differ.then(Disk::default)
    }

    fn sync(&mut self, now: Micros) {
        while let Some((_, key, entry)) = self.unsynced.pop_front_if(|write| write.0 + SECOND <= now) {
            self.synced.restore(key, entry);
        }
    }
}

impl Store<'_> {
    #[inline]
    pub(super) fn journal(&mut self, node: usize, key: Key, now: Micros) {
        let node = &mut self.nodes[node];
        if let Some(disk) = node.disk.as_mut().filter(|disk| !disk.lost_power) {
            disk.sync(now);
            disk.unsynced.push_back((now, key, node.keyspace.stored(key).cloned()));
        }
    }

    pub(super) fn rewrite_disk(&mut self, node: usize) {
        let node = &mut self.nodes[node];
        if let Some(disk) = &mut node.disk {
            *disk = Disk { synced: node.keyspace.clone(), ..Disk::default() };
        }
    }

    pub fn pause(&mut self, node: usize, wire: &mut Wire<impl Sink>) {
        self.nodes[node].paused += 1;
        self.review(wire);
    }

    pub fn resume(&mut self, node: usize, wire: &mut Wire<impl Sink>) {
        self.nodes[node].paused -= 1;
        self.review(wire);
        for due in std::mem::take(&mut self.nodes[node].inbox) {
            self.deliver(node, &due, wire);
        }
    }

    /// The node keeps its last contents until it restarts.
    pub fn crash(&mut self, index: usize, power_loss: bool, wire: &mut Wire<impl Sink>) {
        if self.nodes[index].down == 0 {
            self.nodes[index].crashed_at = wire.now;
            self.hang_up(index, wire);
        }
        let node = &mut self.nodes[index];
        node.down += 1;
        node.inbox.clear();
        node.waiting.clear();
        if let Some(disk) = node.disk.as_mut().filter(|disk| power_loss && !disk.lost_power) {
            disk.sync(wire.now);
            disk.lost_power = true;
        }
        self.break_links(index);
        self.review(wire);
    }

    pub fn restart(&mut self, index: usize, wire: &mut Wire<impl Sink>) {
        let node = &mut self.nodes[index];
        node.down -= 1;
        if node.down > 0 {
            return;
        }
        node.restarted_at = wire.now;
        let kept = match &mut node.disk {
            Some(disk) if disk.lost_power => Some(std::mem::take(&mut disk.synced)),
            _ => (self.plan.servers.persistence == Persistence::None).then(Keyspace::default),
        };
        if let Some(kept) = kept {
            let refusal = std::mem::replace(&mut node.keyspace, kept).refuses_writes;
            node.keyspace.refuses_writes = refusal;
            node.offset = 0;
            node.latches.clear();
            self.rewrite_disk(index);
            self.show_all(index, ChangedBy::Restart, wire);
        }
        self.review(wire);
    }
}
