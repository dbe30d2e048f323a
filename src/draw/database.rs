//! Reads and writes at the database.

use super::canvas::{Canvas, Pen, Side};
use super::geometry::{Point, point};
use super::glyph::Glyph;
use super::lanes::Lane;
use super::{Font, Rect, Shape, Subject};
use crate::scenario::{Micros, ResourceKind};
use crate::text::timeline as words;
use crate::trace::{JobEvent, ThreadId};

const MOST_LABELLED: usize = 16;
const ROW_HEIGHT: f32 = 16.0;

#[derive(Clone, Copy)]
enum Access {
    BadWrite { over: ThreadId, token: u32 },
    Refused { token: u32 },
    Write { token: u32 },
    Read { version: u32 },
}

impl Access {
    fn of(subject: &Subject, thread: ThreadId, time: Micros, event: JobEvent) -> Option<Access> {
        match event {
            JobEvent::Read { version, .. } => Some(Access::Read { version }),
            JobEvent::Write { accepted: false, token, .. } => Some(Access::Refused { token }),
            JobEvent::Write { token, .. } => {
                let bad = subject.findings.bad_write(thread, time);
                Some(
                    bad.map_or(Access::Write { token }, |bad| Access::BadWrite {
                        over: bad.over.thread,
                        token,
                    }),
                )
            }
            _ => None,
        }
    }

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
        matches!(self, Access::BadWrite { .. } | Access::Refused { .. })
    }

    fn glyph(self) -> Glyph {
        match self {
            Access::BadWrite { .. } | Access::Write { .. } => Glyph::Square,
            Access::Refused { .. } => Glyph::Cross,
            Access::Read { .. } => Glyph::Ring,
        }
    }

    fn text(self, subject: &Subject) -> String {
        let Subject { plan, lang, .. } = *subject;
        match self {
            Access::BadWrite { over, token } => {
                let name = subject.short_name(plan.threads[over].hold);
                let is_once_only = plan.resource == ResourceKind::Once;
                let harm = if is_once_only { lang.repeats(&name) } else { lang.overwrites(&name) };
                lang.with_token(&harm, token)
            }
            Access::Refused { token } => lang.with_token(lang.of(words::WRITE_REFUSED), token),
            Access::Write { token } => lang.with_token(lang.of(words::WRITES), token),
            Access::Read { version } => lang.reads(version),
        }
    }

    fn pen(self, subject: &Subject) -> Pen {
        match self {
            Access::BadWrite { .. } => Font::SMALL_BOLD.pen(subject.palette.harm),
            Access::Refused { .. } => Font::SMALL_BOLD.pen(subject.palette.ink),
            Access::Write { .. } | Access::Read { .. } => Font::SMALL.pen(subject.palette.muted),
        }
    }
}

struct AccessMark {
    access: Access,
    thread: ThreadId,
    at: Point,
}

impl AccessMark {
    /// Marks of one kind within four pixels count as one.
    fn slot(&self) -> (u8, i32) {
        (self.access.rank(), self.at.x as i32 / 4)
    }

    /// Returns whether there was room.
    fn draw(&mut self, subject: &Subject, may_move_down: bool, canvas: &mut Canvas) -> bool {
        let colour = subject.colour_of(subject.plan.threads[self.thread].hold);
        let mut is_placed = canvas.mark(self.at, self.access.glyph(), colour);
        // A read often comes right after a write, and would hide behind it.
        if !is_placed && may_move_down {
            self.at.y += ROW_HEIGHT;
            is_placed = canvas.mark(self.at, self.access.glyph(), colour);
        }
        if is_placed && matches!(self.access, Access::BadWrite { .. }) {
            canvas
                .labels
                .push(Shape::rect(Rect::around(self.at, 7.5), 3.5).stroke(subject.palette.harm, 2.0));
        }
        is_placed
    }
}

pub(super) fn draw(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let mut marks = visible_marks(subject, lane.y + ROW_HEIGHT);
    marks.sort_by_cached_key(AccessMark::slot);
    marks.dedup_by_key(|mark| mark.slot());
    let is_sparse = marks.len() <= MOST_LABELLED;
    marks.retain_mut(|mark| mark.draw(subject, is_sparse, canvas));
    for mark in marks.iter().filter(|mark| is_sparse || mark.access.is_notable()).take(MOST_LABELLED) {
        let sides: &[Side] = match mark.access.is_notable() {
            true => &[Side::Below, Side::Above],
            false => &[Side::Right, Side::Left, Side::Above],
        };
        canvas.label_beside(mark.at, sides, &mark.access.text(subject), mark.access.pen(subject));
    }
}

fn visible_marks(subject: &Subject, y: f32) -> Vec<AccessMark> {
    let Subject { plan, history, viewport, .. } = *subject;
    let mut marks = Vec::new();
    for thread in plan.threads.indices().filter(|&thread| plan.key_of(thread) == subject.key) {
        for &(time, event) in history.threads[thread].events_within(viewport.view.from, viewport.last()) {
            if let Some(access) = Access::of(subject, thread, time, event) {
                marks.push(AccessMark { access, thread, at: point(viewport.x(time), y) });
            }
        }
    }
    marks
}
