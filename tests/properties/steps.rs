//! Steps in any order, as dragging lines about can leave them.

use leaseline::analysis::Run;
use leaseline::explore::{Budget, Harm, finish, unrated_cards};
use leaseline::export::listing::difference;
use leaseline::plan::Plan;
use leaseline::redis::Key;
use leaseline::scenario::{Client, Scenario, Step};
use leaseline::text::Lang;
use proptest::prelude::*;

use crate::generate::{Choices, Generated, table};

const STEPS: [&str; 16] = [
    "lock",
    "unlock",
    "lock a",
    "unlock a",
    "lock z",
    "unlock-elsewhere z",
    "check",
    "check-exists",
    "read",
    "read-for-update",
    "work",
    "write",
    "write",
    "call erp",
    "begin",
    "commit 200ms",
];
const LOCK: Choices =
    &[("recipe", 60, "set-nx|spring|redis-py|redsync"), ("wait", 40, "0s|2s"), ("on_fail", 30, "")];
const RESOURCE: Choices = &[("kind", 40, ""), ("guard", 30, ""), ("isolation", 40, ""), ("value", 30, "1")];

fn shuffled_jobs() -> impl Strategy<Value = Generated> {
    let steps =
        || Just(STEPS.to_vec()).prop_shuffle().prop_flat_map(|all| prop::sample::subsequence(all, 3..=16));
    let client = |name: &str, steps: Vec<&str>| Client {
        name: Some(name.into()),
        count: Some(2),
        steps: Some(steps.into_iter().map(|step| Step::parse(step).unwrap()).collect()),
        ..Client::default()
    };
    let build = move |(lock, resource, first, second)| {
        Generated(Scenario {
            lock,
            resource,
            clients: vec![client("A", first), client("B", second)],
            ..Scenario::default()
        })
    };
    let scenarios = (table(LOCK, 1), table(RESOURCE, 1), steps(), steps()).prop_map(build);
    scenarios.prop_filter("it must be able to run", |generated| Plan::new(&generated.0).is_ok())
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn every_harm_is_told_and_every_card_changes_something(generated in shuffled_jobs()) {
        let run = Run::new(generated.plan());
        prop_assert!(!Lang::Zh.summary(&run).headline.is_empty());
        for harm in Harm::all(&run, Key(0), 3) {
            prop_assert!(!harm.chain(&run, None).is_empty());
        }
        for card in finish(unrated_cards(&generated.0, &run, &Budget::default()), || {}) {
            let changes = difference(&run.plan, &card.plan).len() + generated.0.edits_to(&card.scenario).len();
            prop_assert!(changes > 0, "{:?}", card.fixes);
        }
    }
}
