//! Renews one key for the threads that hold it. It knows nothing of their jobs, and can outlive them.

use smallvec::SmallVec;

use super::call::Call;
use super::*;
use crate::redis::{Key, Layout, Op, Word};
use crate::scenario::{OnError, Renew, RenewTimer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holder {
    pub thread: u32,
    pub owner: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Renewal {
    Renewed,
    /// The key was gone or someone else's.
    Refused,
    /// No answer or an error. The watchdog tries again.
    Failed,
    /// No answer or an error, and the watchdog stops for good.
    GaveUp,
}

#[derive(Clone, Debug, Default)]
pub struct Watchdog {
    /// One entry for each hold, so a thread that re-entered is here twice.
    holders: SmallVec<[Holder; 1]>,
    renewing: Option<Holder>,
    call: Call,
    voters: Voters,
    /// On the library's clock: when the request that last set the TTL was sent, and the latest one.
    extended_at: Micros,
    sent_at: Micros,
    due: Micros,
}

impl Watchdog {
    pub fn holders(&self) -> &[Holder] {
        &self.holders
    }

    pub fn watch(
        &mut self,
        holder: Holder,
        voters: Voters,
        acquired_at: Micros,
        rules: &Rules,
        io: &mut impl Io,
    ) {
        (self.voters, self.extended_at) = (voters, acquired_at);
        self.holders.push(holder);
        if self.holders.len() == 1 {
            self.due = io.now();
            self.arm(rules.renew_every, rules, io);
        }
    }

    /// Forgets one hold. If the library renews while unlocking, a renewal that is under way runs on, resends and all.
    pub fn release(&mut self, holder: Holder, rules: &Rules, io: &mut impl Io) {
        let Some(index) = self.holders.iter().position(|&other| other == holder) else { return };
        self.holders.remove(index);
        match self.holders.is_empty() {
            true if rules.renews_while_unlocking => io.set_alarm(None),
            true => self.stop(io),
            false => {}
        }
    }

    pub fn stop(&mut self, io: &mut impl Io) {
        self.holders.clear();
        self.renewing = None;
        self.call.cancel(io);
        io.set_alarm(None);
    }

    fn arm(&mut self, gap: Micros, rules: &Rules, io: &mut impl Io) {
        if rules.timer != RenewTimer::Shared && !self.holders.is_empty() {
            self.due = match rules.timer {
                RenewTimer::FixedRate => (self.due + gap).max(io.now()),
                _ => io.after(gap, rules.tick),
            };
            io.set_alarm(Some(self.local_expiry(rules, io).map_or(self.due, |expiry| expiry.min(self.due))));
        }
    }

    pub fn is_renewing(&self) -> bool {
        self.renewing.is_some()
    }

    /// Sends a renewal. It returns an outcome only if the library does not even try.
    pub fn renew(
        &mut self,
        key: Key,
        batched: bool,
        rules: &Rules,
        io: &mut impl Io,
    ) -> Option<(Holder, Renewal)> {
        let holder = *self.holders.first()?;
        self.renewing = Some(holder);
        self.sent_at = clock(rules, io);
        match self.local_expiry(rules, io) {
            Some(expiry) if expiry == io.now() => {
                self.call.cancel(io);
                return self.conclude(Renewal::Refused, rules, io);
            }
            // The client gives the lock up at that time, even with this renewal unanswered.
            Some(expiry) => io.set_alarm(Some(expiry)),
            None => {}
        }
        let op = match (rules.renew, rules.layout()) {
            (Renew::Compare, layout) => Op::Renew(layout),
            (Renew::Recreate, layout) => Op::Recreate(layout),
            (Renew::Blind, _) | (Renew::Overwrite, Layout::Hash) => Op::Pexpire,
            (Renew::Overwrite, _) => Op::SetXx,
        };
        let request =
            Request { op, key, owner: holder.owner, ttl_ms: ttl_ms(rules.lease), ..Request::default() };
        self.call.start(request, self.voters, batched, rules.holder_timeout, rules, io);
        None
    }

    /// When the client reckons that the lease ends, if it keeps count. It is never in the past.
    fn local_expiry(&self, rules: &Rules, io: &impl Io) -> Option<Micros> {
        let lasts = if rules.quorum.is_some() { rules.validity() } else { rules.lease };
        let lasts = lasts.filter(|_| rules.stops_at_local_expiry)?;
        Some(io.now() + (self.extended_at + lasts - clock(rules, io)).max(0))
    }

    pub fn on_response(
        &mut self,
        response: &Response,
        rules: &Rules,
        io: &mut impl Io,
    ) -> Option<(Holder, Renewal)> {
        if self.call.on_response(response, rules, io) { self.on_call_over(rules, io) } else { None }
    }

    pub fn on_timeout(&mut self, rules: &Rules, io: &mut impl Io) -> Option<(Holder, Renewal)> {
        if self.call.on_timeout(rules, io) { self.on_call_over(rules, io) } else { None }
    }

    fn on_call_over(&mut self, rules: &Rules, io: &mut impl Io) -> Option<(Holder, Renewal)> {
        let needed = rules.needed(self.voters.count_ones());
        let outcome = match rules.on_renew_error {
            _ if self.call.yes.count_ones() >= needed => Renewal::Renewed,
            _ if self.call.is_refused(needed) => Renewal::Refused,
            OnError::Retry => Renewal::Failed,
            OnError::Stop => Renewal::GaveUp,
        };
        self.conclude(outcome, rules, io)
    }

    fn conclude(&mut self, outcome: Renewal, rules: &Rules, io: &mut impl Io) -> Option<(Holder, Renewal)> {
        let holder = self.renewing.take()?;
        match outcome {
            Renewal::Renewed => self.extended_at = self.sent_at,
            Renewal::Failed => {}
            _ if rules.timer == RenewTimer::PerKey => self.holders.clear(),
            _ => self.holders.retain(|other| *other != holder),
        }
        let retry = rules.renew_retry.filter(|_| outcome == Renewal::Failed);
        self.arm(retry.map_or(rules.renew_every, |retry| retry.min(rules.renew_every)), rules, io);
        Some((holder, outcome))
    }
}
