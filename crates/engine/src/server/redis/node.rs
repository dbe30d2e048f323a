//! The state of one Redis process.

use rustc_hash::FxHashMap;

use super::disk::Disk;
use super::failover::Reach;
use super::replication::{Progress, Upstream};
use super::wait::Waits;
use crate::net::ConnectionId;
use crate::redis::{Channels, Command, Error, Keyspace, Op, Reply};
use crate::scenario::{MS, Micros, Persistence};
use crate::server::health::Health;
use crate::server::{Envelope, Inbound, OnSlotMove, Response, Servers};
use crate::trace::{HoldId, NodeId, Seat, Stored};

/// What a node deals with in turn, and not at all while it is paused.
#[derive(Clone, Copy, Debug)]
pub(super) enum NodeInput<'p> {
    Packet(ConnectionId, Inbound),
    Redirected(ConnectionId, Envelope),
    Counted(ConnectionId, Response),
    Stream(Progress),
    Acknowledgement(Progress),
    WaitOver,
    Operator(&'p Command),
}

#[derive(Clone, Debug, Default)]
pub(super) struct WatchedLock {
    /// The key as the trace last showed it.
    pub shown: Option<Stored>,
    /// When its deadline is next looked at.
    pub checks_at: Option<Micros>,
    pub seats: Vec<Seat>,
    pub is_semaphore: bool,
}

impl WatchedLock {
    /// A semaphore's key is always there.
    pub fn is_clear(&self) -> bool {
        self.seats.is_empty() && (self.shown.is_none() || self.is_semaphore)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Subscriber {
    pub connection: ConnectionId,
    pub on_slot_move: OnSlotMove,
    /// When its client will have found the slot that moved.
    pub deaf_until: Micros,
}

/// The reply that an unlock left behind for its own resends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Latch {
    pub call: u32,
    pub reply: Reply,
}

#[derive(Clone)]
pub(super) struct Node<'p> {
    pub health: Health,
    pub inbox: Vec<NodeInput<'p>>,
    pub clock_offset: Micros,
    pub keyspace: Keyspace,
    pub channels: Channels<Subscriber>,
    /// One for each lock key.
    pub locks: Vec<WatchedLock>,
    pub latches: FxHashMap<HoldId, Latch>,
    /// The scripts that it has been sent, as they are not replicated. `None` on the first primary, which has all.
    scripts: Option<Vec<Op>>,
    /// `None` unless the disk can lag behind the memory.
    pub disk: Option<Disk>,
    /// `None` for a primary.
    pub upstream: Option<Upstream>,
    /// For each replica that left without this node knowing, when it was last heard.
    pub departed: Vec<Micros>,
    /// How many writes this node has made or copied.
    pub offset: u32,
    pub waits: Waits,
    pub reach: Reach,
}

impl Node<'_> {
    pub fn new(config: &Servers, lock_keys: usize, is_replica: bool) -> Self {
        let mut keyspace = Keyspace::default();
        keyspace.refuses_writes = is_replica.then_some(Error::ReadOnly);
        Node {
            health: Health::default(),
            inbox: Vec::new(),
            clock_offset: 0,
            keyspace,
            channels: Channels::default(),
            locks: vec![WatchedLock::default(); lock_keys],
            latches: FxHashMap::default(),
            scripts: is_replica.then(Vec::new),
            disk: (config.persistence == Persistence::EverySecond).then(Disk::default),
            upstream: is_replica.then(|| Upstream::in_step_with(NodeId::FIRST)),
            departed: Vec::new(),
            offset: 0,
            waits: Waits::default(),
            reach: Reach::default(),
        }
    }

    /// The keyspace, with its clock set to this node's.
    #[inline]
    pub fn keyspace_at(&mut self, now: Micros) -> &mut Keyspace {
        self.keyspace.now_ms = (now + self.clock_offset).div_euclid(MS);
        &mut self.keyspace
    }

    /// Returns whether it lacked the script until now.
    pub fn learn_script(&mut self, script: Op) -> bool {
        let lacking = self.scripts.as_mut().filter(|scripts| !scripts.contains(&script));
        lacking.map(|scripts| scripts.push(script)).is_some()
    }

    /// Replaces all its contents, on the disk too.
    pub fn load(&mut self, mut keyspace: Keyspace, offset: u32) {
        keyspace.refuses_writes = self.keyspace.refuses_writes;
        if let Some(disk) = &mut self.disk {
            *disk = Disk::holding(keyspace.clone());
        }
        self.keyspace = keyspace;
        self.offset = offset;
    }
}
