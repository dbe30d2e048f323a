//! A redis-cli prompt on any node, at the playhead.

use super::Editor;
use crate::analysis::metered;
use crate::redis::{self, Answer, Command};
use crate::scenario::{Fault, FaultKind};
use crate::trace::{NodeId, Party};

impl Editor {
    /// Runs a command line. A write that succeeds joins the scenario as a `command` fault; the flag says so.
    pub fn console(&mut self, node: NodeId, line: &str) -> (Answer, bool) {
        let plan = &self.run.plan;
        let mut names = plan.names.clone();
        let command = match Command::parse(line, &mut names) {
            Ok(command) => command,
            Err(message) => return (Answer::Error(message), false),
        };
        let node = node.min(NodeId::new(plan.servers.nodes - 1));
        let Some(mut keyspace) = metered(plan, plan.seed).keyspace_at(node, self.playhead) else {
            return (redis::Error::Refused.into(), false);
        };
        let answer = command.run(&mut keyspace, &names);
        if !command.is_write() || matches!(answer, Answer::Error(_)) {
            return (answer, false);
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
        (answer, self.refusal.is_none())
    }
}
