//! The risk map: a grid of verdicts over one or two settings.

use super::canvas::{Canvas, Glyph};
use super::shape::Path;
use super::*;
use crate::analysis::Verdict;
use crate::explore::{Axis, Cell};
use crate::scenario::Shape as Kind;

const PLOT_HEIGHT: f32 = 240.0;
/// Double holds are shaded by length, in this many steps.
const SHADES: i64 = 4;
const OTHERS: [Verdict; 8] = {
    use Verdict::*;
    [BadWrite, Stuck, LockLost, CutShort, NobodyGotIn, NoWorkDone, Unfinished, Safe]
};

pub struct Heatmap<'a> {
    pub scenario: &'a Scenario,
    pub x: Axis,
    pub y: Option<Axis>,
    /// Row by row from the bottom. `None` is a cell that is not known yet, or cannot exist.
    pub cells: &'a [Option<Cell>],
    /// The scenario's own values, if both settings have one.
    pub here: Option<(i64, i64)>,
}

impl Heatmap<'_> {
    fn rows(&self) -> usize {
        self.y.map_or(1, |y| y.steps)
    }

    /// Where the cells are, in a picture of this width.
    pub fn plot(width: f32) -> Rect {
        Rect::new(66.0, 28.0, width - 66.0 - 14.0, PLOT_HEIGHT)
    }

    pub fn draw(&self, lang: Lang, theme: Theme, typeface: Typeface, width: f32) -> Scene {
        let (palette, plot) = (theme.palette(), Self::plot(width));
        let mut canvas = Canvas::new(
            Viewport { view: View { from: 0, to: 1 }, left: 6.0, right: width - 6.0 },
            palette,
            typeface,
        );
        let longest = self.cells.iter().flatten().map(|cell| cell.double_hold).max().unwrap_or(0).max(1);
        // The shades of a double hold come first, and then the other verdicts.
        let class = |cell: &Option<Cell>| {
            cell.map(|cell| {
                if cell.double_hold > 0 {
                    ((cell.double_hold - 1) * SHADES / longest) as usize
                } else {
                    SHADES as usize + cell.verdict as usize - 1
                }
            })
        };
        let mut paths = vec![Path::default(); SHADES as usize + OTHERS.len()];
        let (cell_width, cell_height) = (plot.width / self.x.steps as f32, plot.height / self.rows() as f32);
        for (row, cells) in self.cells.chunks(self.x.steps).enumerate() {
            let [bottom, top] =
                [row, row + 1].map(|edge| (plot.bottom() - edge as f32 * cell_height).round());
            let mut column = 0;
            for same in cells.chunk_by(|a, b| class(a) == class(b)) {
                let [left, right] =
                    [column, column + same.len()].map(|edge| (plot.x + edge as f32 * cell_width).round());
                column += same.len();
                if let Some(class) = class(&same[0]) {
                    paths[class].add_rect(Rect::new(left, top, right - left, bottom - top));
                }
            }
        }
        let (mut x, mut y) = (plot.x, plot.bottom() + 56.0);
        for (class, path) in paths.into_iter().enumerate().filter(|(_, path)| !path.is_empty()) {
            let verdict = class.checked_sub(SHADES as usize).map(|other| OTHERS[other]);
            let (colour, opacity) = match verdict {
                None => (palette.harm, 0.45 + 0.18 * class as f32),
                Some(Verdict::Safe) => (palette.safe, 0.13),
                Some(Verdict::LockLost) => (palette.family_fill(Family::Halt), 0.55),
                Some(Verdict::BadWrite) => (palette.family(Family::Server), 0.75),
                Some(Verdict::Stuck) => (palette.ink, 0.75),
                Some(_) => (palette.muted, 0.3),
            };
            let text = match verdict {
                Some(verdict) => lang.brief_verdict(verdict).into(),
                None => format!(
                    "{} ≤ {}",
                    lang.brief_verdict(Verdict::DoubleHold),
                    lang.length(longest * (class as i64 + 1) / SHADES)
                ),
            };
            let text = typeface.fit(Font::SMALL, &text, width - plot.x - 30.0);
            let entry_width = 30.0 + canvas.typeface.width(Font::SMALL, &text);
            if x + entry_width > width {
                (x, y) = (plot.x, y + 20.0);
            }
            canvas.shapes.extend([
                Shape::path(path).tint(colour, opacity),
                Shape::rect(Rect::around(x + 6.0, y, 6.0), 2.0).tint(colour, opacity),
            ]);
            canvas
                .labels
                .push(Shape::text(x + 17.0, y, typeface.label(Font::SMALL, &text)).fill(palette.muted));
            x += entry_width;
        }
        canvas.shapes.push(Shape::rect(plot, 0.0).stroke(palette.rule, 1.0));
        self.draw_axes(lang, palette, plot, &mut canvas);
        canvas.into_scene(width, y + 16.0, Vec::new())
    }

    fn draw_axes(&self, lang: Lang, palette: &Palette, plot: Rect, canvas: &mut Canvas) {
        // Each value is at the middle of its cell.
        let along = |axis: Axis, value: i64| {
            let share = (value - axis.range.low) as f32 / (axis.range.high - axis.range.low).max(1) as f32;
            (share * (axis.steps - 1) as f32 + 0.5) / axis.steps as f32
        };
        for (axis, is_across) in [(self.x, true)].into_iter().chain(self.y.map(|y| (y, false))) {
            let clock = self.scenario.zero_clock().filter(|_| {
                self.scenario.field(axis.place).is_some_and(|field| field.shape() == Kind::Moment)
            });
            let (range, pixels) = (axis.range, if is_across { plot.width } else { 2.0 * plot.height });
            let step =
                Viewport { view: View { from: range.low, to: range.high + 1 }, left: 0.0, right: pixels }
                    .round_step(75.0)
                    .max(1);
            let first = range.low + (-range.low - clock.unwrap_or(0)).rem_euclid(step);
            for value in (0..).map(|count| first + count * step).take_while(|&value| value <= range.high) {
                let text = if axis.counts {
                    value.to_string()
                } else if clock.is_some() {
                    lang.instant(value, clock, step)
                } else {
                    lang.setting(value)
                };
                let (share, text_width) = (along(axis, value), canvas.typeface.width(Font::SMALL, &text));
                let (x, y) = if is_across {
                    (plot.x + share * plot.width - text_width / 2.0, plot.bottom() + 12.0)
                } else {
                    (plot.x - 6.0 - text_width, plot.bottom() - share * plot.height)
                };
                canvas.label(x, y, &text, Font::SMALL, palette.muted);
            }
            let title = canvas.typeface.fit(
                Font::SMALL_BOLD,
                &format!("{} {}", lang.axis(axis.place, self.scenario), if is_across { "→" } else { "↑" }),
                plot.width,
            );
            let (x, y) = if is_across {
                (plot.right() - canvas.typeface.width(Font::SMALL_BOLD, &title), plot.bottom() + 31.0)
            } else {
                (8.0, 12.0)
            };
            canvas.label(x, y, &title, Font::SMALL_BOLD, palette.ink);
        }
        let here = self.here.map(|(x, y)| (along(self.x, x), self.y.map_or(0.5, |axis| along(axis, y))));
        if let Some((x, y)) = here.filter(|(x, y)| (0.0..=1.0).contains(x) && (0.0..=1.0).contains(y)) {
            canvas.glyph(
                (plot.x + x * plot.width, plot.bottom() - y * plot.height),
                Glyph::Ring,
                palette.ink,
            );
        }
    }
}
