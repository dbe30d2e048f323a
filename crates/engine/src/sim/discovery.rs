//! Clients ask the detector who the primary is, and so follow a failover some time after it.

use super::queue::{Pending, Rank};
use super::world::World;
use crate::client::Input;
use crate::trace::{NodeId, Party, ProcessId};

impl World<'_> {
    /// The primary that the detector would name to this process now, if it can be asked.
    fn primary_named_to(&mut self, process: ProcessId) -> Option<NodeId> {
        let can_ask = !self.env.links.is_silent(Party::Detector, Party::Process(process), self.env.now);
        self.service.as_redis()?.advertised_primary().filter(|_| can_ask)
    }

    pub(super) fn schedule_discoveries(&mut self) {
        self.env.charge(self.plan.party_count() * (1 + self.env.links.disruption_count()));
        for process in self.processes.indices() {
            let known = self.processes[process].client.primary();
            if self.primary_named_to(process).is_some_and(|primary| primary != known) {
                let asks_at = self.env.now + self.processes[process].discovery;
                self.env.queue.schedule(asks_at, Rank::Expiry, Pending::Discovery(process));
            }
        }
    }

    pub(super) fn discover_primary(&mut self, process: ProcessId) {
        if let Some(primary) = self.primary_named_to(process) {
            self.processes[process].client.follow(primary, &mut self.env);
            self.deliver_to_client(process, &Input::PrimaryChanged);
        }
    }
}
