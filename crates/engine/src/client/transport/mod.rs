//! The Redis client under a lock library: its connections, and calls with their timeouts and resends.

mod call;
mod message;
mod policy;
mod pool;
mod shared;
mod wheel;

pub use call::{Call, Order, Purpose, Tally};
pub use message::Answer;
pub use policy::{Acks, Backoff, Connecting, Counting, Meanwhile, Policy, Reconnect, Style};
pub use wheel::Wheel;

use index_vec::IndexVec;

use super::{Caller, Host, Timer, Voter};
use crate::net::{ConnectionId, Loss, Socket};
use crate::random::{Chance, StreamName};
use crate::redis::{Error, Key, Wakes};
use crate::scenario::{MS, Micros, Span, Topology};
use crate::server::{Envelope, Operation, Outbound, RequestId, Response, Servers, WaitFor};
use crate::trace::{Ids, NodeId, Party, ProcessId};
use message::Message;
use pool::{Loan, Loans, Pool};
use shared::SharedConnection;

/// Connections that each wait on a timer wheel come back over several of its ticks.
const STRAGGLING: Span = Span::between(0, 300 * MS);

/// Where a request went, so that its timeout can find it.
#[derive(Clone, Copy, Debug)]
enum Route {
    Own(Socket),
    Shared(NodeId),
}

/// What a packet means to the rest of the client.
pub enum Arrival {
    Answer(Answer),
    /// A round of the handshake that this request waits for is over, and its timeout starts again.
    Welcomed(Caller, RequestId),
    /// The pool has a connection in place of the one on which this request timed out, so it can fail now.
    Replaced(Caller, RequestId),
    Published(Voter, Key, Wakes),
}

#[derive(Clone, Debug)]
struct Endpoint {
    pool: Pool,
    shared: SharedConnection,
}

#[derive(Clone, Debug)]
pub struct Transport {
    process: ProcessId,
    name: StreamName,
    topology: Topology,
    /// How many connections each pool has when the process starts.
    warm: usize,
    /// How long after the first of a pool's connections the one that it needs is back.
    straggles: Micros,
    /// That of the latest lock call.
    pub connecting: Connecting,
    /// The node that it takes for the primary.
    primary: NodeId,
    /// How many replicas it asks `WAIT` for. `None` until it has counted them, and again after a shortfall.
    replicas: Option<u8>,
    /// Whether it has dropped a count. A process starts with one that costs no request.
    has_lost_count: bool,
    calls: u32,
    endpoints: IndexVec<NodeId, Endpoint>,
    sequencer: Pool,
    loans: Loans,
}

impl Transport {
    pub fn new(
        process: ProcessId,
        name: StreamName,
        chance: &Chance,
        threads: usize,
        servers: &Servers,
        connecting: Connecting,
        host: &mut impl Host,
    ) -> Self {
        let mut transport = Transport {
            process,
            name,
            topology: servers.topology,
            // One for each thread, and one for its watchdog.
            warm: 2 * threads,
            straggles: chance.branch("reconnect").draw(STRAGGLING).unwrap_or(0),
            connecting,
            primary: NodeId::FIRST,
            replicas: None,
            has_lost_count: false,
            calls: 0,
            endpoints: IndexVec::new(),
            sequencer: Pool::new(0),
            loans: Loans::default(),
        };
        transport.connect(servers.nodes, host);
        transport
    }

    /// The process starts again, with new connections.
    pub fn restart(&mut self, host: &mut impl Host) {
        self.replicas = None;
        self.has_lost_count = false;
        self.loans = Loans::default();
        self.connect(self.endpoints.len(), host);
    }

    fn connect(&mut self, nodes: usize, host: &mut impl Host) {
        let spare = if self.connecting.style == Style::KeptPool { usize::MAX } else { self.warm };
        let endpoint = |node| Endpoint {
            pool: Pool::new(spare),
            shared: SharedConnection::new(self.process, node, self.name, host),
        };
        self.endpoints = Ids::up_to(nodes).iter().map(endpoint).collect();
        self.sequencer = Pool::new(usize::MAX);
    }

    pub fn primary(&self) -> NodeId {
        self.primary
    }

    /// Never the default, which is for requests that nobody waits for.
    fn next_call(&mut self) -> RequestId {
        self.calls += 1;
        RequestId { call: self.calls, resend: 0 }
    }

    fn wait_for(&self, counting: Counting) -> WaitFor {
        match (counting, self.replicas) {
            (Counting::EachTime, _) => WaitFor::Uncounted,
            (_, Some(count)) => WaitFor::Replicas(count),
            (Counting::AfterShortfall, None) if self.has_lost_count => WaitFor::Uncounted,
            (_, None) => WaitFor::Connected,
        }
    }

    fn drop_count(&mut self) {
        self.replicas = None;
        self.has_lost_count = true;
    }

    #[inline]
    fn node_of(&self, voter: Voter, primary: NodeId) -> NodeId {
        if self.topology == Topology::Independent { NodeId::new(voter.index()) } else { primary }
    }

    fn voter_of(&self, node: NodeId) -> Voter {
        Voter::new(if self.topology == Topology::Independent { node.index() } else { 0 })
    }

    #[cfg_attr(for_speed, inline(always))]
    fn send(&mut self, message: &Message, primary: NodeId, host: &mut impl Host) -> Route {
        if message.voter == Voter::SEQUENCER {
            return self.send_to_sequencer(message, host);
        }
        let node = self.node_of(message.voter, primary);
        let Endpoint { pool, shared } = &mut self.endpoints[node];
        let uses_pool = matches!(self.connecting.style, Style::Pool | Style::UntestedPool | Style::KeptPool)
            && message.subscribes_to().is_none()
            && (self.connecting.reconnect.meanwhile == Meanwhile::Dial || shared.is_open());
        if uses_pool && pool.take_dead() {
            message.fail(Error::Reset, self.process, Party::Node(node), host);
            return Route::Shared(node);
        }
        if uses_pool {
            let (connection, is_new) = pool.take(self.process, Party::Node(node), host);
            let handshake = if is_new { self.connecting.handshake } else { 0 };
            self.loans.begin(connection, message, handshake, host);
            return Route::Own(connection.socket);
        }
        shared.send(*message, &self.connecting, host);
        Route::Shared(node)
    }

    #[inline(never)]
    fn send_to_sequencer(&mut self, message: &Message, host: &mut impl Host) -> Route {
        let (connection, _) = self.sequencer.take(self.process, Party::Database, host);
        self.loans.begin(connection, message, 0, host);
        Route::Own(connection.socket)
    }

    pub fn unsubscribe(&mut self, voter: Voter, key: Key, unsubscribe: Envelope, host: &mut impl Host) {
        let node = self.node_of(voter, self.primary);
        let shared = &mut self.endpoints[node].shared;
        shared.subscriptions.remove(&key);
        shared.tell(unsubscribe, host);
    }

    pub fn tell_primary(&mut self, envelope: Envelope, host: &mut impl Host) {
        self.endpoints[self.primary].shared.tell(envelope, host);
    }

    /// The request has timed out. Returns the new connection that it waits for before it fails, if any.
    fn give_up(&mut self, route: Route, request: RequestId, host: &mut impl Host) -> Option<Route> {
        let lost = match route {
            Route::Own(socket) => self.loans.give_up(socket, request, host)?,
            Route::Shared(node) => {
                self.endpoints[node].shared.remove(request);
                return None;
            }
        };
        if self.connecting.style != Style::KeptPool && !self.connecting.has_spare {
            self.pool(lost.connection.server).drop_spares();
        }
        // A connection that never opened was not the pool's to replace.
        let was_open = lost.rounds_left == 0 && lost.connection.server.as_node().is_some();
        (was_open && self.connecting.replaces_before_failing)
            .then(|| Route::Own(self.loans.replace(lost, self.connecting.handshake, host)))
    }

    /// The request that a reply answers.
    pub fn request(&self, connection: ConnectionId, request: RequestId) -> Option<Operation> {
        let on_own = self.loans.get(connection).map(|loan| &loan.message);
        let message = on_own.or_else(|| self.endpoints[connection.server.as_node()?].shared.find(request))?;
        (!message.counts_replicas()).then_some(message.envelope.operation)
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn receive(
        &mut self,
        connection: ConnectionId,
        packet: &Outbound,
        host: &mut impl Host,
    ) -> Option<Arrival> {
        match *packet {
            Outbound::Reply(response) => self.on_reply(connection, response).map(Arrival::Answer),
            Outbound::Granted(_) | Outbound::Lease(..) => None,
            Outbound::Published(key, wakes) => {
                let node = connection.server.as_node()?;
                let is_subscribed = self.endpoints[node].shared.subscriptions.contains_key(&key);
                is_subscribed.then(|| Arrival::Published(self.voter_of(node), key, wakes))
            }
            Outbound::Welcome => self.on_welcome(connection, host),
            Outbound::Reset { at } => {
                self.on_reset(connection, at, host);
                None
            }
        }
    }

    fn pool(&mut self, server: Party) -> &mut Pool {
        match server.as_node() {
            Some(node) => &mut self.endpoints[node].pool,
            None => &mut self.sequencer,
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    fn on_reply(&mut self, connection: ConnectionId, response: Response) -> Option<Answer> {
        let answer = match self.loans.end(connection) {
            Some(loan) => {
                self.pool(connection.server).give_back(connection);
                loan.message.answer(response)
            }
            None => {
                let node = connection.server.as_node()?;
                self.endpoints[node].shared.remove(response.id)?.answer(response)
            }
        };
        match response.acknowledged {
            Some(acknowledged) if acknowledged.is_short() => self.drop_count(),
            Some(acknowledged) => _ = self.replicas.get_or_insert(acknowledged.wanted),
            None => {}
        }
        Some(answer)
    }

    fn on_welcome(&mut self, connection: ConnectionId, host: &mut impl Host) -> Option<Arrival> {
        let endpoint = &mut self.endpoints[connection.server.as_node()?];
        if self.connecting.style == Style::KeptPool {
            endpoint.pool.keep_full();
        }
        if endpoint.shared.is(connection) {
            endpoint.shared.on_welcome(host);
            return None;
        }
        let loan = self.loans.get_mut(connection)?;
        let (caller, request) = (loan.message.caller, loan.message.envelope.id);
        if loan.is_replacement && loan.rounds_left == 1 {
            self.loans.end(connection);
            endpoint.pool.give_back(connection);
            return Some(Arrival::Replaced(caller, request));
        }
        loan.on_welcome(host);
        self.connecting.times_each_round_trip.then_some(Arrival::Welcomed(caller, request))
    }

    fn on_reset(&mut self, connection: ConnectionId, at: Micros, host: &mut impl Host) {
        host.close(connection);
        let Some(node) = connection.server.as_node() else { return };
        let pool = &mut self.endpoints[node].pool;
        if self.connecting.style == Style::UntestedPool {
            pool.keep_dead();
        }
        pool.drain(host);
        if let Some(Loan { message, rounds_left, .. }) = self.loans.end(connection) {
            let was_written = rounds_left == 0 && message.envelope.sent_at < at;
            let times_out =
                was_written && self.connecting.style == Style::KeptPool && message.loss == Loss::Final;
            if !times_out {
                let error = if was_written { Error::Reset } else { Error::Refused };
                message.fail(error, self.process, connection.server, host);
            }
        } else if self.endpoints[node].shared.is(connection) {
            let late_by = if self.connecting.reconnect.tick.is_some() { self.straggles } else { 0 };
            self.endpoints[node].shared.on_reset(at + late_by, &self.connecting.reconnect, host);
        }
    }

    pub fn on_node_back(&mut self, node: NodeId, host: &mut impl Host) {
        self.endpoints[node].shared.on_node_back(&self.connecting.reconnect, host);
    }

    pub fn redial_timer(&mut self, node: NodeId) -> &mut Timer {
        &mut self.endpoints[node].shared.redial
    }

    pub fn redial(&mut self, node: NodeId, host: &mut impl Host) {
        self.endpoints[node].shared.dial(&self.connecting, host);
    }

    /// The detector has named another primary.
    pub fn follow(&mut self, primary: NodeId, host: &mut impl Host) {
        let replaced = std::mem::replace(&mut self.primary, primary);
        if self.topology == Topology::Cluster {
            // To a cluster's client, the new primary is a new shard, with replicas yet to be counted.
            self.drop_count();
        } else if replaced != primary {
            self.loans.hang_up(Party::Node(replaced), host);
        }
    }

    /// Subscribes on the primary to what it listened to elsewhere.
    pub fn move_subscriptions(&mut self, host: &mut impl Host) {
        for node in self.endpoints.indices().filter(|&node| node != self.primary) {
            for (key, subscribe) in std::mem::take(&mut self.endpoints[node].shared.subscriptions) {
                self.endpoints[self.primary].shared.adopt(key, subscribe, &self.connecting, host);
            }
        }
    }
}
