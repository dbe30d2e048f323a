//! ZooKeeper, with the timing of its sample configuration.

use std::path::Path;
use std::process::Command;

use super::{Ports, Product, exchange};
use crate::Result;
use crate::system::{CURATOR, java};

const SETTINGS: &str = "\
tickTime=2000
initLimit=10
syncLimit=5
dataDir=./data
clientPortAddress=127.0.0.1
admin.enableServer=false
4lw.commands.whitelist=dump
forceSync=no
preAllocSize=1024
";

pub struct ZooKeeper;

impl Product for ZooKeeper {
    fn command(&self, member: usize, ports: &[Ports], folder: &Path) -> Result<Command> {
        let mut settings = format!("{SETTINGS}clientPort={}\n", ports[member].client);
        for (id, Ports { peer, election, .. }) in (1..).zip(ports) {
            settings += &format!("server.{id}=127.0.0.1:{peer}:{election}\n");
        }
        std::fs::write(folder.join("zoo.cfg"), settings)?;
        std::fs::create_dir_all(folder.join("data"))?;
        std::fs::write(folder.join("data/myid"), (member + 1).to_string())?;
        let mut command = java(CURATOR)?;
        command.arg("-Dorg.slf4j.simpleLogger.showDateTime=true");
        // Each of the watcher's questions would be a line.
        command.arg("-Dorg.slf4j.simpleLogger.log.org.apache.zookeeper.server.NIOServerCnxn=warn");
        command.args([
            "-Dzookeeper.jmx.log4j.disable=true",
            "org.apache.zookeeper.server.quorum.QuorumPeerMain",
        ]);
        command.arg("./zoo.cfg");
        Ok(command)
    }

    fn leads_after(&self, line: &str) -> Option<bool> {
        line.split_once("Peer state changed: ").map(|(_, state)| state == "leading - broadcast")
    }

    /// The driver names a contender's node `…@OWNER@lock-SEQUENCE`.
    fn owner(&self, port: u16, key: &str) -> Result<Option<String>> {
        let dump = exchange(port, "dump")?;
        let (_, ephemerals) = dump.split_once("ephemeral nodes dump:").ok_or("it is not serving")?;
        let folder = format!("\t/{key}/");
        let contenders = ephemerals.lines().filter_map(|line| {
            let (_, name) = line.strip_prefix(&folder)?.split_once('@')?;
            name.rsplit_once("@lock-")
        });
        Ok(contenders.min_by_key(|&(_, sequence)| sequence).map(|(owner, _)| owner.into()))
    }
}
