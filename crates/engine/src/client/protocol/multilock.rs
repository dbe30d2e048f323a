//! Redisson's `RedissonMultiLock`, and `RedissonRedLock`, which needs only a majority. Each takes a
//! `RedissonLock` on one node after another, each with its own watchdog, and neither checks how long that took.

use super::redisson::versions::{
    self, MULTILOCK_ANSWERS_IS_HELD, MULTILOCK_TAKES_ZERO_WAIT, MULTILOCK_UNDOES_IN_TURN,
    MULTILOCK_UNLOCKS_IN_TURN,
};
use super::redisson::{self, RedissonLock, cancel_renewal, is_renewed};
use super::{Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::release::Releasing;
use crate::client::transport::Tally;
use crate::client::tries::AFTER_ERROR;
use crate::client::{Host, Library, Objection, Voters};
use crate::redis::Op;
use crate::scenario::{LockSettings, MS, Micros, Quorum, Recipe, Span, Version};
use crate::trace::CallResult;

pub(super) const MULTI_LOCK: Row = Row {
    versions_run: &["3.16.8", "3.17.7", "3.23.5", "3.27.2", "4.9.0"],
    library,
    protocol: |_| MultiLock::default().into(),
    ..redisson::ROW
};

pub(super) const RED_LOCK: Row = Row { versions_run: &["3.13.6", "3.16.1", "3.27.2", "4.9.0"], ..MULTI_LOCK };

/// `lock()` is a loop of `tryLock`, each with a wait of this much for each node.
const ROUND_FOR_EACH_NODE: Micros = 1500 * MS;

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let quorum = if recipe == Recipe::RedissonRedlock { Quorum::Majority } else { Quorum::All };
    let library = versions::library(recipe, settings);
    let fails_at_once = library.wait == Some(0) && !library.is_since(MULTILOCK_TAKES_ZERO_WAIT);
    let objection = fails_at_once.then_some(Objection::NoZeroWait { since: MULTILOCK_TAKES_ZERO_WAIT });
    Library { quorum: Some(settings.quorum.unwrap_or(quorum)), objection, ..library }
}

impl Library {
    /// The first version that can check, if this is a MultiLock or RedLock whose check throws.
    pub fn checks_only_since(&self) -> Option<Version> {
        let is_multilock = matches!(self.recipe, Recipe::RedissonMulti | Recipe::RedissonRedlock);
        (is_multilock && !self.is_since(MULTILOCK_ANSWERS_IS_HELD)).then_some(MULTILOCK_ANSWERS_IS_HELD)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Idle,
    /// Taking this node.
    Locking(Voters),
    /// Unlocking a node that timed out, as its request may yet run.
    UndoingTimeout,
    /// Unlocking what this pass over the nodes took.
    UndoingPass,
    /// Between a pass that failed at once and the next.
    Resting,
    /// Setting the real lease, once all are taken.
    Expiring,
    Unlocking,
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct MultiLock {
    state: State,
    node: RedissonLock,
    /// One `tryLock`: its wait, and when that ends on the wall clock. With no wait it makes one pass.
    wait: Micros,
    ends_at: Micros,
    passes: u64,
    /// A pass that fails at once, for want of a connection, would otherwise never let time pass.
    next_pass_at: Micros,
    /// The nodes that this pass has yet to ask, and those that it has taken.
    ahead: Voters,
    taken: Voters,
    token: i64,
    unlocks: Unlocks,
}

impl MultiLock {
    fn begin_try_lock(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.wait = cx.library().wait.unwrap_or_else(|| round_of_lock(cx));
        self.ends_at = cx.io.read(Clock::Wall) + self.wait;
        self.begin_pass(cx)
    }

    fn time_left(&self, cx: &Context<impl Host>) -> Micros {
        (self.ends_at - cx.io.read(Clock::Wall)).clamp(0, self.wait)
    }

    fn begin_pass(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        self.passes += 1;
        self.next_pass_at = cx.io.now() + AFTER_ERROR;
        self.ahead = cx.all_voters();
        self.taken = Voters::NONE;
        self.token = 0;
        self.lock_next(cx)
    }

    fn lock_next(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let Some(voter) = self.ahead.pop() else { return self.on_all_taken(cx) };
        let library = cx.library();
        let share = match library.quorum {
            Some(Quorum::Majority) => (self.wait / Micros::from(cx.all_voters().count()) / MS * MS).max(MS),
            Some(Quorum::All) | None => self.wait,
        };
        let wait = share.min(self.time_left(cx));
        let lease = if self.is_provisional(library) { Some(2 * self.wait) } else { library.lease };
        self.state = State::Locking(Voters::only(voter));
        self.node.try_lock(Voters::only(voter), Some(wait), lease, cx)
    }

    /// With an explicit lease, each node first gets twice the wait.
    fn is_provisional(&self, library: &Library) -> bool {
        !library.watchdog && self.wait > 0
    }

    fn on_node_answered(
        &mut self,
        node: Voters,
        result: CallResult,
        cx: &mut Context<impl Host>,
    ) -> Option<CallResult> {
        if let CallResult::Acquired { token } = result {
            self.taken = self.taken.with(node);
            self.token = self.token.max(token);
            return self.go_on(cx);
        }
        if result == CallResult::GaveUp {
            self.next_pass_at = cx.io.now();
        }
        if cx.tally().timed_out {
            self.state = State::UndoingTimeout;
            self.unlocks.begin(node, &mut self.node, cx);
            return None;
        }
        self.on_node_failed(cx)
    }

    fn on_node_failed(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        // With a bare majority in hand, the first node that fails ends the pass.
        if self.taken.count() == cx.needed() {
            self.on_all_taken(cx)
        } else if self.taken.with(self.ahead).count() < cx.needed() {
            self.undo_pass(cx)
        } else {
            self.go_on(cx)
        }
    }

    /// The wait can run out even with the last node taken.
    fn go_on(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let is_timed = self.wait > 0 || !cx.library().is_since(MULTILOCK_TAKES_ZERO_WAIT);
        if is_timed && self.time_left(cx) == 0 { self.undo_pass(cx) } else { self.lock_next(cx) }
    }

    fn undo_pass(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        if self.taken.is_empty() {
            return self.after_failed_pass(cx);
        }
        self.state = State::UndoingPass;
        self.unlocks.begin(std::mem::take(&mut self.taken), &mut self.node, cx);
        None
    }

    fn after_failed_pass(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let library = cx.library();
        let may_try_again = library.tries.is_none_or(|most| self.passes < most);
        let has_time = self.time_left(cx) > 0;
        if !may_try_again || (!has_time && library.wait.is_some()) {
            self.finish(CallResult::GaveUp)
        } else if cx.io.now() < self.next_pass_at && has_time {
            self.state = State::Resting;
            cx.set_alarm(Some(self.next_pass_at.min(cx.io.now() + self.time_left(cx))));
            None
        } else if has_time {
            self.begin_pass(cx)
        } else {
            self.begin_try_lock(cx)
        }
    }

    fn on_all_taken(&mut self, cx: &mut Context<impl Host>) -> Option<CallResult> {
        if !self.is_provisional(cx.library()) {
            return self.finish(CallResult::Acquired { token: self.token });
        }
        self.state = State::Expiring;
        cx.ask(Op::Pexpire, self.taken);
        None
    }

    fn finish(&mut self, result: CallResult) -> Option<CallResult> {
        self.state = State::Idle;
        self.taken = Voters::NONE;
        Some(result)
    }
}

/// The wait of each `tryLock` that `lock()` makes. With an explicit lease it is drawn, and is less than that.
fn round_of_lock(cx: &mut Context<impl Host>) -> Micros {
    let base = ROUND_FOR_EACH_NODE * Micros::from(cx.all_voters().count());
    let Some(lease) = cx.library().lease.filter(|&lease| lease > 0 && !cx.library().watchdog) else {
        return base;
    };
    let shortest = if lease <= base { lease / 2 } else { base };
    cx.draw(Span::between(shortest / MS, lease / MS - 1)) * MS
}

impl Protocol for MultiLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.passes = 0;
        self.begin_try_lock(cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        match self.state {
            State::Locking(node) => {
                let result = self.node.resume_lock(cue, cx)?;
                self.on_node_answered(node, result, cx)
            }
            State::UndoingTimeout => {
                self.unlocks.resume(cue, OnFailure::GoOn, &mut self.node, cx)?;
                self.on_node_failed(cx)
            }
            State::UndoingPass => {
                self.unlocks.resume(cue, OnFailure::GoOn, &mut self.node, cx)?;
                self.after_failed_pass(cx)
            }
            State::Expiring if cue != Cue::Answered => None,
            State::Expiring if cx.tally().is_answered() => {
                self.finish(CallResult::Acquired { token: self.token })
            }
            State::Expiring => self.finish(CallResult::Failed),
            State::Resting if cue == Cue::Alarm => self.after_failed_pass(cx),
            State::Idle | State::Resting | State::Unlocking => None,
        }
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.state = State::Unlocking;
        if !needs_every_node(cx.library()) {
            self.unlocks.begin(cx.all_voters(), &mut self.node, cx);
        } else if cx.library().is_since(MULTILOCK_UNLOCKS_IN_TURN) {
            self.unlocks.begin_in_turn(cx.all_voters(), &mut self.node, cx);
        } else {
            self.unlocks.begin_together(cx.all_voters(), cx);
        }
        None
    }

    /// In turn, MultiLock's unlock throws at the first failure, and the later nodes keep their watchdogs.
    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let on_failure = if needs_every_node(cx.library()) { OnFailure::Stop } else { OnFailure::GoOn };
        let tally = self.unlocks.resume(cue, on_failure, &mut self.node, cx)?;
        self.finish(CallResult::Unlocked { was_ours: tally.verdict(cx.needed()) })
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        self.node.abandon(cx);
        let unreleased = self.taken.with(self.unlocks.abandon());
        for voter in unreleased.iter() {
            cancel_renewal(Voters::only(voter), cx);
        }
        self.finish(CallResult::GaveUp);
    }

    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        if cx.library().checks_only_since().is_none() {
            self.node.check(cx)
        } else {
            Some(CallResult::Checked { held: None })
        }
    }

    /// Even RedLock reports itself held only if every node says so.
    fn is_held<H: Host>(&self, cx: &Context<H>) -> Option<bool> {
        cx.tally().verdict(cx.all_voters().count())
    }

    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        for voter in cx.all_voters().iter() {
            cancel_renewal(Voters::only(voter), cx);
        }
    }

    fn is_watched<H: Host>(&self, cx: &Context<H>) -> bool {
        let renewed = cx.all_voters().iter().filter(|&voter| is_renewed(Voters::only(voter), cx));
        renewed.count() as u32 >= cx.needed()
    }
}

fn needs_every_node(library: &Library) -> bool {
    library.recipe == Recipe::RedissonMulti && library.quorum == Some(Quorum::All)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum OnFailure {
    GoOn,
    Stop,
}

/// Unlocks several nodes.
#[derive(Clone, Debug, Default)]
struct Unlocks {
    /// The nodes that have yet to be asked, or to answer together.
    ahead: Voters,
    together: Option<Releasing>,
    tally: Tally,
}

impl Unlocks {
    /// `unlockInner`
    fn begin(&mut self, nodes: Voters, lock: &mut RedissonLock, cx: &mut Context<impl Host>) {
        if cx.library().is_since(MULTILOCK_UNDOES_IN_TURN) {
            self.begin_in_turn(nodes, lock, cx);
        } else {
            self.begin_together(nodes, cx);
        }
    }

    fn begin_together(&mut self, nodes: Voters, cx: &mut Context<impl Host>) {
        self.ahead = nodes;
        self.together.insert(Releasing::default()).start(nodes, cx);
    }

    fn begin_in_turn(&mut self, nodes: Voters, lock: &mut RedissonLock, cx: &mut Context<impl Host>) {
        *self = Unlocks { ahead: nodes, together: None, tally: Tally { asked: nodes, ..Tally::default() } };
        self.unlock_next(lock, cx);
    }

    /// Returns false if none is left.
    fn unlock_next(&mut self, lock: &mut RedissonLock, cx: &mut Context<impl Host>) -> bool {
        self.ahead.pop().map(|voter| lock.unlock_on(Voters::only(voter), cx)).is_some()
    }

    /// Returns all the answers, once it is over.
    fn resume(
        &mut self,
        cue: Cue,
        on_failure: OnFailure,
        lock: &mut RedissonLock,
        cx: &mut Context<impl Host>,
    ) -> Option<Tally> {
        if let Some(together) = &mut self.together {
            together.resume(cue, cx)?;
            for voter in self.abandon().iter() {
                cancel_renewal(Voters::only(voter), cx);
            }
            return Some(*cx.tally());
        }
        lock.resume_unlock(cue, cx)?;
        self.tally.yes = self.tally.yes.with(cx.tally().yes);
        self.tally.no = self.tally.no.with(cx.tally().no);
        if on_failure == OnFailure::Stop && cx.tally().yes.is_empty() {
            self.ahead = Voters::NONE;
        }
        (!self.unlock_next(lock, cx)).then_some(self.tally)
    }

    /// Returns the nodes whose unlock will now never be seen to end.
    fn abandon(&mut self) -> Voters {
        self.together = None;
        std::mem::take(&mut self.ahead)
    }
}
