//! What a fix card says.

use super::answers::{DATA_HOLDS_UP, DATA_SAFE_THIS_TIME, HOLDS_UP, NO_HELP, NO_OVERLAP, SAFE_THIS_TIME};
use super::{Lang, plural};
use crate::analysis::{Measures, Verdict};
use crate::explore::{Card, Fix};
use crate::scenario::Guard;

impl Lang {
    /// A fix's name, and what it costs.
    pub fn fix(self, fix: Fix) -> (String, String) {
        let (name, cost) = match fix {
            Fix::Lease(lease) => {
                let lease = self.setting(lease);
                return (
                    say!(self, "Lease {lease}", "租约 {lease}"),
                    say!(self, "A crashed holder blocks {lease}", "持有者崩溃后阻塞 {lease}"),
                );
            }
            Fix::ShorterPause(most) => {
                let most = self.setting(most);
                return (
                    say!(self, "Collector with {most} pauses", "换用 {most}停顿的 GC"),
                    self.of(phrase!("VM and CPU stalls remain", "虚拟机、CPU 停顿仍在")).into(),
                );
            }
            Fix::HalfTheWork => (
                phrase!("Half the work inside", "临界区减半"),
                phrase!("The job must be split", "需要拆分任务"),
            ),
            Fix::Watchdog => {
                (phrase!("Watchdog", "看门狗"), phrase!("A hung job renews for ever", "卡死的任务会一直续期"))
            }
            Fix::AtomicAcquire => (
                phrase!("SET NX PX", "SET NX PX"),
                phrase!("None: one command less", "没有代价，还少一条命令"),
            ),
            Fix::OwnOwner => (
                phrase!("An id for each holder", "持有者标识唯一"),
                phrase!("Unlock on the same thread", "须在同一线程解锁"),
            ),
            Fix::CompareAndDelete => (
                phrase!("Compare and delete", "校验后再删除"),
                phrase!("Needs a Lua script", "需要 Lua 脚本"),
            ),
            Fix::WriteInsideLock => (
                phrase!("Write before unlock", "先写入再解锁"),
                phrase!("The lock is held longer", "持锁时间变长"),
            ),
            Fix::ReadFirst => {
                (phrase!("Read before working", "先查是否已完成"), phrase!("One more query", "多一次查询"))
            }
            Fix::Wait => (
                phrase!("WAIT for replicas", "WAIT 等待从节点"),
                phrase!("Each lock waits for the lag", "每次加锁都要等复制"),
            ),
            Fix::MinReplicas => (
                phrase!("Require a replica", "至少一个从节点在线"),
                phrase!("A lone primary refuses locks", "主节点落单就拒绝加锁"),
            ),
            Fix::SyncedDisk => (
                phrase!("fsync every write", "每次写入都落盘"),
                phrase!("Each lock waits for the disk", "每次加锁都要等磁盘"),
            ),
            Fix::Redlock => (
                phrase!("Redlock, 5 nodes", "Redlock，5 个节点"),
                phrase!("Five servers to run", "要维护五台服务器"),
            ),
            Fix::CheckBeforeWrite => (
                phrase!("Check before write", "写入前检查"),
                phrase!("A pause can follow the check", "检查之后仍可能停顿"),
            ),
            Fix::Guard(Guard::FencingReads) => (
                phrase!("Fencing on reads too", "读也校验令牌"),
                phrase!("Every read becomes a write", "每次读都要写库"),
            ),
            Fix::Guard(Guard::VersionCas) => {
                (phrase!("Version CAS", "版本号 CAS"), phrase!("The loser must retry", "失败方需要重试"))
            }
            Fix::Guard(Guard::UniqueKey) => {
                (phrase!("Unique key", "唯一键"), phrase!("The work may run twice", "任务仍可能执行两次"))
            }
            Fix::Guard(_) => (
                phrase!("Fencing token", "Fencing 令牌"),
                phrase!("The database must check it", "数据库必须校验令牌"),
            ),
        };
        (self.of(name).into(), self.of(cost).into())
    }

    /// Overlap, and harm to data.
    pub fn harms(self, measures: &Measures) -> [String; 2] {
        let length = self.length(measures.double_hold);
        let count = measures.bad_writes;
        let s = plural(count);
        let overlap = if measures.double_hold > 0 {
            say!(self, "Overlap {length}", "双持有 {length}")
        } else {
            self.of(NO_OVERLAP).into()
        };
        [overlap, say!(self, "{count} bad write{s}", "错误写入 {count} 次")]
    }

    /// How far a card's result can be trusted.
    pub fn standing(self, card: &Card) -> &'static str {
        match (card.helps(&card.measures), card.holds_up) {
            (false, _) if card.measures.verdict() <= Verdict::BadWrite => self.of(NO_HELP),
            (false, _) => self.brief_verdict(card.measures.verdict()),
            (true, None) => self.of(phrase!("Testing…", "测试中…")),
            (true, Some(holds_up)) if card.measures.verdict() != Verdict::Safe => {
                self.of(if holds_up { DATA_HOLDS_UP } else { DATA_SAFE_THIS_TIME })
            }
            (true, Some(true)) => self.of(HOLDS_UP),
            (true, Some(false)) => self.of(SAFE_THIS_TIME),
        }
    }
}
