//! The settings against a go-live checklist. Each finding comes with a fault that shows it, found by running.

use super::Pace;
use super::probe::lease_of;
use crate::analysis::{Run, Why};
use crate::scenario::time::LONGEST;
use crate::scenario::*;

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
pub struct Finding {
    pub check: Check,
    pub passes: bool,
    /// The scenario with only the fault that shows the finding. `None` if these jobs never show it.
    pub demonstration: Option<Scenario>,
}

impl Check {
    const ALL: [Check; 9] = {
        use Check::*;
        [
            AtomicAcquire,
            UniqueOwner,
            CheckedRelease,
            ReleaseOnEveryPath,
            KeyPerItem,
            LeaseCoversWork,
            BoundedWait,
            NoSpinning,
            GuardedData,
        ]
    };

    fn passes(self, plan: &Plan) -> bool {
        let all = |test: &dyn Fn(&Rules) -> bool| {
            plan.rules.iter().all(|rules| rules.store == Store::None || test(rules))
        };
        let count = |job: &Job, action| job.steps.iter().filter(|step| step.action == action).count();
        let work = |job: &Job| {
            job.steps.iter().filter_map(|step| step.length).map(|length| length.high).sum::<Micros>()
        };
        match self {
            Check::AtomicAcquire => all(&|rules| rules.acquire != Acquire::SetnxThenExpire),
            Check::UniqueOwner => all(&|rules| rules.owner != Owner::Process || rules.local_lock),
            Check::CheckedRelease => all(&|rules| rules.release == Release::Compare),
            Check::ReleaseOnEveryPath => {
                plan.jobs.iter().all(|job| count(job, Action::Unlock) >= count(job, Action::Lock))
            }
            Check::KeyPerItem => {
                plan.threads.iter().enumerate().all(|(index, thread)| thread.sibling == index)
            }
            Check::LeaseCoversWork => {
                all(&|rules| rules.watchdog || rules.lease >= plan.jobs.iter().map(|job| 3 * work(job)).max())
            }
            Check::BoundedWait => all(&|rules| rules.wait.is_some() || rules.tries.is_some()),
            Check::NoSpinning => all(&|rules| {
                rules.wait == Some(0)
                    || rules.tries.is_some()
                    || !matches!(rules.retry, Retry::Every(gap) if gap.high < 500 * MS)
            }),
            Check::GuardedData => plan.guard != Guard::None,
        }
    }

    /// The fault to try on the first client.
    fn provocation(self, plan: &Plan) -> (FaultKind, Anchor) {
        let (locked, rules) = (Anchor::Step(Action::Lock), &plan.rules[0]);
        match self {
            Check::AtomicAcquire => (FaultKind::Crash, Anchor::Command(Sent::Setnx)),
            Check::CheckedRelease if rules.release == Release::GetDel => (
                FaultKind::Pause,
                Anchor::Command(if rules.layout() == crate::redis::Layout::Hash {
                    Sent::Hexists
                } else {
                    Sent::Get
                }),
            ),
            Check::LeaseCoversWork if rules.lease.is_none() => (FaultKind::Crash, locked),
            Check::BoundedWait | Check::NoSpinning | Check::KeyPerItem => (FaultKind::Interrupt, locked),
            Check::GuardedData => (FaultKind::Pause, Anchor::Step(Action::Read)),
            _ => (FaultKind::Pause, locked),
        }
    }

    fn is_shown_by(self, run: &Run) -> bool {
        let (measures, lease) = (&run.findings.measures, lease_of(&run.plan));
        let mut reasons = run.findings.windows.iter().take(20).map(|window| run.window_reason(window).why);
        match self {
            Check::AtomicAcquire => measures.stuck,
            Check::UniqueOwner => reasons.any(|why| why == Why::SharedOwner),
            Check::CheckedRelease => {
                let mut lapses = run
                    .findings
                    .lapses
                    .iter()
                    .enumerate()
                    .filter_map(|(thread, lapses)| Some((thread, lapses.first()?)));
                lapses.any(|(thread, lapse)| matches!(run.lapse_reason(thread, lapse).why, Why::DeletedBy(_)))
            }
            Check::ReleaseOnEveryPath => measures.orphan > 0,
            Check::LeaseCoversWork => measures.stale > 0 || measures.stuck,
            Check::BoundedWait | Check::KeyPerItem => {
                measures.lock_wait_p99 > lease / 4
                    || (self == Check::KeyPerItem && measures.acquire_failures > 0)
            }
            Check::NoSpinning => measures.commands > 20 * measures.lock_calls,
            Check::GuardedData => measures.bad_writes > 0,
        }
    }

    /// Tries no fault at all, and then ever longer ones, in quarters of the lease.
    async fn demonstrate(self, scenario: &Scenario, plan: &Plan, pace: &Pace) -> Option<Scenario> {
        let mut shown = Scenario { faults: Vec::new(), expect: Expect::default(), ..scenario.clone() };
        if self == Check::UniqueOwner {
            shown.clients[0].threads = shown.clients[0].threads.max(Some(2));
        }
        let (kind, anchor) = self.provocation(plan);
        for quarters in 0..if kind == FaultKind::Pause { 24 } else { 2 } {
            let lasts = (kind == FaultKind::Pause)
                .then(|| Span::exactly((lease_of(plan) * quarters / 4).min(LONGEST)));
            let fault = Fault {
                kind: Some(kind),
                on: Some(vec![plan.processes[0].name.clone()]),
                after: Some(anchor),
                lasts,
                ..Fault::default()
            };
            shown.faults = (quarters > 0).then_some(fault).into_iter().collect();
            let run = pace.run(Plan::new(&shown).ok()?).await;
            if self.is_shown_by(&run) {
                shown.fit_duration(run.findings.measures.end, run.findings.measures.unfinished);
                return Some(shown);
            }
        }
        None
    }
}

pub async fn review(scenario: &Scenario, plan: &Plan, pace: &Pace) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in Check::ALL {
        let passes = check.passes(plan);
        let demonstration = if passes { None } else { check.demonstrate(scenario, plan, pace).await };
        findings.push(Finding { check, passes, demonstration });
    }
    findings
}
