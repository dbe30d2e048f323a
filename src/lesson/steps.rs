//! What each step of a lesson shows, and whether its exercise is solved.

use crate::analysis::{Measures, Verdict};
use crate::explore::{Budget, finish};
use crate::plan::Plan;
use crate::scenario::*;

fn apply(
    edits: Option<&[Edit]>,
    scenario: &mut Scenario,
    step: usize,
    key: &'static str,
) -> Result<(), Error> {
    edits
        .into_iter()
        .flatten()
        .try_for_each(|edit| edit.apply(scenario))
        .map_err(|cause| cause.at(Section::Step(step), key))?;
    Plan::new(scenario).map(drop).map_err(|error| error.cause.at(Section::Step(step), key))
}

/// The scenario of one step: the lesson's own, after the edits of every step up to this one.
pub fn stage(lesson: &Scenario, step: usize) -> Result<Scenario, Error> {
    let mut scenario = Scenario { steps: Vec::new(), expect: Expect::default(), ..lesson.clone() };
    for (index, earlier) in lesson.steps.iter().enumerate().take(step + 1) {
        apply(earlier.edits.as_deref(), &mut scenario, index, "edits")?;
    }
    Ok(scenario)
}

/// The step's scenario with its model solution applied.
pub fn solved(lesson: &Scenario, step: usize) -> Result<Scenario, Error> {
    let mut scenario = stage(lesson, step)?;
    apply(lesson.steps[step].solution.as_deref(), &mut scenario, step, "solution")?;
    Ok(scenario)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    Solved,
    NotYet,
    /// Deleting the pause makes any lock safe, so what the model solution leaves alone must stay.
    ChangedFaults,
    ChangedJobs,
    ChangedSettings,
}

/// What a client must get done. How it locks, and whether it checks, are the learner's to choose.
fn task(client: &Client) -> impl PartialEq + '_ {
    let steps: Vec<_> = client.job().iter().filter(|step| step.action != Action::Check).collect();
    let Client { start, work, count, threads, key, repeat, .. } = client;
    (start.unwrap_or_default().span, work, count, threads, key, repeat, steps)
}

fn untimed(fault: &Fault) -> Fault {
    Fault { at: None, after: None, of: None, ..fault.clone() }
}

/// `set` is the step's scenario and `model` its solution.
pub fn judge(
    goal: &[Condition],
    set: &Scenario,
    model: &Scenario,
    attempt: &Scenario,
    measures: &Measures,
) -> Attempt {
    let same_jobs = |other: &Scenario| other.clients.iter().map(task).eq(set.clients.iter().map(task));
    let faults_only_moved =
        |other: &Scenario| other.faults.iter().map(untimed).eq(set.faults.iter().map(untimed));
    let same_settings = |other: &Scenario| {
        (&other.lock, &other.redis, &other.changes, &other.resource)
            == (&set.lock, &set.redis, &set.changes, &set.resource)
    };
    let is_complete = !matches!(measures.verdict(), Verdict::CutShort | Verdict::Unfinished);
    match () {
        _ if model.faults == set.faults && attempt.faults != set.faults => Attempt::ChangedFaults,
        _ if faults_only_moved(model) && !faults_only_moved(attempt) => Attempt::ChangedFaults,
        _ if same_jobs(model) && !same_jobs(attempt) => Attempt::ChangedJobs,
        _ if model.faults != set.faults && same_settings(model) && !same_settings(attempt) => {
            Attempt::ChangedSettings
        }
        _ if is_complete && goal.iter().all(|condition| condition.holds(measures.get(condition.measure))) => {
            Attempt::Solved
        }
        _ => Attempt::NotYet,
    }
}

/// Something in a step that the simulation does not bear out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NotShown(Condition, Amount),
    SolutionMisses(Condition, Amount),
    AlreadySolved,
}

pub fn has_claims(lesson: &Scenario) -> bool {
    lesson.steps.iter().any(|step| step.shows.is_some() || step.goal.is_some())
}

pub fn verify(lesson: &Scenario) -> Result<Vec<(Place, Flaw)>, Error> {
    let measure =
        |scenario: &Scenario| finish(Budget::default().try_out(scenario), || {}).unwrap_or_default();
    let misses = |conditions: &[Condition], measures: &Measures| -> Vec<(Condition, Amount)> {
        conditions
            .iter()
            .map(|&it| (it, measures.get(it.measure)))
            .filter(|(condition, actual)| !condition.holds(*actual))
            .collect()
    };
    let mut flaws = Vec::new();
    for (index, step) in lesson.steps.iter().enumerate() {
        let (place, measures) =
            (|key| Place { section: Section::Step(index), key }, measure(&stage(lesson, index)?));
        let unshown = misses(step.shows.as_deref().unwrap_or_default(), &measures);
        flaws.extend(
            unshown
                .into_iter()
                .map(|(condition, actual)| (place("shows"), Flaw::NotShown(condition, actual))),
        );
        let Some(goal) = &step.goal else { continue };
        if misses(goal, &measures).is_empty() {
            flaws.push((place("goal"), Flaw::AlreadySolved));
        }
        let missed = misses(goal, &measure(&solved(lesson, index)?));
        flaws.extend(
            missed
                .into_iter()
                .map(|(condition, actual)| (place("solution"), Flaw::SolutionMisses(condition, actual))),
        );
    }
    Ok(flaws)
}
