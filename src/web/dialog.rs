//! The one modal dialog, and what can be in it.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::App;
use super::picker::Picker;
use super::share::Sharing;
use super::widgets::{fact, facts, icon, text};
use crate::text::page;

pub enum Dialog {
    Picker(Picker),
    Share(Sharing),
    Keys,
}

impl App {
    pub fn dialog(&self) -> Html {
        let Some(dialog) = &self.dialog else { return Html::default() };
        let (title, class, content) = match dialog {
            Dialog::Picker(picker) => (page::SCENARIOS, "wide", self.picker(picker)),
            Dialog::Share(sharing) => (page::SHARE, "", self.share(sharing)),
            Dialog::Keys => {
                let row = |&(keys, effect)| fact(text("kbd", "", keys), self.say(effect).into());
                (page::KEYS, "", facts(page::SHORTCUTS.iter().map(row)))
            }
        };
        let onclose = self.on(|app, _| app.dialog = None);
        // A press on the backdrop counts as one on the dialog itself, whose content covers the rest of it.
        let onpointerdown = self.on(|app, event: PointerEvent| {
            if event.target_dyn_into::<HtmlDialogElement>().is_some() {
                app.close_dialog();
            }
        });
        html! {
            <dialog ref={&self.dialog_element} {class} aria-label={self.say(title)} {onclose} {onpointerdown}>
                <div class="stack">
                    <div class="bar">
                        { text("h2", "spacer", self.say(title)) }
                        { self.icon_button(icon::CLOSE, page::CLOSE, Some(self.on(|app, _| app.close_dialog()))) }
                    </div>
                    { content }
                </div>
            </dialog>
        }
    }

    /// Closing it through the browser gives the focus back to the button that opened it.
    pub fn close_dialog(&mut self) {
        if let Some(element) = self.dialog_element.cast::<HtmlDialogElement>() {
            element.close();
        }
        self.dialog = None;
    }

    pub fn show_dialog(&self) {
        let Some(element) = self.dialog_element.cast::<HtmlDialogElement>().filter(|element| !element.open())
        else {
            return;
        };
        _ = element.show_modal();
        if let Ok(Some(first)) = element.query_selector("input:not([type]), textarea") {
            _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(first).focus();
        }
    }
}
