//! The page inside someone else's: no chrome, no history, and a height that the host can follow.

use js_sys::{Object, Reflect};
use web_sys::MessageEvent;

use super::dom::El;
use super::{App, browser};

use crate::text::teaching;

pub struct Embed {
    pub is_editable: bool,
}

impl Embed {
    /// `?embed=view` or `?embed=edit`.
    pub fn from_address() -> Option<Embed> {
        browser::parameter("embed").map(|mode| Embed { is_editable: mode == "edit" })
    }
}

/// The height tells the host nothing about the scenario, so any origin may hear it.
pub fn report_height() -> Option<()> {
    let (message, height) =
        (Object::new(), browser::find("#app")?.get_bounding_client_rect().height().ceil());
    Reflect::set(&message, &"type".into(), &"leaseline:height".into()).ok()?;
    Reflect::set(&message, &"height".into(), &height.into()).ok()?;
    browser::window().parent().ok()??.post_message(&message, "*").ok()
}

impl App {
    /// A sandboxed frame's origin is `null`, so a message is trusted by its source.
    pub fn on_host_message(&mut self, event: &MessageEvent) -> bool {
        let is_from_host = event
            .source()
            .zip(browser::window().parent().ok().flatten())
            .is_some_and(|(source, host)| Object::is(&source, &host));
        let get = |name: &str| {
            Reflect::get(&event.data(), &name.into())
                .ok()
                .and_then(|value| value.as_string())
                .unwrap_or_default()
        };
        let is_theme = is_from_host && get("type") == "leaseline:theme";
        if is_theme {
            self.preferences.use_theme(&get("theme"));
        }
        is_theme
    }

    pub fn editor_link(&self) -> El {
        if self.embed.is_none() {
            return El::default();
        }
        let href = browser::own_base() + self.offered.fragment.as_deref().unwrap_or_default();
        self.label("a small", teaching::OPEN_EDITOR)
            .attr("href", &href)
            .attr("target", "_blank")
            .attr("rel", "noopener")
    }
}
