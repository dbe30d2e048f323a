//! Text is interned once, so that running a command needs no strings.

use std::collections::HashMap;
use std::sync::Arc;

/// A key's name, as an index into [`Names`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u32);

impl Key {
    const LEDGER: u32 = 1 << 31;

    /// Where a lock keeps what goes beside its key: its queue, or who reads or has a permit.
    pub fn ledger(self) -> Key {
        Key(self.0 | Self::LEDGER)
    }

    /// Undoes [`Key::ledger`].
    pub fn lock(self) -> Key {
        Key(self.0 & !Self::LEDGER)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Interned text, followed by `#serial` unless that is zero. Serials make unique lock values for free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    pub stem: u32,
    pub serial: u32,
}

impl Word {
    /// The serials from here on all stand for one value, that of `owner = "constant"`. They still tell whose it is.
    pub const CONSTANT: u32 = 1 << 31;
    const CONSTANT_TEXT: &str = "locked";
    /// Marks the owner under which a thread takes a write lock.
    const WRITER: u32 = 1 << 30;
    const WRITER_SUFFIX: &str = ":write";

    /// The field of a read-write lock that says which side is held, and its two values.
    pub(super) const MODE: Word = Word { stem: u32::MAX, serial: 0 };
    pub(super) const READ: Word = Word { stem: u32::MAX - 1, serial: 0 };
    pub(super) const WRITE: Word = Word { stem: u32::MAX - 2, serial: 0 };
    const FIXED: [(Word, &str); 3] = [(Word::MODE, "mode"), (Word::READ, "read"), (Word::WRITE, "write")];

    pub fn is_writer(self) -> bool {
        self.serial & Self::WRITER != 0
    }

    /// The same thread's owner for one side of a read-write lock.
    pub fn on_side(self, writes: bool) -> Word {
        Word { serial: if writes { self.serial | Self::WRITER } else { self.serial & !Self::WRITER }, ..self }
    }

    /// Whether Redis would find the two equal.
    #[inline]
    pub fn reads_as(self, other: Word) -> bool {
        self == other || self.serial & other.serial >= Self::CONSTANT
    }
}

/// A string value or hash field. As in Redis, only the canonical spelling of a number is an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Int(i64),
    Word(Word),
}

impl Atom {
    #[inline]
    pub fn reads_as(self, other: Word) -> bool {
        matches!(self, Atom::Word(word) if word.reads_as(other))
    }
}

#[derive(Clone, Debug, Default)]
struct Interner {
    texts: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, u32>,
}

impl Interner {
    fn intern(&mut self, text: &str) -> u32 {
        if let Some(&id) = self.ids.get(text) {
            return id;
        }
        let id = self.texts.len() as u32;
        let text: Arc<str> = text.into();
        self.texts.push(text.clone());
        self.ids.insert(text, id);
        id
    }
}

/// The text behind every [`Key`] and [`Word`] of one run.
#[derive(Clone, Debug, Default)]
pub struct Names {
    keys: Interner,
    stems: Interner,
}

impl Names {
    pub fn key(&mut self, text: &str) -> Key {
        Key(self.keys.intern(text))
    }

    pub fn key_count(&self) -> usize {
        self.keys.texts.len()
    }

    pub fn key_text(&self, key: Key) -> &str {
        &self.keys.texts[key.index()]
    }

    pub fn stem(&mut self, text: &str) -> u32 {
        self.stems.intern(text)
    }

    pub fn atom(&mut self, text: &str) -> Atom {
        if let Some(number) = integer(text) {
            return Atom::Int(number);
        }
        if let Some((word, _)) = Word::FIXED.into_iter().find(|(_, fixed)| *fixed == text) {
            return Atom::Word(word);
        }
        let writer = text.strip_suffix(Word::WRITER_SUFFIX);
        let text = writer.unwrap_or(text);
        let numbered = text.rsplit_once('#').and_then(|(stem, digits)| {
            let serial = u32::try_from(integer(digits)?).ok().filter(|it| (1..Word::WRITER).contains(it))?;
            Some((stem, serial))
        });
        let (stem, serial) = numbered.unwrap_or((text, 0));
        Atom::Word(Word { stem: self.stem(stem), serial }.on_side(writer.is_some()))
    }

    pub fn atom_text(&self, atom: Atom) -> String {
        let word = match atom {
            Atom::Int(number) => return number.to_string(),
            Atom::Word(Word { serial: Word::CONSTANT.., .. }) => return Word::CONSTANT_TEXT.into(),
            Atom::Word(word) => word,
        };
        if let Some((_, text)) = Word::FIXED.into_iter().find(|(fixed, _)| *fixed == word) {
            return text.into();
        }
        let stem = &self.stems.texts[word.stem as usize];
        let side = if word.is_writer() { Word::WRITER_SUFFIX } else { "" };
        match word.on_side(false).serial {
            0 => format!("{stem}{side}"),
            serial => format!("{stem}#{serial}{side}"),
        }
    }
}

/// Redis refuses `+5`, `05` and `-0`.
pub(super) fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}
