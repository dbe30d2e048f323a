//! What each node has for each lock key, and which nodes count.

use super::holders::Holder;
use crate::plan::Plan;
use crate::redis::{Atom, Key};
use crate::trace::{Ids, NodeId, Stored};

pub(super) struct Copies {
    /// By key, then node.
    stored: Vec<Option<Stored>>,
    nodes: usize,
    serving: Ids<NodeId>,
    /// How many nodes can be taken, and leave enough for the largest quorum that any client needs.
    spare: usize,
}

impl Copies {
    pub fn new(plan: &Plan) -> Self {
        let voters = plan.servers.voters();
        let most_needed =
            plan.locking_libraries().map(|library| library.needed(voters as u32)).max().unwrap_or(1);
        Copies {
            stored: vec![None; plan.lock_keys * plan.servers.nodes],
            nodes: plan.servers.nodes,
            serving: plan.servers.serving(NodeId::FIRST),
            spare: voters - most_needed as usize,
        }
    }

    pub fn promote(&mut self, node: NodeId) {
        self.serving.first = node;
    }

    pub fn is_serving(&self, node: NodeId) -> bool {
        self.serving.contains(node)
    }

    fn place(&self, key: Key, node: NodeId) -> usize {
        key.index() * self.nodes + node.index()
    }

    /// Returns what the node had before.
    pub fn replace(&mut self, key: Key, node: NodeId, lock: Option<Stored>) -> Option<Stored> {
        let place = self.place(key, node);
        std::mem::replace(&mut self.stored[place], lock)
    }

    /// The key on the nodes that count.
    #[inline]
    pub fn served(&self, key: Key) -> impl Iterator<Item = &Stored> {
        self.stored[self.place(key, self.serving.first)..][..self.serving.count].iter().flatten()
    }

    #[inline]
    pub fn back(&self, key: Key, holder: &Holder) -> bool {
        self.served(key).filter(|lock| lock.owner == Atom::Word(holder.owner)).count()
            >= holder.needed as usize
    }

    /// Whether this many copies leave too few nodes for anyone to get in.
    pub fn block(&self, copies: usize) -> bool {
        copies > self.spare
    }
}
