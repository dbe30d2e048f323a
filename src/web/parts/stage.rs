//! Each client's job as code, the store with its draining TTL, and the data.

use yew::virtual_dom::ListenerKind;

use super::steps::add_step;
use crate::draw::Tone;
use crate::editor::Reach;
use crate::page::view::{Actor, Carry, CodeLine, Data, LineState, Stage, Store};
use crate::page::{LineMsg, Msg};
use crate::text::{Lang, stage, timeline};
use crate::web::dom::{El, View, el, text};
use crate::web::shell::lines::{line_name, press_line};
use crate::web::widgets::{icon, icon_button, label};

fn line(line: &CodeLine, lang: Lang) -> El {
    let item = el(if line.state == LineState::Past { "li past" } else { "li" })
        .when(line.state == LineState::Current, "aria-current", "step")
        .when(line.carry == Some(Carry::Carried), "data-carry", "carried")
        .when(line.carry == Some(Carry::LandsAbove), "data-carry", "above")
        .when(line.carry == Some(Carry::LandsBelow), "data-carry", "below")
        .with(text("code", &line.code))
        .with(text("b", &line.note).tone(line.tone));
    let Some(id) = line.id else { return item };
    let handle = el("button handle").attr("aria-label", &lang.line_of_job(line.code.trim()));
    // The handle takes the Delete key, so the keyboard needs no second stop on each line.
    let remove = icon_button(icon::CLOSE, stage::REMOVE_LINE, lang, Msg::Line(LineMsg::Remove(id)));
    item.attr("data-line", &line_name(id))
        .on(ListenerKind::onpointerdown, move |event| press_line(id, event))
        .with(handle)
        .with(remove.when(true, "tabindex", "-1"))
}

fn actor(actor: &Actor, lang: Lang) -> El {
    let heading = el("header bar")
        .with(text("h2", &actor.name))
        .with(text("b belief", actor.belief).tone(if actor.is_mistaken { Tone::Harm } else { Tone::Plain }))
        .with(label("span badge", timeline::FROZEN, lang).only_if(actor.is_frozen));
    el("section actor card")
        .hue(actor.hue)
        .when(actor.is_frozen, "data-frozen", "")
        .with(heading)
        .with(
            el("ol")
                .when(actor.client.is_some(), "tabindex", "0")
                .all(actor.lines.iter().map(|it| line(it, lang))),
        )
        .with(
            el("footer bar")
                .with(text("p watchdog", &actor.watchdog).tone(actor.watchdog_tone))
                .maybe(actor.client.map(|client| add_step(client, Reach::SameCode, lang))),
        )
}

fn store(store: &Store) -> El {
    let heading = el("div bar")
        .with(text("h2", &store.name))
        .with(text("span muted key", &store.key))
        .with(text("b owner", &store.owner));
    let ttl = el("svg ttl").when(true, "aria-hidden", "true").with(
        el("rect")
            .attr("width", &format!("{}.{}%", store.left / 10, store.left % 10))
            .when(true, "height", "100%"),
    );
    let card = el("section store card").with(heading).with(ttl).with(
        el("div bar")
            .with(text("code muted spacer", &store.ttl))
            .with(text("span", &store.warning).tone(Tone::Harm)),
    );
    if let Some(hue) = store.hue { card.hue(hue) } else { card }
}

fn data(data: &Data, lang: Lang) -> El {
    let record = el("div bar")
        .with(label("h2", timeline::DATABASE, lang))
        .with(text("span muted spacer", &data.record))
        .maybe(data.harm.as_ref().map(|harm| text("b", harm).tone(Tone::Harm)));
    let service = |(name, calls, is_harm): &(String, String, bool)| {
        let calls = if *is_harm { text("b", calls).tone(Tone::Harm) } else { text("span muted", calls) };
        el("div bar").with(text("h2", name)).with(calls)
    };
    el("section data card").with(record).with(el("div services").all(data.services.iter().map(service)))
}

/// In the order of the lanes.
impl View for Stage {
    fn render(&self, lang: Lang) -> El {
        let mut cards: Vec<El> = self.actors.iter().map(|it| actor(it, lang)).collect();
        let after_first = cards.len().min(1);
        cards.splice(after_first..after_first, self.stores.iter().map(store));
        cards.extend(self.others.as_ref().map(|others| text("p others small muted", others)));
        cards.push(data(&self.data, lang));
        el("aside stage").attr("aria-label", lang.of(stage::STAGE)).dimmed(self.is_outdated).all(cards)
    }
}
