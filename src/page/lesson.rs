//! Walks through a lesson's steps, and through a question.

use std::rc::Rc;

use super::memo::Topic;
use super::searches::{Answer, Query};
use super::{Page, PlayMsg, Tab};
use crate::analysis::Measures;
use crate::annex;
use crate::draw::TimeRange;
use crate::editor::Action;
use crate::lesson::{self, Attempt, is_concealed, is_lesson};
use crate::scenario::{self, LessonStep, Place, Prediction, Scenario, Section};

#[derive(Clone, Copy, Debug)]
pub enum LessonMsg {
    /// Of the lesson's file that is in the editor.
    Start,
    Back,
    Next,
    StartOver,
    /// A clicker's two buttons.
    Turn(i64),
    Predict(Prediction),
    Reveal,
    /// Of a question.
    Conceal,
    Hint,
    Solve,
    /// It keeps the picture.
    Leave,
    EditWhole,
}

pub(super) struct Lesson {
    pub text: String,
    pub step: usize,
    pub source: Scenario,
    /// The step as it was opened.
    given_text: String,
    given: Scenario,
    pub measures: Measures,
    model: Option<Rc<Scenario>>,
    /// The same as a file, which is how the annex takes it.
    model_text: String,
    /// `Some(None)` once the outcome was revealed with no prediction made.
    pub prediction: Option<Option<Prediction>>,
    pub shows_hint: bool,
}

impl Lesson {
    pub fn current(&self) -> &LessonStep {
        &self.source.steps[self.step]
    }

    /// Whether the outcome is still hidden.
    pub fn is_asking(&self) -> bool {
        self.current().predict == Some(true) && self.prediction.is_none()
    }
}

/// How an attempt at an exercise stands.
pub(super) enum Judgement<'a> {
    Is(Attempt),
    Verifying,
    OnlyLucky(&'a str),
}

impl Page {
    pub(super) fn on_lesson(&mut self, msg: LessonMsg) {
        let Some(lesson) = &mut self.lesson else { return self.on_question(msg) };
        let step = lesson.step;
        match msg {
            LessonMsg::Back => self.go_to_step(step.saturating_sub(1)),
            LessonMsg::Next => self.next_step(),
            LessonMsg::StartOver => self.go_to_step(step),
            LessonMsg::Turn(direction) => self.turn_page(direction),
            LessonMsg::Predict(prediction) => self.predict(Some(prediction)),
            LessonMsg::Reveal => self.predict(None),
            LessonMsg::Hint => lesson.shows_hint = true,
            LessonMsg::Solve => self.show_solution(),
            LessonMsg::Leave => self.lesson = None,
            LessonMsg::EditWhole => {
                let whole = std::mem::take(&mut lesson.text);
                self.lesson = None;
                self.edit(Action::Open(whole));
            }
            LessonMsg::Start | LessonMsg::Conceal => {}
        }
    }

    fn on_question(&mut self, msg: LessonMsg) {
        match msg {
            LessonMsg::Start => _ = self.begin_lesson(&self.editor.document().text.clone(), 0),
            LessonMsg::Reveal | LessonMsg::Turn(1..) if self.may_reveal() => {
                self.answer("hidden", "");
                self.editor.apply(Action::Fit);
            }
            LessonMsg::Turn(direction) if self.is_told() => self.on_play(PlayMsg::Step(direction)),
            LessonMsg::Predict(prediction) if self.is_concealed() => {
                self.answer("prediction", prediction.word())
            }
            LessonMsg::Conceal if self.is_told() => {
                self.answer("hidden", "true");
                self.editor.apply(Action::Fit);
            }
            _ => {}
        }
    }

    /// Sets a key of `[question]`, which a candidate may do.
    pub(super) fn answer(&mut self, key: &'static str, value: &str) {
        self.stop_playing();
        self.editor.apply(Action::Set(Place { section: Section::Question, key }, value.into()));
    }

    pub(super) fn may_reveal(&self) -> bool {
        let scenario = self.editor.scenario();
        self.has_verdict() && is_concealed(scenario) && scenario.question.reveal != Some(false)
    }

    pub(super) fn frame_question(&mut self) {
        if self.is_concealed() {
            self.editor.selected = None;
            if self.editor.chosen_view().is_none() {
                self.editor.view = TimeRange::of_plan(&self.editor.run().plan);
            }
        }
    }

    /// Returns whether the text is a lesson.
    pub(super) fn begin_lesson(&mut self, text: &str, step: usize) -> bool {
        let Some(source) = scenario::parse(text).ok().filter(is_lesson) else { return false };
        let step = step.min(source.steps.len() - 1);
        self.open_step(text.into(), source, step);
        true
    }

    fn go_to_step(&mut self, step: usize) {
        if let Some(Lesson { text, source, .. }) = self.lesson.take() {
            self.open_step(text, source, step);
        }
    }

    /// A step has no history, so that Undo cannot lead out of it.
    fn open_step(&mut self, text: String, source: Scenario, step: usize) {
        let given = match lesson::stage(&source, step) {
            Ok(given) => given,
            Err(error) => {
                let line = error.place.and_then(|place| scenario::locate(&text, place));
                self.start_afresh(&text);
                self.tabs.open = Tab::Scenario;
                return self.complain(self.lang().error(&scenario::Error { line, ..error }));
            }
        };
        let given_text = scenario::patch(&text, &source, &given);
        self.start_afresh(&given_text);
        if let Some(playhead) = source.steps[step].playhead {
            self.editor.apply(Action::Seek(playhead.span.low));
        }
        let model = source.steps[step].goal.as_ref().and_then(|_| lesson::solved(&source, step).ok());
        self.lesson = Some(Lesson {
            measures: self.editor.run().findings.measures.clone(),
            model_text: model
                .as_ref()
                .map(|it| scenario::patch("", &Scenario::default(), it))
                .unwrap_or_default(),
            model: model.map(Rc::new),
            prediction: None,
            shows_hint: false,
            text,
            step,
            source,
            given_text,
            given,
        });
    }

    pub(super) fn is_experimenting(&self) -> bool {
        self.lesson.as_ref().is_some_and(|lesson| lesson.given_text != self.editor.document().text)
    }

    fn attempt(&self) -> Option<Attempt> {
        let lesson = self.lesson.as_ref()?;
        let (goal, model) = lesson.current().goal.as_deref().zip(lesson.model.as_ref())?;
        let (scenario, measures) = (self.editor.scenario(), &self.editor.run().findings.measures);
        Some(if self.has_verdict() {
            lesson::judge(goal, &lesson.given, model, scenario, measures)
        } else {
            Attempt::NotYet
        })
    }

    /// An attempt that meets its goal in this run is then verified, unless it is the model solution.
    pub(super) fn exercise_to_verify(&self) -> Option<Query> {
        let lesson = self.lesson.as_ref().filter(|_| self.attempt() == Some(Attempt::Solved))?;
        lesson.model.as_ref().filter(|&model| model != self.editor.scenario())?;
        Some(Query::Annex(annex::Query::Exercise {
            goal: lesson.current().goal.clone()?,
            model: lesson.model_text.clone(),
            lang: self.lang(),
        }))
    }

    /// `None` unless the step is an exercise.
    pub(super) fn judgement(&self) -> Option<Judgement<'_>> {
        let attempt = self.attempt()?;
        let answer = self.memo.current(Topic::Exercise, &self.editor).and_then(Answer::of_annex);
        Some(match answer {
            _ if self.exercise_to_verify().is_none() => Judgement::Is(attempt),
            Some(annex::Answer::OnlyLucky(None)) => Judgement::Is(attempt),
            Some(annex::Answer::OnlyLucky(Some(how))) => Judgement::OnlyLucky(how),
            _ => Judgement::Verifying,
        })
    }

    fn predict(&mut self, prediction: Option<Prediction>) {
        if let Some(lesson) = self.lesson.as_mut().filter(|lesson| lesson.is_asking()) {
            lesson.prediction = Some(prediction);
            self.editor.apply(Action::Fit);
            self.play_briefly();
        }
    }

    fn show_solution(&mut self) {
        let Some(Lesson { given_text, given, model: Some(model), .. }) = &self.lesson else { return };
        self.edit(Action::Rewrite(scenario::patch(given_text, given, model)));
    }

    /// Forward reveals, or solves, before it moves on.
    fn turn_page(&mut self, direction: i64) {
        let Some(lesson) = &self.lesson else { return };
        let is_unsolved = self.judgement().is_some_and(|it| !matches!(it, Judgement::Is(Attempt::Solved)));
        // The solution may still be being verified, and a speaker does not wait for that.
        let shows_solution = lesson.model.as_deref() == Some(self.editor.scenario());
        match direction > 0 {
            false => self.go_to_step(lesson.step.saturating_sub(usize::from(!self.is_experimenting()))),
            true if lesson.is_asking() => self.predict(None),
            true if is_unsolved && !shows_solution => self.show_solution(),
            true => self.next_step(),
        }
    }

    fn next_step(&mut self) {
        match &self.lesson {
            Some(lesson) if lesson.step + 1 < lesson.source.steps.len() => self.go_to_step(lesson.step + 1),
            _ if self.is_embedded() => self.go_to_step(0),
            _ => self.open_next_lesson(),
        }
    }
}
