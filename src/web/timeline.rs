//! The scene as SVG, with the controls under it.

use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::{Closure, JsCast};
use web_sys::{Element, Event, KeyboardEvent, ResizeObserver};
use yew::NodeRef;
use yew::virtual_dom::ListenerKind;

use super::dialog::Dialog;
use super::dom::{self, El, el, text};
use super::typeface::PAGE_TYPEFACE;
use super::widgets::{drawing, icon, select};
use super::{App, browser, embed};
use crate::draw::{self, Grip, Handle, Hotspot, Item, Options, Scene, number};
use crate::editor::Action;
use crate::presets::OPENING;
use crate::redis::Key;
use crate::text::{answers, page, teaching};

/// The key menu lists this many, worst first.
const LISTED_KEYS: usize = 30;
/// A presentation is laid out at least this wide and then scaled up, so that its text grows with the screen.
const PRESENTED_WIDTH: f32 = 880.0;
/// The controls under it, and the margin.
const BELOW_PRESENTED: f32 = 46.0;

#[derive(Default)]
pub struct Surface {
    pub element: NodeRef,
    pub scene: Option<Scene>,
    frame: NodeRef,
    observer: Option<ResizeObserver>,
}

/// Names a handle for tests and style sheets, such as `fault-0-end`.
fn handle_name(handle: Handle) -> String {
    let item_name = |item| match item {
        Item::Fault(index) => format!("fault-{index}"),
        Item::Change(index) => format!("change-{index}"),
        Item::Client(index) => format!("client-{index}"),
        Item::Lease { process, .. } => format!("lease-{}", process.index()),
        Item::Store => "store".into(),
        Item::Database => "database".into(),
    };
    match handle {
        Handle::Drag { item, grip: Grip::Body, .. } => format!("{}-body", item_name(item)),
        Handle::Drag { item, grip: Grip::Start, .. } => format!("{}-start", item_name(item)),
        Handle::Drag { item, grip: Grip::End, .. } => format!("{}-end", item_name(item)),
        Handle::Header(item) => format!("{}-header", item_name(item)),
        Handle::Fold(_) => "fold".into(),
        Handle::Ruler => "ruler".into(),
    }
}

impl App {
    pub fn drawing_options(&self) -> Options<'_> {
        let editor = &self.editor;
        Options {
            lang: self.lang(),
            theme: self.preferences.theme(),
            typeface: PAGE_TYPEFACE,
            width: editor.width(),
            view: editor.view,
            open: &editor.open,
            key: if self.is_concealed() { Some(Key(0)) } else { editor.key },
            selected: editor.selected,
            playhead: Some(if self.is_concealed() { editor.view.from - 1 } else { editor.playhead }),
            editable: self.is_editable(),
            danger: self.danger_strip(),
            concealed: self.is_concealed(),
        }
    }

    pub fn lay_out(&mut self) {
        self.canvas.scene =
            Some(draw::timeline(self.editor.run(), self.editor.scenario(), &self.drawing_options()));
    }

    /// The narrowest layout that, scaled up to fill the frame, still fits on the screen.
    fn presented_width(&self, frame_width: f32) -> Option<f32> {
        let top = self.canvas.element.cast::<Element>()?.get_bounding_client_rect().top();
        let room = (browser::window().inner_height().ok()?.as_f64()? - top) as f32 - BELOW_PRESENTED;
        Some(
            (frame_width * self.canvas.scene.as_ref()?.height / room.max(200.0))
                .max(PRESENTED_WIDTH.min(frame_width))
                .round(),
        )
    }

    /// Returns whether the timeline's width has changed.
    pub fn measure_frame(&mut self) -> bool {
        if self.embed.is_some() {
            embed::report_height();
        }
        let width = self.canvas.frame.cast::<Element>().map_or(0, |frame| frame.client_width()) as f32;
        let presented = self.presented_width(width).filter(|_| self.is_presenting);
        let width = presented.unwrap_or(width);
        // A presentation's width and height depend on each other, and must not chase one another.
        let is_new =
            width > 0.0 && (width - self.editor.width()).abs() > if presented.is_some() { 24.0 } else { 0.0 };
        if is_new {
            self.apply(Action::Resize(width));
        }
        is_new
    }

    pub fn watch_size(&mut self) {
        if self.canvas.observer.is_some() {
            return;
        }
        let measure = || dom::post(Box::new(App::measure_frame));
        measure();
        // Redrawing changes heights, which must not happen while observers are being told.
        let on_resize =
            Closure::<dyn Fn()>::new(move || _ = Timeout::new(0, measure).forget()).into_js_value();
        self.canvas.observer = ResizeObserver::new(on_resize.unchecked_ref()).ok();
        for (observer, watched) in [self.canvas.frame.cast(), browser::find("#app")]
            .into_iter()
            .filter_map(|it| self.canvas.observer.as_ref().zip(it))
        {
            observer.observe(&watched);
        }
    }

    fn hotspot(&self, hotspot: &Hotspot) -> El {
        let Hotspot { rect, handle, .. } = *hotspot;
        let mut element = el(match handle {
            Handle::Drag { grip: Grip::Body, .. } => "rect target body",
            Handle::Drag { .. } => "rect target edge",
            Handle::Ruler => "rect target scrub",
            _ => "rect target press",
        });
        for (name, value) in [("x", rect.x), ("y", rect.y), ("width", rect.width), ("height", rect.height)] {
            element.set(name, number(value).into());
        }
        let Some(name) = &hotspot.name else { return element };
        element
            .when(true, "tabindex", "0")
            .when(true, "role", "button")
            .attr("aria-label", name)
            .on(ListenerKind::onfocus, move |app, _: &Event| app.focus_handle(handle))
            .on(ListenerKind::onkeydown, move |app, event: &KeyboardEvent| {
                if event.key() == "Enter" {
                    app.activate(handle);
                }
            })
    }

    fn hotspots(&self, scene: &Scene) -> El {
        let is_live = |hotspot: &&Hotspot| {
            self.is_editable() || matches!(hotspot.handle, Handle::Ruler | Handle::Fold(_))
        };
        let mut group = el("g");
        let mut names = Vec::new();
        for hotspot in scene.hotspots.iter().filter(is_live) {
            let name = handle_name(hotspot.handle);
            // Keys keep the focus on a hotspot while it moves.
            let key = format!("{name}-{}", names.iter().filter(|earlier| **earlier == name).count());
            group.push(self.hotspot(hotspot).attr("data-handle", &name).key(&key));
            names.push(name);
        }
        group
    }

    pub fn timeline(&self) -> El {
        let Some(scene) = &self.canvas.scene else { return El::default() };
        let canvas = drawing(
            if self.editor.document().error.is_some() { "svg canvas outdated" } else { "svg canvas" },
            scene,
        )
        .node(&self.canvas.element)
        .when(true, "role", "group")
        .when(true, "tabindex", "-1")
        .attr("aria-label", self.say(page::TIMELINE))
        .on(ListenerKind::onpointerdown, App::press_timeline)
        .with(self.hotspots(scene));
        // An embed leaves the wheel to the page around it.
        let canvas =
            if self.embed.is_none() { canvas.on(ListenerKind::onwheel, App::on_wheel) } else { canvas };
        el("section timeline card").node(&self.canvas.frame).with(canvas).with(self.transport())
    }

    fn status(&self) -> El {
        let document = self.editor.document();
        let is_new = !document.can_undo() && !self.editor.is_dragging();
        match self.editor.status(self.lang()) {
            _ if !self.is_editable() || self.is_presenting => el("p status"),
            _ if document.error.is_some() => self.label("p status note", page::STALE_PICTURE),
            Some(status) => text("p status note", &status),
            None if self.editor.selected.is_some() && self.fixes.bystander == self.editor.selected => {
                self.label("p status note", answers::NO_DIFFERENCE)
            }
            None if is_new => self.label(
                "p status hint",
                if document.text == OPENING { page::HINT } else { page::GENERAL_HINT },
            ),
            None if self.danger_strip().is_empty() => el("p status"),
            None => self.label("p status", answers::DANGER_MEANS),
        }
    }

    fn key_menu(&self) -> El {
        let run = self.editor.run();
        if run.plan.lock_keys == 1 || self.is_concealed() {
            return El::default();
        }
        let keys = run.findings.keys.iter().copied().take(LISTED_KEYS);
        let options: Vec<_> =
            keys.map(|key| (key.0.to_string(), run.plan.names.key_text(key).into())).collect();
        select(self.say(page::KEY_SHOWN), &options, &self.shown_key().0.to_string())
            .change(|app, key| app.apply(Action::FocusKey(key.parse().ok().map(Key))))
    }

    fn transport(&self) -> El {
        let zoom = |outline, label, factor| {
            self.icon_button(outline, label).act(Action::Zoom { factor, about: None })
        };
        let help = self.icon_button(icon::HELP, page::KEYS).click(|app| app.dialog = Some(Dialog::Keys));
        let fit = self.button(page::FIT).click(|app| {
            app.apply(Action::Fit);
            app.frame_question();
        });
        el("div transport bar")
            .with(self.playback_controls().only_if(!self.is_concealed()))
            .with(self.status())
            .with(self.key_menu())
            .with(
                self.button(page::ADD_CLIENT)
                    .act(Action::AddClient)
                    .only_if(self.is_full() && self.is_editable()),
            )
            .with(zoom(icon::MINUS, page::ZOOM_OUT, 0.5))
            .with(zoom(icon::PLUS, page::ZOOM_IN, 2.0))
            .with(fit)
            .with(el("span wide-only").with(help).only_if(self.is_full()))
            .with(
                self.button(teaching::STOP_PRESENTING)
                    .click(|app| app.present(false))
                    .only_if(self.is_presenting),
            )
            .with(self.editor_link())
    }
}
