//! A real kube-apiserver on one etcd member. A watch of the harness's own tells what becomes of each Lease.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use leaseline::redis::Atom;
use leaseline::scenario::{MS, Micros, SECOND};
use leaseline::trace::{ChangedBy, NodeId, Party, ProcessId, Stored};

use crate::Result;
use crate::real::deployment::{Deployment, Effect};
use crate::real::owners::Owners;
use crate::real::proxy::{Fronts, Network, Proxy};
use crate::real::takers::Shown;
use crate::system::{Process, eventually, free_port, tool};

/// The longest that the watch is given to show what a call has done.
const CATCHING_UP: Micros = 50 * MS;

/// By its name, each Lease's holder and the end of its duration.
type Leases = BTreeMap<String, (String, Micros)>;

pub struct ApiServer {
    network: Arc<Network>,
    fronts: Fronts,
    _proxies: Vec<Proxy>,
    leases: Arc<Mutex<Leases>>,
    shown: Mutex<Vec<Shown>>,
    _watcher: Process,
    server: Process,
    _etcd: Process,
}

fn spawn(mut command: Command, folder: &Path, log: &str) -> Result<Process> {
    let log = File::create(folder.join(log))?;
    Ok(Process(command.current_dir(folder).stderr(log.try_clone()?).stdout(log).spawn()?))
}

fn start_etcd(url: &str, folder: &Path) -> Result<Process> {
    let peer = format!("http://127.0.0.1:{}", free_port());
    let mut command = Command::new(tool("etcd-server")?);
    command.args([
        "--data-dir",
        "etcd",
        "--unsafe-no-fsync",
        "--initial-cluster",
        &format!("default={peer}"),
    ]);
    command.args(["--listen-client-urls", url, "--advertise-client-urls", url]);
    command.args(["--listen-peer-urls", &peer, "--initial-advertise-peer-urls", &peer]);
    spawn(command, folder, "etcd.log")
}

fn start_server(port: u16, etcd: &str, folder: &Path) -> Result<Process> {
    std::fs::write(folder.join("tokens.csv"), "leaseline,leaseline,1,system:masters\n")?;
    // It will not start without a key for service accounts, though none is used.
    let key = Command::new("openssl").args(["genrsa", "2048"]).output()?;
    std::fs::write(folder.join("accounts.key"), key.stdout)?;
    let mut command = Command::new(tool("kubernetes/bin/kube-apiserver")?);
    command.args([format!("--etcd-servers={etcd}"), format!("--secure-port={port}")]);
    command.args([
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=certificates",
        "--token-auth-file=tokens.csv",
        "--service-account-issuer=leaseline",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--enable-priority-and-fairness=false",
    ]);
    let server = spawn(command, folder, "api-server.log")?;
    // The log is read first, so that nothing is ever sent to a stranger who took the port.
    eventually("starting the API server", || {
        let log = std::fs::read_to_string(folder.join("api-server.log"))?;
        if log.contains("Serving securely") { Ok(()) } else { Err(log.into()) }
    })?;
    Ok(server)
}

impl ApiServer {
    pub fn start(network: &Arc<Network>, folder: &Path) -> Result<Self> {
        let (port, etcd_url) = (free_port(), format!("http://127.0.0.1:{}", free_port()));
        let etcd = start_etcd(&etcd_url, folder)?;
        let server = start_server(port, &etcd_url, folder)?;
        let mut watch = Command::new(tool("leader-election")?);
        watch
            .arg("watch")
            .env("LOCK_PORTS", port.to_string())
            .stderr(File::create(folder.join("watch.log"))?);
        let mut watcher = Process(watch.stdout(Stdio::piped()).spawn()?);
        let mut lines = BufReader::new(watcher.0.stdout.take().ok_or("no pipe")?).lines();
        lines.next().ok_or("the watch ended before it was ready")??;
        let leases: Arc<Mutex<Leases>> = Arc::default();
        let (seen, clock) = (leases.clone(), network.clone());
        std::thread::spawn(move || {
            for line in lines.map_while(std::io::Result::ok) {
                if let [name, seconds, holder] = line.splitn(3, ' ').collect::<Vec<_>>()[..] {
                    let lapses_at = clock.log.now() + seconds.parse().unwrap_or(0) * SECOND;
                    seen.lock().unwrap().insert(name.into(), (holder.into(), lapses_at));
                }
            }
        });
        let fronts = Fronts::for_each_process(&network.plan);
        Ok(ApiServer {
            network: network.clone(),
            _proxies: fronts.open(network, Party::Node(NodeId::FIRST), port)?,
            fronts,
            leases,
            shown: Mutex::new(vec![Shown::default(); network.plan.lock_keys]),
            _watcher: watcher,
            server,
            _etcd: etcd,
        })
    }
}

impl Deployment for ApiServer {
    fn entrances(&self, process: ProcessId) -> Vec<u16> {
        vec![self.fronts.port_for(process)]
    }

    fn look(&self, owners: &Owners) -> Result<()> {
        let (plan, log) = (&self.network.plan, &self.network.log);
        for (key, shown) in plan.keys().zip(&mut *self.shown.lock().unwrap()) {
            let lease = self.leases.lock().unwrap().get(plan.names.key_text(key)).cloned();
            let lease = lease.filter(|(holder, lapses_at)| !holder.is_empty() && log.now() < *lapses_at);
            let lock = lease.map(|(holder, at)| Stored { owner: owners.atom(&holder), expires: Some(at) });
            shown.change_to(Shown { lock, seats: Vec::new() }, (NodeId::FIRST, key), ChangedBy::Store, log);
        }
        Ok(())
    }

    fn look_after_call(&self, owners: &Owners, effect: Option<Effect>) -> Result<()> {
        let log = &self.network.log;
        let is_seen = |effect: Effect| {
            let lock = self.shown.lock().unwrap()[effect.key.index()].lock;
            effect.action.is_check()
                || lock.is_some_and(|it| it.owner == Atom::Word(effect.owner)) == effect.holds
        };
        let deadline = log.now() + CATCHING_UP;
        self.look(owners)?;
        while !effect.is_none_or(is_seen) && log.now() < deadline {
            log.sleep_until(log.now() + MS);
            self.look(owners)?;
        }
        Ok(())
    }

    fn kill(&self, _: NodeId) -> Result<()> {
        Err("the harness cannot crash an API server, whose start takes seconds".into())
    }

    fn restart(&self, node: NodeId) -> Result<()> {
        self.kill(node)
    }

    fn set_paused(&self, _: NodeId, is_paused: bool) -> Result<()> {
        self.server.set_paused(is_paused)
    }
}
