//! Renews one key for the threads that hold it. It knows nothing of their jobs, and can outlive them.

use smallvec::SmallVec;

use super::call::Call;
use super::*;
use crate::client::{Library, RenewTimer};
use crate::redis::{Key, Layout, Op, Word};
use crate::scenario::{OnError, Renew};
use crate::trace::Renewal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holder {
    pub thread: u32,
    pub owner: Word,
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
        library: &Library,
        io: &mut impl Io,
    ) {
        (self.voters, self.extended_at) = (voters, acquired_at);
        self.holders.push(holder);
        if self.holders.len() == 1 {
            self.due = io.now();
            self.arm(library.renew_every, library, io);
        }
    }

    /// Forgets one hold. If the library renews while unlocking, a renewal that is under way runs on, resends and all.
    pub fn release(&mut self, holder: Holder, library: &Library, io: &mut impl Io) {
        let Some(index) = self.holders.iter().position(|&other| other == holder) else { return };
        self.holders.remove(index);
        match self.holders.is_empty() {
            true if library.renews_while_unlocking => io.set_alarm(None),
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

    fn arm(&mut self, gap: Micros, library: &Library, io: &mut impl Io) {
        if library.timer != RenewTimer::Shared && !self.holders.is_empty() {
            self.due = match library.timer {
                RenewTimer::FixedRate => (self.due + gap).max(io.now()),
                _ => io.after(gap, library.tick),
            };
            io.set_alarm(Some(
                self.local_expiry(library, io).map_or(self.due, |expiry| expiry.min(self.due)),
            ));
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
        library: &Library,
        io: &mut impl Io,
    ) -> Option<(Holder, Renewal)> {
        let holder = *self.holders.first()?;
        self.renewing = Some(holder);
        self.sent_at = clock(library, io);
        match self.local_expiry(library, io) {
            Some(expiry) if expiry == io.now() => {
                self.call.cancel(io);
                return self.conclude(Renewal::Refused, library, io);
            }
            // The client gives the lock up at that time, even with this renewal unanswered.
            Some(expiry) => io.set_alarm(Some(expiry)),
            None => {}
        }
        let op = match (library.renew, library.layout()) {
            (Renew::Compare, layout) => Op::Renew(layout),
            (Renew::Recreate, layout) => Op::Recreate(layout),
            (Renew::Blind, _) | (Renew::Overwrite, Layout::Hash) => Op::Pexpire,
            (Renew::Overwrite, _) => Op::SetXx,
        };
        let request =
            Request { op, key, owner: holder.owner, ttl_ms: ttl_ms(library.lease), ..Request::default() };
        self.call.start(request, self.voters, batched, library.holder_timeout, library, io);
        None
    }

    /// When the client reckons that the lease ends, if it keeps count. It is never in the past.
    fn local_expiry(&self, library: &Library, io: &impl Io) -> Option<Micros> {
        let lasts = if library.quorum.is_some() { library.validity() } else { library.lease };
        let lasts = lasts.filter(|_| library.stops_at_local_expiry)?;
        Some(io.now() + (self.extended_at + lasts - clock(library, io)).max(0))
    }

    pub fn on_response(
        &mut self,
        response: &Response,
        library: &Library,
        io: &mut impl Io,
    ) -> Option<(Holder, Renewal)> {
        if self.call.on_response(response, library, io) { self.on_call_over(library, io) } else { None }
    }

    pub fn on_timeout(&mut self, library: &Library, io: &mut impl Io) -> Option<(Holder, Renewal)> {
        if self.call.on_timeout(library, io) { self.on_call_over(library, io) } else { None }
    }

    fn on_call_over(&mut self, library: &Library, io: &mut impl Io) -> Option<(Holder, Renewal)> {
        let needed = library.needed(self.voters.count_ones());
        let outcome = match library.on_renew_error {
            _ if self.call.yes.count_ones() >= needed => Renewal::Renewed,
            _ if self.call.is_refused(needed) => Renewal::Refused,
            OnError::Retry => Renewal::Failed,
            OnError::Stop => Renewal::GaveUp,
        };
        self.conclude(outcome, library, io)
    }

    fn conclude(
        &mut self,
        outcome: Renewal,
        library: &Library,
        io: &mut impl Io,
    ) -> Option<(Holder, Renewal)> {
        let holder = self.renewing.take()?;
        match outcome {
            Renewal::Renewed => self.extended_at = self.sent_at,
            Renewal::Failed => {}
            _ if library.timer == RenewTimer::PerKey => self.holders.clear(),
            _ => self.holders.retain(|other| *other != holder),
        }
        let retry = library.renew_retry.filter(|_| outcome == Renewal::Failed);
        self.arm(retry.map_or(library.renew_every, |retry| retry.min(library.renew_every)), library, io);
        Some((holder, outcome))
    }
}
