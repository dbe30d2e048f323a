//! What a read-write lock, a fair lock or a semaphore keeps beside its key. It is replicated and saved like any key.

use super::{Entry, Error, Key, Keyspace, Value, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub owner: Word,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The key that times one read hold, on the node's clock.
    Read { until_ms: i64 },
    /// A place in the queue, on the clocks of its clients. A sign of life counts instead, where there is one.
    Turn { until_ms: i64, alive_until_ms: Option<i64> },
    /// Real Redis has no such thing. It only tells the trace whose permit is missing.
    Permit,
}

impl Line {
    /// When a waiter is taken for dead.
    pub fn waits_until_ms(&self) -> Option<i64> {
        let Kind::Turn { until_ms, alive_until_ms } = self.kind else { return None };
        Some(alive_until_ms.unwrap_or(until_ms))
    }

    pub fn is_permit(&self) -> bool {
        self.kind == Kind::Permit
    }
}

impl Keyspace {
    pub fn ledger(&self, lock: Key) -> &[Line] {
        match self.stored(lock.ledger()) {
            Some(Entry { value: Value::Ledger(lines), .. }) => lines,
            _ => &[],
        }
    }

    /// It counts as a write only if something changes.
    pub(super) fn edit_ledger<T>(
        &mut self,
        lock: Key,
        edit: impl FnOnce(&mut Vec<Line>) -> T,
    ) -> Result<T, Error> {
        let mut lines = self.ledger(lock).to_vec();
        let result = edit(&mut lines);
        if lines != self.ledger(lock) {
            self.writable()?;
            let entry =
                (!lines.is_empty()).then_some(Entry { value: Value::Ledger(lines), deadline_ms: None });
            self.write(lock.ledger(), entry);
        }
        Ok(result)
    }
}
