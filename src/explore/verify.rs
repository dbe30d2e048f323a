//! What breaks a design: for each fault and each harm, the smallest fault that causes it, or that none does.

use super::search::{Aim, Counterexample, Form, Harms, Search, Space, instant};
use super::{Budget, Design};
use crate::plan::{Plan, names_client};
use crate::redis::Key;
use crate::scenario::{Fault, FaultClass, FaultKind, HarmKind, Micros, Scenario, Side};
use crate::trace::ProcessId;

/// How many events the search may simulate for one class of fault, on each pair of clients.
const ALLOWANCE: u64 = 100_000_000;
/// The same for two classes together, on all pairs.
const ALLOWANCE_FOR_TWO: u64 = 25_000_000;
/// The same for each race for a vote.
const ALLOWANCE_FOR_A_RACE: u64 = 1_000_000;

/// Where elections and reconnects are left to chance, so many more seeds are searched.
const OTHER_SEEDS: u64 = 3;

/// An operator's command can break any lock, and a throttle does no more than a pause.
const CLIENT_FAULTS: [FaultKind; 7] = {
    use FaultKind::{ClockJump, Crash, Delay, Interrupt, Partition, Pause, Stall};
    [Pause, Stall, Crash, Interrupt, Partition, Delay, ClockJump]
};
const SERVER_FAULTS: [FaultKind; 7] = {
    use FaultKind::{ClockJump, Crash, Evict, Failover, MigrateSlot, Partition, Pause};
    [Pause, Crash, Failover, Partition, ClockJump, Evict, MigrateSlot]
};

pub(super) const CLIENT_PAUSE: FaultClass = FaultClass { kind: FaultKind::Pause, side: Side::Client };

/// The class of a fault in a file, by the first party that it names.
pub fn class_of(fault: &Fault, scenario: &Scenario) -> Option<FaultClass> {
    let hits_client = fault.on.iter().flatten().next().is_some_and(|name| names_client(name, scenario));
    Some(FaultClass { kind: fault.kind?, side: if hits_client { Side::Client } else { Side::Server } })
}

fn forms_of(class: FaultClass, plan: &Plan) -> Vec<Form> {
    match class.side {
        Side::Client => Form::on_client(class.kind, ProcessId::FIRST, plan, instant(plan)),
        Side::Server => Form::on_servers(class.kind, ProcessId::FIRST, plan),
    }
}

/// The lists of faults that are tried on a pair of clients.
type Lists<'a> = dyn Fn(&Scenario, &Plan) -> Vec<Vec<Form>> + 'a;

fn alone(forms: Vec<Form>) -> Vec<Vec<Form>> {
    forms.into_iter().map(|form| vec![form]).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Breaks(Box<Counterexample>),
    /// None was found, but some get no work done even with no fault.
    NoWorkDone,
    /// None was found, but the search did not cover every run.
    NotFound,
    Holds,
}

impl Outcome {
    pub fn counterexample(&self) -> Option<&Counterexample> {
        if let Outcome::Breaks(found) = self { Some(found) } else { None }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Outcome::Breaks(_) => "breaks",
            Outcome::NoWorkDone => "no-work-done",
            Outcome::NotFound => "not-found",
            Outcome::Holds => "holds",
        }
    }

    /// The worst is the least.
    pub fn severity(&self) -> (u8, Micros) {
        match self {
            Outcome::Breaks(found) => (0, found.size),
            Outcome::NoWorkDone => (1, 0),
            Outcome::NotFound => (2, 0),
            Outcome::Holds => (3, 0),
        }
    }
}

/// What no fault, one, or two together do to a design.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub faults: Vec<FaultClass>,
    pub harm: HarmKind,
    pub outcome: Outcome,
}

/// A design, and what it does with no fault, which every other answer builds on.
pub struct Verifier {
    pub design: Design,
    harms: Harms,
    calm: Search,
}

impl Verifier {
    /// It looks only for these harms, and only for those that the design can do.
    pub async fn new(design: Design, harms: Harms, budget: &Budget) -> Verifier {
        let harms = harms.among(design.harms);
        let mut calm = Search::new(harms, Aim::Each, ALLOWANCE);
        let spaces = design.pairs.iter().map(|pair| Space::of_rivals(pair, &[], design.longest));
        let mut spaces: Vec<Space> = spaces.flatten().collect();
        calm.has_gaps = design.has_more_pairs || spaces.len() < design.pairs.len();
        calm.cover(&mut spaces, budget).await;
        calm.try_as_it_is(&design.as_written, None, budget).await;
        for sample in design.samples() {
            calm.try_as_it_is(&sample, None, budget).await;
        }
        // Only harm counts here. A rival that gives up on so slow a commit says nothing against the design.
        let has_idle_run = calm.has_idle_run;
        let slowed =
            design.slow_commits.iter().filter_map(|pair| Space::of_rivals(pair, &[], design.longest));
        calm.cover(&mut slowed.collect::<Vec<_>>(), budget).await;
        calm.has_idle_run = has_idle_run;
        Verifier { design, harms, calm }
    }

    /// The everyday faults that can happen to this design.
    pub fn classes(&self) -> Vec<FaultClass> {
        everyday().filter(|&class| self.can_happen(class)).collect()
    }

    pub fn with_no_fault(&self) -> Vec<Finding> {
        self.findings(&[], self.harms, &self.calm)
    }

    /// There are none if the fault cannot happen.
    pub async fn with_one_fault(&self, class: FaultClass, budget: &Budget) -> Vec<Finding> {
        let lists = |_: &Scenario, plan: &Plan| alone(forms_of(class, plan));
        let spaces = self.spaces(&lists);
        if spaces.is_empty() {
            return Vec::new();
        }
        let mut search = self.cover(spaces, Aim::Each, budget).await;
        self.sample_races(&lists, &mut search, budget).await;
        // The file may show what takes a third client, or another draw.
        if let Some(own) =
            self.design.with_own_fault.as_ref().filter(|it| class_of(&it.faults[0], it) == Some(class))
        {
            let fault = &own.faults[0];
            let size = fault.by.map(|by| by.size).or(fault.lasts).map_or(0, |span| span.high);
            if size <= self.design.longest {
                search.try_as_it_is(own, Some(size), budget).await;
            }
        }
        self.findings(&[class], self.harms, &search)
    }

    /// Samples the runs with both faults in either order, for the harms that neither causes alone.
    pub async fn with_two_faults(
        &self,
        two: [FaultClass; 2],
        singles: &[Finding],
        budget: &Budget,
    ) -> Vec<Finding> {
        let is_part = |single: &&Finding| single.faults.iter().all(|class| two.contains(class));
        let broken =
            singles.iter().filter(is_part).filter(|single| single.outcome.counterexample().is_some());
        let harms = self.harms.without(broken.map(|single| single.harm).collect());
        let mut spaces = self.spaces(&|_, plan| {
            let [ones, others] = two.map(|class| forms_of(class, plan));
            let mut orders = Vec::new();
            for (one, other) in ones.iter().flat_map(|one| others.iter().map(move |other| (one, other))) {
                orders.push(vec![one.clone(), other.clone()]);
                orders.extend((two[0] != two[1]).then(|| vec![other.clone(), one.clone()]));
            }
            orders
        });
        let share = ALLOWANCE_FOR_TWO / spaces.len().max(1) as u64;
        let mut search = Search::new(harms, Aim::Each, 0);
        for space in spaces.chunks_mut(1) {
            search.allow(share);
            search.sample(space, budget).await;
        }
        search.has_gaps = true;
        self.findings(&two, harms, &search)
    }

    /// The worst that comes of no fault, or of one of the same kind as any of these.
    pub async fn with_a_fault_like(&self, file: &Scenario, budget: &Budget) -> Outcome {
        let faults = &file.faults;
        let has_kind = |class: &FaultClass| faults.iter().any(|fault| fault.kind == Some(class.kind));
        let is_broken = self.harms.iter().any(|harm| self.calm.smallest(harm).is_some());
        let lists = |pair: &Scenario, plan: &Plan| {
            let mut forms: Vec<Form> =
                everyday().filter(has_kind).flat_map(|it| forms_of(it, plan)).collect();
            for own in
                faults.iter().filter_map(|fault| Form::like(fault, file, pair.clients[0].name.as_ref()?))
            {
                if !forms.contains(&own) {
                    forms.push(own);
                }
            }
            if is_broken { Vec::new() } else { alone(forms) }
        };
        let mut search = self.cover(self.spaces(&lists), Aim::Any, budget).await;
        self.sample_races(&lists, &mut search, budget).await;
        let outcomes = self.harms.iter().map(|harm| self.outcome(harm, &search));
        outcomes.min_by_key(Outcome::severity).unwrap_or(Outcome::NotFound)
    }

    fn can_happen(&self, class: FaultClass) -> bool {
        !self.spaces(&|_, plan| alone(forms_of(class, plan))).is_empty()
    }

    /// One for each pair of clients, and each list of faults that can happen to it.
    fn spaces(&self, lists: &Lists) -> Vec<Space> {
        let mut spaces = Vec::new();
        for pair in &self.design.pairs {
            let lists = Plan::new(pair).map(|plan| lists(pair, &plan)).unwrap_or_default();
            spaces
                .extend(lists.iter().filter_map(|forms| Space::of_rivals(pair, forms, self.design.longest)));
        }
        spaces
    }

    async fn cover(&self, mut spaces: Vec<Space>, aim: Aim, budget: &Budget) -> Search {
        let unbroken = self.harms.iter().filter(|&harm| self.calm.smallest(harm).is_none()).collect();
        let allowance = ALLOWANCE * self.design.pairs.len() as u64;
        let mut search = Search::new(unbroken, aim, allowance);
        search.cover(&mut spaces, budget).await;
        for other in 1..=OTHER_SEEDS {
            let mut redrawn: Vec<Space> = spaces.iter().filter_map(|space| space.redrawn(other)).collect();
            if search.has_gaps {
                break;
            }
            search.allow(allowance / 2);
            search.cover(&mut redrawn, budget).await;
        }
        search
    }

    /// The ways in which a vote can split are only sampled.
    async fn sample_races(&self, lists: &Lists<'_>, search: &mut Search, budget: &Budget) {
        for race in &self.design.races {
            let lists = Plan::new(race).map(|plan| lists(race, &plan)).unwrap_or_default();
            let space = |forms: &Vec<Form>| Space::of_faults(race, forms, Key(0), self.design.longest);
            let mut spaces: Vec<Space> = lists.iter().filter_map(space).collect();
            search.allow(ALLOWANCE_FOR_A_RACE);
            search.sample(&mut spaces, budget).await;
            search.has_gaps |= !spaces.is_empty();
        }
    }

    fn findings(&self, faults: &[FaultClass], harms: Harms, search: &Search) -> Vec<Finding> {
        let finding = |harm| Finding { faults: faults.to_vec(), harm, outcome: self.outcome(harm, search) };
        harms.iter().map(finding).collect()
    }

    fn outcome(&self, harm: HarmKind, search: &Search) -> Outcome {
        match self.calm.smallest(harm).or(search.smallest(harm)) {
            Some(found) => Outcome::Breaks(Box::new(found.clone())),
            None if self.calm.has_idle_run => Outcome::NoWorkDone,
            // Never is no answer to twice.
            None if search.has_lost_call && harm == HarmKind::DuplicateCall => Outcome::NoWorkDone,
            None if self.calm.has_gaps || search.has_gaps => Outcome::NotFound,
            None if self.design.unproved.contains(harm) => Outcome::NotFound,
            None => Outcome::Holds,
        }
    }
}

pub(super) fn everyday() -> impl Iterator<Item = FaultClass> {
    let on_clients = CLIENT_FAULTS.map(|kind| FaultClass { kind, side: Side::Client });
    on_clients.into_iter().chain(SERVER_FAULTS.map(|kind| FaultClass { kind, side: Side::Server }))
}
