//! etcd and ZooKeeper: a session, a queue, and a token that survives failover.

use leaseline::analysis::{Verdict, measure};
use leaseline::client::Objection;
use leaseline::scenario::{MS, Micros, SECOND};

use crate::run;

cases! {
    etcd_session_lasts_a_minute: "
        lock = { recipe = 'etcd' }
        fault = [{ kind = 'crash', on = 'A', at = '2s' }]
        expect = { orphan = '58s', writes = 1 }",

    zookeeper_session_lasts_40_s_and_pings_every_10: "
        lock = { recipe = 'zookeeper' }
        fault = [{ kind = 'crash', on = 'A', at = '12s' }]
        expect = { orphan = '38s', lock_renew_total = 1, writes = 1 }",

    // In any other order, the longest wait would differ.
    waiters_are_served_in_order: "
        lock = { recipe = 'etcd' }
        client = [{ name = 'A', work = '10s' }, { name = 'C', start = '2s', work = '3s' },
                  { name = 'B', start = '1s', work = '7s' }]
        expect = { lock_wait_p99 = '15s', max_holders = 1 }",

    dead_waiter_blocks_until_its_session_ends: "
        lock = { recipe = 'etcd', lease = '30s' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s' }, { name = 'C', start = '2s' }]
        fault = [{ kind = 'crash', on = 'B', at = '3s' }]
        expect = { orphan = '26s', lock_wait_p99 = '29s', writes = 2 }",

    waiter_that_gives_up_leaves_the_queue: "
        lock = { recipe = 'zookeeper', wait = '3s' }
        expect = { orphan = '0s', lock_acquire_fail_total = 1 }",

    failover_keeps_the_lock: "
        redis = { replication_lag = '5s' }
        lock = { recipe = 'etcd', lease = '10s' }
        fault = [{ kind = 'failover', at = '500ms', for = '5s' }]
        expect = { stale = '0s', writes = 2, bad_writes = 0 }",

    failover_keeps_the_token: "
        lock = { recipe = 'etcd', lease = '10s' }
        resource = { guard = 'fencing-reads' }
        fault = [{ kind = 'failover', at = '500ms', for = '2s' }, { kind = 'pause', on = 'A', at = '5s', for = '30s' }]
        expect = { double_hold = '5s', rejected_writes = 1, bad_writes = 0 }",

    // The new leader gives the dead holder's lease its TTL and an election timeout again.
    new_leader_restarts_the_leases: "
        lock = { recipe = 'etcd', lease = '10s' }
        fault = [{ kind = 'crash', on = 'A', at = '2s' }, { kind = 'failover', at = '5s', for = '2s' }]
        expect = { orphan = '16s', writes = 1 }",

    // A waits 15 s for a connection twice. Each of its four tries fails with a try to connect, of up to 13.3 s.
    leader_in_a_minority_grants_nothing: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', start = '15s', work = '9s' }, { name = 'B', start = '16s' }]
        fault = [{ kind = 'partition', on = ['r1', 'A'], at = '0s' }]
        expect = { max_holders = 1, writes = 1, lock_acquire_fail_total = 1, lock_wait_p99 = '78s' }",

    session_survives_a_lost_keep_alive: "
        lock = { recipe = 'etcd', lease = '6s' }
        fault = [{ kind = 'partition', on = 'A', at = '1s', for = '2s' }]
        expect = { stale = '0s' }",


    curator_re_enters_locally: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'unlock', 'work 55s', 'unlock'] }]
        expect = { stale = '0s', orphan = '0s', lock_wait_p99 = '0s' }",

    client_with_no_lock_can_come_first: "
        lock = { recipe = 'etcd' }
        client = [{ name = 'A', lock = { recipe = 'none' } }, { name = 'B', start = '2s' }]
        expect = { writes = 2, max_holders = 1 }",
}

// etcd
cases! {
    etcd_rounds_a_ttl_up_to_whole_seconds: "
        lock = { recipe = 'etcd', lease = '3.2s' }
        fault = [{ kind = 'crash', on = 'A', at = '200ms' }]
        expect = { orphan = '3.8s' }",

    // The last keep-alive is at 3 s, so the key goes at 12 s. The client's loop notices half a second later.
    etcd_tells_its_holder_just_after_the_lease_has_gone: "
        lock = { recipe = 'etcd', lease = '9s', on_loss = 'abort' }
        fault = [{ kind = 'partition', on = 'A', at = '4s' }]
        expect = { double_hold = '500ms', writes = 1, lock_wait_p99 = '11s' }",

    etcd_check_asks_the_server_and_closing_a_lost_session_fails: "
        lock = { recipe = 'etcd', lease = '6s' }
        client = [{ name = 'A', steps = ['lock', 'work 3s', 'check', 'write', 'unlock'] },
                  { name = 'B', key = 'other', work = '3s' }]
        fault = [{ kind = 'pause', on = ['A', 'B'], at = '1s', for = '10s' }]
        expect = { lock_lost_total = 1, writes = 1, lock_unlock_fail_total = 1 }",

    // The delete goes to a member that still believes in the dead leader.
    etcd_unlock_in_a_failover_fails_after_7_s_and_closing_frees_the_lock: "
        lock = { recipe = 'etcd' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'failover', at = '4.9s' }]
        expect = { lock_wait_p99 = '11s', lock_unlock_fail_total = 1, orphan = '0s', writes = 2 }",

    etcd_timeout_cuts_that_unlock_short: "
        lock = { recipe = 'etcd', timeout = '2s' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'failover', at = '4.9s' }]
        expect = { lock_wait_p99 = '6s', lock_unlock_fail_total = 1 }",

    etcd_unlock_in_a_partition_is_only_delayed: "
        lock = { recipe = 'etcd', lease = '12s' }
        client = [{ name = 'A', work = '2s' }, { name = 'B', start = '500ms' }]
        fault = [{ kind = 'partition', on = 'A', at = '1.5s', for = '5s' }]
        expect = { lock_wait_p99 = '6s', lock_unlock_fail_total = 0 }",

    // The session is done at 6.5 s. The leader of 10.4 s gives its lease 7 s, and nobody renews that.
    etcd_outage_longer_than_the_ttl_loses_the_lock: "
        lock = { recipe = 'etcd', lease = '6s' }
        client = [{ name = 'A', work = '24s' }, { name = 'B', start = '14s' }]
        fault = [{ kind = 'crash', on = ['r1', 'r2', 'r3'], at = '1s', for = '9s' }]
        expect = { stale = '6.6s', double_hold = '1s' }",

    // It tries at 2, 3.6 and 6.16 s.
    etcd_reconnects_after_growing_gaps: "
        lock = { recipe = 'etcd' }
        client = [{ name = 'A', start = '2s' }]
        fault = [{ kind = 'crash', on = ['r1', 'r2', 'r3'], at = '1s', for = '3s' }]
        expect = { lock_wait_p99 = '4.16s', writes = 1 }",

    // The next leader comes at 2.3 s, and gives the lease 7 s.
    etcd_keep_alives_stay_on_a_silent_member: "
        lock = { recipe = 'etcd', lease = '6s' }
        client = [{ name = 'A', work = '22s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '15s' }]
        expect = { stale = '12.7s' }",

    // Nobody runs to miss the leader, so there is no election to restart the lease.
    etcd_lease_runs_out_while_every_member_is_paused: "
        lock = { recipe = 'etcd', lease = '6s' }
        client = [{ name = 'A', work = '12s' }]
        fault = [{ kind = 'pause', on = ['r1', 'r2', 'r3'], at = '1s', for = '8s' }]
        expect = { stale = '3s' }",

    etcd_waiter_learns_that_its_session_is_gone_only_at_its_turn: "
        lock = { recipe = 'etcd', lease = '6s' }
        fault = [{ kind = 'pause', on = 'B', at = '2s', for = '10s' }]
        expect = { lock_wait_p99 = '39s', lock_acquire_fail_total = 1, writes = 1 }",

    etcd_client_that_restarts_avoids_a_dead_member: "
        lock = { recipe = 'etcd' }
        client = [{ name = 'A', start = '5s' }]
        fault = [{ kind = 'crash', on = 'r2', at = '1s' }, { kind = 'crash', on = 'A', at = '2s', for = '3s' }]
        expect = { lock_wait_p99 = '0s', writes = 1 }",

    etcd_re_entry_waits_for_itself: "
        duration = '30s'
        lock = { recipe = 'etcd', lease = '6s', wait = '2s' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'unlock', 'unlock'] }]
        expect = { lock_wait_p99 = '2s', stuck = true }",
}

// ZooKeeper
cases! {
    zookeeper_grants_at_least_4_s: "
        lock = { recipe = 'zookeeper', lease = '1s' }
        fault = [{ kind = 'crash', on = 'A', at = '200ms' }]
        expect = { orphan = '3.8s' }",

    curator_checks_and_unlocks_a_lost_lock_with_no_complaint: "
        lock = { recipe = 'zookeeper', lease = '6s' }
        client = [{ name = 'A', steps = ['lock', 'read', 'work 3s', 'check', 'write', 'unlock'] },
                  { name = 'B', start = '500ms' }]
        fault = [{ kind = 'pause', on = 'A', at = '1s', for = '10s' }]
        expect = { lock_lost_total = 0, lock_unlock_fail_total = 0, bad_writes = 1 }",

    // The last ping is at 4 s. The session ends at 16 s, and is SUSPENDED at 12 s and LOST at 24 s.
    curator_says_lost_two_thirds_of_a_session_late: "
        lock = { recipe = 'zookeeper', lease = '12s', on_loss = 'abort' }
        fault = [{ kind = 'partition', on = 'A', at = '5s' }]
        expect = { stale = '8s', double_hold = '5s', writes = 1 }",

    // The pause is over at 7.5 s, and the client has reconnected a second later.
    curator_hears_of_the_expiry_when_it_reconnects: "
        lock = { recipe = 'zookeeper', lease = '6s', on_loss = 'abort' }
        fault = [{ kind = 'pause', on = 'A', at = '1s', for = '6.5s' }]
        expect = { stale = '2.5s', writes = 1 }",

    curator_needs_no_server_to_tell_it_after_a_longer_pause: "
        lock = { recipe = 'zookeeper', lease = '6s', on_loss = 'abort' }
        fault = [{ kind = 'pause', on = 'A', at = '1s', for = '10s' }]
        expect = { stale = '5s', writes = 1 }",

    zookeeper_session_outlives_an_outage_that_ends_before_lost: "
        lock = { recipe = 'zookeeper', lease = '12s' }
        fault = [{ kind = 'crash', on = ['r1', 'r2', 'r3'], at = '3s', for = '10s' }]
        expect = { stale = '0s', writes = 2 }",

    // LOST comes at 7 s. The leader of 10.5 s gives the old session 6 s, and nobody renews that.
    zookeeper_outage_longer_than_the_session_loses_the_lock: "
        lock = { recipe = 'zookeeper', lease = '6s' }
        client = [{ name = 'A', work = '24s' }, { name = 'B', start = '14s' }]
        fault = [{ kind = 'crash', on = ['r1', 'r2', 'r3'], at = '1s', for = '9s' }]
        expect = { stale = '7.5s', double_hold = '1s' }",

    zookeeper_misses_a_crashed_leader_at_once_and_adds_nothing_to_sessions: "
        lock = { recipe = 'zookeeper', lease = '6s' }
        fault = [{ kind = 'crash', on = 'A', at = '1s' }, { kind = 'failover', at = '4s' }]
        expect = { orphan = '9.3s' }",

    zookeeper_failover_takes_as_long_as_the_file_says: "
        lock = { recipe = 'zookeeper', lease = '10s' }
        fault = [{ kind = 'crash', on = 'A', at = '1s' }, { kind = 'failover', at = '4s', for = '3s' }]
        expect = { orphan = '16s' }",

    // LOST comes at 10 s, and the followers elect at 11.3 s.
    zookeeper_client_of_a_silent_leader_loses_its_session: "
        lock = { recipe = 'zookeeper', lease = '6s' }
        client = [{ name = 'A', work = '22s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '15s' }]
        expect = { stale = '4.7s' }",

    zookeeper_leader_that_is_back_in_time_serves_at_once: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', start = '1s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '3s' }]
        expect = { lock_wait_p99 = '2s' }",

    zookeeper_change_of_lease_opens_another_session: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', start = '2s', work = '9s' }]
        change = [{ at = '1s', lease = '6s' }]
        fault = [{ kind = 'crash', on = 'A', at = '3s' }]
        expect = { orphan = '5s' }",

    zookeeper_unlock_in_a_failover_waits_for_the_connection: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', work = '3s' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'failover', at = '2.5s' }]
        expect = { lock_wait_p99 = '2.5s', lock_unlock_fail_total = 0 }",

    // The client tries to connect each second. The unlock waits until 17.5, and has used up its retries by 29.
    // The node is deleted in the background, once the members are back.
    zookeeper_retries_fail_with_the_next_try_to_connect: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', work = '2.5s' }]
        fault = [{ kind = 'crash', on = ['r1', 'r2', 'r3'], at = '1s', for = '30s' }]
        expect = { lock_unlock_fail_total = 1, stuck = false }",

    zookeeper_unlock_in_a_partition_is_only_delayed: "
        lock = { recipe = 'zookeeper', lease = '12s' }
        client = [{ name = 'A', work = '2s' }, { name = 'B', start = '500ms' }]
        fault = [{ kind = 'partition', on = 'A', at = '1.5s', for = '5s' }]
        expect = { lock_wait_p99 = '6s', lock_unlock_fail_total = 0 }",

    zookeeper_waiter_whose_session_is_gone_joins_again: "
        lock = { recipe = 'zookeeper', lease = '6s' }
        fault = [{ kind = 'pause', on = 'B', at = '2s', for = '10s' }]
        expect = { lock_wait_p99 = '39s', lock_acquire_fail_total = 0, writes = 2 }",

    zookeeper_node_of_a_job_that_never_unlocks_stays: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', steps = ['lock', 'work'] }]
        expect = { stuck = true }",
}

fn end_of_each_orphan(text: &str) -> Vec<Micros> {
    run(text).findings.windows.iter().map(|window| window.to).collect()
}

#[test]
fn zookeeper_threads_share_a_session_and_etcd_threads_do_not() {
    let ends = |recipe: &str| {
        end_of_each_orphan(&format!(
            "lock = {{ recipe = '{recipe}', lease = '6s' }}
             client = [{{ name = 'A', threads = 2, key = 'k{{thread}}', start = '0s..1s', work = '20s' }}]
             fault = [{{ kind = 'crash', on = 'A', at = '1.5s' }}]"
        ))
    };
    assert!(matches!(ends("zookeeper")[..], [first, second] if first == second));
    assert!(matches!(ends("etcd")[..], [first, second] if first != second));
}

#[test]
fn with_no_watchdog_the_session_runs_from_the_grant() {
    for recipe in ["etcd", "zookeeper"] {
        crate::meeting_expectations(&format!(
            "lock = {{ recipe = '{recipe}', lease = '10s', watchdog = false }}
             client = [{{ name = 'A', work = '8s' }}, {{ name = 'B', start = '1s', work = '15s' }}]
             expect = {{ stale = '5s', lock_renew_total = 0, writes = 2 }}"
        ));
    }
}

#[test]
fn one_try_looks_once() {
    for recipe in ["etcd", "zookeeper"] {
        crate::meeting_expectations(&format!(
            "lock = {{ recipe = '{recipe}', tries = 1 }}
             expect = {{ lock_wait_p99 = '0s', lock_acquire_fail_total = 1, orphan = '0s' }}"
        ));
    }
}

#[test]
fn an_idle_session_and_a_dead_member_let_the_run_end() {
    for recipe in ["etcd", "zookeeper"] {
        let run = run(&format!("lock.recipe = '{recipe}'\nfault = [{{ kind = 'failover', at = '5s' }}]"));
        assert!((45 * SECOND..45 * SECOND + 100 * MS).contains(&run.findings.measures.end), "{recipe}");
    }
}

#[test]
fn a_capped_session_is_reported() {
    let run = run("lock = { recipe = 'zookeeper', lease = '80s' }");
    let library = run.plan.locking_libraries().next().unwrap();
    assert_eq!(library.objection, Some(Objection::SessionChanged { asked: 80 * SECOND }));
    assert_eq!(library.lease, Some(40 * SECOND));
}

#[test]
fn a_silent_leader_costs_one_holder_in_three_its_lock() {
    // etcd's takes a few more when it wakes up.
    for (recipe, expected) in [("etcd", 100..160), ("zookeeper", 70..130)] {
        let plan = run(&format!(
            "lock = {{ recipe = '{recipe}', lease = '6s' }}
             client = [{{ name = 'A', work = '22s' }}]
             fault = [{{ kind = 'pause', on = 'r1', at = '1s', for = '15s' }}]"
        ))
        .plan;
        let harmed = (2..302).filter(|&seed| measure(&plan, seed).verdict() != Verdict::Safe).count();
        assert!(expected.contains(&harmed), "{recipe}: {harmed} of 300");
    }
}

#[test]
fn other_seeds_wait_for_the_sweep() {
    // etcd sweeps every 500 ms. ZooKeeper's tick is 2 s, and a follower's report can take 1 s.
    for (recipe, latest) in [("etcd", 500 * MS), ("zookeeper", 3 * SECOND)] {
        let plan = run(&format!(
            "lock = {{ recipe = '{recipe}', lease = '6s' }}
             client = [{{ name = 'A', work = '20s' }}]
             fault = [{{ kind = 'crash', on = 'A', at = '200ms' }}]"
        ))
        .plan;
        let lateness: Vec<Micros> = (2..202).map(|seed| measure(&plan, seed).orphan - 5800 * MS).collect();
        assert!(lateness.iter().all(|late| (0..latest + 20 * MS).contains(late)), "{recipe}");
        assert!(lateness.iter().any(|&late| late > latest * 3 / 4), "{recipe}");
    }
}

#[test]
fn thousands_of_threads_cost_a_few_commands_each() {
    for (recipe, key) in
        [("etcd", "k"), ("zookeeper", "k"), ("etcd", "k{thread}"), ("zookeeper", "k{thread}")]
    {
        let run = run(&format!(
            "lock.recipe = '{recipe}'
             client = [{{ name = 'A', threads = 2000, key = '{key}', start = '0s..1s', work = '1ms' }}]"
        ));
        assert_eq!(run.findings.measures.writes, 2000);
        assert!(run.findings.measures.commands < 15 * 2000, "{recipe}");
        assert!(run.trace.events.len() < 25 * 2000, "{recipe}");
    }
}

#[test]
fn a_zookeeper_session_that_comes_back_in_its_last_second_is_renewed() {
    // It comes back through a follower, whose next report would be too late.
    let run = crate::run(
        "seed = 1868
         duration = '100s'
         lock = { recipe = 'zookeeper', lease = '30s', wait = '0s' }
         client = [{ name = 'A', work = '24s', start = '50s' }]
         fault = [{ kind = 'partition', on = 'A', at = '32.4s', for = '25.7s' }]",
    );
    assert_eq!((run.findings.measures.writes, run.findings.measures.stale), (1, 0));
}
