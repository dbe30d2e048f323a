//! The one timer that all the watchdogs of a process share. It starts with the first lock and never stops,
//! so a later lock's first renewal can come at any point of the period.

use super::Io;
use crate::scenario::Micros;

#[derive(Clone, Debug, Default)]
pub struct Beat {
    period: Micros,
    next: Micros,
    /// With nothing to renew, no alarm is set; `next` and `period` remember the rhythm.
    armed: bool,
    outstanding: u32,
}

impl Beat {
    /// How many keys one script renews.
    pub const BATCH: u32 = 100;

    pub fn join(&mut self, period: Micros, io: &mut impl Io) {
        let now = io.now();
        let is_idle = !self.armed && self.outstanding == 0;
        if is_idle && period == self.period {
            self.next += ((now - self.next).div_euclid(period) + 1).max(0) * period;
        } else if is_idle {
            (self.period, self.next) = (period, now + period);
        } else {
            (self.period, self.next) = (period.min(self.period), self.next.min(now + period));
        }
        if self.outstanding == 0 {
            self.arm(io);
        }
    }

    /// The alarm rang, and this many renewals went out, the most frequent with this period.
    pub fn fired(&mut self, renewals: u32, period: Option<Micros>, now: Micros) {
        self.period = period.unwrap_or(self.period);
        (self.armed, self.outstanding, self.next) = (false, renewals, now + self.period);
    }

    pub fn on_renewal_over(&mut self, io: &mut impl Io) {
        self.outstanding = self.outstanding.saturating_sub(1);
        if self.outstanding == 0 {
            self.next = io.now() + self.period;
            self.arm(io);
        }
    }

    fn arm(&mut self, io: &mut impl Io) {
        self.armed = true;
        io.set_alarm(Some(self.next));
    }
}
