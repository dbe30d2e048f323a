//! The servers: Redis, a consensus store's sessions, a standalone lock server, and the database. They see connections and
//! messages, and never a process.

mod config;
mod health;
mod message;
mod redis;
mod sessions;
mod sql;
mod standalone;

pub use config::{Backend, Servers};
pub use health::Health;
pub use message::{
    Acknowledged, Envelope, Inbound, LeaseRecord, OnSlotMove, Operation, Outbound, RequestId, Response,
    WaitFor,
};
pub use redis::{RedisServers, RedisTask};
pub use sessions::{Ensemble, EnsembleTask};
pub use sql::{DataRules, Database, DatabaseHost, DatabaseTask, Query, QueryResult, Statement};
pub use standalone::{POOL_SIZE, Standalone, StandaloneTask};

use crate::net::ConnectionId;
use crate::random::Chance;
use crate::redis::Names;
use crate::scenario::{Micros, SECOND, Span};
use crate::trace::{Event, Exchange, FaultId, NodeId, Party};

/// How long `WAIT` gives the replicas.
pub const WAIT_TIMEOUT: Micros = SECOND;

/// What a server can ask of the world around it.
pub trait Host {
    fn now(&self) -> Micros;
    /// Returns when the packet reaches the client, unless it is lost or held up by a partition.
    fn reply(&mut self, connection: ConnectionId, packet: Outbound) -> Option<Micros>;
    fn is_open(&self, connection: ConnectionId) -> bool;
    fn hang_up(&mut self, connection: ConnectionId);
    fn hang_up_all(&mut self, node: NodeId);
    fn schedule(&mut self, at: Micros, task: Task);
    /// The time that a packet between two servers takes. `None` across a partition.
    fn transit(&mut self, from: NodeId, to: NodeId, latency: Span) -> Option<Micros>;
    fn is_cut(&self, a: Party, b: Party) -> bool;
    /// Whether pings between the two go unanswered.
    fn is_silent(&self, a: Party, b: Party) -> bool;
    /// The detector would now tell a client that asks who the primary is.
    fn advertise(&mut self);
    fn record(&mut self, event: Event);
    fn log(&mut self, exchange: Exchange);
    /// Counts a pass over so many items towards the limit on a run's events.
    fn charge(&mut self, items: usize);
}

/// Something that servers have arranged to do later.
#[derive(Clone, Debug)]
pub enum Task {
    Redis(RedisTask),
    Ensemble(EnsembleTask),
    Standalone(StandaloneTask),
}

/// A `failover` fault: the primary dies, and is replaced at a set time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failover {
    pub fault: FaultId,
    /// The successor that the fault asks for.
    pub to: Option<NodeId>,
}

/// The servers that keep the locks.
#[derive(Clone)]
pub enum LockService<'p> {
    Redis(RedisServers<'p>),
    Sessions(Box<Ensemble>),
    Standalone(Box<Standalone>),
}

/// Calls the method of that name on whichever service it is.
macro_rules! either {
    ($self:ident.$method:ident($($argument:expr),*)) => {
        match $self {
            LockService::Redis(service) => service.$method($($argument),*),
            LockService::Sessions(service) => service.$method($($argument),*),
            LockService::Standalone(service) => service.$method($($argument),*),
        }
    };
}

impl<'p> LockService<'p> {
    /// The first `lock_keys` keys of `names` are locks.
    pub fn new(
        config: &'p Servers,
        rules: &DataRules,
        names: &'p Names,
        lock_keys: usize,
        chance: Chance,
    ) -> Self {
        match config.backend {
            Backend::Redis | Backend::None => {
                LockService::Redis(RedisServers::new(config, names, lock_keys, chance))
            }
            Backend::Consensus => LockService::Sessions(Box::new(Ensemble::new(config, lock_keys, chance))),
            Backend::Kubernetes => {
                LockService::Standalone(Box::new(Standalone::api_server(lock_keys, chance)))
            }
            Backend::Database => LockService::Standalone(Box::new(Standalone::database(lock_keys, rules))),
        }
    }

    /// A packet reaches a node that is up.
    #[cfg_attr(for_speed, inline(always))]
    pub fn receive(&mut self, node: NodeId, from: ConnectionId, packet: &Inbound, host: &mut impl Host) {
        either!(self.receive(node, from, packet, host));
    }

    pub fn perform(&mut self, task: Task, host: &mut impl Host) {
        match (self, task) {
            (LockService::Redis(redis), Task::Redis(task)) => redis.perform(task, host),
            (LockService::Sessions(ensemble), Task::Ensemble(task)) => ensemble.perform(task, host),
            (LockService::Standalone(server), Task::Standalone(task)) => server.perform(task, host),
            _ => unreachable!("a service schedules only its own tasks"),
        }
    }

    /// For the faults that only Redis can suffer.
    pub fn as_redis(&mut self) -> Option<&mut RedisServers<'p>> {
        match self {
            LockService::Redis(redis) => Some(redis),
            LockService::Sessions(_) | LockService::Standalone(_) => None,
        }
    }

    /// The primary or leader. A replaced one may still believe that it is.
    pub fn primary(&self) -> NodeId {
        match self {
            LockService::Redis(redis) => redis.primary(),
            LockService::Sessions(ensemble) => ensemble.primary(),
            LockService::Standalone(_) => NodeId::FIRST,
        }
    }

    #[inline]
    pub fn health(&self, node: NodeId) -> &Health {
        either!(self.health(node))
    }

    pub fn pause(&mut self, node: NodeId, host: &mut impl Host) {
        either!(self.pause(node, host));
    }

    pub fn resume(&mut self, node: NodeId, host: &mut impl Host) {
        either!(self.resume(node, host));
    }

    pub fn crash(&mut self, node: NodeId, power_loss: bool, host: &mut impl Host) {
        match self {
            LockService::Redis(redis) => redis.crash(node, power_loss, host),
            LockService::Sessions(ensemble) => ensemble.crash(node, host),
            LockService::Standalone(server) => server.crash(host),
        }
    }

    pub fn restart(&mut self, node: NodeId, host: &mut impl Host) {
        either!(self.restart(node, host));
    }

    /// Whether a `failover` fault can begin. A primary that is being replaced cannot fail over again.
    pub fn can_fail_over(&self) -> bool {
        match self {
            LockService::Redis(redis) => redis.can_fail_over(),
            LockService::Sessions(ensemble) => ensemble.can_fail_over(),
            LockService::Standalone(_) => false,
        }
    }

    /// Replaces the primary, which the caller crashes next, after so long or in the servers' own time.
    pub fn begin_failover(&mut self, failover: Failover, lasts: Option<Micros>, host: &mut impl Host) {
        match self {
            LockService::Redis(redis) => redis.begin_failover(failover, lasts, host),
            LockService::Sessions(ensemble) => ensemble.begin_failover(failover, lasts, host),
            LockService::Standalone(_) => {}
        }
    }

    /// Who can reach whom has changed.
    pub fn review(&mut self, host: &mut impl Host) {
        match self {
            LockService::Redis(redis) => redis.review(host),
            LockService::Sessions(ensemble) => ensemble.review(host),
            LockService::Standalone(_) => {}
        }
    }

    /// Whether no lock is left where a client could meet it.
    pub fn is_clear(&self) -> bool {
        either!(self.is_clear())
    }
}
