//! Each library as a row of settings, with its real defaults. No other file tests a recipe's name.

use super::{Acquire, Backend, Backoff, CleanUp, FanOut, Library, Reconnect, ReleaseOrder, RenewTimer};
use crate::redis::Layout;
use crate::scenario::*;

/// Fixed for format 1, so that a stored scenario keeps its meaning.
const DEFAULT_REDISSON: Version = Version(4, 7, 0);
const DEFAULT_LEASE: Micros = 30 * SECOND;

/// Whether `./dev conformance` plays this recipe and version on real Redis, with the real library if it has one.
/// The others are modelled from their source.
pub fn is_checked_against_real(library: &Library) -> bool {
    const PLAYED: [Version; 3] = [Version(3, 27, 2), Version(4, 7, 0), Version(4, 8, 0)];
    !matches!(library.recipe, Recipe::ShedLock | Recipe::Etcd | Recipe::ZooKeeper | Recipe::None)
        && library.version.is_none_or(|version| PLAYED.contains(&version))
}

/// The library's row, for the lease and version that the settings ask for.
pub(crate) fn row(settings: &LockSettings) -> Library {
    let recipe = settings.recipe.unwrap_or(Recipe::Redisson);
    let default_lease = match recipe {
        Recipe::Redsync => Some(8 * SECOND),
        Recipe::RedisPy => None,
        Recipe::Spring | Recipe::Etcd => Some(60 * SECOND),
        // Curator asks for 60 s, and a server with the sample 2 s tick grants 40 s.
        Recipe::ZooKeeper => Some(40 * SECOND),
        _ => Some(DEFAULT_LEASE),
    };
    // Redis counts whole milliseconds.
    let lease = settings.lease.map_or(default_lease, |lease| lease.0).map(|lease| (lease + MS - 1) / MS * MS);
    let length = lease.unwrap_or(DEFAULT_LEASE);
    let plain = plain(recipe, lease);
    let timeout = settings.timeout.map_or(plain.timeout, |timeout| timeout.0);
    let version = settings.version.unwrap_or(DEFAULT_REDISSON);
    let redisson = || redisson(plain, version, timeout);
    let redisson_over = |quorum| Library {
        quorum: Some(quorum),
        fan_out: FanOut::Sequence,
        clean_up: CleanUp::EachTry,
        on_acquire_error: OnError::Retry,
        ..redisson()
    };
    let redlock = Library {
        quorum: Some(Quorum::Majority),
        checks_validity: true,
        stops_at_local_expiry: true,
        clean_up: CleanUp::EachTry,
        lease_optional: false,
        ..plain
    };
    let session = Library {
        backend: Backend::Consensus,
        acquire: Acquire::Script(Layout::OwnedString),
        lease_optional: false,
        retry: Retry::Notify,
        clean_up: CleanUp::LastTry,
        watchdog: true,
        renew_retry: Some(500 * MS),
        stops_at_local_expiry: true,
        monotonic_clock: true,
        ..plain
    };
    match recipe {
        Recipe::SetNx => plain,
        Recipe::SetnxExpire => Library { acquire: Acquire::SetnxThenExpire, lease_optional: false, ..plain },
        Recipe::Redisson => redisson(),
        Recipe::RedissonMulti => {
            Library { release_order: ReleaseOrder::UntilFailure, ..redisson_over(Quorum::All) }
        }
        Recipe::RedissonRedlock => Library {
            release_order: if version >= Version(3, 15, 1) {
                ReleaseOrder::InTurn
            } else {
                ReleaseOrder::Together
            },
            ..redisson_over(Quorum::Majority)
        },
        Recipe::Redlock => Library {
            timeout: Some(50 * MS),
            holder_timeout: Some(50 * MS),
            retry: every(50, 150),
            ..redlock
        },
        Recipe::Redsync => Library {
            timeout: Some(length / 20),
            retry: every(50, 249),
            tries: Some(32),
            monotonic_clock: true,
            ..redlock
        },
        Recipe::NodeRedlock => Library {
            acquire: Acquire::Script(Layout::String),
            fan_out: FanOut::Race,
            checks_validity: false,
            clean_up: CleanUp::LastTry,
            retries_release: true,
            timeout: None,
            holder_timeout: None,
            retry: every(100, 300),
            tries: Some(11),
            renew_every: (length - length / 100 - 502 * MS).max(length / 3),
            renew_retry: Some(200 * MS),
            // The defaults of ioredis 6, the client under it.
            reconnect: Some(Reconnect {
                first: 50 * MS,
                longest: 5 * SECOND,
                jitter: Span::between(0, 199 * MS),
                tick: 0,
                queues_for: 21,
            }),
            ..redlock
        },
        Recipe::RedisPy => Library {
            on_acquire_error: OnError::Stop,
            monotonic_clock: true,
            timeout: Some(5 * SECOND),
            holder_timeout: Some(5 * SECOND),
            resends: 10,
            resend_gap: Backoff { first: Span::between(0, 20 * MS), doublings: 9, longest: SECOND },
            ..plain
        },
        Recipe::Spring => Library {
            acquire: Acquire::Script(Layout::OwnedString),
            owner: Owner::Process,
            local_lock: true,
            reenters_locally: true,
            lease_optional: false,
            on_acquire_error: OnError::Stop,
            ..plain
        },
        Recipe::ShedLock => Library {
            wait: Some(0),
            lease_optional: false,
            on_acquire_error: OnError::Stop,
            release: Release::Del,
            renew: Renew::Overwrite,
            renew_every: length / 2,
            timer: RenewTimer::FixedRate,
            on_renew_error: OnError::Stop,
            stops_at_local_expiry: true,
            ..plain
        },
        Recipe::Etcd => session,
        Recipe::ZooKeeper => {
            Library { renew_every: (length / 3).min(10 * SECOND), reenters_locally: true, ..session }
        }
        Recipe::None => Library { backend: Backend::None, ..plain },
    }
}

fn every(low_ms: i64, high_ms: i64) -> Retry {
    Retry::Every(Span::between(low_ms * MS, high_ms * MS))
}

fn fixed_gap(gap: Micros) -> Backoff {
    Backoff { first: Span::exactly(gap), doublings: 0, longest: gap }
}

/// `SET NX PX` with a random value and a checked release: the row that the others vary.
fn plain(recipe: Recipe, lease: Option<Micros>) -> Library {
    Library {
        recipe,
        version: None,
        backend: Backend::Redis,
        acquire: Acquire::SetNx,
        owner: Owner::Acquisition,
        local_lock: false,
        reenters_locally: false,
        lease,
        lease_optional: true,
        token: TokenSource::Store,
        wait: None,
        retry: every(100, 100),
        tries: None,
        on_acquire_error: OnError::Retry,
        quorum: None,
        fan_out: FanOut::Parallel,
        checks_validity: false,
        monotonic_clock: false,
        clean_up: CleanUp::Never,
        watchdog: false,
        renew: Renew::Compare,
        renew_every: lease.unwrap_or(DEFAULT_LEASE) / 3,
        renew_retry: None,
        timer: RenewTimer::PerHold,
        on_renew_error: OnError::Retry,
        on_loss: OnLoss::Continue,
        stops_at_local_expiry: false,
        release: Release::Compare,
        release_order: ReleaseOrder::Together,
        renews_while_unlocking: false,
        retries_release: false,
        sync: false,
        sync_needs_all: false,
        sync_is_checked: true,
        sync_retries: false,
        timeout: Some(3 * SECOND),
        holder_timeout: Some(3 * SECOND),
        resends: 0,
        resend_gap: fixed_gap(0),
        resends_unsynced_writes: true,
        pins_resends: false,
        reconnect: None,
        tick: Span::exactly(0),
    }
}

/// Redisson takes its tick from the last two digits of the reply timeout or a resend's gap, whichever is less.
fn redisson_tick(version: Version, timeout: Option<Micros>) -> Span {
    let shortest_ms = timeout.unwrap_or(Micros::MAX).min(1500 * MS) / MS;
    match (version >= Version(3, 48, 0), version >= Version(3, 49, 0), shortest_ms) {
        (_, true, 500..) => Span::between(10 * MS, 49 * MS),
        (true, false, _) => Span::exactly(100 * MS),
        (.., 100) => Span::exactly(50 * MS),
        (.., ms) if ms % 100 == 0 => Span::exactly(100 * MS),
        (_, is_floored, ms) => Span::exactly((ms % 100 / 2).max(if is_floored { 10 } else { 1 }) * MS),
    }
}

fn redisson(plain: Library, version: Version, timeout: Option<Micros>) -> Library {
    let since = |major, minor, patch| version >= Version(major, minor, patch);
    // A lease of 0 came to mean "use the watchdog". Before that it was PEXPIRE 0, which deletes the key.
    let lease = if plain.lease == Some(0) && since(3, 17, 1) { Some(DEFAULT_LEASE) } else { plain.lease };
    let jittered = Backoff { first: Span::between(500 * MS, SECOND), doublings: 1, longest: 2 * SECOND };
    Library {
        version: Some(version),
        acquire: Acquire::Script(Layout::Hash),
        owner: Owner::Thread,
        lease,
        lease_optional: false,
        retry: Retry::Notify,
        on_acquire_error: OnError::Stop,
        watchdog: true,
        renew_every: lease.unwrap_or(DEFAULT_LEASE) / 3,
        timer: if since(3, 44, 0) { RenewTimer::Shared } else { RenewTimer::PerKey },
        on_renew_error: if since(3, 44, 0) { OnError::Retry } else { OnError::Stop },
        renews_while_unlocking: true,
        sync: since(3, 12, 5),
        sync_needs_all: since(3, 16, 7) && !since(3, 17, 5),
        sync_is_checked: since(3, 16, 7),
        sync_retries: since(3, 47, 0) || (since(3, 20, 1) && !since(3, 25, 0)),
        resends: if since(3, 48, 0) { 4 } else { 3 },
        resend_gap: if since(3, 48, 0) { jittered } else { fixed_gap(1500 * MS) },
        resends_unsynced_writes: !since(3, 37, 0),
        pins_resends: !since(3, 52, 0),
        reconnect: (!since(3, 48, 0)).then_some(Reconnect {
            first: 4 * MS,
            longest: 8192 * MS,
            jitter: Span::exactly(0),
            tick: 100 * MS,
            queues_for: 0,
        }),
        tick: redisson_tick(version, timeout),
        ..plain
    }
}
