//! Everything that the lock's mechanisms need to know about a library and its settings.

use crate::redis::Layout;
use crate::scenario::*;
use crate::server::Servers;

/// One recipe's row with the file's settings applied. Mechanisms read these and never a recipe's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    /// For labels only.
    pub recipe: Recipe,
    /// For labels only. Set for libraries whose behaviour depends on it.
    pub version: Option<Version>,
    pub backend: Backend,
    pub acquire: Acquire,
    pub owner: Owner,
    /// Threads of one process queue on a local lock before any of them asks Redis.
    pub local_lock: bool,
    /// The client counts re-entries itself, so an inner unlock does not reach the store.
    /// Nor does an inner lock, unless there is a `local_lock`.
    pub reenters_locally: bool,
    pub lease: Option<Micros>,
    /// Whether the library accepts a key with no TTL.
    pub lease_optional: bool,
    pub token: TokenSource,

    pub wait: Option<Micros>,
    pub retry: Retry,
    pub tries: Option<u64>,
    /// What a try that ends in an error does to the lock call.
    pub on_acquire_error: OnError,

    /// `None` for a lock that lives on one server.
    pub quorum: Option<Quorum>,
    pub fan_out: FanOut,
    /// Whether a grant counts only while some of the lease is left.
    pub checks_validity: bool,
    /// Whether elapsed time comes from a clock that cannot jump.
    pub monotonic_clock: bool,
    pub clean_up: CleanUp,

    pub watchdog: bool,
    pub renew: Renew,
    pub renew_every: Micros,
    /// How soon a failed renewal is tried again, if that is sooner than `renew_every`.
    pub renew_retry: Option<Micros>,
    pub timer: RenewTimer,
    pub on_renew_error: OnError,
    pub on_loss: OnLoss,
    /// Whether renewal stops once the client's own reckoning says the lease is over.
    pub stops_at_local_expiry: bool,

    pub release: Release,
    pub release_order: ReleaseOrder,
    /// Whether the watchdog runs until unlock returns, and not only until it is called.
    pub renews_while_unlocking: bool,
    /// Whether an unlock without a quorum is tried again, as often as an acquire is.
    pub retries_release: bool,

    /// Whether writes are followed by `WAIT`.
    pub sync: bool,
    /// Whether `WAIT` must hear from every replica, not only one.
    pub sync_needs_all: bool,
    /// Whether too few acknowledgements make the call fail.
    pub sync_is_checked: bool,
    /// Whether a failed `WAIT` is tried again, within `resends`. An acquire unlocks first.
    pub sync_retries: bool,

    pub timeout: Option<Micros>,
    /// The reply timeout of everything but the lock call.
    pub holder_timeout: Option<Micros>,
    pub resends: u8,
    pub resend_gap: Backoff,
    /// Whether acquire and unlock are sent again after a timeout even without `WAIT`.
    pub resends_unsynced_writes: bool,
    /// Whether a write's resends stay with the node that it first went to, even after a failover.
    pub pins_resends: bool,
    /// `None` if a broken connection comes back when it is needed.
    pub reconnect: Option<Reconnect>,
    /// The step of the wheel that renewals, timeouts and resends wait on, or zero. A range is drawn at start-up.
    pub tick: Span,
}

/// Attempts to reach a crashed node, with gaps that double.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reconnect {
    pub first: Micros,
    pub longest: Micros,
    pub jitter: Span,
    /// Each gap is rounded up to this, unless it is zero.
    pub tick: Micros,
    /// Requests wait in the client, and fail at each multiple of this many attempts. With zero they fail at once.
    pub queues_for: u32,
}

/// A gap that is drawn afresh for each resend, and doubles from one to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backoff {
    pub first: Span,
    pub doublings: u8,
    pub longest: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Redis,
    /// Sessions, a queue of waiters, and state that survives a failover.
    Consensus,
    /// No lock is taken.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acquire {
    SetNx,
    SetnxThenExpire,
    Script(Layout),
}

/// How a quorum lock asks its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FanOut {
    /// All at once, waiting for every reply.
    Parallel,
    /// All at once; the first majority either way decides.
    Race,
    /// One after another, each with its own watchdog.
    Sequence,
}

/// How an unlock reaches its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReleaseOrder {
    Together,
    InTurn,
    /// In turn, stopping at the first that fails.
    UntilFailure,
}

/// When a failed acquire releases what it may have taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CleanUp {
    Never,
    EachTry,
    LastTry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenewTimer {
    /// One for each hold, armed again after each reply.
    PerHold,
    /// One for each hold, on a fixed beat.
    FixedRate,
    /// One for each key in a process. It renews for the first thread only, and all fall with it.
    PerKey,
    /// One for all the keys of a process.
    Shared,
}

impl Library {
    /// Under this, a third of the lease is less than Redis's millisecond.
    pub const SHORTEST_LEASE: Micros = 3 * MS;

    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub fn layout(&self) -> Layout {
        match self.acquire {
            Acquire::Script(layout) => layout,
            _ => Layout::String,
        }
    }

    /// How many of `nodes` must agree.
    pub fn needed(&self, nodes: u32) -> u32 {
        match self.quorum {
            Some(Quorum::Majority) => nodes / 2 + 1,
            _ => nodes,
        }
    }

    /// The part of the lease that a client relies on, allowing 1% and 2 ms for clock drift.
    pub fn validity(&self) -> Option<Micros> {
        self.lease.map(|lease| lease - lease / 100 - 2 * MS)
    }

    /// Every setting spelled out, to show what a key that is left out means.
    pub fn as_settings(&self) -> LockSettings {
        LockSettings {
            recipe: Some(self.recipe),
            version: self.version,
            lease: Some(Lease(self.lease)),
            watchdog: Some(self.watchdog),
            wait: Some(Patience(self.wait)),
            retry: Some(self.retry),
            release: Some(self.release),
            renew: Some(self.renew),
            renew_every: Some(Duration(self.renew_every)),
            on_renew_error: Some(self.on_renew_error),
            tries: self.tries,
            quorum: self.quorum,
            token: Some(self.token),
            on_loss: Some(self.on_loss),
            owner: Some(self.owner),
            sync: Some(self.sync),
            timeout: Some(Patience(self.timeout)),
            resends: Some(self.resends.into()),
        }
    }

    /// Without what has no effect on these servers.
    pub fn on(self, servers: &Servers) -> Library {
        Library {
            sync: self.sync && servers.has_replicas(),
            pins_resends: self.pins_resends && servers.topology == Topology::Cluster,
            ..self
        }
    }

    /// The error names the key at fault.
    pub fn new(settings: &LockSettings) -> Result<Library, (Cause, &'static str)> {
        let row = super::recipes::row(settings);
        // The row replaces a lease of 0 if the library takes that to mean "use the watchdog".
        let zero_means_watchdog = settings.lease == Some(Lease(Some(0))) && row.lease != Some(0);
        let watchdog = zero_means_watchdog || settings.watchdog.unwrap_or(row.watchdog);
        let is_own_release = settings.release.is_none_or(|it| it == row.release)
            && settings.quorum.is_none_or(|it| Some(it) == row.quorum);
        let library = Library {
            owner: settings.owner.unwrap_or(row.owner),
            token: settings.token.unwrap_or(row.token),
            wait: settings.wait.map_or(row.wait, |wait| wait.0),
            retry: settings.retry.unwrap_or(row.retry),
            tries: settings.tries.or(row.tries),
            quorum: settings.quorum.or(row.quorum),
            clean_up: if settings.quorum.is_some() && row.quorum.is_none() {
                CleanUp::EachTry
            } else {
                row.clean_up
            },
            watchdog: watchdog && row.lease.is_some_and(|lease| lease > 0),
            renew: settings.renew.unwrap_or(row.renew),
            renew_every: settings.renew_every.map_or(row.renew_every, |every| every.0),
            on_renew_error: settings.on_renew_error.unwrap_or(row.on_renew_error),
            on_loss: settings.on_loss.unwrap_or(row.on_loss),
            release: settings.release.unwrap_or(row.release),
            sync: settings.sync.unwrap_or(row.sync) && row.backend() == Backend::Redis,
            timeout: settings.timeout.map_or(row.timeout, |timeout| timeout.0),
            holder_timeout: settings.timeout.map_or(row.holder_timeout, |timeout| timeout.0),
            release_order: if is_own_release { row.release_order } else { ReleaseOrder::Together },
            resends: settings.resends.map_or(row.resends, |resends| resends.min(u8::MAX.into()) as u8),
            ..row
        };
        Limit::Resends.admit(library.resends.into()).map_err(|cause| (cause, "resends"))?;
        let takes_zero = library.version.is_some() && library.lease == Some(0);
        match library.lease {
            None if !library.lease_optional => Err((Cause::NeedsLease(library.recipe), "lease")),
            Some(..Self::SHORTEST_LEASE) if !takes_zero => Err((Cause::LeaseTooShort, "lease")),
            _ if library.watchdog && library.renew_every == 0 => Err((Cause::MustBePositive, "renew_every")),
            _ if library.tries == Some(0) => Err((Cause::MustBePositive, "tries")),
            _ if library.timeout == Some(0) => Err((Cause::MustBePositive, "timeout")),
            _ => Ok(library),
        }
    }
}
