//! The bundled scenarios, lessons and questions, which are fetched when they are first asked for.

use super::{DialogKind, Effect, Page};
use crate::lesson::{LESSONS, QUESTIONS};
use crate::presets::PATHS;
use crate::scenario::{self, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShelfKind {
    Scenarios,
    Course,
}

impl ShelfKind {
    pub fn paths(self) -> Vec<&'static str> {
        match self {
            ShelfKind::Scenarios => PATHS.into(),
            ShelfKind::Course => [LESSONS, QUESTIONS].concat(),
        }
    }
}

#[derive(Default)]
pub(super) struct Shelf {
    pub files: Vec<(String, Scenario)>,
    /// The first path that could not be fetched.
    pub missing: Option<&'static str>,
}

#[derive(Default)]
pub(super) struct Shelves {
    scenarios: Shelf,
    course: Shelf,
    pub search: String,
    /// The lesson whose successor is to open once the course has come.
    finished: Option<String>,
}

impl Shelves {
    pub fn get(&self, kind: ShelfKind) -> &Shelf {
        if kind == ShelfKind::Scenarios { &self.scenarios } else { &self.course }
    }
}

impl Page {
    /// Returns whether the files are there already.
    pub(super) fn stock(&mut self, kind: ShelfKind) -> bool {
        self.shelves.search.clear();
        let is_whole = self.shelves.get(kind).files.len() == kind.paths().len();
        self.effects.extend((!is_whole).then_some(Effect::Fetch(kind)));
        is_whole
    }

    pub(super) fn on_fetched(&mut self, kind: ShelfKind, files: Vec<Option<String>>) {
        let mut shelf = Shelf::default();
        for (path, text) in kind.paths().into_iter().zip(files) {
            match text.and_then(|text| Some((scenario::parse(&text).ok()?, text))) {
                Some((scenario, text)) => shelf.files.push((text, scenario)),
                None => shelf.missing = shelf.missing.or(Some(path)),
            }
        }
        if kind == ShelfKind::Scenarios {
            return self.shelves.scenarios = shelf;
        }
        self.shelves.course = shelf;
        let current = self.lesson.as_ref().map(|lesson| &lesson.text);
        if self.shelves.finished.take().is_some_and(|finished| Some(&finished) == current) {
            self.open_successor();
        }
    }

    pub(super) fn choose(&mut self, kind: ShelfKind, index: usize) {
        if let Some((text, _)) = self.shelves.get(kind).files.get(index) {
            self.open(text.clone());
        }
    }

    /// So that a clicker can run the whole course.
    pub(super) fn open_next_lesson(&mut self) {
        match self.stock(ShelfKind::Course) {
            true => self.open_successor(),
            false => self.shelves.finished = self.lesson.as_ref().map(|lesson| lesson.text.clone()),
        }
    }

    /// After the last lesson, or one of the user's own, it shows the list.
    fn open_successor(&mut self) {
        let (course, current) = (&self.shelves.course, self.lesson.as_ref().map(|lesson| &lesson.text));
        let place = course.files.iter().position(|(text, _)| Some(text) == current);
        match place.filter(|place| place + 1 < LESSONS.len() && course.missing.is_none()) {
            Some(place) => self.choose(ShelfKind::Course, place + 1),
            None => self.show_dialog(DialogKind::Shelf(ShelfKind::Course)),
        }
    }
}
