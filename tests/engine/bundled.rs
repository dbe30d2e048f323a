//! The scenarios in `scenarios/`.

use std::collections::BTreeSet;

use leaseline::analysis::Verdict;
use leaseline::presets::{BLANK, PRESETS};
use leaseline::scenario::{FaultKind, Topic, Topology};
use leaseline::trace::{Event, HoldEvent, Renewal};

use crate::support::{entries, load, meeting_expectations};

#[test]
fn each_meets_its_expectations() {
    for preset in PRESETS {
        assert_eq!(meeting_expectations(preset.text).findings.measures.cut_short, None, "{}", preset.id);
    }
}

#[test]
fn every_file_is_listed_once() {
    let files =
        entries("scenarios").into_iter().filter(|path| path.extension().is_some_and(|it| it == "toml"));
    let mut files: Vec<String> = files.map(|path| path.file_stem().unwrap().display().to_string()).collect();
    let mut listed: Vec<&str> = PRESETS.iter().map(|preset| preset.id).chain(["blank"]).collect();
    files.sort_unstable();
    listed.sort_unstable();
    assert_eq!(files, listed);
}

#[test]
fn each_is_described_in_both_languages() {
    for preset in PRESETS {
        let (scenario, _) = load(preset.text);
        for text in [scenario.title, scenario.about] {
            assert!(text.is_some_and(|text| text.en != text.zh), "{}", preset.id);
        }
    }
}

#[test]
fn together_they_show_every_topic_topology_and_fault() {
    let (mut topics, mut topologies, mut kinds) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (scenario, plan) in PRESETS.iter().map(|preset| load(preset.text)) {
        topics.insert(scenario.topic.expect("a topic"));
        topologies.insert(plan.servers.topology);
        kinds.extend(plan.faults.iter().map(|fault| fault.kind));
    }
    assert_eq!(Vec::from_iter(topics), Topic::ALL);
    assert_eq!(Vec::from_iter(topologies), Topology::ALL);
    assert_eq!(Vec::from_iter(kinds), FaultKind::ALL);
}

#[test]
fn the_blank_one_is_safe() {
    assert_eq!(leaseline::analysis::Run::new(load(BLANK).1).findings.measures.verdict(), Verdict::Safe);
}

#[test]
fn no_safe_one_shows_a_refused_renewal() {
    for text in PRESETS.iter().map(|preset| preset.text).chain([BLANK]) {
        let run = leaseline::analysis::Run::new(load(text).1);
        let is_refusal =
            |&(_, event): &(_, Event)| matches!(event, Event::Hold(_, HoldEvent::Renewal(Renewal::Refused)));
        let is_healthy = run.findings.measures.verdict() == Verdict::Safe && run.plan.faults.is_empty();
        assert!(!(is_healthy && run.trace.events.iter().any(is_refusal)), "{text}");
    }
}

#[test]
fn it_is_wait_that_saves_the_lock() {
    let preset = PRESETS.iter().find(|preset| preset.id == "failover-after-wait").unwrap();
    let without_wait = format!("{}\n[lock]\nsync = false", preset.text);
    let verdict = |text: &str| leaseline::analysis::Run::new(load(text).1).findings.measures.verdict();
    assert_eq!(verdict(preset.text), Verdict::Safe);
    assert_eq!(verdict(&without_wait), Verdict::DoubleHold);
}
