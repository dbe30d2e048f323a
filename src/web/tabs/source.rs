//! The scenario's text, in step with the timeline both ways.

use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::editor::Action;
use crate::text::page;
use crate::web::widgets::{group, text};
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
    fn expectation(&self) -> Html {
        let (expect, measures) = (&self.editor.scenario().expect, &self.editor.run().findings.measures);
        let miss = expect.amounts().find(|&(measure, amount)| !expect.accepts(amount, measures.get(measure)));
        match miss {
            Some((measure, amount)) => text(
                "p",
                "spacer small warning",
                format!(
                    "[expect] {}",
                    self.lang().mismatch(measure, amount, measures.get(measure), expect.tolerance())
                ),
            ),
            None => text(
                "p",
                "spacer small muted",
                expect.amounts().next().map_or("", |_| self.say(page::EXPECT_MET)),
            ),
        }
    }

    pub(super) fn source_tab(&self) -> Html {
        let document = self.editor.document();
        let oninput = self.on(|app, event: InputEvent| app.apply(Action::Type(browser::value_of(&event))));
        let state = match &document.error {
            Some(error) => {
                let go = error.line.map(|line| self.button(page::GO_TO_LINE, move |_| _ = select_line(line)));
                html! { <div class="problem card bar" role="alert">{ self.refusal() }{ go }</div> }
            }
            None => group("div", "bar", [self.expectation(), self.open_button(), self.save_button()]),
        };
        html! {
            <div class="stack">
                <textarea id="source" class="mono" aria-label={self.say(page::TAB_SCENARIO)} aria-invalid={document.error.is_some().then_some("true")}
                    value={document.text.replace("\r\n", "\n")} spellcheck="false" autocapitalize="off" {oninput} />
                { state }
            </div>
        }
    }
}
