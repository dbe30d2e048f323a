//! Whether any job has got its work done: it finished, and each of its writes was accepted or rightly skipped.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::analysis::Work;
use crate::plan::Plan;
use crate::scenario::Action;
use crate::server::DataRules;
use crate::trace::{Ending, JobEvent, ThreadId};

#[derive(Default)]
struct Progress {
    /// It read a record that was done or used up, so it has nothing to write.
    may_skip_writes: bool,
    writes_due: u32,
    writes_accepted: u32,
    has_finished: bool,
}

pub(super) struct WorkTracker<'p> {
    rules: &'p DataRules,
    /// The number of each thread's latest job, counted from 1.
    latest_job: IndexVec<ThreadId, u32>,
    /// How many of each thread's jobs have ended.
    ended: IndexVec<ThreadId, u32>,
    /// Jobs under way, and finished ones, whose writes may still be on their way to the database.
    jobs: FxHashMap<(ThreadId, u32), Progress>,
    is_done: bool,
    /// Whether a job has ended for any reason but being refused the lock.
    has_had_a_chance: bool,
}

impl<'p> WorkTracker<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        WorkTracker {
            rules: &plan.data,
            latest_job: index_vec![0; plan.threads.len()],
            ended: index_vec![0; plan.threads.len()],
            jobs: FxHashMap::default(),
            is_done: false,
            has_had_a_chance: false,
        }
    }

    #[inline]
    pub fn on_job(&mut self, thread: ThreadId, event: JobEvent) {
        self.ended[thread] += u32::from(matches!(event, JobEvent::Ended(_)));
        // One job that got its work done settles the matter.
        if !self.is_done {
            self.follow(thread, event);
        }
    }

    pub fn has_ended(&self, thread: ThreadId, job: u32) -> bool {
        job <= self.ended[thread]
    }

    fn follow(&mut self, thread: ThreadId, event: JobEvent) {
        if event == JobEvent::Began {
            self.latest_job[thread] += 1;
            self.jobs.insert((thread, self.latest_job[thread]), Progress::default());
        }
        let job = match event {
            JobEvent::Read { job, .. } | JobEvent::Write { job, .. } => job,
            _ => self.latest_job[thread],
        };
        let Some(progress) = self.jobs.get_mut(&(thread, job)) else { return };
        match event {
            JobEvent::Read { row, .. } => progress.may_skip_writes = self.rules.is_used_up(row),
            JobEvent::StepDone(Action::Write, _) if !progress.may_skip_writes => progress.writes_due += 1,
            JobEvent::Write { accepted, .. } => progress.writes_accepted += u32::from(accepted),
            JobEvent::Ended(Ending::Finished) => {
                progress.has_finished = true;
                self.has_had_a_chance = true;
            }
            JobEvent::Ended(ending) => {
                self.has_had_a_chance |= ending != Ending::LockFailed;
                self.jobs.remove(&(thread, job));
                return;
            }
            _ => {}
        }
        self.is_done = progress.has_finished && progress.writes_accepted >= progress.writes_due;
    }

    /// `unfinished` counts the one-off jobs that had not ended when the run did, begun or not.
    pub fn at_end(&self, unfinished: u32) -> Work {
        if self.is_done {
            Work::Done
        } else if !self.has_had_a_chance && (unfinished > 0 || !self.jobs.is_empty()) {
            Work::CutOff
        } else {
            Work::NotDone
        }
    }
}
