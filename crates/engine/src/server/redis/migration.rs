//! The lock's slot moves to another shard of a cluster. One keyspace stands for both shards.

use super::requests::refuse;
use super::{RedisServers, RedisTask, schedule};
use crate::net::ConnectionId;
use crate::random::Varying;
use crate::redis::{Error, Layout, Op};
use crate::scenario::{MS, Micros, SECOND, Span};
use crate::server::{Envelope, Host, OnSlotMove, Operation};
use crate::trace::NodeId;

/// Redisson asks for the cluster's slots every five seconds.
const NEXT_SCAN: Varying = Varying { usual: 2500 * MS, range: Span::between(0, 5 * SECOND) };

#[derive(Clone, Copy, Default)]
pub(super) struct Migration {
    keys_move_at: Micros,
    ends_at: Micros,
    /// What an `ASK` redirect costs.
    round_trip: Micros,
}

impl Migration {
    #[inline]
    pub fn is_open(&self, now: Micros) -> bool {
        now < self.ends_at
    }
}

impl RedisServers<'_> {
    /// The slot's keys move halfway through.
    pub fn migrate_slot(&mut self, now: Micros, lasts: Micros, round_trip: Micros) {
        let ends_at = self.migration.ends_at.max(now + lasts);
        self.migration = Migration { keys_move_at: now + lasts / 2, ends_at, round_trip };
    }

    /// The old shard drops the slot's subscribers. Those that return have missed whatever came meanwhile.
    pub fn close_slot(&mut self, host: &mut impl Host) {
        host.charge(self.lock_keys);
        let mut scans = self.replica_chance.branch("scans");
        for key in self.lock_keys() {
            let channels = &mut self.nodes[self.primary].channels;
            channels.retain(key, |subscriber| subscriber.on_slot_move != OnSlotMove::Ends);
            for subscriber in channels.subscribers_mut(key) {
                if subscriber.on_slot_move == OnSlotMove::Returns {
                    subscriber.deaf_until = host.now() + scans.pick(NEXT_SCAN);
                }
            }
        }
    }

    /// The old shard serves the keys that it still has, and redirects for the rest. Neither shard runs a
    /// script with several keys unless it has them all, and a channel that is passed as a key never exists.
    #[cold]
    pub(super) fn serve_migrating(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        envelope: &Envelope,
        host: &mut impl Host,
    ) {
        let Operation::Redis(request) = envelope.operation else { return };
        let keyspace = self.nodes[node].keyspace_at(host.now());
        let has_lock = keyspace.peek(request.key).is_some();
        let lacks_one_of_several = match request.counter {
            Some(counter) => !has_lock || keyspace.peek(counter).is_none(),
            // Such a script names the keys of its ledger too, and some of those are always missing.
            None if matches!(request.op, Op::Acquire(Layout::Queue(_))) => true,
            None if matches!(request.op, Op::Acquire(Layout::ReadWrite(_))) => !request.owner.is_writer(),
            None => request.publishes(),
        };
        if lacks_one_of_several {
            refuse(node, from, envelope, Error::TryAgain, host);
        } else if request.is_pub_sub() || (has_lock && host.now() < self.migration.keys_move_at) {
            self.serve(node, from, envelope, host);
        } else {
            let redirected = RedisTask::Redirected(Box::new((node, from, *envelope)));
            schedule(host.now() + self.migration.round_trip, redirected, host);
        }
    }
}
