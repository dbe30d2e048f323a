//! Plain shapes, and the SVG element that each one is. The page and the SVG file both use `element`.

use std::fmt::Write;

use super::Colour;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub size: f32,
    pub bold: bool,
}

impl Font {
    pub const FAMILY: &str = "Inter, system-ui, -apple-system, 'Segoe UI', 'PingFang SC', 'Noto Sans CJK SC', 'Microsoft YaHei', sans-serif";
    pub const SMALL: Font = Font { size: 11.5, bold: false };
    pub const SMALL_BOLD: Font = Font { size: 11.5, bold: true };
    pub const BAR: Font = Font { size: 12.0, bold: true };
    pub const TITLE: Font = Font { size: 13.5, bold: true };

    /// A generous estimate, because the layout must not depend on the reader's fonts.
    pub fn width(self, text: &str) -> f32 {
        let ems = |char| match char {
            'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' | '·' | '|' | '!' => 0.3,
            'f' | 'r' | 't' | '1' | '(' | ')' | '-' => 0.43,
            'm' | 'w' | 'M' | '%' | '@' | '…' => 0.92,
            'W' => 1.0,
            'A'..='Z' => 0.7,
            '0'..='9' | '+' => 0.63,
            '\u{2e80}'.. => 1.0,
            _ => 0.59,
        };
        text.chars().map(ems).sum::<f32>() * self.size * if self.bold { 1.035 } else { 1.0 }
    }

    /// How many bytes of these characters fit in a width.
    fn fitting(self, chars: &mut dyn Iterator<Item = char>, mut width: f32) -> usize {
        let fits = |char: &char| {
            width -= self.width(char.encode_utf8(&mut [0; 4]));
            width >= 0.0
        };
        chars.take_while(fits).map(char::len_utf8).sum()
    }

    /// Splits text after as much as fits in a width.
    pub(super) fn split(self, text: &str, width: f32) -> (&str, &str) {
        text.split_at(self.fitting(&mut text.chars(), width))
    }

    /// Cuts text to a width, with an ellipsis.
    pub fn fit(self, text: &str, width: f32) -> String {
        self.cut(text, width, 1.0)
    }

    /// Cuts the middle out, because the names of pods and keys differ at their ends.
    pub(super) fn fit_name(self, name: &str, width: f32) -> String {
        self.cut(name, width, 0.5)
    }

    /// `head_share` is the share of the room that goes to the start of the text.
    pub(super) fn cut(self, text: &str, width: f32, head_share: f32) -> String {
        let room = width - self.width("…");
        if self.width(text) <= width {
            return text.into();
        } else if room < 0.0 {
            return String::new();
        }
        let (head, rest) = self.split(text, room * head_share);
        let tail = self.fitting(&mut rest.chars().rev(), room * (1.0 - head_share));
        format!("{head}…{}", &rest[rest.len() - tail..])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Rect {
        rect: Rect,
        radius: f32,
    },
    Path(String),
    /// Centred on `x` if `centred`, else starting there. `y` is the middle of the line.
    Text {
        x: f32,
        y: f32,
        text: String,
        font: Font,
        centred: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub geometry: Geometry,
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

    pub(super) fn text(x: f32, y: f32, text: impl Into<String>, font: Font, centred: bool) -> Self {
        Shape::new(Geometry::Text { x, y, text: text.into(), font, centred })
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

    /// Where a label lies, by the layout's own estimate.
    pub fn label(&self) -> Option<(&str, Rect)> {
        let Geometry::Text { x, y, text, font, centred } = &self.geometry else { return None };
        let width = font.width(text);
        Some((
            text,
            Rect::new(if *centred { x - width / 2.0 } else { *x }, y - font.size / 2.0, width, font.size),
        ))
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
            Geometry::Text { x, y, text, font, centred } => {
                for (name, value) in [("x", *x), ("y", y + font.size * 0.36), ("font-size", font.size)] {
                    set(name, number(value));
                }
                let extras = [
                    (font.bold, "font-weight", "600"),
                    (*centred, "text-anchor", "middle"),
                    (self.stroke.is_some(), "paint-order", "stroke"),
                ];
                extras
                    .into_iter()
                    .filter(|extra| extra.0)
                    .for_each(|(_, name, value)| set(name, value.into()));
                ("text", Some(text.as_str()))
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
