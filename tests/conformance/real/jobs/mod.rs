//! Walks each thread's steps. Lock calls and transactions go to its driver; the work and the services are played here.

mod data;
mod leaving;
mod locks;

use leaseline::plan::JobStep;
use leaseline::scenario::{Action, Anchor, Micros};
use leaseline::trace::{Ending, Event, JobEvent, ProcessId, Row, ThreadId};

use super::Stage;
use super::client::Client;
use locks::Hold;

/// What one job knows.
#[derive(Default)]
struct Progress {
    token: i64,
    /// The row as it read it, and as it believes it to be after its own writes.
    read: Option<Row>,
    known: Option<Row>,
    /// Whether its driver is inside the transactional method.
    is_in_transaction: bool,
}

pub struct Worker<'s> {
    stage: &'s Stage,
    thread: ThreadId,
    process: ProcessId,
    client: &'s Client,
    /// The thread's number in its driver.
    lane: usize,
    job: u32,
    /// For each of the job's keys.
    holds: Vec<Hold>,
    progress: Progress,
}

impl<'s> Worker<'s> {
    pub fn new(stage: &'s Stage, thread: ThreadId) -> Self {
        let planned = &stage.plan().threads[thread];
        let process = planned.process;
        Worker {
            stage,
            thread,
            process,
            client: &stage.clients[process.index()],
            lane: thread.index() - stage.plan().processes[process].threads.first.index(),
            job: 0,
            holds: planned.holds.iter().map(Hold::new).collect(),
            progress: Progress::default(),
        }
    }

    fn note(&self, event: JobEvent) {
        self.stage.log().record(Event::Job(self.thread, event));
    }

    fn steps(&self) -> &'s [JobStep] {
        &self.stage.plan().job_of(self.thread).steps
    }

    fn send(&self, verb: &str, first: &str, rest: &str) {
        self.client.driver.send(&format!("{} {verb} {first} {rest}", self.lane));
    }

    /// Runs the thread's jobs, and counts a one-off job as finished when it ends.
    pub fn run(mut self) {
        let (job, log) = (self.stage.plan().job_of(self.thread), self.stage.log());
        let mut start = job.start.low;
        while self.client.idle_until(start, log).is_ok() {
            self.job += 1;
            self.progress = Progress::default();
            self.holds.iter_mut().for_each(|hold| hold.depth = 0);
            self.note(JobEvent::Began);
            let ending = self.walk();
            let ending = self.roll_back().err().unwrap_or(ending);
            self.note(JobEvent::Ended(ending));
            let Some(repeat) = job.repeat else { break };
            start = log.now() + repeat.low;
        }
        if job.repeat.is_none() {
            self.stage.count_finished();
        }
    }

    fn walk(&mut self) -> Ending {
        for place in 0..self.steps().len() {
            match self.take_step(place) {
                Ok(()) => {}
                Err(stopped @ (Ending::Finished | Ending::Interrupted | Ending::Crashed)) => return stopped,
                Err(thrown) => return self.unwind(place, thrown).err().unwrap_or(thrown),
            }
        }
        Ending::Finished
    }

    fn take_step(&mut self, place: usize) -> Result<(), Ending> {
        let step = &self.steps()[place];
        // The process may be frozen, or dead, since the last step.
        self.client.work(0, self.stage.log())?;
        self.perform(step)?;
        self.note(JobEvent::StepDone(step.action, place as u8));
        self.stage.after(self.process, Anchor::Step(step.action));
        Ok(())
    }

    fn perform(&mut self, step: &JobStep) -> Result<(), Ending> {
        let length = step.length.map_or(0, |length| length.low);
        let has_nothing_to_do = self.progress.read.is_some_and(|row| self.stage.plan().data.is_used_up(row));
        match step.action {
            Action::Work => self.client.work(length, self.stage.log()),
            Action::Write | Action::Call if has_nothing_to_do => Ok(()),
            Action::Call => self.call_service(step, length),
            Action::Begin => self.begin(),
            Action::Commit => self.commit(length),
            Action::Read | Action::ReadForUpdate => self.read(step.action),
            Action::Write => self.write(),
            Action::Lock | Action::Check | Action::CheckExists | Action::Unlock | Action::UnlockElsewhere => {
                self.use_lock(step.action, step.key)
            }
        }
    }

    /// The service acts when it is called, and its time runs on while the process is frozen.
    fn call_service(&self, step: &JobStep, length: Micros) -> Result<(), Ending> {
        let (plan, log) = (self.stage.plan(), self.stage.log());
        let service = step.service.expect("a call names its service");
        let is_first =
            self.stage.calls_made.lock().unwrap().insert((plan.threads[self.thread].record, service));
        let drops_repeats = plan.data.idempotent_calls && plan.data.is_once();
        self.note(JobEvent::Called { job: self.job, service, took_effect: is_first || !drops_repeats });
        self.client.idle_until(log.now() + length, log)
    }
}
