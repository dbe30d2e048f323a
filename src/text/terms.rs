//! The names of things: recipes, faults, measures and settings.

use super::{Lang, Phrase};
use crate::analysis::WindowKind;
use crate::client::Library;
use crate::plan::Plan;
use crate::scenario::{FaultKind, Guard, Measure, Recipe, Topic};
use crate::trace::Party;

pub fn recipe(recipe: Recipe) -> Phrase {
    match recipe {
        Recipe::Redisson => Phrase("Redisson"),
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
        WindowKind::Orphan => phrase!("Orphaned key", "锁无人释放"),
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
        Measure::Orphan => phrase!("Orphaned key blocks others", "锁无人释放"),
        Measure::LockWaitP99 => phrase!("Lock wait, p99", "加锁等待 p99"),
        Measure::Stuck => phrase!("Stuck for ever", "锁永不释放"),
        Measure::MaxHolders => phrase!("Most holders at once", "最多同时持有者"),
        Measure::Writes => phrase!("Writes accepted", "写入成功"),
        Measure::RejectedWrites => phrase!("Writes refused", "写入被拒"),
        Measure::BadWrites => phrase!("Bad writes", "错误写入"),
        Measure::DuplicateCalls => phrase!("Repeated calls", "重复调用"),
        Measure::Commands => phrase!("Redis commands", "Redis 命令数"),
        Measure::AcquireFailures => phrase!("Lock calls that failed", "加锁失败"),
        Measure::Renewals => phrase!("Renewals", "续期成功"),
        Measure::UnlockFailures => phrase!("Unlocks that failed", "解锁失败"),
        Measure::LocksLost => phrase!("Checks that found it lost", "检查发现丢锁"),
        Measure::ExpiredKeys => phrase!("Keys expired", "过期的键"),
        Measure::EvictedKeys => phrase!("Keys evicted", "被淘汰的键"),
    }
}

impl Lang {
    /// The library, with its version if that matters.
    pub fn library(self, library: &Library) -> String {
        let name = self.of(recipe(library.recipe));
        library.version.map_or_else(|| name.into(), |version| format!("{name} {version}"))
    }

    /// What the store is called.
    pub fn store(self, plan: &Plan) -> &'static str {
        if plan.servers.consensus { self.of(recipe(plan.servers.recipe)) } else { "Redis" }
    }

    /// Only a client's pause is a GC pause.
    pub fn fault_name(self, kind: FaultKind, on: Option<Party>) -> &'static str {
        let is_server = on.is_some_and(|party| party.as_process().is_none());
        self.of(if kind == FaultKind::Pause && is_server { phrase!("Pause", "停顿") } else { fault(kind) })
    }
}
