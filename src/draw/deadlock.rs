//! The cycle of a deadlock: an arrow from each wait to the hold that it waits for.

use super::arrows::{client_y, head};
use super::canvas::{Canvas, Side};
use super::clients::BAR_HEIGHT;
use super::geometry::point;
use super::lanes::Lane;
use super::{Font, Shape, Subject};

const MOST_ARROWS: usize = 6;
const GAP: f32 = 26.0;

pub(super) fn draw(subject: &Subject, lanes: &[Lane], canvas: &mut Canvas) -> Option<()> {
    let Subject { findings, viewport, palette, lang, .. } = *subject;
    let since = findings.deadlocked_at()?;
    let lasting = viewport.columns(since, findings.history.end)?;
    let cycle = &findings.measures.deadlock[..findings.measures.deadlock.len().min(MOST_ARROWS)];
    // The cycle lasts to the end, so its arrows can stand clear of the labels at the start of each bar.
    let first_x = (lasting.left + lasting.right) / 2.0;
    let gap = GAP.min((lasting.right - first_x) / cycle.len() as f32);
    for (index, blocked) in cycle.iter().enumerate().filter(|(_, it)| it.waiter != it.holder) {
        let (from, to) = (client_y(blocked.waiter, lanes)?, client_y(blocked.holder, lanes)?);
        let x = first_x + gap * index as f32;
        let (tail, tip) = (point(x, from), point(x, to - (BAR_HEIGHT / 2.0).copysign(to - from)));
        canvas.lines.push(Shape::line(tail, tip).stroke(palette.harm, 2.0));
        canvas.lines.push(head(tail, tip).fill(palette.harm));
        let text = lang.waits_for(&subject.short_name(blocked.holder));
        let sides = if index == 0 { [Side::Left, Side::Right] } else { [Side::Right, Side::Left] };
        canvas.label_beside(tail, &sides, &text, Font::SMALL_BOLD.pen(palette.harm));
    }
    Some(())
}
