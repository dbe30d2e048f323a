//! Which faults mattered, found by running again without them.

use super::Budget;
use crate::analysis::{Act, BadWrite, Chain, DuplicateCall, Run, Window, WindowKind};
use crate::redis::Key;
use crate::scenario::Micros;
use crate::trace::FaultId;

/// Any more faults than this are left in place and not examined.
const MOST_SUSPECTS: usize = 40;
/// How many windows or writes are looked at for each one that is told.
const CANDIDATES_FOR_EACH: usize = 50;

/// One thing that went wrong.
#[derive(Clone, Debug, PartialEq)]
pub enum Harm {
    Window(Window),
    BadWrite(BadWrite),
    DuplicateCall(DuplicateCall),
    /// With the time at which it closed.
    Deadlock(Micros),
}

impl Harm {
    /// The first few, worst kind first, and then those on the key that is drawn. A window that a worse one
    /// overlaps is part of that one's story, and in a fleet every key tells the same.
    pub fn all(run: &Run, shown: Key, most: usize) -> Vec<Harm> {
        let candidates = CANDIDATES_FOR_EACH * most;
        let mut windows: Vec<&Window> = Vec::new();
        for kind in WindowKind::ALL {
            let of_kind = || run.findings.windows.iter().filter(move |window| window.kind == kind);
            let on_shown_key = of_kind().filter(|window| window.key == shown);
            for window in on_shown_key.take(candidates).chain(of_kind().take(candidates)) {
                let is_told = windows.iter().any(|told| told.from < window.to && window.from < told.to);
                if windows.len() < most && !is_told {
                    windows.push(window);
                }
            }
        }
        let mut writes: Vec<&BadWrite> = run.findings.bad_writes.iter().take(candidates).collect();
        writes.dedup_by_key(|bad| run.plan.threads[bad.write.thread].process);
        let writes = writes.into_iter().take(most).copied().map(Harm::BadWrite);
        let calls = run.findings.duplicate_calls.first().copied().map(Harm::DuplicateCall);
        let deadlock = run.findings.deadlocked_at().map(Harm::Deadlock);
        deadlock
            .into_iter()
            .chain(windows.into_iter().cloned().map(Harm::Window))
            .chain(calls)
            .chain(writes)
            .collect()
    }

    /// The story, with the faults that mattered once that is known.
    pub fn chain(&self, run: &Run, blame: Option<&Blame>) -> Chain {
        let faults = blame.map(|blame| [&blame.needed[..], &blame.alternatives].concat()).unwrap_or_default();
        match self {
            Harm::Window(window) => run.window_chain(window, &faults),
            Harm::BadWrite(bad) => run.bad_write_chain(bad, &faults),
            Harm::DuplicateCall(duplicate) => run.duplicate_chain(duplicate, &faults),
            Harm::Deadlock(_) => run.deadlock_chain(&faults),
        }
    }

    fn end(&self) -> Micros {
        match self {
            Harm::Window(window) => window.to,
            Harm::BadWrite(bad) => bad.write.at,
            Harm::DuplicateCall(duplicate) => duplicate.call.at,
            Harm::Deadlock(at) => *at,
        }
    }

    /// Whether another run has the same harm. Without a fault, it may come at another time.
    pub fn is_in(&self, run: &Run) -> bool {
        match self {
            Harm::Window(ours) => run.findings.windows.iter().any(|theirs| is_same_window(ours, theirs)),
            Harm::BadWrite(ours) => run
                .findings
                .bad_writes
                .iter()
                .any(|it| is_same_clash([ours.write, ours.over], [it.write, it.over])),
            Harm::DuplicateCall(ours) => {
                let mut calls = run.findings.duplicate_calls.iter();
                calls.any(|it| is_same_clash([ours.call, ours.first], [it.call, it.first]))
            }
            Harm::Deadlock(_) => run.findings.deadlocked_at().is_some(),
        }
    }
}

/// Theirs has the same holders, and may be earlier by as much as ours is long.
fn is_same_window(ours: &Window, theirs: &Window) -> bool {
    let holds_in_common = || ours.holds.iter().filter(|hold| theirs.holds.contains(hold)).count();
    let earliest = ours.from - (ours.to - ours.from);
    theirs.kind == ours.kind
        && theirs.key == ours.key
        && theirs.from < ours.to
        && earliest < theirs.to
        && holds_in_common() >= ours.holds.len().min(2)
}

/// The same job comes second, or the two threads have changed places.
fn is_same_clash([our_second, our_first]: [Act; 2], [second, first]: [Act; 2]) -> bool {
    second.is_by_same_job(our_second)
        || (second.thread, first.thread) == (our_first.thread, our_second.thread)
}

/// What each fault had to do with a harm.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blame {
    /// Without any one of these, the harm is gone.
    pub needed: Vec<FaultId>,
    /// Besides those, any one of these is enough.
    pub alternatives: Vec<FaultId>,
    pub bystanders: Vec<FaultId>,
}

async fn happens_without(deleted: &[FaultId], harm: &Harm, run: &Run, budget: &Budget) -> bool {
    harm.is_in(&budget.run_unlogged(run.plan.without_faults(deleted)).await)
}

/// The last faults to begin before the harm was over, in order.
fn suspects(run: &Run, harm: &Harm) -> Vec<FaultId> {
    let mut suspects = Vec::new();
    let incidents = run.findings.history.incidents.iter();
    for incident in incidents.rev().filter(|incident| incident.from <= harm.end()) {
        if suspects.len() < MOST_SUSPECTS && !suspects.contains(&incident.fault) {
            suspects.push(incident.fault);
        }
    }
    suspects.reverse();
    suspects
}

pub async fn blame(run: &Run, harm: &Harm, budget: &Budget) -> Blame {
    let suspects = suspects(run, harm);
    let mut blame = Blame::default();
    for &fault in &suspects {
        if happens_without(&[fault], harm, run, budget).await {
            blame.bystanders.push(fault);
        } else {
            blame.needed.push(fault);
        }
    }
    // A fault that begins later, or never, can still decide another's draws, or how long the run is.
    let others = run.plan.faults.indices().filter(|fault| !suspects.contains(fault));
    for fault in others.take(MOST_SUSPECTS - suspects.len()) {
        let may_matter = run.plan.duration.is_none() || run.plan.redraws_without(fault);
        if may_matter && !happens_without(&[fault], harm, run, budget).await {
            blame.needed.push(fault);
        }
    }
    if blame.bystanders.len() < 2 || happens_without(&blame.bystanders, harm, run, budget).await {
        return blame;
    }
    // Each could go, but not all of them: some stand in for one another.
    let spare = blame.bystanders.clone();
    for &kept in &spare {
        let others: Vec<FaultId> = spare.iter().copied().filter(|&fault| fault != kept).collect();
        if happens_without(&others, harm, run, budget).await {
            blame.alternatives.push(kept);
        }
    }
    // With no single stand-in, it takes several together, and none can be cleared.
    blame.bystanders.retain(|fault| !blame.alternatives.is_empty() && !blame.alternatives.contains(fault));
    blame
}
