//! The usual fixes, and what each changes in a scenario.

use serde::{Deserialize, Serialize};

use super::recipes::{with_recipe, with_redlock};
use super::{Harms, rewrites};
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::scenario::{
    Action, Client, Duration, FaultKind, Guard, HarmKind, Lease, LockMode, Micros, OnFail, Owner, Patience,
    Persistence, Pooler, Recipe, Release, Renew, SECOND, Scenario, Span, Step, TokenSource,
};

/// Replicas report once a second, so a lower `max_lag` would refuse writes on a healthy primary.
const SHORT_LAG: Micros = 2 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    IdempotentCalls,
    TransactionInsideLock,
    RowLock,
    SameOrder,
    SameKey,
    SameThread,
    /// Return at a failed lock call.
    HeedFailure,
    StopAtOnce,
    HoldAtLeast(Micros),
    BoundedWait(Micros),
    /// A store that serves its waiters in order.
    Queue,
    Majority,
    FairLock,
    WriteLock,
    /// In place of a semaphore.
    LeasedLock,
    StopBeforeRelease,
    /// For a lock in the database.
    Ping,
    IdleTimeout(Micros),
    NoPooler,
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

fn switch_within_redisson(scenario: &mut Scenario, recipe: Recipe) {
    scenario.set_everywhere(|settings| &mut settings.recipe, Some(recipe));
    scenario.all_lock_settings().for_each(|settings| *settings = Library::own_settings(recipe, settings));
}

/// Three pings fit into the idle timeout.
fn ping_in_time(scenario: &mut Scenario) {
    let every = scenario.resource.idle_timeout.map(|idle| Duration((idle.0 / 3).max(1)));
    scenario.set_everywhere(|settings| &mut settings.watchdog, Some(true));
    scenario.set_everywhere(|settings| &mut settings.renew_every, every);
}

impl Fix {
    /// The harms that it is meant to stop.
    pub(super) fn answers(self) -> Harms {
        match self {
            Fix::Guard(_) | Fix::Sequencer => Harms::only(HarmKind::BadWrite),
            Fix::IdempotentCalls => Harms::only(HarmKind::DuplicateCall),
            Fix::CheckBeforeWrite
            | Fix::ReadFirst
            | Fix::WriteInsideLock
            | Fix::TransactionInsideLock
            | Fix::RowLock
            | Fix::SameKey
            | Fix::HoldAtLeast(_) => Harms::TO_DATA,
            Fix::AtomicAcquire
            | Fix::NoWatchdog
            | Fix::Unlock
            | Fix::SameOrder
            | Fix::SameThread
            | Fix::BoundedWait(_)
            | Fix::Queue
            | Fix::FairLock
            | Fix::IdleTimeout(_)
            | Fix::Majority => Harms::only(HarmKind::Stuck),
            _ => Harms::all(),
        }
    }

    /// Leaves the scenario as it is where the fix does not apply, or is already in place.
    pub(super) fn apply(self, scenario: &mut Scenario, plan: &Plan) {
        let any = |test: fn(&Library) -> bool| {
            plan.libraries.iter().any(|library| library.backend() == Backend::Redis && test(library))
        };
        let is_in_database = plan.servers.backend == Backend::Database;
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
                    *work = Span { low: (work.low + 1) / 2, high: (work.high + 1) / 2, ..*work };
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
            Fix::Unlock if locks => edit_steps(scenario, rewrites::unlock_at_end),
            Fix::AtomicAcquire if any(|library| library.recipe == Recipe::SetnxExpire) => {
                let split = scenario.all_lock_settings().filter(|it| it.recipe == Some(Recipe::SetnxExpire));
                split.for_each(|settings| settings.recipe = Some(Recipe::SetNx));
            }
            Fix::OwnOwner
                if any(|it| {
                    it.owner == Owner::Constant || (it.owner == Owner::Process && it.recipe != Recipe::Spring)
                }) =>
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
            Fix::WriteInsideLock => edit_steps(scenario, rewrites::write_inside_lock),
            Fix::ReadFirst if plan.data.most_writes().is_some() => edit_steps(scenario, rewrites::read_first),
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
            Fix::CheckBeforeWrite if locks => edit_steps(scenario, rewrites::check_before_write),
            Fix::Guard(guard)
                if guard != plan.data.guard && (guard != Guard::UniqueKey || plan.data.is_once()) =>
            {
                scenario.resource.guard = Some(guard);
            }
            Fix::Sequencer if plan.data.guard.needs_token() && any(|it| it.token == TokenSource::Store) => {
                scenario.set_everywhere(|settings| &mut settings.token, Some(TokenSource::Sequencer));
            }
            Fix::IdempotentCalls if Harms::possible_in(plan).contains(HarmKind::DuplicateCall) => {
                scenario.resource.idempotent_calls = Some(true)
            }
            Fix::TransactionInsideLock if locks => edit_steps(scenario, rewrites::transaction_inside_lock),
            Fix::RowLock => edit_steps(scenario, rewrites::lock_the_row),
            Fix::SameKey => edit_steps(scenario, |steps| rewrites::lock_the_record(steps)),
            Fix::SameThread => edit_steps(scenario, |steps| rewrites::unlock_on_same_thread(steps)),
            Fix::SameOrder => {
                for client in &mut scenario.clients {
                    let own_key = client.own_key().to_string();
                    client.steps.iter_mut().for_each(|steps| rewrites::lock_in_order(steps, &own_key));
                }
            }
            Fix::HeedFailure if plan.locking_libraries().any(|it| it.on_fail != OnFail::End) => {
                scenario.set_everywhere(|settings| &mut settings.on_fail, None)
            }
            Fix::StopAtOnce if plan.locking_libraries().any(|it| it.stop_after > 0) => {
                scenario.set_everywhere(|settings| &mut settings.stop_after, None)
            }
            Fix::HoldAtLeast(least) if any(|it| it.recipe == Recipe::ShedLock && it.hold_at_least == 0) => {
                scenario.set_everywhere(|settings| &mut settings.hold_at_least, Some(Duration(least)))
            }
            Fix::BoundedWait(wait) if plan.locking_libraries().any(Library::waits_for_ever) => {
                scenario.set_everywhere(|settings| &mut settings.wait, Some(Patience(Some(wait))))
            }
            Fix::Queue if any(|_| true) && scenario.faults.is_empty() => {
                *scenario = with_recipe(scenario, Recipe::Etcd, plan)
            }
            Fix::FairLock if any(|it| matches!(it.recipe, Recipe::Redisson | Recipe::RedissonRw)) => {
                switch_within_redisson(scenario, Recipe::RedissonFair)
            }
            Fix::LeasedLock if any(|it| it.permits.is_some()) => {
                switch_within_redisson(scenario, Recipe::Redisson)
            }
            Fix::WriteLock => {
                // Those who only read stay readers.
                let shared = scenario.lock.clone();
                for client in scenario.clients.iter_mut() {
                    let mode = client.lock.over(&shared).mode.unwrap_or(LockMode::Write);
                    let writes =
                        client.job().iter().any(|step| matches!(step.action, Action::Write | Action::Call));
                    if mode == LockMode::Upgrade || (mode == LockMode::Read && writes) {
                        client.lock.mode = Some(LockMode::Write);
                    }
                }
            }
            Fix::StopBeforeRelease if plan.libraries.iter().any(|it| it.release_on_cancel) => {
                scenario.set_everywhere(|settings| &mut settings.release_on_cancel, None)
            }
            Fix::Ping if is_in_database => ping_in_time(scenario),
            Fix::IdleTimeout(idle) if is_in_database && plan.data.idle_timeout.is_none() => {
                scenario.resource.idle_timeout = Some(Duration(idle));
                ping_in_time(scenario);
            }
            Fix::NoPooler if is_in_database && plan.data.pooler != Pooler::None => {
                scenario.resource.pooler = None
            }
            Fix::Majority if any(|it| it.recipe == Recipe::RedissonMulti) => {
                let needy =
                    scenario.all_lock_settings().filter(|it| it.recipe == Some(Recipe::RedissonMulti));
                needy.for_each(|settings| settings.recipe = Some(Recipe::RedissonRedlock));
            }
            _ => {}
        }
    }
}
