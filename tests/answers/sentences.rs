//! What Why says about each kind of harm, in both languages.

use leaseline::analysis::Run;
use leaseline::explore::Harm;
use leaseline::redis::Key;
use leaseline::text::Lang;

use super::{RUNS_TWICE, open};

/// The summary, and the cause and story of every harm.
fn all_that_is_said(run: &Run, lang: Lang) -> Vec<String> {
    let summary = lang.summary(run);
    let mut said = vec![summary.headline, summary.detail];
    said.extend(run.findings.windows.iter().map(|window| lang.reason(run.window_reason(window), &run.plan)));
    for harm in Harm::all(run, Key(0), 3) {
        said.extend(
            harm.chain(run, None).into_iter().map(|(_, happening)| lang.happening(happening, &run.plan)),
        );
    }
    said
}

/// Makes a test of each scenario, about which these words must be said, and those after `never` must not.
macro_rules! sentences {
    ($($name:ident: $text:expr => $english:literal, $chinese:literal $(, never $wrong:literal)?;)*) => {$(
        #[test]
        fn $name() {
            let (_, run) = open($text);
            let english = all_that_is_said(&run, Lang::En).join("\n");
            let chinese = all_that_is_said(&run, Lang::Zh).join("\n");
            assert!(english.contains($english), "{english}");
            assert!(chinese.contains($chinese), "{chinese}");
            $(assert!(!english.contains($wrong), "{english}");)?
        }
    )*};
}

sentences! {
    a_holder_that_waits_for_its_own_key: "
        lock = { recipe = 'set-nx' }
        client = [{ name = 'A', steps = ['lock', 'lock', 'work', 'unlock', 'unlock'] }]"
        => "waited until its own key expired", "一直等到自己的键过期", never "outlasted";
    contenders_with_one_owner: "
        lock = { recipe = 'etcd', owner = 'process' }
        client = [{ name = 'A', threads = 2 }]"
        => "one place in the queue", "同一个位置", never "re-entry";
    a_write_that_is_still_on_its_way: "
        duration = '15s'
        client = [{ name = 'A' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'delay', on = 'A', from = 'db', at = '500ms', for = '2s', by = '20s' }]"
        => "1 late write still on the way", "1 次迟到的写入", never "Safe";
    work_done_twice: RUNS_TWICE
        => "A had already done the work, and B did not look before doing it again.", "A 已经完成了这项工作";

    set_nx_has_no_reentry: "
        lock = { recipe = 'set-nx', owner = 'process', lease = '5s' }
        client = [{ name = 'A', threads = 2, work = '8s' }]"
        => "A:1's job outlasted its 5 s lease", "A:1 的任务超过了", never "re-entry";

    shared_owner_passes_the_check: "
        lock = { recipe = 'set-nx', owner = 'process', lease = '5s' }
        client = [{ name = 'A', threads = 2, work = '8s' }]"
        => "A:1 has the same owner id as A:2, so its release passed the check", "A:1 与 A:2 的持有者标识相同";

    rival_comes_between_two_threads_of_one_owner: "
        lock = { recipe = 'set-nx', owner = 'process', lease = '5s' }
        duration = '9s'
        client = [{ name = 'A', threads = 2, work = '8s' }, { name = 'B', start = '5001ms', work = '10ms' }]"
        => "A:1's job outlasted its 5 s lease", "A:1 的任务超过了", never "when its lock call returned";

    redisson_has_reentry: "
        lock.owner = 'process'
        client = [{ name = 'A', threads = 2 }]"
        => "re-entry let them all in", "可重入";

    lock_again_after_a_loss: "
        client = [{ name = 'A', steps = ['lock', 'work 2s', 'lock', 'unlock', 'work 2s', 'unlock'] }]
        fault = [{ kind = 'evict', on = 'r1', at = '1s' }]"
        => "A lost its key and locked again, so its inner unlock freed the key", "丢锁后又加了一次锁", never "arrived late";

    bare_del_as_an_inner_unlock: "
        lock.release = 'del'
        client = [{ name = 'A', steps = ['lock', 'lock', 'unlock', 'work', 'unlock'] }]"
        => "A's inner unlock freed the key", "内层解锁释放了锁", never "arrived late";

    unlock_that_is_really_late: "
        lock = { recipe = 'set-nx', release = 'del', lease = '2s', timeout = '500ms' }
        client = [{ name = 'A', steps = ['lock', 'work 1s', 'unlock', 'lock', 'work 1.9s', 'unlock'] }]
        fault = [{ kind = 'delay', on = 'A', from = 'r1', at = '900ms', for = '300ms', by = '2s' }]"
        => "An earlier unlock by A arrived late", "解锁请求迟到";

    resent_unlock: "
        lock.version = '3.17.7'
        client = [{ name = 'A', steps = ['lock', 'lock', 'work 2s', 'unlock', 'work 4s', 'unlock'] }]
        fault = [{ kind = 'pause', on = 'r1', at = '1s', for = '7s' }]"
        => "A's inner unlock was resent and counted twice", "内层解锁被重发";

    failed_check: "
        lock = { recipe = 'set-nx', timeout = '1s' }
        client = [{ name = 'A', steps = ['lock', 'work 2s', 'check', 'write', 'unlock'] }]
        fault = [{ kind = 'partition', on = 'A', at = '1s', for = '5s' }]"
        => "A's check could not confirm the lock", "检查没能确认", never "without unlocking";

    abort: "
        lock = { recipe = 'shedlock', watchdog = true, on_loss = 'abort' }
        client = [{ name = 'A', work = '40s' }]
        fault = [{ kind = 'clock-jump', on = 'A', at = '9s', by = '1m' }]"
        => "A's job stopped when its watchdog reported the lock lost", "随即中止任务", never "without unlocking";

    nested_locks_with_one_unlock: "
        duration = '1m'
        client = [{ name = 'A', steps = ['lock', 'lock', 'work', 'unlock'] }]"
        => "A's job locked more often than it unlocked.", "加锁次数多于解锁次数", never "counted twice";

    later_job_inherits_a_leaked_hold: "
        duration = '20s'
        client = [{ name = 'A', work = '2s', repeat = '2s' }]
        fault = [{ kind = 'interrupt', on = 'A', at = '1s' }]"
        => "A's job was interrupted", "被中断了", never "counted twice";

    crash_of_the_thread_that_held: "
        lock = { recipe = 'set-nx', owner = 'process', lease = '9s' }
        client = [{ name = 'A', threads = 2, work = '5s' }]
        fault = [{ kind = 'crash', on = 'A', at = '1s' }]"
        => "A:1 crashed", "A:1 崩溃了";

    multilock_with_an_evicted_key: "
        duration = '1m'
        redis = { topology = 'independent', nodes = 3 }
        lock.recipe = 'redisson-multi'
        client = [{ name = 'A', work = '3s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '1s' }]"
        => "A's key was gone from r1, so MultiLock's unlock threw there", "其余节点没有解锁", never "did not get through";

    overlap_of_no_length: "
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '2s', steps = ['lock', 'unlock'] }]
        fault = [{ kind = 'evict', on = 'r1', at = '1s' }]"
        => "two jobs held it for an instant", "有一瞬间出现双持有", never "nobody else came in";

    read_outside_the_lock: "
        client = [{ name = 'w', count = 2, steps = ['read', 'lock', 'work', 'write', 'unlock'] }]"
        => "did not cover both w2's read and its write, and another write came between them.", "w2 的读写之间";

    write_outside_the_lock: "
        client = [{ name = 'A', steps = ['lock', 'unlock', 'work 2s', 'write'] }, { name = 'B', start = '1s', work = '3s' }]"
        => "A wrote without holding the lock", "A 在没有持锁时写入";

    stale_watchdog_entry: "
        lock.version = '3.16.0'
        client = [{ name = 'A', steps = ['lock', 'work 12s', 'lock', 'work 40s', 'unlock', 'unlock'] }]
        fault = [{ kind = 'evict', on = 'r1', at = '3s' }]"
        => "A's lock started no watchdog", "没有启动看门狗", never "did not get through";

    next_thread_after_a_reentry: "
        lock.version = '3.45.1'
        client = [{ name = 'A', threads = 2, steps = ['lock', 'lock', 'work 40s', 'unlock', 'unlock'] }]"
        => "once A:1 has re-entered, this version of Redisson renews for no other thread", "不再为其他线程续期";

    partial_unlock_keeps_the_watchdog: "
        duration = '2m'
        lock.version = '3.10.4'
        client = [{ name = 'A', start = '1s' }]
        fault = [{ kind = 'pause', on = 'r1', at = '0s', for = '6s' }]"
        => "this version of Redisson goes on renewing it", "会一直为它续期";

    unlock_in_a_migration: "
        redis.topology = 'cluster'
        client = [{ name = 'A', work = '2s' }]
        fault = [{ kind = 'migrate-slot', at = '1s', for = '20s' }]"
        => "Redis refused A's unlock with TRYAGAIN", "槽正在迁移";

    validity_spent_waiting: "
        redis = { topology = 'independent', nodes = 3 }
        lock = { recipe = 'node-redlock', lease = '1s', retry = '300ms', watchdog = true }
        client = [{ name = 'A', work = '1.4s' }, { name = 'B', start = '50ms', work = '2s' }]"
        => "node-redlock counts the lease from the first try", "从第一次尝试起计算租约";

    shedlock_unlock_after_a_refusal: "
        lock = { recipe = 'shedlock', watchdog = true }
        client = [{ name = 'A', work = '18s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '1s' }]"
        => "ShedLock's unlock threw and sent nothing", "解锁时直接抛出异常";

    lucky_unlock_before_commit: "
        client = [{ name = 'A', steps = ['begin', 'lock', 'read', 'write', 'unlock', 'commit'] }]"
        => "That was luck: A unlocks before its commit", "A 先解锁后提交";

    call_whose_write_is_refused: "
        resource.guard = 'version-cas'
        lock.recipe = 'none'
        client = [{ name = 'w', count = 2, steps = ['read', 'work', 'call pay', 'write'] }]"
        => "called pay though its write did not take effect", "却调用了 pay";

    call_whose_transaction_is_lost: "
        resource.idle_timeout = '1s'
        client = [{ name = 'A', steps = ['lock', 'begin', 'read', 'call pay 2s', 'write', 'commit', 'unlock'] },
                  { name = 'B', start = '5s' }]"
        => "A called pay though its write did not take effect", "却调用了 pay";

    one_client_that_forgets_its_commit: "
        client = [{ name = 'A' }, { name = 'B', steps = ['lock', 'begin', 'read', 'commit', 'begin', 'write', 'unlock'] }]"
        => "B never commits", "B 从未提交事务";

    transaction_with_no_commit: "
        client = [{ name = 'A', steps = ['lock', 'begin', 'read', 'write', 'unlock'] }]"
        => "begins a transaction and never commits", "从未提交";

    failed_read: "
        client = [{ name = 'A' }, { name = 'B', start = '3s' }]
        fault = [{ kind = 'partition', on = 'B', from = 'db', at = '2s' }]"
        => "A read of the record timed out for B", "B 读取记录超时";
}

#[test]
fn the_story_of_work_done_twice_shows_the_lock_changing_hands() {
    let (_, run) = open(RUNS_TWICE);
    let said = all_that_is_said(&run, Lang::En);
    assert_eq!(said[0], "No overlap, yet the work was done twice");
    let story = [
        "A writes the record.",
        "A unlocks. The lock keeps no memory that the work is done.",
        "B is granted the lock.",
        "B does the work again, without looking whether it is done.",
    ];
    assert_eq!(said[2..], story);
}

#[test]
fn a_write_that_is_committed_inside_the_lock_is_not_called_luck() {
    let steps = "'lock', 'begin', 'read', 'write', 'commit', 'unlock', 'begin', 'commit'";
    let (_, run) = open(&format!("client = [{{ name = 'A', steps = [{steps}] }}]"));
    assert_eq!(Lang::En.summary(&run).detail, "1 job finished.");
}
