//! A finished drawing, with what can be grabbed and where things can be dropped.

use super::{Fold, Rect, Shape, TimeRange, Viewport};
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
    /// Can be dragged. `extent` is the time that it is drawn over.
    Drag {
        item: Item,
        grip: Grip,
        extent: TimeRange,
    },
    Header(Item),
    Fold(Fold),
    Ruler,
}

/// A place that answers to the pointer.
#[derive(Clone, Debug, PartialEq)]
pub struct Hotspot {
    pub rect: Rect,
    pub handle: Handle,
    /// For screen readers. Only hotspots with one take the keyboard's focus.
    pub name: Option<String>,
}

/// Whom a fault or a change is aimed at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub party: Party,
    /// Whether it stands for every process of the party's `[[client]]` table.
    pub whole_client: bool,
}

impl Target {
    pub fn only(party: Party) -> Self {
        Target { party, whole_client: false }
    }
}

/// Where a fault can be dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DropZone {
    pub rect: Rect,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub width: f32,
    pub height: f32,
    pub viewport: Viewport,
    /// From back to front.
    pub shapes: Vec<Shape>,
    pub hotspots: Vec<Hotspot>,
    pub drop_zones: Vec<DropZone>,
    /// How much room each lane has for faults.
    pub tracks: Vec<f32>,
}

impl Scene {
    /// The nearest hotspot within `reach` pixels. Of several under the point, the one drawn last.
    pub fn hotspot_at(&self, x: f32, y: f32, reach: f32) -> Option<&Hotspot> {
        let distance = |hotspot: &Hotspot| hotspot.rect.distance(x, y);
        let near = self.hotspots.iter().rev().filter(|hotspot| distance(hotspot) <= reach);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Whom a fault hits if it is dropped here.
    pub fn target_at(&self, x: f32, y: f32) -> Option<Target> {
        let zone = self.drop_zones.iter().rfind(|zone| zone.rect.distance(x, y) == 0.0)?;
        Some(zone.target)
    }
}
