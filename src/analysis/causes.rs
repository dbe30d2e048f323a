//! Why a window opened or a write was bad, read from the trace.

use super::{Activity, BadWrite, Incident, Lapse, LockCall, Run, Stretch, Window, WindowKind};
use crate::client::Library;
use crate::redis::{Atom, Key, Layout};
use crate::scenario::{Action, FaultKind, MS, Micros};
use crate::server::WAIT_TIMEOUT;
use crate::trace::{
    CallResult, ChangedBy, Ending, Event, HoldEvent, HoldId, JobEvent, NodeId, Party, Renewal, Stored,
    ThreadId,
};

/// A cause, and the hold that it happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    pub hold: Option<HoldId>,
    pub why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    /// A pause, stall or throttle outlasted what was left of the lease.
    Halted {
        incident: Incident,
        lease_left: Micros,
    },
    NotRenewed {
        lease: Micros,
    },
    RenewalTooLate,
    WatchdogGaveUp,
    RenewalsFailed,
    OutageOutlastedLease,
    ClockJumped {
        node: NodeId,
    },
    DeletedBy(HoldId),
    OverwrittenBy(HoldId),
    Evicted,
    Operator,
    Restarted {
        node: NodeId,
    },
    NotReplicated {
        promoted: NodeId,
    },
    SplitBrain {
        old_primary: NodeId,
    },
    /// The key was already gone when the lock call returned.
    LateGrant,
    /// The library passed a lease of 0 to `PEXPIRE`, which deletes the key.
    ZeroLease,
    SharedOwner,

    Crashed,
    Interrupted,
    NeverUnlocked,
    AcquireFailed,
    UnlockFailed,
    /// The unlock succeeded and left the key, because an acquire had counted twice.
    ExtraHold,
    /// The key appeared after its owner had finished.
    CameBack,

    NoLock,
    OutsideLock,
    /// The write reached the database after its job had moved on.
    LateWrite,
}

impl Run {
    pub fn window_reason(&self, window: &Window) -> Reason {
        let first = window.holds.first().copied();
        if window.kind == WindowKind::Orphan {
            return Reason {
                hold: first,
                why: first.map_or(Why::Operator, |hold| self.why_orphaned(hold, window)),
            };
        }
        let lapses = window.holds.iter().filter_map(|&hold| self.lapse_within(hold, window.from, window.to));
        let earliest =
            lapses.filter(|(_, lapse)| lapse.from <= window.from).min_by_key(|(_, lapse)| lapse.from);
        earliest.map_or(Reason { hold: first, why: Why::SharedOwner }, |(hold, lapse)| {
            self.lapse_reason(hold, lapse)
        })
    }

    /// The hold's first lapse that overlaps a stretch of time.
    pub fn lapse_within(&self, hold: HoldId, from: Micros, to: Micros) -> Option<(HoldId, &Lapse)> {
        let lapses = &self.findings.lapses[hold];
        let lapse = lapses.get(lapses.partition_point(|lapse| lapse.to <= from))?;
        (lapse.from <= to).then_some((hold, lapse))
    }

    pub fn bad_write_reason(&self, write: &BadWrite) -> Reason {
        let (thread, other) = (write.thread, write.over);
        let history = &self.findings.history;
        let hold_of = |thread: ThreadId| self.plan.threads[thread].hold;
        let outdating = history.threads[other].events_within(0, write.at).iter().rev().find_map(
            |&(at, event)| match event {
                JobEvent::Write { job, accepted: true, .. } if (other, job) != (thread, write.job) => {
                    Some((other, job, at))
                }
                _ => None,
            },
        );
        let both = || [(thread, write.job, write.at)].into_iter().chain(outdating);
        let began = history.holds[hold_of(thread)].job(write.job).first().map_or(0, |stretch| stretch.from);
        let overlapped = |window: &Window| {
            window.kind == WindowKind::DoubleHold
                && window.from <= write.at
                && began < window.to
                && [thread, other].into_iter().all(|writer| window.holds.contains(&hold_of(writer)))
        };
        let owner = |(thread, _, at)| self.stretch_at(hold_of(thread), at).map(|(_, call, _)| call.owner);
        let is_one_owner = both().map(owner).min() == both().map(owner).max();
        let blame = |(thread, ..): (ThreadId, u32, Micros), why| Reason { hold: Some(hold_of(thread)), why };
        if let Some(writer) = both().find(|&(thread, job, _)| {
            history.holds[hold_of(thread)].job(job).iter().all(|it| it.call.is_none())
        }) {
            return blame(writer, Why::NoLock);
        }
        if let Some(writer) = both().find(|&(thread, job, at)| self.had_moved_on(thread, job, at)) {
            return blame(writer, Why::LateWrite);
        }
        match both().find_map(|(thread, _, at)| self.lapse_within(hold_of(thread), began, at)) {
            Some((hold, lapse)) => self.lapse_reason(hold, lapse),
            None if is_one_owner && self.findings.windows.iter().any(overlapped) => {
                Reason { hold: Some(hold_of(thread)), why: Why::SharedOwner }
            }
            None => Reason { hold: Some(hold_of(thread)), why: Why::OutsideLock },
        }
    }

    /// Whether the job had stopped waiting for the write that reached the database at this time.
    fn had_moved_on(&self, thread: ThreadId, job: u32, arrival: Micros) -> bool {
        let history = &self.findings.history;
        let stretches = history.holds[self.plan.threads[thread].hold].job(job);
        let began = stretches.first().map_or(0, |first| first.from);
        let given_up =
            history.threads[thread].events_within(began, arrival - 1).iter().map(|(_, event)| match *event {
                JobEvent::StepDone(Action::Write) => 1,
                JobEvent::Write { job: writer, .. } if writer == job => -1,
                _ => 0,
            });
        stretches.last().is_some_and(|last| last.ending.is_some() && last.to < arrival)
            || given_up.sum::<i32>() > 0
    }

    pub fn lapse_reason(&self, hold: HoldId, lapse: &Lapse) -> Reason {
        let key = self.plan.holds[hold].key;
        let why = match lapse.trigger {
            Event::Promoted { node } if self.runs_ahead(node, lapse.from) => Why::ClockJumped { node },
            Event::Promoted { node } => Why::NotReplicated { promoted: node },
            Event::Key { node, lock, by, .. } => match by {
                ChangedBy::Hold(other) if lock.is_some() => Why::OverwrittenBy(other),
                ChangedBy::Hold(other) => Why::DeletedBy(other),
                ChangedBy::Eviction => Why::Evicted,
                ChangedBy::Operator => Why::Operator,
                ChangedBy::Restart | ChangedBy::Replication => Why::Restarted { node },
                ChangedBy::Expiry | ChangedBy::ClockJump | ChangedBy::Store => {
                    self.why_expired(hold, key, node, lapse.from)
                }
            },
            _ => self.why_void_on_arrival(hold, key, lapse.from),
        };
        Reason { hold: Some(hold), why }
    }

    /// When a key on a node last had its TTL set before a time, and the expiry that this gave it.
    pub fn last_extension(&self, key: Key, node: NodeId, before: Micros) -> Option<(Micros, Micros)> {
        let changes = self.findings.history.key_changes_until(key, node, before - 1);
        let change = changes.iter().rfind(|change| change.by != ChangedBy::ClockJump)?;
        Some((change.at, change.lock?.expires?))
    }

    /// The hold's latest stretch at a time, with its lock call and the library of that.
    fn stretch_at(&self, hold: HoldId, at: Micros) -> Option<(&Stretch, LockCall, &Library)> {
        let stretch = self.findings.history.holds[hold].latest_stretch(at)?;
        Some((stretch, stretch.call?, &self.plan.libraries[stretch.call?.library]))
    }

    fn why_expired(&self, hold: HoldId, key: Key, node: NodeId, at: Micros) -> Why {
        let history = &self.findings.history;
        let (extended_at, due) = self.last_extension(key, node, at).unwrap_or((0, at));
        let Some((stretch, _, library)) = self.stretch_at(hold, at) else { return Why::LateGrant };
        let lease = library.lease.unwrap_or(due - extended_at);
        let renewal_due = extended_at.max(stretch.from) + library.renew_every;
        let halt = match library.watchdog {
            true => self.halt_of_watchdog(hold, renewal_due, at.max(due)),
            false => self.halt_of_work(hold, stretch, lease, at),
        };
        let renewals = history.holds[hold].events_within(extended_at, at);
        let gave_up = renewals.iter().any(|event| event.1 == HoldEvent::Renewal(Renewal::GaveUp));
        let is_out = |incident: &Incident| {
            matches!(incident.kind, FaultKind::Pause | FaultKind::Crash | FaultKind::Failover)
                && (incident.from..=incident.to).contains(&at)
        };
        let ttl_setter = history.key_changes_until(key, node, extended_at).last().map(|change| change.by);
        match (halt, self.replaced_primary_with_key(hold, key, at)) {
            _ if ttl_setter == Some(ChangedBy::Operator) => Why::Operator,
            (Some(&incident), _) if !gave_up => {
                Why::Halted { incident, lease_left: (at - incident.from).min(lease) }
            }
            _ if at < due || self.runs_ahead(node, at) => Why::ClockJumped { node },
            _ if gave_up => Why::WatchdogGaveUp,
            (_, Some(old_primary)) => self.why_left_behind(old_primary, at),
            _ if !library.watchdog => Why::NotRenewed { lease },
            _ if renewal_due + MS >= at => Why::RenewalTooLate,
            _ if history.incidents_on(Party::Node(node)).any(is_out) => Why::OutageOutlastedLease,
            _ => Why::RenewalsFailed,
        }
    }

    fn halts(&self, hold: HoldId) -> impl Iterator<Item = &Incident> {
        let incidents = self.findings.history.incidents_on(Party::Process(self.plan.holds[hold].process));
        incidents.filter(|it| matches!(it.kind, FaultKind::Pause | FaultKind::Stall | FaultKind::Throttle))
    }

    /// The fault that kept the watchdog from running, from before its renewal was overdue until too late.
    fn halt_of_watchdog(&self, hold: HoldId, renewal_due: Micros, expiry: Micros) -> Option<&Incident> {
        let latency = self.plan.latency.high;
        let (overdue, too_late) = (renewal_due + 2 * latency + WAIT_TIMEOUT, expiry - latency);
        let covers = |from, to| from <= overdue.min(expiry) && too_late <= to;
        let frozen = &self.findings.history.frozen[self.plan.holds[hold].process];
        let was_frozen = frozen.iter().any(|&(from, to)| covers(from, to));
        self.halts(hold).find(|incident| match incident.kind {
            FaultKind::Stall => covers(incident.from, incident.to),
            _ => was_frozen && incident.from <= expiry && too_late <= incident.to,
        })
    }

    /// The fault without which the hold would have fitted into its lease.
    fn halt_of_work(&self, hold: HoldId, stretch: &Stretch, lease: Micros, at: Micros) -> Option<&Incident> {
        self.halts(hold).find(|incident| {
            incident.kind != FaultKind::Stall
                && stretch.from <= incident.to
                && incident.from <= at
                && stretch.to - stretch.from - (incident.to - incident.from) < lease
        })
    }

    /// Whether a node's clock jumped forward while it was a replica, so that copied deadlines come early.
    fn runs_ahead(&self, node: NodeId, at: Micros) -> bool {
        let history = &self.findings.history;
        history.incidents_on(Party::Node(node)).any(|incident| {
            incident.kind == FaultKind::ClockJump
                && !self.plan.faults[incident.fault].by.backwards
                && incident.from <= at
                && self.plan.servers.is_replicated()
                && history.primary_at(incident.from) != node
        })
    }

    /// A former primary on which the hold's key is still alive.
    fn replaced_primary_with_key(&self, hold: HoldId, key: Key, at: Micros) -> Option<NodeId> {
        let (history, owner) = (&self.findings.history, Atom::Word(self.stretch_at(hold, at)?.1.owner));
        let outlives = |lock: Stored| lock.owner == owner && lock.expires.is_none_or(|expires| expires > at);
        let primaries = history.primaries.iter().filter(|primary| primary.0 <= at).map(|primary| primary.1);
        primaries.rev().skip(1).find(|&node| history.lock_at(key, node, at).is_some_and(outlives))
    }

    fn why_left_behind(&self, old_primary: NodeId, at: Micros) -> Why {
        let history = &self.findings.history;
        match history.is_down_at(Party::Node(old_primary), at) {
            true => Why::NotReplicated { promoted: history.primary_at(at) },
            false => Why::SplitBrain { old_primary },
        }
    }

    fn why_void_on_arrival(&self, hold: HoldId, key: Key, at: Micros) -> Why {
        match self.replaced_primary_with_key(hold, key, at) {
            Some(old_primary) => self.why_left_behind(old_primary, at),
            None if self.stretch_at(hold, at).is_some_and(|(.., library)| library.lease == Some(0)) => {
                Why::ZeroLease
            }
            None => Why::LateGrant,
        }
    }

    fn why_orphaned(&self, hold: HoldId, window: &Window) -> Why {
        let history = &self.findings.history.holds[hold];
        let was_waiting =
            history.latest_stretch(window.from).is_some_and(|stretch| stretch.activity == Activity::Waiting);
        let counts_holds =
            self.stretch_at(hold, window.from).is_some_and(|(.., library)| library.layout() == Layout::Hash);
        let calls =
            history.events_within(window.from, window.from).iter().filter_map(|(_, event)| match *event {
                HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed) => Some(Why::AcquireFailed),
                HoldEvent::Returned(CallResult::Unlocked { was_ours: Some(true) }) => {
                    Some(if counts_holds { Why::ExtraHold } else { Why::CameBack })
                }
                HoldEvent::Returned(CallResult::Unlocked { .. }) => Some(Why::UnlockFailed),
                _ => None,
            });
        let thread = &self.findings.history.threads[self.plan.holds[hold].thread];
        let endings =
            thread.events_within(window.from, window.from).iter().filter_map(|(_, event)| match *event {
                JobEvent::Ended(Ending::Crashed) => Some(Why::Crashed),
                JobEvent::Ended(Ending::Interrupted) => Some(Why::Interrupted),
                JobEvent::Ended(_) => Some(Why::NeverUnlocked),
                _ => None,
            });
        let explanation =
            calls.chain(endings).min_by_key(|why| !matches!(why, Why::Crashed | Why::Interrupted));
        match (explanation, history.latest_stretch(window.from).and_then(|stretch| stretch.ending)) {
            (Some(why), _) => why,
            (None, Some(Ending::Crashed)) => Why::Crashed,
            (None, Some(_)) if was_waiting => Why::AcquireFailed,
            _ => Why::CameBack,
        }
    }
}
