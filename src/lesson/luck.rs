//! Tells a fix from a change that happens to suit the one run on screen.

use crate::explore::{Budget, Counterexample, Design, Harms, Outcome, Verifier, largest_fault};
use crate::plan::Plan;
use crate::scenario::{Amount, Condition, HarmKind, Measure, Scenario};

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

/// With one fault like the lesson's own, and no larger.
async fn outcome(scenario: &Scenario, harm: HarmKind, budget: &Budget) -> Option<Outcome> {
    let plan = Plan::new(scenario).ok()?;
    let design = Design::new(scenario, &plan).up_to(largest_fault(&plan));
    let verifier = Verifier::new(design, Harms::only(harm), budget).await;
    Some(verifier.with_a_fault_like(&scenario.faults, budget).await)
}

/// A run in which the attempt does a harm that the goal forbids, and that the model solution is verified not to do.
/// So a lesson can still ask for a fix that it goes on to break.
pub async fn refute(
    goal: &[Condition],
    model: &Scenario,
    attempt: &Scenario,
    budget: &Budget,
) -> Option<Counterexample> {
    for harm in goal.iter().filter_map(forbids) {
        if let Outcome::Breaks(found) = outcome(attempt, harm, budget).await?
            && outcome(model, harm, budget).await? == Outcome::Holds
        {
            return Some(*found);
        }
    }
    None
}
