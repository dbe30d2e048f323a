//! The short story of a window or a bad write: the last renewal, what stopped the next, how the key went,
//! and who came in.

use super::{Activity, BadWrite, Incident, Lapse, Reason, Run, Window, WindowKind};
use crate::lock::{Done, Renewal};
use crate::scenario::Micros;
use crate::sim::{Changer, Event, ThreadEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The last time that the holder's TTL was set, and the expiry that this gave it.
    Extended {
        thread: usize,
        renewed: bool,
        until: Micros,
    },
    Fault(Incident),
    RenewalFailed {
        thread: usize,
        for_good: bool,
    },
    Expired(usize),
    /// The key went some other way, or was left behind.
    Because(Reason),
    CameIn(usize),
    Resumed(usize),
    Read(usize),
    Wrote(usize),
    Overwrote {
        thread: usize,
        over: usize,
    },
    Cleared,
}

impl Run {
    /// `faults` are those that mattered.
    pub fn window_chain(&self, window: &Window, faults: &[usize]) -> Vec<(Micros, Link)> {
        let (reason, history) = (self.window_reason(window), &self.findings.history);
        let mut chain = self.fault_links(faults, window.to);
        match reason.thread.and_then(|thread| self.lapse_within(thread, window.from, window.to)) {
            Some((thread, lapse)) if window.kind != WindowKind::Orphan => {
                self.add_loss(thread, lapse, window.to, &mut chain)
            }
            _ => chain.push((window.from, Link::Because(reason))),
        }
        for thread in window
            .threads
            .iter()
            .take(4)
            .map(|&thread| thread as usize)
            .filter(|_| window.kind == WindowKind::DoubleHold)
        {
            let is_entry = |event: &&(Micros, ThreadEvent)| {
                matches!(event.1, ThreadEvent::Returned(Done::Acquired { .. }))
            };
            chain.extend(
                history.threads[thread]
                    .events_within(window.from, window.to)
                    .iter()
                    .find(is_entry)
                    .map(|entry| (entry.0, Link::CameIn(thread))),
            );
        }
        if window.kind == WindowKind::Orphan && window.to < history.end {
            chain.push((window.to, Link::Cleared));
        }
        in_order(chain)
    }

    pub fn bad_write_chain(&self, write: &BadWrite, faults: &[usize]) -> Vec<(Micros, Link)> {
        let (thread, over, threads) =
            (write.thread as usize, write.over as usize, &self.findings.history.threads);
        let last = |thread: usize, is_it: &dyn Fn(ThreadEvent) -> bool| {
            threads[thread]
                .events_within(0, write.at)
                .iter()
                .rfind(|event| is_it(event.1))
                .map(|event| event.0)
        };
        let read = last(thread, &|event| matches!(event, ThreadEvent::Read { job, .. } if job == write.job));
        let outdated = last(
            over,
            &|event| matches!(event, ThreadEvent::Write { job, accepted: true, .. } if (over, job) != (thread, write.job)),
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

    fn fault_links(&self, faults: &[usize], until: Micros) -> Vec<(Micros, Link)> {
        let first = |&fault: &usize| {
            self.findings
                .history
                .incidents
                .iter()
                .find(|incident| incident.fault == fault && incident.from <= until)
        };
        faults.iter().filter_map(first).map(|&incident| (incident.from, Link::Fault(incident))).collect()
    }

    fn add_loss(&self, thread: usize, lapse: &Lapse, until: Micros, chain: &mut Vec<(Micros, Link)>) {
        let (planned, history) = (&self.plan.threads[thread], &self.findings.history);
        let held_from = history.threads[thread]
            .latest_stretch(lapse.from)
            .filter(|hold| hold.activity == Activity::Holding)
            .map_or(lapse.from, |hold| hold.from);
        let node = if let Event::Key { node, .. } = lapse.trigger {
            node.into()
        } else {
            history.primary_at(lapse.from - 1)
        };
        let extension = self.last_extension(planned.key, node, lapse.from).filter(|_| held_from < lapse.from);
        chain.extend(
            extension.map(|(at, until)| (at, Link::Extended { thread, renewed: at > held_from, until })),
        );
        let failure = history.threads[thread]
            .events_within(extension.map_or(lapse.from, |it| it.0), lapse.from)
            .iter()
            .find_map(|&(at, event)| match event {
                ThreadEvent::Renewal(outcome @ (Renewal::Failed | Renewal::GaveUp)) => {
                    Some((at, Link::RenewalFailed { thread, for_good: outcome == Renewal::GaveUp }))
                }
                _ => None,
            });
        chain.extend(failure);
        let has_expired = matches!(lapse.trigger, Event::Key { by: Changer::Expiry, .. });
        chain.push((
            lapse.from,
            if has_expired { Link::Expired(thread) } else { Link::Because(self.lapse_reason(thread, lapse)) },
        ));
        let thaw = history.frozen[planned.process]
            .iter()
            .find(|span| span.0 <= lapse.from && lapse.from < span.1 && span.1 < lapse.to.min(until));
        chain.extend(thaw.map(|span| (span.1, Link::Resumed(thread))));
    }
}

fn in_order(mut chain: Vec<(Micros, Link)>) -> Vec<(Micros, Link)> {
    tiny_sort::stable::sort_by_key(&mut chain, |link| link.0);
    chain
}
