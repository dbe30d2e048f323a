//! The `lock` call: try, decide by quorum, undo a failed try, wait, and try again.

use super::locker::{AfterUndo, State};
use super::*;
use crate::client::{Acquire, Backend, CleanUp, FanOut};
use crate::redis::{Layout, Op};
use crate::scenario::{OnError, Retry, TokenSource};
use crate::trace::CallResult;

impl Locker {
    /// Takes the lock as `self.owner`.
    pub fn lock(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        self.gives_up_at = cx.library.wait.map(|wait| cx.io.now() + wait);
        (self.tries, self.sync_retries) = (0, 0);
        self.try_once(cx)
    }

    /// The sleep between tries is over, or the wait has run out.
    #[inline]
    pub fn on_alarm(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        match self.state {
            State::Resting => {
                self.release(cx);
                return None;
            }
            State::BackingOff => return self.try_once(cx),
            State::Subscribing => {
                self.call.cancel(&mut cx.io);
                return self.give_up(CallResult::GaveUp, cx);
            }
            _ => {}
        }
        if self.listening || cx.library.local_lock {
            cx.room.stop_sleeping(cx.thread);
        }
        self.try_again(cx)
    }

    #[inline]
    fn try_again(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.is_out_of_time(cx) { self.give_up(CallResult::GaveUp, cx) } else { self.try_once(cx) }
    }

    /// A message says that the lock is free, or has passed to this thread.
    pub fn wake(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.state != State::Sleeping {
            self.nudged = true;
            return None;
        }
        if cx.library.local_lock && cx.room.local_holder != Some(cx.thread) {
            return None;
        }
        cx.io.set_alarm(None);
        self.try_again(cx)
    }

    #[inline]
    pub(super) fn try_once(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if cx.library.local_lock && *cx.room.local_holder.get_or_insert(cx.thread) != cx.thread {
            return self.queue_locally(cx);
        }
        self.tries += 1;
        self.tried_at = clock(cx.library, &cx.io);
        (self.granted, self.asked, self.token, self.pttl_ms, self.nudged) = (0, 0, 0, None, false);
        self.ask_next(cx);
        None
    }

    fn queue_locally(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.is_out_of_time(cx) {
            return self.finish(CallResult::GaveUp, cx);
        }
        self.state = State::Sleeping;
        cx.room.local_queue.push_back(cx.thread);
        cx.io.set_alarm(self.gives_up_at);
        None
    }

    #[inline]
    fn ask_next(&mut self, cx: &mut Context<impl Io>) {
        let library = cx.library;
        let to = self.next_to_ask(library.fan_out == FanOut::Sequence, cx);
        let counter = cx.counter.filter(|_| library.token == TokenSource::Store);
        let (op, counter) = match library.acquire {
            Acquire::SetnxThenExpire => (Op::SetnxBare, None),
            // A token or a PTTL can only come from a script.
            Acquire::SetNx if counter.is_some() || matches!(library.retry, Retry::Notify) => {
                (Op::Acquire(Layout::String), counter)
            }
            Acquire::SetNx => (Op::SetNx, None),
            Acquire::Script(layout) => (Op::Acquire(layout), counter),
        };
        let ttl_ms = ttl_ms(provisional_lease(cx).or(library.lease));
        self.send(State::Trying, Request { counter, ttl_ms, ..self.request(op, cx) }, to, cx);
    }

    #[inline(always)]
    pub(super) fn on_answered(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        self.granted |= self.call.yes;
        self.token = self.token.max(self.call.token);
        self.pttl_ms = self.call.pttl_ms.or(self.pttl_ms);
        if cx.library.fan_out == FanOut::Sequence && self.call.timed_out {
            // The request may yet run, so the node is unlocked before the next is asked.
            let undoing = State::Undoing(AfterUndo::AskTheRest);
            self.ask(undoing, Op::Release(cx.library.layout()), self.call.failed(), cx);
            return None;
        }
        self.count_grants(cx)
    }

    #[inline]
    fn count_grants(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        let (needed, unasked) = (cx.needed(), cx.io.voters() & !self.asked);
        if (self.granted | unasked).count_ones() < needed {
            return self.on_try_failed(cx);
        }
        // With a bare majority in hand, the first node that fails ends the round.
        if unasked != 0 && (self.call.yes != 0 || self.granted.count_ones() != needed) {
            self.ask_next(cx);
            return None;
        }
        let two_steps = cx.library.acquire == Acquire::SetnxThenExpire;
        if two_steps || provisional_lease(cx).is_some() {
            let counter = cx.counter.filter(|_| two_steps && cx.library.token == TokenSource::Store);
            self.send(
                State::Expiring,
                Request { counter, ..self.request(Op::Pexpire, cx) },
                self.granted,
                cx,
            );
            return None;
        }
        self.on_granted(cx)
    }

    /// Code that sets its TTL in a second command does not look at the answer.
    pub(super) fn on_expiry_set(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.call.yes | self.call.no == 0 {
            return self.give_up(CallResult::Failed, cx);
        }
        if cx.counter.is_some() {
            self.token = self.token.max(self.call.token);
        }
        self.on_granted(cx)
    }

    fn on_granted(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        let elapsed = clock(cx.library, &cx.io) - self.tried_at;
        if cx.library.checks_validity && cx.library.validity().is_some_and(|validity| elapsed >= validity) {
            return self.on_try_failed(cx);
        }
        if cx.counter.is_some() && cx.library.token == TokenSource::Sequencer {
            self.ask(State::Sequencing, Op::Incr, 1 << SEQUENCER, cx);
            return None;
        }
        self.finish(CallResult::Acquired { token: self.token }, cx)
    }

    pub(super) fn on_token(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        match self.call.yes {
            0 => self.undo(AfterUndo::Return(CallResult::Failed), cx),
            _ => self.finish(CallResult::Acquired { token: self.call.token }, cx),
        }
    }

    #[inline]
    fn on_try_failed(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        let library = cx.library;
        // A call that returns a token never undoes itself.
        let is_fenced = cx.counter.is_some() && library.token == TokenSource::Store;
        if self.call.unsynced && library.sync_retries && !is_fenced {
            self.sync_retries += 1;
            let again = self.sync_retries <= library.resends;
            return self
                .undo(if again { AfterUndo::BackOff } else { AfterUndo::Return(CallResult::Failed) }, cx);
        }
        if library.on_acquire_error == OnError::Stop && self.call.no == 0 && self.call.failed() != 0 {
            return self.give_up(CallResult::Failed, cx);
        }
        if library.clean_up == CleanUp::EachTry && (library.fan_out != FanOut::Sequence || self.granted != 0)
        {
            return self.undo(AfterUndo::Wait, cx);
        }
        self.wait(cx)
    }

    fn undo(&mut self, next: AfterUndo, cx: &mut Context<impl Io>) -> Option<CallResult> {
        self.ask(State::Undoing(next), Op::Release(cx.library.layout()), self.undo_targets(cx), cx);
        None
    }

    pub(super) fn after_undo(&mut self, next: AfterUndo, cx: &mut Context<impl Io>) -> Option<CallResult> {
        match next {
            AfterUndo::Wait => self.wait(cx),
            AfterUndo::BackOff => {
                self.state = State::BackingOff;
                let gap = resend_gap(self.sync_retries, cx.library, &mut cx.io);
                cx.io.set_alarm(Some(cx.io.after(gap, cx.library.tick)));
                None
            }
            AfterUndo::AskTheRest => {
                // Whatever the unlock found, the node counts as one that did not answer.
                (self.call.yes, self.call.no, self.call.unsynced) = (0, 0, false);
                self.count_grants(cx)
            }
            AfterUndo::Return(done) => self.finish(done, cx),
        }
    }

    fn give_up(&mut self, done: CallResult, cx: &mut Context<impl Io>) -> Option<CallResult> {
        match cx.library.clean_up {
            CleanUp::LastTry => self.undo(AfterUndo::Return(done), cx),
            _ => self.finish(done, cx),
        }
    }

    #[inline]
    fn is_out_of_time(&self, cx: &Context<impl Io>) -> bool {
        self.gives_up_at.is_some_and(|deadline| cx.io.now() >= deadline)
    }

    #[inline]
    fn wait(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        if self.is_out_of_time(cx) || cx.library.tries.is_some_and(|most| self.tries >= most) {
            let in_error = self.call.yes | self.call.no == 0;
            return self.give_up(if in_error { CallResult::Failed } else { CallResult::GaveUp }, cx);
        }
        let gap = match cx.library.retry {
            Retry::Every(gap) => Some(cx.io.draw(gap)),
            Retry::Notify if self.nudged => return self.try_once(cx),
            // No message follows an error, so the client must come back by itself.
            Retry::Notify if self.pttl_ms.is_none() && self.call.no == 0 => Some(AFTER_ERROR),
            // Asking again keeps the waiter's session, and so its place in the queue, alive.
            Retry::Notify if cx.library.backend() == Backend::Consensus => Some(cx.library.renew_every),
            Retry::Notify if !self.listening => return self.listen(cx),
            Retry::Notify if cx.room.permits > 0 => {
                cx.room.permits -= 1;
                return self.try_once(cx);
            }
            Retry::Notify => {
                cx.room.sleepers.push_back(cx.thread);
                // A key is alive with a PTTL of 0, and trying again at once would never let time pass.
                self.pttl_ms.map(|pttl_ms| pttl_ms.clamp(1, i64::from(u32::MAX) * 16) * MS)
            }
        };
        self.state = State::Sleeping;
        let due = gap.map(|gap| cx.io.now() + gap);
        cx.io.set_alarm(match (due, self.gives_up_at) {
            (Some(due), Some(deadline)) => Some(due.min(deadline)),
            (due, deadline) => due.or(deadline),
        });
        None
    }

    /// The lock may have been freed before the subscription began, so a second try follows it.
    fn listen(&mut self, cx: &mut Context<impl Io>) -> Option<CallResult> {
        self.listening = true;
        cx.room.listeners += 1;
        if cx.room.listeners > 1 {
            return self.try_once(cx);
        }
        // On a server that it could take, the thread would only hear its own undoing.
        let blocking = cx.io.voters() & !self.granted;
        self.ask(State::Subscribing, Op::Subscribe, if blocking == 0 { self.granted } else { blocking }, cx);
        cx.io.set_alarm(self.gives_up_at);
        None
    }
}

const AFTER_ERROR: Micros = 100 * MS;

/// A lock taken node by node with an explicit lease first gives each node twice the wait.
#[inline]
fn provisional_lease(cx: &Context<impl Io>) -> Option<Micros> {
    if cx.library.fan_out != FanOut::Sequence || cx.library.watchdog {
        return None;
    }
    let round = cx.library.wait.unwrap_or(1500 * MS * Micros::from(cx.io.voter_count()));
    (round > 0).then_some(2 * round)
}
