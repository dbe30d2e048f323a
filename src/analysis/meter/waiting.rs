//! Whether a run ends on a lock call that shows no sign of returning.

use super::Meter;
use crate::analysis::KeptWaiting;
use crate::client::DEFAULT_LEASE;
use crate::scenario::{Micros, SECOND};
use crate::trace::HoldId;

const LEASES_TO_STARVE: Micros = 10;

impl Meter<'_> {
    /// The worst such call. Where jobs repeat, somebody is nearly always waiting, so that alone says nothing.
    pub(super) fn kept_waiting(&self, now: Micros) -> Option<KeptWaiting> {
        let longest_before = self.waits.iter().copied().max().unwrap_or(0);
        let calls = self.holds.indices().filter_map(|hold| self.unusual_wait(hold, longest_before, now));
        calls.max_by_key(|call| (call.is_starved, call.waited))
    }

    fn unusual_wait(&self, hold: HoldId, longest_before: Micros, now: Micros) -> Option<KeptWaiting> {
        let tracked = &self.holds[hold];
        let waited = now - tracked.state.waiting_since()?;
        let lease = self.plan.libraries[tracked.state.call()?.library].lease;
        let lease = lease.filter(|&lease| lease > 0).unwrap_or(DEFAULT_LEASE);
        let key = &self.keys[self.plan.holds[hold].key.index()];
        let others_have_it = key.holders.all().iter().any(|holder| holder.hold != hold)
            || (now - key.taken_at < lease && self.measures.max_holders > 0);
        let is_unusual = match tracked.has_been_in {
            true => waited > lease.max(2 * longest_before),
            false => waited > SECOND.max(longest_before),
        };
        let is_starved = others_have_it && waited > LEASES_TO_STARVE * lease;
        is_unusual.then_some(KeptWaiting { hold, waited, is_starved })
    }
}
