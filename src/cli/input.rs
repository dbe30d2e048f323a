//! Reads a scenario from a file, standard input or a share link.

use std::io::{ErrorKind, Read};

use super::Failure;
use crate::analysis::Run;
use crate::export::fences::{Fence, fences};
use crate::plan;
use crate::plan::Plan;
use crate::scenario::{Cause, Error, Limit, Scenario, link};
use crate::sim::World;
use crate::text::{Lang, cli::NOT_UTF8};
use crate::trace::Event;

pub(super) struct Source {
    /// What messages call it.
    pub name: String,
    pub text: String,
    /// Where its code fence opens, if it is part of a Markdown file.
    pub fence_line: Option<usize>,
}

/// A file, or standard input for `-`.
pub(super) fn open(file: &str) -> Result<Box<dyn Read>, Failure> {
    match file {
        "-" => Ok(Box::new(std::io::stdin())),
        _ => Ok(Box::new(
            std::fs::File::open(file).map_err(|error| Failure::BadInput(format!("{file}: {error}")))?,
        )),
    }
}

impl Source {
    pub fn read(file: &str, lang: Lang) -> Result<Source, Failure> {
        let is_link = link::is_link(file) && !std::path::Path::new(file).exists();
        let mut source = Source {
            name: if is_link { "link" } else { file }.into(),
            text: String::new(),
            fence_line: None,
        };
        if is_link {
            source.text = link::decode(file).map_err(|cause| source.refuse(&cause.into(), lang))?;
            return Ok(source);
        }
        let mut reader = open(file)?.take(Limit::Bytes.most() + 1);
        match reader.read_to_string(&mut source.text) {
            _ if reader.limit() == 0 => Err(source.refuse(&Cause::Limit(Limit::Bytes).into(), lang)),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Err(Failure::BadInput(format!("{file}: {}", lang.of(NOT_UTF8))))
            }
            Err(error) => Err(Failure::BadInput(format!("{file}: {error}"))),
            // A link is one word; a scenario that mentions one in a comment is not.
            Ok(_) if link::is_link(&source.text) && !source.text.trim().contains(char::is_whitespace) => {
                source.text =
                    link::decode(&source.text).map_err(|cause| source.refuse(&cause.into(), lang))?;
                Ok(source)
            }
            Ok(_) => Ok(source),
        }
    }

    /// The scenario, or for a Markdown file, each of its `leaseline` fences.
    pub fn scenarios(self) -> Vec<Source> {
        let extension = std::path::Path::new(&self.name).extension().unwrap_or_default();
        if !["md", "mdx", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            return vec![self];
        }
        // Blank lines in front make the fence's line numbers those of the file.
        let part = |fence: Fence| Source {
            name: self.name.clone(),
            text: "\n".repeat(fence.line) + &fence.text,
            fence_line: Some(fence.line),
        };
        fences(&self.text).into_iter().map(part).collect()
    }

    /// The name, with the line of the fence.
    pub fn label(&self) -> String {
        self.fence_line.map_or_else(|| self.name.clone(), |line| format!("{}:{line}", self.name))
    }

    pub fn refuse(&self, error: &Error, lang: Lang) -> Failure {
        Failure::BadInput(format!(
            "{}: {}",
            if error.line.is_some() { self.name.clone() } else { self.label() },
            lang.error(error)
        ))
    }

    pub fn load(&self, lang: Lang) -> Result<(Scenario, Plan), Failure> {
        plan::load(&self.text).map_err(|error| self.refuse(&error, lang))
    }

    /// A run that passes a limit is refused, because its figures would be wrong.
    pub fn run(&self, lang: Lang) -> Result<(Scenario, Run), Failure> {
        let (scenario, plan) = self.load(lang)?;
        let trace = World::new(&plan, plan.seed).run();
        if let Some(&(_, Event::RunEnded { cut_short, .. })) = trace.events.last() {
            self.admit(cut_short, lang)?;
        }
        Ok((scenario, Run::of(plan, trace)))
    }

    pub fn admit(&self, cut_short: Option<Limit>, lang: Lang) -> Result<(), Failure> {
        cut_short.map_or(Ok(()), |limit| Err(self.refuse(&Cause::Limit(limit).into(), lang)))
    }
}
