//! Shows a GC log's stops, and puts a stretch of them on a client.

use std::rc::Rc;

use super::Page;
use super::dialog::Dialog;
use crate::draw::Item;
use crate::editor::Action;
use crate::explore::place_stops;
use crate::gclog::{Log, Problem, Stop};
use crate::scenario::time::parse_clock;
use crate::scenario::{Cause, Micros, SECOND, Scenario, Text};
use crate::text::Lang;
use crate::text::answers::FROM_A_LOG;
use crate::trace::ProcessId;

pub(super) const COLUMNS: usize = 160;

#[derive(Clone, Debug)]
pub enum ImportMsg {
    /// A log is being read. One that was dropped on the timeline says where.
    Began {
        ticket: u32,
        dropped_at: Option<(f32, f32)>,
    },
    Progress {
        ticket: u32,
        percent: u8,
    },
    Read {
        ticket: u32,
        log: Result<Rc<Log>, Problem>,
    },
    Cancel,
    /// The worst stretch near this share of the log.
    Choose(f64),
    Client(usize),
    /// The time of day of the process's start, for a log with only uptimes.
    Started(String),
    Place,
}

pub(super) enum Reading {
    NotBegun,
    Running { ticket: u32, percent: u8 },
    Failed(Problem),
    Done { log: Rc<Log>, overview: Vec<Micros>, stretch: Vec<Stop> },
}

pub(super) struct Import {
    pub process: ProcessId,
    pub reading: Reading,
    pub started: String,
}

impl Import {
    pub fn clock(&self, log: &Log) -> Result<Option<Micros>, Cause> {
        let typed = Some(self.started.trim()).filter(|typed| !typed.is_empty() && log.timed);
        log.clock.map(Ok).or(typed.map(parse_clock)).transpose()
    }
}

impl Page {
    /// With no process given, the log goes to the selected client, or else the first.
    pub(super) fn open_import(&mut self, process: Option<ProcessId>) {
        if !self.is_told() {
            self.dialog = None;
        } else if !matches!(self.dialog, Some(Dialog::Import(_))) {
            let plan = &self.editor.run().plan;
            let selected =
                plan.processes.position(|process| self.editor.selected == Some(Item::Client(process.client)));
            let process = process.or(selected).unwrap_or(ProcessId::FIRST);
            self.dialog =
                Some(Dialog::Import(Import { process, reading: Reading::NotBegun, started: String::new() }));
        }
    }

    /// A reader goes on only for as long as this holds.
    pub fn wants_log(&self, wanted: u32) -> bool {
        matches!(self.dialog, Some(Dialog::Import(Import { reading: Reading::Running { ticket, .. }, .. })) if ticket == wanted)
    }

    /// Whether pasted text is for the page to open or import.
    pub fn takes_paste(&self) -> bool {
        matches!(self.dialog, None | Some(Dialog::Import(_)))
    }

    pub(super) fn on_import(&mut self, msg: ImportMsg) {
        match msg {
            ImportMsg::Began { dropped_at, .. } => {
                let target = dropped_at.and_then(|(x, y)| self.scene()?.target_at(x, y));
                self.open_import(target.and_then(|target| target.party.as_process()));
            }
            ImportMsg::Progress { ticket, .. } | ImportMsg::Read { ticket, .. }
                if !self.wants_log(ticket) =>
            {
                return;
            }
            _ => {}
        }
        let Some(Dialog::Import(import)) = &mut self.dialog else { return };
        let plan = &self.editor.run().plan;
        let library =
            plan.processes.get(import.process).map(|process| &plan.libraries[process.library_at(0)]);
        let lease =
            library.and_then(|library| library.lease).filter(|&lease| lease > 0).unwrap_or(30 * SECOND);
        match msg {
            ImportMsg::Began { ticket, .. } => import.reading = Reading::Running { ticket, percent: 0 },
            ImportMsg::Progress { ticket, percent } => import.reading = Reading::Running { ticket, percent },
            ImportMsg::Read { log: Err(problem), .. } => import.reading = Reading::Failed(problem),
            ImportMsg::Read { log: Ok(log), .. } => {
                import.reading =
                    Reading::Done { overview: log.overview(COLUMNS), stretch: log.worst_stretch(lease), log };
            }
            ImportMsg::Cancel => import.reading = Reading::NotBegun,
            ImportMsg::Choose(share) => {
                if let Reading::Done { log, stretch, .. } = &mut import.reading {
                    *stretch = stretch_near(log, share, lease).unwrap_or(std::mem::take(stretch));
                }
            }
            ImportMsg::Client(index) => import.process = ProcessId::new(index.min(plan.processes.len() - 1)),
            ImportMsg::Started(typed) => import.started = typed,
            ImportMsg::Place => self.place_stretch(),
        }
    }

    fn place_stretch(&mut self) {
        let Some(Dialog::Import(import @ Import { reading: Reading::Done { log, stretch, .. }, .. })) =
            &self.dialog
        else {
            return;
        };
        let (mut scenario, plan) = (Scenario::clone(self.editor.scenario()), &self.editor.run().plan);
        let Some(clock) = import.clock(log).ok().filter(|_| import.process < plan.processes.len()) else {
            return;
        };
        place_stops(&mut scenario, plan, import.process, log, stretch, clock);
        // A bundled scenario's title is about the pause that has just been replaced.
        if scenario.topic.take().is_some() {
            let [en, zh] = [Lang::En, Lang::Zh].map(|lang| lang.of(FROM_A_LOG).into());
            scenario.title = Some(Text { en, zh });
        }
        let placed = (0..scenario.faults.len()).rev().take(stretch.len());
        let longest = placed.max_by_key(|&fault| scenario.faults[fault].lasts.map(|lasts| lasts.high));
        self.dialog = None;
        self.edit(Action::Replace(Box::new(scenario)));
        if self.editor.refusal.is_none() {
            self.editor.apply(Action::Fit);
            self.editor.apply(Action::Select(longest.map(Item::Fault)));
        }
    }
}

fn stretch_near(log: &Log, share: f64, lease: Micros) -> Option<Vec<Stop>> {
    let time = log.from + (share * log.covered() as f64) as Micros;
    let reach = (log.covered() / 80).max(lease);
    let near = log.stops.iter().filter(|stop| stop.start <= time + reach && time - reach <= stop.end());
    let stops: Vec<Stop> = near.copied().collect();
    (!stops.is_empty()).then(|| Log { stops, ..*log }.worst_stretch(lease))
}
