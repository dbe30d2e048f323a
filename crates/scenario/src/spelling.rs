//! How each type that a key can hold is read from TOML, and written back.

use toml_edit::{Item, Value};

use super::table::FieldValue;
use super::time::{normalize, parse_clock, parse_duration, spell_clock, spell_duration};
use super::{
    Anchor, Bucket, Cause, Claim, Clock, Condition, Duration, Edit, Lease, Limit, Micros, Moment, Offset,
    Patience, Retry, Shape, Share, Span, Step, Text, Version,
};

/// A number in decimal digits.
fn digits(item: &Item) -> Option<String> {
    match item.as_value()? {
        Value::Integer(number) => Some(number.value().to_string()),
        Value::Float(number) => Some(number.value().to_string()),
        _ => None,
    }
}

/// The text of a string. TOML's own time of day counts as one, and so does a number that lacks its unit.
fn string(item: &Item, shape: Shape) -> Result<String, Cause> {
    let takes_clock = matches!(shape, Shape::Clock | Shape::Moment);
    let takes_unit =
        matches!(shape, Shape::Duration | Shape::DurationOr(_) | Shape::Offset | Shape::Span | Shape::Moment);
    let text = match item.as_value() {
        Some(Value::String(text)) => Some(text.value().clone()),
        Some(Value::Datetime(time)) if takes_clock => Some(time.value().to_string()),
        _ if takes_unit => digits(item),
        _ => None,
    };
    text.ok_or(Cause::Expected(shape))
}

/// The strings of a list that is not empty. One string counts as a list of one.
fn strings(item: &Item, shape: Shape) -> Result<Vec<&str>, Cause> {
    let strings = match item.as_array() {
        Some(list) if !list.is_empty() => list.iter().map(Value::as_str).collect(),
        _ => item.as_str().map(|only| vec![only]),
    };
    strings.ok_or(Cause::Expected(shape))
}

/// Implements [`FieldValue`] for a type that the file spells as a string.
macro_rules! string_value {
    ($type:ty { shape: $shape:expr, parse: $parse:expr, spell: $spell:expr $(,)? }) => {
        impl FieldValue for $type {
            const SHAPE: Shape = $shape;

            fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
                let parse: fn(&str) -> Result<Self, Cause> = $parse;
                parse(&string(item, Self::SHAPE)?)
            }

            fn write(&self, _: Option<Micros>) -> Value {
                let spell: fn(&Self) -> String = $spell;
                spell(self).into()
            }
        }
    };
}

/// Implements [`FieldValue`] for a list of a type that the file spells as a string.
macro_rules! list_value {
    ($type:ty { shape: $shape:expr, parse: $parse:expr $(,)? }) => {
        impl FieldValue for Vec<$type> {
            const SHAPE: Shape = $shape;

            fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
                let items = strings(item, Self::SHAPE)?;
                Limit::Steps.admit(items.len())?;
                items.into_iter().map($parse).collect()
            }

            fn write(&self, _: Option<Micros>) -> Value {
                self.iter().map(|item| item.spell()).collect()
            }
        }
    };
}

string_value!(String { shape: Shape::Word, parse: |text| Ok(text.trim().into()), spell: String::clone });

string_value!(Duration {
    shape: Shape::Duration,
    parse: |text| parse_duration(text).map(Duration),
    spell: |duration| spell_duration(duration.0),
});

string_value!(Span { shape: Shape::Span, parse: Span::parse, spell: |span| span.spell(spell_duration) });

string_value!(Clock {
    shape: Shape::Clock,
    parse: |text| parse_clock(text).map(Clock),
    spell: |clock| spell_clock(clock.0),
});

string_value!(Version { shape: Shape::Version, parse: parse_version, spell: Version::to_string });

string_value!(Anchor {
    shape: Shape::Choice(Anchor::WORDS),
    parse: Anchor::parse,
    spell: |anchor| anchor.word().into(),
});

string_value!(Lease {
    shape: Shape::DurationOr("none"),
    parse: |text| parse_duration_or("none", text).map(Lease),
    spell: |lease| spell_duration_or("none", lease.0),
});

string_value!(Patience {
    shape: Shape::DurationOr("forever"),
    parse: |text| parse_duration_or("forever", text).map(Patience),
    spell: |patience| spell_duration_or("forever", patience.0),
});

string_value!(Offset { shape: Shape::Offset, parse: parse_offset, spell: spell_offset });

string_value!(Retry { shape: Shape::DurationOr("notify"), parse: parse_retry, spell: spell_retry });

list_value!(Edit { shape: Edit::SHAPE, parse: |text| Ok(Edit::new(text)) });

list_value!(Condition { shape: Condition::SHAPE, parse: Condition::parse });

list_value!(Claim { shape: Claim::SHAPE, parse: Claim::parse });

list_value!(Bucket { shape: Bucket::SHAPE, parse: Bucket::parse });

fn parse_duration_or(word: &str, text: &str) -> Result<Option<Micros>, Cause> {
    if normalize(text) == word { Ok(None) } else { parse_duration(text).map(Some) }
}

fn spell_duration_or(word: &str, length: Option<Micros>) -> String {
    length.map_or_else(|| word.into(), spell_duration)
}

fn parse_offset(typed: &str) -> Result<Offset, Cause> {
    let text = normalize(typed);
    let size = Span::parse(text.strip_prefix(['+', '-']).unwrap_or(&text))?;
    Ok(Offset { size, backwards: text.starts_with('-') })
}

fn spell_offset(offset: &Offset) -> String {
    let sign = if offset.backwards { "-" } else { "" };
    format!("{sign}{}", offset.size.spell(spell_duration))
}

fn parse_retry(text: &str) -> Result<Retry, Cause> {
    if normalize(text) == "notify" { Ok(Retry::Notify) } else { Span::parse(text).map(Retry::Every) }
}

fn spell_retry(retry: &Retry) -> String {
    match retry {
        Retry::Notify => "notify".into(),
        Retry::Every(gap) => gap.spell(spell_duration),
    }
}

fn parse_version(typed: &str) -> Result<Version, Cause> {
    let numbers: Result<Vec<u16>, _> =
        normalize(typed).trim_start_matches('v').split('.').map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[major, minor]) => Ok(Version(major, minor, 0)),
        Ok(&[major, minor, patch]) => Ok(Version(major, minor, patch)),
        _ => Err(Cause::Expected(Shape::Version)),
    }
}

impl FieldValue for Vec<Step> {
    const SHAPE: Shape = Shape::Steps;

    fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
        let steps = strings(item, Self::SHAPE)?;
        Limit::Steps.admit(steps.len())?;
        let parse = |(index, typed): (usize, &str)| match Step::parse(typed) {
            // This cause quotes the step itself.
            Err(cause @ Cause::UnknownWord { .. }) => Err(cause),
            step => step.map_err(|cause| cause.in_step(index, typed)),
        };
        steps.into_iter().enumerate().map(parse).collect()
    }

    fn write(&self, _: Option<Micros>) -> Value {
        self.iter().map(Step::spell).collect()
    }
}

impl FieldValue for Moment {
    const SHAPE: Shape = Shape::Moment;

    fn read(item: &Item, clock: Option<Micros>) -> Result<Self, Cause> {
        Moment::parse(&string(item, Self::SHAPE)?, clock)
    }

    fn write(&self, clock: Option<Micros>) -> Value {
        self.spell(clock).into()
    }
}

impl FieldValue for bool {
    const SHAPE: Shape = Shape::Flag;

    fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
        item.as_bool().ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Value {
        Value::from(*self)
    }
}

impl FieldValue for u64 {
    const SHAPE: Shape = Shape::Count;

    fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
        item.as_integer().and_then(|number| number.try_into().ok()).ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Value {
        i64::try_from(*self).unwrap_or(i64::MAX).into()
    }
}

/// A decimal number in millionths, with no rounding error: that many seconds, in microseconds.
fn millionths(number: &str) -> Option<i64> {
    let has_unit = number.contains(|char: char| char.is_ascii_alphabetic());
    parse_duration(&format!("{number}s")).ok().filter(|_| !has_unit)
}

impl FieldValue for Share {
    const SHAPE: Shape = Shape::Share;

    fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
        let share = match item.as_str() {
            Some(text) => normalize(text).strip_suffix('%').and_then(millionths).map(|percent| percent / 100),
            None => digits(item).as_deref().and_then(millionths),
        };
        share
            .filter(|share| (1..=Share::WHOLE).contains(share))
            .map(Share)
            .ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Value {
        Value::from(self.0 as f64 / Share::WHOLE as f64)
    }
}

/// `{ en, zh }`. Either one serves for the other.
fn translations(item: &Item) -> Option<Text> {
    let table = item.as_table_like()?;
    if !table.iter().all(|(key, text)| matches!(key, "en" | "zh") && text.is_str()) {
        return None;
    }
    let en = table.get("en").and_then(Item::as_str);
    let zh = table.get("zh").and_then(Item::as_str);
    Some(Text { en: en.or(zh)?.into(), zh: zh.or(en)?.into() })
}

impl FieldValue for Text {
    const SHAPE: Shape = Shape::Text;

    fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
        item.as_str().map(Text::from).or_else(|| translations(item)).ok_or(Cause::Expected(Self::SHAPE))
    }

    fn write(&self, _: Option<Micros>) -> Value {
        if self.en == self.zh {
            Value::from(&self.en)
        } else {
            Value::from_iter([("en", &self.en), ("zh", &self.zh)])
        }
    }
}

impl FieldValue for Vec<String> {
    const SHAPE: Shape = Shape::Names;

    fn read(item: &Item, _: Option<Micros>) -> Result<Self, Cause> {
        Ok(strings(item, Self::SHAPE)?.into_iter().map(|name| name.trim().into()).collect())
    }

    fn write(&self, _: Option<Micros>) -> Value {
        match self.as_slice() {
            [only] => only.into(),
            names => names.iter().collect(),
        }
    }
}
