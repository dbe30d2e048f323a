//! What monitoring would have noticed, and when.

use super::Run;
use crate::scenario::{Micros, SECOND};
use crate::trace::{CallResult, ChangedBy, Event, HoldEvent, NodeId, Renewal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alert {
    /// A renewal, check or unlock found the lock gone.
    LockLost,
    /// A frozen process reports nothing, so this fires when it resumes.
    LongPause,
    KeyExpired,
    KeyEvicted,
    RenewalFailed,
    AcquireFailed,
    Failover,
}

impl Alert {
    pub const LONG_PAUSE: Micros = 10 * SECOND;
    const ALL: [Alert; 7] = [
        Alert::LockLost,
        Alert::LongPause,
        Alert::KeyExpired,
        Alert::KeyEvicted,
        Alert::RenewalFailed,
        Alert::AcquireFailed,
        Alert::Failover,
    ];
}

/// Every alert, with the times at which it fired.
pub fn alerts(run: &Run) -> Vec<(Alert, Vec<Micros>)> {
    let history = &run.findings.history;
    let servers = &run.plan.servers;
    let mut fired = Vec::from(Alert::ALL.map(|alert| (alert, Vec::new())));
    let mut frozen_since = index_vec::index_vec![0; run.plan.processes.len()];
    for &(at, event) in run.trace.events.iter() {
        let is_primary = |node: NodeId| !servers.is_replicated() || history.primary_at(at) == node;
        let alert = match event {
            Event::Hold(_, HoldEvent::Renewal(Renewal::Refused))
            | Event::Hold(
                _,
                HoldEvent::Returned(
                    CallResult::Checked { held: Some(false) }
                    | CallResult::Unlocked { was_ours: Some(false) },
                ),
            ) => Alert::LockLost,
            Event::Hold(_, HoldEvent::Renewal(Renewal::Failed | Renewal::GaveUp)) => Alert::RenewalFailed,
            Event::Hold(_, HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed)) => {
                Alert::AcquireFailed
            }
            Event::Frozen { process, frozen } => {
                let since = std::mem::replace(&mut frozen_since[process], at);
                if frozen || at - since <= Alert::LONG_PAUSE { continue } else { Alert::LongPause }
            }
            Event::Key { node, lock: None, by: ChangedBy::Expiry, .. } if is_primary(node) => {
                Alert::KeyExpired
            }
            Event::Key { lock: None, by: ChangedBy::Eviction, .. } => Alert::KeyEvicted,
            Event::Promoted { .. } => Alert::Failover,
            _ => continue,
        };
        if let Some((_, times)) = fired.iter_mut().find(|(kind, _)| *kind == alert) {
            times.push(at);
        }
    }
    fired
}

/// How many logged commands fell in each of so many equal parts of the run.
pub fn traffic(run: &Run, parts: usize) -> Vec<u32> {
    let mut counts = vec![0; parts];
    let end = run.findings.history.end + 1;
    for exchange in run.trace.exchanges.iter().filter(|exchange| exchange.counts) {
        counts[(exchange.logged_at().min(end - 1) * parts as Micros / end) as usize] += 1;
    }
    counts
}
