//! Collects shapes in layers, and keeps labels from overlapping or leaving the plot.

use super::geometry::{Columns, Point, Rect, point};
use super::glyph::Glyph;
use super::palette::{Colour, Palette};
use super::path::Path;
use super::scene::{Handle, Hotspot, Item, Scene};
use super::shape::{Align, Shape};
use super::typeface::{Font, Label, Typeface};
use super::viewport::{TimeRange, Viewport};
use crate::scenario::Micros;

const LINE_HEIGHT: f32 = 13.0;
/// What a bar or a pill needs beyond the width of its label.
pub(super) const PADDING: f32 = 14.0;
/// More bars than this become one path, which the page can update far faster.
const MOST_SEPARATE_BARS: usize = 12;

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

#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub font: Font,
    pub colour: Colour,
}

impl Font {
    pub(super) fn pen(self, colour: Colour) -> Pen {
        Pen { font: self, colour }
    }
}

/// The layers are listed from back to front.
pub(super) struct Canvas {
    pub background: Vec<Shape>,
    pub shapes: Vec<Shape>,
    /// The playhead and the arrows.
    pub lines: Vec<Shape>,
    pub labels: Vec<Shape>,
    pub hotspots: Vec<Hotspot>,
    plot: Columns,
    palette: &'static Palette,
    typeface: Typeface,
    taken: Vec<Rect>,
}

impl Canvas {
    pub fn new(plot: Columns, palette: &'static Palette, typeface: Typeface) -> Self {
        Canvas {
            background: Vec::new(),
            shapes: Vec::new(),
            lines: Vec::new(),
            labels: Vec::new(),
            hotspots: Vec::new(),
            plot,
            palette,
            typeface,
            taken: Vec::new(),
        }
    }

    pub fn into_scene(mut self, width: f32, height: f32, view: TimeRange) -> Scene {
        // A fault keeps its place in the list whatever its lane, since an element that moves loses the focus.
        self.hotspots.sort_by_cached_key(|hotspot| match hotspot.handle {
            Handle::Drag { item: Item::Fault(index), .. } => (0, index),
            Handle::Drag { item: Item::Change(index), .. } => (1, index),
            _ => (2, 0),
        });
        let layers = [self.background, self.shapes, self.lines, self.labels];
        Scene {
            width,
            height,
            viewport: Viewport { view, left: self.plot.left, right: self.plot.right, until: Micros::MAX },
            shapes: layers.into_iter().flatten().collect(),
            hotspots: self.hotspots,
            drop_zones: Vec::new(),
            tracks: Vec::new(),
        }
    }

    pub fn reserve(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// Takes a place if it is free and inside the plot.
    pub fn claim(&mut self, rect: Rect) -> bool {
        let is_inside =
            rect.x >= self.plot.left - Glyph::RADIUS && rect.right() <= self.plot.right + Glyph::RADIUS;
        // Neighbours were usually placed last.
        let is_free = is_inside && !self.taken.iter().rev().any(|other| other.overlaps(&rect));
        if is_free {
            self.reserve(rect);
        }
        is_free
    }

    /// Where something of this width starts, if it is centred as nearly as the plot allows.
    fn centred_in_plot(&self, centre: f32, width: f32) -> f32 {
        (centre - width / 2.0).min(self.plot.right - width).max(self.plot.left)
    }

    /// Writes text where the caller knows that there is room.
    pub fn write(&mut self, start: Point, text: &str, pen: Pen) {
        let label = self.typeface.label(pen.font, text);
        self.labels.push(Shape::text(start, label).fill(pen.colour));
    }

    /// The same, where lines may run behind the text.
    pub fn write_with_halo(&mut self, start: Point, text: &str, pen: Pen) {
        let label = self.typeface.label(pen.font, text);
        self.labels.push(Shape::text(start, label).fill(pen.colour).stroke(self.palette.surface, 2.5));
    }

    /// Writes text with a halo, if there is room.
    pub fn label(&mut self, start: Point, text: &str, pen: Pen) -> bool {
        let width = self.typeface.width(pen.font, text);
        let room = Rect::new(start.x - 1.0, start.y - LINE_HEIGHT / 2.0, width + 2.0, LINE_HEIGHT);
        let is_placed = self.claim(room);
        if is_placed {
            self.write_with_halo(start, text, pen);
        }
        is_placed
    }

    /// Labels a mark on the first side that has room.
    pub fn label_beside(&mut self, mark: Point, sides: &[Side], text: &str, pen: Pen) -> bool {
        let Point { x, y } = mark;
        let width = self.typeface.width(pen.font, text);
        let centred = self.centred_in_plot(x, width);
        let mut start_at = |x, y| self.label(point(x, y), text, pen);
        sides.iter().any(|side| match side {
            Side::Right => start_at(x + 9.0, y),
            Side::Left => start_at(x - 8.0 - width, y),
            Side::Above => start_at(centred, y - 15.0),
            Side::Below => start_at(centred, y + 16.0),
            Side::Under => start_at(x + 7.0, y + 9.0) || start_at(x - 7.0 - width, y + 9.0),
        })
    }

    /// Writes the first of the texts that fits inside a bar, further right if its place is taken.
    pub fn label_inside(&mut self, bar: Rect, texts: &[&str], colour: Colour, align: Align) -> bool {
        let mut labels = texts.iter().map(|text| self.typeface.label(Font::BAR, text));
        let Some(label) = labels.find(|label| label.width + PADDING <= bar.width) else { return false };
        let Some(left) = self.claim_inside(bar, &label, align) else { return false };
        let text = match align {
            Align::Left => Shape::text(point(left, bar.middle()), label),
            Align::Centre => Shape::centred_text(point(left + label.width / 2.0, bar.middle()), label),
        };
        self.labels.push(text.fill(colour));
        true
    }

    /// Returns where the label starts.
    fn claim_inside(&mut self, bar: Rect, label: &Label, align: Align) -> Option<f32> {
        let first = match align {
            Align::Left => bar.x + 8.0,
            Align::Centre => bar.x + (bar.width - label.width) / 2.0,
        };
        let top = bar.middle() - LINE_HEIGHT / 2.0;
        (0..8)
            .map(|step| first + 12.0 * step as f32)
            .take_while(|left| left + label.width + 5.0 <= bar.right())
            .find(|&left| self.claim(Rect::new(left, top, label.width, LINE_HEIGHT)))
    }

    /// Draws a filled label that slides to stay inside the plot, if there is room.
    pub fn pill(&mut self, centre: Point, text: &str, colour: Colour, radius: f32) {
        let label = self.typeface.label(Font::BAR, text);
        let pill = self.pill_around(centre, &label);
        if self.claim(pill) {
            self.fill_pill(pill, label, colour, radius);
        }
    }

    /// A pill that passes over whatever is there.
    pub fn floating_pill(&mut self, centre: Point, text: &str, colour: Colour) {
        let label = self.typeface.label(Font::BAR, text);
        self.fill_pill(self.pill_around(centre, &label), label, colour, 10.0);
    }

    fn pill_around(&self, centre: Point, label: &Label) -> Rect {
        let width = label.width + PADDING;
        Rect::new(self.centred_in_plot(centre.x, width), centre.y - 10.0, width, 20.0)
    }

    fn fill_pill(&mut self, pill: Rect, label: Label, colour: Colour, radius: f32) {
        let text = Shape::centred_text(point(pill.centre(), pill.middle()), label);
        self.labels.push(Shape::rect(pill, radius).fill(colour));
        self.labels.push(text.fill(self.palette.surface));
    }

    /// Draws a glyph, unless something is already there.
    pub fn mark(&mut self, centre: Point, glyph: Glyph, colour: Colour) -> bool {
        let is_placed = self.claim(Rect::around(centre, Glyph::RADIUS));
        if is_placed {
            self.glyph(centre, glyph, colour);
        }
        is_placed
    }

    pub fn glyph(&mut self, centre: Point, glyph: Glyph, colour: Colour) {
        self.labels.push(glyph.shape(centre, colour, self.palette));
    }

    pub fn bars(&mut self, bars: &[Rect], radius: f32, paint: impl Fn(Shape) -> Shape) {
        if bars.len() <= MOST_SEPARATE_BARS {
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

    /// A hotspot for the pointer alone.
    pub fn hotspot(&mut self, rect: Rect, handle: Handle) {
        self.hotspots.push(Hotspot { rect, handle, name: None });
    }

    /// A hotspot that the keyboard and screen readers reach too.
    pub fn named_hotspot(&mut self, rect: Rect, handle: Handle, name: String) {
        self.hotspots.push(Hotspot { rect, handle, name: Some(name) });
    }
}
