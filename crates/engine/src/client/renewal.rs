//! Renewing a lease. A watchdog knows nothing of jobs, and can outlive the one that started it.

use smallvec::SmallVec;

use super::io::{Clock, Io};
use super::protocol::Extension;
use super::transport::{Call, Order, Purpose};
use super::{Caller, Host, Library, Timer, TimerName, Voters};
use crate::redis::{Key, Layout, Op, Request, Word};
use crate::scenario::{Micros, OnError, Renew};
use crate::server::Operation;
use crate::trace::{HoldId, Renewal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Holder {
    pub hold: HoldId,
    pub owner: Word,
}

/// How a renewal went, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Report {
    pub holder: Holder,
    pub renewal: Renewal,
}

/// Sends one renewal at a time, and judges its answers.
#[derive(Clone, Debug)]
pub(super) struct Renewer {
    key: Key,
    renewing: Option<Holder>,
    pub call: Call,
}

impl Renewer {
    pub fn new(caller: Caller, hold: HoldId, key: Key) -> Self {
        Renewer { key, renewing: None, call: Call::new(caller, hold) }
    }

    pub fn is_busy(&self) -> bool {
        self.renewing.is_some()
    }

    pub fn send(
        &mut self,
        holder: Holder,
        to: Voters,
        batched: bool,
        library: &Library,
        io: &mut Io<impl Host>,
    ) {
        self.renewing = Some(holder);
        let operation = Operation::Redis(Request {
            op: renewal_op(library),
            key: self.key,
            owner: holder.owner,
            ttl_ms: Request::ttl_ms(library.lease),
            ..Request::default()
        });
        self.call.start(Order { operation, to, purpose: Purpose::Holding, batched }, library, io);
    }

    /// The call is over.
    pub fn judge(&mut self, library: &Library) -> Option<Report> {
        let tally = &self.call.tally;
        let renewal = match (tally.verdict(library.needed(tally.asked.count())), library.on_renew_error) {
            (Some(true), _) => Renewal::Renewed,
            (Some(false), _) => Renewal::Refused,
            (None, OnError::Retry) => Renewal::Failed,
            (None, OnError::Stop) => Renewal::GaveUp,
        };
        Some(Report { holder: self.renewing.take()?, renewal })
    }

    pub fn cancel(&mut self) {
        self.renewing = None;
        self.call.cancel();
    }
}

fn renewal_op(library: &Library) -> Op {
    match (library.renew, library.layout()) {
        (Renew::Compare, layout) => Op::Renew(layout),
        (Renew::Recreate, layout) => Op::Recreate(layout),
        (Renew::Overwrite, Layout::String | Layout::OwnedString) => Op::SetXx,
        (Renew::Blind | Renew::Overwrite, _) => Op::Pexpire,
    }
}

/// When a [`Watchdog`] renews.
#[derive(Clone, Copy, Debug)]
pub(super) enum Schedule {
    Periodic(Periodic),
    Extension(Extension),
}

/// Once in each `renew_every`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Periodic {
    /// Whether the period runs from one renewal's start to the next, and not from its reply.
    pub has_fixed_rate: bool,
    pub own_expiry: Option<OwnExpiry>,
}

/// The client's own reckoning of the lease. When that is over, it gives the lock up.
#[derive(Clone, Copy, Debug)]
pub(super) struct OwnExpiry {
    pub clock: Clock,
    pub lasts: Micros,
    /// On that clock, when the request that last set the TTL was sent.
    pub since: Micros,
}

impl Periodic {
    /// In the run's time, and never in the past.
    fn expires_at(&self, io: &Io<impl Host>) -> Option<Micros> {
        let OwnExpiry { clock, lasts, since } = self.own_expiry?;
        Some(io.now() + (since + lasts - io.read(clock)).max(0))
    }
}

/// Renews for one thread.
#[derive(Clone, Debug)]
pub(super) struct Watchdog<'p> {
    caller: Caller,
    pub library: &'p Library,
    schedule: Schedule,
    /// One for each lock that is not unlocked. Their owners differ if the thread has locked again under a new one.
    holders: SmallVec<Holder, 1>,
    /// The position of the one whose turn it is. Each period renews every owner once.
    turn: usize,
    due: Micros,
    /// On the schedule's clock.
    sent_at: Micros,
    /// Whether the store refused the last renewal.
    pub was_refused: bool,
    pub renewer: Renewer,
    pub alarm: Timer,
}

impl<'p> Watchdog<'p> {
    pub fn new(hold: HoldId, key: Key, library: &'p Library) -> Self {
        let caller = Caller::Watchdog(hold);
        Watchdog {
            caller,
            library,
            schedule: Schedule::Periodic(Periodic::default()),
            holders: SmallVec::new(),
            turn: 0,
            due: 0,
            sent_at: 0,
            was_refused: false,
            renewer: Renewer::new(caller, hold, key),
            alarm: Timer::default(),
        }
    }

    /// Whom it renews for next.
    pub fn holder(&self) -> Option<Holder> {
        self.holders.get(self.turn).or(self.holders.first()).copied()
    }

    pub fn watches(&self, holder: Holder) -> bool {
        self.holders.contains(&holder)
    }

    pub fn is_renewing(&self) -> bool {
        let is_between_tries =
            matches!(self.schedule, Schedule::Extension(extension) if extension.is_retrying());
        self.renewer.is_busy() || (is_between_tries && !self.holders.is_empty())
    }

    pub fn watch(
        &mut self,
        holder: Holder,
        schedule: Schedule,
        library: &'p Library,
        io: &mut Io<impl Host>,
    ) {
        self.library = library;
        self.schedule = schedule;
        self.was_refused = false;
        self.holders.push(holder);
        if self.holders.len() == 1 {
            self.due = io.now();
            self.arm(library.renew_every, io);
        }
    }

    pub fn unwatch(&mut self, holder: Holder) {
        if let Some(position) = self.holders.iter().position(|&other| other == holder) {
            self.holders.remove(position);
        }
        if self.holders.is_empty() {
            self.renewer.cancel();
            self.alarm.cancel();
        }
    }

    fn arm(&mut self, gap: Micros, io: &mut Io<impl Host>) {
        if self.holders.is_empty() {
            return self.alarm.cancel();
        }
        let rings_at = match &mut self.schedule {
            Schedule::Periodic(periodic) => {
                self.due =
                    if periodic.has_fixed_rate { (self.due + gap).max(io.now()) } else { io.now() + gap };
                periodic.expires_at(io).map_or(self.due, |expiry| expiry.min(self.due))
            }
            Schedule::Extension(extension) => extension.next_try_at(self.caller, self.library, io),
        };
        io.set(&mut self.alarm, TimerName::Alarm(self.caller), rings_at);
    }

    /// It reports at once only if the library does not even try.
    pub fn on_alarm(&mut self, io: &mut Io<impl Host>) -> Option<Report> {
        let holder = self.holder()?;
        let has_expired = match &mut self.schedule {
            Schedule::Periodic(periodic) => {
                let expires_at = periodic.expires_at(io);
                if let Some(own) = periodic.own_expiry {
                    self.sent_at = io.read(own.clock);
                }
                // The client gives the lock up then, even with this renewal unanswered.
                if let Some(expires_at) = expires_at.filter(|&expires_at| expires_at > io.now()) {
                    io.set(&mut self.alarm, TimerName::Alarm(self.caller), expires_at);
                }
                expires_at == Some(io.now())
            }
            Schedule::Extension(extension) => !extension.begin_try(self.library, io),
        };
        if has_expired {
            self.renewer.cancel();
            return Some(self.conclude(Report { holder, renewal: Renewal::Refused }, io));
        }
        self.renewer.send(holder, io.runtime.voters, false, self.library, io);
        None
    }

    pub fn on_call_over(&mut self, io: &mut Io<impl Host>) -> Option<Report> {
        let report = self.renewer.judge(self.library)?;
        self.was_refused = report.renewal == Renewal::Refused;
        let tries_again = match &mut self.schedule {
            Schedule::Periodic(periodic) => {
                if let (Renewal::Renewed, Some(own)) = (report.renewal, &mut periodic.own_expiry) {
                    own.since = self.sent_at;
                }
                false
            }
            Schedule::Extension(extension) => extension.tries_again(report.renewal, self.library),
        };
        if tries_again {
            self.arm(0, io);
            // A refusal is news only when it is final.
            return Some(report).filter(|report| report.renewal == Renewal::Failed);
        }
        Some(self.conclude(report, io))
    }

    fn conclude(&mut self, report: Report, io: &mut Io<impl Host>) -> Report {
        let next_turn = self.holders.iter().skip(self.turn + 1).copied().find(|&next| next != report.holder);
        let gap = if next_turn.is_some() { 0 } else { self.library.renew_every };
        if matches!(report.renewal, Renewal::Refused | Renewal::GaveUp) {
            self.holders.retain(|other| *other != report.holder);
        }
        self.turn = self.holders.iter().position(|&holder| Some(holder) == next_turn).unwrap_or(0);
        self.arm(gap, io);
        report
    }
}
