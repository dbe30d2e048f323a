//! The connection to a node that a whole process shares, and how it comes back after a reset.

use std::collections::{BTreeMap, VecDeque};

use super::message::{Message, transmit};
use super::policy::{Connecting, Meanwhile, Reconnect};
use crate::client::{Host, Timer, TimerName};
use crate::net::{ConnectionId, Loss};
use crate::random::{Stream, StreamName};
use crate::redis::{Error, Key};
use crate::scenario::Micros;
use crate::server::{Envelope, Inbound, RequestId};
use crate::trace::{NodeId, Party, ProcessId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Open(ConnectionId),
    Opening { connection: ConnectionId, rounds_left: u8 },
    Lost,
}

/// The attempts to reach the node since the connection was lost.
#[derive(Clone, Debug)]
struct Attempts {
    next_at: Micros,
    planned: u32,
    stream: Stream,
    /// False from a refusal until the node is back. Such attempts are skipped unless a request waits for them.
    may_succeed: bool,
}

impl Attempts {
    fn since(lost_at: Micros, name: StreamName) -> Self {
        Attempts { next_at: lost_at, planned: 0, stream: name.stream(), may_succeed: true }
    }

    fn plan_next(&mut self, reconnect: &Reconnect) {
        let first = self.stream.draw(reconnect.gap.first);
        let gap = reconnect.gap.gap(first, self.planned) + self.stream.draw(reconnect.jitter);
        self.next_at += reconnect.tick.map_or(gap, |tick| (gap / tick + 1) * tick);
        self.planned += 1;
    }
}

#[derive(Clone, Debug)]
pub(super) struct SharedConnection {
    process: ProcessId,
    node: NodeId,
    state: State,
    /// In the order they were sent, or will be.
    unanswered: VecDeque<Message>,
    /// Each channel's `SUBSCRIBE`, which is sent again on a new connection.
    pub subscriptions: BTreeMap<Key, Envelope>,
    attempts: Attempts,
    stream_name: StreamName,
    pub redial: Timer,
}

impl SharedConnection {
    /// A process is connected when it starts.
    pub fn new(process: ProcessId, node: NodeId, process_name: StreamName, host: &mut impl Host) -> Self {
        let stream_name = process_name.and_text("redial").and(node.index() as u64);
        SharedConnection {
            process,
            node,
            state: State::Open(host.open(process, Party::Node(node))),
            unanswered: VecDeque::new(),
            subscriptions: BTreeMap::new(),
            attempts: Attempts::since(0, stream_name),
            stream_name,
            redial: Timer::default(),
        }
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open(_))
    }

    pub fn is(&self, connection: ConnectionId) -> bool {
        match self.state {
            State::Open(own) | State::Opening { connection: own, .. } => own == connection,
            State::Lost => false,
        }
    }

    #[inline(never)]
    pub fn send(&mut self, message: Message, connecting: &Connecting, host: &mut impl Host) {
        if let Some(key) = message.subscribes_to() {
            self.subscriptions.insert(key, message.envelope);
        }
        match (self.state, connecting.reconnect.meanwhile) {
            (State::Open(connection), _) => message.transmit(connection, host),
            (_, Meanwhile::Refuse) => {
                return message.fail(Error::Refused, self.process, Party::Node(self.node), host);
            }
            (State::Opening { .. }, _) => {}
            (State::Lost, Meanwhile::Dial) => self.dial(connecting, host),
            (State::Lost, Meanwhile::Queue { .. }) => self.plan_attempt(&connecting.reconnect, host),
        }
        self.unanswered.push_back(message);
    }

    /// Sends a request whose reply nobody waits for, if there is a connection.
    pub fn tell(&self, envelope: Envelope, host: &mut impl Host) {
        if let State::Open(connection) = self.state {
            let envelope = Envelope { id: RequestId::default(), sent_at: host.now(), ..envelope };
            transmit(&envelope, connection, Loss::Retransmitted, host);
        }
    }

    /// Takes over a subscription from a replaced primary.
    pub fn adopt(&mut self, key: Key, subscribe: Envelope, connecting: &Connecting, host: &mut impl Host) {
        self.subscriptions.insert(key, subscribe);
        self.tell(subscribe, host);
        if self.state == State::Lost {
            self.plan_attempt(&connecting.reconnect, host);
        }
    }

    pub fn find(&self, request: RequestId) -> Option<&Message> {
        self.unanswered.iter().find(|message| message.envelope.id == request)
    }

    /// The request was answered, or has timed out.
    pub fn remove(&mut self, request: RequestId) -> Option<Message> {
        let position = self.unanswered.iter().position(|message| message.envelope.id == request)?;
        self.unanswered.remove(position)
    }

    pub fn dial(&mut self, connecting: &Connecting, host: &mut impl Host) {
        self.redial.cancel();
        self.attempts.next_at = host.now();
        self.attempts.may_succeed = false;
        let connection = host.open(self.process, Party::Node(self.node));
        self.state = State::Opening { connection, rounds_left: connecting.handshake };
        host.send(connection, Inbound::Hello, Loss::Retransmitted);
    }

    pub fn on_welcome(&mut self, host: &mut impl Host) {
        let State::Opening { connection, rounds_left } = self.state else { return };
        if rounds_left > 1 {
            self.state = State::Opening { connection, rounds_left: rounds_left - 1 };
            host.send(connection, Inbound::Hello, Loss::Retransmitted);
            return;
        }
        self.state = State::Open(connection);
        let is_waiting = |subscribe: &&Envelope| self.find(subscribe.id).is_some();
        for subscribe in self.subscriptions.values().filter(|subscribe| !is_waiting(subscribe)) {
            self.tell(*subscribe, host);
        }
        for message in &mut self.unanswered {
            message.envelope.sent_at = host.now();
            message.transmit(connection, host);
        }
    }

    pub fn on_reset(&mut self, lost_at: Micros, reconnect: &Reconnect, host: &mut impl Host) {
        if self.is_open() {
            self.attempts = Attempts::since(lost_at, self.stream_name);
        }
        self.state = State::Lost;
        self.attempts.plan_next(reconnect);
        let keeps_requests = match reconnect.meanwhile {
            Meanwhile::Dial | Meanwhile::Refuse => false,
            Meanwhile::Queue { attempts } => !self.attempts.planned.is_multiple_of(attempts),
        };
        if !keeps_requests {
            for message in self.unanswered.drain(..) {
                message.fail(Error::Refused, self.process, Party::Node(self.node), host);
            }
        }
        self.plan_attempt_if_useful(reconnect, host);
    }

    pub fn on_node_back(&mut self, reconnect: &Reconnect, host: &mut impl Host) {
        self.attempts.may_succeed = true;
        if self.state == State::Lost {
            self.plan_attempt_if_useful(reconnect, host);
        }
    }

    fn plan_attempt_if_useful(&mut self, reconnect: &Reconnect, host: &mut impl Host) {
        let is_wanted = reconnect.meanwhile != Meanwhile::Dial || !self.subscriptions.is_empty();
        if !self.unanswered.is_empty() || (is_wanted && self.attempts.may_succeed) {
            self.plan_attempt(reconnect, host);
        }
    }

    /// Sets the timer for the first attempt of the schedule that is not past.
    fn plan_attempt(&mut self, reconnect: &Reconnect, host: &mut impl Host) {
        if reconnect.meanwhile == Meanwhile::Dial {
            self.attempts.next_at = self.attempts.next_at.max(host.now());
        }
        while self.attempts.next_at < host.now() {
            self.attempts.plan_next(reconnect);
            host.charge(8);
        }
        if self.redial.set(self.attempts.next_at) {
            host.wake_at(self.attempts.next_at, self.process, TimerName::Redial(self.node));
        }
    }
}
