//! Reads and writes at the database.

use super::canvas::{Canvas, Glyph, Side};
use super::lanes::Lane;
use super::*;
use crate::scenario::ResourceKind;
use crate::text::timeline as words;
use crate::trace::{JobEvent, ThreadId};

#[derive(Clone, Copy)]
enum Access {
    BadWrite { over: ThreadId, token: u32 },
    Refused { token: u32 },
    Write { token: u32 },
    Read { version: u32 },
}

impl Access {
    /// The order in which they get room.
    fn rank(self) -> u8 {
        match self {
            Access::BadWrite { .. } => 0,
            Access::Refused { .. } => 1,
            Access::Write { .. } => 2,
            Access::Read { .. } => 3,
        }
    }

    fn is_notable(self) -> bool {
        self.rank() < 2
    }
}

const MOST_LABELLED: usize = 16;

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (plan, findings, viewport, palette, lang) =
        (&subject.run.plan, &subject.run.findings, &subject.viewport, subject.palette, subject.lang);
    let mut accesses = Vec::new();
    for thread in plan.threads.indices().filter(|&thread| plan.key_of(thread) == subject.key) {
        for &(at, event) in
            findings.history.threads[thread].events_within(viewport.view.from, viewport.view.to)
        {
            let access = match event {
                JobEvent::Read { version, .. } => Access::Read { version },
                JobEvent::Write { accepted: false, token, .. } => Access::Refused { token },
                JobEvent::Write { token, .. } => {
                    let then = findings.bad_writes
                        [findings.bad_writes.partition_point(|write| write.at < at)..]
                        .iter();
                    let bad = then.take_while(|write| write.at == at).find(|write| write.thread == thread);
                    bad.map_or(Access::Write { token }, |write| Access::BadWrite { over: write.over, token })
                }
                _ => continue,
            };
            accesses.push((access, (viewport.x(at), lane.y + 16.0), thread));
        }
    }
    let place = |&(access, (x, _), _): &(Access, (f32, f32), ThreadId)| (access.rank(), x as i32 / 4);
    accesses.sort_by_key(place);
    accesses.dedup_by_key(|access| place(access));
    let is_sparse = accesses.len() <= MOST_LABELLED;
    accesses.retain_mut(|(access, point, thread)| {
        let glyph = match access {
            Access::Read { .. } => Glyph::Ring,
            Access::Refused { .. } => Glyph::Cross,
            _ => Glyph::Square,
        };
        // A read often comes right after a write, and would hide behind it.
        let colour = palette.holder(plan, plan.threads[*thread].hold);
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
        accesses.into_iter().filter(|(access, ..)| is_sparse || access.is_notable()).take(MOST_LABELLED)
    {
        let (text, font, colour) = match access {
            Access::BadWrite { over, token } => {
                let name = subject.name(plan.threads[over].hold);
                let harm = if plan.resource == ResourceKind::Once {
                    lang.repeats(&name)
                } else {
                    lang.overwrites(&name)
                };
                (lang.with_token(&harm, token), Font::SMALL_BOLD, palette.harm)
            }
            Access::Refused { token } => {
                (lang.with_token(lang.of(words::WRITE_REFUSED), token), Font::SMALL_BOLD, palette.ink)
            }
            Access::Write { token } => {
                (lang.with_token(lang.of(words::WRITES), token), Font::SMALL, palette.muted)
            }
            Access::Read { version } => (lang.reads(version), Font::SMALL, palette.muted),
        };
        let sides: &[Side] = if access.is_notable() {
            &[Side::Below, Side::Above]
        } else {
            &[Side::Right, Side::Left, Side::Above]
        };
        canvas.label_beside(point, sides, &text, font, colour);
    }
}
