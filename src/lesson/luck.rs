//! Tells a fix from a change that happens to suit the one run on screen.

use crate::explore::{Budget, Design, Harms, Outcome, Verifier, largest_fault};
use crate::plan::Plan;
use crate::scenario::{Amount, Client, Condition, Fault, FaultKind, HarmKind, Measure, Micros, Scenario};

/// The harm that a condition rules out altogether.
fn forbids(condition: &Condition) -> Option<HarmKind> {
    let (harm, least) = match condition.measure {
        Measure::DoubleHold => (HarmKind::DoubleHold, Amount::Time(1)),
        Measure::BadWrites => (HarmKind::BadWrite, Amount::Count(1)),
        Measure::DuplicateCalls => (HarmKind::DuplicateCall, Amount::Count(1)),
        Measure::Stuck => (HarmKind::Stuck, Amount::Flag(true)),
        _ => return None,
    };
    let is_zero_wanted = condition.amount.number() == 0 && condition.holds(condition.amount);
    (is_zero_wanted && !condition.holds(least)).then_some(harm)
}

/// One fault like one of this scenario's, and no larger than the bound that the plan gives.
type Trial<'a> = (&'a Scenario, fn(&Plan) -> Micros);

async fn outcome(
    scenario: &Scenario,
    (faulty, bound): Trial<'_>,
    harm: HarmKind,
    budget: &Budget,
) -> Option<Outcome> {
    let plan = Plan::new(scenario).ok()?;
    let design = Design::new(scenario, &plan).up_to(bound(&plan));
    let verifier = Verifier::new(design, Harms::only(harm), budget).await;
    Some(verifier.with_a_fault_like(faulty, budget).await)
}

/// How the attempt does a harm that the goal forbids, or gets no work done, where the model solution is verified
/// to hold. So a lesson can still ask for a fix that it goes on to break.
pub async fn refute(
    goal: &[Condition],
    model: &Scenario,
    attempt: &Scenario,
    budget: &Budget,
) -> Option<Outcome> {
    let faults = vec![Fault { kind: Some(FaultKind::Pause), ..Fault::default() }];
    let pause = Scenario { faults, ..Scenario::default() };
    let mut trials: Vec<Trial> = vec![(attempt, largest_fault)];
    // Steps in another order may be kept apart only by how long they take, which a short pause shows.
    let has_other_steps = !model.clients.iter().map(Client::job).eq(attempt.clients.iter().map(Client::job));
    if attempt.faults.is_empty() && has_other_steps {
        trials.push((&pause, Plan::longest_job));
    }
    for harm in goal.iter().filter_map(forbids) {
        for &trial in &trials {
            let found = outcome(attempt, trial, harm, budget).await?;
            if matches!(found, Outcome::Breaks(_) | Outcome::NoWorkDone)
                && outcome(model, trial, harm, budget).await? == Outcome::Holds
            {
                return Some(found);
            }
        }
    }
    None
}
