//! The scripts of Redisson's read-write lock. The hash has a `mode`, and each read hold has a timer of its own.

use super::ledger::Kind;
use super::{Atom, Change, Entry, Error, Keyspace, Line, Reply, Request, Value, Wakes, Word};

/// Whose read timers a reader's renewal extends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Renews {
    /// So a live reader keeps a dead one's hold.
    EveryReader,
    OwnHolds,
}

const MODE: Atom = Atom::Word(Word::MODE);

impl Entry {
    /// Everyone in the hash of a read-write lock. Any other entry has none.
    pub fn sharers(&self) -> impl Iterator<Item = Word> {
        let fields = match &self.value {
            Value::Hash(fields) if fields.iter().any(|field| field.0 == MODE) => fields.as_slice(),
            _ => &[],
        };
        fields.iter().filter_map(|field| match field.0 {
            Atom::Word(owner) if field.0 != MODE => Some(owner),
            _ => None,
        })
    }
}

impl Request {
    /// The side of the lock that its owner is for, as the hash spells it.
    pub fn side(&self) -> Atom {
        Atom::Word(if self.owner.is_writer() { Word::WRITE } else { Word::READ })
    }

    pub(super) fn mode(&self, keyspace: &mut Keyspace) -> Result<Option<Atom>, Error> {
        keyspace.hget(self.key, MODE)
    }

    pub(super) fn acquire_side(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let mode = self.mode(keyspace)?;
        let writes_already = keyspace.hget(self.key, Atom::Word(self.owner.on_side(true)))?.is_some();
        let joins_readers = !self.owner.is_writer() && mode == Some(Atom::Word(Word::READ));
        if mode.is_some() && !joins_readers && !writes_already {
            return Ok(Reply::Int(keyspace.pttl(self.key)));
        }
        let left_ms = if mode.is_some() { keyspace.pttl(self.key).max(0) } else { 0 };
        if mode.is_none() {
            keyspace.hset(self.key, MODE, self.side())?;
            keyspace.edit_ledger(self.key, Vec::clear)?;
        }
        keyspace.hincr_by(self.key, Atom::Word(self.owner), 1)?;
        let ttl_ms = if self.owner.is_writer() {
            left_ms + self.ttl_ms
        } else {
            let kind = Kind::Read { until_ms: keyspace.now_ms + self.ttl_ms };
            keyspace.edit_ledger(self.key, |lines| lines.push(Line { owner: self.owner, kind }))?;
            left_ms.max(self.ttl_ms)
        };
        Request { ttl_ms, ..*self }.extend(keyspace)?;
        Ok(Reply::Nil)
    }

    pub(super) fn renew_side(&self, renews: Renews, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        if keyspace.hget(self.key, Atom::Word(self.owner))?.is_none() {
            return Ok(false.into());
        }
        let now_ms = keyspace.now_ms;
        keyspace.edit_ledger(self.key, |lines| {
            for line in lines.iter_mut().filter(|it| renews == Renews::EveryReader || it.owner == self.owner)
            {
                if let Kind::Read { until_ms } = &mut line.kind
                    && now_ms <= *until_ms
                {
                    *until_ms = now_ms + self.ttl_ms;
                }
            }
        })?;
        Ok(self.extend(keyspace)?.into())
    }

    pub(super) fn release_side(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let owner = Atom::Word(self.owner);
        let Some(mode) = self.mode(keyspace)? else {
            self.announce_release(keyspace);
            return Ok(Reply::Nil);
        };
        if keyspace.hget(self.key, owner)?.is_none() {
            return Ok(Reply::Nil);
        }
        let holds_left = keyspace.hincr_by(self.key, owner, -1)?;
        if holds_left == 0 {
            keyspace.hdel(self.key, owner)?;
        }
        if self.owner.is_writer() && holds_left > 0 {
            self.extend(keyspace)?;
            return Ok(false.into());
        }
        // The last reader whose timer still runs takes the key with it, whoever else is in the hash.
        if !self.owner.is_writer() {
            let longest_ms = self.end_read_timer(keyspace)?;
            if longest_ms > keyspace.now_ms {
                keyspace.expire_at(self.key, Some(longest_ms))?;
            }
            if longest_ms > keyspace.now_ms || mode == Atom::Word(Word::WRITE) {
                return Ok(false.into());
            }
        }
        keyspace.del(self.key)?;
        self.announce_release(keyspace);
        Ok(true.into())
    }

    /// Returns when the longest of the timers that are left ends.
    fn end_read_timer(&self, keyspace: &mut Keyspace) -> Result<i64, Error> {
        keyspace.edit_ledger(self.key, |lines| {
            if let Some(place) = lines.iter().rposition(|line| line.owner == self.owner) {
                lines.remove(place);
            }
            let end =
                |line: &Line| if let Kind::Read { until_ms } = line.kind { Some(until_ms) } else { None };
            lines.iter().filter_map(end).max().unwrap_or(i64::MIN)
        })
    }

    fn announce_release(&self, keyspace: &mut Keyspace) {
        let wakes = if self.owner.is_writer() { Wakes::All } else { Wakes::ONE };
        keyspace.changes.push(Change::Published(self.key, wakes));
    }
}
