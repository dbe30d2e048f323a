//! Why a fault or a change made no difference.

use super::{Activity, Incident, Run, Stretch};
use crate::plan::Onset;
use crate::redis::Key;
use crate::scenario::{Anchor, FaultKind, Micros, Scenario};
use crate::trace::{ChangedBy, Ending, FaultId, HoldId, Ids, NodeId, Party};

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
    NoLaterLockCall,
    SameSettings,
}

/// `None` if the fault did, or may have done, something.
pub fn fault_effect(run: &Run, fault: FaultId) -> Option<NoEffect> {
    let (history, planned) = (&run.findings.history, run.plan.faults.get(fault)?);
    let mut incidents = history.incidents.iter().filter(|incident| incident.fault == fault).peekable();
    if incidents.peek().is_none() {
        return Some(match planned.onset {
            Onset::After(anchor, _) | Onset::AfterOwn(anchor) => NoEffect::NeverReached(anchor),
            Onset::At(at) if at.high >= history.end => NoEffect::AfterTheEnd,
            Onset::At(_) => NoEffect::AlreadyFailingOver,
        });
    }
    incidents.try_fold(None, |first, incident| Some(first.or(Some(incident_effect(run, incident)?))))?
}

fn incident_effect(run: &Run, incident: &Incident) -> Option<NoEffect> {
    let (history, findings) = (&run.findings.history, &run.findings);
    let process = incident.on.and_then(Party::as_process);
    let holds = process.map_or(Ids::up_to(run.plan.holds.len()), |process| run.plan.processes[process].holds);
    let touched = |activity| {
        let overlaps = move |stretch: &&Stretch| {
            let was_cut_off = matches!(stretch.ending, Some(Ending::Crashed | Ending::Interrupted));
            let lasted = incident.from < stretch.to || (was_cut_off && incident.from == stretch.to);
            stretch.activity == activity && stretch.from <= incident.to && lasted
        };
        holds.iter().flat_map(move |hold| {
            history.holds[hold].stretches.iter().filter(overlaps).map(move |stretch| (hold, stretch))
        })
    };
    let involves = |&hold: &HoldId| holds.contains(hold);
    let harm_follows =
        findings.windows.iter().any(|window| {
            window.to > incident.from && (process.is_none() || window.holds.iter().any(involves))
        }) || findings.bad_writes.iter().any(|write| write.at >= incident.from);
    let Some((hold, stretch)) =
        touched(Activity::Holding).find(|(_, stretch)| stretch.from <= incident.from || process.is_none())
    else {
        let is_waiting = touched(Activity::Waiting).next().is_some();
        let had_jobs_left = |hold: HoldId| {
            let client = run.plan.processes[run.plan.holds[hold].process].client;
            run.plan.jobs[client].repeat.is_some() || history.holds[hold].stretches.is_empty()
        };
        return match incident.kind {
            _ if harm_follows => None,
            FaultKind::Crash if process.is_some() && holds.iter().any(had_jobs_left) => None,
            // It may have changed a token counter.
            FaultKind::Command if run.plan.guard.needs_token() => None,
            FaultKind::Failover if is_waiting && had_lock(run, incident) => Some(NoEffect::NeverGranted),
            _ if is_waiting => None,
            kind if (process.is_some() || kind.hits_links())
                && touched(Activity::Unlocked).next().is_some() =>
            {
                None
            }
            _ => Some(NoEffect::NobodyHeld),
        };
    };
    if harm_follows || matches!(incident.kind, FaultKind::Crash | FaultKind::Interrupt if process.is_some()) {
        return None;
    }
    let key = run.plan.holds[hold].key;
    let lock = history.lock_at(key, history.primary_at(incident.to), incident.to - 1);
    Some(match (incident.kind, lock.map(|lock| lock.expires)) {
        (FaultKind::Failover, _) if stretch.from > incident.from && had_lock(run, incident) => {
            NoEffect::NeverGranted
        }
        (FaultKind::Failover, _) if was_replicated(run, key, incident) => NoEffect::Replicated,
        (FaultKind::Pause | FaultKind::Stall, Some(None)) => NoEffect::NoTtl,
        (FaultKind::Pause | FaultKind::Stall, Some(Some(expires))) => {
            NoEffect::LeaseOutlasted { spare: expires - incident.to }
        }
        _ => NoEffect::LockSurvived,
    })
}

fn had_lock(run: &Run, incident: &Incident) -> bool {
    let node = incident.on.and_then(Party::as_node).unwrap_or(NodeId::FIRST);
    run.plan.keys().any(|key| run.findings.history.lock_at(key, node, incident.from).is_some())
}

fn was_replicated(run: &Run, key: Key, incident: &Incident) -> bool {
    let history = &run.findings.history;
    let copy = history.key_changes_until(key, history.primary_at(incident.to), incident.from).last();
    copy.is_some_and(|change| change.lock.is_some() && change.by == ChangedBy::Replication)
}

/// `None` if some lock call ran under settings that the change altered.
pub fn change_effect(run: &Run, scenario: &Scenario, change: usize) -> Option<NoEffect> {
    let (plan, change) = (&run.plan, scenario.changes.get(change)?);
    let at = change.at?.span.low;
    let named = plan.processes.iter().filter(|process| change.reaches(process, scenario));
    let calls_later = |hold: HoldId| {
        run.findings.history.holds[hold]
            .stretches
            .iter()
            .any(|stretch| stretch.call.is_some_and(|call| call.at >= at))
    };
    let mut affected = named.filter(|process| process.holds.iter().any(calls_later)).peekable();
    if affected.peek().is_none() {
        return Some(NoEffect::NoLaterLockCall);
    }
    affected
        .all(|process| process.library_at(at) == process.library_at(at - 1))
        .then_some(NoEffect::SameSettings)
}
