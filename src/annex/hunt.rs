//! "Break it for me".

use super::{Answer, Shown, Source};
use crate::explore::{Found, Harms, Outbox, hunt};
use crate::plan::Plan;
use crate::scenario::{Guard, HarmKind};
use crate::text::{Lang, answers};

pub(super) async fn break_it(source: &Source, lang: Lang, outbox: &Outbox<Answer>) {
    // With a guard on the data, overlap alone is no longer the point.
    let rules = &source.plan.data;
    let may_repeat =
        Harms::possible_in(&source.plan).contains(HarmKind::DuplicateCall) && !rules.idempotent_calls;
    let goal = match rules.guard {
        Guard::None if source.plan.locking_libraries().next().is_some() => HarmKind::DoubleHold,
        _ if may_repeat => HarmKind::DuplicateCall,
        _ => HarmKind::BadWrite,
    };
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
