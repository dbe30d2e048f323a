//! Plain shapes, and the SVG element that each one is. The page and the SVG file both use `element`.

use super::geometry::{Point, Rect};
use super::palette::Colour;
use super::path::{Path, number};
use super::typeface::Label;

/// How far the baseline lies under the middle of a line, as a share of the font's size.
const BASELINE: f32 = 0.36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Align {
    Left,
    Centre,
}

#[derive(Clone, Debug, PartialEq)]
enum Outline {
    Rect {
        rect: Rect,
        radius: f32,
    },
    Path(Path),
    /// `at` is halfway down the line of text.
    Text {
        at: Point,
        label: Label,
        align: Align,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Fill {
    colour: Colour,
    opacity: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stroke {
    colour: Colour,
    width: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    outline: Outline,
    fill: Option<Fill>,
    stroke: Option<Stroke>,
    dashed: bool,
}

impl Shape {
    /// Every name that [`Shape::element`] can set.
    pub const ATTRIBUTES: [&str; 17] = [
        "x",
        "y",
        "width",
        "height",
        "rx",
        "d",
        "font-size",
        "textLength",
        "lengthAdjust",
        "font-weight",
        "text-anchor",
        "paint-order",
        "fill",
        "fill-opacity",
        "stroke",
        "stroke-width",
        "stroke-dasharray",
    ];

    fn new(outline: Outline) -> Self {
        Shape { outline, fill: None, stroke: None, dashed: false }
    }

    pub(super) fn rect(rect: Rect, radius: f32) -> Self {
        Shape::new(Outline::Rect { rect, radius: radius.min(rect.width / 2.0) })
    }

    pub(super) fn path(path: Path) -> Self {
        Shape::new(Outline::Path(path))
    }

    pub(super) fn line(from: Point, to: Point) -> Self {
        Shape::path(Path::line(from, to))
    }

    pub(super) fn text(start: Point, label: Label) -> Self {
        Shape::new(Outline::Text { at: start, label, align: Align::Left })
    }

    pub(super) fn centred_text(centre: Point, label: Label) -> Self {
        Shape::new(Outline::Text { at: centre, label, align: Align::Centre })
    }

    pub(super) fn fill(self, colour: Colour) -> Self {
        self.tint(colour, 1.0)
    }

    pub(super) fn tint(self, colour: Colour, opacity: f32) -> Self {
        Shape { fill: Some(Fill { colour, opacity }), ..self }
    }

    /// On text, a halo that keeps lines from running through the letters.
    pub(super) fn stroke(self, colour: Colour, width: f32) -> Self {
        Shape { stroke: Some(Stroke { colour, width }), ..self }
    }

    pub(super) fn dashed(self) -> Self {
        Shape { dashed: true, ..self }
    }

    /// A label's text, and where it lies.
    pub fn label(&self) -> Option<(&str, Rect)> {
        let Outline::Text { at, label, align } = &self.outline else { return None };
        let left = match align {
            Align::Left => at.x,
            Align::Centre => at.x - label.width / 2.0,
        };
        let height = label.font.size;
        Some((&label.text, Rect::new(left, at.y - height / 2.0, label.width, height)))
    }

    /// Passes each attribute to `set`, and returns the tag and the text inside it.
    pub fn element(&self, mut set: impl FnMut(&'static str, String)) -> (&'static str, Option<&str>) {
        let element = match &self.outline {
            Outline::Rect { rect, radius } => {
                set("x", number(rect.x));
                set("y", number(rect.y));
                set("width", number(rect.width));
                set("height", number(rect.height));
                set("rx", number(*radius));
                ("rect", None)
            }
            Outline::Path(path) => {
                set("d", path.data().into());
                ("path", None)
            }
            Outline::Text { at, label, align } => {
                set("x", number(at.x));
                set("y", number(at.y + label.font.size * BASELINE));
                set("font-size", number(label.font.size));
                // A font that the layout did not measure is scaled to the same width.
                set("textLength", number(label.width));
                set("lengthAdjust", "spacingAndGlyphs".into());
                if label.font.bold {
                    set("font-weight", label.font.weight().to_string());
                }
                if *align == Align::Centre {
                    set("text-anchor", "middle".into());
                }
                if self.stroke.is_some() {
                    set("paint-order", "stroke".into());
                }
                ("text", Some(label.text.as_str()))
            }
        };
        set("fill", self.fill.map_or("none", |fill| fill.colour).into());
        if let Some(fill) = self.fill.filter(|fill| fill.opacity < 1.0) {
            set("fill-opacity", format!(".{:02}", (fill.opacity * 100.0).round() as u8));
        }
        if let Some(stroke) = self.stroke {
            set("stroke", stroke.colour.into());
            set("stroke-width", number(stroke.width));
        }
        if self.dashed {
            set("stroke-dasharray", "3 3".into());
        }
        element
    }
}
