//! A thread's transactions, each a bar from its `begin` until the database ends it.

use crate::analysis::transactions;
use crate::draw::canvas::{Canvas, Side};
use crate::draw::geometry::point;
use crate::draw::glyph::Glyph;
use crate::draw::shape::Align;
use crate::draw::{Font, Subject};
use crate::scenario::Micros;
use crate::text::timeline as words;
use crate::trace::{JobEvent, ThreadId};

pub(super) const ROW: f32 = 20.0;
pub(super) const MOST_THREADS: usize = 24;
const BAR: f32 = 16.0;
const MOST_LABELLED: usize = 6;

/// The waits for the row's lock. Each ends with whatever the database next does for the thread.
fn waits(subject: &Subject, thread: ThreadId) -> Vec<(Micros, Micros)> {
    let events = &subject.history.threads[thread].events;
    let begins =
        events.iter().enumerate().filter(|(_, (_, event))| matches!(event, JobEvent::WaitsForRow(_)));
    begins
        .map(|(index, &(at, _))| (at, events.get(index + 1).map_or(subject.history.end, |next| next.0)))
        .collect()
}

pub(super) fn draw(subject: &Subject, thread: ThreadId, y: f32, canvas: &mut Canvas) {
    let Subject { viewport, lang, palette, .. } = *subject;
    let colour = subject.colour_of(subject.plan.first_hold(thread));
    let mut all = transactions(subject.history, thread);
    all.retain(|it| viewport.shows(it.from, it.to));
    let bars = viewport.bars(all.iter().map(|it| (it.from, it.to)), y, BAR);
    let waits = viewport.bars(waits(subject, thread), y, BAR);
    canvas.bars(&bars, 3.0, |shape| shape.tint(colour, 0.14).stroke(colour, 1.0));
    canvas.hatched(&waits, colour);

    for ended in all.iter().filter(|it| it.to <= viewport.last()).take(MOST_LABELLED) {
        let Some(committed) = ended.committed else { continue };
        let (glyph, text) =
            if committed { (Glyph::Dot, words::COMMITTED) } else { (Glyph::Cross, words::ROLLED_BACK) };
        let end = point(viewport.x(ended.to), y + BAR / 2.0);
        if canvas.mark(end, glyph, colour) {
            canvas.label_beside(
                end,
                &[Side::Right, Side::Left],
                lang.of(text),
                Font::SMALL.pen(palette.muted),
            );
        }
    }
    for &wait in waits.iter().take(MOST_LABELLED) {
        canvas.label_inside(wait, &[lang.of(words::WAITS_FOR_ROW)], palette.ink, Align::Left);
    }
    let name =
        format!("{} · {}", subject.short_name(subject.plan.first_hold(thread)), lang.of(words::TRANSACTION));
    for &bar in bars.iter().take(MOST_LABELLED) {
        canvas.label_inside(bar, &[&name, lang.of(words::TRANSACTION)], palette.ink, Align::Left);
    }
}
