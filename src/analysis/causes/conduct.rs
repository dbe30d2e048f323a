//! What a job had done by the time of one of its writes or calls.

use crate::analysis::{Act, Run};
use crate::scenario::{Action, Micros};
use crate::trace::{HoldId, JobEvent};

#[derive(Default)]
pub(in crate::analysis) struct Conduct {
    pub read_at: Option<Micros>,
    pub read_old_snapshot: bool,
    pub ignored_a_failure: bool,
    /// What it held when it sent the write or made the call, and what of that it had held since its read.
    pub held: Vec<HoldId>,
    pub held_since_read: Vec<HoldId>,
    /// When it gave up the last of those, if that was before its commit.
    pub let_go_at: Option<Micros>,
    /// Whether it let go of any of its keys between its write and its commit.
    pub let_go_of_some: bool,
    /// Whether it had stopped waiting for the write when the database took it.
    pub had_moved_on: bool,
}

impl Run {
    pub(super) fn job_began(&self, act: Act) -> Micros {
        let stretches = self.findings.history.holds[self.plan.first_hold(act.thread)].job(act.job);
        stretches.first().map_or(0, |first| first.from)
    }

    /// The events of the act's thread, from the beginning of its job until just before the act.
    fn events_before(&self, act: Act) -> impl Iterator<Item = &(Micros, JobEvent)> {
        let events = self.findings.history.threads[act.thread].events_within(self.job_began(act), act.at);
        let is_the_act = |&(at, event): &(Micros, JobEvent)| match event {
            JobEvent::Write { job, accepted: true, .. } | JobEvent::Called { job, .. } => {
                (at, job) == (act.at, act.job)
            }
            _ => false,
        };
        let before = &events[..events.iter().rposition(is_the_act).unwrap_or(events.len())];
        before.iter().skip_while(|&&(_, event)| event != JobEvent::Began)
    }

    pub(in crate::analysis) fn conduct(&self, act: Act) -> Conduct {
        let (holds, steps) = (&self.findings.history.holds, &self.plan.job_of(act.thread).steps);
        let hold_of = |step: u8| self.plan.first_hold(act.thread) + steps[usize::from(step)].key;
        let mut conduct = Conduct::default();
        // A hold is here once for each time that it has been entered.
        let (mut held, mut since_read): (Vec<HoldId>, Vec<HoldId>) = Default::default();
        let (mut is_staged, mut is_in_transaction) = (false, false);
        let mut unanswered_writes = 0;
        for &(at, event) in self.events_before(act) {
            match event {
                JobEvent::StepDone(Action::Lock, step)
                    if holds[hold_of(step)].grants_within(at, at).is_empty() =>
                {
                    conduct.ignored_a_failure |= !holds[hold_of(step)].events_within(at, at).is_empty();
                }
                JobEvent::StepDone(Action::Lock, step) => held.push(hold_of(step)),
                JobEvent::StepDone(action, step) if action.is_unlock() => {
                    if let Some(place) = held.iter().position(|&hold| hold == hold_of(step)) {
                        held.remove(place);
                    }
                    since_read.retain(|hold| held.contains(hold));
                    conduct.let_go_of_some |= is_staged && conduct.held.iter().any(|it| !held.contains(it));
                    if is_staged
                        && !conduct.held.is_empty()
                        && conduct.held.iter().all(|it| !held.contains(it))
                    {
                        conduct.let_go_at = conduct.let_go_at.or(holds[hold_of(step)].latest_unlock(at));
                    }
                }
                JobEvent::Read { job, is_outdated, .. } if job == act.job && !is_staged => {
                    conduct.read_at = Some(at);
                    conduct.read_old_snapshot = is_outdated;
                    since_read.clone_from(&held);
                }
                JobEvent::StepDone(Action::Begin, _) => is_in_transaction = true,
                JobEvent::Staged => is_staged = true,
                JobEvent::TransactionEnded { .. } => {
                    (is_staged, is_in_transaction) = (false, false);
                    conduct.let_go_at = None;
                    conduct.let_go_of_some = false;
                }
                JobEvent::StepDone(Action::Commit, _) => conduct.had_moved_on = is_in_transaction,
                JobEvent::StepDone(Action::Write, _) if !is_in_transaction => unanswered_writes += 1,
                JobEvent::Write { job, .. } if job == act.job && !is_in_transaction => unanswered_writes -= 1,
                JobEvent::Ended(_) => return Conduct { had_moved_on: true, ..conduct },
                _ => {}
            }
            if !is_staged {
                conduct.held.clone_from(&held);
                conduct.held_since_read.clone_from(&since_read);
            }
        }
        Conduct { had_moved_on: conduct.had_moved_on || unanswered_writes > 0, ..conduct }
    }
}
