//! The labels on the timeline.

use super::{Lang, plural, terms};
use crate::analysis::{Incident, WindowKind};
use crate::plan::Plan;
use crate::scenario::{Change, FaultKind, Micros, Offset, Share, Span, Table};

phrases! {
    DATABASE = "Database", "数据库";
    HOLDS_WORKING = "holds, working", "持有锁，执行中";
    HOLDS = "holds", "持有";
    WORKING = "working", "执行中";
    WORKING_UNLOCKED = "working, no lock", "执行中，未持锁";
    WITHOUT_THIS_KEY = "without this key", "未持有这把锁";
    WITHOUT = "without", "未持有";
    WAITS_FOR_LOCK = "waits for the lock", "等待锁";
    WAITS = "waits", "等待";
    FROZEN_BELIEVING = "frozen, still believes it holds", "停顿中，仍以为持有锁";
    FROZEN = "frozen", "停顿";
    RENEWED = "renewed", "续期";
    RENEWAL_BLOCKED = "renewal due, blocked", "该续期了，却被卡住";
    BLOCKED = "due", "该续期";
    RENEWAL_REFUSED = "renewal refused", "续期被拒";
    SESSION_LOST = "session lost", "会话失效";
    REFUSED = "refused", "被拒绝";
    RENEWAL_FAILED = "renewal failed", "续期失败";
    GAVE_UP = "watchdog gives up", "看门狗放弃";
    NOT_ACQUIRED = "not acquired", "未拿到锁";
    LOCK_ERROR = "lock call failed", "加锁出错";
    UNLOCK_FAILED = "unlock fails", "解锁失败";
    CHECK_PASSED = "check passes", "检查通过";
    CHECK_FAILED = "check fails", "检查未通过";
    LOCK_GONE = "lock already gone", "锁已丢失";
    EXPIRES = "expires", "过期";
    EVICTED = "evicted", "被淘汰";
    WIPED = "lost", "丢失";
    NO_TTL = "no TTL", "永不过期";
    ORPHANED = "orphaned", "无人释放";
    LAPSES = "open to takeover", "可被接管";
    CLOSED = "connection closed", "连接被断开";
    LEADERSHIP_LOST = "stops leading", "放弃领导权";
    CONNECTION_LOST = "finds it lost", "发现丢锁";
    QUEUE = "Queue", "等待队列";
    READERS = "Readers", "读者";
    PERMITS = "Permits in use", "已占用的许可";
    DOWN = "down", "宕机";
    PRIMARY = "primary", "主节点";
    REPLICA = "replica", "从节点";
    PROMOTED = "promoted", "升为主节点";
    DEMOTED = "demoted", "降为从节点";
    WRITES = "writes", "写入";
    DANGEROUS_STARTS = "start here, and two hold the lock", "从这里开始就会双持有";
    WRITE_REFUSED = "write refused", "写入被拒";
    LEASE_SETTING = "Lease setting", "租约设置";
    READ = "read", "读取";
    BAD_WRITE = "bad write", "错误写入";
    TRANSACTION = "transaction", "事务";
    COMMITTED = "committed", "提交";
    ROLLED_BACK = "rolled back", "回滚";
    WAITS_FOR_ROW = "waits for the row", "等待行锁";
    TOLD_TO_STOP = "told to stop", "得知丢锁";
    KEPT = "key kept", "锁暂不释放";
    UNCOMMITTED = "writes, not yet committed", "写入，尚未提交";
    DEADLOCK = "Deadlock", "死锁";
    EVERY_KEY = "Every key", "全部的键";
    PLAYHEAD = "Playhead", "播放头";
    LEASE_LEFT = "lease left", "剩余租约";
    TTL_LEFT = "TTL left", "剩余 TTL";
}

impl Lang {
    /// One-letter names read better with a word before them.
    pub fn client_title(self, name: &str) -> String {
        if name.chars().count() == 1 { say!(self, "Client {name}", "客户端 {name}") } else { name.into() }
    }

    pub fn fleet_size(self, processes: usize, threads_each: usize) -> String {
        match (processes, threads_each) {
            (_, 1) => say!(self, "{processes} processes", "{processes} 个进程"),
            (1, _) => say!(self, "{threads_each} threads", "{threads_each} 个线程"),
            _ => say!(self, "{processes} × {threads_each} threads", "{processes} × {threads_each} 个线程"),
        }
    }

    pub fn more_threads(self, count: usize) -> String {
        say!(self, "{count} more", "其余 {count} 个")
    }

    pub fn node_count(self, count: usize) -> String {
        let s = plural(count as u64);
        say!(self, "{count} node{s}", "{count} 个节点")
    }

    pub fn key_count(self, count: usize) -> String {
        say!(self, "{count} rows", "每行一个，共 {count} 个")
    }

    pub fn keys_held_twice(self, count: usize) -> String {
        say!(self, "{count} held twice", "{count} 个双持有")
    }

    /// A seat that outlasts its job.
    pub fn left_by(self, name: &str) -> String {
        say!(self, "left behind by {name}", "{name} 遗留")
    }

    pub fn deleted_by(self, name: &str) -> String {
        say!(self, "deleted by {name}", "被 {name} 删除")
    }

    pub fn waits_for(self, name: &str) -> String {
        say!(self, "waits for {name}", "等待 {name}")
    }

    /// Adds the fencing token, if there is one.
    pub fn with_token(self, access: &str, token: u32) -> String {
        if token == 0 {
            access.into()
        } else {
            say!(self, "{access}, token {token}", "{access}，令牌 {token}")
        }
    }

    pub fn overwrites(self, name: &str) -> String {
        say!(self, "overwrites {name}", "覆盖了 {name}")
    }

    pub fn repeats(self, name: &str) -> String {
        say!(self, "repeats {name}'s job", "与 {name} 重复执行")
    }

    pub fn span(self, span: Span) -> String {
        if span.has_tail {
            format!("p50 {} · p99 {}", self.setting(span.low), self.setting(span.high))
        } else if span.is_range() {
            format!("{}–{}", self.setting(span.low), self.setting(span.high))
        } else {
            self.setting(span.low)
        }
    }

    /// A fault's name with what matters most about it: `GC pause · 42.3 s`.
    pub fn incident(self, incident: &Incident, plan: &Plan) -> String {
        let fault = &plan.faults[incident.fault];
        let name = match incident.kind {
            FaultKind::Stall if !plan.servers.is_redis() => self.of(phrase!("Renewal stall", "续期阻塞")),
            kind => self.fault_name(kind, incident.on),
        };
        let length = fault.lasts.map(|lasts| {
            if lasts.is_range() { self.length(incident.to - incident.from) } else { self.setting(lasts.low) }
        });
        let Offset { size, backwards } = fault.by;
        let by = format!("{}{}", if backwards { "−" } else { "+" }, self.span(size));
        let others = fault.from.as_ref().map(|from| {
            let names = self.list(&from.iter().map(|&party| plan.party_name(party)).collect::<Vec<_>>());
            say!(self, "from {names}", "与 {names}")
        });
        let details = match incident.kind {
            FaultKind::ClockJump => vec![by],
            FaultKind::Delay => [by].into_iter().chain(others).collect(),
            FaultKind::Throttle => {
                vec![format!("{}%", crate::scenario::time::decimal(fault.share.0, Share::WHOLE / 100))]
            }
            FaultKind::Failover => vec![length.unwrap_or_else(|| self.setting(plan.servers.failover_time()))],
            FaultKind::Command => return fault.run.clone().unwrap_or_default(),
            _ => length.into_iter().chain(others).collect(),
        };
        [name.to_string()].into_iter().chain(details).collect::<Vec<_>>().join(" · ")
    }

    pub fn change(self, change: &Change) -> String {
        match change.lock.lease.map(|lease| lease.0.map(|lease| self.setting(lease))) {
            Some(Some(lease)) => say!(self, "Lease {lease}", "租约 {lease}"),
            Some(None) => self.of(NO_TTL).into(),
            None => {
                let setting = |key: &&str| Some(format!("{key} = {}", change.lock.field(key)?.typed(None)?));
                change.lock.keys().iter().find_map(setting).unwrap_or_else(|| self.of(LEASE_SETTING).into())
            }
        }
    }

    pub fn double_hold(self, length: Micros) -> String {
        if length == 0 {
            return self.of(terms::window(WindowKind::DoubleHold)).into();
        }
        format!("{} {}", self.of(terms::window(WindowKind::DoubleHold)), self.length(length))
    }

    pub fn fold(self, title: &str, is_open: bool) -> String {
        if is_open {
            say!(self, "Fold {title}", "收起 {title}")
        } else {
            say!(self, "Unfold {title}", "展开 {title}")
        }
    }

    pub fn job_of(self, title: &str) -> String {
        say!(self, "Job of {title}", "{title} 的任务")
    }

    pub fn lease_of(self, name: &str) -> String {
        say!(self, "Lease of {name}", "{name} 的租约")
    }

    pub fn planned_work(self, work: Micros) -> String {
        let work = self.setting(work);
        say!(self, "plans {work} of work", "计划执行 {work}")
    }
}
