//! What the searches share: moving a fault in a plan without checking it again, and their bounds.

use crate::client::{Backend, DEFAULT_LEASE};
use crate::plan::{Onset, Plan};
use crate::scenario::time::LONGEST;
use crate::scenario::{MS, Micros, Span};
use crate::trace::FaultId;

pub(super) fn move_fault(plan: &mut Plan, fault: FaultId, onset: Onset, lasts: Option<Micros>) {
    let fault = &mut plan.faults[fault];
    fault.onset = onset;
    if let Some(lasts) = lasts {
        fault.lasts = Some(Span::exactly(lasts.min(LONGEST)));
    }
}

pub(super) fn at(time: Micros) -> Onset {
    Onset::At(Span::exactly(time))
}

/// The longest lease in use, or a usual one if there is none. A lock in the database has its idle timeout.
pub(super) fn lease_of(plan: &Plan) -> Micros {
    plan.locking_libraries()
        .filter_map(|library| {
            library.lease.or(plan.data.idle_timeout.filter(|_| library.backend() == Backend::Database))
        })
        .max()
        .filter(|&lease| lease > 0)
        .unwrap_or(DEFAULT_LEASE)
}

/// The size of the largest fault in a plan.
pub fn largest_fault(plan: &Plan) -> Micros {
    let sizes = plan.faults.iter().map(|fault| fault.by.size.high.max(fault.lasts.unwrap_or_default().high));
    sizes.fold(MS, Micros::max)
}

/// How large a fault is searched, unless the user says: ten leases.
pub(super) fn usual_bound(plan: &Plan) -> Micros {
    (10 * lease_of(plan)).min(LONGEST)
}

/// The least value in `low + 1..=high` for which the test passes, given that it passes at `high`.
pub(super) async fn least(mut low: i64, mut high: i64, mut passes: impl AsyncFnMut(i64) -> bool) -> i64 {
    while high - low > 1 {
        let middle = (low + high) / 2;
        if passes(middle).await {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}
