//! The types that keys hold, and how each is read from and written to TOML.

use super::raw::{Node, Raw};

use super::table::Value;
use super::time::{narrow, parse_clock, parse_duration, spell_clock, spell_duration};
use super::{Action, Cause, Limit, Micros, Moment, Sent, Shape, Span};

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

    fn parse(typed: &str) -> Result<Self, Cause> {
        match narrow(typed)
            .strip_prefix("work")
            .filter(|rest| rest.starts_with(|c: char| !c.is_ascii_alphabetic()))
        {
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
    const WORDS: &[&str] = &[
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

    fn parse(typed: &str) -> Result<Self, Cause> {
        let anchor = typed.parse().map(Anchor::Step).or_else(|_| typed.parse().map(Anchor::Command));
        anchor.map_err(|_| Cause::UnknownWord { word: typed.into(), options: Self::WORDS })
    }
}

/// The text of a string value. TOML's own time of day counts as one, and a bare number lacks its unit.
fn string(raw: &Raw, shape: Shape) -> Result<String, Cause> {
    let is_time =
        matches!(shape, Shape::Duration | Shape::DurationOr(_) | Shape::Offset | Shape::Span | Shape::Moment);
    match raw {
        Raw::Text(text) => Ok(text.clone()),
        Raw::Time(time) if matches!(shape, Shape::Clock | Shape::Moment) => Ok(time.clone()),
        Raw::Number(number) if is_time => Ok(number.clone()),
        _ => Err(Cause::Expected(shape)),
    }
}

/// Implements [`Value`] for a type that the file spells as a string.
macro_rules! spelled {
    ($type:ty, $shape:expr, $parse:expr, $spell:expr) => {
        impl Value for $type {
            const SHAPE: Shape = $shape;

            fn read(raw: &Raw, clock: Option<Micros>) -> Result<Self, Cause> {
                let parse: fn(&str, Option<Micros>) -> Result<Self, Cause> = $parse;
                parse(&string(raw, Self::SHAPE)?, clock)
            }

            fn write(&self, clock: Option<Micros>) -> Raw {
                let spell: fn(&Self, Option<Micros>) -> String = $spell;
                Raw::Text(spell(self, clock))
            }
        }
    };
}

fn parse_or(word: &str, text: &str) -> Result<Option<Micros>, Cause> {
    if narrow(text) == word { Ok(None) } else { parse_duration(text).map(Some) }
}

fn spell_or(word: &str, length: Option<Micros>) -> String {
    length.map_or_else(|| word.into(), spell_duration)
}

fn parse_offset(typed: &str) -> Result<Offset, Cause> {
    let text = narrow(typed);
    let size = Span::parse(text.strip_prefix(['+', '-']).unwrap_or(&text))?;
    Ok(Offset { size, backwards: text.starts_with('-') })
}

fn parse_version(typed: &str) -> Result<Version, Cause> {
    let numbers: Result<Vec<u16>, _> =
        narrow(typed).trim_start_matches('v').split('.').map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[major, minor]) => Ok(Version(major, minor, 0)),
        Ok(&[major, minor, patch]) => Ok(Version(major, minor, patch)),
        _ => Err(Cause::Expected(Shape::Version)),
    }
}

spelled!(String, Shape::Word, |text, _| Ok(text.trim().into()), |text, _| text.clone());
spelled!(Duration, Shape::Duration, |text, _| parse_duration(text).map(Duration), |it, _| spell_duration(
    it.0
));
spelled!(Span, Shape::Span, |text, _| Span::parse(text), |it, _| it.spell(spell_duration));
spelled!(Moment, Shape::Moment, Moment::parse, |it, clock| it.spell(clock));
spelled!(Clock, Shape::Clock, |text, _| parse_clock(text).map(Clock), |it, _| spell_clock(it.0));
spelled!(Version, Shape::Version, |text, _| parse_version(text), |it, _| it.to_string());
spelled!(Anchor, Shape::Choice(Anchor::WORDS), |text, _| Anchor::parse(text), |it, _| it.word().into());
spelled!(Lease, Shape::DurationOr("none"), |text, _| parse_or("none", text).map(Lease), |it, _| spell_or(
    "none", it.0
));
spelled!(
    Patience,
    Shape::DurationOr("forever"),
    |text, _| parse_or("forever", text).map(Patience),
    |it, _| { spell_or("forever", it.0) }
);
spelled!(Offset, Shape::Offset, |text, _| parse_offset(text), |it, _| {
    format!("{}{}", if it.backwards { "-" } else { "" }, it.size.spell(spell_duration))
});
spelled!(
    Retry,
    Shape::DurationOr("notify"),
    |text, _| if narrow(text) == "notify" { Ok(Retry::Notify) } else { Span::parse(text).map(Retry::Every) },
    |it, _| match it {
        Retry::Notify => "notify".into(),
        Retry::Every(gap) => gap.spell(spell_duration),
    }
);

impl Value for bool {
    const SHAPE: Shape = Shape::Flag;

    fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
        if let Raw::Flag(flag) = raw { Ok(*flag) } else { Err(Cause::Expected(Self::SHAPE)) }
    }

    fn write(&self, _: Option<Micros>) -> Raw {
        Raw::Flag(*self)
    }
}

impl Value for u64 {
    const SHAPE: Shape = Shape::Count;

    fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
        raw.as_integer().and_then(|number| number.try_into().ok()).ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Raw {
        Raw::Number(self.to_string())
    }
}

impl Value for Share {
    const SHAPE: Shape = Shape::Share;

    fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
        let (Raw::Number(typed) | Raw::Text(typed)) = raw else { return Err(Cause::Expected(Self::SHAPE)) };
        let typed = narrow(typed);
        // A number of seconds, read as microseconds, is that number in millionths.
        let millionths = match typed.strip_suffix('%') {
            Some(percent) => parse_duration(&format!("{percent}s")).ok().map(|millionths| millionths / 100),
            None => parse_duration(&format!("{typed}s")).ok().filter(|_| matches!(raw, Raw::Number(_))),
        };
        let millionths = millionths.filter(|_| !typed.contains(|char: char| char.is_ascii_alphabetic()));
        millionths
            .filter(|share| (1..=Share::WHOLE).contains(share))
            .map(Share)
            .ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Raw {
        Raw::Number(super::time::decimal(self.0, Share::WHOLE))
    }
}

impl Value for Text {
    const SHAPE: Shape = Shape::Text;

    fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
        let entries = if let Raw::Table(entries) = raw { &entries[..] } else { &[] };
        let is_well_formed =
            entries.iter().all(|entry| matches!(&*entry.key, "en" | "zh") && entry.raw.as_str().is_some());
        let preferring = |key| {
            entries
                .iter()
                .find(|entry| entry.key == key)
                .or(entries.first())
                .map_or(raw, |entry| &entry.raw)
                .as_str()
        };
        let both = preferring("en").zip(preferring("zh")).filter(|_| is_well_formed);
        both.map(|(en, zh)| Text { en: en.into(), zh: zh.into() }).ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Raw {
        let [en, zh] = [&self.en, &self.zh].map(|text| Raw::Text(text.clone()));
        if en == zh { en } else { Raw::Table(vec![Node::new("en", en), Node::new("zh", zh)]) }
    }
}

/// The strings of a list that is not empty. One string counts as a list of one.
pub(super) fn list(raw: &Raw, shape: Shape) -> Result<Vec<&str>, Cause> {
    let items = match raw {
        Raw::List(items) if !items.is_empty() => items.iter().map(|item| item.raw.as_str()).collect(),
        single => single.as_str().map(|item| vec![item]),
    };
    items.ok_or(Cause::Expected(shape))
}

impl Value for Vec<String> {
    const SHAPE: Shape = Shape::Names;

    fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
        Ok(list(raw, Self::SHAPE)?.into_iter().map(|name| name.trim().into()).collect())
    }

    fn write(&self, _: Option<Micros>) -> Raw {
        if let [only] = self.as_slice() {
            Raw::Text(only.clone())
        } else {
            Raw::list(&mut self.iter().cloned())
        }
    }
}

impl Value for Vec<Step> {
    const SHAPE: Shape = Shape::Steps;

    fn read(raw: &Raw, _: Option<Micros>) -> Result<Self, Cause> {
        let steps = list(raw, Self::SHAPE)?;
        Limit::Steps.admit(steps.len())?;
        steps.into_iter().map(Step::parse).collect()
    }

    fn write(&self, _: Option<Micros>) -> Raw {
        Raw::list(&mut self.iter().map(|step| step.spell()))
    }
}
