use leaseline::analysis::Run;
use leaseline::explore::{Check, Standing, review};
use leaseline::plan::Plan;
use leaseline::scenario::SECOND;

use super::{open, work};

#[test]
fn each_finding_of_the_review_comes_with_a_run_that_shows_it() {
    let (scenario, run) = open(
        "lock = { recipe = 'setnx-expire', lease = '10s', release = 'del' }
         client = [{ name = 'A', work = '6s' }, { name = 'B', start = '1s', work = '8s' }]",
    );
    let findings = work(async |budget| review(&scenario, &run.plan, budget).await);
    let failed: Vec<Check> = findings
        .iter()
        .filter(|finding| finding.standing == Standing::Unmet)
        .map(|finding| finding.check)
        .collect();
    use Check::*;
    let expected =
        [AtomicAcquire, CheckedRelease, LeaseCoversWork, BoundedWait, BriefWait, NoSpinning, GuardedData];
    assert_eq!(failed, [&expected[..], &[KillThePrimary]].concat());
    let shown = |check| {
        let finding = findings.iter().find(|finding| finding.check == check).unwrap();
        Run::new(Plan::new(finding.demonstration.as_ref().unwrap()).unwrap()).findings.measures
    };
    assert!(shown(AtomicAcquire).stuck);
    assert!(shown(CheckedRelease).double_hold > 0);
    assert!(shown(LeaseCoversWork).stale > 0);
    assert!(shown(BoundedWait).lock_wait_p99 > 5 * SECOND);
    assert!(shown(NoSpinning).commands > 40);
    assert_eq!(shown(GuardedData).bad_writes, 1);
    assert!(shown(BriefWait).lock_wait_p99 > SECOND);
    assert!(shown(KillThePrimary).double_hold > 0);
}

fn unmet(text: &str) -> (usize, Vec<Check>) {
    let (scenario, run) = open(text);
    let findings = work(async |budget| review(&scenario, &run.plan, budget).await);
    let unmet = findings.iter().filter(|finding| finding.standing == Standing::Unmet);
    for finding in unmet.clone().filter(|it| matches!(it.check, Check::TakesALock | Check::DataInsideLock)) {
        let shown = Run::new(Plan::new(finding.demonstration.as_ref().unwrap()).unwrap());
        assert!(shown.findings.measures.bad_writes > 0, "{text}");
    }
    (findings.len(), unmet.map(|finding| finding.check).collect())
}

#[test]
fn with_no_lock_nothing_is_ticked() {
    for text in [
        "lock.recipe = 'none'\nclient = [{ name = 'A' }]",
        "client = [{ name = 'A', steps = ['read', 'work', 'write'] }]",
    ] {
        assert_eq!(unmet(text), (2, vec![Check::TakesALock, Check::GuardedData]));
    }
}

#[test]
fn a_read_or_write_outside_the_lock_is_flagged() {
    let rows = [
        ("'lock', 'read', 'work', 'write', 'unlock'", false),
        ("'read', 'lock', 'read', 'write', 'unlock'", false),
        ("'lock', 'read', 'unlock', 'work', 'write'", true),
        ("'read', 'lock', 'work', 'write', 'unlock'", true),
        ("'lock', 'read', 'unlock', 'work', 'lock', 'write', 'unlock'", true),
    ];
    for (steps, is_flagged) in rows {
        let (_, unmet) = unmet(&format!("client = [{{ name = 'A', steps = [{steps}] }}]"));
        assert_eq!(unmet.contains(&Check::DataInsideLock), is_flagged, "{steps}");
    }
}

#[test]
fn the_drills_are_run() {
    let rows = [
        ("lock = { wait = '100ms' }", Check::BriefWait, false),
        ("lock = { wait = '0s' }", Check::BriefWait, true),
        ("lock = { owner = 'thread' }", Check::TwentyThreads, false),
        ("lock = { owner = 'process' }", Check::TwentyThreads, true),
        ("redis = { persistence = 'always' }", Check::KillThePrimary, false),
        (
            "redis = { topology = 'sentinel', down_after = '1s' }\nlock = { sync = false }",
            Check::KillThePrimary,
            true,
        ),
    ];
    for (settings, check, is_unmet) in rows {
        let (_, unmet) = unmet(&format!("{settings}\nclient = [{{ name = 'A', work = '5s' }}]"));
        assert_eq!(unmet.contains(&check), is_unmet, "{settings}");
    }
}

#[test]
fn nothing_is_ticked_that_the_run_refutes() {
    let rows = [
        ("client = [{ name = 'A' }, { name = 'B', lock = { owner = 'process' } }]", Check::TwentyThreads),
        (
            "lock = { recipe = 'set-nx', lease = '3s', watchdog = true, renew_every = '4s' }
             client = [{ name = 'A', work = '2s' }]",
            Check::LeaseCoversWork,
        ),
        ("client = [{ name = 'A', steps = ['unlock', 'lock', 'read', 'write'] }]", Check::ReleaseOnEveryPath),
    ];
    for (text, check) in rows {
        assert!(unmet(text).1.contains(&check), "{text}");
    }
}
