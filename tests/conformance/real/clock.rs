//! A process's wall clock, which libfaketime steps. Its monotonic clock is left alone.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::SystemTime;

use leaseline::plan::Plan;
use leaseline::scenario::{FaultKind, MS, Micros, Offset, SECOND};
use leaseline::trace::Party;

use crate::Result;
use crate::system::tool;

#[derive(Default)]
pub struct WallClock {
    /// Where libfaketime reads the offset. Only a clock that is going to jump has one.
    file: Option<PathBuf>,
    offset: AtomicI64,
}

pub fn jumps(plan: &Plan, party: Party) -> bool {
    plan.faults.iter().any(|fault| fault.kind == FaultKind::ClockJump && fault.on.contains(&party))
}

impl WallClock {
    pub fn new(plan: &Plan, party: Party, folder: &Path) -> Result<Self> {
        if !jumps(plan, party) {
            return Ok(WallClock::default());
        }
        let file = folder.join(format!("clock{}", party.number()));
        std::fs::create_dir_all(folder)?;
        std::fs::write(&file, "+0")?;
        Ok(WallClock { file: Some(file), offset: AtomicI64::new(0) })
    }

    /// Makes the program read this clock.
    pub fn install(&self, command: &mut Command) -> Result<()> {
        if let Some(file) = &self.file {
            command.env("LD_PRELOAD", std::fs::read_to_string(tool("faketime-library")?)?);
            command.env("FAKETIME_TIMESTAMP_FILE", file).env("FAKETIME_NO_CACHE", "1");
            // With the fix, every timed wait of a JVM returns at once.
            command.env("FAKETIME_DONT_FAKE_MONOTONIC", "1").env("FAKETIME_FORCE_MONOTONIC_FIX", "0");
        }
        Ok(())
    }

    pub fn jump(&self, by: Offset) -> Result<()> {
        let file = self.file.as_ref().ok_or("this clock cannot jump")?;
        let step: Micros = if by.backwards { -by.size.low } else { by.size.low };
        let offset = self.offset.fetch_add(step, SeqCst) + step;
        // The process may read the file at any moment, so it is replaced whole.
        let draft = file.with_extension("new");
        std::fs::write(&draft, format!("{:+.6}", offset as f64 / SECOND as f64))?;
        Ok(std::fs::rename(draft, file)?)
    }

    pub fn now_ms(&self) -> i64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64 + self.offset.load(SeqCst) / MS
    }
}
