//! The runs that one search chooses among: a scenario, with its faults and its rival still to be placed.

use smallvec::SmallVec;

use super::Harms;
use super::forms::{Form, Scale};
use super::story::{Narrator, Story};
use crate::analysis::{Metered, Work};
use crate::client::{Backend, Library};
use crate::explore::Budget;
use crate::plan::{Plan, PlannedFault};
use crate::redis::Key;
use crate::scenario::time::LONGEST;
use crate::scenario::{MS, Micros, Moment, OnFail, Scenario, Span};
use crate::sim::World;
use crate::trace::FaultId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Placement {
    pub start: Micros,
    pub size: Micros,
}

/// One run. What has not been placed yet is left out of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Point {
    pub faults: SmallVec<Placement, 2>,
    pub rival: Option<Micros>,
}

impl Point {
    /// That of its larger fault.
    pub fn size(&self) -> Micros {
        self.faults.iter().map(|fault| fault.size).max().unwrap_or(0)
    }
}

/// What a run came to.
pub(super) struct Probe {
    pub story: Story,
    pub harms: Harms,
    /// Whether a job held a lock that the store did not back.
    pub is_exposed: bool,
    pub work: Work,
    pub has_unfinished_job: bool,
    pub is_cut_short: bool,
}

impl Probe {
    pub fn is_like(&self, other: &Probe) -> bool {
        self.story.is_same(&other.story) && (self.harms, self.is_exposed) == (other.harms, other.is_exposed)
    }
}

pub struct Space {
    scenario: Scenario,
    forms: Vec<Form>,
    plan: Plan,
    /// The faults of the forms that the latest point left out, last first.
    unplaced: Vec<PlannedFault>,
    first_searched: FaultId,
    /// The key whose story is followed.
    key: Key,
    /// Whether the last client's start is searched too.
    pub(super) has_rival: bool,
    /// Whether a job that has the store behind it leaves a rival no opening, however long it takes.
    pub(super) is_sealed: bool,
    /// The shortest time that is told apart.
    pub(super) instant: Micros,
    pub(super) longest: Micros,
}

/// Redis counts milliseconds, but a fault must be able to fall between a request and its reply.
pub fn instant(plan: &Plan) -> Micros {
    if plan.latency.low == 0 { MS } else { plan.latency.low.min(MS) }
}

fn is_sealed(plan: &Plan) -> bool {
    let heeds_lock = |library: &Library| library.backend() != Backend::None && library.on_fail == OnFail::End;
    // Seats let several in, and a Lease can be taken over while it still names its holder.
    !plan.names_keys()
        && !plan.servers.goes_by_seats
        && plan.servers.backend != Backend::Kubernetes
        && plan.libraries.iter().all(heeds_lock)
        && plan.jobs.iter().all(|job| job.keeps_data_inside_lock(plan.data.isolation))
}

impl Space {
    /// Adds faults to a scenario that otherwise stays as it is. `None` if they cannot happen in it.
    pub fn of_faults(scenario: &Scenario, forms: &[Form], key: Key, longest: Micros) -> Option<Space> {
        let mut with_faults = scenario.clone();
        with_faults.faults.extend(forms.iter().map(|form| form.placed(Moment::at(0), longest)));
        let plan = Plan::new(&with_faults).ok()?;
        Some(Space {
            scenario: scenario.clone(),
            forms: forms.to_vec(),
            unplaced: Vec::new(),
            first_searched: FaultId::new(scenario.faults.len()),
            key,
            has_rival: false,
            is_sealed: is_sealed(&plan),
            instant: instant(&plan),
            longest,
            plan,
        })
    }

    /// The same where the last client can come at any moment. It follows the first key.
    pub fn of_rivals(scenario: &Scenario, forms: &[Form], longest: Micros) -> Option<Space> {
        Some(Space { has_rival: true, ..Space::of_faults(scenario, forms, Key(0), longest)? })
    }

    /// The same under a later seed. `None` unless a fault can upset sessions or a Lease, whose timing varies most.
    pub fn redrawn(&self, later_by: u64) -> Option<Space> {
        let seed = self
            .plan
            .seed
            .checked_add(later_by)
            .filter(|_| self.upsets_sessions() || self.plan.servers.backend == Backend::Kubernetes);
        Space::of_rivals(&Scenario { seed: Some(seed?), ..self.scenario.clone() }, &self.forms, self.longest)
    }

    pub(super) fn fault_count(&self) -> usize {
        self.forms.len()
    }

    pub(super) fn has_size(&self, fault: usize) -> bool {
        self.forms[fault].scale != Scale::None
    }

    /// Whether the store has sessions, and a fault can upset them.
    pub(super) fn upsets_sessions(&self) -> bool {
        self.plan.servers.is_consensus() && !self.forms.iter().all(Form::only_hits_database)
    }

    pub(super) fn latency(&self) -> Micros {
        self.plan.latency.low
    }

    /// When the first client's job begins.
    pub(super) fn first_start(&self) -> Micros {
        self.plan.jobs[0].start.low
    }

    /// How much earlier the whole run could be. A file's own faults keep their times.
    pub(super) fn lead(&self, point: &Point) -> Micros {
        let starts = point.faults.iter().map(|fault| fault.start).chain(point.rival);
        let is_design = self.has_rival && self.scenario.faults.is_empty() && self.scenario.clients.len() == 2;
        if is_design { starts.fold(self.first_start(), Micros::min) } else { 0 }
    }

    /// Whether a fault singles out the first client, so that it matters who comes first.
    pub(super) fn hits_first_client(&self) -> bool {
        let faults = self.plan.faults.iter().chain(&self.unplaced);
        faults.flat_map(|fault| &fault.on).any(|party| party.as_process().is_some())
    }

    pub(super) fn is_whole(&self, point: &Point) -> bool {
        point.faults.len() == self.forms.len() && point.rival.is_some() == self.has_rival
    }

    fn arrange(&mut self, point: &Point) {
        let Space { plan, unplaced, .. } = self;
        let wanted = self.first_searched.index() + point.faults.len();
        while plan.faults.len() > wanted {
            unplaced.extend(plan.faults.pop());
        }
        while plan.faults.len() < wanted {
            plan.faults.extend(unplaced.pop());
        }
        let searched = plan.faults.iter_mut().skip(self.first_searched.index());
        for ((fault, form), placement) in searched.zip(&self.forms).zip(&point.faults) {
            form.place(fault, placement.start, placement.size);
        }
        if self.has_rival {
            let rival = plan.jobs.len() - 1;
            plan.jobs[rival].start = Span::exactly(point.rival.unwrap_or(0));
            // A rival that is left out comes after the end, and the run must not wait for it.
            plan.duration = point.rival.is_none().then(|| plan.horizon());
            plan.jobs[rival].start = Span::exactly(point.rival.unwrap_or(LONGEST));
        }
    }

    fn world(&self) -> World<'_> {
        let world = World::new(&self.plan, self.plan.seed).without_log();
        if self.has_rival { world } else { world.stretching() }
    }

    pub(super) async fn probe(&mut self, point: &Point, budget: &Budget) -> Probe {
        self.arrange(point);
        let mut narrator = Narrator::new(&self.plan, self.key, self.first_searched);
        let run = Metered::new(&self.plan, self.world()).watched_by(&mut narrator);
        let measures = budget.meter(&self.plan, run).await;
        Probe {
            story: narrator.into_story(),
            harms: Harms::of(&measures),
            is_exposed: measures.stale > 0,
            work: measures.work,
            has_unfinished_job: measures.unfinished > 0,
            is_cut_short: measures.cut_short.is_some(),
        }
    }

    /// The times up to `until` at which something happens in a run.
    pub(super) async fn instants(&mut self, point: &Point, until: Micros, budget: &Budget) -> Vec<Micros> {
        self.arrange(point);
        budget.instants(&self.plan, self.world(), until).await
    }

    /// The file that plays this run, with everything so much earlier.
    pub(super) fn scenario_at(&self, point: &Point, earlier_by: Micros) -> Scenario {
        let mut scenario = self.scenario.clone();
        for (form, placement) in self.forms.iter().zip(&point.faults) {
            scenario.faults.push(form.placed(self.scenario.moment(placement.start), placement.size));
        }
        if let (Some(start), Some(rival)) = (point.rival, scenario.clients.last_mut()) {
            rival.start = Some(self.scenario.moment(start));
        }
        if earlier_by > 0 {
            scenario.moments().for_each(|moment| *moment = moment.shifted(-earlier_by));
        }
        scenario
    }
}
