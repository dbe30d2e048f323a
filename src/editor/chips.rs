//! The palette's chips, and what each becomes when it is dropped.

use super::Editor;
use super::retarget::target_name;
use super::snap::round;
use crate::analysis::{Activity, Run};
use crate::draw::{FaultFamily, Item, Target};
use crate::plan::{Plan, can_hit};
use crate::scenario::time::LONGEST;
use crate::scenario::{
    Change, Fault, FaultKind, Lease, LockSettings, Micros, Offset, SECOND, Scenario, Span, Topology,
};
use crate::text::{Phrase, terms, timeline};
use crate::trace::{Party, ProcessId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Fault(FaultKind),
    Lease,
}

impl Chip {
    pub fn word(self) -> &'static str {
        match self {
            Chip::Fault(kind) => kind.word(),
            Chip::Lease => "lease",
        }
    }

    pub fn name(self) -> Phrase {
        match self {
            Chip::Fault(kind) => terms::fault(kind),
            Chip::Lease => timeline::LEASE_SETTING,
        }
    }

    pub fn family(self) -> FaultFamily {
        match self {
            Chip::Fault(kind) => FaultFamily::of(kind),
            Chip::Lease => FaultFamily::Setting,
        }
    }

    /// Whom it hits. Dropped on someone whom it cannot hit, it goes to the primary or to whoever holds the lock.
    fn target(self, dropped_on: Option<Target>, time: Micros, run: &Run) -> Target {
        let usual = match self {
            Chip::Fault(kind) if !kind.hits_clients() || kind == FaultKind::ClockJump => {
                Party::Node(run.findings.history.primary_at(time))
            }
            _ => Party::Process(holder_at(run, time)),
        };
        let is_apt = |target: &Target| match self {
            Chip::Lease => target.party.as_process().is_some(),
            Chip::Fault(kind) => {
                // A lane that stands for many processes is a poor target for a fault that should hit the holder.
                let hides_holder = target.whole_client && same_client(target.party, usual, &run.plan);
                can_hit(kind, target.party) && !hides_holder
            }
        };
        dropped_on.filter(is_apt).unwrap_or(Target::only(usual))
    }
}

/// The process that has held the lock longest at a time, or else the first.
fn holder_at(run: &Run, time: Micros) -> ProcessId {
    let histories = run.findings.history.holds.iter().zip(&run.plan.holds);
    let holds = histories.filter_map(|(history, planned)| {
        let hold = history
            .latest_stretch(time)
            .filter(|stretch| stretch.activity == Activity::Holding && time < stretch.to)?;
        Some((hold.from, planned.process))
    });
    holds.min().map_or(ProcessId::FIRST, |(_, process)| process)
}

fn same_client(a: Party, b: Party, plan: &Plan) -> bool {
    let client = |party: Party| party.as_process().map(|process| plan.processes[process].client);
    client(a).is_some() && client(a) == client(b)
}

/// When the lock call of the hold that a process is in began. A lease only counts from a lock call.
pub(super) fn call_under(run: &Run, process: ProcessId, time: Micros) -> Option<Micros> {
    let holds = run.plan.processes[process].holds.iter();
    let stretches = holds.filter_map(|hold| run.findings.history.holds[hold].latest_stretch(time));
    stretches
        .filter(|stretch| stretch.activity != Activity::Unlocked && time < stretch.to)
        .filter_map(|stretch| Some(stretch.call?.at))
        .min()
}

/// A chip at the place where it is dropped.
pub(super) struct Placement<'a> {
    chip: Chip,
    pub target: Target,
    time: Micros,
    run: &'a Run,
}

impl<'a> Placement<'a> {
    pub fn new(chip: Chip, dropped_on: Option<Target>, time: Micros, run: &'a Run) -> Self {
        Placement { chip, target: chip.target(dropped_on, time, run), time: time.max(0), run }
    }

    pub fn add_to(&self, scenario: &mut Scenario) -> Item {
        match self.chip {
            Chip::Fault(kind) => self.add_fault(kind, scenario),
            Chip::Lease => self.add_change(scenario),
        }
    }

    /// The process whose lease and key count.
    fn process(&self) -> ProcessId {
        self.target.party.as_process().unwrap_or_else(|| holder_at(self.run, self.time))
    }

    /// A round length. What a chip adds is sized against the lease, so that it matters.
    fn sixths_of_lease(&self, count: Micros) -> Micros {
        let lease = self.run.plan.library_of(self.process(), self.time).lease;
        let lease = lease.filter(|&lease| lease > 0).unwrap_or(30 * SECOND);
        let unit = 10_i64.pow((lease / 6).ilog10());
        round(lease * count / 6, unit).min(LONGEST)
    }

    fn add_change(&self, scenario: &mut Scenario) -> Item {
        let time = call_under(self.run, self.process(), self.time).unwrap_or(self.time);
        scenario.changes.push(Change {
            at: Some(scenario.moment(time)),
            on: Some(vec![target_name(self.target, scenario, &self.run.plan)]),
            lock: LockSettings {
                lease: Some(Lease(Some(self.sixths_of_lease(12)))),
                ..LockSettings::default()
            },
        });
        Item::Change(scenario.changes.len() - 1)
    }

    fn add_fault(&self, kind: FaultKind, scenario: &mut Scenario) -> Item {
        let plan = &self.run.plan;
        let sixths = |count| Some(Span::exactly(self.sixths_of_lease(count)));
        let lasts = match kind {
            FaultKind::Pause | FaultKind::Stall | FaultKind::Partition | FaultKind::Throttle => sixths(7),
            FaultKind::Delay | FaultKind::MigrateSlot => sixths(4),
            FaultKind::Crash if self.target.party.as_process().is_none() => sixths(1),
            _ => None,
        };
        let by = match kind {
            FaultKind::Delay => sixths(7),
            FaultKind::ClockJump => sixths(12),
            _ => None,
        };
        let key = plan.names.key_text(plan.key_of(plan.processes[self.process()].threads.first));
        scenario.faults.push(Fault {
            kind: Some(kind),
            on: (!kind.follows_primary()).then(|| vec![target_name(self.target, scenario, plan)]),
            at: Some(scenario.moment(self.time)),
            lasts,
            by: by.map(|size| Offset { size, backwards: false }),
            run: (kind == FaultKind::Command).then(|| format!("DEL {}", as_argument(key))),
            ..Fault::default()
        });
        if plan.servers.topology == Topology::Single && kind.follows_primary() {
            let needed = if kind == FaultKind::Failover { Topology::Sentinel } else { Topology::Cluster };
            scenario.redis.topology = Some(needed);
        }
        Item::Fault(scenario.faults.len() - 1)
    }
}

/// Quotes a key if redis-cli needs that.
fn as_argument(key: &str) -> String {
    let is_special = |char: char| char.is_whitespace() || char == '"' || char == '\'';
    if key.is_empty() || key.contains(is_special) {
        format!("\"{}\"", key.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        key.into()
    }
}

impl Editor {
    /// Adds a chip at the playhead. It goes to the selected client, if there is one.
    pub(super) fn add(&mut self, chip: Chip) {
        let run = &self.run;
        let party = match self.selected {
            Some(Item::Client(client)) => {
                run.plan.processes.position(|process| process.client == client).map(Party::Process)
            }
            Some(Item::Store) => Some(Party::Node(run.findings.history.primary_at(self.playhead))),
            _ => None,
        };
        let time = round(self.playhead, self.viewport().precision());
        let mut scenario = self.draft();
        let item = Placement::new(chip, party.map(Target::only), time, run).add_to(&mut scenario);
        if self.commit(scenario) {
            self.selected = Some(item);
        }
    }
}
