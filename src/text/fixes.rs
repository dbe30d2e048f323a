//! What a fix card says.

use super::Lang;
use super::answers::{NO_HELP, NO_OVERLAP};
use super::verify::{HOLDS, NO_WORK_DONE, NOT_FOUND, VERIFYING, VOTE_NEVER_SPLITS};
use crate::analysis::{Measures, Work};
use crate::explore::{Card, Fix, Harms, Outcome, Rating};
use crate::scenario::{Guard, HarmKind, Topology};

impl Lang {
    /// A card's name, and what it costs.
    pub fn card(self, card: &Card) -> (String, String) {
        let (names, costs): (Vec<String>, Vec<String>) = card.fixes.iter().map(|&fix| self.fix(fix)).unzip();
        (names.join(" + "), costs.join(self.of(phrase!(". ", "；"))))
    }

    fn fix(self, fix: Fix) -> (String, String) {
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
            Fix::HoldAtLeast(least) => {
                let least = self.setting(least);
                return (
                    say!(self, "Hold at least {least}", "至少持锁 {least}"),
                    self.of(phrase!("A later rival still gets in", "来得更晚的对手仍能进入")).into(),
                );
            }
            Fix::BoundedWait(wait) => {
                let wait = self.setting(wait);
                return (
                    say!(self, "Wait at most {wait}", "最多等待 {wait}"),
                    self.of(phrase!("The loser must retry", "失败方需要重试")).into(),
                );
            }
            Fix::IdempotentCalls => (
                phrase!("Idempotency key", "幂等键"),
                phrase!("The service must check it", "对方服务必须校验"),
            ),
            Fix::TransactionInsideLock => (
                phrase!("Commit before unlock", "提交之后再解锁"),
                phrase!("Lock outside @Transactional", "在 @Transactional 之外加锁"),
            ),
            Fix::RowLock => (
                phrase!("SELECT FOR UPDATE", "SELECT FOR UPDATE"),
                phrase!("A waiter takes a connection", "等待期间占用连接"),
            ),
            Fix::SameOrder => (
                phrase!("Lock in one order", "按同一顺序加锁"),
                phrase!("Every caller must keep to it", "所有调用方都要遵守"),
            ),
            Fix::SameKey => (
                phrase!("Lock the record's key", "锁住记录对应的键"),
                phrase!("Jobs wait their turn", "任务需要排队"),
            ),
            Fix::SameThread => (
                phrase!("Unlock on the same thread", "在同一线程解锁"),
                phrase!("It must wait for the work", "该线程要等工作结束"),
            ),
            Fix::HeedFailure => (
                phrase!("Return if the lock fails", "加锁失败就返回"),
                phrase!("None: lock before the try", "没有代价：在 try 之前加锁"),
            ),
            Fix::StopAtOnce => (
                phrase!("Stop at once", "丢锁后立即停止"),
                phrase!("The work must be cancellable", "任务必须可以取消"),
            ),
            Fix::Queue => (
                phrase!("A queue: etcd", "排队加锁：etcd"),
                phrase!("Another system to run", "要多维护一套系统"),
            ),
            Fix::Majority => (
                phrase!("A majority is enough", "多数节点同意即可"),
                phrase!("RedLock is deprecated", "RedLock 已被弃用"),
            ),
            Fix::HalfTheWork => (
                phrase!("Half the work inside", "临界区减半"),
                phrase!("The job must be split", "需要拆分任务"),
            ),
            Fix::Ping => (
                phrase!("Ping the connection", "定时查询连接"),
                phrase!("A long pause still loses it", "长停顿仍会丢锁"),
            ),
            Fix::IdleTimeout(_) => (
                phrase!("Close idle sessions, and ping", "断开空闲会话，并定时查询"),
                phrase!("A long pause now loses the lock", "长停顿从此也会丢锁"),
            ),
            Fix::NoPooler => (
                phrase!("Lock past the pooler", "加锁绕过连接池"),
                phrase!("A connection for each holder", "每个持有者独占一条连接"),
            ),
            Fix::StopBeforeRelease => (
                phrase!("ReleaseOnCancel off", "关闭 ReleaseOnCancel"),
                phrase!("The job must release by itself", "需要自己释放 Lease"),
            ),
            Fix::WriteLock => (
                phrase!("Write lock from the start", "一开始就加写锁"),
                phrase!("Readers wait too", "读者也要排队"),
            ),
            Fix::FairLock => (
                phrase!("Fair lock", "公平锁"),
                phrase!("One at a time, and a dead waiter blocks it", "只能逐个进入，死去的等待者会挡路"),
            ),
            Fix::LeasedLock => (
                phrase!("A lock with a lease", "改用带租约的锁"),
                phrase!("One holder at a time", "同一时间只有一个持有者"),
            ),
            Fix::Watchdog => {
                (phrase!("Watchdog", "看门狗"), phrase!("A hung job renews for ever", "卡死的任务会一直续期"))
            }
            Fix::NoWatchdog => (
                phrase!("A fixed lease", "固定租约，不续期"),
                phrase!("A slow job outlives it", "任务一慢就会超过租约"),
            ),
            Fix::TakeALock => {
                (phrase!("Take a lock", "加锁"), phrase!("Jobs wait their turn", "任务需要排队"))
            }
            Fix::Unlock => {
                (phrase!("Unlock at the end", "结束时解锁"), phrase!("One more call", "多一次调用"))
            }
            Fix::Sequencer => (
                phrase!("Tokens from the database", "令牌由数据库生成"),
                phrase!("One more round trip", "多一次往返"),
            ),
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
        let overlap = match measures.keys_held_twice {
            0 => self.of(NO_OVERLAP).into(),
            1 => say!(self, "Overlap {length}", "双持有 {length}"),
            keys => say!(self, "Overlap on {keys} keys", "{keys} 个键双持有"),
        };
        [overlap, self.damage(measures)]
    }

    /// How far a card's result can be trusted.
    pub fn rating(self, card: &Card) -> String {
        let fixed = match &card.rating {
            Rating::Verified(Outcome::Breaks(found)) => return self.breaks_at(found),
            Rating::Fails if card.measures.work != Work::Done => NO_WORK_DONE,
            Rating::Fails => NO_HELP,
            Rating::Unverified => VERIFYING,
            Rating::Verified(Outcome::NoWorkDone) => NO_WORK_DONE,
            Rating::Verified(Outcome::NotFound) => NOT_FOUND,
            Rating::Verified(Outcome::Holds) => {
                let holds = match card.protects {
                    // It must not seem to answer for a harm to the data that it leaves.
                    only if only == Harms::only(HarmKind::DuplicateCall) => {
                        phrase!("Holds for the calls", "调用不会重复")
                    }
                    _ if card.leaves_calls_open() => {
                        phrase!("Holds for writes, not calls", "写入正确，调用仍会多发")
                    }
                    some if some.without(Harms::TO_DATA).is_empty() => {
                        phrase!("Holds for the data", "数据始终正确")
                    }
                    only if only == Harms::only(HarmKind::Stuck) => {
                        phrase!("Holds: never stuck", "锁总会释放")
                    }
                    _ => HOLDS,
                };
                let tick = if card.is_whole_answer() { "✓ " } else { "" };
                return format!("{tick}{}", self.of(holds));
            }
        };
        self.of(fixed).into()
    }

    /// The bounds of a card that holds.
    pub fn card_bounds(self, card: &Card) -> String {
        let longest = self.setting(card.longest);
        let votes = card.scenario.redis.topology == Some(Topology::Independent);
        let bounds = match card.scenario.faults.is_empty() {
            true => self
                .of(phrase!(
                    "✓ With no fault, for two clients that meet at any moment.",
                    "✓ 验证范围：没有故障，两个客户端在任意时刻相遇。"
                ))
                .into(),
            false => say!(
                self,
                "✓ For one fault of this scenario's kinds, of any start and up to {longest}, on two clients that meet at any moment.",
                "✓ 验证范围：一个同类故障（任意时刻开始，最长 {longest}），两个客户端在任意时刻相遇。"
            ),
        };
        self.sentences([bounds].into_iter().chain(votes.then(|| self.of(VOTE_NEVER_SPLITS).into())))
    }
}
