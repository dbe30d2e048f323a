//! ZooKeeper's `ClientCnxn` under Curator's `ConnectionStateManager`: a process's one session, on one
//! connection at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::hosts::Hosts;
use crate::client::protocol::session::{self, CONNECTION_LOST, Membership, SessionTimer};
use crate::client::renewal::Holder;
use crate::client::{Host, Input, Library, Timer, TimerName};
use crate::net::{ConnectionId, Loss};
use crate::redis::{Key, Reply, Word};
use crate::scenario::{MS, Micros, Span};
use crate::server::{Envelope, Inbound, Operation, Outbound, RequestId, Response};
use crate::trace::{HoldId, Party, Renewal, SessionOp, SessionRequest};

/// What a session is opened with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Terms {
    length: Micros,
    ping_every: Micros,
    /// Without it, the process sends no pings while one of its threads holds a lock.
    watchdog: bool,
}

impl Terms {
    pub fn of(library: &Library) -> Self {
        let length = library.lease.unwrap_or(0);
        let ping_every = if library.watchdog { library.renew_every } else { length / 3 };
        Terms { length, ping_every, watchdog: library.watchdog }
    }

    /// Two thirds of the session, unless the file asks for pings so rare that each would be too late for that.
    fn read_timeout(&self) -> Micros {
        (self.length * 2 / 3).max(self.ping_every + self.length / 3)
    }

    /// The client's own limit on silence. Each try to connect starts it again, so only a pause reaches it.
    fn expiration_timeout(&self) -> Micros {
        2 * self.read_timeout()
    }
}

/// A lock's node, and the thread that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node {
    pub hold: HoldId,
    pub key: Key,
    pub owner: Word,
}

impl Node {
    fn holder(&self) -> Holder {
        Holder { hold: self.hold, owner: self.owner }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    Resting { until: Micros },
    Connecting { connection: ConnectionId, until: Micros },
    Open(ConnectionId),
}

#[derive(Clone, Debug)]
pub(in crate::client::protocol) struct ZooKeeperClient {
    terms: Terms,
    session: u32,
    /// Whether a member has heard of the session.
    is_established: bool,
    hosts: Hosts,
    link: Link,
    /// The connection that it last left in silence. TCP still delivers what was written to it.
    abandoned: Option<ConnectionId>,
    last_heard: Micros,
    last_sent: Micros,
    /// When Curator said `SUSPENDED`.
    suspended_at: Option<Micros>,
    pub timer: Timer,
    unanswered: BTreeMap<u32, Envelope>,
    /// The threads that wait for a watch or for the connection. Each change of state wakes them all.
    sleepers: BTreeSet<HoldId>,
    /// The locks that were acquired and not released, even by a job that has ended.
    held: BTreeSet<Node>,
    /// Curator's guaranteed deletes, which it sends on each connection until one is answered.
    deletions: BTreeSet<Node>,
    /// Whom the command log names for the session's own requests, if no lock is held.
    latest_caller: Node,
}

impl ZooKeeperClient {
    /// A process is connected when it starts, and somewhere between two pings.
    pub(super) fn start(terms: Terms, caller: Node, us: &mut Membership, host: &mut impl Host) -> Self {
        let hosts = Hosts::new(us);
        let connection = host.open(us.process, Party::Node(hosts.current()));
        let mut client = ZooKeeperClient {
            terms,
            session: us.next_number(),
            is_established: true,
            hosts,
            link: Link::Open(connection),
            abandoned: None,
            last_heard: host.now(),
            last_sent: host.now(),
            suspended_at: None,
            timer: Timer::default(),
            unanswered: BTreeMap::new(),
            sleepers: BTreeSet::new(),
            held: BTreeSet::new(),
            deletions: BTreeSet::new(),
            latest_caller: caller,
        };
        client.send_own(client.connect_op(), connection, us, host);
        client.last_sent -= us.chance.draw(Span::between(0, terms.ping_every)).unwrap_or(0);
        client.set_timer(us, host);
        client
    }

    /// Whether no lock depends on the session.
    pub fn is_idle(&self) -> bool {
        self.held.is_empty() && self.sleepers.is_empty() && self.deletions.is_empty()
    }

    /// Whether a `[[change]]` asks for another session, and nothing stands in its way.
    pub(super) fn is_outdated(&self, terms: Terms) -> bool {
        self.terms != terms && self.is_idle() && self.unanswered.values().all(Envelope::is_idle)
    }

    pub fn close(&mut self, host: &mut impl Host) {
        for connection in self.connection().into_iter().chain(self.abandoned) {
            host.close(connection);
        }
    }

    fn connection(&self) -> Option<ConnectionId> {
        match self.link {
            Link::Open(connection) | Link::Connecting { connection, .. } => Some(connection),
            Link::Resting { .. } => None,
        }
    }

    pub(super) fn is_connected(&self) -> bool {
        matches!(self.link, Link::Open(_))
    }

    /// With no connection, the request shares the fate of the next try to connect.
    pub(super) fn send(
        &mut self,
        op: SessionOp,
        node: Node,
        us: &mut Membership,
        host: &mut impl Host,
    ) -> RequestId {
        self.latest_caller = node;
        let request = self.request_for(op, node);
        let Link::Open(connection) = self.link else {
            let envelope = us.envelope(node.hold, request);
            self.unanswered.insert(envelope.id.call, envelope);
            return envelope.id;
        };
        let id = self.write(request, node.hold, connection, us, host);
        self.set_timer(us, host);
        id
    }

    fn send_own(&mut self, op: SessionOp, to: ConnectionId, us: &mut Membership, host: &mut impl Host) {
        let node = self.held.first().copied().unwrap_or(self.latest_caller);
        let request = SessionRequest { is_idle: self.is_idle(), ..self.request_for(op, node) };
        self.write(request, node.hold, to, us, host);
    }

    fn request_for(&self, op: SessionOp, node: Node) -> SessionRequest {
        SessionRequest { op, session: self.session, key: node.key, owner: node.owner, is_idle: false }
    }

    fn write(
        &mut self,
        request: SessionRequest,
        hold: HoldId,
        to: ConnectionId,
        us: &mut Membership,
        host: &mut impl Host,
    ) -> RequestId {
        let envelope = us.envelope(hold, request);
        session::transmit(&envelope, to, host);
        self.unanswered.insert(envelope.id.call, envelope);
        self.last_sent = host.now();
        envelope.id
    }

    fn connect_op(&self) -> SessionOp {
        SessionOp::Connect { millis: (self.terms.length / MS) as u32 }
    }

    pub(super) fn sleep(&mut self, hold: HoldId) {
        self.sleepers.insert(hold);
    }

    pub(super) fn stop_sleeping(&mut self, hold: HoldId) {
        self.sleepers.remove(&hold);
    }

    pub(super) fn hold(&mut self, node: Node, us: &Membership, host: &mut impl Host) {
        self.held.insert(node);
        self.set_timer(us, host);
    }

    pub(super) fn release(&mut self, node: Node, host: &impl Host) {
        if !self.sends_pings() {
            self.last_heard = host.now();
        }
        self.held.remove(&node);
    }

    pub(super) fn delete_in_background(&mut self, node: Node, us: &mut Membership, host: &mut impl Host) {
        self.deletions.insert(node);
        if self.is_connected() {
            self.send(SessionOp::Leave, node, us, host);
        }
    }

    fn sends_pings(&self) -> bool {
        self.terms.watchdog || self.held.is_empty()
    }

    pub fn renewed_holders(&self) -> impl Iterator<Item = Holder> {
        self.held.iter().filter(|_| self.terms.watchdog).map(Node::holder)
    }

    pub fn request(&self, id: RequestId) -> Option<Operation> {
        let operation = self.unanswered.get(&id.call)?.operation;
        let is_ping = matches!(operation, Operation::Session(request) if request.op == SessionOp::Ping);
        (!is_ping || !self.held.is_empty()).then_some(operation)
    }

    pub fn receive(
        &mut self,
        connection: ConnectionId,
        packet: &Outbound,
        us: &mut Membership,
        host: &mut impl Host,
    ) {
        if self.connection() != Some(connection) {
            return;
        }
        match *packet {
            Outbound::Reset { .. } if self.has_expired_by_itself(host.now()) => {
                self.replace_session(us, host)
            }
            Outbound::Reset { .. } => self.drop_link(us, host),
            Outbound::Welcome => {
                let op = if self.is_established { SessionOp::Reconnect } else { self.connect_op() };
                self.send_own(op, connection, us, host);
            }
            Outbound::Reply(response) => self.on_reply(connection, &response, us, host),
            Outbound::Granted(hold) => {
                self.last_heard = host.now();
                host.post(us.process, Input::Wake(hold));
            }
            Outbound::Published(..) | Outbound::Lease(..) => {}
        }
        self.set_timer(us, host);
    }

    fn on_reply(&mut self, on: ConnectionId, response: &Response, us: &mut Membership, host: &mut impl Host) {
        self.last_heard = host.now();
        let Some(envelope) = self.unanswered.remove(&response.id.call) else { return };
        let Operation::Session(SessionRequest { op, key, owner, .. }) = envelope.operation else { return };
        match (op, response.reply) {
            (SessionOp::Reconnect | SessionOp::Ping, Reply::Nil) => self.replace_session(us, host),
            (SessionOp::Connect { .. } | SessionOp::Reconnect, Reply::Ok) => self.on_connected(on, us, host),
            (SessionOp::Ping, _) => self.record(Renewal::Renewed, host),
            (_, reply) => {
                if op == SessionOp::Leave {
                    self.deletions.remove(&Node { hold: envelope.hold, key, owner });
                }
                us.answer(&envelope, reply, host);
            }
        }
    }

    fn on_connected(&mut self, connection: ConnectionId, us: &mut Membership, host: &mut impl Host) {
        if self.link == Link::Open(connection) {
            return;
        }
        self.link = Link::Open(connection);
        self.is_established = true;
        self.suspended_at = None;
        self.hosts.on_connected();
        self.record(Renewal::Renewed, host);
        for envelope in self.unanswered.values() {
            session::transmit(envelope, connection, host);
            self.last_sent = host.now();
        }
        for node in self.deletions.clone() {
            self.send(SessionOp::Leave, node, us, host);
        }
        self.wake_sleepers(us, host);
    }

    pub fn on_timer(&mut self, us: &mut Membership, host: &mut impl Host) {
        let now = host.now();
        match self.link {
            _ if self.lost_at().is_some_and(|at| at <= now) || self.has_expired_by_itself(now) => {
                self.replace_session(us, host)
            }
            Link::Resting { .. } => self.dial(us, host),
            Link::Connecting { .. } => self.drop_link(us, host),
            Link::Open(_) if now >= self.last_heard + self.terms.read_timeout() => self.drop_link(us, host),
            Link::Open(connection) => self.send_own(SessionOp::Ping, connection, us, host),
        }
        self.set_timer(us, host);
    }

    fn has_expired_by_itself(&self, now: Micros) -> bool {
        self.is_connected() && now >= self.last_heard + self.terms.expiration_timeout()
    }

    /// When Curator says `LOST`, unless a member takes the session back first.
    fn lost_at(&self) -> Option<Micros> {
        self.suspended_at.map(|at| at + self.terms.length)
    }

    fn set_timer(&mut self, us: &Membership, host: &mut impl Host) {
        let due = match self.link {
            Link::Resting { until } | Link::Connecting { until, .. } => until,
            Link::Open(_) if !self.sends_pings() => return self.timer.cancel(),
            Link::Open(_) => {
                (self.last_sent + self.terms.ping_every).min(self.last_heard + self.terms.read_timeout())
            }
        };
        let due = self.lost_at().map_or(due, |lost_at| lost_at.min(due)).max(host.now());
        if self.timer.set(due) {
            host.wake_at(due, us.process, TimerName::Session(SessionTimer::ZooKeeper));
        }
    }

    fn dial(&mut self, us: &Membership, host: &mut impl Host) {
        let connection = host.open(us.process, Party::Node(self.hosts.current()));
        host.send(connection, Inbound::Hello, Loss::Retransmitted);
        let until = host.now() + self.terms.length / us.members as Micros;
        self.link = Link::Connecting { connection, until };
    }

    /// The connection has broken, or has been silent for too long.
    fn drop_link(&mut self, us: &mut Membership, host: &mut impl Host) {
        if self.is_connected() {
            self.suspended_at = Some(host.now());
            self.record(Renewal::Failed, host);
        }
        self.leave_member(us, host);
        self.link = Link::Resting { until: host.now() + self.hosts.advance(us) };
    }

    /// The session has expired, or Curator takes it to have. It opens another at once, and tells no thread.
    fn replace_session(&mut self, us: &mut Membership, host: &mut impl Host) {
        self.leave_member(us, host);
        for node in std::mem::take(&mut self.held).iter().filter(|_| self.terms.watchdog) {
            us.report_loss(node.holder(), host);
        }
        // What is left of them goes with the old session, and no later job will wait for that.
        if !us.has_jobs_left {
            self.deletions.clear();
        }
        self.session = us.next_number();
        self.is_established = false;
        self.suspended_at = None;
        self.hosts.start_over(us);
        self.dial(us, host);
    }

    fn leave_member(&mut self, us: &Membership, host: &mut impl Host) {
        for envelope in std::mem::take(&mut self.unanswered).values() {
            us.answer(envelope, CONNECTION_LOST, host);
        }
        let to_close = match self.link {
            Link::Open(connection) => {
                self.wake_sleepers(us, host);
                self.abandoned.replace(connection)
            }
            Link::Connecting { .. } | Link::Resting { .. } => self.connection(),
        };
        if let Some(connection) = to_close {
            host.close(connection);
        }
    }

    fn wake_sleepers(&self, us: &Membership, host: &mut impl Host) {
        for &hold in &self.sleepers {
            host.post(us.process, Input::Wake(hold));
        }
    }

    fn record(&self, renewal: Renewal, host: &mut impl Host) {
        host.charge(self.held.len());
        for holder in self.renewed_holders() {
            session::record_renewal(holder, renewal, host);
        }
    }
}
