//! The SQL that both databases take. A write signs the row, and a trigger copies that into the journal, so an entry
//! is seen exactly when its write is.

use leaseline::scenario::Guard;
use leaseline::trace::{JobEvent, ThreadId};

use super::Request;
use crate::Result;

pub const TABLES: &str = "\
CREATE TABLE record (id INT PRIMARY KEY, version INT DEFAULT 0, taken INT DEFAULT 0, token BIGINT DEFAULT 0,
  thread INT, job INT, version_read INT);
CREATE TABLE journal (id INT, version INT, taken INT, token BIGINT, thread INT, job INT, version_read INT,
  PRIMARY KEY (id, version));";

/// What the trigger inserts.
pub const NEW_ENTRY: &str =
    "NEW.id, NEW.version, NEW.taken, NEW.token, NEW.thread, NEW.job, NEW.version_read";

pub const JOURNAL: &str =
    "SELECT id, version, taken, token, thread, job, version_read FROM journal ORDER BY id, version;";

/// Stands for the version of a job that has not read.
const UNREAD: i64 = -1;

pub fn fill(records: usize) -> String {
    (0..records).map(|id| format!("INSERT INTO record (id) VALUES ({id});")).collect()
}

pub fn select(request: &Request, locks_row: bool) -> String {
    let ending = if locks_row { " FOR UPDATE" } else { "" };
    format!("SELECT version, taken FROM record WHERE id = {}{ending}", request.record.index())
}

pub fn raise_token(request: &Request) -> String {
    format!(
        "UPDATE record SET token = GREATEST(token, {}) WHERE id = {}",
        request.token,
        request.record.index()
    )
}

/// The guard is in the `WHERE`, so a write that it refuses changes no row.
pub fn update(request: &Request) -> String {
    let &Request { job, token, known, .. } = request;
    let (id, thread) = (request.record.index(), request.thread.index());
    let taken = known.map_or("taken + 1".into(), |row| (row.taken + 1).to_string());
    let read = request.read.map_or(UNREAD, i64::from);
    let guard = match request.guard {
        Guard::None => String::new(),
        Guard::Fencing | Guard::FencingReads => format!(" AND token <= {token}"),
        Guard::VersionCas => format!(" AND version = {}", known.map_or(UNREAD, |row| row.version.into())),
        Guard::UniqueKey => unreachable!("the harness refuses it on a real database"),
    };
    format!(
        "UPDATE record SET version = version + 1, taken = {taken}, token = {token}, \
         thread = {thread}, job = {job}, version_read = {read} WHERE id = {id}{guard}"
    )
}

/// A line of [`JOURNAL`]'s answer.
pub fn parse_entry(entry: &str) -> Result<(ThreadId, JobEvent)> {
    let [_, _, taken, token, thread, job, read] = entry.split('\t').collect::<Vec<_>>()[..] else {
        return Err(format!("the journal has {entry:?}").into());
    };
    let write = JobEvent::Write {
        job: job.parse()?,
        read: read.parse().ok(),
        token: token.parse()?,
        accepted: true,
        taken: taken.parse()?,
    };
    Ok((ThreadId::new(thread.parse()?), write))
}
