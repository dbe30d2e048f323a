//! A finished drawing, with what can be grabbed and where things can be dropped.

use super::{Fold, Rect, Shape, Viewport};
use crate::scenario::Micros;
use crate::trace::{Party, ProcessId};

/// Something that can be selected. Plain numbers are positions in the scenario's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Fault(usize),
    Change(usize),
    Client(usize),
    /// The lease of a client's lock call that began at this time.
    Lease {
        process: ProcessId,
        called_at: Micros,
    },
    Store,
    Database,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    Body,
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// Can be dragged. `from` and `to` are the times that it is drawn over.
    Drag {
        item: Item,
        grip: Grip,
        from: Micros,
        to: Micros,
    },
    Header(Item),
    Fold(Fold),
    Ruler,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub rect: Rect,
    pub handle: Handle,
    /// For screen readers. Only targets with one take the keyboard's focus.
    pub label: Option<String>,
}

/// Where a fault can be dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaneArea {
    pub rect: Rect,
    pub party: Party,
    /// Whether the lane stands for every process of the party's `[[client]]` table.
    pub whole_client: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub width: f32,
    pub height: f32,
    pub viewport: Viewport,
    /// From back to front.
    pub shapes: Vec<Shape>,
    pub targets: Vec<Target>,
    pub lanes: Vec<LaneArea>,
}

impl Scene {
    /// The nearest target within `reach` pixels. Of several under the point, the one drawn last.
    pub fn target_at(&self, x: f32, y: f32, reach: f32) -> Option<&Target> {
        let near = self.targets.iter().rev().map(|target| (target.rect.distance(x, y), target));
        near.filter(|(distance, _)| *distance <= reach)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, target)| target)
    }

    pub fn lane_at(&self, x: f32, y: f32) -> Option<&LaneArea> {
        self.lanes.iter().rfind(|lane| lane.rect.distance(x, y) == 0.0)
    }
}
