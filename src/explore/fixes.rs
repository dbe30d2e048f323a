//! The usual fixes, each simulated against the scenario's own faults.

use super::Budget;
use super::probe::{at, instants, lease_of, move_fault};
use super::recipes::with_recipe;
use crate::analysis::{Measures, Run, Verdict, Why, Work};
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::scenario::time::LONGEST;
use crate::scenario::*;
use crate::trace::FaultId;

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
            Fix::Wait if plan.servers.has_replicas() && any(|library| !library.sync) => {
                scenario.set_everywhere(|settings| &mut settings.sync, Some(true))
            }
            Fix::MinReplicas if plan.servers.min_replicas == 0 && any(|_| true) => {
                (scenario.redis.min_replicas, scenario.redis.max_lag) = (Some(1), Some(Duration(SHORT_LAG)))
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

/// The fixes that apply, those that answer the cause first.
pub async fn cards(scenario: &Scenario, run: &Run, budget: &Budget) -> Vec<Card> {
    let (plan, findings) = (&run.plan, &run.findings);
    let lease = if plan.locking_libraries().any(|library| library.lease.is_none()) {
        lease_of(plan)
    } else {
        (2 * lease_of(plan)).min(LONGEST)
    };
    let window = findings
        .windows
        .iter()
        .min_by_key(|window| window.kind as u8)
        .map(|window| run.window_reason(window));
    let cause = window
        .or(findings.bad_writes.first().map(|write| run.bad_write_reason(write)))
        .map(|reason| reason.why);
    let first = match cause {
        Some(
            Why::NotReplicated { .. }
            | Why::SplitBrain { .. }
            | Why::Restarted { .. }
            | Why::Evicted
            | Why::ClockJumped { .. },
        ) => Fix::Redlock,
        Some(Why::NotRenewed { .. }) => Fix::HalfTheWork,
        _ => Fix::Lease(lease),
    };
    let fencing = if plan.guard == Guard::Fencing { Guard::FencingReads } else { Guard::Fencing };
    let mut fixes =
        vec![Fix::AtomicAcquire, Fix::OwnOwner, Fix::CompareAndDelete, Fix::WriteInsideLock, Fix::Wait];
    fixes.extend(match cause {
        Some(Why::NotRenewed { .. }) => Some(Fix::Watchdog),
        Some(Why::SplitBrain { .. }) => Some(Fix::MinReplicas),
        Some(Why::Restarted { .. }) => Some(Fix::SyncedDisk),
        _ => None,
    });
    fixes.extend([
        first,
        Fix::Guard(Guard::UniqueKey),
        Fix::Lease(lease),
        Fix::Redlock,
        Fix::CheckBeforeWrite,
        Fix::Guard(fencing),
    ]);
    fixes.extend([
        Fix::Guard(Guard::VersionCas),
        Fix::ShorterPause(SHORT_PAUSE),
        Fix::Watchdog,
        Fix::HalfTheWork,
    ]);
    let mut cards: Vec<Card> = Vec::new();
    for fix in fixes {
        let mut fixed = scenario.clone();
        fix.apply(&mut fixed, plan);
        if fixed != *scenario
            && cards.iter().all(|card| card.fix != fix)
            && let Some(measures) = budget.try_out(&fixed).await
        {
            cards.push(Card { fix, scenario: fixed, measures, holds_up: None });
        }
    }
    let failures: Vec<Card> = {
        let mut count = 0..;
        let is_late = |card: &mut Card| !card.helps(&card.measures) && count.next() >= Some(EARLY_FAILURES);
        cards.extract_if(.., is_late).collect()
    };
    cards.extend(failures);
    cards
}

/// How many faults are moved, one at a time, and to how many instants.
const STRESSED: (usize, usize) = (3, 24);

/// Whether a fix that helped still does when each fault is moved to the run's own event times and made from
/// half to four times as long, and when the work is.
pub async fn stress(card: &Card, budget: &Budget) -> bool {
    let Ok(fixed) = Plan::new(&card.scenario) else { return false };
    // A job that waits in vain or runs out of time is not the fix failing.
    let fails = |measures: Measures| !card.helps(&measures) && measures.verdict() <= Verdict::LockLost;
    let mut longest: Vec<FaultId> = fixed.faults.indices().collect();
    longest.sort_by_key(|&fault| -fixed.faults[fault].lasts.map_or(LONGEST, |lasts| lasts.high));
    let first_locker = fixed.first_locking_client();
    for stretch in [1, 2, 4] {
        let mut plan = fixed.clone();
        for length in plan.jobs[first_locker].steps.iter_mut().filter_map(|step| step.length.as_mut()) {
            *length =
                Span::between((length.low * stretch).min(LONGEST), (length.high * stretch).min(LONGEST));
        }
        if fails(budget.measure(&plan, plan.seed).await) {
            return false;
        }
    }
    for fault in longest.into_iter().take(STRESSED.0) {
        let (mut plan, mut without) = (fixed.clone(), fixed.clone());
        let removed = without.faults.remove(fault);
        let calm = budget.run(without).await;
        let onsets = instants(&calm, removed.on.first().copied(), STRESSED.1)
            .into_iter()
            .map(at)
            .chain([removed.onset.clone()]);
        for onset in onsets {
            // In quarters. Stale writes can need a pause that ends while the rival is still inside.
            for quarters in if removed.lasts.is_some() { &[2, 3, 4, 5, 6, 8, 16][..] } else { &[4] } {
                move_fault(
                    &mut plan,
                    fault,
                    onset.clone(),
                    removed.lasts.map(|lasts| lasts.high * quarters / 4),
                );
                if fails(budget.measure(&plan, plan.seed).await) {
                    return false;
                }
            }
        }
    }
    true
}
