//! One node's lane: the key's TTL as a sawtooth in its owner's colour.

use super::tenure::{Gauge, Tenure, visible_tenures};
use super::{MOST_LABELLED, draw_node_state, draw_orphans};
use crate::analysis::KeyChange;
use crate::client::Backend;
use crate::draw::canvas::{Canvas, PADDING, Side};
use crate::draw::geometry::{Point, point};
use crate::draw::lanes::Lane;
use crate::draw::path::Path;
use crate::draw::shape::Align;
use crate::draw::{Colour, Font, Rect, Shape, Subject, Viewport};
use crate::redis::Atom;
use crate::scenario::{MS, Micros};
use crate::trace::{ChangedBy, NodeId};

/// With no node, shows whichever one leads at each time.
pub(in crate::draw) fn draw_sawtooth(
    subject: &Subject,
    lane: &Lane,
    node: Option<NodeId>,
    canvas: &mut Canvas,
) {
    let changes = match node {
        Some(node) => subject.history.key_changes(subject.key, node),
        None => &leaders_changes(subject),
    };
    let floor = lane.area.bottom() - 17.0;
    let longest_ttl = changes.iter().filter_map(ttl_after).max().unwrap_or(1);
    let permits = subject.plan.semaphores.iter().find(|&&(key, _)| key == subject.key);
    let free = changes
        .iter()
        .filter_map(|it| if let Some(Atom::Int(free)) = it.owner() { Some(free) } else { None });
    let most_free = permits.map(|&(_, permits)| free.fold(permits.into(), i64::max));
    let gauge = Gauge { floor, height: floor - lane.y - 12.0, longest_ttl, most_free };
    let tenures = visible_tenures(subject, changes, node);

    draw_teeth(&tenures, &gauge, &subject.viewport, canvas);
    if let Some(node) = node {
        draw_node_state(
            subject,
            node,
            Rect { y: gauge.top(), height: gauge.height + 1.0, ..lane.area },
            canvas,
        );
    }
    if tenures.len() > MOST_LABELLED {
        return;
    }
    // Backwards, because a label goes to the right of its mark, where it could take the next one's place.
    for (index, tenure) in tenures.iter().enumerate().rev() {
        if tenure.is_served(subject, node) {
            let sides = ending_sides(tenure, tenures.get(index + 1), &subject.viewport);
            tenure.draw_ending(subject, floor, sides, canvas);
        }
    }
    for tenure in tenures.iter().filter(|tenure| tenure.is_served(subject, node)) {
        tenure.draw_lease_grip(subject, &gauge, canvas);
    }
    draw_orphans(subject, node, floor, canvas);
    let is_first_lane = node.is_none_or(|node| node == NodeId::FIRST);
    for (index, tenure) in tenures.iter().enumerate() {
        label_owner(subject, tenure, floor, canvas);
        if permits.is_none() {
            label_ttl(subject, tenure, &gauge, is_first_lane && index == 0, canvas);
        }
    }
}

fn ttl_after(change: &KeyChange) -> Option<Micros> {
    Some(change.lock?.expires? - change.at)
}

/// The changes on whichever node was the primary at the time.
fn leaders_changes(subject: &Subject) -> Vec<KeyChange> {
    let history = subject.history;
    let mut changes: Vec<KeyChange> = Vec::new();
    for node in subject.plan.servers.node_ids().iter() {
        let on_node = history.key_changes(subject.key, node).iter();
        changes.extend(on_node.filter(|change| history.primary_at(change.at) == node));
    }
    changes.sort_by_cached_key(|change| change.at);
    changes
}

/// One path for each colour.
fn draw_teeth(tenures: &[Tenure], gauge: &Gauge, viewport: &Viewport, canvas: &mut Canvas) {
    let mut paths: Vec<(Colour, Path)> = Vec::new();
    for tenure in tenures {
        let corners = outline(tenure, gauge, viewport);
        match paths.iter_mut().find(|(colour, _)| *colour == tenure.colour) {
            Some((_, path)) => path.add_polygon(&corners),
            None => paths.push((tenure.colour, Path::polygon(&corners))),
        }
    }
    let line_width = if tenures.len() > 100 { 0.4 } else { 1.5 };
    for (colour, path) in paths {
        canvas.shapes.push(Shape::path(path).tint(colour, 0.2).stroke(colour, line_width));
    }
}

fn outline(tenure: &Tenure, gauge: &Gauge, viewport: &Viewport) -> Vec<Point> {
    let from = tenure.from.max(viewport.view.from);
    let to = tenure.to.min(viewport.view.to);
    let mut last = point(viewport.x(from), gauge.floor);
    let mut corners = vec![last];
    let ends = tenure.changes.iter().skip(1).map(|change| change.at).chain([tenure.to]);
    for (change, end) in tenure.changes.iter().zip(ends) {
        if end < from || change.at > to {
            continue;
        }
        let on_slope = |time| point(viewport.x(time), gauge.y(change.lock, time));
        let peak = on_slope(change.at.max(from));
        let trough = on_slope(end.min(to));
        // Teeth finer than a pixel cannot be seen.
        if corners.len() == 1 || trough.x - last.x >= 1.0 {
            corners.extend([peak, trough]);
            last = trough;
        }
    }
    corners.push(point(viewport.x(to), last.y));
    corners.push(point(viewport.x(to), gauge.floor));
    corners
}

fn ending_sides(tenure: &Tenure, next: Option<&Tenure>, viewport: &Viewport) -> &'static [Side] {
    let is_followed = next.is_some_and(|next| next.from - tenure.to < viewport.span_of(70.0));
    match tenure.ended_by {
        _ if is_followed => &[Side::Under],
        Some(ChangedBy::Expiry) => &[Side::Above, Side::Under],
        _ => &[Side::Right, Side::Under],
    }
}

fn label_owner(subject: &Subject, tenure: &Tenure, floor: f32, canvas: &mut Canvas) {
    let Some(columns) = subject.viewport.columns(tenure.from, tenure.to) else { return };
    let Some(lock) = tenure.changes[0].lock else { return };
    let name = match tenure.hold {
        Some(hold) => subject.short_name(hold),
        None => subject.plan.names.atom_text(lock.owner),
    };
    let room = columns.bar(floor - 21.0, 20.0);
    let cut = subject.typeface.fit_name(Font::BAR, &name, (room.width - PADDING).max(36.0));
    canvas.label_inside(
        room,
        &[&subject.lang.held_by(&name, lock.owner, subject.plan), &name, &cut],
        tenure.colour,
        Align::Left,
    );
}

/// The first TTL in the picture is spelled out, and so is every missing one.
fn label_ttl(subject: &Subject, tenure: &Tenure, gauge: &Gauge, is_first: bool, canvas: &mut Canvas) {
    let Some(columns) = subject.viewport.columns(tenure.from, tenure.to) else { return };
    // Of an acquire in two steps, the second sets the TTL.
    let two_round_trips = 4 * subject.plan.latency.high;
    let settled = tenure.changes.iter().rfind(|change| change.at - tenure.from <= two_round_trips);
    let has_lease = subject.plan.servers.backend != Backend::Database;
    let text = match settled.and_then(ttl_after) {
        // A key is alive through its last millisecond, and a connection's idle time is exact.
        Some(ttl) if is_first => {
            subject.lang.term(Some((ttl - Micros::from(has_lease)) / MS * MS), subject.plan)
        }
        None if is_first || has_lease => subject.lang.term(None, subject.plan),
        _ => return,
    };
    canvas.label(point(columns.left + 4.0, gauge.top() - 9.0), &text, Font::SMALL.pen(subject.palette.muted));
}
