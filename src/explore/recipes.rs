//! The same jobs and faults under another library.

use super::Budget;
use crate::analysis::Measures;
use crate::client::Library;
use crate::plan::Plan;
use crate::scenario::*;

/// Keeps what belongs to the job: its lease if one is set, and how long it waits. The rest is the
/// library's own, and so is the topology that it needs.
pub(super) fn with_recipe(scenario: &Scenario, recipe: Recipe, plan: &Plan) -> Scenario {
    let mut other = scenario.clone();
    let kept = |settings: &mut LockSettings| LockSettings {
        lease: settings.lease.filter(|lease| lease.0 > Some(0)),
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
            (fault.kind, fault.on, fault.lasts, fault.to) =
                (Some(FaultKind::Crash), Some(vec!["r1".into()]), None, None);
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
