//! The command line. Exit 0 is success, 1 a failed expectation or nothing found, 2 bad input.

mod check;
mod export;
mod gclog;
mod hunt;
mod input;
mod many;
mod odds;
mod render;
mod run;
mod sweep;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};

use crate::scenario::link;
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
    Link {
        file: String,
        /// Where the page is hosted; without it, only the fragment is printed
        #[arg(long, value_name = "URL")]
        base: Option<String>,
        /// Make it a question: the outcome is hidden, and titles, comments and notes are left out
        #[arg(long)]
        question: bool,
        /// Give the question a Reveal button
        #[arg(long, requires = "question")]
        reveal: bool,
    },
    /// Run many seeds, and print how often each harm occurs
    Odds(odds::Options),
    /// Run a grid over one or two settings, as CSV or SVG
    Sweep(sweep::Options),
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

/// Writes a line to standard output. A reader that has gone, as `head` does, is no error.
fn print(line: impl std::fmt::Display) -> Outcome {
    match writeln!(std::io::stdout().lock(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::BadInput(error.to_string()))
        }
        _ => Ok(()),
    }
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
        Command::Link { file, base, question, reveal } => {
            print_link(&file, base.as_deref().unwrap_or_default(), question.then_some(reveal), lang)
        }
        Command::Odds(options) => odds::odds(&options, lang),
        Command::Sweep(options) => sweep::sweep(&options, lang),
        Command::Hunt(options) => hunt::hunt(&options, lang),
        Command::Export(options) => export::export(&options, lang),
        Command::Schema => print(format_args!("{:#}", crate::export::schema::schema(lang))),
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

/// `reveal` is set for a question.
fn print_link(file: &str, base: &str, reveal: Option<bool>, lang: Lang) -> Outcome {
    let source = Source::read(file, lang)?;
    let (scenario, _) = source.load(lang)?;
    let text = reveal.map_or(source.text, |reveal| crate::lesson::candidate_text(&scenario, reveal));
    print(link::join(base, &link::encode(&text)))
}
