//! Redisson's `RReadWriteLock`. Either side is the plain lock with other scripts, and a writer has its own owner.

use super::{RedissonLock, versions};
use crate::client::Library;
use crate::client::protocol::{Keys, Row};
use crate::client::transport::Policy;
use crate::redis::{Layout, Renews};
use crate::scenario::{LockSettings, Recipe, TokenSource, Version};

pub(in crate::client::protocol) const ROW: Row = Row {
    keys: Keys::Only(
        "version lease watchdog renew_every on_renew_error on_loss stop_after sync timeout resends mode",
    ),
    versions_run: &["3.16.8", "3.27.2", "3.45.1", "4.7.0", "4.9.0"],
    library,
    protocol: |_| RedissonLock::default().into(),
    ..super::ROW
};

/// Before, unlocking a key that was gone succeeded.
const REFUSES_MISSING_KEY: Version = Version(3, 44, 0);
const RENEWS_OWN_HOLDS: Version = Version(4, 4, 0);

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let lock = versions::library(recipe, settings);
    let renews = if lock.is_since(RENEWS_OWN_HOLDS) { Renews::OwnHolds } else { Renews::EveryReader };
    Library {
        layout: Layout::ReadWrite(renews),
        token: TokenSource::Sequencer,
        transport: Policy { unlocks_missing_key: !lock.is_since(REFUSES_MISSING_KEY), ..lock.transport },
        ..lock
    }
}
