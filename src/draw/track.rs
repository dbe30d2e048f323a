//! Faults and changes, on a track of their own so that they never hide the bar they act on.

use super::canvas::Canvas;
use super::lanes::Lane;
use super::shape::Path;
use super::*;
use crate::analysis::Incident;
use crate::scenario::{Onset, Party};

const ROW: f32 = 30.0;
const BLOCK: f32 = 24.0;
const MOST_ROWS: usize = 3;
/// Past this many on one track, blocks are drawn merged and without labels.
const MOST_BLOCKS: usize = 40;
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
    row: usize,
}

impl Block {
    /// Whether it has a length that can be changed.
    fn lasts(&self) -> bool {
        self.incident.map_or(self.to > self.from, |incident| incident.kind.own_keys().contains(&"for"))
    }

    fn family(&self) -> Family {
        self.incident.map_or(Family::Setting, |incident| Family::of(incident.kind))
    }

    fn bar(&self, viewport: &Viewport, y: f32) -> Rect {
        let (left, right) = viewport.pixels(self.from, self.to).unwrap_or_default();
        let width = if self.lasts() { (right - left).max(6.0) } else { Font::BAR.width(&self.label) + 16.0 };
        Rect::new(left.min(viewport.right - width).max(viewport.left), y, width, BLOCK)
    }

    /// Where the label starts, if the bar is too short for it.
    fn outside_label_x(&self, bar: Rect, viewport: &Viewport) -> Option<f32> {
        let width = Font::BAR.width(&self.label);
        let after = Some(bar.right() + 7.0).filter(|x| x + width <= viewport.right);
        (self.lasts() && width + 2.0 * GRIP + 8.0 > bar.width).then(|| after.unwrap_or(bar.x - 7.0 - width))
    }
}

/// Every visible fault and change, with the party whose lane it belongs on.
pub(super) fn blocks(subject: &Subject) -> Vec<(Party, Block)> {
    let (plan, history) = (&subject.run.plan, &subject.run.findings.history);
    let mut happened = vec![false; plan.faults.len()];
    history.incidents.iter().for_each(|incident| happened[incident.fault] = true);
    let never_began =
        plan.faults.iter().enumerate().filter(|(index, _)| !happened[*index]).map(|(index, fault)| {
            let from = if let Onset::At(at) = fault.onset { at.low } else { 0 };
            let on = fault.on.is_empty().then_some(Party::node(0));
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
                Block { item, party, from, to, incident, happened, label: String::new(), row: 0 },
            ));
        }
    };
    for incident in history.incidents.iter().copied().chain(never_began) {
        let fault = &plan.faults[incident.fault];
        // A fault that outlasts the run keeps its length, so that it can be moved back whole.
        let length = fault.lasts.filter(|_| incident.to == history.end).map(|lasts| lasts.low).unwrap_or(0);
        for &party in if incident.on.is_some() { incident.on.as_slice() } else { &fault.on } {
            add(
                Item::Fault(incident.fault),
                party,
                (incident.from, incident.to.max(incident.from + length)),
                Some(incident),
            );
        }
    }
    for (index, change) in subject.scenario.changes.iter().enumerate() {
        let at = change.at.unwrap_or_default().span.low;
        let lease = change.lock.lease.and_then(|lease| lease.0).unwrap_or(0);
        for process in (0..plan.processes.len())
            .filter(|&process| change.reaches(&plan.processes[process], subject.scenario))
        {
            add(Item::Change(index), Party::process(process), (at, at + lease), None);
        }
    }
    blocks
}

/// Labels the lane's blocks and gives each a row. Returns the track's height.
pub(super) fn pack(subject: &Subject, lane: &mut Lane) -> f32 {
    let (viewport, plan, is_shared) = (&subject.viewport, &subject.run.plan, lane.is_shared(subject));
    let mut blocks = std::mem::take(&mut lane.blocks);
    // One fault on several of the lane's parties is drawn once.
    blocks.dedup_by(|next, block| (next.item, next.from) == (block.item, block.from));
    let mut rows: Vec<Vec<Rect>> = Vec::new();
    let is_crowded = blocks.len() > MOST_BLOCKS;
    for block in blocks.iter_mut().filter(|block| !is_crowded || subject.options.selected == Some(block.item))
    {
        let label = match (block.incident, block.item) {
            (Some(incident), _) => {
                let is_alone = plan.faults[incident.fault].on.len() <= 1;
                let names_party = (is_shared && is_alone) || block.party == Party::SENTINEL;
                let prefix =
                    if names_party { format!("{}: ", plan.party_name(block.party)) } else { String::new() };
                prefix + &subject.lang.incident(&incident, plan)
            }
            (None, Item::Change(index)) => subject.lang.change(&subject.scenario.changes[index]),
            _ => String::new(),
        };
        block.label = Font::BAR.fit(&label, ((viewport.right - viewport.left) * 0.7).min(320.0));
        let bar = block.bar(viewport, 0.0);
        let label_x = block.outside_label_x(bar, viewport).unwrap_or(bar.x);
        let extent = Rect::between(
            (bar.x.min(label_x), bar.right().max(label_x + Font::BAR.width(&block.label)) + 2.0),
            0.0,
            1.0,
        );
        let free = rows.iter().position(|row| !row.iter().any(|other| other.overlaps(&extent)));
        block.row = free.unwrap_or(rows.len().min(MOST_ROWS - 1));
        rows.resize(rows.len().max(block.row + 1), Vec::new());
        rows[block.row].push(extent);
    }
    lane.blocks = blocks;
    rows.len().max(is_crowded.into()) as f32 * ROW
}

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (viewport, palette) = (&subject.viewport, subject.palette);
    let colour = |block: &Block| palette.family(block.family());
    let (labelled, crowd): (Vec<&Block>, Vec<&Block>) =
        lane.blocks.iter().partition(|block| !block.label.is_empty());
    if let Some(first) = crowd.first() {
        let runs = viewport.runs(crowd.iter().map(|block| (block.from, block.to)));
        canvas.bars(&super::canvas::bars_at(&runs, lane.track_y, BLOCK), 2.0, |shape| {
            shape.tint(colour(first), 0.6)
        });
        for block in
            crowd.iter().filter(|block| block.to - block.from >= viewport.span_of(6.0)).take(MOST_BLOCKS)
        {
            let handle = Handle::Drag { item: block.item, grip: Grip::Body, from: block.from, to: block.to };
            canvas.target(block.bar(viewport, lane.track_y), handle, None);
        }
    }
    for block in labelled {
        let bar = block.bar(viewport, lane.track_y + block.row as f32 * ROW);
        if subject.options.selected == Some(block.item) {
            let strip = super::canvas::bars_at(
                &viewport.runs(subject.options.danger.iter().copied()),
                bar.y - 3.0,
                BLOCK + 6.0,
            );
            canvas.bars(&strip, 2.0, |shape| shape.tint(palette.harm, 0.16));
            canvas.bars(
                &strip.iter().map(|&bar| Rect { height: 2.0, ..bar }).collect::<Vec<_>>(),
                0.0,
                |shape| shape.fill(palette.harm),
            );
        }
        draw_block(subject, block, bar, colour(block), canvas);
        if !block.lasts() {
            let x = viewport.x(block.from);
            canvas.lines.push(
                Shape::path(Path::line((x, bar.middle()), (x, lane.y + 28.0))).stroke(colour(block), 1.5),
            );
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
        Some(x) => canvas.label(x, bar.middle(), &block.label, Font::BAR, colour),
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
