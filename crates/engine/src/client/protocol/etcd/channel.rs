//! gRPC's round-robin channel: a connection to every member, of which each call takes the next that is ready.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::{IndexVec, index_vec};

use crate::client::protocol::session::{self, Membership, SessionTimer};
use crate::client::{Host, Timer, TimerName};
use crate::net::{ConnectionId, Loss};
use crate::scenario::{Micros, SECOND, Span};
use crate::server::{Envelope, Inbound, Operation, RequestId};
use crate::trace::{NodeId, Party, SessionOp};

const FIRST_BACKOFF: Micros = SECOND;
const LONGEST_BACKOFF: Micros = 120 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Ready(ConnectionId),
    Connecting(ConnectionId),
    BackingOff,
}

#[derive(Clone, Debug)]
struct Subchannel {
    state: State,
    /// The latest try to connect, made or planned, and the gap that follows it.
    tries_at: Micros,
    backoff: Micros,
    /// False from a try until the member is back. Tries that would be refused are not played.
    may_succeed: bool,
    redial: Timer,
}

#[derive(Clone, Debug)]
struct Call {
    envelope: Envelope,
    /// `None` while it waits for any connection to be ready.
    member: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub(in crate::client::protocol) struct Channel {
    subchannels: IndexVec<NodeId, Subchannel>,
    /// Counts the picks.
    turn: usize,
    /// The member that has the stream of all the process's keep-alives. It moves only after an error.
    stream: Option<NodeId>,
    calls: BTreeMap<u32, Call>,
    queued: BTreeSet<u32>,
}

impl Channel {
    /// A process is connected at time zero. Under the default seed its first call goes to the last member, so that
    /// the stream is on the first leader, whose silence then costs it its leases.
    pub(super) fn new(us: &mut Membership, host: &mut impl Host) -> Self {
        let subchannel = Subchannel {
            state: State::BackingOff,
            tries_at: 0,
            backoff: FIRST_BACKOFF,
            may_succeed: true,
            redial: Timer::default(),
        };
        let mut channel = Channel {
            subchannels: index_vec![subchannel; us.members],
            turn: us.draw_place(us.members).unwrap_or(us.members - 1),
            stream: None,
            calls: BTreeMap::new(),
            queued: BTreeSet::new(),
        };
        for member in channel.subchannels.indices() {
            if host.now() == 0 {
                channel.subchannels[member].state = State::Ready(host.open(us.process, Party::Node(member)));
            } else {
                channel.dial(member, us, host);
            }
        }
        channel
    }

    /// The member at the other end, if the connection is this channel's.
    pub(super) fn member_of(&self, connection: ConnectionId) -> Option<NodeId> {
        let member = connection.server.as_node()?;
        let is_own = match self.subchannels[member].state {
            State::Ready(own) | State::Connecting(own) => own == connection,
            State::BackingOff => false,
        };
        is_own.then_some(member)
    }

    fn pick(&mut self) -> Option<NodeId> {
        let is_ready = |&member: &NodeId| matches!(self.subchannels[member].state, State::Ready(_));
        let ready = || self.subchannels.indices().filter(is_ready);
        let member = ready().nth(self.turn.checked_rem(ready().count())?);
        self.turn += 1;
        member
    }

    pub(super) fn send(&mut self, envelope: Envelope, host: &mut impl Host) {
        let member = match envelope.operation {
            Operation::Session(request) if request.op == SessionOp::KeepAlive => {
                self.stream = self.stream.or_else(|| self.pick());
                self.stream
            }
            _ => self.pick(),
        };
        match member.map(|member| self.subchannels[member].state) {
            Some(State::Ready(connection)) => session::transmit(&envelope, connection, host),
            _ => _ = self.queued.insert(envelope.id.call),
        }
        self.calls.insert(envelope.id.call, Call { envelope, member });
    }

    /// Takes a call back, unless it has been sent.
    pub(super) fn withdraw(&mut self, id: RequestId) {
        if self.queued.remove(&id.call) {
            self.calls.remove(&id.call);
        }
    }

    pub(super) fn find(&self, id: RequestId) -> Option<&Envelope> {
        self.calls.get(&id.call).map(|call| &call.envelope)
    }

    pub(super) fn finish(&mut self, id: RequestId) -> Option<Envelope> {
        self.calls.remove(&id.call).map(|call| call.envelope)
    }

    pub(super) fn end_stream(&mut self, on: NodeId) {
        self.stream.take_if(|member| *member == on);
    }

    pub(super) fn on_welcome(&mut self, member: NodeId, us: &mut Membership, host: &mut impl Host) {
        let State::Connecting(connection) = self.subchannels[member].state else { return };
        self.subchannels[member].state = State::Ready(connection);
        self.restart_turns(us);
        for call in std::mem::take(&mut self.queued) {
            if let Some(Call { envelope, .. }) = self.calls.remove(&call) {
                self.send(envelope, host);
            }
        }
    }

    /// Returns the calls that were under way there.
    pub(super) fn on_reset(
        &mut self,
        member: NodeId,
        us: &mut Membership,
        host: &mut impl Host,
    ) -> Vec<Envelope> {
        let subchannel = &mut self.subchannels[member];
        match std::mem::replace(&mut subchannel.state, State::BackingOff) {
            State::Ready(connection) => {
                host.close(connection);
                subchannel.backoff = FIRST_BACKOFF;
                self.dial(member, us, host);
                self.end_stream(member);
                self.restart_turns(us);
            }
            State::Connecting(connection) => {
                host.close(connection);
                self.plan_redial(member, us, host);
            }
            State::BackingOff => {}
        }
        host.charge(self.calls.len());
        self.calls
            .extract_if(.., |_, call| call.member == Some(member))
            .map(|(_, call)| call.envelope)
            .collect()
    }

    /// Each change of the ready members makes a new picker, which starts anywhere.
    fn restart_turns(&mut self, us: &mut Membership) {
        self.turn = us.draw_place(us.members).unwrap_or(self.turn);
    }

    pub fn redial_timer(&mut self, member: NodeId) -> &mut Timer {
        &mut self.subchannels[member].redial
    }

    pub fn dial(&mut self, member: NodeId, us: &Membership, host: &mut impl Host) {
        let connection = host.open(us.process, Party::Node(member));
        host.send(connection, Inbound::Hello, Loss::Retransmitted);
        let subchannel = &mut self.subchannels[member];
        subchannel.state = State::Connecting(connection);
        subchannel.tries_at = host.now();
        subchannel.may_succeed = false;
    }

    pub fn on_member_back(&mut self, member: NodeId, us: &mut Membership, host: &mut impl Host) {
        let subchannel = &mut self.subchannels[member];
        subchannel.may_succeed = true;
        if subchannel.state == State::BackingOff && subchannel.redial.due().is_none() {
            self.plan_redial(member, us, host);
        }
    }

    /// Each gap is 1.6 times the last, and all but the first are off by up to a fifth.
    fn plan_redial(&mut self, member: NodeId, us: &mut Membership, host: &mut impl Host) {
        let subchannel = &mut self.subchannels[member];
        if !subchannel.may_succeed {
            return;
        }
        loop {
            let gap = subchannel.backoff;
            let jitter = if gap == FIRST_BACKOFF { 0 } else { gap / 5 };
            subchannel.tries_at += us.chance.draw(Span::between(gap - jitter, gap + jitter)).unwrap_or(gap);
            subchannel.backoff = (gap * 8 / 5).min(LONGEST_BACKOFF);
            host.charge(8);
            if subchannel.tries_at >= host.now() {
                break;
            }
        }
        if subchannel.redial.set(subchannel.tries_at) {
            host.wake_at(subchannel.tries_at, us.process, TimerName::Session(SessionTimer::Redial(member)));
        }
    }
}
