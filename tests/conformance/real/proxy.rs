//! A TCP proxy in front of each server, which plays latency, delays and partitions.
//!
//! Each client has a port of its own on it. But Sentinel and Cluster announce one address for a node, so there
//! everyone shares a port, and a connection is told from the others by the name that it gives in its handshake.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread::{JoinHandle, sleep, spawn};

use leaseline::client::Backend;
use leaseline::plan::Plan;
use leaseline::scenario::{FaultKind, MS, Micros};
use leaseline::server::WAIT_TIMEOUT;
use leaseline::trace::{FaultId, Party, ProcessId};

use super::log::{Log, duration};
use super::traffic::{self, Traffic};
use crate::system::free_port;
use crate::{Result, resp};

pub struct Network {
    pub plan: Plan,
    pub log: Log,
    pub traffic: Traffic,
    /// The partitions and delays in force, and the crashes of machines that have lost power.
    pub disruptions: Mutex<Vec<FaultId>>,
    /// What each party says in its handshake.
    pub greetings: Mutex<Vec<(String, Party)>>,
}

impl Network {
    /// How long bytes sent now take. `None` across a partition.
    fn transit(&self, a: Party, b: Party) -> Option<Micros> {
        let is_replication = a.as_node().and(b.as_node()).is_some();
        let latency = if is_replication { self.plan.servers.replication_lag } else { self.plan.latency };
        let disruptions = self.disruptions.lock().unwrap();
        let faults = disruptions.iter().map(|&fault| &self.plan.faults[fault]);
        faults.filter(|fault| fault.separates(a, b)).try_fold(latency.low, |total, fault| {
            (fault.kind == FaultKind::Delay).then_some(total + fault.by.size.low)
        })
    }

    fn recognise(&self, bytes: &[u8]) -> Option<Party> {
        let (text, greetings) = (String::from_utf8_lossy(bytes), self.greetings.lock().unwrap());
        greetings.iter().find(|(greeting, _)| text.contains(greeting)).map(|(_, party)| *party)
    }
}

/// One connection through the proxy.
struct Link {
    network: Arc<Network>,
    server: Party,
    caller: OnceLock<Party>,
    caller_port: u16,
    /// `None` before time zero.
    opened_at: Option<Micros>,
    /// The caller's socket, then the server's.
    ends: [TcpStream; 2],
    hole: Mutex<Option<Hole>>,
    held_back: Arc<AtomicI64>,
}

/// What a partition swallowed.
#[derive(Default)]
struct Hole {
    at: Micros,
    requests: usize,
    replies: Vec<u8>,
}

impl Link {
    fn close(&self) {
        self.ends.iter().for_each(|end| _ = end.shutdown(Shutdown::Both));
    }

    fn client(&self) -> Option<Party> {
        self.caller.get().copied().filter(|caller| caller.as_process().is_some())
    }

    fn note(&self, what: &str) {
        if let Some(client) = self.client() {
            let Network { plan, log, traffic, .. } = &*self.network;
            let name =
                format!("{}:{} {}", plan.party_name(client), self.caller_port, plan.party_name(self.server));
            traffic.note(log.now(), &name, what);
        }
    }

    fn transit(&self) -> Option<Micros> {
        let caller = self.caller.get().filter(|_| self.network.log.has_started());
        caller.map_or(Some(0), |&caller| self.network.transit(caller, self.server))
    }

    /// Replication catches up after a partition, and so do a session and a client that never times out.
    fn catches_up(&self) -> bool {
        let plan = &self.network.plan;
        let outlasts = |&it: &Party| it.as_node().is_some() || plan.outlasts_partitions(it, self.server, 0);
        !plan.servers.is_redis() || self.caller.get().is_some_and(outlasts)
    }

    fn is_held_back(&self) -> bool {
        self.transit().is_none() && self.catches_up()
    }

    /// The proxy accepts at once, where TCP would need a round trip. Waits until that would have ended, and
    /// returns that time, or `None` if the client gave up during a partition.
    fn shake_hands(&self) -> Option<Micros> {
        let Some(mut began) = self.opened_at else { return Some(0) };
        while self.is_held_back() {
            if has_hung_up(&self.ends[0]) {
                return None;
            }
            sleep(duration(5 * MS));
            began = self.network.log.now();
        }
        // Each way takes the delay that is in force when it begins.
        for _ in 0..2 {
            began += self.transit().unwrap_or(0);
            self.network.log.sleep_until(began);
        }
        Some(began)
    }

    /// A partition loses bytes, or holds them back on a link that catches up.
    fn read_from(self: &Arc<Self>, side: usize, queue: mpsc::Sender<(Micros, Vec<u8>)>) {
        let mut buffer = [0; 16 * 1024];
        let mut connected_at = None;
        while let Ok(length @ 1..) = (&self.ends[side]).read(&mut buffer) {
            if self.caller.get().is_none()
                && let Some(caller) = self.network.recognise(&buffer[..length]).filter(|_| side == 0)
            {
                _ = self.caller.set(caller);
            }
            let arrow = if side == 0 { '>' } else { '<' };
            self.note(&format!("{arrow} {}", traffic::describe(&buffer[..length])));
            if side == 0 && connected_at.is_none() && self.client().is_some() {
                let Some(at) = self.shake_hands() else { break };
                connected_at = Some(at);
            }
            while self.is_held_back() {
                sleep(duration(5 * MS));
            }
            let now = self.network.log.now().max(connected_at.unwrap_or(0));
            let mut hole = self.hole.lock().unwrap();
            match self.transit() {
                Some(transit) if hole.is_none() || side == 0 => {
                    if let Some(hole) = hole.take() {
                        self.mend(hole);
                    }
                    let extra = if side == 0 { self.held_back.swap(0, SeqCst) } else { 0 };
                    _ = queue.send((now + transit + extra, buffer[..length].into()));
                }
                _ => self.swallow(&mut hole, side, &buffer[..length]),
            }
        }
        // A database keeps a session, and its locks, until the news of its end gets through.
        while self.network.plan.servers.backend == Backend::Database && self.is_held_back() {
            sleep(duration(5 * MS));
        }
        self.note(if side == 0 { "> closed" } else { "< closed" });
    }

    fn swallow(self: &Arc<Self>, hole: &mut Option<Hole>, side: usize, mut bytes: &[u8]) {
        let hole = hole.get_or_insert_with(|| {
            let link = self.clone();
            spawn(move || link.reset_when_forgotten());
            Hole::default()
        });
        hole.at = self.network.log.now();
        match side {
            0 => hole.requests += std::iter::from_fn(|| resp::read(&mut bytes).ok()).count(),
            _ => hole.replies.extend(bytes),
        }
    }

    /// The caller uses the connection again, so it has given up on what was lost. It still expects a reply to each.
    fn mend(&self, hole: Hole) {
        let errors = b"-ERR lost in a partition\r\n".repeat(hole.requests);
        _ = (&self.ends[0]).write_all(&[hole.replies, errors].concat());
    }

    /// A stream that keeps its hole is reset after the partition, but not while the client
    /// may still be waiting for a reply: that must end in a timeout.
    fn reset_when_forgotten(&self) {
        let timeouts = self.network.plan.libraries.iter().filter_map(|library| {
            Some(library.timeout? + if library.sync { WAIT_TIMEOUT } else { 0 } + 200 * MS)
        });
        let patience = timeouts.max().unwrap_or(0).max(3200 * MS);
        let lost_at = || self.hole.lock().unwrap().as_ref().map(|hole| hole.at);
        while let Some(lost_at) = lost_at() {
            if self.transit().is_some() && self.network.log.now() >= lost_at + patience {
                return self.close();
            }
            sleep(duration(20 * MS));
        }
    }

    fn write_to(&self, side: usize, queue: mpsc::Receiver<(Micros, Vec<u8>)>) {
        let mut latest = 0;
        for (due, bytes) in queue {
            latest = due.max(latest);
            self.network.log.sleep_until(latest);
            if (&self.ends[side]).write_all(&bytes).is_err() {
                break;
            }
            if self.client().is_some() {
                self.network.log.was_due(latest);
            }
        }
        self.close();
    }
}

/// Whether the other end has closed, with nothing left to read.
fn has_hung_up(stream: &TcpStream) -> bool {
    _ = stream.set_read_timeout(Some(duration(MS)));
    let has_hung_up = matches!(stream.peek(&mut [0]), Ok(0));
    _ = stream.set_read_timeout(None);
    has_hung_up
}

/// The ports on which a server is reached.
pub enum Fronts {
    Shared(u16),
    ForEachProcess(Vec<u16>),
}

impl Fronts {
    pub fn for_each_process(plan: &Plan) -> Self {
        Fronts::ForEachProcess(plan.processes.iter().map(|_| free_port()).collect())
    }

    pub fn port_for(&self, process: ProcessId) -> u16 {
        match self {
            Fronts::Shared(port) => *port,
            Fronts::ForEachProcess(ports) => ports[process.index()],
        }
    }

    pub fn open(&self, network: &Arc<Network>, server: Party, server_port: u16) -> Result<Vec<Proxy>> {
        let open = |port, caller| Proxy::open(network, port, Route { caller, server, server_port });
        match self {
            Fronts::Shared(port) => Ok(vec![open(*port, None)?]),
            Fronts::ForEachProcess(ports) => {
                let callers = network.plan.processes.indices().map(Party::Process);
                ports.iter().zip(callers).map(|(&port, caller)| open(port, Some(caller))).collect()
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Route {
    /// `None` on a shared port.
    caller: Option<Party>,
    server: Party,
    server_port: u16,
}

/// Dropping it refuses new connections, and ends the others with whatever was in flight.
pub struct Proxy {
    pub port: u16,
    /// How much longer the caller's next bytes take.
    held_back: Arc<AtomicI64>,
    is_closing: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl Proxy {
    /// On a port of its own.
    pub fn between(network: &Arc<Network>, caller: Party, server: Party, server_port: u16) -> Result<Self> {
        Proxy::open(network, free_port(), Route { caller: Some(caller), server, server_port })
    }

    pub fn hold_back_next_request(&self, length: Micros) {
        self.held_back.store(length, SeqCst);
    }

    fn open(network: &Arc<Network>, port: u16, route: Route) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let is_closing = Arc::new(AtomicBool::new(false));
        let held_back = Arc::new(AtomicI64::new(0));
        let (network, has_closed, extra) = (network.clone(), is_closing.clone(), held_back.clone());
        let acceptor = spawn(move || {
            let callers = listener.incoming().flatten().take_while(|_| !has_closed.load(SeqCst));
            let links: Vec<_> = callers.flat_map(|caller| join(&network, caller, route, &extra)).collect();
            links.iter().filter_map(std::sync::Weak::upgrade).for_each(|link| link.close());
        });
        Ok(Proxy { port, held_back, is_closing, acceptor: Some(acceptor) })
    }
}

fn join(
    network: &Arc<Network>,
    caller: TcpStream,
    route: Route,
    held_back: &Arc<AtomicI64>,
) -> Result<std::sync::Weak<Link>> {
    let ends = [caller, TcpStream::connect((Ipv4Addr::LOCALHOST, route.server_port))?];
    ends.iter().try_for_each(|end| end.set_nodelay(true))?;
    let link = Arc::new(Link {
        network: network.clone(),
        server: route.server,
        caller: route.caller.map_or_else(OnceLock::new, OnceLock::from),
        caller_port: ends[0].peer_addr()?.port(),
        opened_at: network.log.has_started().then(|| network.log.now()),
        ends,
        hole: Mutex::default(),
        held_back: held_back.clone(),
    });
    link.note("> opened");
    for side in 0..2 {
        let (reader, writer, (sender, receiver)) = (link.clone(), link.clone(), mpsc::channel());
        spawn(move || reader.read_from(side, sender));
        spawn(move || writer.write_to(1 - side, receiver));
    }
    Ok(Arc::downgrade(&link))
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.is_closing.store(true, SeqCst);
        // One more connection wakes the acceptor.
        _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
        _ = self.acceptor.take().map(JoinHandle::join);
    }
}
