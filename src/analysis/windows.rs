//! Stretches of time in which something was wrong, as the meter finds them.

use index_vec::{IndexVec, index_vec};

use crate::redis::Key;
use crate::scenario::Micros;
use crate::trace::{Event, HoldId, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    DoubleHold,
    Stale,
    Orphan,
}

impl WindowKind {
    pub const ALL: [WindowKind; 3] = [WindowKind::DoubleHold, WindowKind::Stale, WindowKind::Orphan];

    pub fn word(self) -> &'static str {
        ["double_hold", "stale", "orphan"][self as usize]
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
}

/// A time in which a hold had no backing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lapse {
    pub from: Micros,
    pub to: Micros,
    /// The event that took the backing away.
    pub trigger: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadWrite {
    pub at: Micros,
    pub thread: ThreadId,
    pub job: u32,
    /// Whose write had outdated the read.
    pub over: ThreadId,
}

/// The end of a window or lapse that is still open.
const OPEN: Micros = Micros::MAX;

/// What the meter keeps when it is asked for more than totals.
#[derive(Default)]
pub(super) struct Detail {
    pub windows: Vec<Window>,
    pub lapses: IndexVec<HoldId, Vec<Lapse>>,
    pub bad_writes: Vec<BadWrite>,
    /// For each key and kind, its latest window.
    latest: Vec<[Option<usize>; 3]>,
}

impl Detail {
    pub fn new(keys: usize, holds: usize) -> Self {
        Detail { lapses: index_vec![Vec::new(); holds], latest: vec![[None; 3]; keys], ..Detail::default() }
    }

    /// Opens a window if need be, and returns its holds. One that closed this instant opens again.
    pub fn open(&mut self, kind: WindowKind, key: Key, now: Micros) -> &mut Vec<HoldId> {
        let latest = &mut self.latest[key.index()][kind as usize];
        let index = latest.filter(|&index| self.windows[index].to >= now).unwrap_or_else(|| {
            self.windows.push(Window { kind, key, from: now, to: OPEN, holds: Vec::new() });
            self.windows.len() - 1
        });
        *latest = Some(index);
        self.windows[index].to = OPEN;
        &mut self.windows[index].holds
    }

    pub fn close(&mut self, kind: WindowKind, key: Key, now: Micros) {
        if let Some(index) = self.latest[key.index()][kind as usize] {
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
