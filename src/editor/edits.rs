//! Adding clients, and removing the selection.

use super::Editor;
use super::snap::round;
use crate::draw::Item;
use crate::scenario::time::LONGEST;
use crate::scenario::{Client, Span};

impl Editor {
    /// The new client wants the same key, and arrives at the playhead.
    pub(super) fn add_client(&mut self) {
        let mut scenario = self.draft();
        let letters = ('A'..='Z').map(String::from);
        let is_free = |name: &String| {
            !scenario.clients.iter().any(|client| client.name.as_ref() == Some(name))
                && !self.run.plan.processes.iter().any(|process| process.name == *name)
        };
        let name = letters.chain((27..).map(|number| format!("client-{number}"))).find(is_free);
        let start = Some(scenario.moment(round(self.playhead, self.viewport().round_step(6.0))));
        let work = Some(Span::exactly(self.viewport().round_step(90.0).min(LONGEST)));
        let key = scenario.clients.last().and_then(|last| last.key.clone());
        scenario.clients.push(Client { name, key, start, work, ..Client::default() });
        let added = Item::Client(scenario.clients.len() - 1);
        if self.commit(scenario) {
            self.selected = Some(added);
        }
    }

    pub(super) fn delete(&mut self) {
        let mut scenario = self.draft();
        match self.selected {
            Some(Item::Fault(index)) => _ = scenario.faults.remove(index),
            Some(Item::Change(index)) => _ = scenario.changes.remove(index),
            Some(Item::Client(index)) => scenario.remove_client(index),
            _ => return,
        }
        if self.commit(scenario) {
            self.selected = None;
        }
    }
}
