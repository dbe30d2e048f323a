//! Redisson on one node and with replicas, version by version.

use leaseline::analysis::Why;

cases! {
    // The first thread's timer falls due in the pause, and the second's grant is read before it.
    a_lock_after_a_pause_does_not_set_the_shared_timer_in_the_past: "
        lock = { renew_every = '400ms' }
        client = [{ name = 'A', threads = 2, key = 'k{thread}', work = '2s' }]
        fault = [{ kind = 'pause', on = 'A', after = 'lock', for = '5s' }]
        expect = { writes = 2, stale = '0s' }",

    lease_zero_means_the_watchdog: "
        lock = { version = '3.17.1', lease = '0s', watchdog = false }
        expect = { stale = '0s', lock_renew_total = 3 }",

    lease_zero_once_deleted_the_key: "
        lock = { version = '3.17.0', lease = '0s' }
        expect = { stale = '40s', double_hold = '5s' }"
        => Why::ZeroLease,

    waiter_tries_subscribes_tries_and_sleeps: "
        client = [{ name = 'A', work = '8s' }, { name = 'B', start = '1s' }]
        expect = { commands = 8, lock_wait_p99 = '7s' }",

    re_entry_holds_until_the_outer_unlock: "
        client = [{ name = 'A', steps = ['lock', 'lock', 'work 2s', 'unlock', 'work 43s', 'unlock'] },
                  { name = 'B', start = '1s' }]
        expect = { lock_wait_p99 = '44s', stale = '0s', lock_unlock_fail_total = 0 }",

    // The timer began at 0, so the hold from 8 to 14 meets its beat at 10.
    shared_timer_starts_with_the_first_lock: "
        client = [{ name = 'A', steps = ['lock', 'unlock', 'work 8s', 'lock', 'work 6s', 'unlock'] }]
        expect = { lock_renew_total = 1 }",

    old_timer_starts_with_each_lock: "
        lock = { version = '3.43.0' }
        client = [{ name = 'A', steps = ['lock', 'unlock', 'work 8s', 'lock', 'work 6s', 'unlock'] }]
        expect = { lock_renew_total = 0 }",

    renewals_go_a_hundred_to_a_script: "
        client = [{ name = 'A', threads = 150, key = 'k{thread}', work = '15s' }]
        expect = { lock_renew_total = 150, commands = 302 }",

    // The renewal is sent at 10, 14.5, 19 and 23.5.
    old_renewal_is_resent_three_times: "
        lock = { version = '3.43.0' }
        fault = [{ kind = 'partition', on = 'A', at = '9s', for = '14s' }]
        expect = { stale = '0s' }",

    // Each of six timers waits for a tick, so the last resend leaves at 24.1.
    old_watchdog_stops_after_the_last_resend: "
        lock = { version = '3.43.0' }
        fault = [{ kind = 'partition', on = 'A', at = '9s', for = '15.2s' }]
        expect = { stale = '10s' }"
        => Why::WatchdogGaveUp,

    // With no connection the resends are over by 14.5.
    old_watchdog_stops_after_a_short_restart: "
        redis = { persistence = 'always' }
        lock = { version = '3.43.0' }
        fault = [{ kind = 'crash', on = 'r1', at = '9s', for = '6s' }]
        expect = { stale = '10s' }"
        => Why::WatchdogGaveUp,

    new_watchdog_survives_it: "
        redis = { persistence = 'always' }
        lock = { version = '3.44.0' }
        fault = [{ kind = 'crash', on = 'r1', at = '9s', for = '6s' }]
        expect = { stale = '0s' }",

    // The first thread loses the key at 2, the second takes it at 5, and the renewal at 10 stops both.
    old_watchdog_takes_a_second_thread_down_with_it: "
        lock = { version = '3.43.0', retry = '5s' }
        client = [{ name = 'A', threads = 2, work = '50s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '2s' }]
        expect = { lock_renew_total = 0, expired_keys = 1, stale = '53s' }",

    acquire_was_resent_and_counted_twice: "
        lock = { version = '3.36.0' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '5s' }]
        expect = { orphan = '30s', writes = 1 }"
        => Why::ExtraHold,

    acquire_is_no_longer_resent: "
        lock = { version = '3.37.0' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '5s' }]
        expect = { orphan = '30s', writes = 0, lock_wait_p99 = '3s', commands = 1 }"
        => Why::AcquireFailed,

    acquire_with_wait_is_still_resent: "
        redis = { topology = 'sentinel' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '6s' }]
        expect = { orphan = '30s', writes = 1 }"
        => Why::ExtraHold,

    resent_unlock_counts_once: "
        lock = { version = '3.27.2' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'work 2s', 'unlock', 'work 9s', 'unlock'] }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '6s' }]
        expect = { stale = '0s', lock_unlock_fail_total = 0, commands = 6 }",

    wait_takes_a_round_trip_between_nodes: "
        redis = { topology = 'sentinel', replication_lag = '200ms' }
        client = [{ name = 'A' }]
        expect = { lock_wait_p99 = '402ms', within = '0s' }",

    no_wait_before_3_12_5: "
        redis = { topology = 'sentinel', replication_lag = '2s' }
        lock = { version = '3.12.4' }
        client = [{ name = 'A' }]
        expect = { lock_wait_p99 = '0s', writes = 1 }",

    wait_cannot_fail_before_3_16_7: "
        redis = { topology = 'sentinel', replication_lag = '2s' }
        lock = { version = '3.16.6' }
        client = [{ name = 'A' }]
        expect = { lock_wait_p99 = '1s', writes = 1 }",

    every_replica_must_answer_until_3_17_4: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.17.4' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'r3', at = '0s' }]
        expect = { lock_acquire_fail_total = 1, orphan = '29s' }",

    one_replica_is_enough_from_3_17_5: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.17.5' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'r3', at = '0s' }]
        expect = { lock_wait_p99 = '1s', writes = 1 }",

    // Each of the four tries waits 1 s, and so does its unlock. They are 1.5 s apart.
    no_ack_unlocks_and_tries_again_until_3_24: "
        redis = { topology = 'sentinel', replication_lag = '20s' }
        lock = { version = '3.24.3' }
        client = [{ name = 'A' }]
        expect = { lock_acquire_fail_total = 1, lock_wait_p99 = '12.5s', orphan = '0s' }",

    no_ack_leaves_the_key_until_3_46: "
        redis = { topology = 'sentinel', replication_lag = '20s' }
        lock = { version = '3.46.0' }
        client = [{ name = 'A' }]
        expect = { lock_acquire_fail_total = 1, lock_wait_p99 = '1s', orphan = '29s' }",

    no_ack_is_tried_five_times_from_3_48: "
        redis = { topology = 'sentinel', replication_lag = '20s' }
        client = [{ name = 'A' }]
        expect = { lock_acquire_fail_total = 1, commands = 20, orphan = '0s' }",

    fenced_acquire_never_undoes_itself: "
        redis = { topology = 'sentinel', replication_lag = '20s' }
        resource = { guard = 'fencing' }
        client = [{ name = 'A' }]
        expect = { lock_acquire_fail_total = 1, orphan = '29s' }",

    no_replica_means_no_wait: "
        redis = { topology = 'sentinel' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'crash', on = ['r2', 'r3'], at = '0s' }]
        expect = { lock_wait_p99 = '0s', commands = 2, writes = 1 }",

    // The PEXPIRE at 10 ran, so the key lasts until 40.
    renewal_with_no_ack_ends_the_old_watchdog: "
        redis = { topology = 'sentinel' }
        lock = { version = '3.27.2' }
        client = [{ name = 'A', work = '55s' }]
        fault = [{ kind = 'partition', on = 'r1', from = ['r2', 'r3'], at = '9s', for = '3s' }]
        expect = { stale = '15s' }"
        => Why::WatchdogGaveUp,
}
