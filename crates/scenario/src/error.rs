//! What is wrong with a scenario, and where. `text` turns these into sentences.

use super::{Action, FaultKind, Limit, Recipe, Section, Shape};

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub cause: Cause,
    pub place: Option<Place>,
    /// Counted from 1. Known only when the scenario came from text.
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub section: Section,
    /// Empty for the table as a whole.
    pub key: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The TOML parser's own message.
    Syntax(String),
    /// A Chinese input method or a word processor put this where TOML needs ASCII punctuation.
    Punctuation(char),
    /// The text was copied out of Markdown with its code fence.
    Fence,
    NewerVersion(i64),
    UnknownKey {
        key: String,
        nearest: Option<&'static str>,
    },
    /// A known key under the wrong table, often one typed below a header by mistake.
    MisplacedKey {
        key: String,
        home: Section,
    },
    /// `[name]` where `[[name]]` is needed, or the other way round.
    WrongBrackets {
        name: &'static str,
        many: bool,
    },
    Expected(Shape),
    UnknownWord {
        word: String,
        options: &'static [&'static str],
    },
    NeedsUnit(String),
    BadDuration(String),
    BadClock(String),
    NeedsClock,
    BeforeClock,
    ReversedRange,
    RangeNotAllowed,
    BadTail,
    /// A tail, where a value is not drawn at each use.
    TailNotAllowed,
    /// What is wrong with one of a job's steps, which are counted from 1.
    InStep {
        number: usize,
        step: String,
        cause: Box<Cause>,
    },
    StepTakesNothing(Action),
    CallNeedsName,
    NoTransaction,
    NestedTransaction,
    /// Two of a job's keys become the same once `{thread}` is filled in.
    SameKeyTwice(String),
    /// A starting value is a counter's.
    NeedsCounter,
    MustBePositive,
    /// No length of work ends the job at the time that was typed.
    CannotEndThen,
    Missing,
    Limit(Limit),
    NoClients,
    ReservedName(String),
    DuplicateName(String),
    UnknownName {
        name: String,
        known: Vec<String>,
    },
    NeedsAtOrAfter,
    KeyNotForFault(FaultKind),
    WrongTarget {
        kind: FaultKind,
        name: String,
    },
    NotAClient(String),
    NotANode(String),
    BothSides(String),
    BadCommand(String),
    LeaseTooShort,
    NeedsLease(Recipe),
    NeedsReplicas,
    NeedsCluster,
    NeedsQuorumRecipe(Recipe),
    NotRedis(Recipe),
    TwoStores(Recipe, Recipe),
    NoSuchCall(Recipe),
    /// A path such as `fault.1.for` that leads to no key.
    UnknownPath(String),
    NotALink,
    LinkCutShort,
}

impl Cause {
    pub fn in_step(self, index: usize, step: &str) -> Cause {
        Cause::InStep { number: index + 1, step: step.into(), cause: Box::new(self) }
    }

    pub fn at(self, section: Section, key: &'static str) -> Error {
        Error { cause: self, place: Some(Place { section, key }), line: None }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Error { cause, place: None, line: None }
    }
}
