//! `RedissonLock`, on each side of each change between its versions.

use leaseline::redis::{Error, Key, Reply, Wakes};
use leaseline::server::Outbound;
use leaseline::trace::{CallResult, Renewal};

use crate::fake::{ACQUIRED, Fake, GRANTED, NO, UNLOCKED, YES};

const FAILED: Option<CallResult> = Some(CallResult::Failed);
const PERIOD: i64 = 10_000;
const STILL_HELD: Reply = Reply::Int(0);

fn single(version: &str) -> Fake {
    Fake::new(&format!("lock = {{ version = '{version}' }}"))
}

fn replicated(version: &str) -> Fake {
    Fake::new(&format!("redis = {{ topology = 'sentinel' }}\nlock = {{ version = '{version}' }}"))
}

fn holding(version: &str) -> Fake {
    let mut a = single(version);
    a.lock().exchange("r1 acquire", GRANTED).returned(ACQUIRED);
    a
}

fn count_replicas(a: &mut Fake) -> &mut Fake {
    a.exchange_with_acks("r1 INFO", Reply::Ok, 2)
}

#[test]
fn a_waiter_subscribes_tries_again_and_sleeps_until_the_message() {
    let mut a = single("4.7.0");
    a.lock().exchange("r1 acquire", Reply::Int(20_000)).exchange("r1 SUBSCRIBE", Reply::Ok);
    a.exchange("r1 acquire", Reply::Int(20_000)).wait(19_000).sent("");
    a.push(1, Outbound::Published(Key(0), Wakes::ONE))
        .exchange("r1 acquire", GRANTED)
        .sent("r1 UNSUBSCRIBE")
        .returned(ACQUIRED);
}

#[test]
fn its_wait_runs_on_the_wall_clock_but_a_sleep_is_not_cut_short() {
    let mut a = Fake::new("lock = { wait = '8s' }");
    a.lock().exchange("r1 acquire", Reply::Int(3000)).exchange("r1 SUBSCRIBE", Reply::Ok);
    a.exchange("r1 acquire", Reply::Int(3000)).jump_clock(20_000).wait(2999).returned(None);
    a.wait(1).returned(Some(CallResult::GaveUp));
}

#[test]
fn a_renewal_that_races_its_own_unlock_is_no_refusal() {
    let mut a = holding("4.7.0");
    a.wait(PERIOD - 1).unlock().sent("r1 release").wait(1).sent("r1 renew");
    a.answer("r1 release", YES).answer("r1 renew", NO).returned(UNLOCKED);
    assert_eq!(a.renewals(), []);
}

#[test]
fn an_unlock_that_leaves_a_count_kept_the_watchdog_until_3_10_4() {
    for (version, renewal) in [("3.10.4", "r1 renew"), ("3.10.5", "")] {
        holding(version).unlock().exchange("r1 release", STILL_HELD).wait(PERIOD).sent(renewal);
    }
}

#[test]
fn locking_again_after_a_failed_renewal_started_no_watchdog_before_3_14() {
    for (version, renewal) in [("3.13.6", ""), ("3.14.0", "r1 renew")] {
        let mut a = holding(version);
        a.wait(PERIOD).exchange("r1 renew", Reply::Error(Error::WrongType));
        a.lock().exchange("r1 acquire", GRANTED).wait(PERIOD).sent(renewal);
    }
}

#[test]
fn locking_again_after_a_refused_renewal_started_no_watchdog_before_3_16_1() {
    for (version, renewal) in [("3.16.0", ""), ("3.16.1", "r1 renew")] {
        let mut a = holding(version);
        a.wait(PERIOD).exchange("r1 renew", NO);
        a.lock().exchange("r1 acquire", GRANTED).wait(PERIOD).sent(renewal);
        assert_eq!(a.renewals(), [Renewal::Refused]);
    }
}

#[test]
fn a_stale_entry_goes_with_the_last_unlock() {
    let mut a = holding("3.16.0");
    a.wait(PERIOD).exchange("r1 renew", NO).unlock().exchange("r1 release", Reply::Nil);
    a.lock().exchange("r1 acquire", GRANTED).wait(PERIOD).sent("r1 renew");
}

#[test]
fn after_a_reentry_the_next_thread_was_not_renewed_in_3_44_and_3_45() {
    for (version, renewal) in [("3.43.0", "r1 renew"), ("3.44.0", ""), ("3.45.1", ""), ("3.46.0", "r1 renew")]
    {
        let mut a = holding(version);
        a.lock().exchange("r1 acquire", GRANTED);
        a.unlock().exchange("r1 release", STILL_HELD).unlock().exchange("r1 release", YES);
        a.thread(2).lock().exchange("r1 acquire", GRANTED).wait(PERIOD).sent(renewal);
    }
}

#[test]
fn a_failed_renewal_is_tried_again_from_3_44() {
    for (version, renewal) in [("3.43.0", ""), ("3.44.0", "r1 renew")] {
        holding(version)
            .wait(PERIOD)
            .exchange("r1 renew", Reply::Error(Error::WrongType))
            .wait(PERIOD)
            .sent(renewal);
    }
}

#[test]
fn a_timeout_was_resent_at_once_before_3_15_2_and_is_not_resent_from_3_37() {
    single("3.15.1").lock().sent("r1 acquire").wait(3000).sent("r1 acquire");
    single("3.15.2").lock().sent("r1 acquire").wait(4499).sent("").wait(1).sent("r1 acquire");
    single("3.37.0").lock().sent("r1 acquire").wait(3000).returned(FAILED);
}

#[test]
fn more_errors_are_resent_in_later_versions() {
    for (error, before, since) in
        [(Error::ReadOnly, "3.27.0", "3.27.1"), (Error::NoReplicas, "3.30.0", "3.31.0")]
    {
        single(before).lock().exchange("r1 acquire", Reply::Error(error)).returned(FAILED);
        single(since).lock().exchange("r1 acquire", Reply::Error(error)).wait(1500).sent("r1 acquire");
    }
}

#[test]
fn how_many_acknowledgements_are_enough() {
    for (version, acks, result) in
        [("3.16.6", 0, ACQUIRED), ("3.16.7", 1, FAILED), ("3.17.5", 1, ACQUIRED), ("3.17.5", 0, FAILED)]
    {
        replicated(version).lock().exchange_with_acks("r1 acquire", GRANTED, acks).sent("").returned(result);
    }
}

#[test]
fn what_follows_an_acquire_that_no_replica_acknowledged() {
    let unacknowledged = |version: &'static str| {
        let mut a = replicated(version);
        a.lock();
        if version < "3.27" {
            count_replicas(&mut a);
        }
        a.exchange_with_acks("r1 acquire", GRANTED, 0);
        a
    };
    for version in ["3.19.3", "3.25.0", "3.46.0"] {
        unacknowledged(version).sent("").returned(FAILED);
    }
    count_replicas(&mut unacknowledged("3.20.0")).exchange("r1 release", YES).returned(FAILED);
    for version in ["3.20.1", "3.24.3"] {
        let mut a = unacknowledged(version);
        count_replicas(&mut a).exchange("r1 release", YES).returned(None).wait(1500);
        count_replicas(&mut a).sent("r1 acquire");
    }
    let mut a = unacknowledged("3.47.0");
    count_replicas(&mut a).exchange("r1 release", YES).returned(None).wait(1500).sent("r1 acquire");
}

#[test]
fn the_replica_count_has_a_timeout_and_resends_of_its_own() {
    let mut a = replicated("3.23.5");
    a.lock();
    for _ in 0..3 {
        a.sent("r1 INFO").wait(4499).sent("").wait(1);
    }
    count_replicas(&mut a);
    // The script's timeout includes the second of its `WAIT`.
    for _ in 0..3 {
        a.sent("r1 acquire").wait(5499).sent("").wait(1);
    }
    a.sent("r1 acquire").wait(4000).returned(FAILED);
}

#[test]
fn no_script_is_sent_if_the_count_never_comes() {
    replicated("3.23.5").lock().wait(16_500).sent("r1 INFO, r1 INFO, r1 INFO, r1 INFO").returned(FAILED);
}

#[test]
fn from_3_27_it_counts_again_only_after_a_shortfall() {
    let mut a = replicated("3.27.0");
    a.lock().exchange_with_acks("r1 acquire", GRANTED, 2);
    a.lock().exchange_with_acks("r1 acquire", GRANTED, 1);
    count_replicas(a.unlock()).exchange_with_acks("r1 release", STILL_HELD, 2);
    a.unlock().sent("r1 release");
}

#[test]
fn an_unlock_that_no_replica_acknowledged_begins_again_with_the_count() {
    let mut a = replicated("3.23.5");
    count_replicas(a.lock()).exchange_with_acks("r1 acquire", GRANTED, 2);
    count_replicas(a.unlock()).exchange_with_acks("r1 release", YES, 0).wait(1500);
    count_replicas(&mut a).sent("r1 release");
}
