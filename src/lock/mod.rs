//! The lock's mechanisms, as state machines that take a reply or a timer and ask for effects.
//! What differs between libraries is in their [`Library`].

mod acquire;
mod beat;
mod call;
mod locker;
mod waitroom;
mod watchdog;

pub use beat::Beat;
pub use locker::{Context, Locker};
pub use waitroom::Waitroom;
pub use watchdog::{Holder, Watchdog};

use crate::client::{Backoff, Library};
use crate::redis::{Reply, Request};
use crate::scenario::{MS, Micros, Span};

/// A set of the servers that a client deals with, one bit each. A primary and its replicas are one.
pub type Voters = u16;

/// The voter that stands for the token sequencer outside Redis.
pub const SEQUENCER: u8 = 15;

/// The effects that a mechanism can ask for. Each machine has one timeout and one alarm.
pub trait Io {
    fn now(&self) -> Micros;
    /// The process's wall clock, which can jump.
    fn wall_clock(&self) -> Micros;
    /// When a timer of this length rings, on a wheel with this tick.
    fn after(&self, gap: Micros, tick: Span) -> Micros;
    fn view(&self) -> View;
    fn voter_count(&self) -> u32;
    #[inline(always)]
    fn voters(&self) -> Voters {
        (1 << self.voter_count()) - 1
    }
    fn send(&mut self, voter: u8, message: Message);
    fn set_timeout(&mut self, due: Option<Micros>);
    fn set_alarm(&mut self, due: Option<Micros>);
    fn draw(&mut self, span: Span) -> Micros;
}

/// What a process believes about a primary and its replicas.
#[derive(Clone, Copy, Debug, Default)]
pub struct View {
    pub primary: u8,
    /// How many it asks `WAIT` for. `None` until it has counted them, and again after a shortfall.
    pub replicas: Option<u8>,
}

/// Which call a message belongs to, and which of its resends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallId(u32);

impl CallId {
    fn next_call(self) -> Self {
        CallId((self.0 | 0xff).wrapping_add(1))
    }

    fn next_round(self) -> Self {
        CallId(self.0 + 1)
    }

    pub fn same_call(self, other: CallId) -> bool {
        self.0 >> 8 == other.0 >> 8
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Message {
    pub call: CallId,
    pub request: Request,
    /// Whether `WAIT` follows the request.
    pub sync: bool,
    /// Whether it shares a script with the message before it.
    pub batched: bool,
    /// What the process believed when the call began. Resends wait for as many replicas as the first try.
    pub view: View,
    /// Whether resends go to that primary, too.
    pub pinned: bool,
}

/// How many replicas acknowledged a write. With no `WAIT`, it counts as all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acks {
    All,
    Some,
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct Response {
    pub call: CallId,
    pub voter: u8,
    pub reply: Reply,
    pub acks: Acks,
}

#[inline]
fn clock(library: &Library, io: &impl Io) -> Micros {
    if library.monotonic_clock { io.now() } else { io.wall_clock() }
}

fn resend_gap(earlier_gaps: u8, library: &Library, io: &mut impl Io) -> Micros {
    let Backoff { first, doublings, longest } = library.resend_gap;
    (io.draw(first) << earlier_gaps.min(doublings)).min(longest)
}

fn ttl_ms(lease: Option<Micros>) -> i64 {
    lease.map_or(Request::NO_TTL, |lease| (lease + MS - 1) / MS)
}

#[inline]
fn members(voters: Voters) -> impl Iterator<Item = u8> {
    let mut rest = voters;
    std::iter::from_fn(move || {
        let voter = (rest != 0).then(|| rest.trailing_zeros() as u8)?;
        rest &= rest - 1;
        Some(voter)
    })
}
