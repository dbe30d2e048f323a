//! Collects shapes in layers, and keeps labels from overlapping or leaving the plot.

use super::shape::Path;
use super::*;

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

/// Where a label may go, relative to its mark.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Right,
    Left,
    Above,
    Below,
    /// Just below the line that the mark sits on.
    Under,
}

pub(super) struct Canvas {
    viewport: Viewport,
    palette: &'static Palette,
    pub typeface: Typeface,
    pub back: Vec<Shape>,
    pub shapes: Vec<Shape>,
    /// The playhead and the arrows: over the bars, and under the labels.
    pub lines: Vec<Shape>,
    pub labels: Vec<Shape>,
    pub targets: Vec<Target>,
    taken: Vec<Rect>,
}

impl Canvas {
    const GLYPH_RADIUS: f32 = 5.0;

    pub fn new(viewport: Viewport, palette: &'static Palette, typeface: Typeface) -> Self {
        let empty = Vec::new;
        Canvas {
            viewport,
            palette,
            typeface,
            back: empty(),
            shapes: empty(),
            lines: empty(),
            labels: empty(),
            targets: Vec::new(),
            taken: Vec::new(),
        }
    }

    pub fn into_scene(mut self, width: f32, height: f32, lanes: Vec<LaneArea>) -> Scene {
        // A fault keeps its place in the list whatever its lane, since an element that moves loses the focus.
        self.targets.sort_by_key(|target| match target.handle {
            Handle::Drag { item: Item::Fault(index), .. } => (0, index),
            Handle::Drag { item: Item::Change(index), .. } => (1, index),
            _ => (2, 0),
        });
        let shapes = [self.back, self.shapes, self.lines, self.labels].into_iter().flatten().collect();
        Scene { width, height, viewport: self.viewport, shapes, targets: self.targets, lanes }
    }

    pub fn reserve(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// Takes a place if it is free and inside the plot.
    pub fn claim(&mut self, rect: Rect) -> bool {
        let is_inside = rect.x >= self.viewport.left - Self::GLYPH_RADIUS
            && rect.right() <= self.viewport.right + Self::GLYPH_RADIUS;
        // Neighbours were usually placed last.
        let is_free = is_inside && !self.taken.iter().rev().any(|other| other.overlaps(&rect));
        if is_free {
            self.reserve(rect);
        }
        is_free
    }

    /// Draws text with a halo, starting at `x`, if there is room.
    pub fn label(&mut self, x: f32, y: f32, text: &str, font: Font, colour: Colour) -> bool {
        let is_placed = self.claim(Rect::new(x - 1.0, y - 6.5, self.typeface.width(font, text) + 2.0, 13.0));
        if is_placed {
            self.labels.push(
                Shape::text(x, y, self.typeface.label(font, text))
                    .fill(colour)
                    .stroke(self.palette.surface, 2.5),
            );
        }
        is_placed
    }

    /// Labels a mark on the first side that has room.
    pub fn label_beside(
        &mut self,
        (x, y): (f32, f32),
        sides: &[Side],
        text: &str,
        font: Font,
        colour: Colour,
    ) -> bool {
        let width = self.typeface.width(font, text);
        let centred = (x - width / 2.0).min(self.viewport.right - width).max(self.viewport.left);
        sides.iter().any(|side| match side {
            Side::Right => self.label(x + 9.0, y, text, font, colour),
            Side::Left => self.label(x - 8.0 - width, y, text, font, colour),
            Side::Above => self.label(centred, y - 15.0, text, font, colour),
            Side::Under => {
                [x + 7.0, x - 7.0 - width].into_iter().any(|x| self.label(x, y + 9.0, text, font, colour))
            }
            Side::Below => self.label(centred, y + 16.0, text, font, colour),
        })
    }

    /// Writes the first of the texts that fits inside a bar, further right if its place is taken.
    pub fn label_inside(&mut self, bar: Rect, texts: &[&str], colour: Colour, centred: bool) -> bool {
        let Some(text) = texts.iter().find(|text| self.typeface.width(Font::BAR, text) + 14.0 <= bar.width)
        else {
            return false;
        };
        let (width, y) = (self.typeface.width(Font::BAR, text), bar.middle());
        let first = if centred { bar.x + (bar.width - width) / 2.0 } else { bar.x + 8.0 };
        let places = (0..8)
            .map(|step| first + 12.0 * step as f32)
            .take_while(|left| left + width + 5.0 <= bar.right());
        let Some(left) = places.into_iter().find(|&left| self.claim(Rect::new(left, y - 6.5, width, 13.0)))
        else {
            return false;
        };
        let label = self.typeface.label(Font::BAR, text);
        let shape = if centred {
            Shape::centred_text(left + width / 2.0, y, label)
        } else {
            Shape::text(left, y, label)
        };
        self.labels.push(shape.fill(colour));
        true
    }

    /// A filled label that slides to stay inside the plot. Returns where it went, if there was room.
    pub fn pill(&mut self, centre: f32, y: f32, text: &str, colour: Colour, radius: f32) -> Option<Rect> {
        let width = self.typeface.width(Font::BAR, text) + 14.0;
        let rect = Rect::new(
            (centre - width / 2.0).min(self.viewport.right - width).max(self.viewport.left),
            y - 10.0,
            width,
            20.0,
        );
        self.claim(rect).then(|| {
            self.labels.push(Shape::rect(rect, radius).fill(colour));
            self.labels.push(
                Shape::centred_text(rect.x + width / 2.0, y, self.typeface.label(Font::BAR, text))
                    .fill(self.palette.surface),
            );
            rect
        })
    }

    /// Draws a small mark, unless something is already there.
    pub fn mark(&mut self, (x, y): (f32, f32), glyph: Glyph, colour: Colour) -> bool {
        let is_placed = self.claim(Rect::around(x, y, Self::GLYPH_RADIUS));
        if is_placed {
            self.glyph((x, y), glyph, colour);
        }
        is_placed
    }

    pub fn glyph(&mut self, (x, y): (f32, f32), glyph: Glyph, colour: Colour) {
        let (surface, circle) =
            (self.palette.surface, |radius| Shape::rect(Rect::around(x, y, radius), radius));
        let polygon = |points: &[(f32, f32)]| {
            Shape::path(Path::polygon(&points.iter().map(|(dx, dy)| (x + dx, y + dy)).collect::<Vec<_>>()))
        };
        self.labels.push(match glyph {
            Glyph::Dot => circle(4.0).fill(colour),
            Glyph::Ring => circle(4.2).fill(surface).stroke(colour, 1.8),
            Glyph::DashedRing => circle(4.0).fill(surface).stroke(colour, 1.4).dashed(),
            Glyph::Cross => {
                let strokes = Path::line((x - 4.0, y - 4.0), (x + 4.0, y + 4.0))
                    .through(&[(x - 4.0, y + 4.0), (x + 4.0, y - 4.0)]);
                Shape::path(strokes).stroke(colour, 2.0)
            }
            Glyph::Diamond => {
                polygon(&[(-6.0, 0.0), (0.0, -6.0), (6.0, 0.0), (0.0, 6.0)]).fill(surface).stroke(colour, 1.8)
            }
            Glyph::Square => Shape::rect(Rect::around(x, y, 5.0), 2.0).fill(colour),
            Glyph::Up => polygon(&[(-5.0, 4.0), (0.0, -5.0), (5.0, 4.0)]).fill(colour),
            Glyph::Down => polygon(&[(-5.0, -4.0), (0.0, 5.0), (5.0, -4.0)]).fill(colour),
        });
    }

    /// Draws bars. Many become one path, which the page can update far faster.
    pub fn bars(&mut self, bars: &[Rect], radius: f32, paint: impl Fn(Shape) -> Shape) {
        if bars.len() <= 12 {
            self.shapes.extend(bars.iter().map(|&bar| paint(Shape::rect(bar, radius))));
        } else {
            let mut path = Path::default();
            bars.iter().for_each(|&bar| path.add_rect(bar));
            self.shapes.push(paint(Shape::path(path)));
        }
    }

    /// Pale, hatched bars: something that is there but not running.
    pub fn hatched(&mut self, bars: &[Rect], colour: Colour) {
        let surface = self.palette.surface;
        self.bars(bars, 0.0, |shape| shape.fill(surface));
        self.bars(bars, 0.0, |shape| shape.tint(colour, 0.2));
        let mut hatch = Path::default();
        bars.iter().for_each(|&bar| hatch.add_hatch(bar));
        if !hatch.is_empty() {
            self.shapes.push(Shape::path(hatch).stroke(surface, 2.0));
        }
    }

    pub fn target(&mut self, rect: Rect, handle: Handle, label: Option<String>) {
        self.targets.push(Target { rect, handle, label });
    }
}

pub(super) fn bars_at(runs: &[(f32, f32)], y: f32, height: f32) -> Vec<Rect> {
    runs.iter().map(|&run| Rect::between(run, y, height)).collect()
}
