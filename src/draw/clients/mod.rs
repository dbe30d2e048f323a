//! A client's lane: what it believes, drawn apart from what the store holds.

mod bars;
mod grips;
mod marks;

use super::canvas::{Canvas, Side};
use super::geometry::point;
use super::lanes::Lane;
use super::shape::Align;
use super::{Colour, Font, Shape, Subject, TimeRange, Viewport};
use crate::scenario::Micros;
use crate::trace::HoldId;

pub(super) const BAR_HEIGHT: f32 = 26.0;

/// A lane with the holds that it shows.
struct ClientLane<'a> {
    subject: &'a Subject<'a>,
    lane: &'a Lane,
    holds: &'a [HoldId],
    colour: Colour,
}

pub(super) fn draw(subject: &Subject, lane: &Lane, holds: &[HoldId], canvas: &mut Canvas) {
    let colour = if lane.item.is_some() { subject.colour_of(holds[0]) } else { subject.palette.muted };
    let client = ClientLane { subject, lane, holds, colour };
    client.draw_bars(canvas);
    client.draw_lapses_and_marks(canvas);
    client.add_grips(&client.grabbable_jobs(), canvas);
    let has_begun =
        |&hold: &HoldId| subject.history.holds[hold].latest_stretch(subject.viewport.until).is_some();
    if subject.options.unfolding && !holds.iter().any(has_begun) {
        let whole = Viewport { until: Micros::MAX, ..subject.viewport };
        ClientLane { subject: &Subject { viewport: whole, ..*subject }, ..client }.draw_plan(canvas);
    }
}

/// The job as its client intends it, for a question.
pub(super) fn draw_planned(subject: &Subject, lane: &Lane, holds: &[HoldId], canvas: &mut Canvas) {
    let client = ClientLane { subject, lane, holds, colour: subject.colour_of(holds[0]) };
    let extent = client.draw_plan(canvas);
    client.add_grips(&[extent], canvas);
}

impl ClientLane<'_> {
    /// Returns the time that the job is planned for.
    fn draw_plan(&self, canvas: &mut Canvas) -> TimeRange {
        let (plan, colour) = (self.subject.plan, self.colour);
        let job = plan.job_of(plan.holds[self.holds[0]].thread);
        let work = job.usual_length();
        let extent = TimeRange { from: job.start.low, to: job.start.low + work };
        let Some(columns) = self.subject.viewport.columns(extent.from, extent.to) else { return extent };
        let bar = columns.bar(self.lane.y, BAR_HEIGHT);
        canvas.shapes.push(Shape::rect(bar, 4.0).tint(colour, 0.14).stroke(colour, 1.2).dashed());
        let text = self.subject.lang.planned_work(work);
        if !canvas.label_inside(bar, &[&text], colour, Align::Left) {
            let below = point(bar.centre(), bar.bottom());
            canvas.label_beside(below, &[Side::Below], &text, Font::SMALL_BOLD.pen(colour));
        }
        extent
    }
}
