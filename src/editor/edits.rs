//! Moving, resizing, retargeting, adding and removing, whether by pointer or by key.

use super::Editor;
use super::chips::lane_name;
use super::snap::round;
use crate::analysis::Run;
use crate::client::Library;
use crate::draw::{Grip, Item, LaneArea};
use crate::plan::{Plan, Process, can_hit};
use crate::scenario::time::LONGEST;
use crate::scenario::*;
use crate::trace::{Party, ProcessId};

/// The times that an item is drawn over.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub from: Micros,
    pub to: Micros,
}

/// Moves a span so that its low end is on the grid and at least `least`.
fn moved(span: Span, by: Micros, grid: Micros, least: Micros) -> Span {
    span.shifted(round(span.low + by, grid).max(least) - span.low)
}

/// The setting that decides a process's lease at a time.
fn lease_setting<'s>(scenario: &'s mut Scenario, process: &Process, time: Micros) -> &'s mut Option<Lease> {
    let changes = scenario
        .changes
        .iter()
        .enumerate()
        .filter(|(_, change)| change.lock.lease.is_some() && change.reaches(process, scenario));
    let in_force = changes
        .map(|(index, change)| (change.at.unwrap_or_default().span.low, index))
        .filter(|change| change.0 <= time)
        .max();
    match in_force {
        Some((_, index)) => &mut scenario.changes[index].lock.lease,
        None if scenario.clients[process.client].lock.lease.is_some() => {
            &mut scenario.clients[process.client].lock.lease
        }
        None => &mut scenario.lock.lease,
    }
}

pub(super) fn adjust(
    item: Item,
    grip: Grip,
    extent: Extent,
    by: Micros,
    grid: Micros,
    scenario: &mut Scenario,
    run: &Run,
) {
    let (origin, drawn_from) = (scenario.moment(0), scenario.moment(extent.from));
    let lease_of = |length: Micros| {
        Some(Lease(Some(
            round(length + by, grid.max(MS)).clamp(grid.clamp(Library::SHORTEST_LEASE, LONGEST), LONGEST),
        )))
    };
    // Moving the start takes from the length what it adds to the time, and stops short of the end.
    let shift = |start: &mut Moment, length: Option<&mut Span>| {
        let room = length.as_ref().map_or(LONGEST, |length| (length.low - grid).max(0));
        let by = (moved(start.span, by, grid, 0).low - start.span.low).min(room);
        *start = start.shifted(by);
        if let Some(length) = length {
            *length = length.shifted(-by);
        }
    };
    match (item, grip) {
        (Item::Fault(index), _) => {
            let fault = &mut scenario.faults[index];
            let has_length = fault.kind.is_some_and(|kind| kind.own_keys().contains(&"for"));
            let length = (has_length && grip != Grip::Body)
                .then(|| fault.lasts.get_or_insert(Span::exactly(extent.to - extent.from)));
            match (grip, length) {
                (Grip::End, Some(length)) => *length = moved(*length, by, grid, grid),
                (Grip::End, None) => {}
                (_, length) => {
                    (fault.after, fault.of) = (None, None);
                    shift(fault.at.get_or_insert(drawn_from), length);
                }
            }
        }
        (Item::Change(index), Grip::End) => {
            let lease = &mut scenario.changes[index].lock.lease;
            *lease = lease.and_then(|lease| lease.0).map_or(*lease, lease_of);
        }
        (Item::Change(index), _) => shift(scenario.changes[index].at.get_or_insert(origin), None),
        (Item::Client(index), _) => {
            let client = &mut scenario.clients[index];
            let mut start = client.start.unwrap_or(origin);
            match grip {
                Grip::Body => shift(&mut start, None),
                Grip::Start => shift(&mut start, Some(client.last_work())),
                Grip::End => *client.last_work() = moved(*client.last_work(), by, grid, grid),
            }
            client.start = Some(start).filter(|start| client.start.is_some() || start.span.high > 0);
        }
        (Item::Lease { process, called_at }, _) => {
            let process = &run.plan.processes[process];
            if let Some(length) = run.plan.libraries[process.library_at(called_at)].lease {
                *lease_setting(scenario, process, called_at) = lease_of(length);
            }
        }
        (Item::Store | Item::Database, _) => {}
    }
}

/// Moves a fault or change that has one target to another lane. Returns whether it can go there.
pub(super) fn retarget(item: Item, lane: &LaneArea, scenario: &mut Scenario, plan: &Plan) -> bool {
    let name = lane_name(lane, scenario, plan);
    let on = match item {
        Item::Fault(index) => {
            let fault = &mut scenario.faults[index];
            let can = fault.kind.is_some_and(|kind| can_hit(kind, lane.party))
                && !fault.from.iter().flatten().any(|other| *other == name);
            fault.on.as_mut().filter(|_| can)
        }
        Item::Change(index) => {
            scenario.changes[index].on.as_mut().filter(|_| lane.party.as_process().is_some())
        }
        _ => None,
    };
    on.filter(|on| on.len() == 1).map(|on| on[0] = name).is_some()
}

impl Editor {
    pub(super) fn nudge(&mut self, grip: Grip, steps: i64) {
        let step = self.viewport().round_step(6.0);
        let Some(item) = self.selected.filter(|item| !matches!(item, Item::Store | Item::Database)) else {
            return self.seek(round(self.playhead + steps * step, step));
        };
        let incident = self
            .run
            .findings
            .history
            .incidents
            .iter()
            .find(|incident| item == Item::Fault(incident.fault.index()));
        let extent = incident
            .map_or(Extent { from: 0, to: step }, |incident| Extent { from: incident.from, to: incident.to });
        let mut scenario = self.draft();
        adjust(item, grip, extent, steps * step, 1, &mut scenario, &self.run);
        self.commit(scenario);
    }

    pub(super) fn retarget(&mut self, by: i64) {
        let (plan, mut scenario) = (&self.run.plan, self.draft());
        let (item, on) = match self.selected {
            Some(item @ Item::Fault(index)) => (item, scenario.faults[index].on.clone()),
            Some(item @ Item::Change(index)) => (item, scenario.changes[index].on.clone()),
            _ => return,
        };
        // In the order of the lanes: the first client, the nodes, the other clients, the database.
        let mut parties: Vec<Party> = plan.parties().filter(|&party| party != Party::Detector).collect();
        parties.sort_by_key(|&party| (party != Party::Process(ProcessId::FIRST), party.as_node().is_none()));
        if by < 0 {
            parties.reverse();
        }
        let is_current = |&party: &Party| {
            let client = party.as_process().map(|process| &scenario.clients[plan.processes[process].client]);
            let is_it = |name: &String| {
                *name == plan.party_name(party)
                    || client.is_some_and(|client| client.name.as_ref() == Some(name))
            };
            on.iter().flatten().any(is_it)
        };
        let Some(current) = parties.iter().rposition(is_current) else { return };
        if parties[current + 1..].iter().any(|&party| {
            retarget(
                item,
                &LaneArea { rect: Default::default(), party, whole_client: false },
                &mut scenario,
                plan,
            )
        }) {
            self.commit(scenario);
        }
    }

    /// The new client wants the same key, and arrives at the playhead.
    pub(super) fn add_client(&mut self) {
        let mut scenario = self.draft();
        let letters = ('A'..='Z').map(String::from);
        let is_free = |name: &String| {
            !scenario.clients.iter().any(|client| client.name.as_ref() == Some(name))
                && !self.run.plan.processes.iter().any(|process| process.name == *name)
        };
        let name = letters.chain((27..).map(|number| format!("client-{number}"))).find(is_free);
        let start = Some(scenario.moment(round(self.playhead, self.viewport().round_step(6.0))));
        let work = Some(Span::exactly(self.viewport().round_step(90.0).min(LONGEST)));
        let key = scenario.clients.last().and_then(|last| last.key.clone());
        scenario.clients.push(Client { name, key, start, work, ..Client::default() });
        let added = Item::Client(scenario.clients.len() - 1);
        if self.commit(scenario) {
            self.selected = Some(added);
        }
    }

    pub(super) fn delete(&mut self) {
        let mut scenario = self.draft();
        match self.selected {
            Some(Item::Fault(index)) => _ = scenario.faults.remove(index),
            Some(Item::Change(index)) => _ = scenario.changes.remove(index),
            Some(Item::Client(index)) => scenario.remove_client(index),
            _ => return,
        }
        if self.commit(scenario) {
            self.selected = None;
        }
    }

    /// Sets one value, and whatever must go with it.
    pub(super) fn set(&mut self, place: Place, text: &str) {
        let mut scenario = self.draft();
        if matches!(place.key, "at" | "start") {
            reach_back_to(text, &mut scenario);
        }
        let typed = match (place.section, place.key) {
            (Section::Client(index), "name") if !text.trim().is_empty() => {
                scenario.rename_client(index, text.trim());
                Ok(())
            }
            (Section::Client(index), ENDS) => {
                end_job_at(&mut scenario, index, text).map_err(|cause| cause.at(place.section, ENDS))
            }
            _ => scenario.type_in(place, text).map(|()| self.follow_up(place, &mut scenario)),
        };
        match typed {
            Ok(()) => _ = self.commit(scenario),
            Err(error) => self.refusal = Some(super::Refusal { error, remedy: None }),
        }
    }

    fn follow_up(&self, place: Place, scenario: &mut Scenario) {
        match (place.section, place.key) {
            (Section::Fault(index), "at" | "after") => {
                let incident =
                    self.run.findings.history.incidents.iter().find(|incident| incident.fault == index);
                let began = scenario.moment(incident.map_or(0, |incident| incident.from));
                let fault = &mut scenario.faults[index];
                if place.key == "after" && fault.after.is_some() {
                    fault.at = None;
                } else if fault.at.is_some() || place.key == "after" {
                    (fault.at, fault.after, fault.of) = (fault.at.or(Some(began)), None, None);
                }
            }
            (Section::Lock, "recipe") => {
                let library = Library::new(&scenario.lock).ok();
                // A version goes with the library that it was of.
                let keeps_version = self.scenario().lock.version_for(scenario.lock.recipe).is_some()
                    && library.is_none_or(|library| library.version.is_some());
                scenario.lock.version.take_if(|_| !keeps_version);
                // Whoever picks a quorum lock means several nodes.
                if library.is_some_and(|library| library.quorum.is_some())
                    && self.run.plan.servers.topology == Topology::Single
                {
                    scenario.redis.topology = Some(Topology::Independent);
                }
            }
            _ => {}
        }
    }
}

/// A time of day shortly before `clock` moves time zero back to it.
fn reach_back_to(typed: &str, scenario: &mut Scenario) {
    let first = typed.split("..").next().and_then(|first| time::parse_clock(first.trim()).ok());
    let early = scenario.zero_clock().zip(first).map(|(clock, first)| (clock - first).rem_euclid(time::DAY));
    if let Some(early) = early.filter(|early| (1..=60 * time::MINUTE).contains(early)) {
        scenario.begin_earlier(early + (-early).rem_euclid(SECOND));
    }
}

/// Not a key of the file: the time at which a client's first job ends, which sets its `work`.
pub(super) const ENDS: &str = "ends";

pub(super) fn job_end(run: &Run, client: usize) -> Option<Micros> {
    let hold = run.plan.processes.iter().find(|process| process.client == client)?.holds.first;
    run.findings.history.holds[hold]
        .stretches
        .iter()
        .find(|stretch| stretch.ending.is_some())
        .map(|stretch| stretch.to)
}

/// Pauses stretch a job, so the work that ends it on time is found by running it.
fn end_job_at(scenario: &mut Scenario, client: usize, text: &str) -> Result<(), Cause> {
    let wanted = Moment::parse(text, scenario.zero_clock())?.span.low;
    let start = scenario.clients[client].start.unwrap_or_default().span.low;
    let mut trial = Scenario { duration: None, ..scenario.clone() };
    let mut is_late = |work| {
        *trial.clients[client].last_work() = Span::exactly(work);
        let run = Plan::new(&trial).map(Run::new);
        run.ok().and_then(|run| job_end(&run, client)).is_none_or(|end| end > wanted + 50 * MS)
    };
    // The search is over tenths of a second, which is how logs and people give such times.
    let (mut early, mut late) = (0, (wanted - start) / (100 * MS) + 2);
    while late - early > 1 {
        let middle = (early + late) / 2;
        *(if is_late(middle * 100 * MS) { &mut late } else { &mut early }) = middle;
    }
    if early == 0 {
        return Err(Cause::MustBePositive);
    }
    *scenario.clients[client].last_work() = Span::exactly(early * 100 * MS);
    Ok(())
}
