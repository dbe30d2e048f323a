//! A table of tinted tiles, as a picture.

use serde::{Deserialize, Serialize};

use super::canvas::Canvas;
use super::figure::wrap;
use super::geometry::{Columns, Point, point};
use super::{Colour, Font, Palette, Rect, Scene, Shape, Theme, TimeRange, Typeface};

const MARGIN: f32 = 16.0;
const NAME_WIDTH: f32 = 200.0;
const TILE_WIDTH: f32 = 124.0;
const TILE_HEIGHT: f32 = 46.0;
const GAP: f32 = 4.0;
const LINE: f32 = 17.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    #[default]
    Plain,
    Safe,
    Warning,
    Harm,
}

impl Tone {
    fn colour(self, palette: &Palette) -> Colour {
        match self {
            Tone::Plain => palette.muted,
            Tone::Safe => palette.safe,
            Tone::Warning => palette.warning,
            Tone::Harm => palette.harm,
        }
    }
}

pub struct Tile {
    pub tone: Tone,
    /// The second may be empty.
    pub lines: [String; 2],
}

/// Each row begins with its name. `headings` are those of the other columns.
pub fn grid(title: &str, headings: &[String], rows: &[Vec<Tile>], note: &str, theme: Theme) -> Scene {
    let (palette, typeface) = (theme.palette(), Typeface::ARIAL);
    let left_of = |column: usize| MARGIN + NAME_WIDTH + column as f32 * (TILE_WIDTH + GAP);
    let width = left_of(headings.len()) + MARGIN;
    let mut canvas = Canvas::new(Columns { left: 0.0, right: width }, palette, typeface);
    let title = typeface.fit(Font::HEADLINE, title, width - 2.0 * MARGIN);
    canvas.write(point(MARGIN, 26.0), &title, Font::HEADLINE.pen(palette.ink));
    for (column, heading) in headings.iter().enumerate() {
        let centre = point(left_of(column) + TILE_WIDTH / 2.0, 58.0);
        write_centred(centre, heading, Font::SMALL, palette.muted, &mut canvas);
    }
    let mut y = 70.0;
    for row in rows {
        let Some((name, tiles)) = row.split_first() else { continue };
        let pens = [Font::TITLE.pen(palette.ink), Font::SMALL.pen(palette.muted)];
        for ((line, middle), pen) in lines_of(name, y).zip(pens) {
            canvas.write(point(MARGIN, middle), &typeface.fit(pen.font, line, NAME_WIDTH - 8.0), pen);
        }
        for (column, tile) in tiles.iter().enumerate() {
            let (rect, colour) =
                (Rect::new(left_of(column), y, TILE_WIDTH, TILE_HEIGHT), tile.tone.colour(palette));
            canvas.shapes.push(Shape::rect(rect, 7.0).tint(colour, 0.11));
            for (line, middle) in lines_of(tile, y) {
                write_centred(point(rect.centre(), middle), line, Font::BAR, colour, &mut canvas);
            }
        }
        y += TILE_HEIGHT + GAP;
    }
    for line in wrap(typeface, Font::SMALL, note, width - 2.0 * MARGIN - Font::SMALL.size) {
        y += LINE;
        canvas.write(point(MARGIN, y), &line, Font::SMALL.pen(palette.muted));
    }
    canvas.into_scene(width, y + MARGIN + 4.0, TimeRange { from: 0, to: 1 })
}

/// Each line with its height, in a row that begins at `top`.
fn lines_of(tile: &Tile, top: f32) -> impl Iterator<Item = (&str, f32)> {
    let count = if tile.lines[1].is_empty() { 1 } else { 2 };
    let first = top + (TILE_HEIGHT - (count - 1) as f32 * LINE) / 2.0;
    tile.lines[..count].iter().map(String::as_str).zip([first, first + LINE])
}

fn write_centred(centre: Point, text: &str, font: Font, colour: Colour, canvas: &mut Canvas) {
    let label = Typeface::ARIAL.label(font, &Typeface::ARIAL.fit(font, text, TILE_WIDTH - GAP));
    canvas.labels.push(Shape::centred_text(centre, label).fill(colour));
}
