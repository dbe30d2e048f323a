//! The few browser services that the page uses. None of them sends anything of the user's anywhere.

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::Reflect;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, Document, Element, Event, EventTarget, HtmlAnchorElement, HtmlElement, Response,
    Url, UrlSearchParams, Window,
};

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

/// Milliseconds since the page loaded.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// Listens for as long as the page lives.
pub fn listen(target: &EventTarget, name: &'static str, handle: fn(&Event)) {
    EventListener::new_with_options(target, name, EventListenerOptions::enable_prevent_default(), handle)
        .forget();
}

pub fn property(of: &JsValue, name: &str) -> JsValue {
    Reflect::get(of, &name.into()).unwrap_or_default()
}

pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|media| media.matches())
}

/// A parameter from the address's query.
pub fn parameter(name: &str) -> Option<String> {
    UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()?.get(name)
}

/// Storage throws in a sandboxed frame, and the page works without it.
pub fn stored(name: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&format!("leaseline.{name}")).ok()?
}

pub fn store(name: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = storage.set_item(&format!("leaseline.{name}"), value);
    }
}

/// The value of the input, select or text area that an event came from.
pub fn value_of(event: &Event) -> String {
    event.target().and_then(|target| property(&target, "value").as_string()).unwrap_or_default()
}

/// The choice that was just made in a menu. The menu goes back to what the page has, which may refuse it.
pub fn take_choice(event: &Event) -> String {
    let choice = value_of(event);
    if let Some(menu) = around(event, "select") {
        _ = js_sys::Reflect::set(&menu, &"value".into(), &menu.get_attribute("data-chosen").into());
    }
    choice
}

/// The nearest element around an event's target that the selector fits.
pub fn around(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    Some(document().query_selector(selector).ok()??.unchecked_into())
}

/// Whether the text reached the clipboard. Unlike `navigator.clipboard`, this also works on plain HTTP.
pub fn copy(text: &str) -> Option<bool> {
    let focused = document().active_element();
    let area: web_sys::HtmlTextAreaElement = document().create_element("textarea").ok()?.unchecked_into();
    area.set_class_name("unseen clipboard");
    area.set_value(text);
    // All else is inert while a dialog is open.
    find("dialog[open]").or_else(|| find("body"))?.append_child(&area).ok()?;
    area.select();
    let is_copied = document().unchecked_into::<web_sys::HtmlDocument>().exec_command("copy");
    area.remove();
    _ = focused.map(|focused| focused.unchecked_into::<HtmlElement>().focus());
    is_copied.ok()
}

pub fn blob_url(text: &str, media_type: &str) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Url::create_object_url_with_blob(&Blob::new_with_str_sequence_and_options(
        &js_sys::Array::of1(&text.into()),
        &options,
    )?)
}

pub fn download(name: &str, text: &str, media_type: &str) {
    if let Ok(url) = blob_url(text, media_type) {
        download_url(name, &url);
        gloo_timers::callback::Timeout::new(60_000, move || _ = Url::revoke_object_url(&url)).forget();
    }
}

pub fn download_url(name: &str, url: &str) {
    if let Ok(anchor) = document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>) {
        anchor.set_href(url);
        anchor.set_download(name);
        anchor.click();
    }
}

pub fn address() -> String {
    window().location().href().unwrap_or_default()
}

/// One of the site's own files. The single file has them inline. The request starts at once.
pub fn fetch(path: &str) -> impl Future<Output = Option<String>> + use<> {
    let inline = find(&format!("script[data-path='{path}']")).and_then(|script| script.text_content());
    let request = inline.is_none().then(|| JsFuture::from(window().fetch_with_str(path)));
    async {
        let Some(request) = request else { return inline };
        let response = Some(request.await.ok()?.unchecked_into::<Response>()).filter(Response::ok)?;
        JsFuture::from(response.text().ok()?).await.ok()?.as_string()
    }
}
