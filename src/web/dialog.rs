//! The one modal dialog, and what can be in it.

use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlDialogElement, HtmlElement};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use super::App;
use super::dom::{El, el, text};
use super::import::Import;
use super::picker::Shelf;
use super::share::Sharing;
use super::widgets::{fact, facts, icon};
use crate::text::{answers, page, teaching};

pub enum Dialog {
    Picker(Shelf),
    Course(Shelf),
    Share(Sharing),
    Import(Import),
    Export,
    Keys,
}

impl App {
    pub fn dialog(&self) -> El {
        let (title, spec, content) = match &self.dialog {
            None => return El::default(),
            Some(Dialog::Picker(shelf)) => (page::SCENARIOS, "dialog wide", self.picker(shelf)),
            Some(Dialog::Course(shelf)) => (teaching::COURSE, "dialog wide", self.course(shelf)),
            Some(Dialog::Share(sharing)) => (page::SHARE, "dialog", self.share(sharing)),
            Some(Dialog::Import(import)) => (answers::IMPORT_LOG, "dialog", self.import(import)),
            Some(Dialog::Export) => (teaching::EXPORT, "dialog", self.exports()),
            Some(Dialog::Keys) => (
                page::KEYS,
                "dialog",
                facts(
                    page::SHORTCUTS
                        .iter()
                        .map(|&(keys, effect)| fact(text("kbd", keys), self.label("span", effect))),
                ),
            ),
        };
        let heading = el("div bar")
            .with(self.label("h2 spacer", title))
            .with(self.icon_button(icon::CLOSE, page::CLOSE).click(App::close_dialog));
        el(spec)
            .node(&self.dialog_element)
            .attr("aria-label", self.say(title))
            .with(el("div stack").with(heading).with(content))
            .on(ListenerKind::onclose, |app, _: &Event| app.dialog = None)
            // A press on the backdrop counts as one on the dialog itself, whose content covers the rest of it.
            .on(ListenerKind::onpointerdown, |app, event: &Event| {
                if event.target_dyn_into::<HtmlDialogElement>().is_some() {
                    app.close_dialog();
                }
            })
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
        if let Ok(Some(first)) = element.query_selector("input:not([type], [readonly])") {
            _ = first.unchecked_into::<HtmlElement>().focus();
        }
    }
}
