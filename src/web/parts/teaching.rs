//! A lesson's step, and an interview question.

use super::settings::drafted;
use crate::page::view::{Exercise, LessonCard, Predictions, QuestionCard};
use crate::page::{DialogKind, LessonMsg, Msg};
use crate::scenario::Prediction;
use crate::text::teaching::{
    BACK, FOLLOW_UPS, HIDE_OUTCOME, LEAVE_LESSON, NEXT, NEXT_LESSON, NOTES, QUESTION, REASONING,
    RETURN_TO_LESSON, REVEAL, RIGHT, SEND_ANSWER, SHOW_HINT, SHOW_SOLUTION, START_OVER, WHAT_HAPPENS,
};
use crate::text::{Lang, Phrase};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{button, icon, icon_button, label, prompt};

fn predictions(predictions: &Predictions, lang: Lang) -> El {
    let chosen = match predictions {
        Predictions::None => return El::default(),
        Predictions::Right => return label("p safe", RIGHT, lang),
        Predictions::Said(said) => return text("p muted", said),
        Predictions::Asked(chosen) => *chosen,
    };
    let choice = |&prediction: &Prediction| {
        text("button", lang.prediction(prediction))
            .flag("aria-pressed", chosen == Some(prediction))
            .click(Msg::Lesson(LessonMsg::Predict(prediction)))
    };
    el("div bar")
        .role("group")
        .attr("aria-label", lang.of(WHAT_HAPPENS))
        .with(label("span muted", WHAT_HAPPENS, lang))
        .all(Prediction::ALL.iter().map(choice))
}

fn exercise(exercise: &Exercise, lang: Lang) -> El {
    let goal = |(goal, is_met): &(String, bool)| match is_met {
        true => text("span goal safe", &format!("✓ {goal}")),
        false => text("span goal", &format!("○ {goal}")),
    };
    el("div bar exercise")
        .with(el("span bar").all(exercise.goals.iter().map(goal)))
        .with(
            text(if exercise.is_solved { "b safe spacer" } else { "b warning spacer" }, &exercise.state)
                .role("status"),
        )
        .with(
            label("button link", SHOW_HINT, lang)
                .click(Msg::Lesson(LessonMsg::Hint))
                .only_if(exercise.offers_hint),
        )
        .with(label("button link", SHOW_SOLUTION, lang).click(Msg::Lesson(LessonMsg::Solve)))
        .maybe(exercise.hint.as_ref().map(|hint| text("p muted hint", hint)))
}

impl View for LessonCard {
    fn render(&self, lang: Lang) -> El {
        let restart = if self.exercise.is_some() { START_OVER } else { RETURN_TO_LESSON };
        let next = match self.is_asking {
            true => button(REVEAL, lang, Msg::Lesson(LessonMsg::Reveal)),
            false => label("button primary", if self.is_last { NEXT_LESSON } else { NEXT }, lang)
                .click(Msg::Lesson(LessonMsg::Next)),
        };
        let heading = el("div bar")
            .with(text("h2 caption spacer", &self.heading))
            .with(button(restart, lang, Msg::Lesson(LessonMsg::StartOver)).only_if(self.is_changed))
            .with(button(BACK, lang, Msg::Lesson(LessonMsg::Back)).enabled(!self.is_first))
            .with(next)
            .with(
                icon_button(icon::CLOSE, LEAVE_LESSON, lang, Msg::Lesson(LessonMsg::Leave))
                    .only_if(self.can_leave),
            );
        el("section lesson card")
            .with(heading)
            .with(text("p words", &self.caption))
            .with(predictions(&self.predictions, lang))
            .maybe(self.exercise.as_ref().map(|it| exercise(it, lang)))
    }
}

impl View for QuestionCard {
    fn render(&self, lang: Lang) -> El {
        let heading = el("div bar")
            .with(label("h2 caption spacer", QUESTION, lang))
            .with(button(SEND_ANSWER, lang, Msg::ShowDialog(DialogKind::Share)).only_if(self.may_send))
            .with(
                label("button primary", REVEAL, lang)
                    .click(Msg::Lesson(LessonMsg::Reveal))
                    .only_if(self.may_reveal),
            )
            .with(button(HIDE_OUTCOME, lang, Msg::Lesson(LessonMsg::Conceal)).only_if(!self.is_hidden));
        let reasoning = match self.takes_reasoning {
            true => drafted(prompt("input", lang.of(REASONING), &self.reasoning), |typed| {
                Msg::Draft(QuestionCard::REASONING, typed)
            }),
            false => text("p muted", &self.reasoning).only_if(!self.reasoning.is_empty()),
        };
        let private = |name: Phrase, words: &Option<String>| {
            words
                .as_ref()
                .map(|words| el("details").with(label("summary", name, lang)).with(text("p words", words)))
        };
        el("section lesson question card")
            .with(heading)
            .with(text("p words", &self.prompt))
            .with(predictions(&self.predictions, lang))
            .with(reasoning)
            .maybe(private(NOTES, &self.notes))
            .maybe(private(FOLLOW_UPS, &self.follow_ups))
    }
}
