//! The types that keys hold.

use super::time::{normalize, spell_duration};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub action: Action,
    /// Only `work` has one; without it, the client's `work` applies.
    pub length: Option<Span>,
}

impl Step {
    pub const DEFAULTS: &[Step] = &[
        Step::of(Action::Lock),
        Step::of(Action::Read),
        Step::of(Action::Work),
        Step::of(Action::Write),
        Step::of(Action::Unlock),
    ];

    pub const fn of(action: Action) -> Self {
        Step { action, length: None }
    }

    pub(super) fn parse(typed: &str) -> Result<Self, Cause> {
        let text = normalize(typed);
        let is_length = |rest: &&str| rest.starts_with(|char: char| !char.is_ascii_alphabetic());
        match text.strip_prefix("work").filter(is_length) {
            Some(length) => Ok(Step { action: Action::Work, length: Some(Span::parse(length)?) }),
            None => typed.parse().map(Step::of),
        }
    }

    pub fn spell(self) -> String {
        match self.length {
            Some(length) => format!("{} {}", self.action.word(), length.spell(spell_duration)),
            None => self.action.word().into(),
        }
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
