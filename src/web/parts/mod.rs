//! The screen's components, and where each goes.

mod cards;
mod dialogs;
mod headline;
mod palette;
mod settings;
mod stage;
mod steps;
mod tabs;
mod teaching;
mod timeline;

use super::dom::{El, el, part, text};
use crate::page::Layout;
use crate::page::view::Screen;

pub fn screen(screen: Screen) -> El {
    let Screen { lang, layout, .. } = screen;
    let has_picture = screen.picture.is_some();
    let timeline = el("section timeline card")
        .with(part(screen.palette, lang))
        .with(part(screen.picture, lang))
        .with(part(screen.transport, lang));
    let main = el("div main stack")
        .with(part(screen.lesson, lang))
        .with(part(screen.question, lang))
        .with(part(screen.headline, lang))
        .with(timeline.only_if(has_picture));
    let givens = screen.givens.map(|givens| {
        el("section card tab givens").all(givens.split("\n\n").map(|table| text("pre", table)))
    });
    let below = el("div below stack")
        .with(part(screen.comparison, lang))
        .with(part(screen.cards, lang))
        .with(part(screen.tabs, lang))
        .maybe(givens);
    let settings = el("div settings stack").with(part(screen.selection, lang)).with(part(screen.lock, lang));
    let spec = match layout {
        Layout::Full => "main screen",
        Layout::Presenting => "main screen presenting",
        Layout::Embedded { .. } => "main screen embedded",
    };
    let columns = el(spec)
        .when(screen.stage.is_some(), "data-staged", "")
        .with(main)
        .with(settings.only_if(layout == Layout::Full))
        .with(part(screen.stage, lang))
        .with(below.only_if(layout == Layout::Full))
        .with(part(screen.toast, lang));
    el("div")
        .when(screen.is_dragging, "class", "dragging")
        .with(part(screen.masthead, lang))
        .with(columns)
        .with(dialogs::frame(screen.dialog, lang))
}
