//! A log of what the clients send and receive, as the proxy sees it.

use std::fs::File;
use std::io::{LineWriter, Write};
use std::path::Path;
use std::sync::Mutex;

use leaseline::redis::Answer;
use leaseline::scenario::{Micros, SECOND};

use crate::{Result, resp};

const LONGEST_WORD: usize = 40;
const LONGEST_LINE: usize = 200;

pub struct Traffic(Mutex<LineWriter<File>>);

impl Traffic {
    pub fn create(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        Ok(Traffic(Mutex::new(LineWriter::new(File::create(folder.join("traffic"))?))))
    }

    pub fn note(&self, at: Micros, link: &str, what: &str) {
        _ = writeln!(self.0.lock().unwrap(), "{:.3} {link} {what}", at as f64 / SECOND as f64);
    }
}

/// Redis's commands and replies as words, and anything else as escaped bytes.
pub fn describe(bytes: &[u8]) -> String {
    let mut rest = bytes;
    let messages: Vec<_> = std::iter::from_fn(|| resp::read(&mut rest).ok()).map(|it| spell(&it)).collect();
    let text = if messages.is_empty() { bytes.escape_ascii().to_string() } else { messages.join("; ") };
    text.chars().take(LONGEST_LINE).collect()
}

fn spell(message: &Answer) -> String {
    match message {
        Answer::Array(parts) => parts.iter().map(spell).collect::<Vec<_>>().join(" "),
        Answer::Bulk(word) => word.escape_debug().take(LONGEST_WORD).collect(),
        other => other.to_string(),
    }
}
