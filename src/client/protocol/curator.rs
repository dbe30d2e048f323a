//! Curator's `InterProcessMutex`, on ZooKeeper servers with the sample tick of 2 s.

use super::Row;
use super::session::{self, Manners, SessionLock};
use crate::client::transport::Policy;
use crate::client::{Backend, Library};
use crate::scenario::{LockSettings, Micros, Recipe, SECOND};

pub(super) const ROW: Row = Row {
    backend: Backend::Consensus,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["5.9.0"],
    library,
    protocol: |library| SessionLock::new(manners(library)).into(),
};

/// Twenty ticks. Curator asks for 60 s, and so gets this.
const LONGEST_SESSION: Micros = 40 * SECOND;
/// Two ticks.
const SHORTEST_SESSION: Micros = 4 * SECOND;

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let granted = |asked: Micros| asked.clamp(SHORTEST_SESSION, LONGEST_SESSION);
    session::library(recipe, settings, LONGEST_SESSION, granted, |library, session| {
        let renew_every = (session / 3).min(10 * SECOND);
        // The client leaves a member that has said nothing for two thirds of the session.
        let timeout = Some(session * 2 / 3 - renew_every);
        Library {
            renew_every,
            timeout,
            transport: Policy { holder_timeout: timeout, ..library.transport },
            ..library
        }
    })
}

fn manners(library: &Library) -> Manners {
    Manners {
        counts_reentries: true,
        // The client reconnects past the session's end, as only a server can say that it is over.
        gives_up_after: library.lease.unwrap_or(0) * 4 / 3,
        requests_keep_alive: true,
        rejoins: true,
        // Its delete is `guaranteed()`.
        hides_unlock_retries: true,
    }
}
