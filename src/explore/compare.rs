//! Designs against faults: the user's own and the usual alternatives, with the same job and lease.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::probe::usual_bound;
use super::recipes::with_recipe;
use super::verify::everyday;
use super::{Budget, Counterexample, Design, Finding, Harms, Outcome, Verifier};
use crate::plan::Plan;
use crate::scenario::{FaultClass, FaultKind, Guard, HarmKind, Micros, Recipe, Scenario, Side};

const USUAL_FAULTS: [(FaultKind, Side); 8] = [
    (FaultKind::Pause, Side::Client),
    (FaultKind::Crash, Side::Client),
    (FaultKind::Interrupt, Side::Client),
    (FaultKind::Partition, Side::Client),
    (FaultKind::Delay, Side::Client),
    (FaultKind::Crash, Side::Server),
    (FaultKind::Failover, Side::Server),
    (FaultKind::ClockJump, Side::Server),
];

/// The alternatives that every comparison has, with the database as the user has it.
pub const USUAL_RECIPES: [Recipe; 2] = [Recipe::SetnxExpire, Recipe::Redlock];

const WORST_FIRST: [HarmKind; 4] =
    [HarmKind::BadWrite, HarmKind::DuplicateCall, HarmKind::Stuck, HarmKind::DoubleHold];

/// Which faults are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    #[default]
    Usual,
    Every,
    /// Each of the usual ones, alone or with another.
    Two,
}

pub struct Contender {
    pub scenario: Scenario,
    pub plan: Plan,
    pub is_own: bool,
}

/// The worst that one fault does to one design.
#[derive(Clone, Debug, PartialEq)]
pub enum Worst {
    /// The design has nothing that this fault could hit.
    Impossible,
    /// Two get in, and the data stays right.
    OnlyOverlap(Box<Counterexample>),
    Outcome(Outcome),
}

impl Worst {
    pub fn counterexample(&self) -> Option<&Counterexample> {
        match self {
            Worst::Impossible => None,
            Worst::OnlyOverlap(found) => Some(found),
            Worst::Outcome(outcome) => outcome.counterexample(),
        }
    }

    fn of(findings: &[&Finding], scope: Scope) -> Worst {
        let worst_of = |harm| {
            let outcomes = findings.iter().filter(|it| it.harm == harm).map(|it| &it.outcome);
            outcomes.min_by_key(|outcome| outcome.severity())
        };
        let outcomes: Vec<&Outcome> = WORST_FIRST.into_iter().filter_map(worst_of).collect();
        let is_ruled_out = |outcome: &Outcome| match outcome {
            Outcome::Holds => true,
            // Two faults are only sampled, and the table says so.
            Outcome::NotFound => scope == Scope::Two,
            Outcome::Breaks(_) | Outcome::NoWorkDone => false,
        };
        let is_data_safe = worst_of(HarmKind::BadWrite).is_some_and(is_ruled_out)
            && worst_of(HarmKind::DuplicateCall).is_none_or(is_ruled_out);
        match outcomes.into_iter().min_by_key(|outcome| outcome.severity().0) {
            None => Worst::Impossible,
            Some(Outcome::Breaks(found)) if found.harm == HarmKind::DoubleHold && is_data_safe => {
                Worst::OnlyOverlap(found.clone())
            }
            Some(Outcome::Holds) if scope == Scope::Two => Worst::Outcome(Outcome::NotFound),
            Some(outcome) => Worst::Outcome(outcome.clone()),
        }
    }
}

pub struct Comparison {
    pub scope: Scope,
    pub contenders: Vec<Contender>,
    pub faults: Vec<FaultClass>,
    /// The largest fault that is tried.
    pub longest: Micros,
}

impl Comparison {
    /// `added` are further recipes to compare.
    pub fn new(scenario: &Scenario, plan: &Plan, scope: Scope, added: &[Recipe]) -> Comparison {
        let calm = scenario.without_faults();
        let own_check = if plan.data.is_once() { Guard::UniqueKey } else { Guard::VersionCas };
        let guarded = [(Recipe::Etcd, Some(Guard::FencingReads)), (Recipe::Redisson, Some(own_check))];
        let usual = USUAL_RECIPES.map(|recipe| (recipe, None)).into_iter().chain(guarded);
        let further = added.iter().filter(|recipe| !USUAL_RECIPES.contains(recipe));
        let mut contenders = vec![Contender { scenario: scenario.clone(), plan: plan.clone(), is_own: true }];
        for (recipe, guard) in usual.chain(further.map(|&recipe| (recipe, None))) {
            let mut scenario = with_recipe(&calm, recipe, plan);
            scenario.resource.guard = guard.or(scenario.resource.guard);
            // No guard on the database can take a call back.
            if guard == Some(own_check) && Harms::possible_in(plan).contains(HarmKind::DuplicateCall) {
                scenario.resource.idempotent_calls = Some(true);
            }
            contenders.extend(Plan::new(&scenario).ok().map(|plan| Contender {
                scenario,
                plan,
                is_own: false,
            }));
        }
        let faults = match scope {
            Scope::Every => everyday().collect(),
            Scope::Usual | Scope::Two => USUAL_FAULTS.map(|(kind, side)| FaultClass { kind, side }).into(),
        };
        Comparison { scope, contenders, faults, longest: usual_bound(plan) }
    }

    /// The columns, in groups that can be searched apart from each other.
    pub fn column_groups(&self) -> Vec<Range<usize>> {
        let group = if self.scope == Scope::Two { self.faults.len() } else { 1 };
        (0..self.faults.len()).step_by(group).map(|first| first..first + group).collect()
    }

    /// Reports each of these cells of one row, by its column, as soon as it is known. They are whole groups.
    pub async fn search(
        &self,
        row: usize,
        columns: Range<usize>,
        budget: &Budget,
        mut report: impl FnMut(usize, Worst),
    ) {
        let Contender { scenario, plan, .. } = &self.contenders[row];
        let verifier =
            Verifier::new(Design::new(scenario, plan).up_to(self.longest), Harms::all(), budget).await;
        let worst = |class, findings: &[Finding]| {
            let own: Vec<&Finding> = findings.iter().filter(|it| it.faults.contains(class)).collect();
            Worst::of(&own, self.scope)
        };
        let mut findings = Vec::new();
        for column in columns {
            let class = &self.faults[column];
            findings.extend(verifier.with_one_fault(*class, budget).await);
            if self.scope != Scope::Two {
                report(column, worst(class, &findings));
            }
        }
        let singles = findings.clone();
        let can_happen = |class: &FaultClass| singles.iter().any(|single| single.faults == [*class]);
        for (column, first) in self.faults.iter().enumerate().filter(|_| self.scope == Scope::Two) {
            for second in
                self.faults[column..].iter().filter(|second| can_happen(first) && can_happen(second))
            {
                findings.extend(verifier.with_two_faults([*first, *second], &singles, budget).await);
            }
            report(column, worst(first, &findings));
        }
    }
}
