//! The scenario's text, in step with the timeline both ways.

use crate::draw::Tone;
use crate::editor::Action;
use crate::page::view::SourceTab;
use crate::page::{Export, LessonMsg, Msg};
use crate::text::{Lang, page, teaching};
use crate::web::dom::{El, View, el, text};
use crate::web::shell::files;
use crate::web::widgets::{button, field, file_button};

/// Past this many lines, numbering them all would slow typing down.
const MOST_NUMBERED: usize = 5000;

impl SourceTab {
    /// The number of the line with the error stands out.
    fn gutter(&self, count: usize) -> El {
        let numbers =
            |lines: std::ops::Range<usize>| lines.map(|line| format!("{line}\n")).collect::<String>();
        let marked = self.error_line.filter(|&line| line <= count).unwrap_or(count + 1);
        el("pre gutter")
            .when(true, "aria-hidden", "true")
            .with(text("span", &numbers(1..marked)))
            .with(text("b", &numbers(marked..marked + 1)).only_if(marked <= count))
            .with(text("span", &numbers(marked + 1..count + 1)))
    }

    fn state(&self, lang: Lang) -> El {
        let words = match (&self.error, &self.expectation) {
            (Some(error), _) => text("p spacer error", error).tone(Tone::Warning),
            (_, Some((true, words))) => text("p spacer small muted", words),
            (_, Some((false, words))) => text("p spacer small warning", words),
            (None, None) => el("p spacer"),
        };
        el("div bar")
            .with(words)
            .with(button(page::GO_TO_LINE, lang, Msg::GoToError).only_if(self.error_line.is_some()))
            .with(
                button(teaching::START_LESSON, lang, Msg::Lesson(LessonMsg::Start))
                    .only_if(self.can_start_lesson),
            )
            .with(
                button(teaching::EDIT_LESSON, lang, Msg::Lesson(LessonMsg::EditWhole))
                    .only_if(self.is_in_lesson),
            )
            .with(file_button(page::OPEN_FILE, lang, ".toml,.txt", files::open_scenario))
            .with(button(page::SAVE_FILE, lang, Msg::Export(Export::Scenario)))
    }
}

impl View for SourceTab {
    fn render(&self, lang: Lang) -> El {
        let count = self.text.split('\n').count();
        let is_numbered = count <= MOST_NUMBERED;
        let area = field("textarea mono", lang.of(page::TAB_SCENARIO), &self.text)
            .attr("id", "source")
            .attr("rows", &if is_numbered { count + 1 } else { 24 }.to_string())
            .when(true, "wrap", "off")
            .when(self.error.is_some(), "aria-invalid", "true")
            .input(|text| Msg::Edit(Action::Type(text)));
        el("div stack")
            .with(self.state(lang))
            .with(el("div source").maybe(is_numbered.then(|| self.gutter(count))).with(area))
    }
}
