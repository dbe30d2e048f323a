//! Turns presses and moves into drags, scrubs, pans and pinches.

use std::rc::Rc;

use super::{Effect, Page, Spot};
use crate::draw::{Handle, Scene};
use crate::editor::{Action, Chip, Pointer};

/// A press that moves less than this many pixels is a click.
const MOUSE_SLACK: f32 = 3.0;
const FINGER_SLACK: f32 = 6.0;
/// A chip is far from any lane, so its press can wobble more.
const CHIP_SLACK: f32 = 12.0;
const LONG_PRESS_MS: f64 = 350.0;
/// How far from a hotspot a finger may land.
const FINGER_REACH: f32 = 14.0;

/// A pointer, in the scene's pixels.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub id: i32,
    pub x: f32,
    pub y: f32,
    pub is_finger: bool,
    /// False while Alt is held.
    pub snaps: bool,
    pub at_ms: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum PointerMsg {
    PressChip(Chip, Touch),
    Press(Touch),
    /// A second finger.
    AlsoPress(Touch),
    Move(Touch),
    Lift(Touch),
    Cancel(Touch),
}

#[derive(Clone, Copy)]
enum Pressed {
    Chip(Chip),
    Handle(Handle),
    Empty,
}

#[derive(Clone, Default)]
enum Gesture {
    #[default]
    None,
    /// Not yet a drag.
    Pressed(Pressed),
    /// With the scene that it began on, whose lanes are the ones to aim at.
    Editing {
        scene: Rc<Scene>,
        chip: Option<Chip>,
        is_outside: bool,
    },
    Scrubbing,
    Panning,
    Pinching,
}

#[derive(Default)]
pub(super) struct Gestures {
    gesture: Gesture,
    /// Where each pointer was pressed, or, once it moves, where it last was.
    touches: Vec<Touch>,
}

impl Gestures {
    pub fn kept_tracks(&self) -> &[f32] {
        if let Gesture::Editing { scene, .. } = &self.gesture { &scene.tracks } else { &[] }
    }

    /// The chip that follows the pointer, while it is off the timeline.
    pub fn carried(&self) -> Option<Chip> {
        if let Gesture::Editing { chip, is_outside: true, .. } = self.gesture { chip } else { None }
    }
}

fn pointer(scene: &Scene, touch: Touch) -> Pointer {
    let target = scene.target_at(touch.x.min(scene.width).max(0.0), touch.y);
    Pointer { time: scene.viewport.time(touch.x), target, snaps: touch.snaps }
}

impl Page {
    /// Whether the moves of this pointer matter.
    pub fn tracks(&self, id: i32) -> bool {
        self.gestures.touches.iter().any(|touch| touch.id == id)
    }

    pub(super) fn on_pointer(&mut self, msg: PointerMsg) {
        match msg {
            PointerMsg::PressChip(chip, touch) => self.press(Gesture::Pressed(Pressed::Chip(chip)), touch),
            PointerMsg::Press(touch) => self.press_timeline(touch),
            PointerMsg::AlsoPress(touch) => {
                if let [first] = self.gestures.touches[..] {
                    self.press(Gesture::Pinching, first);
                    self.gestures.touches.push(touch);
                }
            }
            PointerMsg::Move(touch) => self.move_pointer(touch),
            PointerMsg::Lift(touch) if self.tracks(touch.id) => self.lift(touch),
            PointerMsg::Cancel(touch) if self.tracks(touch.id) => self.cancel_gesture(),
            PointerMsg::Lift(_) | PointerMsg::Cancel(_) => {}
        }
    }

    pub(super) fn cancel_gesture(&mut self) {
        self.gestures = Gestures::default();
        if self.editor.is_dragging() {
            self.editor.apply(Action::Cancel);
        }
    }

    fn press(&mut self, gesture: Gesture, touch: Touch) {
        self.cancel_gesture();
        self.gestures = Gestures { gesture, touches: vec![touch] };
    }

    fn press_timeline(&mut self, touch: Touch) {
        let reach = if touch.is_finger { FINGER_REACH } else { 0.0 };
        let hotspot = self.scene().and_then(|scene| scene.hotspot_at(touch.x, touch.y, reach));
        let gesture = match hotspot.map(|hotspot| hotspot.handle) {
            Some(Handle::Ruler) => Gesture::Scrubbing,
            Some(handle) if self.is_editable() || matches!(handle, Handle::Fold(_)) => {
                Gesture::Pressed(Pressed::Handle(handle))
            }
            _ => Gesture::Pressed(Pressed::Empty),
        };
        self.press(gesture, touch);
        if matches!(self.gestures.gesture, Gesture::Scrubbing) {
            self.scrub(touch.x);
        }
    }

    fn scrub(&mut self, x: f32) {
        let viewport = self.editor.viewport();
        self.edit(Action::Seek(viewport.time(x.min(viewport.right - 1.0).max(viewport.left))));
    }

    fn move_pointer(&mut self, now: Touch) {
        let Some(index) = self.gestures.touches.iter().position(|touch| touch.id == now.id) else { return };
        let (before, viewport) = (self.gestures.touches[index], self.editor.viewport());
        if let Gesture::Pressed(pressed) = self.gestures.gesture {
            let (across, down) = ((now.x - before.x).abs(), (now.y - before.y).abs());
            // A finger that sets out up or down at once is scrolling the page.
            let has_rested = now.at_ms - before.at_ms >= LONG_PRESS_MS;
            if now.is_finger
                && !matches!(pressed, Pressed::Chip(_))
                && down >= FINGER_SLACK.max(across)
                && !has_rested
            {
                return self.cancel_gesture();
            }
            let is_drag = match pressed {
                Pressed::Chip(_) => across.hypot(down) >= CHIP_SLACK,
                _ if now.is_finger => across.hypot(down) >= FINGER_SLACK && (across > down || has_rested),
                _ => across.hypot(down) >= MOUSE_SLACK,
            };
            if !is_drag {
                return;
            }
            self.begin_drag(pressed, before);
        }
        match self.gestures.gesture {
            Gesture::Editing { .. } => self.drag_to(now),
            Gesture::Scrubbing => self.scrub(now.x),
            Gesture::Panning => self.edit(Action::Pan(viewport.span_of(before.x - now.x))),
            Gesture::Pinching => {
                let other = self.gestures.touches[1 - index];
                let spread = |touch: Touch| f64::from((touch.x - other.x).abs().max(20.0));
                self.edit(Action::Zoom {
                    factor: spread(now) / spread(before),
                    about: Some(viewport.time(other.x)),
                });
            }
            Gesture::None | Gesture::Pressed(_) => {}
        }
        self.gestures.touches[index] = now;
    }

    fn begin_drag(&mut self, pressed: Pressed, from: Touch) {
        self.gestures.gesture = Gesture::None;
        let Some(scene) = self.scene.clone() else { return };
        let (grab, chip) = match pressed {
            Pressed::Chip(chip) => (Action::Carry(chip), Some(chip)),
            Pressed::Handle(handle @ Handle::Drag { .. }) => {
                (Action::Grab(handle, pointer(&scene, from)), None)
            }
            Pressed::Handle(_) | Pressed::Empty => return self.gestures.gesture = Gesture::Panning,
        };
        self.edit(grab);
        self.gestures.gesture = Gesture::Editing { scene, chip, is_outside: false };
    }

    fn drag_to(&mut self, touch: Touch) {
        let Gesture::Editing { scene, chip, is_outside } = &mut self.gestures.gesture else { return };
        if !self.editor.is_dragging() {
            return self.gestures.gesture = Gesture::None;
        }
        let is_inside = (scene.viewport.left - 8.0..=scene.width).contains(&touch.x)
            && (0.0..=scene.height).contains(&touch.y);
        *is_outside = chip.is_some() && !is_inside;
        self.editor.apply(Action::Move((!*is_outside).then(|| pointer(scene, touch))));
    }

    fn lift(&mut self, touch: Touch) {
        match std::mem::take(&mut self.gestures).gesture {
            Gesture::Editing { chip, .. } if self.editor.is_dragging() => {
                self.editor.apply(Action::Release);
                // Keys now act on what was dropped, and not on its chip.
                self.effects.extend(chip.map(|_| Effect::Focus(Spot::Timeline)));
            }
            Gesture::Pressed(Pressed::Chip(chip)) => {
                self.edit(Action::Add(chip));
                self.effects.push(Effect::Focus(Spot::Timeline));
            }
            Gesture::Pressed(Pressed::Handle(handle)) => self.activate(handle),
            Gesture::Pressed(Pressed::Empty) => {
                self.edit(Action::Select(None));
                self.scrub(touch.x);
            }
            _ => {}
        }
    }

    fn activate(&mut self, handle: Handle) {
        match handle {
            Handle::Drag { item, .. } | Handle::Header(item) => self.edit(Action::Select(Some(item))),
            Handle::Fold(fold) => self.edit(Action::ToggleFold(fold)),
            Handle::Ruler => {}
        }
    }

    pub(super) fn activate_by_key(&mut self, handle: Handle) {
        self.activate(handle);
        if matches!(handle, Handle::Drag { .. } | Handle::Header(_)) {
            self.effects.push(Effect::Focus(Spot::Selection));
        }
    }
}
