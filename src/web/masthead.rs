//! The bar along the top.

use yew::prelude::*;

use super::App;
use super::dialog::Dialog;
use super::widgets::{button, icon, picture};
use crate::editor::Action;
use crate::text::page;

impl App {
    pub fn title(&self) -> String {
        let title = self.editor.scenario().title.as_ref().map(|title| self.lang().text(title).trim());
        title.filter(|title| !title.is_empty()).unwrap_or(self.say(page::UNTITLED)).into()
    }

    pub fn masthead(&self) -> Html {
        let document = self.editor.document();
        html! {
            <header class="masthead bar">
                <h1>{ "Leaseline" }</h1>
                <button class="title" aria-haspopup="dialog" onclick={self.on(|app, _| app.dialog = Some(Dialog::picker()))}>
                    <span>{ self.title() }</span>{ picture(icon::DOWN) }
                </button>
                <span class="spacer" />
                { self.icon_button(icon::UNDO, page::UNDO, document.can_undo().then(|| self.act(Action::Undo))) }
                { self.icon_button(icon::REDO, page::REDO, document.can_redo().then(|| self.act(Action::Redo))) }
                { self.button(page::OTHER_LANGUAGE, |app| app.preferences.switch_lang()) }
                { self.icon_button(icon::THEME, page::SWITCH_THEME, Some(self.on(|app, _| app.preferences.switch_theme()))) }
                { button("primary", self.say(page::SHARE), self.on(|app, _| app.open_share())) }
            </header>
        }
    }
}
