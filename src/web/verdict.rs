//! The verdict, and whatever stops an edit.

use super::App;
use super::dom::{El, el, text};
use super::widgets::icon;
use crate::analysis::Verdict;
use crate::editor::Action;
use crate::text::{Figure, page};

impl App {
    pub fn verdict(&self) -> El {
        let summary = self.lang().summary(self.editor.run());
        let figure = |figure: &Figure| {
            el("div")
                .with(text("dt", &figure.label))
                .with(text(if figure.is_harm { "dd harm" } else { "dd" }, &figure.value))
        };
        let spec = match summary.verdict {
            Verdict::Safe => "section verdict card tone-safe",
            verdict if verdict.is_harm() => "section verdict card tone-harm",
            _ => "section verdict card tone-warning",
        };
        el(spec)
            .when(true, "tabindex", "-1")
            .attr("data-verdict", summary.verdict.word())
            // A screen reader would otherwise speak every frame of a drag.
            .when(!self.editor.is_dragging(), "aria-live", "polite")
            .with(el("div").with(text("h2", &summary.headline)).with(text("p muted", &summary.detail)))
            .with(el("dl").all(summary.figures.iter().map(figure)))
    }

    /// It floats, so that the timeline does not move under the pointer. The Scenario tab shows its own.
    pub fn problem(&self) -> El {
        let is_invalid = self.editor.document().error.is_some();
        let close = || self.icon_button(icon::CLOSE, page::CLOSE).act(Action::Select(self.editor.selected));
        let toast = |spec| el(spec).when(true, "role", "alert");
        match (&self.complaint, &self.news) {
            (Some(complaint), _) if self.embed.is_some() => {
                toast("div problem card bar").with(text("p", complaint))
            }
            (Some(complaint), _) => {
                toast("div problem floating card bar").with(text("p", complaint)).with(close())
            }
            (_, Some(news)) => {
                toast("div problem news floating card bar").with(text("p", news)).with(close())
            }
            _ if is_invalid && !self.is_full() => self.refusal("div problem card bar"),
            _ if is_invalid && self.tabs.shows_source() => El::default(),
            _ if is_invalid => self
                .refusal("div problem floating card bar")
                .with(self.button(page::EDIT_TEXT).click(|app| app.tabs.show_source())),
            _ => self.refusal("div problem floating card bar").with(close()),
        }
    }

    /// The message, and a button for the change that would make the edit possible.
    pub fn refusal(&self, spec: &'static str) -> El {
        let Some(refusal) = self.editor.problem() else { return El::default() };
        let remedy =
            refusal.remedy.map(|(label, _)| self.label("button primary", label).act(Action::AcceptRemedy));
        el(spec)
            .when(true, "role", "alert")
            .with(text("p", &self.lang().error(&refusal.error)))
            .with(remedy.unwrap_or_default())
    }
}
