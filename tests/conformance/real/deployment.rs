//! The real servers that keep the locks, of any kind.

use std::path::Path;
use std::sync::Arc;

use leaseline::client::Backend;
use leaseline::plan::PlannedFault;
use leaseline::redis::{Key, Word};
use leaseline::scenario::{Action, MS, Micros};
use leaseline::trace::{NodeId, ProcessId};

use super::ensemble::Ensemble;
use super::owners::Owners;
use super::proxy::Network;
use super::site::Site;
use super::standalone::{ApiServer, LockDatabase};
use crate::Result;

/// How often the keys are read.
pub const LOOK_INTERVAL: Micros = 10 * MS;

/// What a call that has succeeded says of its key.
#[derive(Clone, Copy)]
pub struct Effect {
    pub key: Key,
    pub owner: Word,
    pub action: Action,
    pub holds: bool,
}

pub trait Deployment: Sync {
    /// The ports that a client is configured with.
    fn entrances(&self, process: ProcessId) -> Vec<u16>;

    /// Records how the lock keys and the nodes' roles have changed.
    fn look(&self, owners: &Owners) -> Result<()>;

    /// A look that is sure to see what a call that has just returned did.
    fn look_after_call(&self, owners: &Owners, _effect: Option<Effect>) -> Result<()> {
        self.look(owners)
    }

    /// Records the keys with a TTL that are still being renewed, and the waiters that sleep on, when the run ends.
    fn report_live_watchdogs(&self, _owners: &Owners) {}

    fn kill(&self, node: NodeId) -> Result<()>;

    fn restart(&self, node: NodeId) -> Result<()>;

    fn set_paused(&self, node: NodeId, is_paused: bool) -> Result<()>;

    /// Plays a fault that only Redis has.
    fn operate(&self, fault: &PlannedFault, _node: NodeId, _phase: Phase) -> Result<()> {
        Err(format!("the harness cannot play `{}` on these servers", fault.kind.word()).into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    End,
    /// When a migrating slot's keys move.
    Halfway,
    Beginning,
}

pub fn start(network: &Arc<Network>, series: &str, folder: &Path) -> Result<Box<dyn Deployment>> {
    Ok(match network.plan.servers.backend {
        Backend::Redis | Backend::None => Box::new(Site::start(network, series, folder)?),
        Backend::Consensus => Box::new(Ensemble::start(network, folder)?),
        Backend::Kubernetes => Box::new(ApiServer::start(network, folder)?),
        Backend::Database => Box::new(LockDatabase::start(network, folder)?),
    })
}
