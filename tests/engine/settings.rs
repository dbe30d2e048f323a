//! The lock settings, `[client.lock]` and `[[change]]`.

use leaseline::analysis::Why;

cases! {
    key_is_alive_at_its_deadline: "
        network = { latency = '0s' }
        lock = { recipe = 'set-nx', wait = '0s' }
        client = [{ name = 'A', steps = ['lock'] }, { name = 'B', start = '30s' }, { name = 'C', start = '30001ms' }]
        expect = { lock_acquire_fail_total = 1, writes = 1 }",

    one_job_is_two_commands: "
        network = { latency = '250ms' }
        client = [{ name = 'A' }]
        expect = { commands = 2, lock_wait_p99 = '500ms', within = '0s' }",

    wait_runs_out: "
        lock = { wait = '7s' }
        expect = { lock_wait_p99 = '7s', lock_acquire_fail_total = 1, writes = 1 }",

    tries_run_out: "
        lock = { recipe = 'set-nx', lease = '1m', tries = 4, retry = '2s' }
        expect = { lock_wait_p99 = '6s', lock_acquire_fail_total = 1, commands = 6 }",

    slow_polling_comes_late: "
        lock = { recipe = 'set-nx', lease = '1m', retry = '25s' }
        expect = { lock_wait_p99 = '50s', commands = 6 }",

    notify_on_a_plain_lock: "
        lock = { recipe = 'set-nx', lease = '1m', retry = 'notify' }
        expect = { lock_wait_p99 = '39s', commands = 8 }",

    no_ttl_never_expires: "
        lock = { recipe = 'set-nx', lease = 'none' }
        expect = { stale = '0s', writes = 2 }",

    renewal_period_longer_than_the_lease: "
        lock = { renew_every = '35s' }
        expect = { stale = '10s', double_hold = '5s' }"
        => Why::RenewalTooLate,

    renewal_period_of_its_own: "
        lock = { recipe = 'set-nx', watchdog = true, renew_every = '6s' }
        expect = { lock_renew_total = 6, stale = '0s' }",

    renew_error_retries_a_period_later: "
        lock = { recipe = 'set-nx', watchdog = true }
        fault = [{ kind = 'partition', on = 'A', at = '9s', for = '2s' }]
        expect = { stale = '0s', lock_renew_total = 2 }",

    renew_error_stops: "
        lock = { recipe = 'set-nx', watchdog = true, on_renew_error = 'stop' }
        fault = [{ kind = 'partition', on = 'A', at = '9s', for = '2s' }]
        expect = { stale = '10s', lock_renew_total = 0 }"
        => Why::WatchdogGaveUp,

    abort_ends_the_job_at_the_next_renewal: "
        lock = { on_loss = 'abort' }
        fault = [{ kind = 'evict', on = 'r1', at = '4s' }]
        expect = { stale = '6s', writes = 1, lock_unlock_fail_total = 0, lock_lost_total = 0 }",

    recreate_puts_the_key_back: "
        lock = { renew = 'recreate' }
        fault = [{ kind = 'evict', on = 'r1', at = '4s' }]
        expect = { stale = '6s', double_hold = '0s', writes = 2 }",

    blind_renewal_of_a_missing_key_fails: "
        lock = { renew = 'blind', on_loss = 'abort' }
        fault = [{ kind = 'evict', on = 'r1', at = '4s' }]
        expect = { stale = '6s', lock_renew_total = 0 }",

    get_del_spares_another_owner: "
        lock = { recipe = 'set-nx', release = 'get-del' }
        client = [{ name = 'A', work = '35s' }, { name = 'B', start = '31s', work = '10s' }]
        expect = { stale = '5s', lock_unlock_fail_total = 1, commands = 5 }",

    process_owner_lets_one_thread_delete_anothers_key: "
        lock = { recipe = 'set-nx', owner = 'process', lease = '10s' }
        client = [{ name = 'A', threads = 2, work = '12s' }]
        expect = { double_hold = '2s', stale = '10s', lock_unlock_fail_total = 1, within = '200ms' }",

    set_nx_is_not_re_entrant: "
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'work 5s', 'unlock'] }]
        expect = { lock_wait_p99 = '30s', stale = '0s', expired_keys = 1 }",

    each_key_counts_on_its_own: "
        lock = { watchdog = false, lease = '10s' }
        client = [{ name = 'A', threads = 3, key = 'k{thread}', work = '14s' },
                  { name = 'B', threads = 2, key = 'k{thread}', start = '1s', work = '9s' }]
        expect = { double_hold = '8s', stale = '12s', max_holders = 2, bad_writes = 2 }",

    three_holders_count_once: "
        lock = { recipe = 'set-nx', lease = '5s', retry = '1ms' }
        client = [{ name = 'w', count = 3, work = '20s' }]
        expect = { max_holders = 3, double_hold = '20s', stale = '25s' }",

    client_overrides_the_lock: "
        lock = { recipe = 'set-nx', lease = '10s' }
        client = [{ name = 'A', work = '40s', lock = { lease = '1m' } }, { name = 'B', start = '1s', work = '12s' }]
        expect = { double_hold = '0s', stale = '2s' }",

    change_spares_a_call_already_made: "
        lock = { recipe = 'set-nx' }
        change = [{ at = '1ms', lease = '1m' }]
        expect = { stale = '10s' }",

    // Jobs begin every 5 s, and those at 10 and 15 each overrun by 1 s.
    changes_build_on_one_another_in_time_order: "
        duration = '30s'
        client = [{ name = 'A', work = '4s', repeat = '1s' }]
        change = [{ at = '19s', lease = '8s' }, { at = '9s', watchdog = false }, { at = '4s', lease = '3s' }]
        expect = { stale = '2s', expired_keys = 2 }",

    change_touches_only_whom_it_names: "
        change = [{ at = '0s', on = 'B', watchdog = false, lease = '2s' }]
        expect = { stale = '3s', double_hold = '0s' }",
}
