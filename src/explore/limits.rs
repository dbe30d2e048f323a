//! The harms that two clients on an even network cannot rule out, so that a design is never said to hold against them.

use super::Harms;
use crate::plan::Plan;
use crate::scenario::{Action, Guard, HarmKind};

/// Where the lock does not cover a write until it lands, one slow message among fast ones can decide.
pub(super) fn up_to_latency(plan: &Plan) -> Harms {
    let rules = &plan.data;
    let is_exposed = plan.latency.bounds().high > rules.timeout
        || plan.jobs.iter().any(|job| !job.keeps_data_inside_lock(rules.isolation))
        || plan.jobs.iter().any(|job| job.commits_after_unlock().next().is_some());
    let mut open = Vec::new();
    open.extend((!matches!(rules.guard, Guard::VersionCas | Guard::UniqueKey)).then_some(HarmKind::BadWrite));
    open.extend((!rules.idempotent_calls).then_some(HarmKind::DuplicateCall));
    open.into_iter().filter(|_| is_exposed && plan.latency.is_range()).collect()
}

/// Each key that a thread holds, with each that it then asks for.
fn lock_order(plan: &Plan) -> Vec<(usize, usize)> {
    let mut order = Vec::new();
    for thread in plan.threads.indices() {
        let mut held = Vec::new();
        for step in plan.job_of(thread).steps.iter().filter(|step| step.action.is_on_lock()) {
            let key = plan.holds[plan.first_hold(thread) + step.key].key.index();
            let place = held.iter().position(|&other| other == key);
            if step.action == Action::Lock {
                order.extend(held.iter().filter(|_| place.is_none()).map(|&outer| (outer, key)));
                held.push(key);
            } else if let Some(place) = place.filter(|_| step.action.is_unlock()) {
                held.remove(place);
            }
        }
    }
    order
}

/// Whether more than two threads that wait for ever take their keys in orders that make a ring.
pub(super) fn may_wait_in_a_ring(plan: &Plan) -> bool {
    let waits_for_ever = plan.locking_libraries().any(|library| library.wait.is_none());
    if !plan.names_keys() || plan.threads.len() <= 2 || !waits_for_ever {
        return false;
    }
    // Keys that are never asked for under another are in no ring. What is left when none can go is one.
    let mut order = lock_order(plan);
    loop {
        let mut is_inner = vec![false; plan.lock_keys];
        order.iter().for_each(|&(_, inner)| is_inner[inner] = true);
        let before = order.len();
        order.retain(|&(outer, _)| is_inner[outer]);
        if order.len() == before {
            return before > 0;
        }
    }
}
