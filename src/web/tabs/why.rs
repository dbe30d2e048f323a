//! The causal chain of each thing that went wrong.

use crate::analysis::Verdict;
use crate::explore::{Blame, Harm, blame};
use crate::scenario::MS;
use crate::text::answers;
use crate::web::App;
use crate::web::dom::{El, el, send, text};
use crate::web::work::Job;

const MOST_OF_A_KIND: usize = 3;

#[derive(Default)]
pub struct State {
    harms: Vec<Harm>,
    /// Empty until the runs without each fault are done.
    blames: Vec<Blame>,
}

impl App {
    pub(super) fn plan_why(&mut self) {
        let Some(input) = self.due(Job::Why, self.editor.key.map_or(0, |key| key.0 + 1).to_string()) else {
            return;
        };
        let harms = Harm::all(&input.run, self.shown_key(), MOST_OF_A_KIND);
        // The faults at fault rarely change within a drag, and the lines should not jump.
        let keeps_blames = self.editor.is_dragging() && harms.len() == self.tabs.why.harms.len();
        self.tabs.why.blames.retain(|_| keeps_blames);
        self.tabs.why.harms = harms.clone();
        self.start(
            Job::Why,
            Box::pin(async move {
                let mut blames = Vec::new();
                for harm in &harms {
                    blames.push(blame(&input.run, harm, &input.budget).await);
                }
                send(|app| app.tabs.why.blames = blames);
            }),
        );
    }

    fn story(&self, harm: &Harm, blame: Option<&Blame>) -> El {
        let (run, lang) = (self.editor.run(), self.lang());
        let chain = harm.chain(run, blame);
        let past = chain.iter().filter(|&&(at, _)| at <= self.editor.playhead).count();
        let precision = self.editor.viewport().precision().max(MS);
        let mut lines = el("div lines");
        for (index, &(at, happening)) in chain.iter().enumerate() {
            lines.push(
                self.timed_line("button", at, precision, index + 1 == past)
                    .with(text("span", &lang.happening(happening, &run.plan))),
            );
        }
        let verdict = text("p small muted", &blame.map(|blame| lang.blame(blame, run)).unwrap_or_default());
        el("section story")
            .with(text("h2 caption at", &lang.harm(harm, run)))
            .with(lines)
            .with(self.dimmed_during(Job::Why, verdict))
    }

    pub(super) fn why_tab(&self) -> El {
        let State { harms, blames } = &self.tabs.why;
        match harms.is_empty() {
            true if self.editor.run().findings.measures.verdict() == Verdict::Safe => {
                self.label("p muted", answers::NOTHING_WRONG)
            }
            // A deadlock or a run that ends too soon has no window to tell of.
            true => text("p muted", &self.lang().summary(self.editor.run()).detail),
            false => el("div stack")
                .all(harms.iter().enumerate().map(|(index, harm)| self.story(harm, blames.get(index)))),
        }
    }
}
