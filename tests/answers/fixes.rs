use leaseline::analysis::Run;
use leaseline::analysis::Verdict;
use leaseline::explore::{Card, Check, Fix, cards, every_recipe, review, stress};
use leaseline::plan::Plan;
use leaseline::scenario::{Guard, Recipe, SECOND};

use super::{RUNS_TWICE, open, preset, work};

fn cards_of(id: &str) -> Vec<Card> {
    let (scenario, run) = preset(id);
    work(async |budget| cards(&scenario, &run, budget).await)
}

/// Whether the fix helps this run, and whether it still does under stress.
fn standing(cards: &[Card], fix: Fix) -> (bool, bool) {
    let card = cards.iter().find(|card| card.fix == fix).unwrap_or_else(|| panic!("no card for {fix:?}"));
    (card.helps(&card.measures), work(async |budget| stress(card, budget).await))
}

#[test]
fn luck_is_told_apart_from_a_fix_that_holds_up() {
    let cards = cards_of("gc-pause-42s");
    assert_eq!(standing(&cards, Fix::Lease(60 * SECOND)), (true, false));
    assert_eq!(standing(&cards, Fix::Redlock), (false, false));
    assert_eq!(standing(&cards, Fix::CheckBeforeWrite), (true, false));
    // The stale holder can write before its successor does.
    assert_eq!(standing(&cards, Fix::Guard(Guard::Fencing)), (true, false));
    assert_eq!(standing(&cards, Fix::Guard(Guard::VersionCas)), (true, true));
}

#[test]
fn the_first_card_answers_the_cause() {
    let firsts = [
        ("setnx-then-crash", Fix::AtomicAcquire),
        ("get-then-del", Fix::CompareAndDelete),
        ("one-owner-two-threads", Fix::OwnOwner),
        ("unlock-before-commit", Fix::WriteInsideLock),
        ("failover-loses-lock", Fix::Wait),
        ("lease-too-short", Fix::Watchdog),
    ];
    for (id, fix) in firsts {
        let (first, before) = (&cards_of(id)[0], preset(id).1.findings.measures.verdict());
        assert_eq!(first.fix, fix, "{id}");
        assert!(first.measures.verdict() > before, "{id}: {:?}", first.measures.verdict());
    }
}

#[test]
fn server_settings_are_offered_for_the_failures_that_they_answer() {
    assert!(standing(&cards_of("split-brain"), Fix::MinReplicas).0);
    assert!(standing(&cards_of("redlock-restart"), Fix::SyncedDisk).0);
}

#[test]
fn fixes_that_fail_do_not_crowd_out_those_that_work() {
    let helps: Vec<bool> = cards_of("split-brain").iter().map(|card| card.helps(&card.measures)).collect();
    let last_that_works = helps.iter().rposition(|&helps| helps).unwrap();
    assert_eq!(helps[..last_that_works].iter().filter(|&&helps| !helps).count(), 2);
}

#[test]
fn a_fix_that_is_in_place_gets_no_card() {
    let fixes: Vec<Fix> = cards_of("gc-pause-42s").iter().map(|card| card.fix).collect();
    assert!(![Fix::Watchdog, Fix::CompareAndDelete, Fix::Wait].iter().any(|fix| fixes.contains(fix)));
}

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
fn work_done_twice_is_answered_by_reading_first_or_a_unique_key() {
    let (scenario, run) = open(RUNS_TWICE);
    let cards = work(async |budget| cards(&scenario, &run, budget).await);
    assert_eq!(cards.len(), 2);
    for fix in [Fix::ReadFirst, Fix::Guard(Guard::UniqueKey)] {
        assert_eq!(standing(&cards, fix), (true, true), "{fix:?}");
    }
    assert!(cards.iter().all(|card| card.measures.writes == 1));
}
