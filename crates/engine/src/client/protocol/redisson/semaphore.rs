//! Redisson's `RSemaphore`. It waits as the plain lock does, for a permit that has no owner and no lease.

use super::{RedissonLock, versions};
use crate::client::Library;
use crate::client::protocol::{Keys, Row};
use crate::client::transport::Policy;
use crate::redis::Layout;
use crate::scenario::{LockSettings, Recipe, TokenSource, Version};

pub(in crate::client::protocol) const ROW: Row = Row {
    keys: Keys::Only("version sync timeout resends permits"),
    takes_no_ttl: true,
    versions_run: &["3.16.8", "3.27.2", "4.7.0", "4.9.0"],
    library,
    protocol: |_| RedissonLock::default().into(),
    ..super::ROW
};

const WAITS_FOR_REPLICAS: Version = Version(3, 21, 0);

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let lock = versions::library(recipe, settings);
    Library {
        layout: Layout::Permits,
        permits: Some(settings.permits.map_or(1, |permits| permits.try_into().unwrap_or(u32::MAX))),
        lease: None,
        watchdog: false,
        token: TokenSource::Sequencer,
        sync: settings.sync.unwrap_or(lock.is_since(WAITS_FOR_REPLICAS)),
        transport: Policy { latches_unlocks: false, ..lock.transport },
        ..lock
    }
}
