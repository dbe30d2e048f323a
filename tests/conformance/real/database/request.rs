//! What a job brings to a read or a write.

use leaseline::scenario::Guard;
use leaseline::trace::{JobEvent, RecordId, Row, ThreadId};

pub struct Request {
    pub record: RecordId,
    pub guard: Guard,
    pub thread: ThreadId,
    pub job: u32,
    /// The fencing token, or 0.
    pub token: i64,
    /// The version that the job read, and the row as it takes it to be after its own writes.
    pub read: Option<u32>,
    pub known: Option<Row>,
}

impl Request {
    /// Its write, with what that stored, or `None` if it was refused.
    pub fn event(&self, stored: Option<u32>) -> JobEvent {
        JobEvent::Write {
            job: self.job,
            read: self.read,
            token: self.token as u32,
            accepted: stored.is_some(),
            taken: stored.unwrap_or(0),
        }
    }
}
