//! The members of ZooKeeper or etcd. Clients reach them through proxies, and they reach each other directly.

mod etcd;
mod watcher;
mod zookeeper;

use std::fs::File;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use leaseline::scenario::Recipe;
use leaseline::trace::{NodeId, Party, ProcessId};

use super::deployment::{Deployment, Effect};
use super::owners::Owners;
use super::proxy::{Fronts, Network, Proxy};
use crate::Result;
use crate::system::{Process, eventually, free_port};

/// A member that takes longer is starting, or has no leader.
const PATIENCE: Duration = Duration::from_millis(200);

const WARM_UP_ROUNDS: usize = 100;

/// What differs between ZooKeeper and etcd.
trait Product: Sync {
    /// The command that runs one of the members in its folder, with any files that it needs written.
    fn command(&self, member: usize, ports: &[Ports], folder: &Path) -> Result<Command>;

    /// Whether the member leads after this line of its log, if the line says.
    fn leads_after(&self, line: &str) -> Option<bool>;

    /// The first in a key's queue, by this member's own copy. An error if it is not serving.
    fn owner(&self, port: u16, key: &str) -> Result<Option<String>>;
}

#[derive(Clone, Copy)]
struct Ports {
    client: u16,
    peer: u16,
    /// Only ZooKeeper has one.
    election: u16,
}

struct Running {
    // The proxies go first, so that a crash delivers nothing more.
    proxies: Vec<Proxy>,
    process: Process,
    is_paused: bool,
    log: File,
    unread: Vec<u8>,
    leads: bool,
}

struct Member {
    /// Its place in the configuration, which is not its name in the scenario.
    number: usize,
    folder: PathBuf,
    fronts: Fronts,
    running: Mutex<Option<Running>>,
}

pub struct Ensemble {
    network: Arc<Network>,
    product: &'static dyn Product,
    ports: Vec<Ports>,
    /// `r1`, `r2` and so on.
    members: Vec<Member>,
    seen: Mutex<watcher::Seen>,
}

impl Ensemble {
    pub fn start(network: &Arc<Network>, folder: &Path) -> Result<Self> {
        let plan = &network.plan;
        let product: &dyn Product =
            if plan.servers.recipe == Recipe::Etcd { &etcd::Etcd } else { &zookeeper::ZooKeeper };
        let numbers = 0..plan.servers.nodes;
        let ports = |_| Ports { client: free_port(), peer: free_port(), election: free_port() };
        let member = |number| Member {
            number,
            folder: folder.join(format!("member{number}")),
            fronts: Fronts::for_each_process(plan),
            running: Mutex::default(),
        };
        let mut ensemble = Ensemble {
            network: network.clone(),
            product,
            ports: numbers.clone().map(ports).collect(),
            members: numbers.map(member).collect(),
            seen: Mutex::new(watcher::Seen::new(plan.servers.nodes, plan.lock_keys)),
        };
        ensemble.members.iter().try_for_each(|member| ensemble.launch(member))?;
        eventually("forming the ensemble", || {
            ensemble.nodes().try_for_each(|node| ensemble.owner(node, "ready").map(drop))
        })?;
        // A JVM answers slowly until it has compiled the code.
        for node in (0..WARM_UP_ROUNDS).flat_map(|_| ensemble.nodes()) {
            _ = ensemble.owner(node, "ready");
        }
        // Whoever won is `r1`.
        let leader = eventually("electing a leader", || {
            ensemble.nodes().find(|&node| ensemble.leads(node)).ok_or("nobody leads".into())
        })?;
        ensemble.members.rotate_left(leader.index());
        ensemble.nodes().try_for_each(|node| ensemble.open_proxies(node))?;
        Ok(ensemble)
    }

    fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.members.len()).map(NodeId::new)
    }

    fn member(&self, node: NodeId) -> &Member {
        &self.members[node.index()]
    }

    fn launch(&self, member: &Member) -> Result<()> {
        std::fs::create_dir_all(&member.folder)?;
        let path = member.folder.join("log");
        let output = File::options().create(true).append(true).open(&path)?;
        let mut log = File::open(path)?;
        // What it said before a crash no longer holds.
        std::io::copy(&mut log, &mut std::io::sink())?;
        let mut command = self.product.command(member.number, &self.ports, &member.folder)?;
        command.current_dir(&member.folder).stderr(output.try_clone()?).stdout(output);
        let process = Process(command.spawn()?);
        *member.running.lock().unwrap() = Some(Running {
            proxies: Vec::new(),
            process,
            is_paused: false,
            log,
            unread: Vec::new(),
            leads: false,
        });
        Ok(())
    }

    fn open_proxies(&self, node: NodeId) -> Result<()> {
        let member = self.member(node);
        let proxies =
            member.fronts.open(&self.network, Party::Node(node), self.ports[member.number].client)?;
        member.running.lock().unwrap().as_mut().ok_or("the member is down")?.proxies = proxies;
        Ok(())
    }

    /// By its own log, which costs a member nothing and can be read while it is paused.
    fn leads(&self, node: NodeId) -> bool {
        let mut slot = self.member(node).running.lock().unwrap();
        let Some(running) = slot.as_mut() else { return false };
        _ = running.log.read_to_end(&mut running.unread);
        let whole_lines = running.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let lines: Vec<_> = running.unread.drain(..whole_lines).collect();
        let latest =
            String::from_utf8_lossy(&lines).lines().rev().find_map(|line| self.product.leads_after(line));
        running.leads = latest.unwrap_or(running.leads);
        running.leads
    }

    /// An error if the member is down, paused or not serving.
    fn owner(&self, node: NodeId, key: &str) -> Result<Option<String>> {
        let member = self.member(node);
        let slot = member.running.lock().unwrap();
        slot.as_ref().filter(|running| !running.is_paused).ok_or("the member is not running")?;
        self.product.owner(self.ports[member.number].client, key)
    }
}

impl Deployment for Ensemble {
    fn entrances(&self, process: ProcessId) -> Vec<u16> {
        self.members.iter().map(|member| member.fronts.port_for(process)).collect()
    }

    fn look(&self, owners: &Owners) -> Result<()> {
        self.record_changes(owners);
        Ok(())
    }

    fn look_after_call(&self, owners: &Owners, effect: Option<Effect>) -> Result<()> {
        let returned_at = self.network.log.now();
        match effect {
            Some(effect) => self.await_effect(effect, owners),
            None => self.record_changes(owners),
        }
        // The job's next step has waited for this.
        self.network.log.was_due(returned_at);
        Ok(())
    }

    fn kill(&self, node: NodeId) -> Result<()> {
        self.member(node).running.lock().unwrap().take().map(drop).ok_or("the member is down".into())
    }

    /// Does not wait for the member, whose start takes a time of its own.
    fn restart(&self, node: NodeId) -> Result<()> {
        self.launch(self.member(node))?;
        self.open_proxies(node)
    }

    fn set_paused(&self, node: NodeId, is_paused: bool) -> Result<()> {
        let mut slot = self.member(node).running.lock().unwrap();
        let running = slot.as_mut().ok_or("the member is down")?;
        running.is_paused = is_paused;
        running.process.set_paused(is_paused)
    }
}

/// Sends a request on a connection of its own, and reads until the server closes it.
fn exchange(port: u16, request: &str) -> Result<String> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request.as_bytes())?;
    Ok(std::io::read_to_string(stream)?)
}
