//! `leaseline render`

use std::path::PathBuf;

use super::{Outcome, Source, write};
use crate::draw::{self, Theme};
use crate::export::svg;
use crate::text::Lang;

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

pub(super) fn render(options: &Options, lang: Lang) -> Outcome {
    let (scenario, run) = Source::read(&options.file, lang)?.run(lang)?;
    let drawing = draw::Options::still(&run, lang, options.look.theme(), options.look.width.into());
    write(options.output.as_deref(), &svg::picture(&run, &scenario, &drawing))
}
