//! The scenario's text, in step with the timeline both ways.

use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use crate::editor::Action;
use crate::text::{page, teaching};
use crate::web::dom::{El, el, text};
use crate::web::lesson::is_lesson;
use crate::web::widgets::field;
use crate::web::{App, browser};

fn select_line(line: usize) -> Option<()> {
    let area: HtmlTextAreaElement = browser::document().get_element_by_id("source")?.unchecked_into();
    // Selections count UTF-16 units.
    let value = area.value();
    let mut lengths = value.split('\n').map(|line| line.encode_utf16().count() as u32);
    let start: u32 = lengths.by_ref().take(line - 1).map(|length| length + 1).sum();
    area.set_selection_range(start, start + lengths.next()?).ok()?;
    area.focus().ok()
}

impl App {
    /// Whether the run does what the file says it should.
    fn expectation(&self) -> El {
        let expect = &self.editor.scenario().expect;
        match self.editor.run().findings.measures.mismatches(expect).first() {
            Some(&mismatch) => {
                text("p spacer small warning", &format!("[expect] {}", self.lang().mismatch(mismatch)))
            }
            None if expect.has_claims() => text("p spacer small muted", self.say(page::EXPECT_MET)),
            None => el("p spacer small muted"),
        }
    }

    pub(super) fn source_tab(&self) -> El {
        let document = self.editor.document();
        let state = match &document.error {
            Some(error) => {
                let go = error
                    .line
                    .map(|line| self.button(page::GO_TO_LINE).click(move |_| _ = select_line(line)));
                self.refusal("div problem card bar").with(go.unwrap_or_default())
            }
            None => {
                let start = self
                    .button(teaching::START_LESSON)
                    .click(|app| _ = app.begin_lesson(app.editor.document().text.clone(), 0));
                el("div bar")
                    .with(self.expectation())
                    .with(start.only_if(is_lesson(&document.scenario)))
                    .with(self.open_button())
                    .with(self.save_button())
            }
        };
        let area = field("textarea mono", self.say(page::TAB_SCENARIO), &document.text.replace("\r\n", "\n"))
            .attr("id", "source")
            .when(document.error.is_some(), "aria-invalid", "true")
            .input(|app, text| app.apply(Action::Type(text)));
        el("div stack").with(area).with(state)
    }
}
