//! The event queue, and the timers that live in it.

use std::cmp::{Ordering, Reverse};
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

use super::due::{Due, Timer, TimerKind};
use crate::scenario::Micros;

/// At one instant, faults come first, then expiries, then the rest in the order they were queued.
#[derive(Clone, Copy)]
pub(super) enum Rank {
    Fault,
    Expiry,
    Ordinary,
}

/// Time, then rank, then the order of queueing, as one number that compares without branching.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u128);

impl Turn {
    const NEVER: Turn = Turn(u128::MAX);

    fn time(self) -> Micros {
        (self.0 >> 64) as Micros
    }
}

struct Entry(Turn, Due);

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Entry {}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

const UNSET: Micros = Micros::MAX;

/// Most timeouts are cancelled or moved later. So a timer keeps one wake-up in the heap, and looks
/// at `due` only when that comes.
#[derive(Clone, Copy)]
struct Slot {
    due: Micros,
    wakes_at: Micros,
}

pub(super) enum Next {
    Due(Due),
    Timer(Timer),
}

pub(super) struct Queue {
    /// Messages with a fixed latency arrive in the order they were sent, and need no heap.
    in_order: VecDeque<Entry>,
    others: BinaryHeap<Entry>,
    wake_ups: BinaryHeap<Reverse<(Turn, Timer)>>,
    slots: Vec<Slot>,
    lanes: usize,
    queued: u64,
}

impl Queue {
    pub fn new(threads: usize, lanes: usize) -> Self {
        let slots = vec![Slot { due: UNSET, wakes_at: UNSET }; threads * lanes * TimerKind::COUNT];
        Queue {
            in_order: VecDeque::new(),
            others: BinaryHeap::new(),
            wake_ups: BinaryHeap::new(),
            slots,
            lanes,
            queued: 0,
        }
    }

    #[inline]
    fn turn(&mut self, time: Micros, rank: Rank) -> Turn {
        self.queued += 1;
        Turn((time as u128) << 64 | u128::from((rank as u64) << 62 | self.queued))
    }

    pub fn schedule(&mut self, time: Micros, rank: Rank, due: Due) {
        let turn = self.turn(time, rank);
        self.others.push(Entry(turn, due));
    }

    #[inline]
    pub fn schedule_message(&mut self, time: Micros, due: Due) {
        let entry = Entry(self.turn(time, Rank::Ordinary), due);
        if self.in_order.back().is_none_or(|last| last.0 < entry.0) {
            self.in_order.push_back(entry);
        } else {
            self.others.push(entry);
        }
    }

    #[inline]
    fn index(&self, timer: Timer) -> usize {
        (timer.thread as usize * self.lanes + usize::from(timer.lane)) * TimerKind::COUNT
            + timer.kind as usize
    }

    #[inline]
    pub fn set_timer(&mut self, timer: Timer, due: Option<Micros>) {
        let (index, due) = (self.index(timer), due.unwrap_or(UNSET));
        let slot = &mut self.slots[index];
        slot.due = due;
        if due < slot.wakes_at {
            slot.wakes_at = due;
            let turn = self.turn(due, Rank::Ordinary);
            self.wake_ups.push(Reverse((turn, timer)));
        }
    }

    pub fn timer(&self, timer: Timer) -> Option<Micros> {
        Some(self.slots[self.index(timer)].due).filter(|&due| due != UNSET)
    }

    /// Unsets a timer that has rung. False if it was cancelled or moved while it waited in an inbox.
    #[inline]
    pub fn take_timer(&mut self, timer: Timer, due: Micros) -> bool {
        let index = self.index(timer);
        let is_current = self.slots[index].due == due;
        if is_current {
            self.slots[index].due = UNSET;
        }
        is_current
    }

    /// Whether nothing is left but wake-ups of cancelled timers.
    pub fn is_idle(&self) -> bool {
        self.in_order.is_empty()
            && self.others.is_empty()
            && self.wake_ups.iter().all(|wake_up| self.timer(wake_up.0.1).is_none())
    }

    /// The next thing due, unless that is after `until`.
    #[inline]
    pub fn pop(&mut self, until: Micros) -> Option<(Micros, Next)> {
        loop {
            let in_order = self.in_order.front().map_or(Turn::NEVER, |entry| entry.0);
            let other = self.others.peek().map_or(Turn::NEVER, |entry| entry.0);
            let wake_up = self.wake_ups.peek().map_or(Turn::NEVER, |entry| entry.0.0);
            let first = in_order.min(other).min(wake_up);
            let time = first.time();
            if first == Turn::NEVER || time > until {
                return None;
            }
            if first == in_order {
                return Some((time, Next::Due(self.in_order.pop_front()?.1)));
            }
            if first == other {
                return Some((time, Next::Due(self.others.pop()?.1)));
            }
            let Reverse((_, timer)) = PeekMut::pop(self.wake_ups.peek_mut()?);
            let index = self.index(timer);
            let Slot { due, wakes_at } = self.slots[index];
            if wakes_at == time {
                self.slots[index].wakes_at = UNSET;
                if due == time {
                    return Some((time, Next::Timer(timer)));
                }
                self.set_timer(timer, Some(due));
            }
        }
    }
}
