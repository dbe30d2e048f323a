//! What can be said of a design: that some class of fault does, or does not, cause some harm.

use super::table::keywords;
use super::{Cause, FaultKind, Shape};

keywords!(
    /// What a lock is there to prevent, and what a search looks for.
    HarmKind {
        DoubleHold = "double_hold",
        BadWrite = "bad_write",
        DuplicateCall = "duplicate_call",
        Stuck = "stuck",
    }
);

keywords!(Side {
    Client = "client",
    Server = "server",
});

/// A kind of fault on one side, in all its forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultClass {
    pub kind: FaultKind,
    pub side: Side,
}

/// One cell of what `verify` answers: `pause client bad_write`, or `none none stuck`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub fault: Option<FaultClass>,
    pub harm: HarmKind,
}

impl Claim {
    pub(super) const SHAPE: Shape = Shape::List("pause client bad_write");
    /// In place of the kind and of the side.
    pub const NO_FAULT: &str = "none";

    pub(super) fn parse(text: &str) -> Result<Self, Cause> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let [kind, side, harm] = words[..] else { return Err(Cause::Expected(Self::SHAPE)) };
        let is_none = |word: &str| word.eq_ignore_ascii_case(Self::NO_FAULT);
        let fault = match is_none(kind) && is_none(side) {
            true => None,
            false => Some(FaultClass { kind: kind.parse()?, side: side.parse()? }),
        };
        Ok(Claim { fault, harm: harm.parse()? })
    }

    pub fn spell(&self) -> String {
        let none = (Self::NO_FAULT, Self::NO_FAULT);
        let (kind, side) = self.fault.map_or(none, |fault| (fault.kind.word(), fault.side.word()));
        format!("{kind} {side} {}", self.harm.word())
    }
}
