//! The start times at which a fault would cause a double hold.

use super::Budget;
use super::probe::{at, least, move_fault};
use crate::analysis::Run;
use crate::plan::Plan;
use crate::scenario::{Measure, Micros};
use crate::sim::World;
use crate::trace::FaultId;

const SAMPLES: Micros = 100;
const MOST_INSTANTS: usize = 60;
/// Each edge is found to this fraction of the distance between samples.
const REFINEMENT: Micros = 16;

const OUTCOME: [Measure; 8] = [
    Measure::DoubleHold,
    Measure::Stale,
    Measure::Orphan,
    Measure::Stuck,
    Measure::BadWrites,
    Measure::DuplicateCalls,
    Measure::Writes,
    Measure::UnlockFailures,
];

/// Whether the run's harm, and what gets done, would be any different without the fault.
pub async fn matters(run: &Run, fault: FaultId, budget: &Budget) -> bool {
    let plan = run.plan.without_faults(&[fault]);
    let ours = &run.findings.measures;
    let theirs = budget.measure_as_written(&plan, plan.seed).await;
    ours.verdict() != theirs.verdict()
        || ours.jobs_finished != theirs.jobs_finished
        || OUTCOME.into_iter().any(|measure| ours.get(measure) != theirs.get(measure))
}

/// Stretches of `from..to`. A double hold that would happen anyway does not count.
pub async fn danger(
    mut plan: Plan,
    fault: FaultId,
    (from, to): (Micros, Micros),
    budget: &Budget,
) -> Vec<(Micros, Micros)> {
    let from = from.max(0);
    let calm = plan.without_faults(&[fault]);
    let anyway = budget.measure(&calm, calm.seed).await.double_hold;
    let mut times = budget.instants(&calm, World::new(&calm, calm.seed).stretching(), to).await;
    times.retain(|&time| time >= from);
    // An odd stride keeps some of each sort where two sorts alternate.
    let stride = times.len().div_ceil(MOST_INSTANTS) | 1;
    let mut times: Vec<Micros> = times.into_iter().step_by(stride).collect();
    times.extend((0..=SAMPLES).map(|sample| from + (to - from) * sample / SAMPLES));
    times.sort_by_cached_key(|&time| time);

    let mut is_dangerous = async |time| {
        move_fault(&mut plan, fault, at(time), None);
        budget.measure(&plan, plan.seed).await.double_hold > anyway
    };
    let mut edges = Vec::new();
    let mut previous = from;
    for time in times {
        let was_dangerous = edges.len() % 2 == 1;
        if is_dangerous(time).await != was_dangerous {
            let point = |step| previous + (time - previous) * step / REFINEMENT;
            let has_changed = async |step| is_dangerous(point(step)).await != was_dangerous;
            edges.push(point(least(0, REFINEMENT, has_changed).await));
        }
        previous = time;
    }
    edges.chunks(2).map(|edges| (edges[0], edges.get(1).copied().unwrap_or(to))).collect()
}
