//! The one thing to say first about a run.

use super::Measures;

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    DoubleHold,
    BadWrite,
    Stuck,
    /// A job went on without its lock, and nobody else took it meanwhile.
    LockLost,
    CutShort,
    NobodyGotIn,
    Unfinished,
    Safe,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        ["double-hold", "bad-write", "stuck", "lock-lost", "cut-short", "nobody-got-in", "unfinished", "safe"]
            [self as usize]
    }

    pub fn is_harm(self) -> bool {
        self <= Verdict::Stuck
    }
}

impl Measures {
    pub fn verdict(&self) -> Verdict {
        match self {
            Measures { double_hold: 1.., .. } => Verdict::DoubleHold,
            Measures { bad_writes: 1.., .. } => Verdict::BadWrite,
            Measures { stuck: true, .. } => Verdict::Stuck,
            Measures { stale: 1.., .. } => Verdict::LockLost,
            Measures { cut_short: Some(_), .. } => Verdict::CutShort,
            Measures { max_holders: 0, lock_calls: 1.., .. } => Verdict::NobodyGotIn,
            Measures { unfinished: 1.., .. } => Verdict::Unfinished,
            _ => Verdict::Safe,
        }
    }
}
