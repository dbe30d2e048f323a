//! One request to a set of servers, with its timeout and resends, and the tally of their answers.

use super::*;
use crate::client::{FanOut, Library};
use crate::redis::{Error, Op};
use crate::server::WAIT_TIMEOUT;

#[derive(Clone, Debug, Default)]
pub(super) struct Call {
    message: Message,
    pub asked: Voters,
    waiting: Voters,
    /// Those who get the request again in the next round.
    again: Voters,
    resent: u8,
    timeout: Option<Micros>,
    /// Between rounds, the timeout measures the gap.
    resting: bool,
    /// Whether the last round ended in silence.
    pub timed_out: bool,
    pub yes: Voters,
    pub no: Voters,
    /// Whether a write ran and too few replicas acknowledged it.
    pub unsynced: bool,
    /// Whether such a write is sent again.
    pub resends_unsynced: bool,
    /// The highest fencing token among the grants.
    pub token: i64,
    /// The shortest PTTL among the refusals that gave one.
    pub pttl_ms: Option<i64>,
}

impl Call {
    #[inline]
    pub fn start(
        &mut self,
        request: Request,
        to: Voters,
        batched: bool,
        timeout: Option<Micros>,
        library: &Library,
        io: &mut impl Io,
    ) {
        let sync = library.sync && request.may_write() && !matches!(request.op, Op::Incr);
        let (view, pinned) = (io.view(), library.pins_resends && request.may_write());
        let message = Message { call: self.message.call.next_call(), request, sync, batched, view, pinned };
        *self = Call { message, asked: to, timeout, ..Call::default() };
        self.send(to, library, io);
    }

    #[inline]
    fn send(&mut self, to: Voters, library: &Library, io: &mut impl Io) {
        (self.waiting, self.timed_out) = (to, false);
        let allowance = if self.message.sync { WAIT_TIMEOUT } else { 0 };
        io.set_timeout(self.timeout.map(|timeout| io.after(timeout + allowance, library.tick)));
        for voter in members(to) {
            io.send(voter, self.message);
        }
    }

    /// Late replies to this call are ignored from now on.
    pub fn cancel(&mut self, io: &mut impl Io) {
        (self.waiting, self.resting) = (0, false);
        io.set_timeout(None);
    }

    /// Those who neither agreed nor refused.
    pub fn failed(&self) -> Voters {
        self.asked & !self.yes & !self.no
    }

    /// Whether so many refused that `needed` can no longer agree.
    pub fn is_refused(&self, needed: u32) -> bool {
        (self.asked & !self.no).count_ones() < needed
    }

    /// Returns whether the call is over.
    #[inline]
    pub fn on_response(&mut self, response: &Response, library: &Library, io: &mut impl Io) -> bool {
        let voter = 1 << response.voter;
        if response.call != self.message.call || self.waiting & voter == 0 {
            return false;
        }
        self.waiting &= !voter;
        let too_few = response.acks == Acks::None || (response.acks == Acks::Some && library.sync_needs_all);
        if too_few && library.sync_is_checked {
            self.unsynced = true;
            self.again |= if self.resends_unsynced { voter } else { 0 };
        } else {
            self.tally(voter, response.reply);
        }
        if library.fan_out == FanOut::Race {
            let needed = library.needed(self.asked.count_ones());
            if self.yes.count_ones() >= needed || (self.yes | self.waiting).count_ones() < needed {
                self.cancel(io);
                return true;
            }
        }
        self.waiting == 0 && self.end_round(library, io)
    }

    #[inline(always)]
    fn tally(&mut self, voter: Voters, reply: Reply) {
        let request = &self.message.request;
        let agreed = match (request.op, reply) {
            (_, Reply::Error(Error::Refused | Error::TryAgain | Error::ClusterDown | Error::ReadOnly)) => {
                self.again |= voter;
                return;
            }
            (_, Reply::Error(_)) => return,
            (Op::Acquire(_), Reply::Int(pttl_ms) | Reply::Pair(pttl_ms, -1)) => {
                self.pttl_ms = self.pttl_ms.into_iter().chain((pttl_ms >= 0).then_some(pttl_ms)).min();
                false
            }
            (Op::Acquire(_), Reply::Pair(_, token)) | (Op::Incr | Op::Pexpire, Reply::Int(token @ 1..)) => {
                self.token = self.token.max(token);
                true
            }
            (Op::Acquire(_), _) => true,
            (Op::Get, _) => reply == Reply::Bulk(crate::redis::Atom::Word(request.owner)),
            (Op::Release(_), _) => !matches!(reply, Reply::Nil),
            _ => !matches!(reply, Reply::Nil | Reply::Int(0)),
        };
        *(if agreed { &mut self.yes } else { &mut self.no }) |= voter;
    }

    /// Returns whether the call is over.
    pub fn on_timeout(&mut self, library: &Library, io: &mut impl Io) -> bool {
        if std::mem::take(&mut self.resting) {
            self.message.call = self.message.call.next_round();
            let to = std::mem::take(&mut self.again);
            self.send(to, library, io);
            return false;
        }
        let changes_count = matches!(self.message.request.op, Op::Acquire(_) | Op::Release(_));
        if !changes_count || self.message.sync || library.resends_unsynced_writes {
            self.again |= self.waiting;
        }
        (self.waiting, self.timed_out) = (0, true);
        self.end_round(library, io)
    }

    #[inline]
    fn end_round(&mut self, library: &Library, io: &mut impl Io) -> bool {
        if self.again == 0 || self.resent >= library.resends {
            io.set_timeout(None);
            return true;
        }
        // The gaps after an unacknowledged write begin one doubling further on.
        let gap = resend_gap(self.resent + u8::from(self.unsynced), library, io);
        (self.resent, self.resting) = (self.resent + 1, true);
        io.set_timeout(Some(io.after(gap, library.tick)));
        false
    }
}
