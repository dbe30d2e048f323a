//! Faults that hit a client, and faults that wait for a step or a command.

use leaseline::analysis::Why;

cases! {
    pause_extends_work_and_delays_the_waiter: "
        fault = [{ kind = 'pause', on = 'A', at = '11s', for = '15s' }]
        expect = { stale = '0s', lock_wait_p99 = '54s', writes = 2 }",

    // Renewed at 10, so the key lives until 40.
    pause_just_short_of_the_lease: "
        fault = [{ kind = 'pause', on = 'A', at = '15s', for = '25s' }]
        expect = { stale = '0s', expired_keys = 0 }",

    pause_that_ends_with_the_renewal_still_on_its_way: "
        fault = [{ kind = 'pause', on = 'A', at = '15s', for = '25003.5ms' }]
        expect = { stale = '25s', double_hold = '5s', both_running = '5s', expired_keys = 1 }"
        => Why::Halted { .. },

    overlapping_pauses_freeze_for_their_union: "
        fault = [{ kind = 'pause', on = 'A', at = '5s', for = '20s' },
                 { kind = 'pause', on = 'A', at = '15s', for = '18s' }]
        expect = { double_hold = '5s', both_running = '2s', stale = '38s' }"
        => Why::Halted { .. },

    pauses_do_not_add_up_across_a_renewal: "
        fault = [{ kind = 'pause', on = 'A', at = '5s', for = '20s' },
                 { kind = 'pause', on = 'A', at = '26s', for = '20s' }]
        expect = { stale = '0s' }",

    reply_that_came_during_a_pause_beats_its_timeout: "
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'pause', on = 'A', at = '1ms', for = '32s' }]
        expect = { orphan = '0s', double_hold = '3s', stale = '40s', lock_acquire_fail_total = 0, within = '200ms' }"
        => Why::LateGrant,

    grant_read_too_late_for_the_first_renewal: "
        fault = [{ kind = 'pause', on = 'A', at = '1ms', for = '25s' }]
        expect = { stale = '35s', double_hold = '5s', lock_renew_total = 0 }"
        => Why::WatchdogBeganLate { .. },

    pause_at_the_start_delays_the_job: "
        fault = [{ kind = 'pause', on = 'A', at = '0s', for = '3s' }]
        expect = { lock_wait_p99 = '3s', writes = 2 }",

    pause_without_a_watchdog_makes_the_job_overrun: "
        lock = { recipe = 'set-nx', lease = '45s' }
        fault = [{ kind = 'pause', on = 'A', at = '2s', for = '8s' }]
        expect = { stale = '3s', double_hold = '3s' }"
        => Why::Halted { .. },

    pause_is_not_blamed_for_a_job_that_would_overrun_anyway: "
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'pause', on = 'A', at = '2s', for = '1s' }]
        expect = { stale = '11s' }"
        => Why::NotRenewed { .. },

    pause_is_not_blamed_for_renewals_that_were_already_failing: "
        fault = [{ kind = 'partition', on = 'A', at = '5s', for = '33s' },
                 { kind = 'pause', on = 'A', at = '29s', for = '2s' }]
        expect = { stale = '12s', double_hold = '5s' }"
        => Why::RenewalsFailed,

    stall_holds_the_unlock_back: "
        fault = [{ kind = 'stall', on = 'A', at = '35s', for = '10s' }]
        expect = { stale = '0s', orphan = '0s', lock_wait_p99 = '44s' }",

    stall_holds_the_lock_call_back: "
        fault = [{ kind = 'stall', on = 'A', at = '0s', for = '10s' }]
        expect = { lock_wait_p99 = '10s', writes = 2 }",

    stall_lets_work_and_the_database_go_on: "
        duration = '41s'
        fault = [{ kind = 'stall', on = 'A', at = '2s', for = '1m' }]
        expect = { writes = 2, bad_writes = 1, both_running = '5s', stale = '10s' }"
        => Why::Halted { .. },

    // Of the 20 s, 5 s count as work.
    throttle_slows_work_and_spares_the_watchdog: "
        fault = [{ kind = 'throttle', on = 'A', at = '2s', for = '20s', share = 0.25 }]
        expect = { lock_wait_p99 = '54s', stale = '0s' }",

    // It runs 0-4 and 40-44, so the renewal due at 10 waits until 40.
    throttle_with_a_long_period_starves_the_watchdog: "
        fault = [{ kind = 'throttle', on = 'A', at = '0s', for = '44s', share = '10%', period = '40s' }]
        expect = { stale = '46s', double_hold = '5s', both_running = '0s' }"
        => Why::Halted { .. },

    throttle_is_not_blamed_for_a_partition: "
        fault = [{ kind = 'throttle', on = 'A', at = '2s', for = '40s', share = 0.5 },
                 { kind = 'partition', on = 'A', at = '5s', for = '1m' }]
        expect = { stale = '30s' }"
        => Why::RenewalsFailed,

    throttle_at_a_whole_share_does_nothing: "
        fault = [{ kind = 'throttle', on = 'A', at = '2s', for = '20s', share = 1 }]
        expect = { lock_wait_p99 = '39s' }",

    crash_leaves_the_key_until_its_ttl: "
        fault = [{ kind = 'crash', on = 'A', at = '25s' }]
        expect = { orphan = '25s', stuck = false, writes = 1, expired_keys = 1, lock_renew_total = 2 }"
        => Why::Crashed,

    // Back at 5 under a new identity, it waits until 30, and then finishes a job every 5 s.
    restarted_process_waits_for_its_own_old_key: "
        duration = '45s'
        client = [{ name = 'A', work = '4s', repeat = '1s' }]
        fault = [{ kind = 'crash', on = 'A', at = '2s', for = '3s' }]
        expect = { orphan = '28s', lock_wait_p99 = '25s', writes = 3 }",

    crashed_waiter_takes_nothing: "
        fault = [{ kind = 'crash', on = 'B', at = '5s', for = '1s' }]
        expect = { writes = 1, orphan = '0s', lock_acquire_fail_total = 0 }",

    interrupt_without_a_watchdog_clears: "
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'interrupt', on = 'A', at = '4s' }]
        expect = { orphan = '26s', stuck = false, writes = 1 }"
        => Why::Interrupted,

    // The next job re-enters at 3 and unlocks at 7, which leaves the first hold and its watchdog.
    interrupted_thread_re_enters_and_never_frees_the_key: "
        duration = '7.5s'
        client = [{ name = 'A', work = '4s', repeat = '1s' }]
        fault = [{ kind = 'interrupt', on = 'A', at = '2s' }]
        expect = { writes = 1, orphan = '1.5s', stuck = true }",

    crash_ends_a_leaked_watchdog: "
        fault = [{ kind = 'interrupt', on = 'A', at = '4s' }, { kind = 'crash', on = 'A', at = '55s' }]
        expect = { orphan = '76s', stuck = false, writes = 1 }",

    client_clock_does_not_move_a_lease: "
        fault = [{ kind = 'clock-jump', on = 'A', at = '4s', by = '1h' }]
        expect = { stale = '0s', lock_renew_total = 3, writes = 2 }",

    after_lock_the_job_holds: "
        fault = [{ kind = 'pause', on = 'A', after = 'lock', for = '40s' }]
        expect = { double_hold = '5s', stale = '50s', bad_writes = 0 }"
        => Why::Halted { .. },

    after_the_command_it_does_not_hold_yet: "
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'pause', on = 'A', after = 'SET', for = '40s' }]
        expect = { double_hold = '0s', stale = '40s', bad_writes = 0 }",

    after_write_and_before_unlock: "
        lock = { recipe = 'set-nx', lease = '50s' }
        fault = [{ kind = 'crash', on = 'A', after = 'write' }]
        expect = { writes = 2, orphan = '10s' }"
        => Why::Crashed,

    after_a_step_of_another_client: "
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'evict', on = 'r1', after = 'SET', of = 'B' }]
        expect = { stale = '39s', double_hold = '5s' }"
        => Why::Evicted,

    after_fires_once_for_each_process_of_a_count: "
        client = [{ name = 'w', count = 20 }]
        fault = [{ kind = 'crash', on = 'w', after = 'lock' }]
        expect = { orphan = '10m', expired_keys = 20, writes = 0, within = '200ms' }",

    after_fires_only_the_first_time: "
        duration = '19.5s'
        client = [{ name = 'A', work = '1s', repeat = '1s' }]
        fault = [{ kind = 'pause', on = 'A', after = 'read', for = '10s' }]
        expect = { writes = 5 }",
}
