//! How far a job has got at one instant, and what its watchdog is doing.

use super::{CallOutcome, Run};
use crate::plan::JobStep;
use crate::scenario::{Action, Micros};
use crate::trace::{CallResult, HoldEvent, HoldId, JobEvent, Renewal, Row, ThreadId};

/// What has come of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepResult {
    /// It has not been reached, or was skipped.
    #[default]
    Ahead,
    Done,
    /// Of a lock call, a check or an unlock.
    Returned(bool),
    /// With whether a snapshot hid a later commit.
    Read(Row, bool),
    TimedOut,
    WaitsForRow(ThreadId),
    /// Written, and not yet committed.
    Staged,
    RolledBack,
    Written,
    Called(CallOutcome),
    /// The job had read that there was nothing to do.
    Skipped,
    BadWrite,
    WriteRefused,
    /// Under way. Time in which the process was frozen does not count.
    Running(Micros),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    /// One for each of the job's steps.
    pub results: Vec<StepResult>,
    /// The step under way. It can have a result already, while the reply travels.
    pub current: Option<usize>,
}

/// Follows one job's events.
struct Follower<'r> {
    run: &'r Run,
    thread: ThreadId,
    job: u32,
    steps: &'r [JobStep],
    results: Vec<StepResult>,
    next: usize,
    since: Micros,
    /// Whether it has skipped to its unlocks.
    is_leaving: bool,
    has_nothing_to_do: bool,
    latest_write: Option<usize>,
}

impl Follower<'_> {
    /// Gives the step under way this result, if it is of such a kind.
    fn settle(&mut self, is_apt: fn(Action) -> bool, result: StepResult) -> bool {
        let is_apt = !self.is_leaving && self.steps.get(self.next).is_some_and(|step| is_apt(step.action));
        if is_apt {
            self.results[self.next] = result;
        }
        is_apt
    }

    fn answer(&self, index: usize, until: Micros) -> Option<StepResult> {
        let step = self.steps.get(index)?;
        answer(self.run, self.run.plan.first_hold(self.thread) + step.key, step.action, self.since, until)
    }

    fn on_step_done(&mut self, index: usize, at: Micros) {
        let action = self.steps[index].action;
        if index > self.next {
            self.note_failure(at);
        }
        if self.results[index] == StepResult::Ahead {
            let is_skipped = self.has_nothing_to_do && matches!(action, Action::Write | Action::Call);
            let plain = if is_skipped { StepResult::Skipped } else { StepResult::Done };
            self.results[index] = self.answer(index, at).unwrap_or(plain);
        }
        self.latest_write = (action == Action::Write).then_some(index).or(self.latest_write);
        self.next = index + 1;
        self.since = at;
    }

    /// The job has left the step under way without finishing it.
    fn note_failure(&mut self, at: Micros) {
        if let Some(result) = self.answer(self.next, at).filter(|_| !self.is_leaving) {
            self.results[self.next] = result;
        }
    }

    fn on_write(&mut self, at: Micros, accepted: bool) {
        let result = match self.run.findings.bad_write(self.thread, at) {
            Some(_) => StepResult::BadWrite,
            None if accepted => StepResult::Written,
            None => StepResult::WriteRefused,
        };
        // A write can land at its commit, or when its job has given up on it and is further on.
        let staged = self.results.iter().position(|&it| it == StepResult::Staged).filter(|_| accepted);
        if (staged.is_some() || !self.settle(|it| it == Action::Write, result))
            && let Some(index) = staged.or(self.latest_write)
        {
            self.results[index] = result;
        }
    }

    fn follow(&mut self, at: Micros, event: JobEvent) {
        match event {
            JobEvent::StepDone(_, index) => self.on_step_done(index.into(), at),
            JobEvent::Read { job, row, is_outdated } if job == self.job => {
                self.has_nothing_to_do = self.run.plan.data.is_used_up(row);
                self.settle(Action::is_read, StepResult::Read(row, is_outdated));
            }
            JobEvent::ReadFailed | JobEvent::TransactionLost => {
                let result =
                    if event == JobEvent::ReadFailed { StepResult::TimedOut } else { StepResult::RolledBack };
                self.settle(|_| true, result);
                self.is_leaving = true;
            }
            JobEvent::WaitsForRow(other) => {
                self.settle(|it| it.is_read() || it == Action::Write, StepResult::WaitsForRow(other));
            }
            JobEvent::Staged => _ = self.settle(|it| it == Action::Write, StepResult::Staged),
            JobEvent::Write { job, accepted, .. } if job == self.job => self.on_write(at, accepted),
            JobEvent::TransactionEnded { committed: false } => {
                for result in self.results.iter_mut().filter(|it| **it == StepResult::Staged) {
                    *result = StepResult::RolledBack;
                }
            }
            JobEvent::Called { service, took_effect, .. } => {
                let outcome = self.run.findings.call_outcome(self.thread, at, service, took_effect);
                self.settle(|it| it == Action::Call, StepResult::Called(outcome));
            }
            JobEvent::Ended(_) => {
                self.note_failure(at);
                self.next = self.steps.len();
            }
            _ => {}
        }
    }
}

/// Of the latest job that has begun.
pub fn progress_at(run: &Run, thread: ThreadId, time: Micros) -> Progress {
    let (plan, history) = (&run.plan, &run.findings.history);
    let steps = &plan.job_of(thread).steps;
    let results = vec![StepResult::Ahead; steps.len()];
    let events = history.threads[thread].events_within(0, time);
    let Some(began) = events.iter().rposition(|&(_, event)| event == JobEvent::Began) else {
        return Progress { results, current: None };
    };
    let mut follower = Follower {
        run,
        thread,
        job: history.holds[plan.first_hold(thread)].latest_stretch(time).map_or(0, |stretch| stretch.job),
        steps,
        results,
        next: 0,
        since: events[began].0,
        is_leaving: false,
        has_nothing_to_do: false,
        latest_write: None,
    };
    for &(at, event) in &events[began + 1..] {
        follower.follow(at, event);
    }
    // A lock call or a check that has failed, and is not done, has sent the job to its unlocks.
    if follower.answer(follower.next, time) == Some(StepResult::Returned(false)) {
        follower.note_failure(time);
        follower.is_leaving = true;
    }
    let Follower { mut results, next, since, is_leaving, .. } = follower;
    let current = (next..steps.len()).find(|&index| !is_leaving || steps[index].action.is_unlock());
    if let Some(index) = current.filter(|&index| results[index] == StepResult::Ahead) {
        let freezes = history.frozen[plan.threads[thread].process].iter();
        let frozen: Micros = freezes.map(|&(from, to)| (to.min(time) - from.max(since)).max(0)).sum();
        results[index] = StepResult::Running(time - since - frozen);
    }
    Progress { results, current }
}

/// What the call on the lock that a step made has returned.
fn answer(run: &Run, hold: HoldId, action: Action, from: Micros, to: Micros) -> Option<StepResult> {
    let events = run.findings.history.holds[hold].events_within(from, to);
    let succeeded = events.iter().rev().find_map(|&(_, event)| match (action, event) {
        (Action::Lock, HoldEvent::Returned(CallResult::Acquired { .. })) => Some(true),
        (Action::Lock, HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed)) => Some(false),
        (_, HoldEvent::Returned(CallResult::Checked { held })) if action.is_check() => {
            Some(held == Some(true))
        }
        (_, HoldEvent::Returned(CallResult::Unlocked { was_ours })) if action.is_unlock() => {
            Some(was_ours == Some(true))
        }
        _ => None,
    });
    succeeded.map(StepResult::Returned)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watchdog {
    None,
    Idle,
    /// A renewal is due, and has had no answer yet.
    Running,
    RenewsIn(Micros),
    Overdue(Micros),
    Retrying,
    Stopped,
}

pub fn watchdog_at(run: &Run, hold: HoldId, time: Micros) -> Watchdog {
    let own = &run.findings.history.holds[hold];
    let stretch = own.latest_stretch(time);
    let first_library = run.plan.library_of(run.plan.holds[hold].process, time);
    let library =
        stretch.and_then(|it| it.call).map_or(first_library, |call| &run.plan.libraries[call.library]);
    let Some((since, stretch)) =
        own.held_since(time).zip(stretch.filter(|it| time < it.to)).filter(|_| library.watchdog)
    else {
        return if library.watchdog { Watchdog::Idle } else { Watchdog::None };
    };
    let mut renewed_at = since;
    let mut trouble = None;
    for &(at, event) in own.events_within(since, time) {
        match event {
            HoldEvent::Renewal(Renewal::Renewed) => (renewed_at, trouble) = (at, None),
            HoldEvent::Renewal(Renewal::Failed) => trouble = Some(Watchdog::Retrying),
            HoldEvent::Renewal(Renewal::Refused | Renewal::GaveUp) => trouble = Some(Watchdog::Stopped),
            HoldEvent::RenewalBlocked => trouble = trouble.or(Some(Watchdog::Overdue(time - at))),
            _ => {}
        }
    }
    let is_due = |event| matches!(event, HoldEvent::Renewal(Renewal::Renewed) | HoldEvent::RenewalBlocked);
    let next = own.events_within(time + 1, stretch.to).iter().find(|&&(_, event)| is_due(event));
    let expected = renewed_at + library.renew_every;
    // A library's timer can be a little late, and an answer that is held up very late.
    let due =
        next.map(|&(at, _)| at).filter(|&at| at < expected + library.renew_every / 2).unwrap_or(expected);
    trouble.unwrap_or(if time < due { Watchdog::RenewsIn(due - time) } else { Watchdog::Running })
}
