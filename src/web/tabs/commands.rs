//! The command log around the playhead.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use crate::analysis::Run;
use crate::draw::Palette;
use crate::export::monitor::Line;
use crate::scenario::MS;
use crate::text::page;
use crate::trace::Trace;
use crate::web::App;
use crate::web::dom::{El, el, text};
use crate::web::widgets::prompt;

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

    pub(super) fn commands_tab(&self) -> El {
        let (run, matching) = (self.editor.run(), self.matching_exchanges());
        let (plan, exchanges) = (&run.plan, &run.trace.exchanges);
        let past = matching.partition_point(|&index| exchanges[index].logged_at() <= self.editor.playhead);
        let first = past.saturating_sub(PAGE / 2).min(matching.len().saturating_sub(PAGE));
        let mut lines = el("div lines");
        for (place, &index) in matching.iter().enumerate().skip(first).take(PAGE) {
            let exchange = &exchanges[index];
            let (line, hue) =
                (Line::new(exchange, plan), Palette::hue(plan, plan.holds[exchange.hold].process));
            let reply = line.reply.map_or_else(
                || self.label("span reply harm", page::LOST_ON_THE_WAY),
                |reply| text("span reply muted", &reply),
            );
            let route = text("span", &format!("{} → {}", line.client, line.node))
                .attr("class", &format!("route hue-{hue}"));
            let start = self.timed_line("button mono", exchange.logged_at(), MS, place + 1 == past);
            lines.push(start.with(route).with(text("span", &line.command)).with(reply));
        }
        let extent = match matching.len() {
            0 => self.say(page::NO_COMMANDS).into(),
            1..=PAGE => String::new(),
            all => self.lang().log_extent(PAGE, all, exchanges.len() == Trace::LOGGED),
        };
        let filter = prompt("input", self.say(page::FILTER), &self.tabs.commands.filter)
            .input(|app, filter| app.tabs.commands.filter = filter);
        el("div stack").with(filter).with(lines).with(text("p muted small", &extent))
    }
}
