//! The fix cards, and the picture from before a fix.

use wasm_bindgen::JsCast;
use web_sys::Event;
use yew::virtual_dom::ListenerKind;

use crate::editor::Action;
use crate::export::listing::Change;
use crate::page::view::{CardFace, Cards, Comparison, Difference};
use crate::page::{CardMsg, Folded, Msg};
use crate::text::{Lang, answers, page};
use crate::web::browser;
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{button, caption, drawing, icon, icon_button, label};

fn diff(lines: &Difference) -> El {
    let line = |(change, code): &(Change, String)| match change {
        Change::Kept => text("span", code),
        Change::Removed => text("del", code),
        Change::Added => text("ins", code),
    };
    el("code diff").all(lines.iter().map(line))
}

fn card(face: &CardFace, lang: Lang) -> El {
    let apply = text("button apply", &face.name)
        .attr("title", &face.changes)
        .click(Msg::Card(CardMsg::Apply(face.index)));
    let show =
        label("button link", answers::SHOW_ME, lang).click(Msg::Card(CardMsg::ShowHowItBreaks(face.index)));
    let outcome =
        face.outcome.iter().map(|(words, is_harm)| text(if *is_harm { "span harm" } else { "span" }, words));
    el("div fix")
        .with(apply)
        .with(text("b", &face.rating).tone(face.tone))
        .with(diff(&face.difference))
        .with(el("p outcome").all(outcome))
        .with(el("small muted").text(&face.cost).with(show.only_if(face.can_be_shown)))
}

fn attend(_: &Event) -> Option<Msg> {
    Some(Msg::Card(CardMsg::Attend(true)))
}

fn look_away(event: &Event) -> Option<Msg> {
    let other_way = if event.type_() == "focusout" { ".cards:hover" } else { ".cards:focus-within" };
    let next = browser::property(event, "relatedTarget");
    let stays = browser::find(".cards").is_some_and(|cards| cards.contains(next.dyn_ref()));
    (!stays && browser::find(other_way).is_none()).then_some(Msg::Card(CardMsg::Attend(false)))
}

impl View for Cards {
    fn render(&self, lang: Lang) -> El {
        let more = self.shows_all.map(|shows_all| {
            label("button link small", if shows_all { page::FEWER } else { page::MORE }, lang)
                .click(Msg::Toggle(Folded::Cards))
        });
        let grid = el("div cards")
            .dimmed(self.is_outdated)
            .on(ListenerKind::onpointerenter, attend)
            .on(ListenerKind::onfocusin, attend)
            .on(ListenerKind::onpointerleave, look_away)
            .on(ListenerKind::onfocusout, look_away);
        el("section fixes")
            .when(self.is_busy, "aria-busy", "true")
            .with(el("div bar").with(label("h2 caption spacer", answers::TRY_A_FIX, lang)).maybe(more))
            .with(grid.all(self.faces.iter().map(|face| card(face, lang))))
            .with(text("p small muted bounds", &self.bounds))
    }
}

impl View for Comparison {
    fn render(&self, lang: Lang) -> El {
        let heading = el("div bar transport")
            .with(caption(answers::BEFORE, lang))
            .with(text("p spacer", &self.outcomes))
            .with(button(page::UNDO, lang, Msg::Edit(Action::Undo)))
            .with(icon_button(icon::CLOSE, page::CLOSE, lang, Msg::Card(CardMsg::CloseComparison)));
        let changes = label("p small muted changes", answers::CHANGES, lang)
            .text(" ")
            .with(text("code", &self.changes));
        el("section timeline before card")
            .with(heading)
            .with(changes)
            .with(diff(&self.difference).only_if(!self.difference.is_empty()))
            .with(drawing("svg canvas", &self.scene))
    }
}
