//! The commands that an operator can type, and how they run.

use super::{Atom, Error, Key, Keyspace, Names, Reply, Value};

/// A parsed command. `Command::parse` makes one from a line of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Ping(Option<Atom>),
    Get(Key),
    GetDel(Key),
    Set { key: Key, value: Atom, if_exists: Option<bool>, ttl: Ttl, get: bool },
    Setnx(Key, Atom),
    Del(Vec<Key>),
    Exists(Vec<Key>),
    Expire { key: Key, expiry: Expiry, only: Conditions },
    Persist(Key),
    Ttl { key: Key, unit_ms: i64 },
    Pexpiretime(Key),
    IncrBy(Key, i64),
    Hset(Key, Vec<(Atom, Atom)>),
    Hget(Key, Atom),
    Hexists(Key, Atom),
    Hdel(Key, Vec<Atom>),
    HincrBy(Key, Atom, i64),
    Hgetall(Key),
    Hlen(Key),
    Type(Key),
    Keys { pattern: String, scan: bool },
    DbSize,
    Flush,
}

/// An expiry argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expiry {
    pub amount: i64,
    pub unit_ms: i64,
    pub absolute: bool,
    /// The command's name, for the error message.
    pub command: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ttl {
    Clear,
    Keep,
    Set(Expiry),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    pub nx: bool,
    pub xx: bool,
    pub gt: bool,
    pub lt: bool,
}

/// A reply with its text filled in, one variant for each RESP2 type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Status(String),
    Error(String),
    Int(i64),
    Bulk(String),
    Nil,
    Array(Vec<Answer>),
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Answer::Error(error.to_string())
    }
}

impl Answer {
    pub fn new(reply: Reply, names: &Names) -> Self {
        match reply {
            Reply::Ok => Answer::Status("OK".into()),
            Reply::Nil => Answer::Nil,
            Reply::Int(number) => Answer::Int(number),
            Reply::Bulk(atom) => Answer::Bulk(names.atom_text(atom)),
            Reply::Pair(first, second) => Answer::Array(vec![Answer::Int(first), Answer::Int(second)]),
            Reply::Error(error) => error.into(),
        }
    }
}

/// Prints as redis-cli does.
impl std::fmt::Display for Answer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Answer::Status(status) => write!(out, "{status}"),
            Answer::Error(message) => write!(out, "(error) {message}"),
            Answer::Int(number) => write!(out, "(integer) {number}"),
            Answer::Bulk(text) => write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Answer::Nil => write!(out, "(nil)"),
            Answer::Array(items) if items.is_empty() => write!(out, "(empty array)"),
            Answer::Array(items) => items.iter().zip(1..).try_for_each(|(item, number)| {
                let separator = if number == 1 { "" } else { "\n" };
                write!(out, "{separator}{number}) {}", item.to_string().replace('\n', "\n   "))
            }),
        }
    }
}

impl Expiry {
    fn invalid(self) -> Answer {
        Answer::Error(format!("ERR invalid expire time in '{}' command", self.command))
    }

    fn deadline_ms(self, now_ms: i64) -> Result<i64, Answer> {
        let base_ms = if self.absolute { 0 } else { now_ms };
        self.amount
            .checked_mul(self.unit_ms)
            .and_then(|ms| ms.checked_add(base_ms))
            .ok_or_else(|| self.invalid())
    }
}

impl Conditions {
    /// No TTL counts as an infinite one.
    fn allow(self, current_ms: Option<i64>, new_ms: i64) -> bool {
        match current_ms {
            None => !self.xx && !self.gt,
            Some(current_ms) => {
                !self.nx && (!self.gt || new_ms > current_ms) && (!self.lt || new_ms < current_ms)
            }
        }
    }
}

impl Command {
    pub fn is_write(&self) -> bool {
        matches!(
            self,
            Command::GetDel(_)
                | Command::Set { .. }
                | Command::Setnx(..)
                | Command::Del(_)
                | Command::Expire { .. }
                | Command::Persist(_)
                | Command::IncrBy(..)
                | Command::Hset(..)
                | Command::Hdel(..)
                | Command::HincrBy(..)
                | Command::Flush
        )
    }

    pub fn run(&self, keyspace: &mut Keyspace, names: &Names) -> Answer {
        self.try_run(keyspace, names).unwrap_or_else(|error| error)
    }

    fn try_run(&self, keyspace: &mut Keyspace, names: &Names) -> Result<Answer, Answer> {
        if self.is_write() {
            keyspace.writable()?;
        }
        let reply = match *self {
            Command::Ping(None) => return Ok(Answer::Status("PONG".into())),
            Command::Ping(message) => message.into(),
            Command::Get(key) => keyspace.get(key)?.into(),
            Command::GetDel(key) => {
                let old = keyspace.get(key)?;
                keyspace.del(key)?;
                old.into()
            }
            Command::Set { key, value, if_exists, ttl, get } => {
                set(keyspace, key, value, if_exists, ttl, get)?
            }
            Command::Setnx(key, value) => {
                (set(keyspace, key, value, Some(false), Ttl::Clear, false)? == Reply::Ok).into()
            }
            Command::Del(ref keys) => count(keys, |key| keyspace.del(key))?,
            Command::Exists(ref keys) => count(keys, |key| Ok(keyspace.exists(key)))?,
            Command::Expire { key, expiry, only } => {
                let new_ms = expiry.deadline_ms(keyspace.now_ms)?;
                let allowed = keyspace.lookup(key).is_some_and(|entry| only.allow(entry.deadline_ms, new_ms));
                (allowed && keyspace.expire_at(key, Some(new_ms))?).into()
            }
            Command::Persist(key) => (keyspace.pttl(key) >= 0 && keyspace.expire_at(key, None)?).into(),
            Command::Ttl { key, unit_ms } => Reply::Int(match keyspace.pttl(key) {
                left_ms if left_ms < 0 => left_ms,
                left_ms => left_ms.saturating_add(unit_ms / 2) / unit_ms,
            }),
            Command::Pexpiretime(key) => {
                Reply::Int(keyspace.lookup(key).map_or(-2, |entry| entry.deadline_ms.unwrap_or(-1)))
            }
            Command::IncrBy(key, by) => Reply::Int(keyspace.incr_by(key, by)?),
            Command::Hset(key, ref pairs) => count(pairs, |(field, value)| keyspace.hset(key, field, value))?,
            Command::Hget(key, field) => keyspace.hget(key, field)?.into(),
            Command::Hexists(key, field) => keyspace.hget(key, field)?.is_some().into(),
            Command::Hdel(key, ref fields) => count(fields, |field| keyspace.hdel(key, field))?,
            Command::HincrBy(key, field, by) => Reply::Int(keyspace.hincr_by(key, field, by)?),
            Command::Hlen(key) => Reply::Int(keyspace.hgetall(key)?.len() as i64),
            Command::Hgetall(key) => {
                let atoms = keyspace.hgetall(key)?.iter().flat_map(|&(field, value)| [field, value]);
                return Ok(Answer::Array(atoms.map(|atom| Answer::Bulk(names.atom_text(atom))).collect()));
            }
            Command::Type(key) => {
                let name = keyspace.lookup(key).map_or("none", |entry| match entry.value {
                    Value::String(_) => "string",
                    Value::Hash(_) | Value::Ledger(_) => "hash",
                });
                return Ok(Answer::Status(name.into()));
            }
            Command::Keys { ref pattern, scan } => {
                let live = named_keys(keyspace).filter(|&key| keyspace.peek(key).is_some());
                let matching = live.map(|key| names.key_text(key)).filter(|name| glob(pattern, name));
                let keys = Answer::Array(matching.map(|name| Answer::Bulk(name.into())).collect());
                return Ok(if scan { Answer::Array(vec![Answer::Bulk("0".into()), keys]) } else { keys });
            }
            Command::DbSize => Reply::Int(named_keys(keyspace).count() as i64),
            Command::Flush => {
                count(&keyspace.stored_keys().collect::<Vec<_>>(), |key| keyspace.del(key))?;
                Reply::Ok
            }
        };
        Ok(Answer::new(reply, names))
    }
}

fn named_keys(keyspace: &Keyspace) -> impl Iterator<Item = Key> {
    keyspace.stored_keys().filter(|&key| key == key.lock())
}

fn set(
    keyspace: &mut Keyspace,
    key: Key,
    value: Atom,
    if_exists: Option<bool>,
    ttl: Ttl,
    get: bool,
) -> Result<Reply, Answer> {
    let deadline_ms = match ttl {
        Ttl::Clear => None,
        Ttl::Keep => keyspace.lookup(key).and_then(|entry| entry.deadline_ms),
        Ttl::Set(expiry) if expiry.amount <= 0 => return Err(expiry.invalid()),
        Ttl::Set(expiry) => Some(expiry.deadline_ms(keyspace.now_ms)?),
    };
    let old = if get { Some(keyspace.get(key)?.into()) } else { None };
    if if_exists.is_some_and(|wanted| wanted != keyspace.exists(key)) {
        return Ok(old.unwrap_or(Reply::Nil));
    }
    keyspace.set(key, value, deadline_ms)?;
    Ok(old.unwrap_or(Reply::Ok))
}

fn count<T: Copy>(items: &[T], mut apply: impl FnMut(T) -> Result<bool, Error>) -> Result<Reply, Error> {
    items.iter().try_fold(0, |total, &item| Ok(total + i64::from(apply(item)?))).map(Reply::Int)
}

/// Matches `*` and `?`. It goes back only to the last star, so no pattern takes exponential time.
fn glob(pattern: &str, name: &str) -> bool {
    let pattern: Vec<char> = pattern.chars().collect();
    let name: Vec<char> = name.chars().collect();
    let mut in_pattern = 0;
    let mut in_name = 0;
    let mut last_star = None;
    while in_name < name.len() {
        match (pattern.get(in_pattern), last_star) {
            (Some('*'), _) => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_name));
            }
            (Some(&wanted), _) if wanted == '?' || wanted == name[in_name] => {
                in_pattern += 1;
                in_name += 1;
            }
            (_, Some((after_star, swallowed))) => {
                in_pattern = after_star;
                in_name = swallowed + 1;
                last_star = Some((in_pattern, in_name));
            }
            _ => return false,
        }
    }
    pattern[in_pattern..].iter().all(|&rest| rest == '*')
}
