//! Walks each thread's steps. Lock calls go to the real library; the work and the database are played here.

use leaseline::redis::{Atom, Word};
use leaseline::scenario::{Action, Anchor, Guard, Owner, Recipe, Sent};
use leaseline::trace::{CallResult, Ending, Event, HoldEvent, JobEvent, ProcessId, Row, ThreadId};

use super::Stage;
use super::client::Client;
use super::deployment::Effect;

/// One key's record in the database.
#[derive(Clone, Default)]
pub struct Record {
    version: u32,
    highest_token: i64,
}

pub struct Worker<'s> {
    stage: &'s Stage,
    thread: ThreadId,
    process: ProcessId,
    client: &'s Client,
    job: u32,
    lock_calls: u32,
    depth: u32,
    token: i64,
    /// The version that the job read, and the latest that it knows of.
    read: Option<u32>,
    known: Option<u32>,
}

impl<'s> Worker<'s> {
    pub fn new(stage: &'s Stage, thread: ThreadId) -> Self {
        let process = stage.plan().threads[thread].process;
        let client = &stage.clients[process.index()];
        Worker {
            stage,
            thread,
            process,
            client,
            job: 0,
            lock_calls: 0,
            depth: 0,
            token: 0,
            read: None,
            known: None,
        }
    }

    fn note(&self, event: JobEvent) {
        self.stage.log().record(Event::Job(self.thread, event));
    }

    fn note_hold(&self, event: HoldEvent) {
        self.stage.log().record(Event::Hold(self.stage.plan().first_hold(self.thread), event));
    }

    /// Runs the thread's jobs, and counts a one-off job as finished when it ends.
    pub fn run(mut self) {
        let (plan, log) = (self.stage.plan(), self.stage.log());
        let job = &plan.jobs[plan.processes[self.process].client];
        let mut start = job.start.low;
        while self.client.idle_until(start, log).is_ok() {
            (self.job, self.depth, self.token, self.read, self.known) = (self.job + 1, 0, 0, None, None);
            self.note(JobEvent::Began);
            let outcome = job.steps.iter().zip(0..).try_for_each(|(step, place)| {
                self.client.work(step.length.map_or(0, |length| length.low), log)?;
                self.perform(step.action)?;
                self.note(JobEvent::StepDone(step.action, place));
                self.stage.after(self.process, Anchor::Step(step.action));
                Ok(())
            });
            self.note(JobEvent::Ended(outcome.err().unwrap_or(Ending::Finished)));
            let Some(repeat) = job.repeat else { break };
            start = log.now() + repeat.low;
        }
        if job.repeat.is_none() {
            self.stage.count_finished();
        }
    }

    fn perform(&mut self, action: Action) -> Result<(), Ending> {
        let plan = self.stage.plan();
        match action {
            Action::Work => Ok(()),
            Action::Write if plan.data.is_once() && self.read > Some(0) => Ok(()),
            Action::Read | Action::Write => {
                self.client.work(plan.latency.low, self.stage.log())?;
                self.use_database(action);
                self.client.work(plan.latency.low, self.stage.log())
            }
            Action::Lock | Action::Check | Action::Unlock => self.use_lock(action),
            _ => unreachable!("the harness refuses this step"),
        }
    }

    fn use_database(&mut self, action: Action) {
        let plan = self.stage.plan();
        let record = &mut self.stage.database.lock().unwrap()[plan.key_of(self.thread).index()];
        if action == Action::Read {
            if plan.data.guard == Guard::FencingReads {
                record.highest_token = self.token.max(record.highest_token);
            }
            (self.read, self.known) = (Some(record.version), Some(record.version));
            let row = Row { version: record.version, taken: record.version };
            return self.note(JobEvent::Read { job: self.job, row, is_outdated: false });
        }
        let is_refused = (plan.data.guard.needs_token() && self.token < record.highest_token)
            || (plan.data.guard == Guard::VersionCas && self.known != Some(record.version))
            || (plan.data.guard == Guard::UniqueKey && record.version > 0);
        if !is_refused {
            *record = Record { version: record.version + 1, highest_token: self.token };
            self.known = Some(record.version);
        }
        self.note(JobEvent::Write {
            job: self.job,
            read: self.read,
            token: self.token as u32,
            accepted: !is_refused,
            taken: record.version,
        });
    }

    fn use_lock(&mut self, action: Action) -> Result<(), Ending> {
        let plan = self.stage.plan();
        // These count a re-entry and write nothing, so the owner stays the same.
        let is_local_reentry = self.depth > 0
            && matches!(self.stage.library(self.thread).recipe, Recipe::ZooKeeper | Recipe::ShedLock);
        self.lock_calls += u32::from(action == Action::Lock && !is_local_reentry);
        let stem = plan.threads[self.thread].stem;
        let owner = match self.stage.library(self.thread).owner {
            Owner::Process => Word { stem: plan.processes[self.process].stem, serial: 0 },
            Owner::Thread => Word { stem, serial: 0 },
            Owner::Acquisition | Owner::Constant => Word { stem, serial: self.lock_calls },
        };
        if action == Action::Lock {
            self.note_hold(HoldEvent::LockCalled {
                owner,
                library: plan.processes[self.process].library_at(0),
            });
        } else if action == Action::Unlock {
            self.depth = self.depth.saturating_sub(1);
            self.note_hold(HoldEvent::UnlockCalled { ends_hold: self.depth == 0 });
        }
        let reply = self.call(action, owner)?;
        let agreed = (reply != "error").then(|| reply.starts_with("yes"));
        let holds = action != Action::Unlock || self.depth > 0;
        let effect = Effect { key: plan.key_of(self.thread), owner, holds };
        // What the call did to the key must be in the trace before its return is.
        self.stage.look_after_call((agreed == Some(true)).then_some(effect));
        let done = match (action, agreed) {
            (Action::Lock, Some(true)) => {
                (self.depth, self.token) = (self.depth + 1, reply["yes".len()..].trim().parse().unwrap_or(0));
                CallResult::Acquired { token: self.token }
            }
            (Action::Lock, Some(false)) => CallResult::GaveUp,
            (Action::Lock, None) => CallResult::Failed,
            (Action::Check, held) => CallResult::Checked { held },
            (_, was_ours) => CallResult::Unlocked { was_ours },
        };
        self.note_hold(HoldEvent::Returned(done));
        match action {
            Action::Lock if agreed != Some(true) => Err(Ending::LockFailed),
            Action::Check if agreed != Some(true) => Err(Ending::Aborted),
            _ => Ok(()),
        }
    }

    fn call(&self, action: Action, owner: Word) -> Result<String, Ending> {
        let plan = self.stage.plan();
        let number = self.thread.index() - plan.processes[self.process].threads.first.index();
        let (key, owner) =
            (plan.names.key_text(plan.key_of(self.thread)), plan.names.atom_text(Atom::Word(owner)));
        self.client.driver.send(&format!("{number} {} {key} {owner}", action.word()));
        loop {
            let reply = self.client.reply(number)?;
            if let Some(value) = reply.strip_prefix("owner ") {
                self.stage.owners.add_alias(value, owner.to_string());
                self.client.driver.send("");
                continue;
            }
            let is_named = |sent: &&Sent| reply.strip_prefix("completed ") == Some(sent.word());
            let Some(&sent) = Sent::ALL.iter().find(is_named) else { return Ok(reply) };
            self.stage.look_after_call(None);
            self.stage.after(self.process, Anchor::Command(sent));
            self.client.driver.send("");
        }
    }
}
