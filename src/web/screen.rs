//! Which parts are on the screen: all of them, those of a presentation, or those of an embed.

use super::App;
use super::dom::{El, el};

impl App {
    /// Whether the reader may change the scenario.
    pub fn is_editable(&self) -> bool {
        !self.is_concealed() && self.embed.as_ref().is_none_or(|embed| embed.is_editable)
    }

    /// Whether the inspector, the fixes and the tabs are shown.
    pub fn is_full(&self) -> bool {
        !self.is_presenting && self.embed.is_none()
    }

    pub fn screen(&self) -> El {
        let (is_full, is_concealed) = (self.is_full(), self.is_concealed());
        let part = |is_shown: bool, view: fn(&App) -> El| if is_shown { view(self) } else { El::default() };
        // In someone else's page, a stand-in picture would be read as the author's result.
        if self.embed.is_some() && (self.complaint.is_some() || self.editor.document().error.is_some()) {
            return el("div").with(el("main stack").with(self.problem()).with(self.editor_link()));
        }
        let stage = el("div stage stack")
            .with(self.lesson_card())
            .with(self.question_card())
            .with(part(!is_concealed, App::verdict))
            .with(self.timeline());
        let layout = match () {
            _ if self.embed.is_some() => "main screen embedded",
            _ if self.is_presenting => "main screen presenting",
            _ if is_concealed => "main screen concealed",
            _ => "main screen",
        };
        let screen = el(layout)
            .with(part(self.is_editable() && !self.is_presenting, App::palette))
            .with(stage)
            .with(part(is_full, |app| el("div side stack").with(app.inspector()).with(app.instant())))
            .with(part(is_full && is_concealed, App::givens))
            .with(part(is_full && !is_concealed, |app| {
                el("div below stack").with(app.comparison()).with(app.cards()).with(app.tabs())
            }))
            .with(self.problem());
        el("div")
            .when(self.editor.is_dragging(), "class", "dragging")
            .with(part(is_full, App::masthead))
            .with(screen)
            .with(self.dialog())
    }
}
