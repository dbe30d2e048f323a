//! Who believes that they hold a key, and whether their modes allow that.

use crate::client::Mode;
use crate::redis::Word;
use crate::trace::HoldId;

#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub hold: HoldId,
    pub owner: Word,
    /// How many nodes must have the key under that owner.
    pub needed: u32,
    pub mode: Mode,
}

/// How many hold a key, by mode.
#[derive(Clone, Copy, Default)]
pub(super) struct Occupancy {
    all: u32,
    shared: u32,
    with_permit: u32,
}

impl Occupancy {
    pub fn add(&mut self, mode: Mode) {
        self.all += 1;
        self.shared += u32::from(mode == Mode::Shared);
        self.with_permit += u32::from(mode == Mode::Permit);
    }

    pub fn remove(&mut self, mode: Mode) {
        self.all -= 1;
        self.shared -= u32::from(mode == Mode::Shared);
        self.with_permit -= u32::from(mode == Mode::Permit);
    }

    /// Whether some of them should have been kept apart, on a key with so many permits.
    pub fn clashes(self, permits: u32) -> bool {
        self.all > 1 && self.shared < self.all && (self.with_permit < self.all || self.all > permits)
    }
}

/// The holders of one key, in no order. There may be thousands, so nothing here passes over them all.
#[derive(Clone, Default)]
pub(super) struct Holders {
    list: Vec<Holder>,
    /// False only while all have one owner and one quorum.
    may_differ: bool,
}

impl Holders {
    pub fn all(&self) -> &[Holder] {
        &self.list
    }

    /// Leaves out holders that are known to be backed exactly when the first is.
    pub fn distinct(&self) -> &[Holder] {
        if self.may_differ { &self.list } else { &self.list[..self.list.len().min(1)] }
    }

    /// Returns its place in the list.
    pub fn add(&mut self, holder: Holder) -> usize {
        let differs = |first: &Holder| first.owner != holder.owner || first.needed != holder.needed;
        self.may_differ = self.list.first().is_some_and(|first| self.may_differ || differs(first));
        self.list.push(holder);
        self.list.len() - 1
    }

    /// Returns the hold that moves into the place, if any does.
    pub fn remove(&mut self, place: usize) -> Option<HoldId> {
        self.list.swap_remove(place);
        self.list.get(place).map(|moved| moved.hold)
    }
}
