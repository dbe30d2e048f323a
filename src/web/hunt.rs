//! "Break it for me".

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::dom::{El, el, send};
use super::work::Job;
use super::{App, browser};
use crate::draw::{Item, TimeRange};
use crate::editor::Action;
use crate::explore::{Found, hunt};
use crate::plan::Plan;
use crate::scenario::{Guard, HarmKind, Scenario};
use crate::text::answers;

impl App {
    fn start_hunt(&mut self) {
        self.work.forget(Job::Hunt);
        let Some(input) = self.due(Job::Hunt, String::new()) else { return };
        // With a guard on the data, overlap alone is no longer the point.
        let goal =
            if input.run.plan.guard == Guard::None { HarmKind::DoubleHold } else { HarmKind::BadWrite };
        let measures = &input.run.findings.measures;
        let starts_afresh = measures.has(goal) || measures.has(HarmKind::DoubleHold);
        self.start(
            Job::Hunt,
            Box::pin(async move {
                let mut scenario = Scenario::clone(&input.scenario);
                if starts_afresh {
                    scenario.faults.clear();
                }
                let Ok(plan) = Plan::new(&scenario) else { return };
                let found = hunt(&scenario, &plan, None, goal, &input.budget).await;
                send(move |app| app.on_hunted(found, goal, starts_afresh));
            }),
        );
    }

    fn on_hunted(&mut self, found: Found, goal: HarmKind, replaces: bool) {
        let lang = self.lang();
        self.news = Some(match found {
            Found::AlreadyBroken => self.say(answers::ALREADY_BROKEN).into(),
            Found::Nothing(tried) => lang.hunt_failed(&tried, goal),
            Found::Fault { found, is_smallest } => {
                let earlier_faults = if replaces { answers::REPLACED_FAULTS } else { answers::NEEDS_FAULTS };
                let had_faults = !self.editor.scenario().faults.is_empty();
                let news = lang.hunt_found(&found, is_smallest);
                self.show_harm(found.scenario);
                lang.sentences([news].into_iter().chain(had_faults.then(|| self.say(earlier_faults).into())))
            }
        });
    }

    /// Opens a run that a search found, with all of it in view, its last fault selected and the playhead at its harm.
    pub fn show_harm(&mut self, scenario: Scenario) {
        let last = scenario.faults.len().checked_sub(1);
        self.apply(Action::Replace(Box::new(scenario)));
        self.apply(Action::Select(last.map(Item::Fault)));
        self.editor.view = TimeRange::fit(self.editor.run());
        let findings = &self.editor.run().findings;
        let worst = findings.windows.iter().min_by_key(|window| window.kind).map(|window| window.from);
        if let Some(at) = findings.bad_writes.first().map(|bad| bad.write.at).or(worst) {
            self.apply(Action::Seek(at));
        }
        if let Some(verdict) = browser::find("[data-verdict]") {
            verdict.scroll_into_view();
            // The button that led here may be gone.
            _ = verdict.unchecked_into::<HtmlElement>().focus();
        }
    }

    pub fn hunt_button(&self) -> El {
        let button =
            self.button(answers::BREAK_IT).click(App::start_hunt).enabled(!self.work.is_busy(Job::Hunt));
        el("section").with(button).with(self.progress(Job::Hunt))
    }
}
