//! The requests that lock clients send: single commands, and scripts that run as one atomic step.
//! Each script of a plain lock has a Lua twin in `lua.rs`.

use super::{Atom, Change, Error, Key, Keyspace, QueueRules, Renews, Reply, Wakes, Word};

/// How a lock is stored, and whether its owner may take it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// A string that only an absent key admits.
    String,
    /// A string whose owner may take it again, which extends it.
    OwnedString,
    /// A hash from owner to hold count.
    Hash,
    /// That hash, which readers can share.
    ReadWrite(Renews),
    /// That hash, with a queue of waiters.
    Queue(QueueRules),
    /// A count of free permits.
    Permits,
}

impl Layout {
    /// The command that asks whose the lock is.
    pub fn ownership_query(self) -> Op {
        if self.is_hash() { Op::Hexists } else { Op::Get }
    }

    #[inline]
    pub fn is_hash(self) -> bool {
        matches!(self, Layout::Hash | Layout::ReadWrite(_) | Layout::Queue(_))
    }

    /// Whether it keeps more than its key.
    #[inline]
    pub fn has_ledger(self) -> bool {
        matches!(self, Layout::ReadWrite(_) | Layout::Queue(_) | Layout::Permits)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Op {
    /// `SET key owner NX PX ttl`
    #[default]
    SetNx,
    /// `SETNX key owner`, which cannot set a TTL.
    SetnxBare,
    /// `SET key owner XX PX ttl`, which does not check the owner.
    SetXx,
    Pexpire,
    Get,
    Hexists,
    Exists,
    Del,
    Incr,
    Subscribe,
    Unsubscribe,
    /// Answers nil when granted, else the PTTL. With a counter: `(-1, token)` or `(PTTL, -1)`.
    Acquire(Layout),
    Renew(Layout),
    /// Renews, and sets the key again if it is missing.
    Recreate(Layout),
    /// Answers nil for someone else's lock, 0 while a hold remains, and 1 when freed.
    Release(Layout),
    /// `HGET key mode`, on a read-write lock.
    Mode,
    /// A fair lock's waiter gives a sign of life, or gives up.
    StayInQueue(QueueRules),
    LeaveQueue,
}

impl Op {
    /// Whether it is a script that works on a ledger.
    #[inline]
    pub fn uses_ledger(self) -> bool {
        match self {
            Op::Acquire(layout) | Op::Renew(layout) | Op::Release(layout) => layout.has_ledger(),
            _ => matches!(self, Op::StayInQueue(_) | Op::LeaveQueue),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    pub op: Op,
    pub key: Key,
    pub owner: Word,
    /// The TTL to set, or [`Request::NO_TTL`].
    pub ttl_ms: i64,
    /// The fencing counter that `Acquire` and `Pexpire` increment when they succeed.
    pub counter: Option<Key>,
    /// Whether `Release` and `Del` publish an unlock message.
    pub announce: bool,
    /// For a fair lock: how long each waiter keeps its turn, and how far its client's clock is ahead.
    pub turn_ms: i32,
    pub clock_ahead_ms: i32,
}

impl Request {
    pub const NO_TTL: i64 = -1;

    /// The TTL for a lease in microseconds, which has whole milliseconds.
    #[inline]
    pub fn ttl_ms(lease: Option<i64>) -> i64 {
        lease.map_or(Self::NO_TTL, |lease| lease / 1000)
    }

    /// Milliseconds in a field that has room for 24 days.
    #[inline]
    pub fn short_ms(ms: i64) -> i32 {
        ms.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// The command as MONITOR names it.
    pub fn command(&self) -> &'static str {
        if self.is_script() { "EVAL" } else { self.main_command() }
    }

    /// The command that does the work, also inside a script.
    pub fn main_command(&self) -> &'static str {
        match self.op {
            Op::Acquire(Layout::Permits) => "DECRBY",
            Op::Release(Layout::Permits) => "INCRBY",
            Op::Acquire(layout) if layout.is_hash() => "HINCRBY",
            Op::Mode => "HGET",
            Op::StayInQueue(_) => "ZADD",
            Op::LeaveQueue => "LREM",
            Op::SetNx | Op::SetXx | Op::Acquire(_) => "SET",
            Op::SetnxBare => "SETNX",
            Op::Pexpire | Op::Renew(_) | Op::Recreate(_) => "PEXPIRE",
            Op::Get => "GET",
            Op::Hexists => "HEXISTS",
            Op::Exists => "EXISTS",
            Op::Del | Op::Release(_) => "DEL",
            Op::Incr => "INCR",
            Op::Subscribe => "SUBSCRIBE",
            Op::Unsubscribe => "UNSUBSCRIBE",
        }
    }

    pub fn is_script(&self) -> bool {
        match self.op {
            Op::Acquire(_) | Op::Renew(_) | Op::Recreate(_) | Op::Release(_) => true,
            Op::StayInQueue(_) | Op::LeaveQueue => true,
            Op::Pexpire => self.counter.is_some(),
            Op::Del => self.announce,
            _ => false,
        }
    }

    /// Whether it is a script that has the unlock channel as its second key.
    pub fn publishes(&self) -> bool {
        self.announce && matches!(self.op, Op::Release(_) | Op::Del)
    }

    pub fn is_pub_sub(&self) -> bool {
        matches!(self.op, Op::Subscribe | Op::Unsubscribe)
    }

    pub fn may_write(&self) -> bool {
        !matches!(self.op, Op::Get | Op::Hexists | Op::Exists | Op::Mode | Op::Subscribe | Op::Unsubscribe)
    }

    /// Runs the request. Subscriptions belong to a connection, so the caller keeps them in `Channels`.
    pub fn run(&self, keyspace: &mut Keyspace) -> Reply {
        self.try_run(keyspace).unwrap_or_else(Reply::Error)
    }

    #[cfg_attr(for_speed, inline(always))]
    pub(crate) fn try_run(&self, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let (key, owner) = (self.key, Atom::Word(self.owner));
        Ok(match self.op {
            Op::SetNx | Op::SetXx => {
                keyspace.writable()?;
                if self.ttl_ms == 0 {
                    return Err(Error::SetExpiry);
                }
                if keyspace.exists(key) != (self.op == Op::SetXx) {
                    return Ok(Reply::Nil);
                }
                self.take(Layout::String, keyspace)?;
                Reply::Ok
            }
            Op::SetnxBare => {
                keyspace.writable()?;
                let free = !keyspace.exists(key);
                if free {
                    keyspace.set(key, owner, None)?;
                }
                free.into()
            }
            Op::Pexpire => match (self.extend(keyspace)?, self.counter) {
                (true, Some(counter)) => Reply::Int(keyspace.incr_by(counter, 1)?),
                (extended, _) => extended.into(),
            },
            Op::Get => keyspace.get(key)?.into(),
            Op::Hexists => self.owns(Layout::Hash, keyspace)?.into(),
            Op::Exists => keyspace.exists(key).into(),
            Op::Del => self.free(keyspace)?.into(),
            Op::Incr => Reply::Int(keyspace.incr_by(key, 1)?),
            Op::Subscribe | Op::Unsubscribe => Reply::Ok,
            Op::Mode => self.mode(keyspace)?.into(),
            Op::StayInQueue(rules) => self.stay_in_queue(rules, keyspace)?,
            Op::LeaveQueue => self.leave_queue(keyspace)?,
            Op::Acquire(Layout::Queue(rules)) => self.acquire_in_turn(rules, keyspace)?,
            Op::Release(Layout::Queue(_)) => self.release_to_next(keyspace)?,
            Op::Acquire(Layout::ReadWrite(_)) => self.acquire_side(keyspace)?,
            Op::Renew(Layout::ReadWrite(renews)) => self.renew_side(renews, keyspace)?,
            Op::Release(Layout::ReadWrite(_)) => self.release_side(keyspace)?,
            Op::Acquire(Layout::Permits) => self.take_permit(keyspace)?,
            Op::Release(Layout::Permits) => self.return_permit(keyspace)?,
            Op::Acquire(layout) => self.acquire(layout, keyspace)?,
            Op::Recreate(layout) if !keyspace.exists(key) => {
                self.take(layout, keyspace)?;
                true.into()
            }
            Op::Renew(layout) | Op::Recreate(layout) => {
                (self.owns(layout, keyspace)? && self.extend(keyspace)?).into()
            }
            Op::Release(layout) if !self.owns(layout, keyspace)? => Reply::Nil,
            Op::Release(Layout::Hash) if keyspace.hincr_by(key, owner, -1)? > 0 => {
                self.extend(keyspace)?;
                false.into()
            }
            Op::Release(_) => self.free(keyspace)?.into(),
        })
    }

    /// An older Redisson's unlock.
    pub fn release_even_if_gone(&self, keyspace: &mut Keyspace) -> Reply {
        if keyspace.exists(self.key) {
            self.run(keyspace)
        } else if self.op.uses_ledger() {
            self.run(keyspace);
            true.into()
        } else {
            self.free(keyspace).map_or_else(Reply::Error, |_| true.into())
        }
    }

    fn acquire(&self, layout: Layout, keyspace: &mut Keyspace) -> Result<Reply, Error> {
        let granted =
            !keyspace.exists(self.key) || (layout != Layout::String && self.owns(layout, keyspace)?);
        if !granted {
            let pttl = keyspace.pttl(self.key);
            return Ok(if self.counter.is_some() { Reply::Pair(pttl, -1) } else { Reply::Int(pttl) });
        }
        let token = self.counter.map(|counter| keyspace.incr_by(counter, 1)).transpose()?;
        self.take(layout, keyspace)?;
        Ok(token.map_or(Reply::Nil, |token| Reply::Pair(-1, token)))
    }

    pub(super) fn take(&self, layout: Layout, keyspace: &mut Keyspace) -> Result<(), Error> {
        let owner = Atom::Word(self.owner);
        match layout {
            Layout::Hash => {
                keyspace.hincr_by(self.key, owner, 1)?;
                self.extend(keyspace).map(drop)
            }
            _ if self.ttl_ms == 0 => keyspace.writable().and(Err(Error::SetExpiry)),
            _ => keyspace.set(self.key, owner, self.deadline_ms(keyspace)),
        }
    }

    pub(super) fn owns(&self, layout: Layout, keyspace: &mut Keyspace) -> Result<bool, Error> {
        let owner = Atom::Word(self.owner);
        Ok(match layout {
            _ if layout.is_hash() => keyspace.hget(self.key, owner)?.is_some(),
            _ => keyspace.get(self.key)?.is_some_and(|value| value.reads_as(self.owner)),
        })
    }

    fn deadline_ms(&self, keyspace: &Keyspace) -> Option<i64> {
        (self.ttl_ms != Self::NO_TTL).then_some(keyspace.now_ms + self.ttl_ms)
    }

    pub(super) fn extend(&self, keyspace: &mut Keyspace) -> Result<bool, Error> {
        keyspace.expire_at(self.key, self.deadline_ms(keyspace))
    }

    fn free(&self, keyspace: &mut Keyspace) -> Result<bool, Error> {
        let freed = keyspace.del(self.key)?;
        if self.announce {
            keyspace.changes.push(Change::Published(self.key, Wakes::ONE));
        }
        Ok(freed)
    }
}
