//! The same jobs and faults under another library.

use super::Budget;
use crate::analysis::Measures;
use crate::client::{Library, Objection};
use crate::plan::Plan;
use crate::scenario::{FaultKind, Lease, LockSettings, Micros, Recipe, Scenario, Topology};

/// The lease nearest to this one that the real system takes as it is, with these settings.
pub(super) fn accepted_lease(settings: &LockSettings, lease: Micros) -> Micros {
    let asked = LockSettings { lease: Some(Lease(Some(lease))), ..settings.clone() };
    let Ok(library) = Library::new(&asked) else { return lease };
    match library.objection {
        Some(Objection::LeaseTooShortToRenew { least }) => least,
        Some(Objection::SessionChanged { .. }) => library.lease.unwrap_or(lease),
        Some(Objection::NoWatchdog { .. } | Objection::NoSuchVersion { .. }) | None => lease,
    }
}

/// The same for all the libraries in use. `None` if they agree on none near it.
pub(super) fn lease_for_all(plan: &Plan, lease: Micros) -> Option<Micros> {
    let adjust = |lease, library: &Library| accepted_lease(&library.as_settings(), lease);
    let lease = plan.locking_libraries().fold(lease, adjust);
    plan.locking_libraries().all(|library| adjust(lease, library) == lease).then_some(lease)
}

/// Keeps what belongs to the job: its lease if one is set, and how long it waits. The rest is the
/// library's own, and so is the topology that it needs.
pub(super) fn with_recipe(scenario: &Scenario, recipe: Recipe, plan: &Plan) -> Scenario {
    let mut other = scenario.clone();
    let bare = LockSettings { recipe: Some(recipe), ..LockSettings::default() };
    let accepted = |lease| Lease(Some(accepted_lease(&bare, lease)));
    let kept = |settings: &mut LockSettings| LockSettings {
        lease: settings.lease.and_then(|lease| lease.0).filter(|&lease| lease > 0).map(accepted),
        wait: settings.wait,
        ..LockSettings::default()
    };
    other.all_lock_settings().for_each(|settings| *settings = kept(settings));
    other.set_everywhere(|settings| &mut settings.recipe, Some(recipe));
    let wants_nodes = Library::new(&other.lock).is_ok_and(|library| library.quorum.is_some());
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

/// Each recipe that these faults can happen to, with its scenario and result.
pub async fn every_recipe(
    scenario: &Scenario,
    plan: &Plan,
    budget: &Budget,
) -> Vec<(Recipe, Scenario, Measures)> {
    let mut rows = Vec::new();
    for &recipe in Recipe::ALL {
        let mut other = if plan.libraries.iter().all(|library| library.recipe == recipe) {
            scenario.clone()
        } else {
            with_recipe(scenario, recipe, plan)
        };
        if let Some(measures) = budget.try_out(&other).await {
            other.fit_duration(measures.end, measures.unfinished);
            rows.push((recipe, other, measures));
        }
    }
    rows
}
