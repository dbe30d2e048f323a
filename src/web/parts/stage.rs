//! Each client's job as code, the store with its draining TTL, and the data.

use crate::draw::Tone;
use crate::page::view::{Actor, CodeLine, Data, LineState, Stage, Store};
use crate::text::{Lang, stage, timeline};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::label;

fn line(line: &CodeLine) -> El {
    el(if line.state == LineState::Past { "li past" } else { "li" })
        .when(line.state == LineState::Current, "aria-current", "step")
        .with(text("code", &line.code))
        .with(text("b", &line.note).tone(line.tone))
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
        .with(el("ol").all(actor.lines.iter().map(line)))
        .with(text("p watchdog", &actor.watchdog).tone(actor.watchdog_tone))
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
    el("section data card bar")
        .with(label("h2", timeline::DATABASE, lang))
        .with(text("span muted spacer", &data.record))
        .maybe(data.harm.as_ref().map(|harm| text("b", harm).tone(Tone::Harm)))
}

/// In the order of the lanes.
impl View for Stage {
    fn render(&self, lang: Lang) -> El {
        let mut cards: Vec<El> = self.actors.iter().map(|it| actor(it, lang)).collect();
        cards.insert(cards.len().min(1), store(&self.store));
        cards.extend(self.others.as_ref().map(|others| text("p others small muted", others)));
        cards.push(data(&self.data, lang));
        el("aside stage").attr("aria-label", lang.of(stage::STAGE)).dimmed(self.is_outdated).all(cards)
    }
}
