//! Colours. Red is kept for harm, and clients' colours stay apart for colour-blind readers.

use crate::plan::Plan;
use crate::scenario::FaultKind;
use crate::trace::{HoldId, ProcessId};

pub type Colour = &'static str;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

/// Faults that belong together share a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Halt,
    Death,
    Server,
    Network,
    Setting,
}

impl Family {
    pub fn of(kind: FaultKind) -> Family {
        match kind {
            FaultKind::Pause | FaultKind::Stall | FaultKind::Throttle => Family::Halt,
            FaultKind::Crash | FaultKind::Interrupt => Family::Death,
            FaultKind::Partition | FaultKind::Delay => Family::Network,
            _ => Family::Server,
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
    families: [Colour; 5],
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
    families: ["#a4510a", "#4d5661", "#7442d6", "#b0307c", "#0069ad"],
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
    families: ["#f0b354", "#aab3be", "#b79aff", "#f38cc6", "#5db2f0"],
};

impl Theme {
    pub fn palette(self) -> &'static Palette {
        if self == Theme::Light { &LIGHT } else { &DARK }
    }
}

impl Palette {
    pub fn family(&self, family: Family) -> Colour {
        self.families[family as usize]
    }

    /// A brighter colour for fills, where text needs a dark one.
    pub fn family_fill(&self, family: Family) -> Colour {
        if family == Family::Halt { "#f5b21f" } else { self.family(family) }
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
