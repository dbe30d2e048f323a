//! Who wrote the record behind a key, to tell when a write rests on an outdated read.

use crate::trace::ThreadId;
#[derive(Clone, Copy)]
struct Write {
    thread: ThreadId,
    job: u32,
    /// The record's version after it.
    version: u32,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    latest: Option<Write>,
    /// The latest by any job but that of `latest`.
    latest_by_another: Option<Write>,
}

impl Record {
    /// Takes a write. If another job wrote since this one read, returns that job's thread.
    pub fn write(&mut self, thread: ThreadId, job: u32, read: Option<u32>) -> Option<ThreadId> {
        let version = self.latest.map_or(0, |latest| latest.version) + 1;
        let previous = self.latest.replace(Write { thread, job, version });
        if previous.is_some_and(|previous| previous.thread != thread || previous.job != job) {
            self.latest_by_another = previous;
        }
        let other = self.latest_by_another?;
        (read? < other.version).then_some(other.thread)
    }
}
