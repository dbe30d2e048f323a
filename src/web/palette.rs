//! The chips that are dragged onto the timeline.

use yew::prelude::*;

use super::App;
use super::widgets::{button, group};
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

/// A phone has room for only these at first.
const ESSENTIAL: [Chip; 4] = [Chip::Fault(Pause), Chip::Fault(Crash), Chip::Lease, Chip::Fault(Failover)];

impl App {
    fn chip_face(&self, chip: Chip) -> Html {
        let fill = self.preferences.theme().palette().family_fill(chip.family());
        html! { <><svg class="swatch" viewBox="0 0 10 10" aria-hidden="true"><rect width="10" height="10" rx="3" {fill} stroke="none" /></svg>{ self.say(chip.name()) }</> }
    }

    fn chip(&self, chip: Chip) -> Html {
        let onpointerdown = self.on(move |app, event| app.press_chip(chip, &event));
        // A click from the keyboard has no press before it.
        let onclick = self.on(move |app, event: MouseEvent| {
            if event.detail() == 0 || !app.gestures.was_drag {
                app.apply(Action::Add(chip));
            }
        });
        let class = if self.shows_all_chips || ESSENTIAL.contains(&chip) { "chip" } else { "chip wide-only" };
        html! { <button {class} data-chip={chip.word()} {onpointerdown} {onclick}>{ self.chip_face(chip) }</button> }
    }

    pub fn palette(&self) -> Html {
        let section = |&(heading, chips, first): &(Phrase, &[Chip], usize)| {
            let shown = &chips[..if self.shows_all_chips { chips.len() } else { first }];
            group(
                "section",
                "",
                [self.caption(heading)].into_iter().chain(shown.iter().map(|&chip| self.chip(chip))),
            )
        };
        let more = self.say(if self.shows_all_chips { page::FEWER } else { page::MORE });
        html! {
            <div class="palette" role="group" aria-label={self.say(page::PALETTE)}>
                { for GROUPS.iter().map(section) }
                <section>{ button("quiet", more, self.on(|app, _| app.shows_all_chips ^= true)) }</section>
                <span ref={&self.gestures.ghost} class="button chip ghost" hidden={self.gestures.carried.is_none()}>
                    { self.gestures.carried.map(|chip| self.chip_face(chip)) }
                </span>
            </div>
        }
    }
}
