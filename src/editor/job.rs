//! A job edited as code: a line moved, added, changed or removed.

use super::Editor;
use crate::scenario::{Action, Client, Step};

/// What a new `call` step calls.
const NEW_SERVICE: &str = "API";

/// Each number is a step's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobEdit {
    Move { from: usize, to: usize },
    Add(Action),
    Change(usize, Action),
    Remove(usize),
}

/// Whose steps an edit is to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    OneClient,
    /// Every client that runs the same code, whatever its lengths.
    SameCode,
}

fn new_step(action: Action) -> Step {
    Step { name: (action == Action::Call).then(|| NEW_SERVICE.into()), ..Step::of(action) }
}

/// Puts a step where it most likely belongs.
fn add(steps: &mut Vec<Step>, action: Action) {
    let first = |test: fn(Action) -> bool| steps.iter().position(|step| test(step.action));
    let last_unlock = steps.iter().rposition(|step| step.action.is_unlock()).unwrap_or(steps.len());
    let write = first(|it| it == Action::Write);
    let place = match action {
        Action::Begin | Action::Commit if first(|it| it == Action::Begin).is_none() => {
            let commit =
                steps.iter().rposition(|step| step.action == Action::Write).map_or(last_unlock, |it| it + 1);
            let begin = first(|it| it != Action::Lock).unwrap_or(commit).min(commit);
            steps.insert(commit, new_step(Action::Commit));
            return steps.insert(begin, new_step(Action::Begin));
        }
        Action::Check | Action::CheckExists => first(|it| matches!(it, Action::Call | Action::Write)),
        Action::Call => write,
        Action::Write => first(|it| it == Action::Commit).map(|commit| commit.min(last_unlock)),
        Action::Lock if first(|it| it == Action::Lock).is_none() => Some(0),
        Action::Read | Action::ReadForUpdate => first(|it| !matches!(it, Action::Lock | Action::Begin)),
        _ => None,
    };
    steps.insert(place.unwrap_or(last_unlock), new_step(action));
}

/// A transaction goes whole: neither end means anything without the other.
fn remove(steps: &mut Vec<Step>, index: usize) {
    let other_end = match steps[index].action {
        Action::Begin => (index..steps.len()).find(|&it| steps[it].action == Action::Commit),
        Action::Commit => (0..index).rfind(|&it| steps[it].action == Action::Begin),
        _ => None,
    };
    if let Some(other) = other_end {
        steps.remove(index.max(other));
    }
    steps.remove(other_end.map_or(index, |other| index.min(other)));
}

impl JobEdit {
    /// An event can name a line from the frame before, which is then left alone.
    fn apply(self, steps: &mut Vec<Step>) {
        match self {
            JobEdit::Move { from, to } if from.max(to) < steps.len() => {
                let step = steps.remove(from);
                steps.insert(to, step);
            }
            JobEdit::Add(action) => add(steps, action),
            JobEdit::Change(index, action) if index < steps.len() => {
                let keeps_key = action.is_on_lock() && steps[index].action.is_on_lock();
                let key = steps[index].name.take().filter(|_| keeps_key);
                steps[index] = Step { name: key.or(new_step(action).name), ..Step::of(action) };
            }
            JobEdit::Remove(index) if index < steps.len() => remove(steps, index),
            JobEdit::Move { .. } | JobEdit::Change(..) | JobEdit::Remove(_) => {}
        }
    }
}

fn has_same_code(one: &Client, other: &Client) -> bool {
    let is_same = |(one, other): (&Step, &Step)| one.action == other.action && one.name == other.name;
    one.job().len() == other.job().len() && one.job().iter().zip(other.job()).all(is_same)
}

impl Editor {
    pub(super) fn edit_job(&mut self, index: usize, edit: JobEdit, reach: Reach) {
        let mut scenario = self.draft();
        let Some(edited) = scenario.clients.get(index).cloned() else { return };
        for (other, client) in scenario.clients.iter_mut().enumerate() {
            let mut steps = client.job().to_vec();
            if other == index || (reach == Reach::SameCode && has_same_code(client, &edited)) {
                edit.apply(&mut steps);
            }
            if steps != client.job() && !steps.is_empty() {
                client.steps = Some(steps);
            }
        }
        self.commit(scenario);
    }
}
