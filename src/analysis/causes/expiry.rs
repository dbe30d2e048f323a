//! Why a key expired under its holder.

use super::{Acting, Logged, Why};
use crate::analysis::{Incident, Run};
use crate::client::Backend;
use crate::redis::{Key, Layout, Reply};
use crate::scenario::{FaultKind, MS, Micros, Recipe};
use crate::server::WAIT_TIMEOUT;
use crate::trace::{ChangedBy, HoldEvent, HoldId, NodeId, Party, Renewal};

/// The setting of a key's TTL.
#[derive(Clone, Copy)]
pub(in crate::analysis) struct Extension {
    pub at: Micros,
    pub until: Micros,
    by: ChangedBy,
}

impl Run {
    /// The last one on a node before a time.
    pub(in crate::analysis) fn last_extension(
        &self,
        key: Key,
        node: NodeId,
        before: Micros,
    ) -> Option<Extension> {
        let changes = self.findings.history.key_changes_until(key, node, before - 1);
        let change = changes.iter().rfind(|change| change.by != ChangedBy::ClockJump)?;
        Some(Extension { at: change.at, until: change.lock?.expires?, by: change.by })
    }

    pub(super) fn why_expired(&self, hold: HoldId, node: NodeId, at: Micros) -> Why {
        let Some(holder) = self.acting_at(hold, at) else { return Why::LateGrant };
        if let (Backend::Database, Some(idle)) = (self.plan.servers.backend, self.plan.data.idle_timeout) {
            return Why::ConnectionIdle { idle };
        }
        let unknown = Extension { at: 0, until: at, by: ChangedBy::Store };
        let extension = self.last_extension(self.plan.holds[hold].key, node, at).unwrap_or(unknown);
        let library = holder.library;
        let ttl = extension.until - extension.at;
        let lease = library.lease.unwrap_or(ttl);
        match extension.by {
            ChangedBy::Operator => return Why::Operator,
            ChangedBy::Hold(other) if other != hold && self.renews_for_less(other, extension.at, lease) => {
                return Why::ShortenedBy(other);
            }
            _ => {}
        }

        let renewal_due = extension.at.max(holder.stretch.from) + library.renew_every;
        let defect = self.defect_of_watchdog(holder, extension, at);
        let halt = if library.watchdog {
            self.halt_of_watchdog(hold, renewal_due, at.max(extension.until))
        } else {
            self.halt_of_work(holder, lease, at)
        };
        if let (Some(&incident), None) = (halt, defect) {
            return Why::Halted { incident, lease_left: (at - incident.from).min(lease) };
        }
        // Only an etcd leader that wakes up replaced ends a session early.
        if at < extension.until && self.plan.servers.is_consensus() {
            return if library.watchdog { Why::OutageOutlastedLease } else { Why::NotRenewed { lease } };
        }
        if at < extension.until || self.runs_ahead(node, at) {
            return Why::ClockJumped { node };
        }
        if let Some(why) = defect.or_else(|| self.why_left_behind(holder, at)) {
            return why;
        }
        if !library.watchdog && self.waits_for_itself(holder, at) {
            Why::WaitedForItself
        } else if !library.watchdog {
            Why::NotRenewed { lease }
        } else if renewal_due + MS >= at && library.renew_every + 2 * self.plan.latency.high + MS < ttl {
            Why::WatchdogBeganLate { by: holder.stretch.from - extension.at }
        } else if renewal_due + MS >= at {
            Why::RenewalTooLate
        } else {
            self.why_no_renewal_landed(holder, node, extension, at)
        }
    }

    /// Whether the holder is in a second lock call that its own key has turned away.
    fn waits_for_itself(&self, holder: Acting, at: Micros) -> bool {
        let history = &self.findings.history.holds[holder.hold];
        let Some((called_at, HoldEvent::LockCalled { .. })) = history.latest_call(at) else { return false };
        let is_nested = history.held_since(at).is_some_and(|since| since <= called_at);
        if matches!(history.latest_call(at), Some((_, HoldEvent::LockCalled { owner, .. })) if owner.is_writer())
        {
            return is_nested && !holder.call.owner.is_writer();
        }
        let refusal = if holder.library.recipe == Recipe::SetnxExpire { Reply::Int(0) } else { Reply::Nil };
        let is_refusal = |logged: Logged| logged.sent_at >= called_at && logged.reply_by(at) == Some(refusal);
        let is_reentrant = holder.library.layout() != Layout::String;
        is_nested && !is_reentrant && self.requests_of(holder.hold).any(is_refusal)
    }

    fn renews_for_less(&self, hold: HoldId, at: Micros, lease: Micros) -> bool {
        self.acting_at(hold, at).and_then(|other| other.library.lease).is_some_and(|theirs| theirs < lease)
    }

    /// What had put the watchdog out of action for good before the key expired.
    fn defect_of_watchdog(&self, holder: Acting, extension: Extension, at: Micros) -> Option<Why> {
        let library = holder.library;
        let history = &self.findings.history.holds[holder.hold];
        if !library.watchdog {
            return None;
        }
        let granted_at = history.grants_within(holder.call.at, at).last().copied().unwrap_or(at);
        let waited = holder.stretch.from - holder.call.at;
        match history.renewals_within(granted_at, at).next_back() {
            Some(Renewal::GaveUp) => Some(Why::WatchdogGaveUp),
            Some(Renewal::Refused)
                if library.recipe == Recipe::NodeRedlock
                    && extension.at <= granted_at
                    && library.validity().is_some_and(|validity| waited > validity) =>
            {
                Some(Why::ValiditySpentWaiting { waited })
            }
            Some(_) => None,
            None if self.has_stale_entry(holder, granted_at) => Some(Why::StaleWatchdogEntry),
            None => self.reentered_before(holder, granted_at).map(Why::RenewsOnlyFor),
        }
    }

    /// The holds that share a Redisson entry with this one, and itself.
    fn siblings(&self, hold: HoldId) -> impl Iterator<Item = HoldId> {
        let planned = self.plan.holds[hold];
        let in_process = self.plan.processes[planned.process].holds.iter();
        in_process.filter(move |&other| self.plan.holds[other].key == planned.key)
    }

    /// Whether the watchdog had stopped for a hold that had not unlocked when this grant came.
    fn has_stale_entry(&self, holder: Acting, granted_at: Micros) -> bool {
        self.siblings(holder.hold).any(|sibling| {
            let history = &self.findings.history.holds[sibling];
            let held_from = history.held_since(granted_at).unwrap_or(granted_at);
            history
                .renewals_within(held_from, granted_at)
                .any(|renewal| holder.library.keeps_entry_after(renewal))
        })
    }

    /// Another thread that has re-entered, in a version that then renews for nobody else.
    fn reentered_before(&self, holder: Acting, until: Micros) -> Option<HoldId> {
        if !holder.library.leaks_reentered_thread() {
            return None;
        }
        let has_reentered = |sibling: HoldId| {
            let history = &self.findings.history.holds[sibling];
            let grants = history.grants_within(0, until);
            grants.windows(2).any(|pair| history.held_since(pair[1]).is_some_and(|since| since <= pair[0]))
        };
        self.siblings(holder.hold).find(|&sibling| sibling != holder.hold && has_reentered(sibling))
    }

    fn why_no_renewal_landed(&self, holder: Acting, node: NodeId, extension: Extension, at: Micros) -> Why {
        let history = &self.findings.history;
        let is_out = |incident: &Incident| {
            matches!(incident.kind, FaultKind::Pause | FaultKind::Crash | FaultKind::Failover)
                && (incident.from..=incident.to).contains(&at)
        };
        if history.incidents_on(Party::Node(node)).any(is_out) {
            return Why::OutageOutlastedLease;
        }
        let own = &history.holds[holder.hold];
        let since = extension.at.max(holder.stretch.from);
        let was_sent = self
            .trace
            .exchanges
            .iter()
            .any(|it| it.hold == holder.hold && (since + 1..=at).contains(&it.sent_at));
        let was_hindered = own.events_within(since, at).iter().any(|(_, event)| {
            matches!(event, HoldEvent::Renewal(Renewal::Failed) | HoldEvent::RenewalBlocked)
        });
        // A renewal that waits for a connection is in no log.
        let is_in_the_way = |incident: &Incident| {
            incident.on.is_none_or(|on| on.as_process().is_none())
                && incident.from <= at
                && since <= incident.to
        };
        if was_sent || was_hindered || history.incidents.iter().any(is_in_the_way) {
            Why::RenewalsFailed
        } else if own.renewals_within(holder.stretch.from, at).next_back() == Some(Renewal::Refused) {
            Why::WatchdogStopped
        } else {
            Why::NoRenewalSent
        }
    }

    fn halts(&self, hold: HoldId) -> impl Iterator<Item = &Incident> {
        let incidents = self.findings.history.incidents_on(Party::Process(self.plan.holds[hold].process));
        incidents.filter(|it| matches!(it.kind, FaultKind::Pause | FaultKind::Stall | FaultKind::Throttle))
    }

    /// The fault that kept the watchdog from running, from before its renewal was overdue until too late.
    fn halt_of_watchdog(&self, hold: HoldId, renewal_due: Micros, expiry: Micros) -> Option<&Incident> {
        let latency = self.plan.latency.high;
        let overdue = (renewal_due + 2 * latency + WAIT_TIMEOUT).min(expiry);
        let too_late = expiry - latency;
        let covers = |from, to| from <= overdue && too_late <= to;
        let freezes = &self.findings.history.frozen[self.plan.holds[hold].process];
        let was_frozen = freezes.iter().any(|&(from, to)| covers(from, to));
        self.halts(hold).find(|incident| match incident.kind {
            FaultKind::Stall => covers(incident.from, incident.to),
            _ => was_frozen && incident.from <= expiry && too_late <= incident.to,
        })
    }

    /// The fault without which the hold would have fitted into its lease.
    fn halt_of_work(&self, holder: Acting, lease: Micros, at: Micros) -> Option<&Incident> {
        let held_for = holder.stretch.to - holder.stretch.from;
        self.halts(holder.hold).find(|incident| {
            incident.kind != FaultKind::Stall
                && holder.stretch.from <= incident.to
                && incident.from <= at
                && held_for - (incident.to - incident.from) < lease
        })
    }
}
