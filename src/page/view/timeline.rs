//! The timeline, with the chips above it and the controls under it.

use std::rc::Rc;

use super::Menu;
use crate::draw::{Scene, Theme};
use crate::editor::Chip;
use crate::explore::Mask;
use crate::page::{Folded, Layout, Page, Topic};
use crate::presets::OPENING;
use crate::text::{Phrase, answers, editing, page};

/// The key menu lists this many, worst first.
const LISTED_KEYS: usize = 30;

#[derive(Debug, PartialEq)]
pub struct Palette {
    pub theme: Theme,
    pub shows_all: bool,
    /// The chip that follows the pointer.
    pub carried: Option<Chip>,
    pub is_full: bool,
    /// How far a hunt has got.
    pub hunt: Option<u8>,
}

#[derive(Debug, PartialEq)]
pub struct Picture {
    pub scene: Rc<Scene>,
    pub is_editable: bool,
    /// Whether it is of an earlier text.
    pub is_outdated: bool,
    pub takes_wheel: bool,
    pub playhead: String,
    /// How far across the view the playhead is.
    pub percent: i64,
}

#[derive(Debug, PartialEq)]
pub struct Transport {
    pub layout: Layout,
    pub can_play: bool,
    pub is_playing: bool,
    /// While the user's own playback lasts.
    pub speed: Option<f32>,
    pub status: String,
    pub is_hint: bool,
    pub offer: Option<Phrase>,
    pub keys: Menu,
    pub key: String,
    pub can_undo: bool,
    /// Of an embed, its address in the editor.
    pub editor_link: Option<String>,
}

impl Page {
    pub(super) fn palette(&self) -> Option<Palette> {
        let is_shown = self.is_editable() && self.has_picture() && self.layout() != Layout::Presenting;
        is_shown.then(|| Palette {
            theme: self.theme(),
            shows_all: self.unfolded.contains(&Folded::Chips),
            carried: self.gestures.carried(),
            is_full: self.layout() == Layout::Full,
            hunt: self.memo.percent(Topic::Hunt),
        })
    }

    pub(super) fn picture(&self) -> Option<Picture> {
        let editor = &self.editor;
        let playhead =
            || self.lang().instant(editor.playhead, editor.run().plan.clock, editor.viewport().precision());
        let across = 100 * (editor.playhead - editor.view.from) / editor.view.length();
        Some(Picture {
            scene: self.scene.clone()?,
            is_editable: self.is_editable(),
            is_outdated: !self.has_verdict(),
            percent: if self.is_concealed() { 0 } else { across.clamp(0, 100) },
            takes_wheel: !self.is_embedded(),
            playhead: if self.is_concealed() { String::new() } else { playhead() },
        })
    }

    pub(super) fn transport(&self) -> Transport {
        let (run, history) = (self.editor.run(), &self.editor.document().history);
        let has_keys = run.plan.lock_keys > 1 && self.is_told();
        let keys = run.findings.keys.iter().take(if has_keys { LISTED_KEYS } else { 0 });
        let mask = self.mask_of_selection();
        let status = self.status();
        let is_new = !history.can_undo() && !self.editor.is_dragging() && self.editor.selected.is_none();
        let is_hint = status.is_none() && is_new && self.is_editable() && self.layout() != Layout::Presenting;
        let hint = if self.editor.document().text == OPENING { page::HINT } else { page::GENERAL_HINT };
        // A link takes too long to make for every frame.
        let is_still = !self.editor.is_dragging() && !self.is_playing();
        let fragment = || if is_still { self.fragment().unwrap_or_default() } else { String::new() };
        Transport {
            layout: self.layout(),
            can_play: self.is_told(),
            is_playing: self.is_playing(),
            speed: (self.is_unfolding() && !self.is_playing_unasked()).then(|| self.speed() as f32),
            status: status.or(is_hint.then(|| self.lang().of(hint).into())).unwrap_or_default(),
            is_hint,
            offer: mask.map(editing::unmask),
            keys: keys.map(|&key| (key.0.to_string(), run.plan.names.key_text(key).into())).collect(),
            key: if has_keys { self.shown_key().0.to_string() } else { String::new() },
            can_undo: history.can_undo(),
            editor_link: self.is_embedded().then(|| format!("{}{}", self.setting.own_base, fragment())),
        }
    }

    fn mask_of_selection(&self) -> Option<Mask> {
        let effect = self.effect_of_selection().filter(|_| !self.editor.is_dragging())?;
        effect.exposed.as_ref().map(|&(mask, _)| mask)
    }

    /// Where a playback stands, what a drag is doing, or what the selection has to do with the outcome.
    fn status(&self) -> Option<String> {
        let lang = self.lang();
        if let Some(position) = self.position() {
            let count = lang.event_count(position.reached.max(1).min(position.count), position.count);
            let skip = self.is_playing_unasked().then(|| format!(" · {}", lang.of(page::SKIP)));
            return Some(count + &skip.unwrap_or_default());
        } else if !self.has_verdict() {
            return Some(lang.of(page::STALE_PICTURE).into());
        } else if !self.is_editable() {
            return None;
        }
        if let Some(mask) = self.mask_of_selection() {
            return Some(lang.of(editing::masked_by(mask)).into());
        }
        let effect = self.effect_of_selection().filter(|_| !self.editor.is_dragging());
        let phrase = match effect {
            Some(effect) if !effect.matters => Some(answers::NO_DIFFERENCE),
            Some(effect) if !effect.danger.is_empty() => Some(answers::DANGER_MEANS),
            _ => None,
        };
        self.editor.status(lang).or(phrase.map(|phrase| lang.of(phrase).into()))
    }
}
