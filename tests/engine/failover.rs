//! Replication, Sentinel and Cluster.

use leaseline::analysis::Why;
use leaseline::trace::NodeId;

cases! {
    default_failover_takes_down_after_and_an_election: "
        redis = { topology = 'sentinel', replication_lag = '5s' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'failover', at = '2s' }]
        expect = { stale = '7.7s', double_hold = '5s', lock_wait_p99 = '32.2s', within = '150ms' }"
        => Why::NotReplicated { promoted: crate::R2 },

    // Down at 2, promoted 15 + 4.6 s later, and known to B 2.5 s after that.
    cluster_detects_sooner_and_elects_later: "
        redis = { topology = 'cluster', replication_lag = '5s' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'failover', at = '2s' }]
        expect = { stale = '18.4s', lock_wait_p99 = '23.1s', within = '150ms' }",

    failover_right_after_the_grant: "
        redis = { topology = 'sentinel', replication_lag = '5ms' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'failover', after = 'lock', for = '4s' }]
        expect = { stale = '36s', double_hold = '5s' }",

    wait_on_a_plain_lock_closes_that_gap: "
        redis = { topology = 'sentinel', replication_lag = '5ms' }
        lock = { recipe = 'set-nx', lease = '1m', sync = true }
        fault = [{ kind = 'failover', after = 'lock', for = '4s' }]
        expect = { stale = '0s', writes = 2 }",

    best_replica_is_promoted: "
        redis = { topology = 'sentinel' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'partition', on = 'r2', from = 'r1', at = '0s' },
                 { kind = 'failover', at = '2s', for = '4s' }]
        expect = { stale = '0s' }",

    named_replica_is_promoted: "
        redis = { topology = 'sentinel' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'partition', on = 'r2', from = 'r1', at = '0s' },
                 { kind = 'failover', at = '2s', for = '4s', to = 'r2' }]
        expect = { stale = '34s' }"
        => Why::NotReplicated { promoted: crate::R2 },

    replication_catches_up_after_a_partition: "
        redis = { topology = 'sentinel' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'partition', on = 'r1', from = ['r2', 'r3'], at = '0s', for = '3s' },
                 { kind = 'failover', at = '4s', for = '4s' }]
        expect = { stale = '0s' }",

    other_replicas_copy_the_new_primary_at_once: "
        redis = { topology = 'sentinel' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'partition', on = 'r3', from = 'r1', at = '0s' },
                 { kind = 'failover', at = '2s', for = '2s' },
                 { kind = 'failover', at = '5s', for = '2s' }]
        expect = { stale = '0s', writes = 2 }",

    lag_does_not_lengthen_a_lease: "
        redis = { topology = 'sentinel', replication_lag = '3s' }
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'failover', at = '5s', for = '2s' }]
        expect = { stale = '10s', expired_keys = 1 }",

    unlock_on_a_replaced_primary_leaves_the_key_on_the_new_one: "
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A', work = '3500ms' }]
        fault = [{ kind = 'partition', on = 'r1', at = '500ms', for = '2500ms' }]
        expect = { orphan = '26.5s' }"
        => Why::UnlockedOnOldPrimary,

    lost_unlock_comes_back_as_an_orphan: "
        redis = { topology = 'sentinel', replication_lag = '2s' }
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A', work = '5s' }]
        fault = [{ kind = 'failover', at = '6s', for = '4s' }]
        expect = { orphan = '20s' }"
        => Why::CameBack,

    replica_clock_ahead_drops_the_key_at_promotion: "
        redis = { topology = 'sentinel', replicas = 1 }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'clock-jump', on = 'r2', at = '0s', by = '2m' },
                 { kind = 'failover', at = '5s', for = '2s' }]
        expect = { stale = '33s' }"
        => Why::ClockJumped { node: crate::R2 },

    sentinel_notices_a_crash_by_itself: "
        redis = { topology = 'sentinel', down_after = '3s', replication_lag = '5s' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'crash', on = 'r1', at = '2s' }]
        expect = { stale = '34.7s' }",

    quick_empty_restart_wipes_the_replicas: "
        redis = { topology = 'sentinel' }
        lock = { recipe = 'set-nx', lease = '1m', wait = '0s' }
        fault = [{ kind = 'crash', on = 'r1', at = '2s', for = '1s' }, { kind = 'failover', at = '9s', for = '1s' }]
        expect = { stale = '37s' }"
        => Why::Restarted { node: NodeId::FIRST },

    no_failover_while_sentinel_is_down: "
        redis = { topology = 'sentinel', down_after = '3s', replication_lag = '5s' }
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'crash', on = 'sentinel', at = '0s', for = '20s' }, { kind = 'crash', on = 'r1', at = '2s' }]
        expect = { stale = '16.7s' }",

    short_partition_causes_no_failover: "
        redis = { topology = 'sentinel', down_after = '5s' }
        fault = [{ kind = 'partition', on = ['r1', 'A'], at = '2s', for = '4s' }]
        expect = { stale = '0s', writes = 2 }",

    // The key was replicated at 0, and A's renewals after that reach only r1.
    renewals_on_the_old_primary_do_not_count: "
        redis = { topology = 'sentinel', down_after = '5s' }
        lock = { sync = false }
        fault = [{ kind = 'partition', on = ['r1', 'A'], at = '2s' }]
        expect = { stale = '10s', double_hold = '5s', lock_unlock_fail_total = 0 }"
        => Why::SplitBrain { old_primary: NodeId::FIRST },

    // r1 is back at 10. A never hears from Sentinel, and can lock there until 20.
    old_primary_takes_writes_for_10_s_after_the_heal: "
        redis = { topology = 'sentinel', down_after = '2s' }
        lock = { recipe = 'set-nx', wait = '0s' }
        client = [{ name = 'A', start = '18s' }, { name = 'B', start = '21s' }]
        fault = [{ kind = 'partition', on = 'r1', at = '0s', for = '10s' },
                 { kind = 'partition', on = ['A', 'B'], from = 'sentinel', at = '0s' }]
        expect = { writes = 1, stale = '1s', lock_acquire_fail_total = 1 }",

    min_replicas_refuses_only_after_max_lag: "
        redis = { topology = 'sentinel', min_replicas = 1 }
        lock = { recipe = 'set-nx', wait = '0s' }
        client = [{ name = 'A', start = '8s' }, { name = 'B', start = '12s' }, { name = 'C', start = '16s' }]
        fault = [{ kind = 'partition', on = 'r1', from = ['r2', 'r3'], at = '0s', for = '15s' }]
        expect = { writes = 2, lock_acquire_fail_total = 1 }",

        min_replicas_counts_replicas_that_left_unheard: "
        redis = { topology = 'sentinel', down_after = '2s', min_replicas = 1 }
        lock = { recipe = 'set-nx', wait = '0s', lease = '1s' }
        client = [{ name = 'A', start = '8s', work = '500ms' }, { name = 'B', start = '12s' }]
        fault = [{ kind = 'partition', on = ['r1', 'A', 'B'], from = ['r2', 'r3', 'sentinel'], at = '0s' }]
        expect = { writes = 1, lock_acquire_fail_total = 1 }",

    min_replicas_refuses_renewals_too: "
        redis = { topology = 'sentinel', min_replicas = 2 }
        fault = [{ kind = 'crash', on = 'r3', at = '2s' }]
        expect = { stale = '10s', double_hold = '0s' }"
        => Why::RenewalsFailed,

    cut_off_cluster_primary_stops_at_the_node_timeout: "
        redis = { topology = 'cluster' }
        lock = { recipe = 'set-nx', wait = '0s' }
        client = [{ name = 'A', start = '12s' }, { name = 'B', start = '16s' }]
        fault = [{ kind = 'partition', on = ['r1', 'A', 'B'], at = '0s' }]
        expect = { writes = 1, lock_acquire_fail_total = 1, stale = '0s' }",

    migration_keeps_the_key_and_its_ttl: "
        redis = { topology = 'cluster' }
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'migrate-slot', at = '5s', for = '10s' }]
        expect = { stale = '10s', double_hold = '5s' }",

    migration_costs_a_redirect: "
        network = { latency = '100ms' }
        redis = { topology = 'cluster' }
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'migrate-slot', at = '0s', for = '10s' }]
        expect = { lock_wait_p99 = '400ms', within = '0s', commands = 2 }",
}
