//! The verdict, and whatever stops an edit.

use yew::prelude::*;

use super::App;
use super::widgets::{button, group, icon, text};
use crate::analysis::Verdict;
use crate::editor::Action;
use crate::text::{Figure, page};

pub fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Safe => "tone-safe",
        _ if verdict.is_harm() => "tone-harm",
        _ => "tone-warning",
    }
}

impl App {
    pub fn verdict(&self) -> Html {
        let summary = self.lang().summary(self.editor.run());
        let figure = |figure: Figure| {
            group(
                "div",
                "",
                [text("dt", "", figure.label), text("dd", figure.is_harm.then_some("harm"), figure.value)],
            )
        };
        // A screen reader would otherwise speak every frame of a drag.
        let live = if self.editor.is_dragging() { "off" } else { "polite" };
        html! {
            <section class={classes!("verdict", "card", tone(summary.verdict))} data-verdict={summary.verdict.word()} aria-live={live}>
                { group("div", "", [text("h2", "", summary.headline), text("p", "muted", summary.detail)]) }
                { group("dl", "", summary.figures.into_iter().map(figure)) }
            </section>
        }
    }

    /// It floats, so that the timeline does not move under the pointer. The Scenario tab shows its own.
    pub fn problem(&self) -> Html {
        let is_invalid = self.editor.document().error.is_some();
        let content = match &self.complaint {
            Some(complaint) => text("p", "", complaint.clone()),
            None if is_invalid && self.tabs.shows_source() => return Html::default(),
            None => match self.refusal() {
                Some(refusal) => refusal,
                None => return Html::default(),
            },
        };
        let leave = match is_invalid && self.complaint.is_none() {
            true => self.button(page::EDIT_TEXT, |app| app.tabs.show_source()),
            false => self.icon_button(
                icon::CLOSE,
                page::CLOSE,
                Some(self.act(Action::Select(self.editor.selected))),
            ),
        };
        html! { <div class="problem floating card bar" role="alert">{ content }{ leave }</div> }
    }

    /// The message, and a button for the change that would make the edit possible.
    pub fn refusal(&self) -> Option<Html> {
        let refusal = self.editor.problem()?;
        let remedy = refusal
            .remedy
            .map(|(label, _)| button("primary", self.say(label), self.act(Action::AcceptRemedy)));
        Some(html! { <>{ text("p", "", self.lang().error(&refusal.error)) }{ remedy }</> })
    }
}
