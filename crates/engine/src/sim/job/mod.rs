//! Each thread walks its job's steps.

mod data;
mod leaving;
mod locks;

use leaving::Leaving;

use super::process::Delivery;
use super::queue::{Pending, Rank};
use super::world::World;
use crate::client::{Timer, Wake};
use crate::net::ConnectionId;
use crate::plan::JobStep;
use crate::random::Stream;
use crate::scenario::{Action, Anchor, Micros};
use crate::server::Statement;
use crate::trace::{Ending, Event, HoldId, JobEvent, Party, Row, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// The next job has not begun.
    Idle,
    /// Between steps, or in a call on a lock.
    Busy,
    Working,
    /// Frozen with this much work left.
    Suspended(Micros),
    Querying(ConnectionId),
    /// Waiting for a service, whose time runs on while the process is frozen.
    Calling,
    /// No job is left to run.
    Retired,
}

/// What one job knows.
#[derive(Clone, Debug, Default)]
struct Progress {
    step: usize,
    token: i64,
    /// The row as it read it, and as it believes it to be after its own writes.
    read: Option<Row>,
    known: Option<Row>,
    transaction: Option<ConnectionId>,
    leaving: Option<Box<Leaving>>,
    /// The lock whose loss it has been told of, and if it is frozen, how long it will yet go on.
    lost: Option<HoldId>,
    stops_in: Option<Micros>,
}

#[derive(Clone, Debug)]
pub(super) struct JobState {
    phase: Phase,
    /// Counts this thread's jobs.
    number: u32,
    progress: Progress,
    /// The start of the next job, the end of the work or of a call, or the database's timeout.
    pub timer: Timer,
    /// The end of `stop_after`.
    pub stop: Timer,
    work: Stream,
    repeat: Stream,
}

impl JobState {
    pub fn is_running(&self) -> bool {
        !matches!(self.phase, Phase::Idle | Phase::Retired)
    }

    /// Whether this is the job that the thread is running, and it is between steps or in a call on a lock.
    fn is_busy_with(&self, job: u32) -> bool {
        self.number == job && self.phase == Phase::Busy
    }
}

impl<'p> World<'p> {
    pub(super) fn schedule_jobs(&mut self) {
        for (id, process) in self.plan.processes.iter_enumerated() {
            let job = &self.plan.jobs[process.client];
            for (number, thread) in (0..).zip(process.threads.iter()) {
                // The numbers are part of the streams' names. The client has those above.
                let name = self.env.links.stream_name(Party::Process(id)).and(number);
                let start = name.and(0).stream().draw(job.start);
                self.jobs.push(JobState {
                    phase: Phase::Idle,
                    number: 0,
                    progress: Progress::default(),
                    timer: Timer::default(),
                    stop: Timer::default(),
                    work: name.and(1).stream(),
                    repeat: name.and(2).stream(),
                });
                self.wait(thread, Phase::Idle, start);
                self.unfinished += u32::from(job.repeat.is_none());
            }
        }
    }

    /// The one that the job is in.
    fn step_of(&self, thread: ThreadId) -> &'p JobStep {
        &self.plan.job_of(thread).steps[self.jobs[thread].progress.step]
    }

    fn wait(&mut self, thread: ThreadId, phase: Phase, length: Micros) {
        let (job, due) = (&mut self.jobs[thread], self.env.now + length);
        job.phase = phase;
        if job.timer.set(due) {
            self.env.queue.schedule(due, Rank::Ordinary, Pending::JobTimer(thread));
        }
    }

    pub(super) fn wake_job_timer(&mut self, thread: ThreadId) {
        let now = self.env.now;
        match self.jobs[thread].timer.wake(now) {
            Wake::Ring => {
                self.deliver(self.plan.threads[thread].process, Delivery::JobTimer { thread, rang_at: now })
            }
            Wake::Again(at) => self.env.queue.schedule(at, Rank::Ordinary, Pending::JobTimer(thread)),
            Wake::Nothing => {}
        }
    }

    pub(super) fn on_job_timer(&mut self, thread: ThreadId, rang_at: Micros) {
        if !self.jobs[thread].timer.take(rang_at) {
            return;
        }
        match self.jobs[thread].phase {
            Phase::Idle => self.begin_job(thread),
            Phase::Working | Phase::Calling => self.finish_step(thread),
            Phase::Querying(_) => self.on_query_timeout(thread),
            Phase::Busy | Phase::Suspended(_) | Phase::Retired => {}
        }
    }

    fn begin_job(&mut self, thread: ThreadId) {
        let job = &mut self.jobs[thread];
        job.phase = Phase::Busy;
        job.number += 1;
        job.progress = Progress::default();
        self.env.record(Event::Job(thread, JobEvent::Began));
        self.begin_step(thread);
    }

    pub(super) fn proceed(&mut self, thread: ThreadId, job: u32) {
        if self.jobs[thread].is_busy_with(job) {
            self.begin_step(thread);
        }
    }

    fn begin_step(&mut self, thread: ThreadId) {
        let ending = self.skip_to_unlock(thread);
        let job = &mut self.jobs[thread];
        let Some(step) = self.plan.job_of(thread).steps.get(job.progress.step) else {
            return self.end_job(thread, ending.unwrap_or(Ending::Finished));
        };
        let Progress { read, known, .. } = job.progress;
        let has_nothing_to_do = read.is_some_and(|row| self.plan.data.is_used_up(row));
        let mut length = || job.work.draw(step.length.unwrap_or_default());
        match step.action {
            Action::Work => {
                let length = length();
                self.wait(thread, Phase::Working, length);
            }
            Action::Write | Action::Call if has_nothing_to_do => self.finish_step(thread),
            Action::Call => {
                let length = length();
                self.call_service(thread, length);
            }
            Action::Commit => {
                let length = length();
                self.query(thread, Statement::Commit(length));
            }
            Action::Begin => self.begin_transaction(thread),
            Action::Read => self.query(thread, Statement::Read),
            Action::ReadForUpdate => self.query(thread, Statement::ReadForUpdate),
            Action::Write => self.query(thread, Statement::Write { read: read.map(|it| it.version), known }),
            Action::Lock | Action::Check | Action::CheckExists | Action::Unlock | Action::UnlockElsewhere => {
                self.begin_lock_step(thread)
            }
        }
    }

    fn finish_step(&mut self, thread: ThreadId) {
        let (action, process) = (self.step_of(thread).action, self.plan.threads[thread].process);
        let job = &mut self.jobs[thread];
        self.env.record(Event::Job(thread, JobEvent::StepDone(action, job.progress.step as u8)));
        job.phase = Phase::Busy;
        job.progress.step += 1;
        let proceed = Delivery::Proceed { thread, job: job.number };
        if self.faults.has_triggers() {
            self.trigger(process, Anchor::Step(action));
        }
        self.deliver(process, proceed);
    }

    pub(super) fn suspend_work(&mut self, thread: ThreadId) {
        let job = &mut self.jobs[thread];
        if let (Phase::Working, Some(due)) = (job.phase, job.timer.due()) {
            job.phase = Phase::Suspended(due - self.env.now);
            job.timer.cancel();
        }
        job.progress.stops_in = job.stop.due().map(|due| due - self.env.now);
        job.stop.cancel();
    }

    pub(super) fn resume_work(&mut self, thread: ThreadId) {
        if let Phase::Suspended(left) = self.jobs[thread].phase {
            self.wait(thread, Phase::Working, left);
        }
        if let Some(left) = self.jobs[thread].progress.stops_in.take() {
            self.stop_in(thread, left);
        }
    }

    /// Does nothing if no job is running.
    pub(super) fn end_job(&mut self, thread: ThreadId, how: Ending) {
        if !self.jobs[thread].is_running() {
            return;
        }
        self.leave_database(thread);
        self.jobs[thread].stop.cancel();
        self.jobs[thread].progress.stops_in = None;
        let planned = &self.plan.threads[thread];
        for hold in planned.holds.iter() {
            self.processes[planned.process].client.abandon(hold, &mut self.env);
        }
        self.env.record(Event::Job(thread, JobEvent::Ended(how)));
        match self.plan.job_of(thread).repeat {
            Some(repeat) => {
                let idle = self.jobs[thread].repeat.draw(repeat);
                self.wait(thread, Phase::Idle, idle);
            }
            None => self.retire(thread),
        }
    }

    /// The thread runs no more jobs.
    pub(super) fn retire(&mut self, thread: ThreadId) {
        if self.jobs[thread].phase == Phase::Retired {
            return;
        }
        self.unfinished -= u32::from(self.plan.job_of(thread).repeat.is_none());
        let process = &mut self.processes[self.plan.threads[thread].process];
        process.threads_left -= 1;
        if process.threads_left == 0 {
            process.client.wind_down(&mut self.env);
        }
        self.jobs[thread].phase = Phase::Retired;
        self.jobs[thread].timer.cancel();
    }
}
