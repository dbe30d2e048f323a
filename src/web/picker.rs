//! The bundled scenarios, grouped and searchable.

use super::dialog::Dialog;
use super::dom::{El, el, send, text};
use super::widgets::prompt;
use super::{App, browser};
use crate::presets::{BLANK, PATHS};
use crate::scenario::{self, Scenario, Text, Topic};
use crate::text::{page, teaching, terms};

/// Files that are fetched when their dialog opens.
#[derive(Default)]
pub struct Shelf {
    pub files: Vec<(String, Scenario)>,
    /// The first path that could not be fetched.
    missing: Option<&'static str>,
    search: String,
}

impl Shelf {
    /// Fills the open dialog's shelf once all the files have come.
    pub fn fetch(paths: Vec<&'static str>) -> Shelf {
        let requests: Vec<_> = paths.iter().map(|&path| (path, browser::fetch(path))).collect();
        wasm_bindgen_futures::spawn_local(async {
            let (mut files, mut missing) = (Vec::new(), None);
            for (path, request) in requests {
                match request.await.and_then(|text| Some((scenario::parse(&text).ok()?, text))) {
                    Some((scenario, text)) => files.push((text, scenario)),
                    None => missing = missing.or(Some(path)),
                }
            }
            send(move |app| {
                if let Some(Dialog::Picker(shelf) | Dialog::Course(shelf)) = &mut app.dialog {
                    (shelf.files, shelf.missing) = (files, missing);
                }
            });
        });
        Shelf::default()
    }
}

impl App {
    pub fn open_picker(&mut self) {
        self.dialog = Some(Dialog::Picker(Shelf::fetch(PATHS.to_vec())));
    }

    /// A title and a sentence that open a file.
    pub fn choice(&self, prefix: &str, (source, scenario): &(String, Scenario)) -> El {
        let (words, source) = (
            |text: &Option<Text>| text.as_ref().map_or(String::new(), |text| self.lang().text(text).into()),
            source.clone(),
        );
        let title = text("strong", &format!("{prefix}{}", words(&scenario.title)));
        el("button choice")
            .with(title)
            .with(text("span", &words(&scenario.about)))
            .click(move |app| app.open(source.clone()))
    }

    /// That the files are on their way, or which one failed to come.
    pub fn shelf_state(&self, shelf: &Shelf) -> El {
        match shelf.missing {
            Some(path) => text("p harm", &format!("{} {path}", self.say(teaching::NOT_LOADED))),
            None => self.label("p muted", teaching::LOADING).only_if(shelf.files.is_empty()),
        }
    }

    pub fn picker(&self, shelf: &Shelf) -> El {
        let (search, mut sections, mut is_any_found) =
            (shelf.search.to_ascii_lowercase(), el("div choices"), false);
        for &topic in Topic::ALL {
            // The whole file is searched, so a library's or a fault's name finds its scenarios.
            let is_found = |(source, scenario): &&(String, Scenario)| {
                let searched = || format!("{source} {}", self.say(terms::topic(topic))).to_ascii_lowercase();
                scenario.topic == Some(topic)
                    && search.split_whitespace().all(|word| searched().contains(word))
            };
            let mut found = shelf.files.iter().filter(is_found).peekable();
            if found.peek().is_some() {
                sections.push(
                    el("section")
                        .with(self.caption(terms::topic(topic)))
                        .all(found.map(|file| self.choice("", file))),
                );
                is_any_found = true;
            }
        }
        let search = prompt("input", self.say(page::SEARCH), &shelf.search).input(|app, search| {
            if let Some(Dialog::Picker(shelf)) = &mut app.dialog {
                shelf.search = search;
            }
        });
        let blank = self.button(page::BLANK).click(|app| app.open(BLANK.into()));
        let import = self
            .button(crate::text::answers::IMPORT_LOG)
            .click(|app| app.open_import(None))
            .only_if(!self.is_concealed());
        el("div stack")
            .with(search)
            .with(el("div bar").with(blank).with(self.open_button()).with(self.save_button()).with(import))
            .with(self.shelf_state(shelf))
            .with(self.label("p muted", page::NO_MATCH).only_if(!is_any_found && !shelf.files.is_empty()))
            .with(sections)
    }
}
