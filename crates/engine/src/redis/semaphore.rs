//! The scripts of Redisson's semaphore. Its key counts the free permits, and has no owner and no TTL.

use super::ledger::Kind;
use super::{Atom, Change, Error, Keyspace, Line, Reply, Request, Wakes};

impl Request {
    pub(super) fn take_permit(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let is_free = match keyspace.get(self.key)? {
            Some(Atom::Word(_)) => return Err(Error::NotInteger),
            count => matches!(count, Some(Atom::Int(1..))),
        };
        if is_free {
            keyspace.incr_by(self.key, -1)?;
            keyspace
                .edit_ledger(self.key, |lines| lines.push(Line { owner: self.owner, kind: Kind::Permit }))?;
        }
        Ok(is_free.into())
    }

    /// Adds one, whether or not its sender had taken any.
    pub(super) fn return_permit(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let free = keyspace.incr_by(self.key, 1)?;
        keyspace.edit_ledger(self.key, |lines| {
            lines.iter().position(|line| line.owner == self.owner).map(|place| lines.remove(place))
        })?;
        let wakes = Wakes::UpTo(free.clamp(0, u32::MAX.into()) as u32);
        keyspace.changes.push(Change::Published(self.key, wakes));
        Ok(Reply::Nil)
    }
}
