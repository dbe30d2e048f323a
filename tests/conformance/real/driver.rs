//! A client process: a real library behind a few lines of driver.
//!
//! A driver gets its settings as `LOCK_…` variables, with times in milliseconds. Only what the scenario
//! sets is passed on, so the library's own defaults are under test. It then reads `THREAD VERB KEY OWNER`
//! lines, where the verb is a step on a lock, and writes lines that begin with the thread:
//!
//! - `owner VALUE`, if the library makes up its own value. Inside a call, it then waits for a line;
//! - `ready`, once it is warmed up and connected;
//! - `completed COMMAND` inside a call, after which it waits for a line;
//! - `lost` at any time, if the library tells its holder so;
//! - `yes` with any fencing token, `no` or `error`, when the call returns.
//!
//! With a database it also reads `THREAD VERB TIMEOUT SQL`, where the verb is `begin`, `query`, `update`, `commit` or
//! `rollback`. The answer is `yes` with any row, `no` if nothing was changed, `timeout` or `error`.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

use leaseline::analysis::Run;
use leaseline::plan::{Plan, PlannedFault};
use leaseline::scenario::{
    FaultKind, Field, LockSettings, MS, Owner, Recipe, Retry, Table, Topology, Version,
};
use leaseline::trace::{Party, ProcessId};

use super::clock::{self, WallClock};
use super::owners::Owners;
use super::site::cluster;
use super::{abilities, database};
use crate::Result;
use crate::system::{CURATOR, Process, TRANSACTIONS, java, java_with, tool};

pub type Replies = Lines<BufReader<ChildStdout>>;

/// What a driver stores under `owner = "constant"`. It puts the owner's name into `KEY:taker`.
pub const CONSTANT_OWNER: &str = "locked";

/// The redis-py under the recipes that have no library.
const REDIS_PY_BY_HAND: Version = Version(8, 2, 1);

fn python(script: &str, redis_py: Version) -> Result<Command> {
    let mut command = Command::new(tool("python/bin/python")?);
    command.env("PYTHONPATH", tool(&format!("redis-py-{redis_py}"))?);
    command.arg("-B").arg(format!("{}/drivers/python/{script}", crate::HOME));
    Ok(command)
}

fn java_driver(name: &str) -> Result<Command> {
    let mut command = java(name)?;
    command.arg("Driver");
    Ok(command)
}

fn redisson_driver(plan: &Plan, version: Version) -> Result<Command> {
    let redisson = format!("redisson-{version}");
    let mut command =
        if database::is_needed(plan) { java_with(&[&redisson, TRANSACTIONS])? } else { java(&redisson)? };
    command.arg("Driver");
    Ok(command)
}

/// The driver for a recipe, and the lock settings that it can pass on to its library.
fn program(plan: &Plan, process: ProcessId) -> Result<(Command, &'static str)> {
    let library = plan.library_of(process, 0);
    let (topology, is_fenced) = (plan.servers.topology, plan.data.guard.needs_token());
    let is_plain = !plan.servers.is_replicated() && !is_fenced;
    let redisson = |version| {
        redisson_driver(plan, version)
            .map(|command| (command, "version lease watchdog wait sync timeout resends"))
    };
    let by_hand = || {
        python("by_hand.py", REDIS_PY_BY_HAND).map(|command| (command, "lease wait retry release timeout"))
    };
    let check_keys_begin_with = |prefix: &str| -> Result<()> {
        let mut keys = plan.processes[process].holds.iter().map(|hold| plan.holds[hold].key);
        if keys.all(|key| plan.names.key_text(key).starts_with(prefix)) {
            Ok(())
        } else {
            Err(format!("this recipe's driver needs keys that begin with `{prefix}`").into())
        }
    };
    Ok(match (library.recipe, library.version) {
        (Recipe::Redisson, Some(version)) => redisson(version)?,
        (Recipe::RedissonRw | Recipe::RedissonFair | Recipe::RedissonSemaphore, Some(version))
            if !is_fenced =>
        {
            redisson(version)?
        }
        (Recipe::RedissonMulti | Recipe::RedissonRedlock, Some(version)) if is_plain => redisson(version)?,
        (Recipe::Spring, Some(version)) if is_plain => {
            check_keys_begin_with("spring:")?;
            (java_driver(&format!("spring-{version}"))?, "version lease watchdog wait retry timeout")
        }
        (Recipe::None, _) => {
            let mut command = java(TRANSACTIONS)?;
            command.arg("NoLock");
            (command, "")
        }
        (Recipe::ZooKeeper, _) if !is_fenced => (java_driver(CURATOR)?, "lease wait"),
        _ if plan.processes[process].threads.count > 1 => {
            return Err("this recipe's driver has one thread".into());
        }
        (Recipe::ShedLock, _) if is_plain => {
            check_keys_begin_with("job-lock:default:")?;
            (java_driver(&format!("shedlock-{}", library.versions_run()[0]))?, "lease watchdog timeout")
        }
        (Recipe::SetNx, _) if topology != Topology::Cluster => by_hand()?,
        (Recipe::SetnxExpire | Recipe::Redlock, _) if is_plain => by_hand()?,
        (Recipe::RedisPy, Some(version)) if is_plain => {
            (python("redis_py.py", version)?, "version lease wait retry timeout")
        }
        (Recipe::Redsync | Recipe::Etcd | Recipe::K8sLease | Recipe::DbAdvisory, _)
            if clock::jumps(plan, Party::Process(process)) =>
        {
            return Err("libfaketime cannot step the clock of a Go program".into());
        }
        (Recipe::Redsync, _) if is_plain => (Command::new(tool("redsync")?), "lease retry tries"),
        (Recipe::Etcd, _) => (Command::new(tool("etcd")?), "lease wait timeout"),
        (Recipe::K8sLease, _) if is_plain => (
            Command::new(tool("leader-election")?),
            "lease renew_deadline retry wait timeout release_on_cancel on_loss stop_after",
        ),
        (Recipe::DbAdvisory, _) if is_plain => {
            (Command::new(tool("advisory")?), "wait watchdog renew_every on_loss stop_after")
        }
        (Recipe::NodeRedlock, _) if is_plain => {
            let mut command = Command::new("node");
            command.arg(tool("node/driver.mjs")?);
            (command, "lease watchdog retry tries")
        }
        (recipe, _) => return Err(format!("no driver plays {} in this setting", recipe.word()).into()),
    })
}

/// A simulated process knows at its first lock call how many replicas there are. A real one can count them
/// before time zero if that will still be true then. Otherwise it asks as part of the call.
fn keeps_replicas(plan: &Plan) -> bool {
    // A primary that restarts has none either, until they find it.
    let hits_node = |fault: &PlannedFault| fault.on.iter().any(|on| on.as_node().is_some());
    let crashes_one = plan.faults.iter().any(|fault| fault.kind == FaultKind::Crash && hits_node(fault));
    plan.servers.has_replicas()
        && !crashes_one
        && Run::new(plan.clone()).findings.history.primaries.len() == 1
}

fn variables(plan: &Plan, process: ProcessId, lock: &LockSettings) -> [(&'static str, Option<String>); 23] {
    let ms = |length: i64| (length / MS).to_string();
    let gap = lock.retry.and_then(|retry| if let Retry::Every(gap) = retry { Some(gap.low) } else { None });
    [
        ("RECIPE", Some(lock.recipe.unwrap_or(Recipe::Redisson).word().into())),
        ("TOPOLOGY", Some(plan.servers.topology.word().into())),
        ("CLIENT", Some(greeting(process))),
        ("GREETING", plan.servers.is_replicated().then(|| greeting(process))),
        ("KEYS", Some(plan.keys().map(|key| plan.names.key_text(key)).collect::<Vec<_>>().join(" "))),
        ("THREADS", Some(plan.processes[process].threads.count.to_string())),
        ("FENCED", plan.data.guard.needs_token().then(|| "true".into())),
        ("COUNT_REPLICAS", keeps_replicas(plan).then(|| "true".into())),
        ("HEIR_KEY", cluster::migrates(plan).then(|| cluster::KEY_OF_THE_HEIR.into())),
        ("LEASE", lock.lease.and_then(|lease| lease.0).map(ms)),
        ("WATCHDOG", lock.watchdog.map(|is_on| is_on.to_string())),
        ("WAIT", lock.wait.and_then(|wait| wait.0).map(ms)),
        ("RETRY", gap.map(ms)),
        ("TRIES", lock.tries.map(|tries| tries.to_string())),
        ("RELEASE", lock.release.map(|release| release.word().into())),
        ("SYNC", lock.sync.map(|is_on| is_on.to_string())),
        ("HOLD_AT_LEAST", lock.hold_at_least.map(|least| ms(least.0))),
        ("CONSTANT", (lock.owner == Some(Owner::Constant)).then(|| CONSTANT_OWNER.into())),
        ("PERMITS", lock.permits.map(|permits| permits.to_string())),
        ("RENEW_EVERY", lock.renew_every.map(|every| ms(every.0))),
        ("RENEW_DEADLINE", lock.renew_deadline.map(|deadline| ms(deadline.0))),
        ("RELEASE_ON_CANCEL", lock.release_on_cancel.map(|is_on| is_on.to_string())),
        ("TIMEOUT", lock.timeout.and_then(|timeout| timeout.0).map(ms)),
    ]
}

/// The name that the process gives its connections to a shared port.
pub fn greeting(process: ProcessId) -> String {
    format!("client-{}-of-the-scenario", process.index())
}

pub struct Driver {
    pub process: Process,
    pub clock: WallClock,
}

impl Driver {
    pub fn start(
        plan: &Plan,
        process: ProcessId,
        lock: &LockSettings,
        ports: &[u16],
        databases: Option<Vec<String>>,
        folder: &Path,
    ) -> Result<(Driver, Replies)> {
        let (mut command, supported) = program(plan, process)?;
        let is_lost = |key: &&&str| {
            lock.field(key).is_some_and(Field::is_set)
                && !supported.split(' ').chain(["recipe"]).any(|it| it == **key)
                && !abilities::has(plan.library_of(process, 0).recipe, key)
        };
        if let Some(key) = lock.keys().iter().find(is_lost) {
            return Err(format!("this recipe's driver cannot set `{key}`").into());
        }
        let ports = ports.iter().map(u16::to_string).collect::<Vec<_>>().join(",");
        let more = [
            ("PORTS", Some(ports)),
            ("RESENDS", lock.resends.map(|resends| resends.to_string())),
            ("DATABASES", databases.map(|urls| urls.join(" "))),
        ];
        for (name, value) in variables(plan, process, lock).into_iter().chain(more) {
            match value {
                Some(value) => command.env(format!("LOCK_{name}"), value),
                None => command.env_remove(format!("LOCK_{name}")),
            };
        }
        let clock = WallClock::new(plan, Party::Process(process), folder)?;
        clock.install(&mut command)?;
        let log = File::create(folder.join(format!("client{}.log", process.index() + 1)))?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        Ok((Driver { process: Process(child), clock }, replies))
    }

    /// A line to a driver that crashed is lost.
    pub fn send(&self, line: &str) {
        _ = self.process.0.stdin.as_ref().map(|mut input| input.write_all(format!("{line}\n").as_bytes()));
    }
}

/// Notes each owner that the driver announces.
pub fn await_ready(name: &str, replies: &mut Replies, owners: &Owners) -> Result<()> {
    for line in replies {
        match line?.split(' ').collect::<Vec<_>>()[..] {
            [_, "ready"] => return Ok(()),
            [thread, "owner", value] => {
                owners.add_alias(value, format!("{name}:{}", thread.parse::<usize>()? + 1))
            }
            ref words => return Err(format!("{name} said {words:?}").into()),
        }
    }
    Err(format!("{name} ended before it was ready").into())
}
