//! A value that is being typed. The page owns it, so that no way of leaving its box can lose it.

use super::Page;
use crate::editor::Action;
use crate::scenario::{Place, Section};

pub(super) struct Draft {
    pub place: Place,
    pub text: String,
    /// It then stays in its box until the next action.
    pub is_refused: bool,
}

impl Draft {
    pub fn new(place: Place, text: String) -> Self {
        Draft { place, text, is_refused: false }
    }
}

impl Page {
    pub(super) fn commit_draft(&mut self) {
        let Some(Draft { place, text, .. }) = self.draft.take_if(|draft| !draft.is_refused) else { return };
        match (place.section, place.key) {
            (Section::Top, "title") | (Section::Resource, "name" | "verb") => {
                self.edit(Action::Reword(place, self.lang(), text.clone()))
            }
            (Section::Question, key) => self.answer(key, &text),
            _ => self.edit(Action::Set(place, text.clone())),
        }
        if self.editor.refusal.is_some() {
            self.draft = Some(Draft { place, text, is_refused: true });
        }
    }

    /// Returns false if the value has just been refused.
    pub(super) fn end_typing(&mut self) -> bool {
        self.draft.take_if(|draft| draft.is_refused);
        self.commit_draft();
        self.draft.is_none()
    }
}
