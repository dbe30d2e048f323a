//! Keeps the scenario in the address's fragment, so that reload, Back and Share lose nothing.
//! A lesson and its step ride along in the history entry's state.

use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;

use super::dom::{post, send};
use super::{App, browser, links};
use crate::presets::OPENING;
use crate::scenario::{Cause, link};

/// Browsers drop history updates that come faster than this.
const LEAST_GAP_MS: f64 = 320.0;

/// The names under which an entry is handed over a reload.
const TEXT: &str = "text";
const STATE: &str = "state";

/// What a history entry holds.
struct Entry {
    text: String,
    state: Option<String>,
}

impl Entry {
    fn put(&self, fragment: &str, is_new: bool) {
        let (window, state) = (browser::window(), JsValue::from(self.state.as_deref()));
        let url = link::join(&window.location().href().unwrap_or_default(), fragment);
        _ = window.history().and_then(|history| match is_new {
            true => history.push_state_with_url(&state, "", Some(&url)),
            false => history.replace_state_with_url(&state, "", Some(&url)),
        });
    }
}

struct Write {
    entry: Entry,
    is_new: bool,
}

#[derive(Default)]
pub struct Address {
    /// The text and the lesson's step that the address stands for.
    written: (String, Option<usize>),
    free_at: f64,
    pending: Option<Timeout>,
    /// Making a link takes a moment, and they must reach the history in order. The first is under way.
    writes: Vec<Write>,
    /// The fragment that this page last wrote or followed.
    own_fragment: String,
    /// Whether it has begun a write since it last followed one.
    has_written: bool,
}

fn fragment() -> String {
    browser::window().location().hash().unwrap_or_default()
}

/// Calls back with the text that the address stands for. An exported page carries the one that it opens on.
pub fn read(then: Box<dyn FnOnce(Result<String, Cause>)>) {
    let carried = || browser::find("meta[name=leaseline-scenario]")?.get_attribute("content");
    let is_given = |fragment: &String| !fragment.is_empty();
    match Some(fragment()).filter(is_given).or_else(carried).filter(is_given) {
        Some(fragment) => links::decode(&fragment, then),
        None => then(Ok(OPENING.into())),
    }
}

/// As `read`, for a page that has just loaded. A reload can come before the last edit has reached the address.
pub fn read_on_load(then: Box<dyn FnOnce(Result<String, Cause>)>) {
    let state = browser::take_handed_over(STATE);
    let Some(text) = browser::take_handed_over(TEXT) else { return read(then) };
    let entry = Entry { text, state };
    links::encode(
        entry.text.clone(),
        Box::new(|fragment| {
            entry.put(&fragment, false);
            then(Ok(entry.text));
        }),
    );
}

impl Address {
    fn begin_write(&mut self) {
        let Some(write) = self.writes.first() else { return };
        links::encode(
            write.entry.text.clone(),
            Box::new(|fragment| {
                post(Box::new(move |app| {
                    app.address.finish_write(&fragment);
                    false
                }));
            }),
        );
    }

    fn finish_write(&mut self, fragment: &str) {
        let Write { entry, is_new } = self.writes.remove(0);
        entry.put(fragment, is_new);
        self.own_fragment = self::fragment();
        self.begin_write();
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

    fn history_entry(&self) -> Entry {
        let state = self.lesson.as_ref().map(|lesson| format!("{}\n{}", lesson.step, lesson.text));
        Entry { text: self.shared_text().into(), state }
    }

    /// The page is going away, and has no time left to make a link.
    pub fn hand_over_address(&mut self) {
        self.flush_address();
        // Any other fragment is a link that was pasted in and not yet followed.
        if self.address.has_written && self.address.own_fragment == fragment() {
            let entry = self.history_entry();
            browser::hand_over(TEXT, &entry.text);
            if let Some(state) = &entry.state {
                browser::hand_over(STATE, state);
            }
        }
    }

    fn write_address(&mut self, is_new: bool) {
        let Some(written) = self.wanted_address() else { return };
        let entry = self.history_entry();
        let address = &mut self.address;
        address.writes.push(Write { entry, is_new });
        address.has_written = true;
        (address.written, address.free_at, address.pending) = (written, browser::now() + LEAST_GAP_MS, None);
        if address.writes.len() == 1 {
            address.begin_write();
        }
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
    pub fn follow_address(&mut self, linked: Result<String, Cause>) {
        let state = browser::window()
            .history()
            .and_then(|history| history.state())
            .ok()
            .and_then(|state| state.as_string());
        let resume = state.and_then(|state| {
            state.split_once('\n').and_then(|(step, lesson)| Some((lesson.into(), step.parse().ok()?)))
        });
        match linked {
            Ok(text) => self.show(text, resume),
            Err(cause) => self.complaint = Some(self.lang().cause(&cause)),
        }
        self.address.own_fragment = fragment();
        self.address.has_written = false;
        self.address.written = (self.shared_text().into(), self.lesson.as_ref().map(|lesson| lesson.step));
    }
}
