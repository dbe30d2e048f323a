//! Reads a GC log, shows its stops, and puts a stretch of them on a client.

use std::rc::Rc;

use web_sys::{Blob, ClipboardEvent, Element, MouseEvent};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use super::App;
use super::dialog::Dialog;
use super::dom::{El, el, send, text};
use super::files::bytes_of;
use super::widgets::{prompt, select, sparkline};
use crate::draw::Item;
use crate::editor::Action;
use crate::explore::place_stops;
use crate::gclog::{Log, Problem, Reader, Stop};
use crate::scenario::time::parse_clock;
use crate::scenario::{Cause, Expect, Micros, SECOND, Scenario, Text};
use crate::text::answers::*;
use crate::text::{Lang, gclog as words, page};
use crate::trace::ProcessId;

/// Read in a few milliseconds, so that the page stays alive between chunks.
const CHUNK_BYTES: f64 = 512.0 * 1024.0;
const COLUMNS: usize = 160;

pub struct Import {
    process: ProcessId,
    /// The reader goes on for as long as this is alive, so closing the dialog cancels it.
    reading: Option<(Rc<()>, usize)>,
    log: Option<Result<Log, Problem>>,
    overview: Vec<Micros>,
    stretch: Vec<Stop>,
    /// The time of day of the process's start, as typed, for a log with only uptimes.
    started: String,
}

impl Import {
    fn new(process: ProcessId) -> Self {
        Import {
            process,
            reading: None,
            log: None,
            overview: Vec::new(),
            stretch: Vec::new(),
            started: String::new(),
        }
    }

    fn clock(&self, log: &Log) -> Result<Option<Micros>, Cause> {
        let typed = Some(self.started.trim()).filter(|typed| !typed.is_empty() && log.timed);
        log.clock.map(Ok).or(typed.map(parse_clock)).transpose()
    }
}

impl App {
    fn with_import(&mut self, change: impl FnOnce(&mut Import)) {
        if let Some(Dialog::Import(import)) = &mut self.dialog {
            change(import);
        }
    }

    /// With no process given, the log goes to the selected client, or else the first.
    pub fn open_import(&mut self, process: Option<ProcessId>) {
        let selected = self
            .editor
            .run()
            .plan
            .processes
            .position(|process| self.editor.selected == Some(Item::Client(process.client)));
        if !matches!(self.dialog, Some(Dialog::Import(_))) {
            self.dialog = Some(Dialog::Import(Import::new(process.or(selected).unwrap_or(ProcessId::FIRST))));
        }
    }

    pub fn read_log(&mut self, log: Blob) {
        let ticket = Rc::new(());
        let is_wanted = Rc::downgrade(&ticket);
        self.with_import(|import| {
            *import = Import { reading: Some((ticket, 0)), ..Import::new(import.process) }
        });
        wasm_bindgen_futures::spawn_local(async move {
            let (mut reader, mut offset, mut shown) = (Reader::default(), 0.0, 0);
            while offset < log.size() && is_wanted.strong_count() > 0 {
                let Ok(chunk) = log.slice_with_f64_and_f64(offset, offset + CHUNK_BYTES) else { break };
                let Some(bytes) = bytes_of(&chunk).await else {
                    return send(|app| app.complain(app.say(UNREADABLE).into()));
                };
                reader.feed(&bytes);
                offset += CHUNK_BYTES;
                let percent = (100.0 * offset / log.size()) as usize;
                if std::mem::replace(&mut shown, percent) != percent {
                    send(move |app| {
                        app.with_import(|import| {
                            import.reading.iter_mut().for_each(|reading| reading.1 = percent)
                        })
                    });
                }
            }
            if is_wanted.strong_count() > 0 {
                send(|app| app.on_log_read(reader.finish()));
            }
        });
    }

    pub fn on_log_pasted(&mut self, event: &ClipboardEvent) {
        let pasted = event.clipboard_data().and_then(|data| data.get_data("text").ok()).unwrap_or_default();
        if let Ok(log) = Blob::new_with_str_sequence(&js_sys::Array::of1(&pasted.into())) {
            event.prevent_default();
            self.read_log(log);
        }
    }

    /// The lease of the process that the log is for.
    fn lease(&self) -> Micros {
        let plan = &self.editor.run().plan;
        let process = match &self.dialog {
            Some(Dialog::Import(import)) => plan.processes.get(import.process),
            _ => None,
        };
        let lease = process.and_then(|process| plan.libraries[process.library_at(0)].lease);
        lease.filter(|&lease| lease > 0).unwrap_or(30 * SECOND)
    }

    fn on_log_read(&mut self, log: Result<Log, Problem>) {
        let (overview, stretch) = log
            .as_ref()
            .map(|log| (log.overview(COLUMNS), log.worst_stretch(self.lease())))
            .unwrap_or_default();
        self.with_import(|import| {
            (import.reading, import.log, import.overview, import.stretch) =
                (None, Some(log), overview, stretch)
        });
    }

    /// Chooses the worst stretch near a click on the overview.
    fn choose_stretch(&mut self, event: &MouseEvent) {
        let (lease, Some(strip)) =
            (self.lease(), event.target_unchecked_into::<Element>().closest("svg").ok().flatten())
        else {
            return;
        };
        let rect = strip.get_bounding_client_rect();
        self.with_import(|import| {
            let Some(Ok(log)) = &import.log else { return };
            let time = log.from
                + ((f64::from(event.client_x()) - rect.left()) / rect.width() * log.covered() as f64)
                    as Micros;
            let reach = (log.covered() / 80).max(lease);
            let stops: Vec<Stop> = log
                .stops
                .iter()
                .filter(|stop| stop.start <= time + reach && time - reach <= stop.end())
                .copied()
                .collect();
            if !stops.is_empty() {
                import.stretch = Log { stops, ..*log }.worst_stretch(lease);
            }
        });
    }

    fn place_stretch(&mut self) {
        let Some(Dialog::Import(import @ Import { log: Some(Ok(log)), .. })) = &self.dialog else { return };
        let (mut scenario, plan) = (Scenario::clone(self.editor.scenario()), &self.editor.run().plan);
        place_stops(
            &mut scenario,
            plan,
            import.process,
            log,
            &import.stretch,
            import.clock(log).unwrap_or_default(),
        );
        // A bundled scenario's title and expectations are about the pause that has just been replaced.
        if scenario.topic.take().is_some() {
            let [en, zh] = [Lang::En, Lang::Zh].map(|lang| lang.of(FROM_A_LOG).into());
            (scenario.title, scenario.about, scenario.expect) =
                (Some(Text { en, zh }), None, Expect::default());
        }
        let longest = (0..scenario.faults.len())
            .rev()
            .take(import.stretch.len())
            .max_by_key(|&fault| scenario.faults[fault].lasts.map(|lasts| lasts.high));
        self.close_dialog();
        self.apply(Action::Replace(Box::new(scenario)));
        if self.editor.refusal.is_none() {
            self.apply(Action::Fit);
            self.apply(Action::Select(longest.map(Item::Fault)));
        }
    }

    fn stops(&self, import: &Import, log: &Log) -> El {
        let (lang, clock) = (self.lang(), import.clock(log));
        let dated = Log { clock: clock.clone().unwrap_or_default(), stops: Vec::new(), ..*log };
        let longest = import.stretch.iter().max_by_key(|stop| stop.length).copied();
        let column =
            longest.map_or(0, |stop| (stop.start - log.from) * COLUMNS as Micros / log.covered().max(1));
        let marker = el("path marker").attr("d", &format!("M{} 0h3v100h-3z", column - 1));
        let ends = [log.from, log.to].map(|time| text("span", &lang.instant(time, dated.clock, SECOND)));
        let overview = el("div overview")
            .with(sparkline(&import.overview).with(marker).on(ListenerKind::onclick, App::choose_stretch))
            .with(el("div bar ends small muted").all(ends))
            .with(self.label("p small muted", LOG_OVERVIEW));
        let started = prompt("input", self.say(PROCESS_START), &import.started)
            .input(|app, typed| app.with_import(|import| import.started = typed));
        let processes = self
            .editor
            .run()
            .plan
            .processes
            .iter()
            .enumerate()
            .map(|(index, process)| (index.to_string(), lang.client_title(&process.name)));
        let client = select(
            self.say(page::CLIENT),
            &processes.collect::<Vec<_>>(),
            &import.process.index().to_string(),
        )
        .change(|app, process| {
            app.with_import(|import| {
                import.process = process.parse().map_or(ProcessId::FIRST, ProcessId::from_raw)
            })
        });
        let place = text("button primary", &lang.place_stops(import.stretch.len()))
            .click(App::place_stretch)
            .enabled(clock.is_ok());
        el("div stack")
            .with(text("p", &lang.log_summary(log)))
            .with(if log.timed { overview } else { self.label("p muted", words::UNTIMED) })
            .with(
                el("div stack")
                    .with(self.label("p", words::UPTIME_ONLY))
                    .with(started)
                    .only_if(log.timed && log.clock.is_none()),
            )
            .with(clock.err().map(|cause| text("p harm small", &lang.cause(&cause))).unwrap_or_default())
            .with(text("strong", &longest.map(|stop| lang.log_stop(&dated, stop)).unwrap_or_default()))
            .with(el("div bar prompt").with(client).with(place))
    }

    pub fn import(&self, import: &Import) -> El {
        let state = match (&import.reading, &import.log) {
            (Some((_, percent)), _) => {
                let cancel = self
                    .label("button quiet", CANCEL)
                    .click(|app| app.with_import(|import| import.reading = None));
                el("span bar progress")
                    .with(el("progress").attr("max", "100").attr("value", &percent.to_string()))
                    .with(cancel)
            }
            (_, Some(Ok(log))) => self.stops(import, log),
            (_, Some(Err(problem))) => {
                text("p harm", &self.lang().log_problem(*problem)).when(true, "role", "alert")
            }
            _ => El::default(),
        };
        let paste =
            prompt("textarea paste", self.say(PASTE_LOG), "").on(ListenerKind::onpaste, App::on_log_pasted);
        el("div stack")
            .with(self.label("p muted", LOG_HELP))
            .with(
                el("div bar prompt")
                    .with(self.file_button(CHOOSE_LOG, "", |app, file| app.read_log(file.into())))
                    .with(paste),
            )
            .with(state)
    }
}
