//! Stretches of time in which something was wrong, as the meter finds them.

use crate::redis::Key;
use crate::scenario::Micros;
use crate::sim::Event;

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
    pub threads: Vec<u32>,
}

/// One thread's hold without backing.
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
    pub thread: u32,
    pub job: u32,
    /// Whose write had outdated the read.
    pub over: u32,
}

/// The end of a window or lapse that is still open.
const OPEN: Micros = Micros::MAX;

/// What the meter keeps when it is asked for more than totals.
#[derive(Default)]
pub(super) struct Detail {
    pub windows: Vec<Window>,
    pub lapses: Vec<Vec<Lapse>>,
    pub bad_writes: Vec<BadWrite>,
    /// For each key and kind, its latest window.
    latest: Vec<[Option<usize>; 3]>,
}

impl Detail {
    pub fn new(keys: usize, threads: usize) -> Self {
        Detail { lapses: vec![Vec::new(); threads], latest: vec![[None; 3]; keys], ..Detail::default() }
    }

    /// Opens a window if need be, and returns its threads. One that closed this instant opens again.
    pub fn open(&mut self, kind: WindowKind, key: Key, now: Micros) -> &mut Vec<u32> {
        let latest = &mut self.latest[key.index()][kind as usize];
        let index = latest.filter(|&index| self.windows[index].to >= now).unwrap_or_else(|| {
            self.windows.push(Window { kind, key, from: now, to: OPEN, threads: Vec::new() });
            self.windows.len() - 1
        });
        *latest = Some(index);
        self.windows[index].to = OPEN;
        &mut self.windows[index].threads
    }

    pub fn close(&mut self, kind: WindowKind, key: Key, now: Micros) {
        if let Some(index) = self.latest[key.index()][kind as usize] {
            self.windows[index].to = self.windows[index].to.min(now);
        }
    }

    /// Returns whether a lapse began.
    pub fn set_lapsed(&mut self, thread: u32, is_lapsed: bool, now: Micros, trigger: Event) -> bool {
        let lapses = &mut self.lapses[thread as usize];
        match (lapses.last_mut().filter(|lapse| lapse.to == OPEN), is_lapsed) {
            (None, true) => {
                lapses.push(Lapse { from: now, to: OPEN, trigger });
                return true;
            }
            (Some(lapse), false) if lapse.from < now => lapse.to = now,
            (Some(_), false) => drop(lapses.pop()),
            _ => {}
        }
        false
    }
}
