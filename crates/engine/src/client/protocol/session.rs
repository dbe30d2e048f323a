//! What the clients of etcd and ZooKeeper share. Each keeps its own connections and sessions, for the whole process.

use super::curator::ZooKeeperClient;
use super::etcd::EtcdClient;
use crate::client::renewal::Holder;
use crate::client::transport::Policy;
use crate::client::{Host, Input, Library, Objection, Timer};
use crate::net::{ConnectionId, Loss};
use crate::random::Chance;
use crate::redis::{Error, Reply};
use crate::scenario::{LockSettings, Micros, Recipe, Release, Renew, Retry, Span};
use crate::server::{Envelope, Inbound, OnSlotMove, Operation, Outbound, RequestId, Response, WaitFor};
use crate::trace::{Event, HoldEvent, HoldId, NodeId, ProcessId, Renewal, SessionRequest};

/// `granted` gives the session that the server makes of the one asked for, and `period` how often the client
/// renews that.
pub(super) fn library(
    recipe: Recipe,
    settings: &LockSettings,
    default_session: Micros,
    granted: impl Fn(Micros) -> Micros,
    period: fn(Micros) -> Micros,
) -> Library {
    let basic = Library::basic(recipe, settings, Some(default_session));
    let Some(asked) = basic.lease else { return basic };
    let session = granted(asked);
    let defaults = Library {
        lease: Some(session),
        watchdog: true,
        renew_every: period(session),
        objection: (session != asked).then_some(Objection::SessionChanged { asked }),
        timeout: None,
        transport: Policy { holder_timeout: None, ..Policy::PLAIN },
        ..basic
    };
    // A contender can only watch its turn, extend its own session and delete its own node.
    let library = defaults.with(settings);
    Library { retry: Retry::Notify, renew: Renew::Compare, release: Release::Compare, ..library }
}

/// A process's place in an ensemble, which outlasts its crashes.
#[derive(Clone, Debug)]
pub(in crate::client) struct Membership {
    pub process: ProcessId,
    pub members: usize,
    pub chance: Chance,
    pub has_jobs_left: bool,
    /// Numbers both sessions and requests.
    issued: u32,
}

impl Membership {
    pub fn new(process: ProcessId, members: usize, chance: Chance) -> Self {
        Membership { process, members, chance, has_jobs_left: true, issued: 0 }
    }

    pub(super) fn next_number(&mut self) -> u32 {
        self.issued += 1;
        self.issued
    }

    /// One of so many places. `None` under the default seed.
    pub(super) fn draw_place(&mut self, count: usize) -> Option<usize> {
        self.chance.draw(Span::between(0, count as Micros - 1)).map(|place| place as usize)
    }

    pub(super) fn envelope(&mut self, hold: HoldId, request: SessionRequest) -> Envelope {
        Envelope {
            operation: Operation::Session(request),
            id: RequestId { call: self.next_number(), resend: 0 },
            wait_for: WaitFor::Nobody,
            batched: false,
            latched: false,
            on_slot_move: OnSlotMove::Stays,
            durable: false,
            lenient: false,
            assumes_script: false,
            hold,
            sent_at: 0,
        }
    }

    /// Hands a reply to the thread that asked.
    pub(super) fn answer(&self, envelope: &Envelope, reply: Reply, host: &mut impl Host) {
        let response = Response { id: envelope.id, reply, acknowledged: None };
        host.post(self.process, Input::Answered(envelope.hold, response));
    }

    pub(super) fn report_loss(&self, Holder { hold, owner }: Holder, host: &mut impl Host) {
        host.post(self.process, Input::SessionLost(hold, owner));
    }
}

pub(super) const CONNECTION_LOST: Reply = Reply::Error(Error::Reset);

/// Neither client times a request out, so TCP delivers what a partition has held up.
pub(super) fn transmit(envelope: &Envelope, connection: ConnectionId, host: &mut impl Host) {
    let envelope = Envelope { sent_at: host.now(), ..*envelope };
    let is_on_its_way = host.send(connection, Inbound::Request(envelope), Loss::Retransmitted);
    if let Some(node) = connection.server.as_node().filter(|_| !is_on_its_way && !envelope.is_idle()) {
        host.log(envelope.exchange(node));
    }
}

pub(super) fn record_renewal(holder: Holder, renewal: Renewal, host: &mut impl Host) {
    host.record(Event::Hold(holder.hold, HoldEvent::Renewal(renewal)));
}

/// The request that a thread waits for, and then its reply.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pending {
    pub request: Option<RequestId>,
    reply: Option<Reply>,
}

/// What a reply says of a contender, or of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    First { revision: i64 },
    Waiting,
    Gone,
    Done,
    Error,
}

impl Pending {
    pub fn of(request: RequestId) -> Self {
        Pending { request: Some(request), reply: None }
    }

    /// Returns whether it is the reply that is waited for.
    pub fn accept(&mut self, response: &Response) -> bool {
        let is_awaited = self.request.take_if(|request| *request == response.id).is_some();
        if is_awaited {
            self.reply = Some(response.reply);
        }
        is_awaited
    }

    /// With no reply, it is an error.
    pub fn outcome(&self) -> Outcome {
        match self.reply {
            Some(Reply::Int(0)) => Outcome::Waiting,
            Some(Reply::Int(revision)) => Outcome::First { revision },
            Some(Reply::Nil) => Outcome::Gone,
            Some(Reply::Error(_)) | None => Outcome::Error,
            Some(_) => Outcome::Done,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionTimer {
    /// ZooKeeper's next ping, timeout or try to connect.
    ZooKeeper,
    /// The next keep-alive of the etcd lease with this number, or its end.
    Lease(u32),
    /// etcd's next try to reach a member.
    Redial(NodeId),
}

/// The clients that a process has started. A `[[change]]` of recipe can give it both.
#[derive(Clone, Debug, Default)]
pub(in crate::client) struct SessionClients {
    pub(super) zookeeper: Option<Box<ZooKeeperClient>>,
    pub(super) etcd: Option<Box<EtcdClient>>,
}

impl SessionClients {
    /// Each client ignores the connections that are not its own.
    #[inline(never)]
    pub fn receive(
        &mut self,
        connection: ConnectionId,
        packet: &Outbound,
        us: &mut Membership,
        host: &mut impl Host,
    ) {
        if let Some(zookeeper) = &mut self.zookeeper {
            zookeeper.receive(connection, packet, us, host);
        }
        if let Some(etcd) = &mut self.etcd {
            etcd.receive(connection, packet, us, host);
        }
        self.close_if_unneeded(us, host);
    }

    #[inline(never)]
    pub fn timer(&mut self, name: SessionTimer) -> Option<&mut Timer> {
        match name {
            SessionTimer::ZooKeeper => Some(&mut self.zookeeper.as_mut()?.timer),
            SessionTimer::Lease(lease) => self.etcd.as_mut()?.lease_timer(lease),
            SessionTimer::Redial(member) => Some(self.etcd.as_mut()?.channel.redial_timer(member)),
        }
    }

    #[inline(never)]
    pub fn ring(&mut self, name: SessionTimer, us: &mut Membership, host: &mut impl Host) {
        match (name, &mut self.zookeeper, &mut self.etcd) {
            (SessionTimer::ZooKeeper, Some(zookeeper), _) => zookeeper.on_timer(us, host),
            (SessionTimer::Lease(lease), _, Some(etcd)) => etcd.on_lease_timer(lease, us, host),
            (SessionTimer::Redial(member), _, Some(etcd)) => etcd.channel.dial(member, us, host),
            _ => {}
        }
        self.close_if_unneeded(us, host);
    }

    pub fn on_member_back(&mut self, member: NodeId, us: &mut Membership, host: &mut impl Host) {
        if let Some(etcd) = &mut self.etcd {
            etcd.channel.on_member_back(member, us, host);
        }
    }

    /// A real session goes on for ever. This one ends when nothing can depend on it, so that the run can.
    pub fn close_if_unneeded(&mut self, us: &Membership, host: &mut impl Host) {
        if let Some(mut zookeeper) = self.zookeeper.take_if(|client| !us.has_jobs_left && client.is_idle()) {
            zookeeper.close(host);
        }
    }

    /// The request that a reply would answer, unless it only keeps a session with no lock alive.
    pub fn request(&self, id: RequestId) -> Option<Operation> {
        let of_zookeeper = self.zookeeper.as_ref().and_then(|zookeeper| zookeeper.request(id));
        of_zookeeper.or_else(|| self.etcd.as_ref()?.request(id))
    }

    /// Whose locks a timer renews.
    pub fn holders_of(&self, name: SessionTimer) -> Vec<Holder> {
        match (name, &self.zookeeper, &self.etcd) {
            (SessionTimer::ZooKeeper, Some(zookeeper), _) => zookeeper.renewed_holders().collect(),
            (SessionTimer::Lease(lease), _, Some(etcd)) => etcd.holder_of(lease).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn holders(&self) -> impl Iterator<Item = Holder> {
        let of_zookeeper = self.zookeeper.iter().flat_map(|zookeeper| zookeeper.renewed_holders());
        of_zookeeper.chain(self.etcd.iter().flat_map(|etcd| etcd.holders()))
    }
}
