//! The lock's store: how many nodes there are and how they work together.

use super::sessions::Timing;
use crate::random::Varying;
use crate::scenario::{Duration, MS, Micros, Persistence, Recipe, Redis, SECOND, Span, Topology};
use crate::trace::{Ids, NodeId};

/// What keeps a recipe's locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Redis,
    /// etcd or ZooKeeper: sessions, a queue of waiters, and state that survives a failover.
    Consensus,
    /// A Lease object behind an API server, which expires nothing.
    Kubernetes,
    /// A lock that lives as long as its connection.
    Database,
    /// No lock is taken.
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct Servers {
    pub topology: Topology,
    /// With no lock, it is Redis.
    pub backend: Backend,
    /// Whether a key's owner does not tell who is let in, so that its seats count too.
    pub goes_by_seats: bool,
    /// The recipe of the first client that locks, to name the store in messages.
    pub recipe: Recipe,
    pub nodes: usize,
    pub replication_lag: Span,
    pub down_after: Micros,
    pub persistence: Persistence,
    pub min_replicas: u64,
    pub max_lag: Micros,
}

impl Servers {
    pub const ELECTION: Micros = 300 * MS;

    #[inline]
    pub fn is_redis(&self) -> bool {
        self.backend == Backend::Redis
    }

    #[inline]
    pub fn is_consensus(&self) -> bool {
        self.backend == Backend::Consensus
    }

    pub fn node_ids(&self) -> Ids<NodeId> {
        Ids::up_to(self.nodes)
    }

    /// The nodes whose copy of a key counts: the primary, or every independent node.
    pub fn serving(&self, primary: NodeId) -> Ids<NodeId> {
        Ids { first: primary, count: self.voters() }
    }

    pub fn is_replicated(&self) -> bool {
        matches!(self.topology, Topology::Sentinel | Topology::Cluster)
    }

    pub fn has_replicas(&self) -> bool {
        self.is_replicated() && self.nodes > 1
    }

    /// How many separate servers a client deals with. A primary and its replicas are one.
    pub fn voters(&self) -> usize {
        if self.topology == Topology::Independent { self.nodes } else { 1 }
    }

    /// From the end of `down_after` to a Redis promotion. A primary that went silent takes longer to miss than one
    /// whose connections broke. `docs/fidelity.md` has the measurements.
    pub fn election(&self, has_crashed: bool) -> Varying {
        let (usual, low, high) = match self.topology {
            // The news spreads with pings, which are up to half of `down_after` apart.
            Topology::Cluster => {
                let tenth = self.down_after.min(12 * SECOND) / 10;
                (SECOND + 3 * tenth, 500 * MS + tenth, 2 * SECOND + 5 * tenth)
            }
            _ => (Self::ELECTION, 200 * MS, if has_crashed { 450 * MS } else { 1400 * MS }),
        };
        Varying { usual, range: Span::between(low, high) }
    }

    /// From a primary's death to the promotion, usually.
    pub fn failover_time(&self) -> Micros {
        if self.is_consensus() {
            Timing::of(self).failover_time()
        } else {
            self.down_after + self.election(true).usual
        }
    }

    /// From a promotion until a client uses the new primary. It asks the sentinels every second, and a cluster
    /// every five.
    pub fn discovery(&self) -> Varying {
        let (usual, low, high) = match self.topology {
            Topology::Cluster => (2500, 0, 5000),
            _ => (900, 100, 2100),
        };
        Varying { usual: usual * MS, range: Span::between(low * MS, high * MS) }
    }

    /// How long a replaced primary goes on taking writes once it can be reached again.
    pub fn demotion_time(&self) -> Micros {
        if self.topology == Topology::Cluster { 0 } else { 10 * SECOND }
    }

    /// Every key spelled out, to show what a key that is left out means.
    pub fn as_settings(&self) -> Redis {
        Redis {
            topology: Some(self.topology),
            replicas: Some(self.nodes as u64 - 1),
            nodes: Some(self.nodes as u64),
            replication_lag: Some(self.replication_lag),
            down_after: Some(Duration(self.down_after)),
            persistence: Some(self.persistence),
            min_replicas: Some(self.min_replicas),
            max_lag: Some(Duration(self.max_lag)),
        }
    }
}
