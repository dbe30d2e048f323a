//! Moving a line of code on the stage.

use super::{Effect, Page, Spot};
use crate::editor::{Action, JobEdit, Reach};
use crate::trace::ThreadId;

/// A step of one actor's job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineId {
    pub thread: ThreadId,
    pub step: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum LineMsg {
    Grab(LineId),
    /// The pointer is level with this step of the same job.
    Over(usize),
    Drop,
    Cancel,
    /// By the keyboard, one line up or down.
    Shift(LineId, isize),
    Remove(LineId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CarriedLine {
    pub line: LineId,
    pub to: usize,
}

impl Page {
    pub fn carried_line(&self) -> Option<LineId> {
        self.carried_line.map(|carried| carried.line)
    }

    pub(super) fn on_line(&mut self, msg: LineMsg) {
        match msg {
            LineMsg::Grab(line) if self.is_editable() => {
                self.stop_playing();
                self.carried_line = Some(CarriedLine { line, to: line.step });
            }
            LineMsg::Over(to) => self.carried_line = self.carried_line.map(|it| CarriedLine { to, ..it }),
            LineMsg::Drop => {
                if let Some(CarriedLine { line, to }) =
                    self.carried_line.take().filter(|it| it.to != it.line.step)
                {
                    self.edit_line(line, JobEdit::Move { from: line.step, to }, to);
                }
            }
            LineMsg::Shift(line, by) => {
                let to = line.step.saturating_add_signed(by);
                self.edit_line(line, JobEdit::Move { from: line.step, to }, to);
            }
            LineMsg::Remove(line) => {
                self.edit_line(line, JobEdit::Remove(line.step), line.step.saturating_sub(1))
            }
            LineMsg::Grab(_) | LineMsg::Cancel => self.carried_line = None,
        }
    }

    /// The focus then goes to the step at that place.
    fn edit_line(&mut self, line: LineId, edit: JobEdit, step: usize) {
        let plan = &self.editor.run().plan;
        let Some(thread) = plan.threads.get(line.thread).filter(|_| self.has_verdict()) else { return };
        self.edit(Action::EditJob(plan.processes[thread.process].client, edit, Reach::SameCode));
        if self.editor.refusal.is_none() {
            self.effects.push(Effect::Focus(Spot::Line(LineId { step, ..line })));
        }
    }
}
