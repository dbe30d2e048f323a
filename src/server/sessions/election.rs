//! The members lose their leader, and elect one again.

use super::{Ensemble, EnsembleTask};
use crate::scenario::Micros;
use crate::server::{Failover, Host, Task};
use crate::trace::{ChangedBy, Event, NodeId, Party};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leadership {
    Held,
    /// Nothing is served, and no session ends.
    Lost {
        since: Micros,
        /// When the election is over. `None` while no majority can hold one.
        elects_at: Option<Micros>,
    },
}

impl Ensemble<'_> {
    /// Whether both run, and pings pass between them.
    pub(super) fn hears(&self, a: NodeId, b: NodeId, host: &impl Host) -> bool {
        self.members[a].health.is_running()
            && self.members[b].health.is_running()
            && !host.is_silent(Party::Node(a), Party::Node(b))
    }

    fn has_majority(&self, node: NodeId, host: &impl Host) -> bool {
        self.members.indices().filter(|&other| self.hears(node, other, host)).count() > self.members.len() / 2
    }

    pub(in crate::server) fn can_fail_over(&self) -> bool {
        self.forced_by.is_none()
    }

    pub(in crate::server) fn begin_failover(
        &mut self,
        failover: Failover,
        lasts: Option<Micros>,
        host: &mut impl Host,
    ) {
        let by_itself = self.config.down_after + self.chance.pick(self.config.election(true));
        self.forced_by = Some(failover);
        self.begin_election(lasts.unwrap_or(by_itself), host);
    }

    fn begin_election(&mut self, lasts: Micros, host: &mut impl Host) {
        let since = match self.leadership {
            Leadership::Held => host.now(),
            Leadership::Lost { since, .. } => since,
        };
        self.leadership = Leadership::Lost { since, elects_at: Some(host.now() + lasts) };
        host.schedule(host.now() + lasts, Task::Ensemble(EnsembleTask::Review));
    }

    pub(in crate::server) fn review(&mut self, host: &mut impl Host) {
        let leader_stands = self.has_majority(self.leader, host);
        match self.leadership {
            Leadership::Held if leader_stands => {}
            Leadership::Held => {
                let has_crashed = self.members[self.leader].health.is_down();
                let patience =
                    if has_crashed { self.config.down_after } else { self.config.silent_down_after };
                let election = self.chance.pick(self.config.election(has_crashed));
                self.begin_election(patience + election, host);
            }
            // It is back before the others have missed it.
            Leadership::Lost { since, elects_at: Some(_) }
                if leader_stands && self.was_only_silent(since) =>
            {
                self.install(self.leader, since, host)
            }
            Leadership::Lost { elects_at: Some(elects_at), .. } if host.now() < elects_at => {}
            Leadership::Lost { since, elects_at: Some(_) } => match self.successor(host) {
                Some(successor) => self.install(successor, since, host),
                None => self.leadership = Leadership::Lost { since, elects_at: None },
            },
            Leadership::Lost { elects_at: None, .. } => {
                if self.successor(host).is_some() {
                    let election = self.chance.pick(self.config.election(true));
                    self.begin_election(election, host);
                }
            }
        }
    }

    fn was_only_silent(&self, since: Micros) -> bool {
        self.forced_by.is_none() && self.members[self.leader].health.is_up_since(since - 1)
    }

    fn successor(&self, host: &impl Host) -> Option<NodeId> {
        let wanted = self.forced_by.and_then(|failover| failover.to);
        let mut candidates = wanted.into_iter().chain([self.leader]).chain(self.members.indices());
        candidates.find(|&node| self.has_majority(node, host))
    }

    /// A new leader cannot know how long sessions had left, so each gets its TTL again.
    fn install(&mut self, successor: NodeId, lost_since: Micros, host: &mut impl Host) {
        let replaced = std::mem::replace(&mut self.leader, successor);
        self.leadership = Leadership::Held;
        let restarts_at = host.now() + self.config.session_grace();
        for key in self.lock_keys() {
            let mut queue = std::mem::take(&mut self.queues[key.index()]);
            host.charge(4 + queue.len());
            queue.restart_sessions(lost_since, |ttl| self.expiry(restarts_at + ttl));
            queue.shown.take_if(|_| successor != replaced);
            self.queues[key.index()] = queue;
            self.show(key, ChangedBy::Store, host);
        }
        if successor != replaced {
            host.record(Event::Promoted { node: successor });
        }
        if let Some(Failover { fault, .. }) = self.forced_by.take() {
            host.record(Event::FaultEnded { fault, on: Some(Party::Node(replaced)) });
        }
        for key in
            self.lock_keys().filter(|key| successor != replaced && self.queues[key.index()].shown.is_some())
        {
            host.record(Event::Key { node: replaced, key, lock: None, by: ChangedBy::Replication });
        }
    }
}
