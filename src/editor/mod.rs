//! The reducer behind the page: selection, drags, snapping and undo. It is pure, and tested natively.

mod adjust;
mod chips;
mod console;
mod document;
mod drag;
mod edits;
mod form;
mod history;
mod job;
mod navigate;
mod panels;
mod remedy;
mod retarget;
mod settings;
mod snap;

pub use chips::Chip;
pub use console::ConsoleReply;
pub use document::Document;
pub use drag::Pointer;
pub use form::{Control, Row};
pub use history::History;
pub use job::{JobEdit, Reach};
pub use panels::Panel;
pub use remedy::Refusal;

use std::rc::Rc;

use drag::Drag;

use crate::analysis::{Incident, Run, change_effect, fault_effect};
use crate::draw::{Fold, Grip, Handle, Item, TimeRange, Viewport};
use crate::redis::Key;
use crate::scenario::{Micros, Place, Scenario};
use crate::text::Lang;
use crate::trace::FaultId;

/// Of the picture, until the page has measured it.
const USUAL_WIDTH: f32 = 900.0;

/// Everything that the user can do to the editor.
#[derive(Clone, Debug)]
pub enum Action {
    /// Another scenario's text, as one undo step.
    Open(String),
    /// The same scenario's text after a change, as one undo step.
    Rewrite(String),
    /// The text as it is being typed. A run of typing is one undo step.
    Type(String),
    /// One value, as typed into a field.
    Set(Place, String),
    /// A change to a client's steps.
    EditJob(usize, JobEdit, Reach),
    /// A text, such as the title, in one language.
    Reword(Place, Lang, String),
    /// A whole edited scenario, as one undo step.
    Replace(Box<Scenario>),
    /// Makes the change that the current refusal offers.
    AcceptRemedy,
    Undo,
    Redo,

    Select(Option<Item>),
    /// Adds a chip at the playhead.
    Add(Chip),
    AddClient,
    Delete,
    /// Moves or resizes the selection by so many small steps.
    Nudge(Grip, i64),
    /// Moves the selected fault or change to the next or previous lane.
    Retarget(i64),

    Carry(Chip),
    Grab(Handle, Pointer),
    /// `None` while a chip is carried outside the timeline.
    Move(Option<Pointer>),
    Release,
    Cancel,

    Resize(f32),
    Zoom {
        factor: f64,
        about: Option<Micros>,
    },
    Pan(Micros),
    LookAt(TimeRange),
    Fit,
    Seek(Micros),
    /// Moves the playhead to the next or previous event.
    Step(i64),
    ToggleFold(Fold),
    FocusKey(Option<Key>),
}

pub struct Editor {
    document: Document,
    /// What is on screen: the document's own, or a drag's preview.
    scenario: Rc<Scenario>,
    run: Rc<Run>,
    drag: Option<Drag>,
    width: f32,
    /// Whether the view follows the run, because the user has not zoomed or panned.
    is_fitted: bool,
    pub view: TimeRange,
    pub playhead: Micros,
    pub selected: Option<Item>,
    pub open: Vec<Fold>,
    pub key: Option<Key>,
    /// The last edit, if it was not possible.
    pub refusal: Option<Refusal>,
}

impl Editor {
    pub fn new(text: &str) -> Self {
        let document = Document::new(text);
        let mut editor = Editor {
            scenario: document.scenario.clone(),
            run: document.run.clone(),
            view: TimeRange::fit(&document.run),
            document,
            drag: None,
            width: USUAL_WIDTH,
            is_fitted: true,
            playhead: 0,
            selected: None,
            open: Vec::new(),
            key: None,
            refusal: None,
        };
        editor.look_afresh();
        editor
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Takes up the history of an earlier visit to this text.
    pub fn restore(&mut self, history: History) {
        self.document.history = history;
    }

    /// The view, if it is of the user's own choice.
    pub fn chosen_view(&self) -> Option<TimeRange> {
        (!self.is_fitted).then_some(self.view)
    }

    pub fn scenario(&self) -> &Rc<Scenario> {
        &self.scenario
    }

    pub fn run(&self) -> &Rc<Run> {
        &self.run
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn viewport(&self) -> Viewport {
        Viewport::new(self.view, self.width)
    }

    pub fn width(&self) -> f32 {
        self.width
    }

    pub fn apply(&mut self, action: Action) {
        let is_part_of_drag = matches!(action, Action::Move(_) | Action::Release | Action::Cancel);
        let only_looks = matches!(action, Action::Resize(_) | Action::Seek(_) | Action::Step(_));
        let is_undo = matches!(action, Action::Undo);
        // The scale and the document hold still under a drag.
        if self.drag.is_some() && !is_part_of_drag && !only_looks {
            return;
        }
        if !is_part_of_drag && !only_looks && !matches!(action, Action::AcceptRemedy) {
            self.refusal = None;
        }
        match action {
            Action::Open(text) => {
                self.document.open(text);
                self.show_document();
                self.look_afresh();
            }
            Action::Rewrite(text) => self.document.open(text),
            Action::Type(text) => self.document.type_text(text),
            Action::Set(place, text) => self.set(place, &text),
            Action::EditJob(client, edit, reach) => self.edit_job(client, edit, reach),
            Action::Reword(place, lang, text) => self.reword(place, lang, &text),
            Action::Replace(scenario) => _ = self.commit(*scenario),
            Action::AcceptRemedy => self.accept_remedy(),
            Action::Undo => self.document.undo(),
            Action::Redo => self.document.redo(),
            Action::Select(item) => self.selected = item,
            Action::Add(chip) => self.add(chip),
            Action::AddClient => self.add_client(),
            Action::Delete => self.delete(),
            Action::Nudge(grip, steps) => self.nudge(grip, steps),
            Action::Retarget(by) => self.retarget(by),
            Action::Carry(chip) => self.carry(chip),
            Action::Grab(handle, pointer) => self.grab(handle, pointer),
            Action::Move(pointer) => self.move_to(pointer),
            Action::Release => self.release(),
            Action::Cancel => self.cancel(),
            Action::Resize(width) => self.width = width,
            Action::Zoom { factor, about } => self.zoom(factor, about),
            Action::Pan(by) => self.look_at(self.view.panned(by)),
            Action::LookAt(view) => self.look_at(view.zoomed(1.0, view.from)),
            Action::Fit => self.fit(),
            Action::Seek(time) => self.seek(time),
            Action::Step(direction) => self.step(direction),
            Action::ToggleFold(fold) => self.toggle_fold(fold),
            Action::FocusKey(key) => self.key = key,
        }
        if self.drag.is_none() && !Rc::ptr_eq(&self.run, &self.document.run) {
            self.show_document();
            // An edit that stretched the view gives the room back when it is undone.
            if is_undo && self.is_fitted {
                self.fit();
            }
        }
        self.selected = self.selected.filter(|&item| self.exists(item));
    }

    /// An event can name an item from the frame before, which an edit has since removed.
    fn exists(&self, item: Item) -> bool {
        match item {
            Item::Fault(index) => index < self.scenario.faults.len(),
            Item::Change(index) => index < self.scenario.changes.len(),
            Item::Client(index) => index < self.scenario.clients.len(),
            Item::Lease { process, .. } => process < self.run.plan.processes.len(),
            Item::Store | Item::Database => true,
        }
    }

    /// The first time that a fault struck, if it did.
    fn incident_of(&self, fault: usize) -> Option<&Incident> {
        self.run.findings.history.incidents.iter().find(|incident| incident.fault == fault)
    }

    fn show_document(&mut self) {
        self.scenario = self.document.scenario.clone();
        self.run = self.document.run.clone();
        self.follow_run();
    }

    /// Makes an edit, or keeps the reason why not. Returns whether it was made.
    fn commit(&mut self, edited: Scenario) -> bool {
        let result = self.document.edit(edited.clone());
        self.refusal = result.err().map(|error| Refusal::new(error, &self.document.scenario, edited));
        self.refusal.is_none()
    }

    fn draft(&self) -> Scenario {
        Scenario::clone(&self.document.scenario)
    }

    /// What a drag is doing, or why the selection makes no difference.
    pub fn status(&self, lang: Lang) -> Option<String> {
        let snapped = self.drag.as_ref().and_then(|drag| drag.snapped);
        let snapped = snapped.map(|landmark| landmark.describe(&self.run.plan, lang));
        let about_selection = self.selected.and_then(|item| self.remark_on(item, lang));
        let sentences: Vec<String> = snapped.into_iter().chain(about_selection).collect();
        (!sentences.is_empty()).then(|| lang.sentences(sentences))
    }

    fn remark_on(&self, item: Item, lang: Lang) -> Option<String> {
        match item {
            Item::Fault(index) => fault_effect(&self.run, FaultId::new(index)).map(|why| lang.no_effect(why)),
            Item::Change(index) => {
                change_effect(&self.run, &self.scenario, index).map(|why| lang.no_effect(why))
            }
            Item::Client(index) => {
                let client = &self.scenario.clients[index];
                let threads = client.count.unwrap_or(1) * client.threads.unwrap_or(1);
                let has_many_jobs = threads > 1 || client.repeat.is_some();
                has_many_jobs.then(|| lang.moves_all(client.name.as_deref().unwrap_or_default()))
            }
            Item::Lease { .. } | Item::Store | Item::Database => None,
        }
    }
}
