//! The usual fixes, and what each changes in a scenario.

use super::Harms;
use super::recipes::with_redlock;
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::scenario::{
    Action, Client, Duration, FaultKind, Guard, HarmKind, Lease, Micros, Owner, Persistence, Recipe, Release,
    Renew, ResourceKind, SECOND, Scenario, Span, Step, TokenSource,
};

/// Replicas report once a second, so a lower `max_lag` would refuse writes on a healthy primary.
const SHORT_LAG: Micros = 2 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fix {
    Lease(Micros),
    ShorterPause(Micros),
    HalfTheWork,
    Watchdog,
    NoWatchdog,
    TakeALock,
    Unlock,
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
    /// Fencing tokens from a counter that outlives the lock's store.
    Sequencer,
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

impl Fix {
    /// The harms that it is meant to stop.
    pub(super) fn answers(self) -> Harms {
        match self {
            Fix::Guard(_)
            | Fix::Sequencer
            | Fix::CheckBeforeWrite
            | Fix::ReadFirst
            | Fix::WriteInsideLock => Harms::only(HarmKind::BadWrite),
            Fix::AtomicAcquire | Fix::NoWatchdog | Fix::Unlock => Harms::only(HarmKind::Stuck),
            _ => Harms::all(),
        }
    }

    /// Leaves the scenario as it is where the fix does not apply, or is already in place.
    pub(super) fn apply(self, scenario: &mut Scenario, plan: &Plan) {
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
            Fix::NoWatchdog if any(|library| library.watchdog) => {
                scenario.set_everywhere(|settings| &mut settings.watchdog, Some(false))
            }
            Fix::TakeALock => {
                let recipe = plan.locking_libraries().next().map_or(Recipe::Redisson, |it| it.recipe);
                let unlocked = scenario.all_lock_settings().filter(|it| it.recipe == Some(Recipe::None));
                unlocked.for_each(|settings| settings.recipe = Some(recipe));
            }
            Fix::Unlock if locks => edit_steps(scenario, |steps| {
                let count = |action| steps.iter().filter(|step| step.action == action).count();
                let missing = count(Action::Lock).saturating_sub(count(Action::Unlock));
                steps.extend(std::iter::repeat_n(Step::of(Action::Unlock), missing));
            }),
            Fix::AtomicAcquire if any(|library| library.recipe == Recipe::SetnxExpire) => {
                let split = scenario.all_lock_settings().filter(|it| it.recipe == Some(Recipe::SetnxExpire));
                split.for_each(|settings| settings.recipe = Some(Recipe::SetNx));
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
                if any(|library| library.release != Release::Compare) {
                    scenario.set_everywhere(|settings| &mut settings.release, Some(Release::Compare));
                }
                if any(|library| library.watchdog && library.renew != Renew::Compare) {
                    scenario.set_everywhere(|settings| &mut settings.renew, Some(Renew::Compare));
                }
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
                let moved = with_redlock(scenario, plan);
                // A fault that has nothing left to hit would make the card look better than it is.
                if moved.faults.len() == scenario.faults.len() {
                    *scenario = moved;
                }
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
            }
            Fix::Sequencer if plan.guard.needs_token() && any(|it| it.token == TokenSource::Store) => {
                scenario.set_everywhere(|settings| &mut settings.token, Some(TokenSource::Sequencer));
            }
            _ => {}
        }
    }
}
