//! The usual fixes, each simulated against the scenario's own faults.

use super::Budget;
use super::probe::lease_of;
use super::recipes::{lease_for_all, with_recipe};
use crate::analysis::{Measures, Run, Verdict, Why, Work};
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::scenario::time::LONGEST;
use crate::scenario::{
    Action, Client, Duration, FaultKind, Guard, Lease, MS, Micros, Owner, Persistence, Recipe, Release,
    Renew, ResourceKind, SECOND, Scenario, Span, Step, TokenSource,
};

/// About what a concurrent collector's worst pause is.
const SHORT_PAUSE: Micros = 200 * MS;
/// Replicas report once a second, so a lower `max_lag` would refuse writes on a healthy primary.
const SHORT_LAG: Micros = 2 * SECOND;
/// Fixes that fail are instructive, but no more than this many come before those that work.
const EARLY_FAILURES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fix {
    Lease(Micros),
    ShorterPause(Micros),
    HalfTheWork,
    Watchdog,
    AtomicAcquire,
    OwnOwner,
    CompareAndDelete,
    WriteInsideLock,
    /// For once-only work: look whether it is done.
    ReadFirst,
    Wait,
    MinReplicas,
    SyncedDisk,
    Redlock,
    CheckBeforeWrite,
    Guard(Guard),
}

#[derive(Clone, Debug)]
pub struct Card {
    pub fix: Fix,
    pub scenario: Scenario,
    pub measures: Measures,
    /// Whether the fix still does its job with the faults moved and stretched. `None` until `stress` has run.
    pub holds_up: Option<bool>,
}

impl Card {
    /// Whether it fixed this run: all harm, or for a guard, the harm to data.
    pub fn helps(&self, measures: &Measures) -> bool {
        match self.fix {
            Fix::Guard(_) | Fix::CheckBeforeWrite => {
                let is_working = measures.work != Work::NotDone && !measures.stuck;
                measures.bad_writes == 0 && measures.cut_short.is_none() && is_working
            }
            _ => measures.verdict() == Verdict::Safe,
        }
    }
}

fn edit_steps(scenario: &mut Scenario, change: impl Fn(&mut Vec<Step>)) {
    for client in &mut scenario.clients {
        let mut steps = client.job().to_vec();
        change(&mut steps);
        if steps != client.job() {
            client.steps = Some(steps);
        }
    }
}

fn position(steps: &[Step], action: Action) -> Option<usize> {
    steps.iter().position(|step| step.action == action)
}

/// Gives a job that writes without having read a read, as soon as it has the lock.
fn read_first(steps: &mut Vec<Step>) {
    let Some(write) = position(steps, Action::Write) else { return };
    if position(&steps[..write], Action::Read).is_none() {
        let lock = steps[..write].iter().rposition(|step| step.action == Action::Lock);
        steps.insert(lock.map_or(0, |lock| lock + 1), Step::of(Action::Read));
    }
}

/// Gives a watchdog to each client that has one in the plan.
fn keep_watchdogs(scenario: &mut Scenario, plan: &Plan) {
    if plan.lockers().all(|(_, library)| library.watchdog) {
        scenario.lock.watchdog = Some(true);
        return;
    }
    for (process, _) in plan.lockers().filter(|(_, library)| library.watchdog) {
        scenario.clients[process.client].lock.watchdog = Some(true);
    }
}

impl Fix {
    /// Leaves the scenario as it is where the fix does not apply, or is already in place.
    fn apply(self, scenario: &mut Scenario, plan: &Plan) {
        let any = |test: fn(&Library) -> bool| {
            plan.libraries.iter().any(|library| library.backend() == Backend::Redis && test(library))
        };
        let locks = plan.locking_libraries().next().is_some();
        match self {
            Fix::Lease(lease) if locks => {
                scenario.set_everywhere(|settings| &mut settings.lease, Some(Lease(Some(lease))));
            }
            Fix::ShorterPause(most) => {
                let pauses = scenario.faults.iter_mut().zip(&plan.faults).filter(|(_, fault)| {
                    fault.kind == FaultKind::Pause && fault.on[0].as_process().is_some()
                });
                pauses
                    .filter(|(fault, _)| fault.lasts.is_some_and(|lasts| lasts.high > most))
                    .for_each(|(fault, _)| fault.lasts = Some(Span::exactly(most)));
            }
            Fix::HalfTheWork => {
                for work in scenario.clients.iter_mut().map(Client::last_work) {
                    *work = Span::between(work.low / 2, work.high / 2);
                }
            }
            Fix::Watchdog if any(|library| !library.watchdog && library.lease > Some(0)) => {
                scenario.set_everywhere(|settings| &mut settings.watchdog, Some(true))
            }
            Fix::AtomicAcquire if any(|library| library.recipe == Recipe::SetnxExpire) => {
                scenario.set_everywhere(|settings| &mut settings.recipe, Some(Recipe::SetNx));
            }
            Fix::OwnOwner
                if any(|library| library.owner == Owner::Process && library.recipe != Recipe::Spring) =>
            {
                scenario.set_everywhere(|settings| &mut settings.owner, None)
            }
            Fix::CompareAndDelete
                if any(|library| {
                    library.release != Release::Compare
                        || (library.watchdog && library.renew != Renew::Compare)
                }) =>
            {
                scenario.set_everywhere(|settings| &mut settings.release, Some(Release::Compare));
                scenario.set_everywhere(|settings| &mut settings.renew, Some(Renew::Compare));
            }
            Fix::WriteInsideLock => edit_steps(scenario, |steps| {
                if let (Some(unlock), Some(write)) =
                    (position(steps, Action::Unlock), position(steps, Action::Write))
                    && unlock < write
                {
                    let unlock = steps.remove(unlock);
                    steps.insert(write, unlock);
                }
            }),
            Fix::ReadFirst if plan.resource == ResourceKind::Once => edit_steps(scenario, read_first),
            Fix::Wait if plan.servers.has_replicas() && any(|library| !library.sync) => {
                scenario.set_everywhere(|settings| &mut settings.sync, Some(true))
            }
            Fix::MinReplicas if plan.servers.min_replicas == 0 && any(|_| true) => {
                scenario.redis.min_replicas = Some(1);
                scenario.redis.max_lag = Some(Duration(SHORT_LAG));
            }
            Fix::SyncedDisk => scenario.redis.persistence = Some(Persistence::Always),
            Fix::Redlock if plan.servers.voters() == 1 && any(|_| true) => {
                *scenario = with_recipe(scenario, Recipe::Redlock, plan);
                keep_watchdogs(scenario, plan);
            }
            Fix::CheckBeforeWrite if locks => edit_steps(scenario, |steps| {
                if let Some(write) =
                    position(steps, Action::Write).filter(|_| position(steps, Action::Check).is_none())
                {
                    steps.insert(write, Step::of(Action::Check));
                }
            }),
            Fix::Guard(guard)
                if guard != plan.guard
                    && (guard != Guard::UniqueKey || plan.resource == ResourceKind::Once) =>
            {
                scenario.resource.guard = Some(guard);
                if guard.needs_token() && plan.servers.voters() > 1 {
                    scenario.set_everywhere(|settings| &mut settings.token, Some(TokenSource::Sequencer));
                }
            }
            _ => {}
        }
    }
}

/// Twice the lease, or a usual one in place of none, as far as the real system allows.
fn longer_lease(plan: &Plan) -> Option<Fix> {
    let current = lease_of(plan);
    if plan.locking_libraries().any(|library| library.lease.is_none()) {
        return lease_for_all(plan, current).map(Fix::Lease);
    }
    lease_for_all(plan, (2 * current).min(LONGEST)).filter(|&lease| lease > current).map(Fix::Lease)
}

/// That of the worst window or the first bad write, whichever the verdict is about.
fn leading_cause(run: &Run) -> Option<Why> {
    let findings = &run.findings;
    let of_window =
        || findings.windows.iter().min_by_key(|window| window.kind).map(|it| run.window_reason(it));
    let of_write = || findings.bad_writes.first().map(|bad| run.bad_write_reason(bad));
    let reason = if findings.measures.verdict() == Verdict::BadWrite { of_write() } else { of_window() };
    reason.map(|reason| reason.why)
}

/// Plain mistakes first, then what answers the cause, then the rest. Some come twice, and some do not apply.
fn candidates(run: &Run) -> Vec<Fix> {
    let longer_lease = longer_lease(&run.plan);
    let fencing = if run.plan.guard == Guard::Fencing { Guard::FencingReads } else { Guard::Fencing };
    let unique_key = Fix::Guard(Guard::UniqueKey);
    let answers = match leading_cause(run) {
        // The lock did all that a lock can, so no better one would help.
        Some(Why::AlreadyDoneBy(_) | Why::WroteTwice) => return vec![Fix::ReadFirst, unique_key],
        Some(Why::NotRenewed { .. }) => vec![Fix::Watchdog, Fix::HalfTheWork],
        Some(Why::SplitBrain { .. }) => vec![Fix::MinReplicas, Fix::Redlock],
        Some(Why::Restarted { .. }) => vec![Fix::SyncedDisk, Fix::Redlock],
        Some(Why::NotReplicated { .. } | Why::Evicted | Why::ClockJumped { .. }) => vec![Fix::Redlock],
        _ => longer_lease.into_iter().collect(),
    };
    let mut fixes = vec![
        Fix::AtomicAcquire,
        Fix::OwnOwner,
        Fix::CompareAndDelete,
        Fix::WriteInsideLock,
        Fix::ReadFirst,
        Fix::Wait,
    ];
    fixes.extend(answers);
    fixes.push(unique_key);
    fixes.extend(longer_lease);
    fixes.extend([
        Fix::Redlock,
        Fix::CheckBeforeWrite,
        Fix::Guard(fencing),
        Fix::Guard(Guard::VersionCas),
        Fix::ShorterPause(SHORT_PAUSE),
        Fix::Watchdog,
        Fix::HalfTheWork,
    ]);
    fixes
}

/// Whether the real system would refuse or change a setting of some process that it took as it was before.
fn adds_objection(before: &Plan, after: &Plan) -> bool {
    after.processes.indices().any(|process| {
        let mut libraries = before.libraries_used_by(process).zip(after.libraries_used_by(process));
        libraries.any(|(old, new)| new.objection.is_some() && new.objection != old.objection)
    })
}

/// The fixes that apply, those that answer the cause first.
pub async fn cards(scenario: &Scenario, run: &Run, budget: &Budget) -> Vec<Card> {
    let mut cards: Vec<Card> = Vec::new();
    for fix in candidates(run) {
        let mut fixed = scenario.clone();
        fix.apply(&mut fixed, &run.plan);
        if fixed != *scenario
            && cards.iter().all(|card| card.fix != fix)
            && let Ok(plan) = Plan::new(&fixed)
            && !adds_objection(&run.plan, &plan)
        {
            let measures = budget.measure(&plan, plan.seed).await;
            cards.push(Card { fix, scenario: fixed, measures, holds_up: None });
        }
    }
    let mut failures = 0;
    let is_late_failure = |card: &mut Card| {
        let fails = !card.helps(&card.measures);
        failures += usize::from(fails);
        fails && failures > EARLY_FAILURES
    };
    let late_failures: Vec<Card> = cards.extract_if(.., is_late_failure).collect();
    cards.extend(late_failures);
    cards
}
