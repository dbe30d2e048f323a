//! The `lock` call: try, decide by quorum, undo a failed try, wait, and try again.

use super::locker::{AfterUndo, State};
use super::*;
use crate::redis::{Layout, Op};
use crate::scenario::{Acquire, CleanUp, FanOut, OnError, Retry, Store, TokenSource};

impl Locker {
    /// Takes the lock as `self.owner`.
    pub fn lock(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        self.gives_up_at = cx.rules.wait.map(|wait| cx.io.now() + wait);
        (self.tries, self.sync_retries) = (0, 0);
        self.try_once(cx)
    }

    /// The sleep between tries is over, or the wait has run out.
    #[inline]
    pub fn on_alarm(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        match self.state {
            State::Resting => {
                self.release(cx);
                return None;
            }
            State::BackingOff => return self.try_once(cx),
            State::Subscribing => {
                self.call.cancel(&mut cx.io);
                return self.give_up(Done::GaveUp, cx);
            }
            _ => {}
        }
        if self.listening || cx.rules.local_lock {
            cx.room.stop_sleeping(cx.thread);
        }
        self.try_again(cx)
    }

    #[inline]
    fn try_again(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        if self.is_out_of_time(cx) { self.give_up(Done::GaveUp, cx) } else { self.try_once(cx) }
    }

    /// A message says that the lock is free, or has passed to this thread.
    pub fn wake(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        if self.state != State::Sleeping {
            self.nudged = true;
            return None;
        }
        if cx.rules.local_lock && cx.room.local_holder != Some(cx.thread) {
            return None;
        }
        cx.io.set_alarm(None);
        self.try_again(cx)
    }

    #[inline]
    pub(super) fn try_once(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        if cx.rules.local_lock && *cx.room.local_holder.get_or_insert(cx.thread) != cx.thread {
            return self.queue_locally(cx);
        }
        self.tries += 1;
        self.tried_at = clock(cx.rules, &cx.io);
        (self.granted, self.asked, self.token, self.pttl_ms, self.nudged) = (0, 0, 0, None, false);
        self.ask_next(cx);
        None
    }

    fn queue_locally(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        if self.is_out_of_time(cx) {
            return self.finish(Done::GaveUp, cx);
        }
        self.state = State::Sleeping;
        cx.room.local_queue.push_back(cx.thread);
        cx.io.set_alarm(self.gives_up_at);
        None
    }

    #[inline]
    fn ask_next(&mut self, cx: &mut Context<impl Io>) {
        let rules = cx.rules;
        let to = self.next_to_ask(rules.fan_out == FanOut::Sequence, cx);
        let counter = cx.counter.filter(|_| rules.token == TokenSource::Store);
        let (op, counter) = match rules.acquire {
            Acquire::SetnxThenExpire => (Op::SetnxBare, None),
            // A token or a PTTL can only come from a script.
            Acquire::SetNx if counter.is_some() || matches!(rules.retry, Retry::Notify) => {
                (Op::Acquire(Layout::String), counter)
            }
            Acquire::SetNx => (Op::SetNx, None),
            Acquire::Script(layout) => (Op::Acquire(layout), counter),
        };
        let ttl_ms = ttl_ms(provisional_lease(cx).or(rules.lease));
        self.send(State::Trying, Request { counter, ttl_ms, ..self.request(op, cx) }, to, cx);
    }

    #[inline(always)]
    pub(super) fn on_answered(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        self.granted |= self.call.yes;
        self.token = self.token.max(self.call.token);
        self.pttl_ms = self.call.pttl_ms.or(self.pttl_ms);
        if cx.rules.fan_out == FanOut::Sequence && self.call.timed_out {
            // The request may yet run, so the node is unlocked before the next is asked.
            let undoing = State::Undoing(AfterUndo::AskTheRest);
            self.ask(undoing, Op::Release(cx.rules.layout()), self.call.failed(), cx);
            return None;
        }
        self.count_grants(cx)
    }

    #[inline]
    fn count_grants(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        let (needed, unasked) = (cx.needed(), cx.io.voters() & !self.asked);
        if (self.granted | unasked).count_ones() < needed {
            return self.on_try_failed(cx);
        }
        // With a bare majority in hand, the first node that fails ends the round.
        if unasked != 0 && (self.call.yes != 0 || self.granted.count_ones() != needed) {
            self.ask_next(cx);
            return None;
        }
        let two_steps = cx.rules.acquire == Acquire::SetnxThenExpire;
        if two_steps || provisional_lease(cx).is_some() {
            let counter = cx.counter.filter(|_| two_steps && cx.rules.token == TokenSource::Store);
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
    pub(super) fn on_expiry_set(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        if self.call.yes | self.call.no == 0 {
            return self.give_up(Done::Failed, cx);
        }
        if cx.counter.is_some() {
            self.token = self.token.max(self.call.token);
        }
        self.on_granted(cx)
    }

    fn on_granted(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        let elapsed = clock(cx.rules, &cx.io) - self.tried_at;
        if cx.rules.checks_validity && cx.rules.validity().is_some_and(|validity| elapsed >= validity) {
            return self.on_try_failed(cx);
        }
        if cx.counter.is_some() && cx.rules.token == TokenSource::Sequencer {
            self.ask(State::Sequencing, Op::Incr, 1 << SEQUENCER, cx);
            return None;
        }
        self.finish(Done::Acquired { token: self.token }, cx)
    }

    pub(super) fn on_token(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        match self.call.yes {
            0 => self.undo(AfterUndo::Return(Done::Failed), cx),
            _ => self.finish(Done::Acquired { token: self.call.token }, cx),
        }
    }

    #[inline]
    fn on_try_failed(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        let rules = cx.rules;
        // A call that returns a token never undoes itself.
        let is_fenced = cx.counter.is_some() && rules.token == TokenSource::Store;
        if self.call.unsynced && rules.sync_retries && !is_fenced {
            self.sync_retries += 1;
            let again = self.sync_retries <= rules.resends;
            return self.undo(if again { AfterUndo::BackOff } else { AfterUndo::Return(Done::Failed) }, cx);
        }
        if rules.on_acquire_error == OnError::Stop && self.call.no == 0 && self.call.failed() != 0 {
            return self.give_up(Done::Failed, cx);
        }
        if rules.clean_up == CleanUp::EachTry && (rules.fan_out != FanOut::Sequence || self.granted != 0) {
            return self.undo(AfterUndo::Wait, cx);
        }
        self.wait(cx)
    }

    fn undo(&mut self, next: AfterUndo, cx: &mut Context<impl Io>) -> Option<Done> {
        self.ask(State::Undoing(next), Op::Release(cx.rules.layout()), self.undo_targets(cx), cx);
        None
    }

    pub(super) fn after_undo(&mut self, next: AfterUndo, cx: &mut Context<impl Io>) -> Option<Done> {
        match next {
            AfterUndo::Wait => self.wait(cx),
            AfterUndo::BackOff => {
                self.state = State::BackingOff;
                let gap = resend_gap(self.sync_retries, cx.rules, &mut cx.io);
                cx.io.set_alarm(Some(cx.io.after(gap, cx.rules.tick)));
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

    fn give_up(&mut self, done: Done, cx: &mut Context<impl Io>) -> Option<Done> {
        match cx.rules.clean_up {
            CleanUp::LastTry => self.undo(AfterUndo::Return(done), cx),
            _ => self.finish(done, cx),
        }
    }

    #[inline]
    fn is_out_of_time(&self, cx: &Context<impl Io>) -> bool {
        self.gives_up_at.is_some_and(|deadline| cx.io.now() >= deadline)
    }

    #[inline]
    fn wait(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
        if self.is_out_of_time(cx) || cx.rules.tries.is_some_and(|most| self.tries >= most) {
            let in_error = self.call.yes | self.call.no == 0;
            return self.give_up(if in_error { Done::Failed } else { Done::GaveUp }, cx);
        }
        let gap = match cx.rules.retry {
            Retry::Every(gap) => Some(cx.io.draw(gap)),
            Retry::Notify if self.nudged => return self.try_once(cx),
            // No message follows an error, so the client must come back by itself.
            Retry::Notify if self.pttl_ms.is_none() && self.call.no == 0 => Some(AFTER_ERROR),
            // Asking again keeps the waiter's session, and so its place in the queue, alive.
            Retry::Notify if cx.rules.store == Store::Consensus => Some(cx.rules.renew_every),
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
    fn listen(&mut self, cx: &mut Context<impl Io>) -> Option<Done> {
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
    if cx.rules.fan_out != FanOut::Sequence || cx.rules.watchdog {
        return None;
    }
    let round = cx.rules.wait.unwrap_or(1500 * MS * Micros::from(cx.io.voter_count()));
    (round > 0).then_some(2 * round)
}
