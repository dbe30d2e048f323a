//! Turns pointer events into drags, scrubs, pans and pinches.

use gloo_events::{EventListener, EventListenerOptions};
use web_sys::{Element, HtmlElement, MouseEvent, PointerEvent, WheelEvent};
use yew::{NodeRef, TargetCast};

use super::App;
use crate::draw::{Handle, Scene};
use crate::editor::{Action, Chip, Pointer};

/// A press that moves less than this many pixels is a click.
const SLACK: f32 = 3.0;
/// How far from a hotspot a finger may land.
const FINGER_REACH: f32 = 14.0;

#[derive(Clone, Copy, Default)]
enum Gesture {
    #[default]
    None,
    /// Not yet a drag.
    Pressed(Pressed),
    Editing,
    Scrubbing,
    Panning,
    Pinching,
}

#[derive(Clone, Copy)]
enum Pressed {
    Chip(Chip),
    Handle(Handle),
    Empty,
}

#[derive(Clone, Copy)]
struct Touch {
    id: i32,
    /// In the viewport's pixels.
    x: f32,
    y: f32,
}

impl Touch {
    fn of(event: &PointerEvent) -> Self {
        Touch { id: event.pointer_id(), x: event.client_x() as f32, y: event.client_y() as f32 }
    }
}

#[derive(Default)]
pub struct Gestures {
    gesture: Gesture,
    /// Where each pointer was pressed, or, in a pan or pinch, where it last was.
    touches: Vec<Touch>,
    /// Where the scene's corner is in the viewport, and its scale.
    origin: (f32, f32),
    scale: f32,
    /// Whether the last press became a drag, so that the click after it means nothing.
    pub was_drag: bool,
    /// The chip that follows the pointer, while it is off the timeline.
    pub carried: Option<Chip>,
    chip: Option<Chip>,
    pub ghost: NodeRef,
}

/// A finger on a fault may drag it up or down to another lane. Browsers ignore `touch-action` inside an SVG.
pub fn keep_touches_from_scrolling() {
    let on_touch = |event: &web_sys::Event| {
        let grips = "[data-handle^=fault], [data-handle^=change], .edge";
        if event.target_dyn_into::<Element>().is_some_and(|target| target.matches(grips).unwrap_or(false)) {
            event.prevent_default();
        }
    };
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&super::browser::window(), "touchstart", options, on_touch).forget();
}

impl App {
    /// Notes where the timeline is, for `point`. A presentation scales it, and centres it if it is too tall.
    pub fn locate_timeline(&mut self) {
        let (Some(element), Some(scene)) = (self.canvas.element.cast::<Element>(), &self.canvas.scene) else {
            return;
        };
        let rect = element.get_bounding_client_rect();
        let scale = (rect.width() as f32 / scene.width).min(rect.height() as f32 / scene.height);
        let left = rect.left() as f32 + (rect.width() as f32 - scale * scene.width) / 2.0;
        (self.gestures.origin, self.gestures.scale) = ((left, rect.top() as f32), scale);
    }

    /// The event's position in the scene's pixels.
    pub fn point(&self, event: &MouseEvent) -> (f32, f32) {
        let Gestures { origin, scale, .. } = self.gestures;
        ((event.client_x() as f32 - origin.0) / scale, (event.client_y() as f32 - origin.1) / scale)
    }

    fn pointer(&self, scene: &Scene, (x, y): (f32, f32), event: &PointerEvent) -> Pointer {
        let target = scene.target_at(x.min(scene.width).max(0.0), y);
        Pointer { time: scene.viewport.time(x), target, snaps: !event.alt_key() }
    }

    fn press(&mut self, gesture: Gesture, event: &PointerEvent, captor: Option<Element>) {
        // The captor outlives the shapes, so the drag goes on when the one under the finger is replaced.
        _ = captor.map(|captor| captor.set_pointer_capture(event.pointer_id()));
        (self.gestures.gesture, self.gestures.touches, self.gestures.was_drag) =
            (gesture, vec![Touch::of(event)], false);
    }

    pub fn press_chip(&mut self, chip: Chip, event: &PointerEvent) {
        if event.button() == 0 && event.is_primary() {
            self.locate_timeline();
            let button = event.target_unchecked_into::<Element>().closest("button").ok().flatten();
            self.press(Gesture::Pressed(Pressed::Chip(chip)), event, button);
        }
    }

    pub fn press_timeline(&mut self, event: &PointerEvent) {
        if !event.is_primary() && self.gestures.touches.len() == 1 {
            if self.editor.is_dragging() {
                self.apply(Action::Cancel);
            }
            self.gestures.touches.push(Touch::of(event));
            self.gestures.gesture = Gesture::Pinching;
        }
        if event.button() != 0 || !event.is_primary() {
            return;
        }
        self.locate_timeline();
        let ((x, y), reach) =
            (self.point(event), if event.pointer_type() == "touch" { FINGER_REACH } else { 0.0 });
        let gesture = match self
            .canvas
            .scene
            .as_ref()
            .and_then(|scene| scene.hotspot_at(x, y, reach))
            .map(|hotspot| hotspot.handle)
        {
            Some(Handle::Ruler) => Gesture::Scrubbing,
            Some(handle) if self.is_editable() || matches!(handle, Handle::Fold(_)) => {
                Gesture::Pressed(Pressed::Handle(handle))
            }
            _ => Gesture::Pressed(Pressed::Empty),
        };
        self.press(gesture, event, self.canvas.element.cast());
        if matches!(gesture, Gesture::Scrubbing) {
            self.scrub(x);
        }
    }

    fn scrub(&mut self, x: f32) {
        let viewport = self.editor.viewport();
        self.playback.stop();
        self.apply(Action::Seek(viewport.time(x.min(viewport.right - 1.0).max(viewport.left))));
    }

    pub fn on_pointer_move(&mut self, event: &PointerEvent) -> bool {
        let now = Touch::of(event);
        let Some(index) = self.gestures.touches.iter().position(|touch| touch.id == now.id) else {
            return false;
        };
        // The verdict above it can grow or shrink during a drag.
        self.locate_timeline();
        let (before, point, viewport) =
            (self.gestures.touches[index], self.point(event), self.editor.viewport());
        if let Gesture::Pressed(pressed) = self.gestures.gesture {
            if (now.x - before.x).hypot(now.y - before.y) < SLACK {
                return false;
            }
            self.begin_drag(pressed, (point.0 - (now.x - before.x), point.1 - (now.y - before.y)), event);
        }
        match self.gestures.gesture {
            Gesture::Editing => self.drag_to(point, event),
            Gesture::Scrubbing => self.scrub(point.0),
            Gesture::Panning => self.apply(Action::Pan(viewport.span_of(before.x - now.x))),
            Gesture::Pinching if self.gestures.touches.len() == 2 => {
                let other = self.gestures.touches[1 - index];
                let spread = |touch: Touch| f64::from((touch.x - other.x).abs().max(20.0));
                let about = Some(viewport.time(point.0 + other.x - now.x));
                self.apply(Action::Zoom { factor: spread(now) / spread(before), about });
            }
            _ => {}
        }
        self.gestures.touches[index] = now;
        true
    }

    fn begin_drag(&mut self, pressed: Pressed, from: (f32, f32), event: &PointerEvent) {
        let grabbed = self.canvas.scene.as_ref().map(|scene| self.pointer(scene, from, event));
        self.gestures.was_drag = true;
        self.gestures.chip = if let Pressed::Chip(chip) = pressed { Some(chip) } else { None };
        match (pressed, grabbed) {
            (Pressed::Chip(chip), _) => self.apply(Action::Carry(chip)),
            (Pressed::Handle(handle @ Handle::Drag { .. }), Some(grabbed)) => {
                self.apply(Action::Grab(handle, grabbed))
            }
            _ => return self.gestures.gesture = Gesture::Panning,
        }
        self.playback.stop();
        self.gestures.gesture = Gesture::Editing;
    }

    fn drag_to(&mut self, point: (f32, f32), event: &PointerEvent) {
        let Some(scene) = self.canvas.scene.as_ref().filter(|_| self.editor.is_dragging()) else {
            return self.gestures.carried = None;
        };
        let is_inside = (scene.viewport.left - 8.0..=scene.width).contains(&point.0)
            && (0.0..=scene.height).contains(&point.1);
        self.gestures.carried = self.gestures.chip.filter(|_| !is_inside);
        if let Some(ghost) =
            self.gestures.ghost.cast::<HtmlElement>().filter(|_| self.gestures.carried.is_some())
        {
            // A strict CSP forbids the style attribute, but not the style object.
            _ = ghost.style().set_property(
                "translate",
                &format!("{}px {}px", event.client_x() - 16, event.client_y() - 17),
            );
        }
        let pointer = self.gestures.carried.is_none().then(|| self.pointer(scene, point, event));
        self.apply(Action::Move(pointer));
    }

    /// Returns the gesture that this pointer ends, if it was part of one.
    fn lift(&mut self, event: &PointerEvent) -> Option<Gesture> {
        self.gestures.touches.iter().find(|touch| touch.id == event.pointer_id())?;
        (self.gestures.touches, self.gestures.carried) = (Vec::new(), None);
        Some(std::mem::take(&mut self.gestures.gesture))
    }

    pub fn on_pointer_up(&mut self, event: &PointerEvent) -> bool {
        match self.lift(event) {
            Some(Gesture::Editing) => self.apply(Action::Release),
            Some(Gesture::Pressed(Pressed::Handle(handle))) => self.activate(handle),
            Some(Gesture::Pressed(Pressed::Empty)) => {
                self.apply(Action::Select(None));
                self.scrub(self.point(event).0);
            }
            _ => return false,
        }
        true
    }

    pub fn on_pointer_cancel(&mut self, event: &PointerEvent) -> bool {
        let was_editing = matches!(self.lift(event), Some(Gesture::Editing)) && self.editor.is_dragging();
        if was_editing {
            self.apply(Action::Cancel);
        }
        was_editing
    }

    pub fn focus_handle(&mut self, handle: Handle) {
        if let Handle::Drag { item, .. } | Handle::Header(item) = handle {
            self.apply(Action::Select(Some(item)));
        }
    }

    pub fn activate(&mut self, handle: Handle) {
        if let Handle::Fold(fold) = handle {
            self.apply(Action::ToggleFold(fold))
        } else {
            self.focus_handle(handle)
        }
    }

    /// The bare wheel is left to scroll the page.
    pub fn on_wheel(&mut self, event: &WheelEvent) {
        let pixels = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 16.0 };
        let (across, down, viewport) =
            (event.delta_x() * pixels, event.delta_y() * pixels, self.editor.viewport());
        let action = if event.ctrl_key() || event.meta_key() {
            self.locate_timeline();
            // A trackpad's pinch comes as many small steps, and a wheel as few large ones.
            Action::Zoom {
                factor: (-down.clamp(-40.0, 40.0) / 100.0).exp(),
                about: Some(viewport.time(self.point(event).0)),
            }
        } else if event.shift_key() || across.abs() > down.abs() {
            Action::Pan(viewport.span_of((across + down) as f32))
        } else {
            return;
        };
        event.prevent_default();
        self.apply(action);
    }
}
