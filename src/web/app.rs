//! The one component. It owns the editor; the other files are views of it, and handlers that change it.

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use yew::html::Scope;
use yew::prelude::*;

use super::address::Address;
use super::dialog::Dialog;
use super::gestures::Gestures;
use super::playback::Playback;
use super::preferences::Preferences;
use super::tabs::Tabs;
use super::timeline::Canvas;
use super::{browser, inspector, rescue};
use crate::editor::{Action, Editor};
use crate::text::{Lang, Phrase};

/// A change to the app. It returns whether the page must be drawn again.
pub type Message = Box<dyn FnOnce(&mut App) -> bool>;

pub struct App {
    pub editor: Editor,
    pub preferences: Preferences,
    pub address: Address,
    pub canvas: Canvas,
    pub gestures: Gestures,
    pub playback: Playback,
    pub inspector: inspector::State,
    pub tabs: Tabs,
    pub dialog: Option<Dialog>,
    pub dialog_element: NodeRef,
    pub shows_all_chips: bool,
    /// Why a file or link could not be opened.
    pub complaint: Option<String>,
    pub link: Scope<App>,
    _listeners: Vec<EventListener>,
}

impl App {
    pub fn lang(&self) -> Lang {
        self.preferences.lang
    }

    pub fn say(&self, phrase: Phrase) -> &'static str {
        self.lang().of(phrase)
    }

    pub fn apply(&mut self, action: Action) {
        if !matches!(action, Action::Resize(_) | Action::Seek(_)) {
            (self.complaint, self.inspector.typing) = (None, None);
        }
        self.editor.apply(action);
    }

    /// Opens a preset, file or link, which adds an entry to the browser's history.
    pub fn open(&mut self, text: String) {
        self.address.push(&self.editor.document().text, &text);
        self.show(text);
    }

    pub fn show(&mut self, text: String) {
        self.playback.stop();
        self.dialog = None;
        self.apply(Action::Cancel);
        self.apply(Action::Open(text));
        if self.editor.document().error.is_some() {
            self.tabs.show_source();
        }
    }

    /// A handler that changes the app and redraws it.
    pub fn on<E: 'static>(&self, handle: impl Fn(&mut App, E) + 'static) -> Callback<E> {
        callback(&self.link, Rc::new(handle))
    }

    pub fn act(&self, action: Action) -> Callback<MouseEvent> {
        self.on(move |app, _| app.apply(action.clone()))
    }

    /// Runs a change once something that the browser promised has come.
    pub fn later(&self, change: impl Future<Output = impl FnOnce(&mut App) + 'static> + 'static) {
        self.link.send_future(async { message(change.await) });
    }
}

pub fn message(change: impl FnOnce(&mut App) + 'static) -> Message {
    Box::new(|app| {
        change(app);
        true
    })
}

type Handler<E> = Rc<dyn Fn(&mut App, E)>;

/// Takes the handler boxed, so that the download has one copy of this for each kind of event.
fn callback<E: 'static>(link: &Scope<App>, handle: Handler<E>) -> Callback<E> {
    link.callback(move |event| {
        let handle = handle.clone();
        message(move |app| handle(app, event))
    })
}

/// Listens to events that may happen anywhere on the page. The handler says whether to redraw.
pub fn listen<E: JsCast + 'static>(
    link: &Scope<App>,
    target: &web_sys::EventTarget,
    name: &'static str,
    handle: fn(&mut App, &E) -> bool,
) -> EventListener {
    let link = link.clone();
    EventListener::new_with_options(
        target,
        name,
        EventListenerOptions::enable_prevent_default(),
        move |event| {
            let event: E = event.clone().unchecked_into();
            link.send_message(Box::new(move |app: &mut App| handle(app, &event)) as Message);
        },
    )
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let (link, window, preferences) = (context.link(), browser::window(), Preferences::load());
        let (address, text, complaint) = Address::read(preferences.lang);
        let mut listeners = vec![
            listen(link, &window, "pointermove", App::on_pointer_move),
            listen(link, &window, "pointerup", App::on_pointer_up),
            listen(link, &window, "pointercancel", App::on_pointer_cancel),
            listen(link, &window, "keydown", App::on_key),
            listen(link, &window, "hashchange", App::on_address_changed),
            listen(link, &window, "dragover", App::on_file_over),
            listen(link, &window, "drop", App::on_file_dropped),
        ];
        listeners.extend(
            Preferences::system_theme().map(|query| listen(link, &query, "change", |_, _: &Event| true)),
        );
        let mut app = App {
            editor: Editor::new(&text),
            preferences,
            address,
            canvas: Canvas::default(),
            gestures: Gestures::default(),
            playback: Playback::default(),
            inspector: inspector::State::default(),
            tabs: Tabs::default(),
            dialog: None,
            dialog_element: NodeRef::default(),
            shows_all_chips: false,
            complaint,
            link: link.clone(),
            _listeners: listeners,
        };
        if app.editor.document().error.is_some() {
            app.tabs.show_source();
        }
        app.lay_out();
        app
    }

    fn update(&mut self, _: &Context<Self>, change: Message) -> bool {
        let is_changed = change(self);
        if is_changed {
            self.lay_out();
        }
        is_changed
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! {
            <div class={classes!(self.editor.is_dragging().then_some("dragging"))}>
                { self.masthead() }
                <main class="screen">
                    { self.palette() }
                    <div class="stage stack">{ self.verdict() }{ self.timeline() }</div>
                    <div class="side stack">{ self.inspector() }{ self.instant() }</div>
                    <div class="below stack">{ self.tabs() }</div>
                    { self.problem() }
                </main>
                { self.dialog() }
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.watch_width();
        if !self.editor.is_dragging() {
            rescue::remember(&self.editor.document().text, self.lang());
            self.update_address();
            self.preferences.reflect(&self.title());
            self.show_dialog();
        }
    }
}
