//! etcd and ZooKeeper: a session, a queue, and a token that survives failover.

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

    leader_in_a_minority_grants_nothing: "
        lock = { recipe = 'etcd', wait = '0s' }
        client = [{ name = 'A', start = '5s', work = '9s' }, { name = 'B', start = '6s' }]
        fault = [{ kind = 'partition', on = ['r1', 'A'], at = '0s' }]
        expect = { max_holders = 1, writes = 1, lock_acquire_fail_total = 1 }",

    session_survives_a_lost_keep_alive: "
        lock = { recipe = 'etcd', lease = '6s' }
        fault = [{ kind = 'partition', on = 'A', at = '1s', for = '2s' }]
        expect = { stale = '0s' }",

    session_tells_its_holder_after_a_silent_ttl: "
        lock = { recipe = 'etcd', lease = '9s', on_loss = 'abort' }
        fault = [{ kind = 'partition', on = 'A', at = '4s' }]
        expect = { double_hold = '0s', stale = '0s', writes = 1, lock_wait_p99 = '11s' }",

    curator_re_enters_locally: "
        lock = { recipe = 'zookeeper' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'unlock', 'work 55s', 'unlock'] }]
        expect = { stale = '0s', orphan = '0s', lock_wait_p99 = '0s' }",

    client_with_no_lock_can_come_first: "
        lock = { recipe = 'etcd' }
        client = [{ name = 'A', lock = { recipe = 'none' } }, { name = 'B', start = '2s' }]
        expect = { writes = 2, max_holders = 1 }",
}
