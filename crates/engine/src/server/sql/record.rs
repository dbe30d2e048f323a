//! One row, its guard, and the lock that a transaction takes on it.

use std::collections::VecDeque;

use super::Query;
use crate::net::ConnectionId;
use crate::scenario::Guard;
use crate::trace::{JobEvent, Row, ThreadId};

#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub row: Row,
    highest_token: i64,
}

impl Contents {
    pub fn read(&mut self, token: i64, guard: Guard) -> Row {
        if guard == Guard::FencingReads {
            self.highest_token = self.highest_token.max(token);
        }
        self.row
    }

    pub fn accepts(&self, query: &Query, known: Option<Row>, guard: Guard) -> bool {
        match guard {
            Guard::None => true,
            Guard::Fencing | Guard::FencingReads => query.token >= self.highest_token,
            Guard::VersionCas => known.map(|known| known.version) == Some(self.row.version),
            Guard::UniqueKey => self.row.version == 0,
        }
    }

    /// A job that has read the row writes one less than it saw. One that has not subtracts one in place.
    pub fn write(&mut self, query: &Query, known: Option<Row>, guard: Guard) -> bool {
        let is_accepted = self.accepts(query, known, guard);
        if is_accepted {
            self.row = Row { version: self.row.version + 1, taken: known.unwrap_or(self.row).taken + 1 };
            self.highest_token = query.token;
        }
        is_accepted
    }
}

/// A transaction's lock on the row, with its own copy and the writes that it has made to that.
#[derive(Clone)]
pub(super) struct RowLock {
    pub connection: ConnectionId,
    pub thread: ThreadId,
    pub contents: Contents,
    pub writes: Vec<JobEvent>,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub committed: Contents,
    pub lock: Option<Box<RowLock>>,
    /// The statements that wait for the lock, in the order they came.
    pub waiting: VecDeque<(ConnectionId, Query)>,
}

impl Record {
    pub fn lock_of(&mut self, connection: ConnectionId) -> Option<&mut RowLock> {
        self.lock.as_deref_mut().filter(|lock| lock.connection == connection)
    }
}
