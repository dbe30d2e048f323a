//! The view and the playhead.

use super::Editor;
use crate::draw::{Item, View};
use crate::scenario::Micros;
use crate::trace::{Event, JobEvent};

impl Editor {
    /// Shows a newly opened scenario whole, with the playhead in the first thing that went wrong.
    pub(super) fn look_afresh(&mut self) {
        let worst = self.run.findings.windows.iter().min_by_key(|window| window.kind as u8);
        (self.view, self.is_fitted, self.key) = (View::fit(&self.run), true, None);
        let step = self.viewport().round_step(2.0);
        let middle = worst.map_or(self.view.to / 5, |window| (window.from + window.to.min(self.view.to)) / 2);
        let rounded = super::snap::round(middle, step);
        self.playhead = if worst.is_none_or(|window| (window.from..window.to).contains(&rounded)) {
            rounded
        } else {
            middle
        };
        self.selected = (self.scenario.faults.len() == 1).then_some(Item::Fault(0));
        self.open.clear();
    }

    /// Rescales only if the run no longer fits or has become small, because a jump loses the reader.
    pub(super) fn follow_run(&mut self) {
        let fit = View::fit(&self.run);
        if self.is_fitted
            && (fit.to - fit.length() / 16 > self.view.to || fit.length() < self.view.length() / 3)
        {
            self.view = fit;
        }
    }

    pub(super) fn zoom(&mut self, factor: f64, about: Option<Micros>) {
        let playhead = Some(self.playhead).filter(|&playhead| self.view.contains(playhead));
        let about = about.or(playhead).unwrap_or((self.view.from + self.view.to) / 2);
        let zoomed = self.view.zoomed(factor, about);
        if factor > 1.0 || zoomed.length() < 20 * View::fit(&self.run).length() {
            (self.view, self.is_fitted) = (zoomed, false);
        }
    }

    /// The view follows a playhead that leaves it.
    pub(super) fn seek(&mut self, time: Micros) {
        self.playhead = time.clamp(0, self.run.findings.history.end.max(self.view.to));
        if !self.view.contains(self.playhead) && self.drag.is_none() {
            self.view = self.view.panned(self.playhead - self.view.length() / 4 - self.view.from);
            self.is_fitted = false;
        }
    }

    /// Events that share a pixel count as one, and the playhead lands after the last of them.
    pub(super) fn step(&mut self, direction: i64) {
        let pixel = self.viewport().span_of(1.0).max(1);
        let events = self
            .run
            .trace
            .events
            .iter()
            .filter(|event| !matches!(event.1, Event::Job(_, JobEvent::StepDone(_))));
        let times = events.map(|event| event.0);
        let landing = if direction > 0 {
            let mut later = times.skip_while(|&time| time <= self.playhead);
            later.next().map(|first| later.take_while(|&time| time < first + pixel).last().unwrap_or(first))
        } else {
            times.take_while(|&time| time <= self.playhead - pixel).last()
        };
        self.seek(landing.unwrap_or(if direction > 0 { self.playhead } else { 0 }));
    }
}
