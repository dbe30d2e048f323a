//! What a protocol works with while it handles one cue.

use rustc_hash::FxHashMap;

use super::hold::HoldState;
use super::io::Io;
use super::protocol::{LocalLocks, RenewalScheduler, SessionClients};
use super::renewal::{Holder, Schedule};
use super::transport::{Order, Tally};
use super::waitroom::Waitrooms;
use super::{Caller, Host, Library, TimerName, Voters};
use crate::net::Socket;
use crate::redis::{Key, Op, Request};
use crate::scenario::{MS, Micros, Span, TokenSource};
use crate::server::Operation;
use crate::trace::HoldId;

/// Why a protocol's call goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    /// What it asked is answered, or has failed for good.
    Answered,
    Alarm,
    /// A message says that the lock may be free.
    Woken,
    /// The hold's watchdog has heard back.
    RenewalOver,
}

/// What the holds of one process have in common. It dies with the process.
#[derive(Clone, Debug, Default)]
pub(super) struct Shared<'p> {
    pub waitrooms: Waitrooms,
    pub local_locks: LocalLocks,
    pub redisson: RenewalScheduler<'p>,
    pub sessions: SessionClients,
    /// The hold that each connection belongs to, where holds have their own.
    pub lines: FxHashMap<Socket, HoldId>,
}

pub(super) struct Context<'a, 'p, H> {
    pub hold: &'a mut HoldState<'p>,
    pub shared: &'a mut Shared<'p>,
    pub io: Io<'a, H>,
}

impl<'p, H: Host> Context<'_, 'p, H> {
    #[inline]
    pub fn library(&self) -> &'p Library {
        self.hold.library
    }

    #[inline]
    pub fn all_voters(&self) -> Voters {
        self.io.runtime.voters
    }

    /// How many of all the servers must agree.
    #[inline]
    pub fn needed(&self) -> u32 {
        self.library().needed(self.all_voters().count())
    }

    /// The answers to what was asked last.
    #[inline]
    pub fn tally(&self) -> &Tally {
        &self.hold.call.tally
    }

    /// Whether enough of all the servers agreed, too many refused, or neither.
    #[inline]
    pub fn verdict(&self) -> Option<bool> {
        self.tally().verdict(self.needed())
    }

    /// The counter that an acquire increments, if its fencing token comes from the lock's store.
    #[inline]
    pub fn counter(&self) -> Option<Key> {
        self.hold.counter.filter(|_| self.library().token == TokenSource::Store)
    }

    #[inline]
    pub fn request(&self, op: Op) -> Request {
        let library = self.library();
        Request {
            op,
            key: self.hold.key,
            owner: self.hold.owner,
            ttl_ms: Request::ttl_ms(library.lease),
            counter: None,
            announce: library.announces_unlocks(),
            turn_ms: library.turn_ms,
            clock_ahead_ms: Request::short_ms(self.io.runtime.clock_offset / MS),
        }
    }

    #[inline]
    pub fn ask(&mut self, op: Op, to: Voters) {
        self.send(Operation::Redis(self.request(op)), to);
    }

    #[inline]
    pub fn send(&mut self, operation: Operation, to: Voters) {
        let order = Order { operation, to, purpose: self.hold.purpose, batched: false };
        self.hold.call.start(order, self.hold.library, &mut self.io);
    }

    /// Sends a request whose reply nobody waits for.
    pub fn tell(&mut self, op: Op) {
        let envelope = self.hold.call.aside(self.request(op));
        self.io.runtime.transport.tell_primary(envelope, self.io.host);
    }

    pub fn unsubscribe(&mut self, from: Voters) {
        let envelope = self.hold.call.aside(self.request(Op::Unsubscribe));
        for voter in from.iter() {
            self.io.runtime.transport.unsubscribe(voter, self.hold.key, envelope, self.io.host);
        }
    }

    #[inline]
    pub fn draw(&mut self, span: Span) -> Micros {
        self.io.draw(Caller::Thread(self.hold.id), span)
    }

    /// `None` is never.
    #[cfg_attr(for_speed, inline(always))]
    pub fn set_alarm(&mut self, due: Option<Micros>) {
        match due {
            Some(due) => {
                self.io.set(&mut self.hold.alarm, TimerName::Alarm(Caller::Thread(self.hold.id)), due)
            }
            None => self.hold.alarm.cancel(),
        }
    }

    /// Sets the alarm for the end of a gap, or for a deadline if that is sooner.
    #[cfg_attr(for_speed, inline(always))]
    pub fn sleep(&mut self, gap: Option<Micros>, deadline: Option<Micros>) {
        let due = gap.map(|gap| self.io.now() + gap);
        self.set_alarm(due.zip(deadline).map(|(due, deadline)| due.min(deadline)).or(due).or(deadline));
    }

    pub fn holder(&self) -> Holder {
        Holder { hold: self.hold.id, owner: self.hold.owner }
    }

    /// Has the hold's own watchdog renew for the current owner, if the library has one.
    #[inline]
    pub fn watch(&mut self, schedule: Schedule) {
        if self.library().watchdog {
            let (holder, library) = (self.holder(), self.library());
            self.hold.watchdog_or_new().watch(holder, schedule, library, &mut self.io);
        }
    }

    /// Undoes one [`Context::watch`].
    #[inline]
    pub fn unwatch(&mut self) {
        let holder = self.holder();
        if let Some(watchdog) = &mut self.hold.watchdog {
            watchdog.unwatch(holder);
        }
    }

    /// Whether the hold's own watchdog is in the middle of a renewal.
    pub fn is_renewing(&self) -> bool {
        self.hold.watchdog.as_ref().is_some_and(|watchdog| watchdog.is_renewing())
    }
}
