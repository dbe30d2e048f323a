//! What every part of the simulation shares: the time, the queue, the network and the sink.

use super::due::*;
use super::network::Network;
use super::queue::{Next, Queue};
use super::random::{Chance, Stream};
use super::wheel::Wheel;
use crate::client::FanOut;
use crate::lock::{Io, Message, SEQUENCER, View};
use crate::plan::Plan;
use crate::scenario::{Micros, Span};
use crate::sim::{node_party, process_party};
use crate::trace::{Asked, Event, Exchange, HoldEvent, JobEvent, NodeId, Party, Sink};

/// What a process believes about the world outside it.
pub(super) struct Outlook {
    pub view: View,
    pub clock_offset: Micros,
    pub wheel: Wheel,
    /// How long it takes to learn of a promotion.
    pub discovery: Micros,
}

pub(super) struct Wire<'p, S> {
    pub plan: &'p Plan,
    pub now: Micros,
    pub queue: Queue,
    pub network: Network<'p>,
    pub outlooks: Vec<Outlook>,
    /// For each thread, the streams of its retries and of its watchdog's resends.
    pub streams: Vec<[Stream; 2]>,
    /// How long each election takes.
    pub elections: Chance,
    pub sink: S,
    /// Messages and timers handled, and what [`Wire::charge`] has added.
    pub events: u64,
    pub records: u64,
    pub last_record_at: Micros,
    voter_count: u32,
    /// What a partition cut off, on connections that nobody gives up on.
    stranded: Vec<(Party, Party, Due)>,
}

/// How many watchdogs one hold can have: one for each node if the lock is taken node by node.
pub(super) fn lanes(plan: &Plan) -> usize {
    if plan.libraries.iter().any(|library| library.fan_out == FanOut::Sequence) {
        plan.servers.voters()
    } else {
        1
    }
}

impl<'p, S: Sink> Wire<'p, S> {
    pub fn new(plan: &'p Plan, seed: u64, sink: S) -> Self {
        let network = Network::new(plan, seed);
        let chance = |party| Chance::new(seed, network.stream_name(party));
        let outlook = |process| {
            let mut chance = chance(process_party(process));
            let discovery = chance.pick(plan.servers.discovery());
            Outlook { view: View::default(), clock_offset: 0, wheel: Wheel::new(chance), discovery }
        };
        Wire {
            plan,
            now: 0,
            queue: Queue::new(plan.threads.len(), lanes(plan)),
            outlooks: (0..plan.processes.len()).map(outlook).collect(),
            elections: chance(Party::Detector),
            network,
            streams: Vec::with_capacity(plan.threads.len()),
            sink,
            events: 0,
            records: 0,
            last_record_at: 0,
            voter_count: plan.servers.voters() as u32,
            stranded: Vec::new(),
        }
    }

    /// Moves the time to the next thing due, and returns it.
    #[inline(always)]
    pub fn next(&mut self, until: Micros) -> Option<Next<'_>> {
        let (time, next) = self.queue.pop(until)?;
        self.now = time;
        Some(next)
    }

    /// Counts a pass over many threads, keys or faults as events, so that their limit bounds a run's time.
    /// A caller whose items are slow counts each several times.
    #[inline]
    pub fn charge(&mut self, items: usize) {
        const ITEMS_PER_EVENT: usize = 8;
        self.events += (items / ITEMS_PER_EVENT) as u64;
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_idle()
    }

    #[inline]
    pub fn record(&mut self, event: Event) {
        self.records += 1;
        self.last_record_at = self.now;
        self.sink.event(self.now, event);
    }

    #[inline]
    pub fn note(&mut self, thread: usize, event: HoldEvent) {
        self.record(Event::Hold(self.plan.threads[thread].hold, event));
    }

    #[inline]
    pub fn note_job(&mut self, thread: usize, event: JobEvent) {
        self.record(Event::Job(thread.into(), event));
    }

    /// Sends a message over the network. Returns when it will arrive, unless it is lost.
    #[inline]
    pub fn post(&mut self, from: Party, to: Party, due: Due) -> Option<Micros> {
        let Some(arrives_at) = self.arrival(from, to) else {
            self.strand(from, to, due);
            return None;
        };
        self.queue.schedule_message(arrives_at, due);
        Some(arrives_at)
    }

    #[cold]
    fn strand(&mut self, from: Party, to: Party, due: Due) {
        if self.plan.outlasts_partitions(from, to, self.now) {
            self.stranded.push((from, to, due));
        }
    }

    /// Ends a partition or delay.
    pub fn heal(&mut self, fault: u16) {
        self.network.heal(fault);
        self.charge(8 * self.stranded.len());
        for (from, to, due) in std::mem::take(&mut self.stranded) {
            self.post(from, to, due);
        }
    }

    /// What a dead party's connections had not delivered is gone.
    pub fn forget(&mut self, party: Party) {
        self.charge(self.stranded.len());
        self.stranded.retain(|&(from, ..)| from != party);
    }

    #[inline]
    fn arrival(&mut self, from: Party, to: Party) -> Option<Micros> {
        self.charge(4 * self.network.disruptions());
        Some(self.now + self.network.transit(from, to, self.plan.latency)?)
    }

    #[inline]
    pub fn post_to_client(&mut self, from: Party, process: usize, due: ClientDue) -> Option<Micros> {
        self.post(from, process_party(process), Due::Client(process as u16, due))
    }

    /// The effects of one machine. `alarm` says which machine of the caller it is.
    #[inline(always)]
    pub fn port(&mut self, caller: Caller, alarm: TimerKind) -> Port<'_, 'p, S> {
        Port { wire: self, caller, alarm }
    }
}

pub(super) struct Port<'w, 'p, S> {
    wire: &'w mut Wire<'p, S>,
    caller: Caller,
    alarm: TimerKind,
}

impl<S: Sink> Port<'_, '_, S> {
    #[inline]
    fn set(&mut self, kind: TimerKind, due: Option<Micros>) {
        let timer = Timer { thread: self.caller.thread, lane: self.caller.watchdog.unwrap_or(0), kind };
        self.wire.queue.set_timer(timer, due);
    }
}

impl<S: Sink> Io for Port<'_, '_, S> {
    fn now(&self) -> Micros {
        self.wire.now
    }

    fn wall_clock(&self) -> Micros {
        self.wire.now + self.wire.outlooks[usize::from(self.caller.process)].clock_offset
    }

    #[inline]
    fn after(&self, gap: Micros, tick: Span) -> Micros {
        let due = self.wire.now + gap;
        if tick.high == 0 {
            due
        } else {
            self.wire.outlooks[usize::from(self.caller.process)].wheel.rings_at(due, tick)
        }
    }

    #[inline]
    fn view(&self) -> View {
        self.wire.outlooks[usize::from(self.caller.process)].view
    }

    fn voter_count(&self) -> u32 {
        self.wire.voter_count
    }

    #[inline]
    fn send(&mut self, voter: u8, message: Message) {
        // Only one of the two is ever above zero: independent nodes have no failover.
        let node = voter + if message.pinned { message.view } else { self.view() }.primary;
        let (wire, caller) = (&mut *self.wire, self.caller);
        let (from, sent_at) = (process_party(caller.process.into()), wire.now);
        let envelope = Envelope { message, sent_at, caller };
        if voter == SEQUENCER {
            wire.post(from, Party::Database, Due::Database(DatabaseDue::Token(envelope)));
            return;
        }

        if wire.post(from, node_party(node.into()), Due::Server(node, ServerDue::Request(envelope))).is_none()
        {
            let asked = Asked::Request(message.request);
            let hold = wire.plan.threads[caller.thread as usize].hold;
            wire.sink.exchange(Exchange {
                hold,
                node: NodeId::from_raw(node),
                asked,
                sent_at,
                handled: None,
                answered_at: None,
                counts: false,
            });
        }
    }

    #[inline]
    fn set_timeout(&mut self, due: Option<Micros>) {
        self.set(
            if self.caller.watchdog.is_some() { TimerKind::RenewTimeout } else { TimerKind::LockTimeout },
            due,
        );
    }

    #[inline]
    fn set_alarm(&mut self, due: Option<Micros>) {
        self.set(self.alarm, due);
    }

    #[inline]
    fn draw(&mut self, span: Span) -> Micros {
        self.wire.streams[self.caller.thread as usize][usize::from(self.caller.watchdog.is_some())].draw(span)
    }
}
