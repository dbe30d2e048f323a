//! Holds the search to a grid that knows nothing of it. `GRID` sets how many starts and arrivals are tried,
//! and `RECIPES`, with commas between, keeps only the designs with those.

use leaseline::analysis::measure;
use leaseline::explore::{Design, Finding, Harms, Outcome, Verifier, class_of};
use leaseline::plan::{Onset, Plan};
use leaseline::random::Stream;
use leaseline::scenario::{
    Client, Fault, FaultKind, HarmKind, MS, Micros, Moment, Offset, SECOND, Scenario, Span,
};
use proptest::prelude::*;

use crate::generate::{Choices, Generated, repaired, table};
use crate::seeded::seeded;
use crate::work;

// Messages are slow and jobs short, so that a grid can fall between any two events.
const NETWORK: Choices = &[("latency", 100, "60ms|100ms|130ms")];
const REDIS: Choices = &[
    ("topology", 80, ""),
    ("nodes", 100, "3|3|5"),
    ("replicas", 30, "1"),
    ("replication_lag", 70, "100ms|400ms"),
    ("down_after", 100, "1s|2500ms"),
    ("persistence", 50, ""),
    ("min_replicas", 20, "1"),
    ("max_lag", 100, "2s"),
];
const LOCK: Choices = &[
    ("recipe", 90, ""),
    ("version", 30, "3.10.3|3.16.1|3.27.2|3.45.1|6.1.2"),
    ("lease", 100, "3s|4s|4500ms|6s|none"),
    ("watchdog", 50, "true|true|false"),
    ("wait", 40, "0s|2s"),
    ("retry", 30, "notify|400ms|400ms|1s"),
    ("release", 20, ""),
    ("renew", 15, ""),
    ("on_renew_error", 15, ""),
    ("token", 25, ""),
    ("on_loss", 25, ""),
    ("sync", 30, "true|false"),
    ("timeout", 60, "700ms|1500ms|forever"),
    ("on_fail", 15, ""),
    ("stop_after", 15, "1s"),
    ("hold_at_least", 10, "2s"),
    ("mode", 40, ""),
    ("permits", 30, "2"),
    ("renew_deadline", 100, "1500ms|2500ms"),
    ("release_on_cancel", 25, "true"),
];
const RESOURCE: Choices = &[
    ("kind", 35, ""),
    ("guard", 55, ""),
    ("timeout", 70, "1s|2s"),
    ("isolation", 30, ""),
    ("idle_timeout", 15, "3s"),
    ("pooler", 15, ""),
    ("value", 15, "1"),
];
const CLIENT: Choices = &[
    ("work", 100, "300ms|1s|1700ms|2500ms|5s"),
    (
        "steps",
        55,
        "lock, read, work, check, write, unlock|lock, read, work, check, write, unlock\
        |lock, lock, read, unlock, work, write, unlock|lock, read, work, write\
        |lock, begin, read, work, write, commit 300ms, unlock|lock, begin, read-for-update, work, write, commit, unlock\
        |begin, lock, read, work, write, unlock, commit|lock, read, work, call erp 300ms, write, unlock\
        |lock, lock other, read, work, write, unlock other, unlock|lock, read, work, check-exists, write, unlock",
    ),
];
const FAULT: Choices = &[
    (
        "kind",
        100,
        "pause|pause|stall|crash|crash|interrupt|partition|partition|delay|clock-jump|failover|evict",
    ),
    ("on", 100, "A|A|B|r1|r1|r2"),
    ("from", 50, "db|r1, db|r1, r2, r3, db"),
    ("power_loss", 40, "true"),
    ("by", 100, "1s|1s|-1s"),
];

/// When the first client starts. Faults and the rival can come before.
const FIRST_START: Micros = 5 * SECOND;

fn is_asked_for(generated: &Generated) -> bool {
    let recipe = generated.plan().libraries[0].recipe.word();
    std::env::var("RECIPES").ok().is_none_or(|asked| asked.split(',').any(|word| word == recipe))
}

/// A design, with one fault whose start and size are yet to be chosen.
fn design_with_fault() -> impl Strategy<Value = Generated> {
    let settings = (table(NETWORK, 1), table(REDIS, 1), table(LOCK, 1), table(RESOURCE, 1));
    let build = |((network, redis, lock, resource), [first, rival], fault): (_, [Client; 2], Fault)| {
        let named = |name: &str, client| Client { name: Some(name.into()), ..client };
        let fault = Fault { at: Some(Moment::at(0)), lasts: Some(Span::exactly(SECOND)), ..fault };
        let clients = vec![named("A", first), named("B", rival)];
        repaired(Scenario {
            network,
            redis,
            lock,
            resource,
            clients,
            faults: vec![fault],
            ..Scenario::default()
        })
    };
    let is_in_a_class = |generated: &Generated| {
        let [fault] = &generated.plan().faults.raw[..] else { return false };
        let hits_client = fault.on.iter().any(|party| party.as_process().is_some());
        hits_client || (fault.kind != FaultKind::Delay && fault.from.is_none())
    };
    (settings, [table(CLIENT, 1), table(CLIENT, 1)], table(FAULT, 1))
        .prop_map(build)
        .prop_filter("the fault must be one that `verify` tries", is_in_a_class)
        .prop_filter("the recipe must be one of `RECIPES`", is_asked_for)
}

fn findings(generated: &Generated) -> (Micros, Vec<Finding>) {
    let plan = generated.plan();
    let class = class_of(&generated.0.faults[0], &generated.0).unwrap();
    work(async |budget| {
        let verifier = Verifier::new(Design::new(&generated.0, &plan), Harms::all(), budget).await;
        (verifier.design.longest, verifier.with_one_fault(class, budget).await)
    })
}

/// One time from each of so many equal parts of a range.
fn spread(from: Micros, to: Micros, parts: Micros, stream: &mut Stream) -> Vec<Micros> {
    let edge = |part| from + (to - from) * part / parts;
    (0..parts).map(|part| stream.draw(Span::between(edge(part), edge(part + 1))) / MS * MS).collect()
}

/// A run that does one of the harms with a fault of this size.
fn brute_force(generated: &Generated, size: Micros, harms: &[HarmKind], points: Micros) -> Option<Generated> {
    let mut scenario = generated.0.clone();
    let fault = &mut scenario.faults[0];
    match fault.by {
        Some(by) => {
            fault.by = Some(Offset { size: Span::exactly(size), ..by });
            // A delay ends at some point, or never.
            let lasts = Stream::new(size as u64).draw(Span::between(0, 10 * SECOND)) / MS * MS;
            fault.lasts = fault.lasts.map(|_| Span::exactly(lasts)).filter(|_| lasts < 7 * SECOND);
        }
        None => fault.lasts = fault.lasts.map(|_| Span::exactly(size)),
    }
    scenario.clients[0].start = Some(Moment::at(FIRST_START));
    let mut plan = Plan::new(&scenario).unwrap();
    let mut stream = Stream::new(size as u64);
    for start in spread(FIRST_START - 3 * SECOND, FIRST_START + 9 * SECOND, points, &mut stream) {
        let near = spread(FIRST_START - 4 * SECOND, FIRST_START + 14 * SECOND, points, &mut stream);
        let after_fault = spread(start + size - SECOND, start + size + 7 * SECOND, points / 3, &mut stream);
        for arrival in near.into_iter().chain(after_fault) {
            plan.faults.raw[0].onset = Onset::At(Span::exactly(start));
            plan.jobs[1].start = Span::exactly(arrival);
            let measures = measure(&plan, plan.seed);
            if harms.iter().any(|&harm| measures.has(harm)) {
                scenario.faults[0].at = Some(Moment::at(start));
                scenario.clients[1].start = Some(Moment::at(arrival));
                return Some(Generated(scenario));
            }
        }
    }
    None
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(8) })]

    #[test]
    fn the_search_finds_what_a_grid_does_and_nothing_that_does_not_replay(generated in design_with_fault()) {
        let points = std::env::var("GRID").map_or(15, |points| points.parse().unwrap());
        let (longest, findings) = findings(&generated);
        let mut harmless_up_to = Vec::new();
        for Finding { harm, outcome, .. } in &findings {
            // It has said that it ran out of budget, and claims nothing.
            if *outcome == Outcome::NotFound {
                continue;
            }
            harmless_up_to.push((*harm, outcome.counterexample().map_or(longest, |found| found.size * 98 / 100 - MS)));
            if let Some(found) = outcome.counterexample() {
                let (_, replay) = leaseline::plan::load(&Generated(found.scenario.clone()).text()).unwrap();
                prop_assert!(measure(&replay, replay.seed).has(*harm), "{harm:?}");
            }
        }
        let fault = &generated.0.faults[0];
        let mut sizes = vec![0];
        if fault.lasts.is_some() || fault.by.is_some() {
            sizes = spread(MS, longest / 4, points / 5, &mut Stream::new(1));
            sizes.extend(spread(longest / 4, longest, points / 15, &mut Stream::new(2)));
            sizes.extend(harmless_up_to.iter().map(|&(_, size)| size / MS * MS).filter(|&size| size > 0));
        }
        sizes.sort();
        sizes.dedup();
        for size in sizes {
            let ruled_out: Vec<HarmKind> =
                harmless_up_to.iter().filter(|&&(_, most)| size <= most).map(|&(harm, _)| harm).collect();
            if !ruled_out.is_empty() {
                let missed = brute_force(&generated, size, &ruled_out, points);
                prop_assert!(missed.is_none(), "{:?} in {missed:?}", harmless_up_to);
            }
        }
        // A dense grid takes hours, so `--nocapture` shows how far it has come.
        eprintln!("no miss: {:?}, {} of {} harms covered", fault.kind, harmless_up_to.len(), findings.len());
    }
}
