//! Who wrote a record, to tell when a write is bad.

use crate::analysis::Act;
use crate::scenario::ResourceKind;
use crate::server::DataRules;

#[derive(Clone, Copy)]
struct Versioned {
    write: Act,
    /// The record's version after it.
    version: u32,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    latest: Option<Versioned>,
    /// The latest by any job but that of `latest`.
    latest_by_another: Option<Versioned>,
}

impl Record {
    pub fn latest_write(&self) -> Option<Act> {
        self.latest.map(|latest| latest.write)
    }

    /// Takes a write, and the version that its job read. If it is bad, returns the write that makes it so.
    pub fn write(&mut self, write: Act, read: Option<u32>, rules: &DataRules) -> Option<Act> {
        let version = self.latest.map_or(0, |latest| latest.version) + 1;
        let previous = self.latest.replace(Versioned { write, version })?;
        if !previous.write.is_by_same_job(write) {
            self.latest_by_another = Some(previous);
        }
        let spoiler = match rules.kind {
            ResourceKind::Once => self.latest_by_another.or(Some(previous)),
            ResourceKind::Counter => {
                let unseen =
                    self.latest_by_another.filter(|other| read.is_some_and(|read| read < other.version));
                // A job that has not looked since the last write takes one even if none is left.
                let is_blind = read.is_none() || previous.write.is_by_same_job(write);
                let is_overdrawn = rules.value.is_some_and(|value| value < version.into());
                unseen.or((is_blind && is_overdrawn).then_some(previous))
            }
        };
        spoiler.map(|spoiler| spoiler.write)
    }
}
