//! What each client got from the database and left in it, for a comparison with a real one.

use leaseline::analysis::Run;
use leaseline::scenario::Micros;
use leaseline::trace::JobEvent;

use crate::outcome::client_name;

const READS: &str = "reads";
const STORES: &str = "stores";
const TIMES_OUT: &str = "times out";
const ROLLS_BACK: &str = "rolls back";

pub fn is_dealing(name: &str) -> bool {
    [READS, STORES, TIMES_OUT, ROLLS_BACK].iter().any(|verb| name.contains(&format!(" {verb}")))
}

/// A read is named by its version, and counts when its job has the answer. A write is named by how much the row
/// then says has been taken, and counts when others can see it.
pub fn dealings(run: &Run) -> Vec<(String, Micros)> {
    let mut dealings = Vec::new();
    for (thread, history) in run.plan.threads.iter().zip(&run.findings.history.threads) {
        let name = client_name(&run.plan, thread.process);
        let mut version = 0;
        for &(at, event) in &history.events {
            let what = match event {
                JobEvent::Read { row, .. } => {
                    version = row.version;
                    continue;
                }
                JobEvent::StepDone(action, _) if action.is_read() => format!("{READS} v{version} at"),
                JobEvent::Write { accepted: true, taken, .. } => format!("{STORES} {taken} at"),
                JobEvent::ReadFailed => TIMES_OUT.into(),
                JobEvent::TransactionLost => ROLLS_BACK.into(),
                _ => continue,
            };
            dealings.push((format!("{name} {what}"), at));
        }
    }
    dealings.sort();
    dealings
}
