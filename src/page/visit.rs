//! Opening things, and what each entry of the browser's history holds.

use super::look::Look;
use super::{Layout, Page, Tab};
use crate::editor::{Action, Editor, History};
use crate::lesson::is_lesson;
use crate::presets::{BLANK, OPENING};
use crate::scenario::{Cause, Limit, link};

/// How many earlier entries keep their undo history.
const MOST_KEPT: usize = 20;

pub type EntryId = u64;

/// All that it takes to show the same screen again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub text: String,
    /// While the text is invalid, that of the picture. Otherwise empty.
    pub last_good: String,
    /// The whole lesson that the text is a step of, or empty.
    pub lesson: String,
    pub options: String,
}

#[derive(Clone, Debug, Default)]
pub struct Arrival {
    /// Empty if the address has none.
    pub fragment: String,
    /// What the browser has kept with this entry, if it has been here before.
    pub kept: Option<(EntryId, Snapshot)>,
}

impl Arrival {
    pub(super) fn is_bare(&self) -> bool {
        self.fragment.is_empty() && self.kept.is_none()
    }
}

pub(super) struct Visits {
    current: EntryId,
    next: EntryId,
    left: Vec<(EntryId, Snapshot, History)>,
    /// What the current entry opened on.
    first: Snapshot,
}

impl Visits {
    pub fn new(next: EntryId) -> Self {
        Visits { current: 0, next, left: Vec::new(), first: Snapshot::default() }
    }

    fn begin(&mut self, entry: Option<EntryId>) {
        self.current = entry.unwrap_or(self.next);
        self.next = self.next.max(self.current + 1);
    }
}

impl Snapshot {
    fn of_link(fragment: &str) -> Result<Snapshot, Cause> {
        let text = if fragment.is_empty() { OPENING.into() } else { link::decode(fragment)? };
        Ok(Snapshot { text, options: link::options(fragment).into(), ..Snapshot::default() })
    }
}

impl Page {
    /// A new one means a new entry in the browser's history.
    pub fn entry(&self) -> EntryId {
        self.visits.current
    }

    /// `None` while a link that could not be opened is to stay in the address.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let document = self.editor.document();
        self.broken_link.is_none().then(|| Snapshot {
            text: document.text.clone(),
            last_good: document.last_good.clone().unwrap_or_default(),
            lesson: self.lesson.as_ref().map(|lesson| lesson.text.clone()).unwrap_or_default(),
            options: self.look().for_reload(),
        })
    }

    /// The fragment of a link to this picture. `None` if the text is too long for one.
    pub fn fragment(&self) -> Option<String> {
        let mut look = self.look();
        let text = match &self.lesson {
            Some(lesson) if !self.is_experimenting() => &lesson.text,
            Some(_) => {
                (look.step, look.prediction) = (None, None);
                &self.editor.document().text
            }
            None => &self.editor.document().text,
        };
        let fits = self.broken_link.is_none() && Limit::Bytes.admit(text.len()).is_ok();
        fits.then(|| link::encode(text) + &look.for_link())
    }

    fn look(&self) -> Look {
        let editor = &self.editor;
        let is_lessons_file = self.has_verdict() && is_lesson(editor.scenario());
        let playhead = self.resting_playhead();
        Look {
            step: self.lesson.as_ref().map(|lesson| lesson.step + 1).or(is_lessons_file.then_some(0)),
            prediction: self.lesson.as_ref().and_then(|lesson| lesson.prediction),
            view: editor.chosen_view(),
            key: editor.key,
            cue: self.player.is_cued.then_some(playhead),
            open: editor.open.clone(),
            fitted_view: editor.chosen_view().is_none().then_some(editor.view),
            playhead: Some(playhead),
            selected: editor.selected,
            tab: Some(self.tabs.open),
            is_presenting: self.layout() == Layout::Presenting,
        }
    }

    /// Keeps the current entry for a return to it, and ends what belongs to it.
    fn leave(&mut self) {
        self.cancel_gesture();
        self.stop_playing();
        if let Some(snapshot) = self.snapshot().filter(|_| self.visits.current > 0) {
            let left = &mut self.visits.left;
            left.push((self.visits.current, snapshot, self.editor.document().history.clone()));
            left.drain(..left.len().saturating_sub(MOST_KEPT));
        }
        self.memo.clear(&mut self.effects);
        self.cards = Default::default();
        self.tabs.forget_scenario();
        self.player.is_cued = false;
        (self.dialog, self.lesson, self.draft, self.broken_link) = (None, None, None, None);
    }

    pub(super) fn arrive(&mut self, Arrival { fragment, kept }: Arrival) {
        self.leave();
        let entry = kept.as_ref().map(|&(entry, _)| entry);
        self.visits.begin(entry);
        let remembered = self.visits.left.extract_if(.., |left| Some(left.0) == entry).last();
        match (remembered, kept) {
            (Some((_, snapshot, history)), _) => {
                self.restore(snapshot);
                self.editor.restore(history);
            }
            (None, Some((_, snapshot))) => self.restore(snapshot),
            (None, None) => match Snapshot::of_link(&fragment) {
                Ok(snapshot) => self.restore(snapshot),
                Err(cause) => {
                    self.start_afresh(BLANK);
                    self.present(false);
                    self.broken_link = Some(cause);
                }
            },
        }
    }

    pub(super) fn open(&mut self, text: String) {
        self.open_anew(Snapshot { text, ..Snapshot::default() });
    }

    pub(super) fn open_link(&mut self, link: &str) {
        match Snapshot::of_link(link) {
            Ok(snapshot) => self.open_anew(snapshot),
            Err(cause) => self.complain(self.lang().cause(&cause)),
        }
    }

    /// It is a step that Undo takes back, unless that would lead into or out of a question or a lesson.
    fn open_anew(&mut self, snapshot: Snapshot) {
        let is_plain =
            |page: &Page| page.broken_link.is_none() && page.lesson.is_none() && !page.is_concealed();
        if is_plain(self) && snapshot.options.is_empty() && snapshot.text == self.editor.document().text {
            self.dialog = None;
            return;
        }
        let mut history = is_plain(self).then(|| self.editor.document().history.clone());
        history.iter_mut().for_each(|history| history.record(&self.editor.document().text));
        self.leave();
        self.visits.begin(None);
        self.restore(snapshot);
        if let Some(history) = history.filter(|_| is_plain(self)) {
            self.editor.restore(history);
        }
    }

    pub(super) fn reset(&mut self) {
        let first = self.visits.first.clone();
        self.leave();
        self.restore(first);
    }

    /// Opens text with no history.
    pub(super) fn start_afresh(&mut self, text: &str) {
        self.stop_playing();
        self.player.is_cued = false;
        let width = std::mem::replace(&mut self.editor, Editor::new(text)).width();
        self.editor.apply(Action::Resize(width));
        self.editor.playhead = self.editor.first_trouble();
    }

    fn restore(&mut self, snapshot: Snapshot) {
        self.visits.first = snapshot.clone();
        let Snapshot { text, last_good, lesson, options } = snapshot;
        let look = Look::parse(&options);
        let step = look.step.unwrap_or(1).checked_sub(1);
        let whole = if lesson.is_empty() { &text } else { &lesson };
        let is_in_lesson = step.is_some_and(|step| self.begin_lesson(whole, step));
        if let Some(begun) = &mut self.lesson {
            begun.prediction = look.prediction;
        }
        if !last_good.is_empty() {
            self.start_afresh(&last_good);
            self.editor.apply(Action::Type(text));
            self.editor.restore(History::default());
        } else if !is_in_lesson || (!lesson.is_empty() && text != self.editor.document().text) {
            self.start_afresh(&text);
        }
        self.take_up(look);
    }

    fn take_up(&mut self, look: Look) {
        let editor = &mut self.editor;
        editor.apply(Action::FocusKey(look.key));
        editor.apply(Action::Select(look.selected));
        editor.open = look.open;
        if let Some(view) = look.view {
            editor.apply(Action::LookAt(view));
        }
        editor.view = look.fitted_view.unwrap_or(editor.view);
        editor.playhead = look.playhead.or(look.cue).unwrap_or(editor.playhead).max(0);
        self.player.is_cued = look.cue.is_some();
        if look.tab.is_some() || !self.has_verdict() {
            self.tabs.open = look.tab.unwrap_or(Tab::Scenario);
            if !self.is_embedded() {
                self.setting.layout = if look.is_presenting { Layout::Presenting } else { Layout::Full };
            }
        }
    }
}
