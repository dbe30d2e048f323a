//! The risk map: a grid of verdicts over one or two settings.

use std::collections::BTreeMap;

use super::canvas::Canvas;
use super::geometry::{Columns, point};
use super::glyph::Glyph;
use super::path::Path;
use super::{FaultFamily, Font, Palette, Rect, Scene, Shape, Theme, TimeRange, Typeface, Viewport};
use crate::analysis::Verdict;
use crate::explore::{Axis, Cell};
use crate::scenario::{self, Micros, Scenario};
use crate::text::Lang;

const PLOT_HEIGHT: f32 = 240.0;
/// Double holds are shaded by length, in this many steps.
const SHADES: i64 = 4;
/// What an entry of the legend takes beyond its text.
const ENTRY_PADDING: f32 = 30.0;

pub struct Heatmap<'a> {
    pub scenario: &'a Scenario,
    pub x: Axis,
    pub y: Option<Axis>,
    /// Row by row from the bottom. `None` is a cell that is not known yet, or cannot exist.
    pub cells: &'a [Option<Cell>],
    /// The scenario's own values, if both settings have one.
    pub here: Option<(i64, i64)>,
}

/// Cells that share a colour, in the order of the legend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    DoubleHold { shade: i64 },
    Other(Verdict),
}

impl Class {
    fn of(cell: Cell, longest: Micros) -> Class {
        match cell.double_hold {
            0 => Class::Other(cell.verdict),
            length => Class::DoubleHold { shade: (length - 1) * SHADES / longest },
        }
    }

    fn paint(self, shape: Shape, palette: &Palette) -> Shape {
        match self {
            Class::DoubleHold { shade } => shape.tint(palette.harm, 0.45 + 0.18 * shade as f32),
            Class::Other(Verdict::Safe) => shape.tint(palette.safe, 0.13),
            Class::Other(Verdict::LockLost) => shape.tint(palette.family_fill(FaultFamily::Halt), 0.55),
            Class::Other(Verdict::BadWrite | Verdict::RanTwice) => {
                shape.tint(palette.family(FaultFamily::Server), 0.75)
            }
            Class::Other(Verdict::Deadlock | Verdict::Stuck) => shape.tint(palette.ink, 0.75),
            Class::Other(_) => shape.tint(palette.muted, 0.3),
        }
    }

    fn name(self, lang: Lang, longest: Micros) -> String {
        match self {
            Class::DoubleHold { shade } => {
                let most = lang.length(longest * (shade + 1) / SHADES);
                format!("{} ≤ {most}", lang.brief_verdict(Verdict::DoubleHold))
            }
            Class::Other(verdict) => lang.brief_verdict(verdict).into(),
        }
    }
}

/// How far along its axis a value lies, from 0 to 1. Each value is at the middle of its cell.
fn share_along(axis: Axis, value: i64) -> f32 {
    let share = (value - axis.range.low) as f32 / (axis.range.high - axis.range.low).max(1) as f32;
    (share * (axis.steps - 1) as f32 + 0.5) / axis.steps as f32
}

struct Tick {
    share: f32,
    text: String,
}

impl Heatmap<'_> {
    /// Where the cells are, in a picture of this width.
    pub fn plot(width: f32) -> Rect {
        Rect::new(66.0, 28.0, width - 66.0 - 14.0, PLOT_HEIGHT)
    }

    pub fn draw(&self, lang: Lang, theme: Theme, typeface: Typeface, width: f32) -> Scene {
        let palette = theme.palette();
        let plot = Self::plot(width);
        let mut canvas = Canvas::new(Columns { left: 6.0, right: width - 6.0 }, palette, typeface);
        let longest = self.cells.iter().flatten().map(|cell| cell.double_hold).max().unwrap_or(0);
        let mut entry = point(plot.x, plot.bottom() + 56.0);
        for (class, cells) in self.cells_by_class(plot, longest) {
            let name = typeface.fit(Font::SMALL, &class.name(lang, longest), width - plot.x - ENTRY_PADDING);
            let entry_width = ENTRY_PADDING + typeface.width(Font::SMALL, &name);
            if entry.x + entry_width > width {
                entry = point(plot.x, entry.y + 20.0);
            }
            let swatch = Shape::rect(Rect::around(entry.moved(6.0, 0.0), 6.0), 2.0);
            canvas.shapes.push(class.paint(Shape::path(cells), palette));
            canvas.shapes.push(class.paint(swatch, palette));
            canvas.write(entry.moved(17.0, 0.0), &name, Font::SMALL.pen(palette.muted));
            entry.x += entry_width;
        }
        canvas.shapes.push(Shape::rect(plot, 0.0).stroke(palette.rule, 1.0));
        self.label_axes(lang, palette, typeface, plot, &mut canvas);
        self.mark_here(palette, plot, &mut canvas);
        canvas.into_scene(width, entry.y + 16.0, TimeRange { from: 0, to: 1 })
    }

    /// Neighbours in a row that look alike become one rectangle.
    fn cells_by_class(&self, plot: Rect, longest: Micros) -> BTreeMap<Class, Path> {
        let cell_width = plot.width / self.x.steps as f32;
        let cell_height = plot.height / self.y.map_or(1, |y| y.steps) as f32;
        let left_of = |column: usize| (plot.x + column as f32 * cell_width).round();
        let bottom_of = |row: usize| (plot.bottom() - row as f32 * cell_height).round();
        let class_of = |cell: &Option<Cell>| cell.map(|cell| Class::of(cell, longest));
        let mut paths = BTreeMap::<Class, Path>::new();
        for (row, cells) in self.cells.chunks(self.x.steps).enumerate() {
            let top = bottom_of(row + 1);
            let mut column = 0;
            for alike in cells.chunk_by(|a, b| class_of(a) == class_of(b)) {
                let left = left_of(column);
                column += alike.len();
                if let Some(class) = class_of(&alike[0]) {
                    let rect = Rect::new(left, top, left_of(column) - left, bottom_of(row) - top);
                    paths.entry(class).or_default().add_rect(rect);
                }
            }
        }
        paths
    }

    /// Round values, as many as can be read along so many pixels.
    fn ticks(&self, axis: Axis, pixels: f32, lang: Lang) -> Vec<Tick> {
        let is_moment =
            self.scenario.field(axis.place).is_some_and(|field| field.shape() == scenario::Shape::Moment);
        let clock = self.scenario.zero_clock().filter(|_| is_moment);
        let range = TimeRange { from: axis.range.low, to: axis.range.high };
        let scale = Viewport {
            view: TimeRange { to: range.to + 1, ..range },
            left: 0.0,
            right: pixels,
            until: Micros::MAX,
        };
        let step = scale.round_step(75.0);
        let tick = |value: i64| {
            let text = match clock {
                _ if axis.counts => value.to_string(),
                Some(_) => lang.instant(value, clock, step),
                None => lang.setting(value),
            };
            Tick { share: share_along(axis, value), text }
        };
        range.ticks(step, clock).map(tick).collect()
    }

    fn label_axes(&self, lang: Lang, palette: &Palette, typeface: Typeface, plot: Rect, canvas: &mut Canvas) {
        let tick_pen = Font::SMALL.pen(palette.muted);
        let title_pen = Font::SMALL_BOLD.pen(palette.ink);
        let title_of = |axis: Axis, arrow| {
            typeface.fit(
                title_pen.font,
                &format!("{} {arrow}", lang.axis(axis.place, self.scenario)),
                plot.width,
            )
        };
        for Tick { share, text } in self.ticks(self.x, plot.width, lang) {
            let x = plot.x + share * plot.width - typeface.width(tick_pen.font, &text) / 2.0;
            canvas.label(point(x, plot.bottom() + 12.0), &text, tick_pen);
        }
        let title = title_of(self.x, '→');
        let title_x = plot.right() - typeface.width(title_pen.font, &title);
        canvas.label(point(title_x, plot.bottom() + 31.0), &title, title_pen);

        let Some(y_axis) = self.y else { return };
        // Labels that are stacked can stand twice as close.
        for Tick { share, text } in self.ticks(y_axis, 2.0 * plot.height, lang) {
            let x = plot.x - 6.0 - typeface.width(tick_pen.font, &text);
            canvas.label(point(x, plot.bottom() - share * plot.height), &text, tick_pen);
        }
        canvas.label(point(8.0, 12.0), &title_of(y_axis, '↑'), title_pen);
    }

    fn mark_here(&self, palette: &Palette, plot: Rect, canvas: &mut Canvas) {
        let Some((x, y)) = self.here else { return };
        let across = share_along(self.x, x);
        let up = self.y.map_or(0.5, |axis| share_along(axis, y));
        if (0.0..=1.0).contains(&across) && (0.0..=1.0).contains(&up) {
            let here = point(plot.x + across * plot.width, plot.bottom() - up * plot.height);
            canvas.glyph(here, Glyph::Ring, palette.ink);
        }
    }
}
