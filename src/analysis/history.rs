//! The trace, sorted by whom it happened to, so that drawing and explaining can look things up.

use crate::lock::Done;
use crate::redis::{Key, Word};
use crate::scenario::{Action, FaultKind, Micros, Party, Plan};
use crate::sim::{Changer, Ending, Event, Stored, ThreadEvent, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// In a lock call.
    Waiting,
    Holding,
    /// In a job, with no lock.
    Unlocked,
}

/// A stretch of one job in which it did one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub from: Micros,
    pub to: Micros,
    pub activity: Activity,
    /// The job's number, counted from 1.
    pub job: u32,
    /// The job's latest lock call.
    pub call: Option<LockCall>,
    /// Set on a job's last stretch.
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LockCall {
    pub at: Micros,
    pub owner: Word,
    pub rules: u16,
}

#[derive(Clone, Debug, Default)]
pub struct ThreadHistory {
    pub stretches: Vec<Stretch>,
    pub events: Vec<(Micros, ThreadEvent)>,
}

impl ThreadHistory {
    /// The stretch that began last, at or before this time. It may be over.
    pub fn latest_stretch(&self, time: Micros) -> Option<&Stretch> {
        self.stretches[..self.stretches.partition_point(|stretch| stretch.from <= time)].last()
    }

    pub fn events_within(&self, from: Micros, to: Micros) -> &[(Micros, ThreadEvent)] {
        let first = self.events.partition_point(|event| event.0 < from);
        &self.events[first..self.events.partition_point(|event| event.0 <= to).max(first)]
    }

    pub(super) fn job(&self, job: u32) -> &[Stretch] {
        let until = |job| self.stretches.partition_point(|stretch| stretch.job < job);
        &self.stretches[until(job)..until(job + 1)]
    }

    /// Whether the job had stopped waiting for the write that reached the database at this time.
    pub(super) fn had_moved_on(&self, job: u32, arrival: Micros) -> bool {
        let stretches = self.job(job);
        let earlier = self.events_within(stretches.first().map_or(0, |first| first.from), arrival - 1);
        let given_up = earlier.iter().map(|(_, event)| match *event {
            ThreadEvent::StepDone(Action::Write) => 1,
            ThreadEvent::Write { job: writer, .. } if writer == job => -1,
            _ => 0,
        });
        stretches.last().is_some_and(|last| last.ending.is_some() && last.to < arrival)
            || given_up.sum::<i32>() > 0
    }

    fn add(&mut self, at: Micros, event: ThreadEvent, end: Micros) {
        self.events.push((at, event));
        let last = self.stretches.last().copied();
        let first =
            Stretch { from: at, to: end, activity: Activity::Unlocked, job: 1, call: None, ending: None };
        let next = match (event, last) {
            (ThreadEvent::JobBegan, _) => {
                return self.stretches.push(Stretch { job: last.map_or(1, |last| last.job + 1), ..first });
            }
            (ThreadEvent::LockCalled { owner, rules }, Some(last)) if last.activity != Activity::Holding => {
                Stretch { activity: Activity::Waiting, call: Some(LockCall { at, owner, rules }), ..last }
            }
            (ThreadEvent::Returned(Done::Acquired { .. }), Some(last))
                if last.activity != Activity::Holding =>
            {
                Stretch { activity: Activity::Holding, ..last }
            }
            // A job that locks again under a new value holds as that from now on.
            (ThreadEvent::Returned(Done::Acquired { .. }), Some(last)) => {
                let call = self.events.iter().rev().find_map(|&(at, event)| match event {
                    ThreadEvent::LockCalled { owner, rules } => Some(LockCall { at, owner, rules }),
                    _ => None,
                });
                if call.map(|call| call.owner) == last.call.map(|call| call.owner) {
                    return;
                }
                Stretch { call, ..last }
            }
            (ThreadEvent::UnlockCalled { ends_hold: true }, Some(last)) => {
                Stretch { activity: Activity::Unlocked, ..last }
            }
            (ThreadEvent::JobEnded(how), Some(last)) => {
                self.stretches.pop();
                return self.stretches.push(Stretch { to: at, ending: Some(how), ..last });
            }
            _ => return,
        };
        if let Some(last) = self.stretches.pop().filter(|last| last.from < at) {
            self.stretches.push(Stretch { to: at, ..last });
        }
        self.stretches.push(Stretch { from: at, ..next });
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyChange {
    pub at: Micros,
    pub lock: Option<Stored>,
    pub by: Changer,
}

/// One fault on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incident {
    pub fault: usize,
    pub kind: FaultKind,
    /// `None` for a fault between two sides.
    pub on: Option<Party>,
    pub from: Micros,
    /// `from` for an instant, and the end of the run for a fault that is still in force then.
    pub to: Micros,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub end: Micros,
    pub threads: Vec<ThreadHistory>,
    /// For each process, when it was frozen.
    pub frozen: Vec<Vec<(Micros, Micros)>>,
    /// In the order they began.
    pub incidents: Vec<Incident>,
    /// Each time that a node became the primary, beginning with `r1` at zero.
    pub primaries: Vec<(Micros, usize)>,
    pub demotions: Vec<(Micros, usize)>,
    /// By key, then node.
    keys: Vec<Vec<KeyChange>>,
    nodes: usize,
    /// For each fault, where in `incidents` the targets that it has not left yet are.
    begun: Vec<Vec<usize>>,
}

impl History {
    pub(super) fn new(plan: &Plan, trace: &Trace) -> Self {
        let (end, nodes) = (trace.events.last().map_or(0, |event| event.0), plan.servers.nodes);
        let mut history = History {
            end,
            threads: vec![ThreadHistory::default(); plan.threads.len()],
            frozen: vec![Vec::new(); plan.processes.len()],
            primaries: vec![(0, 0)],
            begun: vec![Vec::new(); plan.faults.len()],
            keys: vec![Vec::new(); plan.lock_keys * nodes],
            nodes,
            ..History::default()
        };
        for &(at, event) in &trace.events {
            history.add(plan, at, event);
        }
        history
    }

    fn add(&mut self, plan: &Plan, at: Micros, event: Event) {
        match event {
            Event::Thread(thread, event) => self.threads[thread as usize].add(at, event, self.end),
            Event::Frozen { process, frozen: true } => self.frozen[usize::from(process)].push((at, self.end)),
            Event::Frozen { process, .. } => {
                self.frozen[usize::from(process)].last_mut().into_iter().for_each(|span| span.1 = at)
            }
            Event::Key { node, key, lock, by } => {
                self.keys[key.index() * self.nodes + usize::from(node)].push(KeyChange { at, lock, by });
            }
            Event::Promoted { node } => self.primaries.push((at, node.into())),
            Event::Demoted { node } => self.demotions.push((at, node.into())),
            Event::FaultBegan { fault, on } => {
                let kind = plan.faults[usize::from(fault)].kind;
                let to = if kind.own_keys().contains(&"for") { self.end } else { at };
                self.begun[usize::from(fault)].push(self.incidents.len());
                self.incidents.push(Incident { fault: fault.into(), kind, on, from: at, to });
            }
            Event::FaultEnded { fault, on } => {
                let begun = &mut self.begun[usize::from(fault)];
                if let Some(place) = begun.iter().position(|&index| self.incidents[index].on == on) {
                    let index = begun.remove(place);
                    self.incidents[index].to = at;
                }
            }
            Event::RunEnded { .. } => {}
        }
    }

    pub fn key_changes(&self, key: Key, node: usize) -> &[KeyChange] {
        &self.keys[key.index() * self.nodes + node]
    }

    /// The changes up to and at a time.
    pub fn key_changes_until(&self, key: Key, node: usize, time: Micros) -> &[KeyChange] {
        let changes = self.key_changes(key, node);
        &changes[..changes.partition_point(|change| change.at <= time)]
    }

    pub fn lock_at(&self, key: Key, node: usize, time: Micros) -> Option<Stored> {
        self.key_changes_until(key, node, time).last()?.lock
    }

    pub fn primary_at(&self, time: Micros) -> usize {
        self.primaries.iter().rfind(|primary| primary.0 <= time).map_or(0, |primary| primary.1)
    }

    pub fn is_frozen_at(&self, process: usize, time: Micros) -> bool {
        let spans = &self.frozen[process];
        spans[..spans.partition_point(|span| span.0 <= time)].last().is_some_and(|span| time < span.1)
    }

    pub fn incidents_on(&self, party: Party) -> impl Iterator<Item = &Incident> {
        self.incidents.iter().filter(move |incident| incident.on == Some(party))
    }

    /// When a node or process was not running at all. A primary that failed over never comes back.
    pub fn outages(&self, party: Party) -> impl Iterator<Item = (Micros, Micros)> {
        self.incidents_on(party).filter_map(|incident| match incident.kind {
            FaultKind::Crash => Some((incident.from, incident.to)),
            FaultKind::Failover => Some((incident.from, self.end)),
            _ => None,
        })
    }

    pub fn is_down_at(&self, party: Party, time: Micros) -> bool {
        self.outages(party).any(|(from, to)| from <= time && (time < to || to == self.end))
    }
}
