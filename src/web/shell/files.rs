//! Files that are opened, dropped, pasted, fetched or saved.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use js_sys::Uint8Array;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    Blob, CanvasRenderingContext2d, ClipboardEvent, DragEvent, Event, File, HtmlCanvasElement,
    HtmlImageElement, Url,
};

use super::annex::{self, LogReader};
use super::{complain, input, send, with_page};
use crate::export::svg::escape;
use crate::gclog::{Log, Problem};
use crate::page::{ImportMsg, Msg, Page, ShelfKind};
use crate::scenario::{Limit, link};
use crate::text::answers::UNREADABLE;
use crate::text::cli::NOT_UTF8;
use crate::text::teaching::{NO_PNG, NOT_LOADED};
use crate::web::browser::{self, around};

/// Read in a few milliseconds, so that the page stays alive between chunks.
const CHUNK_BYTES: f64 = 512.0 * 1024.0;
/// The build puts this in the single file, where it is the slot for a scenario.
const SLOT: &str = "<meta name=\"leaseline-scenario\" content=\"";
const SINGLE_FILE: &str = "leaseline.html";

thread_local! {
    static OWN_PAGE: OnceCell<String> = const { OnceCell::new() };
    static LOGS_READ: Cell<u32> = const { Cell::new(0) };
}

pub fn listen() {
    let window = browser::window();
    // Without this, the browser would leave the page to show the file.
    browser::listen(&window, "dragover", |event| {
        if event
            .unchecked_ref::<DragEvent>()
            .data_transfer()
            .is_some_and(|it| it.types().includes(&"Files".into(), 0))
        {
            event.prevent_default();
        }
    });
    browser::listen(&window, "drop", |event| _ = on_drop(event.unchecked_ref()));
    browser::listen(&window, "paste", |event| _ = on_paste(event));
}

/// A `.toml` file is a scenario. Anything else is a GC log, for the client that it lands on.
fn on_drop(event: &DragEvent) -> Option<()> {
    let file = event.data_transfer()?.files()?.get(0)?;
    event.prevent_default();
    match file.name().to_ascii_lowercase().ends_with(".toml") {
        true => open_scenario(file),
        false => read_log(file.into(), input::place_of(event)),
    }
    Some(())
}

/// Outside a text box, a pasted link opens, and other text is read as a GC log.
fn on_paste(event: &Event) -> Option<()> {
    let pasted = event.unchecked_ref::<ClipboardEvent>().clipboard_data()?.get_data("text").ok()?;
    let is_typing = around(event, "input, textarea:not(.paste)").is_some();
    if is_typing || pasted.trim().is_empty() || !with_page(Page::takes_paste) {
        return None;
    }
    event.prevent_default();
    match link::is_link(&pasted) {
        true => send(Msg::OpenLink(pasted)),
        false => read_log(Blob::new_with_str_sequence(&js_sys::Array::of1(&pasted.into())).ok()?, None),
    }
    Some(())
}

async fn bytes_of(blob: &Blob) -> Option<Uint8Array> {
    Some(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?))
}

pub fn open_scenario(file: File) {
    spawn_local(async move {
        let lang = with_page(Page::lang);
        let text = match Limit::Bytes.admit(file.size() as usize) {
            Err(cause) => Err(lang.cause(&cause)),
            Ok(()) => {
                let text = bytes_of(&file).await.and_then(|bytes| String::from_utf8(bytes.to_vec()).ok());
                text.ok_or_else(|| lang.of(NOT_UTF8).into())
            }
        };
        send(text.map_or_else(|cause| Msg::Complain(format!("{}: {cause}", file.name())), Msg::Open));
    });
}

pub fn read_log(log: Blob, dropped_at: Option<(f32, f32)>) {
    let ticket = LOGS_READ.replace(LOGS_READ.get() + 1);
    send(Msg::Import(ImportMsg::Began { ticket, dropped_at }));
    spawn_local(async move {
        let Some(annex) = annex::load().await else { return send(Msg::AnnexMissing(annex::FILE.into())) };
        let reader = annex.log_reader();
        match feed(&reader, &log, ticket).await {
            Some(log) => send(Msg::Import(ImportMsg::Read { ticket, log: log.map(Rc::new) })),
            None => complain(UNREADABLE, ""),
        }
        reader.free();
    });
}

/// It stops early if the page no longer wants the log.
async fn feed(reader: &LogReader, log: &Blob, ticket: u32) -> Option<Result<Log, Problem>> {
    let (mut offset, mut shown) = (0.0, 0);
    while offset < log.size() && with_page(|page| page.wants_log(ticket)) {
        reader.feed(&bytes_of(&log.slice_with_f64_and_f64(offset, offset + CHUNK_BYTES).ok()?).await?);
        offset += CHUNK_BYTES;
        let percent = (100.0 * offset / log.size()).min(100.0) as u8;
        if std::mem::replace(&mut shown, percent) != percent {
            send(Msg::Import(ImportMsg::Progress { ticket, percent }));
        }
    }
    postcard::from_bytes(&reader.finish().ok()?).ok()
}

pub fn fetch_shelf(kind: ShelfKind) {
    let requests: Vec<_> = kind.paths().into_iter().map(browser::fetch).collect();
    spawn_local(async move {
        let mut files = Vec::new();
        for request in requests {
            files.push(request.await);
        }
        send(Msg::Fetched(kind, files));
    });
}

pub fn download(name: String, file: crate::annex::File) {
    let name = name + &file.ending;
    if file.ending != ".png" {
        return browser::download(&name, &file.text, &file.media_type);
    }
    spawn_local(async move {
        match rasterise(&file.text).await {
            Some(url) => browser::download_url(&name, &url),
            None => complain(NO_PNG, ""),
        }
    });
}

/// Twice the size, so that it stays sharp on a dense screen.
async fn rasterise(svg: &str) -> Option<String> {
    let (image, url) = (HtmlImageElement::new().ok()?, browser::blob_url(svg, "image/svg+xml").ok()?);
    image.set_src(&url);
    JsFuture::from(image.decode()).await.ok()?;
    Url::revoke_object_url(&url).ok()?;
    let canvas: HtmlCanvasElement = browser::document().create_element("canvas").ok()?.unchecked_into();
    let (width, height) = (2 * image.natural_width(), 2 * image.natural_height());
    canvas.set_width(width);
    canvas.set_height(height);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context
        .draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width.into(), height.into())
        .ok()?;
    canvas.to_data_url().ok()
}

/// The single file cannot fetch itself, so it keeps its markup from before the app drew into it.
pub fn remember_page() {
    if let Some(root) = browser::find("html:has(meta[name=leaseline-scenario])") {
        OWN_PAGE.with(|page| _ = page.set(format!("<!doctype html>\n{}", root.outer_html())));
    }
}

pub fn download_page(name: String, fragment: String) {
    spawn_local(async move {
        let page = match OWN_PAGE.with(|page| page.get().cloned()) {
            Some(page) => Some(page),
            None => browser::fetch(SINGLE_FILE).await,
        };
        let slot = page.as_deref().and_then(|page| page.split_once(SLOT));
        match slot.and_then(|(head, rest)| Some((head, rest.split_once('"')?.1))) {
            Some((head, tail)) => {
                let fragment = escape(&fragment);
                browser::download(&name, &format!("{head}{SLOT}{fragment}\"{tail}"), "text/html");
            }
            None => complain(NOT_LOADED, SINGLE_FILE),
        }
    });
}
