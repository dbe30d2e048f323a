//! A drag edits a copy of the scenario and reruns it at each move. Only its release touches the text.

use std::rc::Rc;

use super::adjust::Adjustment;
use super::chips::{Chip, Placement, call_under};
use super::document::run_edited;
use super::retarget::retarget;
use super::snap::{Landmark, SnapPoint, SnapPoints, round};
use super::{Editor, Refusal};
use crate::analysis::Run;
use crate::draw::{Grip, Handle, Item, Target, TimeRange};
use crate::plan::Plan;
use crate::scenario::{FaultKind, Micros, Scenario};
use crate::trace::ProcessId;

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub time: Micros,
    /// Whose lane it is over.
    pub target: Option<Target>,
    /// False while Alt is held.
    pub snaps: bool,
}

impl Pointer {
    fn process(self) -> Option<ProcessId> {
        self.target?.party.as_process()
    }
}

pub(super) struct Drag {
    dragged: Dragged,
    snap_points: SnapPoints,
    selected_before: Option<Item>,
    pub snapped: Option<Landmark>,
}

#[derive(Clone, Copy)]
enum Dragged {
    Chip(Chip),
    Item(Grabbed),
}

#[derive(Clone, Copy)]
struct Grabbed {
    item: Item,
    grip: Grip,
    extent: TimeRange,
    /// Where the drag began.
    origin: Pointer,
}

impl Editor {
    fn begin(&mut self, dragged: Dragged, run: &Run) {
        let snap_points = SnapPoints::new(run, &self.viewport());
        self.drag = Some(Drag { dragged, snap_points, selected_before: self.selected, snapped: None });
    }

    pub(super) fn carry(&mut self, chip: Chip) {
        if self.document.error.is_none() {
            self.begin(Dragged::Chip(chip), &self.run.clone());
        }
    }

    pub(super) fn grab(&mut self, handle: Handle, origin: Pointer) {
        let Handle::Drag { item, grip, extent } = handle else { return };
        self.selected = Some(item);
        if self.document.error.is_some() || !self.exists(item) {
            return;
        }
        let run = match item {
            // Where a fault begins, the run is still what it would be without the fault.
            Item::Fault(index) if grip != Grip::End => self.run_without(index),
            _ => self.run.clone(),
        };
        self.begin(Dragged::Item(Grabbed { item, grip, extent, origin }), &run);
    }

    fn run_without(&self, fault: usize) -> Rc<Run> {
        let mut scenario = self.draft();
        scenario.faults.remove(fault);
        Plan::new(&scenario).map_or_else(|_| self.run.clone(), |plan| Rc::new(Run::new(plan)))
    }

    pub(super) fn move_to(&mut self, pointer: Option<Pointer>) {
        let Some(drag) = &self.drag else { return };
        let mut scenario = self.draft();
        let mut selected = drag.selected_before;
        let snapped = match (drag.dragged, pointer) {
            (Dragged::Item(_), None) => return,
            (Dragged::Chip(_), None) => None,
            (Dragged::Chip(chip), Some(pointer)) => {
                let placement = Placement::new(chip, pointer.target, pointer.time, &self.document.run);
                let item = placement.add_to(&mut scenario);
                selected = Some(item);
                self.start_at(item, Pointer { target: Some(placement.target), ..pointer }, &mut scenario)
            }
            (Dragged::Item(grabbed), Some(pointer)) => {
                selected = Some(grabbed.item);
                self.pull(grabbed, pointer, &mut scenario)
            }
        };
        if let Some(drag) = &mut self.drag {
            drag.snapped = snapped;
        }
        self.preview(scenario, selected);
    }

    /// Shows what a release would give, or why it cannot be.
    fn preview(&mut self, mut scenario: Scenario, selected: Option<Item>) {
        self.refusal = None;
        if scenario == *self.scenario {
            return;
        }
        match run_edited(&mut scenario, &self.document.scenario) {
            Ok(run) => {
                self.scenario = Rc::new(scenario);
                self.run = Rc::new(run);
                self.selected = selected;
            }
            Err(error) => self.refusal = Some(Refusal::new(error, &self.document.scenario, scenario)),
        }
    }

    fn grid(&self, pointer: Pointer) -> Micros {
        if pointer.snaps { self.viewport().round_step(2.0) } else { self.viewport().precision() }
    }

    fn round_time(&self, pointer: Pointer) -> Micros {
        round(pointer.time.max(0), self.grid(pointer))
    }

    fn snap(&self, pointer: Pointer, is_wanted: impl Fn(Landmark) -> bool) -> Option<SnapPoint> {
        let drag = self.drag.as_ref().filter(|_| pointer.snaps)?;
        drag.snap_points.near(pointer.time, &self.viewport(), is_wanted)
    }

    /// Sets when a fault or a change begins, and returns what that snapped to.
    fn start_at(&self, item: Item, start: Pointer, scenario: &mut Scenario) -> Option<Landmark> {
        match item {
            Item::Fault(index) => self.start_fault_at(index, start, scenario),
            Item::Change(index) => self.start_change_at(index, start, scenario),
            _ => None,
        }
    }

    /// A fault is anchored to the command or step that it is dropped on.
    fn start_fault_at(&self, index: usize, start: Pointer, scenario: &mut Scenario) -> Option<Landmark> {
        let is_failover = scenario.faults[index].kind == Some(FaultKind::Failover);
        let point = self.snap(start, |landmark| match landmark {
            Landmark::Unreplicated => is_failover,
            Landmark::After { process, .. } => start.process().is_none_or(|victim| victim == process),
            _ => true,
        });
        let moment = scenario.moment(point.map_or(self.round_time(start), |point| point.time));
        let landmark = point.map(|point| point.landmark);
        let fault = &mut scenario.faults[index];
        if let Some(Landmark::After { anchor, process }) = landmark {
            let name = &self.document.run.plan.processes[process].name;
            let is_victims_own = fault.on.as_deref() == Some(std::slice::from_ref(name));
            fault.at = None;
            fault.after = Some(anchor);
            fault.of = (!is_victims_own).then(|| name.clone());
        } else {
            // The time keeps the spelling that it had.
            fault.at.get_or_insert(moment).span = moment.span;
            fault.after = None;
            fault.of = None;
        }
        landmark
    }

    /// A change snaps to the lock call of the hold that it is dropped on.
    fn start_change_at(&self, index: usize, start: Pointer, scenario: &mut Scenario) -> Option<Landmark> {
        let process = start.process().filter(|_| start.snaps);
        let call = process.and_then(|process| call_under(&self.document.run, process, start.time.max(0)));
        let moment = scenario.moment(call.unwrap_or(self.round_time(start)));
        scenario.changes[index].at.get_or_insert_default().span = moment.span;
        call.map(|_| Landmark::LockCall)
    }

    /// Moves or resizes what was grabbed, and returns what it snapped to.
    fn pull(&self, grabbed: Grabbed, pointer: Pointer, scenario: &mut Scenario) -> Option<Landmark> {
        let Grabbed { item, grip, extent, origin } = grabbed;
        let plan = &self.document.run.plan;
        let old_edge = if grip == Grip::End { extent.to } else { extent.from };
        let distance = pointer.time - origin.time;
        let mut edge = Pointer { time: old_edge + distance, target: origin.target, ..pointer };

        let is_carried = grip == Grip::Body && matches!(item, Item::Fault(_) | Item::Change(_));
        let is_other_party = |target: &Target| origin.target.is_none_or(|first| first.party != target.party);
        if is_carried
            && let Some(target) = pointer.target.filter(is_other_party)
            && retarget(item, target, scenario, plan)
        {
            edge.target = Some(target);
        }
        // Back where it began, or only in another lane, it keeps its exact times.
        if distance.abs() <= self.viewport().span_of(1.0) {
            return None;
        }
        if is_carried && !has_ranged_start(item, scenario) {
            return self.start_at(item, edge, scenario);
        }
        let point = self.snap(edge, |landmark| match item {
            Item::Fault(_) => matches!(landmark, Landmark::Expiry | Landmark::Renewal | Landmark::LockCall),
            Item::Client(_) => grip == Grip::Body && landmark == Landmark::Expiry,
            // A job or a lease would snap to where its own events were, so their lengths are only rounded.
            _ => false,
        });
        let adjustment = match point {
            Some(point) => Adjustment { grip, extent, by: point.time - old_edge, grid: 1 },
            None => Adjustment { grip, extent, by: distance, grid: self.grid(pointer) },
        };
        adjustment.apply(item, scenario, plan);
        point.map(|point| point.landmark)
    }

    pub(super) fn release(&mut self) {
        if self.drag.take().is_some()
            && *self.scenario != *self.document.scenario
            && let Err(error) = self.document.adopt(self.scenario.clone(), self.run.clone())
        {
            self.refusal = Some(Refusal::without_remedy(error));
        }
        self.show_document();
    }

    /// With no drag, clears the selection.
    pub(super) fn cancel(&mut self) {
        self.selected = self.drag.take().and_then(|drag| drag.selected_before);
        self.refusal = None;
    }
}

fn has_ranged_start(item: Item, scenario: &Scenario) -> bool {
    matches!(item, Item::Fault(index) if scenario.faults[index].at.is_some_and(|at| at.span.is_range()))
}
