//! The event queue.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use super::fault::FaultStep;
use super::packet::Packet;
use crate::client::{Input, TimerName};
use crate::scenario::Micros;
use crate::server::Task;
use crate::trace::{ProcessId, ThreadId};

/// At one instant, faults come first, then expiries, then the rest in the order they were queued.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rank {
    Fault,
    Expiry,
    Ordinary,
}

/// Something that will happen. The large kinds are boxed, so that the heap has little to move.
#[derive(Clone, Debug)]
pub(super) enum Pending {
    Packet(Box<Packet>),
    ClientTimer(ProcessId, TimerName),
    JobTimer(ThreadId),
    Posted(ProcessId, Box<Input>),
    Server(Task),
    Fault(FaultStep),
    /// The detector may have news for clients.
    Advertised,
    /// A client asks the detector who the primary is.
    Discovery(ProcessId),
}

/// A place in the order of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Turn {
    time: Micros,
    /// The rank, and below it how many events were queued before.
    order: u64,
}

impl Turn {
    /// One number compares without branching. Times are never negative.
    #[inline]
    fn key(self) -> u128 {
        (self.time as u128) << 64 | u128::from(self.order)
    }
}

#[derive(Clone, Debug)]
struct Scheduled {
    turn: Turn,
    pending: Pending,
}

/// The earliest is the greatest, and so on top of the heap.
impl Ord for Scheduled {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.turn.key().cmp(&self.turn.key())
    }
}

impl PartialOrd for Scheduled {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scheduled {
    fn eq(&self, other: &Self) -> bool {
        self.turn == other.turn
    }
}

impl Eq for Scheduled {}

pub(super) enum Next {
    Packet(Packet),
    Other(Pending),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// Packets with a fixed latency arrive in the order they were sent, and need no heap.
    in_order: VecDeque<(Turn, Packet)>,
    others: BinaryHeap<Scheduled>,
    queued: u64,
}

impl Queue {
    #[inline]
    fn turn(&mut self, time: Micros, rank: Rank) -> Turn {
        self.queued += 1;
        Turn { time, order: (rank as u64) << 62 | self.queued }
    }

    #[inline]
    pub fn schedule(&mut self, time: Micros, rank: Rank, pending: Pending) {
        let turn = self.turn(time, rank);
        self.others.push(Scheduled { turn, pending });
    }

    #[inline]
    pub fn schedule_packet(&mut self, time: Micros, packet: Packet) {
        if self.in_order.back().is_none_or(|(last, _)| last.time <= time) {
            let turn = self.turn(time, Rank::Ordinary);
            self.in_order.push_back((turn, packet));
        } else {
            self.schedule(time, Rank::Ordinary, Pending::Packet(Box::new(packet)));
        }
    }

    /// The next thing due and its time, unless that is after `until`.
    #[inline]
    pub fn pop(&mut self, until: Micros) -> Option<(Micros, Next)> {
        let other = self.others.peek().map(|scheduled| scheduled.turn);
        let packet = self.in_order.front().map(|&(turn, _)| turn);
        if packet.is_some_and(|packet| other.is_none_or(|other| packet.key() < other.key())) {
            let (turn, packet) = self.in_order.pop_front_if(|(turn, _)| turn.time <= until)?;
            return Some((turn.time, Next::Packet(packet)));
        }
        other.filter(|turn| turn.time <= until)?;
        let Scheduled { turn, pending } = self.others.pop()?;
        Some((turn.time, Next::Other(pending)))
    }

    pub fn has_packets_in_order(&self) -> bool {
        !self.in_order.is_empty()
    }

    /// All but those packets, in no order.
    pub fn others(&self) -> impl Iterator<Item = &Pending> {
        self.others.iter().map(|scheduled| &scheduled.pending)
    }
}
