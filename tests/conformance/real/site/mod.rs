//! Starts the plan's topology, with every node and sentinel behind a proxy.

pub mod cluster;
mod ledgers;
mod watcher;

use std::path::Path;
use std::sync::{Arc, Mutex};

use leaseline::plan::{Plan, PlannedFault};
use leaseline::redis::Answer;
use leaseline::scenario::{FaultKind, MS, Persistence, Topology};
use leaseline::server::Servers;
use leaseline::trace::{NodeId, Party, ProcessId};

use super::clock::WallClock;
use super::deployment::{Deployment, Effect, Phase};
use super::owners::Owners;
use super::proxy::{Fronts, Network, Proxy};
use crate::Result;
use crate::resp::{Connection, words};
use crate::system::{Process, Server, eventually, free_port};

struct Running {
    // The proxies go first, so that a crash delivers nothing more.
    _proxies: Vec<Proxy>,
    process: Process,
    /// The harness's own, which does not go through a proxy.
    connection: Connection,
    is_paused: bool,
}

struct Node {
    /// The proxy's port that the node announces to other servers.
    front: u16,
    fronts: Fronts,
    party: Party,
    server: Server,
    clock: WallClock,
    running: Mutex<Option<Running>>,
}

impl Node {
    fn start(&self, network: &Arc<Network>) -> Result<()> {
        let mut command = self.server.command();
        command.args((self.party == Party::Detector).then_some("--sentinel"));
        self.clock.install(&mut command)?;
        let (process, connection) = self.server.start(command)?;
        let _proxies = self.fronts.open(network, self.party, self.server.port)?;
        *self.running.lock().unwrap() = Some(Running { _proxies, process, connection, is_paused: false });
        Ok(())
    }

    fn with_connection<T>(&self, act: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        act(&mut self.running.lock().unwrap().as_mut().ok_or("the node is down")?.connection)
    }

    fn reconnect(&self) -> Result<()> {
        if let Some(running) = self.running.lock().unwrap().as_mut() {
            running.connection = Connection::open(self.server.port)?;
        }
        Ok(())
    }

    fn ask(&self, line: &str) -> Result<Answer> {
        self.with_connection(|connection| connection.ask(line))
    }

    /// Sends commands together, whatever they answer.
    fn run(&self, lines: &[&str]) -> Result<()> {
        let commands: Vec<_> = lines.iter().copied().map(words).collect();
        self.with_connection(|connection| connection.pipeline(&commands)).map(drop)
    }

    /// A replica is online before its stream starts, so only an acknowledged write shows that it is ready.
    fn await_replicas(&self, replicas: usize, key: &str) -> Result<()> {
        self.await_answer("INFO replication", "state=online", replicas)?;
        eventually("writing to the primary", || self.ask(&format!("SET {key} 1")))?;
        self.await_answer(&format!("WAIT {replicas} 100"), &format!(" {replicas}"), 1)
    }

    /// Waits until the answer has this text so many times.
    fn await_answer(&self, line: &str, text: &str, times: usize) -> Result<()> {
        eventually(line, || {
            let answer = self.ask(line)?.to_string();
            if answer.matches(text).count() == times { Ok(()) } else { Err(answer.into()) }
        })
    }
}

pub struct Site {
    network: Arc<Network>,
    /// `r1`, `r2` and so on.
    nodes: Vec<Node>,
    /// Three sentinels, or the two other shards of a cluster.
    detectors: Vec<Node>,
    /// If a slot is going to migrate, the shard that gets it has as many replicas as `r1`.
    heir_replicas: Vec<Node>,
    seen: Vec<Mutex<watcher::Seen>>,
}

impl Site {
    pub fn start(network: &Arc<Network>, series: &str, folder: &Path) -> Result<Self> {
        let plan = &network.plan;
        let launch = |name: String, party, settings: &dyn Fn(u16) -> String| -> Result<Node> {
            let front = free_port();
            let server = Server::new(series, folder.join(name), &settings(front))?;
            let fronts = if plan.servers.is_replicated() {
                Fronts::Shared(front)
            } else {
                Fronts::for_each_process(plan)
            };
            let clock = WallClock::new(plan, party, folder)?;
            let node = Node { front, fronts, party, server, clock, running: Mutex::default() };
            let greeting = match party {
                Party::Detector => "\r\nsentinel-".into(),
                _ => format!("listening-port\r\n$5\r\n{front}"),
            };
            network.greetings.lock().unwrap().push((greeting, party));
            node.start(network).map(|()| node)
        };
        let mut site = Site {
            network: network.clone(),
            nodes: Vec::new(),
            detectors: Vec::new(),
            heir_replicas: Vec::new(),
            seen: (0..plan.servers.nodes)
                .map(|node| Mutex::new(watcher::Seen::new(plan, node == 0)))
                .collect(),
        };
        for index in 0..plan.servers.nodes {
            let party = Party::Node(index.into());
            site.nodes
                .push(launch(plan.party_name(party), party, &|front| node_settings(plan, index, front))?);
        }
        let primary = site.nodes[0].front;
        match plan.servers.topology {
            Topology::Sentinel => {
                for replica in &site.nodes[1..] {
                    replica.ask(&format!("REPLICAOF 127.0.0.1 {primary}"))?;
                    replica.ask("CONFIG REWRITE")?;
                }
                site.nodes[0].await_replicas(site.nodes.len() - 1, "ready")?;
                for index in 1..=3 {
                    let settings = |front| sentinel_settings(plan, primary, front);
                    site.detectors.push(launch(format!("sentinel{index}"), Party::Detector, &settings)?);
                }
                site.await_sentinels()?;
            }
            Topology::Cluster => {
                let launch_shard = |name, shard: usize| {
                    let index = plan.servers.nodes + shard;
                    launch(name, Party::Node(index.into()), &|front| node_settings(plan, index, front))
                };
                for shard in 0..2 {
                    site.detectors.push(launch_shard(format!("shard{shard}"), shard)?);
                }
                for replica in (1..plan.servers.nodes).filter(|_| cluster::migrates(plan)) {
                    site.heir_replicas.push(launch_shard(format!("shard0-replica{replica}"), 0)?);
                }
                site.form_cluster()?;
            }
            Topology::Single | Topology::Independent => {}
        }
        Ok(site)
    }

    fn await_sentinels(&self) -> Result<()> {
        self.detectors.iter().try_for_each(|sentinel| {
            sentinel.await_answer("SENTINEL SENTINELS primary", "\"sentinel\"", self.detectors.len() - 1)?;
            sentinel.await_answer("SENTINEL REPLICAS primary", "\"ok\"", self.nodes.len() - 1)
        })
    }
}

impl Deployment for Site {
    fn entrances(&self, process: ProcessId) -> Vec<u16> {
        let is_sentinel = self.network.plan.servers.topology == Topology::Sentinel;
        let nodes = if is_sentinel { &self.detectors } else { &self.nodes };
        nodes.iter().map(|node| node.fronts.port_for(process)).collect()
    }

    fn look(&self, owners: &Owners) -> Result<()> {
        self.record_changes(owners)
    }

    fn look_after_call(&self, owners: &Owners, effect: Option<Effect>) -> Result<()> {
        if let Some(effect) = effect {
            self.note_permit(effect);
        }
        self.look(owners)
    }

    fn report_live_watchdogs(&self, owners: &Owners) {
        self.record_live_watchdogs(owners);
        self.record_sleepers(owners);
    }

    fn kill(&self, node: NodeId) -> Result<()> {
        self.nodes[node.index()].running.lock().unwrap().take().map(drop).ok_or("the node is down".into())
    }

    fn restart(&self, node: NodeId) -> Result<()> {
        self.nodes[node.index()].start(&self.network)
    }

    fn set_paused(&self, node: NodeId, is_paused: bool) -> Result<()> {
        let mut slot = self.nodes[node.index()].running.lock().unwrap();
        let running = slot.as_mut().ok_or("the node is down")?;
        running.is_paused = is_paused;
        running.process.set_paused(is_paused)
    }

    fn operate(&self, fault: &PlannedFault, node: NodeId, phase: Phase) -> Result<()> {
        let node = &self.nodes[node.index()];
        match fault.kind {
            FaultKind::MigrateSlot => self.migrate(phase),
            FaultKind::ClockJump => node.clock.jump(fault.by),
            // The ping finds no room, and Redis evicts every key that has a TTL.
            FaultKind::Evict => node.run(&[
                "CONFIG SET maxmemory-policy volatile-ttl maxmemory 1",
                "PING",
                "CONFIG SET maxmemory 0",
            ]),
            _ => node.run(fault.run.as_deref().as_slice()),
        }
    }
}

fn node_settings(plan: &Plan, index: usize, front: u16) -> String {
    let Servers { persistence, min_replicas, max_lag, down_after, .. } = plan.servers;
    let mut settings = format!(
        "replica-announce-ip 127.0.0.1\nreplica-announce-port {front}\nrepl-diskless-sync-delay 0\n\
         min-replicas-to-write {min_replicas}\nmin-replicas-max-lag {}\n",
        max_lag / 1000 / MS
    );
    if persistence != Persistence::None {
        settings += &format!("appendonly yes\nappendfsync {}\n", persistence.word());
    }
    if plan.faults.iter().any(|fault| fault.to.is_some_and(|to| to != index)) {
        settings += "replica-priority 0\ncluster-replica-no-failover yes\n";
    }
    if plan.servers.topology == Topology::Cluster {
        settings += &format!(
            "cluster-enabled yes\ncluster-allow-replica-migration no\n\
             cluster-node-timeout {}\ncluster-announce-ip 127.0.0.1\n\
             cluster-announce-port {front}\ncluster-port {bus}\ncluster-announce-bus-port {bus}\n",
            down_after / MS,
            bus = free_port()
        );
    }
    settings
}

/// Sentinel decides for itself, so a failover's `for` is played as the detection time that leads to it.
fn sentinel_settings(plan: &Plan, primary: u16, front: u16) -> String {
    let failover = plan.faults.iter().find(|fault| fault.kind == FaultKind::Failover);
    let lasts = failover.and_then(|fault| fault.lasts);
    let down_after = lasts.map_or(plan.servers.down_after, |lasts| lasts.low - Servers::ELECTION);
    format!(
        "sentinel monitor primary 127.0.0.1 {primary} 2\nsentinel down-after-milliseconds primary {}\n\
         sentinel announce-ip 127.0.0.1\nsentinel announce-port {front}\n",
        down_after / MS
    )
}
