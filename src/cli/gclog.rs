//! `leaseline gclog`

use std::io::{BufReader, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::{Failure, Outcome, input, print, print_json};
use crate::export::json::{Lines, Milliseconds};
use crate::gclog::{Log, Problem, Reader};
use crate::scenario::time::spell_clock;
use crate::text::Lang;
use crate::text::gclog::{LONGEST_STOPS, UNTIMED, UPTIME_ONLY};

const CHUNK_BYTES: usize = 256 * 1024;
/// A smaller file is read before a bar could be seen.
const LARGE_BYTES: u64 = 32 * 1024 * 1024;
const LISTED_STOPS: usize = 5;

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
    if options.json { print_json(&as_json(&log)) } else { print_summary(&log, lang) }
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

/// Times are `null` if the log has none.
#[derive(Serialize)]
struct LogJson<Pauses> {
    dialect: &'static str,
    clock: Option<String>,
    from_ms: Option<Milliseconds>,
    to_ms: Option<Milliseconds>,
    count: usize,
    max_ms: Milliseconds,
    total_ms: Milliseconds,
    pauses: Pauses,
}

#[derive(Serialize)]
struct PauseJson {
    start_ms: Option<Milliseconds>,
    duration_ms: Milliseconds,
}

fn as_json(log: &Log) -> impl Serialize {
    let time = |time| log.timed.then_some(Milliseconds::from_micros(time));
    let pauses = log.stops.iter().map(move |stop| PauseJson {
        start_ms: time(stop.start),
        duration_ms: Milliseconds::from_micros(stop.length),
    });
    LogJson {
        dialect: log.dialect.word(),
        clock: log.clock.map(spell_clock),
        from_ms: time(log.from),
        to_ms: time(log.to),
        count: log.stops.len(),
        max_ms: Milliseconds::from_nanos(log.max_nanos),
        total_ms: Milliseconds::from_nanos(log.total_nanos),
        pauses: Lines(pauses),
    }
}
