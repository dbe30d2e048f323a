//! Pointer, wheel and key events, as messages.

use std::cell::Cell;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::{lines, send, with_page};
use crate::editor::{Action, Chip};
use crate::page::{Focus, KeyPress, Msg, Page, PlayMsg, PointerMsg, Touch};
use crate::web::browser::{self, around};

thread_local! {
    /// Whether a button has gone down, and not yet up.
    static IS_CLICKING: Cell<bool> = const { Cell::new(false) };
    /// What keys go to while nothing has the focus.
    static IDLE_FOCUS: Cell<Focus> = const { Cell::new(Focus::Page) };
}

/// The event's place in the scene's pixels. A presentation scales the scene, and centres it if it is too tall.
pub fn place_of(event: &MouseEvent) -> Option<(f32, f32)> {
    let rect = browser::find(".main .canvas")?.get_bounding_client_rect();
    let (width, height) = with_page(|page| page.scene().map(|scene| (scene.width, scene.height)))?;
    let scale = (rect.width() as f32 / width).min(rect.height() as f32 / height);
    let left = rect.left() as f32 + (rect.width() as f32 - scale * width) / 2.0;
    Some(((event.client_x() as f32 - left) / scale, (event.client_y() as f32 - rect.top() as f32) / scale))
}

fn touch_of(event: &PointerEvent) -> Option<Touch> {
    let (x, y) = place_of(event)?;
    let is_finger = event.pointer_type() == "touch";
    Some(Touch {
        id: event.pointer_id(),
        x,
        y,
        is_finger,
        snaps: !event.alt_key(),
        at_ms: event.time_stamp(),
    })
}

/// The captor outlives the shapes, so the drag goes on when the one under the finger is replaced.
fn press(event: &Event, captor: &str) -> Option<Touch> {
    let pointer: &PointerEvent = event.unchecked_ref();
    let touch = touch_of(pointer).filter(|_| pointer.button() == 0)?;
    _ = around(event, captor)?.set_pointer_capture(touch.id);
    Some(touch)
}

pub fn press_chip(chip: Chip, event: &Event) -> Option<Msg> {
    let is_first = event.unchecked_ref::<PointerEvent>().is_primary();
    Some(Msg::Pointer(PointerMsg::PressChip(chip, press(event, "button").filter(|_| is_first)?)))
}

pub fn press_timeline(event: &Event) -> Option<Msg> {
    let (touch, is_first) = (press(event, ".canvas")?, event.unchecked_ref::<PointerEvent>().is_primary());
    Some(Msg::Pointer(if is_first { PointerMsg::Press(touch) } else { PointerMsg::AlsoPress(touch) }))
}

fn follow(event: &Event, msg: fn(Touch) -> PointerMsg) -> Option<()> {
    let pointer: &PointerEvent = event.unchecked_ref();
    let touch = with_page(|page| page.tracks(pointer.pointer_id())).then(|| touch_of(pointer))??;
    if let Some(ghost) = browser::find(".ghost") {
        // A strict CSP forbids the style attribute, but not the style object.
        let offset = format!("{}px {}px", pointer.client_x() - 16, pointer.client_y() - 17);
        _ = ghost.style().set_property("translate", &offset);
    }
    send(Msg::Pointer(msg(touch)));
    Some(())
}

/// The bare wheel is left to scroll the page.
pub fn wheel(event: &Event) -> Option<Msg> {
    let event: &WheelEvent = event.unchecked_ref();
    let pixels = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 16.0 };
    let (across, down) = (event.delta_x() * pixels, event.delta_y() * pixels);
    let viewport = with_page(|page| page.editor().viewport());
    let action = if event.ctrl_key() || event.meta_key() {
        // A trackpad's pinch comes as many small steps, and a wheel as few large ones.
        Action::Zoom {
            factor: (-down.clamp(-40.0, 40.0) / 100.0).exp(),
            about: Some(viewport.time(place_of(event)?.0)),
        }
    } else if event.shift_key() || across.abs() > down.abs() {
        Action::Pan(viewport.span_of((across + down) as f32))
    } else {
        return None;
    };
    event.prevent_default();
    Some(Msg::Edit(action))
}

fn focus_of(event: &Event) -> Focus {
    let hotspot =
        around(event, "[data-hotspot]").and_then(|it| it.get_attribute("data-hotspot")?.parse().ok());
    let places = [
        ("[data-key] :is(input, select)", Focus::Setting),
        ("input, textarea, select", Focus::Text),
        (".canvas", Focus::Timeline),
        ("[data-chip]", Focus::Chip),
        ("[role=tab]", Focus::TabBar),
        ("button, summary, a, [role=region]", Focus::Button),
    ];
    if let Some(line) = around(event, "[data-line]").as_ref().and_then(lines::line_named) {
        return Focus::Line(line);
    }
    let place = || places.into_iter().find(|(selector, _)| around(event, selector).is_some());
    hotspot.map_or_else(|| place().map_or(IDLE_FOCUS.get(), |(_, focus)| focus), Focus::Hotspot)
}

fn note_press(event: &Event) {
    let is_near = around(event, ".timeline, [data-panel=selection], dialog").is_some();
    IDLE_FOCUS.set(if is_near { Focus::Page } else { Focus::Elsewhere });
    skip_playback(event);
}

/// A box loses the focus as a button goes down. Its value waits for the click, as it may move that button.
pub fn end_typing(_: &Event) -> Option<Msg> {
    (!IS_CLICKING.get()).then_some(Msg::EndTyping)
}

fn begin_click(event: &Event) {
    IS_CLICKING.set(around(event, "button, summary").is_some());
}

fn end_click(_: &Event) {
    if IS_CLICKING.take() {
        Timeout::new(0, || send(Msg::EndTyping)).forget();
    }
}

fn on_key(event: &Event) {
    let Some(key) = event.dyn_ref::<KeyboardEvent>().filter(|key| !key.is_composing() && !key.alt_key())
    else {
        return;
    };
    let press = KeyPress {
        key: key.key().to_ascii_lowercase(),
        shift: key.shift_key(),
        command: key.ctrl_key() || key.meta_key(),
        focus: focus_of(event),
    };
    match with_page(|page| page.meaning_of(&press)) {
        Some(msg) => {
            event.prevent_default();
            send(msg);
        }
        None => skip_playback(event),
    }
}

/// The play button has a meaning of its own.
fn skip_playback(event: &Event) {
    if with_page(Page::is_playing_unasked) && around(event, "[data-play]").is_none() {
        send(Msg::Play(PlayMsg::Skip));
    }
}

pub fn listen() {
    lines::listen();
    let window = browser::window();
    browser::listen(&window, "pointermove", |event| _ = follow(event, PointerMsg::Move));
    browser::listen(&window, "pointerup", |event| _ = follow(event, PointerMsg::Lift));
    browser::listen(&window, "pointercancel", |event| _ = follow(event, PointerMsg::Cancel));
    // Browsers ignore `touch-action` inside an SVG, so a drag must itself keep the page from scrolling.
    browser::listen(&window, "touchmove", |event| {
        if with_page(|page| page.editor().is_dragging()) && event.cancelable() {
            event.prevent_default();
        }
    });
    browser::listen(&window, "keydown", on_key);
    browser::listen(&window, "mousedown", begin_click);
    browser::listen(&window, "mouseup", end_click);
    let listen_first = |name, handle: fn(&Event)| {
        EventListener::new_with_options(&window, name, EventListenerOptions::run_in_capture_phase(), handle)
            .forget();
    };
    listen_first("pointerdown", note_press);
    listen_first("wheel", skip_playback);
}
