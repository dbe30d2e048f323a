//! Why something went wrong, or why nothing did, in one sentence.

use super::Lang;
use crate::analysis::{NoEffect, Reason, Why};
use crate::plan::Plan;
use crate::scenario::FaultKind;
use crate::trace::Party;

impl Lang {
    pub fn reason(self, reason: Reason, plan: &Plan) -> String {
        let who = reason.hold.map(|hold| plan.holder_name(hold)).unwrap_or_default();
        let name = |node| plan.party_name(Party::Node(node));
        match reason.why {
            Why::Halted { incident, lease_left } => {
                let (length, left) = (self.length(incident.to - incident.from), self.length(lease_left));
                match incident.kind {
                    FaultKind::Stall => say!(
                        self,
                        "{who}'s watchdog was blocked for {length} with {left} left on the lease.",
                        "{who} 的看门狗被阻塞了 {length}，而租约只剩 {left}。"
                    ),
                    FaultKind::Throttle => say!(
                        self,
                        "{who} was throttled for {length} with {left} left on its lease.",
                        "{who} 被限流了 {length}，而租约只剩 {left}。"
                    ),
                    _ => say!(
                        self,
                        "{who} was frozen for {length} with {left} left on its lease.",
                        "{who} 停顿了 {length}，而租约只剩 {left}。"
                    ),
                }
            }
            Why::NotRenewed { lease } => {
                let lease = self.setting(lease);
                say!(
                    self,
                    "{who}'s job outlasted its {lease} lease, and no watchdog renewed it.",
                    "{who} 的任务超过了 {lease}的租约，又没有看门狗续期。"
                )
            }
            Why::RenewalTooLate => say!(
                self,
                "{who}'s lease ran out before its renewal was due.",
                "{who} 的租约在下一次续期之前就到期了。"
            ),
            Why::WatchdogGaveUp => say!(
                self,
                "One renewal failed, and {who}'s watchdog stopped for good.",
                "一次续期失败后，{who} 的看门狗就再也没有续期。"
            ),
            Why::RenewalsFailed => say!(
                self,
                "{who}'s renewals did not get through before the lease ran out.",
                "直到租约到期，{who} 的续期都没有成功。"
            ),
            Why::OutageOutlastedLease => say!(
                self,
                "Redis was out until {who}'s lease had ended, so no renewal could land.",
                "直到 {who} 的租约到期，Redis 都不可用，续期无法完成。"
            ),
            Why::ClockJumped { node } => {
                let node = name(node);
                say!(
                    self,
                    "The clock of {node} jumped forward and ended {who}'s lease early.",
                    "{node} 的时钟向前跳变，{who} 的租约提前到期。"
                )
            }
            Why::DeletedBy(other) if Some(other) == reason.hold => say!(
                self,
                "An earlier unlock by {who} arrived late and deleted its new key.",
                "{who} 之前的解锁请求迟到，删掉了它新加的锁。"
            ),
            Why::DeletedBy(other) => {
                let other = plan.holder_name(other);
                say!(self, "{other}'s unlock deleted {who}'s key.", "{other} 解锁时删掉了 {who} 的锁。")
            }
            Why::OverwrittenBy(other) => {
                let other = plan.holder_name(other);
                say!(self, "{other} overwrote {who}'s key.", "{other} 覆盖了 {who} 的锁。")
            }
            Why::Evicted => {
                say!(self, "Redis evicted {who}'s key to free memory.", "Redis 为释放内存淘汰了 {who} 的锁。")
            }
            Why::Operator => self
                .of(phrase!("An operator's command changed the key.", "一条运维命令改动了这把锁。"))
                .into(),
            Why::Restarted { node } => {
                let node = name(node);
                say!(self, "{node} restarted without {who}'s key.", "{node} 重启后丢失了 {who} 的锁。")
            }
            Why::NotReplicated { promoted } => {
                let node = name(promoted);
                say!(
                    self,
                    "{node} was promoted before {who}'s latest write had reached it.",
                    "{who} 最近的写入还没复制过去，{node} 就被提升为主节点。"
                )
            }
            Why::SplitBrain { old_primary } => {
                let node = name(old_primary);
                say!(
                    self,
                    "{who} relied on its key on {node}, which had already been replaced as primary.",
                    "{who} 的锁在 {node} 上，而它已经不再是主节点。"
                )
            }
            Why::LateGrant => say!(
                self,
                "{who}'s key was already gone when its lock call returned.",
                "{who} 的加锁调用返回时，锁已经不在了。"
            ),
            Why::ZeroLease => say!(
                self,
                "{who} asked for a lease of 0, which this version turns into deleting the key.",
                "{who} 传入的租约为 0，这个版本会因此直接删掉锁。"
            ),
            Why::SharedOwner => self
                .of(phrase!(
                    "The jobs share one owner id, so re-entry let them all in.",
                    "这些任务共用同一个持有者标识，可重入机制让它们都进来了。",
                ))
                .into(),
            Why::Crashed => {
                say!(self, "{who} crashed and left its key behind.", "{who} 崩溃了，锁还留在那里。")
            }
            Why::Interrupted => say!(
                self,
                "{who}'s job was interrupted before it unlocked.",
                "{who} 的任务在解锁之前被中断了。"
            ),
            Why::NeverUnlocked => {
                say!(self, "{who}'s job ended without unlocking.", "{who} 的任务结束时没有解锁。")
            }
            Why::AcquireFailed => say!(
                self,
                "{who}'s lock call failed, but its write had gone through.",
                "{who} 的加锁调用失败了，但写入其实已经生效。"
            ),
            Why::UnlockFailed => say!(self, "{who}'s unlock did not get through.", "{who} 的解锁没有成功。"),
            Why::ExtraHold => say!(
                self,
                "{who}'s acquire counted twice, so one unlock did not free the key.",
                "{who} 的加锁被计了两次，一次解锁没能释放锁。"
            ),
            Why::CameBack => say!(
                self,
                "{who}'s key turned up after {who} had moved on.",
                "{who} 已经离开，它的锁才出现。"
            ),
            Why::NoLock => say!(
                self,
                "{who} took no lock, so two jobs worked on the record at once.",
                "{who} 没有加锁，两个任务同时修改了同一条记录。"
            ),
            Why::OutsideLock => say!(
                self,
                "The lock did not cover both the read and the write, and another write came between {who}'s.",
                "锁没有同时覆盖读和写，{who} 的读写之间插入了别的写入。"
            ),
            Why::LateWrite => say!(
                self,
                "{who}'s write reached the database after {who} had moved on.",
                "{who} 的写入在它离开之后才到达数据库。"
            ),
        }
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
                fixed(phrase!("The lock survived: its key has no TTL.", "锁没有丢：它没有过期时间。"))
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
                "The lock survived: the key stayed with its holder throughout.",
                "锁没有丢：它始终属于原持有者。",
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
