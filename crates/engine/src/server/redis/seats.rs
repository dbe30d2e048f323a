//! What the trace is told of a lock's readers, permits and queue.

use rustc_hash::FxHashMap;

use super::RedisServers;
use super::keys::first_instant_after;
use crate::redis::{Atom, Entry, Key, Line, Value};
use crate::server::Host;
use crate::trace::{ChangedBy, Event, NodeId, Seat};

/// What `these` has and `those` lacks, counting a seat as often as it comes.
fn difference(these: &[Seat], those: &[Seat]) -> Vec<Seat> {
    let mut spare: FxHashMap<Seat, u32> = FxHashMap::default();
    those.iter().for_each(|&seat| *spare.entry(seat).or_default() += 1);
    let is_unmatched =
        |seat: &Seat| spare.get_mut(seat).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    these.iter().copied().filter(is_unmatched).collect()
}

impl RedisServers<'_> {
    /// `trySetPermits` has run before time zero, and every replica and disk has it.
    pub fn set_permits(&mut self, key: Key, permits: u32, host: &mut impl Host) {
        for id in self.nodes.indices() {
            let node = &mut self.nodes[id];
            let entry = Entry { value: Value::String(Atom::Int(permits.into())), deadline_ms: None };
            node.disk.iter_mut().for_each(|disk| disk.preload(key, entry.clone()));
            node.keyspace.restore(key, Some(entry));
            node.locks[key.index()].is_semaphore = true;
            self.show_key(id, key, ChangedBy::Store, host);
        }
    }

    /// Seats are taken before the key changes, and left after, so that a holder who loses both loses the key first.
    #[inline(never)]
    pub(super) fn show_with_seats(&mut self, node: NodeId, key: Key, by: ChangedBy, host: &mut impl Host) {
        if key.index() >= self.lock_keys {
            return;
        }
        let seats = self.seats(node, key, host);
        host.charge(2 * seats.len());
        let shown = &self.nodes[node].locks[key.index()].seats;
        if *shown == seats {
            return self.show_key(node, key, by, host);
        }
        let (taken, left) = (difference(&seats, shown), difference(shown, &seats));
        self.nodes[node].locks[key.index()].seats = seats;
        for seat in taken {
            host.record(Event::Seat { node, key, seat, is_taken: true, by });
        }
        self.show_key(node, key, by, host);
        for seat in left {
            host.record(Event::Seat { node, key, seat, is_taken: false, by });
        }
    }

    /// Leaves out the waiters that the next script would drop, and watches for the next of those.
    fn seats(&mut self, id: NodeId, key: Key, host: &mut impl Host) -> Vec<Seat> {
        let (now, node) = (host.now(), &mut self.nodes[id]);
        let keyspace = node.keyspace_at(now);
        let (sharers, ledger) =
            (keyspace.peek(key).into_iter().flat_map(Entry::sharers), keyspace.ledger(key));
        let permits = ledger.iter().filter(|line| line.is_permit()).map(|line| line.owner);
        let dies_at = |line: &Line| Some(first_instant_after(line.waits_until_ms()? - 1, 0));
        let waiters = ledger.iter().filter_map(|line| Some((line.owner, dies_at(line)?)));
        let mut waiters = waiters.skip_while(|&(_, dies_at)| dies_at <= now).peekable();
        let next_dies_at = waiters.peek().map(|&(_, dies_at)| dies_at);
        let holders = sharers.chain(permits).map(Seat::Holder);
        let seats = holders.chain(waiters.map(|(owner, _)| Seat::Waiter(owner))).collect();
        if let Some(time) = next_dies_at {
            self.check_at(time, id, key, host);
        }
        seats
    }
}
