//! How far a job has got at one instant, and what its watchdog is doing.

use super::Run;
use crate::scenario::{Action, Micros};
use crate::trace::{CallResult, HoldEvent, HoldId, JobEvent, Renewal};

/// What has come of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepResult {
    /// It has not been reached, or was skipped.
    #[default]
    Ahead,
    Done,
    /// Of a lock call, a check or an unlock.
    Returned(bool),
    Read(u32),
    TimedOut,
    Written,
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

/// Of the latest job that has begun.
pub fn progress_at(run: &Run, hold: HoldId, time: Micros) -> Progress {
    let (plan, history) = (&run.plan, &run.findings.history);
    let planned = &plan.holds[hold];
    let steps = &plan.jobs[plan.processes[planned.process].client].steps;
    let mut results = vec![StepResult::Ahead; steps.len()];
    let events = history.threads[planned.thread].events_within(0, time);
    let Some(began) = events.iter().rposition(|&(_, event)| event == JobEvent::Began) else {
        return Progress { results, current: None };
    };
    let number = history.holds[hold].latest_stretch(time).map_or(0, |stretch| stretch.job);
    let (mut next, mut since) = (0, events[began].0);
    let mut has_failed = false;
    let mut latest_write = None;
    for &(at, event) in &events[began + 1..] {
        let place_of = |action| (next..steps.len()).find(|&index| steps[index].action == action);
        match event {
            JobEvent::StepDone(action) => {
                let Some(index) = place_of(action) else { continue };
                if results[index] == StepResult::Ahead {
                    results[index] = answer(run, hold, action, since, at).unwrap_or(StepResult::Done);
                }
                latest_write = (action == Action::Write).then_some(index).or(latest_write);
                (next, since) = (index + 1, at);
            }
            JobEvent::Read { job, version } if job == number && !has_failed => {
                place_of(Action::Read)
                    .into_iter()
                    .for_each(|index| results[index] = StepResult::Read(version));
            }
            JobEvent::ReadFailed => {
                has_failed = true;
                place_of(Action::Read).into_iter().for_each(|index| results[index] = StepResult::TimedOut);
            }
            JobEvent::Write { job, accepted, .. } if job == number => {
                // A write that its job gave up on can land while the job is further on.
                let Some(index) = place_of(Action::Write).filter(|&it| it == next).or(latest_write) else {
                    continue;
                };
                results[index] = match run.findings.bad_write(planned.thread, at) {
                    Some(_) => StepResult::BadWrite,
                    None if accepted => StepResult::Written,
                    None => StepResult::WriteRefused,
                };
            }
            JobEvent::Ended(_) => {
                if let Some(result) =
                    steps.get(next).and_then(|step| answer(run, hold, step.action, since, at))
                {
                    results[next] = result;
                }
                next = steps.len();
            }
            _ => {}
        }
    }
    let current = (next..steps.len()).find(|&index| !has_failed || steps[index].action == Action::Unlock);
    if let Some(index) = current.filter(|&index| results[index] == StepResult::Ahead) {
        let freezes = history.frozen[planned.process].iter();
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
        (Action::Check, HoldEvent::Returned(CallResult::Checked { held })) => Some(held == Some(true)),
        (Action::Unlock, HoldEvent::Returned(CallResult::Unlocked { was_ours })) => {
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
