//! Keeps a link to the picture in the address, and the whole screen in the history entry's state.

use std::cell::RefCell;

use gloo_timers::callback::Timeout;
use js_sys::{Array, JSON};
use wasm_bindgen::JsValue;
use web_sys::{Storage, Url};

use super::{send, with_page};
use crate::page::{Arrival, EntryId, Layout, Msg, Page, Snapshot};
use crate::scenario::link;
use crate::web::browser;

/// Browsers drop history updates that come faster than this.
const LEAST_GAP_MS: f64 = 320.0;
/// In session storage: the entry as the page left it, which may be too late for the history.
const LAST_WORD: &str = "leaseline.entry";

#[derive(Default)]
struct Address {
    /// The entry that the browser is at.
    entry: Option<EntryId>,
    written: Option<Snapshot>,
    free_at: f64,
    pending: Option<Timeout>,
}

thread_local! {
    static ADDRESS: RefCell<Address> = RefCell::default();
}

fn packed(entry: EntryId, Snapshot { text, last_good, lesson, options }: &Snapshot) -> JsValue {
    [&entry.to_string(), text, last_good, lesson, options]
        .into_iter()
        .map(JsValue::from)
        .collect::<Array>()
        .into()
}

fn unpacked(state: &JsValue) -> Option<(EntryId, Snapshot)> {
    let part = |index| js_sys::Reflect::get_u32(state, index).ok()?.as_string();
    let snapshot = Snapshot { text: part(1)?, last_good: part(2)?, lesson: part(3)?, options: part(4)? };
    Some((part(0)?.parse().ok()?, snapshot))
}

fn session() -> Option<Storage> {
    browser::window().session_storage().ok()?
}

fn arrival() -> Arrival {
    let window = browser::window();
    // An exported page carries the link that it opens on.
    let carried = || browser::find("meta[name=leaseline-scenario]")?.get_attribute("content");
    let fragment = window.location().hash().ok().filter(|fragment| !fragment.is_empty()).or_else(carried);
    let state = window.history().and_then(|history| history.state()).unwrap_or_default();
    Arrival { fragment: fragment.unwrap_or_default(), kept: unpacked(&state) }
}

pub fn on_load() -> Arrival {
    let Arrival { fragment, kept } = arrival();
    let stored = session().and_then(|storage| JSON::parse(&storage.get_item(LAST_WORD).ok()??).ok());
    let later = stored
        .as_ref()
        .and_then(unpacked)
        .filter(|(entry, _)| kept.as_ref().is_some_and(|it| it.0 == *entry));
    Arrival { fragment, kept: later.or(kept) }
}

pub fn listen() {
    // It also comes for a link that is pasted into this tab.
    browser::listen(&browser::window(), "popstate", |_| {
        ADDRESS.set(Address::default());
        send(Msg::Arrived(arrival()));
    });
    browser::listen(&browser::window(), "pagehide", |_| _ = leave_last_word());
}

fn leave_last_word() -> Option<()> {
    send(Msg::EndTyping);
    let (storage, (entry, snapshot)) = (session()?, with_page(|page| (page.entry(), page.snapshot())));
    storage.remove_item(LAST_WORD).ok()?;
    write(false);
    storage.set_item(LAST_WORD, &JSON::stringify(&packed(entry, &snapshot?)).ok()?.as_string()?).ok()
}

fn write(is_new: bool) {
    let (entry, snapshot, fragment) = with_page(|page| (page.entry(), page.snapshot(), page.fragment()));
    if let Some((snapshot, history)) = snapshot.as_ref().zip(browser::window().history().ok()) {
        let (state, url) =
            (packed(entry, snapshot), link::join(&browser::address(), &fragment.unwrap_or_default()));
        _ = match is_new {
            true => history.push_state_with_url(&state, "", Some(&url)),
            false => history.replace_state_with_url(&state, "", Some(&url)),
        };
    }
    let free_at = browser::now() + LEAST_GAP_MS;
    ADDRESS.set(Address { entry: Some(entry), written: snapshot, free_at, pending: None });
}

/// A new entry is written at once, and a change to one as soon as the browser allows.
pub fn keep_up() {
    if with_page(|page| matches!(page.layout(), Layout::Embedded { .. })) {
        return;
    }
    let (entry, snapshot) = (with_page(Page::entry), with_page(Page::snapshot));
    let due = ADDRESS.with_borrow_mut(|address| {
        let wait_ms = address.free_at - browser::now();
        if address.entry != Some(entry) {
            return Some(address.entry.is_some());
        } else if address.written == snapshot {
            return None;
        } else if wait_ms > 0.0 {
            address.pending.get_or_insert_with(|| Timeout::new(wait_ms as u32 + 1, || write(false)));
        }
        (wait_ms <= 0.0).then_some(false)
    });
    if let Some(due) = due {
        write(due);
    }
}

/// So that `?lang=zh` does not undo the user's switch at the next reload.
pub fn update_parameter(name: &str, value: &str) -> Option<()> {
    browser::parameter(name)?;
    let (url, history) = (Url::new(&browser::address()).ok()?, browser::window().history().ok()?);
    url.search_params().set(name, value);
    history.replace_state_with_url(&history.state().ok()?, "", Some(&url.href())).ok()
}
