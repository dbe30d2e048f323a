//! `leaseline sweep`

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::many::{Cores, progress};
use super::render::Look;
use super::{Failure, Outcome, Source, write};
use crate::analysis::Measures;
use crate::draw::{Heatmap, Typeface};
use crate::explore::{Axis, Budget, Cell, Grid, finish};
use crate::export::{csv, svg};
use crate::scenario::time::spell_duration;
use crate::scenario::{Cause, Place, Scenario, Span};
use crate::text::{Lang, answers::RISK_MAP};

#[derive(clap::Args)]
pub(super) struct Options {
    file: String,
    /// The setting across, such as fault.1.at=0s..30s [default: with no --y either, the fault's start]
    #[arg(long, value_name = "PATH[=FROM..TO]")]
    x: Option<String>,
    /// The setting up, such as lock.lease=10s..90s [default: with no --x either, the fault's length]
    #[arg(long, value_name = "PATH[=FROM..TO]")]
    y: Option<String>,
    /// How many values across and up, at most 1000 each
    #[arg(long, value_name = "N[xN]", default_value = "60x40", value_parser = steps)]
    steps: Steps,
    /// Where to write; a name that ends in .svg gives a picture [default: CSV on standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write a picture whatever the name
    #[arg(long)]
    svg: bool,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    cores: Cores,
}

#[derive(Clone, Copy)]
struct Steps {
    across: usize,
    up: usize,
}

fn steps(text: &str) -> Result<Steps, String> {
    let count = |text: &str| {
        let count = text.parse().ok().filter(|count| (1..=Axis::MOST_STEPS).contains(count));
        count.ok_or_else(|| format!("expected 1 to {}, or two such numbers as in 200x100", Axis::MOST_STEPS))
    };
    let (across, up) = text.split_once('x').unwrap_or((text, text));
    Ok(Steps { across: count(across)?, up: count(up)? })
}

/// `typed` is a path, with a range or without. `choices` has the usual range of each setting.
fn axis(typed: &str, steps: usize, scenario: &Scenario, choices: &[(Place, Span)]) -> Result<Axis, Cause> {
    if let Some((path, range)) = typed.split_once('=') {
        return Axis::new(scenario, scenario.place_at(path)?, range, steps);
    }
    let place = scenario.place_at(typed)?;
    let usual = choices.iter().find(|(choice, _)| *choice == place);
    let range = usual.map(|(_, range)| range.spell(spell_duration));
    Axis::new(scenario, place, &range.unwrap_or_default(), steps)
}

impl Options {
    fn wants_picture(&self) -> bool {
        let extension = self.output.as_deref().and_then(Path::extension);
        self.svg || extension.is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
    }
}

pub(super) fn sweep(options: &Options, lang: Lang) -> Outcome {
    let source = Source::read(&options.file, lang)?;
    let (scenario, run) = source.run(lang)?;
    let choices = Axis::choices(&scenario, &run);
    let mut typed: Vec<String> = options.x.iter().chain(&options.y).cloned().collect();
    if typed.is_empty() {
        typed.extend(choices.iter().take(2).map(|&(place, _)| scenario.path_of(place)));
    }
    let axes = typed.iter().zip([options.steps.across, options.steps.up]).map(|(typed, steps)| {
        axis(typed, steps, &scenario, &choices)
            .map_err(|cause| Failure::BadInput(format!("{typed}: {}", lang.cause(&cause))))
    });
    let axes = axes.collect::<Result<Vec<_>, _>>()?;
    let grid =
        Grid::new(&scenario, axes[0], axes.get(1).copied()).map_err(|error| source.refuse(&error, lang))?;

    let columns = grid.x.steps;
    let bar = progress((columns * grid.rows()) as u64);
    let cell = |grid: &mut Grid, index: usize| {
        let measures = finish(grid.measure(index % columns, index / columns, &Budget::default()), || {});
        if !bar.is_hidden() {
            bar.inc(1);
        }
        measures
    };
    let cells: Vec<Option<Measures>> = options
        .cores
        .run(|| (0..columns * grid.rows()).into_par_iter().map_init(|| grid.clone(), cell).collect())?;
    drop(bar);

    if !options.wants_picture() {
        return write(options.output.as_deref(), &csv::sweep(&scenario, &grid, &cells));
    }
    let cells: Vec<Option<Cell>> = cells.iter().map(|cell| cell.as_ref().map(Cell::from)).collect();
    let map = Heatmap {
        scenario: &scenario,
        x: grid.x,
        y: grid.y,
        cells: &cells,
        here: grid.position(&run.plan, &scenario),
    };
    let names: Vec<String> = axes.iter().map(|axis| lang.axis(axis.place, &scenario)).collect();
    let theme = options.look.theme();
    write(
        options.output.as_deref(),
        &svg::document(
            &[map.draw(lang, theme, Typeface::ARIAL, options.look.width.into())],
            theme,
            lang.of(RISK_MAP),
            &lang.list(&names),
        ),
    )
}
