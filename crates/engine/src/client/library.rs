//! A recipe, its version and the file's settings give a [`Library`].

use super::protocol::{AnyProtocol, Keys, Protocol, Row, etcd};
use super::transport::Policy;
use crate::redis::{Layout, Word};
use crate::scenario::{
    Action, Cause, Duration, Field, Lease, Limit, LockMode, LockSettings, MS, Micros, OnError, OnFail,
    OnLoss, Owner, Patience, Quorum, Recipe, Release, Renew, Retry, SECOND, Span, Table, TokenSource,
    Topology, Version,
};
use crate::server::{Backend, Servers};

pub const DEFAULT_LEASE: Micros = 30 * SECOND;

/// The `[lock]` keys with the library's defaults filled in. `docs/scenario.md` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    pub recipe: Recipe,
    /// Set for libraries whose behaviour depends on it.
    pub version: Option<Version>,
    pub lease: Option<Micros>,
    pub watchdog: bool,
    pub renew: Renew,
    pub renew_every: Micros,
    pub on_renew_error: OnError,
    pub on_loss: OnLoss,
    pub wait: Option<Micros>,
    pub retry: Retry,
    pub tries: Option<u64>,
    pub release: Release,
    pub owner: Owner,
    /// `None` for a lock that lives on one server.
    pub quorum: Option<Quorum>,
    pub token: TokenSource,
    pub sync: bool,
    pub timeout: Option<Micros>,
    pub resends: u8,
    pub on_fail: OnFail,
    pub stop_after: Micros,
    pub hold_at_least: Micros,
    pub mode: LockMode,
    /// Only a semaphore has any.
    pub permits: Option<u32>,
    pub renew_deadline: Option<Micros>,
    pub release_on_cancel: bool,
    /// Where the real system does not do as the file asks.
    pub objection: Option<Objection>,
    pub(super) layout: Layout,
    /// How long a fair lock keeps each waiter's turn.
    pub(super) turn_ms: i32,
    pub(super) transport: Policy,
}

/// Whom a holder expects to have the key with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Exclusive,
    /// Any number of other readers.
    Shared,
    /// Others with a permit.
    Permit,
}

impl Backend {
    pub fn of(recipe: Recipe) -> Self {
        Row::of(recipe).backend
    }
}

/// A setting that the real system refuses or changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    /// Every lock call throws, because the watchdog needs a lease of at least this.
    LeaseTooShortToRenew { least: Micros },
    /// Every lock call throws, because the least hold is longer than the lease.
    HeldPastLease,
    /// The server grants another session than the one asked for. The library has the one granted.
    SessionChanged { asked: Micros },
    /// This version cannot renew. The first that can is given.
    NoWatchdog { since: Version },
    /// Every lock call fails, because this version takes a wait of 0 to be over. The first that does not is given.
    NoZeroWait { since: Version },
    /// The library never had this version, and runs as its default one.
    NoSuchVersion { asked: Version },
    /// Every lock call fails, because the lease, the renew deadline and the retry period do not get ever shorter.
    TimesOutOfOrder,
    /// The library has no such setting, and runs without it.
    NoSuchSetting(&'static str),
}

impl Library {
    /// Under this, a third of the lease is less than Redis's millisecond.
    pub const SHORTEST_LEASE: Micros = 3 * MS;

    /// The error names the key at fault.
    pub fn new(settings: &LockSettings) -> Result<Library, (Cause, &'static str)> {
        let recipe = settings.recipe.unwrap_or(Recipe::Redisson);
        let row = Row::of(recipe);
        let asked = settings;
        let settings = &Library::own_settings(recipe, asked);
        let mut library = (row.library)(recipe, settings);
        library.objection = library.objection.or_else(|| library.first_ignored(asked));
        Limit::Resends.admit(library.resends.into()).map_err(|cause| (cause, "resends"))?;
        let is_too_short = |lease| lease < Self::SHORTEST_LEASE && !(lease == 0 && library.layout.is_hash());
        let asked_lease = settings.lease.and_then(|lease| lease.0).map(whole_milliseconds);
        if library.lease.is_none() && !row.takes_no_ttl {
            Err((Cause::NeedsLease(recipe), "lease"))
        } else if asked_lease.is_some_and(is_too_short) {
            Err((Cause::LeaseTooShort, "lease"))
        } else if library.watchdog && library.renew_every == 0 {
            Err((Cause::MustBePositive, "renew_every"))
        } else if library.tries == Some(0) {
            Err((Cause::MustBePositive, "tries"))
        } else if library.timeout == Some(0) {
            Err((Cause::MustBePositive, "timeout"))
        } else if library.permits == Some(0) {
            Err((Cause::MustBePositive, "permits"))
        } else {
            let permits = library.permits.unwrap_or(0) as usize;
            Limit::Threads.admit(permits).map_err(|cause| (cause, "permits")).map(|()| library)
        }
    }

    /// Whether the recipe has this key of `[lock]`.
    pub fn takes(recipe: Recipe, key: &str) -> bool {
        const OF_EVERY_RECIPE: [&str; 3] = ["recipe", "wait", "on_fail"];
        const OF_ONE_RECIPE: [&str; 4] = ["mode", "permits", "renew_deadline", "release_on_cancel"];
        match Row::of(recipe).keys {
            Keys::Usual => !OF_ONE_RECIPE.contains(&key),
            Keys::Only(own) => OF_EVERY_RECIPE.contains(&key) || own.split(' ').any(|it| it == key),
        }
    }

    /// The settings without the keys that the recipe does not have.
    pub fn own_settings(recipe: Recipe, settings: &LockSettings) -> LockSettings {
        let mut own = settings.clone();
        for key in settings.keys().iter().filter(|key| !Library::takes(recipe, key)) {
            own.field_mut(key).into_iter().for_each(Field::unset);
        }
        own
    }

    /// A key that the recipe does not have, unless it asks for what the library does anyway.
    fn first_ignored(&self, asked: &LockSettings) -> Option<Objection> {
        let is_ignored = |key: &&&str| {
            let typed = |settings: &LockSettings| settings.field(key)?.typed(None);
            // Under another recipe, a `version` is Redisson's.
            **key != "version"
                && !Library::takes(self.recipe, key)
                && typed(asked).is_some_and(|value| Some(value) != typed(&self.as_settings()))
        };
        asked.keys().iter().find(is_ignored).map(|key| Objection::NoSuchSetting(key))
    }

    /// Whether the recipe has a call for this step.
    pub fn has_step(recipe: Recipe, action: Action) -> bool {
        match action {
            Action::Check => recipe != Recipe::RedissonSemaphore,
            Action::CheckExists => {
                matches!(Backend::of(recipe), Backend::Redis | Backend::None)
                    && recipe != Recipe::RedissonSemaphore
            }
            _ => true,
        }
    }

    /// `SET NX PX` with a random value and a checked release, which each library's file varies. It has the
    /// file's lease, or else this one.
    pub(super) fn basic(recipe: Recipe, settings: &LockSettings, default_lease: Option<Micros>) -> Library {
        let lease = settings.lease.map_or(default_lease, |lease| lease.0).map(whole_milliseconds);
        Library {
            recipe,
            version: None,
            lease,
            watchdog: false,
            renew: Renew::Compare,
            renew_every: lease.unwrap_or(DEFAULT_LEASE) / 3,
            on_renew_error: OnError::Retry,
            on_loss: OnLoss::Continue,
            wait: None,
            retry: Retry::Every(Span::exactly(100 * MS)),
            tries: None,
            release: Release::Compare,
            owner: Owner::Acquisition,
            quorum: None,
            token: TokenSource::Store,
            sync: false,
            timeout: Policy::PLAIN.holder_timeout,
            resends: 0,
            on_fail: OnFail::End,
            stop_after: 0,
            hold_at_least: 0,
            mode: LockMode::Write,
            permits: None,
            renew_deadline: None,
            release_on_cancel: false,
            objection: None,
            turn_ms: 0,
            layout: Layout::String,
            transport: Policy::PLAIN,
        }
    }

    /// These defaults, with whatever the file sets in their place. The lease is the file's already.
    pub(super) fn with(self, settings: &LockSettings) -> Library {
        let has_ttl = self.lease.is_some_and(|lease| lease > 0);
        let holder_timeout = settings.timeout.map_or(self.transport.holder_timeout, |timeout| timeout.0);
        Library {
            watchdog: has_ttl && settings.watchdog.unwrap_or(self.watchdog),
            renew: settings.renew.unwrap_or(self.renew),
            renew_every: settings.renew_every.map_or(self.renew_every, |every| every.0),
            on_renew_error: settings.on_renew_error.unwrap_or(self.on_renew_error),
            on_loss: settings.on_loss.unwrap_or(self.on_loss),
            wait: settings.wait.map_or(self.wait, |wait| wait.0),
            retry: settings.retry.unwrap_or(self.retry),
            tries: settings.tries.or(self.tries),
            release: settings.release.unwrap_or(self.release),
            owner: settings.owner.unwrap_or(self.owner),
            quorum: settings.quorum.or(self.quorum),
            token: settings.token.unwrap_or(self.token),
            sync: settings.sync.unwrap_or(self.sync),
            timeout: settings.timeout.map_or(self.timeout, |timeout| timeout.0),
            resends: settings.resends.map_or(self.resends, |resends| resends.try_into().unwrap_or(u8::MAX)),
            on_fail: settings.on_fail.unwrap_or(self.on_fail),
            stop_after: settings.stop_after.map_or(self.stop_after, |after| after.0),
            hold_at_least: settings
                .hold_at_least
                .map_or(self.hold_at_least, |least| whole_milliseconds(least.0)),
            mode: settings.mode.unwrap_or(self.mode),
            transport: Policy { holder_timeout, ..self.transport },
            ..self
        }
    }

    /// The file's version if the library had it, or else the default.
    pub(super) fn version_among(
        settings: &LockSettings,
        is_release: fn(Version) -> bool,
        default: Version,
    ) -> (Version, Option<Objection>) {
        match settings.version {
            Some(asked) if !is_release(asked) => (default, Some(Objection::NoSuchVersion { asked })),
            version => (version.unwrap_or(default), None),
        }
    }

    /// For a library whose renewal throws unless the lease is this long.
    pub(super) fn renewing_at_least(self, least: Micros) -> Library {
        let is_too_short = self.watchdog && self.lease.is_some_and(|lease| lease < least);
        Library { objection: is_too_short.then_some(Objection::LeaseTooShortToRenew { least }), ..self }
    }

    /// As `new`, with what these servers grant, and without what has no effect on them.
    pub fn on(settings: &LockSettings, servers: &Servers) -> Result<Library, (Cause, &'static str)> {
        let mut library = Library::new(settings)?;
        if library.recipe == Recipe::Etcd {
            library = etcd::library_under(&Library::own_settings(Recipe::Etcd, settings), servers.down_after);
            library.objection = library.objection.or_else(|| library.first_ignored(settings));
        }
        Ok(library.fitted_to(servers))
    }

    fn fitted_to(self, servers: &Servers) -> Library {
        let pins_resends = self.transport.pins_resends && servers.topology == Topology::Cluster;
        Library {
            sync: self.sync && servers.has_replicas() && self.backend() == Backend::Redis,
            transport: Policy { pins_resends, ..self.transport },
            ..self
        }
    }

    pub fn backend(&self) -> Backend {
        Backend::of(self.recipe)
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether every lock call fails before it sends anything.
    pub fn throws(&self) -> bool {
        use Objection::{HeldPastLease, LeaseTooShortToRenew, TimesOutOfOrder};
        matches!(self.objection, Some(LeaseTooShortToRenew { .. } | HeldPastLease | TimesOutOfOrder))
    }

    /// The mode of a lock that is taken under this owner.
    #[inline]
    pub fn mode_of(&self, owner: Word) -> Mode {
        match self.layout {
            Layout::ReadWrite(_) if !owner.is_writer() => Mode::Shared,
            Layout::Permits => Mode::Permit,
            _ => Mode::Exclusive,
        }
    }

    /// Whether it may hold beside others with no fault.
    pub fn shares(&self) -> bool {
        self.mode != LockMode::Write || self.permits > Some(1)
    }

    /// Whether a thread that holds the lock is let in again.
    pub fn reenters(&self) -> bool {
        let store_knows_owner =
            self.layout.is_hash() && self.owner != Owner::Acquisition && self.mode != LockMode::Upgrade;
        store_knows_owner || self.backend() == Backend::Database || AnyProtocol::new(self).counts_reentries()
    }

    /// Whether the library itself remembers which thread holds, and refuses any other's unlock.
    pub fn is_bound_to_thread(&self) -> bool {
        matches!(self.recipe, Recipe::Spring | Recipe::RedisPy | Recipe::ZooKeeper | Recipe::DbAdvisory)
    }

    /// Whether an unlock on another thread fails.
    pub fn minds_thread(&self) -> bool {
        let goes_by_owner = !matches!(self.recipe, Recipe::RedissonSemaphore | Recipe::K8sLease);
        self.is_bound_to_thread() || (self.owner == Owner::Thread && goes_by_owner)
    }

    /// Whether a watchdog, if there is one, comes before the lease ends.
    pub fn renews_in_time(&self) -> bool {
        self.lease.is_none_or(|lease| self.renew_every < lease)
    }

    /// Whether a lock call that is refused goes on trying for ever.
    pub fn waits_for_ever(&self) -> bool {
        self.wait.is_none() && self.tries.is_none()
    }

    #[inline]
    pub(super) fn announces_unlocks(&self) -> bool {
        self.retry == Retry::Notify || self.layout.is_hash()
    }

    /// How many of `nodes` must agree.
    #[inline]
    pub fn needed(&self, nodes: u32) -> u32 {
        match self.quorum {
            Some(Quorum::Majority) => nodes / 2 + 1,
            Some(Quorum::All) | None => nodes,
        }
    }

    /// The part of the lease that a client relies on, allowing 1% and 2 ms for clock drift.
    pub fn validity(&self) -> Option<Micros> {
        self.lease.map(|lease| lease - lease / 100 - 2 * MS)
    }

    /// The versions of the real library that `./dev conformance` plays, oldest first.
    pub fn versions_run(&self) -> &'static [&'static str] {
        Row::of(self.recipe).versions_run
    }

    /// Whether this very version has been played beside the simulation. The rest is modelled from its source.
    pub fn is_checked_against_real(&self) -> bool {
        match (self.version, self.versions_run()) {
            (Some(version), run) => run.contains(&version.to_string().as_str()),
            (None, []) => Row::of(self.recipe).is_written_by_hand,
            (None, _) => true,
        }
    }

    /// Whether the library is of this version or later.
    pub(super) fn is_since(&self, version: Version) -> bool {
        self.version.is_some_and(|own| own >= version)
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
            on_fail: Some(self.on_fail),
            stop_after: Some(Duration(self.stop_after)),
            hold_at_least: Some(Duration(self.hold_at_least)),
            mode: Some(self.mode),
            permits: self.permits.map(u64::from),
            renew_deadline: self.renew_deadline.map(Duration),
            release_on_cancel: Some(self.release_on_cancel),
        }
    }
}

/// Redis counts whole milliseconds.
fn whole_milliseconds(length: Micros) -> Micros {
    (length + MS - 1) / MS * MS
}
