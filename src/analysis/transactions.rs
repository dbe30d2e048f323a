//! A thread's transactions, as stretches of time.

use super::History;
use crate::scenario::{Action, Micros};
use crate::trace::{JobEvent, ThreadId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transaction {
    pub from: Micros,
    /// When the database ended it, which can be after its job has.
    pub to: Micros,
    /// `None` if it is still open when the run ends.
    pub committed: Option<bool>,
}

pub fn transactions(history: &History, thread: ThreadId) -> Vec<Transaction> {
    let mut all: Vec<Transaction> = Vec::new();
    // Whether the database knows of the latest, and so will say when it ends.
    let mut is_known = false;
    for &(at, event) in &history.threads[thread].events {
        let ending = match event {
            JobEvent::StepDone(Action::Begin, _) => {
                all.push(Transaction { from: at, to: history.end, committed: None });
                is_known = false;
                continue;
            }
            JobEvent::Read { .. } | JobEvent::Staged | JobEvent::WaitsForRow(_) => {
                is_known = true;
                continue;
            }
            JobEvent::TransactionEnded { committed } => committed,
            JobEvent::Ended(_) if !is_known => false,
            _ => continue,
        };
        if let Some(open) = all.iter_mut().rev().take(2).filter(|it| it.committed.is_none()).last() {
            open.to = at;
            open.committed = Some(ending);
        }
    }
    all
}
