//! Reads and writes at the database.

use tiny_sort::stable;

use super::canvas::{Canvas, Glyph, Side};
use super::lanes::Lane;
use super::*;
use crate::scenario::ResourceKind;
use crate::sim::ThreadEvent;
use crate::text::timeline as words;

/// In the order in which they get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    BadWrite { over: u32 },
    Refused,
    Write,
    Read { version: u32 },
}

const MOST_LABELLED: usize = 16;

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (plan, findings, viewport, palette, lang) =
        (&subject.run.plan, &subject.run.findings, &subject.viewport, subject.palette, subject.lang);
    let mut accesses = Vec::new();
    for thread in (0..plan.threads.len()).filter(|&thread| plan.threads[thread].key == subject.key) {
        for &(at, event) in
            findings.history.threads[thread].events_within(viewport.view.from, viewport.view.to)
        {
            let access = match event {
                ThreadEvent::Read { version, .. } => Access::Read { version },
                ThreadEvent::Write { accepted: false, .. } => Access::Refused,
                ThreadEvent::Write { .. } => {
                    let then = findings.bad_writes
                        [findings.bad_writes.partition_point(|write| write.at < at)..]
                        .iter();
                    let bad =
                        then.take_while(|write| write.at == at).find(|write| write.thread as usize == thread);
                    bad.map_or(Access::Write, |write| Access::BadWrite { over: write.over })
                }
                _ => continue,
            };
            accesses.push((access, (viewport.x(at), lane.y + 16.0), thread));
        }
    }
    let rank = |access| std::mem::discriminant::<Access>(&access);
    stable::sort_by_key(&mut accesses, |&(access, (x, _), _)| {
        (
            !matches!(access, Access::BadWrite { .. }),
            access != Access::Refused,
            access != Access::Write,
            x as i32,
        )
    });
    accesses.dedup_by_key(|&mut (access, (x, _), _)| (rank(access), x as i32 / 4));
    let is_sparse = accesses.len() <= MOST_LABELLED;
    accesses.retain_mut(|(access, point, thread)| {
        let glyph = match access {
            Access::Read { .. } => Glyph::Ring,
            Access::Refused => Glyph::Cross,
            _ => Glyph::Square,
        };
        // A read often comes right after a write, and would hide behind it.
        let colour = palette.thread(plan, *thread);
        let is_placed = canvas.mark(*point, glyph, colour) || {
            point.1 += 16.0;
            is_sparse && canvas.mark(*point, glyph, colour)
        };
        if is_placed && matches!(access, Access::BadWrite { .. }) {
            canvas
                .labels
                .push(Shape::rect(Rect::around(point.0, point.1, 7.5), 3.5).stroke(palette.harm, 2.0));
        }
        is_placed
    });
    for (access, point, _) in
        accesses.into_iter().filter(|(access, ..)| is_sparse || *access < Access::Write).take(MOST_LABELLED)
    {
        let (text, font, colour) = match access {
            Access::BadWrite { over } => {
                let name = subject.name(over as usize);
                (
                    if plan.resource == ResourceKind::Once {
                        lang.repeats(&name)
                    } else {
                        lang.overwrites(&name)
                    },
                    Font::SMALL_BOLD,
                    palette.harm,
                )
            }
            Access::Refused => (lang.of(words::WRITE_REFUSED).into(), Font::SMALL_BOLD, palette.ink),
            Access::Write => (lang.of(words::WRITES).into(), Font::SMALL, palette.muted),
            Access::Read { version } => (lang.reads(version), Font::SMALL, palette.muted),
        };
        let sides: &[Side] = if access < Access::Write {
            &[Side::Below, Side::Above]
        } else {
            &[Side::Right, Side::Left, Side::Above]
        };
        canvas.label_beside(point, sides, &text, font, colour);
    }
}
