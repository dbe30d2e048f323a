//! The Export dialog. Everything is made here in the browser.

use std::cell::OnceCell;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement, Url};

use super::dom::{El, el, send};
use super::work::Job;
use super::{App, browser, links};
use crate::draw::Options;
use crate::export::{mermaid, report, svg, trace};

use crate::text::teaching::*;

/// The build puts this in the single file, where it is the slot for a scenario.
const SLOT: &str = "<meta name=\"leaseline-scenario\" content=\"";
const SINGLE_FILE: &str = "leaseline.html";

thread_local! {
    static OWN_PAGE: OnceCell<String> = const { OnceCell::new() };
}

/// The single file cannot fetch itself, so it keeps its markup from before the app drew into it.
pub fn remember_page() {
    if let Some(root) = browser::find("html:has(meta[name=leaseline-scenario])") {
        OWN_PAGE.with(|page| _ = page.set(format!("<!doctype html>\n{}", root.outer_html())));
    }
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

impl App {
    /// What is on screen, without the playhead and the grips.
    fn still_options(&self) -> Options<'_> {
        Options {
            width: self.editor.width().max(880.0),
            selected: None,
            playhead: None,
            editable: false,
            danger: &[],
            ..self.drawing_options()
        }
    }

    fn picture(&self) -> String {
        svg::picture(self.editor.run(), self.editor.scenario(), &self.still_options())
    }

    fn export_png(&mut self) {
        let (name, svg) = (self.file_name("png"), self.picture());
        spawn_local(async move {
            match rasterise(&svg).await {
                Some(url) => browser::download_url(&name, &url),
                None => send(|app| app.complain(app.say(NO_PNG).into())),
            }
        });
    }

    fn export_report(&mut self) {
        self.work.forget(Job::Report);
        let (name, lang, text) = (self.file_name("md"), self.lang(), self.editor.document().text.clone());
        let Some(input) = self.due(Job::Report, String::new()) else { return };
        self.start(
            Job::Report,
            Box::pin(async move {
                browser::download(
                    &name,
                    &report::markdown(&text, &input.scenario, &input.run, lang, &input.budget).await,
                    "text/markdown",
                );
            }),
        );
    }

    fn export_page(&mut self) {
        let name = self.file_name("html");
        links::encode(self.shared_text().into(), Box::new(|fragment| Self::download_page(name, fragment)));
    }

    fn download_page(name: String, fragment: String) {
        spawn_local(async move {
            let page = match OWN_PAGE.with(|page| page.get().cloned()) {
                Some(page) => Some(page),
                None => browser::fetch(SINGLE_FILE).await,
            };
            match page
                .as_deref()
                .and_then(|page| page.split_once(SLOT))
                .and_then(|(head, rest)| Some((head, rest.split_once('"')?.1)))
            {
                Some((head, tail)) => {
                    browser::download(&name, &format!("{head}{SLOT}{fragment}\"{tail}"), "text/html")
                }
                None => send(|app| app.complain(format!("{} {SINGLE_FILE}", app.say(NOT_LOADED)))),
            }
        });
    }

    pub fn exports(&self) -> El {
        let formats: [(_, fn(&mut App)); 6] = [
            (EXPORT_SVG, |app| browser::download(&app.file_name("svg"), &app.picture(), "image/svg+xml")),
            (EXPORT_PNG, App::export_png),
            (EXPORT_REPORT, App::export_report),
            (EXPORT_MERMAID, |app| {
                browser::download(
                    &app.file_name("mmd"),
                    &mermaid::diagram(app.editor.run(), app.lang()),
                    "text/plain",
                )
            }),
            (EXPORT_TRACE, |app| {
                browser::download(&app.file_name("json"), &trace::json(app.editor.run()), "application/json")
            }),
            (EXPORT_PAGE, App::export_page),
        ];
        let [headline, detail] = svg::alt_text(self.editor.run(), &self.still_options());
        el("div stack")
            .with(el("div formats").all(formats.map(|(label, export)| self.button(label).click(export))))
            .with(self.progress(Job::Report))
            .with(self.caption(ALT_TEXT))
            .with(self.handout(ALT_TEXT, &format!("{headline} — {detail}")))
    }
}
