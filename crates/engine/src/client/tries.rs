//! The loop of a lock call: try, wait by polling or for the unlock message, and try again.
//! The protocol makes each try and judges its answers.

use super::context::{Context, Cue};
use super::io::{Clock, Deadline};
use super::transport::Tally;
use super::{Host, Voters};
use crate::redis::Op;
use crate::scenario::{MS, Micros, Retry};
use crate::trace::CallResult;

/// No unlock message follows an error, so the client comes back by itself after this long.
pub(super) const AFTER_ERROR: Micros = 100 * MS;

/// What the protocol must do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Try,
    /// The try's answers are in the tally.
    Judge,
    GiveUp(CallResult),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Trying,
    /// Releasing what a failed try took.
    Undoing,
    Subscribing,
    Sleeping,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tries {
    state: State,
    voters: Voters,
    deadline: Option<Deadline>,
    made: u64,
    failed_try: Tally,
    is_listening: bool,
    /// Whether a poll sleeps its whole gap and tries once more, though the wait ends meanwhile.
    overruns: bool,
}

impl Tries {
    /// Starts the wait, which the library measures on this clock.
    #[inline]
    pub fn begin(&mut self, voters: Voters, wait: Option<Micros>, clock: Clock, cx: &Context<impl Host>) {
        *self = Tries { voters, deadline: wait.map(|wait| cx.io.deadline(clock, wait)), ..Tries::default() };
    }

    pub fn is_sleeping(&self) -> bool {
        self.state == State::Sleeping
    }

    pub fn overrun(&mut self) {
        self.overruns = true;
    }

    #[inline]
    pub fn gives_up_at(&self, cx: &Context<impl Host>) -> Option<Micros> {
        self.deadline.map(|deadline| cx.io.now() + cx.io.time_left(deadline))
    }

    #[inline]
    pub fn is_out_of_time(&self, cx: &Context<impl Host>) -> bool {
        self.deadline.is_some_and(|deadline| cx.io.time_left(deadline) == 0)
    }

    #[inline]
    pub fn try_now(&mut self) -> Turn {
        self.state = State::Trying;
        self.made += 1;
        Turn::Try
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn resume(&mut self, cue: Cue, cx: &mut Context<impl Host>) -> Option<Turn> {
        match (self.state, cue) {
            (State::Trying, Cue::Answered) => Some(Turn::Judge),
            (State::Undoing, Cue::Answered) => self.sleep(cx),
            // The lock may have been freed before the subscription began.
            (State::Subscribing, Cue::Answered) => {
                cx.hold.alarm.cancel();
                Some(self.try_now())
            }
            (State::Subscribing, Cue::Alarm) => {
                cx.hold.call.cancel();
                Some(Turn::GiveUp(CallResult::GaveUp))
            }
            (State::Sleeping, Cue::Alarm | Cue::Woken) => Some(self.wake(cue, cx)),
            (State::Trying | State::Undoing, Cue::Alarm)
            | (State::Trying | State::Undoing | State::Subscribing, Cue::Woken)
            | (State::Sleeping, Cue::Answered)
            | (_, Cue::RenewalOver) => None,
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    fn wake(&mut self, cue: Cue, cx: &mut Context<impl Host>) -> Turn {
        cx.hold.alarm.cancel();
        if self.is_listening && cue == Cue::Alarm {
            cx.shared.waitrooms.room(cx.hold.key, self.voters).stop_sleeping(cx.hold.id);
        }
        if self.is_out_of_time(cx) && !self.overruns {
            Turn::GiveUp(CallResult::GaveUp)
        } else {
            self.try_now()
        }
    }

    /// The try failed.
    #[cfg_attr(for_speed, inline(always))]
    pub fn wait(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        self.failed_try = *cx.tally();
        if !self.failed_try.no.is_empty() {
            cx.hold.refused_at = Some(cx.io.now());
        }
        self.sleep(cx)
    }

    /// The try failed, and may have taken some of the servers.
    pub fn undo_and_wait(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        self.failed_try = *cx.tally();
        self.state = State::Undoing;
        cx.ask(Op::Release(cx.library().layout()), self.voters);
        None
    }

    #[inline]
    fn sleep(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        let library = cx.library();
        if self.is_out_of_time(cx) || library.tries.is_some_and(|most| self.made >= most) {
            let result = if self.failed_try.is_answered() { CallResult::GaveUp } else { CallResult::Failed };
            return Some(Turn::GiveUp(result));
        }
        let gap = match library.retry {
            Retry::Every(gap) => Some(cx.draw(gap)),
            Retry::Notify if self.failed_try.no.is_empty() => Some(AFTER_ERROR),
            Retry::Notify if !self.is_listening => return self.listen(cx),
            Retry::Notify => {
                if !cx.shared.waitrooms.room(cx.hold.key, self.voters).sleep(cx.hold.id) {
                    return Some(self.try_now());
                }
                self.failed_try.pttl_ms.map(until_expiry)
            }
        };
        self.state = State::Sleeping;
        cx.sleep(gap, self.gives_up_at(cx).filter(|_| !self.overruns));
        None
    }

    fn listen(&mut self, cx: &mut Context<impl Host>) -> Option<Turn> {
        self.is_listening = true;
        if !cx.shared.waitrooms.enter(cx.hold.key, self.voters) {
            return Some(self.try_now());
        }
        self.state = State::Subscribing;
        // On a server that it could take, the thread would only hear its own undoing.
        cx.ask(Op::Subscribe, self.voters.without(self.failed_try.yes));
        cx.set_alarm(self.gives_up_at(cx));
        None
    }

    /// The lock call returns, or is dropped.
    #[inline]
    pub fn end(&mut self, cx: &mut Context<impl Host>) {
        if !self.is_listening {
            return;
        }
        self.is_listening = false;
        if self.state == State::Sleeping {
            cx.shared.waitrooms.room(cx.hold.key, self.voters).stop_sleeping(cx.hold.id);
        }
        if cx.shared.waitrooms.leave(cx.hold.key, self.voters, cx.hold.id) {
            cx.unsubscribe(self.voters);
        }
    }
}

/// A key is alive with a PTTL of 0, and trying again at once would never let time pass. An operator can set
/// a TTL that no run reaches.
fn until_expiry(pttl_ms: i64) -> Micros {
    const BEYOND_ANY_RUN_MS: i64 = 2 * crate::scenario::time::LONGEST / MS;
    pttl_ms.clamp(1, BEYOND_ANY_RUN_MS) * MS
}
