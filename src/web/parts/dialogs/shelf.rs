//! The bundled scenarios, grouped and searchable, and the list of lessons and questions.

use crate::page::view::{Choice, Section, ShelfDialog};
use crate::page::{DialogKind, Export, Msg, ShelfKind};
use crate::presets::BLANK;
use crate::text::{Lang, answers, page, teaching};
use crate::web::dom::{El, View, el, text};
use crate::web::shell::files;
use crate::web::widgets::{button, caption, file_button, label, prompt};

impl View for ShelfDialog {
    fn render(&self, lang: Lang) -> El {
        let is_picker = self.kind == ShelfKind::Scenarios;
        let choice = |Choice { index, title, about }: &Choice| {
            el("button choice")
                .with(text("strong", title))
                .with(text("span", about))
                .click(Msg::Choose(self.kind, *index))
        };
        let section =
            |it: &Section| el("section").with(caption(it.heading, lang)).all(it.choices.iter().map(choice));
        let files = el("div bar")
            .with(button(page::BLANK, lang, Msg::Open(BLANK.into())))
            .with(file_button(page::OPEN_FILE, lang, ".toml,.txt", files::open_scenario))
            .with(button(page::SAVE_FILE, lang, Msg::Export(Export::Scenario)))
            .with(
                button(answers::IMPORT_LOG, lang, Msg::ShowDialog(DialogKind::Import))
                    .only_if(self.can_import),
            );
        el("div stack")
            .with(prompt("input", lang.of(page::SEARCH), &self.search).input(Msg::Search).only_if(is_picker))
            .with(files.only_if(is_picker))
            .maybe(
                self.missing.map(|path| text("p harm", &format!("{} {path}", lang.of(teaching::NOT_LOADED)))),
            )
            .maybe(self.remark.map(|remark| label("p muted", remark, lang)))
            .with(
                el(if is_picker { "div choices" } else { "div columns course" })
                    .all(self.sections.iter().map(section)),
            )
    }
}
