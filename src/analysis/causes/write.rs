//! Why a write was bad.

use super::{Reason, Why};
use crate::analysis::{BadWrite, Run, Window, WindowKind, Write};
use crate::scenario::{Action, Micros};
use crate::trace::{HoldId, JobEvent};

/// Where a job's write, and the read before it, stood to its holds.
#[derive(Clone, Copy, Default)]
struct Cover {
    has_read: bool,
    /// The job held the lock when it wrote.
    write: bool,
    /// It had held it without a break since it read.
    read_and_write: bool,
}

impl Run {
    pub fn bad_write_reason(&self, bad: &BadWrite) -> Reason {
        let ours = bad.write;
        let theirs = bad.over;
        let blame = |write: Write, why| Reason { hold: Some(self.hold_of(write)), why };
        let already_done = blame(ours, Why::AlreadyDoneBy(self.hold_of(theirs)));
        let overlap = || self.overlap_behind(bad).map(|window| self.window_reason(window));
        let cover = self.cover(ours);
        if ours.is_by_same_job(theirs) {
            return blame(ours, Why::WroteTwice);
        }
        if !cover.has_read {
            return overlap().unwrap_or(already_done);
        }
        if let Some(write) = [ours, theirs].into_iter().find(|&write| self.took_no_lock(write)) {
            return blame(write, Why::NoLock);
        }
        if let Some(write) = [ours, theirs].into_iter().find(|&write| self.had_moved_on(write)) {
            return blame(write, Why::LateWrite);
        }
        if !cover.read_and_write {
            return blame(ours, Why::OutsideLock);
        }
        let unlocked = blame(theirs, Why::WroteUnlocked);
        if self.cover(theirs).write { overlap().unwrap_or(unlocked) } else { unlocked }
    }

    fn hold_of(&self, write: Write) -> HoldId {
        self.plan.threads[write.thread].hold
    }

    fn job_began(&self, write: Write) -> Micros {
        self.findings.history.holds[self.hold_of(write)].job(write.job).first().map_or(0, |first| first.from)
    }

    /// The latest double hold of the two writers' jobs before the bad write.
    fn overlap_behind(&self, bad: &BadWrite) -> Option<&Window> {
        let both_began = self.job_began(bad.write).max(self.job_began(bad.over));
        let key = self.plan.key_of(bad.write.thread);
        let overlaps = self.findings.windows_and_instants(WindowKind::DoubleHold, key).filter(|window| {
            window.from <= bad.write.at
                && both_began <= window.to
                && bad.write.thread != bad.over.thread
                && [bad.write, bad.over].into_iter().all(|write| window.holds.contains(&self.hold_of(write)))
        });
        overlaps.max_by_key(|window| window.from)
    }

    fn took_no_lock(&self, write: Write) -> bool {
        let stretches = self.findings.history.holds[self.hold_of(write)].job(write.job);
        stretches.iter().all(|stretch| stretch.call.is_none())
    }

    /// The events of the write's thread, from the beginning of its job until just before the write.
    fn events_before(&self, write: Write) -> impl Iterator<Item = JobEvent> {
        let events =
            self.findings.history.threads[write.thread].events_within(self.job_began(write), write.at);
        let is_the_write = |&(at, event): &(Micros, JobEvent)| {
            at == write.at && matches!(event, JobEvent::Write { job, accepted: true, .. } if job == write.job)
        };
        let before = &events[..events.iter().rposition(is_the_write).unwrap_or(events.len())];
        before.iter().map(|&(_, event)| event).skip_while(|&event| event != JobEvent::Began)
    }

    fn cover(&self, write: Write) -> Cover {
        let mut cover = Cover::default();
        let mut depth = 0_u32;
        for event in self.events_before(write).take_while(|event| !matches!(event, JobEvent::Ended(_))) {
            match event {
                JobEvent::StepDone(Action::Lock) => depth += 1,
                JobEvent::StepDone(Action::Unlock) => depth = depth.saturating_sub(1),
                JobEvent::StepDone(Action::Read) => {
                    cover.has_read = true;
                    cover.read_and_write = true;
                }
                _ => {}
            }
            cover.write = depth > 0;
            cover.read_and_write &= depth > 0;
        }
        cover
    }

    /// Whether the job had stopped waiting for the write when it reached the database.
    fn had_moved_on(&self, write: Write) -> bool {
        let mut steps_done = 0;
        let mut arrived = 0;
        for event in self.events_before(write) {
            match event {
                JobEvent::Ended(_) => return true,
                JobEvent::StepDone(Action::Write) => steps_done += 1,
                JobEvent::Write { job, .. } if job == write.job => arrived += 1,
                _ => {}
            }
        }
        steps_done > arrived
    }
}
