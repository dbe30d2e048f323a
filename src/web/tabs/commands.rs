//! The command log around the playhead.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use yew::prelude::*;

use crate::analysis::Run;
use crate::draw::Palette;
use crate::export::monitor::Line;
use crate::scenario::MS;
use crate::sim::Trace;
use crate::text::page;
use crate::web::App;
use crate::web::widgets::{group, input, text};

const PAGE: usize = 14;

#[derive(Default)]
pub struct State {
    filter: String,
    /// The positions of the exchanges that match, for the run and filter that they were found with.
    matches: RefCell<(Weak<Run>, String, Rc<[usize]>)>,
}

impl App {
    fn matching_exchanges(&self) -> Rc<[usize]> {
        let (run, state) = (self.editor.run(), &self.tabs.commands);
        let mut cached = state.matches.borrow_mut();
        if !cached.0.ptr_eq(&Rc::downgrade(run)) || cached.1 != state.filter {
            let is_match = |&index: &usize| {
                state.filter.trim().is_empty()
                    || Line::new(&run.trace.exchanges[index], &run.plan).matches(&state.filter, &run.plan)
            };
            *cached = (
                Rc::downgrade(run),
                state.filter.clone(),
                (0..run.trace.exchanges.len()).filter(is_match).collect(),
            );
        }
        cached.2.clone()
    }

    pub(super) fn commands_tab(&self) -> Html {
        let (run, matching) = (self.editor.run(), self.matching_exchanges());
        let (plan, exchanges) = (&run.plan, &run.trace.exchanges);
        let past = matching.partition_point(|&index| exchanges[index].logged_at() <= self.editor.playhead);
        let first = past.saturating_sub(PAGE / 2).min(matching.len().saturating_sub(PAGE));
        let lines: Vec<Html> = (first..matching.len().min(first + PAGE))
            .map(|place| {
                let exchange = &exchanges[matching[place]];
                let (line, hue) = (
                    Line::new(exchange, plan),
                    Palette::hue(plan, plan.threads[exchange.thread as usize].process),
                );
                let reply = match line.reply {
                    Some(reply) => text("span", "reply muted", reply),
                    None => text("span", "reply harm", self.say(page::LOST_ON_THE_WAY)),
                };
                let content = [
                    text("span", format!("route hue-{hue}"), format!("{} → {}", line.client, line.node)),
                    text("span", "", line.command),
                    reply,
                ];
                self.timed_line(
                    "mono",
                    exchange.logged_at(),
                    MS,
                    place + 1 == past,
                    content.into_iter().collect(),
                )
            })
            .collect();
        let extent = match lines.len() {
            0 => self.say(page::NO_COMMANDS).into(),
            shown if shown == matching.len() => String::new(),
            shown => self.lang().log_extent(shown, matching.len(), exchanges.len() == Trace::LOGGED),
        };
        let filter = input(
            self.say(page::FILTER),
            &self.tabs.commands.filter,
            self.on(|app, filter| app.tabs.commands.filter = filter),
        );
        group("div", "stack", [filter, group("ol", "lines", lines), text("p", "muted small", extent)])
    }
}
