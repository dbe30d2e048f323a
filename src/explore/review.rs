//! The settings against a go-live checklist. Each finding comes with a fault that shows it, found by running.

use serde::{Deserialize, Serialize};

use super::probe::lease_of;
use super::verify::CLIENT_PAUSE;
use super::{Budget, Design, Harms, Verifier, drills};
use crate::analysis::{Run, Why};
use crate::client::{Backend, Library};
use crate::plan::{Job, Plan, Process};
use crate::scenario::time::LONGEST;
use crate::scenario::{
    Action, Anchor, Fault, FaultKind, Guard, HarmKind, LockMode, MS, Micros, OnFail, Owner, Pooler, Recipe,
    Release, Retry, Scenario, Sent, Span,
};

/// How many of a run's windows are searched for a cause.
const MOST_WINDOWS: usize = 20;
/// Long enough to outlast a brief hold, and too short for threads to pile up.
const BRIEF_WAIT: std::ops::RangeInclusive<Micros> = 50 * MS..=200 * MS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    TakesALock,
    DataInsideLock,
    AtomicAcquire,
    UniqueOwner,
    CheckedRelease,
    ReleaseOnEveryPath,
    KeyPerItem,
    LeaseCoversWork,
    BoundedWait,
    NoSpinning,
    GuardedData,
    BriefWait,
    TwentyThreads,
    KillThePrimary,
    Alerts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Met,
    Unmet,
    /// No run can tell, or the search ran out of budget.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub check: Check,
    pub standing: Standing,
    /// The scenario with only the fault that shows the finding. `None` if these jobs never show it.
    pub demonstration: Option<Scenario>,
}

impl Check {
    const ALL: [Check; 15] = [
        Check::TakesALock,
        Check::DataInsideLock,
        Check::AtomicAcquire,
        Check::UniqueOwner,
        Check::CheckedRelease,
        Check::ReleaseOnEveryPath,
        Check::KeyPerItem,
        Check::LeaseCoversWork,
        Check::BoundedWait,
        Check::BriefWait,
        Check::NoSpinning,
        Check::GuardedData,
        Check::TwentyThreads,
        Check::KillThePrimary,
        Check::Alerts,
    ];

    fn is_met_by(self, process: &Process, library: &Library, plan: &Plan) -> bool {
        let job = &plan.jobs[process.client];
        match self {
            Check::GuardedData => {
                let repeats_calls = Harms::possible_in(plan).contains(HarmKind::DuplicateCall);
                plan.data.guard != Guard::None && (plan.data.idempotent_calls || !repeats_calls)
            }
            Check::TakesALock => {
                library.backend() != Backend::None
                    && job.has(Action::Lock)
                    && library.on_fail != OnFail::Continue
            }
            _ if library.backend() == Backend::None => true,
            Check::DataInsideLock if library.shares() && library.mode != LockMode::Upgrade => {
                !job.has(Action::Write) && !job.has(Action::Call)
            }
            Check::DataInsideLock => job.keeps_data_inside_lock(plan.data.isolation),
            Check::AtomicAcquire => library.recipe != Recipe::SetnxExpire,
            // Spring's threads queue on a lock of their own first.
            Check::UniqueOwner if library.backend() == Backend::Database => plan.data.pooler == Pooler::None,
            Check::UniqueOwner => match library.owner {
                Owner::Thread | Owner::Acquisition => true,
                Owner::Process => library.recipe == Recipe::Spring,
                Owner::Constant => false,
            },
            // A semaphore takes a release from anyone.
            Check::CheckedRelease => library.release == Release::Compare && library.permits.is_none(),
            Check::ReleaseOnEveryPath => releases_all(job, library),
            Check::KeyPerItem => process.holds.iter().all(|hold| plan.holds[hold].sibling == hold),
            Check::LeaseCoversWork if library.throws() => false,
            Check::LeaseCoversWork => {
                (library.watchdog && library.renews_in_time()) || library.lease >= Some(3 * job.longest())
            }
            Check::BoundedWait => !library.waits_for_ever(),
            Check::BriefWait => library.wait.is_some_and(|wait| BRIEF_WAIT.contains(&wait)),
            // These do not turn on any one setting.
            Check::TwentyThreads | Check::KillThePrimary | Check::Alerts => true,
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
            Check::BoundedWait if library.recipe == Recipe::SetnxExpire => {
                (FaultKind::Crash, Anchor::Command(Sent::Setnx))
            }
            Check::CheckedRelease if library.release == Release::GetDel => {
                let query = if library.layout().is_hash() { Sent::Hexists } else { Sent::Get };
                (FaultKind::Pause, Anchor::Command(query))
            }
            Check::LeaseCoversWork if library.lease.is_none() => (FaultKind::Crash, locked),
            Check::BoundedWait | Check::BriefWait | Check::NoSpinning | Check::KeyPerItem => {
                (FaultKind::Interrupt, locked)
            }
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
                matches!(
                    why,
                    Why::DeletedBy(_) | Why::DeletedUnderSameOwner(_) | Why::DeletedAfterFailedLock(_)
                ) || why == Why::InnerUnlockFreed
            }),
            Check::ReleaseOnEveryPath => measures.orphan > 0,
            Check::LeaseCoversWork => {
                let has_thrown =
                    measures.acquire_failures > 0 && run.plan.libraries.iter().any(Library::throws);
                measures.stale > 0 || measures.stuck || has_thrown
            }
            Check::BoundedWait => measures.stuck && measures.kept_waiting.is_some(),
            Check::KeyPerItem => measures.lock_wait_p99 > lease / 4 || measures.acquire_failures > 0,
            Check::BriefWait => {
                let never_waits = run
                    .plan
                    .locking_libraries()
                    .all(|it| it.wait.is_some_and(|wait| wait < *BRIEF_WAIT.start()));
                let has_waited =
                    measures.kept_waiting.is_some() || measures.lock_wait_p99 > *BRIEF_WAIT.end();
                if never_waits { measures.acquire_failures > 0 } else { has_waited }
            }
            Check::TwentyThreads | Check::KillThePrimary | Check::Alerts => false,
            Check::NoSpinning => measures.commands > 20 * measures.lock_calls,
            Check::TakesALock | Check::DataInsideLock | Check::GuardedData => {
                measures.bad_writes + measures.duplicate_calls > 0
            }
        }
    }

    /// Tries no fault at all, and then ever longer ones, in quarters of the lease.
    async fn demonstrate(self, scenario: &Scenario, plan: &Plan, budget: &Budget) -> Option<Scenario> {
        // A bad write depends on when the rival comes, which the search finds.
        if matches!(self, Check::TakesALock | Check::DataInsideLock | Check::GuardedData) {
            let verifier = Verifier::new(Design::new(scenario, plan), Harms::TO_DATA, budget).await;
            let findings = verifier.with_one_fault(CLIENT_PAUSE, budget).await;
            return findings
                .iter()
                .find_map(|finding| Some(finding.outcome.counterexample()?.scenario.clone()));
        }
        let (process, library) = self.offender(plan)?;
        let mut shown = scenario.without_faults();
        if self == Check::UniqueOwner && library.owner == Owner::Process {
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
            let run = budget.run(Plan::new(&shown).ok()?).await;
            if self.is_shown_by(&run) {
                shown.fit_duration(run.findings.measures.end, run.findings.measures.unfinished);
                return Some(shown);
            }
        }
        None
    }
}

/// Whether each lock meets an unlock that the library accepts.
fn releases_all(job: &Job, library: &Library) -> bool {
    let mut depths = vec![0_u32; job.keys.len()];
    for step in &job.steps {
        let depth = &mut depths[step.key];
        match step.action {
            Action::Lock => *depth += 1,
            Action::UnlockElsewhere if library.minds_thread() => {}
            Action::Unlock | Action::UnlockElsewhere => *depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depths.iter().all(|&depth| depth == 0)
}

/// With no lock at all, the items about the lock are left out. So are those about a lease or an owner that it lacks.
pub async fn review(scenario: &Scenario, plan: &Plan, budget: &Budget) -> Vec<CheckResult> {
    let locks = |(process, _): (&Process, _)| plan.jobs[process.client].has(Action::Lock);
    let has_lock = plan.lockers().any(locks);
    let applies = |check: &Check| match check {
        Check::TakesALock | Check::GuardedData => true,
        Check::LeaseCoversWork => has_lock && plan.servers.backend != Backend::Database,
        Check::UniqueOwner => has_lock && plan.locking_libraries().any(|library| library.permits.is_none()),
        _ => has_lock,
    };
    let calm = scenario.without_faults();
    let expires_unprovoked =
        budget.try_out(&calm).await.is_some_and(|it| it.stale > 0 && it.expired_keys > 0);
    let mut findings = Vec::new();
    for check in Check::ALL.into_iter().filter(applies) {
        let (standing, demonstration) = match check {
            Check::TwentyThreads => drills::twenty_threads(scenario, plan, budget).await,
            Check::KillThePrimary => drills::kill_the_primary(scenario, plan, budget).await,
            Check::Alerts => (Standing::Unknown, None),
            Check::LeaseCoversWork if expires_unprovoked => (Standing::Unmet, Some(calm.clone())),
            _ if check.offender(plan).is_none() => (Standing::Met, None),
            _ => (Standing::Unmet, check.demonstrate(scenario, plan, budget).await),
        };
        findings.push(CheckResult { check, standing, demonstration });
    }
    findings
}
