//! Redisson's `RedissonLock`: a hash from thread to hold count, an unlock message to wait for, and `WAIT`
//! after each write. With a token it is `RedissonFencedLock`.

pub(super) mod fair;
pub(super) mod read_write;
mod renewal;
pub(super) mod semaphore;
pub(super) mod versions;

pub(in crate::client) use fair::FairLock;
pub(in crate::client) use renewal::RenewalScheduler;
pub(super) use renewal::{cancel as cancel_renewal, is_scheduled as is_renewed};

use super::{Keys, Protocol, Row};
use crate::client::context::{Context, Cue};
use crate::client::io::Clock;
use crate::client::release::Releasing;
use crate::client::tries::{Tries, Turn};
use crate::client::{Backend, Host, Voters};
use crate::redis::{Op, Request};
use crate::scenario::Micros;
use crate::server::Operation;
use crate::trace::CallResult;

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &[
        "3.10.3", "3.12.5", "3.13.6", "3.16.1", "3.16.8", "3.17.7", "3.20.0", "3.23.5", "3.27.2", "3.45.1",
        "3.51.0", "3.52.0", "4.7.0", "4.9.0",
    ],
    library: versions::library,
    protocol: |_| RedissonLock::default().into(),
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Trying,
    /// Unlocking after an acquire that no replica acknowledged.
    Undoing,
    /// Between that and the next acquire, however little of the wait is left.
    BackingOff,
    Unlocking,
}

#[derive(Clone, Debug, Default)]
pub(in crate::client) struct RedissonLock {
    state: State,
    /// The servers of the call under way. A MultiLock has one lock on each.
    voters: Voters,
    lease: Option<Micros>,
    tries: Tries,
    unsynced_tries: u8,
    releasing: Releasing,
}

impl RedissonLock {
    /// `tryLock(wait, lease)`, or with no `wait`, `lock()`.
    pub(super) fn try_lock(
        &mut self,
        voters: Voters,
        wait: Option<Micros>,
        lease: Option<Micros>,
        cx: &mut Context<impl Host>,
    ) -> Option<CallResult> {
        self.voters = voters;
        self.lease = lease;
        self.unsynced_tries = 0;
        self.tries.begin(voters, wait, Clock::Wall, cx);
        let turn = self.tries.try_now();
        self.take(turn, cx)
    }

    pub(super) fn unlock_on(&mut self, voters: Voters, cx: &mut Context<impl Host>) {
        self.state = State::Unlocking;
        self.voters = voters;
        self.releasing.start(voters, cx);
    }

    fn verdict(&self, cx: &Context<impl Host>) -> Option<bool> {
        cx.tally().verdict(cx.library().needed(self.voters.count()))
    }

    fn take(&mut self, turn: Turn, cx: &mut Context<impl Host>) -> Option<CallResult> {
        let result = match turn {
            Turn::Try => {
                self.state = State::Trying;
                let (counter, ttl_ms) = (cx.counter(), Request::ttl_ms(self.lease));
                let acquire = Request { counter, ttl_ms, ..cx.request(Op::Acquire(cx.library().layout())) };
                cx.send(Operation::Redis(acquire), self.voters);
                return None;
            }
            Turn::Judge if self.verdict(cx) == Some(true) => {
                renewal::schedule(self.voters, cx);
                CallResult::Acquired { token: cx.tally().token }
            }
            Turn::Judge => {
                let turn = self.on_refused(cx)?;
                return self.take(turn, cx);
            }
            Turn::GiveUp(result) => result,
        };
        self.tries.end(cx);
        Some(result)
    }

    fn on_refused(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        let library = cx.library();
        let undoes = library.transport.retries_unsynced || library.version == Some(versions::UNDOES_UNSYNCED);
        // A call that returns a token never undoes itself.
        if cx.tally().unsynced && undoes && cx.counter().is_none() {
            self.state = State::Undoing;
            self.unsynced_tries += 1;
            cx.ask(Op::Release(library.layout()), self.voters);
            None
        } else if cx.tally().no.is_empty() {
            Some(Turn::GiveUp(CallResult::Failed))
        } else if self.voters.count() > 1 {
            self.tries.undo_and_wait(cx)
        } else {
            self.tries.wait(cx)
        }
    }

    fn back_off(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        let library = cx.library();
        if !library.transport.retries_unsynced || self.unsynced_tries > library.resends {
            return Some(Turn::GiveUp(CallResult::Failed));
        }
        self.state = State::BackingOff;
        let gap = cx.hold.call.resend_gap(self.unsynced_tries.into(), library, &mut cx.io);
        cx.set_alarm(Some(cx.io.after(gap, library.transport.tick)));
        None
    }
}

impl Protocol for RedissonLock {
    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.try_lock(cx.all_voters(), cx.library().wait, cx.library().lease, cx)
    }

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        let turn = match self.state {
            State::Trying => self.tries.resume(cue, cx),
            State::Undoing if cue == Cue::Answered => self.back_off(cx),
            State::BackingOff if cue == Cue::Alarm => Some(self.tries.try_now()),
            State::Undoing | State::BackingOff | State::Unlocking => None,
        };
        self.take(turn?, cx)
    }

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        self.unlock_on(cx.all_voters(), cx);
        None
    }

    /// The watchdog runs until the unlock returns.
    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        if cue != Cue::Answered || !self.releasing.on_answered(cx) {
            return None;
        }
        self.state = State::Trying;
        renewal::cancel_after_unlock(self.voters, cx);
        Some(CallResult::Unlocked { was_ours: self.verdict(cx) })
    }

    fn abandon<H: Host>(&mut self, cx: &mut Context<H>) {
        if std::mem::take(&mut self.state) == State::Unlocking {
            renewal::cancel(self.voters, cx);
        }
        self.tries.end(cx);
    }

    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        renewal::cancel(cx.all_voters(), cx);
    }

    fn is_watched<H: Host>(&self, cx: &Context<H>) -> bool {
        renewal::is_scheduled(cx.all_voters(), cx)
    }
}
