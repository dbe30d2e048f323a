//! The settings of the lock and of the selection.

use crate::editor::{Panel, Row};
use crate::page::{Folded, Page};

#[derive(Debug, PartialEq)]
pub struct Field {
    /// Its value is what is being typed, if anything is.
    pub row: Row,
    pub is_refused: bool,
}

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub of: Folded,
    pub title: String,
    pub fields: Vec<Field>,
    /// Whether the further rows are shown, if there are any.
    pub shows_more: Option<bool>,
    pub can_delete: bool,
    pub is_editable: bool,
    /// What the real systems make of these settings.
    pub warnings: Vec<String>,
    /// How far the model of each library has been proved.
    pub fidelity: Vec<String>,
}

impl Page {
    pub(super) fn field(&self, row: Row) -> Field {
        match self.draft.as_ref().filter(|draft| draft.place == row.place) {
            Some(draft) => {
                Field { row: Row { value: draft.text.clone(), ..row }, is_refused: draft.is_refused }
            }
            None => Field { row, is_refused: false },
        }
    }

    fn settings(&self, of: Folded, panel: Panel) -> Settings {
        let is_editable = self.is_editable() && self.has_verdict();
        let shows_more = self.unfolded.contains(&of) && self.is_editable();
        let has_more = !panel.more.is_empty() && self.is_editable();
        let rows = panel.rows.into_iter().chain(panel.more.into_iter().filter(|_| shows_more));
        Settings {
            of,
            title: panel.title,
            fields: rows.map(|row| self.field(row)).collect(),
            shows_more: has_more.then_some(shows_more),
            can_delete: panel.can_delete,
            is_editable,
            warnings: Vec::from_iter(panel.note.filter(|_| is_editable)),
            fidelity: Vec::new(),
        }
    }

    pub(super) fn selection_settings(&self) -> Option<Settings> {
        let panel = self.editor.selection_panel(self.lang()).filter(|_| self.is_editable())?;
        Some(self.settings(Folded::Selection, panel))
    }

    pub(super) fn lock_settings(&self) -> Settings {
        let (lang, plan) = (self.lang(), &self.editor.run().plan);
        let mut settings = self.settings(Folded::Lock, self.editor.lock_panel(lang));
        settings.warnings.extend(lang.objections(plan));
        settings.fidelity = lang.fidelity(self.editor.scenario(), plan);
        settings
    }
}
