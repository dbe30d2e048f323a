//! The captions of a playback, and the words on its messages.

use super::Lang;
use crate::analysis::{Beat, Errand, Happening, Message, Turn};
use crate::client::Backend;
use crate::plan::Plan;
use crate::trace::Party;

impl Lang {
    pub fn beat(self, beat: &Beat, plan: &Plan) -> String {
        let hold = match beat.turn {
            Turn::Told(happening) => happening.hold(),
            Turn::Answered(Message { errand: Errand::Read | Errand::Write, .. })
            | Turn::Woke(_)
            | Turn::Promoted(_) => None,
            Turn::Answered(Message { hold, .. })
            | Turn::Waits(hold)
            | Turn::CameInBeside { hold, .. }
            | Turn::LostKey(hold) => Some(hold),
        };
        self.about_key(self.bare_beat(beat, plan), hold, plan)
    }

    fn bare_beat(self, beat: &Beat, plan: &Plan) -> String {
        let (store, claim) = (self.store(plan), self.claim(plan));
        match beat.turn {
            Turn::Told(happening) => self.bare_happening(happening, plan),
            Turn::Answered(message) => self.answered(message, plan),
            Turn::Waits(hold) => {
                let who = plan.holder_name(hold);
                say!(self, "{who} asks for the lock, and waits.", "{who} 请求加锁，开始等待。")
            }
            Turn::CameInBeside { hold, other } => {
                let (who, other) = (plan.holder_name(hold), plan.holder_name(other));
                say!(
                    self,
                    "{who} is granted the lock. {other} still believes that it holds it.",
                    "{who} 拿到了锁，而 {other} 仍以为自己持有。"
                )
            }
            Turn::LostKey(hold) if plan.servers.voters() > 1 => {
                let who = plan.holder_name(hold);
                say!(
                    self,
                    "Too few nodes still have {who}'s key. Nobody tells {who}.",
                    "还留着 {who} 的锁的节点已经不够了，但没有人通知 {who}。"
                )
            }
            Turn::LostKey(hold) => {
                let who = plan.holder_name(hold);
                say!(
                    self,
                    "{store} no longer has {who}'s {claim}. Nobody tells {who}.",
                    "{store} 里已经没有 {who} 的{claim}，但没有人通知 {who}。"
                )
            }
            Turn::Woke(hold) => {
                let who = plan.holder_name(hold);
                say!(self, "{who} wakes and carries on.", "{who} 恢复运行。")
            }
            Turn::Promoted(node) => {
                let node = plan.party_name(Party::Node(node));
                say!(self, "{node} takes over as the primary.", "{node} 成为新的主节点。")
            }
        }
    }

    fn answered(self, Message { hold, errand, succeeds }: Message, plan: &Plan) -> String {
        let (who, thread) = (plan.holder_name(hold), plan.holds[hold].thread);
        match (errand, succeeds) {
            (Errand::Lock, true) => self.bare_happening(Happening::CameIn(hold), plan),
            (Errand::Lock, false) => say!(self, "{who} does not get the lock.", "{who} 没有拿到锁。"),
            (Errand::Renew, true) if plan.servers.backend == Backend::Kubernetes => {
                say!(self, "{who} renews its Lease.", "{who} 为 Lease 续期。")
            }
            (Errand::Renew, false) if plan.servers.backend == Backend::Kubernetes => {
                say!(
                    self,
                    "{who}'s renew deadline passes, and it stops leading.",
                    "续期时限已到，{who} 放弃领导权。"
                )
            }
            (Errand::Renew, true) if !plan.servers.is_redis() => {
                say!(self, "{who} keeps its session alive.", "{who} 为会话续期。")
            }
            (Errand::Renew, true) => {
                say!(self, "{who}'s watchdog renews the lease.", "{who} 的看门狗为租约续期。")
            }
            (Errand::Renew, false) => {
                say!(self, "{who} cannot renew: its lock is gone.", "{who} 无法续期：锁已经不在了。")
            }
            (Errand::Check, true) => {
                say!(self, "{who} checks, and is told that it holds.", "{who} 检查锁，结果是仍然持有。")
            }
            (Errand::Check, false) => {
                say!(self, "{who}'s check fails, so it stops.", "{who} 检查未通过，任务中止。")
            }
            (Errand::Unlock, true) => say!(self, "{who} unlocks.", "{who} 解锁。"),
            (Errand::Unlock, false) => say!(self, "{who}'s unlock fails.", "{who} 解锁失败。"),
            (Errand::Read, _) => self.bare_happening(Happening::Read(thread), plan),
            (Errand::Write, true) => self.bare_happening(Happening::Wrote(thread), plan),
            (Errand::Write, false) => {
                say!(self, "The database refuses {who}'s write.", "数据库拒绝了 {who} 的写入。")
            }
        }
    }

    pub fn request(self, errand: Errand) -> &'static str {
        self.of(match errand {
            Errand::Lock => phrase!("lock", "加锁"),
            Errand::Renew => phrase!("renew", "续期"),
            Errand::Check => phrase!("still mine?", "还是我的吗？"),
            Errand::Unlock => phrase!("unlock", "解锁"),
            Errand::Read => phrase!("read", "读取"),
            Errand::Write => phrase!("write", "写入"),
        })
    }

    pub fn reply(self, message: Message) -> &'static str {
        self.of(match (message.errand, message.succeeds) {
            (Errand::Lock, true) => phrase!("granted", "成功"),
            (Errand::Check, true) => phrase!("yes", "是"),
            (_, true) => phrase!("OK", "成功"),
            (Errand::Write, false) => phrase!("refused", "拒绝"),
            (_, false) => phrase!("no", "失败"),
        })
    }

    pub fn event_count(self, number: usize, all: usize) -> String {
        say!(self, "Event {number} of {all}", "第 {number} 个事件，共 {all} 个")
    }
}
