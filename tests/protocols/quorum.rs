//! The locks that go to several nodes.

use leaseline::redis::Reply;
use leaseline::trace::{CallResult, Renewal};

use crate::fake::{ACQUIRED, Fake, GRANTED, NO, UNLOCKED, YES};

const SETS: &str = "r1 SET, r2 SET, r3 SET";
const ACQUIRES: &str = "r1 acquire, r2 acquire, r3 acquire";
const RENEWALS: &str = "r1 renew, r2 renew, r3 renew";
const RELEASES: &str = "r1 release, r2 release, r3 release";
const HELD_BY_ANOTHER: Reply = Reply::Int(20_000);

fn on_three_nodes(lock: &str) -> Fake {
    Fake::new(&format!("redis = {{ topology = 'independent', nodes = 3 }}\nlock = {{ {lock} }}"))
}

#[test]
fn redlock_waits_for_every_node_and_needs_a_majority() {
    let mut a = on_three_nodes("recipe = 'redlock'");
    a.lock()
        .sent(SETS)
        .answer("r1 SET, r2 SET", Reply::Ok)
        .wait(49)
        .returned(None)
        .wait(1)
        .returned(ACQUIRED);
}

#[test]
fn redlock_releases_everywhere_after_a_failed_try() {
    let mut a = on_three_nodes("recipe = 'redlock', wait = '0s'");
    a.lock().sent(SETS).answer("r1 SET", Reply::Ok).answer("r2 SET, r3 SET", Reply::Nil);
    a.exchange(RELEASES, Reply::Nil).returned(Some(CallResult::GaveUp));
}

#[test]
fn a_jump_of_the_wall_clock_voids_redlocks_grant_and_not_redsyncs() {
    on_three_nodes("recipe = 'redlock'").lock().jump_clock(30_000).exchange(SETS, Reply::Ok).sent(RELEASES);
    on_three_nodes("recipe = 'redsync'")
        .lock()
        .jump_clock(30_000)
        .exchange(SETS, Reply::Ok)
        .returned(ACQUIRED);
}

#[test]
fn only_redsync_extends_after_its_own_expiry() {
    for (recipe, renewals) in [("redsync", RENEWALS), ("redlock", "")] {
        let mut a = on_three_nodes(&format!(
            "recipe = '{recipe}', lease = '3s', watchdog = true, renew_every = '4s'"
        ));
        a.lock().exchange(SETS, Reply::Ok).wait(4000).sent(renewals);
    }
}

#[test]
fn node_redlock_goes_on_at_the_first_majority() {
    let mut a = on_three_nodes("recipe = 'node-redlock'");
    a.lock().sent(ACQUIRES).answer("r1 acquire, r3 acquire", GRANTED).returned(ACQUIRED);
}

#[test]
fn node_redlock_releases_only_after_its_last_try() {
    let mut a = on_three_nodes("recipe = 'node-redlock', tries = 2, retry = '200ms'");
    a.lock().exchange(ACQUIRES, HELD_BY_ANOTHER).wait(200).exchange(ACQUIRES, HELD_BY_ANOTHER);
    a.exchange(RELEASES, Reply::Nil).returned(Some(CallResult::GaveUp));
}

#[test]
fn node_redlock_counts_its_validity_from_the_first_try() {
    let mut a = on_three_nodes("recipe = 'node-redlock', lease = '1s', retry = '1s', watchdog = true");
    a.lock().exchange(ACQUIRES, HELD_BY_ANOTHER).wait(1000).exchange(ACQUIRES, GRANTED).returned(ACQUIRED);
    a.wait(5000).sent("");
    assert_eq!(a.renewals(), [Renewal::Refused]);
}

#[test]
fn node_redlock_finishes_a_failing_extension_before_it_releases() {
    let mut a =
        on_three_nodes("recipe = 'node-redlock', lease = '1s', retry = '600ms', tries = 2, watchdog = true");
    a.lock().exchange(ACQUIRES, GRANTED).wait(488).exchange(RENEWALS, NO);
    a.unlock().sent("").wait(600).exchange(RENEWALS, NO).wait(1).sent(RELEASES);
}

#[test]
fn node_redlocks_using_throws_for_a_lease_under_600_ms() {
    let mut a = on_three_nodes("recipe = 'node-redlock', lease = '599ms', watchdog = true");
    a.lock().sent("").returned(Some(CallResult::Failed));
}

#[test]
fn multilock_waits_on_one_node_while_it_keeps_the_others() {
    let mut a = on_three_nodes("recipe = 'redisson-multi', wait = '2s'");
    a.lock().exchange("r1 acquire", GRANTED).exchange("r2 acquire", HELD_BY_ANOTHER);
    a.exchange("r2 SUBSCRIBE", Reply::Ok).exchange("r2 acquire", HELD_BY_ANOTHER).wait(1999).sent("");
    a.wait(1).sent("r2 UNSUBSCRIBE, r1 release").answer("r1 release", YES).returned(Some(CallResult::GaveUp));
}

#[test]
fn multilock_stops_unlocking_at_a_failure_and_the_rest_stays_renewed() {
    let mut a = on_three_nodes("recipe = 'redisson-multi'");
    a.lock().exchange("r1 acquire", GRANTED).exchange("r2 acquire", GRANTED).exchange("r3 acquire", GRANTED);
    a.returned(ACQUIRED).unlock().exchange("r1 release", YES).exchange("r2 release", Reply::Nil);
    a.returned(Some(CallResult::Unlocked { was_ours: Some(false) })).wait(10_000).sent("r3 renew");
}

#[test]
fn red_lock_stops_at_a_failure_once_it_has_a_bare_majority() {
    let mut a = on_three_nodes("recipe = 'redisson-redlock', wait = '0s'");
    a.lock().exchange("r1 acquire", GRANTED).exchange("r2 acquire", GRANTED);
    a.exchange("r3 acquire", HELD_BY_ANOTHER).sent("").returned(ACQUIRED);
}

#[test]
fn red_lock_unlocked_all_nodes_at_once_before_3_15_1() {
    let mut a = on_three_nodes("recipe = 'redisson-redlock', version = '3.15.0'");
    a.lock().exchange("r1 acquire", GRANTED).exchange("r2 acquire", GRANTED).exchange("r3 acquire", GRANTED);
    a.returned(ACQUIRED).unlock().exchange(RELEASES, YES).returned(UNLOCKED).wait(60_000).sent("");
}

#[test]
fn multilock_with_no_wait_never_got_in_before_3_17_1() {
    let mut a = on_three_nodes("recipe = 'redisson-multi', version = '3.17.0', wait = '0s'");
    a.lock().exchange("r1 acquire", GRANTED).exchange("r1 release", YES).returned(Some(CallResult::GaveUp));
}

#[test]
fn multilocks_check_threw_before_3_27_2() {
    let unanswered = Some(CallResult::Checked { held: None });
    on_three_nodes("recipe = 'redisson-multi', version = '3.27.1'").check().sent("").returned(unanswered);
    on_three_nodes("recipe = 'redisson-multi', version = '3.27.2'")
        .check()
        .sent("r1 HEXISTS, r2 HEXISTS, r3 HEXISTS");
}
