//! go-redsync's `Mutex`: Redlock on Go's monotonic clock. `Extend` does not look at its own expiry first.

use super::redlock::{Extends, Redlock};
use super::{Keys, Row};
use crate::client::io::Clock;
use crate::client::transport::{Connecting, Policy};
use crate::client::{Backend, Library};
use crate::scenario::{LockSettings, MS, Quorum, Recipe, Retry, SECOND, Span};

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: false,
    is_written_by_hand: false,
    versions_run: &["4.18.2"],
    library,
    protocol: |_| Redlock::new(Clock::Monotonic, Extends::Always).into(),
};

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let basic = Library::basic(recipe, settings, Some(8 * SECOND));
    // go-redis has one deadline for the handshake and the command.
    let connections = Connecting { handshake: 3, times_each_round_trip: false, ..Connecting::POOL };
    Library {
        quorum: Some(Quorum::Majority),
        retry: Retry::Every(Span::between(50 * MS, 249 * MS)),
        tries: Some(32),
        // Its `timeoutFactor` of 5% covers acquiring only.
        timeout: basic.lease.map(|lease| lease / 20),
        transport: Policy { connections, ..Policy::PLAIN },
        ..basic
    }
    .with(settings)
}
