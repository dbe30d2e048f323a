//! The event queue, and the timers that live in it.

use std::collections::VecDeque;

use super::due::{Due, Timer, TimerKind, TopologyDue};
use super::turns::{Heap, Rank, Turn};
use crate::scenario::Micros;

const UNSET: Micros = Micros::MAX;

/// Most timeouts are cancelled or moved later. So a timer keeps one wake-up in the heap, and looks
/// at `due` only when that comes.
#[derive(Clone, Copy)]
struct Slot {
    due: Micros,
    wakes_at: Micros,
    timer: Timer,
}

pub(super) enum Next<'q> {
    Due(&'q Due),
    Timer(Timer),
}

/// A turn's ticket is an index into `slots`, or goes on past their end into `parked`.
pub(super) struct Queue {
    /// Messages with a fixed latency arrive in the order they were sent, and need no heap.
    in_order: VecDeque<Turn>,
    /// When the last of those arrives.
    in_order_until: Micros,
    others: Heap,
    slots: Vec<Slot>,
    parked: Vec<Due>,
    /// The places in `parked` that can be used again.
    vacant: Vec<usize>,
    lanes: usize,
    queued: u64,
}

impl Queue {
    pub fn new(threads: usize, lanes: usize) -> Self {
        let timer = Timer { thread: 0, lane: 0, kind: TimerKind::Job };
        Queue {
            in_order: VecDeque::new(),
            in_order_until: 0,
            others: Heap::default(),
            slots: vec![Slot { due: UNSET, wakes_at: UNSET, timer }; threads * lanes * TimerKind::COUNT],
            parked: Vec::new(),
            vacant: Vec::new(),
            lanes,
            queued: 0,
        }
    }

    #[inline(always)]
    fn turn(&mut self, time: Micros, rank: Rank, ticket: usize) -> Turn {
        self.queued += 1;
        Turn::new(time, rank, self.queued, ticket)
    }

    /// Returns a vacant place. The caller fills it, which spares a copy of what goes there.
    #[inline]
    fn reserve(&mut self, time: Micros, rank: Rank, is_message: bool) -> &mut Due {
        let place = self.vacant.pop().unwrap_or_else(|| self.grow());
        let turn = self.turn(time, rank, self.slots.len() + place);
        if is_message && (time >= self.in_order_until || self.in_order.is_empty()) {
            self.in_order_until = time;
            self.in_order.push_back(turn);
        } else {
            self.others.push(turn);
        }
        &mut self.parked[place]
    }

    /// What the new place holds is never read.
    #[cold]
    fn grow(&mut self) -> usize {
        self.parked.push(Due::Topology(TopologyDue::Review));
        self.parked.len() - 1
    }

    pub fn schedule(&mut self, time: Micros, rank: Rank, due: Due) {
        *self.reserve(time, rank, false) = due;
    }

    #[inline(always)]
    pub fn schedule_message(&mut self, time: Micros, due: Due) {
        *self.reserve(time, Rank::Ordinary, true) = due;
    }

    #[inline(always)]
    fn index(&self, timer: Timer) -> usize {
        (timer.thread as usize * self.lanes + timer.lane as usize) * TimerKind::COUNT + timer.kind as usize
    }

    #[inline]
    pub fn set_timer(&mut self, timer: Timer, due: Option<Micros>) {
        let (index, due) = (self.index(timer), due.unwrap_or(UNSET));
        let slot = &mut self.slots[index];
        slot.due = due;
        if due < slot.wakes_at {
            slot.timer = timer;
            self.wake_when_due(index);
        }
    }

    fn wake_when_due(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        slot.wakes_at = slot.due;
        let due = slot.due;
        let turn = self.turn(due, Rank::Ordinary, index);
        self.others.push(turn);
    }

    pub fn timer(&self, timer: Timer) -> Option<Micros> {
        Some(self.slots[self.index(timer)].due).filter(|&due| due != UNSET)
    }

    /// Unsets a timer that has rung. False if it was cancelled or moved while it waited in an inbox.
    #[inline(always)]
    pub fn take_timer(&mut self, timer: Timer, due: Micros) -> bool {
        let index = self.index(timer);
        let slot = &mut self.slots[index];
        let is_current = slot.due == due;
        if is_current {
            slot.due = UNSET;
        }
        is_current
    }

    /// Whether nothing is left but wake-ups of cancelled timers.
    pub fn is_idle(&self) -> bool {
        let is_cancelled = |turn: &Turn| self.slots.get(turn.ticket()).is_some_and(|slot| slot.due == UNSET);
        self.in_order.is_empty() && self.others.turns().iter().all(is_cancelled)
    }

    /// The next thing due, unless that is after `until`.
    #[inline(always)]
    pub fn pop(&mut self, until: Micros) -> Option<(Micros, Next<'_>)> {
        loop {
            let other = self.others.first();
            let (turn, is_in_order) = match self.in_order.front() {
                Some(&message) if message.is_before(other) => (message, true),
                _ => (other, false),
            };
            let (time, ticket) = (turn.time(), turn.ticket());
            if time > until || time == Turn::NEVER.time() {
                return None;
            }
            if is_in_order {
                _ = self.in_order.pop_front()
            } else {
                self.others.remove_first()
            }
            if ticket >= self.slots.len() {
                let place = ticket - self.slots.len();
                self.vacant.push(place);
                return Some((time, Next::Due(&self.parked[place])));
            }
            let slot = &mut self.slots[ticket];
            if slot.wakes_at == time {
                slot.wakes_at = UNSET;
                match slot.due {
                    due if due == time => return Some((time, Next::Timer(slot.timer))),
                    UNSET => {}
                    _ => self.wake_when_due(ticket),
                }
            }
        }
    }
}
