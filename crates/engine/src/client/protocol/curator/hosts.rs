//! ZooKeeper's `StaticHostProvider`: which member to try next, and after how long.

use crate::client::protocol::session::Membership;
use crate::scenario::{MS, Micros, SECOND, Span};
use crate::trace::NodeId;

/// The client rests 100 ms after closing a socket, and then for up to a second.
const REST: Span = Span::between(100 * MS, 1100 * MS);
const REST_AFTER_ROUND: Micros = SECOND;
/// About the mean of the two together.
const USUAL_REST: Micros = SECOND;

#[derive(Clone, Debug)]
pub(super) struct Hosts {
    order: Vec<NodeId>,
    current: usize,
    /// Where a round begins: at the member that it was last connected to.
    home: usize,
}

impl Hosts {
    /// The default seed begins with the first leader, whose silence costs its clients their sessions.
    pub fn new(us: &mut Membership) -> Self {
        let mut order: Vec<NodeId> = (0..us.members).map(NodeId::new).collect();
        for last in 1..order.len() {
            order.swap(last, us.draw_place(last + 1).unwrap_or(last));
        }
        Hosts { order, current: 0, home: 0 }
    }

    /// For a new session. The default seed goes on to the next member.
    pub fn start_over(&mut self, us: &mut Membership) {
        let next = (self.current + 1) % self.order.len();
        *self = Hosts::new(us);
        self.current = next;
        self.home = next;
    }

    pub fn current(&self) -> NodeId {
        self.order[self.current]
    }

    pub fn on_connected(&mut self) {
        self.home = self.current;
    }

    /// Moves on to the next member, and returns how long the client rests first.
    pub fn advance(&mut self, us: &mut Membership) -> Micros {
        self.current = (self.current + 1) % self.order.len();
        let after_round = if self.current == self.home { REST_AFTER_ROUND } else { 0 };
        us.chance.draw(REST).map_or(USUAL_REST, |rest| rest + after_round)
    }
}
