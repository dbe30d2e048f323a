//! One description of each table's keys, shared by the reader, the patcher, the page's fields and the schema.

use toml_edit::{Item, Value};

use super::time::normalize;
use super::{Cause, Micros};

/// What a key accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Flag,
    Count,
    Share,
    Word,
    /// A string, or `{ en, zh }`.
    Text,
    Names,
    Steps,
    /// A list of strings, each like this example.
    List(&'static str),
    Choice(&'static [&'static str]),
    Duration,
    /// A duration, or this word.
    DurationOr(&'static str),
    Offset,
    Span,
    Moment,
    Clock,
    Version,
}

/// A type that a key can hold. `clock` is the scenario's wall-clock time at time zero.
pub trait FieldValue: Sized {
    const SHAPE: Shape;
    fn read(item: &Item, clock: Option<Micros>) -> Result<Self, Cause>;
    fn write(&self, clock: Option<Micros>) -> Value;
}

/// A key's slot in a table, whatever its type.
pub trait Field {
    fn shape(&self) -> Shape;
    fn is_set(&self) -> bool;
    fn unset(&mut self);
    fn load(&mut self, item: Option<&Item>, clock: Option<Micros>) -> Result<(), Cause>;
    fn store(&self, clock: Option<Micros>) -> Option<Value>;
}

impl<T: FieldValue> Field for Option<T> {
    fn shape(&self) -> Shape {
        T::SHAPE
    }

    fn is_set(&self) -> bool {
        self.is_some()
    }

    fn unset(&mut self) {
        *self = None;
    }

    fn load(&mut self, item: Option<&Item>, clock: Option<Micros>) -> Result<(), Cause> {
        *self = item.map(|item| T::read(item, clock)).transpose()?;
        Ok(())
    }

    fn store(&self, clock: Option<Micros>) -> Option<Value> {
        self.as_ref().map(|value| value.write(clock))
    }
}

impl dyn Field + '_ {
    /// The value as one line, the way someone would type it into a box.
    pub fn typed(&self, clock: Option<Micros>) -> Option<String> {
        self.store(clock).as_ref().map(as_typed)
    }

    /// The reverse of `typed`. Blank text unsets the key.
    pub fn type_in(&mut self, text: &str, clock: Option<Micros>) -> Result<(), Cause> {
        let text = text.trim();
        if text.is_empty() {
            return self.load(None, clock);
        }
        self.load(Some(&from_typed(text, self.shape()).into()), clock)
    }
}

fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Array(items) => items.iter().map(as_typed).collect::<Vec<_>>().join(", "),
        _ => value.to_string(),
    }
}

/// Text that does not fit the shape stays a string, for the field to refuse.
fn from_typed(text: &str, shape: Shape) -> Value {
    let fitting = match shape {
        Shape::Flag => normalize(text).parse::<bool>().ok().map(Value::from),
        Shape::Count => normalize(text).parse::<i64>().ok().map(Value::from),
        Shape::Share => normalize(text).parse::<f64>().ok().map(Value::from),
        Shape::Names | Shape::List(_) => Some(items_of(text).collect()),
        Shape::Steps => Some(steps_of(text).into_iter().collect()),
        _ => None,
    };
    fitting.unwrap_or_else(|| text.into())
}

fn items_of(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '，']).map(str::trim).filter(|item| !item.is_empty())
}

/// The comma in `work p50 1s, p99 8s` does not end the step.
fn steps_of(list: &str) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    for item in items_of(list) {
        match steps.last_mut().filter(|_| normalize(item).starts_with("p99")) {
            Some(step) => *step = format!("{step}, {item}"),
            None => steps.push(item.into()),
        }
    }
    steps
}

pub trait Table {
    fn keys(&self) -> &'static [&'static str];
    fn field(&self, key: &str) -> Option<&dyn Field>;
    fn field_mut(&mut self, key: &str) -> Option<&mut dyn Field>;
}

/// Declares a table whose keys are all optional. `as "key"` gives a key that differs from its field's name.
/// Members after `with` are not keys.
macro_rules! table {
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (
        $(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident $(as $key:literal)?: $type:ty),* $(,)? }
        $(with { $($member:ident: $member_type:ty,)* })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: Option<$type>,)*
            $($(pub $member: $member_type,)*)?
        }

        impl $crate::Table for $name {
            fn keys(&self) -> &'static [&'static str] {
                &[$(table!(@key $field $($key)?)),*]
            }

            fn field(&self, key: &str) -> Option<&dyn $crate::Field> {
                match key {
                    $(table!(@key $field $($key)?) => Some(&self.$field),)*
                    _ => None,
                }
            }

            fn field_mut(&mut self, key: &str) -> Option<&mut dyn $crate::Field> {
                match key {
                    $(table!(@key $field $($key)?) => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }
    };
}
pub(super) use table;

/// Declares an enum that the file spells as words, with optional other spellings after `|`.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Cause;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                let spellings = [$(($word, Self::$variant), $(($alias, Self::$variant),)*)*];
                let wanted = $crate::table::bare(typed);
                match spellings.into_iter().find(|(word, _)| $crate::table::bare(word) == wanted) {
                    Some((_, variant)) => Ok(variant),
                    None => Err(Self::Err::UnknownWord { word: typed.into(), options: Self::WORDS }),
                }
            }
        }

        impl $crate::table::FieldValue for $name {
            const SHAPE: $crate::Shape = $crate::Shape::Choice(Self::WORDS);

            fn read(item: &toml_edit::Item, _: Option<i64>) -> Result<Self, $crate::Cause> {
                item.as_str().ok_or($crate::Cause::Expected(Self::SHAPE))?.parse()
            }

            fn write(&self, _: Option<i64>) -> toml_edit::Value {
                self.word().into()
            }
        }
    };
}
pub(super) use keywords;

/// A word without what may differ between spellings of it: case, and the choice of `-`, `_` or space.
pub(super) fn bare(word: &str) -> String {
    normalize(word).replace(['-', '_', ' '], "")
}

/// The option that a misspelt word most likely means.
pub(super) fn nearest(typed: &str, options: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    const LEAST_SIMILARITY: f64 = 0.75;
    const LONGEST_COMPARED: usize = 64;
    let typed: String = typed.to_ascii_lowercase().chars().take(LONGEST_COMPARED).collect();
    options
        .into_iter()
        .map(|option| (strsim::jaro_winkler(&typed, option), option))
        .filter(|(similarity, _)| *similarity > LEAST_SIMILARITY)
        .max_by(|(one, _), (other, _)| one.total_cmp(other))
        .map(|(_, option)| option)
}
