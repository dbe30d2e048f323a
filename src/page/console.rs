//! The command log's filter, and the redis-cli prompt at the playhead.

use std::rc::{Rc, Weak};

use super::{Layout, Page, Tab};
use crate::analysis::Run;
use crate::editor::ConsoleReply;
use crate::export::monitor::Line;
use crate::scenario::MS;
use crate::text::page;
use crate::trace::{NodeId, Party};

const KEPT: usize = 8;

#[derive(Clone, Debug)]
pub enum ConsoleMsg {
    Filter(String),
    Node(usize),
    Type(String),
    Recall,
    Enter,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub prompt: String,
    pub line: String,
    pub answer: String,
}

#[derive(Default)]
pub(super) struct Console {
    pub filter: String,
    /// The places of the log's entries that match the filter, and the run that they are of.
    pub matches: Vec<usize>,
    matched_run: Weak<Run>,
    /// `None` is the primary of the moment.
    node: Option<usize>,
    pub line: String,
    pub transcript: Vec<Exchange>,
}

impl Page {
    pub(super) fn on_console(&mut self, msg: ConsoleMsg) {
        let console = &mut self.tabs.console;
        match msg {
            ConsoleMsg::Filter(filter) => {
                console.filter = filter;
                console.matched_run = Weak::new();
            }
            ConsoleMsg::Node(node) => console.node = Some(node),
            ConsoleMsg::Type(line) => console.line = line,
            ConsoleMsg::Recall => {
                console.line = console.transcript.last().map(|it| it.line.clone()).unwrap_or_default()
            }
            ConsoleMsg::Enter if console.line.trim().is_empty() => {}
            ConsoleMsg::Enter => self.run_line(),
        }
    }

    pub(super) fn console_node(&self) -> NodeId {
        let run = self.editor.run();
        let chosen = self.tabs.console.node.filter(|&node| node < run.plan.servers.nodes);
        chosen.map_or_else(|| run.findings.history.primary_at(self.editor.playhead), NodeId::new)
    }

    fn run_line(&mut self) {
        if !self.is_told() || !self.is_editable() {
            return;
        }
        // The prompt is at the instant on screen, and stays there.
        let playhead = self.editor.playhead;
        self.stop_playing();
        self.editor.playhead = playhead;
        let (node, lang, plan) = (self.console_node(), self.lang(), &self.editor.run().plan);
        let prompt =
            format!("{} {}> ", lang.instant(playhead, plan.clock, MS), plan.party_name(Party::Node(node)));
        let line = self.tabs.console.line.clone();
        let answer = match self.editor.console(node, &line) {
            ConsoleReply::Answer(answer) => answer.to_string(),
            ConsoleReply::Added(answer) => format!("{answer}  # {}", lang.of(page::ADDED_AS_FAULT)),
            ConsoleReply::Silence => lang.of(page::NO_REPLY).into(),
            ConsoleReply::NotRedis => lang.of(page::NOT_REDIS).into(),
            ConsoleReply::Refused => return,
        };
        let console = &mut self.tabs.console;
        console.line.clear();
        console.transcript.push(Exchange { prompt, line, answer });
        console.transcript.drain(..console.transcript.len().saturating_sub(KEPT));
    }

    pub(super) fn match_commands(&mut self) {
        let is_shown = self.tabs.open == Tab::Redis && self.layout() == Layout::Full;
        let (run, console) = (self.editor.run(), &mut self.tabs.console);
        if !is_shown || console.matched_run.as_ptr() == Rc::as_ptr(run) {
            return;
        }
        let filter = console.filter.trim();
        let is_match = |&index: &usize| {
            filter.is_empty() || Line::new(&run.trace.exchanges[index], &run.plan).matches(filter, &run.plan)
        };
        console.matches = (0..run.trace.exchanges.len()).filter(is_match).collect();
        console.matched_run = Rc::downgrade(run);
    }
}
