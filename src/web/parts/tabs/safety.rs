//! The table of designs against faults, and the checklist.

use crate::annex::{Answer, Item};
use crate::draw::Tone;
use crate::explore::{Scope, Standing};
use crate::export::safety::{Cell, Row, Table};
use crate::page::view::{Found, SafetyTab};
use crate::page::{Msg, SafetyMsg};
use crate::text::safety::{ADD_DESIGN, CLICK_TO_SEE, DESIGN, FAULTS_TRIED, WHAT_BREAKS};
use crate::text::verify::VERIFYING;
use crate::text::{Lang, Phrase, answers, safety, teaching};
use crate::web::dom::{El, View, el, text};
use crate::web::widgets::{copy_button, icon, label, menu_to_add, picture, progress, select};

const SCOPES: [Scope; 3] = [Scope::Usual, Scope::Every, Scope::Two];

/// A section's name, with its search's progress.
pub(super) fn heading(name: Phrase, found: &Found, lang: Lang) -> El {
    el("div bar steady").with(label("h2 caption spacer", name, lang)).with(progress(
        found.topic,
        found.percent,
        lang,
    ))
}

fn cell(cell: Option<&Cell>, row: usize, column: usize) -> El {
    let Some(Cell { tone, lines: [first, second], run, .. }) = cell else {
        return el("td").with(text("div tile", "…"));
    };
    let tile = match run {
        Some(_) => el("button tile").click(Msg::Safety(SafetyMsg::ShowCell { row, column })),
        None => el("div tile"),
    };
    el("td").with(tile.tone(*tone).with(text("span", first)).text(" ").with(text("span", second)))
}

/// An outdated table keeps only its shape.
fn table(table: &Table, is_outdated: bool, lang: Lang) -> El {
    let headings = table.columns.iter().map(|column| text("th", &column.heading).when(true, "scope", "col"));
    let row = |(index, Row { name: [name, settings], cells }): (usize, &Row)| {
        let name =
            el("th").when(true, "scope", "row").with(text("b", name)).with(text("small muted", settings));
        let cells = cells
            .iter()
            .enumerate()
            .map(|(column, it)| cell(it.as_ref().filter(|_| !is_outdated), index, column));
        el("tr").with(name).all(cells)
    };
    let table = el("table designs")
        .with(
            el("thead").with(el("tr").with(el("th").with(label("span unseen", DESIGN, lang))).all(headings)),
        )
        .with(el("tbody").all(table.rows.iter().enumerate().map(row)));
    el("div scrolls")
        .role("region")
        .when(true, "tabindex", "0")
        .attr("aria-label", lang.of(WHAT_BREAKS))
        .with(table)
}

impl SafetyTab {
    fn designs(&self, lang: Lang) -> El {
        let scopes: Vec<_> = SCOPES
            .iter()
            .enumerate()
            .map(|(index, &it)| (index.to_string(), lang.of(safety::scope(it)).into()))
            .collect();
        let chosen = SCOPES.iter().position(|&scope| scope == self.scope).unwrap_or(0);
        let scope = select(lang.of(FAULTS_TRIED), &scopes, &chosen.to_string())
            .choose(|index| Some(Msg::Safety(SafetyMsg::Scope(*SCOPES.get(index.parse::<usize>().ok()?)?))));
        let add = menu_to_add(lang.of(ADD_DESIGN), self.further.clone())
            .choose(|word| Some(Msg::Safety(SafetyMsg::Add(word.parse().ok()?))));
        let worded = match self.table.answer.as_deref() {
            Some(Answer::Table(tables)) => Some(&tables[usize::from(lang == Lang::Zh)]),
            _ => None,
        };
        let is_whole = !self.table.is_outdated
            && worded.is_some_and(|it| it.rows.iter().flat_map(|row| &row.cells).all(Option::is_some));
        let formats = [
            ("Markdown", SafetyMsg::ExportMarkdown),
            ("CSV", SafetyMsg::ExportCsv),
            ("SVG", SafetyMsg::ExportSvg),
        ];
        let exports =
            formats.map(|(name, msg)| text("button", name).enabled(is_whole).click(Msg::Safety(msg)));
        let controls = el("div bar")
            .with(scope)
            .with(add)
            .with(label("span small muted spacer", CLICK_TO_SEE, lang))
            .with(label("span muted", teaching::EXPORT, lang))
            .all(exports);
        el("section stack comparison")
            .when(self.table.percent.is_some(), "aria-busy", "true")
            .with(heading(WHAT_BREAKS, &self.table, lang))
            .with(controls)
            .with(worded.map_or_else(
                || label("p muted", teaching::LOADING, lang).only_if(self.table.percent.is_some()),
                |it| table(it, self.table.is_outdated, lang),
            ))
            .maybe(worded.map(|worded| text("p small muted", &worded.note)))
    }

    fn item(&self, index: usize, item: &Item, lang: Lang) -> El {
        let (mark, tone, prefix) = match item.standing {
            _ if self.checklist.is_outdated => (icon::HELP, Tone::Plain, None),
            Standing::Met => (icon::TICK, Tone::Safe, None),
            Standing::Unmet => (icon::CLOSE, Tone::Warning, Some(answers::MISSING)),
            Standing::Unknown => (icon::HELP, Tone::Plain, Some(answers::TO_CHECK)),
        };
        let proof = match item.shown {
            Some(_) => {
                label("button link", answers::SHOW_ME, lang).click(Msg::Safety(SafetyMsg::ShowItem(index)))
            }
            None => text("span", &format!("({})", lang.of(answers::NOT_SHOWN)))
                .only_if(item.standing == Standing::Unmet),
        };
        let handout = item.handout.as_ref().map(|rules| {
            el("details")
                .with(label("summary small", answers::ALERT_RULES, lang))
                .with(text("pre code", rules))
                .with(copy_button(rules, self.copied.as_ref() == Some(rules), lang))
        });
        let words = el("div")
            .with(prefix.map_or_else(|| el("span"), |prefix| label("strong", prefix, lang)).text(&item.title))
            .with(
                text("p small muted", &item.risk)
                    .text(" ")
                    .with(proof)
                    .only_if(item.standing != Standing::Met),
            )
            .maybe(handout);
        el("li finding").with(el("span").tone(tone).with(picture(mark))).with(words)
    }

    fn checklist(&self, lang: Lang) -> El {
        let list = match self.checklist.answer.as_deref() {
            Some(Answer::Checklist(items)) => el("ul checklist")
                .dimmed(self.checklist.is_outdated)
                .all(items.iter().enumerate().map(|(index, item)| self.item(index, item, lang))),
            _ => label("p muted", VERIFYING, lang).only_if(self.checklist.percent.is_some()),
        };
        el("section review")
            .when(self.checklist.percent.is_some(), "aria-busy", "true")
            .with(heading(answers::CHECKLIST, &self.checklist, lang))
            .with(list)
    }
}

impl View for SafetyTab {
    fn render(&self, lang: Lang) -> El {
        el("div stack safety")
            .with(self.designs(lang))
            .with(self.checklist(lang))
            .with(self.risk_map(lang))
            .with(self.odds(lang))
    }
}
