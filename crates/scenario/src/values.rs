//! The types that keys hold.

use super::{Action, Cause, Micros, Sent, Span};

/// One duration, never a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duration(pub Micros);

/// `None` is a key with no TTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease(pub Option<Micros>);

/// `None` is for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Patience(pub Option<Micros>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// Sleep until the unlock message, or until the key was due to expire.
    Notify,
    Every(Span),
}

/// A duration with a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offset {
    pub size: Span,
    pub backwards: bool,
}

/// Time since midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock(pub Micros);

/// A fraction above zero and at most one, in millionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share(pub i64);

impl Share {
    pub const WHOLE: i64 = 1_000_000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u16, pub u16, pub u16);

impl std::fmt::Display for Version {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// Text for people. A plain string serves both languages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub en: String,
    pub zh: String,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Text { en: text.into(), zh: text.into() }
    }
}

/// What a fault can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Step(Action),
    Command(Sent),
}

impl Anchor {
    pub(super) const WORDS: &[&str] = &[
        "lock",
        "read",
        "work",
        "check",
        "write",
        "unlock",
        "begin",
        "read-for-update",
        "commit",
        "call",
        "check-exists",
        "unlock-elsewhere",
        "SET",
        "SETNX",
        "PEXPIRE",
        "GET",
        "DEL",
        "EVAL",
        "HEXISTS",
        "HINCRBY",
        "SUBSCRIBE",
        "WAIT",
    ];

    pub fn word(self) -> &'static str {
        match self {
            Anchor::Step(action) => action.word(),
            Anchor::Command(command) => command.word(),
        }
    }

    pub(super) fn parse(typed: &str) -> Result<Self, Cause> {
        let anchor = typed.parse().map(Anchor::Step).or_else(|_| typed.parse().map(Anchor::Command));
        anchor.map_err(|_| Cause::UnknownWord { word: typed.into(), options: Self::WORDS })
    }
}
