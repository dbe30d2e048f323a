//! Which stretch of time is on screen, and where each time falls.

use crate::analysis::{Run, busy_until};
use crate::scenario::time::{DAY, HOUR, LONGEST, MINUTE};
use crate::scenario::{MS, Micros, SECOND};
use crate::trace::{Event, Party};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub from: Micros,
    pub to: Micros,
}

impl View {
    /// Narrow enough to spread one fast round trip over the screen.
    const NARROWEST: Micros = 100;

    /// The whole run, or the eventful part of one that only ended at its time limit.
    pub fn fit(run: &Run) -> View {
        let history = &run.findings.history;
        let mut end = history.end;
        if run.plan.duration.is_none() && end == run.plan.horizon() {
            let faults = history.incidents.iter().map(|it| if it.to < end { it.to } else { it.from });
            let lease =
                run.plan.libraries.iter().filter_map(|library| library.lease).max().unwrap_or(30 * SECOND);
            end = end.min(faults.fold(busy_until(run), Micros::max) + 2 * lease);
        } else if run.plan.duration.is_none() {
            // A key on a dead node keeps the run going until it expires, with nothing to see.
            let is_seen = |&&(at, event): &&(Micros, Event)| match event {
                Event::Key { node, .. } => !history.is_down_at(Party::Node(node), at),
                _ => !matches!(event, Event::RunEnded { .. }),
            };
            end = run.trace.events.iter().rfind(is_seen).map_or(end, |event| event.0);
        }
        let end = end.max(10 * MS);
        View { from: -end / 50, to: end + end / 12 }
    }

    pub fn length(self) -> Micros {
        self.to - self.from
    }

    pub fn contains(self, time: Micros) -> bool {
        (self.from..=self.to).contains(&time)
    }

    pub fn union(self, other: View) -> View {
        View { from: self.from.min(other.from), to: self.to.max(other.to) }
    }

    /// Keeps the time `about` where it is on screen. A factor above 1 zooms in.
    pub fn zoomed(self, factor: f64, about: Micros) -> View {
        let length = ((self.length() as f64 / factor) as Micros).clamp(Self::NARROWEST, 2 * LONGEST);
        let from = about - ((about - self.from) as f64 * length as f64 / self.length() as f64) as Micros;
        View { from, to: from + length }.panned(0)
    }

    /// Stops a little before time zero.
    pub fn panned(self, by: Micros) -> View {
        let from = (self.from + by).clamp(-self.length() / 4, LONGEST);
        View { from, to: from + self.length() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub view: View,
    pub left: f32,
    pub right: f32,
}

impl Viewport {
    /// Under this width, each lane's name goes above it and not beside it.
    const NARROW: f32 = 600.0;
    const GUTTER: f32 = 136.0;

    pub fn new(view: View, width: f32) -> Self {
        Viewport {
            view,
            left: if width < Self::NARROW { 6.0 } else { Self::GUTTER },
            right: width.max(200.0) - 6.0,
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

    /// The visible pixels of a stretch of time.
    pub fn pixels(&self, from: Micros, to: Micros) -> Option<(f32, f32)> {
        (from <= self.view.to && to >= self.view.from)
            .then(|| (self.x(from.max(self.view.from)), self.x(to.min(self.view.to))))
    }

    /// The visible pixels of many stretches, left to right, with those that touch on screen joined.
    pub fn runs(&self, spans: impl IntoIterator<Item = (Micros, Micros)>) -> Vec<(f32, f32)> {
        let mut runs: Vec<_> = spans.into_iter().filter_map(|(from, to)| self.pixels(from, to)).collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        runs.dedup_by(|next, run| {
            let touches = next.0 < run.1.max(run.0 + 1.0) + 0.6;
            if touches {
                run.1 = run.1.max(next.1);
            }
            touches
        });
        runs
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
