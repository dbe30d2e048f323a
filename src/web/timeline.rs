//! The scene as SVG, with the controls under it.

use wasm_bindgen::prelude::{Closure, JsCast};
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;
use yew::virtual_dom::{VTag, VText};

use super::app::{App, message};
use super::dialog::Dialog;
use super::widgets::{button, icon, select, text};
use crate::draw::{self, Grip, Handle, Item, Options, Scene, Shape, Target, number};
use crate::editor::Action;
use crate::redis::Key;
use crate::scenario::presets::PRESETS;
use crate::text::page;

/// The key menu lists this many, worst first.
const LISTED_KEYS: usize = 30;

#[derive(Default)]
pub struct Canvas {
    pub element: NodeRef,
    pub scene: Option<Scene>,
    frame: NodeRef,
    observer: Option<(ResizeObserver, Closure<dyn Fn()>)>,
}

fn shape(shape: &Shape) -> Html {
    let mut attributes = Vec::with_capacity(10);
    let (name, content) = shape.element(|name, value| attributes.push((name, value)));
    let mut tag = VTag::new(name);
    attributes.into_iter().for_each(|(name, value)| tag.add_attribute(name, value));
    if let Some(content) = content {
        tag.add_child(VText::new(content.to_string()).into());
    }
    tag.into()
}

pub fn shapes(scene: &Scene) -> Html {
    html! { <g aria-hidden="true" stroke-linejoin="round">{ for scene.shapes.iter().map(shape) }</g> }
}

/// Names a handle for tests and style sheets, such as `fault-0-end`.
fn handle_name(handle: Handle) -> String {
    let item_name = |item| match item {
        Item::Fault(index) => format!("fault-{index}"),
        Item::Change(index) => format!("change-{index}"),
        Item::Client(index) => format!("client-{index}"),
        Item::Lease { process, .. } => format!("lease-{process}"),
        Item::Store => "store".into(),
        Item::Database => "database".into(),
    };
    match handle {
        Handle::Drag { item, grip, .. } => {
            format!("{}-{}", item_name(item), ["body", "start", "end"][grip as usize])
        }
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
            width: editor.width(),
            view: editor.view,
            open: &editor.open,
            key: editor.key,
            selected: editor.selected,
            playhead: Some(editor.playhead),
            editable: true,
            danger: &[],
            concealed: false,
        }
    }

    pub fn lay_out(&mut self) {
        self.canvas.scene =
            Some(draw::timeline(self.editor.run(), self.editor.scenario(), &self.drawing_options()));
    }

    pub fn watch_width(&mut self) {
        let Some(frame) = self.canvas.frame.cast::<Element>().filter(|_| self.canvas.observer.is_none())
        else {
            return;
        };
        let (link, measured) = (self.link.clone(), frame.clone());
        let measure = move || {
            let width = measured.client_width() as f32;
            link.send_message(Box::new(move |app: &mut App| {
                let is_new = width > 0.0 && width != app.editor.width();
                is_new && message(move |app| app.apply(Action::Resize(width)))(app)
            }) as super::app::Message);
        };
        measure();
        // Redrawing changes the frame's height, which must not happen while observers are being told.
        let on_resize = Closure::<dyn Fn()>::new(move || {
            _ = gloo_timers::callback::Timeout::new(0, measure.clone()).forget()
        });
        self.canvas.observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok().map(|observer| {
            observer.observe(&frame);
            (observer, on_resize)
        });
    }

    fn target(&self, target: &Target, key: String) -> Html {
        let (rect, handle) = (target.rect, target.handle);
        let class = match handle {
            Handle::Drag { grip: Grip::Body, .. } => "target body",
            Handle::Drag { .. } => "target edge",
            Handle::Ruler => "target scrub",
            _ => "target press",
        };
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(number);
        let label = target.label.clone();
        let (tabindex, role) = label.as_ref().map(|_| ("0", "button")).unzip();
        let onfocus = label.as_ref().map(|_| self.on(move |app, _| app.focus_handle(handle)));
        let onkeydown = matches!(handle, Handle::Fold(_)).then(|| {
            self.on(move |app, event: KeyboardEvent| {
                if event.key() == "Enter" {
                    app.activate(handle);
                }
            })
        });
        html! { <rect {key} {class} {x} {y} {width} {height} rx="4" data-handle={handle_name(handle)} {tabindex} {role} aria-label={label} {onfocus} {onkeydown} /> }
    }

    pub fn timeline(&self) -> Html {
        let Some(scene) = &self.canvas.scene else { return Html::default() };
        // Keys keep the focus on a target while it moves.
        let mut names: Vec<String> = Vec::new();
        let targets = scene.targets.iter().map(|target| {
            let name = handle_name(target.handle);
            let key = format!("{name}-{}", names.iter().filter(|earlier| **earlier == name).count());
            names.push(name);
            self.target(target, key)
        });
        let class = classes!("canvas", self.editor.document().error.is_some().then_some("outdated"));
        let onpointerdown = self.on(|app, event| app.press_timeline(&event));
        let onwheel = self.on(|app, event| app.on_wheel(&event));
        html! {
            <section class="timeline card" ref={&self.canvas.frame}>
                <svg ref={&self.canvas.element} {class} width={number(scene.width)} height={number(scene.height)}
                    role="group" tabindex="-1" aria-label={self.say(page::TIMELINE)} {onpointerdown} {onwheel}>
                    { shapes(scene) }
                    <g>{ for targets }</g>
                </svg>
                { self.transport() }
            </section>
        }
    }

    fn status(&self) -> Html {
        let document = self.editor.document();
        let (class, sentence) = match self.editor.status(self.lang()) {
            _ if document.error.is_some() => ("status note", self.say(page::STALE_PICTURE).into()),
            Some(status) => ("status note", status),
            None if document.can_undo() && document.text != PRESETS[0].text || self.editor.is_dragging() => {
                ("status", String::new())
            }
            None => (
                "status hint",
                self.say(if document.text == PRESETS[0].text { page::HINT } else { page::GENERAL_HINT })
                    .into(),
            ),
        };
        text("p", class, sentence)
    }

    fn key_menu(&self) -> Option<Html> {
        let run = Some(self.editor.run()).filter(|run| run.plan.lock_keys > 1)?;
        let mut keys = draw::ranked_keys(run);
        let shown = self.editor.key.unwrap_or(keys[0]);
        keys.truncate(LISTED_KEYS);
        let options =
            keys.into_iter().map(|key| (key.0.to_string(), run.plan.names.key_text(key).into())).collect();
        let on_choice = self.on(|app, key: String| app.apply(Action::FocusKey(key.parse().ok().map(Key))));
        Some(select(self.say(page::KEY_SHOWN), options, &shown.0.to_string(), on_choice))
    }

    fn transport(&self) -> Html {
        let zoom = |factor| Some(self.act(Action::Zoom { factor, about: None }));
        html! {
            <div class="transport bar">
                { self.playback_controls() }
                { self.status() }
                { self.key_menu() }
                { button("", self.say(page::ADD_CLIENT), self.act(Action::AddClient)) }
                { self.icon_button(icon::MINUS, page::ZOOM_OUT, zoom(0.5)) }
                { self.icon_button(icon::PLUS, page::ZOOM_IN, zoom(2.0)) }
                { button("", self.say(page::FIT), self.act(Action::Fit)) }
                <span class="wide-only">{ self.icon_button(icon::HELP, page::KEYS, Some(self.on(|app, _| app.dialog = Some(Dialog::Keys)))) }</span>
            </div>
        }
    }
}
