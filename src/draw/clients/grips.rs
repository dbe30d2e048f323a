//! Where a client's jobs can be grabbed.

use super::{BAR_HEIGHT, ClientLane};
use crate::analysis::Activity;
use crate::draw::canvas::Canvas;
use crate::draw::{Grip, Handle, Rect, Shape, Subject, TimeRange};
use crate::scenario::Micros;

/// Past this many jobs in view, one grip over everything moves them all.
const MOST_GRABBABLE: usize = 24;
const GRIP: f32 = 11.0;

impl ClientLane<'_> {
    pub(super) fn grabbable_jobs(&self) -> Vec<TimeRange> {
        let Subject { history, viewport, .. } = *self.subject;
        if let [hold] = *self.holds {
            let jobs = history.holds[hold].stretches.chunk_by(|a, b| a.job == b.job);
            let extents = jobs.map(|job| TimeRange { from: job[0].from, to: job[job.len() - 1].to });
            let visible: Vec<TimeRange> =
                extents.filter(|job| viewport.shows(job.from, job.to)).take(MOST_GRABBABLE + 1).collect();
            if visible.len() <= MOST_GRABBABLE {
                return visible;
            }
        }
        let lifetimes = self.holds.iter().filter_map(|&hold| {
            let stretches = &history.holds[hold].stretches;
            Some(TimeRange { from: stretches.first()?.from, to: stretches.last()?.to })
        });
        lifetimes.reduce(TimeRange::union).into_iter().collect()
    }

    /// Whether a wait that can be seen begins at this time.
    fn waits_at(&self, time: Micros) -> bool {
        let soon = time + self.subject.viewport.span_of(2.0);
        let mut stretches =
            self.holds.iter().filter_map(|&hold| self.subject.history.holds[hold].latest_stretch(soon));
        stretches.any(|stretch| stretch.activity == Activity::Waiting)
    }

    /// Only the first job takes the keyboard's focus.
    pub(super) fn add_grips(&self, jobs: &[TimeRange], canvas: &mut Canvas) {
        let Subject { viewport, palette, .. } = *self.subject;
        let Some(item) = self.lane.item else { return };
        for (index, &extent) in jobs.iter().enumerate() {
            let Some(columns) = viewport.columns(extent.from, extent.to) else { continue };
            let bar = columns.bar(self.lane.y, BAR_HEIGHT);
            // A job that was turned away at once still needs something to hold it by.
            let body = if bar.width < 8.0 { Rect { x: bar.x - 3.0, width: 8.0, ..bar } } else { bar };
            if bar.width < 3.0 {
                canvas
                    .shapes
                    .push(Shape::rect(Rect { x: bar.x - 1.5, width: 3.0, ..bar }, 1.5).fill(self.colour));
            }
            if self.subject.is_selected(item) {
                let ring = Rect::new(body.x - 2.5, body.y - 2.5, body.width + 5.0, body.height + 5.0);
                canvas.shapes.push(Shape::rect(ring, 6.0).stroke(palette.ink, 1.2));
            }
            let handle = |grip| Handle::Drag { item, grip, extent };
            if index == 0 {
                canvas.named_hotspot(body, handle(Grip::Body), self.subject.lang.job_of(self.lane.title()));
            } else {
                canvas.hotspot(body, handle(Grip::Body));
            }
            let is_resizable = self.subject.options.editable && bar.width >= 30.0;
            // The left edge of a job that waits is no edge of its work.
            if is_resizable && viewport.view.contains(extent.from) && !self.waits_at(extent.from) {
                canvas.hotspot(Rect { x: bar.x - 3.0, width: GRIP, ..bar }, handle(Grip::Start));
            }
            if is_resizable && viewport.view.contains(extent.to) {
                canvas.hotspot(Rect { x: bar.right() - 8.0, width: GRIP, ..bar }, handle(Grip::End));
            }
        }
    }
}
