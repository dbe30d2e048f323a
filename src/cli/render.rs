//! `leaseline render`

use std::path::PathBuf;

use super::{Failure, Outcome, Source, write};
use crate::draw::{self, Theme};
use crate::export::svg;
use crate::lesson::is_concealed;
use crate::text::{Lang, cli::NO_FENCES};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// Where to write the SVG [default: standard output]
    #[arg(short, long, value_name = "OUT.svg")]
    output: Option<PathBuf>,
    #[command(flatten)]
    look: Look,
}

#[derive(clap::Args)]
pub(super) struct Look {
    #[arg(long, default_value = "light", ignore_case = true)]
    theme: ThemeName,
    /// In pixels
    #[arg(long, default_value_t = 960, value_parser = clap::value_parser!(u16).range(320..=8000))]
    pub width: u16,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ThemeName {
    Light,
    Dark,
}

impl Look {
    pub fn theme(&self) -> Theme {
        match self.theme {
            ThemeName::Light => Theme::Light,
            ThemeName::Dark => Theme::Dark,
        }
    }
}

/// Of a Markdown file's fences, the first goes to `OUT.svg`, the second to `OUT-2.svg`, and so on.
pub(super) fn render(options: &Options, lang: Lang) -> Outcome {
    let sources = Source::read(&options.file, lang)?.scenarios();
    if sources.is_empty() {
        eprintln!("leaseline: {}: {}", options.file, lang.of(NO_FENCES));
        return Err(Failure::Unmet);
    }
    for (source, number) in sources.iter().zip(1..) {
        let (scenario, run) = source.run(lang)?;
        let drawing = draw::Options {
            concealed: is_concealed(&scenario),
            ..draw::Options::still(&run, lang, options.look.theme(), options.look.width.into())
        };
        let path = options.output.as_ref().map(|path| match (number, path.file_stem()) {
            (2.., Some(stem)) if stem != "-" => {
                path.with_file_name(format!("{}-{number}.svg", stem.display()))
            }
            _ => path.clone(),
        });
        write(path.as_deref(), &svg::picture(&run, &scenario, &drawing))?;
    }
    Ok(())
}
