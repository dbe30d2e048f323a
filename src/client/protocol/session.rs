//! The lock that etcd and ZooKeeper share: join a queue under a session, keep the session alive, and watch
//! for the turn.

use super::{INNER_UNLOCK, Protocol};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::renewal::{OwnExpiry, Periodic, Schedule};
use crate::client::transport::{Connecting, Policy, Style};
use crate::client::tries::AFTER_ERROR;
use crate::client::{Host, Library, Objection};
use crate::redis::Request;
use crate::scenario::{LockSettings, MS, Micros, Recipe, Release, Renew, Retry};
use crate::server::Operation;
use crate::trace::{CallResult, SessionOp, SessionRequest};

/// How soon a keep-alive that failed is sent again.
const KEEP_ALIVE_RETRY: Micros = 500 * MS;

/// Both clients try other members after an error, however short the wait.
const LEAST_TRIES_AFTER_ERRORS: u64 = 3;

/// `granted` gives the session that the server makes of the one asked for, and `defaults` the library's own
/// defaults for that.
pub(super) fn library(
    recipe: Recipe,
    settings: &LockSettings,
    default_session: Micros,
    granted: impl Fn(Micros) -> Micros,
    defaults: impl Fn(Library, Micros) -> Library,
) -> Library {
    let basic = Library::basic(recipe, settings, Some(default_session));
    let Some(asked) = basic.lease else { return basic };
    let session = granted(asked);
    let connections = Connecting { style: Style::Members, ..Connecting::POOL };
    let shared = Library {
        lease: Some(session),
        watchdog: true,
        renew_every: session / 3,
        objection: (session != asked).then_some(Objection::SessionChanged { asked }),
        transport: Policy { connections, ..Policy::PLAIN },
        ..basic
    };
    // A contender can only watch its turn, extend its own session and delete its own node.
    let library = defaults(shared, session).with(settings);
    Library { retry: Retry::Notify, renew: Renew::Compare, release: Release::Compare, ..library }
}

/// Where the two clients differ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Manners {
    pub counts_reentries: bool,
    /// How long after the last keep-alive that was answered the client takes its session for lost.
    pub gives_up_after: Micros,
    /// Whether any request keeps the session alive, and puts the next ping off.
    pub requests_keep_alive: bool,
    /// Whether a waiter whose session is gone joins again, and does not fail.
    pub rejoins: bool,
    /// Whether an unlock that needed several tries succeeds. Otherwise it fails, and closing the session frees the lock.
    pub hides_unlock_retries: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Asking(SessionOp),
    /// Waiting for the watch, or to ask this again after an error.
    Sleeping(SessionOp),
    /// Leaving the queue, and what the lock call then returns.
    Withdrawing(CallResult),
    Unlocking {
        has_failed: bool,
    },
}

#[derive(Clone, Debug)]
pub(in crate::client) struct SessionLock {
    manners: Manners,
    state: State,
    gives_up_at: Option<Micros>,
    tries_made: u64,
    /// When the latest request was sent.
    asked_at: Micros,
    keeps_alive: bool,
    /// The watch fired while a request was under way.
    was_woken: bool,
}

impl SessionLock {
    pub(super) fn new(manners: Manners) -> Self {
        SessionLock {
            manners,
            state: State::Asking(SessionOp::Join),
            gives_up_at: None,
            tries_made: 0,
            asked_at: 0,
            keeps_alive: false,
            was_woken: false,
        }
    }

    fn is_out_of_time(&self, now: Micros) -> bool {
        self.gives_up_at.is_some_and(|deadline| now >= deadline)
    }

    fn ask(&mut self, op: SessionOp, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.state = State::Asking(op);
        self.tries_made += 1;
        self.asked_at = cx.io.now();
        self.was_woken = false;
        cx.set_alarm(None);
        send(op, cx);
        None
    }

    /// How a waiter looks whether its turn has come. With no watchdog to follow, the lease must start at the grant.
    fn look(&self, cx: &Context<impl Host>) -> SessionOp {
        if self.manners.requests_keep_alive || !cx.library().watchdog {
            SessionOp::KeepAlive
        } else {
            SessionOp::Ask
        }
    }

    fn on_answered(&mut self, asked: SessionOp, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let revision = cx.tally().token;
        match cx.verdict() {
            Some(true) => {
                if asked != SessionOp::Ask {
                    self.restart_keep_alive(cx);
                }
                if revision > 0 {
                    Some(self.enter(revision, cx))
                } else {
                    self.sleep(self.look(cx), None, cx)
                }
            }
            Some(false) if self.manners.rejoins => self.sleep(SessionOp::Join, Some(0), cx),
            Some(false) => self.withdraw(CallResult::Failed, cx),
            None if self.tries_made < LEAST_TRIES_AFTER_ERRORS => self.ask(asked, cx),
            None => self.sleep(asked, Some(AFTER_ERROR), cx),
        }
    }

    fn enter(&mut self, revision: i64, cx: &mut Context<impl Host>) -> CallResult {
        if !cx.library().watchdog {
            self.stop_keep_alive(cx);
        }
        self.keeps_alive = false;
        CallResult::Acquired { token: if cx.counter().is_some() { revision } else { 0 } }
    }

    fn sleep(
        &mut self,
        then: SessionOp,
        at_most: Option<Micros>,
        cx: &mut Context<impl Host>,
    ) -> Option<CallResult> {
        let now = cx.io.now();
        if self.is_out_of_time(now) || cx.library().tries.is_some_and(|most| self.tries_made >= most) {
            let result = if cx.tally().is_answered() { CallResult::GaveUp } else { CallResult::Failed };
            return self.withdraw(result, cx);
        }
        if self.was_woken && at_most.is_none() {
            return self.ask(then, cx);
        }
        self.state = State::Sleeping(then);
        cx.sleep(at_most, self.gives_up_at);
        None
    }

    fn withdraw(&mut self, result: CallResult, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.stop_keep_alive(cx);
        self.state = State::Withdrawing(result);
        send(SessionOp::Leave, cx);
        None
    }

    /// A waiter keeps its session alive too.
    fn restart_keep_alive(&mut self, cx: &mut Context<impl Host>) {
        self.stop_keep_alive(cx);
        self.keeps_alive = true;
        let own_expiry =
            OwnExpiry { clock: Clock::Monotonic, lasts: self.manners.gives_up_after, since: self.asked_at };
        let periodic = Periodic {
            has_fixed_rate: false,
            retry_gap: Some(KEEP_ALIVE_RETRY),
            own_expiry: Some(own_expiry),
        };
        cx.watch_anyway(Schedule::Periodic(periodic));
    }

    fn stop_keep_alive(&mut self, cx: &mut Context<impl Host>) {
        if std::mem::take(&mut self.keeps_alive) {
            cx.unwatch();
        }
    }

    /// Whether a waiter's keep-alive has shown that its turn has come, or that its session is gone.
    fn has_news(cx: &Context<impl Host>) -> bool {
        let Some(watchdog) = &cx.hold.watchdog else { return false };
        watchdog.renewer.call.tally.token > 0 || !watchdog.watches(cx.holder())
    }
}

fn send(op: SessionOp, cx: &mut Context<impl Host>) {
    let ttl_ms = Request::ttl_ms(cx.library().lease);
    let request = SessionRequest { op, key: cx.hold.key, session: cx.hold.owner, ttl_ms };
    cx.send(Operation::Session(request), cx.all_voters());
}

impl Protocol for SessionLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 && self.manners.counts_reentries {
            return Some(CallResult::Acquired { token: cx.hold.token });
        }
        self.gives_up_at = cx.library().wait.map(|wait| cx.io.now() + wait);
        self.tries_made = 0;
        self.ask(SessionOp::Join, cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if cue == Cue::RenewalOver && !Self::has_news(cx) {
            return None;
        }
        match (self.state, cue) {
            (State::Asking(asked), Cue::Answered) => self.on_answered(asked, cx),
            (State::Asking(_), Cue::Woken | Cue::RenewalOver) => {
                self.was_woken = true;
                None
            }
            (State::Sleeping(_), Cue::Alarm) if self.is_out_of_time(cx.io.now()) => {
                self.withdraw(CallResult::GaveUp, cx)
            }
            (State::Sleeping(then), Cue::Alarm | Cue::Woken | Cue::RenewalOver) => self.ask(then, cx),
            (State::Withdrawing(result), Cue::Answered) => Some(result),
            (State::Asking(_), Cue::Alarm)
            | (State::Sleeping(_), Cue::Answered)
            | (State::Withdrawing(_) | State::Unlocking { .. }, _) => None,
        }
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.hold.depth > 0 && self.manners.counts_reentries {
            return INNER_UNLOCK;
        }
        cx.unwatch();
        self.state = State::Unlocking { has_failed: false };
        self.gives_up_at = Some(cx.io.now() + self.manners.gives_up_after);
        send(SessionOp::Leave, cx);
        None
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        match cue {
            Cue::Answered if cx.verdict().is_none() && !self.is_out_of_time(cx.io.now()) => {
                self.state = State::Unlocking { has_failed: true };
                cx.set_alarm(Some(cx.io.now() + AFTER_ERROR));
            }
            Cue::Answered => {
                let has_failed = self.state == State::Unlocking { has_failed: true };
                let was_ours = cx.verdict().filter(|_| !has_failed || self.manners.hides_unlock_retries);
                return Some(CallResult::Unlocked { was_ours });
            }
            Cue::Alarm => send(SessionOp::Leave, cx),
            Cue::Woken | Cue::RenewalOver => {}
        }
        None
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.stop_keep_alive(cx);
    }

    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        send(SessionOp::Ask, cx);
        None
    }

    fn is_held<H: Host>(&self, cx: &Context<H>) -> Option<bool> {
        cx.verdict().map(|_| cx.tally().token > 0)
    }

    fn counts_reentries(&self) -> bool {
        self.manners.counts_reentries
    }
}
