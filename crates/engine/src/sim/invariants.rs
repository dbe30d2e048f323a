//! What must be true after every step, whatever the scenario. Builds with debug assertions check it, and so
//! does every test.

#![cfg(debug_assertions)]

use super::world::World;
use crate::trace::{HoldId, Party};

/// Looking at every hold after every step would make the tests of large runs quadratic.
const MOST_HOLDS_CHECKED: usize = 32;

impl World<'_> {
    pub(super) fn assert_invariants(&mut self) {
        for sender in std::mem::take(&mut self.env.senders) {
            self.assert_sender_is_alive(sender);
        }
        for hold in self.plan.holds.indices().take(MOST_HOLDS_CHECKED) {
            self.assert_hold_has_live_thread(hold);
            self.assert_idle_hold_waits_for_nothing(hold);
        }
    }

    /// A fault that follows a command or a step can kill a party within the step in which it sent.
    fn assert_sender_is_alive(&self, sender: Party) {
        let was_dead = match sender {
            Party::Node(node) => self.service.health(node).down_since(),
            Party::Process(process) => self.processes[process].down_since(),
            Party::Detector | Party::Database => None,
        };
        assert!(was_dead.is_none_or(|since| since == self.env.now), "{sender:?} is dead, and sent something");
    }

    fn assert_hold_has_live_thread(&self, id: HoldId) {
        let hold = &self.plan.holds[id];
        let process = &self.processes[hold.process];
        let is_in_use = process.client.depth(id) > 0 || process.client.is_in_call(id);
        let is_alive = self.jobs[hold.thread].is_running() && !process.is_down();
        assert!(is_alive || !is_in_use, "{id:?} is held or in a call, and its job is over");
    }

    fn assert_idle_hold_waits_for_nothing(&self, id: HoldId) {
        let client = &self.processes[self.plan.holds[id].process].client;
        assert!(client.is_in_call(id) || !client.is_waiting(id), "{id:?} has returned, and still waits");
    }
}
