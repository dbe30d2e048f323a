//! "Break it for me".

use super::App;
use super::dom::{El, el, send};
use super::work::Job;
use crate::draw::Item;
use crate::editor::Action;
use crate::explore::{Found, Goal, hunt};
use crate::plan::Plan;
use crate::scenario::Scenario;
use crate::text::answers;

impl App {
    fn start_hunt(&mut self) {
        self.work.forget(Job::Hunt);
        let Some(input) = self.due(Job::Hunt, String::new()) else { return };
        // With a guard on the data, overlap alone is no longer the point.
        let goal = if input.run.plan.guard == crate::scenario::Guard::None {
            Goal::DoubleHold
        } else {
            Goal::BadWrite
        };
        let starts_afresh =
            goal.is_reached(&input.run.findings.measures) || input.run.findings.measures.double_hold > 0;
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

    fn on_hunted(&mut self, found: Found, goal: Goal, replaces: bool) {
        let lang = self.lang();
        self.news = Some(match found {
            Found::AlreadyBroken => self.say(answers::ALREADY_BROKEN).into(),
            Found::Nothing(search) => lang.hunt_failed(&search, goal),
            Found::Fault(broken) => {
                let last = broken.faults.len() - 1;
                let news = lang.hunt_found(&broken.faults[last]);
                self.apply(Action::Replace(broken));
                self.apply(Action::Select(Some(Item::Fault(last))));
                lang.sentences(
                    [news].into_iter().chain(replaces.then(|| self.say(answers::REPLACED_FAULTS).into())),
                )
            }
        });
    }

    pub fn hunt_button(&self) -> El {
        let button =
            self.button(answers::BREAK_IT).click(App::start_hunt).enabled(!self.work.is_busy(Job::Hunt));
        el("section").with(button).with(self.progress(Job::Hunt))
    }
}
