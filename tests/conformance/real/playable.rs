//! Refuses what the harness would play differently from what the file says.

use leaseline::plan::{Onset, Plan, PlannedFault};
use leaseline::scenario::{
    Action, Anchor, FaultKind, Guard, Isolation, MS, Owner, SECOND, Scenario, Sent, Step, Topology,
};
use leaseline::trace::Party;

use super::{abilities, database};
use crate::Result;

pub fn check(scenario: &Scenario, plan: &Plan) -> Result<()> {
    if let Some(fault) = plan.faults.iter().find(|fault| !can_time(fault) || !can_inject(plan, fault)) {
        return Err(format!("the harness cannot play this `{}` fault", fault.kind.word()).into());
    }
    let in_jobs = plan
        .jobs
        .iter()
        .flat_map(|job| job.steps.iter().filter_map(|step| step.length).chain([job.start]).chain(job.repeat));
    if in_jobs.chain([plan.latency, plan.servers.replication_lag]).any(|span| span.is_range()) {
        return Err("the harness cannot play a range of times or a tail".into());
    }
    if plan.lock_keys > 8 || plan.threads.len() > 32 {
        return Err("the harness cannot keep time with more than 8 keys or 32 threads".into());
    }
    if !scenario.changes.is_empty() {
        return Err("the harness cannot play a [[change]]".into());
    }
    if plan.servers.is_consensus()
        && (scenario.redis.down_after.is_some() || scenario.redis.replication_lag.is_some())
    {
        return Err("the harness plays etcd and ZooKeeper only with their own timing".into());
    }
    if !plan.semaphores.is_empty() && plan.servers.has_replicas() {
        return Err("the harness cannot tell whose permits a replica has".into());
    }
    check_jobs(plan)?;
    if database::is_needed(plan) { check_database(plan) } else { Ok(()) }
}

fn check_jobs(plan: &Plan) -> Result<()> {
    for (id, process) in plan.processes.iter_enumerated() {
        let library = plan.library_of(id, 0);
        abilities::check(library.recipe, &plan.jobs[process.client], database::is_needed(plan))?;
        if library.owner == Owner::Constant && (plan.data.guard.needs_token() || plan.servers.is_replicated())
        {
            return Err("the harness plays a constant owner only on one server, with no fencing".into());
        }
    }
    if plan.keys().any(|key| plan.names.key_text(key).contains(char::is_whitespace)) {
        return Err("the harness cannot pass on a key with a space".into());
    }
    Ok(())
}

fn check_database(plan: &Plan) -> Result<()> {
    if plan.data.guard == Guard::UniqueKey {
        return Err("the harness cannot play `unique-key` with transactions or row locks".into());
    }
    let Some(idle_timeout) = plan.data.idle_timeout else { return Ok(()) };
    let unit = if plan.data.isolation == Isolation::RepeatableRead { SECOND } else { MS };
    if idle_timeout % unit != 0 {
        return Err(
            "`idle_timeout` must be whole seconds for MariaDB, and milliseconds for PostgreSQL".into()
        );
    }
    // A commit's length passes on its way to the database, which counts that time as idle.
    let commits = plan.jobs.iter().flat_map(|job| &job.steps).filter(|step| step.action == Action::Commit);
    if commits.filter_map(|step| step.length).any(|length| length.low > Step::DEFAULT_COMMIT.low) {
        return Err("the harness cannot play a slow commit under `idle_timeout`".into());
    }
    Ok(())
}

fn can_time(fault: &PlannedFault) -> bool {
    let has_onset = match &fault.onset {
        Onset::At(at) => !at.is_range(),
        Onset::AfterOwn(_) if fault.on.len() > 1 => false,
        Onset::After(anchor, _) | Onset::AfterOwn(anchor) => {
            matches!(anchor, Anchor::Step(_) | Anchor::Command(Sent::Setnx | Sent::Get))
        }
    };
    has_onset && !fault.lasts.iter().chain([&fault.by.size]).any(|span| span.is_range())
}

fn can_inject(plan: &Plan, fault: &PlannedFault) -> bool {
    let is_ensemble = plan.servers.is_consensus();
    let is_cluster = plan.servers.topology == Topology::Cluster;
    let hits_client = fault.on.iter().any(|party| party.as_process().is_some());
    match fault.kind {
        FaultKind::Partition | FaultKind::Delay => {
            let nodes = || plan.parties().filter(|party| party.as_node().is_some());
            let cuts_off_a_node = |party| nodes().any(|node| fault.separates(party, node));
            // A cluster's bus and the links within an ensemble do not go through the proxy.
            let cuts_detector = (is_cluster || is_ensemble) && cuts_off_a_node(Party::Detector);
            let cuts_members = is_ensemble && nodes().any(cuts_off_a_node);
            let cuts_database = plan.parties().any(|other| fault.separates(Party::Database, other));
            let uses_data =
                [Action::Read, Action::Write, Action::Begin].into_iter().any(|step| plan.has(step));
            !(cuts_detector || cuts_members || (cuts_database && uses_data))
        }
        FaultKind::Crash if hits_client => fault.lasts.is_none(),
        FaultKind::Pause | FaultKind::Crash => !fault.on.contains(&Party::Detector) && !fault.power_loss,
        FaultKind::Failover if is_ensemble => fault.lasts.is_none() && fault.to.is_none(),
        FaultKind::Failover => !is_cluster || fault.lasts.is_none(),
        FaultKind::ClockJump => plan.servers.is_redis() || hits_only_clients(fault),
        // Once the keys are on another shard, a fault on a node would miss them.
        FaultKind::MigrateSlot => {
            plan.faults.iter().all(|other| std::ptr::eq(other, fault) || hits_only_clients(other))
        }
        FaultKind::Interrupt | FaultKind::Evict | FaultKind::Command => true,
        FaultKind::Stall | FaultKind::Throttle => false,
    }
}

fn hits_only_clients(fault: &PlannedFault) -> bool {
    !fault.on.is_empty() && fault.from.is_none() && fault.on.iter().all(|party| party.as_process().is_some())
}
