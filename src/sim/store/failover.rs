//! The failure detector: it notices a lost primary, promotes a replica, and brings the rest into line.

use super::{Reached, Store};
use crate::scenario::{Micros, Topology};
use crate::sim::due::{Due, TopologyDue};
use crate::sim::turns::Rank;
use crate::sim::wire::Wire;
use crate::sim::{node_party, process_party};
use crate::trace::{ChangedBy, Event, FaultId, Party, Sink};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Watching,
    Electing,
    /// The election is over, and no replica can take over yet.
    Stranded {
        fault: Option<u16>,
    },
}

#[derive(Default)]
pub(super) struct Detector {
    phase: Phase,
    /// How many faults keep it from running, and since when none has.
    out: u32,
    running_since: Micros,
    promoted_at: Micros,
    /// Numbers the replicas' connections.
    pub epochs: u32,
}

impl Store<'_> {
    /// A `failover` fault takes the place of detection. False if a failover is already under way.
    pub fn begin_failover(&mut self) -> bool {
        let is_free = self.detector.phase == Phase::Watching;
        if is_free {
            self.detector.phase = Phase::Electing;
        }
        is_free
    }

    pub fn set_detector_out(&mut self, out: bool, wire: &mut Wire<impl Sink>) {
        self.detector.out = if out { self.detector.out + 1 } else { self.detector.out - 1 };
        self.detector.running_since = wire.now;
        self.review(wire);
    }

    /// Looks at the whole topology again. Anything that changes who can reach whom calls this.
    pub fn review(&mut self, wire: &mut Wire<impl Sink>) {
        if !self.plan.servers.is_replicated() {
            return;
        }
        wire.charge(self.plan.party_count() * (1 + wire.network.disruptions()));
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let lost =
                !node.is_running() || wire.network.is_silent(Party::Detector, node_party(index), wire.now);
            if lost != node.reached.lost {
                node.reached = Reached { lost, since: wire.now };
            }
        }
        if self.detector.out == 0 {
            self.watch_primary(wire);
            (0..self.nodes.len()).for_each(|node| self.bring_into_line(node, wire));
            self.tell_clients(wire);
        }
        if self.plan.servers.consensus {
            self.review_leader(wire);
        } else {
            (0..self.nodes.len()).for_each(|replica| self.review_link(replica, wire));
        }
    }

    /// Whether the node's deadline has come. If not, there is one review at the deadline, however often this asks.
    fn has_come(&mut self, node: usize, deadline: Micros, wire: &mut Wire<impl Sink>) -> bool {
        if deadline > wire.now && std::mem::replace(&mut self.nodes[node].reviewed_at, deadline) != deadline {
            wire.queue.schedule(deadline, Rank::Fault, Due::Topology(TopologyDue::Review));
        }
        deadline <= wire.now
    }

    fn watch_primary(&mut self, wire: &mut Wire<impl Sink>) {
        let Reached { lost, since } = self.nodes[self.primary].reached;
        let since = since.max(self.detector.running_since).max(self.detector.promoted_at);
        let (phase, deadline) = (self.detector.phase, since + self.plan.servers.down_after);
        match phase {
            Phase::Watching if lost && self.has_come(self.primary, deadline, wire) => {
                self.detector.phase = Phase::Electing;
                let promote = TopologyDue::Promote { to: None, fault: None };
                let election =
                    wire.elections.pick(self.plan.servers.election(self.nodes[self.primary].down > 0));
                wire.queue.schedule(wire.now + election, Rank::Fault, Due::Topology(promote));
            }
            Phase::Stranded { fault } if lost => self.promote(None, fault, wire),
            Phase::Stranded { .. } => self.detector.phase = Phase::Watching,
            _ => {}
        }
    }

    pub(super) fn on_election_over(
        &mut self,
        to: Option<usize>,
        fault: Option<u16>,
        wire: &mut Wire<impl Sink>,
    ) {
        self.promote(to, fault, wire);
        self.review(wire);
    }

    /// Takes the replica that the fault names if it is up, and else the reachable one that has the most.
    fn promote(&mut self, wanted: Option<usize>, fault: Option<u16>, wire: &mut Wire<impl Sink>) {
        let is_replica = |&index: &usize| self.nodes[index].link.is_some() && self.nodes[index].down == 0;
        let can_lead = |&index: &usize| {
            !self.nodes[index].reached.lost
                && (!self.plan.servers.consensus || self.has_majority(index, wire))
        };
        let best = (0..self.nodes.len())
            .rev()
            .filter(is_replica)
            .filter(can_lead)
            .max_by_key(|&index| self.nodes[index].offset);
        let Some(new) = wanted.filter(is_replica).or(best) else {
            self.detector.phase = Phase::Stranded { fault };
            return;
        };
        let old = std::mem::replace(&mut self.primary, new);
        (self.detector.phase, self.detector.promoted_at) = (Phase::Watching, wire.now);
        self.leave_primary(new);
        self.nodes[new].keyspace.refuses_writes = None;
        if self.plan.servers.consensus {
            self.nodes[new].keyspace = std::mem::take(&mut self.nodes[old].keyspace);
            self.restart_sessions(wire);
        }
        wire.record(Event::Promoted { node: new.into() });
        if let Some(fault) = fault {
            wire.record(Event::FaultEnded { fault: FaultId::from_raw(fault), on: Some(node_party(old)) });
        }
        if self.plan.servers.consensus {
            self.show_all(old, ChangedBy::Replication, wire);
        }
    }

    /// Points a reachable node at the current primary. A replaced primary is given time first.
    fn bring_into_line(&mut self, index: usize, wire: &mut Wire<impl Sink>) {
        let node = &self.nodes[index];
        if index == self.primary || node.reached.lost {
            return;
        }
        match &node.link {
            Some(link) if link.source == self.primary => {}
            Some(_) => self.follow(index, self.primary),
            None => {
                let seen_since = node.reached.since.max(self.detector.promoted_at);
                if self.has_come(index, seen_since + self.plan.servers.demotion_time(), wire) {
                    self.break_links(index);
                    self.follow(index, self.primary);
                    wire.record(Event::Demoted { node: index.into() });
                    // It may be the replica that an election is waiting for.
                    if matches!(self.detector.phase, Phase::Stranded { .. }) {
                        wire.queue.schedule(wire.now, Rank::Fault, Due::Topology(TopologyDue::Review));
                    }
                }
            }
        }
    }

    fn tell_clients(&mut self, wire: &mut Wire<impl Sink>) {
        for process in 0..wire.outlooks.len() {
            if usize::from(wire.outlooks[process].view.primary) != self.primary && self.informs(process, wire)
            {
                let discover = TopologyDue::Discover { process: process as u16 };
                wire.queue.schedule(
                    wire.now + wire.outlooks[process].discovery,
                    Rank::Expiry,
                    Due::Topology(discover),
                );
            }
        }
    }

    fn informs(&self, process: usize, wire: &Wire<impl Sink>) -> bool {
        self.detector.out == 0 && !wire.network.is_silent(Party::Detector, process_party(process), wire.now)
    }

    /// A client that has moved on closes its connections to the old primary, and what it had asked there times out.
    pub(super) fn has_hung_up(&self, process: usize, node: usize, wire: &Wire<impl Sink>) -> bool {
        usize::from(wire.outlooks[process].view.primary) != node
            && self.nodes[node].down == 0
            && !self.plan.servers.consensus
            && self.plan.library_of(process.into(), wire.now).timeout.is_some()
    }

    /// The client switches to the current primary, and subscribes there to what it listened to.
    pub(super) fn on_discover(&mut self, process: usize, wire: &mut Wire<impl Sink>) {
        if !self.informs(process, wire) {
            return;
        }
        let old =
            usize::from(std::mem::replace(&mut wire.outlooks[process].view.primary, self.primary as u8));
        // To a Cluster's client, the new primary is a new shard, with replicas yet to be counted.
        if self.plan.servers.topology == Topology::Cluster {
            wire.outlooks[process].view.replicas = None;
        }
        for sibling in self.plan.thread_range(process) {
            let key = self.plan.hold(sibling).key;
            if self.nodes[old].channels.unsubscribe(key, sibling as u32) {
                self.nodes[self.primary].channels.subscribe(key, sibling as u32);
            }
        }
    }
}
