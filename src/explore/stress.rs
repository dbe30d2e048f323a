//! Tells a fix that holds up from one that was lucky.

use super::probe::{at, instants, move_fault};
use super::{Budget, Card};
use crate::analysis::Verdict;
use crate::plan::Plan;
use crate::scenario::Span;
use crate::scenario::time::LONGEST;
use crate::trace::FaultId;

/// How many faults are moved, one at a time, and to how many instants.
const MOST_FAULTS: usize = 3;
const MOST_INSTANTS: usize = 24;
const WORK_FACTORS: [i64; 3] = [1, 2, 4];
/// A fault's lengths, in quarters of its own. A stale write can need a pause that ends while the rival is inside.
const QUARTERS: [i64; 7] = [2, 3, 4, 5, 6, 8, 16];

/// Whether a fix that helped still does when each fault is moved to the run's own event times and made from
/// half to four times as long, and when the work is.
pub async fn stress(card: &Card, budget: &Budget) -> bool {
    let Ok(fixed) = Plan::new(&card.scenario) else { return false };
    for factor in WORK_FACTORS {
        if fails(card, &with_more_work(&fixed, factor), budget).await {
            return false;
        }
    }
    let mut longest: Vec<FaultId> = fixed.faults.indices().collect();
    longest.sort_by_cached_key(|&fault| -fixed.faults[fault].lasts.map_or(LONGEST, |lasts| lasts.high));
    for fault in longest.into_iter().take(MOST_FAULTS) {
        if fails_with_fault_moved(card, &fixed, fault, budget).await {
            return false;
        }
    }
    true
}

/// A job that waits in vain or runs out of time is not the fix failing.
async fn fails(card: &Card, plan: &Plan, budget: &Budget) -> bool {
    let measures = budget.measure(plan, plan.seed).await;
    !card.helps(&measures) && measures.verdict() <= Verdict::LockLost
}

fn with_more_work(plan: &Plan, factor: i64) -> Plan {
    let mut longer = plan.clone();
    let steps = &mut longer.jobs[plan.first_locking_client()].steps;
    for length in steps.iter_mut().filter_map(|step| step.length.as_mut()) {
        *length = Span::between((length.low * factor).min(LONGEST), (length.high * factor).min(LONGEST));
    }
    longer
}

async fn fails_with_fault_moved(card: &Card, fixed: &Plan, fault: FaultId, budget: &Budget) -> bool {
    let original = &fixed.faults[fault];
    let calm = budget.run(fixed.without_faults(&[fault])).await;
    let times = instants(&calm, original.on.first().copied(), MOST_INSTANTS);
    let lengths = match original.lasts {
        Some(lasts) => QUARTERS.map(|quarters| Some(lasts.high * quarters / 4)).to_vec(),
        None => vec![None],
    };
    let mut plan = fixed.clone();
    for onset in times.into_iter().map(at).chain([original.onset.clone()]) {
        for &length in &lengths {
            move_fault(&mut plan, fault, onset.clone(), length);
            if fails(card, &plan, budget).await {
                return true;
            }
        }
    }
    false
}
