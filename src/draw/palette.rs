//! Colours. Red is kept for harm, and clients' colours stay apart for colour-blind readers.

use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::scenario::FaultKind;
use crate::trace::{HoldId, ProcessId};

pub type Colour = &'static str;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

/// Faults that belong together share a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultFamily {
    Halt,
    Death,
    Server,
    Network,
    Setting,
}

impl FaultFamily {
    pub(super) const ALL: [Self; 5] = [Self::Halt, Self::Death, Self::Server, Self::Network, Self::Setting];

    pub fn of(kind: FaultKind) -> FaultFamily {
        match kind {
            FaultKind::Pause | FaultKind::Stall | FaultKind::Throttle => FaultFamily::Halt,
            FaultKind::Crash | FaultKind::Interrupt => FaultFamily::Death,
            FaultKind::Partition | FaultKind::Delay => FaultFamily::Network,
            _ => FaultFamily::Server,
        }
    }
}

#[derive(Debug)]
pub struct Palette {
    pub surface: Colour,
    pub ink: Colour,
    pub muted: Colour,
    pub rule: Colour,
    pub grid: Colour,
    pub harm: Colour,
    pub warning: Colour,
    pub safe: Colour,
    clients: [Colour; 6],
    halt: Colour,
    death: Colour,
    server: Colour,
    network: Colour,
    setting: Colour,
}

const LIGHT: Palette = Palette {
    surface: "#ffffff",
    ink: "#1b1f24",
    muted: "#5d6773",
    rule: "#d9dee4",
    grid: "#eef0f3",
    harm: "#cf222e",
    warning: "#a4510a",
    safe: "#1a7f37",
    clients: ["#0069ad", "#007f5c", "#8a4fae", "#7a6400", "#0b7285", "#4a55c4"],
    halt: "#a4510a",
    death: "#4d5661",
    server: "#7442d6",
    network: "#b0307c",
    setting: "#0069ad",
};

const DARK: Palette = Palette {
    surface: "#161b22",
    ink: "#e8edf3",
    muted: "#9ca6b2",
    rule: "#333b45",
    grid: "#212730",
    harm: "#ff7b72",
    warning: "#f0b354",
    safe: "#56d374",
    clients: ["#5db2f0", "#3fcb9f", "#cf9cf0", "#d4c05a", "#56cfdf", "#a0a8ff"],
    halt: "#f0b354",
    death: "#aab3be",
    server: "#b79aff",
    network: "#f38cc6",
    setting: "#5db2f0",
};

impl Theme {
    pub fn word(self) -> &'static str {
        if self == Theme::Dark { "dark" } else { "light" }
    }

    pub fn named(word: &str) -> Option<Theme> {
        [Theme::Light, Theme::Dark].into_iter().find(|theme| theme.word() == word)
    }

    pub fn palette(self) -> &'static Palette {
        match self {
            Theme::Light => &LIGHT,
            Theme::Dark => &DARK,
        }
    }
}

impl Palette {
    pub fn family(&self, family: FaultFamily) -> Colour {
        match family {
            FaultFamily::Halt => self.halt,
            FaultFamily::Death => self.death,
            FaultFamily::Server => self.server,
            FaultFamily::Network => self.network,
            FaultFamily::Setting => self.setting,
        }
    }

    /// A brighter colour for fills, where text needs a dark one.
    pub fn family_fill(&self, family: FaultFamily) -> Colour {
        if family == FaultFamily::Halt { "#f5b21f" } else { self.family(family) }
    }

    /// Which of the clients' colours a process has. The processes of a large `count` share one.
    pub fn hue(plan: &Plan, process: ProcessId) -> usize {
        let hue = if plan.processes.len() <= LIGHT.clients.len() {
            process.index()
        } else {
            plan.processes[process].client
        };
        hue % LIGHT.clients.len()
    }

    pub fn holder(&self, plan: &Plan, hold: HoldId) -> Colour {
        self.clients[Self::hue(plan, plan.holds[hold].process)]
    }
}
