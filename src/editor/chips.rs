//! The palette's chips, and what each becomes when it is dropped.

use super::Editor;
use super::snap::round;
use crate::analysis::{Activity, Run};
use crate::draw::{Family, Item, LaneArea};
use crate::plan::Plan;
use crate::scenario::time::LONGEST;
use crate::scenario::*;
use crate::text::{Phrase, terms, timeline};
use crate::trace::{Party, ProcessId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Fault(FaultKind),
    Lease,
}

impl Chip {
    pub fn word(self) -> &'static str {
        if let Chip::Fault(kind) = self { kind.word() } else { "lease" }
    }

    pub fn name(self) -> Phrase {
        if let Chip::Fault(kind) = self { terms::fault(kind) } else { timeline::LEASE_SETTING }
    }

    pub fn family(self) -> Family {
        if let Chip::Fault(kind) = self { Family::of(kind) } else { Family::Setting }
    }

    fn can_hit(self, party: Party) -> bool {
        if let Chip::Fault(kind) = self {
            crate::plan::can_hit(kind, party)
        } else {
            party.as_process().is_some()
        }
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

/// The name that `on` takes for a lane.
pub(super) fn lane_name(lane: &LaneArea, scenario: &Scenario, plan: &Plan) -> String {
    let client =
        lane.party.as_process().filter(|_| lane.whole_client).map(|process| plan.processes[process].client);
    client
        .and_then(|client| scenario.clients[client].name.clone())
        .unwrap_or_else(|| plan.party_name(lane.party))
}

/// Whom a chip hits. On a lane that it cannot hit, it goes to the primary or to whoever holds the lock.
pub(super) fn target(chip: Chip, lane: Option<&LaneArea>, time: Micros, run: &Run) -> LaneArea {
    let is_for_server =
        matches!(chip, Chip::Fault(kind) if !kind.hits_clients() || kind == FaultKind::ClockJump);
    let party = if is_for_server {
        Party::Node(run.findings.history.primary_at(time))
    } else {
        Party::Process(holder_at(run, time))
    };
    let fallback = LaneArea { rect: Default::default(), party, whole_client: false };
    // A lane that stands for many processes is a poor target for a fault that should hit the holder.
    let is_apt = |lane: &&LaneArea| {
        chip.can_hit(lane.party)
            && (chip == Chip::Lease || !lane.whole_client || !same_client(lane.party, party, &run.plan))
    };
    lane.filter(is_apt).copied().unwrap_or(fallback)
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

/// Adds a chip to the scenario, sized against the lease so that it matters.
pub(super) fn place(chip: Chip, lane: &LaneArea, time: Micros, scenario: &mut Scenario, run: &Run) -> Item {
    let process = lane.party.as_process().unwrap_or_else(|| holder_at(run, time));
    let library = run.plan.library_of(process, time);
    let lease = library.lease.filter(|&lease| lease > 0).unwrap_or(30 * SECOND);
    let unit = 10_i64.pow((lease / 6).ilog10());
    let sixths = |count: Micros| round(lease * count / 6, unit).min(LONGEST);
    let on = Some(vec![lane_name(lane, scenario, &run.plan)]);
    let Chip::Fault(kind) = chip else {
        let lock = LockSettings { lease: Some(Lease(Some(sixths(12)))), ..LockSettings::default() };
        let at = Some(scenario.moment(call_under(run, process, time).unwrap_or(time)));
        scenario.changes.push(Change { at, on, lock });
        return Item::Change(scenario.changes.len() - 1);
    };
    let lasts = match kind {
        FaultKind::Pause | FaultKind::Stall | FaultKind::Partition | FaultKind::Throttle => Some(sixths(7)),
        FaultKind::Delay | FaultKind::MigrateSlot => Some(sixths(4)),
        FaultKind::Crash if lane.party.as_process().is_none() => Some(sixths(1)),
        _ => None,
    };
    let by = match kind {
        FaultKind::Delay => Some(sixths(7)),
        FaultKind::ClockJump => Some(sixths(12)),
        _ => None,
    };
    let key = run.plan.names.key_text(run.plan.key_of(run.plan.processes[process].threads.first));
    let is_plain =
        !key.is_empty() && !key.contains(|char: char| char.is_whitespace() || "\"'".contains(char));
    let key =
        if is_plain { key.into() } else { format!("\"{}\"", key.replace('\\', "\\\\").replace('"', "\\\"")) };
    scenario.faults.push(Fault {
        kind: Some(kind),
        on: on.filter(|_| !kind.follows_primary()),
        at: Some(scenario.moment(time)),
        lasts: lasts.map(Span::exactly),
        by: by.map(|by| Offset { size: Span::exactly(by), backwards: false }),
        run: (kind == FaultKind::Command).then(|| format!("DEL {key}")),
        ..Fault::default()
    });
    if run.plan.servers.topology == Topology::Single && kind.follows_primary() {
        scenario.redis.topology =
            Some(if kind == FaultKind::Failover { Topology::Sentinel } else { Topology::Cluster });
    }
    Item::Fault(scenario.faults.len() - 1)
}

impl Editor {
    /// Goes to the selected client, if there is one.
    pub(super) fn add(&mut self, chip: Chip) {
        let (run, mut scenario) = (self.run.clone(), self.draft());
        let party = match self.selected {
            Some(Item::Client(client)) => {
                run.plan.processes.position(|process| process.client == client).map(Party::Process)
            }
            Some(Item::Store) => Some(Party::Node(run.findings.history.primary_at(self.playhead))),
            _ => None,
        };
        let lane = party.map(|party| LaneArea { rect: Default::default(), party, whole_client: false });
        let precision = self.viewport().precision();
        let time = round(self.playhead, precision);
        let item = place(chip, &target(chip, lane.as_ref(), time, &run), time, &mut scenario, &run);
        if self.commit(scenario) {
            self.selected = Some(item);
        }
    }
}
