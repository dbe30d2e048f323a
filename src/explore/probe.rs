//! What the searches share: the instants worth trying, and moving a fault in a plan without checking it again.

use crate::analysis::Run;
use crate::plan::{Onset, Plan};
use crate::scenario::time::LONGEST;
use crate::scenario::{Micros, SECOND, Span};
use crate::trace::{ChangedBy, Event, FaultId, JobEvent, Party, ProcessId};

/// Times from a run's own trace, for a fault on this party: just before each request leaves, just after
/// each grant and step, and between a write and its replication. At most `most`, spread evenly.
pub(super) fn instants(run: &Run, on: Option<Party>, most: usize) -> Vec<Micros> {
    let process = on.and_then(Party::as_process);
    let concerns = |actor: ProcessId| process.is_none_or(|process| actor == process);
    let mut times = Vec::new();
    for &(at, event) in run.trace.events.iter() {
        match event {
            Event::Job(thread, JobEvent::StepDone(_)) if concerns(run.plan.threads[thread].process) => {
                times.push(at + 1)
            }
            // A renewal's request reaches the node one latency after its timer fired.
            Event::Key { by: ChangedBy::Hold(hold), .. } if concerns(run.plan.holds[hold].process) => {
                times.push((at - run.plan.latency.high).max(0));
                times
                    .extend(process.is_none().then_some(at + (run.plan.servers.replication_lag.low + 1) / 2));
            }
            _ => {}
        }
    }
    times.sort();
    times.dedup();
    // An odd stride keeps some of each sort where two sorts alternate.
    let stride = times.len().div_ceil(most) | 1;
    times.into_iter().step_by(stride).collect()
}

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

/// The longest lease in use, or a usual one if there is none.
pub(super) fn lease_of(plan: &Plan) -> Micros {
    plan.locking_libraries()
        .filter_map(|library| library.lease)
        .max()
        .filter(|&lease| lease > 0)
        .unwrap_or(30 * SECOND)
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
