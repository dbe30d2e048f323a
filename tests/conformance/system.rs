//! The processes and ports that the harness owns.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::Result;
use crate::resp::Connection;

pub const NEWEST_SERIES: &str = "8";
pub const REDIS_SERIES: [&str; 2] = ["7.0", NEWEST_SERIES];
/// Curator's driver, and ZooKeeper.
pub const CURATOR: &str = "zookeeper-5.9.0";
/// Spring's transaction proxy and the JDBC drivers.
pub const TRANSACTIONS: &str = "transactions-7.1.1";

/// Something that `scripts/conformance.sh` installed.
pub fn tool(name: &str) -> Result<PathBuf> {
    let home = std::env::var_os("CONFORMANCE_TOOLS").ok_or("run this through ./dev conformance")?;
    let path = Path::new(&home).join(name);
    if path.exists() { Ok(path) } else { Err(format!("{} is not installed", path.display()).into()) }
}

/// A JVM that starts quickly, with the jars and classes of something installed.
pub fn java(name: &str) -> Result<Command> {
    java_with(&[name])
}

pub fn java_with(names: &[&str]) -> Result<Command> {
    let mut command = Command::new("java");
    // These only shorten its start.
    command.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]);
    command.args(["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", "-Xmx256m", "-cp"]);
    let paths = names.iter().map(|name| Ok(format!("{0}:{0}/*", tool(name)?.display())));
    command.arg(paths.collect::<Result<Vec<_>>>()?.join(":"));
    Ok(command)
}

/// A child process, which ends when this is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill_process(Pid::from_child(&self.0), signal)?)
    }

    pub fn set_paused(&self, is_paused: bool) -> Result<()> {
        self.signal(if is_paused { Signal::STOP } else { Signal::CONT })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A port below those that the system hands out, so that it stays free while its server is down.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let turn = std::process::id() % 24 * 500 + TAKEN.fetch_add(1, Ordering::Relaxed);
        let port = 20_000 + (turn % 12_000) as u16;
        if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() {
            return port;
        }
    }
}

/// Tries until it works. The patience is for a machine that is very busy.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(error) if began.elapsed().as_secs() >= 90 => return Err(format!("{what}: {error}").into()),
            Err(_) => std::thread::sleep(Duration::from_millis(2) + began.elapsed() / 20),
            done => return done,
        }
    }
}

/// A `redis-server` on loopback with a folder of its own, which can be started again after a crash.
pub struct Server {
    pub port: u16,
    program: PathBuf,
    folder: PathBuf,
}

impl Server {
    pub fn new(series: &str, folder: PathBuf, settings: &str) -> Result<Self> {
        let port = free_port();
        std::fs::create_dir_all(&folder)?;
        let common = format!("bind 127.0.0.1\nport {port}\nsave \"\"\n");
        std::fs::write(folder.join("redis.conf"), common + settings)?;
        Ok(Server { port, program: tool(&format!("redis-{series}/bin/redis-server"))?, folder })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("redis.conf").current_dir(&self.folder);
        command
    }

    pub fn start(&self, mut command: Command) -> Result<(Process, Connection)> {
        let log = File::options().create(true).append(true).open(self.folder.join("log"))?;
        let process = Process(command.stderr(log.try_clone()?).stdout(log).spawn()?);
        // The log is read first, so that nothing is ever sent to a stranger who took the port.
        let connection = eventually("starting Redis", || {
            let log = std::fs::read_to_string(self.folder.join("log"))?;
            let mut own_lines = log.lines().filter(|line| line.starts_with(&format!("{}:", process.0.id())));
            if !own_lines.any(|line| line.contains("Ready to accept") || line.contains("Sentinel ID")) {
                return Err(log.into());
            }
            Connection::open(self.port)
        })?;
        Ok((process, connection))
    }
}
