//! The page as a pure state. A [`Msg`] goes into [`Page::update`], which gives [`Effect`]s for the browser to carry
//! out, and [`Page::screen`] says what to show. It has no clock and no DOM, so it is tested natively.

mod cards;
mod console;
mod dialog;
mod gestures;
mod import;
mod keys;
mod lesson;
mod lines;
mod look;
mod memo;
mod msg;
mod playback;
mod searches;
mod share;
mod shelf;
mod tabs;
mod typing;
pub mod view;
mod visit;

pub use cards::CardMsg;
pub use console::ConsoleMsg;
pub use dialog::{DialogKind, Export};
pub use gestures::{PointerMsg, Touch};
pub use import::ImportMsg;
pub use keys::{Focus, KeyPress};
pub use lesson::LessonMsg;
pub use lines::{LineId, LineMsg};
pub use memo::{Job, Topic, Work};
pub use msg::{Effect, Folded, Msg, Spot};
pub use playback::PlayMsg;
pub use searches::Answer;
pub use share::ShareMsg;
pub use shelf::ShelfKind;
pub use tabs::{SafetyMsg, Tab};
pub use visit::{Arrival, EntryId, Snapshot};

use std::rc::Rc;

use crate::draw::{self, Options, Scene, Theme, Typeface};
use crate::editor::{Action, Editor};
use crate::lesson::is_concealed;
use crate::redis::Key;
use crate::scenario::Cause;
use crate::text::{Lang, page, teaching};

/// What the page is told of the browser that it opens in.
#[derive(Clone, Debug)]
pub struct Setting {
    pub lang: Lang,
    /// `None` follows the system.
    pub theme: Option<Theme>,
    pub system_theme: Theme,
    pub typeface: Typeface,
    pub layout: Layout,
    pub likes_motion: bool,
    pub is_first_visit: bool,
    /// The page's address, with no query or fragment.
    pub own_base: String,
    /// Where the user last said that Leaseline is hosted.
    pub public_base: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Full,
    Presenting,
    Embedded { is_editable: bool },
}

/// It stays until the user's next action.
#[derive(Clone, Debug, PartialEq)]
enum Notice {
    Complaint(String),
    News(String),
}

pub struct Page {
    setting: Setting,
    editor: Editor,
    /// While this is set, the editor's scenario is nobody's, and nothing of it is shown.
    broken_link: Option<Cause>,
    visits: visit::Visits,
    lesson: Option<lesson::Lesson>,
    player: playback::Player,
    gestures: gestures::Gestures,
    carried_line: Option<lines::CarriedLine>,
    draft: Option<typing::Draft>,
    memo: memo::Memo,
    cards: cards::Cards,
    tabs: tabs::Tabs,
    unfolded: Vec<Folded>,
    dialog: Option<dialog::Dialog>,
    shelves: shelf::Shelves,
    notice: Option<Notice>,
    /// What this page last put on the clipboard.
    copied: Option<String>,
    scene: Option<Rc<Scene>>,
    effects: Vec<Effect>,
}

impl Page {
    /// `next_entry` must be above the id of every entry that the browser's history may hold.
    pub fn new(setting: Setting, arrival: Arrival, next_entry: EntryId) -> (Page, Vec<Effect>) {
        let plays_intro = setting.is_first_visit && setting.layout == Layout::Full && arrival.is_bare();
        let mut page = Page {
            setting,
            editor: Editor::new(crate::presets::BLANK),
            broken_link: None,
            visits: visit::Visits::new(next_entry),
            lesson: None,
            player: playback::Player::default(),
            gestures: gestures::Gestures::default(),
            carried_line: None,
            draft: None,
            memo: memo::Memo::default(),
            cards: cards::Cards::default(),
            tabs: tabs::Tabs::default(),
            unfolded: Vec::new(),
            dialog: None,
            shelves: shelf::Shelves::default(),
            notice: None,
            copied: None,
            scene: None,
            effects: Vec::new(),
        };
        page.arrive(arrival);
        if plays_intro {
            page.effects.push(Effect::Remember("visited", "yes".into()));
            page.play_briefly();
        }
        let effects = page.settle(true);
        (page, effects)
    }

    pub fn update(&mut self, msg: Msg) -> Vec<Effect> {
        let may_redraw = !matches!(msg, Msg::Answered { topic, .. } if !topic.is_drawn());
        if !msg.is_an_action() || self.begin_action(&msg) {
            self.handle(msg);
        }
        self.settle(may_redraw)
    }

    /// Ends whatever the user was in the middle of. Returns false if that is all that the message is to do.
    fn begin_action(&mut self, msg: &Msg) -> bool {
        self.notice = None;
        self.carried_line = None;
        if matches!(msg, Msg::Edit(Action::Undo)) && self.draft.take().is_some() {
            self.editor.refusal = None;
            return false;
        }
        // A press that ends typing must not wipe the reason why the value was refused.
        self.end_typing() || !matches!(msg, Msg::Pointer(_))
    }

    fn handle(&mut self, msg: Msg) {
        match msg {
            Msg::Edit(action) => self.edit(action),
            Msg::Draft(place, text) => self.draft = Some(typing::Draft::new(place, text)),
            Msg::EndTyping => self.commit_draft(),
            Msg::Pointer(pointer) => self.on_pointer(pointer),
            Msg::Activate(handle) => self.activate_by_key(handle),
            Msg::EditFocused(item, action) => {
                self.edit(Action::Select(Some(item)));
                self.edit(action);
            }
            Msg::Play(play) => self.on_play(play),
            Msg::Lesson(lesson) => self.on_lesson(lesson),
            Msg::Line(line) => self.on_line(line),
            Msg::Card(card) => self.on_card(card),
            Msg::Console(console) => self.on_console(console),
            Msg::Safety(safety) => self.on_safety(safety),
            Msg::Share(share) => self.on_share(share),
            Msg::Import(import) => self.on_import(import),
            Msg::Export(export) => self.export(export),
            Msg::Hunt => self.start_hunt(),
            Msg::TakeOffer => self.take_offer(),
            Msg::Cancel(topic) => self.memo.cancel(topic, &mut self.effects),
            Msg::Answered { topic, ticket, update } => self.on_update(topic, ticket, update),
            Msg::AnnexMissing(file) => self.on_annex_missing(&file),
            Msg::Open(text) => self.open(text),
            Msg::OpenLink(link) => self.open_link(&link),
            Msg::Arrived(arrival) => self.arrive(arrival),
            Msg::Reset => self.reset(),
            Msg::ShowTab(tab) => self.show_tab(tab),
            Msg::ShowCodeOf(process) => self.tabs.coder = process,
            Msg::GoToError => self.go_to_error(),
            Msg::Toggle(folded) => self.toggle(folded),
            Msg::ShowDialog(kind) => self.show_dialog(kind),
            Msg::CloseDialog => self.dialog = None,
            Msg::Search(words) => self.shelves.search = words,
            Msg::Choose(kind, index) => self.choose(kind, index),
            Msg::Fetched(kind, files) => self.on_fetched(kind, files),
            Msg::Present(is_on) => self.present(is_on),
            Msg::SwitchLang => self.switch_lang(),
            Msg::SwitchTheme => self.switch_theme(),
            Msg::SystemTheme(theme) => self.setting.system_theme = theme,
            Msg::HostTheme(theme) => self.setting.theme = theme,
            Msg::Resize(width) => self.editor.apply(Action::Resize(width)),
            Msg::Copy(text) => self.effects.push(Effect::Copy(text)),
            Msg::Copied(text) => self.copied = Some(text),
            Msg::Complain(complaint) => self.complain(complaint),
            Msg::Dismiss => self.editor.refusal = None,
        }
    }

    /// Brings whatever follows from the state up to date.
    fn settle(&mut self, may_redraw: bool) -> Vec<Effect> {
        self.frame_question();
        self.match_commands();
        let wanted = self.wanted();
        self.memo.want(wanted, &self.editor, &mut self.effects);
        if may_redraw {
            let draw = || {
                Rc::new(draw::timeline(self.editor.run(), self.editor.scenario(), &self.drawing_options()))
            };
            self.scene = self.has_picture().then(draw);
        }
        std::mem::take(&mut self.effects)
    }

    fn edit(&mut self, action: Action) {
        let is_view =
            matches!(action, Action::Zoom { .. } | Action::Pan(_) | Action::Fit | Action::ToggleFold(_));
        let is_seek = matches!(action, Action::Seek(_) | Action::Step(_));
        let is_history = matches!(action, Action::Undo | Action::Redo);
        if !is_view && !is_seek && !is_history && !self.is_editable() {
            return;
        }
        if !is_view {
            self.stop_playing();
        }
        self.player.is_cued |= is_seek;
        self.editor.apply(action);
    }

    fn complain(&mut self, complaint: String) {
        self.dialog = None;
        self.notice = Some(Notice::Complaint(complaint));
    }

    fn toggle(&mut self, folded: Folded) {
        match self.unfolded.iter().position(|&open| open == folded) {
            Some(index) => _ = self.unfolded.remove(index),
            None => self.unfolded.push(folded),
        }
    }

    fn present(&mut self, is_on: bool) {
        if !self.is_embedded() && (self.has_verdict() || !is_on) {
            self.setting.layout = if is_on { Layout::Presenting } else { Layout::Full };
            self.editor.apply(Action::Select(None));
        }
    }

    fn switch_lang(&mut self) {
        self.setting.lang = if self.lang() == Lang::En { Lang::Zh } else { Lang::En };
        self.effects.push(Effect::Remember("lang", self.lang().tag().into()));
    }

    fn switch_theme(&mut self) {
        self.setting.theme = Some(if self.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
        self.effects.push(Effect::Remember("theme", self.theme().word().into()));
    }

    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_deref()
    }

    pub fn lang(&self) -> Lang {
        self.setting.lang
    }

    pub fn theme(&self) -> Theme {
        self.setting.theme.unwrap_or(self.setting.system_theme)
    }

    pub fn layout(&self) -> Layout {
        self.setting.layout
    }

    fn is_embedded(&self) -> bool {
        matches!(self.layout(), Layout::Embedded { .. })
    }

    /// Whether the run is that of the user's text. Nothing may be said about any other.
    fn has_verdict(&self) -> bool {
        self.broken_link.is_none() && self.editor.document().error.is_none()
    }

    /// A picture stays, dimmed, while a slip in typing is put right.
    fn has_picture(&self) -> bool {
        self.has_verdict() || (self.broken_link.is_none() && self.editor.document().last_good.is_some())
    }

    fn is_concealed(&self) -> bool {
        let is_asking = self.lesson.as_ref().is_some_and(lesson::Lesson::is_asking);
        self.has_verdict() && (is_asking || is_concealed(self.editor.scenario()))
    }

    /// Whether the outcome may be shown.
    fn is_told(&self) -> bool {
        self.has_verdict() && !self.is_concealed()
    }

    fn is_editable(&self) -> bool {
        self.broken_link.is_none()
            && !self.is_concealed()
            && self.layout() != Layout::Embedded { is_editable: false }
    }

    fn shown_key(&self) -> Key {
        self.editor.run().findings.key_to_show(self.editor.key)
    }

    pub fn title(&self) -> String {
        let (scenario, lang) = (self.editor.scenario(), self.lang());
        let own =
            scenario.title.as_ref().map(|title| lang.text(title).trim()).filter(|title| !title.is_empty());
        match own {
            _ if !self.has_picture() => lang.of(page::UNTITLED),
            _ if is_concealed(scenario) => lang.of(teaching::QUESTION),
            own => own.unwrap_or(lang.of(page::UNTITLED)),
        }
        .into()
    }

    fn drawing_options(&self) -> Options<'_> {
        let (editor, is_concealed) = (&self.editor, self.is_concealed());
        Options {
            lang: self.lang(),
            theme: self.theme(),
            typeface: self.setting.typeface,
            width: editor.width(),
            view: editor.view,
            open: &editor.open,
            key: if is_concealed { Some(Key(0)) } else { editor.key },
            selected: editor.selected,
            playhead: Some(if is_concealed { editor.view.from - 1 } else { editor.playhead }),
            editable: self.is_editable() && !self.is_unfolding(),
            danger: self.effect_of_selection().map_or(&[], |effect| &effect.danger),
            concealed: is_concealed,
            unfolding: self.is_unfolding(),
            flight: self.flight(),
            tracks: self.gestures.kept_tracks(),
        }
    }
}
