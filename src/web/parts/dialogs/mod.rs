//! The one modal dialog, and what can be in it.

mod import;
mod share;
mod shelf;

use yew::virtual_dom::ListenerKind;

use crate::page::view::Dialog;
use crate::page::{Msg, ShelfKind};
use crate::text::{Lang, Phrase, answers, page, teaching};
use crate::web::browser;
use crate::web::dom::{El, View, el, part, text};
use crate::web::widgets::{fact, facts, icon, icon_button, label};

fn title(dialog: &Dialog) -> Phrase {
    match dialog {
        Dialog::Shelf(shelf) if shelf.kind == ShelfKind::Scenarios => page::SCENARIOS,
        Dialog::Shelf(_) => teaching::COURSE,
        Dialog::Share(_) => page::SHARE,
        Dialog::Import(_) => answers::IMPORT_LOG,
        Dialog::Export(_) => teaching::EXPORT,
        Dialog::Keys => page::KEYS,
    }
}

/// The element is always there. The shell opens it while it has a name.
pub fn frame(dialog: Option<Dialog>, lang: Lang) -> El {
    let mut element = el(if matches!(dialog, Some(Dialog::Shelf(_))) { "dialog wide" } else { "dialog" });
    if let Some(dialog) = &dialog {
        element.set("aria-label", lang.of(title(dialog)).into());
    }
    element
        .on(ListenerKind::onclose, |_| browser::find("dialog[open]").is_none().then_some(Msg::CloseDialog))
        // A press on the backdrop counts as one on the dialog itself, whose content covers the rest of it.
        .on(ListenerKind::onpointerdown, |event| {
            browser::around(event, "dialog > *").is_none().then_some(Msg::CloseDialog)
        })
        .with(part(dialog, lang))
}

impl View for Dialog {
    fn render(&self, lang: Lang) -> El {
        let content = match self {
            Dialog::Shelf(shelf) => shelf.render(lang),
            Dialog::Share(share) => share.render(lang),
            Dialog::Import(import) => import.render(lang),
            Dialog::Export(export) => export.render(lang),
            Dialog::Keys => facts(
                page::SHORTCUTS
                    .iter()
                    .map(|&(keys, effect)| fact(text("kbd", keys), label("span", effect, lang))),
            ),
        };
        let heading = el("div bar").with(label("h2 spacer", title(self), lang)).with(icon_button(
            icon::CLOSE,
            page::CLOSE,
            lang,
            Msg::CloseDialog,
        ));
        el("div stack").with(heading).with(content)
    }
}
