//! The scene as SVG, and the controls under it.

use yew::virtual_dom::ListenerKind;

use crate::draw::{Grip, Handle, Hotspot, Item, number};
use crate::editor::Action;
use crate::page::view::{Picture, Transport};
use crate::page::{Layout, Msg, PlayMsg};
use crate::redis::Key;
use crate::text::{Lang, page, teaching};
use crate::web::dom::{El, View, el, text};
use crate::web::shell::input;
use crate::web::widgets::{button, drawing, icon, icon_button, label, picture, select};

/// Names a handle for tests and style sheets, such as `fault-0-end`.
fn handle_name(handle: Handle) -> String {
    let item_name = |item| match item {
        Item::Fault(index) => format!("fault-{index}"),
        Item::Change(index) => format!("change-{index}"),
        Item::Client(index) => format!("client-{index}"),
        Item::Lease { process, .. } => format!("lease-{}", process.index()),
        Item::Store => "store".into(),
        Item::Database => "database".into(),
    };
    match handle {
        Handle::Drag { item, grip: Grip::Body, .. } => format!("{}-body", item_name(item)),
        Handle::Drag { item, grip: Grip::Start, .. } => format!("{}-start", item_name(item)),
        Handle::Drag { item, grip: Grip::End, .. } => format!("{}-end", item_name(item)),
        Handle::Header(item) => format!("{}-header", item_name(item)),
        Handle::Fold(_) => "fold".into(),
        Handle::Ruler => "ruler".into(),
    }
}

impl Picture {
    fn hotspot(&self, index: usize, Hotspot { rect, handle, name }: &Hotspot) -> El {
        let mut element = el(match handle {
            Handle::Drag { grip: Grip::Body, .. } => "rect target body",
            Handle::Drag { .. } => "rect target edge",
            Handle::Ruler => "rect target scrub",
            Handle::Header(_) | Handle::Fold(_) => "rect target press",
        });
        for (name, value) in [("x", rect.x), ("y", rect.y), ("width", rect.width), ("height", rect.height)] {
            element.set(name, number(value).into());
        }
        let Some(name) = name else { return element };
        let element = element
            .when(true, "tabindex", "0")
            .attr("aria-label", name)
            .attr("data-hotspot", &index.to_string());
        match handle {
            Handle::Ruler => element
                .role("slider")
                .attr("aria-valuenow", &self.percent.to_string())
                .attr("aria-valuetext", &self.playhead),
            _ => element.role("button"),
        }
    }

    fn hotspots(&self) -> El {
        let mut group = el("g");
        let mut names = Vec::new();
        for (index, hotspot) in self.scene.hotspots.iter().enumerate() {
            if self.is_editable || matches!(hotspot.handle, Handle::Ruler | Handle::Fold(_)) {
                let name = handle_name(hotspot.handle);
                // Keys keep the focus on a hotspot while it moves.
                let key = format!("{name}-{}", names.iter().filter(|earlier| **earlier == name).count());
                group.push(self.hotspot(index, hotspot).attr("data-handle", &name).key(&key));
                names.push(name);
            }
        }
        group
    }
}

impl View for Picture {
    fn render(&self, lang: Lang) -> El {
        let canvas = drawing("svg canvas", &self.scene)
            .dimmed(self.is_outdated)
            .role("group")
            .when(true, "tabindex", "-1")
            .attr("aria-label", lang.of(page::TIMELINE))
            .on(ListenerKind::onpointerdown, input::press_timeline)
            .with(self.hotspots());
        if self.takes_wheel { canvas.on(ListenerKind::onwheel, input::wheel) } else { canvas }
    }
}

impl Transport {
    fn playback(&self, lang: Lang) -> El {
        let (outline, name) =
            if self.is_playing { (icon::PAUSE, page::PAUSE) } else { (icon::PLAY, page::PLAY) };
        let play =
            el("button primary play").when(true, "data-play", "").with(picture(outline)).text(lang.of(name));
        let speed = self.speed.map(|speed| {
            text("button", &format!("{}×", number(speed)))
                .attr("title", lang.of(page::SPEED))
                .click(Msg::Play(PlayMsg::NextSpeed))
        });
        el("span bar")
            .with(play.click(Msg::Play(PlayMsg::Toggle)))
            .with(icon_button(icon::PREVIOUS, page::PREVIOUS_EVENT, lang, Msg::Play(PlayMsg::Step(-1))))
            .with(icon_button(icon::NEXT, page::NEXT_EVENT, lang, Msg::Play(PlayMsg::Step(1))))
            .maybe(speed)
    }
}

impl View for Transport {
    fn render(&self, lang: Lang) -> El {
        let zoom = |outline, name, factor| {
            icon_button(outline, name, lang, Msg::Edit(Action::Zoom { factor, about: None }))
        };
        let offer = self.offer.map(|offer| label("button link", offer, lang).click(Msg::TakeOffer));
        let words = el("span").text(&self.status).maybe(offer).only_if(!self.status.is_empty());
        let keys = select(lang.of(page::KEY_SHOWN), &self.keys, &self.key)
            .choose(|key| Some(Msg::Edit(Action::FocusKey(key.parse().ok().map(Key)))));
        let history = el("span bar")
            .with(icon_button(icon::UNDO, page::UNDO, lang, Msg::Edit(Action::Undo)).enabled(self.can_undo))
            .with(button(page::RESET, lang, Msg::Reset).enabled(self.can_undo));
        let editor = self.editor_link.as_ref().map(|link| {
            label("a small", teaching::OPEN_EDITOR, lang)
                .attr("href", link)
                .attr("target", "_blank")
                .attr("rel", "noopener")
        });
        el("div transport bar")
            .with(self.playback(lang).only_if(self.can_play))
            .with(el(if self.is_hint { "p status hint" } else { "p status" }).with(words))
            .with(keys.only_if(!self.keys.is_empty()))
            .with(history.only_if(self.layout == Layout::Embedded { is_editable: true }))
            .with(zoom(icon::MINUS, page::ZOOM_OUT, 0.5))
            .with(zoom(icon::PLUS, page::ZOOM_IN, 2.0))
            .with(button(page::FIT, lang, Msg::Edit(Action::Fit)))
            .with(
                button(teaching::STOP_PRESENTING, lang, Msg::Present(false))
                    .only_if(self.layout == Layout::Presenting),
            )
            .maybe(editor)
    }
}
