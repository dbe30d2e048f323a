//! The defaults of the other single-server libraries.

use leaseline::analysis::Why;

cases! {
    set_nx_polls_every_100_ms: "
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A', work = '1s' }, { name = 'B', start = '500ms' }]
        expect = { commands = 9, lock_wait_p99 = '512ms', within = '0s' }",

    setnx_expire_takes_two_commands: "
        lock = { recipe = 'setnx-expire', wait = '0s' }
        expect = { commands = 4, stale = '10s' }",

    pause_between_setnx_and_expire_only_delays: "
        lock = { recipe = 'setnx-expire', lease = '1m' }
        fault = [{ kind = 'pause', on = 'A', after = 'SETNX', for = '2m' }]
        expect = { stuck = false, stale = '0s', orphan = '0s', writes = 2 }",

    redis_py_has_no_ttl: "
        duration = '1m'
        lock = { recipe = 'redis-py' }
        fault = [{ kind = 'crash', on = 'A', at = '2s' }]
        expect = { stuck = true, orphan = '58s' }"
        => Why::Crashed,

    spring_has_a_minute_and_no_renewal: "
        lock = { recipe = 'spring' }
        client = [{ name = 'A', work = '70s' }]
        expect = { stale = '10s', lock_unlock_fail_total = 1 }"
        => Why::NotRenewed { lease: 60_000_000 },

    spring_threads_queue_on_a_local_lock: "
        lock = { recipe = 'spring' }
        client = [{ name = 'A', threads = 20, work = '22ms' }]
        expect = { max_holders = 1, writes = 20, commands = 40, lock_wait_p99 = '572ms', within = '0s' }",

    spring_local_lock_outlasts_the_key: "
        lock = { recipe = 'spring', lease = '5s' }
        client = [{ name = 'A', threads = 2, work = '8s' }]
        expect = { double_hold = '0s', stale = '6s' }",

    spring_wait_runs_out_in_the_local_queue: "
        lock = { recipe = 'spring', wait = '3s' }
        client = [{ name = 'A', threads = 4, work = '2s' }]
        expect = { writes = 2, lock_acquire_fail_total = 2, commands = 4 }",

    spring_re_enters_locally: "
        lock = { recipe = 'spring' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'unlock', 'work 9s', 'unlock'] }, { name = 'B', start = '1s' }]
        expect = { stale = '0s', lock_wait_p99 = '8s', lock_unlock_fail_total = 0 }",

    shedlock_skips_a_busy_job: "
        lock = { recipe = 'shedlock' }
        expect = { lock_acquire_fail_total = 1, commands = 3, stale = '10s' }",

    shedlock_keeps_alive_every_half_lease: "
        lock = { recipe = 'shedlock', watchdog = true }
        expect = { lock_renew_total = 2, stale = '0s' }",

    // A is unbacked from 4 until it overwrites at 15, and B from then until 26.
    shedlock_keep_alive_overwrites_its_successor: "
        lock = { recipe = 'shedlock', watchdog = true }
        client = [{ name = 'A', work = '28s' }, { name = 'B', start = '6s', work = '14s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '4s' }]
        expect = { double_hold = '14s', stale = '24s' }",

    shedlock_keep_alive_stops_at_local_expiry: "
        lock = { recipe = 'shedlock', watchdog = true }
        client = [{ name = 'A', work = '10s' }]
        fault = [{ kind = 'pause', on = 'A', at = '4s', for = '30s' }]
        expect = { stale = '10s', commands = 2 }",
}

#[test]
fn spring_tries_once_more_after_its_wait_has_run_out() {
    let failures = |recipe| {
        let text = format!(
            "lock = {{ recipe = '{recipe}', wait = '950ms' }}\nclient = [{{ name = 'A' }}, {{ name = 'B' }}]"
        );
        crate::run(&text).findings.measures.acquire_failures
    };
    assert_eq!([failures("spring"), failures("set-nx")], [0, 1]);
}
