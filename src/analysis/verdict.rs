//! The one thing to say first about a run, and whether the run is what its file expects.

use super::{KeptWaiting, Measures, Work};
use crate::scenario::{Amount, Expect, Measure, Micros, Place, Section, Verdict};

/// A key of `[expect]` that a run does not bear out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Verdict { expected: Verdict, actual: Verdict },
    Amount { measure: Measure, expected: Amount, actual: Amount, within: Micros },
}

impl Mismatch {
    pub fn place(self) -> Place {
        let key = match self {
            Mismatch::Verdict { .. } => "verdict",
            Mismatch::Amount { measure, .. } => measure.word(),
        };
        Place { section: Section::Expect, key }
    }
}

impl Measures {
    pub fn verdict(&self) -> Verdict {
        match self {
            Measures { double_hold: 1.., .. } => Verdict::DoubleHold,
            Measures { bad_writes: 1.., .. } => Verdict::BadWrite,
            Measures { duplicate_calls: 1.., .. } => Verdict::RanTwice,
            Measures { deadlock, .. } if !deadlock.is_empty() => Verdict::Deadlock,
            Measures { stuck: true, .. } => Verdict::Stuck,
            Measures { stale: 1.., .. } => Verdict::LockLost,
            Measures { cut_short: Some(_), .. } => Verdict::CutShort,
            Measures { max_holders: 0, lock_calls: 1.., .. } => Verdict::NobodyGotIn,
            Measures { kept_waiting: Some(KeptWaiting { is_starved: true, .. }), .. } => Verdict::Starved,
            Measures { late_writes: 1.., .. } => Verdict::Unfinished,
            Measures { work: Work::NotDone | Work::CallLost(_), .. } => Verdict::NoWorkDone,
            Measures { work: Work::CutOff, .. } | Measures { unfinished: 1.., .. } => Verdict::Unfinished,
            Measures { kept_waiting: Some(_), .. } => Verdict::Unfinished,
            Measures { work: Work::Done, .. } => Verdict::Safe,
        }
    }

    pub fn mismatches(&self, expect: &Expect) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        if let Some(expected) = expect.verdict.filter(|&expected| expected != self.verdict()) {
            mismatches.push(Mismatch::Verdict { expected, actual: self.verdict() });
        }
        for (measure, expected) in expect.amounts() {
            let actual = self.get(measure);
            if !expect.accepts(expected, actual) {
                mismatches.push(Mismatch::Amount { measure, expected, actual, within: expect.tolerance() });
            }
        }
        mismatches
    }
}
