//! The table of designs, and the checklist.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::explore::{Check, CheckResult, Comparison, Outbox, Scope, Standing, review};
use crate::export::code::ALERT_RULES;
use crate::export::safety::Table;
use crate::scenario::Recipe;
use crate::text::{Lang, answers};

pub(super) async fn table(source: &Source, scope: Scope, added: &[String], outbox: &Outbox<Answer>) {
    let added: Vec<Recipe> = added.iter().filter_map(|word| word.parse().ok()).collect();
    let comparison = Comparison::new(&source.scenario, &source.plan, scope, &added);
    let mut tables = Box::new([Lang::En, Lang::Zh].map(|lang| Table::new(&comparison, lang)));
    outbox.send(Answer::Table(tables.clone()));
    let (rows, columns) = (comparison.contenders.len(), comparison.faults.len());
    // Stores with sessions take far the longest, so they come last.
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_by_key(|&row| row > 0 && comparison.contenders[row].plan.servers.is_consensus());
    for (done, row) in order.into_iter().enumerate() {
        let report = |column, worst| {
            for table in tables.iter_mut() {
                table.fill(row, column, &worst, (&source.text, &source.scenario));
            }
            outbox.budget.progress.set((done * columns + column + 1, rows * columns));
            outbox.send(Answer::Table(tables.clone()));
        };
        comparison.search(row, 0..columns, &outbox.budget, report).await;
    }
}

/// A file that shows a harm, and what to say on opening it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub text: String,
    pub news: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub standing: Standing,
    pub title: String,
    pub risk: String,
    pub shown: Option<Shown>,
    /// Text to copy.
    pub handout: Option<String>,
}

pub(super) async fn checklist(source: &Source, lang: Lang, outbox: &Outbox<Answer>) {
    let own = &source.scenario;
    let item = |CheckResult { check, standing, demonstration }| {
        let [title, risk] = answers::check(check).map(|phrase| lang.of(phrase).to_string());
        let shown = demonstration.map(|shown| {
            let is_on_screen = (&shown.clients, &shown.faults) == (&own.clients, &own.faults);
            let change = lang.of(if is_on_screen { answers::SHOWN_ALREADY } else { answers::REPLACED_RUN });
            // The timeline draws a wait as one bar, however often it polls.
            let polls = (check == Check::NoSpinning).then(|| lang.of(answers::POLLS_COUNTED).into());
            let news = lang.sentences([risk.clone(), change.into()].into_iter().chain(polls));
            Shown { text: source.text_of(&shown), news }
        });
        Item { standing, title, risk, shown, handout: (check == Check::Alerts).then(|| ALERT_RULES.into()) }
    };
    let results = review(own, &source.plan, &outbox.budget).await;
    outbox.send(Answer::Checklist(results.into_iter().map(item).collect()));
}
