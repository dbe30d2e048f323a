//! redis-py's `redis.lock.Lock`, on a client made by `redis.Redis(...)`. It is `SET NX PX` with polling, and has
//! no TTL unless it is given one.

use super::plain::PlainLock;
use super::{Keys, Row};
use crate::client::transport::{Backoff, Connecting, Policy};
use crate::client::{Backend, Library};
use crate::scenario::{LockSettings, MS, OnError, Recipe, SECOND, Span, Version};

pub(super) const ROW: Row = Row {
    backend: Backend::Redis,
    keys: Keys::Usual,
    takes_no_ttl: true,
    is_written_by_hand: false,
    versions_run: &["4.6.0", "5.2.1", "6.4.0", "7.1.0", "8.2.1"],
    library,
    protocol: |_| PlainLock::new(OnError::Stop).into(),
};

/// Fixed for format 1, so that a stored scenario keeps its meaning.
const DEFAULT_VERSION: Version = Version(8, 2, 1);
/// Two more round trips on each new connection.
const INTRODUCES_ITSELF: Version = Version(5, 0, 0);
const RESENDS_BY_DEFAULT: Version = Version(6, 0, 0);
/// It also resends more often, and after a refused connection.
const TIMES_OUT_BY_DEFAULT: Version = Version(8, 0, 0);

/// A `version` that redis-py never had is Redisson's, in a file that has changed its recipe.
fn is_release(Version(major, minor, _): Version) -> bool {
    major >= 5 || (major == 4 && minor <= 6) || (major == 3 && minor <= 5) || major == 2
}

fn library(recipe: Recipe, settings: &LockSettings) -> Library {
    let (version, objection) = Library::version_among(settings, is_release, DEFAULT_VERSION);
    let timeout = (version >= TIMES_OUT_BY_DEFAULT).then_some(5 * SECOND);
    let (resends, resend_gap) = if version >= TIMES_OUT_BY_DEFAULT {
        (10, Backoff { first: Span::between(0, 20 * MS), doublings: 9, longest: SECOND })
    } else if version >= RESENDS_BY_DEFAULT {
        (3, Backoff { first: Span::between(0, 2 * SECOND), doublings: 9, longest: 10 * SECOND })
    } else {
        (0, Backoff::fixed(0))
    };
    let handshake = if version >= INTRODUCES_ITSELF { 3 } else { 1 };
    let resends_refused = version >= TIMES_OUT_BY_DEFAULT;
    let connections = Connecting { handshake, ..Connecting::POOL };
    let transport =
        Policy { holder_timeout: timeout, resend_gap, resends_refused, connections, ..Policy::PLAIN };
    let basic = Library::basic(recipe, settings, None);
    Library { version: Some(version), objection, timeout, resends, transport, ..basic }.with(settings)
}
