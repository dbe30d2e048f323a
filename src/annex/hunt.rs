//! "Break it for me".

use super::{Answer, Shown, Source};
use crate::explore::{Found, Outbox, hunt};
use crate::plan::Plan;
use crate::scenario::{Guard, HarmKind};
use crate::text::{Lang, answers};

pub(super) async fn break_it(source: &Source, lang: Lang, outbox: &Outbox<Answer>) {
    // With a guard on the data, overlap alone is no longer the point.
    let goal = if source.plan.guard == Guard::None { HarmKind::DoubleHold } else { HarmKind::BadWrite };
    let measures = outbox.budget.measure_as_written(&source.plan, source.plan.seed).await;
    let replaces_faults = measures.has(goal) || measures.has(HarmKind::DoubleHold);
    let mut scenario = source.scenario.clone();
    if replaces_faults {
        scenario.faults.clear();
    }
    let Ok(plan) = Plan::new(&scenario) else { return };
    outbox.send(match hunt(&scenario, &plan, None, goal, &outbox.budget).await {
        Found::AlreadyBroken => Answer::News(lang.of(answers::ALREADY_BROKEN).into()),
        Found::Nothing(tried) => Answer::News(lang.hunt_failed(&tried, goal)),
        Found::Fault { found, is_smallest } => {
            let earlier = if replaces_faults { answers::REPLACED_FAULTS } else { answers::NEEDS_FAULTS };
            let earlier = (!source.scenario.faults.is_empty()).then(|| lang.of(earlier).into());
            let news = lang.sentences([lang.hunt_found(&found, is_smallest)].into_iter().chain(earlier));
            Answer::Harm(Shown { text: source.text_of(&found.scenario), news })
        }
    });
}
