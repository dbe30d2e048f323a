//! A drag edits a copy of the scenario and reruns it at each move. Only its release touches the text.

use std::rc::Rc;

use super::chips::{self, Chip};
use super::document::run_edited;
use super::edits::{self, Extent};
use super::snap::{Landmark, Landmarks, round};
use super::{Editor, Refusal};
use crate::analysis::Run;
use crate::draw::{Grip, Handle, Item, LaneArea};
use crate::plan::Plan;
use crate::scenario::{FaultKind, Micros, Scenario};
use crate::trace::Party;

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub time: Micros,
    pub lane: Option<LaneArea>,
    /// False while Alt is held.
    pub snaps: bool,
}

pub(super) struct Drag {
    what: Dragged,
    landmarks: Landmarks,
    selected_before: Option<Item>,
    pub snapped: Option<Landmark>,
}

#[derive(Clone, Copy)]
enum Dragged {
    Chip(Chip),
    Item { item: Item, grip: Grip, extent: Extent, grabbed: Pointer },
}

impl Editor {
    fn begin(&mut self, what: Dragged, run: &Run) {
        let landmarks = Landmarks::new(run, &self.viewport());
        self.drag = Some(Drag { what, landmarks, selected_before: self.selected, snapped: None });
    }

    pub(super) fn carry(&mut self, chip: Chip) {
        if self.document.error.is_none() {
            self.begin(Dragged::Chip(chip), &self.run.clone());
        }
    }

    pub(super) fn grab(&mut self, handle: Handle, grabbed: Pointer) {
        let Handle::Drag { item, grip, from, to } = handle else { return };
        self.selected = Some(item);
        if self.document.error.is_some() || !self.exists(item) {
            return;
        }
        // Where a fault begins, the run is still what it would be without the fault.
        let without = match (item, grip) {
            (Item::Fault(index), Grip::Body | Grip::Start) => {
                let mut scenario = self.draft();
                scenario.faults.remove(index);
                Plan::new(&scenario).ok().map(|plan| Rc::new(Run::new(plan)))
            }
            _ => None,
        };
        self.begin(
            Dragged::Item { item, grip, extent: Extent { from, to }, grabbed },
            &without.unwrap_or(self.run.clone()),
        );
    }

    pub(super) fn move_to(&mut self, pointer: Option<Pointer>) {
        let Some(drag) = &self.drag else { return };
        let mut scenario = self.draft();
        let (selected, snapped) = match (drag.what, pointer) {
            (Dragged::Item { .. }, None) => return,
            (Dragged::Chip(_), None) => (drag.selected_before, None),
            (Dragged::Chip(chip), Some(pointer)) => {
                let run = &self.document.run;
                let lane = chips::target(chip, pointer.lane.as_ref(), pointer.time, run);
                let item = chips::place(chip, &lane, pointer.time.max(0), &mut scenario, run);
                (Some(item), self.put(item, pointer.time, Some(lane.party), pointer.snaps, &mut scenario))
            }
            (Dragged::Item { item, grip, extent, grabbed }, Some(pointer)) => {
                (Some(item), self.stretch_or_shift(item, grip, extent, (grabbed, pointer), &mut scenario))
            }
        };
        if let Some(drag) = &mut self.drag {
            drag.snapped = snapped;
        }
        if scenario == *self.scenario {
            self.refusal = None;
            return;
        }
        match run_edited(&mut scenario) {
            Ok(run) => {
                (self.scenario, self.run, self.selected, self.refusal) =
                    (Rc::new(scenario), Rc::new(run), selected, None)
            }
            Err(error) => self.refusal = Some(Refusal::new(error, &self.document.scenario, scenario)),
        }
    }

    fn grid(&self, snaps: bool) -> Micros {
        if snaps { self.viewport().round_step(2.0) } else { self.viewport().precision() }
    }

    fn landmark(
        &self,
        time: Micros,
        snaps: bool,
        wanted: impl Fn(Landmark) -> bool,
    ) -> Option<(Micros, Landmark)> {
        self.drag.as_ref().filter(|_| snaps)?.landmarks.near(time, &self.viewport(), wanted)
    }

    /// Sets when a fault or change begins, anchoring a fault to the command or step that it is dropped on.
    fn put(
        &self,
        item: Item,
        time: Micros,
        on: Option<Party>,
        snaps: bool,
        scenario: &mut Scenario,
    ) -> Option<Landmark> {
        let (run, process) = (&self.document.run, on.and_then(Party::as_process));
        let rounded = round(time.max(0), self.grid(snaps));
        match item {
            Item::Fault(index) => {
                let is_failover = scenario.faults[index].kind == Some(FaultKind::Failover);
                let landmark = self.landmark(time, snaps, |landmark| match landmark {
                    Landmark::Unreplicated => is_failover,
                    Landmark::After { process: of, .. } => process.is_none_or(|process| process == of),
                    _ => true,
                });
                let at = Some(scenario.moment(landmark.map_or(rounded, |landmark| landmark.0)));
                let fault = &mut scenario.faults[index];
                (fault.at, fault.after, fault.of) = match landmark {
                    Some((_, Landmark::After { anchor, process: of })) => {
                        let name = &run.plan.processes[of].name;
                        (
                            None,
                            Some(anchor),
                            (fault.on.as_deref() != Some(std::slice::from_ref(name))).then(|| name.clone()),
                        )
                    }
                    _ => (
                        fault
                            .at
                            .zip(at)
                            .map(|(old, new)| crate::scenario::Moment { span: new.span, ..old })
                            .or(at),
                        None,
                        None,
                    ),
                };
                landmark.map(|landmark| landmark.1)
            }
            Item::Change(index) => {
                let call = process
                    .filter(|_| snaps)
                    .and_then(|process| chips::call_under(run, process, time.max(0)));
                scenario.changes[index].at.get_or_insert_default().span =
                    scenario.moment(call.unwrap_or(rounded)).span;
                call.map(|_| Landmark::LockCall)
            }
            _ => None,
        }
    }

    fn stretch_or_shift(
        &self,
        item: Item,
        grip: Grip,
        extent: Extent,
        (grabbed, pointer): (Pointer, Pointer),
        scenario: &mut Scenario,
    ) -> Option<Landmark> {
        let (run, grid) = (&self.document.run, self.grid(pointer.snaps));
        let edge = if grip == Grip::End { extent.to } else { extent.from };
        let time = edge + pointer.time - grabbed.time;
        // Back where it began, or only in another lane, it keeps its exact times.
        let has_moved = (time - edge).abs() > self.viewport().span_of(1.0);
        if grip == Grip::Body && matches!(item, Item::Fault(_) | Item::Change(_)) {
            let crossed_to =
                pointer.lane.filter(|lane| Some(lane.party) != grabbed.lane.map(|lane| lane.party));
            let lane =
                crossed_to.filter(|lane| edits::retarget(item, lane, scenario, &run.plan)).or(grabbed.lane);
            let is_ranged = matches!(item, Item::Fault(index) if scenario.faults[index].at.is_some_and(|at| at.span.is_range()));
            if !is_ranged && has_moved {
                return self.put(item, time, lane.map(|lane| lane.party), pointer.snaps, scenario);
            }
        }
        if !has_moved {
            return None;
        }
        // A job or a lease would snap to where its own events were, so only their lengths are rounded.
        let is_plain =
            |landmark| matches!(landmark, Landmark::Expiry | Landmark::Renewal | Landmark::LockCall);
        let snaps = pointer.snaps
            && (matches!(item, Item::Fault(_)) || (matches!(item, Item::Client(_)) && grip == Grip::Body));
        let landmark = self.landmark(time, snaps, |landmark| {
            is_plain(landmark) && (matches!(item, Item::Fault(_)) || landmark == Landmark::Expiry)
        });
        let (by, grid) = landmark.map_or((time - edge, grid), |landmark| (landmark.0 - edge, 1));
        edits::adjust(item, grip, extent, by, grid, scenario, run);
        landmark.map(|landmark| landmark.1)
    }

    pub(super) fn release(&mut self) {
        if self.drag.take().is_some()
            && *self.scenario != *self.document.scenario
            && let Err(error) = self.document.adopt(self.scenario.clone(), self.run.clone())
        {
            self.refusal = Some(Refusal { error, remedy: None });
        }
        self.show_document();
    }

    /// With no drag, clears the selection.
    pub(super) fn cancel(&mut self) {
        self.selected = self.drag.take().and_then(|drag| drag.selected_before);
        self.refusal = None;
    }
}
