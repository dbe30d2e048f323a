//! What the page calls each key and each of its options.

use super::{Lang, Phrase, terms};
use crate::client::Library;
use crate::scenario::{Place, Recipe, Section};

pub fn label(place: Place) -> Option<Phrase> {
    Some(match (place.section, place.key) {
        (Section::Resource, "kind") => phrase!("Record", "记录类型"),
        (Section::Resource, "timeout") => phrase!("Timeout", "超时"),
        (Section::Change(_), "at") => phrase!("From", "生效时间"),
        (_, "title") => phrase!("Title", "标题"),
        (_, "clock") => phrase!("Clock at zero", "起始时刻"),
        (_, "seed") => phrase!("Seed", "随机种子"),
        (_, "duration") => phrase!("Run for", "运行时长"),
        (_, "latency") => phrase!("Latency", "单程延迟"),
        (_, "topology") => phrase!("Redis", "部署方式"),
        (_, "replicas") => phrase!("Replicas", "从节点数"),
        (_, "nodes") => phrase!("Nodes", "节点数"),
        (_, "replication_lag") => phrase!("Replication lag", "复制延迟"),
        (_, "down_after") => phrase!("Detection time", "判定下线时间"),
        (_, "persistence") => phrase!("Persistence", "持久化"),
        (_, "min_replicas") => phrase!("Min replicas", "最少从节点"),
        (_, "max_lag") => phrase!("Max lag", "最大延迟"),
        (_, "recipe") => phrase!("Recipe", "实现"),
        (_, "version") => phrase!("Version", "版本"),
        (_, "lease") => phrase!("Lease", "租约"),
        (_, "watchdog") => phrase!("Watchdog", "看门狗"),
        (_, "wait") => phrase!("Wait for the lock", "等锁时间"),
        (_, "retry") => phrase!("Retry", "重试间隔"),
        (_, "release") => phrase!("Release", "解锁方式"),
        (_, "renew") => phrase!("Renewal", "续期方式"),
        (_, "renew_every") => phrase!("Renew every", "续期间隔"),
        (_, "on_renew_error") => phrase!("If renewal fails", "续期出错后"),
        (_, "tries") => phrase!("Most tries", "最多尝试次数"),
        (_, "quorum") => phrase!("Quorum", "法定节点数"),
        (_, "token") => phrase!("Token from", "令牌来源"),
        (_, "on_loss") => phrase!("If lost", "丢锁后"),
        (_, "owner") => phrase!("Owner id", "持有者标识"),
        (_, "sync") => phrase!("Wait for replicas", "等待从节点确认"),
        (_, "timeout") => phrase!("Reply timeout", "响应超时"),
        (_, "resends") => phrase!("Resends", "重发次数"),
        (_, "guard") => phrase!("Database checks", "数据库校验"),
        (_, "name") => phrase!("Name", "名称"),
        (_, "count") => phrase!("Processes", "进程数"),
        (_, "threads") => phrase!("Threads", "线程数"),
        (_, "key") => phrase!("Key", "锁的键"),
        (_, "start" | "at") => phrase!("Starts", "开始"),
        (_, "work") => phrase!("Work", "执行时长"),
        (_, "steps") => phrase!("Steps", "步骤"),
        (_, "repeat") => phrase!("Repeat after", "重复间隔"),
        (_, "on") => phrase!("On", "作用于"),
        (_, "after") => phrase!("After", "紧跟在"),
        (_, "of") => phrase!("Of client", "所属客户端"),
        (_, "for") => phrase!("Lasts", "持续"),
        (_, "from") => phrase!("Other side", "另一侧"),
        (_, "to") => phrase!("Promote", "提升节点"),
        (_, "by") => phrase!("By", "幅度"),
        (_, "share") => phrase!("CPU share", "可运行比例"),
        (_, "period") => phrase!("Period", "周期"),
        (_, "power_loss") => phrase!("Power loss", "断电"),
        (_, "run") => phrase!("Command", "命令"),
        (_, "instances") => phrase!("Instances", "实例数"),
        (_, "every") => phrase!("Each locks every", "每个实例的加锁间隔"),
        (_, "hold") => phrase!("and holds for", "每次持锁时长"),
        (_, "rivals") => phrase!("Rivals for one key", "同一把锁的竞争者"),
        (_, "pauses") => phrase!("Pauses of one instance", "单个实例的停顿"),
        (_, "observed") => phrase!("in a span of", "统计时长"),
        _ => return None,
    })
}

/// What a library's own code calls a lock setting. Empty if it has no such name.
pub fn own_name(key: &str, library: &Library) -> &'static str {
    use Recipe::*;
    match (library.recipe, key) {
        (Redisson | RedissonMulti | RedissonRedlock, _) => match key {
            "lease" if library.watchdog => "lockWatchdogTimeout",
            "lease" => "leaseTime",
            "wait" => "waitTime",
            "timeout" => "timeout",
            "resends" => "retryAttempts",
            "sync" => "checkLockSyncedSlaves",
            _ => "",
        },
        (_, "sync") => "WAIT",
        (SetNx | Redlock, "lease") => "PX",
        (SetnxExpire, "lease") => "EXPIRE",
        (Redsync, "lease") => "WithExpiry",
        (Redsync, "tries") => "WithTries",
        (Redsync, "retry") => "WithRetryDelay",
        (RedisPy, "lease") => "timeout",
        (RedisPy, "wait") => "blocking_timeout",
        (RedisPy, "retry") => "sleep",
        (RedisPy, "timeout") => "socket_timeout",
        (NodeRedlock, "lease") => "duration",
        (NodeRedlock, "retry") => "retryDelay",
        (NodeRedlock, "watchdog") => "using()",
        (Spring, "lease") => "expireAfter",
        (Spring, "watchdog") => "renewalTaskScheduler",
        (ShedLock, "lease") => "lockAtMostFor",
        (ShedLock, "watchdog") => "KeepAliveLockProvider",
        (Etcd, "lease") => "WithTTL",
        (ZooKeeper, "lease") => "sessionTimeoutMs",
        _ => "",
    }
}

/// What it means to leave out a key that has no default value.
pub fn absent(place: Place) -> Phrase {
    match place.key {
        "duration" => phrase!("until done", "直到结束"),
        "for" => phrase!("for good", "不再恢复"),
        "from" => phrase!("all but db", "db 以外全部"),
        "to" => phrase!("best replica", "最优从节点"),
        "repeat" => phrase!("once", "只执行一次"),
        "tries" => phrase!("no limit", "不限"),
        "quorum" => phrase!("one server", "单个服务器"),
        "of" => phrase!("its target", "故障对象"),
        "on" if matches!(place.section, Section::Change(_)) => phrase!("every client", "所有客户端"),
        "after" => phrase!("a set time", "指定时间"),
        _ => phrase!("", ""),
    }
}

impl Lang {
    /// Words with no gloss, such as Redis commands, stand as they are.
    pub fn option(self, place: Place, word: &str) -> String {
        let phrase = match (place.key, word) {
            ("recipe", _) => word.parse().ok().map(terms::recipe),
            ("guard", _) => word.parse().ok().map(terms::guard),
            (_, "true") => Some(phrase!("on", "开")),
            (_, "false") => Some(phrase!("off", "关")),
            (_, "single") => Some(phrase!("single node", "单节点")),
            ("topology", "sentinel") => Some(phrase!("Sentinel", "哨兵")),
            (_, "cluster") => Some(phrase!("Cluster", "集群")),
            (_, "independent") => Some(phrase!("independent", "独立多节点")),
            (_, "none") => Some(phrase!("none", "无")),
            (_, "compare") => Some(phrase!("owner-checked", "校验持有者")),
            (_, "get-del") => Some(phrase!("GET, then DEL", "先 GET 再 DEL")),
            (_, "del") => Some(phrase!("bare DEL", "直接 DEL")),
            (_, "blind") => Some(phrase!("bare PEXPIRE", "直接 PEXPIRE")),
            (_, "recreate") => Some(phrase!("recreate if gone", "不存在则重建")),
            (_, "overwrite") => Some(phrase!("SET XX", "SET XX 覆盖")),
            (_, "retry") => Some(phrase!("try again", "继续重试")),
            (_, "stop") => Some(phrase!("stop for good", "不再续期")),
            (_, "majority") => Some(phrase!("a majority", "多数节点")),
            (_, "all") => Some(phrase!("all nodes", "全部节点")),
            (_, "store") => Some(phrase!("the lock's store", "锁所在的存储")),
            (_, "sequencer") => Some(phrase!("a sequencer", "外部发号器")),
            (_, "continue") => Some(phrase!("carry on", "继续执行")),
            (_, "abort") => Some(phrase!("abort the job", "中止任务")),
            (_, "thread") => Some(phrase!("per thread", "每线程一个")),
            (_, "process") => Some(phrase!("per process", "每进程一个")),
            (_, "acquisition") => Some(phrase!("per lock call", "每次加锁一个")),
            (_, "counter") => Some(phrase!("a counter", "计数器")),
            (_, "once") => Some(phrase!("a once-only job", "只应执行一次")),
            (_, "lock") => Some(phrase!("lock", "加锁")),
            (_, "read") => Some(phrase!("read", "读取")),
            (_, "work") => Some(phrase!("work", "执行")),
            (_, "check") => Some(phrase!("check", "检查")),
            (_, "write") => Some(phrase!("write", "写入")),
            (_, "unlock") => Some(phrase!("unlock", "解锁")),
            _ => None,
        };
        phrase.map_or(word, |phrase| self.of(phrase)).into()
    }
}
