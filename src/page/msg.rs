//! All that can happen to the page, and all that it can ask of the browser.

use super::{
    Answer, Arrival, CardMsg, ConsoleMsg, DialogKind, Export, ImportMsg, Job, LessonMsg, LineId, LineMsg,
    PlayMsg, PointerMsg, SafetyMsg, ShareMsg, ShelfKind, Tab, Topic,
};
use crate::annex::File;
use crate::draw::{Handle, Item, Theme};
use crate::editor::Action;
use crate::explore::Update;
use crate::scenario::Place;

#[derive(Clone, Debug)]
pub enum Msg {
    Edit(Action),
    /// A key that edits, on something that has the focus.
    EditFocused(Item, Action),
    /// Enter, on something in the timeline.
    Activate(Handle),
    /// What is in a box so far. It counts once the user does anything else.
    Draft(Place, String),
    EndTyping,
    Pointer(PointerMsg),
    Play(PlayMsg),
    Lesson(LessonMsg),
    Line(LineMsg),
    Card(CardMsg),
    Console(ConsoleMsg),
    Safety(SafetyMsg),
    Share(ShareMsg),
    Import(ImportMsg),
    Export(Export),

    Hunt,
    /// Makes the change that the line under the timeline offers.
    TakeOffer,
    Cancel(Topic),
    Answered {
        topic: Topic,
        ticket: u64,
        update: Update<Answer>,
    },
    /// This file of the site could not be loaded.
    AnnexMissing(String),

    /// A file's text, as a new entry in the browser's history.
    Open(String),
    OpenLink(String),
    /// By Back, Forward, or a new address.
    Arrived(Arrival),
    /// Goes back to what an embed opened on.
    Reset,

    ShowTab(Tab),
    ShowCodeOf(usize),
    GoToError,
    Toggle(Folded),
    ShowDialog(DialogKind),
    CloseDialog,
    Search(String),
    Choose(ShelfKind, usize),
    /// `None` for a file that did not come.
    Fetched(ShelfKind, Vec<Option<String>>),
    Present(bool),

    SwitchLang,
    SwitchTheme,
    SystemTheme(Theme),
    HostTheme(Option<Theme>),
    Resize(f32),
    Copy(String),
    Copied(String),
    Complain(String),
    Dismiss,
}

impl Msg {
    /// Whether the user has done something new, which ends typing and clears any notice.
    pub(super) fn is_an_action(&self) -> bool {
        !matches!(
            self,
            Msg::Draft(..)
                | Msg::EndTyping
                | Msg::Pointer(PointerMsg::Move(_) | PointerMsg::Lift(_) | PointerMsg::Cancel(_))
                | Msg::Play(PlayMsg::Tick(_) | PlayMsg::Skip)
                | Msg::Line(LineMsg::Over(_) | LineMsg::Drop | LineMsg::Cancel)
                | Msg::Card(CardMsg::Attend(_))
                | Msg::Import(ImportMsg::Progress { .. } | ImportMsg::Read { .. })
                | Msg::Answered { .. }
                | Msg::AnnexMissing(_)
                | Msg::Fetched(..)
                | Msg::CloseDialog
                | Msg::SystemTheme(_)
                | Msg::HostTheme(_)
                | Msg::Resize(_)
                | Msg::Copied(_)
        )
    }
}

/// What shows only a part of itself at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded {
    Chips,
    Selection,
    Lock,
    Cards,
}

pub enum Effect {
    /// It replaces any search on the same topic.
    Start(Job),
    Stop(Topic),
    Fetch(ShelfKind),
    /// The name, less the file's own ending.
    Download(String, File),
    /// The single file under this name, to open on this fragment.
    DownloadPage(String, String),
    Copy(String),
    /// A choice to keep for the next visit.
    Remember(&'static str, String),
    /// Once the screen has been drawn.
    Focus(Spot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Timeline,
    Verdict,
    Selection,
    Tab,
    Line(LineId),
    /// Counted from 1.
    SourceLine(usize),
}
