//! Runs seeded random commands, and each lock script beside its Lua twin, on the engine and on real Redis.

use std::collections::BTreeSet;

use leaseline::redis::{Answer, Atom, Change, Command, Error, Keyspace, Layout, Names, Op, Request};

use crate::Result;
use crate::dice::Dice;
use crate::resp::{Connection, words};
use crate::system::{Server, free_port};

const SEQUENCES: u64 = 300;
const STEPS: usize = 60;
const KEYS: [&str; 3] = ["lock", "load", "token"];
const OWNERS: [&str; 2] = ["A:1", "B:1#2"];
const VALUES: [&str; 10] =
    [OWNERS[0], OWNERS[1], "1", "2", "-1", "05", "", "锁", "9223372036854775807", "-9223372036854775808"];
const NUMBERS: [&str; 14] = [
    "1",
    "1",
    "2",
    "100",
    "499",
    "1500",
    "30000",
    "30000",
    "0",
    "-1",
    "1.5",
    "+5",
    "4102444800000",
    "9223372036854775807",
];

#[derive(Default)]
pub struct Tally {
    pub version: String,
    pub commands: usize,
    pub requests: usize,
    pub errors: usize,
    pub scripts: BTreeSet<String>,
}

/// The same keyspace twice.
struct Twins {
    keyspace: Keyspace,
    names: Names,
    real: Connection,
    subscriber: Connection,
    tally: Tally,
}

/// Stops at the first difference.
pub fn compare(series: &str) -> Result<Tally> {
    let folder = tempfile::tempdir()?;
    let server = Server::new(series, folder.path().into(), "enable-debug-command local\n")?;
    let (_process, mut real) = server.start(server.command())?;
    // The background sweep would make DBSIZE depend on timing.
    real.ask("DEBUG SET-ACTIVE-EXPIRE 0")?;
    let info = real.ask("INFO server")?.to_string();
    let version = info.lines().find_map(|line| line.strip_prefix("redis_version:")).ok_or("no version")?;
    let tally = Tally { version: version.into(), ..Tally::default() };
    let mut subscriber = Connection::open(server.port)?;
    subscriber.ask("PSUBSCRIBE *")?;
    let mut twins = Twins { keyspace: Keyspace::default(), names: Names::default(), real, subscriber, tally };
    for seed in 0..SEQUENCES {
        twins.sequence(seed).map_err(|error| format!("Redis {series}, seed {seed}: {error}"))?;
    }
    if twins.tally.commands + twins.tally.requests < SEQUENCES as usize * STEPS / 10 {
        return Err(format!("Redis {series}: its clock ticked during nearly every step").into());
    }
    Ok(twins.tally)
}

impl Twins {
    /// Some sequences end on a node that refuses writes.
    fn sequence(&mut self, seed: u64) -> Result<()> {
        let mut dice = Dice::new(seed);
        self.reset()?;
        for step in 0..STEPS {
            match (step == STEPS * 2 / 3, seed % 4) {
                (true, 0) => self.refuse(Error::NoReplicas, "CONFIG SET min-replicas-to-write 1")?,
                (true, 1) => self.refuse(Error::ReadOnly, &format!("REPLICAOF 127.0.0.1 {}", free_port()))?,
                _ if dice.one_in(2) => self.request(&mut dice)?,
                _ => self.command(random_command(&mut dice))?,
            }
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        self.keyspace = Keyspace::default();
        ["REPLICAOF NO ONE", "CONFIG SET min-replicas-to-write 0", "FLUSHALL"]
            .iter()
            .try_for_each(|line| self.real.ask(line).map(drop))
    }

    fn refuse(&mut self, error: Error, line: &str) -> Result<()> {
        self.keyspace.refuses_writes = Some(error);
        self.real.ask(line).map(drop)
    }

    fn command(&mut self, command: Vec<String>) -> Result<()> {
        // The engine reads a line before it knows the node, so there a mistake in it comes first.
        if self.keyspace.refuses_writes.is_some()
            && Command::parse(&quoted(&command), &mut self.names).is_err()
        {
            return Ok(());
        }
        let was_compared = self.step(&command, |twins| twins.on_engine(&command))?;
        self.tally.commands += usize::from(was_compared);
        Ok(())
    }

    fn request(&mut self, dice: &mut Dice) -> Result<()> {
        let request = random_request(dice, &mut self.names);
        let lua = request.lua();
        if lua.is_some() && self.is_beyond_lua() {
            return Ok(());
        }
        let command = request.arguments(&self.names, lua.as_deref().unwrap_or_default());
        if self.step(&command, |twins| Answer::new(request.run(&mut twins.keyspace), &twins.names))? {
            self.tally.requests += 1;
            self.tally.scripts.extend(lua);
        }
        Ok(())
    }

    /// Lua's numbers are doubles, so a script rounds a counter or a PTTL above 2^53. The engine does not.
    fn is_beyond_lua(&self) -> bool {
        let mut entries = self.keyspace.stored_keys().filter_map(|key| self.keyspace.stored(key));
        entries.any(|entry| {
            let counter = if let Atom::Int(number) = entry.owner() { Some(number) } else { None };
            counter.into_iter().chain(entry.deadline_ms).any(|number| number.unsigned_abs() >= 1 << 53)
        })
    }

    fn on_engine(&mut self, command: &[String]) -> Answer {
        Command::parse(&quoted(command), &mut self.names)
            .map_or_else(Answer::Error, |command| command.run(&mut self.keyspace, &self.names))
    }

    /// Compares the reply, the messages published, and then every key's type, contents and deadline.
    /// The engine is told Redis's own millisecond. If that ticked meanwhile, nothing can be said.
    fn step(&mut self, command: &[String], on_engine: impl FnOnce(&mut Self) -> Answer) -> Result<bool> {
        let looks = KEYS.iter().flat_map(|key| {
            ["TYPE", "GET", "HGETALL", "PEXPIRETIME"].map(|look| words(&format!("{look} {key}")))
        });
        let sent: Vec<_> =
            [words("TIME"), command.into()].into_iter().chain(looks).chain([words("TIME")]).collect();
        let replies = self.real.pipeline(&sent)?;
        let messages = self.messages()?;
        self.keyspace.now_ms = milliseconds(&replies[0])?;
        if self.keyspace.now_ms != milliseconds(&replies[sent.len() - 1])? {
            return self.reset().map(|()| false);
        }
        let before = format!("{:?}", self.keyspace);
        let mut ours = vec![on_engine(self)];
        ours.extend(sent[2..sent.len() - 1].iter().map(|look| self.on_engine(look)));
        self.tally.errors += usize::from(matches!(ours[0], Answer::Error(_)));
        for ((asked, real), ours) in sent.iter().zip(replies).skip(1).zip(ours) {
            let (real, ours) = (comparable(&asked[0], real), comparable(&asked[0], ours));
            if real != ours {
                return Err(
                    format!("after {command:?} on {before},\n{asked:?} gave {real}, not {ours}").into()
                );
            }
        }
        let published =
            self.keyspace.changes.drain(..).filter(|change| matches!(change, Change::Published(..)));
        if published.count() != messages {
            return Err(format!("{command:?} published {messages} messages on {before}").into());
        }
        Ok(true)
    }

    /// How many messages came before the answer to a ping.
    fn messages(&mut self) -> Result<usize> {
        let (mut answer, mut count) = (self.subscriber.ask("PING")?, 0);
        while answer.to_string().contains("pmessage") {
            (answer, count) = (self.subscriber.receive()?, count + 1);
        }
        Ok(count)
    }
}

fn quoted(command: &[String]) -> String {
    command.iter().map(|word| format!("\"{word}\" ")).collect()
}

fn milliseconds(time: &Answer) -> Result<i64> {
    if let Answer::Array(parts) = time
        && let [Answer::Bulk(seconds), Answer::Bulk(micros)] = &parts[..]
    {
        return Ok(seconds.parse::<i64>()? * 1000 + micros.parse::<i64>()? / 1000);
    }
    Err(format!("TIME gave {time}").into())
}

/// Leaves out the order of keys, which Redis does not promise, and the place of an error in a script.
fn comparable(command: &str, answer: Answer) -> Answer {
    match (command, answer) {
        ("EVAL", Answer::Error(message)) => Answer::Error(message.split(" script: ").take(1).collect()),
        // With no arguments to list, only Redis 7 has these words.
        (_, Answer::Error(message)) => {
            Answer::Error(message.trim_end_matches(", with args beginning with: ").into())
        }
        ("KEYS" | "SCAN", Answer::Array(items)) => {
            let mut items: Vec<_> = items.into_iter().map(|item| comparable(command, item)).collect();
            items.sort_by_key(Answer::to_string);
            Answer::Array(items)
        }
        (_, answer) => answer,
    }
}

/// Any command that the engine knows, now and then with an argument too few or too many.
fn random_command(dice: &mut Dice) -> Vec<String> {
    let known: Vec<_> = Command::known().chain(["set"; 5]).chain(["pexpire", "hset", "nosuch"]).collect();
    let name = dice.pick(&known);
    let (key, other) = (dice.pick(&KEYS), dice.pick(&KEYS));
    let (field, value, number) = (dice.pick(&OWNERS), dice.pick(&VALUES), dice.pick(&NUMBERS));
    let (mut arguments, options): (Vec<&str>, &[&str]) = match name {
        "ping" | "dbsize" => (vec![], &[]),
        "flushdb" | "flushall" => (vec![], &["SYNC", "async"]),
        "set" => (vec![key, value], &["NX", "xx", "GET", "KEEPTTL", "PX", "PX", "EX", "PXAT", "EXAT"]),
        "getset" | "setnx" => (vec![key, value], &[]),
        "setex" | "psetex" => (vec![key, number, value], &[]),
        "del" | "unlink" | "exists" => (vec![key, other], &[]),
        "expire" | "pexpire" | "expireat" | "pexpireat" => (vec![key, number], &["NX", "XX", "gt", "LT"]),
        "incrby" => (vec![key, number], &[]),
        "hset" => (vec![key, field, value], &[]),
        "hget" | "hexists" => (vec![key, field], &[]),
        "hdel" => (vec![key, field], &OWNERS),
        "hincrby" => (vec![key, field, number], &[]),
        "keys" => (vec![dice.pick(&["*", "lo*", "lo??", "*o*k", "token", "x*"])], &[]),
        "scan" => (vec!["0", "MATCH", dice.pick(&["*", "l*d"])], &[]),
        _ => (vec![key], &[]),
    };
    while !options.is_empty() && dice.one_in(2) {
        let option = dice.pick(options);
        arguments.push(option);
        if option.starts_with("PX") || option.starts_with("EX") {
            arguments.push(dice.pick(&NUMBERS));
        }
    }
    if dice.one_in(20) {
        arguments.pop();
    } else if dice.one_in(20) {
        arguments.push("token");
    }
    [name.to_uppercase()].into_iter().chain(arguments.into_iter().map(String::from)).collect()
}

/// Any request that a recipe can send, but for subscriptions, which belong to a connection.
fn random_request(dice: &mut Dice, names: &mut Names) -> Request {
    let layout = dice.pick(&[Layout::String, Layout::OwnedString, Layout::Hash, Layout::Hash]);
    let scripts = [Op::Acquire(layout), Op::Renew(layout), Op::Recreate(layout), Op::Release(layout)];
    let single = [Op::SetNx, Op::SetnxBare, Op::SetXx, Op::Pexpire, Op::Get, Op::Hexists, Op::Del, Op::Incr];
    let op = if dice.one_in(3) { dice.pick(&single) } else { dice.pick(&scripts) };
    let Atom::Word(owner) = names.atom(dice.pick(&OWNERS)) else { unreachable!("no owner is a number") };
    let may_lack_ttl = matches!(op, Op::SetNx | Op::Acquire(Layout::String));
    Request {
        op,
        key: names.key(dice.pick(&KEYS[..2])),
        owner,
        ttl_ms: if may_lack_ttl && dice.one_in(4) {
            Request::NO_TTL
        } else {
            dice.pick(&[0, 1, 3, 30_000, 30_000])
        },
        counter: (matches!(op, Op::Acquire(_) | Op::Pexpire) && dice.one_in(2)).then(|| names.key(KEYS[2])),
        announce: matches!(op, Op::Release(_) | Op::Del) && dice.one_in(2),
        ..Request::default()
    }
}
