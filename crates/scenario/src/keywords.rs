//! The words that keys choose from.

use super::table::keywords;

keywords!(Topology {
    Single = "single" | "standalone",
    Sentinel = "sentinel",
    Cluster = "cluster",
    Independent = "independent",
});

keywords!(Persistence {
    None = "none",
    EverySecond = "everysec",
    Always = "always",
});

keywords!(Recipe {
    Redisson = "redisson",
    RedissonRw = "redisson-rw",
    RedissonFair = "redisson-fair",
    RedissonSemaphore = "redisson-semaphore",
    SetNx = "set-nx",
    SetnxExpire = "setnx-expire",
    RedisPy = "redis-py",
    Spring = "spring",
    ShedLock = "shedlock",
    Redlock = "redlock",
    RedissonMulti = "redisson-multi",
    RedissonRedlock = "redisson-redlock",
    Redsync = "redsync",
    NodeRedlock = "node-redlock",
    Etcd = "etcd",
    ZooKeeper = "zookeeper",
    K8sLease = "k8s-lease",
    DbAdvisory = "db-advisory",
    None = "none",
});

keywords!(
    /// Which side of a read-write lock a lock call takes.
    LockMode {
        Write = "write",
        Read = "read",
        /// The read lock, and then the write lock in any lock call inside it.
        Upgrade = "upgrade",
    }
);

keywords!(
    /// Which of its server connections a transaction pooler gives to a statement.
    Pooler {
        None = "none",
        /// The one that was used last.
        Lifo = "lifo",
        /// The one that has been idle longest.
        RoundRobin = "round-robin",
    }
);

keywords!(Release {
    Compare = "compare",
    GetDel = "get-del",
    Del = "del",
});

keywords!(Renew {
    Compare = "compare",
    Blind = "blind",
    Recreate = "recreate",
    /// `SET XX`: replaces whoever holds the key.
    Overwrite = "overwrite",
});

keywords!(OnError {
    Retry = "retry",
    Stop = "stop",
});

keywords!(Quorum {
    Majority = "majority",
    All = "all",
});

keywords!(TokenSource {
    Store = "store",
    Sequencer = "sequencer",
});

keywords!(OnLoss {
    Continue = "continue",
    Abort = "abort",
});

keywords!(Owner {
    Thread = "thread",
    Process = "process",
    Acquisition = "acquisition",
    /// Every client stores the same value.
    Constant = "constant",
});

keywords!(
    /// What follows a lock call that failed.
    OnFail {
        End = "end",
        /// The `finally` block runs anyway.
        Unlock = "unlock",
        /// The result is ignored.
        Continue = "continue",
    }
);

keywords!(Isolation {
    ReadCommitted = "read-committed",
    RepeatableRead = "repeatable-read",
});

keywords!(ResourceKind {
    Counter = "counter",
    Once = "once",
});

keywords!(Guard {
    None = "none",
    Fencing = "fencing",
    FencingReads = "fencing-reads",
    VersionCas = "version-cas",
    UniqueKey = "unique-key",
});

impl Guard {
    pub fn needs_token(self) -> bool {
        matches!(self, Guard::Fencing | Guard::FencingReads)
    }
}

keywords!(Action {
    Lock = "lock",
    Read = "read",
    Work = "work",
    Check = "check",
    Write = "write",
    Unlock = "unlock",
    Begin = "begin",
    ReadForUpdate = "read-for-update",
    Commit = "commit",
    Call = "call",
    CheckExists = "check-exists",
    UnlockElsewhere = "unlock-elsewhere",
});

impl Action {
    /// Whether it is a call of the lock library, on some key.
    pub fn is_on_lock(self) -> bool {
        self == Action::Lock || self.is_check() || self.is_unlock()
    }

    pub fn is_check(self) -> bool {
        matches!(self, Action::Check | Action::CheckExists)
    }

    pub fn is_unlock(self) -> bool {
        matches!(self, Action::Unlock | Action::UnlockElsewhere)
    }

    pub fn is_read(self) -> bool {
        matches!(self, Action::Read | Action::ReadForUpdate)
    }

    pub fn takes_length(self) -> bool {
        matches!(self, Action::Work | Action::Commit | Action::Call)
    }
}

keywords!(
    /// The Redis commands that a fault can follow.
    Sent {
        Set = "SET",
        Setnx = "SETNX",
        Pexpire = "PEXPIRE" | "EXPIRE",
        Get = "GET",
        Del = "DEL",
        Eval = "EVAL" | "EVALSHA",
        Hexists = "HEXISTS",
        Hincrby = "HINCRBY",
        Subscribe = "SUBSCRIBE",
        Wait = "WAIT",
    }
);

keywords!(FaultKind {
    Pause = "pause" | "gc-pause" | "gc",
    Stall = "stall" | "watchdog-stall",
    Throttle = "throttle",
    Crash = "crash",
    Interrupt = "interrupt",
    Failover = "failover",
    Partition = "partition",
    Delay = "delay",
    ClockJump = "clock-jump",
    Evict = "evict" | "eviction",
    Command = "command",
    MigrateSlot = "migrate-slot",
});

impl FaultKind {
    /// The keys this kind takes besides `kind`, `on`, `at`, `after` and `of`.
    pub fn own_keys(self) -> &'static [&'static str] {
        match self {
            FaultKind::Pause | FaultKind::Stall | FaultKind::MigrateSlot => &["for"],
            FaultKind::Throttle => &["for", "share", "period"],
            FaultKind::Crash => &["for", "power_loss"],
            FaultKind::Interrupt | FaultKind::Evict => &[],
            FaultKind::Failover => &["for", "to"],
            FaultKind::Partition => &["for", "from"],
            FaultKind::Delay => &["for", "from", "by"],
            FaultKind::ClockJump => &["by"],
            FaultKind::Command => &["run"],
        }
    }

    pub fn hits_clients(self) -> bool {
        !matches!(self, FaultKind::Failover | FaultKind::Evict | FaultKind::Command | FaultKind::MigrateSlot)
    }

    pub fn hits_nodes(self) -> bool {
        !matches!(self, FaultKind::Stall | FaultKind::Throttle | FaultKind::Interrupt)
    }

    /// Whether it acts on the messages between two sides.
    pub fn hits_links(self) -> bool {
        matches!(self, FaultKind::Partition | FaultKind::Delay)
    }

    /// Whether it acts on the primary of the moment, and so needs no `on`.
    pub fn follows_primary(self) -> bool {
        matches!(self, FaultKind::Failover | FaultKind::MigrateSlot)
    }
}

keywords!(
    /// The picker's groups.
    Topic {
        Pauses = "pauses",
        Leases = "leases",
        Release = "release",
        Failover = "failover",
        Quorum = "quorum",
        Servers = "servers",
        Data = "data",
        Code = "code",
        Fleets = "fleets",
        Sharing = "sharing",
        Stores = "stores",
    }
);

keywords!(
    /// Where a fleet's pauses come from: a log, or one of the assumed profiles.
    PauseSource {
        Log = "log",
        Zgc = "zgc",
        Shenandoah = "shenandoah",
        G1 = "g1",
        Cms = "cms",
        Parallel = "parallel",
        Throttling = "cpu-throttling",
        Migration = "vm-migration",
    }
);

keywords!(Level {
    Junior = "junior",
    Mid = "mid",
    Senior = "senior",
    Staff = "staff",
});

keywords!(
    /// What a learner or candidate can expect of a run.
    Prediction {
        DoubleHold = "double-hold",
        BadWrite = "bad-write",
        RanTwice = "ran-twice",
        Stuck = "stuck",
        LockLost = "lock-lost",
        NobodyGotIn = "nobody-got-in",
        Safe = "safe",
    }
);
