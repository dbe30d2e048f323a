//! Places in the picture, in pixels from its top left corner.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub x: f32,
    pub y: f32,
}

pub(super) fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

impl Point {
    pub fn moved(self, right: f32, down: f32) -> Point {
        point(self.x + right, self.y + down)
    }

    /// The point that lies this share of the way to another.
    pub fn towards(self, other: Point, share: f32) -> Point {
        self.moved((other.x - self.x) * share, (other.y - self.y) * share)
    }
}

/// The part of the picture's width that something covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Columns {
    pub left: f32,
    pub right: f32,
}

impl Columns {
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// At least a pixel wide, so that nothing vanishes.
    pub fn bar(self, y: f32, height: f32) -> Rect {
        Rect::new(self.left, y, self.width().max(1.0), height)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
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

    pub(super) fn around(centre: Point, radius: f32) -> Self {
        Rect::new(centre.x - radius, centre.y - radius, 2.0 * radius, 2.0 * radius)
    }

    pub fn right(&self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f32 {
        self.y + self.height
    }

    /// Halfway across.
    pub fn centre(&self) -> f32 {
        self.x + self.width / 2.0
    }

    /// Halfway down.
    pub fn middle(&self) -> f32 {
        self.y + self.height / 2.0
    }

    pub fn overlaps(&self, other: &Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    /// How far a point is outside, or zero.
    pub fn distance(&self, x: f32, y: f32) -> f32 {
        let across = (self.x - x).max(x - self.right());
        let down = (self.y - y).max(y - self.bottom());
        across.max(down).max(0.0)
    }
}
