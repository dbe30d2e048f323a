//! node-redlock's `Redlock`, on ioredis. A watchdog is its `using()`.
//!
//! Each operation goes to all nodes, ends at the first majority either way, and is tried again until it has one.

use super::{Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::{Clock, Io};
use crate::client::library::DEFAULT_LEASE;
use crate::client::release::Releasing;
use crate::client::renewal::Schedule;
use crate::client::transport::{Backoff, Connecting, Meanwhile, Policy, Reconnect, Style};
use crate::client::tries::{AFTER_ERROR, Tries, Turn};
use crate::client::{Backend, Caller, Host, Library};
use crate::redis::{Layout, Op, Request};
use crate::scenario::{LockSettings, MS, Micros, Quorum, Recipe, Retry, SECOND, Span};
use crate::server::Operation;
use crate::trace::{CallResult, Renewal};

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["5.0.0-beta.2"],
    library,
    protocol: |_| NodeRedlock::default().into(),
};

/// `automaticExtensionThreshold`: how long before the validity ends `using()` extends.
const EXTENSION_THRESHOLD: Micros = 500 * MS;

/// The defaults of ioredis 6.
const IOREDIS: Connecting = Connecting {
    style: Style::Multiplexed,
    handshake: 3,
    times_each_round_trip: false,
    replaces_before_failing: false,
    has_spare: false,
    reconnect: Reconnect {
        gap: Backoff { first: Span::exactly(50 * MS), doublings: 16, longest: 5 * SECOND },
        jitter: Span::between(0, 199 * MS),
        tick: None,
        meanwhile: Meanwhile::Queue { attempts: 21 },
    },
};

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let basic = Library::basic(recipe, settings, Some(DEFAULT_LEASE));
    let transport =
        Policy { holder_timeout: None, first_majority_decides: true, connections: IOREDIS, ..Policy::PLAIN };
    Library {
        quorum: Some(Quorum::Majority),
        retry: Retry::Every(Span::between(100 * MS, 300 * MS)),
        tries: Some(11),
        renew_every: (basic.validity().unwrap_or(0) - EXTENSION_THRESHOLD).max(MS),
        timeout: None,
        transport,
        ..basic
    }
    .with(settings)
    .renewing_at_least(EXTENSION_THRESHOLD + 100 * MS)
}

fn may_try_again(tries_made: u64, library: &Library) -> bool {
    library.tries.is_some_and(|most| tries_made < most)
}

fn retry_gap(caller: Caller, library: &Library, io: &mut Io<impl Host>) -> Micros {
    match library.retry {
        Retry::Every(gap) => io.draw(caller, gap),
        Retry::Notify => AFTER_ERROR,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Acquiring,
    /// The one release after the last try, and what the lock call then returns.
    CleaningUp(CallResult),
    /// `using()` waits for an extension that is under way before it releases.
    AwaitingExtension,
    Releasing {
        tries_made: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct NodeRedlock {
    state: State,
    tries: Tries,
    /// On the wall clock. The validity counts from the first try, and `acquire` does not check that any is left.
    began_at: Micros,
    releasing: Releasing,
}

impl NodeRedlock {
    fn take(&mut self, turn: Turn, cx: &mut Context<impl Host>) -> Option<CallResult> {
        match turn {
            Turn::Try => {
                let acquire = Request { counter: cx.counter(), ..cx.request(Op::Acquire(Layout::String)) };
                cx.send(Operation::Redis(acquire), cx.all_voters());
                None
            }
            Turn::Judge if cx.verdict() == Some(true) => {
                self.tries.end(cx);
                cx.watch(Schedule::Extension(Extension::since(self.began_at)));
                Some(CallResult::Acquired { token: cx.tally().token })
            }
            Turn::Judge => {
                let turn = self.tries.wait(cx)?;
                self.take(turn, cx)
            }
            Turn::GiveUp(result) => {
                self.tries.end(cx);
                self.state = State::CleaningUp(result);
                cx.ask(Op::Release(Layout::String), cx.all_voters());
                None
            }
        }
    }

    fn release(&mut self, tries_made: u64, cx: &mut Context<impl Host>) {
        self.state = State::Releasing { tries_made: tries_made + 1 };
        self.releasing.start(cx.all_voters(), cx);
    }
}

impl Protocol for NodeRedlock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.state = State::Acquiring;
        self.began_at = cx.io.read(Clock::Wall);
        self.tries.begin(cx.all_voters(), cx.library().wait, Clock::Monotonic, cx);
        let turn = self.tries.try_now();
        self.take(turn, cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if let State::CleaningUp(result) = self.state {
            return (cue == Cue::Answered).then_some(result);
        }
        let turn = self.tries.resume(cue, cx)?;
        self.take(turn, cx)
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.is_renewing() {
            self.state = State::AwaitingExtension;
        } else {
            cx.unwatch();
            self.release(0, cx);
        }
        None
    }

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let State::Releasing { tries_made } = self.state else {
            return if cue == Cue::RenewalOver { self.unlock(cx) } else { None };
        };
        if cue == Cue::Alarm {
            self.release(tries_made, cx);
            return None;
        }
        let result = self.releasing.resume(cue, cx)?;
        if cx.verdict() == Some(true) || !may_try_again(tries_made, cx.library()) {
            return Some(result);
        }
        let gap = retry_gap(Caller::Thread(cx.hold.id), cx.library(), &mut cx.io);
        cx.set_alarm(Some(cx.io.now() + gap));
        None
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.tries.end(cx);
        if self.state == State::AwaitingExtension {
            cx.unwatch();
        }
    }
}

/// When `using()` extends. An `extend` makes all its tries, also after a refusal, and another follows it for
/// as long as the lock has not expired by the client's own reckoning. Times are on the wall clock.
#[derive(Clone, Copy, Debug)]
pub(in crate::client) struct Extension {
    /// When the last `acquire` or `extend` that succeeded began.
    valid_since: Micros,
    /// When the `extend` that is under way began, and how many of its tries have failed.
    began_at: Micros,
    failed_tries: u64,
    is_retrying: bool,
}

impl Extension {
    fn since(valid_since: Micros) -> Self {
        Extension { valid_since, began_at: valid_since, failed_tries: 0, is_retrying: false }
    }

    pub fn is_retrying(&self) -> bool {
        self.is_retrying
    }

    /// In the run's time.
    pub fn next_try_at(&self, caller: Caller, library: &Library, io: &mut Io<impl Host>) -> Micros {
        let gap = match (self.is_retrying, self.failed_tries) {
            (false, _) => (self.valid_since + library.renew_every - io.read(Clock::Wall)).max(0),
            // The next `extend` follows at once. Time must pass even with no latency.
            (true, 0) => MS,
            (true, 1..) => retry_gap(caller, library, io),
        };
        io.now() + gap
    }

    /// Returns false if `extend` throws, because the lock has expired.
    pub fn begin_try(&mut self, library: &Library, io: &Io<impl Host>) -> bool {
        if self.failed_tries > 0 {
            return true;
        }
        self.began_at = io.read(Clock::Wall);
        let is_valid = library.validity().is_none_or(|validity| self.began_at <= self.valid_since + validity);
        self.is_retrying &= is_valid;
        is_valid
    }

    /// Notes how a try went.
    pub fn tries_again(&mut self, renewal: Renewal, library: &Library) -> bool {
        self.is_retrying = matches!(renewal, Renewal::Refused | Renewal::Failed);
        self.failed_tries += 1;
        if !self.is_retrying || !may_try_again(self.failed_tries, library) {
            self.failed_tries = 0;
        }
        if renewal == Renewal::Renewed {
            self.valid_since = self.began_at;
        }
        self.is_retrying
    }
}
