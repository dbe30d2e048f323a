//! Timers that are cheap to move and to cancel.

use super::Voters;
use super::protocol::SessionTimer;
use crate::scenario::Micros;
use crate::trace::{HoldId, NodeId};

/// The part of a client that makes a call, and gets its replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The job's own lock, check and unlock calls.
    Thread(HoldId),
    Watchdog(HoldId),
    /// Redisson renews a key for the whole process. The hold is the first on that key.
    RenewalEntry(HoldId, Voters),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum TimerName {
    /// The wait for a reply, or the gap before a resend.
    Timeout(Caller),
    /// The end of a sleep, or the next renewal.
    Alarm(Caller),
    /// Redisson's timer for all of a process's keys on these servers.
    RenewalTask(Voters),
    Redial(NodeId),
    Session(SessionTimer),
    /// That of a hold's protocol, where it has its own.
    Protocol(HoldId),
}

const NEVER: Micros = Micros::MAX;

/// Most timeouts are cancelled or moved later. So a timer keeps one wake-up in the event queue, and looks at
/// when it is due only when that comes.
#[derive(Clone, Copy, Debug)]
pub struct Timer {
    due: Micros,
    wakes_at: Micros,
}

/// What a timer makes of its wake-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    Ring,
    /// It was moved, and needs another wake-up then.
    Again(Micros),
    Nothing,
}

impl Default for Timer {
    fn default() -> Self {
        Timer { due: NEVER, wakes_at: NEVER }
    }
}

impl Timer {
    /// Returns whether it needs a wake-up then.
    #[inline]
    #[must_use]
    pub fn set(&mut self, due: Micros) -> bool {
        self.due = due;
        let is_sooner = due < self.wakes_at;
        if is_sooner {
            self.wakes_at = due;
        }
        is_sooner
    }

    #[inline]
    pub fn cancel(&mut self) {
        self.due = NEVER;
    }

    pub fn due(&self) -> Option<Micros> {
        (self.due != NEVER).then_some(self.due)
    }

    #[inline]
    pub fn wake(&mut self, now: Micros) -> Wake {
        if self.wakes_at != now {
            return Wake::Nothing;
        }
        self.wakes_at = if self.due == now { NEVER } else { self.due };
        match self.due {
            NEVER => Wake::Nothing,
            due if due == now => Wake::Ring,
            due => Wake::Again(due),
        }
    }

    /// Unsets a timer that rang then. False if it was cancelled or moved while its process was held up.
    #[inline]
    pub fn take(&mut self, rang_at: Micros) -> bool {
        let is_current = self.due == rang_at;
        if is_current {
            self.cancel();
        }
        is_current
    }
}
