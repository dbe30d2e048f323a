//! One file for each library: its defaults, what changed between its versions, and its lock and unlock.

mod advisory;
mod curator;
pub(super) mod etcd;
mod leader_election;
mod line;
mod multilock;
mod node_redlock;
mod plain;
mod redis_py;
mod redisson;
mod redlock;
mod redsync;
mod session;
mod shedlock;
mod spring;

pub(super) use node_redlock::Extension;
pub(super) use redisson::RenewalScheduler;
pub use session::SessionTimer;
pub(super) use session::{Membership, SessionClients};
pub(super) use spring::LocalLocks;

use enum_dispatch::enum_dispatch;

use super::context::{Context, Cue};
use super::{Backend, Host, Library, Timer};
use crate::redis::{Layout, Op};
use crate::scenario::{LockSettings, Recipe};
use crate::server::{Operation, Outbound, RequestId, Response};
use crate::trace::CallResult;
use advisory::AdvisoryLock;
use curator::InterProcessMutex;
use etcd::EtcdMutex;
use leader_election::LeaderElector;
use multilock::MultiLock;
use node_redlock::NodeRedlock;
use plain::PlainLock;
use redisson::{FairLock, RedissonLock};
use redlock::Redlock;
use shedlock::ShedLock;
use spring::SpringLock;

/// A library's calls on one hold. Each returns `None` until the call does, and is resumed meanwhile.
#[enum_dispatch]
pub(super) trait Protocol {
    /// The process starts. Only its first hold is told.
    fn start<H: Host>(&mut self, _cx: &mut Context<H>) {}

    fn lock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult>;

    fn resume_lock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult>;

    fn unlock<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult>;

    fn resume_unlock<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult>;

    /// The job has ended in the middle of a lock or unlock call.
    fn abandon<H: Host>(&mut self, cx: &mut Context<H>);

    /// Asks the store whether the job still holds.
    fn check<H: Host>(&mut self, cx: &mut Context<H>) -> Option<CallResult> {
        cx.ask(cx.library().layout().ownership_query(), cx.all_voters());
        None
    }

    /// Asks the store whether anyone holds.
    fn check_exists<H: Host>(&mut self, cx: &mut Context<H>) {
        let is_two_sided = matches!(cx.library().layout(), Layout::ReadWrite(_));
        cx.ask(if is_two_sided { Op::Mode } else { Op::Exists }, cx.all_voters());
    }

    fn resume_check<H: Host>(&mut self, cue: Cue, cx: &mut Context<H>) -> Option<CallResult> {
        (cue == Cue::Answered).then(|| CallResult::Checked { held: self.is_held(cx) })
    }

    /// Takes a reply that a session's client has passed on. Returns whether the call was waiting for it.
    fn accept(&mut self, _response: &Response) -> bool {
        false
    }

    /// Judges the answers to [`Protocol::check`].
    fn is_held<H: Host>(&self, cx: &Context<H>) -> Option<bool> {
        cx.verdict()
    }

    /// Stops renewing for one of the job's locks, as its unlock would, and releases nothing.
    fn unwatch<H: Host>(&mut self, cx: &mut Context<H>) {
        cx.unwatch();
    }

    /// Whether the library still renews the job's lock.
    fn is_watched<H: Host>(&self, cx: &Context<H>) -> bool {
        cx.hold.watchdog.as_ref().is_some_and(|watchdog| watchdog.watches(cx.holder()))
    }

    /// Whether the client counts re-entries itself, under the first lock's owner.
    fn counts_reentries(&self) -> bool {
        false
    }

    // The rest is for a protocol with a line and a timer of its own, which go on between the job's calls.

    fn on_packet<H: Host>(&mut self, _packet: &Outbound, _cx: &mut Context<H>) {}

    fn timer(&mut self) -> Option<&mut Timer> {
        None
    }

    fn on_timer<H: Host>(&mut self, _cx: &mut Context<H>) {}

    /// The request that a reply would answer.
    fn request(&self, _id: RequestId) -> Option<Operation> {
        None
    }

    /// Whether its timer renews a lock.
    fn renews_itself(&self) -> bool {
        false
    }

    /// The process dies, and its machine closes its connections.
    fn hang_up<H: Host>(&mut self, _cx: &mut Context<H>) {}
}

#[enum_dispatch(Protocol)]
#[derive(Clone, Debug)]
#[repr(u8)]
pub(super) enum AnyProtocol {
    PlainLock,
    Redlock,
    NodeRedlock,
    RedissonLock,
    MultiLock,
    SpringLock,
    ShedLock,
    InterProcessMutex,
    EtcdMutex,
    FairLock,
    LeaderElector,
    AdvisoryLock,
}

impl AnyProtocol {
    pub fn new(library: &Library) -> Self {
        (Row::of(library.recipe).protocol)(library)
    }
}

/// The keys of `[lock]` that a recipe has.
pub(super) enum Keys {
    /// All but those that belong to one recipe.
    Usual,
    /// These, with spaces between them, and those that every recipe has.
    Only(&'static str),
}

/// What a library's file tells the rest of the client.
pub(super) struct Row {
    pub backend: Backend,
    pub keys: Keys,
    /// Whether it accepts a key with no TTL.
    pub takes_no_ttl: bool,
    /// Whether it has no library, so that a small client of our own plays it on real Redis.
    pub is_written_by_hand: bool,
    pub versions_run: &'static [&'static str],
    pub library: fn(Recipe, &LockSettings) -> Library,
    pub protocol: fn(&Library) -> AnyProtocol,
}

impl Row {
    pub fn of(recipe: Recipe) -> &'static Row {
        match recipe {
            Recipe::SetNx => &plain::SET_NX,
            Recipe::SetnxExpire => &plain::SETNX_EXPIRE,
            Recipe::None => &plain::NO_LOCK,
            Recipe::RedisPy => &redis_py::ROW,
            Recipe::Redlock => &redlock::ROW,
            Recipe::Redsync => &redsync::ROW,
            Recipe::NodeRedlock => &node_redlock::ROW,
            Recipe::Redisson => &redisson::ROW,
            Recipe::RedissonRw => &redisson::read_write::ROW,
            Recipe::RedissonFair => &redisson::fair::ROW,
            Recipe::RedissonSemaphore => &redisson::semaphore::ROW,
            Recipe::K8sLease => &leader_election::ROW,
            Recipe::DbAdvisory => &advisory::ROW,
            Recipe::RedissonMulti => &multilock::MULTI_LOCK,
            Recipe::RedissonRedlock => &multilock::RED_LOCK,
            Recipe::Spring => &spring::ROW,
            Recipe::ShedLock => &shedlock::ROW,
            Recipe::Etcd => &etcd::ROW,
            Recipe::ZooKeeper => &curator::ROW,
        }
    }
}

/// The result of an inner unlock that the client only counts.
const INNER_UNLOCK: Option<CallResult> = Some(CallResult::Unlocked { was_ours: Some(true) });

/// The result of an unlock that throws before it sends anything.
pub(super) const NOT_THIS_THREADS: Option<CallResult> = Some(CallResult::Unlocked { was_ours: Some(false) });
