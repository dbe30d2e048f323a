//! The files under `lessons/` and `questions/`, in order. The page fetches them when they are asked for.

pub const LESSONS: &[&str] = &[
    "lessons/01-setnx-then-expire.toml",
    "lessons/02-someone-elses-lock.toml",
    "lessons/03-lease-shorter-than-work.toml",
    "lessons/04-watchdog.toml",
    "lessons/05-twenty-to-thirty-seconds.toml",
    "lessons/06-post-mortem.toml",
    "lessons/07-check-before-write.toml",
    "lessons/08-failover-and-wait.toml",
    "lessons/09-redlock.toml",
    "lessons/10-clocks.toml",
    "lessons/11-fencing.toml",
    "lessons/12-idempotency.toml",
    "lessons/13-lock-inside-a-transaction.toml",
    "lessons/14-side-effects.toml",
    "lessons/15-redis-etcd-or-the-database.toml",
];

pub const QUESTIONS: &[&str] = &[
    "questions/01-nightly-report.toml",
    "questions/02-order-export.toml",
    "questions/03-newsletter.toml",
    "questions/04-stock-deduction.toml",
    "questions/05-index-rebuild.toml",
    "questions/06-shared-redis.toml",
    "questions/07-settlement.toml",
    "questions/08-ledger-close.toml",
    "questions/09-two-zones.toml",
    "questions/10-etcd-migration.toml",
];
