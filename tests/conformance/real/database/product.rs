//! What differs from one database to the other, and a running server of either.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use leaseline::plan::Plan;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::Result;
use crate::system::{Process, eventually, free_port};

pub trait Product: Sync {
    fn name(&self) -> &'static str;

    fn program(&self) -> Result<PathBuf>;

    /// What must run on the empty folder first.
    fn preparation(&self, _folder: &Path) -> Result<Option<Command>> {
        Ok(None)
    }

    fn arguments(&self, plan: &Plan, folder: &Path, port: u16) -> Vec<String>;

    /// Ends the server at once, with nothing left behind.
    fn stop_signal(&self) -> Signal;

    /// It connects by a socket in the server's folder, so it never reaches a stranger who took the port.
    fn console(&self, server: &Server) -> Result<Command>;

    fn schema(&self) -> String;

    fn url(&self, port: u16) -> String;
}

pub fn name_and_version(product: &dyn Product) -> Result<String> {
    let said = String::from_utf8(Command::new(product.program()?).arg("--version").output()?.stdout)?;
    let version = said.split([' ', '-', '\n']).find(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    Ok(format!("{} {}", product.name(), version.ok_or("the database tells no version")?))
}

/// Neither database runs as root.
fn other_user() -> Option<u32> {
    const NOBODY: u32 = 65_534;
    rustix::process::geteuid().is_root().then_some(NOBODY)
}

pub fn spawn(command: &mut Command, folder: &Path, log: &File) -> Result<Process> {
    if let Some(user) = other_user() {
        command.uid(user).gid(user);
    }
    command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let program = command.get_program().display().to_string();
    Ok(Process(command.spawn().map_err(|error| format!("starting {program}: {error}"))?))
}

/// On loopback, with files that go when it does.
pub struct Server {
    pub port: u16,
    command: Command,
    process: Process,
    stop_signal: Signal,
    folder: TempDir,
}

impl Server {
    pub fn start(product: &dyn Product, plan: &Plan, log: &File) -> Result<Self> {
        let (folder, port) = (TempDir::with_prefix("leaseline-db-")?, free_port());
        std::os::unix::fs::chown(folder.path(), other_user(), other_user())?;
        if let Some(mut preparation) = product.preparation(folder.path())?
            && !spawn(&mut preparation, folder.path(), log)?.0.wait()?.success()
        {
            return Err(format!("{} could not make its files; see database.log", product.name()).into());
        }
        let mut command = Command::new(product.program()?);
        command.args(product.arguments(plan, folder.path(), port));
        let process = spawn(&mut command, folder.path(), log)?;
        let mut server = Server { port, command, process, stop_signal: product.stop_signal(), folder };
        server.await_start(product).map(|()| server)
    }

    pub fn restart(&mut self, product: &dyn Product, log: &File) -> Result<()> {
        self.process = spawn(&mut self.command, self.folder.path(), log)?;
        self.await_start(product)
    }

    pub fn stop(&mut self) {
        if matches!(self.process.0.try_wait(), Ok(None)) && self.process.signal(self.stop_signal).is_ok() {
            _ = self.process.0.wait();
        }
    }

    fn await_start(&mut self, product: &dyn Product) -> Result<()> {
        match eventually("starting the database", || self.has_started(product))? {
            true => Ok(()),
            false => Err(format!("{} ended; see database.log", product.name()).into()),
        }
    }

    /// An error while it is too early to say.
    fn has_started(&mut self, product: &dyn Product) -> Result<bool> {
        if self.process.0.try_wait()?.is_some() {
            return Ok(false);
        }
        let tried = product.console(self)?.stdin(Stdio::null()).output()?;
        if tried.status.success() { Ok(true) } else { Err(String::from_utf8_lossy(&tried.stderr).into()) }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}
