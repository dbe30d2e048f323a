//! The names of things: recipes, faults, measures and settings.

use super::{Lang, Phrase};
use crate::analysis::WindowKind;
use crate::scenario::*;

pub fn recipe(recipe: Recipe) -> Phrase {
    let same = |name| Phrase(name, name);
    match recipe {
        Recipe::Redisson => same("Redisson"),
        Recipe::SetNx => same("SET NX PX"),
        Recipe::SetnxExpire => same("SETNX + EXPIRE"),
        Recipe::Redlock => same("Redlock"),
        Recipe::RedissonMulti => same("Redisson MultiLock"),
        Recipe::RedissonRedlock => same("Redisson RedLock"),
        Recipe::Redsync => same("redsync"),
        Recipe::RedisPy => same("redis-py"),
        Recipe::NodeRedlock => same("node-redlock"),
        Recipe::Spring => same("Spring Integration"),
        Recipe::ShedLock => same("ShedLock"),
        Recipe::Etcd => same("etcd"),
        Recipe::ZooKeeper => same("ZooKeeper"),
        Recipe::None => Phrase("No lock", "不加锁"),
    }
}

pub fn fault(kind: FaultKind) -> Phrase {
    match kind {
        FaultKind::Pause => Phrase("GC pause", "GC 停顿"),
        FaultKind::Stall => Phrase("Watchdog stall", "看门狗阻塞"),
        FaultKind::Throttle => Phrase("CPU throttle", "CPU 限流"),
        FaultKind::Crash => Phrase("Crash", "崩溃"),
        FaultKind::Interrupt => Phrase("Interrupt", "任务中断"),
        FaultKind::Failover => Phrase("Failover", "主从切换"),
        FaultKind::Partition => Phrase("Partition", "网络分区"),
        FaultKind::Delay => Phrase("Delay", "网络延迟"),
        FaultKind::ClockJump => Phrase("Clock jump", "时钟跳变"),
        FaultKind::Evict => Phrase("Eviction", "内存淘汰"),
        FaultKind::Command => Phrase("Command", "运维命令"),
        FaultKind::MigrateSlot => Phrase("Slot migration", "槽迁移"),
    }
}

pub fn window(kind: WindowKind) -> Phrase {
    match kind {
        WindowKind::DoubleHold => Phrase("Double hold", "双持有"),
        WindowKind::Stale => Phrase("Lock already gone", "锁已丢失"),
        WindowKind::Orphan => Phrase("Orphaned key", "锁无人释放"),
    }
}

pub fn topic(topic: Topic) -> Phrase {
    match topic {
        Topic::Pauses => Phrase("Pauses and stalls", "停顿与阻塞"),
        Topic::Leases => Phrase("Leases and watchdogs", "租约与看门狗"),
        Topic::Release => Phrase("Acquire and release", "加锁与解锁"),
        Topic::Failover => Phrase("Failover", "主从切换"),
        Topic::Quorum => Phrase("Quorum locks", "多数派锁"),
        Topic::Servers => Phrase("Clocks, eviction and operators", "时钟、淘汰与运维"),
        Topic::Data => Phrase("Guarding the data", "保护数据"),
        Topic::Fleets => Phrase("Fleets", "大规模实例"),
    }
}

pub fn guard(guard: Guard) -> Phrase {
    match guard {
        Guard::None => Phrase("no guard", "无防护"),
        Guard::Fencing => Phrase("fencing token", "fencing 令牌"),
        Guard::FencingReads => Phrase("fencing, reads too", "fencing（含读）"),
        Guard::VersionCas => Phrase("version CAS", "版本号 CAS"),
        Guard::UniqueKey => Phrase("unique key", "唯一键"),
    }
}

pub fn measure(measure: Measure) -> Phrase {
    match measure {
        Measure::DoubleHold => Phrase("Double hold", "双持有时长"),
        Measure::BothRunning => Phrase("Two holders both running", "双方同时运行"),
        Measure::Stale => Phrase("Held without backing", "锁已丢失仍在持有"),
        Measure::Orphan => Phrase("Orphaned key blocks others", "锁无人释放"),
        Measure::LockWaitP99 => Phrase("Lock wait, p99", "加锁等待 p99"),
        Measure::Stuck => Phrase("Stuck for ever", "永久死锁"),
        Measure::MaxHolders => Phrase("Most holders at once", "最多同时持有者"),
        Measure::Writes => Phrase("Writes accepted", "写入成功"),
        Measure::RejectedWrites => Phrase("Writes refused", "写入被拒"),
        Measure::BadWrites => Phrase("Bad writes", "错误写入"),
        Measure::Commands => Phrase("Redis commands", "Redis 命令数"),
        Measure::AcquireFailures => Phrase("Lock calls that failed", "加锁失败"),
        Measure::Renewals => Phrase("Renewals", "续期成功"),
        Measure::UnlockFailures => Phrase("Unlocks that failed", "解锁失败"),
        Measure::LocksLost => Phrase("Checks that found it lost", "检查发现丢锁"),
        Measure::ExpiredKeys => Phrase("Keys expired", "过期的键"),
        Measure::EvictedKeys => Phrase("Keys evicted", "被淘汰的键"),
    }
}

impl Lang {
    /// The library, with its version if that matters.
    pub fn library(self, rules: &Rules) -> String {
        let name = self.of(recipe(rules.recipe));
        rules.version.map_or_else(|| name.into(), |version| format!("{name} {version}"))
    }

    /// What the store is called.
    pub fn store(self, plan: &Plan) -> &'static str {
        if plan.servers.consensus { self.of(recipe(plan.rules[0].recipe)) } else { "Redis" }
    }

    /// Only a client's pause is a GC pause.
    pub fn fault_name(self, kind: FaultKind, on: Option<Party>) -> &'static str {
        let is_server = on.is_some_and(|party| party.as_process().is_none());
        self.of(if kind == FaultKind::Pause && is_server { Phrase("Pause", "停顿") } else { fault(kind) })
    }
}
