//! A GC log's stops, and the stretch of them to put on a client.

use wasm_bindgen::JsCast;
use web_sys::{Event, MouseEvent};
use yew::virtual_dom::ListenerKind;

use crate::page::view::{ImportDialog, LogState, Stops};
use crate::page::{ImportMsg, Msg};
use crate::text::answers::{CHOOSE_LOG, LOG_HELP, LOG_OVERVIEW, PASTE_LOG, PROCESS_START};
use crate::text::{Lang, gclog, page};
use crate::web::browser::around;
use crate::web::dom::{El, View, el, text};
use crate::web::shell::files;
use crate::web::widgets::{file_button, label, progress_bar, prompt, select, sparkline};

fn choose_stretch(event: &Event) -> Option<Msg> {
    let rect = around(event, "svg")?.get_bounding_client_rect();
    let x = f64::from(event.unchecked_ref::<MouseEvent>().client_x());
    Some(Msg::Import(ImportMsg::Choose((x - rect.left()) / rect.width())))
}

fn stops(stops: &Stops, lang: Lang) -> El {
    let marker = el("path marker").attr("d", &format!("M{} 0h3v100h-3z", stops.chosen_column - 1));
    let overview = el("div overview")
        .with(sparkline(&stops.overview).with(marker).on(ListenerKind::onclick, choose_stretch))
        .with(el("div bar ends small muted").all(stops.ends.iter().map(|end| text("span", end))))
        .with(label("p small muted", LOG_OVERVIEW, lang));
    let started = stops.started.as_ref().map(|started| {
        let input = prompt("input", lang.of(PROCESS_START), started)
            .input(|typed| Msg::Import(ImportMsg::Started(typed)));
        el("div stack").with(label("p", gclog::UPTIME_ONLY, lang)).with(input)
    });
    let client = select(lang.of(page::CLIENT), &stops.clients, &stops.client)
        .choose(|process| Some(Msg::Import(ImportMsg::Client(process.parse().ok()?))));
    let place = text("button primary", &stops.action)
        .click(Msg::Import(ImportMsg::Place))
        .enabled(stops.problem.is_none());
    el("div stack")
        .with(text("p", &stops.summary))
        .with(if stops.overview.is_empty() { label("p muted", gclog::UNTIMED, lang) } else { overview })
        .maybe(started)
        .maybe(stops.problem.as_ref().map(|problem| text("p harm small", problem)))
        .with(text("strong", &stops.longest))
        .with(el("div bar prompt").with(client).with(place))
}

impl View for ImportDialog {
    fn render(&self, lang: Lang) -> El {
        let state = match &self.0 {
            LogState::Waiting => El::default(),
            LogState::Reading(percent) => progress_bar(*percent, lang, Msg::Import(ImportMsg::Cancel)),
            LogState::Failed(problem) => text("p harm", problem).role("alert"),
            LogState::Read(read) => stops(read, lang),
        };
        let choose = file_button(CHOOSE_LOG, lang, "", |file| files::read_log(file.into(), None));
        el("div stack")
            .with(label("p muted", LOG_HELP, lang))
            .with(el("div bar prompt").with(choose).with(prompt("textarea paste", lang.of(PASTE_LOG), "")))
            .with(state)
    }
}
