//! One thread's side of the lock: its state, and the calls `check` and `unlock`. `lock` is in `acquire.rs`.

use super::call::Call;
use super::*;
use crate::client::{Backend, FanOut, Library, ReleaseOrder};
use crate::redis::{Key, Layout, Op, Word};
use crate::scenario::{Release, Retry};
use crate::trace::CallResult;

/// What a [`Locker`] works with during one reply or timer.
pub struct Context<'a, I> {
    pub thread: u32,
    pub key: Key,
    pub counter: Option<Key>,
    pub library: &'a Library,
    pub room: &'a mut Waitroom,
    pub io: I,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Idle,
    Trying,
    /// The second half of an acquire that sets its TTL separately.
    Expiring,
    /// Asking the sequencer for a token.
    Sequencing,
    /// Releasing what a failed try took.
    Undoing(AfterUndo),
    Subscribing,
    Sleeping,
    /// Between an acquire that no replica acknowledged and the next, however little of the wait is left.
    BackingOff,
    Checking,
    /// The `GET` of a release that is not atomic.
    Comparing,
    Releasing,
    /// Between two tries of a release.
    Resting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AfterUndo {
    Wait,
    BackOff,
    AskTheRest,
    Return(CallResult),
}

#[derive(Clone, Debug, Default)]
pub struct Locker {
    pub(super) state: State,
    pub(super) call: Call,
    /// The value that the latest lock call wrote.
    pub owner: Word,
    /// The servers that granted the latest try.
    pub granted: Voters,
    /// When the latest try began, on the library's clock.
    pub tried_at: Micros,
    /// The servers that the latest try, or an unlock that goes in turn, has reached.
    pub asked: Voters,
    /// Those of them that such an unlock freed, and those that refused.
    released: (Voters, Voters),
    pub(super) gives_up_at: Option<Micros>,
    pub(super) tries: u64,
    pub(super) sync_retries: u8,
    pub(super) token: i64,
    pub(super) pttl_ms: Option<i64>,
    pub(super) listening: bool,
    /// The store passed the lock to this thread while it was not asleep.
    pub(super) nudged: bool,
}

impl Locker {
    pub fn check(&mut self, cx: &mut Context<impl Io>) {
        self.ask(State::Checking, ownership_query(cx.library), cx.io.voters(), cx);
    }

    pub fn unlock(&mut self, cx: &mut Context<impl Io>) {
        (self.asked, self.released, self.tries) = (0, (0, 0), 0);
        self.release(cx);
    }

    pub(super) fn release(&mut self, cx: &mut Context<impl Io>) {
        let to = self.next_to_ask(cx.library.release_order != ReleaseOrder::Together, cx);
        match cx.library.release {
            Release::Compare => self.ask(State::Releasing, Op::Release(cx.library.layout()), to, cx),
            Release::GetDel => self.ask(State::Comparing, ownership_query(cx.library), to, cx),
            Release::Del => self.ask(State::Releasing, Op::Del, to, cx),
        }
    }

    /// The connection is gone, so there is nothing to unsubscribe from.
    pub fn forget_subscription(&mut self) {
        self.listening = false;
    }

    /// Drops whatever call is under way, and releases nothing.
    pub fn abandon(&mut self, cx: &mut Context<impl Io>) {
        if self.state != State::Idle {
            self.call.cancel(&mut cx.io);
            cx.io.set_alarm(None);
            cx.room.stop_sleeping(cx.thread);
            self.finish(CallResult::GaveUp, cx);
        }
    }

    #[inline(always)]
    pub fn on_response(&mut self, response: &Response, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.call.on_response(response, cx.library, &mut cx.io) { self.on_call_over(cx) } else { None }
    }

    pub fn on_timeout(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.call.on_timeout(cx.library, &mut cx.io) { self.on_call_over(cx) } else { None }
    }

    #[inline]
    fn on_call_over(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        match self.state {
            State::Trying => self.on_answered(cx),
            State::Expiring => self.on_expiry_set(cx),
            State::Sequencing => self.on_token(cx),
            State::Undoing(next) => self.after_undo(next, cx),
            State::Subscribing => {
                cx.io.set_alarm(None);
                self.try_once(cx)
            }
            State::Checking => self.finish(CallResult::Checked { held: self.verdict(cx) }, cx),
            State::Comparing if self.call.yes != 0 => {
                self.ask(State::Releasing, Op::Del, self.call.yes, cx);
                None
            }
            State::Comparing | State::Releasing => self.on_released(cx),
            State::Idle | State::Sleeping | State::BackingOff | State::Resting => None,
        }
    }

    fn on_released(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        let library = cx.library;
        if library.release_order != ReleaseOrder::Together {
            let stops = library.release_order == ReleaseOrder::UntilFailure && self.call.yes == 0;
            self.released = (self.released.0 | self.call.yes, self.released.1 | self.call.no);
            if self.asked != cx.io.voters() && !stops {
                self.release(cx);
                return None;
            }
            (self.call.asked, (self.call.yes, self.call.no)) = (cx.io.voters(), self.released);
        }
        let was_ours = self.verdict(cx);
        self.tries += 1;
        let may_retry = library.retries_release && library.tries.is_some_and(|most| self.tries < most);
        if let Retry::Every(gap) = library.retry
            && may_retry
            && was_ours != Some(true)
        {
            (self.state, self.asked) = (State::Resting, 0);
            let due = cx.io.now() + cx.io.draw(gap);
            cx.io.set_alarm(Some(due));
            return None;
        }
        self.finish(CallResult::Unlocked { was_ours }, cx)
    }

    /// The next server that has not been asked, or all of them at once.
    #[inline]
    pub(super) fn next_to_ask(&mut self, in_turn: bool, cx: &Context<impl Io>) -> Voters {
        let unasked = cx.io.voters() & !self.asked;
        let next = if in_turn { 1 << unasked.trailing_zeros() } else { unasked };
        self.asked |= next;
        next
    }

    /// Whether enough servers agreed, too many refused, or neither.
    fn verdict(&self, cx: &Context<impl Io>) -> Option<bool> {
        // A lock taken node by node reports itself held only if every node says so.
        let needs_all = self.state == State::Checking && cx.library.fan_out == FanOut::Sequence;
        let needed = if needs_all { cx.io.voter_count() } else { cx.needed() };
        let agreed = self.call.yes.count_ones() >= needed;
        (agreed || self.call.is_refused(needed)).then_some(agreed)
    }

    pub(super) fn undo_targets(&self, cx: &Context<impl Io>) -> Voters {
        if cx.library.fan_out == FanOut::Sequence && self.granted != 0 {
            self.granted
        } else {
            cx.io.voters()
        }
    }

    #[inline]
    pub(super) fn request(&self, op: Op, cx: &Context<impl Io>) -> Request {
        let announce = cx.library.backend() == Backend::Redis
            && (matches!(cx.library.retry, Retry::Notify) || cx.library.layout() == Layout::Hash);
        Request {
            op,
            key: cx.key,
            owner: self.owner,
            ttl_ms: ttl_ms(cx.library.lease),
            counter: None,
            announce,
        }
    }

    pub(super) fn ask(&mut self, state: State, op: Op, to: Voters, cx: &mut Context<impl Io>) {
        self.send(state, self.request(op, cx), to, cx);
    }

    #[inline]
    pub(super) fn send(&mut self, state: State, request: Request, to: Voters, cx: &mut Context<impl Io>) {
        self.state = state;
        let is_holder = matches!(state, State::Checking | State::Comparing | State::Releasing);
        let timeout = if is_holder { cx.library.holder_timeout } else { cx.library.timeout };
        self.call.start(request, to, false, timeout, cx.library, &mut cx.io);
        self.call.resends_unsynced = state == State::Releasing && cx.library.sync_retries;
    }

    pub(super) fn finish(&mut self, done: CallResult, cx: &mut Context<impl Io>) -> Option<CallResult> {
        self.state = State::Idle;
        self.stop_listening(cx);
        let keeps_local_lock =
            matches!(done, CallResult::Acquired { .. } | CallResult::Checked { held: Some(true) });
        if !keeps_local_lock {
            cx.room.leave(cx.thread);
        }
        Some(done)
    }

    fn stop_listening(&mut self, cx: &mut Context<impl Io>) {
        if !std::mem::take(&mut self.listening) {
            return;
        }
        cx.room.listeners -= 1;
        if cx.room.listeners == 0 {
            cx.room.permits = 0;
            // Nobody waits for this reply, and no call has the default id.
            let message = Message { request: self.request(Op::Unsubscribe, cx), ..Message::default() };
            members(cx.io.voters()).for_each(|voter| cx.io.send(voter, message));
        }
    }
}

impl<I: Io> Context<'_, I> {
    #[inline]
    pub(super) fn needed(&self) -> u32 {
        self.library.needed(self.io.voter_count())
    }
}

fn ownership_query(library: &Library) -> Op {
    if library.layout() == Layout::Hash { Op::Hexists } else { Op::Get }
}
