//! The root component, and what must wait until the screen has been drawn.

use std::cell::{Cell, OnceCell};

use gloo_render::{AnimationFrame, request_animation_frame};
use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlElement, HtmlTextAreaElement};
use yew::html::Scope;
use yew::{Component, Context, Html};

use super::lines::line_name;
use super::{frame, send, with_page};
use crate::draw::Theme;
use crate::page::{Msg, Page, PlayMsg, Spot};
use crate::text::{Lang, without_overrides};
use crate::web::{browser, parts};

thread_local! {
    static APP: OnceCell<Scope<App>> = const { OnceCell::new() };
    static FOCUS: Cell<Option<Spot>> = const { Cell::new(None) };
}

pub fn mount() {
    if let Some(root) = browser::find("#app") {
        yew::Renderer::<App>::with_root(root.into()).render();
    }
}

pub fn redraw() {
    APP.with(|app| app.get().map(|app| app.send_message(Wake::Redraw)));
}

pub fn focus_when_drawn(spot: Spot) {
    // The next key can come before the next frame, and these two are on the page already.
    if matches!(spot, Spot::Line(_) | Spot::Timeline) {
        focus(spot);
    }
    FOCUS.set(Some(spot));
}

enum Wake {
    Redraw,
    Frame(f64),
}

#[derive(Default)]
struct App {
    next_frame: Option<AnimationFrame>,
    last_frame_ms: Option<f64>,
    /// What the document was last told.
    reflected: Option<(Lang, Theme, String)>,
    was_dragging: bool,
}

impl Component for App {
    type Message = Wake;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        APP.with(|app| _ = app.set(context.link().clone()));
        App::default()
    }

    fn update(&mut self, _: &Context<Self>, wake: Wake) -> bool {
        if let Wake::Frame(now_ms) = wake {
            self.next_frame = None;
            send(Msg::Play(PlayMsg::Tick(now_ms - self.last_frame_ms.replace(now_ms).unwrap_or(now_ms))));
        }
        let is_dragging = with_page(|page| page.editor().is_dragging());
        if std::mem::replace(&mut self.was_dragging, is_dragging) != is_dragging {
            frame::hold_heights(is_dragging);
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        parts::screen(with_page(Page::screen)).into()
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if !with_page(Page::is_playing) {
            (self.next_frame, self.last_frame_ms) = (None, None);
        } else if self.next_frame.is_none() {
            let link = context.link().clone();
            self.next_frame =
                Some(request_animation_frame(move |now_ms| link.send_message(Wake::Frame(now_ms))));
        }
        if is_first {
            frame::watch();
        }
        if !self.was_dragging {
            self.reflect();
            // The parts are drawn by then.
            wasm_bindgen_futures::spawn_local(async {
                open_dialog();
                FOCUS.take().and_then(focus);
                frame::keep_up();
            });
        }
    }
}

impl App {
    fn reflect(&mut self) {
        let (lang, theme, title) = with_page(|page| (page.lang(), page.theme(), page.title()));
        let current = Some((lang, theme, title.clone()));
        if let Some(root) = browser::find("html").filter(|_| current != self.reflected) {
            _ = root.set_attribute("lang", lang.tag());
            _ = root.set_attribute("data-theme", theme.word());
            browser::document().set_title(&format!("{} · Leaseline", without_overrides(&title)));
            self.reflected = current;
        }
    }
}

/// The browser gives the focus back to the button that opened a dialog, if it is the one to close it.
fn open_dialog() -> Option<()> {
    let dialog: HtmlDialogElement = browser::find("dialog")?.unchecked_into();
    match (dialog.open(), dialog.has_attribute("aria-label")) {
        (true, false) => dialog.close(),
        (false, true) => {
            dialog.show_modal().ok()?;
            browser::find("dialog input:not([type], [readonly])")?.focus().ok()?;
        }
        _ => {}
    }
    Some(())
}

fn focus(spot: Spot) -> Option<()> {
    let element = browser::find(match spot {
        Spot::Timeline => ".main .canvas",
        Spot::Verdict => ".verdict",
        Spot::Selection => "[data-panel=selection] :is(input, select)",
        Spot::Tab => "[role=tab][aria-selected=true]",
        Spot::Line(line) => {
            let item = format!("[data-line='{}']", line_name(line));
            // A handle can take the focus only once its list has it.
            browser::find(&item)?.parent_element()?.unchecked_into::<HtmlElement>().focus().ok()?;
            return browser::find(&format!("{item} .handle"))?.focus().ok();
        }
        Spot::SourceLine(_) => "#source",
    })?;
    match spot {
        Spot::Timeline => {
            let options = web_sys::FocusOptions::new();
            options.set_prevent_scroll(true);
            return element.focus_with_options(&options).ok();
        }
        Spot::Verdict => element.scroll_into_view(),
        Spot::SourceLine(line) => _ = select_line(element.unchecked_ref(), line),
        Spot::Selection | Spot::Tab | Spot::Line(_) => {}
    }
    element.focus().ok()?;
    if matches!(spot, Spot::SourceLine(_)) {
        browser::find(".gutter b")?.scroll_into_view_with_bool(false);
    }
    Some(())
}

fn select_line(area: &HtmlTextAreaElement, line: usize) -> Option<()> {
    // Selections count UTF-16 units.
    let value = area.value();
    let mut lengths = value.split('\n').map(|line| line.encode_utf16().count() as u32);
    let start: u32 = lengths.by_ref().take(line - 1).map(|length| length + 1).sum();
    area.set_selection_range(start, start + lengths.next()?).ok()
}
