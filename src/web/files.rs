//! Files that are opened, saved, dropped or pasted.

use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ClipboardEvent, DragEvent, Element, Event, File, HtmlInputElement};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use super::dialog::Dialog;
use super::dom::{El, el, send};
use super::{App, browser, links};
use crate::scenario::{Limit, link};
use crate::text::{Phrase, cli::NOT_UTF8, page};

pub async fn bytes_of(blob: &Blob) -> Option<Vec<u8>> {
    Some(js_sys::Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?).to_vec())
}

impl App {
    pub fn complain(&mut self, complaint: String) {
        self.close_dialog();
        self.complaint = Some(complaint);
    }

    /// The title, reduced to what every file system accepts.
    pub fn file_name(&self, extension: &str) -> String {
        let title: String = self.title().to_ascii_lowercase().chars().take(60).collect();
        let words: Vec<&str> = title
            .split(|char: char| char.is_ascii() && !char.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        format!("{}.{extension}", if words.is_empty() { "scenario".into() } else { words.join("-") })
    }

    pub fn save_button(&self) -> El {
        self.button(page::SAVE_FILE)
            .click(|app| browser::download(&app.file_name("toml"), app.shared_text(), "application/toml"))
    }

    pub fn open_button(&self) -> El {
        self.file_button(page::OPEN_FILE, ".toml,.txt", App::open_file)
    }

    pub fn file_button(&self, label: Phrase, accept: &str, take: fn(&mut App, File)) -> El {
        let input = el("input unseen").attr("type", "file").attr("accept", accept).on(
            ListenerKind::onchange,
            move |app, event: &Event| {
                let input: HtmlInputElement = event.target_unchecked_into();
                if let Some(file) = input.files().and_then(|files| files.get(0)) {
                    take(app, file);
                }
                // So that choosing the same file again counts as a change.
                input.set_value("");
            },
        );
        self.label("label button", label).with(input)
    }

    fn open_file(&mut self, file: File) {
        let lang = self.lang();
        wasm_bindgen_futures::spawn_local(async move {
            let text = match Limit::Bytes.admit(file.size() as usize) {
                Err(cause) => Err(lang.cause(&cause)),
                Ok(()) => bytes_of(&file)
                    .await
                    .and_then(|bytes| String::from_utf8(bytes).ok())
                    .ok_or_else(|| lang.of(NOT_UTF8).into()),
            };
            send(move |app| match text {
                Ok(text) => app.open(text),
                Err(cause) => app.complain(format!("{}: {cause}", file.name())),
            });
        });
    }

    /// Without this, the browser would leave the page to show the file.
    pub fn on_file_over(&mut self, event: &DragEvent) -> bool {
        if event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
        false
    }

    /// A `.toml` file is a scenario. Anything else is a GC log, for the client that it lands on.
    pub fn on_file_dropped(&mut self, event: &DragEvent) -> bool {
        let Some(file) = event.data_transfer().and_then(|transfer| transfer.files()?.get(0)) else {
            return false;
        };
        event.prevent_default();
        if file.name().to_ascii_lowercase().ends_with(".toml") {
            self.open_file(file);
        } else if !self.is_concealed() {
            self.locate_timeline();
            let (x, y) = self.point(event);
            self.open_import(
                self.canvas.scene.as_ref().and_then(|scene| scene.target_at(x, y)?.party.as_process()),
            );
            self.read_log(file.into());
        }
        true
    }

    /// Outside a text box, a pasted link opens, and other text is read as a GC log.
    pub fn on_paste(&mut self, event: &ClipboardEvent) -> bool {
        let is_typing = event
            .target_dyn_into::<Element>()
            .is_some_and(|target| target.matches("input, textarea").unwrap_or(false));
        let pasted = event.clipboard_data().and_then(|data| data.get_data("text").ok()).unwrap_or_default();
        if is_typing || pasted.trim().is_empty() || !matches!(self.dialog, None | Some(Dialog::Import(_))) {
            return false;
        }
        if link::is_link(&pasted) {
            links::decode(
                &pasted,
                Box::new(|linked| {
                    send(|app| match linked {
                        Ok(text) => app.open(text),
                        Err(cause) => app.complain(app.lang().cause(&cause)),
                    });
                }),
            );
        } else if !self.is_concealed() {
            self.open_import(None);
            self.on_log_pasted(event);
        }
        true
    }
}
