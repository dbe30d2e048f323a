//! A running sample. Its stand-ins print each call on a line, with ` | ` between the words, and wait for an answer.
//!
//! The calls are `begin`, an SQL statement, `commit`, `rollback`, `work`, `call` and the sequencer's `next`. Around
//! each job come `idle`, and `threw` if it did. Any answer lets a call return, but `fail` makes it throw, `done` gives
//! a row whose work is done, `refused` makes an update match no row, and `until stopped` makes the work last until the job is told to stop.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::Result;
use crate::case::Case;
use crate::system::{Process, java_with, tool};

/// For a machine that is very busy.
const PATIENCE: Duration = Duration::from_secs(60);
/// Above any token that a fresh store gives.
pub const FIRST_SEQUENCED: i64 = 7001;

pub struct Program {
    pub process: Process,
    calls: Receiver<String>,
    is_waiting: bool,
}

fn command(case: &Case, folder: &Path) -> Result<Command> {
    let (module, installed) = (&case.module, case.target.installed());
    let mut command;
    match case.sample.language {
        "Java" => {
            command = java_with(&[&folder.join("java/classes").to_string_lossy(), &installed])?;
            command.args(["samples.StandIns", module]);
        }
        "Python" => {
            command = Command::new(tool("python/bin/python")?);
            command.env("PYTHONPATH", tool(&installed)?).env("PYTHONUTF8", "1");
            command.arg(folder.join(format!("python/{module}.py")));
        }
        "Go" => {
            command = Command::new(folder.join("go/program"));
            command.arg(module);
        }
        _ => {
            command = Command::new("node");
            command.arg(folder.join(format!("node/{module}.mjs")));
        }
    }
    Ok(command)
}

impl Program {
    /// Returns when it is ready to run the job.
    pub fn start(case: &Case, folder: &Path, ports: &[u16], log: File) -> Result<Program> {
        let mut command = command(case, folder)?;
        command.args(ports.iter().map(|port| format!("127.0.0.1:{port}")));
        let mut process = Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn()?);
        let lines = BufReader::new(process.0.stdout.take().ok_or("it has no output")?).lines();
        let (sender, calls) = channel();
        std::thread::spawn(move || lines.map_while(|line| line.ok()).try_for_each(|line| sender.send(line)));
        let mut program = Program { process, calls, is_waiting: false };
        program.expect(&["idle"])?;
        Ok(program)
    }

    pub fn answer(&mut self, answer: &str) -> Result<()> {
        self.is_waiting = false;
        Ok(writeln!(self.process.0.stdin.as_ref().ok_or("it has no input")?, "{answer}")?)
    }

    /// Lets the job go on to its next call, and keeps it there.
    pub fn next(&mut self) -> Result<String> {
        static SEQUENCER: AtomicI64 = AtomicI64::new(FIRST_SEQUENCED);
        if self.is_waiting {
            self.answer("ok")?;
        }
        loop {
            let call = self.calls.recv_timeout(PATIENCE).map_err(|error| format!("no call came: {error}"))?;
            if !call.starts_with("next | ") {
                self.is_waiting = true;
                return Ok(call);
            }
            self.answer(&SEQUENCER.fetch_add(1, Ordering::Relaxed).to_string())?;
        }
    }

    pub fn expect(&mut self, calls: &[&str]) -> Result<()> {
        for &expected in calls {
            let call = self.next()?;
            if call != expected {
                return Err(format!("the job called `{call}`, and not `{expected}`").into());
            }
        }
        Ok(())
    }

    /// The next call, with a token wherever it has `TOKEN`. Returns that.
    pub fn expect_token(&mut self, expected: &str) -> Result<i64> {
        let call = self.next()?;
        let place = expected.split(" | ").position(|word| word == "TOKEN").ok_or("no token is expected")?;
        match call.split(" | ").nth(place) {
            Some(token) if call == expected.replace("TOKEN", token) => Ok(token.parse()?),
            _ => Err(format!("the job called `{call}`, and not `{expected}`").into()),
        }
    }

    /// Lets the job go on, into a lock call that does not return yet.
    pub fn expect_to_wait(&mut self) -> Result<()> {
        self.answer("ok")?;
        match self.calls.recv_timeout(Duration::from_millis(1200)) {
            Ok(call) => Err(format!("the job did not wait, and called `{call}`").into()),
            Err(_) => Ok(()),
        }
    }
}
