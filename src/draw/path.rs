//! SVG path data, and numbers as SVG has them.

use std::fmt::Write;

use super::geometry::{Point, Rect, point};

/// Tenths of a pixel are enough, and integers print far faster than floats.
fn push_number(out: &mut String, value: f32) {
    let tenths = (value * 10.0).round() as i32;
    let sign = if tenths < 0 { "-" } else { "" };
    let whole = tenths.unsigned_abs() / 10;
    _ = match tenths.unsigned_abs() % 10 {
        0 => write!(out, "{sign}{whole}"),
        tenth => write!(out, "{sign}{whole}.{tenth}"),
    };
}

pub fn number(value: f32) -> String {
    let mut text = String::new();
    push_number(&mut text, value);
    text
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Path {
    data: String,
}

impl Path {
    pub fn line(from: Point, to: Point) -> Self {
        let mut path = Path::default();
        path.add_line(from, to);
        path
    }

    pub fn polygon(corners: &[Point]) -> Self {
        let mut path = Path::default();
        path.add_polygon(corners);
        path
    }

    pub fn data(&self) -> &str {
        &self.data
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    fn add_polyline(&mut self, points: &[Point]) {
        for (index, point) in points.iter().enumerate() {
            self.data.push(if index == 0 { 'M' } else { 'L' });
            push_number(&mut self.data, point.x);
            self.data.push(' ');
            push_number(&mut self.data, point.y);
        }
    }

    pub fn add_line(&mut self, from: Point, to: Point) {
        self.add_polyline(&[from, to]);
    }

    pub fn add_polygon(&mut self, corners: &[Point]) {
        self.add_polyline(corners);
        self.data.push('Z');
    }

    pub fn add_rect(&mut self, rect: Rect) {
        self.add_polygon(&[
            point(rect.x, rect.y),
            point(rect.right(), rect.y),
            point(rect.right(), rect.bottom()),
            point(rect.x, rect.bottom()),
        ]);
    }

    /// Diagonal lines inside a rectangle, on a grid that is fixed to the page so they hold still in a drag.
    pub fn add_hatch(&mut self, rect: Rect) {
        const GAP: f32 = 9.0;
        let mut foot = ((rect.x - rect.height) / GAP).ceil() * GAP;
        while foot < rect.right() {
            let on_line = |x: f32| point(x, rect.bottom() - (x - foot));
            let enters = foot.max(rect.x);
            let leaves = (foot + rect.height).min(rect.right());
            self.add_line(on_line(enters), on_line(leaves));
            foot += GAP;
        }
    }
}
