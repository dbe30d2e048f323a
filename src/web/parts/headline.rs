//! The bar along the top, the one sentence under it, and the toast.

use crate::draw::Tone;
use crate::editor::Action;
use crate::page::view::{Headline, Masthead, Toast};
use crate::page::{DialogKind, Msg, ShelfKind};
use crate::presets::OPENING;
use crate::text::{Lang, Phrase, answers, page, teaching};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{button, icon, icon_button, label, picture};

impl View for Masthead {
    fn render(&self, lang: Lang) -> El {
        // They keep their room, so that nothing moves when they appear.
        let history = el("span bar history")
            .when(!self.can_undo && !self.can_redo, "data-empty", "")
            .with(icon_button(icon::UNDO, page::UNDO, lang, Msg::Edit(Action::Undo)).enabled(self.can_undo))
            .with(icon_button(icon::REDO, page::REDO, lang, Msg::Edit(Action::Redo)).enabled(self.can_redo));
        let scenarios = el("button title").with(text("span", &self.title)).with(picture(icon::DOWN));
        let lessons = button(teaching::LESSONS, lang, Msg::ShowDialog(DialogKind::Shelf(ShelfKind::Course)));
        let import =
            label("button wide-only", answers::IMPORT_LOG, lang).click(Msg::ShowDialog(DialogKind::Import));
        let share = label("button primary", page::SHARE, lang).click(Msg::ShowDialog(DialogKind::Share));
        el("header masthead bar")
            .with(text("h1", "Leaseline"))
            .with(label("p muted tagline", page::TAGLINE, lang))
            .with(scenarios.click(Msg::ShowDialog(DialogKind::Shelf(ShelfKind::Scenarios))))
            .with(lessons.attr("title", lang.of(teaching::COURSE)))
            .with(import.only_if(!self.is_concealed).enabled(self.is_valid))
            .with(el("span spacer"))
            .with(history)
            .with(
                label("button wide-only", teaching::PRESENT, lang)
                    .click(Msg::Present(true))
                    .enabled(self.is_valid),
            )
            .with(
                button(teaching::EXPORT, lang, Msg::ShowDialog(DialogKind::Export))
                    .only_if(!self.is_concealed),
            )
            .with(button(page::OTHER_LANGUAGE, lang, Msg::SwitchLang))
            .with(icon_button(icon::THEME, page::SWITCH_THEME, lang, Msg::SwitchTheme))
            .with(share.enabled(self.has_scenario))
    }
}

fn banner(tone: Tone, headline: &str, detail: &str) -> El {
    let words = el("div").with(text("h2", headline)).with(text("p muted", detail));
    el("section verdict card").tone(tone).when(true, "tabindex", "-1").with(words)
}

fn remedy_button(remedy: Option<Phrase>, lang: Lang) -> Option<El> {
    remedy.map(|remedy| label("button primary", remedy, lang).act(Action::AcceptRemedy))
}

impl View for Headline {
    fn render(&self, lang: Lang) -> El {
        match self {
            // A screen reader would otherwise speak every frame of a drag.
            Headline::Verdict { verdict, tone, text, detail, is_settled } => banner(*tone, text, detail)
                .attr("data-verdict", verdict.word())
                .when(*is_settled, "aria-live", "polite"),
            Headline::Caption { tone, text, detail } => {
                banner(*tone, text, detail).when(true, "data-caption", "").when(true, "aria-live", "polite")
            }
            Headline::Error { message, remedy, has_editor } => {
                banner(Tone::Warning, lang.of(page::NO_VERDICT), message)
                    .role("alert")
                    .maybe(remedy_button(*remedy, lang))
                    .with(button(page::EDIT_TEXT, lang, Msg::GoToError).only_if(*has_editor))
            }
            Headline::BrokenLink { message, has_editor } => {
                banner(Tone::Warning, lang.of(page::BROKEN_LINK), message)
                    .role("alert")
                    .with(button(page::OPEN_EXAMPLE, lang, Msg::Open(OPENING.into())).only_if(*has_editor))
            }
        }
    }
}

/// It floats, so that the timeline does not move under the pointer.
impl View for Toast {
    fn render(&self, lang: Lang) -> El {
        el("div toast card bar")
            .tone(if self.is_news { Tone::Plain } else { Tone::Warning })
            .role("alert")
            .with(text("p", &self.message))
            .maybe(remedy_button(self.remedy, lang))
            .with(icon_button(icon::CLOSE, page::CLOSE, lang, Msg::Dismiss))
    }
}
