//! The database, its guards and its tokens.

use leaseline::analysis::Why;

cases! {
    no_lock_loses_an_update: "
        lock = { recipe = 'none' }
        expect = { max_holders = 0, commands = 0, writes = 2, bad_writes = 1 }"
        => Why::NoLock,

    holder_is_not_blamed_for_a_writer_with_no_lock: "
        change = [{ at = '0s', on = 'B', recipe = 'none' }]
        expect = { max_holders = 1, bad_writes = 1 }"
        => Why::NoLock,

    once_skips_a_job_that_is_done: "
        resource = { kind = 'once' }
        expect = { writes = 1, rejected_writes = 0, bad_writes = 0 }",

    once_is_repeated_by_a_job_that_does_not_look: "
        resource = { kind = 'once' }
        client = [{ name = 'w', count = 3, steps = ['lock', 'work', 'write', 'unlock'] }]
        expect = { double_hold = '0s', writes = 3, bad_writes = 2 }"
        => Why::AlreadyDoneBy(_),

    once_is_repeated_by_one_job: "
        resource = { kind = 'once' }
        client = [{ name = 'A', steps = ['lock', 'read', 'write', 'write', 'unlock'] }]
        expect = { writes = 2, bad_writes = 1 }"
        => Why::WroteTwice,

    once_counts_each_record_apart: "
        resource = { kind = 'once' }
        client = [{ name = 'A', threads = 2, key = 'k{thread}', steps = ['lock', 'write', 'unlock'] }]
        expect = { writes = 2, bad_writes = 0 }",

    unique_key_takes_only_the_first_write: "
        resource = { guard = 'unique-key' }
        expect = { writes = 1, rejected_writes = 1 }",

    job_does_not_outdate_its_own_read: "
        resource = { guard = 'version-cas' }
        client = [{ name = 'A', steps = ['lock', 'read', 'write', 'write', 'unlock'] }]
        expect = { writes = 2, bad_writes = 0 }",

    equal_token_passes: "
        resource = { guard = 'fencing' }
        client = [{ name = 'A', steps = ['lock', 'read', 'write', 'write', 'unlock'] }]
        expect = { writes = 2, rejected_writes = 0 }",

    read_before_the_lock: "
        client = [{ name = 'w', count = 3, steps = ['read', 'lock', 'work', 'write', 'unlock'] }]
        expect = { max_holders = 1, bad_writes = 2 }"
        => Why::OutsideLock,

    write_to_a_counter_without_a_read_is_never_bad: "
        client = [{ name = 'w', count = 2, steps = ['work', 'write'] }]
        expect = { writes = 2, bad_writes = 0 }",

    write_without_a_read_has_no_version_to_compare: "
        resource = { guard = 'version-cas' }
        client = [{ name = 'A', steps = ['write'] }]
        expect = { writes = 0, rejected_writes = 1 }",

    unlock_without_a_lock_fails: "
        client = [{ name = 'A', work = '9s' }, { name = 'B', start = '1s', steps = ['unlock'] }]
        expect = { lock_unlock_fail_total = 1, stale = '0s' }",

    bare_del_without_a_lock_frees_anothers: "
        lock = { release = 'del' }
        client = [{ name = 'A', work = '9s' }, { name = 'B', start = '1s', steps = ['unlock'] }]
        expect = { stale = '8s' }"
        => Why::DeletedBy(crate::SECOND_HOLD),

    job_moves_on_after_the_timeout: "
        resource = { timeout = '2s' }
        fault = [{ kind = 'partition', on = 'A', from = 'db', at = '30s' }]
        expect = { writes = 1, lock_wait_p99 = '41s' }",

    // A's write lands at 47, between B's read at 45 and its write at 50.
    late_write_spoils_the_next_holders: "
        fault = [{ kind = 'delay', on = 'A', from = 'db', at = '39s', for = '2s', by = '7s' }]
        expect = { double_hold = '0s', writes = 2, bad_writes = 1 }"
        => Why::LateWrite,

    fencing_reads_refuses_it: "
        resource = { guard = 'fencing-reads' }
        fault = [{ kind = 'delay', on = 'A', from = 'db', at = '39s', for = '2s', by = '7s' }]
        expect = { rejected_writes = 1, bad_writes = 0 }",

    eviction_spares_the_counter: "
        lock = { retry = '1s' }
        resource = { guard = 'fencing' }
        fault = [{ kind = 'evict', on = 'r1', at = '5s' }]
        expect = { rejected_writes = 1, bad_writes = 0 }",

    flush_repeats_the_token: "
        lock = { retry = '1s' }
        resource = { guard = 'fencing' }
        fault = [{ kind = 'command', on = 'r1', at = '5s', run = 'FLUSHALL' }]
        expect = { rejected_writes = 0, bad_writes = 1 }",

    sequencer_does_not: "
        lock = { retry = '1s', token = 'sequencer' }
        resource = { guard = 'fencing' }
        fault = [{ kind = 'command', on = 'r1', at = '5s', run = 'FLUSHALL' }]
        expect = { rejected_writes = 1, bad_writes = 0 }",

    // The counter starts again at 1, below the 3 that the database has seen.
    empty_restart_sends_tokens_backwards: "
        duration = '9.5s'
        resource = { guard = 'fencing' }
        client = [{ name = 'A', work = '1s', repeat = '1s' }]
        fault = [{ kind = 'crash', on = 'r1', at = '5.2s', for = '500ms' }]
        expect = { writes = 3, rejected_writes = 2 }",

    two_step_acquire_has_a_token_too: "
        lock = { recipe = 'setnx-expire' }
        resource = { guard = 'fencing' }
        expect = { double_hold = '5s', rejected_writes = 1 }",
}
