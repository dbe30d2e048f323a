//! Strings, hashes and expiry.

use smallvec::SmallVec;

use super::{Atom, Error, Key, Line, Wakes, Word};

type Fields = SmallVec<(Atom, Atom), 1>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    String(Atom),
    Hash(Fields),
    /// Only under [`Key::ledger`], which no command can name.
    Ledger(Vec<Line>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub value: Value,
    /// The last millisecond, on this node's clock, in which the key is alive.
    pub deadline_ms: Option<i64>,
}

impl Entry {
    /// Whose lock this is: the string, or the first holder in the hash.
    pub fn owner(&self) -> Atom {
        match &self.value {
            Value::String(atom) => *atom,
            Value::Hash(fields) if fields[0].0 == Atom::Word(Word::MODE) => {
                fields.get(1).unwrap_or(&fields[0]).0
            }
            Value::Hash(fields) => fields[0].0,
            Value::Ledger(lines) => Atom::Word(lines[0].owner),
        }
    }

    fn alive_at(&self, now_ms: i64) -> bool {
        self.deadline_ms.is_none_or(|deadline_ms| now_ms <= deadline_ms)
    }
}

/// Something that a command did, for whoever replicates or watches the keyspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Written(Key),
    Expired(Key),
    /// An unlock message went to this key's channel.
    Published(Key, Wakes),
}

#[derive(Clone, Debug, Default)]
pub struct Keyspace {
    entries: Vec<Option<Entry>>,
    /// This node's clock. It stands still during a command or script.
    pub now_ms: i64,
    /// The error that every write gets. With `ReadOnly`, expired keys are hidden and not deleted.
    pub refuses_writes: Option<Error>,
    /// What happened since the caller last drained this.
    pub changes: Vec<Change>,
}

impl Keyspace {
    /// The stored entry, even past its deadline.
    pub fn stored(&self, key: Key) -> Option<&Entry> {
        self.entries.get(slot_of(key))?.as_ref()
    }

    pub fn stored_keys(&self) -> impl Iterator<Item = Key> + '_ {
        (0..self.entries.len() as u32)
            .map(|slot| Key(slot.rotate_right(1)))
            .filter(|&key| self.stored(key).is_some())
    }

    /// The entry as a reader sees it, without deleting anything.
    pub fn peek(&self, key: Key) -> Option<&Entry> {
        self.stored(key).filter(|entry| entry.alive_at(self.now_ms))
    }

    /// Replaces an entry with no checks and no [`Change`], as replication and restarts do.
    pub fn restore(&mut self, key: Key, entry: Option<Entry>) {
        if self.entries.len() <= slot_of(key) {
            self.entries.resize(slot_of(key) + 1, None);
        }
        self.entries[slot_of(key)] = entry;
    }

    /// Looks a key up, expiring it first if it is due.
    pub fn lookup(&mut self, key: Key) -> Option<&mut Entry> {
        let slot = self.entries.get_mut(slot_of(key))?;
        if slot.as_ref()?.alive_at(self.now_ms) {
            return slot.as_mut();
        }
        if self.refuses_writes != Some(Error::ReadOnly) {
            *slot = None;
            self.changes.push(Change::Expired(key));
        }
        None
    }

    pub fn writable(&self) -> Result<(), Error> {
        self.refuses_writes.map_or(Ok(()), Err)
    }

    pub(super) fn write(&mut self, key: Key, entry: Option<Entry>) {
        self.restore(key, entry);
        self.changes.push(Change::Written(key));
    }

    pub fn exists(&mut self, key: Key) -> bool {
        self.lookup(key).is_some()
    }

    pub fn get(&mut self, key: Key) -> Result<Option<Atom>, Error> {
        match self.lookup(key).map(|entry| &entry.value) {
            None => Ok(None),
            Some(Value::String(atom)) => Ok(Some(*atom)),
            Some(_) => Err(Error::WrongType),
        }
    }

    pub fn set(&mut self, key: Key, value: Atom, deadline_ms: Option<i64>) -> Result<(), Error> {
        self.writable()?;
        self.lookup(key);
        self.write(key, Some(Entry { value: Value::String(value), deadline_ms }));
        Ok(())
    }

    pub fn del(&mut self, key: Key) -> Result<bool, Error> {
        self.writable()?;
        let existed = self.exists(key);
        if existed {
            self.write(key, None);
        }
        Ok(existed)
    }

    /// A deadline that is not in the future deletes the key.
    pub fn expire_at(&mut self, key: Key, deadline_ms: Option<i64>) -> Result<bool, Error> {
        self.writable()?;
        if deadline_ms.is_some_and(|deadline_ms| deadline_ms <= self.now_ms) {
            return self.del(key);
        }
        let Some(entry) = self.lookup(key) else { return Ok(false) };
        entry.deadline_ms = deadline_ms;
        self.changes.push(Change::Written(key));
        Ok(true)
    }

    pub fn pttl(&mut self, key: Key) -> i64 {
        let now_ms = self.now_ms;
        self.lookup(key).map_or(-2, |entry| entry.deadline_ms.map_or(-1, |at| at.saturating_sub(now_ms)))
    }

    pub fn incr_by(&mut self, key: Key, by: i64) -> Result<i64, Error> {
        self.writable()?;
        let sum = add(self.get(key)?, by, Error::NotInteger)?;
        let deadline_ms = self.stored(key).and_then(|entry| entry.deadline_ms);
        self.set(key, Atom::Int(sum), deadline_ms)?;
        Ok(sum)
    }

    fn fields(&mut self, key: Key) -> Result<Option<&mut Fields>, Error> {
        match self.lookup(key).map(|entry| &mut entry.value) {
            None => Ok(None),
            Some(Value::Hash(fields)) => Ok(Some(fields)),
            Some(_) => Err(Error::WrongType),
        }
    }

    pub fn hgetall(&mut self, key: Key) -> Result<&[(Atom, Atom)], Error> {
        Ok(self.fields(key)?.map_or(&[], |fields| fields.as_slice()))
    }

    pub fn hget(&mut self, key: Key, field: Atom) -> Result<Option<Atom>, Error> {
        Ok(self.hgetall(key)?.iter().find(|pair| pair.0 == field).map(|pair| pair.1))
    }

    /// Returns whether the field is new.
    pub fn hset(&mut self, key: Key, field: Atom, value: Atom) -> Result<bool, Error> {
        self.writable()?;
        let Some(fields) = self.fields(key)? else {
            let value = Value::Hash(Fields::from([(field, value)]));
            self.write(key, Some(Entry { value, deadline_ms: None }));
            return Ok(true);
        };
        let found = fields.iter().position(|pair| pair.0 == field);
        match found {
            Some(index) => fields[index].1 = value,
            None => fields.push((field, value)),
        }
        self.changes.push(Change::Written(key));
        Ok(found.is_none())
    }

    pub fn hincr_by(&mut self, key: Key, field: Atom, by: i64) -> Result<i64, Error> {
        self.writable()?;
        let sum = add(self.hget(key, field)?, by, Error::HashNotInteger)?;
        self.hset(key, field, Atom::Int(sum))?;
        Ok(sum)
    }

    pub fn hdel(&mut self, key: Key, field: Atom) -> Result<bool, Error> {
        self.writable()?;
        let Some(fields) = self.fields(key)? else { return Ok(false) };
        let Some(index) = fields.iter().position(|pair| pair.0 == field) else { return Ok(false) };
        if fields.len() == 1 {
            return self.del(key);
        }
        fields.remove(index);
        self.changes.push(Change::Written(key));
        Ok(true)
    }
}

/// A key's ledger comes right after it.
#[inline]
fn slot_of(key: Key) -> usize {
    key.0.rotate_left(1) as usize
}

fn add(current: Option<Atom>, by: i64, not_integer: Error) -> Result<i64, Error> {
    match current.unwrap_or(Atom::Int(0)) {
        Atom::Int(number) => number.checked_add(by).ok_or(Error::Overflow),
        Atom::Word(_) => Err(not_integer),
    }
}
