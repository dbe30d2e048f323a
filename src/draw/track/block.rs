//! A fault or a change as the track shows it: when, on whom, and with what label.

use super::{BLOCK_HEIGHT, GRIP};
use crate::analysis::Incident;
use crate::draw::geometry::Columns;
use crate::draw::{FaultFamily, Font, Grip, Handle, Item, Rect, Subject, TimeRange, Viewport};
use crate::plan::{Onset, PlannedFault};
use crate::trace::{FaultId, NodeId, Party};

#[derive(Clone, Copy)]
enum Source {
    Fault { incident: Incident, began: bool },
    Change(usize),
}

pub(in crate::draw) struct Block {
    pub party: Party,
    pub(super) extent: TimeRange,
    source: Source,
    /// Empty deep in a crowd.
    pub(super) label: String,
    label_width: f32,
    /// `None` in the crowd.
    pub(super) row: Option<usize>,
}

impl Block {
    fn new(source: Source, party: Party, extent: TimeRange) -> Self {
        Block { party, extent, source, label: String::new(), label_width: 0.0, row: None }
    }

    pub(super) fn item(&self) -> Item {
        match self.source {
            Source::Fault { incident, .. } => Item::Fault(incident.fault.index()),
            Source::Change(index) => Item::Change(index),
        }
    }

    pub(super) fn handle(&self, grip: Grip) -> Handle {
        Handle::Drag { item: self.item(), grip, extent: self.extent }
    }

    pub(super) fn never_began(&self) -> bool {
        matches!(self.source, Source::Fault { began: false, .. })
    }

    /// Whether it has a length that can be changed.
    pub(super) fn lasts(&self) -> bool {
        match self.source {
            Source::Fault { incident, .. } => incident.kind.own_keys().contains(&"for"),
            Source::Change(_) => self.extent.length() > 0,
        }
    }

    /// Whether it lasts, but for less than so many pixels.
    pub(super) fn is_briefer_than(&self, pixels: f32, viewport: &Viewport) -> bool {
        self.lasts() && self.extent.length() < viewport.span_of(pixels)
    }

    pub(super) fn family(&self) -> FaultFamily {
        match self.source {
            Source::Fault { incident, .. } => FaultFamily::of(incident.kind),
            Source::Change(_) => FaultFamily::Setting,
        }
    }

    pub(super) fn columns(&self, viewport: &Viewport) -> Columns {
        viewport.columns(self.extent.from, self.extent.to).unwrap_or_default()
    }

    /// What has no length is as wide as its label.
    pub(super) fn bar(&self, viewport: &Viewport, y: f32) -> Rect {
        let columns = self.columns(viewport);
        let width = if self.lasts() { columns.width().max(6.0) } else { self.label_width + 16.0 };
        Rect::new(columns.left.min(viewport.right - width).max(viewport.left), y, width, BLOCK_HEIGHT)
    }

    /// Where the label starts, if the bar is too short for it.
    pub(super) fn outside_label_x(&self, bar: Rect, viewport: &Viewport) -> Option<f32> {
        if !self.lasts() || self.label_width + 2.0 * GRIP + 8.0 <= bar.width {
            return None;
        }
        let after = bar.right() + 7.0;
        let before = bar.x - 7.0 - self.label_width;
        Some(if after + self.label_width <= viewport.right { after } else { before })
    }

    /// What the bar and its label take of a row.
    pub(super) fn footprint(&self, viewport: &Viewport) -> Rect {
        let bar = self.bar(viewport, 0.0);
        let label_x = self.outside_label_x(bar, viewport).unwrap_or(bar.x);
        let left = bar.x.min(label_x);
        let right = bar.right().max(label_x + self.label_width) + 2.0;
        Columns { left, right }.bar(0.0, 1.0)
    }

    pub(super) fn set_label(&mut self, subject: &Subject, is_lane_shared: bool) {
        let text = match self.source {
            Source::Change(index) => subject.lang.change(&subject.scenario.changes[index]),
            Source::Fault { incident, .. } => {
                let fault = &subject.plan.faults[incident.fault];
                self.victims(subject, fault, is_lane_shared) + &subject.lang.incident(&incident, subject.plan)
            }
        };
        let room = (subject.viewport.plot().width() * 0.7).min(320.0);
        self.label = subject.typeface.fit(Font::BAR, &text, room);
        self.label_width = subject.typeface.width(Font::BAR, &self.label);
    }

    /// The start of a label, such as `r1, r2: `, where the lane does not say whom the fault hits.
    fn victims(&self, subject: &Subject, fault: &PlannedFault, is_lane_shared: bool) -> String {
        let lane_says_it = !is_lane_shared && self.party != Party::Detector;
        let parties = match self.party {
            _ if lane_says_it => Vec::new(),
            party if fault.on.len() <= 1 => vec![party],
            Party::Process(_) => Vec::new(),
            _ => fault.on.iter().copied().filter(|party| party.as_node().is_some()).collect(),
        };
        if parties.is_empty() {
            return String::new();
        }
        let names: Vec<String> = parties.into_iter().map(|party| subject.plan.party_name(party)).collect();
        subject.typeface.fit_name(Font::BAR, &names.join(", "), 100.0) + ": "
    }
}

/// Every visible fault and change, once for each party that it hits.
pub(in crate::draw) fn blocks(subject: &Subject) -> Vec<Block> {
    let mut blocks = fault_blocks(subject);
    blocks.extend(change_blocks(subject));
    blocks.retain(|block| subject.viewport.shows(block.extent.from, block.extent.to));
    blocks
}

fn fault_blocks(subject: &Subject) -> Vec<Block> {
    let Subject { plan, history, .. } = *subject;
    let mut began = index_vec::index_vec![false; plan.faults.len()];
    for incident in &history.incidents {
        began[incident.fault] = true;
    }
    let never_began =
        plan.faults.indices().filter(|&id| !began[id]).map(|id| as_planned(id, &plan.faults[id]));
    let mut blocks = Vec::new();
    for incident in history.incidents.iter().copied().chain(never_began) {
        let fault = &plan.faults[incident.fault];
        let mut extent = TimeRange { from: incident.from, to: incident.to };
        // A fault that outlasts the run keeps its length, so that it can be moved back whole.
        if let Some(lasts) = fault.lasts.filter(|_| incident.to == history.end) {
            extent.to = extent.to.max(extent.from + lasts.low);
        }
        let source = Source::Fault { incident, began: began[incident.fault] };
        let parties = if incident.on.is_some() { incident.on.as_slice() } else { &fault.on };
        blocks.extend(parties.iter().map(|&party| Block::new(source, party, extent)));
    }
    blocks
}

/// Where a fault that never began would have been.
fn as_planned(id: FaultId, fault: &PlannedFault) -> Incident {
    let from = if let Onset::At(at) = fault.onset { at.low } else { 0 };
    Incident {
        fault: id,
        kind: fault.kind,
        on: fault.on.is_empty().then_some(Party::Node(NodeId::FIRST)),
        from,
        to: from + fault.lasts.map_or(0, |lasts| lasts.low),
    }
}

/// A change is as long as the lease that it sets.
fn change_blocks(subject: &Subject) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (index, change) in subject.scenario.changes.iter().enumerate() {
        let from = change.at.unwrap_or_default().span.low;
        let lease = change.lock.lease.and_then(|lease| lease.0).unwrap_or(0);
        let extent = TimeRange { from, to: from + lease };
        for (id, process) in subject.plan.processes.iter_enumerated() {
            if process.is_reached_by(change, subject.scenario) {
                blocks.push(Block::new(Source::Change(index), Party::Process(id), extent));
            }
        }
    }
    blocks
}
