//! A failover between a write and its replication loses the lock, unless a setting hides that.

use super::Budget;
use crate::analysis::Run;
use crate::plan::Plan;
use crate::scenario::{Duration, FaultKind, SECOND, Scenario};
use crate::trace::{ChangedBy, FaultId};

/// What keeps the classic lost lock from showing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Mask {
    /// The client waits for a replica.
    Wait,
    /// The lease or the job is over before a replica is promoted.
    SlowDetection,
    Both,
}

/// If this fault is such a failover and settings hide the loss, the fewest that do, and the scenario without them.
pub async fn unmasked(
    scenario: &Scenario,
    run: &Run,
    fault: FaultId,
    budget: &Budget,
) -> Option<(Mask, Scenario)> {
    let (plan, history) = (&run.plan, &run.findings.history);
    let failover = history.incidents_of(fault).next().filter(|it| it.kind == FaultKind::Failover)?;
    let primary = failover.on?.as_node()?;
    let unreplicated_write = |key| {
        let changes = history.key_changes_until(key, primary, failover.from);
        let last =
            changes.last().filter(|last| failover.from < last.at + plan.servers.replication_lag.high)?;
        let is_new = changes.len() == 1 || changes[changes.len() - 2].owner() != last.owner();
        let (ChangedBy::Hold(hold), true) = (last.by, is_new) else { return None };
        Some((hold, last.lock?.expires))
    };
    let (hold, expires) = plan.keys().find_map(unreplicated_write)?;
    let loses_it = |run: &Run| {
        let promotion = run.findings.history.primaries.iter().find(|&&(at, _)| at >= failover.from && at > 0);
        promotion.is_some_and(|&(at, _)| {
            expires.is_none_or(|expires| at < expires) && run.lapse_within(hold, failover.from, at).is_some()
        })
    };
    if loses_it(run) {
        return None;
    }
    let sixth_of_lease = expires.map(|expires| (expires - failover.from + SECOND / 2) / 6 / SECOND * SECOND);
    let detection = sixth_of_lease.unwrap_or(5 * SECOND).clamp(SECOND, 5 * SECOND);
    for mask in [Mask::Wait, Mask::SlowDetection, Mask::Both] {
        let mut exposed = scenario.clone();
        if mask != Mask::SlowDetection {
            exposed.set_everywhere(|settings| &mut settings.sync, Some(false));
        }
        if mask != Mask::Wait {
            exposed.redis.down_after = Some(Duration(detection));
            exposed.faults[fault.index()].lasts = None;
        }
        let Ok(plan) = Plan::new(&exposed) else { continue };
        if loses_it(&budget.run(plan).await) {
            return Some((mask, exposed));
        }
    }
    None
}
