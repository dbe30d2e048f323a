//! Causal chains, in words.

use super::{Lang, terms};
use crate::analysis::{Link, Run};
use crate::explore::{Blame, Harm};
use crate::plan::Plan;
use crate::scenario::*;
use crate::trace::FaultId;

impl Lang {
    pub fn harm(self, harm: &Harm, run: &Run) -> String {
        match harm {
            Harm::Window(window) => {
                format!("{} · {}", self.of(terms::window(window.kind)), self.length(window.to - window.from))
            }
            Harm::BadWrite(write) => {
                let who = run.plan.thread_name(write.thread);
                say!(self, "Bad write by {who}", "{who} 的错误写入")
            }
        }
    }

    pub fn link(self, link: Link, plan: &Plan) -> String {
        let name = |thread| plan.thread_name(thread);
        let who = match link {
            Link::Extended { hold, .. }
            | Link::RenewalFailed { hold, .. }
            | Link::Expired(hold)
            | Link::CameIn(hold)
            | Link::Resumed(hold) => plan.holder_name(hold),
            Link::Overwrote { thread, .. } | Link::Read(thread) | Link::Wrote(thread) => name(thread),
            Link::Fault(incident) => self.list(
                &incident
                    .on
                    .as_ref()
                    .map_or(&plan.faults[incident.fault].on[..], std::slice::from_ref)
                    .iter()
                    .map(|&on| plan.party_name(on))
                    .collect::<Vec<_>>(),
            ),
            Link::Because(_) | Link::Cleared => String::new(),
        };
        let store = self.store(plan);
        match link {
            Link::Extended { renewed, until, .. } => {
                match (renewed, self.instant(until, plan.clock, 100 * MS)) {
                    (true, until) => say!(
                        self,
                        "{who}'s watchdog renews for the last time. The key now lives until {until}.",
                        "{who} 的看门狗最后一次续期，锁将在 {until} 到期。"
                    ),
                    (false, until) => say!(
                        self,
                        "{who} takes the lock. The key lives until {until}.",
                        "{who} 拿到锁，锁将在 {until} 到期。"
                    ),
                }
            }
            Link::Fault(incident) => match incident.kind {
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
            Link::RenewalFailed { for_good: true, .. } => say!(
                self,
                "A renewal fails, and {who}'s watchdog stops for good.",
                "续期失败，{who} 的看门狗从此不再续期。"
            ),
            Link::RenewalFailed { .. } => say!(self, "{who}'s renewal fails.", "{who} 续期失败。"),
            Link::Expired(_) => say!(
                self,
                "{store} expires the key. Nobody tells {who}.",
                "{store} 让锁过期了，但没有人通知 {who}。"
            ),
            Link::Because(reason) => self.reason(reason, plan),
            Link::CameIn(_) => say!(self, "{who} is granted the lock.", "{who} 拿到了锁。"),
            Link::Resumed(_) => say!(
                self,
                "{who} wakes and carries on, still believing that it holds.",
                "{who} 恢复运行，仍以为自己持有锁。"
            ),
            Link::Read(_) => say!(self, "{who} reads the record.", "{who} 读取记录。"),
            Link::Wrote(_) => say!(self, "{who} writes the record.", "{who} 写入记录。"),
            Link::Overwrote { over, .. } => {
                let over = name(over);
                say!(
                    self,
                    "{who} writes from its outdated read, on top of {over}'s write.",
                    "{who} 基于过时的读取写入，叠在了 {over} 的写入之上。"
                )
            }
            Link::Cleared => self.of(phrase!("The key is gone at last.", "锁终于消失了。")).into(),
        }
    }

    /// What rerunning without each fault showed.
    pub fn blame(self, blame: &Blame, run: &Run) -> String {
        let names = |faults: &[FaultId]| {
            let name = |&fault: &FaultId| {
                let incident =
                    run.findings.history.incidents.iter().find(|incident| incident.fault == fault)?;
                Some(format!(
                    "{} ({})",
                    self.fault_name(incident.kind, incident.on),
                    self.instant(incident.from, run.plan.clock, 100 * MS)
                ))
            };
            (!faults.is_empty()).then(|| self.list(&faults.iter().filter_map(name).collect::<Vec<_>>()))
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
        self.sentences([needed, either, none, idle].into_iter().flatten())
    }
}
