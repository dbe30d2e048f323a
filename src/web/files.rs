//! Opening and saving scenario files.

use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, HtmlInputElement};
use yew::prelude::*;

use super::{App, browser};
use crate::scenario::Limit;
use crate::text::{cli::NOT_UTF8, page};

pub async fn bytes_of(blob: &Blob) -> Option<Vec<u8>> {
    Some(js_sys::Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?).to_vec())
}

impl App {
    /// The title, reduced to what every file system accepts.
    pub fn file_name(&self, extension: &str) -> String {
        let title: String = self.title().to_lowercase().chars().take(60).collect();
        let words: Vec<&str> =
            title.split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        format!("{}.{extension}", if words.is_empty() { "scenario".into() } else { words.join("-") })
    }

    pub fn save_button(&self) -> Html {
        self.button(page::SAVE_FILE, |app| {
            browser::download(&app.file_name("toml"), &app.editor.document().text, "application/toml")
        })
    }

    pub fn open_button(&self) -> Html {
        self.file_button(self.say(page::OPEN_FILE), ".toml,.txt", App::open_file)
    }

    pub fn file_button(&self, label: &'static str, accept: &'static str, take: fn(&mut App, File)) -> Html {
        let onchange = self.on(move |app, event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            if let Some(file) = input.files().and_then(|files| files.get(0)) {
                take(app, file);
            }
            // So that choosing the same file again counts as a change.
            input.set_value("");
        });
        html! { <label class="button">{ label }<input type="file" class="unseen" {accept} {onchange} /></label> }
    }

    fn open_file(&mut self, file: File) {
        let lang = self.lang();
        self.later(async move {
            let text = match Limit::Bytes.admit(file.size() as usize) {
                Err(cause) => Err(lang.cause(&cause)),
                Ok(()) => bytes_of(&file)
                    .await
                    .and_then(|bytes| String::from_utf8(bytes).ok())
                    .ok_or_else(|| lang.of(NOT_UTF8).into()),
            };
            move |app: &mut App| match text {
                Ok(text) => app.open(text),
                Err(cause) => (app.dialog, app.complaint) = (None, Some(format!("{}: {cause}", file.name()))),
            }
        });
    }

    /// Without this, the browser would leave the page to show the file.
    pub fn on_file_over(&mut self, event: &DragEvent) -> bool {
        if event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
        false
    }

    pub fn on_file_dropped(&mut self, event: &DragEvent) -> bool {
        let Some(file) = event.data_transfer().and_then(|transfer| transfer.files()?.get(0)) else {
            return false;
        };
        event.prevent_default();
        self.open_file(file);
        true
    }
}
