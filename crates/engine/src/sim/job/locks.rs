//! A job's calls of its lock library, and what it makes of their results.

use crate::client::{Backend, Signal};
use crate::scenario::{Action, OnFail};
use crate::sim::World;
use crate::sim::process::Delivery;
use crate::trace::{CallResult, HoldId, ThreadId};

impl World<'_> {
    /// The one that the job's step is on.
    pub(super) fn hold_in_hand(&self, thread: ThreadId) -> HoldId {
        self.plan.first_hold(thread) + self.step_of(thread).key
    }

    pub(super) fn begin_lock_step(&mut self, thread: ThreadId) {
        let (action, hold) = (self.step_of(thread).action, self.hold_in_hand(thread));
        let process = self.plan.threads[thread].process;
        let client = &mut self.processes[process].client;
        if action == Action::Lock {
            let library = self.plan.processes[process].library_at(self.env.now);
            client.adopt(hold, library, &self.plan.libraries[library]);
        }
        if client.library(hold).backend() == Backend::None {
            return self.finish_step(thread);
        }
        client.announce_call(hold, action, &mut self.env);
        self.deliver(process, Delivery::Call { hold, job: self.jobs[thread].number });
    }

    pub(in crate::sim) fn call_library(&mut self, hold: HoldId, job: u32) {
        let planned = &self.plan.holds[hold];
        if self.jobs[planned.thread].is_busy_with(job)
            && let Some(signal) = self.processes[planned.process].client.begin_call(hold, &mut self.env)
        {
            self.on_signal(signal);
        }
    }

    pub(in crate::sim) fn on_signal(&mut self, signal: Signal) {
        let (hold, result) = match signal {
            Signal::Returned(hold, result) => (hold, result),
            Signal::Lost(hold) => return self.on_lock_lost(hold),
        };
        let planned = &self.plan.holds[hold];
        let thread = planned.thread;
        match result {
            CallResult::Acquired { token } => {
                if hold == self.plan.first_hold(thread) {
                    self.jobs[thread].progress.token = token;
                }
                self.finish_step(thread);
            }
            CallResult::GaveUp | CallResult::Failed => {
                match self.processes[planned.process].client.library(hold).on_fail {
                    OnFail::Continue => self.finish_step(thread),
                    on_fail => self.leave_without_lock(hold, on_fail),
                }
            }
            CallResult::Unlocked { .. } | CallResult::Checked { held: Some(true) } => {
                self.finish_step(thread)
            }
            CallResult::Checked { held: Some(false) | None } => self.abort(hold),
        }
    }
}
