//! The harms that two clients on an even network cannot rule out, so that a design is never said to hold against them.

use super::Harms;
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::redis::{Layout, QueueRules};
use crate::scenario::{Action, Guard, HarmKind, LockMode, Pooler, SECOND};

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

/// The most permits that a search fills with rivals.
pub(super) const MOST_PERMITS: u32 = 8;

/// What turns on more than the search can place: which session a pooler picks among other traffic, when a
/// rival's jittered poll falls, a crowd of permits, readers with unlike leases around a writer, or a queue whose
/// waiters guess their turns from those before them.
pub(super) fn beyond_pairs(plan: &Plan) -> Harms {
    let is_pooled = plan.servers.backend == Backend::Database && plan.data.pooler != Pooler::None;
    let is_crowd = plan.semaphores.iter().any(|&(_, permits)| permits > MOST_PERMITS);
    let mut read_leases = plan.libraries.iter().filter(|it| it.mode != LockMode::Write).map(|it| it.lease);
    let has_unlike_readers = read_leases.next().is_some_and(|first| read_leases.any(|lease| lease != first));
    let may_overlap =
        is_crowd || has_unlike_readers || plan.libraries.iter().any(|it| may_outlast_its_lease(it, plan));
    let sleeps_on_estimate = |library: &Library| library.layout() == Layout::Queue(QueueRules::Estimate);
    let may_oversleep = plan.threads.len() > 2 && plan.libraries.iter().any(sleeps_on_estimate);
    let is_guarded = matches!(plan.data.guard, Guard::VersionCas | Guard::UniqueKey);
    let open = [
        (HarmKind::DoubleHold, is_pooled || may_overlap),
        (HarmKind::BadWrite, (is_pooled || may_overlap) && !is_guarded),
        (HarmKind::DuplicateCall, (is_pooled || may_overlap) && !plan.data.idempotent_calls),
        (HarmKind::Stuck, is_pooled || may_oversleep),
    ];
    open.into_iter().filter_map(|(harm, is_open)| is_open.then_some(harm)).collect()
}

/// Whether a leader that is cut off can still be at work at the first moment when a rival may take over.
fn may_outlast_its_lease(library: &Library, plan: &Plan) -> bool {
    let (Some(deadline), Some(lease)) = (library.renew_deadline, library.lease) else { return false };
    let releasing =
        if library.release_on_cancel { library.timeout.unwrap_or(deadline).min(deadline) } else { 0 };
    // Renewals within one second look like the first of them.
    let unseen = if library.renew_every < SECOND { SECOND } else { 0 };
    // The leader counts from its reply, which can be slower than all of the rival's messages.
    let late_reply = plan.latency.bounds().high;
    library.renew_every + deadline + releasing + library.stop_after + unseen + late_reply >= lease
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
