//! The trace, sorted by whom it happened to, so that drawing and explaining can look things up.

use index_vec::{IndexVec, index_vec};

use super::hold::{HoldState, LockCall, Phase};
use crate::plan::Plan;
use crate::redis::{Atom, Key};
use crate::scenario::{FaultKind, Micros};
use crate::trace::{
    CallResult, ChangedBy, Ending, Event, FaultId, HoldEvent, HoldId, JobEvent, NodeId, Party, ProcessId,
    RecordId, Renewal, Row, Stored, ThreadId, Trace,
};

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

#[derive(Clone, Debug, Default)]
pub struct HoldHistory {
    /// They cover every job of the hold's thread, from its beginning to its end.
    pub stretches: Vec<Stretch>,
    pub events: Vec<(Micros, HoldEvent)>,
    state: HoldState,
}

#[derive(Clone, Debug, Default)]
pub struct ThreadHistory {
    pub events: Vec<(Micros, JobEvent)>,
}

/// Both ends are included.
fn within<E>(events: &[(Micros, E)], from: Micros, to: Micros) -> &[(Micros, E)] {
    let first = events.partition_point(|&(at, _)| at < from);
    &events[first..events.partition_point(|&(at, _)| at <= to).max(first)]
}

impl ThreadHistory {
    pub fn events_within(&self, from: Micros, to: Micros) -> &[(Micros, JobEvent)] {
        within(&self.events, from, to)
    }
}

impl HoldHistory {
    /// The stretch that began last, at or before this time. It may be over.
    pub fn latest_stretch(&self, time: Micros) -> Option<&Stretch> {
        self.stretches[..self.stretches.partition_point(|stretch| stretch.from <= time)].last()
    }

    pub fn events_within(&self, from: Micros, to: Micros) -> &[(Micros, HoldEvent)] {
        within(&self.events, from, to)
    }

    /// When its lock calls succeeded.
    pub fn grants_within(&self, from: Micros, to: Micros) -> Vec<Micros> {
        let is_grant = |event| matches!(event, HoldEvent::Returned(CallResult::Acquired { .. }));
        self.events_within(from, to)
            .iter()
            .filter(|&&(_, event)| is_grant(event))
            .map(|&(at, _)| at)
            .collect()
    }

    pub fn renewals_within(&self, from: Micros, to: Micros) -> impl DoubleEndedIterator<Item = Renewal> {
        self.events_within(from, to).iter().filter_map(|&(_, event)| match event {
            HoldEvent::Renewal(renewal) => Some(renewal),
            _ => None,
        })
    }

    /// The last call of lock or unlock, at or before this time.
    pub(super) fn latest_call(&self, time: Micros) -> Option<(Micros, HoldEvent)> {
        let is_call = |event| matches!(event, HoldEvent::LockCalled { .. } | HoldEvent::UnlockCalled { .. });
        self.events_within(0, time).iter().copied().rfind(|&(_, event)| is_call(event))
    }

    /// When unlock was last called, at or before this time.
    pub(super) fn latest_unlock(&self, time: Micros) -> Option<Micros> {
        let mut events = self.events_within(0, time).iter();
        events.rfind(|(_, event)| matches!(event, HoldEvent::UnlockCalled { .. })).map(|&(at, _)| at)
    }

    /// When the outermost lock was granted, if the job holds at this time or ends then while holding.
    pub fn held_since(&self, time: Micros) -> Option<Micros> {
        let begun = &self.stretches[..self.stretches.partition_point(|stretch| stretch.from <= time)];
        let latest = begun.last().filter(|latest| time <= latest.to)?;
        let is_same_hold =
            |stretch: &&Stretch| stretch.job == latest.job && stretch.activity == Activity::Holding;
        begun.iter().rev().take_while(is_same_hold).last().map(|first| first.from)
    }

    pub(super) fn job(&self, job: u32) -> &[Stretch] {
        let until = |job| self.stretches.partition_point(|stretch| stretch.job < job);
        &self.stretches[until(job)..until(job + 1)]
    }

    fn begin_job(&mut self, at: Micros, run_end: Micros) {
        let job = self.stretches.last().map_or(1, |last| last.job + 1);
        let activity = Activity::Unlocked;
        self.stretches.push(Stretch { from: at, to: run_end, activity, job, call: None, ending: None });
    }

    fn end_job(&mut self, at: Micros, ending: Ending) {
        self.state.on_job_ended();
        // A job that ends as its lock call fails has ended in that call.
        if let [.., waited, last] = self.stretches[..]
            && (last.from, last.activity, waited.activity) == (at, Activity::Unlocked, Activity::Waiting)
            && waited.job == last.job
        {
            self.stretches.pop();
        }
        if let Some(last) = self.stretches.last_mut() {
            last.to = at;
            last.ending = Some(ending);
        }
    }

    fn add(&mut self, at: Micros, event: HoldEvent) {
        self.events.push((at, event));
        let before = self.state;
        self.state.on_event(at, event);
        if self.state.phase() == before.phase() && self.state.call() == before.call() {
            return;
        }
        let Some(&last) = self.stretches.last() else { return };
        let (activity, call) = match self.state.phase() {
            Phase::Acquiring => (Activity::Waiting, self.state.call()),
            Phase::Holding => (Activity::Holding, self.state.call()),
            Phase::Releasing => (Activity::Unlocked, last.call),
            Phase::Idle if before.phase() == Phase::Acquiring => (Activity::Unlocked, last.call),
            Phase::Idle => return,
        };
        self.stretches.pop();
        if last.from < at {
            self.stretches.push(Stretch { to: at, ..last });
        }
        self.stretches.push(Stretch { from: at, activity, call, ..last });
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyChange {
    pub at: Micros,
    pub lock: Option<Stored>,
    pub by: ChangedBy,
}

impl KeyChange {
    pub fn owner(&self) -> Option<Atom> {
        self.lock.map(|lock| lock.owner)
    }
}

/// One fault on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Incident {
    pub fault: FaultId,
    pub kind: FaultKind,
    /// `None` for a fault between two sides.
    pub on: Option<Party>,
    pub from: Micros,
    /// `from` for an instant, and the end of the run for a fault that is still in force then.
    pub to: Micros,
}

/// What has been done to a record, and for it, by some time.
#[derive(Clone, Debug, Default)]
pub struct RecordState {
    pub row: Row,
    pub writer: Option<ThreadId>,
    /// How many calls of each service took effect, in the order of the services.
    pub calls: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub end: Micros,
    pub holds: IndexVec<HoldId, HoldHistory>,
    pub threads: IndexVec<ThreadId, ThreadHistory>,
    /// For each process, when it was frozen.
    pub frozen: IndexVec<ProcessId, Vec<(Micros, Micros)>>,
    /// In the order they began.
    pub incidents: Vec<Incident>,
    /// Each time that a node became the primary, beginning with `r1` at zero.
    pub primaries: Vec<(Micros, NodeId)>,
    pub demotions: Vec<(Micros, NodeId)>,
    /// By key, then node.
    keys: Vec<Vec<KeyChange>>,
    nodes: usize,
    /// For each fault, where in `incidents` the targets that it has not left yet are.
    begun: IndexVec<FaultId, Vec<usize>>,
}

impl History {
    pub(super) fn new(plan: &Plan, trace: &Trace) -> Self {
        let end = trace.events.last().map_or(0, |&(at, _)| at);
        let nodes = plan.servers.nodes;
        let mut history = History {
            end,
            holds: index_vec![HoldHistory::default(); plan.holds.len()],
            threads: index_vec![ThreadHistory::default(); plan.threads.len()],
            frozen: index_vec![Vec::new(); plan.processes.len()],
            primaries: vec![(0, NodeId::FIRST)],
            begun: index_vec![Vec::new(); plan.faults.len()],
            keys: vec![Vec::new(); plan.lock_keys * nodes],
            nodes,
            ..History::default()
        };
        for &(at, event) in trace.events.iter() {
            history.add(plan, at, event);
        }
        history
    }

    fn add(&mut self, plan: &Plan, at: Micros, event: Event) {
        match event {
            Event::Job(thread, event) => self.add_job_event(plan, thread, at, event),
            Event::Hold(hold, event) => self.holds[hold].add(at, event),
            Event::Frozen { process, frozen: true } => self.frozen[process].push((at, self.end)),
            Event::Frozen { process, .. } => {
                if let Some((_, thawed_at)) = self.frozen[process].last_mut() {
                    *thawed_at = at;
                }
            }
            Event::Key { node, key, lock, by } => {
                self.keys[key.index() * self.nodes + node.index()].push(KeyChange { at, lock, by });
            }
            Event::Promoted { node } => self.primaries.push((at, node)),
            Event::Demoted { node } => self.demotions.push((at, node)),
            Event::FaultBegan { fault, on } => {
                let kind = plan.faults[fault].kind;
                let to = if kind.own_keys().contains(&"for") { self.end } else { at };
                self.begun[fault].push(self.incidents.len());
                self.incidents.push(Incident { fault, kind, on, from: at, to });
            }
            Event::FaultEnded { fault, on } => {
                let begun = &mut self.begun[fault];
                if let Some(place) = begun.iter().position(|&index| self.incidents[index].on == on) {
                    let index = begun.remove(place);
                    self.incidents[index].to = at;
                }
            }
            Event::Seat { .. } | Event::RunEnded { .. } => {}
        }
    }

    fn add_job_event(&mut self, plan: &Plan, thread: ThreadId, at: Micros, event: JobEvent) {
        self.threads[thread].events.push((at, event));
        for hold in plan.threads[thread].holds.iter() {
            match event {
                JobEvent::Began => self.holds[hold].begin_job(at, self.end),
                JobEvent::Ended(ending) => self.holds[hold].end_job(at, ending),
                _ => {}
            }
        }
    }

    pub fn key_changes(&self, key: Key, node: NodeId) -> &[KeyChange] {
        &self.keys[key.index() * self.nodes + node.index()]
    }

    /// The changes up to and at a time.
    pub fn key_changes_until(&self, key: Key, node: NodeId, time: Micros) -> &[KeyChange] {
        let changes = self.key_changes(key, node);
        &changes[..changes.partition_point(|change| change.at <= time)]
    }

    pub fn lock_at(&self, key: Key, node: NodeId, time: Micros) -> Option<Stored> {
        self.key_changes_until(key, node, time).last()?.lock
    }

    pub fn record_at(&self, plan: &Plan, record: RecordId, time: Micros) -> RecordState {
        let mut state = RecordState { calls: vec![0; plan.services().count], ..RecordState::default() };
        let mut written_at = 0;
        for thread in plan.threads.indices().filter(|&thread| plan.threads[thread].record == record) {
            for &(at, event) in self.threads[thread].events_within(0, time) {
                match event {
                    JobEvent::Write { accepted: true, taken, .. } => {
                        state.row.version += 1;
                        if at >= written_at {
                            written_at = at;
                            state.row.taken = taken;
                            state.writer = Some(thread);
                        }
                    }
                    JobEvent::Called { service, took_effect: true, .. } => state.calls[service.index()] += 1,
                    _ => {}
                }
            }
        }
        state
    }

    pub fn primary_at(&self, time: Micros) -> NodeId {
        self.primaries.iter().rfind(|&&(since, _)| since <= time).map_or(NodeId::FIRST, |&(_, node)| node)
    }

    pub fn is_frozen_at(&self, process: ProcessId, time: Micros) -> bool {
        let spans = &self.frozen[process];
        let begun = &spans[..spans.partition_point(|&(from, _)| from <= time)];
        begun.last().is_some_and(|&(_, to)| time < to)
    }

    pub fn incidents_of(&self, fault: FaultId) -> impl Iterator<Item = &Incident> {
        self.incidents.iter().filter(move |incident| incident.fault == fault)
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
