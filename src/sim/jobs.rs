//! Each thread walks its job's steps.

use super::due::*;

use super::random::Stream;

use super::Sim;
use super::wire::Port;
use crate::client::Backend;
use crate::lock::{Context, Locker, Voters};
use crate::plan::Job;
use crate::redis::Word;
use crate::scenario::{Action, Anchor, Micros, Owner, ResourceKind};
use crate::sim::process_party;
use crate::trace::{CallResult, Ending, HoldEvent, JobEvent, LibraryId, Party, Sink};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The next job has not begun.
    Idle,
    /// Between steps, or in a call on the lock.
    Busy,
    Working,
    /// Frozen with this much work left.
    Suspended(Micros),
    AskingDatabase,
    /// No job is left to run.
    Retired,
}

pub(super) struct JobState {
    phase: Phase,
    /// Counts this thread's jobs.
    number: u32,
    step: usize,
    /// The library of the latest lock call.
    pub library: LibraryId,
    /// How many locks the job has taken and not yet unlocked.
    pub depth: u32,
    /// An unlock is under way that stops the watchdogs when it is over.
    owes_watchdogs: bool,
    lock_calls: u32,
    token: i64,
    /// The version that the job read, and the one that it believes is current.
    read: Option<u32>,
    expected: Option<u32>,
    database_calls: u32,
    work: Stream,
    repeat: Stream,
}

impl JobState {
    /// Whether this job is the one that the thread is running.
    pub fn is(&self, number: u32) -> bool {
        self.number == number && self.phase == Phase::Busy
    }
}

fn job_timer(thread: usize) -> Timer {
    Timer { thread: thread as u32, lane: 0, kind: TimerKind::Job }
}

impl<'p, S: Sink> Sim<'p, S> {
    pub(super) fn schedule_jobs(&mut self) {
        for (index, process) in self.plan.processes.iter().enumerate() {
            let job = &self.plan.jobs[process.client];
            let process_name = self.wire.network.stream_name(process_party(index));

            for (number, thread) in self.plan.thread_range(index).enumerate() {
                let [mut start, work, repeat, retry, resend] =
                    [0, 1, 2, 3, 4].map(|use_| process_name.and(number as u64).and(use_).stream());
                self.wire.streams.push([retry, resend]);
                self.wire.queue.set_timer(job_timer(thread), Some(start.draw(job.start)));
                self.unfinished += u32::from(job.repeat.is_none());
                self.jobs.push(JobState {
                    phase: Phase::Idle,
                    number: 0,
                    step: 0,
                    library: process.library_at(0),
                    depth: 0,
                    owes_watchdogs: false,
                    lock_calls: 0,
                    token: 0,
                    read: None,
                    expected: None,
                    database_calls: 0,
                    work,
                    repeat,
                });
            }
        }
    }

    fn job_of(&self, thread: usize) -> &'p Job {
        &self.plan.jobs[self.plan.processes[self.plan.threads[thread].process.index()].client]
    }

    fn action(&self, thread: usize) -> Action {
        self.job_of(thread).steps[self.jobs[thread].step].action
    }

    fn set_job_timer(&mut self, thread: usize, phase: Phase, after: Micros) {
        self.jobs[thread].phase = phase;
        self.wire.queue.set_timer(job_timer(thread), Some(self.wire.now + after));
    }

    pub(super) fn on_job_timer(&mut self, thread: usize) {
        let job = &mut self.jobs[thread];
        if job.phase != Phase::Idle {
            return self.finish_step(thread);
        }
        (job.phase, job.number, job.step) = (Phase::Busy, job.number + 1, 0);
        (job.token, job.read, job.expected) = (0, None, None);
        self.wire.note_job(thread, JobEvent::Began);
        self.begin_step(thread);
    }

    pub(super) fn begin_step(&mut self, thread: usize) {
        let Some(step) = self.job_of(thread).steps.get(self.jobs[thread].step) else {
            return self.end_job(thread, Ending::Finished);
        };
        let job = &mut self.jobs[thread];
        match step.action {
            Action::Work => {
                let length = job.work.draw(step.length.unwrap_or_default());
                self.set_job_timer(thread, Phase::Working, length);
            }
            Action::Write if self.plan.resource == ResourceKind::Once && job.read > Some(0) => {
                self.finish_step(thread)
            }
            Action::Read | Action::Write => self.ask_database(thread, step.action),
            Action::Lock | Action::Check | Action::Unlock => self.begin_lock_step(thread, step.action),
        }
    }

    fn finish_step(&mut self, thread: usize) {
        let (action, process) = (self.action(thread), self.plan.threads[thread].process.index());
        self.wire.note_job(thread, JobEvent::StepDone(action));
        let job = &mut self.jobs[thread];
        (job.phase, job.step) = (Phase::Busy, job.step + 1);
        let proceed = ClientDue::Proceed { thread: thread as u32, job: job.number };
        if self.triggers.any() {
            self.after(process, Anchor::Step(action));
        }
        self.deliver(process, &proceed);
    }

    fn begin_lock_step(&mut self, thread: usize, action: Action) {
        let planned = &self.plan.threads[thread];
        let (process, job) = (&self.plan.processes[planned.process.index()], &mut self.jobs[thread]);
        if action == Action::Lock && job.depth == 0 {
            job.library = process.library_at(self.wire.now);
        }
        let library = &self.plan.libraries[job.library];
        if library.backend() == Backend::None {
            return self.finish_step(thread);
        }
        let call = ClientDue::CallRedis { thread: thread as u32, job: job.number };
        // An unlock or check with no lock before it still needs a value to compare.
        let is_new_hold = action == Action::Lock && !(library.reenters_locally && job.depth > 0);
        if is_new_hold || job.lock_calls == 0 {
            job.lock_calls += 1;
            let restarts = self.processes[planned.process.index()].restarts;
            self.lockers[thread].owner = match library.owner {
                Owner::Process => Word { stem: process.stem, serial: restarts },
                Owner::Thread => Word { stem: planned.stem, serial: restarts },
                Owner::Acquisition => Word { stem: planned.stem, serial: job.lock_calls },
            };
        }
        match action {
            Action::Lock => self.wire.note(
                thread,
                HoldEvent::LockCalled { owner: self.lockers[thread].owner, library: job.library },
            ),
            Action::Unlock => {
                (job.depth, job.owes_watchdogs) =
                    (job.depth.saturating_sub(1), library.renews_while_unlocking);
                self.wire.note(thread, HoldEvent::UnlockCalled { ends_hold: job.depth == 0 });
                if !library.renews_while_unlocking {
                    self.release_watchdogs(thread, Voters::MAX);
                }
            }
            _ => {}
        }
        self.deliver(planned.process.index(), &call);
    }

    pub(super) fn call_redis(&mut self, thread: usize) {
        let (action, JobState { depth, token, .. }) = (self.action(thread), &self.jobs[thread]);
        let (is_inner, token) = (*depth > 0, *token);
        self.with_locker(thread, |locker, cx| {
            let is_local = is_inner && cx.library.reenters_locally;
            match action {
                Action::Lock if is_local && !cx.library.local_lock => {
                    return Some(CallResult::Acquired { token });
                }
                Action::Unlock if is_local => return Some(CallResult::Unlocked { was_ours: Some(true) }),
                Action::Lock => return locker.lock(cx),
                Action::Check => locker.check(cx),
                _ => locker.unlock(cx),
            }
            None
        });
    }

    /// Gives the thread's locker one input, and goes on with the job if its call returned.
    #[inline]
    pub(super) fn with_locker(
        &mut self,
        thread: usize,
        input: impl FnOnce(&mut Locker, &mut Context<Port<S>>) -> Option<CallResult>,
    ) {
        let planned = self.plan.hold(thread);
        let caller =
            Caller { thread: thread as u32, process: planned.process.index() as u16, watchdog: None };
        let mut context = Context {
            thread: caller.thread,
            key: planned.key,
            counter: planned.counter,
            library: &self.plan.libraries[self.jobs[thread].library],
            room: &mut self.rooms[self.plan.sibling(thread)],
            io: self.wire.port(caller, TimerKind::LockAlarm),
        };
        let done = input(&mut self.lockers[thread], &mut context);
        if let Some(next) = context.room.hand_over() {
            self.pass_local_lock(caller.process, next);
        }
        if let Some(done) = done {
            self.on_returned(thread, done);
        }
    }

    #[cold]
    fn pass_local_lock(&mut self, process: u16, thread: u32) {
        self.wire.queue.schedule_message(self.wire.now, Due::Client(process, ClientDue::Granted { thread }));
    }

    fn on_returned(&mut self, thread: usize, done: CallResult) {
        self.wire.note(thread, HoldEvent::Returned(done));
        match done {
            CallResult::Acquired { token } => {
                let job = &mut self.jobs[thread];
                (job.token, job.depth) = (token, job.depth + 1);
                self.start_watchdogs(thread);
                self.finish_step(thread);
            }
            CallResult::GaveUp | CallResult::Failed => self.end_job(thread, Ending::LockFailed),
            CallResult::Unlocked { .. } => {
                // The nodes that the unlock did not reach keep their watchdogs.
                self.settle_watchdogs(thread, self.lockers[thread].asked);
                self.finish_step(thread)
            }
            CallResult::Checked { held: Some(true) } => self.finish_step(thread),
            CallResult::Checked { .. } => self.abort(thread),
        }
    }

    fn settle_watchdogs(&mut self, thread: usize, lanes: Voters) {
        if std::mem::take(&mut self.jobs[thread].owes_watchdogs) {
            self.release_watchdogs(thread, lanes);
        }
    }

    /// The job has learnt that its lock is gone. It stops its watchdog and ends, with nothing to unlock.
    pub(super) fn abort(&mut self, thread: usize) {
        for _ in 0..self.jobs[thread].depth {
            self.release_watchdogs(thread, Voters::MAX);
        }
        self.rooms[self.plan.sibling(thread)].leave(thread as u32);
        self.end_job(thread, Ending::Aborted);
    }

    fn ask_database(&mut self, thread: usize, action: Action) {
        let job = &mut self.jobs[thread];
        job.database_calls += 1;
        let access =
            Access { thread: thread as u32, job: job.number, call: job.database_calls, token: job.token };
        let due = match action {
            Action::Read => DatabaseDue::Read(access),
            _ => DatabaseDue::Write { access, read: job.read, expected: job.expected },
        };
        self.wire.post(
            process_party(self.plan.threads[thread].process.index()),
            Party::Database,
            Due::Database(due),
        );
        self.set_job_timer(thread, Phase::AskingDatabase, self.plan.db_timeout);
    }

    /// `version` is the record's after the call, and `None` for a refused write.
    pub(super) fn on_database_reply(&mut self, thread: usize, call: u32, version: Option<u32>) {
        if self.jobs[thread].phase != Phase::AskingDatabase || self.jobs[thread].database_calls != call {
            return;
        }
        let was_read = self.action(thread) == Action::Read;
        let job = &mut self.jobs[thread];
        job.expected = version.or(job.expected);
        if was_read {
            job.read = version;
        }
        self.wire.queue.set_timer(job_timer(thread), None);
        self.finish_step(thread);
    }

    pub(super) fn suspend_work(&mut self, thread: usize) {
        if let (Phase::Working, Some(due)) =
            (self.jobs[thread].phase, self.wire.queue.timer(job_timer(thread)))
        {
            self.jobs[thread].phase = Phase::Suspended(due - self.wire.now);
            self.wire.queue.set_timer(job_timer(thread), None);
        }
    }

    pub(super) fn resume_work(&mut self, thread: usize) {
        if let Phase::Suspended(left) = self.jobs[thread].phase {
            self.set_job_timer(thread, Phase::Working, left);
        }
    }

    /// Does nothing if no job is running.
    pub(super) fn end_job(&mut self, thread: usize, how: Ending) {
        if matches!(self.jobs[thread].phase, Phase::Idle | Phase::Retired) {
            return;
        }
        self.with_locker(thread, |locker, cx| {
            locker.abandon(cx);
            None
        });
        self.settle_watchdogs(thread, Voters::MAX);
        self.wire.note_job(thread, JobEvent::Ended(how));
        self.jobs[thread].depth = 0;
        match self.job_of(thread).repeat {
            Some(repeat) => {
                let idle = self.jobs[thread].repeat.draw(repeat);
                self.set_job_timer(thread, Phase::Idle, idle);
            }
            None => self.cancel_jobs(thread),
        }
    }

    pub(super) fn cancel_jobs(&mut self, thread: usize) {
        let was = std::mem::replace(&mut self.jobs[thread].phase, Phase::Retired);
        self.unfinished -= u32::from(was != Phase::Retired && self.job_of(thread).repeat.is_none());
        self.wire.queue.set_timer(job_timer(thread), None);
    }
}
