//! The small marks that stand for single events.

use super::geometry::{Point, Rect};
use super::palette::{Colour, Palette};
use super::path::Path;
use super::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Glyph {
    Dot,
    Ring,
    DashedRing,
    Cross,
    Diamond,
    Square,
    Up,
    Down,
}

impl Glyph {
    /// The room that a glyph takes around its centre.
    pub const RADIUS: f32 = 5.0;

    pub fn shape(self, centre: Point, colour: Colour, palette: &Palette) -> Shape {
        let circle = |radius| Shape::rect(Rect::around(centre, radius), radius);
        let polygon = |corners: &[Point]| Shape::path(Path::polygon(corners));
        let at = |right, down| centre.moved(right, down);
        match self {
            Glyph::Dot => circle(4.0).fill(colour),
            Glyph::Ring => circle(4.2).fill(palette.surface).stroke(colour, 1.8),
            Glyph::DashedRing => circle(4.0).fill(palette.surface).stroke(colour, 1.4).dashed(),
            Glyph::Cross => {
                let mut strokes = Path::line(at(-4.0, -4.0), at(4.0, 4.0));
                strokes.add_line(at(-4.0, 4.0), at(4.0, -4.0));
                Shape::path(strokes).stroke(colour, 2.0)
            }
            Glyph::Diamond => polygon(&[at(-6.0, 0.0), at(0.0, -6.0), at(6.0, 0.0), at(0.0, 6.0)])
                .fill(palette.surface)
                .stroke(colour, 1.8),
            Glyph::Square => Shape::rect(Rect::around(centre, 5.0), 2.0).fill(colour),
            Glyph::Up => polygon(&[at(-5.0, 4.0), at(0.0, -5.0), at(5.0, 4.0)]).fill(colour),
            Glyph::Down => polygon(&[at(-5.0, -4.0), at(0.0, 5.0), at(5.0, -4.0)]).fill(colour),
        }
    }
}
