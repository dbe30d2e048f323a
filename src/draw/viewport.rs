//! Which stretch of time is on screen, and where each time falls.

use super::geometry::{Columns, Rect};
use crate::analysis::{Incident, Run, busy_until};
use crate::plan::{Job, Onset, Plan, PlannedFault};
use crate::scenario::time::{DAY, HOUR, LONGEST, MINUTE};
use crate::scenario::{MS, Micros, SECOND};
use crate::trace::{Event, Party};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TimeRange {
    pub from: Micros,
    pub to: Micros,
}

impl TimeRange {
    /// Narrow enough to spread one fast round trip over the screen.
    const NARROWEST: Micros = 100;

    /// The whole run, or the eventful part of one that only ended at its time limit.
    pub fn fit(run: &Run) -> TimeRange {
        let end = match run.plan.duration {
            Some(_) => run.findings.history.end,
            None if run.findings.history.end == run.plan.horizon() => end_of_eventful_part(run),
            None => last_visible_event(run),
        };
        let end = end.max(10 * MS);
        TimeRange { from: -end / 50, to: end + end / 12 }
    }

    /// What is planned. A question shows this, because the run's own length would hint at its outcome.
    pub fn of_plan(plan: &Plan) -> TimeRange {
        let work = |job: &Job| job.lengths().map(|it| it.high).sum::<Micros>();
        let jobs = plan.jobs.iter().map(|job| job.start.high + work(job)).max().unwrap_or(0);
        let start = |fault: &PlannedFault| if let Onset::At(at) = fault.onset { Some(at.high) } else { None };
        let ends =
            plan.faults.iter().map(|fault| start(fault).unwrap_or(0) + fault.lasts.map_or(0, |it| it.high));
        let faults = ends.max().unwrap_or(0);
        let is_anchored = plan.faults.iter().any(|fault| start(fault).is_none());
        let end = if is_anchored { jobs + faults } else { jobs.max(faults) }.max(10 * MS);
        TimeRange { from: -end / 50, to: end + end / 8 }
    }

    pub fn length(self) -> Micros {
        self.to - self.from
    }

    pub fn contains(self, time: Micros) -> bool {
        (self.from..=self.to).contains(&time)
    }

    /// The multiples of `step` in the range, on a clock that shows `clock` at time zero.
    pub(super) fn ticks(self, step: Micros, clock: Option<Micros>) -> impl Iterator<Item = Micros> {
        let first = self.from + (-self.from - clock.unwrap_or(0)).rem_euclid(step);
        (0..).map(move |count| first + count * step).take_while(move |&time| time <= self.to)
    }

    pub fn union(self, other: TimeRange) -> TimeRange {
        TimeRange { from: self.from.min(other.from), to: self.to.max(other.to) }
    }

    /// Keeps the time `about` where it is on screen. A factor above 1 zooms in.
    pub fn zoomed(self, factor: f64, about: Micros) -> TimeRange {
        let length = ((self.length() as f64 / factor) as Micros).clamp(Self::NARROWEST, 2 * LONGEST);
        let from = about - ((about - self.from) as f64 * length as f64 / self.length() as f64) as Micros;
        TimeRange { from, to: from + length }.panned(0)
    }

    /// Stops a little before time zero.
    pub fn panned(self, by: Micros) -> TimeRange {
        let from = (self.from + by).clamp(-self.length() / 4, LONGEST);
        TimeRange { from, to: from + self.length() }
    }
}

/// Two leases after the last fault or job.
fn end_of_eventful_part(run: &Run) -> Micros {
    let history = &run.findings.history;
    let last_seen = |incident: &Incident| if incident.to < history.end { incident.to } else { incident.from };
    let last_event = history.incidents.iter().map(last_seen).fold(busy_until(run), Micros::max);
    let longest_lease = run.plan.libraries.iter().filter_map(|library| library.lease).max();
    history.end.min(last_event + 2 * longest_lease.unwrap_or(30 * SECOND))
}

/// A key on a dead node keeps the run going until it expires, with nothing to see.
fn last_visible_event(run: &Run) -> Micros {
    let history = &run.findings.history;
    let is_visible = |&&(at, event): &&(Micros, Event)| match event {
        Event::Key { node, .. } => !history.is_down_at(Party::Node(node), at),
        Event::RunEnded { .. } => false,
        _ => true,
    };
    run.trace.events.iter().rfind(is_visible).map_or(history.end, |&(at, _)| at)
}

/// Maps the time in view to the plot, which lies between `left` and `right`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub view: TimeRange,
    pub left: f32,
    pub right: f32,
    /// Nothing after this time is shown.
    pub(super) until: Micros,
}

impl Viewport {
    /// Under this width, each lane's name goes above it and not beside it.
    const NARROW: f32 = 600.0;
    const GUTTER: f32 = 136.0;

    pub fn new(view: TimeRange, width: f32) -> Self {
        Viewport {
            view,
            left: if width < Self::NARROW { 6.0 } else { Self::GUTTER },
            right: width.max(200.0) - 6.0,
            until: Micros::MAX,
        }
    }

    pub fn is_narrow(&self) -> bool {
        self.left < Self::GUTTER
    }

    pub fn micros_per_pixel(&self) -> f64 {
        self.view.length() as f64 / f64::from(self.right - self.left)
    }

    /// The length of time that this many pixels cover.
    pub fn span_of(&self, pixels: f32) -> Micros {
        (f64::from(pixels) * self.micros_per_pixel()).round() as Micros
    }

    pub fn x(&self, time: Micros) -> f32 {
        (f64::from(self.left) + (time - self.view.from) as f64 / self.micros_per_pixel()) as f32
    }

    pub fn time(&self, x: f32) -> Micros {
        self.view.from + self.span_of(x - self.left)
    }

    pub(super) fn plot(&self) -> Columns {
        Columns { left: self.left, right: self.right }
    }

    /// The last time that is shown.
    pub(super) fn last(&self) -> Micros {
        self.view.to.min(self.until)
    }

    /// Whether any of a stretch of time is in view.
    pub(super) fn shows(&self, from: Micros, to: Micros) -> bool {
        from <= self.last() && to >= self.view.from
    }

    /// Where the visible part of a stretch of time lies.
    pub(super) fn columns(&self, from: Micros, to: Micros) -> Option<Columns> {
        self.shows(from, to)
            .then(|| Columns { left: self.x(from.max(self.view.from)), right: self.x(to.min(self.last())) })
    }

    /// Bars for many stretches of time, left to right, with those that touch on screen joined.
    pub(super) fn bars(
        &self,
        stretches: impl IntoIterator<Item = (Micros, Micros)>,
        y: f32,
        height: f32,
    ) -> Vec<Rect> {
        let mut shown: Vec<_> = stretches.into_iter().filter(|&(from, to)| self.shows(from, to)).collect();
        shown.sort_by_cached_key(|&(from, _)| from);
        let mut visible: Vec<Columns> =
            shown.into_iter().filter_map(|(from, to)| self.columns(from, to)).collect();
        visible.dedup_by(|next, joined| {
            let touches = next.left < joined.right.max(joined.left + 1.0) + 0.6;
            if touches {
                joined.right = joined.right.max(next.right);
            }
            touches
        });
        visible.into_iter().map(|columns| columns.bar(y, height)).collect()
    }

    /// The smallest round length of time that is at least this many pixels wide.
    pub fn round_step(&self, pixels: f32) -> Micros {
        let decimal = (0..7).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let sexagesimal = [SECOND, MINUTE]
            .into_iter()
            .flat_map(|unit| [10, 15, 30, 60, 120, 300].map(|count| count * unit));
        let long = [6 * HOUR, 12 * HOUR, DAY, 5 * DAY, 30 * DAY];
        let least = self.span_of(pixels);
        decimal.chain(sexagesimal).chain(long).find(|&step| step >= least).unwrap_or(LONGEST)
    }

    /// The power of ten that tells neighbouring pixels apart, from a tenth of a second down.
    pub fn precision(&self) -> Micros {
        10_i64.pow((self.span_of(3.0).max(1).ilog10()).min(5))
    }
}
