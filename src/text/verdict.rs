//! The verdict as a sentence, with its cause and the figures beside it.

use super::{Lang, plural};
use crate::analysis::{Activity, Blocked, Happening, Measures, Run, Verdict, Window, WindowKind, Work};
use crate::client::Library;
use crate::plan::Job;
use crate::scenario::LockMode;
use crate::trace::{Ending, ProcessId, ThreadId};

const MOST_WAITS_TOLD: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub verdict: Verdict,
    pub headline: String,
    pub detail: String,
    /// Overlap and harm to data are always among them, separately.
    pub figures: Vec<Figure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    pub value: String,
    pub label: String,
    pub is_harm: bool,
}

fn windows(run: &Run, kind: WindowKind) -> impl Iterator<Item = &Window> {
    run.findings.windows.iter().filter(move |window| window.kind == kind)
}

/// The names of the processes in these windows. Threads are named only if one process has them all.
fn names(run: &Run, kind: WindowKind) -> Vec<String> {
    let mut threads: Vec<ThreadId> = windows(run, kind)
        .flat_map(|window| &window.holds)
        .map(|&hold| run.plan.holds[hold].thread)
        .collect();
    threads.sort_by_cached_key(|thread| thread.index());
    threads.dedup();
    let mut processes: Vec<ProcessId> =
        threads.iter().map(|&thread| run.plan.threads[thread].process).collect();
    processes.dedup();
    match processes.as_slice() {
        [_] if kind == WindowKind::DoubleHold => {
            threads.into_iter().map(|thread| run.plan.thread_name(thread)).collect()
        }
        _ => processes.into_iter().map(|process| run.plan.processes[process].name.clone()).collect(),
    }
}

impl Lang {
    pub fn summary(self, run: &Run) -> Summary {
        let measures = &run.findings.measures;
        let verdict = measures.verdict();
        let first = |kind| {
            // Of many keys, the page shows the one that suffered longest.
            let longest = windows(run, kind).min_by_key(|window| (window.from - window.to, window.key))?;
            windows(run, kind)
                .find(|window| window.key == longest.key)
                .map(|window| self.reason(run.window_reason(window), &run.plan))
        };
        let cause = match verdict {
            Verdict::DoubleHold => first(WindowKind::DoubleHold),
            Verdict::BadWrite => run
                .findings
                .bad_writes
                .first()
                .map(|write| self.reason(run.bad_write_reason(write), &run.plan)),
            Verdict::RanTwice => run
                .findings
                .duplicate_calls
                .first()
                .map(|it| self.reason(run.duplicate_reason(it), &run.plan)),
            Verdict::Deadlock => Some(self.why_deadlocked(run)),
            Verdict::Stuck if run.is_only_overslept() => self.never_woken(run),
            Verdict::Stuck => windows(run, WindowKind::Orphan)
                .max_by_key(|window| window.to)
                .map(|window| self.reason(run.window_reason(window), &run.plan)),
            Verdict::LockLost => first(WindowKind::Stale),
            Verdict::NobodyGotIn => {
                Some(self.of(phrase!("No lock call succeeded.", "没有一次加锁成功。")).into())
            }
            Verdict::NoWorkDone if let Work::CallLost(service) = measures.work => {
                let service = run.plan.service_name(service);
                Some(say!(
                    self,
                    "A job wrote the record and ended before it called {service}, so any other job will skip that call.",
                    "任务写入记录之后、调用 {service} 之前就结束了，其他任务都会跳过这次调用。"
                ))
            }
            Verdict::NoWorkDone => Some(self.why_no_work_was_done(run).into()),
            Verdict::Starved => {
                Some(self.sentences(self.still_waiting(run).into_iter().chain(self.readers_go_first(run))))
            }
            Verdict::Unfinished if measures.unfinished == 0 => self.still_waiting(run),
            Verdict::CutShort | Verdict::Unfinished => None,
            Verdict::Safe => first(WindowKind::Orphan).or_else(|| Some(self.safe_detail(run))),
        };
        let detail = self.sentences(
            cause
                .into_iter()
                .chain(self.near_misses(run))
                .chain(self.failed_reads(run))
                .chain(self.objections(&run.plan))
                .chain(self.caveat(measures)),
        );
        Summary {
            verdict,
            headline: self.headline(run).replace("个 ", "个"),
            detail,
            figures: self.figures(run),
        }
    }

    fn headline(self, run: &Run) -> String {
        let measures = &run.findings.measures;
        match measures.verdict() {
            Verdict::DoubleHold if let [(_, permits @ 2..)] = run.plan.semaphores[..] => {
                let (most, length) = (measures.max_holders, self.length(measures.double_hold));
                say!(
                    self,
                    "Up to {most} jobs were in on {permits} permits, for {length}",
                    "许可只有 {permits} 个，却有 {most} 个任务同时进入，持续 {length}"
                )
            }
            Verdict::DoubleHold => {
                let holders = names(run, WindowKind::DoubleHold);
                let (who, length) = (self.list(&holders), self.length(measures.double_hold));
                match (holders.len(), measures.keys_held_twice) {
                    (2, 1) => {
                        say!(self, "{who} both held the lock for {length}", "{who} 同时持有锁 {length}")
                    }
                    (_, 1) => {
                        say!(self, "{who} overlapped in the lock for {length}", "{who} 重叠持有锁共 {length}")
                    }
                    (_, keys) => {
                        let lengths = windows(run, WindowKind::DoubleHold).map(|it| it.to - it.from);
                        let (all, longest) = (run.plan.lock_keys, self.length(lengths.max().unwrap_or(0)));
                        say!(
                            self,
                            "Two jobs held the lock on {keys} of {all} keys, for up to {longest}",
                            "{all} 个键中有 {keys} 个出现双持有，最长 {longest}"
                        )
                    }
                }
            }
            Verdict::RanTwice | Verdict::BadWrite
                if let Some(damage) = self.repeated_call(run).or_else(|| self.overdone_in(run)) =>
            {
                say!(self, "No overlap, yet {damage}", "没有双持有，但出事了：{damage}")
            }
            Verdict::Deadlock if let cycle @ [_, _, ..] = &measures.deadlock[..] => {
                let who =
                    self.list(&cycle.iter().map(|it| run.plan.holder_name(it.waiter)).collect::<Vec<_>>());
                say!(self, "Deadlock: {who} wait for each other for ever", "死锁：{who} 永远互相等待")
            }
            Verdict::NoWorkDone if matches!(measures.work, Work::CallLost(_)) => self
                .of(phrase!("Marked as done, but the call was never made", "已标记为完成，调用却从未发出"))
                .into(),
            Verdict::BadWrite if run.plan.data.is_once() => match measures.bad_writes {
                1 => self
                    .of(phrase!("No overlap, yet the work was done twice", "没有双持有，任务却执行了两次"))
                    .into(),
                count => say!(
                    self,
                    "No overlap, yet the work was repeated {count} times",
                    "没有双持有，任务却重复执行了 {count} 次"
                ),
            },
            Verdict::BadWrite => {
                let (count, s) = (measures.bad_writes, plural(measures.bad_writes));
                say!(
                    self,
                    "No overlap, yet {count} bad write{s} got through",
                    "没有双持有，却有 {count} 次错误写入"
                )
            }
            Verdict::Stuck if run.is_only_overslept() => {
                say!(self, "A waiter is never woken", "有等待者永远不会被唤醒")
            }
            Verdict::Stuck if measures.orphan > 0 && !run.plan.semaphores.is_empty() => {
                say!(self, "A permit is gone for good", "有许可永远收不回来了")
            }
            Verdict::LockLost => {
                let (who, length) = (self.list(&names(run, WindowKind::Stale)), self.length(measures.stale));
                if measures.max_holders > 1 && !run.plan.libraries.iter().any(Library::shares) {
                    say!(
                        self,
                        "{who} went on for {length} without the lock, and two jobs held it for an instant",
                        "{who} 丢锁后又继续了 {length}，且有一瞬间出现双持有"
                    )
                } else {
                    say!(
                        self,
                        "{who} went on for {length} without the lock; nobody else came in",
                        "{who} 丢锁后又继续了 {length}，只是恰好没人进来"
                    )
                }
            }
            Verdict::Safe if measures.orphan > 0 => {
                let length = self.length(measures.orphan);
                say!(
                    self,
                    "Safe, but the lock was blocked for {length} with nobody using it",
                    "安全，但锁无人使用，白白阻塞了 {length}"
                )
            }
            verdict => self.verdict(verdict).into(),
        }
    }

    /// The verdict with no figures.
    pub fn verdict(self, verdict: Verdict) -> &'static str {
        self.of(match verdict {
            Verdict::DoubleHold => phrase!("Two jobs hold the lock at once", "出现双持有"),
            Verdict::BadWrite => phrase!("No overlap, but a bad write", "没有双持有，但有错误写入"),
            Verdict::RanTwice => phrase!("No overlap, but a call is repeated", "没有双持有，但有重复调用"),
            Verdict::Deadlock => phrase!("Deadlock: a job waits for ever", "死锁：任务永远等不到锁"),
            Verdict::Stuck => phrase!("The lock is stuck for ever", "锁永远不会释放"),
            Verdict::LockLost => phrase!("The lock is lost, but nobody takes it", "锁丢了，但没有人拿到"),
            Verdict::CutShort => {
                phrase!("The run was cut short, so there is no verdict", "运行被提前截断，无法下结论")
            }
            Verdict::NobodyGotIn => phrase!("Nobody got the lock", "没有人拿到锁"),
            Verdict::Starved => phrase!("Starved: a job never gets its turn", "饥饿：有任务一直轮不到"),
            Verdict::NoWorkDone => phrase!("No job got its work done", "没有一个任务把工作做完"),
            Verdict::Unfinished => phrase!("The run ended before its jobs did", "运行结束时仍有任务未完成"),
            Verdict::Safe => phrase!("Safe: no overlap and no bad write", "安全：没有双持有，也没有错误写入"),
        })
    }

    fn still_waiting(self, run: &Run) -> Option<String> {
        let call = run.findings.measures.kept_waiting?;
        let (who, length) = (run.plan.holder_name(call.hold), self.length(call.waited));
        Some(say!(
            self,
            "{who} has waited {length} for the lock, and still waits.",
            "{who} 已经等锁 {length}，仍未拿到。"
        ))
    }

    fn readers_go_first(self, run: &Run) -> Option<String> {
        let has_readers = run.plan.libraries.iter().any(|library| library.mode == LockMode::Read);
        (has_readers && run.findings.measures.max_holders > 1).then(|| {
            say!(
                self,
                "A new reader gets in although a writer waits, so readers that overlap never leave the lock free.",
                "即使有写者在等，新来的读者也能进入；读者前后重叠，锁就一直空不出来。"
            )
        })
    }

    fn never_woken(self, run: &Run) -> Option<String> {
        let who = run.plan.holder_name(run.findings.measures.never_woken?);
        Some(say!(
            self,
            "{who} sleeps until a release is announced, and none is left to come.",
            "{who} 要等到释放通知才会醒来，而不会再有通知了。"
        ))
    }

    fn why_deadlocked(self, run: &Run) -> String {
        let cycle = &run.findings.measures.deadlock;
        let [Blocked { waiter: hold, .. }] = cycle[..] else {
            let waits = cycle
                .iter()
                .take(MOST_WAITS_TOLD)
                .map(|&it| self.happening(Happening::Blocked(it), &run.plan));
            let no_way_out = phrase!("None of these locks will expire.", "这些锁都不会过期。");
            return self.sentences(waits.chain([self.of(no_way_out).into()]));
        };
        let who = run.plan.holder_name(hold);
        if run.plan.libraries_used_by(run.plan.holds[hold].process).any(|it| it.mode == LockMode::Upgrade) {
            return say!(
                self,
                "{who} asks for the write lock, which waits for every reader to leave, and {who} is one of them.",
                "{who} 申请写锁，而写锁要等所有读者离开，{who} 自己就是其中之一。"
            );
        }
        let last = run.findings.history.holds[hold].stretches.last();
        if last.is_some_and(|stretch| stretch.activity == Activity::Waiting) {
            say!(
                self,
                "{who} took the key but never got the reply, and now waits for it. The key never expires.",
                "{who} 已经写入了锁，却没有收到回复，于是一直在等自己的锁，而这个键永远不会过期。"
            )
        } else if run.plan.servers.goes_by_seats {
            say!(
                self,
                "{who} asks for the write lock while it reads. Its own read lock keeps it out, and the watchdog renews that for ever.",
                "{who} 持有读锁时申请写锁，被自己的读锁挡住，而看门狗会一直为读锁续期。"
            )
        } else {
            say!(
                self,
                "{who} asks again for the lock that it holds. This lock does not re-enter, and never expires.",
                "{who} 持有锁时再次加锁，而这把锁不可重入，键也永远不会过期。"
            )
        }
    }

    fn why_no_work_was_done(self, run: &Run) -> &'static str {
        self.of(match &run.findings.measures {
            Measures { jobs_finished: 0, .. } => {
                phrase!("No job reached the end of its steps.", "没有一个任务执行完全部步骤。")
            }
            _ if run.plan.jobs.iter().any(Job::never_commits) => phrase!(
                "A job begins a transaction and never commits, so its write is rolled back.",
                "任务开启了事务却从未提交，写入被回滚了。"
            ),
            Measures { rejected_writes: 0, .. } => phrase!(
                "Each job that reached its end had a write that the database never got.",
                "执行到最后的任务都有写入没能送达数据库。"
            ),
            _ => phrase!(
                "Each job that reached its end had a write refused or lost.",
                "执行到最后的任务都有写入被拒绝或丢失。"
            ),
        })
    }

    fn safe_detail(self, run: &Run) -> String {
        let firsts = run.plan.threads.iter().map(|thread| &run.findings.history.holds[thread.holds.first]);
        let stretches = firsts.flat_map(|hold| &hold.stretches);
        let turned_away = stretches.filter(|stretch| stretch.ending == Some(Ending::LockFailed)).count();
        let (done, s) = (run.findings.measures.jobs_finished, plural(run.findings.measures.jobs_finished));
        match turned_away {
            0 => say!(self, "{done} job{s} finished.", "{done} 个任务顺利完成。"),
            _ => say!(
                self,
                "{done} job{s} finished, and {turned_away} did not get the lock.",
                "{done} 个任务完成，{turned_away} 个没有拿到锁。"
            ),
        }
    }

    /// What makes the run less than the whole story.
    fn caveat(self, measures: &Measures) -> Option<String> {
        let end = self.length(measures.end);
        if let Some(limit) = measures.cut_short {
            let limit = self.limit(limit);
            Some(say!(self, "It stopped at {end}, {limit}.", "运行在 {end}处停止，{limit}。"))
        } else if let count @ 1.. = measures.unfinished {
            let s = plural(count.into());
            Some(say!(
                self,
                "At {end} the run ended with {count} job{s} unfinished.",
                "运行在 {end}处结束，还有 {count} 个任务未完成。"
            ))
        } else if let count @ 1.. = measures.late_writes {
            let s = plural(count.into());
            Some(say!(
                self,
                "At {end} the run ended with {count} late write{s} still on the way to the database.",
                "运行在 {end}处结束，还有 {count} 次迟到的写入正在发往数据库。"
            ))
        } else if measures.work == Work::CutOff {
            Some(say!(
                self,
                "At {end} the run ended before any job had finished.",
                "运行在 {end}处结束，此时还没有任务完成。"
            ))
        } else {
            None
        }
    }

    fn figures(self, run: &Run) -> Vec<Figure> {
        let measures = &run.findings.measures;
        let time =
            |length, label: &str| Figure { value: self.length(length), label: label.into(), is_harm: false };
        let mut figures = vec![match measures.double_hold {
            0 => time(0, self.of(phrase!("overlap", "双持有"))),
            _ => time(measures.both_running, self.of(phrase!("both running", "同时运行"))),
        }];
        match names(run, WindowKind::Stale).as_slice() {
            [] if measures.orphan > 0 => {
                figures.push(time(measures.orphan, self.of(phrase!("orphaned key", "锁无人释放"))))
            }
            [] => {}
            [who] if who.chars().count() <= 12 => {
                figures.push(time(measures.stale, &say!(self, "{who} without its lock", "{who} 无锁执行")))
            }
            _ => figures.push(time(measures.stale, self.of(phrase!("held without a lock", "无锁执行")))),
        }
        let s = plural(measures.bad_writes);
        let label = say!(self, "bad write{s}", "错误写入");
        figures.push(Figure {
            value: measures.bad_writes.to_string(),
            label,
            is_harm: measures.bad_writes > 0,
        });
        if let count @ 1.. = measures.duplicate_calls {
            let s = plural(count);
            let label = say!(self, "repeated call{s}", "重复调用");
            figures.push(Figure { value: count.to_string(), label, is_harm: true });
        }
        figures
    }
}
