//! Faults and changes, on a track of their own so that they never hide the bar they act on.

use super::canvas::{Canvas, bars_at};
use super::lanes::{Content, Lane, NODE_ROW};
use super::shape::Path;
use super::*;
use crate::analysis::Incident;
use crate::plan::Onset;
use crate::trace::{NodeId, Party};

const ROW: f32 = 30.0;
const BLOCK: f32 = 24.0;
const MOST_ROWS: usize = 4;
/// Past this many on one track, only the longest few get labels. The rest are a crowd, on a row of ticks.
const MOST_LABELLED: usize = 8;
const LABELLED_IN_CROWD: usize = 3;
const CROWD_ROW: f32 = 18.0;
const MOST_CROWD_TARGETS: usize = 40;
const GRIP: f32 = 9.0;

pub(super) struct Block {
    item: Item,
    party: Party,
    from: Micros,
    to: Micros,
    /// `None` for a change.
    incident: Option<Incident>,
    happened: bool,
    label: String,
    label_width: f32,
    /// `None` in the crowd.
    row: Option<usize>,
}

impl Block {
    /// Whether it has a length that can be changed.
    fn lasts(&self) -> bool {
        self.incident.map_or(self.to > self.from, |incident| incident.kind.own_keys().contains(&"for"))
    }

    fn is_wide(&self, viewport: &Viewport) -> bool {
        self.to - self.from >= viewport.span_of(3.0)
    }

    fn family(&self) -> Family {
        self.incident.map_or(Family::Setting, |incident| Family::of(incident.kind))
    }

    fn bar(&self, viewport: &Viewport, y: f32) -> Rect {
        let (left, right) = viewport.pixels(self.from, self.to).unwrap_or_default();
        let width = if self.lasts() { (right - left).max(6.0) } else { self.label_width + 16.0 };
        Rect::new(left.min(viewport.right - width).max(viewport.left), y, width, BLOCK)
    }

    /// Where the label starts, if the bar is too short for it.
    fn outside_label_x(&self, bar: Rect, viewport: &Viewport) -> Option<f32> {
        let width = self.label_width;
        let after = Some(bar.right() + 7.0).filter(|x| x + width <= viewport.right);
        (self.lasts() && width + 2.0 * GRIP + 8.0 > bar.width).then(|| after.unwrap_or(bar.x - 7.0 - width))
    }
}

/// Every visible fault and change, with the party whose lane it belongs on.
pub(super) fn blocks(subject: &Subject) -> Vec<(Party, Block)> {
    let (plan, history) = (&subject.run.plan, &subject.run.findings.history);
    let mut happened = index_vec::index_vec![false; plan.faults.len()];
    history.incidents.iter().for_each(|incident| happened[incident.fault] = true);
    let never_began =
        plan.faults.iter_enumerated().filter(|(index, _)| !happened[*index]).map(|(index, fault)| {
            let from = if let Onset::At(at) = fault.onset { at.low } else { 0 };
            let on = fault.on.is_empty().then_some(Party::Node(NodeId::FIRST));
            Incident {
                fault: index,
                kind: fault.kind,
                on,
                from,
                to: from + fault.lasts.map_or(0, |lasts| lasts.low),
            }
        });
    let mut blocks = Vec::new();
    let mut add = |item, party, (from, to), incident: Option<Incident>| {
        if subject.viewport.pixels(from, to).is_some() {
            let happened = incident.is_none_or(|incident| happened[incident.fault]);
            blocks.push((
                party,
                Block {
                    item,
                    party,
                    from,
                    to,
                    incident,
                    happened,
                    label: String::new(),
                    label_width: 0.0,
                    row: None,
                },
            ));
        }
    };
    for incident in history.incidents.iter().copied().chain(never_began) {
        let fault = &plan.faults[incident.fault];
        // A fault that outlasts the run keeps its length, so that it can be moved back whole.
        let length = fault.lasts.filter(|_| incident.to == history.end).map(|lasts| lasts.low).unwrap_or(0);
        for &party in if incident.on.is_some() { incident.on.as_slice() } else { &fault.on } {
            add(
                Item::Fault(incident.fault.index()),
                party,
                (incident.from, incident.to.max(incident.from + length)),
                Some(incident),
            );
        }
    }
    for (index, change) in subject.scenario.changes.iter().enumerate() {
        let at = change.at.unwrap_or_default().span.low;
        let lease = change.lock.lease.and_then(|lease| lease.0).unwrap_or(0);
        for process in plan
            .processes
            .indices()
            .filter(|&process| change.reaches(&plan.processes[process], subject.scenario))
        {
            add(Item::Change(index), Party::Process(process), (at, at + lease), None);
        }
    }
    blocks
}

fn label_of(subject: &Subject, block: &Block, is_shared: bool) -> String {
    let plan = &subject.run.plan;
    match (block.incident, block.item) {
        (Some(incident), _) => {
            let on = &plan.faults[incident.fault].on;
            let parties = match block.party.as_process() {
                _ if !is_shared && block.party != Party::Detector => Vec::new(),
                _ if on.len() <= 1 => vec![block.party],
                Some(_) => Vec::new(),
                None => on.iter().copied().filter(|party| party.as_node().is_some()).collect(),
            };
            let names: Vec<String> = parties.into_iter().map(|party| plan.party_name(party)).collect();
            let colon = if names.is_empty() { "" } else { ": " };
            subject.typeface.fit_name(Font::BAR, &names.join(", "), 100.0)
                + colon
                + &subject.lang.incident(&incident, plan)
        }
        (None, Item::Change(index)) => subject.lang.change(&subject.scenario.changes[index]),
        _ => String::new(),
    }
}

/// Labels the lane's blocks and gives each a row, if there is one. Returns the track's height.
pub(super) fn pack(subject: &Subject, lane: &mut Lane) -> f32 {
    let (viewport, is_shared) = (&subject.viewport, lane.is_shared(subject));
    let mut blocks = std::mem::take(&mut lane.blocks);
    // One fault on several of the lane's parties is drawn once.
    blocks.dedup_by(|next, block| (next.item, next.from) == (block.item, block.from));
    let is_crowded = blocks.len() > MOST_LABELLED;
    if is_crowded {
        // What has no length, such as an eviction, is rare and matters.
        blocks.sort_by_key(|block| if block.lasts() { block.from - block.to } else { Micros::MIN });
    }
    let mut rows: Vec<Vec<Rect>> = Vec::new();
    for (place, block) in blocks.iter_mut().enumerate() {
        let is_selected = subject.options.selected == Some(block.item);
        let is_notable = place < LABELLED_IN_CROWD && (!block.lasts() || block.is_wide(viewport));
        if is_selected || place < MOST_CROWD_TARGETS {
            let room = ((viewport.right - viewport.left) * 0.7).min(320.0);
            block.label = subject.typeface.fit(Font::BAR, &label_of(subject, block, is_shared), room);
            block.label_width = subject.typeface.width(Font::BAR, &block.label);
        }
        if is_crowded && !is_selected && !is_notable {
            continue;
        }
        let bar = block.bar(viewport, 0.0);
        let label_x = block.outside_label_x(bar, viewport).unwrap_or(bar.x);
        let extent =
            Rect::between((bar.x.min(label_x), bar.right().max(label_x + block.label_width) + 2.0), 0.0, 1.0);
        let free = rows.iter().position(|row| !row.iter().any(|other| other.overlaps(&extent)));
        block.row = free.or((rows.len() < MOST_ROWS + usize::from(is_selected)).then_some(rows.len()));
        if let Some(row) = block.row {
            rows.resize(rows.len().max(row + 1), Vec::new());
            rows[row].push(extent);
        }
    }
    let has_crowd = blocks.iter().any(|block| block.row.is_none());
    lane.blocks = blocks;
    rows.len() as f32 * ROW + if has_crowd { CROWD_ROW } else { 0.0 }
}

/// Blocks narrower than a pixel are low, so that many brief pauses do not look like a long one.
fn draw_crowd(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (viewport, floor) = (&subject.viewport, lane.y - 5.0);
    let crowd = || lane.blocks.iter().filter(|block| block.row.is_none());
    for family in [Family::Halt, Family::Death, Family::Server, Family::Network, Family::Setting] {
        for (is_brief, height) in [(true, 5.0), (false, CROWD_ROW - 5.0)] {
            let spans = crowd().filter(|block| {
                block.family() == family
                    && is_brief == (block.lasts() && block.to - block.from < viewport.span_of(1.0))
            });
            let ticks =
                bars_at(&viewport.runs(spans.map(|block| (block.from, block.to))), floor - height, height);
            canvas.bars(&ticks, 2.0, |shape| shape.tint(subject.palette.family(family), 0.7));
        }
    }
    for block in crowd().filter(|block| !block.label.is_empty()) {
        let (left, right) = viewport.pixels(block.from, block.to).unwrap_or_default();
        let handle = Handle::Drag { item: block.item, grip: Grip::Body, from: block.from, to: block.to };
        let rect = Rect::between((left - 3.0, right + 3.0), lane.y - CROWD_ROW, CROWD_ROW - 3.0);
        canvas.target(rect, handle, Some(block.label.clone()));
    }
}

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (viewport, palette) = (&subject.viewport, subject.palette);
    draw_crowd(subject, lane, canvas);
    for (block, row) in lane.blocks.iter().filter_map(|block| Some((block, block.row?))) {
        let (bar, colour) =
            (block.bar(viewport, lane.track_y + row as f32 * ROW), palette.family(block.family()));
        let danger = if subject.options.selected == Some(block.item) { subject.options.danger } else { &[] };
        let strip = bars_at(&viewport.runs(danger.iter().copied()), bar.y - 3.0, BLOCK + 6.0);
        let rims: Vec<Rect> = strip.iter().map(|&bar| Rect { height: 2.0, ..bar }).collect();
        canvas.bars(&strip, 2.0, |shape| shape.tint(palette.harm, 0.16));
        canvas.bars(&rims, 0.0, |shape| shape.fill(palette.harm));
        draw_block(subject, block, bar, colour, canvas);
        canvas.reserve(bar);
        let caption = subject.lang.of(crate::text::timeline::DANGEROUS_STARTS);
        _ = strip.iter().any(|part| {
            part.width > subject.typeface.width(Font::SMALL, caption) + 12.0
                && canvas.label(part.x + 6.0, bar.middle(), caption, Font::SMALL, palette.harm)
        });
        if !block.lasts() {
            let foot = match (&lane.content, block.party.as_node()) {
                (Content::Nodes, Some(node)) => lane.row_y(node) + NODE_ROW / 2.0,
                _ => lane.y + 28.0,
            };
            let x = viewport.x(block.from);
            canvas.lines.push(Shape::path(Path::line((x, bar.middle()), (x, foot))).stroke(colour, 1.5));
        }
    }
}

fn draw_block(subject: &Subject, block: &Block, bar: Rect, colour: Colour, canvas: &mut Canvas) {
    let (viewport, is_selected) = (&subject.viewport, subject.options.selected == Some(block.item));
    let outline = Shape::rect(bar, 5.0)
        .tint(subject.palette.family_fill(block.family()), if is_selected { 0.2 } else { 0.13 })
        .stroke(colour, if is_selected { 2.0 } else { 1.2 });
    canvas.shapes.extend([
        Shape::rect(bar, 5.0).fill(subject.palette.surface),
        if block.happened { outline } else { outline.dashed() },
    ]);
    match block.outside_label_x(bar, viewport) {
        Some(x) => {
            canvas.label(x, bar.middle(), &block.label, Font::BAR, colour)
                || canvas.label_inside(
                    bar,
                    &[&subject.typeface.fit(Font::BAR, &block.label, bar.width - 2.0 * GRIP)],
                    colour,
                    true,
                )
        }
        None => canvas.label_inside(bar, &[&block.label], colour, true),
    };
    let handle = |grip| Handle::Drag { item: block.item, grip, from: block.from, to: block.to };
    canvas.target(bar, handle(Grip::Body), Some(block.label.clone()));
    if !block.lasts() || !subject.options.editable {
        return;
    }
    // A short bar keeps its body for moving, and is resized from just past its end.
    let is_roomy = bar.width >= 4.0 * GRIP;
    let mut ridges = Path::default();
    for (grip, time, x) in [(Grip::Start, block.from, bar.x), (Grip::End, block.to, bar.right() - GRIP)] {
        if viewport.view.contains(time) && is_roomy {
            canvas.target(
                Rect::new(x - if grip == Grip::Start { 3.0 } else { 0.0 }, bar.y, GRIP + 3.0, BLOCK),
                handle(grip),
                None,
            );
            [3.3, 5.7]
                .into_iter()
                .for_each(|dx| ridges.add(&[(x + dx, bar.y + 7.0), (x + dx, bar.bottom() - 7.0)]));
        } else if viewport.view.contains(time) && grip == Grip::End {
            canvas.target(Rect::new(bar.right() + 1.0, bar.y, GRIP, BLOCK), handle(grip), None);
        }
    }
    canvas.shapes.push(Shape::path(ridges).stroke(colour, 1.0));
}
