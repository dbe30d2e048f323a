//! Clients that lock differently. The first never speaks for the rest.

use leaseline::explore::{
    Axis, Check, CheckResult, Fix, Grid, Outlook, Standing, outlook, review, unrated_cards,
};
use leaseline::plan::Plan;
use leaseline::scenario::{Place, SECOND, Section};
use leaseline::text::Lang;

use crate::{open, work};

const UNLOCKED: &str = "{ name = 'U', key = 'other', work = '1s', lock = { recipe = 'none' } }";
const RIVALS: &str = "{ name = 'A', work = '80s' }, { name = 'B', start = '2s', work = '6s' }";
const PAUSE: &str = "fault = [{ kind = 'pause', on = 'A', at = '5s', for = '42s' }]";

#[test]
fn each_key_has_one_counter_named_by_those_who_lock_it() {
    let (_, run) = open(&format!(
        "resource.guard = 'fencing'
         client = [{UNLOCKED}, {{ name = 'P', key = 'plain', lock = {{ recipe = 'set-nx' }} }},
                   {{ name = 'Q', lock = {{ recipe = 'set-nx' }} }}, {{ name = 'R' }}]"
    ));
    let counters: Vec<_> =
        run.plan.holds.iter().map(|hold| run.plan.names.key_text(hold.counter.unwrap())).collect();
    assert_eq!(counters[1..], ["{plain}:token", "redisson_lock_token:{lock}", "redisson_lock_token:{lock}"]);
}

#[test]
fn the_store_is_named_after_a_client_that_uses_it() {
    let (_, run) = open(&format!("lock.recipe = 'etcd'\nclient = [{UNLOCKED}, {RIVALS}]"));
    assert_eq!(Lang::En.store(&run.plan), "etcd");
}

#[test]
fn fixes_are_offered_for_the_clients_that_lock() {
    let (scenario, run) =
        open(&format!("lock.lease = '10s'\nlock.watchdog = true\nclient = [{UNLOCKED}, {RIVALS}]\n{PAUSE}"));
    let cards = work(async |budget| unrated_cards(&scenario, &run, budget).await);
    for fix in [Fix::CheckBeforeWrite, Fix::Lease(20 * SECOND)] {
        assert!(cards.iter().any(|card| card.fixes == [fix]), "{fix:?}");
    }
}

#[test]
fn redlock_keeps_each_client_its_own_watchdog() {
    let first = "{ name = 'F', key = 'other', work = '1s', lock = { watchdog = false } }";
    let (scenario, run) = open(&format!("client = [{first}, {RIVALS}]\n{PAUSE}"));
    let cards = work(async |budget| unrated_cards(&scenario, &run, budget).await);
    let plan = Plan::new(&cards.iter().find(|card| card.fixes == [Fix::Redlock]).unwrap().scenario).unwrap();
    let watchdogs: Vec<_> = plan.lockers().map(|(_, library)| library.watchdog).collect();
    assert_eq!(watchdogs, [false, true, true]);
}

fn finding(text: &str, check: Check) -> CheckResult {
    let (scenario, run) = open(text);
    let findings = work(async |budget| review(&scenario, &run.plan, budget).await);
    findings.into_iter().find(|finding| finding.check == check).unwrap()
}

#[test]
fn the_review_shows_a_finding_on_the_client_that_has_it() {
    let text = format!("lock.recipe = 'setnx-expire'\nclient = [{UNLOCKED}, {RIVALS}]");
    let shown = finding(&text, Check::AtomicAcquire).demonstration.unwrap();
    assert_eq!(shown.faults[0].on, Some(vec!["A".into()]));
}

#[test]
fn the_review_holds_each_lease_to_the_work_of_its_own_client() {
    let passes = |second_lease| {
        let text = format!(
            "lock.watchdog = false
             client = [{{ name = 'A', work = '1s', lock.lease = '5s' }}, {{ name = 'B', work = '20s', lock.lease = '{second_lease}' }}]"
        );
        finding(&text, Check::LeaseCoversWork).standing == Standing::Met
    };
    assert!(passes("60s"));
    assert!(!passes("30s"));
}

fn yearly(clients: &str) -> Outlook {
    let (scenario, run) = open(&format!("client = [{clients}]\nfleet.pauses = ['41s x 1']"));
    work(async |budget| outlook(&scenario, &run.plan, budget).await).unwrap()
}

#[test]
fn the_fleet_fares_as_its_weakest_lock_does() {
    let alone = yearly(RIVALS);
    assert!(alone.yearly.unwrap().lost_locks.share > 0.0);
    let roomy = "{ name = 'F', work = '80s', lock = { lease = '5m', watchdog = true } }";
    for first in [UNLOCKED, roomy] {
        assert_eq!(yearly(&format!("{first}, {RIVALS}")), alone, "{first}");
    }
}

#[test]
fn a_sweep_marks_the_lease_of_the_clients_that_it_changes() {
    let position = |first: &str| {
        let (scenario, run) = open(&format!("client = [{first}, {RIVALS}]"));
        let axis =
            Axis::new(&scenario, Place { section: Section::Lock, key: "lease" }, "1s..90s", 4).unwrap();
        Grid::new(&scenario, axis, None).unwrap().position(&run.plan, &scenario).map(|(lease, _)| lease)
    };
    assert_eq!(position("{ name = 'F', lock.lease = '5s' }"), Some(30 * SECOND));
    assert_eq!(position("{ name = 'F', key = 'other', lock.recipe = 'redis-py' }"), None);
}
