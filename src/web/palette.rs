//! The chips that are dragged onto the timeline.

use web_sys::MouseEvent;
use yew::virtual_dom::ListenerKind;

use super::App;
use super::dom::{El, el};
use super::widgets::figure;
use crate::editor::{Action, Chip};
use crate::scenario::FaultKind::*;
use crate::text::{Phrase, page};

/// Each group's heading, its chips, and how many of them show at first.
const GROUPS: [(Phrase, &[Chip], usize); 3] = [
    (
        page::ONTO_CLIENT,
        &[
            Chip::Fault(Pause),
            Chip::Fault(Stall),
            Chip::Fault(Crash),
            Chip::Lease,
            Chip::Fault(Throttle),
            Chip::Fault(Interrupt),
        ],
        4,
    ),
    (
        page::ONTO_REDIS,
        &[
            Chip::Fault(Failover),
            Chip::Fault(ClockJump),
            Chip::Fault(Evict),
            Chip::Fault(Command),
            Chip::Fault(MigrateSlot),
        ],
        3,
    ),
    (page::ONTO_EITHER, &[Chip::Fault(Partition), Chip::Fault(Delay)], 2),
];

/// A phone or an embed has room for only these at first.
const ESSENTIAL: [Chip; 4] = [Chip::Fault(Pause), Chip::Fault(Crash), Chip::Lease, Chip::Fault(Failover)];

impl App {
    fn chip_face(&self, spec: &'static str, chip: Chip) -> El {
        let fill = self.preferences.theme().palette().family_fill(chip.family());
        let swatch = figure("svg swatch", "0 0 10 10", "M3 0h4q3 0 3 3v4q0 3-3 3H3q-3 0-3-3V3q0-3 3-3")
            .attr("fill", fill);
        el(spec).with(swatch).text(self.say(chip.name()))
    }

    fn chip(&self, chip: Chip) -> El {
        self.chip_face(
            if self.shows_all_chips || ESSENTIAL.contains(&chip) {
                "button chip"
            } else {
                "button chip wide-only"
            },
            chip,
        )
        .attr("data-chip", chip.word())
        .on(ListenerKind::onpointerdown, move |app, event| app.press_chip(chip, event))
        // A click from the keyboard has no press before it.
        .on(ListenerKind::onclick, move |app, event: &MouseEvent| {
            if event.detail() == 0 || !app.gestures.was_drag {
                app.apply(Action::Add(chip));
            }
        })
    }

    pub fn palette(&self) -> El {
        let section = |&(heading, chips, first): &(Phrase, &[Chip], usize)| {
            let shown = &chips[..if self.shows_all_chips { chips.len() } else { first }];
            el("section").with(self.caption(heading)).all(shown.iter().map(|&chip| self.chip(chip)))
        };
        let more = self
            .label("button quiet", if self.shows_all_chips { page::FEWER } else { page::MORE })
            .click(|app| app.shows_all_chips ^= true);
        let ghost = el("span ghost").node(&self.gestures.ghost).with(
            self.gestures.carried.map(|chip| self.chip_face("span button chip", chip)).unwrap_or_default(),
        );
        el("div palette")
            .when(true, "role", "group")
            .attr("aria-label", self.say(page::PALETTE))
            .all(GROUPS.iter().map(section))
            .with(el("section").with(more))
            .with(self.hunt_button().only_if(self.is_full()))
            .with(ghost)
    }
}
