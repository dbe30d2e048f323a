//! The one component. It owns the editor; the other files are views of it, and handlers that change it.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Event;
use yew::{Component, Context, Html, NodeRef, Properties};

use super::address::{self, Address};
use super::cards::Fixes;
use super::dialog::Dialog;
use super::dom::{self, Message};
use super::embed::Embed;
use super::gestures::Gestures;
use super::lesson::Lesson;
use super::links::Offered;
use super::playback::Playback;
use super::preferences::Preferences;
use super::tabs::Tabs;
use super::timeline::Surface;
use super::work::Work;
use super::{browser, inspector, rescue};
use crate::editor::{Action, Editor};
use crate::presets::OPENING;
use crate::scenario::Cause;
use crate::text::{Lang, Phrase};

pub struct App {
    pub editor: Editor,
    pub preferences: Preferences,
    pub address: Address,
    pub offered: Offered,
    pub embed: Option<Embed>,
    pub lesson: Option<Lesson>,
    pub canvas: Surface,
    pub gestures: Gestures,
    pub playback: Playback,
    pub inspector: inspector::State,
    pub work: Work,
    pub fixes: Fixes,
    pub tabs: Tabs,
    pub dialog: Option<Dialog>,
    pub dialog_element: NodeRef,
    pub shows_all_chips: bool,
    pub is_presenting: bool,
    /// Why a file or link could not be opened.
    pub complaint: Option<String>,
    /// What a search found. It stays until the next action.
    pub news: Option<String>,
    /// What this page last put on the clipboard.
    pub copied: String,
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
            (self.complaint, self.news, self.inspector.typing) = (None, None, None);
        }
        self.editor.apply(action);
    }

    /// Opens text with no history, so that Undo cannot lead out of a question or a lesson's step.
    pub fn start_afresh(&mut self, text: &str) {
        let width = std::mem::replace(&mut self.editor, Editor::new(text)).width();
        self.editor.apply(Action::Resize(width));
        self.apply(Action::Select(None));
    }

    /// Opens a preset, lesson, file or link, which adds an entry to the browser's history.
    pub fn open(&mut self, text: String) {
        self.flush_address();
        self.show(text, None);
        self.push_address();
    }

    /// `resume` is the lesson that the text is part of, with its step.
    pub fn show(&mut self, text: String, resume: Option<(String, usize)>) {
        (self.dialog, self.lesson, self.fixes) = (None, None, Fixes::default());
        self.playback.stop();
        self.tabs.forget_axes();
        if self.editor.is_dragging() {
            self.apply(Action::Cancel);
        }
        if text != self.editor.document().text {
            self.apply(Action::Open(text.clone()));
            if self.is_concealed() {
                self.start_afresh(&text);
            }
        }
        let (lesson, step) = resume.unwrap_or((text.clone(), 0));
        let is_experiment = lesson != text;
        if self.begin_lesson(lesson, step) && is_experiment {
            self.apply(Action::Open(text));
        }
        if self.editor.document().error.is_some() {
            self.tabs.show_source();
        }
        self.frame_question();
    }
}

/// Listens for as long as the page lives. The handler says whether to redraw.
pub fn listen(target: &web_sys::EventTarget, name: &'static str, handle: fn(&mut App, &Event) -> bool) {
    let forward = move |event: &Event| {
        let event = event.clone();
        dom::post(Box::new(move |app| handle(app, &event)));
    };
    EventListener::new_with_options(target, name, EventListenerOptions::enable_prevent_default(), forward)
        .forget();
}

#[derive(PartialEq, Properties)]
pub struct Opening {
    pub linked: Result<String, Cause>,
}

impl Component for App {
    type Message = Message;
    type Properties = Opening;

    fn create(context: &Context<Self>) -> Self {
        dom::connect(context.link());
        let (window, embed) = (browser::window(), Embed::from_address());
        listen(&window, "pointermove", |app, event| app.on_pointer_move(event.unchecked_ref()));
        listen(&window, "pointerup", |app, event| app.on_pointer_up(event.unchecked_ref()));
        listen(&window, "pointercancel", |app, event| app.on_pointer_cancel(event.unchecked_ref()));
        listen(&window, "keydown", |app, event| app.on_key(event.unchecked_ref()));
        listen(&window, "hashchange", |_, _| {
            address::read(Box::new(|linked| dom::send(|app| app.follow_address(linked))));
            false
        });
        listen(&window, "pagehide", |app, _| {
            app.hand_over_address();
            false
        });
        super::gestures::keep_touches_from_scrolling();
        if embed.is_some() {
            listen(&window, "message", |app, event| app.on_host_message(event.unchecked_ref()));
        } else {
            listen(&window, "dragover", |app, event| app.on_file_over(event.unchecked_ref()));
            listen(&window, "drop", |app, event| app.on_file_dropped(event.unchecked_ref()));
            listen(&window, "paste", |app, event| app.on_paste(event.unchecked_ref()));
        }
        if let Some(query) = Preferences::system_theme() {
            listen(&query, "change", |_, _| true);
        }
        let text = context.props().linked.as_deref().unwrap_or(OPENING);
        let preferences = Preferences::load(embed.is_none());
        // The very first run may be the one that panics.
        rescue::remember(text, preferences.lang);
        let mut app = App {
            editor: Editor::new(text),
            preferences,
            address: Address::default(),
            offered: Offered::default(),
            embed,
            lesson: None,
            canvas: Surface::default(),
            gestures: Gestures::default(),
            playback: Playback::default(),
            inspector: inspector::State::default(),
            work: Work::default(),
            fixes: Fixes::default(),
            tabs: Tabs::default(),
            dialog: None,
            dialog_element: NodeRef::default(),
            shows_all_chips: false,
            is_presenting: false,
            complaint: None,
            news: None,
            copied: String::new(),
        };
        app.follow_address(context.props().linked.clone());
        app.prepare();
        app
    }

    fn update(&mut self, _: &Context<Self>, change: Message) -> bool {
        let is_changed = change(self);
        if is_changed {
            self.prepare();
        }
        is_changed
    }

    fn view(&self, _: &Context<Self>) -> Html {
        self.screen().into()
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.watch_size();
        if self.is_presenting && !self.editor.is_dragging() {
            dom::post(Box::new(App::measure_frame));
        }
        if !self.editor.is_dragging() {
            rescue::remember(&self.editor.document().text, self.lang());
            self.update_address();
            self.preferences.reflect(&self.title());
            self.show_dialog();
        }
    }
}

impl App {
    /// Brings whatever is derived from the editor up to date.
    fn prepare(&mut self) {
        self.offer_link();
        self.plan_work();
        self.lay_out();
    }
}
