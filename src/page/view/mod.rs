//! What the screen shows, as plain values. Each part is the props of one component, which is drawn again only
//! when they change.

mod cards;
mod dialogs;
mod headline;
mod safety;
mod settings;
mod stage;
mod tabs;
mod teaching;
mod timeline;

pub use cards::{CardFace, Cards, Comparison, Difference};
pub use dialogs::{
    Choice, Dialog, ExportDialog, ImportDialog, LogState, Section, ShareDialog, ShelfDialog, Stops,
};
pub use headline::{Headline, Masthead, Toast};
pub use safety::{Found, SafetyTab};
pub use settings::{Field, Settings};
pub use stage::{Actor, Carry, CodeLine, Data, LineState, Stage, Store};
pub use tabs::{CodeTab, LogLine, MetricsTab, RedisTab, SourceTab, Story, TabContent, Tabs, WhyTab};
pub use teaching::{Exercise, LessonCard, Predictions, QuestionCard};
pub use timeline::{Palette, Picture, Transport};

pub use super::console::Exchange;

use super::{Layout, Page};
use crate::text::Lang;

#[derive(Debug, PartialEq)]
pub struct Screen {
    pub lang: Lang,
    pub layout: Layout,
    pub is_dragging: bool,
    pub masthead: Option<Masthead>,
    pub lesson: Option<LessonCard>,
    pub question: Option<QuestionCard>,
    pub headline: Option<Headline>,
    pub palette: Option<Palette>,
    pub picture: Option<Picture>,
    pub transport: Option<Transport>,
    pub stage: Option<Stage>,
    pub selection: Option<Settings>,
    pub lock: Option<Settings>,
    /// Every setting, job and fault, for whoever must predict the outcome.
    pub givens: Option<String>,
    pub comparison: Option<Comparison>,
    pub cards: Option<Cards>,
    pub tabs: Option<Tabs>,
    pub toast: Option<Toast>,
    pub dialog: Option<Dialog>,
}

/// A menu's values, each with its label.
pub type Menu = Vec<(String, String)>;

impl Page {
    pub fn screen(&self) -> Screen {
        let is_full = self.layout() == Layout::Full;
        let has_settings = is_full && self.has_picture();
        Screen {
            lang: self.lang(),
            layout: self.layout(),
            is_dragging: self.editor.is_dragging(),
            masthead: is_full.then(|| self.masthead()),
            lesson: self.lesson_card(),
            question: self.question_card(),
            headline: self.headline(),
            palette: self.palette(),
            picture: self.picture(),
            transport: self.has_picture().then(|| self.transport()),
            stage: (self.has_picture() && !self.is_concealed()).then(|| self.stage()),
            selection: self.selection_settings().filter(|_| has_settings),
            lock: has_settings.then(|| self.lock_settings()),
            givens: (is_full && self.is_concealed()).then(|| self.givens()),
            comparison: self.comparison().filter(|_| is_full),
            cards: (is_full && self.offers_fixes()).then(|| self.card_faces()),
            tabs: (is_full && self.broken_link.is_none() && !self.is_concealed()).then(|| self.tab_bar()),
            toast: self.toast(),
            dialog: self.dialog_content(),
        }
    }

    fn has_copied(&self, text: &str) -> bool {
        self.copied.as_deref() == Some(text)
    }
}
