//! The settings against a go-live checklist. Each finding comes with a fault that shows it, found by running.

use super::Budget;
use super::probe::lease_of;
use crate::analysis::{Run, Why};
use crate::client::{Backend, Library};
use crate::plan::{Plan, Process};
use crate::redis::Layout;
use crate::scenario::time::LONGEST;
use crate::scenario::{
    Action, Anchor, Expect, Fault, FaultKind, Guard, MS, Micros, Owner, Recipe, Release, Retry, Scenario,
    Sent, Span,
};

/// How many of a run's windows are searched for a cause.
const MOST_WINDOWS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    AtomicAcquire,
    UniqueOwner,
    CheckedRelease,
    ReleaseOnEveryPath,
    KeyPerItem,
    LeaseCoversWork,
    BoundedWait,
    NoSpinning,
    GuardedData,
}

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub check: Check,
    pub passes: bool,
    /// The scenario with only the fault that shows the finding. `None` if these jobs never show it.
    pub demonstration: Option<Scenario>,
}

impl Check {
    const ALL: [Check; 9] = [
        Check::AtomicAcquire,
        Check::UniqueOwner,
        Check::CheckedRelease,
        Check::ReleaseOnEveryPath,
        Check::KeyPerItem,
        Check::LeaseCoversWork,
        Check::BoundedWait,
        Check::NoSpinning,
        Check::GuardedData,
    ];

    fn is_met_by(self, process: &Process, library: &Library, plan: &Plan) -> bool {
        let steps = &plan.jobs[process.client].steps;
        let count = |action| steps.iter().filter(|step| step.action == action).count();
        let work: Micros = steps.iter().filter_map(|step| step.length).map(|length| length.high).sum();
        match self {
            Check::GuardedData => plan.guard != Guard::None,
            _ if library.backend() == Backend::None => true,
            Check::AtomicAcquire => library.recipe != Recipe::SetnxExpire,
            // Spring's threads queue on a lock of their own first.
            Check::UniqueOwner => library.owner != Owner::Process || library.recipe == Recipe::Spring,
            Check::CheckedRelease => library.release == Release::Compare,
            Check::ReleaseOnEveryPath => count(Action::Unlock) >= count(Action::Lock),
            Check::KeyPerItem => process.holds.iter().all(|hold| plan.holds[hold].sibling == hold),
            Check::LeaseCoversWork if library.throws() => false,
            Check::LeaseCoversWork => library.watchdog || library.lease >= Some(3 * work),
            Check::BoundedWait => !library.waits_for_ever(),
            Check::NoSpinning => {
                library.wait == Some(0)
                    || library.tries.is_some()
                    || !matches!(library.retry, Retry::Every(gap) if gap.high < 500 * MS)
            }
        }
    }

    /// The first process that fails the check, with the library that it fails under. Those that lock come first.
    fn offender(self, plan: &Plan) -> Option<(&Process, &Library)> {
        let uses = plan
            .processes
            .iter_enumerated()
            .flat_map(|(id, process)| plan.libraries_used_by(id).map(move |library| (process, library)));
        let failing = uses.filter(|(process, library)| !self.is_met_by(process, library, plan));
        failing.min_by_key(|(_, library)| library.backend() == Backend::None)
    }

    /// The fault to try on the offender.
    fn provocation(self, library: &Library) -> (FaultKind, Anchor) {
        let locked = Anchor::Step(Action::Lock);
        match self {
            Check::AtomicAcquire => (FaultKind::Crash, Anchor::Command(Sent::Setnx)),
            Check::CheckedRelease if library.release == Release::GetDel => {
                let query = if library.layout() == Layout::Hash { Sent::Hexists } else { Sent::Get };
                (FaultKind::Pause, Anchor::Command(query))
            }
            Check::LeaseCoversWork if library.lease.is_none() => (FaultKind::Crash, locked),
            Check::BoundedWait | Check::NoSpinning | Check::KeyPerItem => (FaultKind::Interrupt, locked),
            Check::GuardedData => (FaultKind::Pause, Anchor::Step(Action::Read)),
            _ => (FaultKind::Pause, locked),
        }
    }

    fn is_shown_by(self, run: &Run) -> bool {
        let measures = &run.findings.measures;
        let lease = lease_of(&run.plan);
        let lapses = run.findings.lapses.iter_enumerated();
        let mut first_losses =
            lapses.filter_map(|(hold, lapses)| Some(run.lapse_reason(hold, lapses.first()?).why));
        match self {
            Check::AtomicAcquire => measures.stuck,
            Check::UniqueOwner => {
                let mut windows = run.findings.windows.iter().take(MOST_WINDOWS);
                windows.any(|window| run.window_reason(window).why == Why::SharedOwner)
                    || first_losses.any(|why| matches!(why, Why::DeletedUnderSameOwner(_)))
            }
            Check::CheckedRelease => first_losses.any(|why| {
                matches!(why, Why::DeletedBy(_) | Why::DeletedUnderSameOwner(_) | Why::InnerUnlockFreed)
            }),
            Check::ReleaseOnEveryPath => measures.orphan > 0,
            Check::LeaseCoversWork => {
                let has_thrown =
                    measures.acquire_failures > 0 && run.plan.libraries.iter().any(Library::throws);
                measures.stale > 0 || measures.stuck || has_thrown
            }
            Check::BoundedWait | Check::KeyPerItem => {
                measures.lock_wait_p99 > lease / 4
                    || (self == Check::KeyPerItem && measures.acquire_failures > 0)
            }
            Check::NoSpinning => measures.commands > 20 * measures.lock_calls,
            Check::GuardedData => measures.bad_writes > 0,
        }
    }

    /// Tries no fault at all, and then ever longer ones, in quarters of the lease.
    async fn demonstrate(self, scenario: &Scenario, plan: &Plan, budget: &Budget) -> Option<Scenario> {
        let (process, library) = self.offender(plan)?;
        let mut shown = Scenario { faults: Vec::new(), expect: Expect::default(), ..scenario.clone() };
        if self == Check::UniqueOwner {
            let threads = &mut shown.clients[process.client].threads;
            *threads = (*threads).max(Some(2));
        }
        let (kind, anchor) = self.provocation(library);
        for quarters in 0..if kind == FaultKind::Pause { 24 } else { 2 } {
            let lasts = (kind == FaultKind::Pause)
                .then(|| Span::exactly((lease_of(plan) * quarters / 4).min(LONGEST)));
            let fault = Fault {
                kind: Some(kind),
                on: Some(vec![process.name.clone()]),
                after: Some(anchor),
                lasts,
                ..Fault::default()
            };
            shown.faults = (quarters > 0).then_some(fault).into_iter().collect();
            let run = budget.run_with_log(Plan::new(&shown).ok()?).await;
            if self.is_shown_by(&run) {
                shown.fit_duration(run.findings.measures.end, run.findings.measures.unfinished);
                return Some(shown);
            }
        }
        None
    }
}

pub async fn review(scenario: &Scenario, plan: &Plan, budget: &Budget) -> Vec<CheckResult> {
    let mut findings = Vec::new();
    for check in Check::ALL {
        let passes = check.offender(plan).is_none();
        let demonstration = if passes { None } else { check.demonstrate(scenario, plan, budget).await };
        findings.push(CheckResult { check, passes, demonstration });
    }
    findings
}
