//! Redis nodes: alone, independent of each other, or a primary with its replicas.

mod disk;
mod failover;
mod keys;
mod migration;
mod node;
mod replication;
mod requests;
mod seats;
mod wait;

use index_vec::IndexVec;

use super::health::Health;
use super::{Envelope, Host, Inbound, Outbound, Servers, Task, WaitFor};
use crate::net::ConnectionId;
use crate::random::Chance;
use crate::redis::{Command, Key, Keyspace, Names};
use crate::scenario::{Micros, Persistence};
use crate::trace::{ChangedBy, Ids, NodeId};
use failover::Detector;
use migration::Migration;
use node::{Node, NodeInput, WatchedLock};
use replication::Progress;

#[derive(Clone, Debug)]
pub enum RedisTask {
    /// A key may have reached its deadline.
    Expire { node: NodeId, key: Key },
    /// Some deadline of the detector or of a replica has come.
    Review,
    /// The election is over.
    Promote,
    /// The primary's stream reaches a replica.
    Replicate(Progress),
    /// A replica's acknowledgement reaches its primary.
    Acknowledge { primary: NodeId, progress: Progress },
    /// A `WAIT` on this node may have run out.
    WaitOver(NodeId),
    /// A request comes back from an `ASK` redirect.
    Redirected(Box<(NodeId, ConnectionId, Envelope)>),
}

#[derive(Clone)]
pub struct RedisServers<'p> {
    config: &'p Servers,
    names: &'p Names,
    lock_keys: usize,
    nodes: IndexVec<NodeId, Node<'p>>,
    /// The primary as the detector knows it.
    primary: NodeId,
    detector: Detector,
    migration: Migration,
    /// How many connections replicas have made.
    replica_connections: u32,
    /// When replicas try to reconnect, and when they report to `WAITAOF`.
    replica_chance: Chance,
    /// The latest `fsync` that a `WAITAOF` has needed.
    replicas_sync_at: Option<Micros>,
}

impl<'p> RedisServers<'p> {
    pub(super) fn new(config: &'p Servers, names: &'p Names, lock_keys: usize, chance: Chance) -> Self {
        let node = |id: NodeId| Node::new(config, lock_keys, config.is_replicated() && id != NodeId::FIRST);
        RedisServers {
            config,
            names,
            lock_keys,
            nodes: Ids::up_to(config.nodes).iter().map(node).collect(),
            primary: NodeId::FIRST,
            replica_chance: chance.branch("replicas"),
            replicas_sync_at: None,
            detector: Detector::new(chance),
            migration: Migration::default(),
            replica_connections: 0,
        }
    }

    pub(super) fn primary(&self) -> NodeId {
        self.primary
    }

    #[inline]
    pub(super) fn health(&self, node: NodeId) -> &Health {
        &self.nodes[node].health
    }

    #[cfg_attr(for_speed, inline(always))]
    pub(super) fn receive(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        packet: &Inbound,
        host: &mut impl Host,
    ) {
        // A node that wakes up reads in the order of arrival, so it still counts the replicas that left later.
        if let Inbound::Request(envelope) = packet
            && envelope.wait_for == WaitFor::Uncounted
        {
            let count = self.count_replicas(node, envelope, host.now());
            return self.deliver(node, NodeInput::Counted(from, count), host);
        }
        if !self.nodes[node].health.is_running() {
            return self.deliver(node, NodeInput::Packet(from, *packet), host);
        }
        match packet {
            Inbound::Hello => _ = host.reply(from, Outbound::Welcome),
            Inbound::HangUp => {}
            Inbound::Request(envelope) if self.migration.is_open(host.now()) => {
                self.serve_migrating(node, from, envelope, host)
            }
            Inbound::Request(envelope) => self.serve(node, from, envelope, host),
        }
    }

    pub(super) fn perform(&mut self, task: RedisTask, host: &mut impl Host) {
        match task {
            RedisTask::Expire { node, key } => self.on_expiry(node, key, host),
            RedisTask::Review => self.review(host),
            RedisTask::Promote => self.on_election_over(host),
            RedisTask::Replicate(progress) => {
                self.deliver(progress.replica, NodeInput::Stream(progress), host)
            }
            RedisTask::Acknowledge { primary, progress } => {
                self.deliver(primary, NodeInput::Acknowledgement(progress), host)
            }
            RedisTask::WaitOver(node) => self.deliver(node, NodeInput::WaitOver, host),
            RedisTask::Redirected(request) => {
                let (node, from, envelope) = *request;
                self.deliver(node, NodeInput::Redirected(from, envelope), host);
            }
        }
    }

    /// A paused node keeps it for later, and one that is down loses it.
    #[inline(never)]
    fn deliver(&mut self, node: NodeId, input: NodeInput<'p>, host: &mut impl Host) {
        let health = &self.nodes[node].health;
        match input {
            _ if health.is_down() => {}
            _ if !health.is_running() => self.nodes[node].inbox.push(input),
            NodeInput::Packet(from, packet) => self.receive(node, from, &packet, host),
            NodeInput::Redirected(from, envelope) => self.serve(node, from, &envelope, host),
            NodeInput::Counted(from, count) => _ = host.reply(from, Outbound::Reply(count)),
            NodeInput::Stream(progress) => self.apply_stream(progress, host),
            NodeInput::Acknowledgement(progress) => self.on_acknowledgement(node, progress, host),
            NodeInput::WaitOver => self.answer_waits(node, host),
            NodeInput::Operator(command) => {
                host.charge(self.names.key_count());
                self.nodes[node].keyspace.refuses_writes = self.write_refusal(node, host.now());
                command.run(self.nodes[node].keyspace_at(host.now()), self.names);
                self.settle(node, ChangedBy::Operator, host);
            }
        }
    }

    /// An operator runs a command on a node.
    pub fn run_command(&mut self, node: NodeId, command: &'p Command, host: &mut impl Host) {
        if command.is_write() {
            self.deliver(node, NodeInput::Operator(command), host);
        }
    }

    pub(super) fn pause(&mut self, node: NodeId, host: &mut impl Host) {
        self.nodes[node].health.pause();
        self.review(host);
    }

    pub(super) fn resume(&mut self, node: NodeId, host: &mut impl Host) {
        self.nodes[node].health.resume();
        self.review(host);
        for input in std::mem::take(&mut self.nodes[node].inbox) {
            self.deliver(node, input, host);
        }
    }

    /// The node keeps its last contents until it restarts.
    pub(super) fn crash(&mut self, id: NodeId, power_loss: bool, host: &mut impl Host) {
        let node = &mut self.nodes[id];
        node.health.crash(host.now());
        node.inbox.clear();
        node.waits.clear();
        node.channels.clear();
        if let Some(disk) = node.disk.as_mut().filter(|_| power_loss) {
            disk.lose_power(host.now());
        }
        self.break_streams(id);
        self.review(host);
    }

    pub(super) fn restart(&mut self, id: NodeId, host: &mut impl Host) {
        let node = &mut self.nodes[id];
        node.health.restart();
        if node.health.is_down() {
            return;
        }
        let after_loss = match self.config.persistence {
            Persistence::None => Some(Keyspace::default()),
            Persistence::EverySecond => node.disk.as_mut().and_then(|disk| disk.recover()),
            Persistence::Always => None,
        };
        if let Some(keyspace) = after_loss {
            node.load(keyspace, 0);
            node.latches.clear();
            self.show_all(id, ChangedBy::Restart, host);
        }
        self.await_replicas(id, host);
        self.await_sentinels(id, host);
        self.review(host);
    }

    pub(super) fn is_clear(&self) -> bool {
        let serving = Ids { first: self.primary, count: self.config.voters() };
        serving.iter().all(|node| self.nodes[node].locks.iter().all(WatchedLock::is_clear))
    }

    /// What a node holds now. `None` if it is down.
    pub fn keyspace(&mut self, node: NodeId, now: Micros) -> Option<Keyspace> {
        self.nodes[node].keyspace.refuses_writes = self.write_refusal(node, now);
        (!self.health(node).is_down()).then(|| self.nodes[node].keyspace_at(now).clone())
    }
}

fn schedule(at: Micros, task: RedisTask, host: &mut impl Host) {
    host.schedule(at, Task::Redis(task));
}
