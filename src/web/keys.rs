//! Keyboard shortcuts. `text::page::SHORTCUTS` lists them for the user.

use web_sys::{Element, KeyboardEvent};
use yew::TargetCast;

use super::App;
use super::dialog::Dialog;
use crate::draw::Grip;
use crate::editor::Action;

impl App {
    pub fn on_key(&mut self, event: &KeyboardEvent) -> bool {
        let is_in = |selector| {
            event
                .target_dyn_into::<Element>()
                .is_some_and(|target| target.closest(selector).is_ok_and(|found| found.is_some()))
        };
        if event.is_composing()
            || event.default_prevented()
            || self.dialog.is_some()
            || is_in("input, textarea, select")
        {
            return false;
        }
        let (key, command) = (event.key().to_ascii_lowercase(), event.ctrl_key() || event.meta_key());
        // An embed takes only the keys that edit what has the focus, and leaves scrolling to its host.
        let edits =
            key.starts_with("arrow") || ["delete", "backspace", "escape", "z", "y"].contains(&key.as_str());
        if (edits && key != "escape" && !self.is_editable())
            || (self.embed.is_some() && !(edits && is_in(".target, .chip")))
        {
            return false;
        }
        let grip = if event.shift_key() { Grip::End } else { Grip::Body };
        let eighth = self.editor.view.length() / 8;
        let action = match key.as_str() {
            "z" if command => Some(if event.shift_key() { Action::Redo } else { Action::Undo }),
            "y" if command => Some(Action::Redo),
            _ if command || event.alt_key() => return false,
            "escape" if self.is_presenting && !self.editor.is_dragging() => {
                self.present(false);
                None
            }
            "pagedown" | "pageup" if self.is_presenting || self.lesson.is_some() => {
                self.turn_page(if key == "pagedown" { 1 } else { -1 });
                None
            }
            "p" => {
                self.present(!self.is_presenting);
                None
            }
            "," | "，" | "." | "。" | " " | "f" if self.is_concealed() => return false,
            "escape" => Some(Action::Cancel),
            "delete" | "backspace" => Some(Action::Delete),
            "arrowleft" => Some(Action::Nudge(grip, -1)),
            "arrowright" => Some(Action::Nudge(grip, 1)),
            // Elsewhere on the page, these scroll.
            "arrowup" if is_in(".canvas, .chip") => Some(Action::Retarget(-1)),
            "arrowdown" if is_in(".canvas, .chip") => Some(Action::Retarget(1)),
            "," | "，" => Some(Action::Step(-1)),
            "." | "。" => Some(Action::Step(1)),
            "f" => Some(Action::Fit),
            "+" | "=" => Some(Action::Zoom { factor: 2.0, about: None }),
            "-" => Some(Action::Zoom { factor: 0.5, about: None }),
            "a" => Some(Action::Pan(-eighth)),
            "d" => Some(Action::Pan(eighth)),
            " " if !is_in("button, summary") => {
                self.toggle_play();
                None
            }
            "?" | "？" => {
                self.dialog = Some(Dialog::Keys);
                None
            }
            _ => return false,
        };
        event.prevent_default();
        self.gestures.carried = None;
        action.into_iter().for_each(|action| self.apply(action));
        true
    }
}
