//! The short story of a window or a bad write: the last renewal, what stopped the next, how the key went,
//! and who came in.

use super::{Activity, BadWrite, Incident, Lapse, Reason, Run, Window, WindowKind};
use crate::scenario::Micros;
use crate::trace::{CallResult, ChangedBy, Event, FaultId, HoldEvent, HoldId, JobEvent, Renewal, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The last time that the holder's TTL was set, and the expiry that this gave it.
    Extended {
        hold: HoldId,
        renewed: bool,
        until: Micros,
    },
    Fault(Incident),
    RenewalFailed {
        hold: HoldId,
        for_good: bool,
    },
    Expired(HoldId),
    /// The key went some other way, or was left behind.
    Because(Reason),
    CameIn(HoldId),
    Resumed(HoldId),
    Read(ThreadId),
    Wrote(ThreadId),
    Overwrote {
        thread: ThreadId,
        over: ThreadId,
    },
    Cleared,
}

impl Run {
    /// `faults` are those that mattered.
    pub fn window_chain(&self, window: &Window, faults: &[FaultId]) -> Vec<(Micros, Link)> {
        let (reason, history) = (self.window_reason(window), &self.findings.history);
        let mut chain = self.fault_links(faults, window.to);
        match reason.hold.and_then(|hold| self.lapse_within(hold, window.from, window.to)) {
            Some((hold, lapse)) if window.kind != WindowKind::Orphan => {
                self.add_loss(hold, lapse, window.to, &mut chain)
            }
            _ => chain.push((window.from, Link::Because(reason))),
        }
        for hold in window.holds.iter().take(4).copied().filter(|_| window.kind == WindowKind::DoubleHold) {
            let is_entry = |event: &&(Micros, HoldEvent)| {
                matches!(event.1, HoldEvent::Returned(CallResult::Acquired { .. }))
            };
            chain.extend(
                history.holds[hold]
                    .events_within(window.from, window.to)
                    .iter()
                    .find(is_entry)
                    .map(|entry| (entry.0, Link::CameIn(hold))),
            );
        }
        if window.kind == WindowKind::Orphan && window.to < history.end {
            chain.push((window.to, Link::Cleared));
        }
        in_order(chain)
    }

    pub fn bad_write_chain(&self, write: &BadWrite, faults: &[FaultId]) -> Vec<(Micros, Link)> {
        let (thread, over, threads) = (write.thread, write.over, &self.findings.history.threads);
        let last = |thread: ThreadId, is_it: &dyn Fn(JobEvent) -> bool| {
            threads[thread]
                .events_within(0, write.at)
                .iter()
                .rfind(|event| is_it(event.1))
                .map(|event| event.0)
        };
        let read = last(thread, &|event| matches!(event, JobEvent::Read { job, .. } if job == write.job));
        let outdated = last(
            over,
            &|event| matches!(event, JobEvent::Write { job, accepted: true, .. } if (over, job) != (thread, write.job)),
        );
        let mut chain = self.fault_links(faults, write.at);
        chain.extend(
            read.map(|at| (at, Link::Read(thread)))
                .into_iter()
                .chain(outdated.map(|at| (at, Link::Wrote(over)))),
        );
        chain.push((write.at, Link::Overwrote { thread, over }));
        in_order(chain)
    }

    fn fault_links(&self, faults: &[FaultId], until: Micros) -> Vec<(Micros, Link)> {
        let first = |&fault: &FaultId| {
            self.findings
                .history
                .incidents
                .iter()
                .find(|incident| incident.fault == fault && incident.from <= until)
        };
        faults.iter().filter_map(first).map(|&incident| (incident.from, Link::Fault(incident))).collect()
    }

    fn add_loss(&self, hold: HoldId, lapse: &Lapse, until: Micros, chain: &mut Vec<(Micros, Link)>) {
        let (planned, history) = (&self.plan.holds[hold], &self.findings.history);
        let held_from = history.holds[hold]
            .latest_stretch(lapse.from)
            .filter(|stretch| stretch.activity == Activity::Holding)
            .map_or(lapse.from, |stretch| stretch.from);
        let node = if let Event::Key { node, .. } = lapse.trigger {
            node
        } else {
            history.primary_at(lapse.from - 1)
        };
        let extension = self.last_extension(planned.key, node, lapse.from).filter(|_| held_from < lapse.from);
        chain.extend(
            extension.map(|(at, until)| (at, Link::Extended { hold, renewed: at > held_from, until })),
        );
        let failure = history.holds[hold]
            .events_within(extension.map_or(lapse.from, |it| it.0), lapse.from)
            .iter()
            .find_map(|&(at, event)| match event {
                HoldEvent::Renewal(outcome @ (Renewal::Failed | Renewal::GaveUp)) => {
                    Some((at, Link::RenewalFailed { hold, for_good: outcome == Renewal::GaveUp }))
                }
                _ => None,
            });
        chain.extend(failure);
        let has_expired = matches!(lapse.trigger, Event::Key { by: ChangedBy::Expiry, .. });
        chain.push((
            lapse.from,
            if has_expired { Link::Expired(hold) } else { Link::Because(self.lapse_reason(hold, lapse)) },
        ));
        let thaw = history.frozen[planned.process]
            .iter()
            .find(|span| span.0 <= lapse.from && lapse.from < span.1 && span.1 < lapse.to.min(until));
        chain.extend(thaw.map(|span| (span.1, Link::Resumed(hold))));
    }
}

fn in_order(mut chain: Vec<(Micros, Link)>) -> Vec<(Micros, Link)> {
    chain.sort_by_key(|link| link.0);
    chain
}
