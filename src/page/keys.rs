//! What each key means, which turns on what has the focus. `text::page::SHORTCUTS` lists them for the user.

use super::{DialogKind, Layout, LessonMsg, LineId, LineMsg, Msg, Page, PlayMsg};
use crate::draw::{Grip, Handle};
use crate::editor::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// Nothing that takes keys of its own.
    Page,
    /// The same, after a press outside the timeline and its settings.
    Elsewhere,
    Timeline,
    /// By its place in the scene's list.
    Hotspot(usize),
    /// The handle of a line of code.
    Line(LineId),
    Chip,
    TabBar,
    Button,
    /// A box or menu whose value is in the scenario.
    Setting,
    /// Any other box.
    Text,
}

#[derive(Clone, Debug)]
pub struct KeyPress {
    /// As the browser names it, in lower case.
    pub key: String,
    pub shift: bool,
    /// Ctrl or ⌘.
    pub command: bool,
    pub focus: Focus,
}

impl Page {
    /// `None` leaves the key to the browser.
    pub fn meaning_of(&self, press: &KeyPress) -> Option<Msg> {
        let KeyPress { shift, command, focus, .. } = *press;
        let key = press.key.as_str();
        if self.dialog.is_some() || focus == Focus::Text {
            return None;
        }
        if command {
            let redoes = key == "y" || shift;
            let is_history = matches!(key, "z" | "y") && self.is_editable();
            return is_history.then_some(Msg::Edit(if redoes { Action::Redo } else { Action::Undo }));
        }
        if focus == Focus::Setting {
            return None;
        }
        if self.is_playing_unasked() {
            let is_ours = matches!(key, " " | "pagedown" | "pageup" | "escape") && !self.is_embedded();
            return is_ours.then_some(Msg::Play(PlayMsg::Skip));
        }
        // An embed takes only the keys for what has the focus, and leaves scrolling to its host.
        self.meaning_for_focus(press).or_else(|| self.shortcut(key, focus).filter(|_| !self.is_embedded()))
    }

    fn meaning_for_focus(&self, press: &KeyPress) -> Option<Msg> {
        let (key, focus) = (press.key.as_str(), press.focus);
        let direction = match key {
            "arrowleft" | "arrowup" => -1,
            _ => 1,
        };
        let is_sideways = matches!(key, "arrowleft" | "arrowright");
        let handle = match focus {
            Focus::Hotspot(index) => Some(self.scene()?.hotspots.get(index)?.handle),
            Focus::TabBar => return is_sideways.then(|| Msg::ShowTab(self.tabs.open.beside(direction))),
            Focus::Line(line) => {
                return match key {
                    "arrowup" | "arrowdown" => Some(Msg::Line(LineMsg::Shift(line, direction as isize))),
                    "delete" | "backspace" => Some(Msg::Line(LineMsg::Remove(line))),
                    _ => None,
                };
            }
            Focus::Page if self.is_embedded() => return None,
            Focus::Page | Focus::Timeline | Focus::Chip => None,
            Focus::Elsewhere | Focus::Button | Focus::Setting | Focus::Text => return None,
        };
        let action = match (key, handle) {
            ("enter", Some(handle)) => return Some(Msg::Activate(handle)),
            ("escape", _) if self.is_embedded() => Action::Cancel,
            (_, Some(Handle::Ruler)) if is_sideways && self.is_told() => {
                let step = self.editor.viewport().round_step(if press.shift { 60.0 } else { 6.0 });
                Action::Seek(self.editor.playhead + direction * step)
            }
            (_, Some(Handle::Ruler | Handle::Fold(_))) => return None,
            _ if !self.is_editable() => return None,
            _ if is_sideways => Action::Nudge(if press.shift { Grip::End } else { Grip::Body }, direction),
            // Elsewhere on the page, these scroll.
            ("arrowup" | "arrowdown", _) if focus != Focus::Page => Action::Retarget(direction),
            ("delete" | "backspace", _) => Action::Delete,
            _ => return None,
        };
        Some(match handle {
            Some(Handle::Drag { item, .. } | Handle::Header(item)) if !self.editor.is_dragging() => {
                Msg::EditFocused(item, action)
            }
            _ => Msg::Edit(action),
        })
    }

    fn shortcut(&self, key: &str, focus: Focus) -> Option<Msg> {
        let is_presenting = self.layout() == Layout::Presenting;
        let eighth = self.editor.view.length() / 8;
        Some(match key {
            "escape" if is_presenting && !self.editor.is_dragging() && !self.is_unfolding() => {
                Msg::Present(false)
            }
            "escape" => Msg::Edit(Action::Cancel),
            "pagedown" | "pageup" if is_presenting || self.lesson.is_some() => {
                Msg::Lesson(LessonMsg::Turn(if key == "pagedown" { 1 } else { -1 }))
            }
            "p" => Msg::Present(!is_presenting),
            "?" | "？" => Msg::ShowDialog(DialogKind::Keys),
            "f" => Msg::Edit(Action::Fit),
            "+" | "=" => Msg::Edit(Action::Zoom { factor: 2.0, about: None }),
            "-" => Msg::Edit(Action::Zoom { factor: 0.5, about: None }),
            "a" => Msg::Edit(Action::Pan(-eighth)),
            "d" => Msg::Edit(Action::Pan(eighth)),
            _ if !self.is_told() => return None,
            "," | "，" => Msg::Play(PlayMsg::Step(-1)),
            "." | "。" => Msg::Play(PlayMsg::Step(1)),
            " " if !matches!(focus, Focus::Button | Focus::Line(_) | Focus::Chip | Focus::TabBar) => {
                Msg::Play(PlayMsg::Toggle)
            }
            _ => return None,
        })
    }
}
