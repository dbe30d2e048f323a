//! Plain shapes, and the SVG element that each one is. The page and the SVG file both use `element`.

use std::fmt::Write;

use super::Colour;
use super::typeface::Label;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Rect { x, y, width, height }
    }

    /// At least a pixel wide, so that nothing vanishes.
    pub fn between((from, to): (f32, f32), y: f32, height: f32) -> Self {
        Rect::new(from, y, (to - from).max(1.0), height)
    }

    pub fn around(x: f32, y: f32, radius: f32) -> Self {
        Rect::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius)
    }

    pub fn right(&self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f32 {
        self.y + self.height
    }

    pub fn middle(&self) -> f32 {
        self.y + self.height / 2.0
    }

    pub fn overlaps(&self, other: &Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    /// How far a point is outside, or zero.
    pub fn distance(&self, x: f32, y: f32) -> f32 {
        (self.x - x).max(x - self.right()).max(self.y - y).max(y - self.bottom()).max(0.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Geometry {
    Rect {
        rect: Rect,
        radius: f32,
    },
    Path(String),
    /// Centred on `x` if `centred`, else starting there. `y` is the middle of the line.
    Text {
        x: f32,
        y: f32,
        label: Label,
        centred: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    geometry: Geometry,
    fill: Option<(Colour, f32)>,
    stroke: Option<(Colour, f32)>,
    dashed: bool,
}

impl Shape {
    fn new(geometry: Geometry) -> Self {
        Shape { geometry, fill: None, stroke: None, dashed: false }
    }

    pub(super) fn rect(rect: Rect, radius: f32) -> Self {
        Shape::new(Geometry::Rect { rect, radius: radius.min(rect.width / 2.0) })
    }

    pub(super) fn path(path: Path) -> Self {
        Shape::new(Geometry::Path(path.0))
    }

    pub(super) fn text(x: f32, y: f32, label: Label) -> Self {
        Shape::new(Geometry::Text { x, y, label, centred: false })
    }

    pub(super) fn centred_text(x: f32, y: f32, label: Label) -> Self {
        Shape::new(Geometry::Text { x, y, label, centred: true })
    }

    pub(super) fn fill(self, colour: Colour) -> Self {
        self.tint(colour, 1.0)
    }

    pub(super) fn tint(self, colour: Colour, opacity: f32) -> Self {
        Shape { fill: Some((colour, opacity)), ..self }
    }

    /// On text, a halo that keeps lines from running through the letters.
    pub(super) fn stroke(self, colour: Colour, width: f32) -> Self {
        Shape { stroke: Some((colour, width)), ..self }
    }

    pub(super) fn dashed(self) -> Self {
        Shape { dashed: true, ..self }
    }

    /// A label's text, and where it lies.
    pub fn label(&self) -> Option<(&str, Rect)> {
        let Geometry::Text { x, y, label, centred } = &self.geometry else { return None };
        let left = if *centred { x - label.width / 2.0 } else { *x };
        Some((&label.text, Rect::new(left, y - label.font.size / 2.0, label.width, label.font.size)))
    }

    /// Passes each attribute to `set`, and returns the tag and the text inside it.
    pub fn element(&self, mut set: impl FnMut(&'static str, String)) -> (&'static str, Option<&str>) {
        let element = match &self.geometry {
            Geometry::Rect { rect, radius } => {
                for (name, value) in [
                    ("x", rect.x),
                    ("y", rect.y),
                    ("width", rect.width),
                    ("height", rect.height),
                    ("rx", *radius),
                ] {
                    set(name, number(value));
                }
                ("rect", None)
            }
            Geometry::Path(path) => {
                set("d", path.clone());
                ("path", None)
            }
            Geometry::Text { x, y, label, centred } => {
                set("x", number(*x));
                set("y", number(y + label.font.size * 0.36));
                set("font-size", number(label.font.size));
                // A font that the layout did not measure is scaled to the same width.
                set("textLength", number(label.width));
                set("lengthAdjust", "spacingAndGlyphs".into());
                if label.font.bold {
                    set("font-weight", label.font.weight().to_string());
                }
                if *centred {
                    set("text-anchor", "middle".into());
                }
                if self.stroke.is_some() {
                    set("paint-order", "stroke".into());
                }
                ("text", Some(label.text.as_str()))
            }
        };
        set("fill", self.fill.map_or("none", |fill| fill.0).into());
        if let Some((_, opacity @ ..1.0)) = self.fill {
            set("fill-opacity", format!(".{:02}", (opacity * 100.0).round() as u8));
        }
        if let Some((colour, width)) = self.stroke {
            set("stroke", colour.into());
            set("stroke-width", number(width));
        }
        if self.dashed {
            set("stroke-dasharray", "3 3".into());
        }
        element
    }
}

/// Tenths of a pixel are enough, and integers print far faster than floats.
fn push_number(out: &mut String, value: f32) {
    let tenths = (value * 10.0).round() as i32;
    let sign = if tenths < 0 { "-" } else { "" };
    let (whole, tenth) = (tenths.unsigned_abs() / 10, tenths.unsigned_abs() % 10);
    _ = if tenth == 0 { write!(out, "{sign}{whole}") } else { write!(out, "{sign}{whole}.{tenth}") };
}

pub fn number(value: f32) -> String {
    let mut text = String::new();
    push_number(&mut text, value);
    text
}

#[derive(Clone, Debug, Default)]
pub(super) struct Path(String);

impl Path {
    pub fn line(from: (f32, f32), to: (f32, f32)) -> Self {
        Path::default().through(&[from, to])
    }

    pub fn through(mut self, points: &[(f32, f32)]) -> Self {
        self.add(points);
        self
    }

    pub fn add(&mut self, points: &[(f32, f32)]) {
        for (index, &(x, y)) in points.iter().enumerate() {
            self.0.push(if index == 0 { 'M' } else { 'L' });
            push_number(&mut self.0, x);
            self.0.push(' ');
            push_number(&mut self.0, y);
        }
    }

    pub fn add_polygon(&mut self, points: &[(f32, f32)]) {
        self.add(points);
        self.0.push('Z');
    }

    pub fn polygon(points: &[(f32, f32)]) -> Self {
        let mut path = Path::default();
        path.add_polygon(points);
        path
    }

    pub fn add_rect(&mut self, rect: Rect) {
        self.add_polygon(&[
            (rect.x, rect.y),
            (rect.right(), rect.y),
            (rect.right(), rect.bottom()),
            (rect.x, rect.bottom()),
        ]);
    }

    /// Diagonal lines inside a rectangle, on a grid that is fixed to the page so they hold still in a drag.
    pub fn add_hatch(&mut self, rect: Rect) {
        const GAP: f32 = 9.0;
        let mut foot = ((rect.x - rect.height) / GAP).ceil() * GAP;
        while foot < rect.right() {
            let (enters, leaves) = (foot.max(rect.x), (foot + rect.height).min(rect.right()));
            self.add(&[(enters, rect.bottom() - (enters - foot)), (leaves, rect.bottom() - (leaves - foot))]);
            foot += GAP;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
