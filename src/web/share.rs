//! The Share dialog: a link, a question's link, and the snippet that embeds either.

use super::dialog::Dialog;
use super::dom::{El, el};
use super::widgets::prompt;
use super::{App, browser};
use crate::export::svg::escape;
use crate::lesson::{candidate_text, is_concealed};

use crate::text::{page, teaching};

pub struct Sharing {
    /// Where the user says Leaseline is hosted, if this page's own address is of no use to others.
    public_base: Option<String>,
    as_question: bool,
    may_reveal: bool,
    is_editable: bool,
}

fn is_private_page() -> bool {
    let location = browser::window().location();
    let host = location.hostname().unwrap_or_default();
    let is_loopback = ["localhost", "[::1]", "0.0.0.0"].contains(&host.as_str())
        || host.starts_with("127.")
        || host.ends_with(".localhost");
    is_loopback || !location.protocol().is_ok_and(|protocol| protocol.starts_with("http"))
}

impl Sharing {
    fn base(&self) -> Option<String> {
        match self.public_base.as_deref().and_then(|base| base.trim().split(['?', '#']).next()) {
            None => Some(browser::own_base()),
            Some("") => None,
            Some(base) if base.contains("://") => Some(base.into()),
            Some(host) => Some(format!("https://{host}")),
        }
    }
}

impl App {
    pub fn open_share(&mut self) {
        let question = &self.editor.scenario().question;
        // An interviewer's copy has the answer in it, so the safe link is the default.
        let as_question =
            question.notes.is_some() || question.follow_ups.is_some() || question.level.is_some();
        let public_base = is_private_page().then(|| browser::stored("base").unwrap_or_default());
        self.dialog =
            Some(Dialog::Share(Sharing { public_base, as_question, may_reveal: false, is_editable: false }));
    }

    fn with_sharing(&mut self, change: impl FnOnce(&mut Sharing)) {
        if let Some(Dialog::Share(sharing)) = &mut self.dialog {
            change(sharing);
        }
    }

    /// `None` while nothing on screen offers a link.
    pub fn text_to_share(&self) -> Option<String> {
        match &self.dialog {
            Some(Dialog::Share(sharing)) if sharing.as_question => {
                Some(candidate_text(self.editor.scenario(), sharing.may_reveal))
            }
            Some(Dialog::Share(_)) => Some(self.shared_text().into()),
            _ => self.embed.as_ref().map(|_| self.shared_text().into()),
        }
    }

    fn links(&self, sharing: &Sharing, base: &str) -> El {
        // Until the link for this text is made, the boxes stay empty and never show an earlier one.
        let (base, fragment) =
            self.offered.fragment.as_deref().map(|fragment| (base, fragment)).unwrap_or_default();
        let source =
            escape(&format!("{base}?embed={}{fragment}", if sharing.is_editable { "edit" } else { "view" }));
        let height = self.canvas.scene.as_ref().map_or(400.0, |scene| scene.height) as u32 + 230;
        let snippet = format!(
            "<iframe src=\"{source}\" title=\"Leaseline\" width=\"100%\" height=\"{height}\" loading=\"lazy\" frameborder=\"0\"></iframe>"
        );
        el("div stack")
            .with(self.handout(page::LINK, &format!("{base}{fragment}")))
            .with(self.label("p muted small", page::LINK_HOLDS_ALL))
            .with(self.caption(teaching::EMBED))
            .with(self.handout(teaching::EMBED, &snippet))
            .with(self.tick_box(teaching::EDITABLE, sharing.is_editable, |app| {
                app.with_sharing(|sharing| sharing.is_editable ^= true)
            }))
    }

    pub fn share(&self, sharing: &Sharing) -> El {
        let asks_for_base = sharing.public_base.as_ref().map(|base| {
            let input = prompt("input", self.say(page::PUBLIC_BASE), base).input(|app, base| {
                browser::store("base", &base);
                app.with_sharing(|sharing| sharing.public_base = Some(base));
            });
            el("div stack").with(self.label("p", page::NEEDS_BASE)).with(input)
        });
        // A candidate must not be able to give themselves a Reveal button.
        let is_candidate = is_concealed(self.editor.scenario()) && !self.may_reveal() && !sharing.as_question;
        let question = el("div stack")
            .with(self.tick_box(teaching::AS_QUESTION, sharing.as_question, |app| {
                app.with_sharing(|sharing| sharing.as_question ^= true)
            }))
            .with(
                self.tick_box(teaching::ALLOW_REVEAL, sharing.may_reveal, |app| {
                    app.with_sharing(|sharing| sharing.may_reveal ^= true)
                })
                .only_if(sharing.as_question),
            );
        let save = self.button(page::SAVE_FILE).click(|app| {
            let is_question = matches!(&app.dialog, Some(Dialog::Share(sharing)) if sharing.as_question);
            browser::download(
                &if is_question { "question.toml".into() } else { app.file_name("toml") },
                &app.text_to_share().unwrap_or_default(),
                "application/toml",
            );
        });
        el("div stack")
            .with(asks_for_base.unwrap_or_default())
            .with(question.only_if(!is_candidate))
            .with(sharing.base().map(|base| self.links(sharing, &base)).unwrap_or_default())
            .with(el("div bar").with(save))
    }
}
