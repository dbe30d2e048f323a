//! A redis-cli prompt at the playhead.

use web_sys::KeyboardEvent;
use yew::virtual_dom::ListenerKind;

use crate::editor::ConsoleReply;
use crate::scenario::MS;
use crate::text::page;
use crate::trace::{NodeId, Party};
use crate::web::App;
use crate::web::dom::{El, el, text};
use crate::web::widgets::{field, select};

const KEPT: usize = 8;

#[derive(Default)]
pub struct State {
    /// `None` is the primary of the moment.
    node: Option<usize>,
    line: String,
    /// Each prompt, command and answer.
    transcript: Vec<[String; 3]>,
}

impl App {
    fn console_node(&self) -> NodeId {
        let run = self.editor.run();
        let chosen = self.tabs.console.node.filter(|&node| node < run.plan.servers.nodes);
        chosen.map_or_else(|| run.findings.history.primary_at(self.editor.playhead), NodeId::new)
    }

    fn on_console_key(&mut self, event: &KeyboardEvent) {
        let (node, lang) = (self.console_node(), self.lang());
        match event.key().as_str() {
            "ArrowUp" => {
                self.tabs.console.line =
                    self.tabs.console.transcript.last().map(|last| last[1].clone()).unwrap_or_default()
            }
            "Enter" if !event.is_composing() && !self.tabs.console.line.trim().is_empty() => {
                let (plan, line) = (&self.editor.run().plan, std::mem::take(&mut self.tabs.console.line));
                let prompt = format!(
                    "{} {}> ",
                    lang.instant(self.editor.playhead, plan.clock, MS),
                    plan.party_name(Party::Node(node))
                );
                let ConsoleReply { answer, was_added } = self.editor.console(node, &line);
                let note =
                    if was_added { format!("  # {}", lang.of(page::ADDED_AS_FAULT)) } else { String::new() };
                let transcript = &mut self.tabs.console.transcript;
                transcript.push([prompt, line, format!("{answer}{note}")]);
                transcript.drain(..transcript.len().saturating_sub(KEPT));
            }
            _ => {}
        }
    }

    pub(super) fn console_tab(&self) -> El {
        let (plan, state) = (&self.editor.run().plan, &self.tabs.console);
        let nodes: Vec<_> = plan
            .servers
            .node_ids()
            .iter()
            .map(|node| (node.index().to_string(), plan.party_name(Party::Node(node))))
            .collect();
        let node = select(self.say(page::NODE), &nodes, &self.console_node().index().to_string())
            .change(|app, node| app.tabs.console.node = node.parse().ok());
        let entry = |[prompt, line, answer]: &[String; 3]| {
            el("pre").with(text("span muted", prompt)).text(&format!("{line}\n{answer}"))
        };
        let line = field("input mono", "redis-cli", &state.line)
            .attr("placeholder", &format!("PTTL {}", plan.names.key_text(self.shown_key())))
            .input(|app, line| app.tabs.console.line = line)
            .on(ListenerKind::onkeydown, App::on_console_key);
        el("div stack")
            .with(self.label("p muted small", page::CONSOLE_HELP))
            .with(el("div").attr("role", "log").all(state.transcript.iter().map(entry)))
            .with(el("div bar prompt").with(node).with(line))
    }
}
