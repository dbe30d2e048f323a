//! ShedLock's `RedisLockProvider`, on Jedis: one try, and by default neither its unlock nor its extension checks the
//! owner. A watchdog is its `KeepAliveLockProvider`.

use super::plain::PlainLock;
use super::{INNER_UNLOCK, Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::library::DEFAULT_LEASE;
use crate::client::renewal::{OwnExpiry, Periodic};
use crate::client::transport::{Connecting, Policy};
use crate::client::{Backend, Host, Library, Objection};
use crate::scenario::{LockSettings, OnError, Recipe, Release, Renew, SECOND};
use crate::trace::CallResult;

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["7.10.1"],
    library,
    protocol: |_| ShedLock { redis: PlainLock::new(OnError::Stop), awaits_extension: false }.into(),
};

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let basic = Library::basic(recipe, settings, Some(DEFAULT_LEASE));
    let library = Library {
        wait: Some(0),
        release: Release::Del,
        renew: Renew::Overwrite,
        renew_every: basic.lease.unwrap_or(DEFAULT_LEASE) / 2,
        // An exception ends a task that runs at a fixed rate.
        on_renew_error: OnError::Stop,
        transport: Policy { connections: Connecting::JEDIS, ..Policy::PLAIN },
        ..basic
    }
    .with(settings)
    .renewing_at_least(30 * SECOND);
    // `LockConfiguration` refuses a `lockAtLeastFor` above its `lockAtMostFor`.
    let is_held_past_lease = library.lease.is_some_and(|lease| lease < library.hold_at_least);
    Library {
        objection: is_held_past_lease.then_some(Objection::HeldPastLease).or(library.objection),
        ..library
    }
}

#[derive(Clone, Debug)]
pub(in crate::client) struct ShedLock {
    redis: PlainLock,
    /// Extending and unlocking are `synchronized`.
    awaits_extension: bool,
}

impl ShedLock {
    /// `lockAtMostUntil` is reckoned on the wall clock, from the try that is under way.
    fn note_try(&mut self, cx: &Context<impl Host>) {
        let since = cx.io.read(Clock::Wall);
        let own_expiry = cx.library().lease.map(|lasts| OwnExpiry { clock: Clock::Wall, lasts, since });
        self.redis.renewal = Periodic { has_fixed_rate: true, own_expiry };
    }
}

impl Protocol for ShedLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        // `LockingTaskExecutor` just runs a task whose lock the thread has.
        if cx.hold.depth > 0 {
            return Some(CallResult::Acquired { token: cx.hold.token });
        }
        self.note_try(cx);
        self.redis.lock(cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if matches!(cue, Cue::Alarm | Cue::Woken) {
            self.note_try(cx);
        }
        self.redis.resume_lock(cue, cx)
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 {
            return INNER_UNLOCK;
        }
        self.awaits_extension = cx.is_renewing();
        if self.awaits_extension {
            return None;
        }
        // A `SimpleLock` is spent once it has been extended, even in vain, and its unlock then throws.
        let watchdog = cx.hold.watchdog.as_mut();
        if watchdog.is_some_and(|watchdog| std::mem::take(&mut watchdog.was_refused)) {
            return Some(CallResult::Unlocked { was_ours: Some(false) });
        }
        self.redis.unlock(cx)
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if self.awaits_extension { self.unlock(cx) } else { self.redis.resume_unlock(cue, cx) }
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        if std::mem::take(&mut self.awaits_extension) {
            cx.unwatch();
        }
        self.redis.abandon(cx);
    }

    fn counts_reentries(&self) -> bool {
        true
    }
}
