//! The servers that keep the lock: their keyspaces, replication and failover.

mod failover;
mod keys;
mod lifecycle;
mod redial;
mod replication;
mod requests;
mod sessions;

use std::collections::VecDeque;

use failover::Detector;
use lifecycle::Disk;
use redial::Redial;
use replication::{Link, Waiting};
use sessions::Line;

use super::due::{ServerDue, TopologyDue};
use super::wire::Wire;
use crate::lock::CallId;
use crate::plan::Plan;
use crate::redis::{Channels, Error, Keyspace, Reply};
use crate::scenario::{MS, Micros};
use crate::sim::node_party;
use crate::trace::{ChangedBy, Sink, Stored};

#[derive(Default)]
struct Node {
    keyspace: Keyspace,
    channels: Channels,
    clock_offset: Micros,
    /// Faults can overlap, so these count the faults in force.
    down: u32,
    paused: u32,
    /// When it last went down, and came back.
    crashed_at: Micros,
    restarted_at: Micros,
    /// By process. Empty until the node crashes.
    redials: Vec<Option<Redial>>,
    inbox: Vec<ServerDue>,
    /// Each lock key as the trace last showed it, and when its expiry will next be looked at.
    shown: Vec<(Option<Stored>, Micros)>,
    /// For each thread, its last unlock and the reply, so that a resent unlock does not count twice.
    latches: Vec<Option<(CallId, Reply)>>,
    /// `None` for a primary.
    link: Option<Link>,
    /// For each replica that left without this node knowing, when it was last heard.
    departed: Vec<Micros>,
    /// How many writes this node has made or copied.
    offset: u64,
    waiting: VecDeque<Waiting>,
    /// No reply in `waiting` needs fewer acknowledgements than this.
    fewest_awaited: u8,
    /// Since when the detector has, or has not, been able to reach this node.
    reached: Reached,
    /// When the detector is next due to look at this node.
    reviewed_at: Micros,
    disk: Option<Disk>,
}

#[derive(Clone, Copy, Default)]
struct Reached {
    lost: bool,
    since: Micros,
}

impl Node {
    /// Sets the keyspace's clock, and returns it.
    #[inline]
    fn at(&mut self, now: Micros) -> &mut Keyspace {
        self.keyspace.now_ms = (now + self.clock_offset).div_euclid(MS);
        &mut self.keyspace
    }

    fn is_running(&self) -> bool {
        self.down == 0 && self.paused == 0
    }
}

pub(super) struct Store<'p> {
    plan: &'p Plan,
    nodes: Vec<Node>,
    /// The primary as the detector knows it. A replaced one may still believe that it is.
    pub primary: usize,
    detector: Detector,
    /// When the keys of a migrating slot move, and when the migration ends.
    migration: (Micros, Micros),
    /// A consensus store's queue for each key.
    lines: Vec<Line>,
    /// Each thread's latest place in the queue of its key.
    tickets: Vec<usize>,
    leaderless: bool,
}

impl<'p> Store<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let servers = &plan.servers;
        let node = |index: usize| {
            let is_replica = servers.is_replicated() && index > 0;
            let mut node = Node {
                shown: vec![(None, Micros::MAX); plan.lock_keys],
                disk: Disk::new(plan),
                ..Node::default()
            };
            node.link = is_replica.then(|| Link::new(0, 0));
            node.keyspace.refuses_writes = is_replica.then_some(Error::ReadOnly);
            node
        };
        Store {
            plan,
            nodes: (0..servers.nodes).map(node).collect(),
            primary: 0,
            detector: Detector::default(),
            migration: (0, 0),
            lines: if servers.consensus { vec![Line::default(); plan.lock_keys] } else { Vec::new() },
            tickets: vec![0; if servers.consensus { plan.threads.len() } else { 0 }],
            leaderless: false,
        }
    }

    #[inline]
    pub fn deliver(&mut self, node: usize, due: &ServerDue, wire: &mut Wire<impl Sink>) {
        if self.nodes[node].paused > 0 && self.nodes[node].down == 0 {
            return self.nodes[node].inbox.push(*due);
        }
        match *due {
            ServerDue::Request(ref envelope) if wire.now < self.migration.1 => {
                self.serve_migrating(node, envelope, wire)
            }
            ServerDue::Request(ref envelope) | ServerDue::Redirected(ref envelope) => {
                self.serve(node, envelope, wire)
            }
            _ if self.nodes[node].down > 0 => {}
            ServerDue::Replicate { offset, epoch } => self.on_replicate(node, offset, epoch, wire),
            ServerDue::Ack { replica, offset, epoch } => {
                self.on_ack(node, replica.into(), offset, epoch, wire)
            }
            ServerDue::WaitOver => self.answer_waits(node, wire),
            ServerDue::Operator(fault) => {
                if let Some(command) =
                    self.plan.faults[usize::from(fault)].command.as_ref().filter(|it| it.is_write())
                {
                    wire.charge(self.plan.names.key_count());
                    self.nodes[node].keyspace.refuses_writes = self.write_refusal(node, wire.now);
                    command.run(self.nodes[node].at(wire.now), &self.plan.names);
                    self.settle(node, ChangedBy::Operator, wire);
                }
            }
        }
    }

    pub fn on_topology(&mut self, due: TopologyDue, wire: &mut Wire<impl Sink>) {
        match due {
            TopologyDue::Expiry { node, key } => self.on_expiry(node.into(), key, wire),
            TopologyDue::Review => self.review(wire),
            TopologyDue::Promote { to, fault } => self.on_election_over(to.map(usize::from), fault, wire),
            TopologyDue::Discover { process } => self.on_discover(process.into(), wire),
        }
    }

    /// Whether no lock key is left where a client could meet it.
    pub fn is_clear(&self) -> bool {
        let serving = &self.nodes[self.primary..self.primary + self.plan.servers.voters()];
        serving.iter().all(|node| node.shown.iter().all(|(lock, _)| lock.is_none()))
    }

    pub fn snapshot(&mut self, node: usize, now: Micros) -> Option<Keyspace> {
        let refusal = self.write_refusal(node, now);
        let node = Some(&mut self.nodes[node]).filter(|node| node.down == 0)?;
        node.keyspace.refuses_writes = refusal;
        Some(node.at(now).clone())
    }

    pub fn disconnect(&mut self, process: usize) {
        for node in &mut self.nodes {
            if let Some(Some(redial)) = node.redials.get_mut(process) {
                redial.waiting.clear();
            }
            for sibling in self.plan.thread_range(process) {
                node.channels.unsubscribe(self.plan.hold(sibling).key, sibling as u32);
            }
        }
    }
}

fn can_talk(a: usize, b: usize, wire: &Wire<impl Sink>) -> bool {
    !wire.network.is_cut(node_party(a), node_party(b))
}
