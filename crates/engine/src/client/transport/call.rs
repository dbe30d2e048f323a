//! One request to a set of servers, with its timeout and resends, and the tally of their answers.

use smallvec::SmallVec;

use super::message::{Answer, Message};
use super::{Acks, Counting, Route};
use crate::client::io::Io;
use crate::client::{Caller, Host, Library, Timer, TimerName, Voter, Voters};
use crate::net::Loss;
use crate::redis::{Error, Layout, Op, Reply, Request};
use crate::scenario::Micros;
use crate::server::{Acknowledged, Envelope, OnSlotMove, Operation, RequestId, WAIT_TIMEOUT, WaitFor};
use crate::trace::{HoldId, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Part of a lock call.
    Locking,
    /// A check or a renewal.
    Holding,
    Unlocking,
}

/// What to ask, and whom.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub operation: Operation,
    pub to: Voters,
    pub purpose: Purpose,
    /// Whether it shares a script with the request before it.
    pub batched: bool,
}

/// What the servers have answered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub asked: Voters,
    pub yes: Voters,
    pub no: Voters,
    /// Whether the last round ended in silence.
    pub timed_out: bool,
    /// Whether a write ran and too few replicas acknowledged it.
    pub unsynced: bool,
    /// Whether an unlock left a hold count above zero.
    pub is_still_held: bool,
    /// The highest fencing token among the grants.
    pub token: i64,
    /// The shortest PTTL among the refusals that gave one.
    pub pttl_ms: Option<i64>,
}

impl Tally {
    /// Whether any server gave an answer that was no error.
    pub fn is_answered(&self) -> bool {
        !self.yes.with(self.no).is_empty()
    }

    /// True if `needed` servers agreed, and false if so many refused that they cannot.
    #[inline]
    pub fn verdict(&self, needed: u32) -> Option<bool> {
        let agreed = self.yes.count() >= needed;
        (agreed || self.asked.without(self.no).count() < needed).then_some(agreed)
    }

    /// Notes a reply that is no error, and returns whether it agrees.
    #[cfg_attr(for_speed, inline(always))]
    fn read(&mut self, request: &Request, reply: Reply) -> bool {
        match (request.op, reply) {
            (Op::Acquire(Layout::Permits), _) => reply == Reply::Int(1),
            (Op::Release(Layout::Permits) | Op::LeaveQueue, _) => true,
            (Op::Mode, _) => reply == Reply::Bulk(request.side()),
            (Op::Acquire(_), Reply::Int(pttl_ms) | Reply::Pair(pttl_ms, -1)) => {
                if pttl_ms >= 0 && self.pttl_ms.is_none_or(|shortest| pttl_ms < shortest) {
                    self.pttl_ms = Some(pttl_ms);
                }
                false
            }
            (Op::Acquire(_), Reply::Pair(_, token)) | (Op::Incr | Op::Pexpire, Reply::Int(token @ 1..)) => {
                self.token = self.token.max(token);
                true
            }
            (Op::Acquire(_), _) => true,
            (Op::Get, _) => matches!(reply, Reply::Bulk(value) if value.reads_as(request.owner)),
            (Op::Release(_), _) => {
                self.is_still_held |= reply == Reply::Int(0);
                reply != Reply::Nil
            }
            _ => !matches!(reply, Reply::Nil | Reply::Int(0)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    message: Message,
    purpose: Purpose,
    /// Where resends go, for a library that does not look for the primary again.
    pinned_to: Option<NodeId>,
    waiting: Voters,
    /// Those who get the request again in the next round.
    again: Voters,
    /// Between two rounds, the timer measures the gap.
    is_resting: bool,
    /// The request for the replica count has resends of its own.
    count_resends: u8,
    /// The next round repeats an unlock that no replica acknowledged, which begins with the count.
    counts_again: bool,
    routes: SmallVec<Route, 1>,
    pub timer: Timer,
    pub tally: Tally,
}

impl Call {
    /// `hold` is whom the command log names.
    pub fn new(caller: Caller, hold: HoldId) -> Self {
        let envelope = Envelope {
            operation: Operation::Redis(Request::default()),
            id: RequestId::default(),
            wait_for: WaitFor::Nobody,
            batched: false,
            latched: false,
            on_slot_move: OnSlotMove::Stays,
            durable: false,
            lenient: false,
            assumes_script: false,
            hold,
            sent_at: 0,
        };
        Call {
            message: Message { envelope, caller, voter: Voter::new(0), loss: Loss::Final },
            purpose: Purpose::Locking,
            pinned_to: None,
            waiting: Voters::NONE,
            again: Voters::NONE,
            is_resting: false,
            count_resends: 0,
            counts_again: false,
            routes: SmallVec::new(),
            timer: Timer::default(),
            tally: Tally::default(),
        }
    }

    pub fn is_under_way(&self) -> bool {
        self.is_resting || !self.waiting.is_empty()
    }

    /// An envelope like this call's, for a request that nobody waits for.
    pub fn aside(&self, request: Request) -> Envelope {
        Envelope {
            operation: Operation::Redis(request),
            ..Call::new(self.message.caller, self.message.envelope.hold).message.envelope
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    pub fn start(&mut self, order: Order, library: &Library, io: &mut Io<impl Host>) {
        let (policy, transport) = (&library.transport, &mut io.runtime.transport);
        let op = match order.operation {
            Operation::Redis(request) if request.may_write() && request.op != Op::Incr => Some(request.op),
            Operation::Redis(_) | Operation::Session(_) => None,
        };
        let writes_lock = op.is_some();
        self.message.envelope.operation = order.operation;
        self.message.envelope.id = transport.next_call();
        self.message.envelope.wait_for =
            if library.sync && writes_lock { transport.wait_for(policy.counting) } else { WaitFor::Nobody };
        self.message.envelope.batched = order.batched;
        self.message.envelope.latched = policy.latches_unlocks && matches!(op, Some(Op::Release(_)));
        self.message.envelope.on_slot_move = policy.on_slot_move;
        self.message.envelope.durable = policy.waits_for_disks;
        self.message.envelope.lenient = policy.unlocks_missing_key;
        self.message.envelope.assumes_script = false;
        self.purpose = order.purpose;
        self.pinned_to = (policy.pins_resends && writes_lock).then_some(transport.primary);
        self.again = Voters::NONE;
        self.is_resting = false;
        self.count_resends = 0;
        self.counts_again = false;
        self.tally = Tally { asked: order.to, ..Tally::default() };
        self.send(order.to, library, io);
    }

    #[inline]
    fn send(&mut self, to: Voters, library: &Library, io: &mut Io<impl Host>) {
        self.waiting = to;
        self.tally.timed_out = false;
        self.message.envelope.sent_at = io.now();
        self.message.loss = match self.timeout(library) {
            Some(timeout) => {
                self.ring_after(timeout, library, io);
                Loss::Final
            }
            None => Loss::Retransmitted,
        };
        self.routes.clear();
        let transport = &mut io.runtime.transport;
        let primary = self.pinned_to.unwrap_or(transport.primary);
        for voter in to.iter() {
            self.message.voter = voter;
            self.routes.push(transport.send(&self.message, primary, io.host));
        }
    }

    #[cfg_attr(for_speed, inline(always))]
    fn timeout(&self, library: &Library) -> Option<Micros> {
        let timeout = match self.purpose {
            Purpose::Locking => library.timeout?,
            Purpose::Holding | Purpose::Unlocking => library.transport.holder_timeout?,
        };
        Some(match self.message.envelope.wait_for {
            WaitFor::Nobody | WaitFor::Uncounted => timeout,
            WaitFor::Replicas(_) | WaitFor::Connected => timeout + WAIT_TIMEOUT,
        })
    }

    pub fn restart_timeout(&mut self, request: RequestId, library: &Library, io: &mut Io<impl Host>) {
        if let Some(timeout) = self.timeout(library).filter(|_| self.awaits(request)) {
            self.ring_after(timeout, library, io);
        }
    }

    pub fn time_out_now(&mut self, request: RequestId, library: &Library, io: &mut Io<impl Host>) {
        if self.awaits(request) {
            self.ring_after(0, library, io);
        }
    }

    fn awaits(&self, request: RequestId) -> bool {
        request == self.message.envelope.id && !self.waiting.is_empty()
    }

    #[cfg_attr(for_speed, inline(always))]
    fn ring_after(&mut self, gap: Micros, library: &Library, io: &mut Io<impl Host>) {
        let due = io.after(gap, library.transport.tick);
        io.set(&mut self.timer, TimerName::Timeout(self.message.caller), due);
    }

    /// Late replies to this call are ignored from now on.
    pub fn cancel(&mut self) {
        self.waiting = Voters::NONE;
        self.is_resting = false;
        self.timer.cancel();
    }

    /// Returns whether the call is over.
    #[cfg_attr(for_speed, inline(always))]
    pub fn on_answer(&mut self, answer: &Answer, library: &Library, io: &mut Io<impl Host>) -> bool {
        let Answer { voter, ref response, .. } = *answer;
        if response.id != self.message.envelope.id || !self.waiting.contains(voter) {
            return false;
        }
        self.waiting.remove(voter);
        if let Some(count) = response.acknowledged.filter(|_| self.message.counts_replicas()) {
            self.on_counted(count.wanted, library, io);
            return false;
        }
        if matches!(response.reply, Reply::Error(Error::NoScript)) {
            self.on_unknown_script(library, io);
            return false;
        }
        let policy = &library.transport;
        if response.acknowledged.is_some_and(|acknowledged| is_too_few(acknowledged, policy.acks)) {
            self.tally.unsynced = true;
            // A semaphore's release is never tried again.
            if self.purpose == Purpose::Unlocking && policy.retries_unsynced && library.permits.is_none() {
                self.again.insert(voter);
                self.counts_again = true;
            }
        } else {
            self.count(voter, response.reply, library);
        }
        if policy.first_majority_decides && self.is_decided(library) {
            self.cancel();
            return true;
        }
        self.waiting.is_empty() && self.end_round(library, io)
    }

    /// It loads the script and tries again, which is not one of its resends.
    #[cold]
    fn on_unknown_script(&mut self, library: &Library, io: &mut Io<impl Host>) {
        self.message.envelope.assumes_script = false;
        self.send(self.tally.asked, library, io);
    }

    /// The write follows the count.
    #[cold]
    fn on_counted(&mut self, replicas: u8, library: &Library, io: &mut Io<impl Host>) {
        self.message.envelope.wait_for = WaitFor::Replicas(replicas);
        self.count_resends = 0;
        self.send(self.tally.asked, library, io);
    }

    #[cfg_attr(for_speed, inline(always))]
    fn count(&mut self, voter: Voter, reply: Reply, library: &Library) {
        if let Reply::Error(error) = reply {
            if library.transport.resends(error, self.message.envelope.id.resend == 0) {
                self.again.insert(voter);
            }
            return;
        }
        let Operation::Redis(request) = &self.message.envelope.operation else { return };
        let agrees = self.tally.read(request, reply);
        if agrees { self.tally.yes.insert(voter) } else { self.tally.no.insert(voter) }
    }

    fn is_decided(&self, library: &Library) -> bool {
        let needed = library.needed(self.tally.asked.count());
        self.tally.yes.count() >= needed || self.tally.yes.with(self.waiting).count() < needed
    }

    /// Returns whether the call is over.
    pub fn on_timeout(&mut self, library: &Library, io: &mut Io<impl Host>) -> bool {
        if self.is_resting {
            self.is_resting = false;
            self.resend(library, io);
            return false;
        }
        let request = self.message.envelope.id;
        let give_up = |&route: &Route| io.runtime.transport.give_up(route, request, io.host);
        self.routes = self.routes.iter().filter_map(give_up).collect();
        if !self.routes.is_empty() {
            self.restart_timeout(request, library, io);
            return false;
        }
        let changes_count = matches!(
            self.message.envelope.operation,
            Operation::Redis(Request { op: Op::Acquire(_) | Op::Release(_), .. })
        );
        let is_synced = self.message.envelope.wait_for != WaitFor::Nobody;
        if !changes_count || is_synced || library.transport.resends_unsynced_writes {
            self.again = self.again.with(self.waiting);
        }
        self.message.envelope.assumes_script |=
            library.transport.caches_scripts && is_synced && !self.message.counts_replicas();
        self.waiting = Voters::NONE;
        self.tally.timed_out = true;
        self.end_round(library, io)
    }

    /// How often the request in hand has been sent again.
    #[inline]
    fn resent(&self) -> u8 {
        if self.message.counts_replicas() { self.count_resends } else { self.message.envelope.id.resend }
    }

    /// A resend waits for as many replicas as the first try, if the client had counted them by then.
    fn resend(&mut self, library: &Library, io: &mut Io<impl Host>) {
        if self.message.counts_replicas() {
            self.count_resends += 1;
        } else {
            self.message.envelope.id.resend += 1;
        }
        let (wait_for, transport) = (&mut self.message.envelope.wait_for, &io.runtime.transport);
        if std::mem::take(&mut self.counts_again) {
            *wait_for = transport.wait_for(library.transport.counting);
        } else if *wait_for == WaitFor::Connected {
            *wait_for = transport.wait_for(Counting::Never);
        }
        let to = std::mem::take(&mut self.again);
        self.send(to, library, io);
    }

    /// Returns whether the call is over.
    #[cfg_attr(for_speed, inline(always))]
    fn end_round(&mut self, library: &Library, io: &mut Io<impl Host>) -> bool {
        let is_over = self.again.is_empty() || self.resent() >= library.resends;
        if is_over {
            self.timer.cancel();
        } else {
            self.prepare_resend(library, io);
        }
        is_over
    }

    #[cold]
    fn prepare_resend(&mut self, library: &Library, io: &mut Io<impl Host>) {
        if self.tally.timed_out && !library.transport.rests_after_timeout {
            return self.resend(library, io);
        }
        self.message.envelope.latched &= !self.tally.unsynced || library.transport.retry_keeps_latch;
        // The gaps after an unacknowledged write begin one doubling further on.
        let gap = self.resend_gap(u32::from(self.resent()) + u32::from(self.tally.unsynced), library, io);
        self.is_resting = true;
        self.ring_after(gap, library, io);
    }

    pub fn resend_gap(&self, earlier_gaps: u32, library: &Library, io: &mut Io<impl Host>) -> Micros {
        let backoff = library.transport.resend_gap;
        backoff.gap(io.draw(self.message.caller, backoff.first), earlier_gaps)
    }
}

fn is_too_few(acknowledged: Acknowledged, needs: Acks) -> bool {
    match needs {
        Acks::Ignored => false,
        Acks::One => acknowledged.is_short() && acknowledged.got == 0,
        Acks::All => acknowledged.is_short(),
    }
}
