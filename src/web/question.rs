//! An interview question: the candidate's view, which has nothing of the outcome in it, and the interviewer's.

use super::App;
use super::dom::{El, el, text};
use super::widgets::prompt;
use crate::draw::TimeRange;
use crate::editor::Action;
use crate::lesson::{candidate_text, is_concealed};
use crate::plan::Onset;
use crate::scenario::{Micros, Place, Question, Section, Text};
use crate::text::teaching::*;

impl App {
    pub fn is_concealed(&self) -> bool {
        is_concealed(self.editor.scenario()) || self.lesson.as_ref().is_some_and(|lesson| lesson.is_asking())
    }

    /// Fits the view to what is planned, because the run's own length would hint at its outcome.
    pub fn frame_question(&mut self) {
        if !self.is_concealed() {
            return;
        }
        let plan = &self.editor.run().plan;
        let jobs = plan.jobs.iter().map(|job| {
            job.start.high
                + job.steps.iter().filter_map(|step| step.length).map(|length| length.high).sum::<Micros>()
        });
        let faults = plan.faults.iter().map(|fault| {
            fault.lasts.map_or(0, |lasts| lasts.high)
                + if let Onset::At(at) = fault.onset { at.high } else { 0 }
        });
        let (jobs, faults) = (jobs.max().unwrap_or(0), faults.max().unwrap_or(0));
        let is_anchored = plan.faults.iter().any(|fault| !matches!(fault.onset, Onset::At(_)));
        let end = if is_anchored { jobs + faults } else { jobs.max(faults) }.max(10_000);
        (self.editor.view, self.editor.selected) = (TimeRange { from: -end / 50, to: end + end / 8 }, None);
    }

    fn answer(&mut self, key: &'static str, value: &str) {
        self.apply(Action::Set(Place { section: Section::Question, key }, value.into()));
        self.frame_question();
    }

    pub fn may_reveal(&self) -> bool {
        is_concealed(self.editor.scenario()) && self.editor.scenario().question.reveal != Some(false)
    }

    pub fn reveal(&mut self) {
        self.answer("hidden", "");
        self.apply(Action::Fit);
    }

    pub fn question_card(&self) -> El {
        let (question, lang, is_hidden) =
            (&self.editor.scenario().question, self.lang(), self.is_concealed());
        if *question == Question::default() || self.lesson.is_some() {
            return El::default();
        }
        let heading = el("div bar")
            .with(self.label("h2 caption spacer", QUESTION))
            .with(
                self.button(SEND_ANSWER)
                    .click(App::open_share)
                    .only_if(is_hidden && self.is_full() && question.prediction.is_some()),
            )
            .with(self.label("button primary", REVEAL).click(App::reveal).only_if(self.may_reveal()))
            .with(self.button(HIDE_OUTCOME).click(|app| app.answer("hidden", "true")).only_if(!is_hidden));
        let reasoning = question.reasoning.as_deref().unwrap_or_default();
        let place = Place { section: Section::Question, key: "reasoning" };
        let reasoning = match is_hidden && self.is_full() {
            true => prompt("input", self.say(REASONING), self.inspector.typed(place).unwrap_or(reasoning))
                .input(move |app, typed| app.inspector.typing = Some((place, typed)))
                .change(|app, typed| app.answer("reasoning", &typed)),
            false => text("p muted", reasoning).only_if(!reasoning.is_empty()),
        };
        // Whoever presents shares the screen with the candidate.
        let private =
            |label, words: &Option<Text>| match words.as_ref().filter(|_| self.is_full() && !is_hidden) {
                Some(words) => el("details")
                    .with(self.label("summary", label))
                    .with(text("p words", &lang.caption(words, &self.editor.run().findings.measures))),
                None => El::default(),
            };
        el("section lesson question card")
            .with(heading)
            .with(text(
                "p words",
                question.prompt.as_ref().map_or(self.say(DEFAULT_PROMPT), |prompt| lang.text(prompt).trim()),
            ))
            .with(self.predictions(question.prediction, |app, chosen| {
                app.answer("prediction", chosen.map_or("", |chosen| chosen.word()))
            }))
            .with(reasoning)
            .with(private(NOTES, &question.notes))
            .with(private(FOLLOW_UPS, &question.follow_ups))
    }

    /// Every setting, job and fault, for whoever must predict the outcome.
    pub fn givens(&self) -> El {
        let text_of_it = candidate_text(self.editor.scenario(), false);
        let givens = text_of_it.split("\n[question]").next().unwrap_or_default().trim();
        el("section below card tab givens").all(givens.split("\n\n").map(|table| text("pre", table)))
    }
}
