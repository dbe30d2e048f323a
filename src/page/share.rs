//! The Share dialog: a link, a question's link, and the snippet that embeds either.

use super::dialog::Dialog;
use super::{Effect, Export, Page};
use crate::lesson::{candidate_text, is_concealed};
use crate::scenario::link;

#[derive(Clone, Debug)]
pub enum ShareMsg {
    Base(String),
    AsQuestion(bool),
    MayReveal(bool),
    Editable(bool),
    Save,
}

pub(super) struct Sharing {
    pub as_question: bool,
    pub may_reveal: bool,
    pub is_editable: bool,
}

/// The scheme, if there is one, and the host with its port.
fn split(address: &str) -> (Option<&str>, &str) {
    let (scheme, rest) =
        address.split_once("://").map_or((None, address), |(scheme, rest)| (Some(scheme), rest));
    (scheme, rest.split('/').next().unwrap_or_default())
}

fn is_web(scheme: &str) -> bool {
    scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
}

/// `None` if it is no web address.
pub(super) fn typed_base(typed: &str) -> Option<String> {
    let address = typed.trim().split(['?', '#']).next().unwrap_or_default();
    let (scheme, host) = split(address);
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|char| char.is_alphanumeric() || "-_".contains(char))
    };
    let is_host = name.split('.').all(is_label) || (name.starts_with('[') && name.ends_with(']'));
    let is_address = is_host && scheme.is_none_or(is_web) && !address.contains(char::is_whitespace);
    is_address.then(|| if scheme.is_some() { address.into() } else { format!("https://{address}") })
}

impl Page {
    pub(super) fn sharing(&self) -> Sharing {
        let question = &self.editor.scenario().question;
        // An interviewer's copy has the answer in it, so the safe link is the default.
        let has_answer =
            question.notes.is_some() || question.follow_ups.is_some() || question.level.is_some();
        Sharing { as_question: has_answer && self.has_verdict(), may_reveal: false, is_editable: false }
    }

    /// Whether this page's own address is of no use to others.
    pub(super) fn is_private(&self) -> bool {
        let (scheme, host) = split(&self.setting.own_base);
        let name =
            host.trim_end_matches(|char: char| char.is_ascii_digit()).strip_suffix(':').unwrap_or(host);
        let is_loopback = ["localhost", "[::1]", "0.0.0.0"].contains(&name)
            || name.starts_with("127.")
            || name.ends_with(".localhost");
        is_loopback || !scheme.is_some_and(is_web)
    }

    /// A candidate must not be able to give themselves a Reveal button.
    pub(super) fn may_share_as_question(&self, sharing: &Sharing) -> bool {
        self.has_verdict()
            && (!is_concealed(self.editor.scenario()) || self.may_reveal() || sharing.as_question)
    }

    fn question_to_share(&self) -> Option<String> {
        let Some(Dialog::Share(sharing @ Sharing { as_question: true, .. })) = &self.dialog else {
            return None;
        };
        Some(candidate_text(self.editor.scenario(), sharing.may_reveal))
    }

    pub(super) fn fragment_to_share(&self) -> Option<String> {
        self.question_to_share().map(|text| link::encode(&text)).or_else(|| self.fragment())
    }

    pub(super) fn on_share(&mut self, msg: ShareMsg) {
        let may_choose =
            matches!(&self.dialog, Some(Dialog::Share(sharing)) if self.may_share_as_question(sharing));
        let Some(Dialog::Share(sharing)) = &mut self.dialog else { return };
        match msg {
            ShareMsg::Base(base) => {
                self.effects.push(Effect::Remember("base", base.clone()));
                self.setting.public_base = base;
            }
            ShareMsg::AsQuestion(is_on) => sharing.as_question = is_on && may_choose,
            ShareMsg::MayReveal(is_on) => sharing.may_reveal = is_on,
            ShareMsg::Editable(is_on) => sharing.is_editable = is_on,
            ShareMsg::Save => match self.question_to_share() {
                Some(text) => self.save("question".into(), text),
                None => self.export(Export::Scenario),
            },
        }
    }
}
