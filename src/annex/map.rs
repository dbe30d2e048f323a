//! The risk map. It fills in from coarse to fine.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::analysis::Run;
use crate::draw::{Heatmap, Rect, Shape, Theme, Typeface};
use crate::explore::{Axis, Cell, Grid, Outbox};
use crate::scenario::time::spell_duration;
use crate::scenario::{Error, Place, Span};
use crate::text::Lang;

const STEPS: [usize; 2] = [200, 100];
/// The map is drawn again after this many cells.
const CELLS_PER_DRAWING: usize = 2500;

/// Either part is the usual one while it is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AxisChoice {
    /// Such as `lock.lease`.
    pub path: String,
    pub range: String,
}

/// One element of an SVG.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
}

impl From<&Shape> for Element {
    fn from(shape: &Shape) -> Self {
        let mut attributes = Vec::new();
        let (tag, text) = shape.element(|name, value| attributes.push((name.into(), value)));
        Element { tag: tag.into(), attributes, text: text.unwrap_or_default().into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    /// The path and the name of each setting that can be an axis.
    pub settings: Vec<(String, String)>,
    /// With the usual ones filled in.
    pub axes: [AxisChoice; 2],
    /// Why there is no picture.
    pub problem: Option<String>,
    pub picture: Vec<Element>,
    pub frame: Rect,
    pub plot: Rect,
}

/// The two axes in use, and their grid.
fn grid(
    source: &Source,
    offered: &[(Place, Span)],
    chosen: &[AxisChoice; 2],
) -> ([AxisChoice; 2], Result<Grid, Error>) {
    let scenario = &source.scenario;
    let [(across, x), (up, y)] = [0, 1].map(|which| {
        let AxisChoice { path, range } = &chosen[which];
        let &(place, usual) =
            offered.iter().find(|it| scenario.path_of(it.0) == *path).unwrap_or(&offered[which]);
        let range = if range.trim().is_empty() { usual.spell(spell_duration) } else { range.clone() };
        let axis = Axis::new(scenario, place, &range, STEPS[which]).map_err(Error::from);
        (AxisChoice { path: scenario.path_of(place), range }, axis)
    });
    ([across, up], x.and_then(|x| Grid::new(scenario, x, Some(y?))))
}

fn offered(source: &Source) -> Vec<(Place, Span)> {
    Axis::choices(&source.scenario, &Run::new(source.plan.clone()))
}

pub(super) async fn fill(
    source: &Source,
    chosen: &[AxisChoice; 2],
    lang: Lang,
    theme: Theme,
    width: f32,
    outbox: &Outbox<Answer>,
) {
    let (scenario, offered) = (&source.scenario, offered(source));
    let settings =
        offered.iter().map(|&(place, _)| (scenario.path_of(place), lang.axis(place, scenario))).collect();
    let (axes, grid) = grid(source, &offered, chosen);
    let map = Map { settings, axes, plot: Heatmap::plot(width), ..Map::default() };
    let mut grid = match grid {
        Ok(grid) => grid,
        Err(error) => {
            return outbox.send(Answer::Map(Box::new(Map { problem: Some(lang.error(&error)), ..map })));
        }
    };
    let (x, y, here) = (grid.x, grid.y, grid.position(&source.plan, scenario));
    let draw = |cells: &[Option<Cell>]| {
        let scene = Heatmap { scenario, x, y, cells, here }.draw(lang, theme, Typeface::ARIAL, width);
        let picture = scene.shapes.iter().map(Element::from).collect();
        let frame = Rect::new(0.0, 0.0, scene.width, scene.height);
        outbox.send(Answer::Map(Box::new(Map { picture, frame, ..map.clone() })));
    };
    let (columns, rows) = (x.steps, grid.rows());
    let mut cells = vec![None; columns * rows];
    let mut done = 0;
    draw(&cells);
    // Each pass halves the blocks, and runs only the cells that earlier passes skipped.
    for block in [16, 8, 4, 2, 1] {
        for index in 0..columns * rows {
            let (column, row) = (index % columns, index / columns);
            if (column | row) % block != 0 || (block < 16 && (column | row) % (2 * block) == 0) {
                continue;
            }
            let cell = grid.measure(column, row, &outbox.budget).await.as_ref().map(Cell::from);
            for row in row..rows.min(row + block) {
                cells[row * columns..][column..columns.min(column + block)].fill(cell);
            }
            done += 1;
            outbox.budget.progress.set((done, columns * rows));
            if done % CELLS_PER_DRAWING == 0 {
                draw(&cells);
            }
        }
        draw(&cells);
    }
}

pub(super) fn case(source: &Source, chosen: &[AxisChoice; 2], across: f32, up: f32, outbox: &Outbox<Answer>) {
    let step = |share: f32, steps: usize| ((share * steps as f32) as usize).min(steps - 1);
    let Ok(grid) = grid(source, &offered(source), chosen).1 else { return };
    let (column, row) = (step(across, grid.x.steps), step(up, grid.rows()));
    if let Some(case) = grid.case(column, row) {
        outbox.send(Answer::Case(source.text_of(&case)));
    }
}
