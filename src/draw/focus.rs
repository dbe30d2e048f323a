//! What to show first when there is too much to show.

use std::cmp::Reverse;

use tiny_sort::stable;

use crate::analysis::Run;
use crate::redis::Key;
use crate::scenario::Micros;

/// A group of lanes that can be unfolded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Client(usize),
    Nodes,
}

/// Every lock key, worst first: by double hold, then by holds without backing, then by orphans.
pub fn ranked_keys(run: &Run) -> Vec<Key> {
    let mut harm = vec![[0 as Micros; 3]; run.plan.lock_keys];
    for window in &run.findings.windows {
        harm[window.key.index()][window.kind as usize] += window.to - window.from;
    }
    let mut keys: Vec<Key> = (0..harm.len() as u32).map(Key).collect();
    stable::sort_by_key(&mut keys, |key| Reverse(harm[key.index()]));
    keys
}
