use leaseline::analysis::{Run, Verdict};
use leaseline::explore::{Check, every_recipe, review};
use leaseline::plan::Plan;
use leaseline::scenario::{Recipe, SECOND};

use super::{open, preset, work};

#[test]
fn each_finding_of_the_review_comes_with_a_run_that_shows_it() {
    let (scenario, run) = open(
        "lock = { recipe = 'setnx-expire', lease = '10s', release = 'del' }
         client = [{ name = 'A', work = '6s' }, { name = 'B', start = '1s', work = '8s' }]",
    );
    let findings = work(async |budget| review(&scenario, &run.plan, budget).await);
    let failed: Vec<Check> =
        findings.iter().filter(|finding| !finding.passes).map(|finding| finding.check).collect();
    use Check::{AtomicAcquire, BoundedWait, CheckedRelease, GuardedData, LeaseCoversWork, NoSpinning};
    assert_eq!(
        failed,
        [AtomicAcquire, CheckedRelease, LeaseCoversWork, BoundedWait, NoSpinning, GuardedData]
    );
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
}

#[test]
fn every_recipe_meets_the_same_failover() {
    let (scenario, run) = preset("failover-loses-lock");
    let rows = work(async |budget| every_recipe(&scenario, &run.plan, budget).await);
    let verdict = |recipe| rows.iter().find(|row| row.0 == recipe).unwrap().2.verdict();
    assert_eq!(rows.len(), Recipe::ALL.len());
    assert_eq!(
        [Recipe::SetNx, Recipe::Redlock, Recipe::Etcd].map(verdict),
        [Verdict::DoubleHold, Verdict::Safe, Verdict::Safe]
    );
}

#[test]
fn every_recipe_gets_the_same_lease() {
    let (scenario, run) = preset("gc-pause-42s");
    for (recipe, scenario, _) in work(async |budget| every_recipe(&scenario, &run.plan, budget).await) {
        let plan = Plan::new(&scenario).unwrap();
        assert!(plan.locking_libraries().all(|library| library.lease == Some(30 * SECOND)), "{recipe:?}");
    }
}

fn unmet(text: &str) -> (usize, Vec<Check>) {
    let (scenario, run) = open(text);
    let findings = work(async |budget| review(&scenario, &run.plan, budget).await);
    let unmet = findings.iter().filter(|finding| !finding.passes);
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
