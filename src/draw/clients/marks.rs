//! The row under a client's bar: renewals, calls that failed, and the time when its lock was gone.

use super::{BAR_HEIGHT, ClientLane};
use crate::client::Backend;
use crate::draw::canvas::{Canvas, Side};
use crate::draw::geometry::{Point, point};
use crate::draw::glyph::Glyph;
use crate::draw::{Font, Subject};
use crate::scenario::Micros;
use crate::text::{Phrase, timeline as words};
use crate::trace::{CallResult, HoldEvent, JobEvent, Renewal};

/// From the top of the bar to the middle of the row of marks.
const ROW_OFFSET: f32 = BAR_HEIGHT + 18.0;

struct Mark {
    at: Point,
    glyph: Glyph,
    /// From the longest down.
    labels: &'static [Phrase],
}

impl Mark {
    fn of(event: HoldEvent, at: Point, backend: Backend) -> Option<Mark> {
        let mark = |glyph, labels| Some(Mark { at, glyph, labels });
        let failure = |labels| mark(Glyph::Cross, labels);
        match event {
            HoldEvent::Renewal(Renewal::Renewed) => mark(Glyph::Dot, &[words::RENEWED]),
            // A client also gives a session up by its own timer, when nothing has refused it.
            HoldEvent::Renewal(Renewal::Refused) => failure(match backend {
                Backend::Consensus => &[words::SESSION_LOST],
                Backend::Kubernetes => &[words::LEADERSHIP_LOST],
                Backend::Database => &[words::CONNECTION_LOST],
                Backend::Redis | Backend::None => &[words::RENEWAL_REFUSED, words::REFUSED],
            }),
            HoldEvent::Renewal(Renewal::Failed) => failure(&[words::RENEWAL_FAILED]),
            HoldEvent::Renewal(Renewal::GaveUp) => failure(&[words::GAVE_UP, words::RENEWAL_FAILED]),
            HoldEvent::RenewalBlocked => mark(Glyph::DashedRing, &[words::RENEWAL_BLOCKED, words::BLOCKED]),
            HoldEvent::Kept(_) => mark(Glyph::Down, &[words::KEPT]),
            HoldEvent::Returned(result) => match result {
                CallResult::GaveUp => mark(Glyph::Ring, &[words::NOT_ACQUIRED]),
                CallResult::Failed => failure(&[words::LOCK_ERROR]),
                CallResult::Checked { held: Some(true) } => mark(Glyph::Up, &[words::CHECK_PASSED]),
                CallResult::Checked { .. } => failure(&[words::CHECK_FAILED]),
                CallResult::Unlocked { was_ours: None | Some(false) } => failure(&[words::UNLOCK_FAILED]),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_bad_news(&self) -> bool {
        self.glyph == Glyph::Cross
    }

    fn is_routine(&self) -> bool {
        self.glyph == Glyph::Dot
    }
}

impl ClientLane<'_> {
    pub(super) fn draw_lapses_and_marks(&self, canvas: &mut Canvas) {
        let Subject { lang, palette, .. } = *self.subject;
        let mut marks = self.marks();
        marks.retain(|mark| {
            let colour = if mark.is_bad_news() { palette.harm } else { self.colour };
            canvas.mark(mark.at, mark.glyph, colour)
        });
        self.draw_lapses(canvas);
        // Each kind of mark is explained once.
        let mut explained = Vec::new();
        let pen = Font::SMALL.pen(palette.muted);
        for mark in marks {
            let place = |&label: &Phrase| {
                canvas.label_beside(mark.at, &[Side::Right, Side::Left], lang.of(label), pen)
            };
            if !explained.contains(&mark.labels) && mark.labels.iter().any(place) {
                explained.push(mark.labels);
            }
        }
    }

    /// In the order in which they get room: bad news first, and routine renewals last.
    fn marks(&self) -> Vec<Mark> {
        let Subject { history, viewport, .. } = *self.subject;
        let y = self.lane.y + ROW_OFFSET;
        let events = self
            .holds
            .iter()
            .flat_map(|&hold| history.holds[hold].events_within(viewport.view.from, viewport.last()));
        let backend = self.subject.plan.servers.backend;
        let mut marks: Vec<Mark> =
            events.filter_map(|&(at, event)| Mark::of(event, point(viewport.x(at), y), backend)).collect();
        let threads = self.holds.iter().map(|&hold| &history.threads[self.subject.plan.holds[hold].thread]);
        let may_linger = self.subject.plan.libraries.iter().any(|library| library.stop_after > 0);
        for thread in threads.filter(|_| may_linger) {
            let events = thread.events_within(viewport.view.from, viewport.last()).iter();
            // It goes first, to take the place of the refused renewal that it comes with.
            let told = |&(at, _): &(Micros, JobEvent)| Mark {
                at: point(viewport.x(at), y),
                glyph: Glyph::Cross,
                labels: &[words::TOLD_TO_STOP],
            };
            marks.splice(0..0, events.filter(|(_, event)| *event == JobEvent::ToldToStop).map(told));
        }
        marks.sort_by_cached_key(|mark| (!mark.is_bad_news(), mark.is_routine(), mark.at.x as i32));
        marks.dedup_by_key(|mark| (mark.is_bad_news(), mark.at.x as i32 / 4));
        marks
    }

    /// A strip for each lapse, and a label for the longest.
    fn draw_lapses(&self, canvas: &mut Canvas) {
        let Subject { findings, lang, palette, viewport, typeface, .. } = *self.subject;
        let lapses = || self.holds.iter().flat_map(|&hold| &findings.lapses[hold]);
        let strips =
            viewport.bars(lapses().map(|lapse| (lapse.from, lapse.to)), self.lane.y + BAR_HEIGHT + 2.0, 4.0);
        canvas.bars(&strips, 1.0, |shape| shape.fill(palette.harm));

        let visible = lapses().filter_map(|lapse| {
            Some((lapse.to.min(viewport.until) - lapse.from, viewport.columns(lapse.from, lapse.to)?))
        });
        let Some((length, strip)) = visible.max_by_key(|&(length, _)| length) else { return };
        let pen = Font::SMALL_BOLD.pen(palette.harm);
        let under = |text| {
            vec![strip.left + 2.0, strip.left + 9.0, strip.right - typeface.width(pen.font, text) - 9.0]
        };
        let before = |text| vec![strip.left - typeface.width(pen.font, text) - 7.0];
        let gone = lang.of(words::LOCK_GONE);
        let length = &*lang.length(length);
        let whole = &*format!("{gone} · {length}");
        // Under the strip if it can be, since further left it would seem to be about an earlier time.
        let choices = [
            (whole, under(whole)),
            (gone, under(gone)),
            (whole, before(whole)),
            (gone, before(gone)),
            (length, under(length)),
        ];
        for (text, starts) in choices {
            if starts.into_iter().any(|x| canvas.label(point(x, self.lane.y + ROW_OFFSET), text, pen)) {
                return;
            }
        }
    }
}
