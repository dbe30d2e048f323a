//! The same jobs and faults under another library.

use super::probe::lease_of;
use crate::client::{Backend, Library, Objection};
use crate::plan::Plan;
use crate::scenario::{
    Action, FaultKind, Lease, LockSettings, Micros, Patience, Recipe, SECOND, Scenario, Topology,
};

/// The lease nearest to this one that the real system takes as it is, with these settings.
pub(super) fn accepted_lease(settings: &LockSettings, lease: Micros) -> Micros {
    let asked = LockSettings { lease: Some(Lease(Some(lease))), ..settings.clone() };
    let Ok(library) = Library::new(&asked) else { return lease };
    match library.objection {
        Some(Objection::LeaseTooShortToRenew { least }) => least,
        Some(Objection::SessionChanged { .. }) => library.lease.unwrap_or(lease),
        Some(Objection::HeldPastLease) => library.hold_at_least,
        Some(Objection::TimesOutOfOrder) => {
            (library.renew_deadline.unwrap_or(0) / SECOND + 1).max(lease / SECOND) * SECOND
        }
        Some(
            Objection::NoSuchSetting(_)
            | Objection::NoWatchdog { .. }
            | Objection::NoZeroWait { .. }
            | Objection::NoSuchVersion { .. },
        )
        | None => lease,
    }
}

/// The same for all the libraries in use. `None` if they agree on none near it.
pub(super) fn lease_for_all(plan: &Plan, lease: Micros) -> Option<Micros> {
    let adjust = |lease, library: &Library| accepted_lease(&library.as_settings(), lease);
    let lease = plan.locking_libraries().fold(lease, adjust);
    plan.locking_libraries().all(|library| adjust(lease, library) == lease).then_some(lease)
}

/// Keeps what belongs to the job: how long it waits and holds, what it does on a failure, and its lease, so that the comparison is fair. The rest is
/// the library's own.
pub(super) fn with_recipe(scenario: &Scenario, recipe: Recipe, plan: &Plan) -> Scenario {
    let mut other = scenario.clone();
    let bare = LockSettings { recipe: Some(recipe), ..LockSettings::default() };
    let accepted = |lease| Lease(Some(accepted_lease(&bare, lease)));
    let is_redis = matches!(Backend::of(recipe), Backend::Redis | Backend::None);
    for steps in other.clients.iter_mut().flat_map(|client| &mut client.steps) {
        let lacking = steps.iter_mut().filter(|step| !Library::has_step(recipe, step.action));
        lacking.for_each(|step| step.action = Action::Check);
        steps.retain(|step| Library::has_step(recipe, step.action));
    }
    let kept = |settings: &mut LockSettings| LockSettings {
        lease: settings.lease.and_then(|lease| lease.0).filter(|&lease| lease > 0).map(accepted),
        wait: settings.wait,
        on_fail: settings.on_fail,
        hold_at_least: settings.hold_at_least.filter(|_| is_redis),
        ..LockSettings::default()
    };
    other.all_lock_settings().for_each(|settings| *settings = kept(settings));
    other.lock.lease.get_or_insert(accepted(lease_of(plan)));
    other.all_lock_settings().for_each(|settings| *settings = Library::own_settings(recipe, settings));
    other.set_everywhere(|settings| &mut settings.recipe, Some(recipe));
    if matches!(Backend::of(recipe), Backend::Kubernetes | Backend::Database) {
        other.redis = Default::default();
    }
    on_its_topology(other, plan)
}

/// Changes the recipe alone. Where Redlock has another default for the lease, the watchdog or the wait, each
/// client keeps what it had.
pub(super) fn with_redlock(scenario: &Scenario, plan: &Plan) -> Scenario {
    let mut other = scenario.clone();
    let is_unlocked = |settings: &LockSettings| settings.recipe == Some(Recipe::None);
    for settings in other.all_lock_settings().filter(|settings| !is_unlocked(settings)) {
        settings.recipe = settings.recipe.map(|_| Recipe::Redlock);
        settings.version = None;
    }
    other.lock.recipe.get_or_insert(Recipe::Redlock);
    let first = plan.lockers().next().map(|(_, library)| library);
    if let Some(library) = first.filter(|_| !is_unlocked(&other.lock)) {
        other.lock = keeping(library, &other.lock, &LockSettings::default());
    }
    for (process, library) in plan.lockers() {
        let own = &mut other.clients[process.client].lock;
        *own = keeping(library, own, &other.lock);
    }
    on_its_topology(other, plan)
}

/// The settings, with whatever it takes to keep this library's lease, watchdog and wait.
fn keeping(library: &Library, settings: &LockSettings, base: &LockSettings) -> LockSettings {
    let Ok(new) = Library::new(&settings.over(base)) else { return settings.clone() };
    LockSettings {
        lease: (new.lease != library.lease).then_some(Lease(library.lease)).or(settings.lease),
        watchdog: (new.watchdog != library.watchdog).then_some(library.watchdog).or(settings.watchdog),
        wait: (new.wait != library.wait).then_some(Patience(library.wait)).or(settings.wait),
        ..settings.clone()
    }
}

/// Gives a quorum lock independent nodes, and takes them from any other.
fn on_its_topology(mut other: Scenario, plan: &Plan) -> Scenario {
    let mut libraries =
        other.clients.iter().filter_map(|client| Library::new(&client.lock.over(&other.lock)).ok());
    let wants_nodes = libraries.any(|library| library.quorum.is_some());
    if wants_nodes != (plan.servers.topology == Topology::Independent) {
        other.redis.topology = wants_nodes.then_some(Topology::Independent);
        let nodes = if wants_nodes { other.redis.nodes.unwrap_or(5) } else { 1 };
        other.forget(|name| {
            name == "sentinel"
                || name
                    .strip_prefix('r')
                    .is_some_and(|number| number.parse().is_ok_and(|number: u64| number > nodes))
        });
        other.faults.retain(|fault| fault.kind != Some(FaultKind::MigrateSlot));
        // Independent nodes have no failover: the node just dies.
        for fault in other.faults.iter_mut().filter(|fault| fault.kind == Some(FaultKind::Failover)) {
            fault.kind = Some(FaultKind::Crash);
            fault.on = Some(vec!["r1".into()]);
            fault.lasts = None;
            fault.to = None;
        }
    }
    other
}
