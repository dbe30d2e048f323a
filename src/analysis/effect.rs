//! Why a fault or a change made no difference.

use super::{Activity, Incident, Run, Stretch, Window};
use crate::plan::Onset;
use crate::redis::Key;
use crate::scenario::Micros;
use crate::scenario::{Anchor, FaultKind, Scenario};
use crate::trace::{ChangedBy, Ending, FaultId, HoldId, Ids, NodeId, Party, ProcessId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoEffect {
    NeverReached(Anchor),
    AfterTheEnd,
    AlreadyFailingOver,
    NobodyHeld,
    /// The holder was halted, and came back with this much of the lease to spare.
    LeaseOutlasted {
        spare: Micros,
    },
    NoTtl,
    Replicated,
    /// The primary died before the client had its answer, so the client never believed it held.
    NeverGranted,
    LockSurvived,
    /// It did no harm itself, but without it a later fault would draw other values.
    DecidesLaterDraws,
    NoLaterLockCall,
    SameSettings,
}

/// `None` if the fault did, or may have done, something.
pub fn fault_effect(run: &Run, fault: FaultId) -> Option<NoEffect> {
    let history = &run.findings.history;
    let never_began = match run.plan.faults.get(fault)?.onset {
        Onset::After(anchor, _) | Onset::AfterOwn(anchor) => NoEffect::NeverReached(anchor),
        Onset::At(at) if at.high >= history.end => NoEffect::AfterTheEnd,
        Onset::At(_) => NoEffect::AlreadyFailingOver,
    };
    let effects: Option<Vec<NoEffect>> =
        history.incidents_of(fault).map(|incident| Impact::new(run, incident).effect()).collect();
    let effect = effects?.first().copied().unwrap_or(never_began);
    if run.plan.redraws_without(fault) {
        Some(NoEffect::DecidesLaterDraws)
    } else if makes_time_for_harm(run, fault) {
        None
    } else {
        Some(effect)
    }
}

/// A run with no `duration` allows time for each fault. Whether some harm comes only in the time of this one.
fn makes_time_for_harm(run: &Run, fault: FaultId) -> bool {
    if run.plan.duration.is_some() {
        return false;
    }
    let others = run.plan.faults.iter_enumerated().filter(|&(id, _)| id != fault);
    let horizon = run.plan.horizon_with(others.map(|(_, other)| other));
    run.findings.windows.last().is_some_and(|window| window.from >= horizon)
        || run.findings.bad_writes.last().is_some_and(|bad| bad.write.at >= horizon)
        || run.findings.duplicate_calls.last().is_some_and(|it| it.call.at >= horizon)
}

/// One incident, and the holds that it could reach.
struct Impact<'r> {
    run: &'r Run,
    incident: &'r Incident,
    /// `None` for a fault on a server or between two sides.
    process: Option<ProcessId>,
    holds: Ids<HoldId>,
}

impl<'r> Impact<'r> {
    fn new(run: &'r Run, incident: &'r Incident) -> Self {
        let process = incident.on.and_then(Party::as_process);
        let holds = match process {
            Some(process) => run.plan.processes[process].holds,
            None => Ids::up_to(run.plan.holds.len()),
        };
        Impact { run, incident, process, holds }
    }

    fn effect(&self) -> Option<NoEffect> {
        if self.harm_follows() {
            return None;
        }
        let was_hit =
            |(_, stretch): &(HoldId, &Stretch)| self.process.is_none() || stretch.from <= self.incident.from;
        match self.stretches(Activity::Holding).find(was_hit) {
            Some((hold, stretch)) => self.effect_on_holder(hold, stretch),
            None => self.effect_with_no_holder(),
        }
    }

    fn harm_follows(&self) -> bool {
        let findings = &self.run.findings;
        let began = self.incident.from;
        let is_within_reach = |window: &Window| {
            self.process.is_none() || window.holds.iter().any(|&hold| self.holds.contains(hold))
        };
        findings.windows.iter().any(|window| window.to >= began && is_within_reach(window))
            || findings.bad_writes.iter().any(|bad| bad.write.at >= began)
            || findings.duplicate_calls.iter().any(|it| it.call.at >= began)
            || findings.deadlocked_at().is_some_and(|at| at >= began)
    }

    /// Those of one activity that the incident overlapped or ended.
    fn stretches(&self, activity: Activity) -> impl Iterator<Item = (HoldId, &'r Stretch)> {
        let history = &self.run.findings.history;
        let incident = self.incident;
        let overlaps = move |stretch: &&Stretch| {
            let was_cut_off = matches!(stretch.ending, Some(Ending::Crashed | Ending::Interrupted));
            let lasted = incident.from < stretch.to || (was_cut_off && incident.from == stretch.to);
            stretch.activity == activity && stretch.from <= incident.to && lasted
        };
        self.holds.iter().flat_map(move |hold| {
            history.holds[hold].stretches.iter().filter(overlaps).map(move |stretch| (hold, stretch))
        })
    }

    fn met(&self, activity: Activity) -> bool {
        self.stretches(activity).next().is_some()
    }

    fn effect_with_no_holder(&self) -> Option<NoEffect> {
        let kind = self.incident.kind;
        if self.met(Activity::Waiting) {
            return (kind == FaultKind::Failover && self.node_had_a_key()).then_some(NoEffect::NeverGranted);
        }
        let cancelled_jobs =
            kind == FaultKind::Crash && self.process.is_some_and(|it| self.had_jobs_left(it));
        let may_have_changed_tokens = kind == FaultKind::Command && self.run.plan.data.guard.needs_token();
        let met_unlocked_job = (self.process.is_some() || kind.hits_links()) && self.met(Activity::Unlocked);
        let did_something = cancelled_jobs || may_have_changed_tokens || met_unlocked_job;
        (!did_something).then_some(NoEffect::NobodyHeld)
    }

    fn had_jobs_left(&self, process: ProcessId) -> bool {
        let plan = &self.run.plan;
        let never_began = |hold: HoldId| self.run.findings.history.holds[hold].stretches.is_empty();
        plan.jobs[plan.processes[process].client].repeat.is_some() || self.holds.iter().any(never_began)
    }

    fn effect_on_holder(&self, hold: HoldId, stretch: &Stretch) -> Option<NoEffect> {
        let history = &self.run.findings.history;
        let incident = self.incident;
        let key = self.run.plan.holds[hold].key;
        let lock = history.lock_at(key, history.primary_at(incident.to), incident.to - 1);
        Some(match (incident.kind, lock) {
            (FaultKind::Crash | FaultKind::Interrupt, _) if self.process.is_some() => return None,
            (FaultKind::Failover, _) if stretch.from > incident.from && self.node_had_a_key() => {
                NoEffect::NeverGranted
            }
            (FaultKind::Failover, _) if self.was_replicated(key) => NoEffect::Replicated,
            (FaultKind::Pause | FaultKind::Stall, Some(lock)) => match lock.expires {
                Some(expires) => NoEffect::LeaseOutlasted { spare: expires - incident.to },
                None => NoEffect::NoTtl,
            },
            _ => NoEffect::LockSurvived,
        })
    }

    fn node_had_a_key(&self) -> bool {
        let node = self.incident.on.and_then(Party::as_node).unwrap_or(NodeId::FIRST);
        let history = &self.run.findings.history;
        self.run.plan.keys().any(|key| history.lock_at(key, node, self.incident.from).is_some())
    }

    fn was_replicated(&self, key: Key) -> bool {
        let history = &self.run.findings.history;
        let promoted = history.primary_at(self.incident.to);
        let copy = history.key_changes_until(key, promoted, self.incident.from).last();
        copy.is_some_and(|change| change.lock.is_some() && change.by == ChangedBy::Replication)
    }
}

/// `None` if some lock call ran under settings that the change altered.
pub fn change_effect(run: &Run, scenario: &Scenario, change: usize) -> Option<NoEffect> {
    let change = scenario.changes.get(change)?;
    let at = change.at?.span.low;
    let calls_later = |hold: HoldId| {
        let stretches = &run.findings.history.holds[hold].stretches;
        stretches.iter().any(|stretch| stretch.call.is_some_and(|call| call.at >= at))
    };
    let named = run.plan.processes.iter().filter(|process| process.is_reached_by(change, scenario));
    let mut affected = named.filter(|process| process.holds.iter().any(calls_later)).peekable();
    if affected.peek().is_none() {
        return Some(NoEffect::NoLaterLockCall);
    }
    let changes_nothing = affected.all(|process| process.library_at(at) == process.library_at(at - 1));
    changes_nothing.then_some(NoEffect::SameSettings)
}
