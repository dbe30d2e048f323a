//! Who wrote the record behind a key, to tell when a write is bad.

use crate::analysis::Write;
use crate::scenario::ResourceKind;

#[derive(Clone, Copy)]
struct Versioned {
    write: Write,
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
    /// Takes a write, and the version that its job read. If it is bad, returns the write that makes it so.
    pub fn write(&mut self, write: Write, read: Option<u32>, kind: ResourceKind) -> Option<Write> {
        let version = self.latest.map_or(0, |latest| latest.version) + 1;
        let previous = self.latest.replace(Versioned { write, version })?;
        if !previous.write.is_by_same_job(write) {
            self.latest_by_another = Some(previous);
        }
        let spoiler = match kind {
            ResourceKind::Once => self.latest_by_another.or(Some(previous)),
            ResourceKind::Counter => {
                self.latest_by_another.filter(|other| read.is_some_and(|read| read < other.version))
            }
        };
        spoiler.map(|spoiler| spoiler.write)
    }
}
