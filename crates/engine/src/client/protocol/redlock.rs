//! Redlock as Redis publishes it: all nodes at once, a majority, and only while some of the lease is left.

use super::plain::set_nx;
use super::{Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::library::DEFAULT_LEASE;
use crate::client::release::Releasing;
use crate::client::renewal::{OwnExpiry, Periodic, Schedule};
use crate::client::transport::Policy;
use crate::client::tries::{Tries, Turn};
use crate::client::{Backend, Host, Library};
use crate::scenario::{LockSettings, MS, Micros, Quorum, Recipe, Retry, Span};
use crate::trace::CallResult;

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: true,
    versions_run: &[],
    library,
    protocol: |_| Redlock::new(Clock::Wall, Extends::WhileValid).into(),
};

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let timeout = Some(50 * MS);
    Library {
        quorum: Some(Quorum::Majority),
        retry: Retry::Every(Span::between(50 * MS, 150 * MS)),
        timeout,
        transport: Policy { holder_timeout: timeout, ..Policy::PLAIN },
        ..Library::basic(recipe, settings, Some(DEFAULT_LEASE))
    }
    .with(settings)
}

/// When a watchdog may still extend the lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extends {
    WhileValid,
    Always,
}

#[derive(Clone, Debug)]
pub(in crate::client) struct Redlock {
    clock: Clock,
    extends: Extends,
    tries: Tries,
    /// When the latest try began, on that clock.
    tried_at: Micros,
    releasing: Releasing,
}

impl Redlock {
    pub(super) fn new(clock: Clock, extends: Extends) -> Self {
        Redlock { clock, extends, tries: Tries::default(), tried_at: 0, releasing: Releasing::default() }
    }

    fn take(&mut self, turn: Turn, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let result = match turn {
            Turn::Try => {
                self.tried_at = cx.io.read(self.clock);
                set_nx(cx);
                return None;
            }
            Turn::Judge => {
                let validity = cx.library().validity().unwrap_or(Micros::MAX);
                let is_valid = cx.io.read(self.clock) - self.tried_at < validity;
                if cx.verdict() != Some(true) || !is_valid {
                    let turn = self.tries.undo_and_wait(cx)?;
                    return self.take(turn, cx);
                }
                let own_expiry = OwnExpiry { clock: self.clock, lasts: validity, since: self.tried_at };
                let own_expiry = (self.extends == Extends::WhileValid).then_some(own_expiry);
                cx.watch(Schedule::Periodic(Periodic { own_expiry, ..Periodic::default() }));
                CallResult::Acquired { token: cx.tally().token }
            }
            Turn::GiveUp(result) => result,
        };
        self.tries.end(cx);
        Some(result)
    }
}

impl Protocol for Redlock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.tries.begin(cx.all_voters(), cx.library().wait, Clock::Monotonic, cx);
        let turn = self.tries.try_now();
        self.take(turn, cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let turn = self.tries.resume(cue, cx)?;
        self.take(turn, cx)
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        cx.unwatch();
        self.releasing.start(cx.all_voters(), cx);
        None
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        self.releasing.resume(cue, cx)
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.tries.end(cx);
    }
}
