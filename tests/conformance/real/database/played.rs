//! The records of a scenario with no transaction and no row lock, where each statement is over at once.

use std::sync::Mutex;

use leaseline::scenario::Guard;
use leaseline::trace::Row;

use super::Request;

#[derive(Clone, Default)]
struct Record {
    row: Row,
    highest_token: i64,
}

pub struct PlayedRecords(Mutex<Vec<Record>>);

impl PlayedRecords {
    pub fn new(count: usize) -> Self {
        PlayedRecords(Mutex::new(vec![Record::default(); count]))
    }

    pub fn read(&self, request: &Request) -> Row {
        let record = &mut self.0.lock().unwrap()[request.record.index()];
        if request.guard == Guard::FencingReads {
            record.highest_token = request.token.max(record.highest_token);
        }
        record.row
    }

    /// The row afterwards, unless the guard refuses.
    pub fn write(&self, request: &Request) -> Option<Row> {
        let record = &mut self.0.lock().unwrap()[request.record.index()];
        let is_accepted = match request.guard {
            Guard::None => true,
            Guard::Fencing | Guard::FencingReads => request.token >= record.highest_token,
            Guard::VersionCas => request.known.is_some_and(|known| known.version == record.row.version),
            Guard::UniqueKey => record.row.version == 0,
        };
        is_accepted.then(|| {
            let taken = request.known.unwrap_or(record.row).taken + 1;
            record.row = Row { version: record.row.version + 1, taken };
            record.highest_token = request.token;
            record.row
        })
    }
}
