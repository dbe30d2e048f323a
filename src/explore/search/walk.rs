//! One pass through one space.

use super::line::{Cell, Line, Next};
use super::space::{Placement, Point, Probe, Space};
use super::story::Story;
use super::{Aim, Counterexample, Coverage, Harms, Search};
use crate::analysis::Work;
use crate::explore::Budget;
use crate::random::Stream;
use crate::scenario::{Expect, HarmKind, Micros, SECOND, Span};

/// A smaller fault is looked for only if it would be smaller by one part in this many.
const PRECISION: Micros = 200;
/// Between two beats of a story come only renewals and tries, which repeat. So many of their instants are kept
/// from each end.
const ROUTINE_INSTANTS: usize = 10;
/// How many sizes are tried for a store with sessions, besides the ends of cells.
const SIZE_STEPS: Micros = 200;
/// A lock call takes the key within so many round trips.
const ROUND_TRIPS: Micros = 3;
/// Clients follow a new primary within this time, which is in no story.
const AFTERMATH: Micros = 6 * SECOND;

/// A value that the search chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Axis {
    /// That of the next fault, which is then as large as it can be.
    Start,
    /// That of the latest fault.
    Size,
    /// The rival's arrival, once the faults are placed and the first client has begun.
    Arrival,
    /// The rival's arrival, before the faults are placed. They can then fall on whoever waits, or comes second.
    Meeting,
}

pub(super) struct Walk<'a> {
    search: &'a mut Search,
    space: &'a mut Space,
    coverage: Coverage,
    budget: &'a Budget,
    /// For each harm, the smallest run of this space, if it beats those of the spaces before.
    best: Vec<(HarmKind, Point)>,
    /// In a sample, the stories that have been followed, each with the number of axes that were left.
    followed: Vec<(usize, Story)>,
    /// That of the first client with no fault and no rival.
    alone: Story,
}

impl<'a> Walk<'a> {
    pub fn new(search: &'a mut Search, space: &'a mut Space, coverage: Coverage, budget: &'a Budget) -> Self {
        Walk {
            search,
            space,
            coverage,
            budget,
            best: Vec::new(),
            followed: Vec::new(),
            alone: Story::default(),
        }
    }

    pub async fn run(mut self) {
        let faults: Vec<Axis> = (0..self.space.fault_count())
            .flat_map(|fault| [Some(Axis::Start), self.space.has_size(fault).then_some(Axis::Size)])
            .flatten()
            .collect();
        if !self.space.has_rival {
            self.walk(&Point::default(), &faults).await;
        } else if faults.is_empty() {
            // A job that fails even alone must not hide behind a rival that does its work.
            self.search.has_idle_run |= self.probe(&Point::default()).await.work != Work::Done;
            self.walk(&Point::default(), &[Axis::Arrival]).await;
        } else {
            self.alone = self.probe(&Point::default()).await.story;
            self.walk(&Point::default(), &[&faults[..], &[Axis::Arrival]].concat()).await;
            self.followed.clear();
            for arrival in self.meetings().await {
                self.walk(&Point { rival: Some(arrival), ..Point::default() }, &faults).await;
            }
        }
        for harm in self.search.wanted.iter() {
            self.report(harm).await;
        }
    }

    fn smallest(&self, harm: HarmKind) -> Option<Micros> {
        let ours = self.best.iter().find(|(found, _)| *found == harm).map(|(_, point)| point.size());
        ours.or(self.search.smallest(harm).map(|found| found.size))
    }

    /// The largest size at which this harm would be news.
    fn bound_for(&self, harm: HarmKind) -> Micros {
        let instant = self.space.instant;
        let margin = |size: Micros| (size / PRECISION / instant).max(1) * instant;
        self.smallest(harm).map_or(self.space.longest, |size| size - margin(size))
    }

    fn bound(&self) -> Micros {
        let bounds = self.search.wanted.iter().map(|harm| self.bound_for(harm));
        if self.search.aim == Aim::Each { bounds.max() } else { bounds.min() }.unwrap_or(-1)
    }

    fn is_over(&mut self) -> bool {
        let has_sizes = (0..self.space.fault_count()).any(|fault| self.space.has_size(fault));
        let is_settled = self.bound() < if has_sizes { self.space.instant } else { 0 };
        self.search.has_gaps |= !is_settled && self.search.allowance == 0;
        is_settled || self.search.allowance == 0
    }

    async fn probe(&mut self, point: &Point) -> Probe {
        let spent_before = self.budget.spent();
        let probe = self.space.probe(point, self.budget).await;
        let search = &mut *self.search;
        search.allowance = search.allowance.saturating_sub(self.budget.spent() - spent_before);
        search.runs += 1;
        search.has_gaps |= probe.is_cut_short;
        if self.space.is_whole(point) {
            search.has_idle_run |= probe.work != Work::Done || probe.has_unfinished_job;
            search.has_lost_call |= matches!(probe.work, Work::CallLost(_));
            for harm in probe.harms.among(search.wanted).iter() {
                if self.smallest(harm).is_none_or(|size| point.size() < size) {
                    self.best.retain(|(found, _)| *found != harm);
                    self.best.push((harm, point.clone()));
                }
            }
        }
        probe
    }

    /// The point with room for a value on this axis.
    fn extended(&self, point: &Point, axis: Axis) -> Point {
        let mut extended = point.clone();
        if axis == Axis::Start {
            let size = if self.space.has_size(point.faults.len()) { self.bound() } else { 0 };
            extended.faults.push(Placement { start: 0, size });
        }
        extended
    }

    /// The line along an axis, and the values on it that count even inside a cell.
    async fn line(&mut self, point: &Point, axis: Axis) -> (Line, Vec<Micros>) {
        let instant = self.space.instant;
        if axis == Axis::Size {
            let hints = self.size_hints(point);
            return (Line::new(instant, self.bound(), &hints, instant), Vec::new());
        }
        let story = self.probe(point).await.story;
        let first_start = self.space.first_start();
        let end = story.end().max(first_start) + AFTERMATH;
        let (from, to) = match (axis, point.faults.last(), point.rival) {
            (Axis::Start, Some(earlier), _) => (earlier.start, end),
            // Before the second comes and once it is in, one client is alone, which the first order covers.
            (Axis::Start, None, Some(arrival)) => {
                let second = arrival.max(first_start);
                (second, story.last_answer().filter(|&at| at >= second).unwrap_or(end) + instant)
            }
            (Axis::Start, None, None) => (0, end),
            (Axis::Meeting, ..) if self.space.hits_first_client() => (0, first_start),
            (Axis::Size | Axis::Arrival | Axis::Meeting, ..) => (first_start, end),
        };
        let mut hints = Vec::new();
        if axis == Axis::Start {
            // A story leaves out the messages, and a fault can fall between any two of them.
            let instants = self.space.instants(point, to, self.budget).await;
            hints.extend(without_routine(&instants, story.times()).flat_map(|time| [time, time + instant]));
        } else if axis == Axis::Arrival {
            // A rival whose request lands just as the key goes is in sooner than one that has to wait for it.
            let latency = self.space.latency();
            let just_in_time =
                |at| (0..ROUND_TRIPS).map(move |trips| at - (2 * trips + 1) * latency + instant);
            hints.extend(story.openings().flat_map(just_in_time));
        }
        hints.sort_by_cached_key(|&time| time);
        hints.dedup();
        (Line::new(from, to, &hints, instant), hints)
    }

    /// Whether a session survives turns on when its client happens to reconnect, which no story tells. So sizes are
    /// also tried at even steps, which begin elsewhere for each start.
    fn size_hints(&self, point: &Point) -> Vec<Micros> {
        let Some(latest) = point.faults.last().filter(|_| point.rival.is_none()) else { return Vec::new() };
        if !self.space.upsets_sessions() {
            return Vec::new();
        }
        let instant = self.space.instant;
        let step = (self.space.longest / SIZE_STEPS / instant).max(1);
        let first = Stream::new(latest.start as u64).draw(Span::between(1, step));
        (0..SIZE_STEPS).map(|taken| (first + taken * step) * instant).collect()
    }

    /// Returns the harms that it met.
    async fn walk(&mut self, point: &Point, axes: &[Axis]) -> Harms {
        let mut met = Harms::NONE;
        let Some((&axis, rest)) = axes.split_first().filter(|_| !self.is_over()) else { return met };
        // Every start is tried with the same size, though the bound may fall meanwhile.
        let origin = self.extended(point, axis);
        let (mut line, hints) = self.line(point, axis).await;
        let mut previous: Option<(Micros, Harms)> = None;
        while let Some(cell) = self.next_cell(&mut line, &origin, axis).await {
            if rest.is_empty() {
                met = met.with(cell.probe.harms);
                continue;
            }
            if rest == [Axis::Arrival] && self.is_undisturbed(&cell.probe) {
                previous = Some((cell.to, Harms::NONE));
                continue;
            }
            for value in self.values_in(cell, &hints, rest.len()) {
                let harms = Box::pin(self.walk(&at_value(&origin, axis, value), rest)).await;
                if let (Axis::Size, [Axis::Arrival], Some((harmless, before))) = (axis, rest, previous) {
                    for harm in harms.without(before).among(self.search.wanted).iter() {
                        self.narrow(&origin, harm, harmless, false).await;
                    }
                }
                previous = Some((value, harms));
                met = met.with(harms);
            }
        }
        met
    }

    async fn next_cell(&mut self, line: &mut Line, origin: &Point, axis: Axis) -> Option<Cell> {
        while !self.is_over() {
            match line.next() {
                Next::Probe(at) => line.learn(at, self.probe(&at_value(origin, axis, at)).await),
                Next::Cell(cell) => return Some(cell),
                Next::Done => break,
            }
        }
        None
    }

    /// Whether the first client, alone, had the store behind it for as long as it held, and did its job as with no
    /// fault. It then leaves a rival no opening. What the faults do to the rival is seen when that comes first, or waits.
    fn is_undisturbed(&self, probe: &Probe) -> bool {
        let is_as_alone = probe.story.has_same_job(&self.alone) || !probe.story.has_holder();
        self.space.is_sealed && probe.harms.is_empty() && !probe.is_exposed && is_as_alone
    }

    /// The arrivals at each end of every different way in which the two can meet with no fault.
    async fn meetings(&mut self) -> Vec<Micros> {
        let origin = Point::default();
        let (mut line, _) = self.line(&origin, Axis::Meeting).await;
        let mut ways: Vec<Cell> = Vec::new();
        while let Some(cell) = self.next_cell(&mut line, &origin, Axis::Meeting).await {
            match ways.last_mut() {
                Some(way) if way.probe.story.has_same_plot(&cell.probe.story) => way.to = cell.to,
                _ => ways.push(cell),
            }
        }
        ways.into_iter().flat_map(|way| self.values_in(way, &[], usize::MAX)).collect()
    }

    /// The values of a cell from which to go on.
    fn values_in(&mut self, cell: Cell, hints: &[Micros], axes_left: usize) -> Vec<Micros> {
        let Cell { from, to, probe } = cell;
        if self.coverage == Coverage::Whole {
            let inside = hints.iter().copied().filter(|&hint| from < hint && hint < to);
            return [from].into_iter().chain(inside).chain((from < to).then_some(to)).collect();
        }
        if self.followed.iter().any(|(left, story)| *left == axes_left && story.is_same(&probe.story)) {
            return Vec::new();
        }
        self.followed.push((axes_left, probe.story));
        vec![from + (to - from) / 2 / self.space.instant * self.space.instant]
    }

    /// Looks above a harmless size of the latest fault for the least at which some arrival does the harm.
    async fn narrow(&mut self, point: &Point, harm: HarmKind, mut harmless: Micros, is_exact: bool) {
        let instant = self.space.instant;
        let mut has_improved = false;
        while self.search.allowance > 0 {
            let Some(smallest) = self.smallest(harm) else { return };
            let bound = if is_exact { smallest - instant } else { self.bound_for(harm) };
            if bound <= harmless || point.faults.iter().rev().skip(1).any(|other| other.size > bound) {
                return;
            }
            // Most places cannot beat the best so far, and one try at the bound shows that.
            let middle = harmless + ((bound - harmless) / 2 / instant).max(1) * instant;
            let size = if has_improved { middle } else { bound };
            let resized = at_value(point, Axis::Size, size);
            let harms = match self.space.is_whole(&resized) {
                true => self.probe(&resized).await.harms,
                false => Box::pin(self.walk(&resized, &[Axis::Arrival])).await,
            };
            if harms.contains(harm) {
                has_improved = true;
            } else {
                harmless = size;
            }
        }
    }

    /// Hands the best run of this space to the search, as a file that has been seen to do the harm.
    async fn report(&mut self, harm: HarmKind) {
        let best = |walk: &Self| walk.best.iter().find(|(found, _)| *found == harm).map(|it| it.1.clone());
        let Some(point) = best(self) else { return };
        if point.size() > 0 {
            let nearly = (point.size() - 2 * point.size() / PRECISION - self.space.instant).max(0);
            self.narrow(&point, harm, nearly / self.space.instant * self.space.instant, true).await;
        }
        let point = best(self).unwrap_or(point);
        // A server's own timers can make a run that begins at zero go differently.
        for earlier_by in [self.space.lead(&point), 0] {
            let mut scenario = self.space.scenario_at(&point, earlier_by);
            let Some(measures) = self.budget.try_out(&scenario).await.filter(|it| it.has(harm)) else {
                continue;
            };
            scenario.fit_duration(measures.end, measures.unfinished);
            scenario.expect = Expect::default();
            self.search.found.retain(|found| found.harm != harm);
            return self.search.found.push(Counterexample {
                harm,
                added: point.faults.len(),
                size: point.size(),
                scenario,
            });
        }
        self.search.has_gaps = true;
    }
}

/// The point with another value on an axis that it already has.
fn at_value(point: &Point, axis: Axis, value: Micros) -> Point {
    let mut moved = point.clone();
    match (axis, moved.faults.last_mut()) {
        (Axis::Start, Some(latest)) => latest.start = value,
        (Axis::Size, Some(latest)) => latest.size = value,
        (Axis::Start | Axis::Size, None) => {}
        (Axis::Arrival | Axis::Meeting, _) => moved.rival = Some(value),
    }
    moved
}

/// The instants that are near a beat of the story.
fn without_routine<'i>(instants: &'i [Micros], beats: &'i [Micros]) -> impl Iterator<Item = Micros> + 'i {
    let chapter = |time: &Micros| beats.partition_point(|beat| beat <= time);
    instants.chunk_by(move |one, next| chapter(one) == chapter(next)).flat_map(move |chapter| {
        let (first, rest) = chapter.split_at(ROUTINE_INSTANTS.min(chapter.len()));
        first.iter().chain(&rest[rest.len().saturating_sub(ROUTINE_INSTANTS)..]).copied()
    })
}
