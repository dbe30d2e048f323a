//! Turns findings and errors, which are values, into English and Chinese. Every sentence is written as a
//! pair, and every `match` is exhaustive, so a missing one fails to compile.

/// Formats one of two sentences. Both can name local variables.
macro_rules! say {
    ($lang:expr, $en:literal, $zh:literal) => {
        match $lang {
            $crate::text::Lang::En => format!($en),
            $crate::text::Lang::Zh => format!($zh),
        }
    };
}

macro_rules! phrase {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::text::Phrase(concat!($en, "\0", $zh))
    };
}

/// Declares fixed phrases as constants.
macro_rules! phrases {
    ($($name:ident = $en:literal, $zh:literal;)*) => {
        $(pub const $name: $crate::text::Phrase = phrase!($en, $zh);)*
    };
}

pub mod answers;
mod beats;
mod causes;
pub mod cli;
mod data;
pub mod editing;
mod effects;
mod errors;
mod fidelity;
mod fixes;
pub mod gclog;
mod near_misses;
pub mod page;
mod reasons;
pub mod safety;
pub mod settings;
pub mod stage;
pub mod teaching;
pub mod terms;
pub mod timeline;
mod units;
mod verdict;
pub mod verify;

pub use verdict::{Figure, Summary};

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::scenario::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lang {
    #[default]
    En,
    Zh,
}

/// English, a NUL, and Chinese; or a name that is the same in both. One string takes half the room of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phrase(&'static str);

impl Lang {
    /// From a tag such as `zh-CN` or `zh_CN.UTF-8`. Anything but Chinese is English.
    pub fn from_tag(tag: &str) -> Lang {
        if tag.to_ascii_lowercase().starts_with("zh") { Lang::Zh } else { Lang::En }
    }

    pub fn tag(self) -> &'static str {
        self.of(phrase!("en", "zh-CN"))
    }

    pub fn of(self, phrase: Phrase) -> &'static str {
        let (en, zh) = phrase.0.split_once('\0').unwrap_or((phrase.0, phrase.0));
        if self == Lang::En { en } else { zh }
    }

    pub fn text(self, text: &Text) -> &str {
        if self == Lang::En { &text.en } else { &text.zh }
    }

    /// "A, B and C". A long list ends with a count.
    pub fn list(self, items: &[String]) -> String {
        let comma = self.of(phrase!(", ", "、"));
        match items {
            [] => String::new(),
            [only] => only.clone(),
            [head @ .., last] if items.len() <= 4 => {
                let head = head.join(comma);
                say!(self, "{head} and {last}", "{head} 和 {last}")
            }
            _ => {
                let head = items[..3].join(comma);
                let all = items.len();
                let rest = all - 3;
                say!(self, "{head} and {rest} more", "{head} 等 {all} 个")
            }
        }
    }

    /// Puts sentences one after another.
    pub fn sentences(self, sentences: impl IntoIterator<Item = String>) -> String {
        sentences.into_iter().collect::<Vec<_>>().join(self.of(phrase!(" ", "")))
    }
}

/// Drops the marks that would reverse our own words after a name that has them.
pub fn without_overrides(text: &str) -> Cow<'_, str> {
    let is_override = |char| matches!(char, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(is_override) { text.replace(is_override, "").into() } else { text.into() }
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}
