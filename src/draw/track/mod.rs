//! Faults and changes, on a track of their own so that they never hide the bar they act on.

mod block;

pub(super) use block::{Block, blocks};

use super::canvas::Canvas;
use super::geometry::{Columns, point};
use super::lanes::{Content, Lane, NODE_ROW};
use super::path::Path;
use super::shape::Align;
use super::{FaultFamily, Font, Grip, Rect, Shape, Subject};
use crate::scenario::Micros;
use crate::text::timeline as words;

const ROW_HEIGHT: f32 = 30.0;
const BLOCK_HEIGHT: f32 = 24.0;
const MOST_ROWS: usize = 4;
/// Past this many on one track, only the longest few get labels. The rest are a crowd, on a row of ticks.
const MOST_LABELLED: usize = 8;
const LABELLED_IN_CROWD: usize = 3;
const CROWD_HEIGHT: f32 = 18.0;
const MOST_GRABBABLE: usize = 40;
const GRIP: f32 = 9.0;

/// Labels the lane's blocks and gives each a row, if there is one. Returns the track's height.
pub(super) fn pack(subject: &Subject, lane: &mut Lane) -> f32 {
    let is_lane_shared = lane.is_shared(subject);
    let blocks = &mut lane.blocks;
    // One fault on several of the lane's parties is drawn once.
    blocks.dedup_by_key(|block| (block.item(), block.extent.from));
    let is_crowded = blocks.len() > MOST_LABELLED;
    if is_crowded {
        // Longest first, after what has no length, such as an eviction, which is rare and matters.
        blocks.sort_by_cached_key(|block| if block.lasts() { -block.extent.length() } else { Micros::MIN });
    }
    let mut rows: Vec<Vec<Rect>> = Vec::new();
    for (rank, block) in blocks.iter_mut().enumerate() {
        let is_selected = subject.is_selected(block.item());
        if is_selected || rank < MOST_GRABBABLE {
            block.set_label(subject, is_lane_shared);
        }
        let stands_out = rank < LABELLED_IN_CROWD && !block.is_briefer_than(3.0, &subject.viewport);
        if !is_crowded || is_selected || stands_out {
            let most_rows = MOST_ROWS + usize::from(is_selected);
            block.row = take_row(&mut rows, block.footprint(&subject.viewport), most_rows);
        }
    }
    let has_crowd = blocks.iter().any(|block| block.row.is_none());
    rows.len() as f32 * ROW_HEIGHT + if has_crowd { CROWD_HEIGHT } else { 0.0 }
}

/// The first row with room for the footprint, which may be a new one.
fn take_row(rows: &mut Vec<Vec<Rect>>, footprint: Rect, most_rows: usize) -> Option<usize> {
    let has_room = |row: &Vec<Rect>| !row.iter().any(|other| other.overlaps(&footprint));
    if rows.len() < most_rows && !rows.iter().any(has_room) {
        rows.push(Vec::new());
    }
    let row = rows.iter().position(has_room)?;
    rows[row].push(footprint);
    Some(row)
}

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    draw_crowd(subject, lane, canvas);
    for block in &lane.blocks {
        let Some(row) = block.row else { continue };
        let bar = block.bar(&subject.viewport, lane.track_y + row as f32 * ROW_HEIGHT);
        let danger = if subject.is_selected(block.item()) { subject.options.danger } else { &[] };
        let strips = subject.viewport.bars(danger.iter().copied(), bar.y - 3.0, BLOCK_HEIGHT + 6.0);
        draw_danger(subject, &strips, canvas);
        draw_block(subject, block, bar, canvas);
        canvas.reserve(bar);
        label_danger(subject, &strips, canvas);
        if !block.lasts() {
            draw_pin(subject, lane, block, bar, canvas);
        } else if subject.options.editable {
            draw_grips(subject, block, bar, canvas);
        }
    }
}

/// Blocks narrower than a pixel are low, so that many brief pauses do not look like a long one.
fn draw_crowd(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let viewport = &subject.viewport;
    let floor = lane.y - 5.0;
    let crowd = || lane.blocks.iter().filter(|block| block.row.is_none());
    for family in FaultFamily::ALL {
        for is_brief in [true, false] {
            let height = if is_brief { 5.0 } else { CROWD_HEIGHT - 5.0 };
            let stretches = crowd()
                .filter(|block| block.family() == family && block.is_briefer_than(1.0, viewport) == is_brief)
                .map(|block| (block.extent.from, block.extent.to));
            let ticks = viewport.bars(stretches, floor - height, height);
            canvas.bars(&ticks, 2.0, |shape| shape.tint(subject.palette.family(family), 0.7));
        }
    }
    for block in crowd().filter(|block| !block.label.is_empty()) {
        let tick = block.columns(viewport);
        let reach = Columns { left: tick.left - 3.0, right: tick.right + 3.0 };
        let rect = reach.bar(lane.y - CROWD_HEIGHT, CROWD_HEIGHT - 3.0);
        canvas.named_hotspot(rect, block.handle(Grip::Body), block.label.clone());
    }
}

/// The start times at which the selected fault would cause a double hold.
fn draw_danger(subject: &Subject, strips: &[Rect], canvas: &mut Canvas) {
    let rims: Vec<Rect> = strips.iter().map(|&strip| Rect { height: 2.0, ..strip }).collect();
    canvas.bars(strips, 2.0, |shape| shape.tint(subject.palette.harm, 0.16));
    canvas.bars(&rims, 0.0, |shape| shape.fill(subject.palette.harm));
}

fn label_danger(subject: &Subject, strips: &[Rect], canvas: &mut Canvas) {
    let caption = subject.lang.of(words::DANGEROUS_STARTS);
    let pen = Font::SMALL.pen(subject.palette.harm);
    for strip in strips {
        let is_wide_enough = strip.width > subject.typeface.width(pen.font, caption) + 12.0;
        if is_wide_enough && canvas.label(point(strip.x + 6.0, strip.middle()), caption, pen) {
            return;
        }
    }
}

fn draw_block(subject: &Subject, block: &Block, bar: Rect, canvas: &mut Canvas) {
    let palette = subject.palette;
    let colour = palette.family(block.family());
    let is_selected = subject.is_selected(block.item());
    let outline = Shape::rect(bar, 5.0)
        .tint(palette.family_fill(block.family()), if is_selected { 0.2 } else { 0.13 })
        .stroke(colour, if is_selected { 2.0 } else { 1.2 });
    canvas.shapes.push(Shape::rect(bar, 5.0).fill(palette.surface));
    canvas.shapes.push(if block.never_began() { outline.dashed() } else { outline });
    match block.outside_label_x(bar, &subject.viewport) {
        None => _ = canvas.label_inside(bar, &[&block.label], colour, Align::Centre),
        Some(x) => {
            if !canvas.label(point(x, bar.middle()), &block.label, Font::BAR.pen(colour)) {
                let cut = subject.typeface.fit(Font::BAR, &block.label, bar.width - 2.0 * GRIP);
                canvas.label_inside(bar, &[&cut], colour, Align::Centre);
            }
        }
    }
    canvas.named_hotspot(bar, block.handle(Grip::Body), block.label.clone());
}

/// A line from a block that has no length down to its instant on the lane.
fn draw_pin(subject: &Subject, lane: &Lane, block: &Block, bar: Rect, canvas: &mut Canvas) {
    let foot = match (&lane.content, block.party.as_node()) {
        (Content::Nodes, Some(node)) => lane.row_y(node) + NODE_ROW / 2.0,
        _ => lane.y + 28.0,
    };
    let x = subject.viewport.x(block.extent.from);
    let colour = subject.palette.family(block.family());
    canvas.lines.push(Shape::line(point(x, bar.middle()), point(x, foot)).stroke(colour, 1.5));
}

fn draw_grips(subject: &Subject, block: &Block, bar: Rect, canvas: &mut Canvas) {
    let shows_start = subject.viewport.view.contains(block.extent.from);
    let shows_end = subject.viewport.view.contains(block.extent.to);
    let mut ridges = Path::default();
    let mut add_ridges = |left: f32| {
        for x in [left + 3.3, left + 5.7] {
            ridges.add_line(point(x, bar.y + 7.0), point(x, bar.bottom() - 7.0));
        }
    };
    // A short bar keeps its body for moving, and is resized from just past its end.
    let is_roomy = bar.width >= 4.0 * GRIP;
    if shows_start && is_roomy {
        canvas.hotspot(Rect { x: bar.x - 3.0, width: GRIP + 3.0, ..bar }, block.handle(Grip::Start));
        add_ridges(bar.x);
    }
    if shows_end && is_roomy {
        canvas.hotspot(Rect { x: bar.right() - GRIP, width: GRIP + 3.0, ..bar }, block.handle(Grip::End));
        add_ridges(bar.right() - GRIP);
    } else if shows_end {
        canvas.hotspot(Rect { x: bar.right() + 1.0, width: GRIP, ..bar }, block.handle(Grip::End));
    }
    canvas.shapes.push(Shape::path(ridges).stroke(subject.palette.family(block.family()), 1.0));
}
