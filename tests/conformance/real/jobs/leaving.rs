//! A job that ends early, as by an exception: each block that it is in is left in turn.

use leaseline::scenario::{Action, OnFail};
use leaseline::trace::Ending;

use super::Worker;

impl Worker<'_> {
    /// How many `finally` blocks unlock each key, after the step at this place has thrown.
    fn unlocks_owed(&self, place: usize, thrown: Ending) -> Vec<u32> {
        let mut owed: Vec<u32> = self.holds.iter().map(|hold| hold.depth).collect();
        let own = &mut owed[self.steps()[place].key];
        match (thrown, self.stage.library(self.thread).on_fail) {
            (Ending::LockFailed, OnFail::Unlock) => *own += 1,
            (Ending::LockFailed | Ending::Aborted, _) => *own = 0,
            _ => {}
        }
        owed
    }

    /// The proxy rolls back when the exception leaves the method, which is where the commit would have been.
    pub(super) fn unwind(&mut self, place: usize, thrown: Ending) -> Result<(), Ending> {
        let mut owed = self.unlocks_owed(place, thrown);
        let mut skipped_locks = vec![0; owed.len()];
        for (later, step) in self.steps().iter().enumerate().skip(place + 1) {
            if step.action == Action::Commit {
                self.roll_back()?;
            } else if step.action == Action::Lock {
                skipped_locks[step.key] += 1;
            } else if step.action.is_unlock() && skipped_locks[step.key] > 0 {
                skipped_locks[step.key] -= 1;
            } else if step.action.is_unlock() && owed[step.key] > 0 {
                owed[step.key] -= 1;
                self.take_step(later)?;
            }
        }
        Ok(())
    }
}
