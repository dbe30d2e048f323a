//! What clients, servers and jobs all act on: the time, the queue, the network and the trace.

use super::packet::{Packet, Payload};
use super::queue::{Pending, Queue, Rank};
use crate::client::{self, Input, TimerName};
use crate::net::{ConnectionId, Connections, Direction, Links, Loss};
use crate::plan::Plan;
use crate::scenario::{Micros, Span};
use crate::server::{self, DatabaseTask, EnsembleTask, Inbound, Outbound, QueryResult, RedisTask, Task};
use crate::trace::{Event, Exchange, FaultId, NodeId, Party, ProcessId, ThreadId, Trace};

#[derive(Clone)]
pub(super) struct Env<'p> {
    pub now: Micros,
    pub queue: Queue,
    pub links: Links<'p>,
    pub connections: Connections,
    latency: Span,
    /// What a partition has cut off, on connections that nobody gives up on.
    held_up: Vec<Packet>,
    pub trace: Trace,
    pub keeps_log: bool,
    /// Packets and timers handled, and what [`Env::charge`] has added.
    pub events: u64,
    pub records: u64,
    pub last_record_at: Micros,
    /// Who has sent something during this step, for the invariants.
    #[cfg(debug_assertions)]
    pub senders: Vec<Party>,
}

impl Env<'_> {
    pub fn new(plan: &Plan, seed: u64) -> Self {
        Env {
            now: 0,
            queue: Queue::default(),
            links: Links::new(seed, plan.processes.iter().map(|process| process.name.as_str())),
            connections: Connections::new(plan.processes.len()),
            latency: plan.latency,
            held_up: Vec::new(),
            trace: Trace::default(),
            keeps_log: true,
            events: 0,
            records: 0,
            last_record_at: 0,
            #[cfg(debug_assertions)]
            senders: Vec::new(),
        }
    }

    /// Counts a pass over many threads, keys or faults as events, so that their limit bounds a run's time.
    /// A caller whose items are slow counts each several times.
    #[inline]
    pub fn charge(&mut self, items: usize) {
        const ITEMS_PER_EVENT: usize = 8;
        self.events += (items / ITEMS_PER_EVENT) as u64;
    }

    #[inline]
    pub fn record(&mut self, event: Event) {
        self.records += 1;
        self.last_record_at = self.now;
        self.trace.events.push((self.now, event));
    }

    #[cfg_attr(for_speed, inline(always))]
    fn log(&mut self, exchange: Exchange) {
        self.trace.commands += u64::from(exchange.counts);
        if self.keeps_log && self.trace.exchanges.len() < Trace::LOGGED {
            self.trace.exchanges.push(exchange);
        }
    }

    /// Returns when the packet arrives, unless it is lost or held up.
    #[cfg_attr(for_speed, inline(always))]
    pub fn send(&mut self, connection: ConnectionId, payload: Payload) -> Option<Micros> {
        #[cfg(debug_assertions)]
        self.senders.push(connection.ends(payload.direction()).0);
        self.transmit(Packet { connection, payload })
    }

    #[cfg_attr(for_speed, inline(always))]
    fn transmit(&mut self, packet: Packet) -> Option<Micros> {
        let direction = packet.payload.direction();
        let (from, to) = packet.connection.ends(direction);
        // A handshake draws nothing, and so leaves each request its own latency.
        let latency =
            if packet.payload.is_control() { Span::exactly(self.latency.low) } else { self.latency };
        self.charge(4 * self.links.disruption_count());
        let Some(transit) = self.links.transit(from, to, latency) else {
            self.cut_off(packet);
            return None;
        };
        let earliest = self.now + transit;
        let in_order = self.connections.arrival(packet.connection, direction, earliest);
        // A hang-up that a partition held back has nothing ahead of it any more.
        let is_hang_up = || direction == Direction::ToServer && packet.payload.outlives_connection();
        let arrives_at = in_order.or_else(|| is_hang_up().then_some(earliest))?;
        self.queue.schedule_packet(arrives_at, packet);
        Some(arrives_at)
    }

    #[cold]
    fn cut_off(&mut self, packet: Packet) {
        if packet.payload.outlives_connection()
            || self.connections.loss(packet.connection) == Loss::Retransmitted
        {
            self.held_up.push(packet);
        }
    }

    /// Ends a partition or delay. What a dead party had not got through is gone.
    pub fn heal(&mut self, fault: FaultId) {
        self.links.heal(fault);
        self.charge(8 * self.held_up.len());
        for mut packet in std::mem::take(&mut self.held_up) {
            if let Payload::Inbound { sent_at, .. } = &mut packet.payload {
                *sent_at = self.now;
            }
            if packet.payload.outlives_connection() || self.connections.is_open(packet.connection) {
                self.transmit(packet);
            }
        }
    }

    /// The server's machine tells the client that nobody has been at the other end since then.
    pub fn reset(&mut self, connection: ConnectionId, since: Micros) {
        if self.connections.reset(connection) {
            self.transmit(Packet { connection, payload: Payload::Outbound(Outbound::Reset { at: since }) });
        }
    }

    pub fn reset_all(&mut self, node: NodeId) {
        self.charge(self.connections.capacity());
        let connections: Vec<ConnectionId> = self.connections.to(Party::Node(node)).collect();
        for connection in connections {
            self.reset(connection, self.now);
        }
    }
}

impl client::Host for Env<'_> {
    #[inline]
    fn now(&self) -> Micros {
        self.now
    }

    fn open(&mut self, process: ProcessId, server: Party) -> ConnectionId {
        self.connections.open(process, server)
    }

    fn close(&mut self, connection: ConnectionId) {
        self.connections.close(connection);
    }

    #[cfg_attr(for_speed, inline(always))]
    fn send(&mut self, connection: ConnectionId, packet: Inbound, loss: Loss) -> bool {
        if !self.connections.set_loss(connection, loss) {
            // The reset that is on its way is the answer.
            return !self.links.is_cut(Party::Process(connection.client), connection.server);
        }
        Env::send(self, connection, Payload::Inbound { sent_at: self.now, packet }).is_some()
    }

    #[cfg_attr(for_speed, inline(always))]
    fn wake_at(&mut self, at: Micros, process: ProcessId, timer: TimerName) {
        self.queue.schedule(at, Rank::Ordinary, Pending::ClientTimer(process, timer));
    }

    fn post(&mut self, process: ProcessId, input: Input) {
        self.queue.schedule(self.now, Rank::Ordinary, Pending::Posted(process, Box::new(input)));
    }

    #[inline]
    fn record(&mut self, event: Event) {
        Env::record(self, event);
    }

    fn log(&mut self, exchange: Exchange) {
        Env::log(self, exchange);
    }

    fn charge(&mut self, items: usize) {
        Env::charge(self, items);
    }
}

impl server::Host for Env<'_> {
    #[inline]
    fn now(&self) -> Micros {
        self.now
    }

    #[cfg_attr(for_speed, inline(always))]
    fn reply(&mut self, connection: ConnectionId, packet: Outbound) -> Option<Micros> {
        self.send(connection, Payload::Outbound(packet))
    }

    fn is_open(&self, connection: ConnectionId) -> bool {
        self.connections.is_open(connection)
    }

    fn hang_up(&mut self, connection: ConnectionId) {
        self.reset(connection, self.now);
    }

    fn hang_up_all(&mut self, node: NodeId) {
        self.reset_all(node);
    }

    fn schedule(&mut self, at: Micros, task: Task) {
        let rank = match task {
            Task::Redis(RedisTask::Review | RedisTask::Promote) | Task::Ensemble(EnsembleTask::Review) => {
                Rank::Fault
            }
            Task::Redis(RedisTask::Expire { .. })
            | Task::Ensemble(EnsembleTask::Sweep)
            | Task::Standalone(_) => Rank::Expiry,
            Task::Redis(
                RedisTask::Replicate(_)
                | RedisTask::Acknowledge { .. }
                | RedisTask::WaitOver(_)
                | RedisTask::Redirected(_),
            )
            | Task::Ensemble(EnsembleTask::TimeOut(_) | EnsembleTask::Revoke(_)) => Rank::Ordinary,
        };
        self.queue.schedule(at, rank, Pending::Server(task));
    }

    fn transit(&mut self, from: NodeId, to: NodeId, latency: Span) -> Option<Micros> {
        #[cfg(debug_assertions)]
        self.senders.push(Party::Node(from));
        self.links.transit(Party::Node(from), Party::Node(to), latency)
    }

    fn is_cut(&self, a: Party, b: Party) -> bool {
        self.links.is_cut(a, b)
    }

    fn is_silent(&self, a: Party, b: Party) -> bool {
        self.links.is_silent(a, b, self.now)
    }

    fn advertise(&mut self) {
        self.queue.schedule(self.now, Rank::Fault, Pending::Advertised);
    }

    #[inline]
    fn record(&mut self, event: Event) {
        Env::record(self, event);
    }

    #[inline]
    fn log(&mut self, exchange: Exchange) {
        Env::log(self, exchange);
    }

    fn charge(&mut self, items: usize) {
        Env::charge(self, items);
    }
}

impl server::DatabaseHost for Env<'_> {
    #[inline]
    fn answer(&mut self, connection: ConnectionId, thread: ThreadId, result: QueryResult) {
        self.send(connection, Payload::QueryResult { thread, result });
    }

    fn plan(&mut self, at: Micros, task: DatabaseTask) {
        self.queue.schedule(at, Rank::Ordinary, Pending::Database(task));
    }
}
