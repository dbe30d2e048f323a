//! The chips that are dragged onto the timeline.

use wasm_bindgen::JsCast;
use web_sys::MouseEvent;
use yew::virtual_dom::ListenerKind;

use crate::editor::{Action, Chip};
use crate::page::view::Palette;
use crate::page::{DialogKind, Folded, Msg, Topic};
use crate::scenario::FaultKind;
use crate::text::{Lang, answers, page};
use crate::web::dom::{El, View, el};
use crate::web::shell::input;
use crate::web::widgets::{button, caption, figure, label, progress};

const FIRST_CHIPS: [Chip; 5] = [
    Chip::Fault(FaultKind::Pause),
    Chip::Fault(FaultKind::Failover),
    Chip::Lease,
    Chip::Fault(FaultKind::Crash),
    Chip::Fault(FaultKind::Partition),
];

impl Palette {
    fn face(&self, spec: &'static str, chip: Chip, lang: Lang) -> El {
        let swatch = figure("svg swatch", "0 0 10 10", "M3 0h4q3 0 3 3v4q0 3-3 3H3q-3 0-3-3V3q0-3 3-3");
        el(spec)
            .with(swatch.attr("fill", self.theme.palette().family_fill(chip.family())))
            .text(lang.of(chip.name()))
    }

    fn chip(&self, chip: Chip, lang: Lang) -> El {
        self.face("button chip", chip, lang)
            .attr("data-chip", chip.word())
            .on(ListenerKind::onpointerdown, move |event| input::press_chip(chip, event))
            // A click from the keyboard has no press before it.
            .on(ListenerKind::onclick, move |event| {
                (event.unchecked_ref::<MouseEvent>().detail() == 0).then_some(Msg::Edit(Action::Add(chip)))
            })
    }

    fn further(&self, lang: Lang) -> El {
        let chips =
            FaultKind::ALL.iter().map(|&kind| Chip::Fault(kind)).filter(|chip| !FIRST_CHIPS.contains(chip));
        el("div bar further")
            .all(chips.map(|chip| self.chip(chip, lang)))
            .with(button(page::ADD_CLIENT, lang, Msg::Edit(Action::AddClient)).only_if(self.is_full))
            .with(
                label("button wide-only", page::KEYS, lang)
                    .click(Msg::ShowDialog(DialogKind::Keys))
                    .only_if(self.is_full),
            )
    }
}

impl View for Palette {
    fn render(&self, lang: Lang) -> El {
        let more = label("button quiet", if self.shows_all { page::FEWER } else { page::MORE }, lang);
        let hunt = el("span bar hunt")
            .with(progress(Topic::Hunt, self.hunt, lang))
            .with(button(answers::BREAK_IT, lang, Msg::Hunt).enabled(self.hunt.is_none()));
        el("div palette bar")
            .role("group")
            .attr("aria-label", lang.of(page::PALETTE))
            .with(caption(page::DRAG_ONTO_LANE, lang))
            .all(FIRST_CHIPS.map(|chip| self.chip(chip, lang)))
            .with(more.flag("aria-expanded", self.shows_all).click(Msg::Toggle(Folded::Chips)))
            .with(hunt.only_if(self.is_full))
            .maybe(self.shows_all.then(|| self.further(lang)))
            .with(el("span ghost").maybe(self.carried.map(|chip| self.face("span button chip", chip, lang))))
    }
}
