//! etcd and ZooKeeper: members that agree on one state, which only a leader with a majority can change.
//! Any member that hears the leader serves clients, and no acknowledged write is lost.

mod election;
mod member;
mod queue;
mod store;
mod timing;

pub(super) use timing::Timing;

use index_vec::IndexVec;

use super::{Health, Host, Servers, Task};
use crate::random::Chance;
use crate::scenario::Micros;
use crate::trace::NodeId;
use election::{Forced, Leadership};
use member::Member;
use store::Store;

#[derive(Clone, Copy, Debug)]
pub enum EnsembleTask {
    /// A session may have run out.
    Sweep,
    /// Someone's patience with the leader, or an election, may be over.
    Review,
    /// A request may have waited too long at this member.
    TimeOut(NodeId),
    /// A leader that woke up replaced gets round to revoking leases.
    Revoke(NodeId),
}

#[derive(Clone)]
pub struct Ensemble {
    timing: Timing,
    members: IndexVec<NodeId, Member>,
    store: Store,
    leadership: Leadership,
    forced: Option<Forced>,
    /// When a member last started again.
    restarted_at: Option<Micros>,
    chance: Chance,
}

impl Ensemble {
    pub(super) fn new(config: &Servers, lock_keys: usize, mut chance: Chance) -> Self {
        let timing = Timing::of(config);
        Ensemble {
            timing,
            members: IndexVec::from_vec(vec![Member::default(); config.nodes]),
            store: Store::new(lock_keys, &timing, &mut chance),
            leadership: Leadership::Held,
            forced: None,
            restarted_at: None,
            chance,
        }
    }

    pub(super) fn primary(&self) -> NodeId {
        self.store.leader
    }

    pub(super) fn health(&self, node: NodeId) -> &Health {
        &self.members[node].health
    }

    pub(super) fn perform(&mut self, task: EnsembleTask, host: &mut impl Host) {
        match task {
            EnsembleTask::Sweep => self.sweep(host),
            EnsembleTask::Revoke(node) => self.revoke_old_leases(node, host),
            EnsembleTask::Review => self.review(host),
            EnsembleTask::TimeOut(node) => self.time_requests_out(node, host),
        }
    }

    fn sweep(&mut self, host: &mut impl Host) {
        if self.leadership == Leadership::Held {
            self.store.sweep(host);
            self.pass_notices_on(host);
        }
    }

    pub(super) fn pause(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.pause();
        self.review(host);
    }

    pub(super) fn resume(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.resume();
        // Members that resume at the same instant find each other awake.
        host.schedule(host.now(), Task::Ensemble(EnsembleTask::Review));
    }

    pub(super) fn crash(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].crash(host.now());
        self.review(host);
    }

    pub(super) fn restart(&mut self, node: NodeId, host: &mut impl Host) {
        self.members[node].health.restart();
        self.restarted_at = Some(host.now());
        self.review(host);
    }

    pub(super) fn is_clear(&self) -> bool {
        self.store.is_clear()
    }
}
