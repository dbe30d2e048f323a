//! `SET NX`, and the libraries that are built on it.

use leaseline::redis::{Atom, Error, Reply, Word};
use leaseline::trace::{CallResult, Renewal};

use crate::fake::{ACQUIRED, Fake, GRANTED, NO, UNLOCKED, YES};

const NOT_OURS: Option<CallResult> = Some(CallResult::Unlocked { was_ours: Some(false) });
/// The value of Spring's registry in the first process.
const REGISTRY: Reply = Reply::Bulk(Atom::Word(Word { stem: 0, serial: 0 }));

#[test]
fn set_nx_polls_until_its_wait_is_over() {
    let mut a = Fake::new("lock = { recipe = 'set-nx', wait = '150ms' }");
    a.lock().exchange("r1 SET", Reply::Nil).wait(99).sent("");
    a.wait(1).exchange("r1 SET", Reply::Nil).wait(49).returned(None);
    a.wait(1).sent("").returned(Some(CallResult::GaveUp));
}

#[test]
fn setnx_does_not_look_at_the_answer_to_its_expire() {
    let mut a = Fake::new("lock = { recipe = 'setnx-expire' }");
    a.lock().exchange("r1 SETNX", YES).returned(None).exchange("r1 PEXPIRE", NO).returned(ACQUIRED);
}

#[test]
fn get_then_del_deletes_nothing_that_it_saw_to_be_anothers() {
    let mut a = Fake::new("lock = { recipe = 'set-nx', release = 'get-del' }");
    a.lock().exchange("r1 SET", Reply::Ok).returned(ACQUIRED);
    a.unlock().exchange("r1 GET", Reply::Bulk(Atom::Int(7))).sent("").returned(NOT_OURS);
}

#[test]
fn a_watchdog_counts_its_period_from_the_reply_and_stops_at_the_unlock() {
    let mut a = Fake::new("lock = { recipe = 'set-nx', lease = '3s', watchdog = true }");
    a.lock().exchange("r1 SET", Reply::Ok).returned(ACQUIRED);
    a.wait(1000).sent("r1 renew").wait(400).answer("r1 renew", YES);
    a.wait(999).sent("").wait(1).sent("r1 renew");
    a.unlock().exchange("r1 release", YES).answer("r1 renew", NO).returned(UNLOCKED).wait(9000).sent("");
    assert_eq!(a.renewals(), [Renewal::Renewed]);
}

#[test]
fn a_job_is_told_of_a_loss_only_if_it_asked() {
    for (on_loss, is_told) in [("abort", true), ("continue", false)] {
        let mut a =
            Fake::new(&format!("lock = {{ recipe = 'set-nx', watchdog = true, on_loss = '{on_loss}' }}"));
        a.lock().exchange("r1 SET", Reply::Ok).wait(10_000).exchange("r1 renew", NO);
        assert_eq!(a.was_told_of_loss(), is_told);
    }
}

#[test]
fn a_lock_is_given_back_if_the_sequencer_gives_no_token() {
    let mut a =
        Fake::new("lock = { recipe = 'set-nx', token = 'sequencer' }\nresource = { guard = 'fencing' }");
    a.lock().exchange("r1 SET", Reply::Ok).sent("db INCR").wait(3000);
    a.exchange("r1 release", YES).returned(Some(CallResult::Failed));
}

#[test]
fn redis_py_times_out_only_from_version_8() {
    Fake::new("lock = { recipe = 'redis-py' }").lock().sent("r1 SET").wait(5020).sent("r1 hello");
    let mut old = Fake::new("lock = { recipe = 'redis-py', version = '7.1' }");
    old.lock().sent("r1 SET").wait(600_000).sent("").answer("r1 SET", Reply::Ok).returned(ACQUIRED);
}

#[test]
fn redis_py_7_resends_after_a_broken_connection_but_not_after_a_refused_one() {
    let settings = "lock = { recipe = 'redis-py', version = '7.1' }";
    Fake::new(settings).lock().sent("r1 SET").wait(1).reset(1).returned(None).wait(2000).sent("r1 hello");
    Fake::new(settings).reset(1).lock().sent("r1 hello").reset(1).returned(Some(CallResult::Failed));
}

#[test]
fn redis_py_ends_its_lock_call_at_an_error() {
    let mut a = Fake::new("lock = { recipe = 'redis-py' }");
    a.lock().exchange("r1 SET", Reply::Error(Error::NoReplicas)).returned(Some(CallResult::Failed));
}

#[test]
fn springs_threads_queue_locally_and_reenter() {
    let mut a = Fake::new("lock = { recipe = 'spring' }");
    a.thread(1).lock().exchange("r1 acquire", GRANTED).returned(ACQUIRED);
    a.thread(2).lock().wait(5000).sent("");
    a.thread(1).lock().exchange("r1 acquire", GRANTED).returned(ACQUIRED);
    a.unlock().sent("").returned(UNLOCKED);
    a.unlock().exchange("r1 release", YES).returned(UNLOCKED);
    a.thread(2).exchange("r1 acquire", GRANTED).returned(ACQUIRED);
}

#[test]
fn spring_unlocks_in_two_commands_until_each_branch_got_its_script() {
    for (version, is_atomic) in
        [("5.5.20", false), ("6.0.6", false), ("6.0.7", true), ("6.1.2", false), ("6.1.3", true)]
    {
        let mut a = Fake::new(&format!("lock = {{ recipe = 'spring', version = '{version}' }}"));
        a.lock().exchange("r1 acquire", GRANTED).returned(ACQUIRED).unlock();
        if is_atomic {
            a.exchange("r1 release", YES)
        } else {
            a.exchange("r1 GET", REGISTRY).exchange("r1 DEL", YES)
        };
        a.returned(UNLOCKED);
    }
}

#[test]
fn spring_renews_only_from_6_4() {
    for (version, renewal) in [("6.3.9", ""), ("6.4.0", "r1 renew")] {
        let mut a =
            Fake::new(&format!("lock = {{ recipe = 'spring', version = '{version}', watchdog = true }}"));
        a.lock().exchange("r1 acquire", GRANTED).wait(20_000).sent(renewal);
    }
}

#[test]
fn shedlock_reenters_without_asking() {
    let mut a = Fake::new("lock = { recipe = 'shedlock' }");
    a.lock().exchange("r1 SET", Reply::Ok).returned(ACQUIRED);
    a.lock().returned(ACQUIRED).unlock().returned(UNLOCKED).sent("");
    a.unlock().exchange("r1 DEL", YES).returned(UNLOCKED);
}

#[test]
fn shedlock_waits_for_its_extension_and_throws_if_that_was_refused() {
    let mut a = Fake::new("lock = { recipe = 'shedlock', watchdog = true }");
    a.lock().exchange("r1 SET", Reply::Ok).returned(ACQUIRED).wait(15_000).sent("r1 SET");
    a.unlock().sent("").returned(None).answer("r1 SET", Reply::Nil).sent("").returned(NOT_OURS);
}

#[test]
fn shedlock_throws_for_a_keep_alive_under_30_s() {
    let mut a = Fake::new("lock = { recipe = 'shedlock', watchdog = true, lease = '29s' }");
    a.lock().sent("").returned(Some(CallResult::Failed));
}
