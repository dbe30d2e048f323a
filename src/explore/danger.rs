//! The start times at which a fault would cause a double hold.

use super::Budget;
use super::probe::{at, instants, least, move_fault};
use crate::analysis::{Measures, Run};
use crate::plan::Plan;
use crate::scenario::Micros;
use crate::trace::FaultId;

const SAMPLES: Micros = 100;
/// Each edge is found to this fraction of the distance between samples.
const REFINEMENT: Micros = 16;

/// Whether the run's harm, and what gets done, would be any different without the fault.
pub async fn matters(run: &Run, fault: FaultId, budget: &Budget) -> bool {
    let mut plan = run.plan.clone();
    plan.faults.remove(fault);
    let outcome = |it: &Measures| {
        [
            it.double_hold,
            it.stale,
            it.orphan,
            it.bad_writes as i64,
            it.writes as i64,
            it.unlock_failures as i64,
        ]
    };
    let (ours, theirs) = (&run.findings.measures, budget.measure(&plan, plan.seed).await);
    outcome(ours) != outcome(&theirs) || ours.jobs_finished != theirs.jobs_finished
}

/// Stretches of `from..to`. A double hold that would happen anyway does not count.
pub async fn danger(
    mut plan: Plan,
    fault: FaultId,
    (from, to): (Micros, Micros),
    budget: &Budget,
) -> Vec<(Micros, Micros)> {
    let (mut without, from) = (plan.clone(), from.max(0));
    let on = without.faults.remove(fault).on.first().copied();
    let calm = budget.run(without).await;
    let mut times = instants(&calm, on, 60);
    times.retain(|time| (from..to).contains(time));
    times.extend((0..=SAMPLES).map(|sample| from + (to - from) * sample / SAMPLES));
    times.sort();

    let mut is_dangerous = async |time| {
        move_fault(&mut plan, fault, at(time), None);
        budget.measure(&plan, plan.seed).await.double_hold > calm.findings.measures.double_hold
    };
    let (mut edges, mut previous) = (Vec::new(), from);
    for time in times {
        let was_dangerous = edges.len() % 2 == 1;
        if is_dangerous(time).await != was_dangerous {
            let point = |step| previous + (time - previous) * step / REFINEMENT;
            edges.push(point(least!(0, REFINEMENT, |step| is_dangerous(point(step)).await != was_dangerous)));
        }
        previous = time;
    }
    edges.chunks(2).map(|edges| (edges[0], edges.get(1).copied().unwrap_or(to))).collect()
}
