//! What a search looks for.

use crate::analysis::Measures;
use crate::plan::Plan;
use crate::scenario::{Action, HarmKind};

/// A set of kinds of harm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Harms(u8);

impl Harms {
    pub const NONE: Harms = Harms(0);
    /// What cannot be taken back.
    pub const TO_DATA: Harms = Harms::only(HarmKind::BadWrite).with(Harms::only(HarmKind::DuplicateCall));

    pub fn all() -> Harms {
        HarmKind::ALL.iter().copied().collect()
    }

    pub const fn only(harm: HarmKind) -> Harms {
        Harms(1 << harm as u8)
    }

    /// Only once-only work can repeat a call.
    pub fn possible_in(plan: &Plan) -> Harms {
        let can_repeat = plan.data.is_once() && plan.has(Action::Call);
        Harms::all().iter().filter(|&harm| harm != HarmKind::DuplicateCall || can_repeat).collect()
    }

    /// Those that a run had.
    pub fn of(measures: &Measures) -> Harms {
        Harms::all().iter().filter(|&harm| measures.has(harm)).collect()
    }

    pub fn contains(self, harm: HarmKind) -> bool {
        self.0 & Harms::only(harm).0 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Harms::NONE
    }

    pub const fn with(self, others: Harms) -> Harms {
        Harms(self.0 | others.0)
    }

    pub fn without(self, others: Harms) -> Harms {
        Harms(self.0 & !others.0)
    }

    pub fn among(self, others: Harms) -> Harms {
        Harms(self.0 & others.0)
    }

    pub fn iter(self) -> impl Iterator<Item = HarmKind> {
        HarmKind::ALL.iter().copied().filter(move |&harm| self.contains(harm))
    }
}

impl FromIterator<HarmKind> for Harms {
    fn from_iter<I: IntoIterator<Item = HarmKind>>(harms: I) -> Harms {
        harms.into_iter().map(Harms::only).fold(Harms::NONE, Harms::with)
    }
}
