//! Which faults mattered, found by running again without them.

use super::Budget;
use crate::analysis::{BadWrite, Link, Run, Window};
use crate::redis::Key;
use crate::scenario::Micros;
use crate::trace::FaultId;

/// Faults further back than this many are left in place and not examined.
const MOST_SUSPECTS: usize = 40;

/// One thing that went wrong.
#[derive(Clone, Debug, PartialEq)]
pub enum Harm {
    Window(Window),
    BadWrite(BadWrite),
}

impl Harm {
    /// The first few, worst kind first, and then those on the key that is drawn. A window that a worse one
    /// overlaps is part of that one's story.
    pub fn all(run: &Run, shown: Key, most: usize) -> Vec<Harm> {
        let mut windows: Vec<&Window> = Vec::new();
        for kind in crate::analysis::WindowKind::ALL {
            let of_kind = || run.findings.windows.iter().filter(move |window| window.kind == kind);
            let on_shown_key = of_kind().filter(|window| window.key == shown);
            for window in on_shown_key.take(50 * most).chain(of_kind().take(50 * most)) {
                // In a fleet, every key tells the same story.
                if windows.len() < most
                    && !windows
                        .iter()
                        .any(|&told| told == window || (told.from < window.to && window.from < told.to))
                {
                    windows.push(window);
                }
            }
        }
        let mut writes = run.findings.bad_writes.iter().take(50 * most).collect::<Vec<_>>();
        writes.dedup_by_key(|write| run.plan.threads[write.thread].process);
        let writes = writes.into_iter().take(most).map(|&write| Harm::BadWrite(write));
        windows.into_iter().map(|window| Harm::Window(window.clone())).chain(writes).collect()
    }

    /// The story, with the faults that mattered once that is known.
    pub fn chain(&self, run: &Run, blame: Option<&Blame>) -> Vec<(Micros, Link)> {
        let faults = blame.map(|blame| [&blame.needed[..], &blame.alternatives].concat()).unwrap_or_default();
        match self {
            Harm::Window(window) => run.window_chain(window, &faults),
            Harm::BadWrite(write) => run.bad_write_chain(write, &faults),
        }
    }

    fn end(&self) -> Micros {
        match self {
            Harm::Window(window) => window.to,
            Harm::BadWrite(write) => write.at,
        }
    }

    /// Whether another run has the same harm. Without a fault, it may come at another time.
    fn is_in(&self, run: &Run) -> bool {
        match self {
            Harm::Window(ours) => run.findings.windows.iter().any(|theirs| {
                let shares_holds = ours.holds.iter().filter(|hold| theirs.holds.contains(hold)).count()
                    >= ours.holds.len().min(2);
                (theirs.kind, theirs.key) == (ours.kind, ours.key)
                    && shares_holds
                    && theirs.from < ours.to
                    && ours.from - (ours.to - ours.from) < theirs.to
            }),
            Harm::BadWrite(ours) => run.findings.bad_writes.iter().any(|theirs| {
                (theirs.thread, theirs.job) == (ours.thread, ours.job)
                    || (theirs.thread, theirs.over) == (ours.over, ours.thread)
            }),
        }
    }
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

async fn happens_without(removed: &[FaultId], harm: &Harm, run: &Run, budget: &Budget) -> bool {
    let mut plan = run.plan.clone();
    let mut ids = run.plan.faults.indices();
    plan.faults.retain(|_| ids.next().is_some_and(|id| !removed.contains(&id)));
    harm.is_in(&budget.run(plan).await)
}

pub async fn blame(run: &Run, harm: &Harm, budget: &Budget) -> Blame {
    let mut suspects: Vec<FaultId> = Vec::new();
    for incident in run.findings.history.incidents.iter().rev().filter(|incident| incident.from <= harm.end())
    {
        if suspects.len() < MOST_SUSPECTS && !suspects.contains(&incident.fault) {
            suspects.insert(0, incident.fault);
        }
    }
    let mut blame = Blame::default();
    for &fault in &suspects {
        let is_needed = !happens_without(&[fault], harm, run, budget).await;
        (if is_needed { &mut blame.needed } else { &mut blame.bystanders }).push(fault);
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
