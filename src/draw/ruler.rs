//! The time axis, and what runs down through every lane: the grid, the double holds and the playhead.

use super::canvas::Canvas;
use super::geometry::{Rect, point};
use super::path::Path;
use super::{Font, Handle, Shape, Subject, TimeRange};
use crate::analysis::{Window, WindowKind};
use crate::scenario::Micros;
use crate::text::timeline::PLAYHEAD;

const AXIS: f32 = 28.0;
/// The axis, and a row for the double holds' labels.
pub(super) const HEIGHT: f32 = AXIS + 28.0;
const LEAST_TICK_GAP: f32 = 60.0;
/// How many double holds get a label, longest first.
const MOST_LABELLED: usize = 8;

/// `height` is that of the whole timeline.
pub(super) fn draw(subject: &Subject, height: f32, canvas: &mut Canvas) {
    let Subject { viewport, options, .. } = *subject;
    let ruler = Rect::new(viewport.left, 0.0, options.width - viewport.left, HEIGHT);
    canvas.named_hotspot(ruler, Handle::Ruler, subject.lang.of(PLAYHEAD).into());
    if subject.findings.measures.unfinished > 0
        && !options.concealed
        && !options.unfolding
        && let Some(after_end) = viewport.columns(subject.history.end, Micros::MAX)
    {
        let shade = Shape::rect(after_end.bar(AXIS, height - AXIS), 0.0);
        canvas.background.push(shade.tint(subject.palette.muted, 0.08));
    }
    if let Some(time) = options.playhead.filter(|&time| viewport.view.contains(time)) {
        draw_playhead(subject, time, height, canvas);
    }
    draw_ticks(subject, height, canvas);
    if !options.concealed {
        draw_double_holds(&subject.so_far(), height, canvas);
    }
}

fn draw_playhead(subject: &Subject, time: Micros, height: f32, canvas: &mut Canvas) {
    let Subject { viewport, palette, .. } = *subject;
    let x = viewport.x(time);
    let text = subject.lang.instant(time, subject.plan.clock, viewport.precision());
    canvas.pill(point(x, AXIS / 2.0), &text, palette.ink, 5.0);
    canvas.lines.push(Shape::line(point(x, AXIS - 4.0), point(x, height)).stroke(palette.ink, 1.2));
}

fn draw_ticks(subject: &Subject, height: f32, canvas: &mut Canvas) {
    let Subject { viewport, lang, .. } = *subject;
    let clock = subject.plan.clock;
    let widest = lang.instant(viewport.view.to, clock, viewport.round_step(LEAST_TICK_GAP));
    let gap = subject.typeface.width(Font::SMALL, &widest) + 24.0;
    let step = viewport.round_step(gap.max(LEAST_TICK_GAP));
    let since_zero = TimeRange { from: viewport.view.from.max(0), ..viewport.view };
    let mut grid = Path::default();
    for time in since_zero.ticks(step, clock) {
        let x = viewport.x(time);
        grid.add_line(point(x, AXIS), point(x, height));
        label_tick(subject, x, &lang.instant(time, clock, step), canvas);
    }
    canvas.background.push(Shape::path(grid).stroke(subject.palette.grid, 1.0));
}

fn label_tick(subject: &Subject, x: f32, text: &str, canvas: &mut Canvas) {
    let label = subject.typeface.label(Font::SMALL, text);
    // The first label is nudged into a narrow picture, which would otherwise have few.
    let centre = x.max((label.width / 2.0 + 4.0).min(x + 12.0));
    let shape = Shape::centred_text(point(centre, AXIS / 2.0), label).fill(subject.palette.muted);
    let Some((_, rect)) = shape.label() else { return };
    // The gutter has room for a label that hangs over the plot's left edge.
    let left = if subject.viewport.is_narrow() { rect.x } else { rect.x.max(subject.viewport.left) };
    if canvas.claim(Rect::new(left - 3.0, rect.y, rect.right() - left + 6.0, rect.height)) {
        canvas.labels.push(shape);
    }
}

fn draw_double_holds(subject: &Subject, height: f32, canvas: &mut Canvas) {
    let Subject { viewport, palette, .. } = *subject;
    let is_shown = |window: &&Window| {
        window.kind == WindowKind::DoubleHold
            && window.key == subject.key
            && viewport.shows(window.from, window.to)
    };
    let mut windows: Vec<&Window> = subject.findings.windows.iter().filter(is_shown).collect();
    if windows.is_empty() {
        return;
    }
    let mut bands = Path::default();
    let mut edges = Path::default();
    for band in viewport.bars(windows.iter().map(|window| (window.from, window.to)), AXIS, height - AXIS) {
        bands.add_rect(band);
        for x in [band.x, band.right()] {
            // A band that the plot cuts off has no edge there.
            if x > viewport.left + 0.5 && x < viewport.right - 0.5 {
                edges.add_line(point(x, band.y), point(x, band.bottom()));
            }
        }
    }
    canvas.background.push(Shape::path(bands).tint(palette.harm, 0.1));
    canvas.background.push(Shape::path(edges).stroke(palette.harm, 1.0));

    windows.sort_by_cached_key(|window| window.from - window.to);
    for window in windows.into_iter().take(MOST_LABELLED) {
        let Some(band) = viewport.columns(window.from, window.to) else { continue };
        let centre = point((band.left + band.right) / 2.0, (AXIS + HEIGHT) / 2.0);
        canvas.pill(
            centre,
            &subject.lang.double_hold(window.to.min(viewport.until) - window.from),
            palette.harm,
            10.0,
        );
    }
}
