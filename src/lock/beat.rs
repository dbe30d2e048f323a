//! The timers that all the watchdogs of a process share. Each renews every key.
//!
//! A lock that is taken while no other is watched starts a timer, and a timer ends when it finds nothing
//! to renew. So an unlock and a lock within one period leave two running, as they do in Redisson.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Io;
use crate::client::Library;
use crate::scenario::Micros;

#[derive(Clone, Debug, Default)]
pub struct Beat {
    period: Micros,
    timers: BinaryHeap<Reverse<Micros>>,
    /// How many keys have a holder.
    watched: u32,
    outstanding: u32,
}

impl Beat {
    /// How many keys one script renews.
    pub const BATCH: u32 = 100;

    /// A key got its first holder.
    pub fn join(&mut self, library: &Library, io: &mut impl Io) {
        let period = library.renew_every;
        if self.watched == 0 {
            self.drop_timers_until(io.now());
        }
        if self.watched == 0 || period < self.period {
            self.period = period;
            self.timers.push(Reverse(io.after(period, library.tick)));
        }
        self.watched += 1;
        self.arm(io);
    }

    /// A key lost its last holder.
    pub fn leave(&mut self) {
        self.watched = self.watched.saturating_sub(1);
    }

    /// The alarm rang, and this many renewals went out, the most frequent with this period.
    pub fn fired(&mut self, renewals: u32, period: Option<Micros>) {
        (self.period, self.outstanding) = (period.unwrap_or(self.period), renewals);
    }

    /// Timers that fell due during the renewals become one with the timer that sent them.
    pub fn on_renewal_over(&mut self, library: &Library, io: &mut impl Io) {
        self.outstanding = self.outstanding.saturating_sub(1);
        if self.outstanding == 0 && self.watched > 0 {
            self.drop_timers_until(io.now());
            self.timers.push(Reverse(io.after(self.period, library.tick)));
            self.arm(io);
        }
    }

    fn drop_timers_until(&mut self, now: Micros) {
        while self.timers.peek().is_some_and(|next| next.0 <= now) {
            self.timers.pop();
        }
    }

    fn arm(&mut self, io: &mut impl Io) {
        if self.outstanding == 0 {
            io.set_alarm(self.timers.peek().map(|next| next.0));
        }
    }
}
