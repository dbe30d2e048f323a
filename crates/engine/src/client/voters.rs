//! The servers whose answers count separately. A primary and its replicas are one.

use crate::scenario::Limit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voter(u8);

impl Voter {
    /// The counter beside the database that gives fencing tokens.
    pub const SEQUENCER: Voter = Voter(Limit::Nodes.most() as u8);

    pub fn new(index: usize) -> Self {
        Voter(index as u8)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Voters(u16);

impl Voters {
    pub const NONE: Voters = Voters(0);

    pub fn first(count: usize) -> Self {
        Voters((1 << count) - 1)
    }

    pub fn only(voter: Voter) -> Self {
        Voters(1 << voter.0)
    }

    #[inline]
    pub fn count(self) -> u32 {
        // Most locks have one server, and counting bits is slow on targets that have no instruction for it.
        if self.0 <= 1 { self.0.into() } else { self.0.count_ones() }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn contains(self, voter: Voter) -> bool {
        self.0 & Self::only(voter).0 != 0
    }

    pub fn with(self, others: Voters) -> Self {
        Voters(self.0 | others.0)
    }

    pub fn without(self, others: Voters) -> Self {
        Voters(self.0 & !others.0)
    }

    pub fn insert(&mut self, voter: Voter) {
        *self = self.with(Self::only(voter));
    }

    pub fn remove(&mut self, voter: Voter) {
        *self = self.without(Self::only(voter));
    }

    /// Takes out the lowest.
    #[inline]
    pub fn pop(&mut self) -> Option<Voter> {
        let lowest = (!self.is_empty()).then(|| Voter(self.0.trailing_zeros() as u8))?;
        self.remove(lowest);
        Some(lowest)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Voter> {
        std::iter::from_fn(move || self.pop())
    }
}
