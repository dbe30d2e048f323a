//! Transactions, outside calls, several keys and error paths.

use leaseline::analysis::Why;
use leaseline::random::Stream;
use leaseline::scenario::{MS, SECOND, Span};

cases! {
    unlock_before_the_commit_lets_the_next_holder_read_the_old_row: "
        client = [{ name = 'w', count = 2, steps = ['begin', 'lock', 'read', 'write', 'unlock', 'commit 1s'] }]
        expect = { double_hold = '0s', writes = 2, bad_writes = 1 }"
        => Why::UnlockedBeforeCommit,

    a_commit_with_no_length_is_slower_than_a_waiter: "
        client = [{ name = 'w', count = 2, steps = ['begin', 'lock', 'read', 'work', 'write', 'unlock', 'commit'] }]
        expect = { double_hold = '0s', writes = 2, bad_writes = 1 }"
        => Why::UnlockedBeforeCommit,

    a_key_of_its_own_does_not_cover_a_commit: "
        client = [
          { name = 'A', steps = ['lock a', 'begin', 'lock', 'read', 'write', 'unlock', 'commit 1s', 'unlock a'] },
          { name = 'B', steps = ['lock b', 'begin', 'lock', 'read', 'write', 'unlock', 'commit 1s', 'unlock b'] },
        ]
        expect = { double_hold = '0s', bad_writes = 1 }"
        => Why::UnlockedBeforeCommit,

    commit_before_the_unlock_is_safe: "
        client = [{ name = 'w', count = 2, steps = ['begin', 'lock', 'read', 'write', 'commit 1s', 'unlock'] }]
        expect = { verdict = 'safe', writes = 2 }",

    repeatable_read_keeps_a_snapshot_from_before_the_lock: "
        resource.isolation = 'repeatable-read'
        client = [{ name = 'w', count = 2, steps = ['begin', 'read', 'lock', 'read', 'write', 'commit', 'unlock'] }]
        expect = { double_hold = '0s', bad_writes = 1 }"
        => Why::OldSnapshot,

    read_committed_does_not: "
        client = [{ name = 'w', count = 2, steps = ['begin', 'read', 'lock', 'read', 'write', 'commit', 'unlock'] }]
        expect = { verdict = 'safe', writes = 2 }",

    a_snapshot_begins_at_the_first_read_and_not_at_begin: "
        resource.isolation = 'repeatable-read'
        client = [{ name = 'w', count = 2, steps = ['begin', 'lock', 'read', 'write', 'commit', 'unlock'] }]
        expect = { verdict = 'safe', writes = 2 }",

    a_row_lock_needs_no_other: "
        lock.recipe = 'none'
        client = [{ name = 'w', count = 3, steps = ['begin', 'read-for-update', 'work 1s', 'write', 'commit'] }]
        expect = { writes = 3, bad_writes = 0 }",

    a_row_lock_outside_a_transaction_is_gone_at_once: "
        lock.recipe = 'none'
        client = [{ name = 'w', count = 2, steps = ['read-for-update', 'work 1s', 'write'] }]
        expect = { writes = 2, bad_writes = 1 }",

    a_crash_rolls_back: "
        client = [{ name = 'A', steps = ['lock', 'begin', 'read', 'write', 'work 2s', 'commit', 'unlock'] }]
        fault = [{ kind = 'crash', on = 'A', at = '1s' }]
        expect = { writes = 0 }",

    a_transaction_that_is_left_open_writes_nothing: "
        client = [{ name = 'A', steps = ['lock', 'begin', 'read', 'write', 'unlock'] }]
        expect = { verdict = 'no-work-done', writes = 0 }",

    a_frozen_client_keeps_its_row: "
        lock.recipe = 'none'
        client = [
            { name = 'A', steps = ['begin', 'read-for-update', 'work 2s', 'write', 'commit'] },
            { name = 'B', start = '2s', steps = ['begin', 'read-for-update', 'write', 'commit'] },
        ]
        fault = [{ kind = 'pause', on = 'A', at = '1s', for = '20s' }]
        expect = { writes = 1, bad_writes = 0, verdict = 'safe' }",

    an_idle_timeout_frees_the_row_and_ends_its_transaction: "
        lock.recipe = 'none'
        resource.idle_timeout = '3s'
        client = [
            { name = 'A', steps = ['begin', 'read-for-update', 'work 2s', 'write', 'commit'] },
            { name = 'B', start = '2s', count = 2, steps = ['begin', 'read-for-update', 'write', 'commit'] },
        ]
        fault = [{ kind = 'pause', on = 'A', at = '1s', for = '20s' }]
        expect = { writes = 2, bad_writes = 0 }",

    nothing_is_sold_once_none_is_left: "
        resource.value = 2
        client = [{ name = 'w', count = 5 }]
        expect = { verdict = 'safe', writes = 2 }",

    a_write_that_does_not_look_oversells: "
        resource.value = 2
        client = [{ name = 'w', count = 5, steps = ['lock', 'write', 'unlock'] }]
        expect = { writes = 5, bad_writes = 3 }"
        => Why::TookWithoutLooking,

    so_does_a_second_write_after_one_look: "
        resource.value = 1
        client = [{ name = 'A', steps = ['lock', 'read', 'write', 'write', 'unlock'] }]
        expect = { writes = 2, bad_writes = 1 }"
        => Why::TookWithoutLooking,

    a_record_that_is_marked_done_before_its_call_can_lose_it: "
        resource.kind = 'once'
        client = [{ name = 'w', count = 2, steps = ['lock', 'read', 'write', 'work', 'call erp', 'unlock'] }]
        fault = [{ kind = 'crash', on = 'w1', after = 'write' }]
        expect = { verdict = 'no-work-done', writes = 1 }",

    a_guard_takes_no_call_back: "
        resource = { kind = 'once', guard = 'version-cas' }
        lock.recipe = 'none'
        client = [{ name = 'w', count = 3, steps = ['read', 'work', 'call erp', 'write'] }]
        expect = { verdict = 'ran-twice', duplicate_calls = 2, rejected_writes = 2, bad_writes = 0 }"
        => Why::NoLock,

    an_idempotency_key_drops_the_repeat: "
        resource = { kind = 'once', guard = 'version-cas', idempotent_calls = true }
        lock.recipe = 'none'
        client = [{ name = 'w', count = 3, steps = ['read', 'work', 'call erp', 'write'] }]
        expect = { verdict = 'safe', duplicate_calls = 0 }",

    each_service_and_each_record_counts_apart: "
        resource.kind = 'once'
        client = [{ name = 'A', threads = 2, key = 'k{thread}', steps = ['lock', 'call erp', 'call mail', 'unlock'] }]
        expect = { duplicate_calls = 0 }",

    a_crash_after_the_call_has_it_made_again: "
        resource.kind = 'once'
        client = [
            { name = 'A', steps = ['lock', 'read', 'call erp 2s', 'write', 'unlock'] },
            { name = 'B', start = '1s', steps = ['lock', 'read', 'call erp 2s', 'write', 'unlock'] },
        ]
        fault = [{ kind = 'crash', on = 'A', at = '1s' }]
        expect = { double_hold = '0s', writes = 1, duplicate_calls = 1 }"
        => Why::CalledButNotRecorded,

    three_jobs_can_wait_in_a_ring: "
        client = [
            { name = 'A', steps = ['lock a', 'work 1s', 'lock b', 'unlock b', 'unlock a'] },
            { name = 'B', steps = ['lock b', 'work 1s', 'lock c', 'unlock c', 'unlock b'] },
            { name = 'C', steps = ['lock c', 'work 1s', 'lock a', 'unlock a', 'unlock c'] },
        ]
        expect = { verdict = 'deadlock', stuck = true }",

    a_bounded_wait_breaks_the_ring: "
        lock.wait = '3s'
        client = [
            { name = 'A', steps = ['lock a', 'work 1s', 'lock b', 'unlock b', 'unlock a'] },
            { name = 'B', start = '500ms', steps = ['lock b', 'work 1s', 'lock a', 'unlock a', 'unlock b'] },
        ]
        expect = { stuck = false, lock_acquire_fail_total = 1 }",

    two_keys_do_not_guard_one_record: "
        client = [
            { name = 'A', steps = ['lock a', 'read', 'work', 'write', 'unlock a'] },
            { name = 'B', steps = ['lock b', 'read', 'work', 'write', 'unlock b'] },
        ]
        expect = { double_hold = '0s', bad_writes = 1 }"
        => Why::OtherKeyThan(_),

    a_finally_after_a_failed_lock_deletes_the_holders_key: "
        lock = { recipe = 'set-nx', wait = '0s', release = 'del', on_fail = 'unlock' }
        client = [{ name = 'A', work = '8s' }, { name = 'B', start = '1s' }, { name = 'C', start = '2s', work = '2s' }]
        expect = { double_hold = '2s' }"
        => Why::DeletedAfterFailedLock(_),

    an_owner_check_makes_that_unlock_fail: "
        lock = { wait = '0s', on_fail = 'unlock' }
        client = [{ name = 'A', work = '8s' }, { name = 'B', start = '1s' }, { name = 'C', start = '2s' }]
        expect = { double_hold = '0s', lock_unlock_fail_total = 2, writes = 1 }",

    a_failure_that_is_ignored_runs_unlocked: "
        lock = { wait = '0s', on_fail = 'continue' }
        expect = { max_holders = 1, writes = 2, bad_writes = 1 }"
        => Why::IgnoredFailure,

    an_unlock_on_another_thread_leaves_the_watchdog_running: "
        client = [{ name = 'A', steps = ['lock', 'work', 'unlock-elsewhere'] }]
        expect = { stuck = true, lock_unlock_fail_total = 1 }"
        => Why::UnlockedElsewhere,

    it_works_where_the_owner_is_the_acquisition: "
        lock.recipe = 'set-nx'
        client = [{ name = 'A', steps = ['lock', 'work', 'unlock-elsewhere'] }]
        expect = { orphan = '0s', lock_unlock_fail_total = 0 }",

    a_minimum_hold_keeps_a_late_rival_out_and_is_no_orphan: "
        lock = { recipe = 'shedlock', hold_at_least = '5s' }
        client = [{ name = 'A', work = '1s' }, { name = 'B', start = '4s' }, { name = 'C', start = '6s' }]
        expect = { orphan = '0s', lock_acquire_fail_total = 1, writes = 2 }",

    is_locked_passes_while_another_holds: "
        lock = { lease = '3s', watchdog = false }
        client = [
            { name = 'A', steps = ['lock', 'read', 'work 4s', 'check-exists', 'write', 'unlock'] },
            { name = 'B', start = '1s', work = '2s' },
        ]
        expect = { writes = 2, bad_writes = 1 }",

    the_owners_check_does_not: "
        lock = { lease = '3s', watchdog = false }
        client = [
            { name = 'A', steps = ['lock', 'read', 'work 4s', 'check', 'write', 'unlock'] },
            { name = 'B', start = '1s', work = '2s' },
        ]
        expect = { writes = 1, bad_writes = 0 }",
}

#[test]
fn a_slow_stop_lengthens_the_overlap_by_its_running_time() {
    let overlap = |stop_after: &str| {
        let text = format!(
            "lock = {{ on_loss = 'abort', stop_after = '{stop_after}' }}
            client = [{{ name = 'A', work = '60s' }}, {{ name = 'B', start = '2s', work = '60s' }}]
            fault = [{{ kind = 'pause', on = 'A', at = '1s', for = '35s' }}]"
        );
        crate::run(&text).findings.measures.double_hold
    };
    assert_eq!(overlap("4s") - overlap("0s"), 4 * SECOND);
}

#[test]
fn a_tail_has_its_median_and_its_99th_percentile() {
    let (tail, mut stream) = (Span::parse("p50 200ms, p99 8s").unwrap(), Stream::new(1));
    let mut draws: Vec<_> = (0..100_000).map(|_| stream.draw(tail)).collect();
    draws.sort_unstable();
    assert!((194 * MS..206 * MS).contains(&draws[50_000]), "{}", draws[50_000]);
    assert!((7_500 * MS..8_500 * MS).contains(&draws[99_000]), "{}", draws[99_000]);
}
