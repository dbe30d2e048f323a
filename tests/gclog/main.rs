//! The GC log reader. `logs/` holds real output, recorded by `workload/record.sh`.

mod command;
mod fuzz;
mod recorded;
mod records;
#[path = "../support/seeded.rs"]
mod seeded;
mod views;

use leaseline::gclog::{Log, Problem, Reader};

const LOGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gclog/logs");

fn recording(name: &str) -> String {
    std::fs::read_to_string(format!("{LOGS}/{name}.log")).unwrap()
}

fn read(text: impl AsRef<[u8]>) -> Result<Log, Problem> {
    let mut reader = Reader::default();
    reader.feed(text.as_ref());
    reader.finish()
}

/// Starts and lengths, in microseconds.
fn stops(text: &str) -> Vec<(i64, i64)> {
    read(text).unwrap().stops.iter().map(|stop| (stop.start, stop.length)).collect()
}
