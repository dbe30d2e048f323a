//! Whether a node runs.

use crate::scenario::Micros;

/// Faults can overlap, so it counts those in force.
#[derive(Clone, Debug, Default)]
pub struct Health {
    crashes: u32,
    pauses: u32,
    crashed_at: Micros,
}

impl Health {
    #[inline]
    pub fn is_down(&self) -> bool {
        self.crashes > 0
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.crashes == 0 && self.pauses == 0
    }

    pub fn is_paused(&self) -> bool {
        !self.is_running() && !self.is_down()
    }

    pub fn down_since(&self) -> Option<Micros> {
        self.is_down().then_some(self.crashed_at)
    }

    /// Whether the process that was listening then still is.
    #[inline]
    pub fn is_up_since(&self, time: Micros) -> bool {
        !self.is_down() && self.crashed_at <= time
    }

    pub(super) fn pause(&mut self) {
        self.pauses += 1;
    }

    pub(super) fn resume(&mut self) {
        self.pauses -= 1;
    }

    pub(super) fn crash(&mut self, now: Micros) {
        self.crashes += 1;
        self.crashed_at = now;
    }

    pub(super) fn restart(&mut self) {
        self.crashes -= 1;
    }
}
