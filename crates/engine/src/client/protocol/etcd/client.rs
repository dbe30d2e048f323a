//! etcd's `Client`: it keeps a process's leases alive, and knows where each of its watches is.

use std::collections::BTreeMap;

use super::channel::Channel;
use crate::client::protocol::session::{self, CONNECTION_LOST, Membership, SessionTimer};
use crate::client::renewal::Holder;
use crate::client::{Host, Input, Timer, TimerName};
use crate::net::ConnectionId;
use crate::random::Varying;
use crate::redis::{Key, Reply};
use crate::scenario::{MS, Micros, SECOND, Span};
use crate::server::{Envelope, Operation, Outbound, RequestId};
use crate::trace::{HoldId, NodeId, Renewal, SessionOp, SessionRequest};

/// One loop sends the keep-alives that are due, again and again until each is answered.
const SEND_LOOP: Micros = 500 * MS;
const SEND_DELAY: Varying = Varying { usual: 0, range: Span::between(0, SEND_LOOP) };
/// Another looks once a second for leases that have had no reply for a TTL. That is mostly after the server has.
const DEADLINE_DELAY: Varying = Varying { usual: 500 * MS, range: Span::between(0, SECOND) };
const FIRST_REPLY_TIMEOUT: Micros = 5 * SECOND;

/// A lease, and the lock call that it was granted for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lease {
    pub number: u32,
    pub holder: Holder,
    pub key: Key,
}

impl Lease {
    pub fn request(&self, op: SessionOp) -> SessionRequest {
        SessionRequest { op, session: self.number, key: self.key, owner: self.holder.owner, is_idle: false }
    }
}

#[derive(Clone, Debug)]
struct KeepAlive {
    lease: Lease,
    ttl: Micros,
    period: Micros,
    /// Whether the lock call has succeeded.
    holds: bool,
    sends_at: Micros,
    /// When the session's `Done` channel closes.
    done_at: Micros,
    /// The latest keep-alive, until any is answered.
    unanswered: Option<RequestId>,
    timer: Timer,
}

impl KeepAlive {
    fn set_timer(&mut self, us: &Membership, host: &mut impl Host) {
        let due = self.sends_at.min(self.done_at);
        if self.timer.set(due) {
            host.wake_at(due, us.process, TimerName::Session(SessionTimer::Lease(self.lease.number)));
        }
    }

    fn holder(&self) -> Option<Holder> {
        self.holds.then_some(self.lease.holder)
    }
}

#[derive(Clone, Debug)]
pub(in crate::client::protocol) struct EtcdClient {
    pub channel: Channel,
    keep_alives: BTreeMap<u32, KeepAlive>,
    watches: BTreeMap<HoldId, NodeId>,
}

impl EtcdClient {
    pub(super) fn new(us: &mut Membership, host: &mut impl Host) -> Self {
        EtcdClient { channel: Channel::new(us, host), keep_alives: BTreeMap::new(), watches: BTreeMap::new() }
    }

    pub(super) fn send(
        &mut self,
        op: SessionOp,
        lease: Lease,
        us: &mut Membership,
        host: &mut impl Host,
    ) -> RequestId {
        let envelope = us.envelope(lease.holder.hold, lease.request(op));
        self.channel.send(envelope, host);
        envelope.id
    }

    /// The first goes out at once.
    pub(super) fn keep_alive(
        &mut self,
        lease: Lease,
        ttl: Micros,
        period: Micros,
        us: &mut Membership,
        host: &mut impl Host,
    ) {
        let keep_alive = KeepAlive {
            lease,
            ttl,
            period,
            holds: false,
            sends_at: host.now(),
            done_at: host.now() + FIRST_REPLY_TIMEOUT + us.chance.pick(DEADLINE_DELAY),
            unanswered: None,
            timer: Timer::default(),
        };
        self.keep_alives.insert(lease.number, keep_alive);
        self.on_lease_timer(lease.number, us, host);
    }

    /// The lock call has succeeded, which it can after the session is done.
    pub(super) fn hold(&mut self, lease: Lease, us: &Membership, host: &mut impl Host) {
        match self.keep_alives.get_mut(&lease.number) {
            Some(keep_alive) => keep_alive.holds = true,
            None => us.report_loss(lease.holder, host),
        }
    }

    /// The job has called unlock. The keep-alives go on until it closes the session.
    pub(super) fn release(&mut self, lease: Lease) {
        if let Some(keep_alive) = self.keep_alives.get_mut(&lease.number) {
            keep_alive.holds = false;
        }
    }

    /// Stops the keep-alives, and revokes nothing.
    pub(super) fn orphan(&mut self, lease: u32) {
        if let Some(unanswered) = self.keep_alives.remove(&lease).and_then(|it| it.unanswered) {
            self.channel.withdraw(unanswered);
        }
    }

    fn give_up(&mut self, lease: u32, us: &Membership, host: &mut impl Host) {
        if let Some(holder) = self.holder_of(lease) {
            us.report_loss(holder, host);
        }
        self.orphan(lease);
    }

    pub fn holder_of(&self, lease: u32) -> Option<Holder> {
        self.keep_alives.get(&lease)?.holder()
    }

    pub fn holders(&self) -> impl Iterator<Item = Holder> {
        self.keep_alives.values().filter_map(KeepAlive::holder)
    }

    pub fn request(&self, id: RequestId) -> Option<Operation> {
        let operation = self.channel.find(id)?.operation;
        let Operation::Session(request) = operation else { return None };
        (request.op != SessionOp::KeepAlive || self.holder_of(request.session).is_some()).then_some(operation)
    }

    pub fn lease_timer(&mut self, lease: u32) -> Option<&mut Timer> {
        Some(&mut self.keep_alives.get_mut(&lease)?.timer)
    }

    pub fn on_lease_timer(&mut self, number: u32, us: &mut Membership, host: &mut impl Host) {
        let Some(keep_alive) = self.keep_alives.get_mut(&number) else { return };
        if host.now() >= keep_alive.done_at {
            return self.give_up(number, us, host);
        }
        let lease = keep_alive.lease;
        let envelope = us.envelope(lease.holder.hold, lease.request(SessionOp::KeepAlive));
        if let Some(earlier) = keep_alive.unanswered.replace(envelope.id) {
            self.channel.withdraw(earlier);
        }
        self.channel.send(envelope, host);
        keep_alive.sends_at = host.now() + SEND_LOOP;
        keep_alive.set_timer(us, host);
    }

    pub fn receive(
        &mut self,
        connection: ConnectionId,
        packet: &Outbound,
        us: &mut Membership,
        host: &mut impl Host,
    ) {
        let Some(member) = self.channel.member_of(connection) else { return };
        match *packet {
            Outbound::Welcome => self.channel.on_welcome(member, us, host),
            Outbound::Reply(response) => {
                if let Some(envelope) = self.channel.finish(response.id) {
                    self.on_reply(member, &envelope, response.reply, us, host);
                }
            }
            Outbound::Granted(hold) => {
                self.watches.remove(&hold);
                host.post(us.process, Input::Wake(hold));
            }
            Outbound::Reset { .. } => {
                for envelope in self.channel.on_reset(member, us, host) {
                    self.on_reply(member, &envelope, CONNECTION_LOST, us, host);
                }
                host.charge(self.watches.len());
                for (hold, _) in self.watches.extract_if(.., |_, watched_on| *watched_on == member) {
                    host.post(us.process, Input::Wake(hold));
                }
            }
            Outbound::Published(..) | Outbound::Lease(..) => {}
        }
    }

    fn on_reply(
        &mut self,
        member: NodeId,
        envelope: &Envelope,
        reply: Reply,
        us: &mut Membership,
        host: &mut impl Host,
    ) {
        let Operation::Session(request) = envelope.operation else { return };
        match (request.op, reply) {
            (SessionOp::KeepAlive, Reply::Nil) => self.give_up(request.session, us, host),
            (SessionOp::KeepAlive, Reply::Error(_)) => {
                self.channel.end_stream(member);
                if let Some(holder) = self.holder_of(request.session) {
                    session::record_renewal(holder, Renewal::Failed, host);
                }
            }
            (SessionOp::KeepAlive, _) => self.on_renewed(request.session, us, host),
            (op, _) => {
                if op == SessionOp::Watch && reply == Reply::Int(0) {
                    self.watches.insert(envelope.hold, member);
                }
                us.answer(envelope, reply, host);
            }
        }
    }

    fn on_renewed(&mut self, lease: u32, us: &mut Membership, host: &mut impl Host) {
        let Some(keep_alive) = self.keep_alives.get_mut(&lease) else { return };
        keep_alive.sends_at = host.now() + keep_alive.period + us.chance.pick(SEND_DELAY);
        keep_alive.done_at = host.now() + keep_alive.ttl + us.chance.pick(DEADLINE_DELAY);
        keep_alive.set_timer(us, host);
        // The replies to a keep-alive and to its repeats are one renewal.
        if let Some(holder) = keep_alive.unanswered.take().and(keep_alive.holder()) {
            session::record_renewal(holder, Renewal::Renewed, host);
        }
    }
}
