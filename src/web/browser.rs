//! The few browser services that the page uses. None of them sends anything of the user's anywhere.

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, Document, Element, Event, HtmlAnchorElement, Response, Url, UrlSearchParams,
    Window,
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

/// Leaves a value for this tab's next page.
pub fn hand_over(name: &str, value: &str) {
    if let Ok(Some(storage)) = window().session_storage() {
        _ = storage.set_item(&format!("leaseline.{name}"), value);
    }
}

/// What the page before a reload left. It can be taken once.
pub fn take_handed_over(name: &str) -> Option<String> {
    let (storage, name) = (window().session_storage().ok()??, format!("leaseline.{name}"));
    let value = storage.get_item(&name).ok()?;
    storage.remove_item(&name).ok()?;
    let navigation = window().performance()?.get_entries_by_type("navigation").get(0);
    value.filter(|_| js_sys::Reflect::get(&navigation, &"type".into()).is_ok_and(|kind| kind == "reload"))
}

/// The value of the input, select or text area that an event came from.
pub fn value_of(event: &Event) -> String {
    let value = event.target().and_then(|target| js_sys::Reflect::get(&target, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}

/// Whether the text reached the clipboard. Only secure pages have one.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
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

pub fn find(selector: &str) -> Option<Element> {
    document().query_selector(selector).ok()?
}

/// The page's address with no query or fragment.
pub fn own_base() -> String {
    window().location().href().unwrap_or_default().split(['?', '#']).next().unwrap_or_default().into()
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
