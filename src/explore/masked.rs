//! A failover between a write and its replication loses the lock, unless the client waits for a replica.

use super::Budget;
use crate::analysis::Run;
use crate::plan::Plan;
use crate::scenario::{FaultKind, Scenario};
use crate::trace::{ChangedBy, FaultId};

/// If this fault is such a failover and `sync` is all that saves the lock, the scenario without that.
pub async fn without_wait(
    scenario: &Scenario,
    run: &Run,
    fault: FaultId,
    budget: &Budget,
) -> Option<Scenario> {
    let (plan, history) = (&run.plan, &run.findings.history);
    let failover = history.incidents_of(fault).next().filter(|it| it.kind == FaultKind::Failover)?;
    let primary = failover.on?.as_node()?;
    let unreplicated_writer = |key| {
        let changes = history.key_changes_until(key, primary, failover.from);
        let last =
            changes.last().filter(|last| failover.from < last.at + plan.servers.replication_lag.high)?;
        let is_new = changes.len() == 1 || changes[changes.len() - 2].owner() != last.owner();
        if let (ChangedBy::Hold(hold), true) = (last.by, is_new && last.lock.is_some()) {
            Some(hold)
        } else {
            None
        }
    };
    let hold = plan.keys().find_map(unreplicated_writer)?;
    let loses_it = |run: &Run| {
        let promotion = run.findings.history.primaries.iter().find(|&&(at, _)| at >= failover.from && at > 0);
        promotion.is_some_and(|&(at, _)| run.lapse_within(hold, failover.from, at).is_some())
    };
    let mut exposed = scenario.clone();
    exposed.set_everywhere(|settings| &mut settings.sync, Some(false));
    let other = budget.run(Plan::new(&exposed).ok()?).await;
    (!loses_it(run) && loses_it(&other)).then_some(exposed)
}
