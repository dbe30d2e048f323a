//! Why a fault, a change or a setting does not do what one might expect, in one sentence.

use super::{Lang, terms};
use crate::analysis::NoEffect;
use crate::client::{Library, Objection};
use crate::plan::Plan;
use crate::scenario::Recipe;

impl Lang {
    /// What the real system refuses or changes in these settings, and why.
    pub fn objection(self, library: &Library) -> Option<String> {
        let name = self.of(terms::recipe(library.recipe));
        let lease = self.setting(library.lease.unwrap_or_default());
        Some(match library.objection? {
            Objection::LeaseTooShortToRenew { least } => {
                let least = self.setting(least);
                say!(
                    self,
                    "{name} renews only a lease of {least} or more, so with {lease} and a watchdog every lock call throws.",
                    "{name} 只能为不少于 {least}的租约续期，租约为 {lease}又开着看门狗，每次加锁都会抛出异常。"
                )
            }
            Objection::HeldPastLease => say!(
                self,
                "{name} refuses a least hold above the lease of {lease}, so every lock call throws.",
                "{name} 不允许最短持锁时间超过 {lease}的租约，每次加锁都会抛出异常。"
            ),
            Objection::TimesOutOfOrder => say!(
                self,
                "client-go needs a lease above the renew deadline, and that above 1.2 retry periods, so every lock call fails.",
                "client-go 要求租约大于续期时限，续期时限大于重试间隔的 1.2 倍，否则每次加锁都会失败。"
            ),
            Objection::NoSuchSetting(key) => {
                say!(
                    self,
                    "{name} has no setting \"{key}\", so it is ignored.",
                    "{name} 没有 \"{key}\" 这项设置，已忽略。"
                )
            }
            Objection::SessionChanged { asked } if library.recipe == Recipe::K8sLease => {
                let asked = self.setting(asked);
                say!(
                    self,
                    "A Lease has whole seconds, so the {asked} asked for becomes {lease}.",
                    "Lease 以整秒计，申请的 {asked}实际是 {lease}。"
                )
            }
            Objection::SessionChanged { asked } if library.recipe == Recipe::Etcd => {
                let asked = self.setting(asked);
                say!(
                    self,
                    "{name} grants leases in whole seconds, and for at least 1.5 election timeouts, so the {asked} asked for becomes {lease}.",
                    "{name} 的租约以整秒计，且至少是选举超时的 1.5 倍，申请的 {asked}实际是 {lease}。"
                )
            }
            Objection::SessionChanged { asked } => {
                let asked = self.setting(asked);
                say!(
                    self,
                    "{name} grants sessions of 4 s to 40 s by default, so the {asked} asked for becomes {lease}.",
                    "{name} 默认只允许 4 秒到 40 秒的会话，申请的 {asked}实际是 {lease}。"
                )
            }
            Objection::NoSuchVersion { asked } => {
                let used = self.library(library);
                say!(
                    self,
                    "{name} has no version {asked}, so it runs as {used}.",
                    "{name} 没有 {asked} 版，这里按 {used} 运行。"
                )
            }
            Objection::NoZeroWait { since } => say!(
                self,
                "Before version {since}, {name} takes a wait of 0 to be over at the first node, so every lock call fails.",
                "{name} 在 {since} 版之前会把为 0 的等待时间当作已经超时，每次加锁都会失败。"
            ),
            Objection::NoWatchdog { since } => say!(
                self,
                "{name} cannot renew a lock before version {since}, so no watchdog runs.",
                "{name} 在 {since} 版之前不支持续期，看门狗不会运行。"
            ),
        })
    }

    /// Those of every client, each once.
    pub fn objections(self, plan: &Plan) -> Vec<String> {
        let mut sentences = Vec::new();
        for sentence in plan.locking_libraries().filter_map(|library| self.objection(library)) {
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        sentences
    }

    pub fn no_effect(self, why: NoEffect) -> String {
        let fixed = |phrase| self.of(phrase).to_string();
        match why {
            NoEffect::NeverReached(anchor) => {
                let anchor = anchor.word();
                say!(
                    self,
                    "It never began: the client never completed \"{anchor}\".",
                    "没有发生：客户端从未完成 \"{anchor}\"。"
                )
            }
            NoEffect::AfterTheEnd => fixed(phrase!(
                "It never began: the run ends before then.",
                "没有发生：运行在此之前已经结束。"
            )),
            NoEffect::AlreadyFailingOver => fixed(phrase!(
                "It never began: another failover was under way.",
                "没有发生：另一次主从切换尚未完成。"
            )),
            NoEffect::NobodyHeld => fixed(phrase!(
                "No effect: no lock was held or wanted there at that time.",
                "没有影响：当时那里没有人持有或等待锁。",
            )),
            NoEffect::LeaseOutlasted { spare } => {
                let spare = self.length(spare);
                say!(
                    self,
                    "The lock survived: it ended with {spare} still left on the lease.",
                    "锁没有丢：结束时租约还剩 {spare}。"
                )
            }
            NoEffect::NoTtl => {
                fixed(phrase!("The lock survived: nothing makes it expire.", "锁没有丢：它没有过期时间。"))
            }
            NoEffect::Replicated => fixed(phrase!(
                "The lock survived: the new primary had the key, and the lease outlasted the outage.",
                "锁没有丢：新主节点上已有这把锁，租约也撑过了切换。",
            )),
            NoEffect::NeverGranted => fixed(phrase!(
                "No harm: the primary died before it confirmed the lock, so nobody believed they held it.",
                "没有危害：主节点在确认加锁之前就宕机了，没有人误以为自己持有锁。",
            )),
            NoEffect::LockSurvived => fixed(phrase!(
                "The lock survived: it stayed with its holder throughout.",
                "锁没有丢：它始终属于原持有者。",
            )),
            NoEffect::DecidesLaterDraws => fixed(phrase!(
                "It does no harm itself, but deleting it redraws the ranges of later faults of its kind.",
                "它本身没有危害，但删除它会让后面同类故障的随机范围重新取值。",
            )),
            NoEffect::NoLaterLockCall => fixed(phrase!(
                "No effect: no lock call starts at or after this time.",
                "没有影响：此后没有新的加锁调用。",
            )),
            NoEffect::SameSettings => fixed(phrase!(
                "No effect: these settings are already in force.",
                "没有影响：这些设置本来就已生效。"
            )),
        }
    }
}
