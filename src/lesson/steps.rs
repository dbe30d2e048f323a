//! What each step of a lesson shows, and whether its exercise is solved.

use crate::analysis::{Measures, Verdict};
use crate::explore::{Budget, finish};
use crate::plan::Plan;
use crate::scenario::{
    Action, Amount, Client, Condition, Edit, Error, Expect, Fault, Isolation, Place, ResourceKind, Scenario,
    Section, Step,
};

/// `key` is the list of the step that the edits come from.
fn apply(
    edits: Option<&[Edit]>,
    scenario: &mut Scenario,
    step: usize,
    key: &'static str,
) -> Result<(), Error> {
    let section = Section::Step(step);
    for edit in edits.unwrap_or_default() {
        edit.apply(scenario).map_err(|cause| cause.at(section, key))?;
    }
    Plan::new(scenario).map_err(|error| error.cause.at(section, key))?;
    Ok(())
}

/// Steps with no caption are only claims for `check`.
pub fn is_lesson(scenario: &Scenario) -> bool {
    scenario.steps.first().is_some_and(|step| step.caption.is_some())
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
fn task(client: &Client) -> (impl PartialEq + '_, Vec<String>) {
    let spelled = |step: &Step| match step.action {
        Action::Check => None,
        Action::ReadForUpdate => Some(Step::of(Action::Read).spell()),
        _ => Some(step.spell()),
    };
    let Client { start, work, count, threads, key, repeat, .. } = client;
    let steps = client.job().iter().filter_map(spelled).collect();
    ((start.unwrap_or_default().span, work, count, threads, key, repeat), steps)
}

fn has_same_task_in_any_order((one, other): (&Client, &Client)) -> bool {
    let ((our_settings, ours), (their_settings, theirs)) = (task(one), task(other));
    let count = |steps: &[String], step: &String| steps.iter().filter(|&it| it == step).count();
    our_settings == their_settings
        && ours.iter().chain(&theirs).all(|step| count(&ours, step) == count(&theirs, step))
}

fn untimed(fault: &Fault) -> Fault {
    Fault { at: None, after: None, of: None, ..fault.clone() }
}

fn have_same_jobs(one: &Scenario, other: &Scenario) -> bool {
    one.clients.iter().map(task).eq(other.clients.iter().map(task))
}

fn have_same_jobs_in_any_order(one: &Scenario, other: &Scenario) -> bool {
    one.clients.len() == other.clients.len()
        && one.clients.iter().zip(&other.clients).all(has_same_task_in_any_order)
}

/// These say what counts as harm, and what the database is.
fn have_same_record(one: &Scenario, other: &Scenario) -> bool {
    let record = |it: &Scenario| {
        (
            it.resource.kind == Some(ResourceKind::Once),
            it.resource.value,
            it.resource.isolation == Some(Isolation::RepeatableRead),
        )
    };
    record(one) == record(other)
}

fn have_same_faults_at_any_time(one: &Scenario, other: &Scenario) -> bool {
    one.faults.iter().map(untimed).eq(other.faults.iter().map(untimed))
}

fn have_same_settings(one: &Scenario, other: &Scenario) -> bool {
    one.lock == other.lock
        && one.redis == other.redis
        && one.changes == other.changes
        && one.resource == other.resource
}

/// The conditions that a run does not meet, each with what it measured.
fn unmet(conditions: &[Condition], measures: &Measures) -> Vec<(Condition, Amount)> {
    conditions
        .iter()
        .map(|&condition| (condition, measures.get(condition.measure)))
        .filter(|(condition, actual)| !condition.holds(*actual))
        .collect()
}

/// `given` is the step's scenario and `model` its solution.
pub fn judge(
    goal: &[Condition],
    given: &Scenario,
    model: &Scenario,
    attempt: &Scenario,
    measures: &Measures,
) -> Attempt {
    let changes_needlessly =
        |are_alike: fn(&Scenario, &Scenario) -> bool| are_alike(given, model) && !are_alike(given, attempt);
    let is_about_faults = model.faults != given.faults;
    let proves_nothing = matches!(
        measures.verdict(),
        Verdict::CutShort | Verdict::Starved | Verdict::NoWorkDone | Verdict::Unfinished
    );
    if changes_needlessly(|one, other| one.faults == other.faults)
        || changes_needlessly(have_same_faults_at_any_time)
    {
        Attempt::ChangedFaults
    } else if changes_needlessly(have_same_jobs)
        || changes_needlessly(have_same_jobs_in_any_order)
        || changes_needlessly(have_same_record)
    {
        Attempt::ChangedJobs
    } else if is_about_faults && changes_needlessly(have_same_settings) {
        Attempt::ChangedSettings
    } else if proves_nothing || !unmet(goal, measures).is_empty() {
        Attempt::NotYet
    } else {
        Attempt::Solved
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
    lesson.steps.iter().any(|step| {
        step.shows.is_some() || step.goal.is_some() || step.holds.is_some() || step.breaks.is_some()
    })
}

pub fn verify(lesson: &Scenario) -> Result<Vec<(Place, Flaw)>, Error> {
    let measure =
        |scenario: &Scenario| finish(Budget::default().try_out(scenario), || {}).unwrap_or_default();
    let mut flaws = Vec::new();
    for (index, step) in lesson.steps.iter().enumerate() {
        let place = |key| Place { section: Section::Step(index), key };
        let measures = measure(&stage(lesson, index)?);
        for (condition, actual) in unmet(step.shows.as_deref().unwrap_or_default(), &measures) {
            flaws.push((place("shows"), Flaw::NotShown(condition, actual)));
        }
        let Some(goal) = &step.goal else { continue };
        if unmet(goal, &measures).is_empty() {
            flaws.push((place("goal"), Flaw::AlreadySolved));
        }
        for (condition, actual) in unmet(goal, &measure(&solved(lesson, index)?)) {
            flaws.push((place("solution"), Flaw::SolutionMisses(condition, actual)));
        }
    }
    Ok(flaws)
}
