//! Redisson's `RedissonFairLock`: the plain lock, whose waiters queue in Redis and must leave that queue themselves.

use super::{RedissonLock, versions};
use crate::client::context::{Context, Cue};
use crate::client::protocol::{Keys, Protocol, Row};
use crate::client::{Host, Library};
use crate::redis::{Layout, Op, QueueRules, Request};
use crate::scenario::time::MINUTE;
use crate::scenario::{LockSettings, MS, Micros, Recipe, SECOND, TokenSource, Version};
use crate::trace::CallResult;

pub(in crate::client::protocol) const ROW: Row = Row {
    keys: Keys::Only(
        "version lease watchdog renew_every on_renew_error on_loss stop_after sync timeout resends",
    ),
    versions_run: &["3.12.5", "3.13.6", "3.16.8", "3.27.2", "4.7.0", "4.9.0"],
    library,
    protocol: |_| FairLock::default().into(),
    ..super::ROW
};

/// A waiter keeps its turn for its own wait, or for five minutes. Before, it was five seconds.
const KEEPS_TURN_LONG: Version = Version(3, 13, 3);
const SLEEPS_UNTIL_EXPIRY: Version = Version(3, 32, 0);
const WAITERS_SHOW_LIFE: Version = Version(4, 9, 0);

const LONG_TURN: Micros = 5 * MINUTE;

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let lock = versions::library(recipe, settings);
    let (rules, longest_turn) = match lock.is_since(WAITERS_SHOW_LIFE) {
        true if lock.watchdog => (QueueRules::AliveForLease, LONG_TURN),
        true => (QueueRules::AliveAsUsual, LONG_TURN),
        false if lock.is_since(SLEEPS_UNTIL_EXPIRY) => (QueueRules::Ttl, Micros::MAX),
        false => (QueueRules::Estimate, Micros::MAX),
    };
    let own_wait = lock.wait.filter(|&wait| wait > 0).map(|wait| wait.min(longest_turn));
    let turn = if lock.is_since(KEEPS_TURN_LONG) { own_wait.unwrap_or(LONG_TURN) } else { 5 * SECOND };
    Library {
        layout: Layout::Queue(rules),
        turn_ms: Request::short_ms(turn / MS),
        token: TokenSource::Sequencer,
        ..lock
    }
}

impl Library {
    /// How long a fair lock waits for a waiter that has died.
    pub fn turn_of_dead_waiter(&self) -> Option<Micros> {
        let Layout::Queue(rules) = self.layout else { return None };
        Some(rules.life_ms(Request::ttl_ms(self.lease)).unwrap_or(self.turn_ms.into()) * MS)
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct FairLock {
    lock: RedissonLock,
    /// The wait has run out, and it is taking itself out of the queue.
    is_leaving: bool,
    shows_life_at: Option<Micros>,
    /// When its sleep ends, if the alarm is set for a sign of life before that. `None` inside is never.
    sleeps_until: Option<Option<Micros>>,
}

impl FairLock {
    fn after(&mut self, result: Option<CallResult>, cx: &mut Context<impl Host>) -> Option<CallResult> {
        if result.is_none() && self.lock.tries.is_sleeping() {
            self.plan_sign_of_life(cx);
        }
        if result != Some(CallResult::GaveUp) {
            return result;
        }
        self.is_leaving = true;
        cx.ask(Op::LeaveQueue, cx.all_voters());
        None
    }

    /// Three come in the time that one lasts.
    fn plan_sign_of_life(&mut self, cx: &mut Context<impl Host>) {
        let (library, now) = (cx.library(), cx.io.now());
        let Some(life) = library.turn_of_dead_waiter().filter(|_| library.is_since(WAITERS_SHOW_LIFE)) else {
            return;
        };
        let due = (*self.shows_life_at.get_or_insert(cx.io.after(life / 3, library.transport.tick))).max(now);
        if self.sleeps_until.is_none() && cx.hold.alarm.due().is_none_or(|wakes_at| due < wakes_at) {
            self.sleeps_until = Some(cx.hold.alarm.due());
            cx.set_alarm(Some(due));
        }
    }
}

impl Protocol for FairLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.shows_life_at = None;
        self.sleeps_until = None;
        let result = self.lock.lock(cx);
        self.after(result, cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if self.is_leaving {
            self.is_leaving = cue != Cue::Answered;
            return (!self.is_leaving).then_some(CallResult::GaveUp);
        }
        let sleeps_until = self.sleeps_until.take_if(|_| matches!(cue, Cue::Alarm | Cue::Woken));
        if let (Some(wakes_at), Cue::Alarm, Layout::Queue(rules)) = (sleeps_until, cue, cx.library().layout())
        {
            self.shows_life_at = None;
            cx.tell(Op::StayInQueue(rules));
            cx.set_alarm(wakes_at.map(|wakes_at| wakes_at.max(cx.io.now())));
            return self.after(None, cx);
        }
        let result = self.lock.resume_lock(cue, cx);
        self.after(result, cx)
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.lock.unlock(cx)
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        self.lock.resume_unlock(cue, cx)
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.is_leaving = false;
        self.lock.abandon(cx);
    }

    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        self.lock.unwatch(cx);
    }

    fn is_watched<H: Host>(&self, cx: &Context<H>) -> bool {
        self.lock.is_watched(cx)
    }
}
