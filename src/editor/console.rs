//! A redis-cli prompt on any node, at the playhead.

use super::{Action, Editor};
use crate::analysis::Incident;
use crate::redis::{self, Answer, Command};
use crate::scenario::{Fault, FaultKind, Micros};
use crate::sim::World;
use crate::trace::{NodeId, Party};

#[derive(Clone, Debug, PartialEq)]
pub enum ConsoleReply {
    Answer(Answer),
    /// The command has joined the scenario.
    Added(Answer),
    /// The node is frozen.
    Silence,
    NotRedis,
    /// The scenario could not take the command, for the reason that the editor now shows.
    Refused,
}

impl Editor {
    /// Runs a command line. A write that succeeds joins the scenario as a `command` fault.
    pub fn console(&mut self, node: NodeId, line: &str) -> ConsoleReply {
        let plan = &self.run.plan;
        let node = node.min(NodeId::new(plan.servers.nodes - 1));
        if self.document.error.is_some() {
            return ConsoleReply::Refused;
        } else if !plan.servers.is_redis() {
            return ConsoleReply::NotRedis;
        }
        let keyspace = World::new(plan, plan.seed).without_log().keyspace_at(node, self.playhead);
        let Some(mut keyspace) = keyspace else { return ConsoleReply::Answer(redis::Error::Refused.into()) };
        let freezes =
            |it: &Incident| it.kind == FaultKind::Pause && (it.from..it.to).contains(&self.playhead);
        if self.run.findings.history.incidents_on(Party::Node(node)).any(freezes) {
            return ConsoleReply::Silence;
        }
        let mut names = plan.names.clone();
        let command = match Command::parse(line, &mut names) {
            Ok(command) => command,
            Err(message) => return ConsoleReply::Answer(Answer::Error(message)),
        };
        let answer = command.run(&mut keyspace, &names);
        if !command.is_write() || matches!(answer, Answer::Error(_)) {
            return ConsoleReply::Answer(answer);
        }
        let at = self.just_after_playhead();
        let mut scenario = self.draft();
        scenario.faults.push(Fault {
            kind: Some(FaultKind::Command),
            on: Some(vec![plan.party_name(Party::Node(node))]),
            at: Some(scenario.moment(at)),
            run: Some(line.trim().into()),
            ..Fault::default()
        });
        self.apply(Action::Replace(Box::new(scenario)));
        if self.refusal.is_some() {
            return ConsoleReply::Refused;
        }
        self.playhead = at;
        ConsoleReply::Added(answer)
    }

    /// A fault comes first at its instant, but the console has seen all that happens at the playhead.
    fn just_after_playhead(&self) -> Micros {
        let trace = &self.run.trace;
        let is_busy = trace.events.iter().any(|&(at, _)| at == self.playhead)
            || trace.exchanges.iter().any(|exchange| exchange.logged_at() == self.playhead);
        self.playhead + Micros::from(is_busy)
    }
}
