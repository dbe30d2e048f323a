//! A client's lane: what it believes, drawn apart from what the store holds.

mod bars;
mod grips;
mod marks;

use super::canvas::{Canvas, Side};
use super::geometry::point;
use super::lanes::Lane;
use super::shape::Align;
use super::{Colour, Font, Shape, Subject, TimeRange};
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
}

/// The job as its client intends it, for a question.
pub(super) fn draw_planned(subject: &Subject, lane: &Lane, holds: &[HoldId], canvas: &mut Canvas) {
    let plan = subject.plan;
    let job = &plan.jobs[plan.processes[plan.holds[holds[0]].process].client];
    let work: Micros = job.steps.iter().filter_map(|step| step.length).map(|length| length.low).sum();
    let extent = TimeRange { from: job.start.low, to: job.start.low + work };
    let Some(columns) = subject.viewport.columns(extent.from, extent.to) else { return };
    let bar = columns.bar(lane.y, BAR_HEIGHT);
    let colour = subject.colour_of(holds[0]);
    canvas.shapes.push(Shape::rect(bar, 4.0).tint(colour, 0.14).stroke(colour, 1.2).dashed());
    let text = subject.lang.planned_work(work);
    if !canvas.label_inside(bar, &[&text], colour, Align::Left) {
        canvas.label_beside(
            point(bar.centre(), bar.bottom()),
            &[Side::Below],
            &text,
            Font::SMALL_BOLD.pen(colour),
        );
    }
    ClientLane { subject, lane, holds, colour }.add_grips(&[extent], canvas);
}
