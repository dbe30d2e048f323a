//! Why a write was bad, or a call was repeated.

use super::{Reason, Why};
use crate::analysis::{Act, BadWrite, DuplicateCall, Run, WindowKind};
use crate::trace::{HoldId, JobEvent};

impl Run {
    pub fn bad_write_reason(&self, bad: &BadWrite) -> Reason {
        if bad.write.is_by_same_job(bad.over) {
            let why = if self.plan.data.is_once() { Why::WroteTwice } else { Why::TookWithoutLooking };
            return self.blame(bad.write, why);
        }
        self.why_both_went_ahead(bad.write, bad.over)
    }

    pub fn duplicate_reason(&self, &DuplicateCall { call, first, .. }: &DuplicateCall) -> Reason {
        if call.is_by_same_job(first) {
            return self.blame(call, Why::CalledTwice);
        }
        let has_read = self.conduct(call).read_at.is_some();
        let stretches = self.findings.history.holds[self.plan.first_hold(first.thread)].job(first.job);
        let had_ended = stretches.last().is_some_and(|last| last.ending.is_some() && last.to <= call.at);
        match self.write_of_same_job(first) {
            None if has_read && had_ended => self.blame(first, Why::CalledButNotRecorded),
            write => self.why_both_went_ahead(call, write.unwrap_or(first)),
        }
    }

    /// The first that the database took.
    pub(in crate::analysis) fn write_of_same_job(&self, act: Act) -> Option<Act> {
        let history = &self.findings.history;
        let events = history.threads[act.thread].events_within(self.job_began(act), history.end);
        let is_it = |event| matches!(event, JobEvent::Write { job, accepted: true, .. } if job == act.job);
        events.iter().find(|&&(_, event)| is_it(event)).map(|&(at, _)| Act { at, ..act })
    }

    fn blame(&self, act: Act, why: Why) -> Reason {
        Reason { hold: Some(self.plan.first_hold(act.thread)), why }
    }

    /// Why our job acted as if theirs had not.
    fn why_both_went_ahead(&self, ours: Act, theirs: Act) -> Reason {
        let (we, they) = (self.conduct(ours), self.conduct(theirs));
        let their_hold = self.plan.first_hold(theirs.thread);
        if we.read_at.is_none() && !self.plan.data.is_once() {
            return self.blame(ours, Why::TookWithoutLooking);
        }
        if we.read_at.is_none() {
            return self.overlap_of(ours, theirs).unwrap_or(self.blame(ours, Why::AlreadyDoneBy(their_hold)));
        }
        let is_theirs_too = |&hold: &HoldId| {
            they.held.iter().any(|&other| self.plan.holds[other].key == self.plan.holds[hold].key)
        };
        let suspicions = [
            (we.ignored_a_failure, ours, Why::IgnoredFailure),
            (they.ignored_a_failure, theirs, Why::IgnoredFailure),
            (!self.calls_lock(ours), ours, Why::NoLock),
            (!self.calls_lock(theirs), theirs, Why::NoLock),
            (we.read_old_snapshot, ours, Why::OldSnapshot),
            (they.let_go_at.is_some() && !they.had_moved_on, theirs, Why::UnlockedBeforeCommit),
            (we.had_moved_on, ours, Why::LateWrite),
            (they.had_moved_on, theirs, Why::LateWrite),
            (we.held_since_read.is_empty(), ours, Why::OutsideLock),
            (they.held.is_empty(), theirs, Why::WroteUnlocked),
            (!we.held_since_read.iter().any(is_theirs_too), ours, Why::OtherKeyThan(their_hold)),
        ];
        match suspicions.into_iter().find(|(is_so, ..)| *is_so) {
            Some((_, act, why)) => self.blame(act, why),
            None => self.overlap_of(ours, theirs).unwrap_or_else(|| {
                if self.may_share(ours) && self.may_share(theirs) && !they.let_go_of_some {
                    return self.blame(ours, Why::LetInWith(their_hold));
                }
                self.blame(
                    theirs,
                    if they.let_go_of_some { Why::UnlockedBeforeCommit } else { Why::WroteUnlocked },
                )
            }),
        }
    }

    fn may_share(&self, act: Act) -> bool {
        self.acting_at(self.plan.first_hold(act.thread), act.at).is_some_and(|it| it.library.shares())
    }

    /// Whether the act's job makes a lock call at all.
    fn calls_lock(&self, act: Act) -> bool {
        let mut holds = self.plan.threads[act.thread].holds.iter();
        holds.any(|hold| self.findings.history.holds[hold].job(act.job).iter().any(|it| it.call.is_some()))
    }

    /// The cause of the latest double hold of the two jobs before our act.
    fn overlap_of(&self, ours: Act, theirs: Act) -> Option<Reason> {
        let both_began = self.job_began(ours).max(self.job_began(theirs));
        let keys = self.plan.threads[ours.thread].holds.iter().map(|hold| self.plan.holds[hold].key);
        let windows = keys.flat_map(|key| self.findings.windows_and_instants(WindowKind::DoubleHold, key));
        let overlaps = windows.filter(|window| {
            let has = |act: Act| window.holds.iter().any(|&hold| self.plan.holds[hold].thread == act.thread);
            window.from <= ours.at
                && both_began <= window.to
                && ours.thread != theirs.thread
                && has(ours)
                && has(theirs)
        });
        overlaps.max_by_key(|window| window.from).map(|window| self.window_reason(window))
    }
}
