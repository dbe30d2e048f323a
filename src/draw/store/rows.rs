//! Many nodes in one lane: a row for each, coloured by its owner.

use super::tenure::{Gauge, Tenure, visible_tenures};
use super::{MOST_LABELLED, draw_node_state, draw_orphans};
use crate::draw::canvas::{Canvas, Side};
use crate::draw::geometry::point;
use crate::draw::lanes::{Lane, NODE_ROW};
use crate::draw::shape::Align;
use crate::draw::{Font, Rect, Shape, Subject};
use crate::trace::{HoldId, NodeId, Party};

/// The end of a tenure that already has its label and its grip, on an earlier row.
struct Told {
    hold: Option<HoldId>,
    x: f32,
}

pub(in crate::draw) fn draw_rows(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let Subject { plan, viewport, .. } = *subject;
    let mut told: Vec<Told> = Vec::new();
    for node in plan.servers.node_ids().iter() {
        let row = viewport.plot().bar(lane.row_y(node), NODE_ROW - 2.0);
        let mut tenures =
            visible_tenures(subject, subject.history.key_changes(subject.key, node), Some(node));
        tenures.sort_by_cached_key(|tenure| tenure.colour);
        draw_row(subject, node, row, &tenures, canvas);
        for tenure in tenures.iter().take(MOST_LABELLED) {
            label_owner(subject, tenure, row, canvas);
            if !tenure.is_served(subject, Some(node)) {
                continue;
            }
            // What happens on several nodes at once is said once.
            let x = viewport.x(tenure.to);
            if told.iter().any(|told| told.hold == tenure.hold && (told.x - x).abs() < 8.0) {
                tenure.draw_ending(subject, row.middle(), &[], canvas);
            } else {
                tenure.draw_ending(subject, row.middle(), &[Side::Left, Side::Right], canvas);
                tenure.draw_lease_grip(subject, &Gauge::flat(row.middle()), canvas);
                told.push(Told { hold: tenure.hold, x });
            }
        }
    }
    let under_last_row = lane.row_y(NodeId::new(plan.servers.nodes)) - 2.0;
    draw_orphans(subject, None, under_last_row, canvas);
}

/// `tenures` are sorted by colour.
fn draw_row(subject: &Subject, node: NodeId, row: Rect, tenures: &[Tenure], canvas: &mut Canvas) {
    canvas.shapes.push(Shape::rect(row, 2.0).tint(subject.palette.muted, 0.06));
    label_node(subject, node, row, canvas);
    for alike in tenures.chunk_by(|a, b| a.colour == b.colour) {
        let colour = alike[0].colour;
        let bars =
            subject.viewport.bars(alike.iter().map(|tenure| (tenure.from, tenure.to)), row.y, row.height);
        canvas.bars(&bars, 2.0, |shape| shape.tint(colour, 0.3).stroke(colour, 1.0));
    }
    draw_node_state(subject, node, row, canvas);
}

/// Before the row, or at its end in a narrow picture.
fn label_node(subject: &Subject, node: NodeId, row: Rect, canvas: &mut Canvas) {
    let name = subject.plan.party_name(Party::Node(node));
    let pen = Font::SMALL.pen(subject.palette.muted);
    let ending_before = |x: f32| point(x - subject.typeface.width(pen.font, &name) - 5.0, row.middle());
    if subject.viewport.is_narrow() {
        canvas.label(ending_before(row.right()), &name, pen);
    } else {
        canvas.write(ending_before(row.x), &name, pen);
    }
}

fn label_owner(subject: &Subject, tenure: &Tenure, row: Rect, canvas: &mut Canvas) {
    let Some(hold) = tenure.hold else { return };
    let Some(columns) = subject.viewport.columns(tenure.from, tenure.to) else { return };
    let bar = columns.bar(row.y, row.height);
    canvas.label_inside(bar, &[&subject.short_name(hold)], subject.palette.ink, Align::Left);
}
