//! Dragging a line of code on the stage.

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, PointerEvent};

use super::{send, with_page};
use crate::page::{LineId, LineMsg, Msg, Page};
use crate::trace::ThreadId;
use crate::web::browser::{self, around};

/// The value of a line's `data-line`.
pub fn line_name(LineId { thread, step }: LineId) -> String {
    format!("{}-{step}", thread.index())
}

pub fn line_named(element: &Element) -> Option<LineId> {
    let name = element.get_attribute("data-line")?;
    let (thread, step) = name.split_once('-')?;
    Some(LineId { thread: ThreadId::new(thread.parse().ok()?), step: step.parse().ok()? })
}

/// A mouse takes a line anywhere. A finger takes it by its handle, and scrolls the page elsewhere.
pub fn press_line(line: LineId, event: &Event) -> Option<Msg> {
    let pointer: &PointerEvent = event.unchecked_ref();
    let is_free = pointer.pointer_type() != "touch" && around(event, "button").is_none();
    let takes_it = pointer.button() == 0 && (is_free || around(event, ".handle").is_some());
    takes_it.then_some(Msg::Line(LineMsg::Grab(line)))
}

/// Tells the page which step of the carried line's job the pointer is nearest to.
fn follow(event: &Event) -> Option<()> {
    let carried = with_page(Page::carried_line)?;
    let y = f64::from(event.unchecked_ref::<PointerEvent>().client_y());
    let mut next = browser::find(&format!("[data-line='{}']", line_name(carried)))?
        .parent_element()?
        .first_element_child();
    let mut nearest = None;
    while let Some(element) = next {
        if nearest.is_none() || element.get_bounding_client_rect().top() <= y {
            nearest = line_named(&element).or(nearest);
        }
        next = element.next_element_sibling();
    }
    send(Msg::Line(LineMsg::Over(nearest?.step)));
    Some(())
}

fn end(msg: LineMsg) {
    if with_page(Page::carried_line).is_some() {
        send(Msg::Line(msg));
    }
}

pub fn listen() {
    let window = browser::window();
    browser::listen(&window, "pointermove", |event| _ = follow(event));
    browser::listen(&window, "pointerup", |_| end(LineMsg::Drop));
    browser::listen(&window, "pointercancel", |_| end(LineMsg::Cancel));
}
