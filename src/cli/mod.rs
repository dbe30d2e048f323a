//! The command line. Exit 0 is success, 1 a failed expectation or nothing found, 2 bad input.

mod check;
mod export;
mod fixes;
mod gclog;
mod hunt;
mod input;
mod link;
mod many;
mod odds;
mod render;
mod run;
mod sweep;
mod table;
mod verify;

use std::io::{BufWriter, ErrorKind, Write, stdout};
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use serde::Serialize;

use crate::export::schema::schema;
use crate::text::Lang;
use input::Source;

/// See whether two clients hold the same Redis lock, and why.
///
/// FILE is a scenario file, `-` for standard input, or a share link.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The language of messages and pictures [default: from LC_ALL, LC_MESSAGES or LANG]
    #[arg(long, global = true, ignore_case = true)]
    lang: Option<Language>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    En,
    Zh,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scenario and print the verdict
    Run(run::Options),
    /// Hold each scenario, lesson, or `leaseline` fence of a Markdown file to what it claims
    Check(check::Options),
    /// Draw the timeline as an SVG picture
    Render(render::Options),
    /// List the stops in a GC log
    Gclog(gclog::Options),
    /// Print a scenario's share link
    Link(link::Options),
    /// Run many seeds, and print how often each harm occurs
    Odds(odds::Options),
    /// Run a grid over one or two settings, as CSV or SVG
    Sweep(sweep::Options),
    /// Try every fault on the design, and print the smallest that causes each harm
    Verify(verify::Options),
    /// Try the usual fixes, and rate each against every fault like the scenario's own
    Fixes(fixes::Options),
    /// Print the scenario with the smallest added fault that breaks it
    Hunt(hunt::Options),
    /// Write a report, a sequence diagram or the trace
    Export(export::Options),
    /// Print a JSON Schema of the scenario file, for editors
    Schema,
}

/// Why a command stopped, ready to print.
enum Failure {
    /// An expectation failed, or a search found nothing. The command has said so.
    Unmet,
    BadInput(String),
}

type Outcome = Result<(), Failure>;

/// A reader that has gone, as `head` does, is no error.
fn printed(result: std::io::Result<()>) -> Outcome {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::BadInput(error.to_string())),
        _ => Ok(()),
    }
}

/// Writes a line to standard output.
fn print(line: impl std::fmt::Display) -> Outcome {
    printed(writeln!(stdout().lock(), "{line}"))
}

fn print_json(value: &impl Serialize) -> Outcome {
    let mut out = BufWriter::new(stdout().lock());
    let written = serde_json::to_writer_pretty(&mut out, value).map_err(std::io::Error::from);
    printed(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()))
}

/// Writes a whole document to a file, or to standard output for none or `-`.
fn write(path: Option<&Path>, document: &str) -> Outcome {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => std::fs::write(path, document)
            .map_err(|error| Failure::BadInput(format!("{}: {error}", path.display()))),
        None => print(document.trim_end()),
    }
}

fn locale() -> Lang {
    let mut settings =
        ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    settings.find(|tag| !tag.is_empty()).map_or(Lang::En, |tag| Lang::from_tag(&tag))
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let lang = match arguments.lang {
        Some(Language::En) => Lang::En,
        Some(Language::Zh) => Lang::Zh,
        None => locale(),
    };
    let outcome = match arguments.command {
        Command::Run(options) => run::run(&options, lang),
        Command::Check(options) => check::check(&options, lang),
        Command::Render(options) => render::render(&options, lang),
        Command::Gclog(options) => gclog::gclog(&options, lang),
        Command::Link(options) => link::link(&options, lang),
        Command::Odds(options) => odds::odds(&options, lang),
        Command::Sweep(options) => sweep::sweep(&options, lang),
        Command::Verify(options) => verify::verify(&options, lang),
        Command::Fixes(options) => fixes::fixes(&options, lang),
        Command::Hunt(options) => hunt::hunt(&options, lang),
        Command::Export(options) => export::export(&options, lang),
        Command::Schema => print_json(&schema(lang)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Unmet) => ExitCode::from(1),
        Err(Failure::BadInput(message)) => {
            eprintln!("leaseline: {message}");
            ExitCode::from(2)
        }
    }
}
