//! What `verify` and `fixes` found, as JSON.

use serde::Serialize;

use super::json::Milliseconds;
use crate::explore::{Card, Counterexample, Finding, Outcome, Rating};
use crate::scenario::{Claim, Expect, FaultClass, HarmKind, Micros, Scenario, patch};
use crate::text::Lang;

#[derive(Serialize)]
struct FindingsJson {
    longest_ms: Milliseconds,
    bounds: String,
    results: Vec<FindingJson>,
}

#[derive(Serialize)]
struct FindingJson {
    fault: String,
    on: String,
    harm: &'static str,
    outcome: &'static str,
    breaks: bool,
    #[serde(flatten)]
    counterexample: Option<CounterexampleJson>,
}

#[derive(Serialize)]
struct CounterexampleJson {
    smallest_ms: Milliseconds,
    scenario: String,
}

impl From<&Counterexample> for CounterexampleJson {
    fn from(found: &Counterexample) -> Self {
        let scenario = patch("", &Scenario::default(), &found.scenario);
        CounterexampleJson { smallest_ms: Milliseconds::from_micros(found.size), scenario }
    }
}

pub fn findings(findings: &[Finding], longest: Micros, lang: Lang) -> impl Serialize {
    let result = |finding: &Finding| {
        let joined = |word: fn(&FaultClass) -> &'static str| match finding.faults.as_slice() {
            [] => Claim::NO_FAULT.into(),
            faults => faults.iter().map(word).collect::<Vec<_>>().join("+"),
        };
        FindingJson {
            fault: joined(|class| class.kind.word()),
            on: joined(|class| class.side.word()),
            harm: finding.harm.word(),
            outcome: finding.outcome.word(),
            breaks: finding.outcome.counterexample().is_some(),
            counterexample: finding.outcome.counterexample().map(Into::into),
        }
    };
    FindingsJson {
        longest_ms: Milliseconds::from_micros(longest),
        bounds: lang.holds_means(longest),
        results: findings.iter().map(result).collect(),
    }
}

#[derive(Serialize)]
struct CardsJson {
    cards: Vec<CardJson>,
}

#[derive(Serialize)]
struct CardJson {
    name: String,
    changes: Vec<String>,
    cost: String,
    protects: Vec<&'static str>,
    rating: &'static str,
    summary: String,
    longest_ms: Milliseconds,
    scenario: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<CounterexampleJson>,
}

/// `text` is the file that `scenario` was read from.
pub fn cards(cards: &[Card], text: &str, scenario: &Scenario, lang: Lang) -> impl Serialize {
    let card = |card: &Card| {
        let (name, cost) = lang.card(card);
        // What the file expected was the failure.
        let fixed = Scenario { expect: Expect::default(), ..card.scenario.clone() };
        CardJson {
            name,
            changes: scenario.edits_to(&card.scenario),
            cost,
            protects: card.protects.iter().map(HarmKind::word).collect(),
            rating: match &card.rating {
                Rating::Fails | Rating::Verified(Outcome::NoWorkDone) => "fails",
                Rating::Unverified => Outcome::NotFound.word(),
                Rating::Verified(outcome) => outcome.word(),
            },
            summary: lang.rating(card),
            longest_ms: Milliseconds::from_micros(card.longest),
            scenario: patch(text, scenario, &fixed),
            counterexample: card.counterexample().map(Into::into),
        }
    };
    CardsJson { cards: cards.iter().map(card).collect() }
}
