//! The lock that people write by hand: `SET NX PX`, or `SETNX` and then `PEXPIRE`.
//! redis-py, Spring and ShedLock are built on it.

use super::{Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::library::DEFAULT_LEASE;
use crate::client::release::Releasing;
use crate::client::renewal::{Periodic, Schedule};
use crate::client::tries::{Tries, Turn};
use crate::client::{Backend, Host, Library};
use crate::redis::{Layout, Op, Request};
use crate::scenario::{LockSettings, OnError, Recipe, Retry};
use crate::server::Operation;
use crate::trace::CallResult;

pub(super) const SET_NX: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: true,
    is_written_by_hand: true,
    versions_run: &[],
    library,
    protocol: |_| PlainLock::new(OnError::Retry).into(),
};

pub(super) const SETNX_EXPIRE: Row = Row {
    takes_no_ttl: false,
    protocol: |_| PlainLock { sets_ttl_separately: true, ..PlainLock::new(OnError::Retry) }.into(),
    ..SET_NX
};

/// Its job skips the calls.
pub(super) const NO_LOCK: Row = Row { backend: Backend::None, ..SET_NX };

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    Library::basic(recipe, settings, Some(DEFAULT_LEASE)).with(settings)
}

/// Asks every server for the key, with its TTL.
#[inline]
pub(super) fn set_nx(cx: &mut Context<impl Host>) {
    let (library, counter) = (cx.library(), cx.counter());
    // A token, a PTTL or a look at the owner can only come from a script.
    let needs_script =
        counter.is_some() || library.retry == Retry::Notify || library.layout() != Layout::String;
    let op = if needs_script { Op::Acquire(library.layout()) } else { Op::SetNx };
    cx.send(Operation::Redis(Request { counter, ..cx.request(op) }), cx.all_voters());
}

#[derive(Clone, Debug)]
pub(in crate::client) struct PlainLock {
    sets_ttl_separately: bool,
    /// What a try that ends in an error does to the lock call.
    on_error: OnError,
    /// The watchdog that a grant starts.
    pub(super) renewal: Periodic,
    pub(super) tries: Tries,
    /// Between `SETNX` and the reply to `PEXPIRE`.
    is_expiring: bool,
    releasing: Releasing,
}

impl PlainLock {
    pub(super) fn new(on_error: OnError) -> Self {
        PlainLock {
            sets_ttl_separately: false,
            on_error,
            renewal: Periodic::default(),
            tries: Tries::default(),
            is_expiring: false,
            releasing: Releasing::default(),
        }
    }

    /// Makes the first try of a call whose wait has begun.
    pub(super) fn first_try(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let turn = self.tries.try_now();
        self.take(turn, cx)
    }

    /// An unlock that leaves the watchdog to its caller.
    pub(super) fn release(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.releasing.start(cx.all_voters(), cx);
        None
    }

    #[cfg_attr(for_speed, inline(always))]
    fn take(&mut self, mut turn: Turn, cx: &mut Context<impl Host>) -> Option<CallResult> {
        loop {
            turn = match turn {
                Turn::Try if self.sets_ttl_separately => {
                    cx.ask(Op::SetnxBare, cx.all_voters());
                    return None;
                }
                Turn::Try => {
                    set_nx(cx);
                    return None;
                }
                Turn::Judge if cx.verdict() == Some(true) => return self.on_granted(cx),
                Turn::Judge => self.on_refused(cx)?,
                Turn::GiveUp(result) => {
                    self.tries.end(cx);
                    return Some(result);
                }
            };
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    fn on_refused(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        if self.on_error == OnError::Stop && cx.tally().no.is_empty() {
            Some(Turn::GiveUp(CallResult::Failed))
        } else if cx.library().quorum.is_some() {
            self.tries.undo_and_wait(cx)
        } else {
            self.tries.wait(cx)
        }
    }

    fn on_granted(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        if !self.sets_ttl_separately {
            return Some(self.enter(cx));
        }
        self.is_expiring = true;
        let expire = Request { counter: cx.counter(), ..cx.request(Op::Pexpire) };
        cx.send(Operation::Redis(expire), cx.tally().yes);
        None
    }

    fn enter(&mut self, cx: &mut Context<impl Host>) -> CallResult {
        self.tries.end(cx);
        cx.watch(Schedule::Periodic(self.renewal));
        CallResult::Acquired { token: if cx.counter().is_some() { cx.tally().token } else { 0 } }
    }
}

impl Protocol for PlainLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.tries.begin(cx.all_voters(), cx.library().wait, Clock::Monotonic, cx);
        self.first_try(cx)
    }

    #[cfg_attr(for_speed, inline(always))]
    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if !self.is_expiring {
            let turn = self.tries.resume(cue, cx)?;
            return self.take(turn, cx);
        }
        if cue != Cue::Answered {
            return None;
        }
        self.is_expiring = false;
        // Code that sets its TTL in a second command does not look at the answer.
        if cx.tally().is_answered() {
            Some(self.enter(cx))
        } else {
            self.take(Turn::GiveUp(CallResult::Failed), cx)
        }
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        cx.unwatch();
        self.release(cx)
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        self.releasing.resume(cue, cx)
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.is_expiring = false;
        self.tries.end(cx);
    }
}
