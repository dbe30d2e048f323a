//! How a library's Redis client waits, resends and connects.

use crate::redis::Error;
use crate::scenario::{MS, Micros, SECOND, Span};
use crate::server::OnSlotMove;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The reply timeout of everything but the lock call.
    pub holder_timeout: Option<Micros>,
    pub resend_gap: Backoff,
    /// Whether that gap also follows a timeout.
    pub rests_after_timeout: bool,
    /// The step of the wheel that renewals, timeouts and resends wait on. A range is drawn at start-up.
    pub tick: Option<Span>,
    /// Whether the first majority either way ends a call to several nodes.
    pub first_majority_decides: bool,
    /// Whether an acquire or unlock that timed out is sent again even without `WAIT`.
    pub resends_unsynced_writes: bool,
    /// Whether a request is sent again if its first try finds nobody listening.
    pub resends_refused: bool,
    pub resends_read_only: bool,
    pub resends_no_replicas: bool,
    /// Whether a write's resends stay with the node that it first went to, even after a failover.
    pub pins_resends: bool,
    /// Whether the unlock script keeps its reply for its own resends.
    pub latches_unlocks: bool,
    /// Whether that also holds for the resend of an unlock that no replica acknowledged.
    pub retry_keeps_latch: bool,
    /// Whether the unlock script reports success for a key that is gone.
    pub unlocks_missing_key: bool,
    /// Whether scripts go by their digest, so that a resend after a timeout can name one that a new primary lacks.
    pub caches_scripts: bool,
    pub on_slot_move: OnSlotMove,
    pub counting: Counting,
    /// Whether a replica counts only once the write is on its disk, if it has one.
    pub waits_for_disks: bool,
    pub acks: Acks,
    /// Whether a call with too few acknowledgements is tried again, within `resends`.
    pub retries_unsynced: bool,
    pub connections: Connecting,
}

impl Policy {
    /// A client with a pool and a timeout, which resends nothing unless the file says so.
    pub const PLAIN: Policy = Policy {
        holder_timeout: Some(3 * SECOND),
        resend_gap: Backoff::fixed(0),
        rests_after_timeout: true,
        tick: None,
        first_majority_decides: false,
        resends_unsynced_writes: true,
        resends_refused: true,
        resends_read_only: true,
        resends_no_replicas: false,
        pins_resends: false,
        latches_unlocks: false,
        retry_keeps_latch: false,
        caches_scripts: false,
        on_slot_move: OnSlotMove::Stays,
        counting: Counting::Never,
        waits_for_disks: false,
        unlocks_missing_key: false,
        acks: Acks::One,
        retries_unsynced: false,
        connections: Connecting::POOL,
    };

    /// Whether a request that got this error is sent again, within `resends`.
    pub fn resends(&self, error: Error, is_first_try: bool) -> bool {
        let passes = matches!(error, Error::Reset | Error::TryAgain | Error::ClusterDown);
        passes
            || (error == Error::Refused && (self.resends_refused || !is_first_try))
            || (error == Error::ReadOnly && self.resends_read_only)
            || (error == Error::NoReplicas && self.resends_no_replicas)
    }
}

/// When a write that waits for replicas first asks the primary how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    Never,
    EachTime,
    /// After a `WAIT` that fell short, and on a cluster's new primary.
    AfterShortfall,
}

/// How many replicas must answer `WAIT` for the call to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acks {
    Ignored,
    One,
    All,
}

/// Gaps that double from one to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backoff {
    /// Drawn afresh for each gap.
    pub first: Span,
    pub doublings: u8,
    pub longest: Micros,
}

impl Backoff {
    pub const fn fixed(gap: Micros) -> Self {
        Backoff { first: Span::exactly(gap), doublings: 0, longest: gap }
    }

    /// The gap after so many others, given a draw from `first`.
    pub fn gap(&self, drawn: Micros, earlier_gaps: u32) -> Micros {
        (drawn << earlier_gaps.min(self.doublings.into())).min(self.longest)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Connecting {
    pub style: Style,
    /// The round trips that a new connection takes before its first request, TCP's own included.
    pub handshake: u8,
    /// Whether each of them, and then the request, gets the whole timeout.
    pub times_each_round_trip: bool,
    /// Whether a request that times out first opens another connection for the pool, and only then fails.
    pub replaces_before_failing: bool,
    /// Whether its watchdog has run beside a thread, so that the pool has another connection after a timeout.
    pub has_spare: bool,
    /// How the connection that the whole process shares comes back.
    pub reconnect: Reconnect,
}

impl Connecting {
    pub const POOL: Connecting = Connecting {
        style: Style::Pool,
        handshake: 2,
        times_each_round_trip: true,
        replaces_before_failing: false,
        has_spare: false,
        reconnect: Reconnect::ON_DEMAND,
    };
    pub const OLD_JEDIS: Connecting = Connecting { style: Style::UntestedPool, ..Connecting::POOL };
    /// From Commons Pool 2.13, `invalidateObject` adds an object, on the caller's thread.
    pub const JEDIS: Connecting = Connecting { replaces_before_failing: true, ..Connecting::OLD_JEDIS };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Each request has a connection to itself, and a timeout closes it. Subscriptions share another.
    Pool,
    /// A pool that lends connections untested, so that each one that the server has dropped fails a request.
    UntestedPool,
    /// A pool that is kept full, so that a timeout costs no handshake. A request whose connection breaks
    /// is left to its timeout.
    KeptPool,
    /// All requests to a node share one connection.
    Multiplexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reconnect {
    pub gap: Backoff,
    /// Added to each gap.
    pub jitter: Span,
    /// Each gap is rounded up to this.
    pub tick: Option<Micros>,
    pub meanwhile: Meanwhile,
}

impl Reconnect {
    pub const ON_DEMAND: Reconnect = Reconnect {
        gap: Backoff::fixed(100 * MS),
        jitter: Span::exactly(0),
        tick: None,
        meanwhile: Meanwhile::Dial,
    };
}

/// What becomes of a request while the node's connection is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meanwhile {
    /// It tries to connect.
    Dial,
    /// It fails at once.
    Refuse,
    /// It waits in the client, and fails at each multiple of so many attempts.
    Queue { attempts: u32 },
}
