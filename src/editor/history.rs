//! The texts that Undo and Redo lead to.

use std::rc::Rc;

/// The history forgets its oldest steps past this many bytes of text.
const MOST_BYTES: usize = 32_000_000;

#[derive(Clone, Default)]
pub struct History {
    undo: Vec<Rc<str>>,
    redo: Vec<Rc<str>>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn record(&mut self, replaced: &str) {
        self.undo.push(replaced.into());
        self.redo.clear();
        let mut bytes: usize = self.undo.iter().map(|text| text.len()).sum();
        while bytes > MOST_BYTES {
            bytes -= self.undo.remove(0).len();
        }
    }

    pub(super) fn undo(&mut self, current: &str) -> Option<Rc<str>> {
        self.undo.pop().inspect(|_| self.redo.push(current.into()))
    }

    pub(super) fn redo(&mut self, current: &str) -> Option<Rc<str>> {
        self.redo.pop().inspect(|_| self.undo.push(current.into()))
    }
}
