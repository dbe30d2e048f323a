//! The names of things: recipes, faults, measures and settings.

use super::{Lang, Phrase, timeline};
use crate::analysis::WindowKind;
use crate::client::{Backend, Library};
use crate::plan::Plan;
use crate::redis::Atom;
use crate::scenario::{FaultKind, Guard, Measure, Micros, Recipe, Topic};
use crate::trace::Party;

pub fn recipe(recipe: Recipe) -> Phrase {
    match recipe {
        Recipe::Redisson => Phrase("Redisson"),
        Recipe::RedissonRw => phrase!("Redisson read-write lock", "Redisson 读写锁"),
        Recipe::RedissonFair => phrase!("Redisson fair lock", "Redisson 公平锁"),
        Recipe::RedissonSemaphore => phrase!("Redisson semaphore", "Redisson 信号量"),
        Recipe::K8sLease => Phrase("Kubernetes Lease"),
        Recipe::DbAdvisory => phrase!("Advisory lock", "数据库咨询锁"),
        Recipe::SetNx => Phrase("SET NX PX"),
        Recipe::SetnxExpire => Phrase("SETNX + EXPIRE"),
        Recipe::Redlock => Phrase("Redlock"),
        Recipe::RedissonMulti => Phrase("Redisson MultiLock"),
        Recipe::RedissonRedlock => Phrase("Redisson RedLock"),
        Recipe::Redsync => Phrase("redsync"),
        Recipe::RedisPy => Phrase("redis-py"),
        Recipe::NodeRedlock => Phrase("node-redlock"),
        Recipe::Spring => Phrase("Spring Integration"),
        Recipe::ShedLock => Phrase("ShedLock"),
        Recipe::Etcd => Phrase("etcd"),
        Recipe::ZooKeeper => Phrase("ZooKeeper"),
        Recipe::None => phrase!("No lock", "不加锁"),
    }
}

/// The heading that a recipe stands under in a menu. Those of one heading come together in `Recipe::ALL`.
pub fn recipe_group(recipe: Recipe) -> Phrase {
    use Recipe::*;
    match recipe {
        Redisson | RedissonRw | RedissonFair | RedissonSemaphore => Phrase("Redisson"),
        SetNx | SetnxExpire | RedisPy | Spring | ShedLock => {
            phrase!("Others on one Redis", "其他单点 Redis 锁")
        }
        Redlock | RedissonMulti | RedissonRedlock | Redsync | NodeRedlock => {
            phrase!("On several Redis nodes", "多节点 Redis 锁")
        }
        Etcd | ZooKeeper | K8sLease | DbAdvisory | None => phrase!("Without Redis", "不用 Redis"),
    }
}

pub fn fault(kind: FaultKind) -> Phrase {
    match kind {
        FaultKind::Pause => phrase!("GC pause", "GC 停顿"),
        FaultKind::Stall => phrase!("Watchdog stall", "看门狗阻塞"),
        FaultKind::Throttle => phrase!("CPU throttle", "CPU 限流"),
        FaultKind::Crash => phrase!("Crash", "崩溃"),
        FaultKind::Interrupt => phrase!("Interrupt", "任务中断"),
        FaultKind::Failover => phrase!("Failover", "主从切换"),
        FaultKind::Partition => phrase!("Partition", "网络分区"),
        FaultKind::Delay => phrase!("Delay", "网络延迟"),
        FaultKind::ClockJump => phrase!("Clock jump", "时钟跳变"),
        FaultKind::Evict => phrase!("Eviction", "内存淘汰"),
        FaultKind::Command => phrase!("Command", "运维命令"),
        FaultKind::MigrateSlot => phrase!("Slot migration", "槽迁移"),
    }
}

pub fn window(kind: WindowKind) -> Phrase {
    match kind {
        WindowKind::DoubleHold => phrase!("Double hold", "双持有"),
        WindowKind::Stale => phrase!("Lock already gone", "锁已丢失"),
        WindowKind::Orphan => phrase!("Orphaned lock", "锁无人释放"),
    }
}

pub fn topic(topic: Topic) -> Phrase {
    match topic {
        Topic::Pauses => phrase!("Pauses and stalls", "停顿与阻塞"),
        Topic::Leases => phrase!("Leases and watchdogs", "租约与看门狗"),
        Topic::Release => phrase!("Acquire and release", "加锁与解锁"),
        Topic::Failover => phrase!("Failover", "主从切换"),
        Topic::Quorum => phrase!("Quorum locks", "多数派锁"),
        Topic::Servers => phrase!("Clocks, eviction and operators", "时钟、淘汰与运维"),
        Topic::Data => phrase!("Guarding the data", "保护数据"),
        Topic::Code => phrase!("Mistakes in the code", "代码里的错误"),
        Topic::Sharing => phrase!("Readers, queues and permits", "读写锁、公平锁与信号量"),
        Topic::Stores => phrase!("Kubernetes and the database", "Kubernetes 与数据库"),
        Topic::Fleets => phrase!("Fleets", "大规模实例"),
    }
}

/// What else people call a lock that is never freed.
pub const STUCK_SYNONYMS: &str = "deadlock stuck 死锁";

pub fn guard(guard: Guard) -> Phrase {
    match guard {
        Guard::None => phrase!("checks nothing", "不做校验"),
        Guard::Fencing => phrase!("fencing token", "fencing 令牌"),
        Guard::FencingReads => phrase!("fencing, reads too", "fencing（含读）"),
        Guard::VersionCas => phrase!("version CAS", "版本号 CAS"),
        Guard::UniqueKey => phrase!("unique key", "唯一键"),
    }
}

pub fn measure(measure: Measure) -> Phrase {
    match measure {
        Measure::DoubleHold => phrase!("Double hold", "双持有"),
        Measure::BothRunning => phrase!("Two holders both running", "双方同时运行"),
        Measure::Stale => phrase!("Worked on after losing the lock", "丢锁后仍在执行"),
        Measure::Orphan => phrase!("Orphaned lock blocks others", "锁无人释放"),
        Measure::LockWaitP99 => phrase!("Lock wait, p99", "加锁等待 p99"),
        Measure::Stuck => phrase!("Stuck for ever", "锁永不释放"),
        Measure::MaxHolders => phrase!("Most holders at once", "最多同时持有者"),
        Measure::Writes => phrase!("Writes accepted", "写入成功"),
        Measure::RejectedWrites => phrase!("Writes refused", "写入被拒"),
        Measure::BadWrites => phrase!("Bad writes", "错误写入"),
        Measure::DuplicateCalls => phrase!("Repeated calls", "重复调用"),
        Measure::Commands => phrase!("Requests to the store", "存储请求数"),
        Measure::AcquireFailures => phrase!("Lock calls that failed", "加锁失败"),
        Measure::Renewals => phrase!("Renewals", "续期成功"),
        Measure::UnlockFailures => phrase!("Unlocks that failed", "解锁失败"),
        Measure::LocksLost => phrase!("Checks that found it lost", "检查发现丢锁"),
        Measure::ExpiredKeys => phrase!("Locks expired", "过期的锁"),
        Measure::EvictedKeys => phrase!("Locks evicted", "被淘汰的锁"),
    }
}

impl Lang {
    /// The library, with its version if that matters.
    pub fn library(self, library: &Library) -> String {
        let name = self.library_name(library.recipe);
        library.version.map_or_else(|| name.into(), |version| format!("{name} {version}"))
    }

    /// Redisson's readers, queues and permits have a lane that says which they are.
    pub(super) fn library_name(self, of: Recipe) -> &'static str {
        match of {
            Recipe::RedissonRw | Recipe::RedissonFair | Recipe::RedissonSemaphore => "Redisson",
            other => self.of(recipe(other)),
        }
    }

    /// What the store is called.
    pub fn store(self, plan: &Plan) -> &'static str {
        match plan.servers.backend {
            Backend::Redis | Backend::None => "Redis",
            Backend::Consensus => self.of(recipe(plan.servers.recipe)),
            Backend::Kubernetes => "Kubernetes",
            Backend::Database => "PostgreSQL",
        }
    }

    /// What keeps a lock alive.
    pub(super) fn keeper(self, plan: &Plan) -> &'static str {
        self.of(match plan.servers.backend {
            Backend::Redis | Backend::None => phrase!("watchdog", "看门狗"),
            Backend::Consensus => phrase!("keep-alive", "会话保活"),
            Backend::Kubernetes => phrase!("renew loop", "续期循环"),
            Backend::Database => phrase!("ping", "心跳查询"),
        })
    }

    /// What a holder has in the store.
    pub(super) fn claim(self, plan: &Plan) -> &'static str {
        self.of(match plan.servers.recipe {
            Recipe::RedissonSemaphore => phrase!("permit", "许可"),
            Recipe::K8sLease => phrase!("Lease", "租约"),
            Recipe::Etcd | Recipe::ZooKeeper | Recipe::DbAdvisory => phrase!("lock", "锁"),
            _ => phrase!("key", "锁"),
        })
    }

    /// Who has the lock, as its store would put it.
    pub fn held_by(self, name: &str, owner: Atom, plan: &Plan) -> String {
        match (plan.servers.recipe, owner) {
            (Recipe::RedissonSemaphore, Atom::Int(free)) => say!(self, "{free} free", "剩余 {free} 个"),
            (Recipe::RedissonRw, Atom::Word(owner)) if owner.is_writer() => {
                say!(self, "writer {name}", "写者 {name}")
            }
            (Recipe::RedissonRw, Atom::Word(_)) => say!(self, "read mode", "读模式"),
            (Recipe::K8sLease, _) => say!(self, "leader {name}", "leader {name}"),
            (Recipe::Etcd | Recipe::ZooKeeper | Recipe::DbAdvisory, _) => {
                say!(self, "session of {name}", "{name} 的会话")
            }
            _ => say!(self, "owner {name}", "持有者 {name}"),
        }
    }

    /// How long a lock lasts unless it is renewed.
    pub fn term(self, length: Option<Micros>, plan: &Plan) -> String {
        match (plan.servers.backend, length.map(|length| self.setting(length))) {
            (Backend::Database, None) => {
                say!(self, "lasts as long as the connection", "连接不断，锁就一直在")
            }
            (_, None) => self.of(timeline::NO_TTL).into(),
            (Backend::Database, Some(length)) => {
                say!(self, "closed if idle for {length}", "空闲 {length}即断开")
            }
            (Backend::Consensus, Some(length)) => say!(self, "session of {length}", "会话时长 {length}"),
            (Backend::Kubernetes, Some(length)) => format!("LeaseDuration {length}"),
            (_, Some(length)) => format!("TTL {length}"),
        }
    }

    /// Only a client's pause is a GC pause.
    pub fn fault_name(self, kind: FaultKind, on: Option<Party>) -> &'static str {
        let is_server = on.is_some_and(|party| party.as_process().is_none());
        self.of(if kind == FaultKind::Pause && is_server { phrase!("Pause", "停顿") } else { fault(kind) })
    }
}
