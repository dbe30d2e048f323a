//! A grid of runs over one or two settings.

use super::Budget;
use super::probe::{at, lease_of, move_fault};
use crate::analysis::{Measures, Run, Verdict, busy_until};
use crate::client::Library;
use crate::plan::{Plan, Process};
use crate::scenario::time::{LONGEST, spell_duration};
use crate::scenario::{
    Cause, Error, FaultKind, Field, MS, Micros, Moment, Place, SECOND, Scenario, Section, Shape, Span, Table,
};
use crate::trace::FaultId;

/// One setting, and the values that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub place: Place,
    pub range: Span,
    pub steps: usize,
    /// Whether the values are counts and not durations.
    pub counts: bool,
}

impl Axis {
    pub const MOST_STEPS: usize = 1000;

    /// `range` is as typed: `1s..60s`, or `1..9` for a count.
    pub fn new(scenario: &Scenario, place: Place, range: &str, steps: usize) -> Result<Axis, Cause> {
        let shape = scenario.field(place).ok_or(Cause::Missing)?.shape();
        let range = match shape {
            Shape::Count => {
                let (low, high) = range.split_once("..").unwrap_or((range, range));
                let [low, high] = [low, high]
                    .map(|end| end.trim().parse::<u32>().map_err(|_| Cause::Expected(Shape::Count)));
                Some(Span::between(low?.into(), high?.into()))
                    .filter(|range| range.low <= range.high)
                    .ok_or(Cause::ReversedRange)?
            }
            Shape::Duration | Shape::DurationOr(_) | Shape::Offset | Shape::Span | Shape::Moment => {
                Moment::parse(range, scenario.zero_clock())?.span
            }
            _ => return Err(Cause::UnknownPath(scenario.path_of(place))),
        };
        let counts = shape == Shape::Count;
        Ok(Axis {
            place,
            range,
            steps: steps.clamp(1, (range.high - range.low + 1).min(Self::MOST_STEPS as i64) as usize),
            counts,
        })
    }

    /// The settings worth sweeping, each with a range around its value. The first two make the default map.
    pub fn choices(scenario: &Scenario, run: &Run) -> Vec<(Place, Span)> {
        let plan = &run.plan;
        let lease = lease_of(plan);
        let whole_run = Span::between(0, busy_until(run).clamp(SECOND, LONGEST) / SECOND * SECOND);
        let up_to = |value: Micros| Span::between(0, (2 * value).clamp(10 * MS, LONGEST));
        let mut choices = Vec::new();
        let mut offer = |section, key, range| choices.push((Place { section, key }, range));
        let mut faults: Vec<_> = plan.faults.iter().enumerate().collect();
        faults.sort_by_cached_key(|(_, fault)| -fault.lasts.map_or(0, |lasts| lasts.high));
        for (index, fault) in faults.into_iter().take(6) {
            // A fault on a client can only matter while its job would be running.
            let process =
                fault.on.first().and_then(|on| on.as_process()).map(|process| &plan.processes[process]);
            let last =
                process.and_then(|process| run.findings.history.holds[process.holds.first].stretches.last());
            let end = last.map(|last| {
                last.to - fault.lasts.filter(|_| fault.kind == FaultKind::Pause).map_or(0, |lasts| lasts.low)
            });
            let during_job = end
                .filter(|&end| end > SECOND && !matches!(fault.kind, FaultKind::Crash | FaultKind::Interrupt))
                .map(|end| Span::between(0, (end + end / 6).min(LONGEST) / SECOND * SECOND));
            offer(Section::Fault(index), "at", during_job.unwrap_or(whole_run));
            match fault.kind {
                FaultKind::ClockJump => offer(Section::Fault(index), "by", up_to(lease)),
                kind if fault.lasts.is_some() || kind == FaultKind::Failover => {
                    offer(
                        Section::Fault(index),
                        "for",
                        up_to(fault.lasts.map_or(0, |lasts| lasts.high * 3 / 4 / SECOND * SECOND).max(lease)),
                    );
                }
                _ => {}
            }
        }
        offer(
            Section::Lock,
            "lease",
            Span::between((lease / 10).max(Library::SHORTEST_LEASE), (3 * lease).min(LONGEST)),
        );
        for (index, client) in scenario.clients.iter().enumerate().take(6) {
            offer(Section::Client(index), "work", up_to(client.work.map_or(0, |work| work.high).max(lease)));
            offer(Section::Client(index), "start", whole_run);
        }
        offer(Section::Lock, "wait", up_to(lease));
        offer(Section::Lock, "renew_every", Span::between((lease / 20).max(MS), lease.max(MS)));
        offer(Section::Network, "latency", up_to(lease / 20));
        if plan.servers.has_replicas() {
            offer(Section::Redis, "replication_lag", up_to(SECOND.max(plan.servers.replication_lag.high)));
            offer(Section::Redis, "down_after", up_to(lease));
        }
        let is_taken = |key| plan.libraries.iter().any(|library| Library::takes(library.recipe, key));
        choices.retain(|(place, _)| place.section != Section::Lock || is_taken(place.key));
        choices
    }

    /// Values are spread evenly, from one end to the other, on whole milliseconds where there is room.
    pub fn value(&self, step: usize) -> i64 {
        let Span { low, high, .. } = self.range;
        let last = self.steps.max(2) as i64 - 1;
        let unit = if !self.counts && high - low >= last * MS { MS } else { 1 };
        if step as i64 == last { high } else { low + (high - low) * step as i64 / last / unit * unit }
    }

    fn set(&self, step: usize, scenario: &mut Scenario) -> Result<(), Error> {
        if let (Section::Fault(index), "at") = (self.place.section, self.place.key) {
            let moment = scenario.moment(self.value(step));
            let fault = &mut scenario.faults[index];
            fault.at = Some(moment);
            fault.after = None;
            fault.of = None;
            return Ok(());
        }
        scenario.type_in(
            self.place,
            &if self.counts { self.value(step).to_string() } else { spell_duration(self.value(step)) },
        )
    }

    /// Sets a fault's start or length straight in the plan, which spares checking it all again.
    fn set_planned(&self, step: usize, plan: &mut Plan) -> bool {
        match (self.place.section, self.place.key) {
            (Section::Fault(index), "at") => {
                move_fault(plan, FaultId::new(index), at(self.value(step)), None)
            }
            (Section::Fault(index), "for") => {
                plan.faults[index].lasts = Some(Span::exactly(self.value(step)))
            }
            _ => return false,
        }
        true
    }
}

/// What a key that `[lock]` leaves out means, if that is the same for every client that it would apply to.
fn shared_default(place: Place, plan: &Plan, scenario: &Scenario) -> Option<String> {
    if place.section != Section::Lock {
        return None;
    }
    let inherits = |process: &Process| {
        !scenario.clients[process.client].lock.field(place.key).is_some_and(Field::is_set)
    };
    let mut defaults = plan
        .lockers()
        .filter(|(process, _)| inherits(process))
        .map(|(_, library)| library.as_settings().field(place.key)?.typed(None));
    let first = defaults.next()?;
    defaults.all(|other| other == first).then_some(first)?
}

/// What the map keeps of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub verdict: Verdict,
    pub double_hold: Micros,
}

impl From<&Measures> for Cell {
    fn from(measures: &Measures) -> Self {
        Cell { verdict: measures.verdict(), double_hold: measures.double_hold }
    }
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub x: Axis,
    pub y: Option<Axis>,
    scenario: Scenario,
    plan: Plan,
}

impl Grid {
    /// Fails if the last cell cannot exist, as with a key that its fault does not take.
    pub fn new(scenario: &Scenario, x: Axis, y: Option<Axis>) -> Result<Grid, Error> {
        let mut scenario = scenario.clone();
        [x].into_iter().chain(y).try_for_each(|axis| axis.set(axis.steps - 1, &mut scenario))?;
        Ok(Grid { x, y, plan: Plan::new(&scenario)?, scenario })
    }

    pub fn rows(&self) -> usize {
        self.y.map_or(1, |y| y.steps)
    }

    /// One cell's measures. `None` if its settings cannot exist.
    pub async fn measure(&mut self, column: usize, row: usize, budget: &Budget) -> Option<Measures> {
        if !(self.x.set_planned(column, &mut self.plan)
            && self.y.is_none_or(|y| y.set_planned(row, &mut self.plan)))
        {
            self.set(column, row).ok()?;
            self.plan = Plan::new(&self.scenario).ok()?;
        }
        Some(budget.measure(&self.plan, self.plan.seed).await)
    }

    fn set(&mut self, column: usize, row: usize) -> Result<(), Error> {
        self.x.set(column, &mut self.scenario)?;
        self.y.map_or(Ok(()), |y| y.set(row, &mut self.scenario))
    }

    /// Where a scenario lies on the two axes, if it gives both settings one value.
    pub fn position(&self, plan: &Plan, scenario: &Scenario) -> Option<(i64, i64)> {
        let value = |axis: Axis| {
            let typed = scenario.field(axis.place)?.typed(None);
            let default = || shared_default(axis.place, plan, scenario);
            Some(Axis::new(scenario, axis.place, &typed.or_else(default)?, 1).ok()?.range.low)
        };
        Some((value(self.x)?, self.y.map_or(Some(0), value)?))
    }

    /// One cell as a scenario to open.
    pub fn case(mut self, column: usize, row: usize) -> Option<Scenario> {
        self.set(column, row).ok()?;
        let measures = super::finish(Budget::default().try_out(&self.scenario), || {})?;
        self.scenario.fit_duration(measures.end, measures.unfinished);
        Some(self.scenario)
    }
}
