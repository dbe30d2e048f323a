//! A job whose read fails does no more work, and goes on to its unlock.

cases! {
    it_writes_nothing_and_frees_the_lock_at_its_timeout: "
        fault = [{ kind = 'partition', on = 'A', from = 'db', at = '0s', for = '1s' }]
        expect = { writes = 1, lock_wait_p99 = '4s', orphan = '0s' }",

    it_unlocks_as_often_as_it_has_locked: "
        client = [{ name = 'A', steps = ['lock', 'lock', 'read', 'lock', 'work', 'unlock', 'unlock', 'write', 'unlock'] }]
        fault = [{ kind = 'partition', on = 'A', from = 'db', at = '0s' }]
        expect = { writes = 0, commands = 4, orphan = '0s', lock_unlock_fail_total = 0, verdict = 'no-work-done' }",

    it_takes_no_lock_after_the_read: "
        client = [{ name = 'A', steps = ['read', 'lock', 'write', 'unlock'] }]
        fault = [{ kind = 'partition', on = 'A', from = 'db', at = '0s' }]
        expect = { writes = 0, commands = 0 }",

    the_next_job_starts_afresh: "
        duration = '10s'
        client = [{ name = 'A', repeat = '3s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'db', at = '0s', for = '1s' }]
        expect = { writes = 1 }",
}
