//! Stretches of time in which something was wrong, as the meter finds them.

use index_vec::{IndexVec, index_vec};

use crate::redis::Key;
use crate::scenario::Micros;
use crate::trace::{Event, HoldId, ServiceId, ThreadId};

/// From the worst to the least bad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WindowKind {
    DoubleHold,
    Stale,
    Orphan,
}

impl WindowKind {
    pub const ALL: [WindowKind; 3] = [WindowKind::DoubleHold, WindowKind::Stale, WindowKind::Orphan];

    pub fn word(self) -> &'static str {
        match self {
            WindowKind::DoubleHold => "double_hold",
            WindowKind::Stale => "stale",
            WindowKind::Orphan => "orphan",
        }
    }
}

/// A value for each kind of window. They compare by the worst kind first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ByKind<T> {
    double_hold: T,
    stale: T,
    orphan: T,
}

impl<T> ByKind<T> {
    pub fn of(&mut self, kind: WindowKind) -> &mut T {
        match kind {
            WindowKind::DoubleHold => &mut self.double_hold,
            WindowKind::Stale => &mut self.stale,
            WindowKind::Orphan => &mut self.orphan,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub kind: WindowKind,
    pub key: Key,
    pub from: Micros,
    pub to: Micros,
    /// The holders, the holders without backing, or the owners of the orphan.
    pub holds: Vec<HoldId>,
    /// The event that opened it.
    pub trigger: Event,
}

/// A time in which a hold had no backing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lapse {
    pub from: Micros,
    pub to: Micros,
    /// The event that took the backing away.
    pub trigger: Event,
}

/// What a job did that counts: a write that the database took, or a call that took effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Act {
    pub at: Micros,
    pub thread: ThreadId,
    pub job: u32,
}

impl Act {
    pub fn is_by_same_job(self, other: Act) -> bool {
        self.thread == other.thread && self.job == other.job
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadWrite {
    pub write: Act,
    /// The write that had outdated its read, or had done the once-only work.
    pub over: Act,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DuplicateCall {
    pub call: Act,
    pub first: Act,
    pub service: ServiceId,
}

/// The end of a window or lapse that is still open.
const OPEN: Micros = Micros::MAX;

/// What the meter keeps when it is asked for more than totals.
#[derive(Default)]
pub(super) struct Detail {
    pub windows: Vec<Window>,
    pub lapses: IndexVec<HoldId, Vec<Lapse>>,
    pub bad_writes: Vec<BadWrite>,
    pub duplicate_calls: Vec<DuplicateCall>,
    /// For each key and kind, its latest window.
    latest: Vec<ByKind<Option<usize>>>,
}

impl Detail {
    pub fn new(keys: usize, holds: usize) -> Self {
        Detail {
            lapses: index_vec![Vec::new(); holds],
            latest: vec![ByKind::default(); keys],
            ..Detail::default()
        }
    }

    /// Opens a window if need be, and returns its holds. One that closed this instant opens again.
    pub fn open(&mut self, kind: WindowKind, key: Key, now: Micros, trigger: &Event) -> &mut Vec<HoldId> {
        let latest = self.latest[key.index()].of(kind);
        let index = latest.filter(|&index| self.windows[index].to >= now).unwrap_or_else(|| {
            self.windows.push(Window {
                kind,
                key,
                from: now,
                to: OPEN,
                holds: Vec::new(),
                trigger: *trigger,
            });
            self.windows.len() - 1
        });
        *latest = Some(index);
        self.windows[index].to = OPEN;
        &mut self.windows[index].holds
    }

    pub fn close(&mut self, kind: WindowKind, key: Key, now: Micros) {
        if let Some(index) = *self.latest[key.index()].of(kind) {
            self.windows[index].to = self.windows[index].to.min(now);
        }
    }

    /// Returns false if the hold is in a lapse already.
    pub fn begin_lapse(&mut self, hold: HoldId, now: Micros, trigger: Event) -> bool {
        let lapses = &mut self.lapses[hold];
        let is_new = lapses.last().is_none_or(|last| last.to != OPEN);
        if is_new {
            lapses.push(Lapse { from: now, to: OPEN, trigger });
        }
        is_new
    }

    /// A lapse that took no time is forgotten.
    pub fn end_lapse(&mut self, hold: HoldId, now: Micros) {
        let lapses = &mut self.lapses[hold];
        if let Some(open) = lapses.pop_if(|last| last.to == OPEN)
            && open.from < now
        {
            lapses.push(Lapse { to: now, ..open });
        }
    }

    pub fn end_all(&mut self, now: Micros) {
        for window in &mut self.windows {
            window.to = window.to.min(now);
        }
        for hold in self.lapses.indices() {
            self.end_lapse(hold, now);
        }
    }
}
