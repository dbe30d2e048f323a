//! A lesson's step, and an interview question. A candidate's view has nothing of the outcome in it.

use crate::lesson::{self, Attempt, candidate_text};
use crate::page::lesson::{Judgement, Lesson};
use crate::page::{Layout, Page};
use crate::scenario::{Place, Prediction, Question, Section, Text};
use crate::text::teaching::{CANDIDATE_SAID, DEFAULT_PROMPT, EXPERIMENTING};
use crate::text::verify::VERIFYING;

#[derive(Debug, PartialEq)]
pub enum Predictions {
    None,
    Asked(Option<Prediction>),
    Right,
    /// It was wrong, or the outcome is still playing.
    Said(String),
}

#[derive(Debug, PartialEq)]
pub struct Exercise {
    /// Each with whether it is met.
    pub goals: Vec<(String, bool)>,
    pub state: String,
    pub is_solved: bool,
    pub offers_hint: bool,
    pub hint: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct LessonCard {
    pub heading: String,
    pub caption: String,
    pub is_first: bool,
    pub is_last: bool,
    pub is_asking: bool,
    pub is_changed: bool,
    pub can_leave: bool,
    pub predictions: Predictions,
    pub exercise: Option<Exercise>,
}

#[derive(Debug, PartialEq)]
pub struct QuestionCard {
    pub prompt: String,
    pub is_hidden: bool,
    pub may_reveal: bool,
    pub may_send: bool,
    pub predictions: Predictions,
    pub reasoning: String,
    pub takes_reasoning: bool,
    pub notes: Option<String>,
    pub follow_ups: Option<String>,
}

impl QuestionCard {
    pub const REASONING: Place = Place { section: Section::Question, key: "reasoning" };
}

impl Page {
    /// The choices, or once the outcome has been seen, whether the choice was right.
    fn predictions(&self, chosen: Option<Prediction>) -> Predictions {
        let lang = self.lang();
        match chosen {
            _ if self.is_concealed() => Predictions::Asked(chosen),
            Some(chosen) if self.has_verdict() => {
                let is_right = lesson::is_right(chosen, self.editor.run().findings.measures.verdict());
                match is_right && !self.is_playing_unasked() {
                    true => Predictions::Right,
                    false => {
                        Predictions::Said(format!("{} {}", lang.of(CANDIDATE_SAID), lang.prediction(chosen)))
                    }
                }
            }
            _ => Predictions::None,
        }
    }

    fn exercise(&self, lesson: &Lesson) -> Option<Exercise> {
        let (judgement, step, lang) = (self.judgement()?, lesson.current(), self.lang());
        let measures = &self.editor.run().findings.measures;
        let goals = step.goal.iter().flatten();
        Some(Exercise {
            goals: goals
                .map(|goal| (lang.condition(goal), self.is_told() && goal.holds(measures.get(goal.measure))))
                .collect(),
            is_solved: self.is_told() && matches!(judgement, Judgement::Is(Attempt::Solved)),
            state: match judgement {
                _ if self.is_concealed() => String::new(),
                Judgement::Is(attempt) => lang.attempt(attempt).into(),
                Judgement::Verifying => lang.of(VERIFYING).into(),
                Judgement::OnlyLucky(how) => how.into(),
            },
            offers_hint: step.hint.is_some() && !lesson.shows_hint,
            hint: step
                .hint
                .as_ref()
                .filter(|_| lesson.shows_hint)
                .map(|hint| lang.caption(hint, &lesson.measures)),
        })
    }

    pub(super) fn lesson_card(&self) -> Option<LessonCard> {
        let (lesson, lang) = (self.lesson.as_ref()?, self.lang());
        let (step, count) = (lesson.current(), lesson.source.steps.len());
        // A caption's figures are about its own scenario, and would be wrong beside another.
        let has_strayed = self.is_experimenting() && step.goal.is_none();
        Some(LessonCard {
            heading: format!("{} · {}/{count}", self.title(), lesson.step + 1),
            caption: match &step.caption {
                Some(caption) if !has_strayed => lang.caption(caption, &lesson.measures),
                _ => lang.of(EXPERIMENTING).into(),
            },
            is_first: lesson.step == 0,
            is_last: lesson.step + 1 == count,
            is_asking: lesson.is_asking(),
            is_changed: self.is_experimenting(),
            can_leave: self.layout() == Layout::Full,
            predictions: if has_strayed {
                Predictions::None
            } else {
                self.predictions(lesson.prediction.flatten())
            },
            exercise: self.exercise(lesson),
        })
    }

    pub(super) fn question_card(&self) -> Option<QuestionCard> {
        let (question, lang) = (&self.editor.scenario().question, self.lang());
        if *question == Question::default() || self.lesson.is_some() || !self.has_picture() {
            return None;
        }
        let (is_hidden, is_full) = (self.is_concealed(), self.layout() == Layout::Full);
        let draft = self.draft.as_ref().filter(|draft| draft.place == QuestionCard::REASONING);
        // Whoever presents shares the screen with the candidate.
        let private = |words: &Option<Text>| {
            let words = words.as_ref().filter(|_| is_full && self.is_told())?;
            Some(lang.caption(words, &self.editor.run().findings.measures))
        };
        Some(QuestionCard {
            prompt: question
                .prompt
                .as_ref()
                .map_or(lang.of(DEFAULT_PROMPT), |prompt| lang.text(prompt).trim())
                .into(),
            is_hidden,
            may_reveal: self.may_reveal(),
            may_send: is_hidden && is_full && question.prediction.is_some(),
            predictions: self.predictions(question.prediction),
            reasoning: draft
                .map(|draft| draft.text.clone())
                .or(question.reasoning.clone())
                .unwrap_or_default(),
            takes_reasoning: is_hidden && is_full,
            notes: private(&question.notes),
            follow_ups: private(&question.follow_ups),
        })
    }

    pub(super) fn givens(&self) -> String {
        let text = candidate_text(self.editor.scenario(), false);
        text.split("\n[question]").next().unwrap_or_default().trim().into()
    }
}
