//! Spring Integration's `RedisLockRegistry`, on Jedis. The value names the whole process, whose threads queue on a local
//! lock before any of them asks Redis.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::plain::PlainLock;
use super::{INNER_UNLOCK, Keys, NOT_THIS_THREADS, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::transport::{Connecting, Policy};
use crate::client::{Backend, Host, Input, Library, Objection};
use crate::redis::{Key, Layout};
use crate::scenario::{LockSettings, OnError, Owner, Recipe, Release, Retry, SECOND, Version};
use crate::trace::{CallResult, HoldId};

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["5.5.20", "6.1.2", "6.1.3", "6.4.3", "7.2.1"],
    library,
    protocol: |_| SpringLock { redis: PlainLock::new(OnError::Stop), is_queued: false }.into(),
};

/// Fixed for format 1, so that a stored scenario keeps its meaning.
const DEFAULT_VERSION: Version = Version(7, 2, 1);
const RENEWS: Version = Version(6, 4, 0);
/// Before, any error from the unlock script was taken to mean that the server lacks `UNLINK`.
const TRUSTS_UNLINK: Version = Version(7, 0, 0);
/// Spring Boot pairs it with Commons Pool 2.13.
const HAS_NEW_POOL: Version = Version(7, 1, 0);

/// A `version` that the registry never had is Redisson's, in a file that has changed its recipe.
fn is_release(Version(major, minor, _): Version) -> bool {
    major >= 5 || (major == 4 && minor <= 3)
}

/// Before, unlock was `GET` and then `UNLINK`.
fn unlocks_atomically(version: Version) -> bool {
    version >= Version(6, 1, 3) || (Version(6, 0, 7)..Version(6, 1, 0)).contains(&version)
}

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let (version, objection) = Library::version_among(settings, is_release, DEFAULT_VERSION);
    let jedis = if version >= HAS_NEW_POOL { Connecting::JEDIS } else { Connecting::OLD_JEDIS };
    // Its watchdog first renews at the grant, while the thread may still be at work on the lock.
    let connections = Connecting { has_spare: settings.watchdog == Some(true) && version >= RENEWS, ..jedis };
    let library = Library {
        version: Some(version),
        objection,
        layout: Layout::OwnedString,
        owner: Owner::Process,
        transport: Policy { connections, ..Policy::PLAIN },
        release: if unlocks_atomically(version) { Release::Compare } else { Release::GetDel },
        ..Library::basic(recipe, settings, Some(60 * SECOND))
    }
    .with(settings);
    if library.watchdog && version < RENEWS {
        return Library {
            watchdog: false,
            objection: Some(Objection::NoWatchdog { since: RENEWS }),
            ..library
        };
    }
    library
}

/// A `ReentrantLock`.
#[derive(Clone, Debug, Default)]
struct LocalLock {
    holder: Option<HoldId>,
    queue: VecDeque<HoldId>,
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct LocalLocks {
    /// The registry's local lock for each key.
    locks: FxHashMap<Key, LocalLock>,
    has_fallen_back_to_del: bool,
}

fn local_lock<'c>(cx: &'c mut Context<impl Host>) -> &'c mut LocalLock {
    cx.shared.local_locks.locks.entry(cx.hold.key).or_default()
}

/// Whether an unlock that failed is sent again, which a registry does once.
fn falls_back_to_del(cx: &mut Context<impl Host>) -> bool {
    let library = cx.library();
    library.release == Release::Compare
        && !library.is_since(TRUSTS_UNLINK)
        && !std::mem::replace(&mut cx.shared.local_locks.has_fallen_back_to_del, true)
}

/// Leaves the local lock or its queue. The thread that has waited longest is next.
fn leave_local_lock(cx: &mut Context<impl Host>) {
    let hold = cx.hold.id;
    let lock = local_lock(cx);
    if lock.holder == Some(hold) {
        lock.holder = lock.queue.pop_front();
        if let Some(next) = lock.holder {
            cx.io.host.post(cx.io.runtime.process, Input::Wake(next));
        }
    } else if let Some(position) = lock.queue.iter().position(|&waiter| waiter == hold) {
        lock.queue.remove(position);
    }
}

#[derive(Clone, Debug)]
pub(in crate::client) struct SpringLock {
    redis: PlainLock,
    is_queued: bool,
}

impl SpringLock {
    fn on_lock_over(&mut self, result: CallResult, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.is_queued = false;
        match result {
            // The first lock's watchdog serves a re-entry, which only sets the TTL again.
            CallResult::Acquired { .. } if cx.hold.depth > 0 => cx.unwatch(),
            CallResult::Acquired { .. } => {}
            _ => leave_local_lock(cx),
        }
        Some(result)
    }
}

impl Protocol for SpringLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.redis.tries.begin(cx.all_voters(), cx.library().wait, Clock::Monotonic, cx);
        if cx.library().retry != Retry::Notify {
            self.redis.tries.overrun();
        }
        let hold = cx.hold.id;
        if *local_lock(cx).holder.get_or_insert(hold) == hold {
            return self.redis.first_try(cx);
        }
        if self.redis.tries.is_out_of_time(cx) {
            return Some(CallResult::GaveUp);
        }
        self.is_queued = true;
        local_lock(cx).queue.push_back(hold);
        cx.set_alarm(self.redis.tries.gives_up_at(cx));
        None
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if !self.is_queued {
            let result = self.redis.resume_lock(cue, cx)?;
            return self.on_lock_over(result, cx);
        }
        let hold = cx.hold.id;
        let is_next = cue == Cue::Woken && local_lock(cx).holder == Some(hold);
        if !is_next && cue != Cue::Alarm {
            return None;
        }
        cx.set_alarm(None);
        if self.redis.tries.is_out_of_time(cx) {
            return self.on_lock_over(CallResult::GaveUp, cx);
        }
        self.is_queued = false;
        self.redis.first_try(cx)
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        let hold = cx.hold.id;
        if local_lock(cx).holder != Some(hold) {
            return NOT_THIS_THREADS;
        }
        if cx.hold.depth > 0 { INNER_UNLOCK } else { self.redis.release(cx) }
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let result = self.redis.resume_unlock(cue, cx)?;
        if result == (CallResult::Unlocked { was_ours: None }) && falls_back_to_del(cx) {
            return self.redis.release(cx);
        }
        // An unlock that throws skips `stopRenew`, so a key that it left is renewed for ever.
        if result == (CallResult::Unlocked { was_ours: Some(true) }) {
            cx.unwatch();
        }
        leave_local_lock(cx);
        Some(result)
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.is_queued = false;
        self.redis.abandon(cx);
        leave_local_lock(cx);
    }

    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        cx.unwatch();
        leave_local_lock(cx);
    }

    fn counts_reentries(&self) -> bool {
        true
    }
}
