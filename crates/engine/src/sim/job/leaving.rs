//! A job that ends early, as if by an exception. It runs only its `finally` blocks, which are the unlocks of the
//! locks that it has, and rolls back where it would have committed.

use super::Phase;
use crate::client::Wake;
use crate::scenario::{Action, Micros, OnFail};
use crate::sim::World;
use crate::sim::process::Delivery;
use crate::sim::queue::{Pending, Rank};
use crate::trace::{Ending, Event, HoldId, JobEvent, ThreadId};

#[derive(Clone, Debug)]
pub(super) struct Leaving {
    ending: Ending,
    /// For each of the job's keys.
    keys: Vec<Owed>,
}

#[derive(Clone, Copy, Debug)]
struct Owed {
    unlocks: u32,
    /// How many of the locks that it has skipped are yet to meet their unlock.
    skipped_locks: u32,
}

impl World<'_> {
    /// Moves a job that is leaving on to its next unlock, or to its end. Returns how it will end.
    #[inline]
    pub(super) fn skip_to_unlock(&mut self, thread: ThreadId) -> Option<Ending> {
        let progress = &mut self.jobs[thread].progress;
        let leaving = progress.leaving.as_mut()?;
        let mut has_left_transaction = false;
        for step in &self.plan.job_of(thread).steps[progress.step..] {
            let owed = &mut leaving.keys[step.key];
            if step.action == Action::Lock {
                owed.skipped_locks += 1;
            } else if step.action.is_unlock() && owed.skipped_locks > 0 {
                owed.skipped_locks -= 1;
            } else if step.action.is_unlock() && owed.unlocks > 0 {
                owed.unlocks -= 1;
                break;
            }
            has_left_transaction |= step.action == Action::Commit;
            progress.step += 1;
        }
        let ending = leaving.ending;
        if has_left_transaction {
            self.leave_database(thread);
        }
        Some(ending)
    }

    /// `unlocks` says how many it owes a hold that it has entered so often.
    pub(super) fn leave(&mut self, thread: ThreadId, ending: Ending, unlocks: impl Fn(HoldId, u32) -> u32) {
        let planned = &self.plan.threads[thread];
        let client = &self.processes[planned.process].client;
        let owed = |hold| Owed { unlocks: unlocks(hold, client.depth(hold)), skipped_locks: 0 };
        let keys: Vec<Owed> = planned.holds.iter().map(owed).collect();
        if keys.iter().all(|key| key.unlocks == 0) {
            return self.end_job(thread, ending);
        }
        // Giving up on a statement closes its connection.
        if matches!(self.jobs[thread].phase, Phase::Querying(_)) {
            self.leave_database(thread);
        }
        let job = &mut self.jobs[thread];
        job.phase = Phase::Busy;
        job.timer.cancel();
        job.stop.cancel();
        job.progress.leaving = Some(Box::new(Leaving { ending, keys }));
        self.begin_step(thread);
    }

    /// A job that returns at a failed lock call has no `finally` block for that key.
    pub(super) fn leave_without_lock(&mut self, failed: HoldId, on_fail: OnFail) {
        let thread = self.plan.holds[failed].thread;
        self.jobs[thread].progress.step += 1;
        self.leave(thread, Ending::LockFailed, |hold, depth| match on_fail {
            _ if hold != failed => depth,
            OnFail::Unlock => depth + 1,
            OnFail::End | OnFail::Continue => 0,
        });
    }

    /// A renewal has found the lock gone, and the job has asked to know.
    pub(super) fn on_lock_lost(&mut self, hold: HoldId) {
        let planned = &self.plan.holds[hold];
        let job = &mut self.jobs[planned.thread];
        let stop_after = self.processes[planned.process].client.library(hold).stop_after;
        if stop_after == 0 {
            self.abort(hold);
        } else if job.progress.lost.is_none() {
            job.progress.lost = Some(hold);
            self.env.record(Event::Job(planned.thread, JobEvent::ToldToStop));
            self.stop_in(planned.thread, stop_after);
        }
    }

    pub(super) fn stop_in(&mut self, thread: ThreadId, length: Micros) {
        let due = self.env.now + length;
        if self.jobs[thread].stop.set(due) {
            self.env.queue.schedule(due, Rank::Ordinary, Pending::StopTimer(thread));
        }
    }

    pub(in crate::sim) fn wake_stop_timer(&mut self, thread: ThreadId) {
        let now = self.env.now;
        match self.jobs[thread].stop.wake(now) {
            Wake::Ring => {
                self.deliver(self.plan.threads[thread].process, Delivery::StopTimer { thread, rang_at: now })
            }
            Wake::Again(at) => self.env.queue.schedule(at, Rank::Ordinary, Pending::StopTimer(thread)),
            Wake::Nothing => {}
        }
    }

    pub(in crate::sim) fn on_stop_timer(&mut self, thread: ThreadId, rang_at: Micros) {
        let job = &mut self.jobs[thread];
        if let Some(lost) = job.progress.lost.filter(|_| job.stop.take(rang_at)) {
            self.abort(lost);
        }
    }

    /// The job has learnt that this lock is gone. It stops that watchdog, and unlocks only its other keys.
    pub(super) fn abort(&mut self, lost: HoldId) {
        let planned = &self.plan.holds[lost];
        let (thread, holds) = (planned.thread, self.plan.threads[planned.thread].holds);
        let client = &self.processes[planned.process].client;
        let in_call = holds.iter().find(|&hold| client.is_in_call(hold));
        // A job that is unlocking one of several keys is in its `finally` blocks already.
        if holds.count > 1 && in_call.is_some() && self.step_of(thread).action.is_unlock() {
            return;
        }
        let client = &mut self.processes[planned.process].client;
        client.forget(lost, &mut self.env);
        if let Some(other) = in_call.filter(|_| holds.count > 1) {
            client.interrupt(other, &mut self.env);
        }
        self.leave(thread, Ending::Aborted, |hold, depth| if hold == lost { 0 } else { depth });
    }
}
