//! What the store holds: who owns the key on each node, and what happens to the nodes.

mod rows;
mod sawtooth;
mod seats;
mod tenure;

pub(super) use rows::draw_rows;
pub(super) use sawtooth::draw_sawtooth;
pub(super) use seats::Seats;

use super::canvas::{Canvas, Side};
use super::geometry::point;
use super::glyph::Glyph;
use super::lanes::NODE_ROW;
use super::shape::Align;
use super::{FaultFamily, Font, Rect, Shape, Subject};
use crate::analysis::{Window, WindowKind};
use crate::scenario::Micros;
use crate::text::timeline as words;
use crate::trace::{NodeId, Party};

/// With more tenures than this in view, they get no labels or grips.
const MOST_LABELLED: usize = 12;

/// Whether a node's key is the lock itself at a time, and not a replica's copy of it. `None` is the whole store.
fn serves_at(subject: &Subject, node: Option<NodeId>, time: Micros) -> bool {
    !subject.plan.servers.is_replicated() || node.is_none_or(|node| subject.history.primary_at(time) == node)
}

/// When the node was down, promoted or demoted. Only the top and the height of `band` count.
fn draw_node_state(subject: &Subject, node: NodeId, band: Rect, canvas: &mut Canvas) {
    let Subject { history, viewport, palette, lang, .. } = *subject;
    let outages = viewport.bars(history.outages(Party::Node(node)), band.y, band.height);
    canvas.bars(&outages, 0.0, |shape| shape.tint(palette.surface, 0.6));
    canvas.bars(&outages, 0.0, |shape| shape.tint(palette.muted, 0.16));

    let y = if band.height > NODE_ROW { band.y - 8.0 } else { band.middle() };
    let pen = Font::SMALL_BOLD.pen(palette.family(FaultFamily::Server));
    let mut mark_changes = |changes: &[(Micros, NodeId)], glyph, text| {
        for &(time, _) in changes.iter().filter(|&&(time, changed)| changed == node && time <= viewport.until)
        {
            let at = point(viewport.x(time), y);
            if canvas.mark(at, glyph, pen.colour) {
                canvas.label_beside(at, &[Side::Right, Side::Left], lang.of(text), pen);
            }
        }
    };
    let promotions = history.primaries.get(1..).unwrap_or_default();
    mark_changes(promotions, Glyph::Up, words::PROMOTED);
    mark_changes(&history.demotions, Glyph::Down, words::DEMOTED);

    for bar in outages {
        canvas.label_inside(bar, &[lang.of(words::DOWN)], palette.muted, Align::Centre);
    }
}

/// The times in which the key outlives its owner's hold, as strips under `floor`.
fn draw_orphans(subject: &Subject, node: Option<NodeId>, floor: f32, canvas: &mut Canvas) {
    let Subject { findings, palette, lang, .. } = *subject;
    let is_here = |window: &&Window| {
        window.kind == WindowKind::Orphan
            && window.key == subject.key
            && serves_at(subject, node, window.from)
    };
    let orphans = findings.windows.iter().filter(is_here);
    let visible =
        orphans.filter_map(|window| Some((window, subject.viewport.columns(window.from, window.to)?)));
    for (window, strip) in visible.take(MOST_LABELLED) {
        let end = window.to.min(subject.viewport.until);
        let is_stuck = findings.measures.stuck && end == findings.history.end;
        let pen = Font::SMALL_BOLD.pen(if is_stuck { palette.harm } else { palette.warning });
        canvas.shapes.push(Shape::rect(strip.bar(floor + 3.0, 3.0), 1.0).fill(pen.colour));
        let length = if is_stuck { "∞".into() } else { lang.length(end - window.from) };
        let text = format!("{} · {length}", lang.of(words::ORPHANED));
        let x = ((strip.left + strip.right - subject.typeface.width(pen.font, &text)) / 2.0).max(strip.left);
        if !canvas.label(point(x, floor - 11.0), &text, pen) {
            canvas.label(point(x, floor - 26.0), &text, pen);
        }
    }
}
