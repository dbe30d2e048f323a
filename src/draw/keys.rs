//! Every key against time: where it was lost, and where it was held twice.

use super::canvas::{Canvas, Side};
use super::geometry::point;
use super::lanes::Lane;
use super::path::Path;
use super::{FaultFamily, Font, Shape, Subject};
use crate::analysis::WindowKind;
use crate::scenario::Micros;

pub(super) const HEIGHT: f32 = 52.0;

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let Subject { palette, viewport, .. } = *subject;
    canvas.shapes.push(Shape::rect(viewport.plot().bar(lane.y, HEIGHT), 2.0).tint(palette.muted, 0.06));
    let lost = strips(subject, WindowKind::Stale, lane.y);
    canvas.shapes.push(Shape::path(lost).tint(palette.family_fill(FaultFamily::Halt), 0.45));
    canvas.shapes.push(Shape::path(strips(subject, WindowKind::DoubleHold, lane.y)).fill(palette.harm));
    label_double_holds(subject, lane, canvas);
}

/// With more keys than pixels, neighbours share a row.
fn strips(subject: &Subject, kind: WindowKind, top: f32) -> Path {
    let keys = subject.plan.lock_keys;
    let mut rows: Vec<Vec<(Micros, Micros)>> = vec![Vec::new(); keys.min(HEIGHT as usize)];
    let count = rows.len();
    for window in subject.findings.windows.iter().filter(|window| window.kind == kind) {
        rows[window.key.index() * count / keys].push((window.from, window.to));
    }
    let height = HEIGHT / count as f32;
    let mut path = Path::default();
    for (index, row) in rows.into_iter().enumerate() {
        for bar in subject.viewport.bars(row, top + index as f32 * height, height) {
            path.add_rect(bar);
        }
    }
    path
}

fn label_double_holds(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let mut is_held_twice = vec![false; subject.plan.lock_keys];
    let (mut left, mut right) = (f32::MAX, f32::MIN);
    for window in subject.findings.windows.iter().filter(|window| window.kind == WindowKind::DoubleHold) {
        let Some(columns) = subject.viewport.columns(window.from, window.to) else { continue };
        is_held_twice[window.key.index()] = true;
        left = left.min(columns.left);
        right = right.max(columns.right);
    }
    let count = is_held_twice.iter().filter(|&&is_held_twice| is_held_twice).count();
    let text = subject.lang.keys_held_twice(count);
    let (pen, y) = (Font::SMALL_BOLD.pen(subject.palette.harm), lane.y + HEIGHT / 2.0);
    if count > 0 && !canvas.label_beside(point(right, y), &[Side::Right], &text, pen) {
        canvas.label_beside(point(left, y), &[Side::Left], &text, pen);
    }
}
