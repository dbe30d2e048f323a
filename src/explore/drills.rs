//! The two tests that a team runs before it goes live. Each gives its standing, and the run that fails it.

use super::{Budget, Design, Harms, Outcome, Standing, Verifier};
use crate::analysis::Work;
use crate::plan::Plan;
use crate::scenario::{Client, FaultClass, FaultKind, HarmKind, Scenario, Side};

/// The worst over the clients that lock.
pub(super) async fn twenty_threads(
    scenario: &Scenario,
    plan: &Plan,
    budget: &Budget,
) -> (Standing, Option<Scenario>) {
    let mut clients: Vec<usize> = plan.lockers().map(|(process, _)| process.client).collect();
    clients.dedup();
    let mut worst = Standing::Met;
    for client in clients {
        match twenty_threads_of(client, scenario, budget).await {
            (Standing::Met, _) => {}
            (Standing::Unknown, _) => worst = Standing::Unknown,
            unmet => return unmet,
        }
    }
    (worst, None)
}

/// Twenty threads of one process start this client's job at once, on one key.
async fn twenty_threads_of(
    index: usize,
    scenario: &Scenario,
    budget: &Budget,
) -> (Standing, Option<Scenario>) {
    let own = &scenario.clients[index];
    let key = Some(own.own_key().replace("{thread}", "1"));
    let client = Client { threads: Some(20), count: None, start: None, repeat: None, key, ..own.clone() };
    let crowd =
        Scenario { clients: vec![client], changes: Vec::new(), duration: None, ..scenario.without_faults() };
    match budget.try_out(&crowd).await {
        Some(measures) if !Harms::of(&measures).is_empty() || measures.stale > 0 => {
            (Standing::Unmet, Some(crowd))
        }
        Some(measures) if measures.work == Work::Done && measures.cut_short.is_none() => {
            (Standing::Met, None)
        }
        _ => (Standing::Unknown, None),
    }
}

/// The primary dies at any moment. A replica takes over, or with none, it restarts.
pub(super) async fn kill_the_primary(
    scenario: &Scenario,
    plan: &Plan,
    budget: &Budget,
) -> (Standing, Option<Scenario>) {
    let kind = if plan.servers.has_replicas() { FaultKind::Failover } else { FaultKind::Crash };
    let verifier =
        Verifier::new(Design::new(scenario, plan), Harms::only(HarmKind::DoubleHold), budget).await;
    let finding = verifier.with_one_fault(FaultClass { kind, side: Side::Server }, budget).await.pop();
    match finding.map(|finding| finding.outcome) {
        Some(Outcome::Holds) => (Standing::Met, None),
        // A lock that fails with no kill at all cannot be drilled.
        Some(Outcome::Breaks(found)) if found.added > 0 => (Standing::Unmet, Some(found.scenario)),
        _ => (Standing::Unknown, None),
    }
}
