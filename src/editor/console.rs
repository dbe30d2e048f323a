//! A redis-cli prompt on any node, at the playhead.

use super::Editor;
use crate::redis::{self, Answer, Command};
use crate::scenario::{Fault, FaultKind};
use crate::sim::World;
use crate::trace::{NodeId, Party};

pub struct ConsoleReply {
    pub answer: Answer,
    /// Whether the command has joined the scenario.
    pub was_added: bool,
}

impl Editor {
    /// Runs a command line. A write that succeeds joins the scenario as a `command` fault.
    pub fn console(&mut self, node: NodeId, line: &str) -> ConsoleReply {
        let only = |answer| ConsoleReply { answer, was_added: false };
        let plan = &self.run.plan;
        let mut names = plan.names.clone();
        let command = match Command::parse(line, &mut names) {
            Ok(command) => command,
            Err(message) => return only(Answer::Error(message)),
        };
        let node = node.min(NodeId::new(plan.servers.nodes - 1));
        let Some(mut keyspace) = World::new(plan, plan.seed).without_log().keyspace_at(node, self.playhead)
        else {
            return only(redis::Error::Refused.into());
        };
        let answer = command.run(&mut keyspace, &names);
        if !command.is_write() || matches!(answer, Answer::Error(_)) {
            return only(answer);
        }
        let mut scenario = self.draft();
        scenario.faults.push(Fault {
            kind: Some(FaultKind::Command),
            on: Some(vec![plan.party_name(Party::Node(node))]),
            at: Some(scenario.moment(self.playhead)),
            run: Some(line.trim().into()),
            ..Fault::default()
        });
        self.apply(super::Action::Replace(Box::new(scenario)));
        ConsoleReply { answer, was_added: self.refusal.is_none() }
    }
}
