//! Reads a GC log, in chunks cut anywhere, and finds when the process stood still.
//!
//! ```
//! let mut reader = leaseline::gclog::Reader::default();
//! reader.feed(b"[50.000s][info][gc] GC(7) Pause Full (System.gc()) 9G->8G(9G) 420");
//! reader.feed(b"00.000ms\n");
//! let stop = reader.finish().unwrap().stops[0];
//! assert_eq!((stop.start, stop.length), (8_000_000, 42_000_000));
//! ```

mod go;
mod legacy;
mod log;
mod markup;
mod node;
mod scan;
mod stamp;
mod timeline;
mod unified;

pub use log::{Log, Stop};

use timeline::Timeline;

/// The rest of a longer line is dropped.
const LONGEST_LINE: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Dialect {
    /// `-XX:+PrintGC` and its relatives, up to JDK 8.
    JdkLegacy,
    /// `-Xlog`, from JDK 9.
    JdkUnified,
    Go,
    Node,
}

impl Dialect {
    pub fn word(self) -> &'static str {
        match self {
            Dialect::JdkLegacy => "jdk-legacy",
            Dialect::JdkUnified => "jdk-unified",
            Dialect::Go => "go",
            Dialect::Node => "node",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Problem {
    NotAGcLog,
    NoPauses(Dialect),
}

/// Keeps the stops and at most one line of text.
#[derive(Default)]
pub struct Reader {
    unfinished_line: Vec<u8>,
    dialects: Dialects,
}

impl Reader {
    pub fn feed(&mut self, chunk: &[u8]) {
        let mut from = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            let line = &chunk[from..end];
            if self.unfinished_line.is_empty() {
                self.dialects.read(&line[..line.len().min(LONGEST_LINE)]);
            } else {
                self.keep(line);
                self.dialects.read(&self.unfinished_line);
                self.unfinished_line.clear();
            }
            from = end + 1;
        }
        self.keep(&chunk[from..]);
    }

    pub fn finish(mut self) -> Result<Log, Problem> {
        self.dialects.read(&self.unfinished_line);
        let dialect = self.dialects.found.ok_or(Problem::NotAGcLog)?;
        self.dialects.timeline.finish(dialect).ok_or(Problem::NoPauses(dialect))
    }

    fn keep(&mut self, text: &[u8]) {
        let room = LONGEST_LINE - self.unfinished_line.len();
        self.unfinished_line.extend_from_slice(&text[..text.len().min(room)]);
    }
}

/// Offers each line to every dialect, because one file can outlive an upgrade of the JVM. None of them
/// needs its record to begin the line, so the prefixes that containers and syslog add do no harm.
#[derive(Default)]
struct Dialects {
    unified: unified::Unified,
    legacy: legacy::Legacy,
    go: go::Go,
    node: node::Node,
    timeline: Timeline,
    /// That of the first stop, or until then of the last line that was understood.
    found: Option<Dialect>,
}

impl Dialects {
    fn read(&mut self, line: &[u8]) {
        let line = markup::plain(line);
        let line = line.trim_ascii();
        let timeline = &mut self.timeline;
        let undecided = timeline.is_empty();
        let dialect = match line {
            [] => return,
            _ if self.unified.read(line, timeline).is_some() => Dialect::JdkUnified,
            _ if self.node.read(line, timeline).is_some() => Dialect::Node,
            _ if self.go.read(line, timeline).is_some() => Dialect::Go,
            _ if self.legacy.read(line, timeline).is_some() => Dialect::JdkLegacy,
            _ => return,
        };
        if undecided {
            self.found = Some(dialect);
        }
    }
}
