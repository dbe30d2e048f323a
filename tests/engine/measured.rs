//! Corners of real Redis and real libraries that `./dev conformance` measures, as fast tests.

use std::collections::BTreeSet;

use leaseline::analysis::{Measures, measure};
use leaseline::plan::Plan;
use leaseline::redis::{Error, Keyspace, Layout, Op, Reply, Request};
use leaseline::scenario::{MS, Micros};

use crate::support::load;

cases! {
    // The first timer ended at 3, so the lock of 5 is not renewed by 7, and expires at 14.
    shared_timer_ends_when_it_finds_nothing: "
        lock = { lease = '9s' }
        client = [{ name = 'A', steps = ['lock', 'work 1s', 'unlock', 'work 4s', 'lock', 'work 9s'] }]
        fault = [{ kind = 'crash', on = 'A', at = '7s' }]
        expect = { orphan = '7s', lock_renew_total = 0 }",

    // One fires at 4 and the other at 6.
    shared_timers_add_up: "
        lock = { lease = '12s' }
        client = [{ name = 'A', steps = ['lock', 'work 1s', 'unlock', 'work 1s', 'lock', 'work 9s'] }]
        fault = [{ kind = 'crash', on = 'A', at = '7s' }]
        expect = { orphan = '11s', lock_renew_total = 2 }",

    // Only the one at 4 is set.
    from_4_9_a_lock_reuses_the_timer_that_is_set: "
        lock = { version = '4.9.0', lease = '12s' }
        client = [{ name = 'A', steps = ['lock', 'work 1s', 'unlock', 'work 1s', 'lock', 'work 9s'] }]
        fault = [{ kind = 'crash', on = 'A', at = '7s' }]
        expect = { orphan = '9s', lock_renew_total = 1 }",

    // The unlock at 1 times out at 2, and the pool's new connection at 3.
    jedis_replaces_its_connection_before_the_call_fails: "
        lock = { recipe = 'spring', lease = '8s', timeout = '1s' }
        client = [{ name = 'A', work = '1s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '4s' }]
        expect = { orphan = '5s', lock_unlock_fail_total = 1 }",

    jedis_fails_at_once_if_the_new_connection_opens: "
        lock = { recipe = 'spring', lease = '8s', timeout = '1s' }
        client = [{ name = 'A', work = '1s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '1s' }]
        expect = { orphan = '6s', lock_unlock_fail_total = 1 }",

    // The renewal of 19.2 has a connection to time out on, and then its replacement. The next is too late.
    springs_watchdog_has_a_connection_of_its_own: "
        lock = { recipe = 'spring', watchdog = true, lease = '11539ms' }
        client = [{ name = 'A', work = '15743ms' }, { name = 'B', start = '16s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '15473ms', for = '7355ms' }]
        expect = { verdict = 'safe', writes = 2 }",

    an_older_pool_replaces_nothing: "
        lock = { recipe = 'spring', version = '7.0.0', lease = '8s', timeout = '1s' }
        client = [{ name = 'A', work = '1s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '4s' }]
        expect = { orphan = '6s', lock_unlock_fail_total = 1 }",

    // The renewal of 2.7 is resent at 7.55. The key expires at 8.1, while the `WAIT` behind `NOSCRIPT` runs.
    a_new_primary_lacks_the_script_of_a_resent_renewal: "
        redis = { topology = 'sentinel', down_after = '1s' }
        lock = { lease = '8.1s' }
        client = [{ name = 'A', work = '12s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '2s', for = '30s' }]
        expect = { verdict = 'lock-lost' }",

    // The renewal is sent at 10, 11.5, 13 and 14.5, and the connection is back at 15.9.
    old_redisson_reconnects_too_late: "
        redis = { persistence = 'always' }
        lock = { version = '3.27.2' }
        client = [{ name = 'A', work = '33s' }]
        fault = [{ kind = 'crash', on = 'r1', at = '7s', for = '5.5s' }]
        expect = { stale = '3s' }",

    new_redisson_reconnects_at_once: "
        redis = { persistence = 'always' }
        client = [{ name = 'A', start = '12.6s' }]
        fault = [{ kind = 'crash', on = 'r1', at = '7s', for = '5.5s' }]
        expect = { lock_wait_p99 = '0s', writes = 1 }",

    // The unlock at 1 is sent again at 3.5. Its latch answers for it.
    unlock_with_no_ack_is_sent_again: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.52.0' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'r1', from = ['r2', 'r3'], at = '500ms', for = '2.5s' }]
        expect = { commands = 6, lock_unlock_fail_total = 0 }",

    // The resend comes on the same connection, so it waits for the replicas again.
    unlock_with_no_ack_fails_if_its_resend_has_none: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.52.0', resends = 1 }
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'r1', from = ['r2', 'r3'], at = '500ms', for = '8s', by = '20s' }]
        expect = { lock_unlock_fail_total = 1 }",

    // It comes with a new latch, finds no key, and throws.
    unlock_with_no_ack_fails_on_its_resend_before_3_52: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.51.0' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'r1', from = ['r2', 'r3'], at = '500ms', for = '8s', by = '20s' }]
        expect = { commands = 6, lock_unlock_fail_total = 1 }",

    // The unlock is sent again at 9.5, to a primary with one replica. Waiting for two would take until 10.5.
    call_that_found_the_primary_down_counts_the_replicas_of_the_next: "
        duration = '10s'
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { version = '3.23.5', lease = '9s' }
        client = [{ name = 'A', work = '6355ms' }]
        fault = [{ kind = 'crash', on = 'r1', at = '5663ms', for = '3711ms' }]
        expect = { verdict = 'safe' }",

    // The count is asked for at 2, 6.6 and 11.2. The key is gone from 8.
    the_replica_count_times_out_before_the_unlock_is_sent: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.23.5', lease = '8s', watchdog = false }
        client = [{ name = 'A', work = '2s' }]
        fault = [{ kind = 'delay', on = 'A', from = 'r1', at = '1s', for = '8s', by = '1.7s' }]
        expect = { expired_keys = 1, lock_unlock_fail_total = 1 }",

    // One replica missed the acquire, so the unlock of 3.5 first asks for the count. That is resent at 8.1.
    the_count_after_a_shortfall_times_out_too: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.27.2', lease = '12s', watchdog = false }
        client = [{ name = 'A', start = '500ms', work = '2s' }, { name = 'B', start = '2.5s' }]
        fault = [{ kind = 'delay', on = 'r1', from = 'r3', at = '200ms', for = '1s', by = '1.5s' },
                 { kind = 'delay', on = 'A', from = 'r1', at = '3s', for = '3s', by = '1.7s' }]
        expect = { lock_wait_p99 = '5.6s' }",

    // It wakes up at 3.1 and counts two replicas, which left at 2.7. So the unlock is not taken for done there,
    // and its resend frees the key on the new primary.
    a_paused_primary_counts_the_replicas_that_it_had_when_asked: "
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { version = '3.23.5', lease = '20s' }
        client = [{ name = 'A', work = '1.2s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '400ms', for = '2.7s' }]
        expect = { orphan = '0s', lock_unlock_fail_total = 0 }",

    multi_lock_unlock_stops_at_the_first_failure: "
        duration = '19s'
        redis = { topology = 'independent' }
        lock = { recipe = 'redisson-multi', lease = '15s', wait = '0s' }
        client = [{ name = 'A', work = '2s' }, { name = 'B', start = '18s' }]
        fault = [{ kind = 'evict', on = 'r2', at = '1s' }]
        expect = { stuck = true, orphan = '17s', lock_unlock_fail_total = 1, lock_acquire_fail_total = 1 }",

    // 3 s for the acquire on r5, and 3 s for undoing it.
    red_lock_unlocks_a_silent_node_before_it_goes_on: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redisson-redlock', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'r5', at = '0s' }]
        expect = { lock_wait_p99 = '6s', writes = 1 }",

    red_lock_settles_for_a_bare_majority: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redisson-redlock', wait = '0s' }
        client = [{ name = 'A', start = '500ms', work = '3s' }]
        fault = [{ kind = 'command', on = 'r4', at = '0s', run = 'HSET lock other 1' },
                 { kind = 'evict', on = 'r1', at = '2s' }]
        expect = { stale = '1.5s' }",

    redis_py_waits_5_s_for_a_reply: "
        lock = { recipe = 'redis-py', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'A', at = '0s', for = '1s', by = '4s' }]
        expect = { lock_wait_p99 = '4s', writes = 1 }",

    redis_py_resend_is_refused_by_its_own_key: "
        lock = { recipe = 'redis-py', lease = '10s', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'A', at = '1ms', for = '1s' }]
        expect = { orphan = '5s', commands = 2, lock_acquire_fail_total = 1 }",

    // The unlock waits 3 s for the silent nodes, so the second lock is taken at 3.8.
    redsync_gives_only_the_acquire_a_short_timeout: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redsync' }
        client = [{ name = 'A', steps = ['lock', 'unlock', 'lock'] }]
        fault = [{ kind = 'partition', on = ['r4', 'r5'], at = '0s' }]
        duration = '5s'
        expect = { orphan = '1.2s' }",

    node_redlock_tries_a_failed_release_11_times: "
        redis = { topology = 'independent' }
        lock = { recipe = 'node-redlock', lease = '1s' }
        client = [{ name = 'A', work = '2s' }]
        expect = { commands = 60, lock_unlock_fail_total = 1 }",

    // Renewals come every 1.1 s, so the eighteenth is at 19.7.
    old_redisson_renews_a_tick_late: "
        lock = { version = '3.27.2', lease = '3s' }
        client = [{ name = 'A', work = '30s' }]
        fault = [{ kind = 'crash', on = 'A', at = '19.95s' }]
        expect = { orphan = '2.75s', lock_renew_total = 18, within = '10ms' }",

    a_short_timeout_makes_the_tick_short: "
        lock = { version = '3.27.2', lease = '3s', timeout = '250ms' }
        client = [{ name = 'A', work = '30s' }]
        fault = [{ kind = 'crash', on = 'A', at = '19.95s' }]
        expect = { orphan = '2.5s', lock_renew_total = 19, within = '10ms' }",

    // The renewal of 7 is resent until 19.8, long after the client has found the new primary.
    old_resends_stay_with_a_dead_cluster_primary: "
        redis = { topology = 'cluster', down_after = '2s' }
        lock = { version = '3.27.2', lease = '21s', resends = 8 }
        client = [{ name = 'A', work = '25s' }]
        fault = [{ kind = 'failover', at = '6s' }]
        expect = { stale = '4s', lock_renew_total = 0 }",

    old_resends_follow_a_sentinel_failover: "
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { version = '3.27.2', lease = '21s', resends = 8 }
        client = [{ name = 'A', work = '25s' }]
        fault = [{ kind = 'failover', at = '6s' }]
        expect = { stale = '0s' }",

    new_resends_follow_a_cluster_failover: "
        redis = { topology = 'cluster', down_after = '2s' }
        lock = { version = '3.52.0', lease = '21s', resends = 8 }
        client = [{ name = 'A', work = '25s' }]
        fault = [{ kind = 'failover', at = '6s' }]
        expect = { stale = '0s' }",

    // Waiting for two replicas, as before the failover, would take a second.
    a_cluster_client_counts_replicas_again_after_a_failover: "
        redis = { topology = 'cluster', down_after = '2s' }
        client = [{ name = 'A', steps = ['lock', 'unlock', 'work 10s', 'lock', 'unlock'] }]
        fault = [{ kind = 'failover', at = '1s' }]
        expect = { lock_wait_p99 = '0s', lock_acquire_fail_total = 0 }",

    // The seventh attempt is the first after the restart: 6.35 s, and up to 0.2 s more for each.
    ioredis_keeps_requests_until_it_has_reconnected: "
        redis = { topology = 'independent' }
        lock = { recipe = 'node-redlock' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'crash', on = ['r3', 'r4', 'r5'], at = '0s', for = '5s' }]
        expect = { lock_wait_p99 = '7.05s', within = '700ms', writes = 1, commands = 10 }",

    // The try fails at the 20th attempt, and the release that follows at the 41st.
    ioredis_fails_what_it_has_kept_for_twenty_attempts: "
        redis = { topology = 'independent' }
        lock = { recipe = 'node-redlock', tries = 1 }
        client = [{ name = 'A' }]
        fault = [{ kind = 'crash', on = ['r3', 'r4', 'r5'], at = '0s' }]
        expect = { lock_wait_p99 = '180.4s', within = '2s', lock_acquire_fail_total = 1 }",

    what_ioredis_kept_dies_with_its_process: "
        redis = { topology = 'independent' }
        lock = { recipe = 'node-redlock' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'crash', on = ['r3', 'r4', 'r5'], at = '0s', for = '5s' },
                 { kind = 'crash', on = 'A', at = '1s', for = '1s' }]
        expect = { commands = 2, orphan = '0s' }",

    a_client_with_no_timeout_gets_through_after_a_partition: "
        redis = { topology = 'independent' }
        lock = { recipe = 'node-redlock' }
        client = [{ name = 'A', start = '1s' }]
        fault = [{ kind = 'partition', on = 'A', from = ['r3', 'r4', 'r5'], at = '0s', for = '5s' }]
        expect = { lock_wait_p99 = '4s', writes = 1, orphan = '0s' }",

    // The first try is back at 2.6, and the subscription would be at 4.2.
    the_wait_can_run_out_while_subscribing: "
        lock = { wait = '3s' }
        client = [{ name = 'A', work = '2s' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'delay', on = 'B', from = 'r1', at = '0s', by = '800ms' }]
        expect = { lock_wait_p99 = '3s', lock_acquire_fail_total = 1 }",

    // The unlock of 2.5 is lost. The renewal of 3 gets through, and keeps the key until the resend at 7.
    redisson_renews_until_unlock_returns: "
        lock = { version = '3.27.2', lease = '4.5s' }
        client = [{ name = 'A', work = '2.5s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '2s', for = '800ms' }]
        expect = { lock_unlock_fail_total = 0, expired_keys = 0 }",

    // The unlock has failed by 8.7, and the renewal of 5 is resent at 9.7.
    a_renewal_is_resent_even_after_the_unlock: "
        lock = { version = '3.27.2', lease = '15s', resends = 1 }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '7s' }]
        expect = { orphan = '16s', lock_renew_total = 1 }",

    an_interrupted_unlock_still_stops_the_watchdog: "
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '1s' },
                 { kind = 'interrupt', on = 'A', at = '2s' }]
        expect = { stuck = false, orphan = '28s' }",

    // Two silent nodes take 3 s each, so the other three are freed at 7.
    red_lock_unlocks_in_turn: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redisson-redlock' }
        client = [{ name = 'A' }, { name = 'B', start = '2s', lock = { recipe = 'redlock' } }]
        fault = [{ kind = 'partition', on = 'A', from = ['r1', 'r2'], at = '500ms' }]
        expect = { lock_wait_p99 = '5.1s', within = '150ms', lock_unlock_fail_total = 0 }",

    // The old primary runs the unlock at 6, unheard. The resend of 8.6 frees the key on the new one.
    a_replaced_primary_is_not_heard: "
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { version = '3.27.2' }
        client = [{ name = 'A', work = '3s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '2s', for = '4s' }]
        expect = { lock_unlock_fail_total = 0, orphan = '0s' }",

    // The renewal of 3 has found one replica short by 9.6. The acquire of 4.5 is resent at 10.2, and still waits for two.
    a_resend_waits_for_as_many_replicas_as_the_first_try: "
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { version = '3.27.2', lease = '9s' }
        client = [{ name = 'A', steps = ['lock', 'work 4.5s', 'lock', 'unlock', 'unlock'] }]
        fault = [{ kind = 'pause', on = 'r1', at = '2.9s', for = '1m' }]
        expect = { lock_wait_p99 = '6.7s' }",

    spring_sets_the_ttl_again_on_re_entry: "
        lock = { recipe = 'spring', lease = '5s' }
        client = [{ name = 'A', steps = ['lock', 'work 2s', 'lock', 'work 2s', 'unlock', 'work 2s', 'unlock'] }]
        expect = { stale = '0s', commands = 3 }",
}

/// The least and the most of something over 300 seeds.
fn extremes(text: &str, of: impl Fn(Measures) -> Micros) -> (Micros, Micros) {
    let plan = load(text).1;
    let values: BTreeSet<_> = (1..=300).map(|seed| of(measure(&plan, seed))).collect();
    (*values.first().unwrap(), *values.last().unwrap())
}

#[test]
fn other_seeds_move_the_wheel_by_up_to_a_tick() {
    let after_one_renewal = |version| {
        let text = format!(
            "lock = {{ version = '{version}' }}
             client = [{{ name = 'A', work = '30s' }}]
             fault = [{{ kind = 'crash', on = 'A', at = '15s' }}]"
        );
        let (least, most) = extremes(&text, |measures| measures.orphan);
        (least / MS, most / (10 * MS))
    };
    assert_eq!(after_one_renewal("3.27.2"), (25_004, 2_510));
    assert_eq!(after_one_renewal("4.7.0"), (25_004, 2_505));
}

#[test]
fn only_in_a_jvm_can_a_reply_lose_to_its_timeout_after_a_pause() {
    let failures = |recipe| {
        let text = format!(
            "lock = {{ recipe = '{recipe}', wait = '0s' }}
             client = [{{ name = 'A' }}]
             fault = [{{ kind = 'pause', on = 'A', at = '1ms', for = '6s' }}]"
        );
        assert_eq!(measure(&load(&text).1, Plan::DEFAULT_SEED).acquire_failures, 0);
        extremes(&text, |measures| measures.acquire_failures as Micros)
    };
    assert_eq!(failures("redisson"), (0, 1));
    assert_eq!(failures("set-nx"), (0, 0));
}

#[test]
fn elections_vary_with_the_seed_unless_the_fault_gives_its_length() {
    // The replicas never get the key, so the hold is stale from the promotion on.
    let promotion = |topology, fault| {
        let text = format!(
            "redis = {{ topology = '{topology}', down_after = '5s', replication_lag = '1m' }}
             lock = {{ recipe = 'set-nx' }}
             client = [{{ name = 'A', steps = ['lock', 'work 20s'] }}]
             fault = [{{ {fault}, at = '1s' }}]"
        );
        let (least, most) = extremes(&text, |measures| 20_002 * MS - measures.stale);
        [least, most].map(|time| (time + 50 * MS) / (100 * MS))
    };
    assert_eq!(promotion("cluster", "kind = 'failover'"), [70, 105]);
    assert_eq!(promotion("cluster", "kind = 'failover', for = '5s'"), [60, 60]);
    assert_eq!(promotion("sentinel", "kind = 'crash', on = 'r1'"), [62, 64]);
    assert_eq!(promotion("sentinel", "kind = 'pause', on = 'r1', for = '1m'"), [62, 74]);
}

/// In how many of 300 seeds something holds. It must be as `usually` under the default seed.
fn seeds_in_which(text: &str, usually: bool, holds: impl Fn(Measures) -> bool) -> usize {
    let plan = load(text).1;
    assert_eq!(holds(measure(&plan, Plan::DEFAULT_SEED)), usually, "{text}");
    (2..302).filter(|&seed| holds(measure(&plan, seed))).count()
}

#[test]
fn an_outage_of_about_down_after_may_or_may_not_end_in_a_promotion() {
    // The replicas never get the key, so a promotion loses it.
    let promotions = |kind, lasts, usually| {
        let text = format!(
            "redis = {{ topology = 'sentinel', down_after = '2s', persistence = 'always' }}
             lock = {{ recipe = 'set-nx' }}
             client = [{{ name = 'A', start = '100ms', work = '9s' }}]
             fault = [{{ kind = 'partition', on = 'r1', from = ['r2', 'r3'], at = '0s' }},
                      {{ kind = '{kind}', on = 'r1', at = '1s', for = '{lasts}' }}]"
        );
        seeds_in_which(&text, usually, |measures| measures.stale > 0)
    };
    // The sentinels try to connect about 1 s and 2 s after the crash.
    assert_eq!(promotions("crash", "900ms", false), 0);
    assert!((200..270).contains(&promotions("crash", "1.6s", false)));
    assert_eq!(promotions("crash", "2.3s", true), 300);
    // They count a silence from their next ping.
    assert_eq!(promotions("pause", "1.9s", false), 0);
    assert!((120..180).contains(&promotions("pause", "2.5s", true)));
    assert_eq!(promotions("pause", "3.2s", true), 300);
}

#[test]
fn an_etcd_leader_that_wakes_up_replaced_mostly_loses_the_writes_that_waited_for_it() {
    let failures = |paused| {
        let text = format!(
            "lock = {{ recipe = 'etcd' }}
             client = [{{ name = 'A', work = '3s' }}]
             fault = [{{ kind = 'pause', on = '{paused}', at = '500ms', for = '4s' }}]"
        );
        seeds_in_which(&text, false, |measures| measures.unlock_failures > 0)
    };
    // One delete in three goes to it.
    assert!((55..95).contains(&failures("r1")));
    assert_eq!(failures("r2"), 0);
}

#[test]
fn an_etcd_leader_that_wakes_up_replaced_may_revoke_a_lease_that_was_renewed_meanwhile() {
    let losses_on_waking = |lease| {
        let text = format!(
            "lock = {{ recipe = 'etcd', lease = '{lease}' }}
             client = [{{ name = 'A', work = '22s' }}]
             fault = [{{ kind = 'pause', on = 'r1', at = '1s', for = '15s' }}]"
        );
        seeds_in_which(&text, false, |measures| (5490 * MS..6020 * MS).contains(&measures.stale))
    };
    // Two holders in three have kept their lease until then.
    assert!((15..45).contains(&losses_on_waking("6s")));
    assert_eq!(losses_on_waking("20s"), 0);
}

#[test]
fn from_redisson_4_9_a_waiter_subscribes_again_at_the_scan_after_its_slot_has_moved() {
    let woken = |version, work, usually| {
        let text = format!(
            "redis = {{ topology = 'cluster' }}
             lock = {{ version = '{version}' }}
             client = [{{ name = 'A', work = '{work}' }}, {{ name = 'B', start = '500ms' }}]
             fault = [{{ kind = 'migrate-slot', at = '1s', for = '1s' }}]"
        );
        seeds_in_which(&text, usually, |measures| measures.end < 10_000 * MS)
    };
    assert_eq!(woken("4.8.0", "7.1s", false), 0);
    assert_eq!(woken("4.9.0", "7.1s", true), 300);
    // An unlock one second after the move is heard only if the scan came first.
    assert!((40..80).contains(&woken("4.9.0", "3s", false)));
}

#[test]
fn a_ttl_of_zero_is_an_error_unless_the_write_is_refused_first() {
    let request = |op, ttl_ms| Request { op, ttl_ms, ..Request::default() };
    let mut keyspace = Keyspace::default();
    assert_eq!(request(Op::SetXx, 0).run(&mut keyspace), Reply::Error(Error::SetExpiry));
    keyspace.refuses_writes = Some(Error::NoReplicas);
    assert_eq!(request(Op::Acquire(Layout::String), 0).run(&mut keyspace), Reply::Error(Error::NoReplicas));
}

#[test]
fn an_etcd_waiter_can_get_in_just_before_a_replaced_leader_revokes_its_lease() {
    let (_, plan) = load(
        "duration = '28s'
        lock = { recipe = 'etcd', lease = '6s' }
        client = [{ name = 'A', work = '22s' }, { name = 'B', start = '500ms' }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '15s' }]",
    );
    let have_both_lost = |measures: Measures| measures.double_hold > 0 && measures.unlock_failures == 2;
    assert!((1..=500).map(|seed| measure(&plan, seed)).any(have_both_lost));
}
