//! Readers, permits or a queue: a bar for each seat, in as few rows as they fit.

use crate::analysis::{Run, Sitting};
use crate::client::Library;
use crate::draw::canvas::Canvas;
use crate::draw::lanes::{Lane, NODE_ROW};
use crate::draw::shape::Align;
use crate::draw::{Shape, Subject};
use crate::redis::{Key, Layout};
use crate::text::{Phrase, timeline as words};
use crate::trace::Seat;

/// Any more share the last.
const MOST_ROWS: usize = 6;
/// The most in view that are each drawn for themselves.
const MOST_BARS: usize = 300;

pub(in crate::draw) struct Seats {
    pub title: Phrase,
    /// In order of time, each.
    rows: Vec<Vec<Sitting>>,
}

impl Seats {
    /// `None` if the store keeps none, or nobody has had one.
    pub fn of(run: &Run, key: Key) -> Option<Seats> {
        let plan = &run.plan;
        if plan.servers.is_redis() && !plan.servers.goes_by_seats {
            return None;
        }
        let title = match plan.libraries.iter().map(Library::layout).find(|layout| layout.has_ledger()) {
            Some(Layout::ReadWrite(_)) => words::READERS,
            Some(Layout::Permits) => words::PERMITS,
            _ => words::QUEUE,
        };
        let is_shown = |sitting: &Sitting| match sitting.seat {
            Seat::Waiter(_) => title == words::QUEUE,
            Seat::Holder(owner) => title != words::QUEUE && !owner.is_writer(),
        };
        let mut rows: Vec<Vec<Sitting>> = Vec::new();
        for sitting in run.sittings(key).into_iter().filter(is_shown) {
            let is_free = |row: &Vec<Sitting>| row.last().is_none_or(|last| last.to <= sitting.from);
            let place = rows.iter().position(is_free).unwrap_or(rows.len().min(MOST_ROWS - 1));
            rows.resize(rows.len().max(place + 1), Vec::new());
            rows[place].push(sitting);
        }
        (!rows.is_empty()).then_some(Seats { title, rows })
    }

    pub fn height(&self) -> f32 {
        self.rows.len().max(2) as f32 * NODE_ROW + 14.0
    }

    pub fn draw(&self, subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
        let Subject { viewport, palette, .. } = *subject;
        for (index, row) in self.rows.iter().enumerate() {
            let y = lane.y + index as f32 * NODE_ROW;
            let visible: Vec<&Sitting> = row.iter().filter(|it| viewport.shows(it.from, it.to)).collect();
            if visible.len() * self.rows.len() > MOST_BARS {
                let bars = viewport.bars(visible.iter().map(|it| (it.from, it.to)), y, NODE_ROW - 2.0);
                canvas.bars(&bars, 2.0, |shape| shape.tint(palette.muted, 0.3));
            } else {
                visible.into_iter().for_each(|sitting| draw_sitting(subject, sitting, y, canvas));
            }
        }
    }
}

fn draw_sitting(subject: &Subject, sitting: &Sitting, y: f32, canvas: &mut Canvas) {
    let Subject { viewport, palette, lang, .. } = *subject;
    let bar = |from, to| Some(viewport.columns(from, to)?.bar(y, NODE_ROW - 2.0));
    let (name, colour) = (subject.short_name(sitting.hold), subject.colour_of(sitting.hold));
    let used_until = sitting.abandoned_at.map_or(sitting.to, |at| at.max(sitting.from));
    if let Some(used) = bar(sitting.from, used_until) {
        canvas.shapes.push(Shape::rect(used, 2.0).tint(colour, 0.3).stroke(colour, 1.0));
        canvas.label_inside(used, &[&name], palette.ink, Align::Left);
    }
    if let Some(left) = bar(used_until, sitting.to).filter(|_| sitting.abandoned_at.is_some()) {
        canvas
            .shapes
            .push(Shape::rect(left, 2.0).tint(palette.warning, 0.15).stroke(palette.warning, 1.0).dashed());
        canvas.label_inside(left, &[&lang.left_by(&name), &name], palette.ink, Align::Left);
    }
}
