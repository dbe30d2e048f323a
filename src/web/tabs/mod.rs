//! The tabs under the timeline. Only the open one is computed.

mod code;
mod commands;
mod console;
mod metrics;
mod source;

use yew::prelude::*;

use super::App;
use crate::editor::Action;
use crate::scenario::Micros;
use crate::text::{Phrase, page};

type View = fn(&App) -> Html;

const TABS: [(&str, Phrase, View); 5] = [
    ("commands", page::TAB_COMMANDS, App::commands_tab),
    ("console", page::TAB_CONSOLE, App::console_tab),
    ("metrics", page::TAB_METRICS, App::metrics_tab),
    ("code", page::TAB_CODE, App::code_tab),
    ("scenario", page::TAB_SCENARIO, App::source_tab),
];

#[derive(Default)]
pub struct Tabs {
    open: usize,
    /// What this page last put on the clipboard.
    pub copied: String,
    commands: commands::State,
    console: console::State,
    metrics: metrics::State,
    /// The process whose code is shown.
    coder: usize,
}

impl Tabs {
    pub fn show_source(&mut self) {
        self.open = TABS.len() - 1;
    }

    pub fn shows_source(&self) -> bool {
        self.open == TABS.len() - 1
    }
}

impl App {
    pub fn tabs(&self) -> Html {
        let tab = |(index, &(name, label, _)): (usize, &(&'static str, Phrase, View))| {
            let (is_open, onclick) =
                ((index == self.tabs.open).to_string(), self.on(move |app, _| app.tabs.open = index));
            html! { <button role="tab" data-tab={name} aria-selected={is_open} {onclick}>{ self.say(label) }</button> }
        };
        let (name, label, view) = TABS[self.tabs.open];
        html! {
            <section class="card">
                <div class="tabs" role="tablist">{ for TABS.iter().enumerate().map(tab) }</div>
                <div key={name} class="tab" role="tabpanel" aria-label={self.say(label)}>{ view(self) }</div>
            </section>
        }
    }

    /// A line of a list that moves the playhead to its time.
    pub fn timed_line(
        &self,
        class: &'static str,
        time: Micros,
        precision: Micros,
        is_current: bool,
        content: Html,
    ) -> Html {
        let stamp = self.lang().instant(time, self.editor.run().plan.clock, precision);
        html! {
            <li><button {class} aria-current={is_current.then_some("true")} onclick={self.act(Action::Seek(time))}><time>{ stamp }</time>{ content }</button></li>
        }
    }
}
