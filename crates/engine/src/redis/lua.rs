//! Each request as a real client would send it: its arguments, and the Lua twin of its script.

use super::{Atom, Layout, Names, Op, Request};

const EXTEND: &str = "redis.call('PEXPIRE', KEYS[1], ARGV[2])";
const COUNT: &str = "redis.call('INCR', KEYS[2])";

impl Request {
    /// The script's Lua. `KEYS[1]` is the lock and `KEYS[2]` its counter or channel;
    /// `ARGV[1]` is the owner and `ARGV[2]` the TTL. A script that uses a ledger has none.
    pub fn lua(&self) -> Option<String> {
        let renew = |layout| format!("if {} then\n  return {EXTEND}\nend\nreturn 0", owns(layout));
        let publish = if self.announce { "redis.call('PUBLISH', KEYS[2], 0)\n" } else { "" };
        let free = format!("local freed = redis.call('DEL', KEYS[1])\n{publish}return freed");
        Some(match self.op {
            _ if !self.is_script() || self.op.uses_ledger() => return None,
            Op::Acquire(layout) => self.acquire_lua(layout),
            Op::Renew(layout) => renew(layout),
            Op::Recreate(layout) => {
                let (take, renew) = (self.take_lua(layout), renew(layout));
                format!("if redis.call('EXISTS', KEYS[1]) == 0 then\n  {take}\n  return 1\nend\n{renew}")
            }
            Op::Release(layout) => {
                let count_down = match layout {
                    Layout::Hash => &format!(
                        "if redis.call('HINCRBY', KEYS[1], ARGV[1], -1) > 0 then\n  {EXTEND}\n  return 0\nend\n"
                    ),
                    _ => "",
                };
                format!("if not ({}) then\n  return nil\nend\n{count_down}{free}", owns(layout))
            }
            Op::Pexpire => format!("if {EXTEND} == 0 then\n  return 0\nend\nreturn {COUNT}"),
            _ => free,
        })
    }

    fn acquire_lua(&self, layout: Layout) -> String {
        let again = if layout == Layout::String { String::new() } else { format!(" or {}", owns(layout)) };
        let (take, pttl) = (self.take_lua(layout), "redis.call('PTTL', KEYS[1])");
        let body = match self.counter {
            Some(_) => {
                format!("local token = {COUNT}\n  {take}\n  return {{-1, token}}\nend\nreturn {{{pttl}, -1}}")
            }
            None => format!("{take}\n  return nil\nend\nreturn {pttl}"),
        };
        format!("if redis.call('EXISTS', KEYS[1]) == 0{again} then\n  {body}")
    }

    fn take_lua(&self, layout: Layout) -> String {
        match layout {
            Layout::Hash => format!("redis.call('HINCRBY', KEYS[1], ARGV[1], 1)\n  {EXTEND}"),
            _ if self.ttl_ms == Self::NO_TTL => "redis.call('SET', KEYS[1], ARGV[1])".into(),
            _ => "redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])".into(),
        }
    }

    /// A short name that stands for the script's text in logs.
    pub fn script_name(&self) -> &'static str {
        match self.op {
            Op::Acquire(_) => "acquire",
            Op::Renew(_) | Op::Recreate(_) => "renew",
            Op::Pexpire => "expire",
            Op::StayInQueue(_) => "stay-in-queue",
            Op::LeaveQueue => "leave-queue",
            _ => "release",
        }
    }

    /// The command and its arguments. For a script, the caller supplies the text to put after `EVAL`.
    pub fn arguments(&self, names: &Names, script: &str) -> Vec<String> {
        let key = names.key_text(self.key);
        let channel = format!("redisson_lock__channel:{{{key}}}");
        let (owner, ttl) = (names.atom_text(Atom::Word(self.owner)), self.ttl_ms.to_string());
        let second_key = match self.op {
            Op::Release(_) | Op::Del => self.announce.then_some(channel.as_str()),
            _ => self.counter.map(|counter| names.key_text(counter)),
        };
        let condition = if self.op == Op::SetNx { "NX" } else { "XX" };
        let arguments = match (self.op, second_key) {
            (Op::Acquire(Layout::Permits) | Op::Release(Layout::Permits), _) => vec![script, "1", key, "1"],
            _ if self.op.uses_ledger() => vec![script, "1", key, &owner, &ttl],
            (Op::Mode, _) => vec![key, "mode"],
            (_, Some(second)) if self.is_script() => vec![script, "2", key, second, &owner, &ttl],
            _ if self.is_script() => vec![script, "1", key, &owner, &ttl],
            (Op::SetNx | Op::SetXx, _) if self.ttl_ms == Self::NO_TTL => vec![key, &owner, condition],
            (Op::SetNx | Op::SetXx, _) => vec![key, &owner, condition, "PX", &ttl],
            (Op::SetnxBare | Op::Hexists, _) => vec![key, &owner],
            (Op::Pexpire, _) => vec![key, &ttl],
            (Op::Subscribe | Op::Unsubscribe, _) => vec![channel.as_str()],
            _ => vec![key],
        };
        std::iter::once(self.command()).chain(arguments).map(String::from).collect()
    }
}

fn owns(layout: Layout) -> &'static str {
    match layout {
        Layout::Hash => "redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1",
        _ => "redis.call('GET', KEYS[1]) == ARGV[1]",
    }
}
