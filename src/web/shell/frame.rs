//! Tells the page how wide its timeline is, and keeps that from moving under a drag.

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::{Closure, JsCast};
use web_sys::ResizeObserver;

use super::{embed, send, with_page};
use crate::page::{Layout, Msg, Page};
use crate::web::browser;

/// A presentation is laid out at least this wide and then scaled up, so that its text grows with the screen.
const PRESENTED_WIDTH: f32 = 760.0;
/// The controls under it, and the margin.
const BELOW_PRESENTED: f32 = 46.0;

pub fn watch() {
    // Redrawing changes heights, which must not happen while observers are being told.
    let on_resize = Closure::<dyn Fn()>::new(|| _ = Timeout::new(0, measure).forget()).into_js_value();
    if let Some((observer, main)) =
        ResizeObserver::new(on_resize.unchecked_ref()).ok().zip(browser::find(".main"))
    {
        observer.observe(&main);
    }
    browser::listen(&browser::window(), "resize", |_| measure());
    measure();
}

/// Where heights matter too, they can change while the main column keeps its size.
pub fn keep_up() {
    if with_page(|page| page.layout() != Layout::Full && !page.is_playing()) {
        measure();
    }
}

fn measure() {
    let (layout, current) = with_page(|page| (page.layout(), page.editor().width()));
    if matches!(layout, Layout::Embedded { .. }) {
        embed::fit_frame();
    }
    // Inside the card's border.
    let width = browser::find(".main").map_or(0, |main| main.client_width() - 2) as f32;
    let presented = (layout == Layout::Presenting).then(|| presented_width(width)).flatten();
    // A presentation's width and height depend on each other, and must not chase one another.
    let slack = if presented.is_some() { 24.0 } else { 0.0 };
    let width = presented.unwrap_or(width);
    if width > 0.0 && (width - current).abs() > slack {
        send(Msg::Resize(width));
    }
}

/// The narrowest layout that, scaled up to fill the frame, still fits on the screen.
fn presented_width(frame_width: f32) -> Option<f32> {
    let top = browser::find(".canvas")?.get_bounding_client_rect().top();
    let room = (browser::window().inner_height().ok()?.as_f64()? - top) as f32 - BELOW_PRESENTED;
    let height = with_page(|page: &Page| page.scene().map(|scene| scene.height))?;
    Some((frame_width * height / room.max(200.0)).max(PRESENTED_WIDTH.min(frame_width)).round())
}

/// The words above the timeline change under a drag, and must not push it about.
pub fn hold_heights(is_held: bool) {
    for element in [".verdict", ".lesson"].into_iter().filter_map(browser::find) {
        let height = if is_held {
            format!("{}px", element.get_bounding_client_rect().height())
        } else {
            String::new()
        };
        // A strict CSP forbids the style attribute, but not the style object.
        _ = element.style().set_property("height", &height);
    }
}
