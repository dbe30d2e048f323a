//! Walks through a lesson's steps, and presents.

use super::App;
use super::dom::{El, el, send, text};
use super::widgets::icon;
use super::work::Job;
use crate::analysis::Measures;
use crate::editor::Action;
use crate::explore::Counterexample;
use crate::lesson::{self, Attempt};
use crate::scenario::{self, LessonStep, Prediction, Scenario};
use crate::text::teaching::*;
use crate::text::verify::VERIFYING;

pub struct Lesson {
    pub text: String,
    pub step: usize,
    source: Scenario,
    /// The step's scenario as it was opened, and its model solution.
    set: (String, Scenario),
    measures: Measures,
    model: Option<Scenario>,
    /// `Some(None)` once the outcome was revealed with no prediction made.
    prediction: Option<Option<Prediction>>,
    shows_hint: bool,
    /// A run that shows the attempt on screen to be only lucky.
    refutation: Option<Counterexample>,
}

impl Lesson {
    fn current(&self) -> &LessonStep {
        &self.source.steps[self.step]
    }

    /// Whether the outcome is still hidden.
    pub fn is_asking(&self) -> bool {
        self.current().predict == Some(true) && self.prediction.is_none()
    }
}

pub fn is_lesson(scenario: &Scenario) -> bool {
    scenario.steps.first().is_some_and(|step| step.caption.is_some())
}

impl App {
    /// Returns whether the text is a lesson.
    pub fn begin_lesson(&mut self, text: String, step: usize) -> bool {
        let Some(source) = scenario::parse(&text).ok().filter(is_lesson) else { return false };
        let step = step.min(source.steps.len() - 1);
        self.lesson = Some(Lesson {
            text,
            step,
            source,
            set: Default::default(),
            measures: Measures::default(),
            model: None,
            prediction: None,
            shows_hint: false,
            refutation: None,
        });
        self.go_to_step(step);
        true
    }

    fn go_to_step(&mut self, step: usize) {
        let Some(mut lesson) = self.lesson.take() else { return };
        let staged = match lesson::stage(&lesson.source, step) {
            Ok(staged) => staged,
            Err(error) => {
                let line = error.place.and_then(|place| scenario::locate(&lesson.text, place));
                self.apply(Action::Open(lesson.text));
                self.complaint = Some(self.lang().error(&scenario::Error { line, ..error }));
                return self.tabs.show_source();
            }
        };
        let text = scenario::patch(&lesson.text, &lesson.source, &staged);
        (lesson.step, lesson.prediction, lesson.shows_hint) = (step, None, false);
        lesson.model = lesson.current().goal.as_ref().and_then(|_| lesson::solved(&lesson.source, step).ok());
        self.playback.stop();
        self.start_afresh(&text);
        if let Some(playhead) = lesson.current().playhead {
            self.apply(Action::Seek(playhead.span.low));
        }
        (lesson.set, lesson.measures) = ((text, staged), self.editor.run().findings.measures.clone());
        self.lesson = Some(lesson);
        self.frame_question();
    }

    pub fn is_experimenting(&self) -> bool {
        self.lesson.as_ref().is_some_and(|lesson| lesson.set.0 != self.editor.document().text)
    }

    fn attempt(&self, lesson: &Lesson) -> Option<Attempt> {
        let (goal, model) = lesson.current().goal.as_deref().zip(lesson.model.as_ref())?;
        Some(lesson::judge(
            goal,
            &lesson.set.1,
            model,
            self.editor.scenario(),
            &self.editor.run().findings.measures,
        ))
    }

    /// An attempt that meets its goal in this run is then verified, unless it is the model solution.
    pub fn plan_exercise(&mut self) {
        let is_to_verify = |lesson: &&Lesson| {
            self.attempt(lesson) == Some(Attempt::Solved)
                && lesson.model.as_ref() != Some(self.editor.scenario())
        };
        let lesson = self.lesson.as_ref().filter(is_to_verify);
        let Some((goal, model)) = lesson.and_then(|it| it.current().goal.clone().zip(it.model.clone()))
        else {
            self.set_refutation(None);
            return self.work.forget(Job::Exercise);
        };
        let Some(input) = self.due(Job::Exercise, String::new()) else { return };
        self.set_refutation(None);
        self.start(
            Job::Exercise,
            Box::pin(async move {
                let refutation = lesson::refute(&goal, &model, &input.scenario, &input.budget).await;
                send(|app| app.set_refutation(refutation));
            }),
        );
    }

    fn set_refutation(&mut self, refutation: Option<Counterexample>) {
        if let Some(lesson) = &mut self.lesson {
            lesson.refutation = refutation;
        }
    }

    fn is_solved(&self, lesson: &Lesson) -> bool {
        let is_verified = !self.work.is_busy(Job::Exercise) && lesson.refutation.is_none();
        self.attempt(lesson) == Some(Attempt::Solved) && is_verified
    }

    fn predict(&mut self, prediction: Option<Prediction>) {
        if let Some(lesson) = &mut self.lesson {
            lesson.prediction = Some(prediction);
            self.apply(Action::Fit);
        }
    }

    fn show_solution(&mut self) {
        if let Some(model) = self.lesson.as_ref().and_then(|lesson| lesson.model.clone()) {
            self.apply(Action::Replace(Box::new(model)));
        }
    }

    /// What a clicker's two buttons do. Forward reveals, or solves, before it moves on.
    pub fn turn_page(&mut self, direction: i64) {
        let Some(lesson) = &self.lesson else {
            return if direction > 0 && self.may_reveal() {
                self.reveal()
            } else {
                self.apply(Action::Step(direction))
            };
        };
        match direction > 0 {
            false => self.go_to_step(lesson.step.saturating_sub(usize::from(!self.is_experimenting()))),
            true if lesson.is_asking() => self.predict(None),
            true if self.attempt(lesson).is_some() && !self.is_solved(lesson) => self.show_solution(),
            true => self.next_step(),
        }
    }

    fn next_step(&mut self) {
        match self
            .lesson
            .as_ref()
            .map(|lesson| lesson.step + 1)
            .filter(|&next| self.lesson.as_ref().is_some_and(|it| next < it.source.steps.len()))
        {
            Some(next) => self.go_to_step(next),
            None if self.embed.is_none() => self.open_next_lesson(),
            None => self.go_to_step(0),
        }
    }

    pub fn present(&mut self, is_presenting: bool) {
        self.is_presenting = is_presenting;
        self.apply(Action::Select(None));
        self.measure_frame();
    }

    /// The choices, or after one is made, whether it was right.
    pub fn predictions(&self, chosen: Option<Prediction>, choose: fn(&mut App, Option<Prediction>)) -> El {
        let choice = |&prediction: &Prediction| {
            text("button", self.lang().prediction(prediction))
                .pressed(chosen == Some(prediction))
                .click(move |app| choose(app, Some(prediction)))
        };
        match chosen {
            _ if self.is_concealed() => el("div bar")
                .when(true, "role", "group")
                .attr("aria-label", self.say(WHAT_HAPPENS))
                .with(self.label("span muted", WHAT_HAPPENS))
                .all(Prediction::ALL.iter().map(choice)),
            Some(chosen) if lesson::is_right(chosen, self.editor.run().findings.measures.verdict()) => {
                self.label("p safe", RIGHT)
            }
            Some(chosen) => {
                text("p warning", &format!("{} {}", self.say(CANDIDATE_SAID), self.lang().prediction(chosen)))
            }
            None => El::default(),
        }
    }

    fn exercise(&self, lesson: &Lesson) -> El {
        let (Some(attempt), step, lang) = (self.attempt(lesson), lesson.current(), self.lang()) else {
            return El::default();
        };
        let measures = &self.editor.run().findings.measures;
        let goals = step.goal.iter().flatten().map(|goal| {
            let is_met = goal.holds(measures.get(goal.measure));
            text(
                if is_met { "span goal safe" } else { "span goal" },
                &format!("{} {}", if is_met { "✓" } else { "○" }, lang.condition(goal)),
            )
        });
        let words = match &lesson.refutation {
            Some(found) => lang.only_lucky(found),
            None if self.work.is_busy(Job::Exercise) => self.say(VERIFYING).into(),
            None => lang.attempt(attempt).into(),
        };
        let state = text(if self.is_solved(lesson) { "b safe spacer" } else { "b warning spacer" }, &words)
            .when(true, "role", "status");
        let hint = step
            .hint
            .as_ref()
            .filter(|_| lesson.shows_hint)
            .map(|hint| text("p muted hint", &lang.caption(hint, &lesson.measures)));
        let ask = self
            .label("button link", SHOW_HINT)
            .click(|app| app.lesson.iter_mut().for_each(|lesson| lesson.shows_hint = true));
        el("div bar exercise")
            .with(el("span bar").all(goals))
            .with(state)
            .with(ask.only_if(step.hint.is_some() && !lesson.shows_hint))
            .with(self.label("button link", SHOW_SOLUTION).click(App::show_solution))
            .with(hint.unwrap_or_default())
    }

    pub fn lesson_card(&self) -> El {
        let Some(lesson) = &self.lesson else { return El::default() };
        let (step, count, index) = (lesson.current(), lesson.source.steps.len(), lesson.step);
        // A caption's figures are about its own scenario, and would be wrong beside another.
        let has_strayed = self.is_experimenting() && step.goal.is_none();
        let caption = match &step.caption {
            Some(caption) if !has_strayed => self.lang().caption(caption, &lesson.measures),
            _ => self.say(EXPERIMENTING).into(),
        };
        let restart = self
            .button(if has_strayed { RETURN_TO_LESSON } else { START_OVER })
            .click(move |app| app.go_to_step(index));
        let next = match () {
            _ if lesson.is_asking() => self.button(REVEAL).click(|app| app.predict(None)),
            _ => self
                .label("button primary", if index + 1 < count { NEXT } else { NEXT_LESSON })
                .click(App::next_step),
        };
        let leave = self.icon_button(icon::CLOSE, LEAVE_LESSON).click(|app| {
            let whole = app.lesson.as_ref().map(|_| app.shared_text().to_string());
            app.lesson = None;
            whole.into_iter().for_each(|text| app.apply(Action::Open(text)));
        });
        let heading = el("div bar")
            .with(text("h2 caption spacer", &format!("{} · {}/{count}", self.title(), index + 1)))
            .with(restart.only_if(self.is_experimenting()))
            .with(self.button(BACK).click(move |app| app.go_to_step(index - 1)).enabled(index > 0))
            .with(next)
            .with(leave.only_if(self.is_full()));
        el("section lesson card")
            .with(heading)
            .with(text("p words", &caption))
            .with(self.predictions(lesson.prediction.flatten(), App::predict).only_if(!has_strayed))
            .with(self.exercise(lesson))
    }
}
