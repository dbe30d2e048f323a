//! Redisson's read-write lock, fair lock and semaphore.

use leaseline::analysis::{Why, WindowKind};
use leaseline::scenario::SECOND;
use leaseline::trace::HoldId;

use crate::run;

cases! {
    readers_share_and_the_writer_waits_for_the_last: "
        lock = { recipe = 'redisson-rw' }
        client = [{ name = 'R', count = 3, steps = ['lock', 'read', 'work 5s', 'unlock'], lock = { mode = 'read' } },
                  { name = 'W', start = '2s' }]
        expect = { verdict = 'safe', max_holders = 3, lock_wait_p99 = '3s' }",

    fault_on_a_reader_named_like_a_node: "
        lock = { recipe = 'redisson-rw', mode = 'read' }
        client = [{ name = 'R', count = 2, steps = ['lock', 'work 5s', 'unlock'] }]
        fault = [{ kind = 'pause', on = 'R1', at = '1s', for = '40s' }]
        expect = { verdict = 'lock-lost', lock_acquire_fail_total = 0 }",

    writers_take_turns: "
        lock = { recipe = 'redisson-rw' }
        expect = { verdict = 'safe', max_holders = 1, lock_wait_p99 = '39s' }",

    readers_wait_for_a_writer_and_enter_together: "
        lock = { recipe = 'redisson-rw' }
        client = [{ name = 'W', work = '4s' },
                  { name = 'R', start = '1s', threads = 3, steps = ['lock', 'work 5s', 'unlock'], lock = { mode = 'read' } }]
        expect = { verdict = 'safe', max_holders = 3, lock_wait_p99 = '3s' }",

    frozen_reader_lets_a_writer_in: "
        lock = { recipe = 'redisson-rw' }
        client = [{ name = 'R', steps = ['lock', 'work 10s', 'unlock'], lock = { mode = 'read' } },
                  { name = 'W', start = '1s', work = '5s' }]
        fault = [{ kind = 'pause', on = 'R', at = '2s', for = '40s' }]
        expect = { double_hold = '5s' }" => Why::Halted { .. },

    upgrade_waits_for_itself: "
        lock = { recipe = 'redisson-rw', mode = 'upgrade' }
        client = [{ name = 'A', steps = ['lock', 'read', 'lock', 'write', 'unlock', 'unlock'] }]
        expect = { stuck = true, writes = 0 }",

    overlapping_readers_starve_a_writer: "
        duration = '60s'
        lock = { recipe = 'redisson-rw', lease = '3s' }
        client = [{ name = 'Q', repeat = '1s', steps = ['lock', 'work 3s', 'unlock'], lock = { mode = 'read' } },
                  { name = 'R', start = '2s', repeat = '1s', steps = ['lock', 'work 3s', 'unlock'], lock = { mode = 'read' } },
                  { name = 'W', start = '1s' }]
        expect = { verdict = 'starved', writes = 0 }",

    readers_that_write_lose_an_update: "
        lock = { recipe = 'redisson-rw', mode = 'read' }
        expect = { double_hold = '0s', bad_writes = 1 }" => Why::LetInWith(_),

    // In any other order, the longest wait would differ.
    fair_lock_serves_in_order: "
        lock = { recipe = 'redisson-fair' }
        client = [{ name = 'A', work = '10s' }, { name = 'C', start = '2s', work = '3s' },
                  { name = 'B', start = '1s', work = '7s' }]
        expect = { lock_wait_p99 = '15s', max_holders = 1 }",

    // B's turn ends five minutes after A's lease would have.
    dead_waiter_keeps_its_turn_for_five_minutes: "
        lock = { recipe = 'redisson-fair', version = '3.13.3', lease = '10s', watchdog = false }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s' }, { name = 'C', start = '3s' }]
        fault = [{ kind = 'crash', on = 'B', at = '2s' }]
        expect = { lock_wait_p99 = '307s', writes = 2 }" => Why::DeadWaiter { .. },

    and_for_five_seconds_before_3_13_3: "
        lock = { recipe = 'redisson-fair', version = '3.13.2', lease = '10s', watchdog = false }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s' }, { name = 'C', start = '3s' }]
        fault = [{ kind = 'crash', on = 'B', at = '2s' }]
        expect = { lock_wait_p99 = '12s', writes = 2 }" => Why::DeadWaiter { .. },

    semaphore_admits_as_many_as_it_has_permits: "
        lock = { recipe = 'redisson-semaphore', permits = 3 }
        client = [{ name = 'A', threads = 7, steps = ['lock', 'work 4s', 'unlock'] }]
        expect = { verdict = 'safe', max_holders = 3, lock_wait_p99 = '8s' }",

    pause_does_not_lose_a_permit: "
        lock = { recipe = 'redisson-semaphore' }
        fault = [{ kind = 'pause', on = 'A', at = '2s', for = '5m' }]
        expect = { double_hold = '0s', lock_wait_p99 = '339s' }",

    crash_leaks_a_permit_for_good: "
        lock = { recipe = 'redisson-semaphore' }
        fault = [{ kind = 'crash', on = 'A', at = '2s' }]
        expect = { stuck = true, writes = 0 }" => Why::Crashed,

    release_with_no_acquire_admits_one_too_many: "
        lock = { recipe = 'redisson-semaphore', permits = 2, wait = '0s', on_fail = 'unlock' }
        client = [{ name = 'A', threads = 2, steps = ['lock', 'work 10s', 'unlock'] },
                  { name = 'B', start = '1s', steps = ['lock', 'work 1s', 'unlock'] },
                  { name = 'C', start = '2s', steps = ['lock', 'work 3s', 'unlock'] }]
        expect = { double_hold = '3s', max_holders = 3 }" => Why::ExtraRelease,
}

#[test]
fn the_window_names_every_holder_and_readers_beside_a_frozen_writer_are_not_both_running() {
    let found = run("
        lock = { recipe = 'redisson-rw' }
        client = [{ name = 'W', work = '4s' },
                  { name = 'R', start = '1s', count = 2, steps = ['lock', 'work 30s', 'unlock'], lock = { mode = 'read' } }]
        fault = [{ kind = 'pause', on = 'W', at = '2s', for = '40s' }]")
    .findings;
    let window = found.windows.iter().find(|window| window.kind == WindowKind::DoubleHold).unwrap();
    assert_eq!(window.holds, [0, 1, 2].map(HoldId::new));
    let to_the_second = |time: i64| (time + SECOND / 2) / SECOND;
    assert_eq!([found.measures.double_hold, found.measures.both_running].map(to_the_second), [14, 2]);
}
