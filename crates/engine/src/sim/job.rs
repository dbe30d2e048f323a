//! Each thread walks its job's steps.

use super::packet::{Packet, Payload};
use super::process::Delivery;
use super::queue::{Pending, Rank};
use super::world::World;
use crate::client::{Backend, Signal, Timer, Wake};
use crate::net::ConnectionId;
use crate::plan::Job;
use crate::random::Stream;
use crate::scenario::{Action, Anchor, Micros, ResourceKind};
use crate::server::{Query, Statement};
use crate::trace::{CallResult, Ending, Event, JobEvent, Party, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// The next job has not begun.
    Idle,
    /// Between steps, or in a call on the lock.
    Busy,
    Working,
    /// Frozen with this much work left.
    Suspended(Micros),
    Querying(ConnectionId),
    /// No job is left to run.
    Retired,
}

/// What one job knows.
#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    step: usize,
    token: i64,
    /// The version that it read, and the one that it believes is current.
    read: Option<u32>,
    expected: Option<u32>,
    /// Set once a read has failed: how many of the locks that it has skipped since are yet to meet their unlock.
    skipped_locks: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct JobState {
    phase: Phase,
    /// Counts this thread's jobs.
    number: u32,
    progress: Progress,
    /// The start of the next job, the end of the work, or the database's timeout.
    pub timer: Timer,
    work: Stream,
    repeat: Stream,
}

impl JobState {
    pub fn is_running(&self) -> bool {
        !matches!(self.phase, Phase::Idle | Phase::Retired)
    }

    /// Whether this is the job that the thread is running, and it is between steps or in a call on the lock.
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
                    work: name.and(1).stream(),
                    repeat: name.and(2).stream(),
                });
                self.wait(thread, Phase::Idle, start);
                self.unfinished += u32::from(job.repeat.is_none());
            }
        }
    }

    fn job_of(&self, thread: ThreadId) -> &'p Job {
        &self.plan.jobs[self.plan.processes[self.plan.threads[thread].process].client]
    }

    fn action(&self, thread: ThreadId) -> Action {
        self.job_of(thread).steps[self.jobs[thread].progress.step].action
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
            Phase::Working => self.finish_step(thread),
            Phase::Querying(connection) => self.on_query_timeout(thread, connection),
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
        let has_failed = self.jobs[thread].progress.skipped_locks.is_some();
        if has_failed {
            self.skip_to_unlock(thread);
        }
        let job = &mut self.jobs[thread];
        let steps = &self.plan.jobs[self.plan.processes[self.plan.threads[thread].process].client].steps;
        let Some(step) = steps.get(job.progress.step) else {
            return self.end_job(thread, if has_failed { Ending::ReadFailed } else { Ending::Finished });
        };
        let is_done_already = self.plan.resource == ResourceKind::Once && job.progress.read > Some(0);
        match step.action {
            Action::Work => {
                let length = job.work.draw(step.length.unwrap_or_default());
                self.wait(thread, Phase::Working, length);
            }
            Action::Read => self.query(thread, Statement::Read),
            Action::Write if is_done_already => self.finish_step(thread),
            Action::Write => {
                let Progress { read, expected, .. } = job.progress;
                self.query(thread, Statement::Write { read, expected });
            }
            Action::Lock | Action::Check | Action::Unlock => self.begin_lock_step(thread, step.action),
        }
    }

    /// A job whose read failed runs only its `finally` blocks: the unlocks of the locks that it has.
    fn skip_to_unlock(&mut self, thread: ThreadId) {
        let (planned, steps) = (&self.plan.threads[thread], &self.job_of(thread).steps);
        let holds = self.processes[planned.process].client.depth(planned.hold) > 0;
        let Progress { step, skipped_locks: Some(skipped_locks), .. } = &mut self.jobs[thread].progress
        else {
            return;
        };
        for next in &steps[*step..] {
            match next.action {
                Action::Lock => *skipped_locks += 1,
                Action::Unlock if *skipped_locks > 0 => *skipped_locks -= 1,
                Action::Unlock if holds => return,
                Action::Unlock | Action::Read | Action::Work | Action::Check | Action::Write => {}
            }
            *step += 1;
        }
    }

    fn finish_step(&mut self, thread: ThreadId) {
        let (action, process) = (self.action(thread), self.plan.threads[thread].process);
        self.env.record(Event::Job(thread, JobEvent::StepDone(action)));
        let job = &mut self.jobs[thread];
        job.phase = Phase::Busy;
        job.progress.step += 1;
        let proceed = Delivery::Proceed { thread, job: job.number };
        if self.faults.has_triggers() {
            self.trigger(process, Anchor::Step(action));
        }
        self.deliver(process, proceed);
    }

    fn begin_lock_step(&mut self, thread: ThreadId, action: Action) {
        let planned = &self.plan.threads[thread];
        let client = &mut self.processes[planned.process].client;
        if action == Action::Lock {
            let library = self.plan.processes[planned.process].library_at(self.env.now);
            client.adopt(planned.hold, library, &self.plan.libraries[library]);
        }
        if client.library(planned.hold).backend() == Backend::None {
            return self.finish_step(thread);
        }
        client.announce_call(planned.hold, action, &mut self.env);
        self.deliver(planned.process, Delivery::Call { thread, job: self.jobs[thread].number });
    }

    pub(super) fn call_library(&mut self, thread: ThreadId, job: u32) {
        let planned = &self.plan.threads[thread];
        if self.jobs[thread].is_busy_with(job)
            && let Some(signal) =
                self.processes[planned.process].client.begin_call(planned.hold, &mut self.env)
        {
            self.on_signal(signal);
        }
    }

    pub(super) fn on_signal(&mut self, signal: Signal) {
        let (hold, result) = match signal {
            Signal::Returned(hold, result) => (hold, result),
            Signal::Lost(hold) => return self.abort(self.plan.holds[hold].thread),
        };
        let thread = self.plan.holds[hold].thread;
        match result {
            CallResult::Acquired { token } => {
                self.jobs[thread].progress.token = token;
                self.finish_step(thread);
            }
            CallResult::GaveUp | CallResult::Failed => self.end_job(thread, Ending::LockFailed),
            CallResult::Unlocked { .. } | CallResult::Checked { held: Some(true) } => {
                self.finish_step(thread)
            }
            CallResult::Checked { held: Some(false) | None } => self.abort(thread),
        }
    }

    /// The job has learnt that its lock is gone. It stops its watchdog and ends, with nothing to unlock.
    fn abort(&mut self, thread: ThreadId) {
        let planned = &self.plan.threads[thread];
        self.processes[planned.process].client.forget(planned.hold, &mut self.env);
        self.end_job(thread, Ending::Aborted);
    }

    /// Each query has a connection to itself, from a pool that is never short.
    fn query(&mut self, thread: ThreadId, statement: Statement) {
        let (planned, job) = (&self.plan.threads[thread], &self.jobs[thread]);
        let record = self.plan.holds[planned.hold].key;
        let query = Query { record, statement, token: job.progress.token, thread, job: job.number };
        let connection = self.env.connections.open(planned.process, Party::Database);
        self.env.send(connection, Payload::Query(query));
        self.wait(thread, Phase::Querying(connection), self.plan.db_timeout);
    }

    /// `version` is the record's after the query, and `None` for a refused write.
    pub(super) fn on_query_result(
        &mut self,
        thread: ThreadId,
        connection: ConnectionId,
        version: Option<u32>,
    ) {
        if self.jobs[thread].phase != Phase::Querying(connection) {
            return;
        }
        self.env.connections.close(connection);
        let was_read = self.action(thread) == Action::Read;
        let job = &mut self.jobs[thread];
        job.timer.cancel();
        job.progress.expected = version.or(job.progress.expected);
        if was_read {
            job.progress.read = version;
        }
        self.finish_step(thread);
    }

    /// Whether the packet is a write that no job waits for any more.
    pub(super) fn is_late_write(&self, packet: &Packet) -> bool {
        match packet.payload {
            Payload::Query(Query { statement: Statement::Write { .. }, thread, .. }) => {
                self.jobs[thread].phase != Phase::Querying(packet.connection)
            }
            _ => false,
        }
    }

    /// A write may yet arrive, and the job moves on. Without its read, it has nothing to work on.
    fn on_query_timeout(&mut self, thread: ThreadId, connection: ConnectionId) {
        self.env.connections.close(connection);
        if self.action(thread) != Action::Read {
            return self.finish_step(thread);
        }
        self.env.record(Event::Job(thread, JobEvent::ReadFailed));
        self.jobs[thread].phase = Phase::Busy;
        self.jobs[thread].progress.skipped_locks = Some(0);
        self.begin_step(thread);
    }

    pub(super) fn suspend_work(&mut self, thread: ThreadId) {
        let job = &mut self.jobs[thread];
        if let (Phase::Working, Some(due)) = (job.phase, job.timer.due()) {
            job.phase = Phase::Suspended(due - self.env.now);
            job.timer.cancel();
        }
    }

    pub(super) fn resume_work(&mut self, thread: ThreadId) {
        if let Phase::Suspended(left) = self.jobs[thread].phase {
            self.wait(thread, Phase::Working, left);
        }
    }

    /// Does nothing if no job is running.
    pub(super) fn end_job(&mut self, thread: ThreadId, how: Ending) {
        if !self.jobs[thread].is_running() {
            return;
        }
        if let Phase::Querying(connection) = self.jobs[thread].phase {
            self.env.connections.close(connection);
        }
        let planned = &self.plan.threads[thread];
        self.processes[planned.process].client.abandon(planned.hold, &mut self.env);
        self.env.record(Event::Job(thread, JobEvent::Ended(how)));
        match self.job_of(thread).repeat {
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
        self.unfinished -= u32::from(self.job_of(thread).repeat.is_none());
        let process = &mut self.processes[self.plan.threads[thread].process];
        process.threads_left -= 1;
        if process.threads_left == 0 {
            process.client.wind_down(&mut self.env);
        }
        self.jobs[thread].phase = Phase::Retired;
        self.jobs[thread].timer.cancel();
    }
}
