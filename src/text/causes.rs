//! Causal chains, in words.

use super::{Lang, terms, timeline};
use crate::analysis::{Blocked, CallOutcome, Happening, Run, ThreadHistory};
use crate::client::Backend;
use crate::explore::{Blame, Harm};
use crate::plan::Plan;
use crate::scenario::{FaultKind, MS};
use crate::trace::{FaultId, HoldId, JobEvent};

impl Lang {
    pub fn harm(self, harm: &Harm, run: &Run) -> String {
        match harm {
            Harm::Window(window) => {
                format!("{} · {}", self.of(terms::window(window.kind)), self.length(window.to - window.from))
            }
            Harm::BadWrite(bad) => {
                let who = run.plan.thread_name(bad.write.thread);
                say!(self, "Bad write by {who}", "{who} 的错误写入")
            }
            Harm::DuplicateCall(_) => self.repeated_call(run).unwrap_or_default(),
            Harm::Deadlock(_) => self.of(timeline::DEADLOCK).into(),
        }
    }

    pub fn happening(self, happening: Happening, plan: &Plan) -> String {
        self.about_key(self.bare_happening(happening, plan), happening.hold(), plan)
    }

    /// Where jobs name their keys, a sentence about "the lock" says which.
    pub(super) fn about_key(self, sentence: String, hold: Option<HoldId>, plan: &Plan) -> String {
        match hold.filter(|_| plan.names_keys()).map(|hold| plan.names.key_text(plan.holds[hold].key)) {
            Some(key) => say!(self, "{key}: {sentence}", "{key}：{sentence}"),
            None => sentence,
        }
    }

    pub(super) fn bare_happening(self, happening: Happening, plan: &Plan) -> String {
        let name = |thread| plan.thread_name(thread);
        let who = match happening {
            Happening::Extended { hold, .. }
            | Happening::RenewalFailed { hold, .. }
            | Happening::Expired(hold)
            | Happening::CameIn(hold)
            | Happening::Resumed(hold)
            | Happening::Blocked(Blocked { waiter: hold, .. })
            | Happening::Unlocked(hold) => plan.holder_name(hold),
            Happening::Overwrote { thread, .. }
            | Happening::Read(thread)
            | Happening::ReadFailed(thread)
            | Happening::Wrote(thread)
            | Happening::Committed(thread)
            | Happening::RolledBack(thread)
            | Happening::ToldToStop(thread)
            | Happening::WaitsForRow { thread, .. }
            | Happening::Called { thread, .. }
            | Happening::Repeated(thread) => name(thread),
            Happening::FaultBegan(incident) => {
                let targets =
                    incident.on.as_ref().map_or(&plan.faults[incident.fault].on[..], std::slice::from_ref);
                self.list(&targets.iter().map(|&on| plan.party_name(on)).collect::<Vec<_>>())
            }
            Happening::Because(_) | Happening::Cleared => String::new(),
        };
        let (store, keeper, claim) = (self.store(plan), self.keeper(plan), self.claim(plan));
        match happening {
            Happening::Extended { renewed, until, .. } => {
                match (renewed, self.instant(until, plan.clock, 100 * MS)) {
                    (true, until) => say!(
                        self,
                        "{who}'s {keeper} renews for the last time. The {claim} now lives until {until}.",
                        "{who} 的{keeper}最后一次续期，{claim}将在 {until} 到期。"
                    ),
                    (false, until) => say!(
                        self,
                        "{who} takes the lock. The {claim} lives until {until}.",
                        "{who} 拿到锁，{claim}将在 {until} 到期。"
                    ),
                }
            }
            Happening::FaultBegan(incident) => match incident.kind {
                FaultKind::Pause if incident.on.is_some_and(|on| on.as_process().is_some()) => {
                    let length = self.length(incident.to - incident.from);
                    say!(
                        self,
                        "{who} freezes for {length}, with all its timers.",
                        "{who} 停顿 {length}，所有定时器也随之停止。"
                    )
                }
                FaultKind::Failover => say!(self, "The primary, {who}, dies.", "主节点 {who} 宕机。"),
                _ => {
                    let what = self.incident(&incident, plan);
                    say!(self, "{who}: {what}.", "{who}：{what}。")
                }
            },
            Happening::RenewalFailed { for_good: true, .. } => say!(
                self,
                "A renewal fails, and {who}'s {keeper} stops for good.",
                "续期失败，{who} 的{keeper}从此不再续期。"
            ),
            Happening::RenewalFailed { .. } => say!(self, "{who}'s renewal fails.", "{who} 续期失败。"),
            Happening::Expired(_) if plan.servers.backend == Backend::Kubernetes => say!(
                self,
                "{who} has not renewed its Lease for a whole duration. A rival that has watched that long may take it.",
                "{who} 已有一整个租期没有续期，观察了这么久的对手可以接管 Lease。"
            ),
            Happening::Expired(_) if !plan.servers.is_redis() => say!(
                self,
                "{store} ends the session, and the lock with it. Nobody tells {who}.",
                "{store} 结束了会话，锁也随之释放，但没有人通知 {who}。"
            ),
            Happening::Expired(_) => say!(
                self,
                "{store} expires the key. Nobody tells {who}.",
                "{store} 让锁过期了，但没有人通知 {who}。"
            ),
            Happening::Because(reason) => self.reason(reason, plan),
            Happening::CameIn(_) => say!(self, "{who} is granted the lock.", "{who} 拿到了锁。"),
            Happening::Resumed(_) => say!(
                self,
                "{who} wakes and carries on, still believing that it holds.",
                "{who} 恢复运行，仍以为自己持有锁。"
            ),
            Happening::Read(_) => say!(self, "{who} reads the record.", "{who} 读取记录。"),
            Happening::ReadFailed(_) => say!(
                self,
                "{who}'s read times out, so it skips its work.",
                "{who} 读取超时，跳过了后面的工作。"
            ),
            Happening::Unlocked(_) => say!(
                self,
                "{who} unlocks. The lock keeps no memory that the work is done.",
                "{who} 解锁。锁不会记得任务已经完成。"
            ),
            Happening::Repeated(_) => say!(
                self,
                "{who} does the work again, without looking whether it is done.",
                "{who} 没有检查任务是否已完成，又执行了一遍。"
            ),
            Happening::Wrote(_) => say!(self, "{who} writes the record.", "{who} 写入记录。"),
            Happening::Overwrote { over, .. } => {
                let over = name(over);
                say!(
                    self,
                    "{who} writes from its outdated read, on top of {over}'s write.",
                    "{who} 基于过时的读取写入，叠在了 {over} 的写入之上。"
                )
            }
            Happening::Committed(_) => {
                say!(
                    self,
                    "{who} commits. Only now can others see its write.",
                    "{who} 提交事务，别人这时才能看到它的写入。"
                )
            }
            Happening::RolledBack(_) => {
                say!(self, "{who}'s transaction is rolled back.", "{who} 的事务被回滚。")
            }
            Happening::ToldToStop(_) => say!(
                self,
                "{who} learns that its lock is gone, but does not stop at once.",
                "{who} 得知锁已丢失，但没能立即停下。"
            ),
            Happening::WaitsForRow { behind, .. } => {
                let other = name(behind);
                say!(
                    self,
                    "{who} waits for the row that {other} has locked.",
                    "{who} 等待 {other} 持有的行锁。"
                )
            }
            Happening::Called { service, outcome, .. } => match (plan.service_name(service), outcome) {
                (service, CallOutcome::TookEffect) => {
                    say!(self, "{who} calls {service}.", "{who} 调用 {service}。")
                }
                (service, CallOutcome::Repeated) => say!(
                    self,
                    "{who} calls {service} again. Nothing can take that back.",
                    "{who} 再次调用 {service}，这无法撤回。"
                ),
                (service, CallOutcome::Dropped) => {
                    say!(
                        self,
                        "{who} calls {service}, which drops the repeat.",
                        "{who} 调用 {service}，对方识别出重复并忽略。"
                    )
                }
            },
            Happening::Blocked(Blocked { waiter, holder, .. }) if waiter == holder => {
                say!(self, "{who} waits for its own {claim}.", "{who} 在等它自己的{claim}。")
            }
            Happening::Blocked(Blocked { holder, .. }) => {
                let (key, other) = (plan.names.key_text(plan.holds[holder].key), plan.holder_name(holder));
                say!(
                    self,
                    "{who} waits for {key}, which {other} holds.",
                    "{who} 在等 {key}，而它由 {other} 持有。"
                )
            }
            Happening::Cleared => say!(self, "The lock is free at last.", "锁终于空出来了。"),
        }
    }

    /// Who did no work, because the database did not answer a read.
    pub(super) fn failed_reads(self, run: &Run) -> Option<String> {
        let has_failed =
            |history: &ThreadHistory| history.events.iter().any(|&(_, event)| event == JobEvent::ReadFailed);
        let threads =
            run.findings.history.threads.iter_enumerated().filter(|(_, history)| has_failed(history));
        let names: Vec<String> = threads.map(|(thread, _)| run.plan.thread_name(thread)).collect();
        let who = (!names.is_empty()).then(|| self.list(&names))?;
        Some(say!(
            self,
            "A read of the record timed out for {who}, and such a job skips its work.",
            "{who} 读取记录超时，这样的任务会跳过后面的工作。"
        ))
    }

    /// What rerunning without each fault showed.
    pub fn blame(self, blame: &Blame, run: &Run) -> String {
        let names = |faults: &[FaultId]| {
            let names: Vec<String> = faults.iter().map(|&fault| self.fault_in_run(fault, run)).collect();
            (!names.is_empty()).then(|| self.list(&names))
        };
        let needed = names(&blame.needed).map(|names| {
            say!(self, "It does not happen without: {names}.", "少了以下故障就不会发生：{names}。")
        });
        let either = names(&blame.alternatives).map(|names| {
            say!(self, "Any one of these is enough: {names}.", "以下任意一个故障都足以造成：{names}。")
        });
        let none = (needed.is_none() && either.is_none()).then(|| {
            self.of(phrase!("No single fault is needed for this.", "这不依赖任何单个故障。")).into()
        });
        let idle = names(&blame.bystanders)
            .map(|names| say!(self, "Made no difference: {names}.", "与此无关：{names}。"));
        let redrawers: Vec<FaultId> =
            blame.needed.iter().copied().filter(|&fault| run.plan.redraws_without(fault)).collect();
        let redraws = names(&redrawers).map(|names| {
            say!(
                self,
                "Deleting {names} also redraws the ranges of later faults of that kind.",
                "删除 {names}还会让后面同类故障的随机范围重新取值。"
            )
        });
        self.sentences([needed, redraws, either, none, idle].into_iter().flatten())
    }

    /// A fault's name, and when it began.
    fn fault_in_run(self, fault: FaultId, run: &Run) -> String {
        let planned = &run.plan.faults[fault];
        let incident = run.findings.history.incidents_of(fault).next();
        let name = self.fault_name(planned.kind, planned.on.first().copied());
        let when = match incident {
            Some(incident) => self.instant(incident.from, run.plan.clock, 100 * MS),
            None => self.of(phrase!("never began", "未发生")).into(),
        };
        format!("{name} ({when})")
    }
}
