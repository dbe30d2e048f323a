//! Redisson's defaults, and the first version that has each change. `docs/model.md` says what they mean to users.

use crate::client::Library;
use crate::client::library::DEFAULT_LEASE;
use crate::client::transport::{Acks, Backoff, Connecting, Counting, Meanwhile, Policy, Reconnect, Style};
use crate::redis::Layout;
use crate::scenario::{
    LockMode, LockSettings, MS, Micros, OnError, Owner, Recipe, Retry, SECOND, Span, Version,
};
use crate::server::OnSlotMove;
use crate::trace::Renewal;

/// Fixed for format 1, so that a stored scenario keeps its meaning.
const DEFAULT_VERSION: Version = Version(4, 7, 0);

/// Each unlock takes one hold off the watchdog's count. Before, only one that freed the key stopped it.
pub const COUNTS_WATCHED_HOLDS: Version = Version(3, 10, 5);
/// Before, unlocking a key that was gone succeeded, and woke the waiters.
const REFUSES_MISSING_KEY: Version = Version(3, 10, 6);
/// Before, the entry stayed, and so a later lock started no timer.
const DROPS_ENTRY_AFTER_ERROR: Version = Version(3, 14, 0);
/// `WAIT` was sent from 3.12.5, and nothing waited for its answer.
const WAITS_FOR_REPLICAS: Version = Version(3, 14, 1);
/// `unlockInner`, which is RedLock's unlock and undoes a pass. Before, it asked all nodes at once.
pub const MULTILOCK_UNDOES_IN_TURN: Version = Version(3, 15, 1);
/// Before, a request that timed out was resent at once.
const RESTS_AFTER_TIMEOUT: Version = Version(3, 15, 2);
const DROPS_ENTRY_AFTER_REFUSAL: Version = Version(3, 16, 1);
const NEEDS_ALL_ACKS: Version = Version(3, 16, 7);
/// Before, it was `PEXPIRE 0`, which deletes the key.
const ZERO_LEASE_MEANS_WATCHDOG: Version = Version(3, 17, 1);
/// Before, a wait of 0 had run out after the first node.
pub const MULTILOCK_TAKES_ZERO_WAIT: Version = Version(3, 17, 1);
const NEEDS_ONE_ACK: Version = Version(3, 17, 5);
/// `INFO REPLICATION` before each write that waits for replicas.
const COUNTS_REPLICAS: Version = Version(3, 18, 1);
/// It unlocks after an acquire that no replica acknowledged, and does not yet try again.
pub const UNDOES_UNSYNCED: Version = Version(3, 20, 0);
const RETRIES_UNSYNCED: Version = Version(3, 20, 1);
/// `SSUBSCRIBE` in a cluster.
const SHARDS_SUBSCRIPTIONS: Version = Version(3, 22, 0);
const LATCHES_UNLOCKS: Version = Version(3, 24, 0);
/// The error's text grew, and its handlers no longer knew it.
const STOPS_RETRYING_UNSYNCED: Version = Version(3, 25, 0);
const REMEMBERS_REPLICA_COUNT: Version = Version(3, 27, 0);
const RESENDS_READ_ONLY: Version = Version(3, 27, 1);
/// Before, it asked all nodes at once, so a failure on one left no other locked.
pub const MULTILOCK_UNLOCKS_IN_TURN: Version = Version(3, 27, 2);
pub const MULTILOCK_ANSWERS_IS_HELD: Version = Version(3, 27, 2);
const RESENDS_NO_REPLICAS: Version = Version(3, 31, 0);
const STOPS_RESENDING_UNSYNCED_WRITES: Version = Version(3, 37, 0);
/// One timer for all keys, which goes on after an error.
pub const SHARES_RENEWAL_TIMER: Version = Version(3, 44, 0);
/// Before, a thread that had re-entered stayed first in its key's queue for ever.
const FORGETS_REENTRY: Version = Version(3, 46, 0);
const FORGETS_READ_REENTRY: Version = Version(4, 7, 0);
/// `WAITAOF` in place of `WAIT`, if the primary has an append-only file.
const WAITS_FOR_DISKS: Version = Version(3, 46, 0);
/// `useScriptCache` is on by default.
const CACHES_SCRIPTS: Version = Version(3, 46, 0);
const RETRIES_UNSYNCED_AGAIN: Version = Version(3, 47, 0);
/// Gaps with jitter, and one more resend.
const HAS_DELAY_STRATEGIES: Version = Version(3, 48, 0);
const DRAWS_ITS_TICK: Version = Version(3, 49, 0);
const RESENDS_FOLLOW_PROMOTION: Version = Version(3, 52, 0);
const RETRY_KEEPS_LATCH: Version = Version(3, 52, 0);
const STOPS_WAITING_FOR_DISKS: Version = Version(4, 0, 0);
/// A request passes over the pool's dead connections, and opens a new one.
const SKIPS_DEAD_CONNECTIONS: Version = Version(4, 3, 1);
/// A lock starts no renewal timer while one is set.
pub const KEEPS_ONE_TIMER: Version = Version(4, 9, 0);
/// A scan of the cluster that finds a slot moved subscribes on its new shard.
const SUBSCRIPTIONS_FOLLOW_SLOT: Version = Version(4, 9, 0);

/// The watchdog's defects, for the analysis to name.
impl Library {
    /// Whether a watchdog that ends like this leaves its entry behind, so that locking again starts none.
    pub fn keeps_entry_after(&self, renewal: Renewal) -> bool {
        let fixed_in = match renewal {
            Renewal::Refused => DROPS_ENTRY_AFTER_REFUSAL,
            Renewal::GaveUp => DROPS_ENTRY_AFTER_ERROR,
            Renewal::Renewed | Renewal::Failed => return false,
        };
        self.has_redisson_watchdog() && self.is_since(COUNTS_WATCHED_HOLDS) && !self.is_since(fixed_in)
    }

    pub fn leaks_reentered_thread(&self) -> bool {
        let fixed_in = if self.mode == LockMode::Write { FORGETS_REENTRY } else { FORGETS_READ_REENTRY };
        self.has_redisson_watchdog() && self.is_since(SHARES_RENEWAL_TIMER) && !self.is_since(fixed_in)
    }

    pub fn keeps_watchdog_after_partial_unlock(&self) -> bool {
        self.has_redisson_watchdog() && !self.is_since(COUNTS_WATCHED_HOLDS)
    }

    fn has_redisson_watchdog(&self) -> bool {
        self.watchdog && self.layout.is_hash()
    }
}

pub fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let version = settings.version.unwrap_or(DEFAULT_VERSION);
    let basic = Library::basic(recipe, settings, Some(DEFAULT_LEASE));
    let means_watchdog = basic.lease == Some(0) && version >= ZERO_LEASE_MEANS_WATCHDOG;
    let lease = if means_watchdog { Some(DEFAULT_LEASE) } else { basic.lease };
    let timeout = settings.timeout.map_or(basic.timeout, |timeout| timeout.0);
    let library = Library {
        version: Some(version),
        layout: Layout::Hash,
        owner: Owner::Thread,
        lease,
        watchdog: true,
        renew_every: lease.unwrap_or(DEFAULT_LEASE) / 3,
        on_renew_error: if version >= SHARES_RENEWAL_TIMER { OnError::Retry } else { OnError::Stop },
        retry: Retry::Notify,
        sync: version >= WAITS_FOR_REPLICAS,
        resends: if version >= HAS_DELAY_STRATEGIES { 4 } else { 3 },
        transport: transport(version, timeout),
        ..basic
    }
    .with(settings);
    Library { watchdog: library.watchdog || means_watchdog, ..library }
}

fn transport(version: Version, timeout: Option<Micros>) -> Policy {
    let resend_gap = if version >= HAS_DELAY_STRATEGIES {
        Backoff { first: Span::between(500 * MS, SECOND), doublings: 1, longest: 2 * SECOND }
    } else {
        Backoff::fixed(1500 * MS)
    };
    let reconnect = if version >= SKIPS_DEAD_CONNECTIONS {
        Reconnect::ON_DEMAND
    } else if version >= HAS_DELAY_STRATEGIES {
        JITTERED_CONNECTION_WATCHDOG
    } else {
        CONNECTION_WATCHDOG
    };
    let acks = if version >= NEEDS_ONE_ACK {
        Acks::One
    } else if version >= NEEDS_ALL_ACKS {
        Acks::All
    } else {
        Acks::Ignored
    };
    let counting = if version >= REMEMBERS_REPLICA_COUNT {
        Counting::AfterShortfall
    } else if version >= COUNTS_REPLICAS {
        Counting::EachTime
    } else {
        Counting::Never
    };
    let on_slot_move = if version >= SUBSCRIPTIONS_FOLLOW_SLOT {
        OnSlotMove::Returns
    } else if version >= SHARDS_SUBSCRIPTIONS {
        OnSlotMove::Ends
    } else {
        OnSlotMove::Stays
    };
    Policy {
        resend_gap,
        rests_after_timeout: version >= RESTS_AFTER_TIMEOUT,
        on_slot_move,
        counting,
        tick: Some(tick(version, timeout)),
        resends_unsynced_writes: version < STOPS_RESENDING_UNSYNCED_WRITES,
        resends_read_only: version >= RESENDS_READ_ONLY,
        resends_no_replicas: version >= RESENDS_NO_REPLICAS,
        pins_resends: version < RESENDS_FOLLOW_PROMOTION,
        latches_unlocks: version >= LATCHES_UNLOCKS,
        retry_keeps_latch: version >= RETRY_KEEPS_LATCH,
        unlocks_missing_key: version < REFUSES_MISSING_KEY,
        caches_scripts: version >= CACHES_SCRIPTS,
        acks,
        waits_for_disks: (WAITS_FOR_DISKS..STOPS_WAITING_FOR_DISKS).contains(&version),
        retries_unsynced: (RETRIES_UNSYNCED..STOPS_RETRYING_UNSYNCED).contains(&version)
            || version >= RETRIES_UNSYNCED_AGAIN,
        connections: Connecting { style: Style::KeptPool, reconnect, ..Connecting::POOL },
        ..Policy::PLAIN
    }
}

/// `ConnectionWatchdog` reopens the pool's connections, and until then a request gets none.
const CONNECTION_WATCHDOG: Reconnect = Reconnect {
    gap: Backoff { first: Span::exactly(4 * MS), doublings: 16, longest: 8192 * MS },
    jitter: Span::exactly(0),
    tick: Some(100 * MS),
    meanwhile: Meanwhile::Refuse,
};

/// The same with `reconnectionDelay`'s jitter.
const JITTERED_CONNECTION_WATCHDOG: Reconnect = Reconnect {
    gap: Backoff { first: Span::between(50 * MS, 100 * MS), doublings: 7, longest: 10 * SECOND },
    tick: None,
    ..CONNECTION_WATCHDOG
};

/// The wheel's tick comes from the last two digits of the reply timeout or a resend's gap, whichever is less.
fn tick(version: Version, timeout: Option<Micros>) -> Span {
    let shortest_ms = timeout.unwrap_or(Micros::MAX).min(1500 * MS) / MS;
    let draws = version >= DRAWS_ITS_TICK;
    if draws && shortest_ms >= 500 {
        return Span::between(10 * MS, 49 * MS);
    }
    let tick_ms = match shortest_ms {
        _ if !draws && version >= HAS_DELAY_STRATEGIES => 100,
        100 => 50,
        _ if shortest_ms % 100 == 0 => 100,
        _ => (shortest_ms % 100 / 2).max(if draws { 10 } else { 1 }),
    };
    Span::exactly(tick_ms * MS)
}
