//! The copy of a scenario that a candidate gets.

use crate::analysis::Verdict;
use crate::scenario::{Prediction, Question, Scenario, patch};

pub fn is_concealed(scenario: &Scenario) -> bool {
    scenario.question.hidden == Some(true)
}

/// Written afresh from the settings, jobs and faults alone, so that nothing added to the format later
/// can leak by being forgotten here.
pub fn candidate_text(scenario: &Scenario, may_reveal: bool) -> String {
    let Scenario {
        version,
        clock,
        seed,
        duration,
        network,
        redis,
        lock,
        resource,
        clients,
        faults,
        changes,
        ..
    } = scenario.clone();
    let question = Question {
        prompt: scenario.question.prompt.clone(),
        hidden: Some(true),
        reveal: Some(may_reveal),
        ..Question::default()
    };
    let bare = Scenario {
        version,
        clock,
        seed,
        duration,
        network,
        redis,
        lock,
        resource,
        clients,
        faults,
        changes,
        question,
        ..Scenario::default()
    };
    patch("", &Scenario::default(), &bare)
}

pub fn is_right(prediction: Prediction, verdict: Verdict) -> bool {
    prediction.word() == verdict.word() || (prediction, verdict) == (Prediction::Stuck, Verdict::Deadlock)
}
