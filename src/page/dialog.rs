//! The one modal dialog, and what the Export dialog makes.

use super::import::Import;
use super::searches::Query;
use super::share::Sharing;
use super::{Effect, Page, ShelfKind};
use crate::annex::{self, File, Format};

/// A picture is at least this wide.
const PICTURE_WIDTH: f32 = 880.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogKind {
    Shelf(ShelfKind),
    Share,
    Import,
    Export,
    Keys,
}

pub(super) enum Dialog {
    Shelf(ShelfKind),
    Share(Sharing),
    Import(Import),
    Export,
    Keys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Svg,
    Png,
    Report,
    Mermaid,
    Trace,
    Page,
    /// The file of the picture on screen.
    Scenario,
}

impl Page {
    pub(super) fn show_dialog(&mut self, kind: DialogKind) {
        self.cancel_gesture();
        self.stop_playing();
        self.dialog = match kind {
            DialogKind::Shelf(shelf) => {
                self.stock(shelf);
                Some(Dialog::Shelf(shelf))
            }
            DialogKind::Share => self.broken_link.is_none().then(|| Dialog::Share(self.sharing())),
            DialogKind::Import => return self.open_import(None),
            DialogKind::Export => (!self.is_concealed()).then_some(Dialog::Export),
            DialogKind::Keys => Some(Dialog::Keys),
        };
    }

    /// The title, reduced to what every file system accepts.
    pub(super) fn file_name(&self) -> String {
        let title: String = self.title().to_ascii_lowercase().chars().take(60).collect();
        let is_gap = |char: char| !char.is_alphanumeric();
        let words: Vec<&str> = title.split(is_gap).filter(|word| !word.is_empty()).collect();
        if words.is_empty() { "scenario".into() } else { words.join("-") }
    }

    pub(super) fn ask_for_file(&mut self, format: Format) {
        if self.is_told() {
            let query = Query::Annex(annex::Query::File(format, self.lang()));
            self.memo.ask(query, &self.editor, &mut self.effects);
        }
    }

    pub(super) fn save(&mut self, name: String, text: String) {
        let file = File { ending: ".toml".into(), media_type: "application/toml".into(), text };
        self.effects.push(Effect::Download(name, file));
    }

    pub(super) fn export(&mut self, export: Export) {
        let editor = &self.editor;
        match export {
            Export::Svg | Export::Png => self.ask_for_file(Format::Picture {
                theme: self.theme(),
                width: editor.width().max(PICTURE_WIDTH),
                view: editor.view,
                open: editor.open.clone(),
                key: editor.key.map(|key| key.0),
                as_png: export == Export::Png,
            }),
            Export::Report => self.ask_for_file(Format::Report),
            Export::Mermaid => self.ask_for_file(Format::Mermaid),
            Export::Trace => self.ask_for_file(Format::Trace),
            Export::Page => {
                let name = format!("{}.html", self.file_name());
                self.effects.extend(self.fragment().map(|fragment| Effect::DownloadPage(name, fragment)));
            }
            Export::Scenario if self.broken_link.is_some() => {}
            Export::Scenario => {
                // A lesson's file opens on its first step, so that is the only picture that it stands for.
                let whole =
                    self.lesson.as_ref().filter(|lesson| lesson.step == 0 && !self.is_experimenting());
                let text = whole.map_or(&editor.document().text, |lesson| &lesson.text);
                self.save(self.file_name(), text.clone());
            }
        }
    }
}
