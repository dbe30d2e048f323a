//! What each node has for each lock key, and which nodes count.

use super::holders::Holder;
use super::seats::Seats;
use crate::plan::Plan;
use crate::redis::{Atom, Key, Word};
use crate::trace::{Ids, NodeId, Stored};

pub(super) struct Copies {
    /// By key, then node.
    stored: Vec<Option<Stored>>,
    /// In the same order. Empty unless the plan goes by seats.
    seats: Vec<Seats>,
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
            seats: vec![
                Seats::default();
                usize::from(plan.servers.goes_by_seats) * plan.lock_keys * plan.servers.nodes
            ],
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

    /// Those on the primary, as no quorum lock has any.
    #[inline]
    pub fn seats(&self, key: Key) -> Option<&Seats> {
        self.seats.get(self.place(key, self.serving.first))
    }

    pub fn seats_on(&mut self, key: Key, node: NodeId) -> Option<&mut Seats> {
        let place = self.place(key, node);
        self.seats.get_mut(place)
    }

    /// The copies that let this owner in.
    #[inline]
    pub fn of_owner(&self, key: Key, owner: Word) -> impl Iterator<Item = &Stored> {
        let is_seated = self.seats(key).is_some_and(|seats| seats.has_holder(owner));
        self.served(key).filter(move |lock| is_seated || lock.owner == Atom::Word(owner))
    }

    #[inline]
    pub fn back(&self, key: Key, holder: &Holder) -> bool {
        self.of_owner(key, holder.owner).count() >= holder.needed as usize
    }

    /// Whether this many copies leave too few nodes for anyone to get in.
    pub fn block(&self, copies: usize) -> bool {
        copies > self.spare
    }
}
