//! Moving and resizing along the time axis, whether by pointer or by key.

use super::Editor;
use super::snap::round;
use crate::client::Library;
use crate::draw::{Grip, Item, TimeRange};
use crate::plan::{Plan, Process};
use crate::scenario::time::LONGEST;
use crate::scenario::{Change, Client, Fault, Lease, MS, Micros, Moment, Scenario, Span};

/// A pull on one grip of an item.
#[derive(Clone, Copy)]
pub(super) struct Adjustment {
    pub grip: Grip,
    /// The time that the item was drawn over before the pull.
    pub extent: TimeRange,
    pub by: Micros,
    /// What moves lands on a multiple of this.
    pub grid: Micros,
}

impl Adjustment {
    pub fn apply(self, item: Item, scenario: &mut Scenario, plan: &Plan) {
        let zero = scenario.moment(0);
        match item {
            Item::Fault(index) => {
                let drawn_from = scenario.moment(self.extent.from);
                self.adjust_fault(&mut scenario.faults[index], drawn_from);
            }
            Item::Change(index) => self.adjust_change(&mut scenario.changes[index], zero),
            Item::Client(index) => self.adjust_client(&mut scenario.clients[index], zero),
            Item::Lease { process, called_at } => {
                if let Some(lease) = plan.library_of(process, called_at).lease {
                    *lease_setting(scenario, &plan.processes[process], called_at) =
                        Some(self.resized_lease(lease));
                }
            }
            Item::Store | Item::Database => {}
        }
    }

    /// Moving the start of an anchored fault gives it a time in place of its anchor.
    fn adjust_fault(self, fault: &mut Fault, drawn_from: Moment) {
        let has_length = fault.kind.is_some_and(|kind| kind.own_keys().contains(&"for"));
        let is_resized = has_length && self.grip != Grip::Body;
        let length = is_resized.then(|| fault.lasts.get_or_insert(Span::exactly(self.extent.length())));
        if self.grip != Grip::End {
            fault.after = None;
            fault.of = None;
            self.move_start(fault.at.get_or_insert(drawn_from), length);
        } else if let Some(length) = length {
            self.move_end(length);
        }
    }

    fn adjust_change(self, change: &mut Change, zero: Moment) {
        if self.grip != Grip::End {
            self.move_start(change.at.get_or_insert(zero), None);
        } else if let Some(Lease(Some(lease))) = change.lock.lease {
            change.lock.lease = Some(self.resized_lease(lease));
        }
    }

    fn adjust_client(self, client: &mut Client, zero: Moment) {
        let mut start = client.start.unwrap_or(zero);
        match self.grip {
            Grip::Body => self.move_start(&mut start, None),
            Grip::Start => self.move_start(&mut start, Some(client.last_work())),
            Grip::End => self.move_end(client.last_work()),
        }
        // A start of zero that the file leaves out stays out.
        if client.start.is_some() || start.span.high > 0 {
            client.start = Some(start);
        }
    }

    /// How far a span moves, if its low end is to land on the grid and be at least `least`.
    fn distance(self, span: Span, least: Micros) -> Micros {
        round(span.low + self.by, self.grid).max(least) - span.low
    }

    /// Takes from the length what it adds to the time, and stops short of the end.
    fn move_start(self, start: &mut Moment, length: Option<&mut Span>) {
        let room = length.as_ref().map_or(LONGEST, |length| (length.low - self.grid).max(0));
        let distance = self.distance(start.span, 0).min(room);
        *start = start.shifted(distance);
        if let Some(length) = length {
            *length = length.shifted(-distance);
        }
    }

    fn move_end(self, length: &mut Span) {
        *length = length.shifted(self.distance(*length, self.grid));
    }

    fn resized_lease(self, lease: Micros) -> Lease {
        let shortest = self.grid.clamp(Library::SHORTEST_LEASE, LONGEST);
        Lease(Some(round(lease + self.by, self.grid.max(MS)).clamp(shortest, LONGEST)))
    }
}

/// The setting that decides a process's lease at a time.
fn lease_setting<'s>(scenario: &'s mut Scenario, process: &Process, time: Micros) -> &'s mut Option<Lease> {
    let begins = |change: &Change| change.at.unwrap_or_default().span.low;
    let applies = |change: &Change| {
        change.lock.lease.is_some() && process.is_reached_by(change, scenario) && begins(change) <= time
    };
    let applying = scenario.changes.iter().enumerate().filter(|(_, change)| applies(change));
    let latest = applying.max_by_key(|(_, change)| begins(change)).map(|(index, _)| index);
    let own = &mut scenario.clients[process.client].lock.lease;
    match latest {
        Some(index) => &mut scenario.changes[index].lock.lease,
        None if own.is_some() => own,
        None => &mut scenario.lock.lease,
    }
}

impl Editor {
    /// With nothing selected that can move, moves the playhead.
    pub(super) fn nudge(&mut self, grip: Grip, steps: i64) {
        let step = self.viewport().round_step(6.0);
        let by = steps * step;
        let Some(item) = self.selected.filter(|item| !matches!(item, Item::Store | Item::Database)) else {
            return self.seek(round(self.playhead + by, step));
        };
        let incident = if let Item::Fault(index) = item { self.incident_of(index) } else { None };
        let extent = match incident {
            Some(incident) => TimeRange { from: incident.from, to: incident.to },
            None => TimeRange { from: 0, to: step },
        };
        let mut scenario = self.draft();
        Adjustment { grip, extent, by, grid: 1 }.apply(item, &mut scenario, &self.run.plan);
        self.commit(scenario);
    }
}
