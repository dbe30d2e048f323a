//! Reads and writes at the database, and calls of services.

use crate::analysis::CallOutcome;
use crate::draw::canvas::{Canvas, Pen, Side};
use crate::draw::geometry::{Point, point};
use crate::draw::glyph::Glyph;
use crate::draw::{Font, Rect, Shape, Subject};
use crate::scenario::Micros;
use crate::text::timeline as words;
use crate::trace::{JobEvent, Row, ServiceId, ThreadId};

const MOST_LABELLED: usize = 16;
const ROW_HEIGHT: f32 = 16.0;

#[derive(Clone, Copy)]
enum Access {
    BadWrite { over: ThreadId, token: u32, at: Micros },
    Refused { token: u32 },
    Write { token: u32, taken: u32 },
    Read(Row),
    Call(ServiceId, CallOutcome),
}

impl Access {
    fn of(subject: &Subject, thread: ThreadId, time: Micros, event: JobEvent) -> Option<Access> {
        match event {
            JobEvent::Read { row, .. } => Some(Access::Read(row)),
            JobEvent::Called { service, took_effect, .. } => {
                Some(Access::Call(service, subject.findings.call_outcome(thread, time, service, took_effect)))
            }
            JobEvent::Write { accepted: false, token, .. } => Some(Access::Refused { token }),
            JobEvent::Write { token, taken, .. } => {
                let bad = subject.findings.bad_write(thread, time);
                Some(bad.map_or(Access::Write { token, taken }, |bad| Access::BadWrite {
                    over: bad.over.thread,
                    token,
                    at: time,
                }))
            }
            _ => None,
        }
    }

    /// The order in which they get room.
    fn rank(self) -> u8 {
        match self {
            Access::BadWrite { .. } => 0,
            Access::Call(_, CallOutcome::Repeated) => 1,
            Access::Refused { .. } => 2,
            Access::Write { .. } => 3,
            Access::Call(..) => 4,
            Access::Read(_) => 5,
        }
    }

    fn is_harm(self) -> bool {
        matches!(self, Access::BadWrite { .. } | Access::Call(_, CallOutcome::Repeated))
    }

    fn is_notable(self) -> bool {
        self.is_harm() || matches!(self, Access::Refused { .. })
    }

    fn glyph(self) -> Glyph {
        match self {
            Access::BadWrite { .. } | Access::Write { .. } => Glyph::Square,
            Access::Refused { .. } => Glyph::Cross,
            Access::Read(_) => Glyph::Ring,
            Access::Call(..) => Glyph::Up,
        }
    }

    fn text(self, subject: &Subject) -> String {
        let Subject { plan, lang, .. } = *subject;
        match self {
            Access::BadWrite { over, token, at } => {
                let name = subject.short_name(plan.first_hold(over));
                let writes = subject.history.record_at(plan, plan.threads[over].record, at).row.version;
                let in_general =
                    || if plan.data.is_once() { lang.repeats(&name) } else { lang.overwrites(&name) };
                let harm = lang.overdone(writes.into(), &plan.data).unwrap_or_else(in_general);
                lang.with_token(&harm, token)
            }
            Access::Refused { token } => lang.with_token(lang.of(words::WRITE_REFUSED), token),
            Access::Write { token, taken } => lang.with_token(&lang.writes(taken, &plan.data), token),
            Access::Read(row) => lang.reads(row, &plan.data),
            Access::Call(service, outcome) => {
                subject.typeface.fit(Font::SMALL_BOLD, &lang.call(service, outcome, plan), 200.0)
            }
        }
    }

    fn pen(self, subject: &Subject) -> Pen {
        match self {
            _ if self.is_harm() => Font::SMALL_BOLD.pen(subject.palette.harm),
            Access::Refused { .. } => Font::SMALL_BOLD.pen(subject.palette.ink),
            _ => Font::SMALL.pen(subject.palette.muted),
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
        let colour = subject.colour_of(subject.plan.first_hold(self.thread));
        let mut is_placed = canvas.mark(self.at, self.access.glyph(), colour);
        // A read often comes right after a write, and would hide behind it.
        if !is_placed && may_move_down && !matches!(self.access, Access::Call(..)) {
            self.at.y += ROW_HEIGHT;
            is_placed = canvas.mark(self.at, self.access.glyph(), colour);
        }
        if is_placed && self.access.is_harm() {
            canvas
                .labels
                .push(Shape::rect(Rect::around(self.at, 7.5), 3.5).stroke(subject.palette.harm, 2.0));
        }
        is_placed
    }
}

/// The calls have a row of their own, at `calls_y`.
pub(super) fn draw(subject: &Subject, threads: &[ThreadId], top: f32, calls_y: f32, canvas: &mut Canvas) {
    let mut marks = visible_marks(subject, threads, top + ROW_HEIGHT, calls_y);
    marks.sort_by_cached_key(AccessMark::slot);
    marks.dedup_by_key(|mark| mark.slot());
    let is_sparse = marks.len() <= MOST_LABELLED;
    marks.retain_mut(|mark| mark.draw(subject, is_sparse, canvas));
    for mark in marks.iter().filter(|mark| is_sparse || mark.access.is_notable()).take(MOST_LABELLED) {
        let sides: &[Side] = match mark.access {
            Access::BadWrite { .. } | Access::Refused { .. } => &[Side::Below, Side::Above],
            Access::Call(..) => &[Side::Right, Side::Left, Side::Below],
            Access::Write { .. } | Access::Read(_) => &[Side::Right, Side::Left, Side::Above],
        };
        canvas.label_beside(mark.at, sides, &mark.access.text(subject), mark.access.pen(subject));
    }
}

fn visible_marks(subject: &Subject, threads: &[ThreadId], y: f32, calls_y: f32) -> Vec<AccessMark> {
    let Subject { history, viewport, .. } = *subject;
    let mut marks = Vec::new();
    for &thread in threads {
        for &(time, event) in history.threads[thread].events_within(viewport.view.from, viewport.last()) {
            if let Some(access) = Access::of(subject, thread, time, event) {
                let y = if matches!(access, Access::Call(..)) { calls_y } else { y };
                marks.push(AccessMark { access, thread, at: point(viewport.x(time), y) });
            }
        }
    }
    marks
}
