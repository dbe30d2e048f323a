//! The event queue.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use slab::Slab;

use super::fault::FaultStep;
use super::packet::Packet;
use crate::client::{Input, TimerName};
use crate::scenario::Micros;
use crate::server::{DatabaseTask, Task};
use crate::trace::{ProcessId, ThreadId};

/// At one instant, faults begin first and then end, then come expiries, then the rest in the order they were queued.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rank {
    Onset,
    Fault,
    Expiry,
    Ordinary,
}

/// Something that will happen. The rare large kinds are boxed.
#[derive(Clone, Debug)]
#[repr(u64)]
pub(super) enum Pending {
    Packet(Box<Packet>),
    ClientTimer(ProcessId, TimerName),
    JobTimer(ThreadId),
    /// A job that was told to stop has had its time.
    StopTimer(ThreadId),
    Database(DatabaseTask),
    Posted(ProcessId, Box<Input>),
    Server(Task),
    Fault(FaultStep),
    /// The detector may have news for clients.
    Advertised,
    /// A client asks the detector who the primary is.
    Discovery(ProcessId),
}

/// A place in the order of events, as one number that compares without branching. From its high bits to its low:
/// the time, the rank, how many events were queued before, and where the event is kept.
#[derive(Clone, Copy, Debug)]
struct Turn(u128);

impl Turn {
    /// The limit on events keeps their count and their places within these.
    const COUNT_BITS: u32 = 34;
    const PLACE_BITS: u32 = 28;

    #[cfg_attr(for_speed, inline(always))]
    fn new(time: Micros, rank: Rank, queued: u64, place: usize) -> Self {
        let order = (rank as u64) << Self::COUNT_BITS | queued;
        Turn((time as u128) << 64 | u128::from(order << Self::PLACE_BITS | place as u64))
    }

    #[cfg_attr(for_speed, inline(always))]
    fn time(self) -> Micros {
        (self.0 >> 64) as Micros
    }

    #[cfg_attr(for_speed, inline(always))]
    fn place(self) -> usize {
        self.0 as usize & ((1 << Self::PLACE_BITS) - 1)
    }
}

/// Where an event whose turn has come is kept.
#[derive(Clone, Copy)]
pub(super) struct Place(usize);

/// Where the next event waits.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Packet,
    Other,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// Packets with a fixed latency arrive in the order they were sent, and need no heap.
    in_order: VecDeque<(Turn, Packet)>,
    /// All else stays where it was put, and the heap moves only its turn.
    /// It holds bare numbers, as a derived order would branch.
    turns: BinaryHeap<Reverse<u128>>,
    others: Slab<Pending>,
    queued: u64,
}

impl Queue {
    #[cfg_attr(for_speed, inline(always))]
    pub fn schedule(&mut self, time: Micros, rank: Rank, pending: Pending) {
        self.queued += 1;
        let place = self.others.insert(pending);
        self.turns.push(Reverse(Turn::new(time, rank, self.queued, place).0));
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn schedule_packet(&mut self, time: Micros, packet: Packet) {
        if self.in_order.back().is_none_or(|(last, _)| last.time() <= time) {
            self.queued += 1;
            self.in_order.push_back((Turn::new(time, Rank::Ordinary, self.queued, 0), packet));
        } else {
            self.schedule_out_of_order(time, Box::new(packet));
        }
    }

    #[inline(never)]
    fn schedule_out_of_order(&mut self, time: Micros, packet: Box<Packet>) {
        self.schedule(time, Rank::Ordinary, Pending::Packet(packet));
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn peek(&self) -> Option<(Micros, Next)> {
        match (self.in_order.front(), self.turns.peek().map(|&Reverse(other)| Turn(other))) {
            (Some((packet, _)), Some(other)) if packet.0 < other.0 => Some((packet.time(), Next::Packet)),
            (_, Some(other)) => Some((other.time(), Next::Other)),
            (Some((packet, _)), None) => Some((packet.time(), Next::Packet)),
            (None, None) => None,
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn pop_packet(&mut self) -> Packet {
        self.in_order.pop_front().expect("a packet is next").1
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn pop_other(&mut self) -> Place {
        let Reverse(turn) = self.turns.pop().expect("something else is next");
        Place(Turn(turn).place())
    }

    /// Most events are clients' timers, which are read in place and not moved out whole.
    #[cfg_attr(for_speed, inline(always))]
    pub fn take_if_timer(&mut self, Place(place): Place) -> Option<(ProcessId, TimerName)> {
        let Pending::ClientTimer(process, name) = self.others[place] else { return None };
        self.others.remove(place);
        Some((process, name))
    }

    pub fn take(&mut self, Place(place): Place) -> Pending {
        self.others.remove(place)
    }

    /// How many events it has ever been given.
    pub fn queued(&self) -> u64 {
        self.queued
    }

    pub fn has_packets_in_order(&self) -> bool {
        !self.in_order.is_empty()
    }

    /// All that are on their way, in no order.
    pub fn packets(&self) -> impl Iterator<Item = &Packet> {
        let out_of_order = self.others().filter_map(|pending| match pending {
            Pending::Packet(packet) => Some(&**packet),
            _ => None,
        });
        self.in_order.iter().map(|(_, packet)| packet).chain(out_of_order)
    }

    /// All but the packets that keep their order.
    pub fn others(&self) -> impl Iterator<Item = &Pending> {
        self.others.iter().map(|(_, pending)| pending)
    }
}
