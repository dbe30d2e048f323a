//! Keeps the scenario in the address's fragment, so that reload, Back and Share lose nothing.
//! A lesson and its step ride along in the history entry's state.

use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;

use super::dom::send;
use super::{App, browser};
use crate::scenario::presets::OPENING;
use crate::scenario::{Cause, link};

/// Browsers drop history updates that come faster than this.
const LEAST_GAP_MS: f64 = 320.0;

#[derive(Default)]
pub struct Address {
    /// The text and the lesson's step that the address stands for.
    written: (String, Option<usize>),
    free_at: f64,
    pending: Option<Timeout>,
}

impl Address {
    /// An exported page carries the scenario that it opens on.
    pub fn opening_text() -> String {
        let carried =
            browser::find("meta[name=leaseline-scenario]").and_then(|meta| meta.get_attribute("content"));
        carried.and_then(|fragment| link::decode(&fragment).ok()).unwrap_or_else(|| OPENING.into())
    }

    pub fn linked_text() -> Result<String, Cause> {
        match browser::window().location().hash().unwrap_or_default().as_str() {
            "" => Ok(Self::opening_text()),
            fragment => link::decode(fragment),
        }
    }
}

impl App {
    /// What a link should hold: the whole lesson while it is being followed, and else what is on screen.
    pub fn shared_text(&self) -> &str {
        self.lesson
            .as_ref()
            .filter(|_| !self.is_experimenting())
            .map_or(&self.editor.document().text, |lesson| &lesson.text)
    }

    fn wanted_address(&self) -> Option<(String, Option<usize>)> {
        let (text, step) = (self.shared_text(), self.lesson.as_ref().map(|lesson| lesson.step));
        (self.embed.is_none() && (text, step) != (&self.address.written.0, self.address.written.1))
            .then(|| (text.into(), step))
    }

    fn write_address(&mut self, is_new_entry: bool) {
        let (Some(written), Ok(history)) = (self.wanted_address(), browser::window().history()) else {
            return;
        };
        let url = link::with_base(&browser::window().location().href().unwrap_or_default(), &written.0);
        let state = self
            .lesson
            .as_ref()
            .map_or(JsValue::NULL, |lesson| format!("{}\n{}", lesson.step, lesson.text).into());
        _ = match is_new_entry {
            true => history.push_state_with_url(&state, "", Some(&url)),
            false => history.replace_state_with_url(&state, "", Some(&url)),
        };
        self.address = Address { written, free_at: browser::now() + LEAST_GAP_MS, pending: None };
    }

    pub fn flush_address(&mut self) {
        self.write_address(false);
    }

    pub fn push_address(&mut self) {
        self.write_address(true);
    }

    pub fn update_address(&mut self) {
        let wait_ms = self.address.free_at - browser::now();
        if wait_ms <= 0.0 {
            self.flush_address();
        } else if self.address.pending.is_none() && self.wanted_address().is_some() {
            self.address.pending =
                Some(Timeout::new(wait_ms as u32 + 1, || send(|app| app.address.pending = None)));
        }
    }

    /// On loading, on Back and Forward, and for a link pasted into this tab. A bad link stays in the address.
    pub fn follow_address(&mut self) -> bool {
        let state = browser::window()
            .history()
            .and_then(|history| history.state())
            .ok()
            .and_then(|state| state.as_string());
        let resume = state.and_then(|state| {
            state.split_once('\n').and_then(|(step, lesson)| Some((lesson.into(), step.parse().ok()?)))
        });
        match Address::linked_text() {
            Ok(text) => self.show(text, resume),
            Err(cause) => self.complaint = Some(self.lang().cause(&cause)),
        }
        self.address.written = (self.shared_text().into(), self.lesson.as_ref().map(|lesson| lesson.step));
        true
    }
}
