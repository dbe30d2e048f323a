//! A lock that is tied to a database connection.

use leaseline::analysis::Why;

cases! {
    pause_cannot_lose_it: "
        lock = { recipe = 'db-advisory' }
        fault = [{ kind = 'pause', on = 'A', at = '2s', for = '5m' }]
        expect = { verdict = 'safe', lock_wait_p99 = '339s' }",

    idle_connection_is_closed_and_nobody_is_told: "
        lock = { recipe = 'db-advisory' }
        resource = { idle_timeout = '37s' }
        expect = { double_hold = '3s' }" => Why::ConnectionIdle { .. },

    ping_keeps_the_connection_open: "
        lock = { recipe = 'db-advisory', watchdog = true, renew_every = '10s' }
        resource = { idle_timeout = '37s' }
        expect = { verdict = 'safe' }",

    crash_frees_it_at_once: "
        lock = { recipe = 'db-advisory' }
        fault = [{ kind = 'crash', on = 'A', at = '2s' }]
        expect = { orphan = '0s', lock_wait_p99 = '1s', writes = 1 }",

    vanished_client_keeps_it: "
        lock = { recipe = 'db-advisory' }
        fault = [{ kind = 'crash', on = 'A', at = '2s', power_loss = true }]
        expect = { stuck = true, writes = 0 }" => Why::Vanished,

    until_the_idle_timeout: "
        lock = { recipe = 'db-advisory' }
        resource = { idle_timeout = '60s' }
        fault = [{ kind = 'crash', on = 'A', at = '2s', power_loss = true }]
        expect = { orphan = '58s', writes = 1 }",

    restart_forgets_it: "
        lock = { recipe = 'db-advisory' }
        client = [{ name = 'A', work = '40s' }, { name = 'B', start = '10s', work = '5s' }]
        fault = [{ kind = 'crash', on = 'r1', at = '2s', for = '1s' }]
        expect = { double_hold = '5s' }" => Why::Restarted { .. },

    pooler_runs_the_unlock_in_another_session: "
        lock = { recipe = 'db-advisory' }
        resource = { pooler = 'round-robin' }
        expect = { stuck = true, writes = 1 }" => Why::UnlockMissedSession,

    pooler_lets_two_clients_share_a_session: "
        lock = { recipe = 'db-advisory' }
        resource = { pooler = 'lifo' }
        expect = { double_hold = '5s' }" => Why::SharedSession,
}
