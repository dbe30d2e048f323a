//! Reads a redis-cli line into a [`Command`], with Redis's own error messages.

use super::command::{Conditions, Expiry, Ttl};
use super::names::integer;
use super::{Command, Error, Names};

const KNOWN: &str = "ping get getdel getset set setex psetex setnx del unlink exists expire pexpire expireat \
    pexpireat persist ttl pttl pexpiretime incr decr incrby hset hget hexists hdel hincrby hgetall hlen type \
    keys scan dbsize flushdb flushall";

impl Command {
    /// The names of the commands that [`Command::parse`] reads, in lower case.
    pub fn known() -> impl Iterator<Item = &'static str> {
        KNOWN.split(' ')
    }

    /// The error is the message that Redis would send.
    pub fn parse(line: &str, names: &mut Names) -> Result<Command, String> {
        let words = split(line).ok_or("Invalid argument(s)")?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (typed, arguments) = words.split_first().ok_or("ERR unknown command ''")?;
        let Some(name) = Self::known().find(|known| known.eq_ignore_ascii_case(typed)) else {
            let rest: String = arguments.iter().map(|argument| format!("'{argument}' ")).collect();
            return Err(format!("ERR unknown command '{typed}', with args beginning with: {rest}"));
        };
        Ok(match (name, arguments) {
            ("ping", [] | [_]) => Command::Ping(arguments.first().map(|message| names.atom(message))),
            ("get", [key]) => Command::Get(names.key(key)),
            ("getdel", [key]) => Command::GetDel(names.key(key)),
            ("getset", [key, value]) => set(name, key, value, &["GET"], names)?,
            ("set", [key, value, options @ ..]) => set(name, key, value, options, names)?,
            ("setex", [key, ttl, value]) => set(name, key, value, &["EX", ttl], names)?,
            ("psetex", [key, ttl, value]) => set(name, key, value, &["PX", ttl], names)?,
            ("setnx", [key, value]) => Command::Setnx(names.key(key), names.atom(value)),
            ("del" | "unlink", [_, ..]) => Command::Del(arguments.iter().map(|key| names.key(key)).collect()),
            ("exists", [_, ..]) => Command::Exists(arguments.iter().map(|key| names.key(key)).collect()),
            ("expire" | "pexpire" | "expireat" | "pexpireat", [key, amount, options @ ..]) => {
                let only = conditions(options)?;
                Command::Expire { key: names.key(key), expiry: parse_expiry(name, name, amount)?, only }
            }
            ("persist", [key]) => Command::Persist(names.key(key)),
            ("ttl" | "pttl", [key]) => Command::Ttl { key: names.key(key), unit_ms: unit_ms(name) },
            ("pexpiretime", [key]) => Command::Pexpiretime(names.key(key)),
            ("incr", [key]) => Command::IncrBy(names.key(key), 1),
            ("decr", [key]) => Command::IncrBy(names.key(key), -1),
            ("incrby", [key, by]) => Command::IncrBy(names.key(key), number(by)?),
            ("hset", [key, pairs @ ..]) if !pairs.is_empty() && pairs.len() % 2 == 0 => {
                let pairs = pairs.chunks(2).map(|pair| (names.atom(pair[0]), names.atom(pair[1]))).collect();
                Command::Hset(names.key(key), pairs)
            }
            ("hget", [key, field]) => Command::Hget(names.key(key), names.atom(field)),
            ("hexists", [key, field]) => Command::Hexists(names.key(key), names.atom(field)),
            ("hdel", [key, fields @ ..]) if !fields.is_empty() => {
                Command::Hdel(names.key(key), fields.iter().map(|field| names.atom(field)).collect())
            }
            ("hincrby", [key, field, by]) => Command::HincrBy(names.key(key), names.atom(field), number(by)?),
            ("hgetall", [key]) => Command::Hgetall(names.key(key)),
            ("hlen", [key]) => Command::Hlen(names.key(key)),
            ("type", [key]) => Command::Type(names.key(key)),
            ("keys", [pattern]) => Command::Keys { pattern: pattern.to_string(), scan: false },
            ("scan", [cursor, options @ ..]) => scan(cursor, options)?,
            ("dbsize", []) => Command::DbSize,
            ("flushdb" | "flushall", []) => Command::Flush,
            ("flushdb" | "flushall", [mode]) if matches!(&*mode.to_ascii_lowercase(), "sync" | "async") => {
                Command::Flush
            }
            ("flushdb" | "flushall", _) => return Err(Error::Syntax.to_string()),
            _ => return Err(format!("ERR wrong number of arguments for '{name}' command")),
        })
    }
}

/// Splits on spaces, keeping quoted text together. `None` means a quote was left open.
fn split(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut chars = line.chars().peekable();
    while let Some(first) = chars.find(|char| !char.is_whitespace()) {
        let mut word = String::new();
        if matches!(first, '"' | '\'') {
            loop {
                match chars.next()? {
                    char if char == first => break,
                    '\\' => word.push(chars.next()?),
                    char => word.push(char),
                }
            }
        } else {
            word.push(first);
            word.extend(std::iter::from_fn(|| chars.next_if(|char| !char.is_whitespace())));
        }
        words.push(word);
    }
    Some(words)
}

fn number(text: &str) -> Result<i64, String> {
    integer(text).ok_or_else(|| Error::NotInteger.to_string())
}

fn unit_ms(spelling: &str) -> i64 {
    if spelling.starts_with('p') { 1 } else { 1000 }
}

/// `spelling` is a command or option in lower case: `p…` counts milliseconds and `…at` is absolute.
fn parse_expiry(command: &'static str, spelling: &str, amount: &str) -> Result<Expiry, String> {
    Ok(Expiry {
        amount: number(amount)?,
        unit_ms: unit_ms(spelling),
        absolute: spelling.ends_with("at"),
        command,
    })
}

fn set(
    command: &'static str,
    key: &str,
    value: &str,
    options: &[&str],
    names: &mut Names,
) -> Result<Command, String> {
    let mut if_exists = None;
    let mut get = false;
    // The option that sets the TTL, with its amount.
    let mut expiry: Option<(String, &str)> = None;
    let mut options = options.iter();
    while let Some(option) = options.next().map(|option| option.to_ascii_lowercase()) {
        let repeats_or_is_first = expiry.as_ref().is_none_or(|(earlier, _)| *earlier == option);
        match option.as_str() {
            "nx" if if_exists != Some(true) => if_exists = Some(false),
            "xx" if if_exists != Some(false) => if_exists = Some(true),
            "get" => get = true,
            "keepttl" if repeats_or_is_first => expiry = Some((option, "")),
            "ex" | "px" | "exat" | "pxat" if repeats_or_is_first => {
                expiry = Some((option, options.next().ok_or_else(|| Error::Syntax.to_string())?));
            }
            _ => return Err(Error::Syntax.to_string()),
        }
    }
    let ttl = match expiry {
        None => Ttl::Clear,
        Some((option, _)) if option == "keepttl" => Ttl::Keep,
        Some((option, amount)) => Ttl::Set(parse_expiry(command, &option, amount)?),
    };
    Ok(Command::Set { key: names.key(key), value: names.atom(value), if_exists, ttl, get })
}

fn conditions(options: &[&str]) -> Result<Conditions, String> {
    let mut only = Conditions::default();
    for option in options {
        match option.to_ascii_lowercase().as_str() {
            "nx" => only.nx = true,
            "xx" => only.xx = true,
            "gt" => only.gt = true,
            "lt" => only.lt = true,
            _ => return Err(format!("ERR Unsupported option {option}")),
        }
    }
    if only.nx && (only.xx || only.gt || only.lt) {
        return Err("ERR NX and XX, GT or LT options at the same time are not compatible".into());
    }
    if only.gt && only.lt {
        return Err("ERR GT and LT options at the same time are not compatible".into());
    }
    Ok(only)
}

/// One call returns every key, which SCAN's contract allows.
fn scan(cursor: &str, options: &[&str]) -> Result<Command, String> {
    cursor.parse::<u64>().map_err(|_| "ERR invalid cursor")?;
    let mut pattern = "*";
    for option in options.chunks(2) {
        match (option[0].to_ascii_lowercase().as_str(), option.get(1)) {
            ("match", Some(given)) => pattern = given,
            ("count", Some(count)) if number(count)? > 0 => {}
            _ => return Err(Error::Syntax.to_string()),
        }
    }
    Ok(Command::Keys { pattern: pattern.into(), scan: true })
}
