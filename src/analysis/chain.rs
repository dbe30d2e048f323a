//! The short story of a harm. For a window, that is the last renewal, what stopped the next, how the key went,
//! and who came in.

use super::{Act, BadWrite, Blocked, DuplicateCall, Incident, Lapse, Reason, Run, Why, Window, WindowKind};
use crate::scenario::Micros;
use crate::trace::{
    CallResult, ChangedBy, Event, FaultId, HoldEvent, HoldId, JobEvent, Renewal, ServiceId, ThreadId,
};

/// How many of a double hold's holders are shown coming in.
const MOST_ENTRIES: usize = 4;

/// One line of a story.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    /// The last time that the holder's TTL was set, and the expiry that this gave it.
    Extended {
        hold: HoldId,
        renewed: bool,
        until: Micros,
    },
    FaultBegan(Incident),
    RenewalFailed {
        hold: HoldId,
        for_good: bool,
    },
    Expired(HoldId),
    /// A cause that no other line gives.
    Because(Reason),
    CameIn(HoldId),
    Resumed(HoldId),
    Unlocked(HoldId),
    Read(ThreadId),
    ReadFailed(ThreadId),
    Wrote(ThreadId),
    Overwrote {
        thread: ThreadId,
        over: ThreadId,
    },
    /// A write of once-only work that was done already.
    Repeated(ThreadId),
    Committed(ThreadId),
    RolledBack(ThreadId),
    WaitsForRow {
        thread: ThreadId,
        behind: ThreadId,
    },
    Called {
        thread: ThreadId,
        service: ServiceId,
        outcome: CallOutcome,
    },
    ToldToStop(ThreadId),
    Blocked(Blocked),
    Cleared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallOutcome {
    TookEffect,
    Repeated,
    /// The service knew it for a repeat.
    Dropped,
}

impl Happening {
    /// The hold that it is about, if it is about one key.
    pub fn hold(self) -> Option<HoldId> {
        match self {
            Happening::Extended { hold, .. }
            | Happening::RenewalFailed { hold, .. }
            | Happening::Expired(hold)
            | Happening::CameIn(hold)
            | Happening::Resumed(hold)
            | Happening::Unlocked(hold) => Some(hold),
            _ => None,
        }
    }
}

/// In order of time.
pub type Chain = Vec<(Micros, Happening)>;

impl Run {
    /// `faults` are those that mattered.
    pub fn window_chain(&self, window: &Window, faults: &[FaultId]) -> Chain {
        let history = &self.findings.history;
        let mut chain = self.beginnings(faults, window.to);
        match self.loss_behind(window) {
            Some((hold, lapse)) => {
                self.add_loss(hold, &lapse, &mut chain);
                self.add_aftermath(hold, &lapse, window.to, &mut chain);
            }
            None => chain.push((window.from, Happening::Because(self.window_reason(window)))),
        }
        if window.kind == WindowKind::DoubleHold {
            for &hold in window.holds.iter().take(MOST_ENTRIES) {
                let grants = history.holds[hold].grants_within(window.from, window.to);
                chain.extend(grants.first().map(|&at| (at, Happening::CameIn(hold))));
            }
        }
        if window.kind == WindowKind::Orphan && window.to < history.end {
            chain.push((window.to, Happening::Cleared));
        }
        in_order(chain)
    }

    pub fn bad_write_chain(&self, bad: &BadWrite, faults: &[FaultId]) -> Chain {
        let BadWrite { write, over } = *bad;
        let mut chain = self.beginnings(faults, write.at);
        self.add_lead_up(write, over, self.bad_write_reason(bad), &mut chain);
        chain.push((over.at, self.made_visible(over)));
        chain.push((write.at, self.harm_of(bad)));
        in_order(chain)
    }

    pub(super) fn harm_of(&self, &BadWrite { write, over }: &BadWrite) -> Happening {
        if self.conduct(write).read_at.is_none() || write.is_by_same_job(over) {
            Happening::Repeated(write.thread)
        } else {
            Happening::Overwrote { thread: write.thread, over: over.thread }
        }
    }

    pub fn duplicate_chain(&self, duplicate: &DuplicateCall, faults: &[FaultId]) -> Chain {
        let DuplicateCall { call, first, service } = *duplicate;
        let called = |act: Act, outcome| (act.at, Happening::Called { thread: act.thread, service, outcome });
        let write = self.write_of_same_job(first);
        let mut chain = self.beginnings(faults, call.at);
        chain.push(called(first, CallOutcome::TookEffect));
        self.add_lead_up(call, write.unwrap_or(first), self.duplicate_reason(duplicate), &mut chain);
        chain.extend(
            write.filter(|write| write.at <= call.at).map(|write| (write.at, self.made_visible(write))),
        );
        chain.push(called(call, CallOutcome::Repeated));
        in_order(chain)
    }

    pub fn deadlock_chain(&self, faults: &[FaultId]) -> Chain {
        let mut chain = self.beginnings(faults, self.findings.deadlocked_at().unwrap_or(0));
        for &blocked in self.findings.measures.deadlock.iter().take(MOST_ENTRIES) {
            let granted_at =
                self.findings.history.holds[blocked.holder].held_since(self.findings.history.end);
            chain.extend(granted_at.map(|at| (at, Happening::CameIn(blocked.holder))));
            chain.push((blocked.since, Happening::Blocked(blocked)));
        }
        in_order(chain)
    }

    pub(super) fn made_visible(&self, write: Act) -> Happening {
        let events = self.findings.history.threads[write.thread].events_within(write.at, write.at);
        match events.iter().any(|&(_, event)| event == JobEvent::TransactionEnded { committed: true }) {
            true => Happening::Committed(write.thread),
            false => Happening::Wrote(write.thread),
        }
    }

    /// Our job's read, and any cause of its going ahead that neither a window nor another line tells.
    fn add_lead_up(&self, ours: Act, theirs: Act, reason: Reason, chain: &mut Chain) {
        let read_at = self.conduct(ours).read_at;
        let told_at = match reason.why {
            Why::UnlockedBeforeCommit => self.conduct(theirs).let_go_at,
            Why::OldSnapshot | Why::IgnoredFailure | Why::OtherKeyThan(_) | Why::CalledButNotRecorded => {
                read_at
            }
            _ => None,
        };
        chain.extend(told_at.map(|at| (at, Happening::Because(reason))));
        chain.extend(read_at.map(|at| (at, Happening::Read(ours.thread))));
        if let Reason { hold: Some(second), why: Why::AlreadyDoneBy(first) } = reason {
            self.add_handover(first, second, (theirs.at, ours.at), chain);
        }
    }

    fn beginnings(&self, faults: &[FaultId], until: Micros) -> Chain {
        let first_incidents =
            faults.iter().filter_map(|&fault| self.findings.history.incidents_of(fault).next());
        let in_time = first_incidents.filter(|incident| incident.from <= until);
        in_time.map(|&incident| (incident.from, Happening::FaultBegan(incident))).collect()
    }

    /// The lock did its part between two writes: one job gave it up, and the next took it.
    fn add_handover(&self, first: HoldId, second: HoldId, (from, to): (Micros, Micros), chain: &mut Chain) {
        let holds = &self.findings.history.holds;
        let freed = HoldEvent::Returned(CallResult::Unlocked { was_ours: Some(true) });
        let Some(&granted_at) = holds[second].grants_within(from, to).first() else {
            return;
        };
        let events = holds[first].events_within(from, to);
        let unlock =
            events.iter().position(|&(_, event)| event == HoldEvent::UnlockCalled { ends_hold: true });
        if let Some(index) = unlock.filter(|&index| events[index..].iter().any(|&(_, event)| event == freed))
        {
            chain.push((events[index].0, Happening::Unlocked(first)));
        }
        chain.push((granted_at, Happening::CameIn(second)));
    }

    fn add_loss(&self, hold: HoldId, lapse: &Lapse, chain: &mut Chain) {
        let planned = &self.plan.holds[hold];
        let history = &self.findings.history;
        let own = &history.holds[hold];
        let held_from = own.held_since(lapse.from).unwrap_or(lapse.from);
        let node = match lapse.trigger {
            Event::Key { node, .. } | Event::Seat { node, .. } => node,
            _ => history.primary_at(lapse.from - 1),
        };
        let extension = self.last_extension(planned.key, node, lapse.from).filter(|_| held_from < lapse.from);
        if let Some(extension) = extension {
            let renewed =
                own.grants_within(extension.at, lapse.from).is_empty() && self.renews(hold, lapse.from);
            chain.push((extension.at, Happening::Extended { hold, renewed, until: extension.until }));
        }
        let extended_at = extension.map_or(lapse.from, |extension| extension.at);
        chain.extend(own.events_within(extended_at, lapse.from).iter().find_map(
            |&(at, event)| match event {
                HoldEvent::Renewal(Renewal::Failed) => {
                    Some((at, Happening::RenewalFailed { hold, for_good: false }))
                }
                HoldEvent::Renewal(Renewal::GaveUp) => {
                    Some((at, Happening::RenewalFailed { hold, for_good: true }))
                }
                _ => None,
            },
        ));

        let reason = self.lapse_reason(hold, lapse);
        let has_expired = matches!(lapse.trigger, Event::Key { by: ChangedBy::Expiry, .. });
        if !has_expired || !is_told_by_other_lines(reason.why) {
            chain.push((lapse.from, Happening::Because(reason)));
        }
        if has_expired {
            chain.push((lapse.from, Happening::Expired(hold)));
        }
    }

    fn renews(&self, hold: HoldId, at: Micros) -> bool {
        let call = self.findings.history.holds[hold].latest_stretch(at).and_then(|stretch| stretch.call);
        call.is_some_and(|call| self.plan.libraries[call.library].watchdog)
    }

    /// What became of the job that lost its key, up to the window's end.
    fn add_aftermath(&self, hold: HoldId, lapse: &Lapse, until: Micros, chain: &mut Chain) {
        let planned = &self.plan.holds[hold];
        let history = &self.findings.history;
        let Some(stretch) = history.holds[hold].latest_stretch(lapse.from) else { return };
        let until = until.min(stretch.to);
        let mut freezes = history.frozen[planned.process].iter();
        let freeze = freezes.find(|&&(from, to)| (from..to).contains(&lapse.from) && to < until);
        chain.extend(freeze.map(|&(_, thawed_at)| (thawed_at, Happening::Resumed(hold))));

        for &(at, event) in history.threads[planned.thread].events_within(stretch.from, until) {
            match event {
                JobEvent::ReadFailed => chain.push((at, Happening::ReadFailed(planned.thread))),
                JobEvent::ToldToStop => chain.push((at, Happening::ToldToStop(planned.thread))),
                _ => {}
            }
        }

        if until == stretch.to && self.unlock_threw(hold, until) {
            chain.push((until, Happening::Because(Reason { hold: Some(hold), why: Why::UnlockThrew })));
        }
    }
}

/// Whether the last extension, the faults and the failed renewals already explain an expiry.
fn is_told_by_other_lines(why: Why) -> bool {
    !matches!(
        why,
        Why::StaleWatchdogEntry
            | Why::RenewsOnlyFor(_)
            | Why::ValiditySpentWaiting { .. }
            | Why::WatchdogStopped
            | Why::NoRenewalSent
            | Why::ShortenedBy(_)
    )
}

fn in_order(mut chain: Chain) -> Chain {
    chain.sort_by_cached_key(|&(at, _)| at);
    chain
}
