//! Starts the plan's topology, with every node and sentinel behind a proxy.

use std::path::Path;
use std::sync::{Arc, Mutex};

use leaseline::plan::Plan;
use leaseline::redis::Answer;
use leaseline::scenario::{FaultKind, MS, Persistence, Topology};
use leaseline::server::Servers;
use leaseline::trace::Party;

use super::proxy::{Network, Proxy};
use crate::Result;
use crate::resp::Connection;
use crate::system::{Process, Server, eventually, free_port};

pub struct Running {
    // The proxy goes first, so that a crash delivers nothing more.
    _proxy: Proxy,
    pub process: Process,
    /// The harness's own, which does not go through the proxy.
    pub connection: Connection,
    pub is_paused: bool,
}

pub struct Node {
    /// The proxy's port: the only one that others know.
    pub front: u16,
    party: Party,
    server: Server,
    pub running: Mutex<Option<Running>>,
}

impl Node {
    pub fn start(&self, network: &Arc<Network>) -> Result<()> {
        let arguments: &[&str] = if self.party == Party::Detector { &["--sentinel"] } else { &[] };
        let (process, connection) = self.server.start(arguments)?;
        let _proxy = Proxy::open(network, self.front, self.party, self.server.port)?;
        *self.running.lock().unwrap() = Some(Running { _proxy, process, connection, is_paused: false });
        Ok(())
    }

    pub fn reconnect(&self) -> Result<()> {
        if let Some(running) = self.running.lock().unwrap().as_mut() {
            running.connection = Connection::open(self.server.port)?;
        }
        Ok(())
    }

    pub fn ask(&self, line: &str) -> Result<Answer> {
        self.running.lock().unwrap().as_mut().ok_or("the node is down")?.connection.ask(line)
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
    /// `r1`, `r2` and so on.
    pub nodes: Vec<Node>,
    /// Three sentinels, or the two other shards of a cluster.
    detectors: Vec<Node>,
}

impl Site {
    pub fn start(network: &Arc<Network>, series: &str, folder: &Path) -> Result<Self> {
        let plan = &network.plan;
        let launch = |name: String, party, settings: &dyn Fn(u16) -> String| -> Result<Node> {
            let front = free_port();
            let server = Server::new(series, folder.join(name), &settings(front))?;
            let node = Node { front, party, server, running: Mutex::default() };
            let greeting = match party {
                Party::Detector => "\r\nsentinel-".into(),
                _ => format!("listening-port\r\n$5\r\n{front}"),
            };
            network.greetings.lock().unwrap().push((greeting, party));
            node.start(network).map(|()| node)
        };
        let mut site = Site { nodes: Vec::new(), detectors: Vec::new() };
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
                site.await_replicas()?;
                for index in 1..=3 {
                    let settings = |front| sentinel_settings(plan, primary, front);
                    site.detectors.push(launch(format!("sentinel{index}"), Party::Detector, &settings)?);
                }
                site.await_sentinels()?;
            }
            Topology::Cluster => {
                for index in plan.servers.nodes..plan.servers.nodes + 2 {
                    let settings = |front| node_settings(plan, index, front);
                    site.detectors.push(launch(
                        format!("shard{index}"),
                        Party::Node(index.into()),
                        &settings,
                    )?);
                }
                site.form_cluster()?;
            }
            Topology::Single | Topology::Independent => {}
        }
        Ok(site)
    }

    /// The ports that a client is configured with.
    pub fn entrances(&self, topology: Topology) -> Vec<u16> {
        let nodes = if topology == Topology::Sentinel { &self.detectors } else { &self.nodes };
        nodes.iter().map(|node| node.front).collect()
    }

    /// A replica is online before its stream starts, so only an acknowledged write shows that it is ready.
    fn await_replicas(&self) -> Result<()> {
        let replicas = self.nodes.len() - 1;
        self.nodes[0].await_answer("INFO replication", "state=online", replicas)?;
        eventually("writing to the primary", || self.nodes[0].ask("SET ready 1"))?;
        self.nodes[0].await_answer(&format!("WAIT {replicas} 100"), &format!(" {replicas}"), 1)
    }

    fn await_sentinels(&self) -> Result<()> {
        self.detectors.iter().try_for_each(|sentinel| {
            sentinel.await_answer("SENTINEL SENTINELS primary", "\"sentinel\"", self.detectors.len() - 1)?;
            sentinel.await_answer("SENTINEL REPLICAS primary", "\"ok\"", self.nodes.len() - 1)
        })
    }

    /// `r1` has all slots but two, so the lock is its own. The other shards are there to vote.
    fn form_cluster(&self) -> Result<()> {
        let (primary, everyone) = (&self.nodes[0], || self.nodes.iter().chain(&self.detectors));
        for (node, epoch) in everyone().zip(1..) {
            node.ask(&format!("CLUSTER SET-CONFIG-EPOCH {epoch}"))?;
        }
        primary.ask("CLUSTER ADDSLOTSRANGE 2 16383")?;
        for (slot, shard) in self.detectors.iter().enumerate() {
            shard.ask(&format!("CLUSTER ADDSLOTS {slot}"))?;
        }
        for (index, node) in everyone().enumerate() {
            for earlier in everyone().take(index) {
                node.ask(&format!("CLUSTER MEET 127.0.0.1 {} {}", earlier.front, bus_port(earlier)?))?;
            }
        }
        let id = primary.ask("CLUSTER MYID")?.to_string().replace('"', "");
        for replica in &self.nodes[1..] {
            eventually("joining the cluster", || replica.ask(&format!("CLUSTER REPLICATE {id}")))?;
        }
        for node in everyone() {
            node.await_answer("CLUSTER NODES", "slave", self.nodes.len() - 1)?;
            node.await_answer("CLUSTER INFO", "cluster_state:ok", 1)?;
        }
        self.await_replicas()?;
        // Clients read the replicas from here, and Redis lists only those that it knows to have data.
        everyone().try_for_each(|node| node.await_answer("CLUSTER SLOTS", "127.0.0.1", everyone().count()))
    }
}

fn bus_port(node: &Node) -> Result<String> {
    match node.ask("CONFIG GET cluster-port")? {
        Answer::Array(pair) => Ok(pair[1].to_string().replace('"', "")),
        other => Err(other.to_string().into()),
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
