//! Where a job's `try` blocks begin and end. Steps come in any order, and blocks must nest.

use crate::plan::JobStep;
use crate::scenario::Action;

/// From a `lock` or a `begin`, the steps after which something is owed if the job ends early.
#[derive(Clone, Copy)]
pub struct Block {
    pub opener: usize,
    /// The unlock or the commit.
    pub closer: Option<usize>,
    /// The last step, which is past the closer if a block that began inside is still open there.
    pub end: usize,
    /// Whether the closer can be left to the `finally`. Otherwise it has a line of its own too.
    pub closes_last: bool,
}

/// In the order of their openers. With `defer`, a block can only end where the function does.
pub fn blocks(steps: &[JobStep], defers: bool) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for opener in (0..steps.len()).rev() {
        let unlock = unlock_of(steps, opener);
        let closer = match steps[opener].action {
            Action::Lock if unlock.is_some() => unlock,
            Action::Begin => (opener..steps.len()).find(|&step| steps[step].action == Action::Commit),
            _ => continue,
        };
        let mut end = closer.unwrap_or(steps.len() - 1);
        let mut closes_last = steps[opener].action == Action::Lock;
        for inner in &blocks {
            if inner.opener <= end && inner.end >= end {
                (end, closes_last) = (inner.end, false);
            }
        }
        blocks.insert(0, Block { opener, closer, end, closes_last });
    }
    if defers {
        let mut tail = steps.len();
        while blocks.iter().any(|block| block.closes_last && block.end + 1 == tail) {
            tail -= 1;
        }
        blocks.iter_mut().for_each(|block| block.closes_last &= block.end >= tail);
    }
    blocks
}

/// A re-entry takes the first unlock, as in the simulation.
fn unlock_of(steps: &[JobStep], lock: usize) -> Option<usize> {
    let mut depth = 0;
    (lock..steps.len()).filter(|&step| steps[step].key == steps[lock].key).find(|&step| {
        depth += i32::from(steps[step].action == Action::Lock) - i32::from(steps[step].action.is_unlock());
        depth == 0
    })
}
