//! The list of lessons and interview questions.

use super::dialog::Dialog;
use super::dom::{El, el, send};
use super::picker::Shelf;
use super::{App, browser};
use crate::lesson::{LESSONS, QUESTIONS};
use crate::text::teaching;

impl App {
    pub fn open_course(&mut self) {
        self.dialog = Some(Dialog::Course(Shelf::fetch([LESSONS, QUESTIONS].concat())));
    }

    pub fn course(&self, shelf: &Shelf) -> El {
        let (mut lessons, mut questions) = (
            el("section").with(self.caption(teaching::LESSONS)),
            el("section").with(self.caption(teaching::QUESTIONS)),
        );
        for (index, file) in shelf.files.iter().enumerate() {
            match file.1.question.level {
                Some(level) => {
                    questions.push(self.choice(&format!("{} · ", self.say(teaching::level(level))), file))
                }
                None => lessons.push(self.choice(&format!("{}. ", index + 1), file)),
            }
        }
        el("div stack")
            .with(self.shelf_state(shelf))
            .with(el("div columns course").with(lessons).with(questions))
    }

    /// Goes on to the course's next lesson, so that a clicker can run the whole course. After the last
    /// one, or one of the user's own, it shows the list.
    pub fn open_next_lesson(&mut self) {
        let current = self.lesson.as_ref().map(|lesson| lesson.text.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let mut previous = None;
            for path in LESSONS {
                match browser::fetch(path).await {
                    Some(text) if previous == current => return send(|app| app.open(text)),
                    text => previous = text,
                }
            }
            send(App::open_course);
        });
    }
}
