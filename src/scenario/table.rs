//! One description of each table's keys, shared by the reader, the patcher, the inspector and the schema.

use super::{Cause, Micros, Raw};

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
pub trait Value: Sized {
    const SHAPE: Shape;
    fn read(raw: &Raw, clock: Option<Micros>) -> Result<Self, Cause>;
    fn write(&self, clock: Option<Micros>) -> Raw;
}

/// A key's slot in a table, whatever its type.
pub trait Field {
    fn shape(&self) -> Shape;
    fn is_set(&self) -> bool;
    fn load(&mut self, raw: Option<&Raw>, clock: Option<Micros>) -> Result<(), Cause>;
    fn store(&self, clock: Option<Micros>) -> Option<Raw>;
}

impl<T: Value> Field for Option<T> {
    fn shape(&self) -> Shape {
        T::SHAPE
    }

    fn is_set(&self) -> bool {
        self.is_some()
    }

    fn load(&mut self, raw: Option<&Raw>, clock: Option<Micros>) -> Result<(), Cause> {
        *self = raw.map(|raw| T::read(raw, clock)).transpose()?;
        Ok(())
    }

    fn store(&self, clock: Option<Micros>) -> Option<Raw> {
        self.as_ref().map(|value| value.write(clock))
    }
}

impl dyn Field + '_ {
    /// The value as one line, the way someone would type it into a box.
    pub fn typed(&self, clock: Option<Micros>) -> Option<String> {
        let plain = |raw: &Raw| raw.as_str().map_or_else(|| raw.to_string(), String::from);
        self.store(clock).map(|raw| match &raw {
            Raw::List(items) => items.iter().map(|item| plain(&item.raw)).collect::<Vec<_>>().join(", "),
            _ => plain(&raw),
        })
    }

    /// The reverse of `typed`. Blank text unsets the key.
    pub fn type_in(&mut self, text: &str, clock: Option<Micros>) -> Result<(), Cause> {
        let text = text.trim();
        let raw = match self.shape() {
            _ if text.is_empty() => return self.load(None, clock),
            Shape::Flag => super::time::narrow(text).parse().map_or(Raw::Text(text.into()), Raw::Flag),
            Shape::Count | Shape::Share => Raw::Number(super::time::narrow(text)),
            Shape::Names | Shape::Steps | Shape::List(_) => Raw::list(
                &mut text.split([',', '，']).map(str::trim).filter(|item| !item.is_empty()).map(String::from),
            ),
            _ => Raw::Text(text.into()),
        };
        self.load(Some(&raw), clock)
    }
}

pub trait Table {
    fn keys(&self) -> &'static [&'static str];
    fn field(&self, key: &str) -> Option<&dyn Field>;
    fn field_mut(&mut self, key: &str) -> Option<&mut dyn Field>;
}

/// Declares a table whose keys are all optional. `as "key"` is for keys that Rust reserves.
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

        impl $crate::scenario::Table for $name {
            fn keys(&self) -> &'static [&'static str] {
                &[$(table!(@key $field $($key)?)),*]
            }

            fn field(&self, key: &str) -> Option<&dyn $crate::scenario::Field> {
                let fields: &[&dyn $crate::scenario::Field] = &[$(&self.$field),*];
                Some(fields[self.keys().iter().position(|known| *known == key)?])
            }

            fn field_mut(&mut self, key: &str) -> Option<&mut dyn $crate::scenario::Field> {
                let index = self.keys().iter().position(|known| *known == key)?;
                [$(&mut self.$field as &mut dyn $crate::scenario::Field),*].into_iter().nth(index)
            }
        }
    };
}
pub(super) use table;

/// Declares an enum that the file spells as words, with optional other spellings after `|`.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::scenario::Cause;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                let spellings: &[&[&str]] = &[$(&[$word $(, $alias)*]),*];
                $crate::scenario::table::choose(typed, spellings, Self::WORDS).map(|index| Self::ALL[index])
            }
        }

        impl $crate::scenario::table::Value for $name {
            const SHAPE: $crate::scenario::Shape = $crate::scenario::Shape::Choice(Self::WORDS);

            fn read(raw: &$crate::scenario::Raw, _: Option<i64>) -> Result<Self, $crate::scenario::Cause> {
                raw.as_str().ok_or($crate::scenario::Cause::Expected(Self::SHAPE))?.parse()
            }

            fn write(&self, _: Option<i64>) -> $crate::scenario::Raw {
                $crate::scenario::Raw::Text(self.word().into())
            }
        }
    };
}
pub(super) use keywords;

/// Finds a word, ignoring case and the choice of `-`, `_` or space.
pub(super) fn choose(
    typed: &str,
    spellings: &[&[&str]],
    options: &'static [&'static str],
) -> Result<usize, Cause> {
    let bare = |word: &str| super::time::narrow(word).replace(['-', '_', ' '], "");
    let wanted = bare(typed);
    let found = spellings.iter().position(|words| words.iter().any(|word| bare(word) == wanted));
    found.ok_or_else(|| Cause::UnknownWord { word: typed.into(), options })
}

/// The option that a misspelt word most likely means.
pub(super) fn nearest(typed: &str, options: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let typed: String = typed.to_ascii_lowercase().chars().take(64).collect();
    let scored = options.map(|option| (strsim::jaro_winkler(&typed, option), option));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}
