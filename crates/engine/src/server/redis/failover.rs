//! The failure detector: it notices a lost primary, promotes a replica, and brings the rest into line.
//! It stands for the sentinels, or for the other shards of a cluster.

use std::cmp::Reverse;

use super::{RedisServers, RedisTask, schedule};
use crate::random::Chance;
use crate::scenario::{MS, Micros, SECOND, Span, Topology};
use crate::server::{Failover, Host, Servers};
use crate::trace::{Event, NodeId, Party};

/// A sentinel that has lost its connection tries again at its first tick after each second.
const REDIAL_GAP: Span = Span::between(SECOND, 1100 * MS);

/// Whether the detector can reach a node, and since when.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    is_lost: bool,
    since: Micros,
    /// The deadline for which a review is already scheduled.
    reviews_at: Micros,
    /// After a restart, the node stays lost until the detector's next try to connect.
    found_at: Micros,
}

impl Reach {
    pub fn lost_since(self) -> Option<Micros> {
        self.is_lost.then_some(self.since)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Watching,
    Electing {
        /// Until then the sentinels have not agreed, and a primary that answers keeps its place.
        certain_at: Micros,
        ends_at: Micros,
    },
    /// The election is over, and no replica can take over yet.
    AwaitingReplica,
}

#[derive(Clone)]
pub(super) struct Detector {
    phase: Phase,
    /// The fault that forced the election under way.
    forced_by: Option<Failover>,
    /// How many faults keep it from running, and since when none has.
    outages: u32,
    running_since: Micros,
    promoted_at: Micros,
    /// How long each election takes.
    chance: Chance,
}

impl Detector {
    pub fn new(chance: Chance) -> Self {
        Detector {
            phase: Phase::Watching,
            forced_by: None,
            outages: 0,
            running_since: 0,
            promoted_at: 0,
            chance,
        }
    }
}

impl RedisServers<'_> {
    pub(in crate::server) fn can_fail_over(&self) -> bool {
        self.detector.phase == Phase::Watching
    }

    pub(in crate::server) fn begin_failover(
        &mut self,
        failover: Failover,
        lasts: Option<Micros>,
        host: &mut impl Host,
    ) {
        let by_itself = self.config.down_after + self.detector.chance.pick(self.config.election(true));
        self.begin_election(Some(failover), lasts.unwrap_or(by_itself), host);
    }

    fn begin_election(&mut self, forced_by: Option<Failover>, lasts: Micros, host: &mut impl Host) {
        let ends_at = host.now() + lasts;
        let may_be_called_off = forced_by.is_none() && self.config.topology == Topology::Sentinel;
        let certain_at = if may_be_called_off { ends_at - Servers::ELECTION } else { 0 };
        self.detector.phase = Phase::Electing { certain_at, ends_at };
        self.detector.forced_by = forced_by;
        schedule(ends_at, RedisTask::Promote, host);
    }

    /// The primary has restarted. Under the default seed the sentinels find it at once.
    pub(super) fn await_sentinels(&mut self, id: NodeId, host: &mut impl Host) {
        let reach = &mut self.nodes[id].reach;
        if id == self.primary
            && self.config.topology == Topology::Sentinel
            && let Some(gap) = self.detector.chance.branch("redial").draw(REDIAL_GAP)
        {
            reach.found_at = host.now() + gap - (host.now() - reach.since) % gap;
            schedule(reach.found_at, RedisTask::Review, host);
        }
    }

    pub fn stop_detector(&mut self, host: &mut impl Host) {
        self.detector.outages += 1;
        self.review(host);
    }

    pub fn resume_detector(&mut self, host: &mut impl Host) {
        self.detector.outages -= 1;
        self.detector.running_since = host.now();
        self.review(host);
    }

    /// The primary that the detector names to a client. `None` while it does not run.
    pub fn advertised_primary(&self) -> Option<NodeId> {
        (self.detector.outages == 0).then_some(self.primary)
    }

    /// Looks at the whole topology again. Anything that changes who can reach whom calls this.
    pub(in crate::server) fn review(&mut self, host: &mut impl Host) {
        if !self.config.is_replicated() {
            return;
        }
        for (id, node) in self.nodes.iter_mut_enumerated() {
            let is_lost = !node.health.is_running()
                || host.is_silent(Party::Detector, Party::Node(id))
                || host.now() < node.reach.found_at;
            if is_lost != node.reach.is_lost {
                node.reach = Reach { is_lost, since: host.now(), ..node.reach };
            }
        }
        if self.detector.outages == 0 {
            self.watch_primary(host);
            for node in self.nodes.indices() {
                self.bring_into_line(node, host);
            }
            host.advertise();
        }
        for replica in self.nodes.indices() {
            self.review_stream(replica, host);
        }
    }

    /// Whether the node's deadline has come. If not, there is one review at the deadline, however often this asks.
    fn has_come(&mut self, node: NodeId, deadline: Micros, host: &mut impl Host) -> bool {
        let reach = &mut self.nodes[node].reach;
        if deadline > host.now() && reach.reviews_at != deadline {
            reach.reviews_at = deadline;
            schedule(deadline, RedisTask::Review, host);
        }
        deadline <= host.now()
    }

    fn watch_primary(&mut self, host: &mut impl Host) {
        match (self.detector.phase, self.nodes[self.primary].reach.lost_since()) {
            (Phase::Watching, Some(lost_since)) => {
                let missed_since = lost_since.max(self.detector.running_since).max(self.detector.promoted_at);
                if self.has_come(self.primary, missed_since + self.config.down_after, host) {
                    let primary = &self.nodes[self.primary];
                    let has_crashed = primary.health.is_down() || host.now() < primary.reach.found_at;
                    let lasts = self.detector.chance.pick(self.config.election(has_crashed));
                    self.begin_election(None, lasts, host);
                }
            }
            (Phase::AwaitingReplica, Some(_)) => self.promote(None, host),
            (Phase::AwaitingReplica, None) => self.detector.phase = Phase::Watching,
            (Phase::Electing { certain_at, .. }, None) if host.now() < certain_at => {
                self.detector.phase = Phase::Watching
            }
            (Phase::Watching, None) | (Phase::Electing { .. }, _) => {}
        }
    }

    pub(super) fn on_election_over(&mut self, host: &mut impl Host) {
        if matches!(self.detector.phase, Phase::Electing { ends_at, .. } if ends_at == host.now()) {
            self.promote(self.detector.forced_by.and_then(|failover| failover.to), host);
            self.review(host);
        }
    }

    /// Takes the wanted replica if it is up, and else the reachable one that has the most.
    fn promote(&mut self, wanted: Option<NodeId>, host: &mut impl Host) {
        let is_replica = |&id: &NodeId| self.nodes[id].upstream.is_some() && !self.nodes[id].health.is_down();
        let reachable = self.nodes.indices().filter(is_replica).filter(|&id| !self.nodes[id].reach.is_lost);
        let best = reachable.min_by_key(|&id| Reverse(self.nodes[id].offset));
        let Some(successor) = wanted.filter(is_replica).or(best) else {
            self.detector.phase = Phase::AwaitingReplica;
            return;
        };
        let replaced = std::mem::replace(&mut self.primary, successor);
        self.detector.phase = Phase::Watching;
        self.detector.promoted_at = host.now();
        self.leave_primary(successor);
        self.nodes[successor].keyspace.refuses_writes = None;
        host.record(Event::Promoted { node: successor });
        if let Some(Failover { fault, .. }) = self.detector.forced_by.take() {
            host.record(Event::FaultEnded { fault, on: Some(Party::Node(replaced)) });
        }
    }

    /// Points a reachable node at the current primary. A replaced primary is given time first.
    fn bring_into_line(&mut self, id: NodeId, host: &mut impl Host) {
        let node = &self.nodes[id];
        if id == self.primary || node.reach.is_lost {
            return;
        }
        match &node.upstream {
            Some(upstream) if upstream.primary == self.primary => {}
            Some(_) => self.follow(id, self.primary),
            None => {
                let seen_since = node.reach.since.max(self.detector.promoted_at);
                if self.has_come(id, seen_since + self.config.demotion_time(), host) {
                    self.demote(id, host);
                }
            }
        }
    }

    fn demote(&mut self, node: NodeId, host: &mut impl Host) {
        self.break_streams(node);
        self.follow(node, self.primary);
        host.record(Event::Demoted { node });
        // It may be the replica that an election is waiting for.
        if self.detector.phase == Phase::AwaitingReplica {
            schedule(host.now(), RedisTask::Review, host);
        }
    }
}
