//! The order in which things fall due.

use crate::scenario::Micros;

/// At one instant, faults come first, then expiries, then the rest in the order they were queued.
#[derive(Clone, Copy)]
pub(super) enum Rank {
    Fault,
    Expiry,
    Ordinary,
}

/// Time, rank and the order of queueing, as one number that compares without branching. Its lowest bits
/// are a ticket for whatever is due then, so that sorting moves nothing else.
#[derive(Clone, Copy)]
pub(super) struct Turn(u128);

impl Turn {
    pub const NEVER: Turn = Turn((Micros::MAX as u128) << 64);
    const TICKET_BITS: u32 = 28;

    #[inline(always)]
    pub fn new(time: Micros, rank: Rank, queued: u64, ticket: usize) -> Turn {
        let order = (rank as u64) << 62 | queued << Self::TICKET_BITS | ticket as u64;
        Turn((time as u128) << 64 | order as u128)
    }

    #[inline(always)]
    pub fn time(self) -> Micros {
        (self.0 >> 64) as Micros
    }

    #[inline(always)]
    pub fn ticket(self) -> usize {
        self.0 as usize & ((1 << Self::TICKET_BITS) - 1)
    }

    #[inline(always)]
    pub fn is_before(self, other: Turn) -> bool {
        self.0 < other.0
    }
}

/// A binary heap, earliest first. Compiled for size, the standard one makes a call for each comparison.
#[derive(Default)]
pub(super) struct Heap(Vec<Turn>);

impl Heap {
    pub fn turns(&self) -> &[Turn] {
        &self.0
    }

    #[inline(always)]
    pub fn first(&self) -> Turn {
        if let [first, ..] = self.0[..] { first } else { Turn::NEVER }
    }

    #[inline]
    pub fn push(&mut self, turn: Turn) {
        let hole = self.0.len();
        self.0.push(turn);
        raise(&mut self.0, hole, turn);
    }

    /// The hole sinks to a leaf with one comparison a level, and the last turn rises from there.
    #[inline]
    pub fn remove_first(&mut self) {
        let turns = &mut self.0[..];
        let (mut hole, mut left, last) = (0, 1, turns.len() - 1);
        while left < last {
            let earlier = left + turns[left + 1].is_before(turns[left]) as usize;
            turns[hole] = turns[earlier];
            (hole, left) = (earlier, 2 * earlier + 1);
        }
        raise(turns, hole, turns[last]);
        self.0.truncate(last);
    }
}

#[inline(always)]
fn raise(turns: &mut [Turn], mut hole: usize, turn: Turn) {
    while hole > 0 && turn.is_before(turns[(hole - 1) / 2]) {
        turns[hole] = turns[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    turns[hole] = turn;
}
