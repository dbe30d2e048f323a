//! Order, handshakes and resets, through whole runs.

cases! {
    // The SET lands after the timeout. The release needs a new connection, whose handshake times out too.
    a_release_that_needs_a_handshake_is_never_sent: "
        lock = { recipe = 'redlock', lease = '3s', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'A', at = '0s', by = '200ms' }]
        expect = { orphan = '3s', commands = 1 }",

    // On ioredis's one connection, the release cannot overtake the acquire that the delay holds back.
    one_connection_keeps_its_order: "
        lock = { recipe = 'node-redlock', wait = '0s', timeout = '100ms' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'A', at = '0s', for = '50ms', by = '2s' }]
        expect = { commands = 2, expired_keys = 0, orphan = '0s' }",

    a_request_on_its_way_does_not_reach_a_restarted_node: "
        lock = { recipe = 'set-nx', wait = '0s', timeout = '10s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'A', at = '0s', for = '1ms', by = '5s' },
                 { kind = 'crash', on = 'r1', at = '1s', for = '1s' }]
        expect = { commands = 0, lock_wait_p99 = '1s' }",

    a_reply_that_was_cut_off_dies_with_its_node: "
        lock = { recipe = 'set-nx', timeout = 'forever', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'A', at = '0.5ms', for = '8s' }, { kind = 'crash', on = 'r1', at = '2s' }]
        expect = { max_holders = 0, lock_wait_p99 = '8s' }",

    a_hold_keeps_the_timeout_of_its_own_lock_call: "
        lock = { recipe = 'set-nx', timeout = 'forever' }
        client = [{ name = 'A', work = '2s' }]
        change = [{ at = '1s', timeout = '1s' }]
        fault = [{ kind = 'partition', on = 'A', at = '1.5s', for = '4s' }]
        expect = { lock_unlock_fail_total = 0, expired_keys = 0 }",

    // They are back half a second after it, and WAIT waits for them.
    replicas_take_time_to_find_a_restarted_primary: "
        redis = { topology = 'sentinel', persistence = 'always' }
        client = [{ name = 'A', work = '100ms', repeat = '2s' }]
        duration = '3s'
        fault = [{ kind = 'crash', on = 'r1', at = '1s', for = '1s' }]
        expect = { lock_wait_p99 = '390ms', within = '10ms', writes = 2 }",

    an_open_slot_refuses_redissons_unlock_in_both_halves: "
        redis = { topology = 'cluster' }
        lock = { version = '3.27.2', watchdog = false }
        client = [{ name = 'A', work = '4s' }]
        fault = [{ kind = 'migrate-slot', at = '1s', for = '10s' }]
        expect = { lock_unlock_fail_total = 1, expired_keys = 1, stale = '0s' }",

    an_open_slot_serves_a_release_that_names_one_key: "
        redis = { topology = 'cluster' }
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A', work = '8s' }]
        fault = [{ kind = 'migrate-slot', at = '1s', for = '10s' }]
        expect = { lock_unlock_fail_total = 0, expired_keys = 0 }",

    a_resent_unlock_counts_twice_without_the_latch: "
        lock = { version = '3.23.5' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'work 2s', 'unlock', 'work 4s', 'unlock'] }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '6s' }]
        expect = { stale = '4s' }",

    the_latch_makes_it_harmless: "
        lock = { version = '3.24.0' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'work 2s', 'unlock', 'work 4s', 'unlock'] }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '6s' }]
        expect = { stale = '0s' }",
}
