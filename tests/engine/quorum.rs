//! Locks over independent nodes.

use leaseline::analysis::Why;

cases! {
    // B has r1, and waits for A's keys on the others.
    a_multilock_with_some_nodes_does_not_wait_for_itself: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-multi' }
        client = [{ name = 'A', work = '2s' }, { name = 'B', start = '5s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '1.5s' }]
        expect = { verdict = 'stuck' }",

    an_old_multilocks_check_throws: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-multi', version = '3.17.7' }
        client = [{ name = 'A', steps = ['lock', 'read', 'check', 'write', 'unlock'] }]
        expect = { writes = 0 }"
        => Why::CheckThrew { since: leaseline::scenario::Version(3, 27, 2) },

    redlock_asks_and_releases_everywhere: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock', wait = '0s', lease = '1m' }
        expect = { commands = 20, lock_acquire_fail_total = 1, stale = '0s' }",

    redlock_gives_a_silent_node_50_ms: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'A', from = ['r1', 'r2'], at = '0s' }]
        expect = { lock_wait_p99 = '50ms', within = '0s', writes = 1, lock_unlock_fail_total = 0 }",

    half_is_no_majority: "
        redis = { topology = 'independent', nodes = 4 }
        lock = { recipe = 'redlock', wait = '0s' }
        fault = [{ kind = 'crash', on = ['r1', 'r2'], at = '0s' }]
        expect = { lock_acquire_fail_total = 2, orphan = '0s' }",

    quorum_of_all: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock', lease = '1m', quorum = 'all' }
        fault = [{ kind = 'evict', on = 'r4', at = '10s' }]
        expect = { stale = '30s', double_hold = '0s' }",

    majority_survives_losing_two_keys: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock', lease = '1m' }
        fault = [{ kind = 'evict', on = ['r1', 'r2'], at = '10s' }]
        expect = { stale = '0s', evicted_keys = 2, writes = 2 }",

    majority_falls_with_the_third: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock', lease = '1m' }
        fault = [{ kind = 'evict', on = ['r1', 'r2', 'r3'], at = '10s' }]
        expect = { stale = '30s', double_hold = '5s' }"
        => Why::Evicted,

    minority_of_leftover_keys_is_no_orphan: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', lock = { recipe = 'none' } }]
        fault = [{ kind = 'partition', on = 'A', from = ['r1', 'r2'], at = '2s' }]
        expect = { orphan = '0s', expired_keys = 2 }",

    validity_check_reads_the_wall_clock: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'clock-jump', on = 'A', at = '1ms', by = '1m' }]
        expect = { lock_acquire_fail_total = 1, orphan = '0s' }",

    redlock_with_a_watchdog: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redlock', watchdog = true }
        fault = [{ kind = 'crash', on = 'r5', at = '5s' }]
        expect = { stale = '0s', lock_renew_total = 3, writes = 2 }",

    redsync_has_8_s_and_32_tries: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redsync' }
        expect = { stale = '32s', lock_acquire_fail_total = 1, commands = 198 }",

    redsync_waits_a_twentieth_of_the_lease: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redsync' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'r3', at = '0s' }]
        expect = { lock_wait_p99 = '400ms', within = '0s' }",

    node_redlock_tries_11_times_and_releases_once: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'node-redlock', lease = '1m' }
        expect = { lock_acquire_fail_total = 1, commands = 42 }",

    node_redlock_takes_the_first_majority: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'node-redlock' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'r3', at = '0s' }]
        expect = { lock_wait_p99 = '2ms', within = '0s' }",

    // It extends at 9.4 and is refused. All 11 tries, 200 ms apart, come before the signal.
    node_redlock_aborts_when_its_extension_has_failed: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'node-redlock', lease = '10s', retry = '200ms', watchdog = true, on_loss = 'abort' }
        client = [{ name = 'A', work = '40s' }]
        fault = [{ kind = 'evict', on = ['r1', 'r2'], at = '5s' }]
        expect = { stale = '6.42s', writes = 0, within = '5ms' }",

    // ioredis has no timeout, so the extension at 9.4 never ends, and `using()` never signals.
    node_redlock_cut_off_is_never_told: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'node-redlock', lease = '10s', watchdog = true, on_loss = 'abort' }
        fault = [{ kind = 'partition', on = 'A', at = '5s' }]
        expect = { stale = '30s', writes = 1 }",

    multi_lock_goes_node_by_node: "
        network = { latency = '100ms' }
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-multi' }
        client = [{ name = 'A', work = '15s' }]
        expect = { lock_wait_p99 = '600ms', lock_renew_total = 3, commands = 9 }",

    multi_lock_is_stale_after_one_loss_and_still_excludes: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-multi' }
        fault = [{ kind = 'evict', on = 'r3', at = '5s' }]
        expect = { stale = '35s', double_hold = '0s', writes = 2, lock_unlock_fail_total = 1 }",

    multi_lock_with_a_lease_resets_each_ttl: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-multi', watchdog = false, lease = '20s', wait = '2s' }
        expect = { stale = '20s', lock_acquire_fail_total = 1 }",

    red_lock_carries_on_with_a_majority: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-redlock', resends = 0 }
        fault = [{ kind = 'crash', on = 'r1', at = '0s' }]
        expect = { writes = 2, stale = '0s' }",

    red_lock_check_needs_every_node: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-redlock' }
        client = [{ name = 'A', steps = ['lock', 'work 5s', 'check', 'write', 'unlock'] }]
        fault = [{ kind = 'evict', on = 'r2', at = '2s' }]
        expect = { stale = '0s', lock_lost_total = 1, writes = 0 }",

    red_lock_has_no_validity_check: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-redlock', wait = '1m' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'A', at = '5ms', for = '40s' }]
        expect = { stale = '1s', writes = 1 }"
        => Why::LateGrant,

    // `lock()` gives each round 4.5 s, and a round that took longer is undone, even with every node taken.
    red_lock_starts_again_when_its_round_is_over: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-redlock' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'A', at = '5ms', for = '40s' }]
        expect = { stale = '0s', writes = 1 }",

    // A sends 6 commands. B takes r1 and keeps it, spends 4 on waiting for r2 in vain and 5 on waiting for r3
    // until A unlocks, and frees all three.
    red_lock_waits_on_one_node_and_keeps_the_others: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'redisson-redlock', resends = 0 }
        client = [{ name = 'A', work = '7s' }, { name = 'B', start = '5s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '1s' }]
        expect = { writes = 2, lock_wait_p99 = '2s', commands = 19 }",
}
