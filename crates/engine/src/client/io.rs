//! What every part of a client works with: its clocks, timers, random streams and transport.

use super::protocol::Membership;
use super::transport::{Transport, Wheel};
use super::{Caller, Host, Timer, TimerName, Voters};
use crate::random::Stream;
use crate::scenario::{Micros, Span};
use crate::trace::{HoldId, ProcessId};

/// The clock on which a library measures how much of a lease or a wait is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clock {
    /// It can jump.
    Wall,
    Monotonic,
}

/// A time on one of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    clock: Clock,
    at: Micros,
}

#[derive(Clone, Debug)]
pub(super) struct HoldStreams {
    /// The gaps between a thread's tries and resends.
    pub thread: Stream,
    pub watchdog: Stream,
}

#[derive(Clone, Debug)]
pub(super) struct Runtime {
    pub process: ProcessId,
    /// All the servers that a lock can be on.
    pub voters: Voters,
    pub transport: Transport,
    pub wheel: Wheel,
    pub membership: Membership,
    pub clock_offset: Micros,
    pub first_hold: HoldId,
    pub streams: Vec<HoldStreams>,
}

pub(super) struct Io<'a, H> {
    pub runtime: &'a mut Runtime,
    pub host: &'a mut H,
}

impl<H: Host> Io<'_, H> {
    #[inline]
    pub fn now(&self) -> Micros {
        self.host.now()
    }

    #[inline]
    pub fn read(&self, clock: Clock) -> Micros {
        match clock {
            Clock::Wall => self.now() + self.runtime.clock_offset,
            Clock::Monotonic => self.now(),
        }
    }

    pub fn deadline(&self, clock: Clock, after: Micros) -> Deadline {
        Deadline { clock, at: self.read(clock) + after }
    }

    /// Zero once it has passed.
    #[inline]
    pub fn time_left(&self, deadline: Deadline) -> Micros {
        (deadline.at - self.read(deadline.clock)).max(0)
    }

    /// When a timer of this length rings, if the library's timers wait for a wheel's tick.
    #[inline]
    pub fn after(&self, gap: Micros, tick: Option<Span>) -> Micros {
        let due = self.now() + gap;
        tick.map_or(due, |tick| self.runtime.wheel.rings_at(due, tick))
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn set(&mut self, timer: &mut Timer, name: TimerName, due: Micros) {
        if timer.set(due) {
            self.host.wake_at(due, self.runtime.process, name);
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn draw(&mut self, caller: Caller, span: Span) -> Micros {
        let first = self.runtime.first_hold.index();
        let streams = &mut self.runtime.streams;
        match caller {
            Caller::Thread(hold) => streams[hold.index() - first].thread.draw(span),
            Caller::Watchdog(hold) | Caller::RenewalEntry(hold, _) => {
                streams[hold.index() - first].watchdog.draw(span)
            }
        }
    }
}
