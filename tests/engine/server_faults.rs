//! Faults that hit one Redis node or the network.

use leaseline::analysis::Why;
use leaseline::trace::NodeId;

cases! {
    restart_without_persistence_forgets: "
        fault = [{ kind = 'crash', on = 'r1', at = '3s', for = '2s' }]
        expect = { stale = '35s', double_hold = '5s' }"
        => Why::Restarted { node: NodeId::FIRST },

    restart_with_an_append_only_file_remembers: "
        redis = { persistence = 'everysec' }
        fault = [{ kind = 'crash', on = 'r1', at = '500ms', for = '2s' }]
        expect = { stale = '0s', writes = 2 }",

    power_loss_costs_the_last_second: "
        redis = { persistence = 'everysec' }
        fault = [{ kind = 'crash', on = 'r1', at = '500ms', for = '2s', power_loss = true }]
        expect = { stale = '37.5s', double_hold = '5s' }"
        => Why::Restarted { .. },

    power_loss_keeps_what_is_older: "
        redis = { persistence = 'everysec' }
        fault = [{ kind = 'crash', on = 'r1', at = '1.5s', for = '2s', power_loss = true }]
        expect = { stale = '0s' }",

    power_loss_costs_nothing_under_always: "
        redis = { persistence = 'always' }
        fault = [{ kind = 'crash', on = 'r1', at = '500ms', for = '2s', power_loss = true }]
        expect = { stale = '0s' }",

    // The unlock at 2 is lost, and the key is back from 4 until 30.
    power_loss_can_bring_a_key_back: "
        redis = { persistence = 'everysec' }
        client = [{ name = 'A', work = '2s' }]
        fault = [{ kind = 'crash', on = 'r1', at = '2.5s', for = '1.5s', power_loss = true }]
        expect = { orphan = '26s' }"
        => Why::CameBack,

    ttl_runs_while_the_node_is_down: "
        redis = { persistence = 'always' }
        fault = [{ kind = 'crash', on = 'r1', at = '5s', for = '30s' }]
        expect = { stale = '10s', expired_keys = 1 }"
        => Why::OutageOutlastedLease,

    paused_node_answers_afterwards: "
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '2s' }]
        expect = { lock_wait_p99 = '41s', writes = 2 }",

    reply_after_its_timeout_is_ignored: "
        lock = { recipe = 'set-nx', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '4s' }]
        expect = { lock_acquire_fail_total = 1, lock_wait_p99 = '3s', orphan = '30s', writes = 0 }"
        => Why::AcquireFailed,

    longer_timeout_waits_for_it: "
        lock = { recipe = 'set-nx', wait = '0s', timeout = '5s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '4s' }]
        expect = { lock_wait_p99 = '4s', orphan = '0s', writes = 1 }",

    clock_forward_shortens_the_lease: "
        lock = { recipe = 'set-nx', lease = '50s' }
        fault = [{ kind = 'clock-jump', on = 'r1', at = '5s', by = '+25s' }]
        expect = { stale = '15s', expired_keys = 1 }"
        => Why::ClockJumped { node: NodeId::FIRST },

    renewal_makes_up_for_a_small_jump: "
        fault = [{ kind = 'clock-jump', on = 'r1', at = '5s', by = '15s' }]
        expect = { stale = '0s' }",

    small_jump_is_not_blamed_for_a_long_pause: "
        fault = [{ kind = 'clock-jump', on = 'r1', at = '2s', by = '1s' },
                 { kind = 'pause', on = 'A', at = '5s', for = '1m' }]
        expect = { stale = '71s' }"
        => Why::Halted { .. },

    clock_back_lengthens_the_lease: "
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'clock-jump', on = 'r1', at = '5s', by = '-15s' }]
        expect = { stale = '0s', expired_keys = 0 }",

    // B sleeps on the PTTL that it saw, because an eviction publishes nothing.
    eviction_wakes_no_waiter: "
        fault = [{ kind = 'evict', on = 'r1', at = '5s' }]
        expect = { stale = '35s', lock_wait_p99 = '29s', evicted_keys = 1, expired_keys = 0 }"
        => Why::Evicted,

    operator_shortens_the_ttl: "
        fault = [{ kind = 'command', on = 'r1', at = '2s', run = 'EXPIRE lock 3' }]
        expect = { stale = '35s', expired_keys = 1 }"
        => Why::Operator,

    operator_sets_a_key_for_good: "
        duration = '1m'
        lock = { recipe = 'set-nx' }
        fault = [{ kind = 'command', on = 'r1', at = '0s', run = 'SET lock maintenance' }]
        expect = { orphan = '1m', stuck = true, writes = 0 }"
        => Why::Operator,

    operator_frees_a_stuck_lock: "
        lock = { recipe = 'redis-py' }
        fault = [{ kind = 'crash', on = 'A', at = '2s' },
                 { kind = 'command', on = 'r1', at = '20s', run = 'DEL lock' }]
        expect = { orphan = '18s', stuck = false, writes = 1 }",

    lost_unlock_leaves_an_orphan: "
        lock = { recipe = 'set-nx', lease = '1m' }
        fault = [{ kind = 'partition', on = 'A', at = '39s', for = '2s' }]
        expect = { orphan = '17s', lock_unlock_fail_total = 1, writes = 2 }"
        => Why::UnlockFailed,

    resend_gets_the_unlock_through: "
        lock = { recipe = 'set-nx', lease = '1m', resends = 1 }
        fault = [{ kind = 'partition', on = 'A', at = '39s', for = '2s' }]
        expect = { orphan = '0s', lock_unlock_fail_total = 0, lock_wait_p99 = '42s' }",

    partition_spares_a_message_already_sent: "
        lock = { recipe = 'set-nx', wait = '0s' }
        client = [{ name = 'A' }]
        fault = [{ kind = 'partition', on = 'A', at = '0.5ms', for = '1s' }]
        expect = { commands = 1, orphan = '27s', lock_acquire_fail_total = 1 }",

    // B misses the message at 40, and wakes on the PTTL that it saw at 30.
    missed_unlock_message_costs_the_rest_of_the_ttl: "
        client = [{ name = 'A', work = '35s' }, { name = 'B', start = '31s' }]
        fault = [{ kind = 'partition', on = 'B', at = '34s', for = '2s' }]
        expect = { lock_wait_p99 = '29s', writes = 2 }",

    delay_holds_up_both_directions: "
        client = [{ name = 'A' }]
        fault = [{ kind = 'delay', on = 'A', at = '0s', for = '2s', by = '1s' }]
        expect = { lock_wait_p99 = '2s' }",
}
