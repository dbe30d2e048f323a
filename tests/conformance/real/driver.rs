//! A client process: a real library behind a few lines of driver.
//!
//! A driver gets its settings as `LOCK_…` variables, with times in milliseconds. Only what the scenario
//! sets is passed on, so the library's own defaults are under test. It then reads `THREAD VERB KEY OWNER`
//! lines, where the verb is `lock`, `check` or `unlock`, and writes lines that begin with the thread:
//!
//! - `owner VALUE`, if the library makes up its own value for Redis;
//! - `ready`, once it is warmed up and connected;
//! - `completed COMMAND` inside a call, after which it waits for a line;
//! - `yes` with any fencing token, `no` or `error`, when the call returns.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

use leaseline::analysis::Run;
use leaseline::plan::{Plan, PlannedFault};
use leaseline::scenario::{FaultKind, Field, LockSettings, MS, Recipe, Retry, Table, Topology};

use crate::Result;
use crate::system::{Process, tool};

pub type Replies = Lines<BufReader<ChildStdout>>;

/// The driver for a recipe, and the lock settings that it can pass on to its library.
fn program(plan: &Plan, process: usize) -> Result<(Command, &'static str)> {
    let library = plan.library_of(process.into(), 0);
    let python = |script: &str| -> Result<Command> {
        let mut command = Command::new(tool("python/bin/python")?);
        command.arg("-B").arg(format!("{}/drivers/python/{script}", crate::HOME));
        Ok(command)
    };
    let java = |library: &str| -> Result<Command> {
        let mut command = Command::new("java");
        command.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx256m", "-cp"]);
        command.arg(format!("{0}:{0}/*", tool(library)?.display())).arg("Driver");
        Ok(command)
    };
    let (topology, is_fenced) = (plan.servers.topology, plan.guard.needs_token());
    let is_plain = !plan.servers.is_replicated() && !is_fenced;
    Ok(match (library.recipe, library.version) {
        (recipe, Some(version)) if recipe == Recipe::Redisson || is_plain => {
            (java(&format!("redisson-{version}"))?, "version lease watchdog wait sync timeout resends")
        }
        (Recipe::Spring, _) if is_plain => {
            let mut keys = plan.processes[process].holds.iter().map(|hold| plan.holds[hold].key);
            if !keys.all(|key| plan.names.key_text(key).starts_with("spring:")) {
                return Err("the Spring driver needs keys that begin with `spring:`".into());
            }
            (java("spring-7.1.2")?, "lease watchdog wait retry timeout")
        }
        _ if plan.processes[process].threads.count > 1 => return Err("only Java runs threads".into()),
        (Recipe::SetNx, _) if topology != Topology::Cluster => {
            (python("by_hand.py")?, "lease wait retry release timeout")
        }
        (Recipe::SetnxExpire | Recipe::Redlock, _) if is_plain => {
            (python("by_hand.py")?, "lease wait retry release timeout")
        }
        (Recipe::RedisPy, _) if is_plain => (python("redis_py.py")?, "lease wait retry timeout"),
        (Recipe::Redsync, _) if is_plain => (Command::new(tool("redsync")?), "lease retry tries"),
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
    let hits_replica = |fault: &PlannedFault| fault.on.iter().any(|on| on.as_node() > Some(0));
    let crashes_one = plan.faults.iter().any(|fault| fault.kind == FaultKind::Crash && hits_replica(fault));
    plan.servers.has_replicas()
        && !crashes_one
        && Run::new(plan.clone()).findings.history.primaries.len() == 1
}

fn variables(plan: &Plan, process: usize, lock: &LockSettings) -> [(&'static str, Option<String>); 14] {
    let ms = |length: i64| (length / MS).to_string();
    let gap = lock.retry.and_then(|retry| if let Retry::Every(gap) = retry { Some(gap.low) } else { None });
    [
        ("RECIPE", Some(lock.recipe.unwrap_or(Recipe::Redisson).word().into())),
        ("TOPOLOGY", Some(plan.servers.topology.word().into())),
        ("CLIENT", Some(greeting(process))),
        ("THREADS", Some(plan.processes[process].threads.count.to_string())),
        ("FENCED", plan.guard.needs_token().then(|| "true".into())),
        ("COUNT_REPLICAS", keeps_replicas(plan).then(|| "true".into())),
        ("LEASE", lock.lease.and_then(|lease| lease.0).map(ms)),
        ("WATCHDOG", lock.watchdog.map(|is_on| is_on.to_string())),
        ("WAIT", lock.wait.and_then(|wait| wait.0).map(ms)),
        ("RETRY", gap.map(ms)),
        ("TRIES", lock.tries.map(|tries| tries.to_string())),
        ("RELEASE", lock.release.map(|release| release.word().into())),
        ("SYNC", lock.sync.map(|is_on| is_on.to_string())),
        ("TIMEOUT", lock.timeout.and_then(|timeout| timeout.0).map(ms)),
    ]
}

/// The name that the process gives its connections.
pub fn greeting(process: usize) -> String {
    format!("client-{process}-of-the-scenario")
}

pub struct Driver {
    pub process: Process,
}

impl Driver {
    pub fn start(
        plan: &Plan,
        process: usize,
        lock: &LockSettings,
        ports: &[u16],
        folder: &Path,
    ) -> Result<(Driver, Replies)> {
        let (mut command, supported) = program(plan, process)?;
        let is_lost = |key: &&&str| {
            lock.field(key).is_some_and(Field::is_set)
                && !supported.split(' ').chain(["recipe"]).any(|it| it == **key)
        };
        if let Some(key) = lock.keys().iter().find(is_lost) {
            return Err(format!("this recipe's driver cannot set `{key}`").into());
        }
        let ports = ports.iter().map(u16::to_string).collect::<Vec<_>>().join(",");
        let more = [("PORTS", Some(ports)), ("RESENDS", lock.resends.map(|resends| resends.to_string()))];
        for (name, value) in variables(plan, process, lock).into_iter().chain(more) {
            match value {
                Some(value) => command.env(format!("LOCK_{name}"), value),
                None => command.env_remove(format!("LOCK_{name}")),
            };
        }
        let log = File::create(folder.join(format!("client{}.log", process + 1)))?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        Ok((Driver { process: Process(child) }, replies))
    }

    /// A line to a driver that crashed is lost.
    pub fn send(&self, line: &str) {
        _ = self.process.0.stdin.as_ref().map(|mut input| input.write_all(format!("{line}\n").as_bytes()));
    }
}

/// Returns the simulation's name for each owner that the driver announces.
pub fn await_ready(name: &str, replies: &mut Replies) -> Result<BTreeMap<String, String>> {
    let mut aliases = BTreeMap::new();
    for line in replies {
        match line?.split(' ').collect::<Vec<_>>()[..] {
            [_, "ready"] => return Ok(aliases),
            [thread, "owner", value] => {
                aliases.insert(value.into(), format!("{name}:{}", thread.parse::<usize>()? + 1));
            }
            ref words => return Err(format!("{name} said {words:?}").into()),
        }
    }
    Err(format!("{name} ended before it was ready").into())
}
