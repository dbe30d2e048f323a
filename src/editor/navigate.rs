//! The view and the playhead.

use super::snap::round;
use super::{Editor, USUAL_WIDTH};
use crate::analysis::WindowKind;
use crate::draw::{Fold, TimeRange, Viewport};
use crate::scenario::Micros;
use crate::trace::{Event, JobEvent};

impl Editor {
    /// Shows a newly opened scenario whole, with the playhead in the first thing that went wrong.
    pub(super) fn look_afresh(&mut self) {
        self.fit();
        self.playhead = self.first_trouble();
        self.selected = None;
        self.key = None;
        self.open.clear();
    }

    /// The middle of the first window of the worst kind, at a round time if that lies inside it.
    pub fn first_trouble(&self) -> Micros {
        // Not the reader's width, so that a link opens at the same moment for everyone.
        let step = Viewport::new(self.view, USUAL_WIDTH).round_step(2.0);
        let first_of = |kind| self.run.findings.windows.iter().find(|window| window.kind == kind);
        let worst_first = [WindowKind::DoubleHold, WindowKind::Stale, WindowKind::Orphan];
        let Some(window) = worst_first.into_iter().find_map(first_of) else {
            return round(self.view.to / 5, step);
        };
        let middle = (window.from + window.to.min(self.view.to)) / 2;
        let rounded = round(middle, step);
        if (window.from..window.to).contains(&rounded) { rounded } else { middle }
    }

    pub(super) fn fit(&mut self) {
        self.view = TimeRange::fit(&self.run);
        self.is_fitted = true;
    }

    /// A view of the user's own choice, which no longer follows the run.
    pub(super) fn look_at(&mut self, view: TimeRange) {
        self.view = view;
        self.is_fitted = false;
    }

    pub(super) fn toggle_fold(&mut self, fold: Fold) {
        if self.open.contains(&fold) {
            self.open.retain(|&open| open != fold);
        } else {
            self.open.push(fold);
        }
    }

    /// Rescales only if the run no longer fits or has become small, because a jump loses the reader.
    pub(super) fn follow_run(&mut self) {
        let fit = TimeRange::fit(&self.run);
        let has_outgrown = fit.to - fit.length() / 16 > self.view.to;
        let has_shrunk = fit.length() < self.view.length() / 3;
        if self.is_fitted && (has_outgrown || has_shrunk) {
            self.view = fit;
        }
    }

    pub(super) fn zoom(&mut self, factor: f64, about: Option<Micros>) {
        let playhead = Some(self.playhead).filter(|&playhead| self.view.contains(playhead));
        let about = about.or(playhead).unwrap_or((self.view.from + self.view.to) / 2);
        let zoomed = self.view.zoomed(factor, about);
        if factor > 1.0 || zoomed.length() < 20 * TimeRange::fit(&self.run).length() {
            self.look_at(zoomed);
        }
    }

    /// The view follows a playhead that leaves it.
    pub(super) fn seek(&mut self, time: Micros) {
        self.playhead = time.clamp(0, self.run.findings.history.end.max(self.view.to));
        if !self.view.contains(self.playhead) && self.drag.is_none() {
            self.look_at(self.view.panned(self.playhead - self.view.length() / 4 - self.view.from));
        }
    }

    /// Events that share a pixel count as one, and the playhead lands after the last of them.
    pub(super) fn step(&mut self, direction: i64) {
        let pixel = self.viewport().span_of(1.0).max(1);
        let is_shown = |event: &Event| !matches!(event, Event::Job(_, JobEvent::StepDone(..)));
        let times = self.run.trace.events.iter().filter(|(_, event)| is_shown(event)).map(|&(time, _)| time);
        let landing = if direction > 0 {
            let mut later = times.skip_while(|&time| time <= self.playhead);
            match later.next() {
                Some(next) => later.take_while(|&time| time < next + pixel).last().unwrap_or(next),
                None => self.playhead,
            }
        } else {
            times.take_while(|&time| time <= self.playhead - pixel).last().unwrap_or(0)
        };
        self.seek(landing);
    }
}
