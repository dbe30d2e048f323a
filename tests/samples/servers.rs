//! The Redis servers of one trial, in its topology.

use std::path::Path;

use leaseline::plan::Plan;
use leaseline::redis::Answer;
use leaseline::scenario::Topology;

use crate::Result;
use crate::resp::Connection;
use crate::system::{NEWEST_SERIES, Process, Server, eventually, free_port};

#[derive(Default)]
pub struct Servers {
    /// What the sample is given.
    pub ports: Vec<u16>,
    primaries: Vec<Connection>,
    processes: Vec<Process>,
}

fn await_text(connection: &mut Connection, command: &str, text: &str) -> Result<()> {
    eventually(command, || {
        let answer = format!("{:?}", connection.ask(command)?);
        if answer.contains(text) { Ok(()) } else { Err(answer.into()) }
    })
}

impl Servers {
    pub fn start(plan: &Plan, folder: &Path) -> Result<Servers> {
        let mut servers = Servers::default();
        match plan.servers.topology {
            Topology::Single | Topology::Independent => {
                for _ in 0..plan.servers.voters() {
                    servers.add_primary(folder, "")?;
                }
            }
            Topology::Sentinel => servers.start_sentinels(folder)?,
            Topology::Cluster => servers.start_cluster(folder)?,
        }
        Ok(servers)
    }

    fn add(&mut self, folder: &Path, settings: &str) -> Result<(u16, Connection)> {
        let server =
            Server::new(NEWEST_SERIES, folder.join(format!("redis-{}", self.processes.len())), settings)?;
        let (process, connection) = server.start(server.command())?;
        self.processes.push(process);
        Ok((server.port, connection))
    }

    fn add_primary(&mut self, folder: &Path, settings: &str) -> Result<u16> {
        let (port, connection) = self.add(folder, &format!("repl-diskless-sync-delay 0\n{settings}"))?;
        self.primaries.push(connection);
        self.ports.push(port);
        Ok(port)
    }

    /// Redisson wants at least two, which know each other.
    fn start_sentinels(&mut self, folder: &Path) -> Result<()> {
        let primary = self.add_primary(folder, "")?;
        self.add(folder, &format!("replicaof 127.0.0.1 {primary}\n"))?;
        await_text(&mut self.primaries[0], "INFO replication", "state=online")?;
        let mut sentinels = Vec::new();
        self.ports.clear();
        for name in ["sentinel-1", "sentinel-2"] {
            let watch = format!("sentinel monitor mymaster 127.0.0.1 {primary} 2\n");
            let server = Server::new(NEWEST_SERIES, folder.join(name), &watch)?;
            let mut command = server.command();
            command.arg("--sentinel");
            let (process, connection) = server.start(command)?;
            self.processes.push(process);
            self.ports.push(server.port);
            sentinels.push(connection);
        }
        sentinels.iter_mut().try_for_each(|it| await_text(it, "INFO sentinel", "slaves=1,sentinels=2"))
    }

    /// One shard, with no replica.
    fn start_cluster(&mut self, folder: &Path) -> Result<()> {
        let bus = free_port();
        self.add_primary(
            folder,
            &format!("cluster-enabled yes\ncluster-port {bus}\ncluster-announce-ip 127.0.0.1\n"),
        )?;
        self.primaries[0].ask("CLUSTER ADDSLOTSRANGE 0 16383")?;
        await_text(&mut self.primaries[0], "CLUSTER INFO", "cluster_state:ok")
    }

    /// Under Sentinel, it is the second server to start.
    pub fn freeze_replica(&self) -> Result<()> {
        self.processes[1].set_paused(true)
    }

    pub fn empty_all_but_last(&mut self) -> Result<()> {
        self.primaries.iter_mut().rev().skip(1).try_for_each(|primary| primary.ask("FLUSHALL").map(drop))
    }

    /// Each primary's answer.
    pub fn ask(&mut self, command: &[&str]) -> Result<Vec<Answer>> {
        let command = [command.iter().map(|&word| word.into()).collect()];
        let answers = self.primaries.iter_mut().map(|primary| match primary.pipeline(&command)?.remove(0) {
            Answer::Error(message) => Err(message.into()),
            answer => Ok(answer),
        });
        answers.collect()
    }

    /// How often the first primary has run a command, also inside scripts.
    pub fn calls_of(&mut self, command: &str) -> Result<i64> {
        let Answer::Bulk(counts) = self.primaries[0].ask("INFO commandstats")? else { return Ok(0) };
        let count = counts
            .split_once(&format!("cmdstat_{command}:calls="))
            .and_then(|(_, rest)| rest.split_once(','));
        Ok(count.map_or(Ok(0), |(count, _)| count.parse())?)
    }
}
