//! `leaseline gclog`

use std::io::{BufReader, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Failure, Outcome, input, print};
use crate::gclog::{Log, Problem, Reader, Stop};
use crate::scenario::MS;
use crate::scenario::time::{decimal, spell_clock};
use crate::text::Lang;
use crate::text::gclog::{LONGEST_STOPS, UNTIMED, UPTIME_ONLY};

const CHUNK_BYTES: usize = 256 * 1024;
/// A smaller file is read before a bar could be seen.
const LARGE_BYTES: u64 = 32 * 1024 * 1024;
const LISTED_STOPS: usize = 5;
const STOPS_PER_WRITE: usize = 4096;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A GC log of a JVM, Go or Node, or `-` for standard input
    file: String,
    /// Print every stop, as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn gclog(options: &Options, lang: Lang) -> Outcome {
    let file = &options.file;
    let log = read(file)?.finish().map_err(|problem| {
        let message = format!("{file}: {}", lang.log_problem(problem));
        if problem == Problem::NotAGcLog {
            return Failure::BadInput(message);
        }
        eprintln!("leaseline: {message}");
        Failure::Unmet
    })?;
    if options.json { print_json(&log) } else { print_summary(&log, lang) }
}

struct Feed(Reader);

impl Write for Feed {
    fn write(&mut self, chunk: &[u8]) -> std::io::Result<usize> {
        self.0.feed(chunk);
        Ok(chunk.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn read(file: &str) -> Result<Reader, Failure> {
    let mut source = BufReader::with_capacity(CHUNK_BYTES, progress(file).wrap_read(input::open(file)?));
    let mut feed = Feed(Reader::default());
    std::io::copy(&mut source, &mut feed).map_err(|error| Failure::BadInput(format!("{file}: {error}")))?;
    Ok(feed.0)
}

fn progress(file: &str) -> ProgressBar {
    let size = std::fs::metadata(file).map_or(0, |metadata| metadata.len());
    match ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}") {
        Ok(style) if size >= LARGE_BYTES && std::io::stderr().is_terminal() => {
            ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear)
        }
        _ => ProgressBar::hidden(),
    }
}

fn print_summary(log: &Log, lang: Lang) -> Outcome {
    print(lang.log_summary(log))?;
    if log.clock.is_none() {
        print(lang.of(if log.timed { UPTIME_ONLY } else { UNTIMED }))?;
    }
    print(format_args!("\n{}", lang.of(LONGEST_STOPS)))?;
    log.longest(LISTED_STOPS)
        .iter()
        .try_for_each(|&stop| print(format_args!("  {}", lang.log_stop(log, stop))))
}

/// Written piece by piece: as one JSON value, millions of stops would take more memory than the log's text.
fn print_json(log: &Log) -> Outcome {
    let time = |time| if log.timed { decimal(time, MS) } else { "null".into() };
    print(format_args!(
        "{{\n  \"dialect\": \"{}\",\n  \"clock\": {},\n  \"from_ms\": {},\n  \"to_ms\": {},\n  \"count\": {},\n  \
         \"max_ms\": {},\n  \"total_ms\": {},\n  \"pauses\": [",
        log.dialect.word(),
        serde_json::Value::from(log.clock.map(spell_clock)),
        time(log.from),
        time(log.to),
        log.stops.len(),
        decimal(log.max_nanos, 1000 * MS),
        decimal(log.total_nanos, 1000 * MS),
    ))?;
    let entry = |stop: &Stop| {
        format!("    {{ \"start_ms\": {}, \"duration_ms\": {} }}", time(stop.start), decimal(stop.length, MS))
    };
    let mut batches = log.stops.chunks(STOPS_PER_WRITE).peekable();
    while let Some(batch) = batches.next() {
        let entries: Vec<_> = batch.iter().map(entry).collect();
        print(entries.join(",\n") + if batches.peek().is_some() { "," } else { "" })?;
    }
    print("  ]\n}")
}
