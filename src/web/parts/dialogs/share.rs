//! The Share and Export dialogs.

use crate::page::view::{ExportDialog, ShareDialog};
use crate::page::{Export, Msg, ShareMsg, Topic};
use crate::text::teaching::{
    ALLOW_REVEAL, ALT_TEXT, AS_QUESTION, EDITABLE, EMBED, EXPORT_MERMAID, EXPORT_PAGE, EXPORT_PNG,
    EXPORT_REPORT, EXPORT_SVG, EXPORT_TRACE,
};
use crate::text::{Lang, page};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{button, caption, handout, label, progress, prompt, tick_box};

impl View for ShareDialog {
    fn render(&self, lang: Lang) -> El {
        let base = self.public_base.as_ref().map(|base| {
            let input = prompt("input", lang.of(page::PUBLIC_BASE), base)
                .input(|base| Msg::Share(ShareMsg::Base(base)));
            el("div stack").with(label("p", page::NEEDS_BASE, lang)).with(input)
        });
        let question = self.as_question.map(|is_on| {
            let reveal = tick_box(
                ALLOW_REVEAL,
                lang,
                self.may_reveal,
                Msg::Share(ShareMsg::MayReveal(!self.may_reveal)),
            );
            el("div stack")
                .with(tick_box(AS_QUESTION, lang, is_on, Msg::Share(ShareMsg::AsQuestion(!is_on))))
                .with(reveal.only_if(is_on))
        });
        let handouts = self.handouts.as_ref().map(|[link, snippet]| {
            el("div stack")
                .with(handout(page::LINK, link, self.copied.as_ref() == Some(link), lang))
                .with(label("p muted small", page::LINK_HOLDS_ALL, lang))
                .with(caption(EMBED, lang))
                .with(handout(EMBED, snippet, self.copied.as_ref() == Some(snippet), lang))
                .with(tick_box(
                    EDITABLE,
                    lang,
                    self.is_editable,
                    Msg::Share(ShareMsg::Editable(!self.is_editable)),
                ))
        });
        el("div stack")
            .maybe(base)
            .maybe(self.problem.as_ref().map(|problem| text("p warning", problem).role("status")))
            .maybe(question)
            .maybe(handouts)
            .with(el("div bar").with(button(page::SAVE_FILE, lang, Msg::Share(ShareMsg::Save))))
    }
}

impl View for ExportDialog {
    fn render(&self, lang: Lang) -> El {
        let alt_text = match &self.alt_text {
            Ok(alt_text) => alt_text,
            Err(error) => {
                return el("div stack")
                    .with(label("strong", page::NO_VERDICT, lang))
                    .with(text("p warning", error));
            }
        };
        let formats = [
            (EXPORT_SVG, Export::Svg),
            (EXPORT_PNG, Export::Png),
            (EXPORT_REPORT, Export::Report),
            (EXPORT_MERMAID, Export::Mermaid),
            (EXPORT_TRACE, Export::Trace),
            (EXPORT_PAGE, Export::Page),
        ];
        // One file is made at a time.
        let format = |(name, export)| button(name, lang, Msg::Export(export)).enabled(self.percent.is_none());
        el("div stack")
            .with(el("div formats").all(formats.map(format)))
            .with(el("div bar steady").with(label("h2 caption spacer", ALT_TEXT, lang)).with(progress(
                Topic::File,
                self.percent,
                lang,
            )))
            .with(handout(ALT_TEXT, alt_text, self.is_copied, lang))
    }
}
