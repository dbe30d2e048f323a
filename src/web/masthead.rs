//! The bar along the top.

use super::App;
use super::dialog::Dialog;
use super::dom::{El, el, text};
use super::widgets::{icon, picture};
use crate::editor::Action;
use crate::lesson::is_concealed;
use crate::text::{answers, page, teaching};

impl App {
    pub fn title(&self) -> String {
        let scenario = self.editor.scenario();
        let title = scenario
            .title
            .as_ref()
            .map(|title| self.lang().text(title).trim())
            .filter(|title| !title.is_empty());
        if is_concealed(scenario) {
            self.say(teaching::QUESTION)
        } else {
            title.unwrap_or(self.say(page::UNTITLED))
        }
        .into()
    }

    pub fn masthead(&self) -> El {
        let (document, is_open) = (self.editor.document(), !self.is_concealed());
        let history = el("span bar")
            .with(self.icon_button(icon::UNDO, page::UNDO).act(Action::Undo).enabled(document.can_undo()))
            .with(self.icon_button(icon::REDO, page::REDO).act(Action::Redo).enabled(document.can_redo()));
        el("header masthead bar")
            .with(text("h1", "Leaseline"))
            .with(
                el("button title")
                    .with(text("span", &self.title()))
                    .with(picture(icon::DOWN))
                    .click(App::open_picker),
            )
            .with(
                self.button(teaching::LESSONS)
                    .attr("title", self.say(teaching::COURSE))
                    .click(App::open_course),
            )
            .with(
                self.label("button wide-only", answers::IMPORT_LOG)
                    .click(|app| app.open_import(None))
                    .only_if(is_open),
            )
            .with(el("span spacer"))
            .with(history)
            .with(self.label("button wide-only", teaching::PRESENT).click(|app| app.present(true)))
            .with(
                self.button(teaching::EXPORT).click(|app| app.dialog = Some(Dialog::Export)).only_if(is_open),
            )
            .with(self.button(page::OTHER_LANGUAGE).click(|app| app.preferences.switch_lang()))
            .with(
                self.icon_button(icon::THEME, page::SWITCH_THEME).click(|app| app.preferences.switch_theme()),
            )
            .with(self.label("button primary", page::SHARE).click(App::open_share))
    }
}
