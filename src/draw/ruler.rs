//! The time axis, and what runs down through every lane: the grid, the double holds and the playhead.

use super::canvas::{Canvas, bars_at};
use super::shape::Path;
use super::*;
use crate::analysis::WindowKind;

const AXIS: f32 = 28.0;
/// The axis, and a row for the double holds' labels.
pub(super) const HEIGHT: f32 = AXIS + 28.0;

pub(super) fn draw(subject: &Subject, height: f32, canvas: &mut Canvas) {
    let (viewport, palette, width) = (subject.viewport, subject.palette, subject.options.width);
    canvas.target(Rect::new(viewport.left, 0.0, width - viewport.left, HEIGHT), Handle::Ruler, None);
    let end = subject.run.findings.history.end;
    if let Some(after_end) =
        viewport.pixels(end, Micros::MAX).filter(|_| subject.run.findings.measures.unfinished > 0)
    {
        canvas
            .back
            .push(Shape::rect(Rect::between(after_end, AXIS, height - AXIS), 0.0).tint(palette.muted, 0.08));
    }
    if let Some(time) = subject.options.playhead.filter(|&time| viewport.view.contains(time)) {
        let (x, text) =
            (viewport.x(time), subject.lang.instant(time, subject.run.plan.clock, viewport.precision()));
        canvas.pill(x, AXIS / 2.0, &text, palette.ink, 5.0);
        canvas.lines.push(Shape::path(Path::line((x, AXIS - 4.0), (x, height))).stroke(palette.ink, 1.2));
    }
    draw_ticks(subject, height, canvas);
    if !subject.options.concealed {
        draw_double_holds(subject, height, canvas);
    }
}

fn draw_ticks(subject: &Subject, height: f32, canvas: &mut Canvas) {
    let (viewport, clock) = (subject.viewport, subject.run.plan.clock);
    let widest = subject.lang.instant(viewport.view.to, clock, viewport.round_step(60.0));
    let step = viewport.round_step((subject.typeface.width(Font::SMALL, &widest) + 24.0).max(60.0));
    let first = viewport.view.from.max(0);
    let first = first + (-first - clock.unwrap_or(0)).rem_euclid(step);
    let mut grid = Path::default();
    for time in (0..).map(|count| first + count * step).take_while(|&time| time <= viewport.view.to) {
        let (x, text) = (viewport.x(time), subject.lang.instant(time, clock, step));
        grid.add(&[(x, AXIS), (x, height)]);
        // The first label is nudged into a narrow picture, which would otherwise have few.
        let x = x.max((subject.typeface.width(Font::SMALL, &text) / 2.0 + 4.0).min(x + 12.0));
        let label = Shape::centred_text(x, AXIS / 2.0, subject.typeface.label(Font::SMALL, &text))
            .fill(subject.palette.muted);
        let Some((_, rect)) = label.label() else { continue };
        // The gutter has room for a label that hangs over the plot's left edge.
        let x = if viewport.is_narrow() { rect.x } else { rect.x.max(viewport.left) };
        if canvas.claim(Rect::new(x - 3.0, rect.y, rect.right() - x + 6.0, rect.height)) {
            canvas.labels.push(label);
        }
    }
    canvas.back.push(Shape::path(grid).stroke(subject.palette.grid, 1.0));
}

fn draw_double_holds(subject: &Subject, height: f32, canvas: &mut Canvas) {
    let (viewport, harm) = (subject.viewport, subject.palette.harm);
    let windows = subject
        .run
        .findings
        .windows
        .iter()
        .filter(|window| window.kind == WindowKind::DoubleHold && window.key == subject.key);
    let (mut band, mut edges) = (Path::default(), Path::default());
    for bar in
        bars_at(&viewport.runs(windows.clone().map(|window| (window.from, window.to))), AXIS, height - AXIS)
    {
        band.add_rect(bar);
        for x in
            [bar.x, bar.right()].into_iter().filter(|&x| x > viewport.left + 0.5 && x < viewport.right - 0.5)
        {
            edges.add(&[(x, bar.y), (x, bar.bottom())]);
        }
    }
    if band.is_empty() {
        return;
    }
    canvas.back.extend([Shape::path(band).tint(harm, 0.1), Shape::path(edges).stroke(harm, 1.0)]);
    let mut visible: Vec<_> = windows
        .filter_map(|window| Some((window.to - window.from, viewport.pixels(window.from, window.to)?)))
        .collect();
    visible.sort_by_key(|&(length, _)| -length);
    for (length, (left, right)) in visible.into_iter().take(8) {
        canvas.pill(
            (left + right) / 2.0,
            (AXIS + HEIGHT) / 2.0,
            &subject.lang.double_hold(length),
            harm,
            10.0,
        );
    }
}
