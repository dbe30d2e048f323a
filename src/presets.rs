//! The scenarios that come with Leaseline, from `scenarios/`.

pub struct Preset {
    /// The file's name without its extension.
    pub id: &'static str,
    pub text: &'static str,
}

macro_rules! presets {
    ($($id:literal)*) => {
        /// In the picker's order.
        pub const PRESETS: &[Preset] =
            &[$(Preset { id: $id, text: include_str!(concat!("../scenarios/", $id, ".toml")) }),*];
        /// Where the page fetches each from, when the picker opens.
        pub const PATHS: &[&str] = &[$(concat!("scenarios/", $id, ".toml")),*];
    };
}

presets![
    "gc-pause-42s" "pause-before-renewal" "pause-after-renewal" "watchdog-stall" "cpu-throttle"
    "pause-after-check" "long-job-renewed" "lease-too-short" "latency-tail" "watchdog-gives-up" "blind-renewal"
    "one-owner-two-threads" "holder-crashes" "interrupted-job" "setnx-then-crash" "del-without-check"
    "get-then-del" "acquire-counted-twice" "shedlock-overrun" "failover-loses-lock" "failover-after-wait"
    "failover-outlasts-lease" "split-brain" "split-brain-min-replicas" "cluster-failover" "slot-migration"
    "redlock-two-nodes-down" "redlock-pause" "redlock-restart" "redsync-clock-jump" "multilock-node-down"
    "eviction" "operator-deletes" "restart-empty" "slow-command" "fencing-token" "token-repeats"
    "late-write" "unlock-before-commit" "version-check" "select-for-update"
    "lock-inside-transaction" "snapshot-before-lock" "paid-twice" "crash-after-call" "two-keys-deadlock"
    "unlock-after-failed-lock" "ignored-try-lock" "unlock-on-another-thread" "is-locked" "constant-owner"
    "slow-to-stop" "short-job-runs-twice" "starved-waiter" "readers-share" "frozen-reader" "read-lock-upgrade"
    "readers-starve-writer" "fair-dead-waiter" "semaphore-leak" "semaphore-extra-release" "k8s-cut-off"
    "k8s-frozen-leader" "advisory-idle" "advisory-vanished" "advisory-pooler" "fleet" "contended"
];

/// What the page opens on.
pub const OPENING: &str = PRESETS[0].text;
pub const BLANK: &str = include_str!("../scenarios/blank.toml");
