//! When a run ends, and its verdict.

use leaseline::analysis::Verdict;
use leaseline::scenario::{MS, SECOND};
use leaseline::sim::World;

use crate::{PAIR, run, support};

cases! {
    no_duration_waits_for_every_key_left_behind: "
        lock = { watchdog = false }
        client = [{ name = 'w', count = 20, steps = ['lock', 'write'] }]
        expect = { writes = 20, expired_keys = 20 }",

    no_duration_waits_for_slow_polling: "
        lock = { recipe = 'set-nx', retry = '1m' }
        client = [{ name = 'w', count = 12 }]
        expect = { writes = 12, lock_wait_p99 = '11m' }",

    repeat_is_idle_time_between_jobs: "
        duration = '30s'
        client = [{ name = 'A', work = '1s', repeat = '3s' }]
        expect = { writes = 8 }",

    p99_leaves_out_the_slowest_of_a_hundred: "
        client = [{ name = 'A', threads = 99, key = 'k{thread}', work = '9s' }, { name = 'B', key = 'k1' }]
        expect = { lock_wait_p99 = '2ms', within = '0s' }",
}

#[test]
fn no_duration_ends_when_the_last_key_clears() {
    assert_eq!(run("client = [{ name = 'A' }]").findings.measures.end, 1008 * MS);
    let left_behind = run("lock.watchdog = false\nclient = [{ name = 'A', steps = ['lock'] }]");
    assert_eq!(left_behind.findings.measures.end, 30_002 * MS);
}

#[test]
fn the_verdict_is_the_worst_that_happened() {
    let rows = [
        ("lock.watchdog = false", Verdict::DoubleHold),
        ("lock.recipe = 'none'", Verdict::BadWrite),
        ("client = [{ name = 'A', steps = ['lock'] }]", Verdict::Stuck),
        ("lock = { watchdog = false, wait = '0s' }", Verdict::LockLost),
        ("fault = [{ kind = 'crash', on = 'r1', at = '0s' }]", Verdict::NobodyGotIn),
        ("duration = '42s'", Verdict::Unfinished),
        ("duration = '5s'\nclient = [{ name = 'A', start = '9s' }]", Verdict::Unfinished),
        ("duration = '5s'\nclient = [{ name = 'A', work = '3s', repeat = '1s' }]", Verdict::Safe),
        ("", Verdict::Safe),
    ];
    for (text, verdict) in rows {
        assert_eq!(run(text).findings.measures.verdict(), verdict, "{text}");
    }
}

#[test]
fn a_job_that_waits_for_its_own_lock_for_ever_is_a_deadlock() {
    // B has done its work by then, and A repeats, so nothing else keeps the run from being safe.
    let clients = "duration = '100s'\nclient = [{ name = 'B' }, \
        { name = 'A', start = '5s', repeat = '1s', steps = ['lock', 'lock', 'work', 'unlock', 'unlock'] }]";
    let rows = [
        ("recipe = 'set-nx', lease = 'none'", true),
        ("recipe = 'set-nx', watchdog = true", true),
        ("recipe = 'redis-py'", true),
        ("recipe = 'etcd'", true),
        ("recipe = 'redisson', owner = 'acquisition'", true),
        ("recipe = 'set-nx'", false),
        ("recipe = 'set-nx', lease = 'none', wait = '10m'", false),
        ("recipe = 'redisson'", false),
        ("recipe = 'spring'", false),
        ("recipe = 'zookeeper'", false),
    ];
    for (lock, is_deadlock) in rows {
        let measures = run(&format!("lock = {{ {lock} }}\n{clients}")).findings.measures;
        assert_eq!(measures.verdict() == Verdict::Deadlock, is_deadlock, "{lock}");
        assert_eq!(measures.stuck, is_deadlock, "{lock}");
    }
}

#[test]
fn a_job_that_waits_for_a_key_whose_grant_it_missed_is_a_deadlock() {
    let lost_reply = "fault = [{ kind = 'partition', on = 'A', at = '1ms', for = '1ms' }]";
    let rows = [
        ("recipe = 'redis-py'", lost_reply, true),
        ("recipe = 'setnx-expire'", lost_reply, true),
        ("recipe = 'set-nx'", lost_reply, false),
        // The grant is waiting for it, or another thread has it.
        ("recipe = 'redis-py'", "fault = [{ kind = 'pause', on = 'A', at = '1ms', for = '1h' }]", false),
        ("recipe = 'redis-py', owner = 'process'", "", false),
    ];
    for (lock, fault, is_deadlock) in rows {
        let clients = "client = [{ name = 'A', threads = 2, work = '1h' }]";
        let run = run(&format!("duration = '20s'\nlock = {{ {lock} }}\n{clients}\n{fault}"));
        assert_eq!(run.findings.measures.verdict() == Verdict::Deadlock, is_deadlock, "{lock} {fault}");
        let detail = leaseline::text::Lang::En.summary(&run).detail;
        assert_eq!(detail.contains("never got the reply"), is_deadlock, "{detail}");
    }
}

#[test]
fn a_run_that_ends_with_a_job_kept_waiting_is_never_safe() {
    let repeating = "client = [{ name = 'A', repeat = '1s' }, { name = 'B', start = '5s', repeat = '1s' }]";
    let leak = format!("{repeating}\nfault = [{{ kind = 'interrupt', on = 'A', at = '0.5s' }}]");
    let hung_unlock = format!(
        "{repeating}\nlock = {{ recipe = 'redis-py', version = '5.0.0' }}
         fault = [{{ kind = 'partition', on = 'B', after = 'write' }}]"
    );
    let nested =
        "client = [{ name = 'A' }, { name = 'B', start = '5s', repeat = '1s', steps = ['lock', 'lock'] }]";
    let forgetful = "client = [{ name = 'A', repeat = '1s', steps = ['lock', 'work'] }]";
    let rows = [
        // Whether or not the run ends inside a job that has re-entered the leaked hold.
        (format!("duration = '100.5s'\n{leak}"), Verdict::Stuck),
        (format!("duration = '101.5s'\n{leak}"), Verdict::Stuck),
        (format!("lock = {{ recipe = 'redis-py', owner = 'thread' }}\n{forgetful}"), Verdict::Stuck),
        (format!("duration = '60s'\n{hung_unlock}"), Verdict::Unfinished),
        (format!("duration = '5001ms'\n{repeating}"), Verdict::Safe),
        (format!("lock = {{ recipe = 'redis-py', wait = '10m' }}\n{nested}"), Verdict::Unfinished),
        (format!("duration = '20s'\nlock.recipe = 'set-nx'\n{nested}"), Verdict::Unfinished),
        ("duration = '6m'\nclient = [{ name = 'A', work = '1h' }, { name = 'B' }]".into(), Verdict::Starved),
        (
            "duration = '4m'\nclient = [{ name = 'A', work = '1h' }, { name = 'B' }]".into(),
            Verdict::Unfinished,
        ),
        (
            "duration = '1h'\nclient = [{ name = 'A', count = 2, work = '6m', repeat = '1s' }]".into(),
            Verdict::Safe,
        ),
    ];
    for (text, verdict) in rows {
        assert_eq!(run(&text).findings.measures.verdict(), verdict, "{text}");
    }
}

#[test]
fn a_run_in_which_no_job_gets_its_work_done_is_never_safe() {
    let only = |keys: &str| format!("client = [{{ name = 'A', work = '5s', {keys} }}]");
    let (one_off, repeating) = (only("threads = 1"), only("repeat = '1s'"));
    let on_a = |keys: &str| format!("fault = [{{ on = 'A', {keys} }}]");
    let refused = "resource.guard = 'version-cas'\nduration = '20s'";
    let blind_write = "steps = ['lock', 'work', 'write', 'unlock']";
    let rows = [
        (one_off.clone(), on_a("kind = 'crash', at = '1s'"), Verdict::NoWorkDone),
        (
            one_off.clone(),
            on_a("kind = 'interrupt', at = '1s'") + "\nlock.watchdog = false",
            Verdict::NoWorkDone,
        ),
        // Its watchdog goes on, and the worse verdict wins.
        (one_off.clone(), on_a("kind = 'interrupt', at = '1s'"), Verdict::Stuck),
        (only("start = '2s'"), on_a("kind = 'crash', at = '1s'"), Verdict::NoWorkDone),
        (only(blind_write), refused.into(), Verdict::NoWorkDone),
        (only(&format!("{blind_write}, repeat = '1s'")), refused.into(), Verdict::NoWorkDone),
        (one_off.clone(), on_a("kind = 'partition', from = 'db', at = '0s'"), Verdict::NoWorkDone),
        (one_off.clone(), on_a("kind = 'partition', from = 'db', at = '1s'"), Verdict::NoWorkDone),
        // The check gets no answer, so the job aborts.
        (
            only("steps = ['lock', 'work', 'check', 'write', 'unlock']"),
            on_a("kind = 'partition', from = 'r1', at = '1s', for = '25s'") + "\nlock.lease = '5m'",
            Verdict::NoWorkDone,
        ),
        // The end of the run is no job's fault, whoever was turned away meanwhile.
        (one_off.clone(), "duration = '2s'".into(), Verdict::Unfinished),
        (repeating.clone(), "duration = '2s'".into(), Verdict::Unfinished),
        (only("threads = 2"), "duration = '2s'\nlock.wait = '0s'".into(), Verdict::Unfinished),
        // One job is enough, with nothing to write, or with a write that arrives after it has given up waiting.
        (only("steps = ['lock', 'work', 'unlock']"), String::new(), Verdict::Safe),
        (
            repeating,
            on_a("kind = 'interrupt', at = '1s'") + "\nlock.recipe = 'set-nx'\nduration = '60s'",
            Verdict::Safe,
        ),
        (
            one_off,
            on_a("kind = 'delay', from = 'db', at = '1s', for = '9s', by = '3s'")
                + "\nresource.timeout = '1s'\nduration = '20s'",
            Verdict::Safe,
        ),
        // B finds that A did the work before it crashed.
        (
            "client = [{ name = 'A' }, { name = 'B', start = '1s' }]".into(),
            on_a("kind = 'crash', after = 'write'") + "\nresource.kind = 'once'",
            Verdict::Safe,
        ),
    ];
    for (clients, rest, verdict) in rows {
        let text = format!("{clients}\n{rest}");
        assert_eq!(run(&text).findings.measures.verdict(), verdict, "{text}");
    }
}

#[test]
fn a_stretching_run_outlasts_its_duration_until_the_jobs_end() {
    let (_, plan) = support::load(&format!("duration = '10s'\n{PAIR}"));
    let trace = World::new(&plan, plan.seed).stretching().run();
    let measures = leaseline::analysis::analyse(&plan, &trace).measures;
    assert_eq!((measures.unfinished, measures.writes), (0, 2));
    assert!((45 * SECOND..55 * SECOND).contains(&measures.end));
}

#[test]
fn a_range_is_drawn_evenly_from_the_seed() {
    // The lock is lost if the pause begins in the second half of a renewal period.
    let pause = "fault = [{ kind = 'pause', on = 'A', at = '0.1s..9.9s', for = '25s' }]";
    let (_, plan) = support::load(&format!("{PAIR}\n{pause}"));
    let lost = (0..1000).filter(|&seed| leaseline::analysis::measure(&plan, seed).stale > 0).count();
    assert!((450..550).contains(&lost), "{lost}");
}
