//! etcd's `concurrency.Mutex`, with a `concurrency.Session` for each lock call that is closed after the unlock.

use super::Row;
use super::session::{self, Manners, SessionLock};
use crate::client::{Backend, Library};
use crate::scenario::{LockSettings, Micros, Recipe, SECOND};

pub(super) const ROW: Row = Row {
    backend: Backend::Consensus,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["3.7.4"],
    library,
    protocol: |library| SessionLock::new(manners(library)).into(),
};

/// A lease has whole seconds, and the server raises it to one and a half election timeouts.
fn granted(asked: Micros) -> Micros {
    ((asked + SECOND - 1) / SECOND * SECOND).max(2 * SECOND)
}

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    session::library(recipe, settings, 60 * SECOND, granted, |library, _| library)
}

fn manners(library: &Library) -> Manners {
    Manners {
        counts_reentries: false,
        // The keep-alive channel closes after a TTL with no reply, and with it the session.
        gives_up_after: library.lease.unwrap_or(0),
        requests_keep_alive: false,
        rejoins: false,
        hides_unlock_retries: false,
    }
}
