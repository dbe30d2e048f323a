//! The tabs under the timeline. Only the open one is computed.

mod code;
mod commands;
mod console;
mod metrics;
mod odds;
mod review;
mod risk;
mod source;
mod why;

use super::App;
use super::dom::{El, el, text};
use super::work::Job;
use crate::editor::Action;
use crate::scenario::Micros;
use crate::text::{Phrase, answers, page};

struct Tab {
    name: &'static str,
    label: Phrase,
    view: fn(&App) -> El,
    /// Starts the work that the tab shows.
    plan: fn(&mut App),
    jobs: &'static [Job],
}

const fn plain(name: &'static str, label: Phrase, view: fn(&App) -> El) -> Tab {
    Tab { name, label, view, plan: |_| {}, jobs: &[] }
}

const TABS: [Tab; 8] = [
    Tab { plan: App::plan_why, jobs: &[Job::Why], ..plain("why", answers::TAB_WHY, App::why_tab) },
    plain("commands", page::TAB_COMMANDS, App::commands_tab),
    plain("console", page::TAB_CONSOLE, App::console_tab),
    Tab {
        plan: App::plan_styles,
        jobs: &[Job::Styles],
        ..plain("metrics", page::TAB_METRICS, App::metrics_tab)
    },
    Tab {
        plan: App::plan_risk,
        jobs: &[Job::Map, Job::Outlook, Job::Odds],
        ..plain("risk", answers::TAB_RISK, App::risk_tab)
    },
    Tab {
        plan: App::plan_review,
        jobs: &[Job::Review],
        ..plain("review", answers::TAB_REVIEW, App::review_tab)
    },
    plain("code", page::TAB_CODE, App::code_tab),
    plain("scenario", page::TAB_SCENARIO, App::source_tab),
];

#[derive(Default)]
pub struct Tabs {
    open: usize,
    why: why::State,
    commands: commands::State,
    console: console::State,
    metrics: metrics::State,
    risk: risk::State,
    odds: odds::State,
    review: review::State,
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

    pub fn forget_axes(&mut self) {
        self.risk = risk::State::default();
    }
}

impl App {
    pub fn plan_tab_work(&mut self) {
        for (index, tab) in TABS.iter().enumerate() {
            match index == self.tabs.open && self.is_full() && !self.is_concealed() {
                true => (tab.plan)(self),
                false => tab.jobs.iter().for_each(|&job| self.work.dismiss(job)),
            }
        }
    }

    pub fn tabs(&self) -> El {
        let button = |(index, tab): (usize, &Tab)| {
            let is_open = if index == self.tabs.open { "true" } else { "false" };
            self.button(tab.label)
                .attr("role", "tab")
                .attr("data-tab", tab.name)
                .attr("aria-selected", is_open)
                .click(move |app| app.tabs.open = index)
        };
        let open = &TABS[self.tabs.open];
        let panel =
            el("div tab").key(open.name).attr("role", "tabpanel").attr("aria-label", self.say(open.label));
        el("section card")
            .with(el("div tabs").attr("role", "tablist").all(TABS.iter().enumerate().map(button)))
            .with(
                panel
                    .when(open.jobs.iter().any(|&job| self.work.is_busy(job)), "aria-busy", "true")
                    .with((open.view)(self)),
            )
    }

    /// The start of a line that moves the playhead to its time.
    fn timed_line(&self, spec: &'static str, time: Micros, precision: Micros, is_current: bool) -> El {
        let stamp = text("time", &self.lang().instant(time, self.editor.run().plan.clock, precision));
        el(spec).when(is_current, "aria-current", "true").act(Action::Seek(time)).with(stamp)
    }

    /// Results stay on screen, dimmed, until the new ones come.
    fn dimmed_during(&self, job: Job, content: El) -> El {
        el("div").when(self.work.is_busy(job), "class", "dimmed").with(content)
    }
}
