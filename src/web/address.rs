//! Keeps the scenario in the address's fragment, so that reload, Back and Share lose nothing.

use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;

use super::app::{App, message};
use super::browser;
use crate::scenario::link;
use crate::scenario::presets::PRESETS;
use crate::text::Lang;

/// Browsers drop history updates that come faster than this.
const LEAST_GAP_MS: f64 = 320.0;

pub struct Address {
    /// The text that the address stands for.
    text: String,
    written_at: f64,
    pending: Option<Timeout>,
}

/// The text that the fragment holds. With no fragment, that is the opening scenario.
fn linked_text(lang: Lang) -> Result<String, String> {
    match browser::window().location().hash().unwrap_or_default().as_str() {
        "" => Ok(PRESETS[0].text.into()),
        fragment => link::decode(fragment).map_err(|cause| lang.error(&cause.into())),
    }
}

impl Address {
    /// Returns the text to open, and what was wrong with the link if it could not be read.
    pub fn read(lang: Lang) -> (Address, String, Option<String>) {
        let linked = linked_text(lang);
        let text = linked.clone().unwrap_or_else(|_| PRESETS[0].text.into());
        (Address { text: text.clone(), written_at: -LEAST_GAP_MS, pending: None }, text, linked.err())
    }

    fn write(&mut self, text: &str, is_new_entry: bool) {
        if let Ok(history) = browser::window().history() {
            let url = link::with_base(&browser::window().location().href().unwrap_or_default(), text);
            _ = match is_new_entry {
                true => history.push_state_with_url(&JsValue::NULL, "", Some(&url)),
                false => history.replace_state_with_url(&JsValue::NULL, "", Some(&url)),
            };
        }
        *self = Address { text: text.into(), written_at: browser::now(), pending: None };
    }

    /// Leaves `current` behind in the history.
    pub fn push(&mut self, current: &str, next: &str) {
        if current != self.text {
            self.write(current, false);
        }
        self.write(next, next != current);
    }
}

impl App {
    pub fn update_address(&mut self) {
        let (text, address) = (&self.editor.document().text, &mut self.address);
        if *text == address.text {
            return;
        }
        let wait_ms = address.written_at + LEAST_GAP_MS - browser::now();
        if wait_ms <= 0.0 {
            address.write(text, false);
        } else if address.pending.is_none() {
            let link = self.link.clone();
            address.pending = Some(Timeout::new(wait_ms as u32 + 1, move || {
                link.send_message(message(|app| app.address.pending = None))
            }));
        }
    }

    /// Back, Forward, or a link pasted into this tab.
    pub fn on_address_changed(&mut self, _: &web_sys::Event) -> bool {
        match linked_text(self.lang()) {
            Ok(text) if text == self.editor.document().text => self.complaint = None,
            Ok(text) => {
                self.address.text.clone_from(&text);
                self.show(text);
            }
            Err(complaint) => self.complaint = Some(complaint),
        }
        true
    }
}
