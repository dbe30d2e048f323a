//! The command log, in the manner of MONITOR.

use crate::client::Backend;
use crate::plan::Plan;
use crate::redis::{Answer, Reply};
use crate::scenario::MS;
use crate::server::WAIT_TIMEOUT;
use crate::trace::{Asked, Exchange, Party};

/// One exchange in words.
pub struct Line {
    pub client: String,
    pub node: String,
    pub command: String,
    /// `None` if the request was lost.
    pub reply: Option<String>,
}

/// As the store's own client shows it.
fn spell(reply: Reply, plan: &Plan) -> String {
    match (plan.servers.backend, reply) {
        (Backend::Database, Reply::Int(flag)) => if flag > 0 { "t" } else { "f" }.into(),
        (Backend::Kubernetes, Reply::Nil) => "holderIdentity: \"\"".into(),
        _ => Answer::new(reply, &plan.names).to_string().replace('\n', " "),
    }
}

impl Line {
    pub fn new(exchange: &Exchange, plan: &Plan) -> Self {
        let command = match exchange.asked {
            Asked::Request(request) => {
                request.arguments(&plan.names, &format!("<{}>", request.script_name())).join(" ")
            }
            Asked::Wait { replicas, durable: false } => format!("WAIT {replicas} {}", WAIT_TIMEOUT / MS),
            Asked::Wait { replicas, durable: true } => format!("WAITAOF 1 {replicas} {}", WAIT_TIMEOUT / MS),
            Asked::Session(request) => request.arguments(&plan.names).join(" "),
        };
        Line {
            client: plan.holder_name(exchange.hold),
            node: plan.party_name(Party::Node(exchange.node)),
            command,
            reply: exchange.handled.map(|(_, reply)| spell(reply, plan)),
        }
    }

    /// A word matches a client's or node's whole name, or any part of the command or reply.
    pub fn matches(&self, filter: &str, plan: &Plan) -> bool {
        let text =
            format!("{} {}", self.command, self.reply.as_deref().unwrap_or_default()).to_ascii_lowercase();
        filter.split_whitespace().all(|word| {
            let is_process = plan.processes.iter().any(|process| process.name.eq_ignore_ascii_case(word));
            let process = self.client.rsplit_once(':').map_or(self.client.as_str(), |(process, _)| process);
            let is_named = [self.client.as_str(), process, &self.node]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(word));
            is_named || (!is_process && text.contains(&word.to_ascii_lowercase()))
        })
    }
}
