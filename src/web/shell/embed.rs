//! The page inside someone else's: a height that the host can follow, and a theme that it can set.

use js_sys::{Object, Reflect};

use super::send;
use crate::draw::Theme;
use crate::page::Msg;
use crate::web::browser::{self, property};

/// The gap above the stage.
const GAP: f64 = 8.0;

/// Tells the host the height that all of it takes. A frame that is shorter does without a stage under its timeline,
/// because one that scrolls would catch the wheel.
pub fn fit_frame() -> Option<()> {
    let (window, root) = (browser::window(), browser::find("html")?);
    let mut height = browser::find("#app")?.get_bounding_client_rect().height();
    let stage = browser::find(".stage");
    if let Some(stage) = stage.filter(|stage| stage.offset_parent().is_none()) {
        height += stage.get_bounding_client_rect().height() + GAP;
    }
    let is_cramped = height.floor() > window.inner_height().ok()?.as_f64()?;
    root.toggle_attribute_with_force("data-cramped", is_cramped).ok()?;

    let message = Object::new();
    Reflect::set(&message, &"type".into(), &"leaseline:height".into()).ok()?;
    Reflect::set(&message, &"height".into(), &height.ceil().into()).ok()?;
    // The height tells the host nothing about the scenario, so any origin may hear it.
    window.parent().ok()??.post_message(&message, "*").ok()
}

pub fn listen() {
    browser::listen(&browser::window(), "message", |event| {
        // A sandboxed frame's origin is `null`, so a message is trusted by its source.
        let is_from_host = Object::is(&property(event, "source"), &property(&browser::window(), "parent"));
        let data = property(event, "data");
        if is_from_host && property(&data, "type") == "leaseline:theme" {
            send(Msg::HostTheme(property(&data, "theme").as_string().as_deref().and_then(Theme::named)));
        }
    });
}
