//! The risk map, the odds over seeds, and the yearly outlook of a fleet.

use wasm_bindgen::JsCast;
use web_sys::MouseEvent;
use yew::virtual_dom::ListenerKind;

use super::safety::heading;
use crate::annex::{Answer, AxisChoice, Element, Map};
use crate::draw::{Shape, number};
use crate::page::view::{Found, SafetyTab};
use crate::page::{Msg, SafetyMsg};
use crate::scenario::PauseSource;
use crate::text::Lang;
use crate::text::answers::{
    ACROSS, ASSUMED, CLICK_A_CELL, FROM_LOG, ODDS, PAUSE_PROFILE, PER_YEAR, RANGE, RISK_MAP, UP,
};
use crate::web::browser::around;
use crate::web::dom::{El, el, tagged, text};
use crate::web::parts::settings::row;
use crate::web::widgets::{field, label, plain_facts, select};

fn element(Element { tag, attributes, text }: &Element) -> El {
    let mut element = tagged(tag.clone().into());
    for (name, value) in attributes {
        if let Some(name) = Shape::ATTRIBUTES.into_iter().find(|known| known == name) {
            element.set(name, value.clone().into());
        }
    }
    element.text(text)
}

fn picture(map: &Map, lang: Lang) -> El {
    let (frame, plot) = (map.frame, map.plot);
    let load_case = move |event: &web_sys::Event| {
        let (rect, click) =
            (around(event, "svg")?.get_bounding_client_rect(), event.unchecked_ref::<MouseEvent>());
        let scale = frame.width / rect.width() as f32;
        let x = (click.client_x() as f32 - rect.left() as f32) * scale;
        let y = (click.client_y() as f32 - rect.top() as f32) * scale;
        let case =
            SafetyMsg::LoadCase { across: (x - plot.x) / plot.width, up: (plot.bottom() - y) / plot.height };
        (plot.distance(x, y) == 0.0).then_some(Msg::Safety(case))
    };
    el("svg map")
        .attr("viewBox", &format!("0 0 {} {}", number(frame.width), number(frame.height)))
        .role("img")
        .attr("aria-label", lang.of(RISK_MAP))
        .on(ListenerKind::onclick, load_case)
        .with(el("g").when(true, "aria-hidden", "true").all(map.picture.iter().map(element)))
}

fn figures(found: &Found) -> El {
    let Some(Answer::Figures(figures)) = found.answer.as_deref() else { return El::default() };
    let offer = figures
        .offer
        .as_ref()
        .map(|(words, _)| text("button link", words).click(Msg::Safety(SafetyMsg::TakeAdvice)));
    el("div stack")
        .dimmed(found.is_outdated)
        .with(plain_facts(&figures.facts).only_if(!figures.facts.is_empty()))
        .with(el("div").all(figures.notes.iter().map(|note| text("p small muted", note))))
        .maybe(figures.advice.as_ref().map(|advice| text("p", advice).text(" ").maybe(offer)))
}

impl SafetyTab {
    fn axis(&self, which: usize, map: &Map, lang: Lang) -> El {
        let (name, in_use) = ([ACROSS, UP][which], map.axes[which].clone());
        let choose = move |path, range| Msg::Safety(SafetyMsg::Axis(which, AxisChoice { path, range }));
        let setting = select(lang.of(name), &map.settings, &in_use.path)
            .choose(move |path| Some(choose(path, String::new())));
        let range = field("input", lang.of(RANGE), &self.axes[which].range)
            .attr("placeholder", &in_use.range)
            .input(move |range| choose(in_use.path.clone(), range));
        el("div bar prompt").with(label("span muted nowrap", name, lang)).with(setting).with(range)
    }

    pub(super) fn risk_map(&self, lang: Lang) -> El {
        let section = el("section stack risk").when(self.map.percent.is_some(), "aria-busy", "true");
        let section = section.with(heading(RISK_MAP, &self.map, lang));
        let Some(Answer::Map(map)) = self.map.answer.as_deref() else { return section };
        section
            .with(el("div columns axes").with(self.axis(0, map, lang)).with(self.axis(1, map, lang)))
            .with(
                map.problem
                    .as_ref()
                    .map_or_else(|| picture(map, lang).dimmed(self.map.is_outdated), |it| text("p harm", it)),
            )
            .with(label("p small muted", CLICK_A_CELL, lang))
    }

    pub(super) fn odds(&self, lang: Lang) -> El {
        let profile =
            select(lang.of(PAUSE_PROFILE), &self.profiles, self.profile.map_or("", PauseSource::word))
                .choose(|word| Some(Msg::Safety(SafetyMsg::Profile(word.parse().ok()?))));
        let origin = self.profile.map(|source| match source {
            PauseSource::Log => label("p small muted", FROM_LOG, lang),
            _ => label("p small warning", ASSUMED, lang),
        });
        let inputs = el("div stack yearly")
            .with(el("label row").with(label("span", PAUSE_PROFILE, lang)).with(profile))
            .with(el("div rows").all(self.fleet.iter().map(|field| row(field, lang))))
            .maybe(origin);
        let answers = el("div stack")
            .with(figures(&self.yearly))
            .with(heading(ODDS, &self.odds, lang))
            .with(figures(&self.odds));
        el("section odds")
            .when(self.yearly.percent.or(self.odds.percent).is_some(), "aria-busy", "true")
            .with(heading(PER_YEAR, &self.yearly, lang))
            .with(el("div columns").with(inputs).with(answers))
    }
}
