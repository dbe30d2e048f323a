//! What is in each dialog.

use super::Menu;
use crate::export::svg::escape;
use crate::gclog::{Log, Stop};
use crate::page::import::{COLUMNS, Import, Reading};
use crate::page::share::{Sharing, typed_base};
use crate::page::{Page, ShelfKind, Topic, dialog};
use crate::scenario::{self, Cause, Limit, Micros, SECOND, Scenario, Text};
use crate::text::{Lang, Phrase, page, teaching, terms};

/// What an embed needs besides its timeline, in a column as narrow as a manual's.
const AROUND_TIMELINE: f32 = 200.0;
const STAGE_HEIGHT: f32 = 340.0;
const CHIPS_HEIGHT: f32 = 90.0;
const WORDS_HEIGHT: f32 = 220.0;

#[derive(Debug, PartialEq)]
pub enum Dialog {
    Shelf(ShelfDialog),
    Share(ShareDialog),
    Import(ImportDialog),
    Export(ExportDialog),
    Keys,
}

#[derive(Debug, PartialEq)]
pub struct Choice {
    pub index: usize,
    pub title: String,
    pub about: String,
}

#[derive(Debug, PartialEq)]
pub struct Section {
    pub heading: Phrase,
    pub choices: Vec<Choice>,
}

#[derive(Debug, PartialEq)]
pub struct ShelfDialog {
    pub kind: ShelfKind,
    pub search: String,
    pub sections: Vec<Section>,
    /// That the files are on their way, or that none matches.
    pub remark: Option<Phrase>,
    pub missing: Option<&'static str>,
    pub can_import: bool,
}

#[derive(Debug, PartialEq)]
pub struct ShareDialog {
    /// What the user says Leaseline's address is, if this page's own is of no use to others.
    pub public_base: Option<String>,
    /// Why there is no link, or why the link shows no verdict.
    pub problem: Option<String>,
    /// Whether it is shared as a question, if it can be.
    pub as_question: Option<bool>,
    pub may_reveal: bool,
    pub is_editable: bool,
    /// The link and the snippet.
    pub handouts: Option<[String; 2]>,
    pub copied: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct ExportDialog {
    pub alt_text: Result<String, String>,
    pub is_copied: bool,
    pub percent: Option<u8>,
}

#[derive(Debug, PartialEq)]
pub struct Stops {
    pub summary: String,
    /// The longest stop in each part of the log. It is empty for a log with no stamps.
    pub overview: Vec<Micros>,
    pub chosen_column: Micros,
    pub ends: [String; 2],
    /// What has been typed as the process's start, if the log does not say.
    pub started: Option<String>,
    pub problem: Option<String>,
    pub longest: String,
    pub clients: Menu,
    pub client: String,
    pub action: String,
}

#[derive(Debug, PartialEq)]
pub enum LogState {
    Waiting,
    Reading(u8),
    Failed(String),
    Read(Box<Stops>),
}

#[derive(Debug, PartialEq)]
pub struct ImportDialog(pub LogState);

/// The file, and the words that the page has for its faults and its outcome.
fn matches(search: &str, text: &str, scenario: &Scenario) -> bool {
    let mut searched = text.to_string();
    let faults = scenario.faults.iter().filter_map(|fault| fault.kind).map(terms::fault);
    for phrase in faults.chain(scenario.topic.map(terms::topic)) {
        searched.extend([" ", Lang::En.of(phrase), " ", Lang::Zh.of(phrase)]);
    }
    if scenario.expect.stuck == Some(true) {
        searched += terms::STUCK_SYNONYMS;
    }
    let searched = searched.to_ascii_lowercase();
    search.to_ascii_lowercase().split_whitespace().all(|word| searched.contains(word))
}

impl Page {
    pub(super) fn dialog_content(&self) -> Option<Dialog> {
        Some(match self.dialog.as_ref()? {
            dialog::Dialog::Shelf(kind) => Dialog::Shelf(self.shelf_dialog(*kind)),
            dialog::Dialog::Share(sharing) => Dialog::Share(self.share_dialog(sharing)),
            dialog::Dialog::Import(import) => Dialog::Import(self.import_dialog(import)),
            dialog::Dialog::Export => Dialog::Export(self.export_dialog()),
            dialog::Dialog::Keys => Dialog::Keys,
        })
    }

    fn shelf_dialog(&self, kind: ShelfKind) -> ShelfDialog {
        let (shelf, search, lang) = (self.shelves.get(kind), &self.shelves.search, self.lang());
        let headings: Vec<Phrase> = match kind {
            ShelfKind::Scenarios => scenario::Topic::ALL.iter().copied().map(terms::topic).collect(),
            ShelfKind::Course => vec![teaching::LESSONS, teaching::QUESTIONS],
        };
        let mut sections: Vec<Section> =
            headings.into_iter().map(|heading| Section { heading, choices: Vec::new() }).collect();
        let words = |text: &Option<Text>| text.as_ref().map_or("", |text| lang.text(text)).to_string();
        for (index, (text, scenario)) in shelf.files.iter().enumerate() {
            let (heading, prefix) = match (kind, scenario.question.level) {
                (ShelfKind::Scenarios, _) => (scenario.topic.map(terms::topic), String::new()),
                (_, Some(level)) => {
                    (Some(teaching::QUESTIONS), format!("{} · ", lang.of(teaching::level(level))))
                }
                (_, None) => (Some(teaching::LESSONS), format!("{}. ", index + 1)),
            };
            let section = sections.iter_mut().find(|section| Some(section.heading) == heading);
            if let Some(section) = section.filter(|_| matches(search, text, scenario)) {
                section.choices.push(Choice {
                    index,
                    title: prefix + &words(&scenario.title),
                    about: words(&scenario.about),
                });
            }
        }
        sections.retain(|section| !section.choices.is_empty());
        let remark = if shelf.files.is_empty() { teaching::LOADING } else { page::NO_MATCH };
        ShelfDialog {
            kind,
            search: search.clone(),
            remark: (sections.is_empty() && shelf.missing.is_none()).then_some(remark),
            sections,
            missing: shelf.missing,
            can_import: self.is_told(),
        }
    }

    fn text_error(&self) -> Option<String> {
        let error = self.editor.document().error.as_ref().map(|error| self.lang().error(error));
        error.or(self.broken_link.as_ref().map(|cause| self.lang().cause(cause)))
    }

    fn share_dialog(&self, sharing: &Sharing) -> ShareDialog {
        let (lang, typed) = (self.lang(), &self.setting.public_base);
        let base = if self.is_private() { typed_base(typed) } else { Some(self.setting.own_base.clone()) };
        let fragment = self.fragment_to_share();
        let problem = match (&base, &fragment) {
            (_, None) => Some(lang.cause(&Cause::Limit(Limit::Bytes))),
            (None, _) if !typed.trim().is_empty() => Some(lang.of(page::NOT_AN_ADDRESS).into()),
            _ => self.text_error(),
        };
        ShareDialog {
            public_base: self.is_private().then(|| typed.clone()),
            problem,
            as_question: self.may_share_as_question(sharing).then_some(sharing.as_question),
            may_reveal: sharing.may_reveal,
            is_editable: sharing.is_editable,
            handouts: base.zip(fragment).map(|(base, fragment)| {
                [format!("{base}{fragment}"), self.snippet(&base, &fragment, sharing)]
            }),
            copied: self.copied.clone(),
        }
    }

    fn snippet(&self, base: &str, fragment: &str, sharing: &Sharing) -> String {
        let source =
            escape(&format!("{base}?embed={}{fragment}", if sharing.is_editable { "edit" } else { "view" }));
        let has_words = sharing.as_question || self.lesson.is_some() || self.question_card().is_some();
        let parts = [
            (AROUND_TIMELINE, true),
            (STAGE_HEIGHT, true),
            (CHIPS_HEIGHT, sharing.is_editable),
            (WORDS_HEIGHT, has_words),
        ];
        let around: f32 = parts.into_iter().filter(|&(_, is_there)| is_there).map(|(height, _)| height).sum();
        let height = (self.scene().map_or(0.0, |scene| scene.height) + around) as u32;
        format!(
            "<iframe src=\"{source}\" title=\"Leaseline\" width=\"100%\" height=\"{height}\" frameborder=\"0\"></iframe>"
        )
    }

    fn export_dialog(&self) -> ExportDialog {
        let summary = self.lang().summary(self.editor.run());
        let alt_text =
            self.text_error().map_or(Ok(format!("{} — {}", summary.headline, summary.detail)), Err);
        let is_copied = alt_text.as_ref().is_ok_and(|text| self.has_copied(text));
        ExportDialog { alt_text, is_copied, percent: self.memo.percent(Topic::File) }
    }

    fn import_dialog(&self, import: &Import) -> ImportDialog {
        ImportDialog(match &import.reading {
            Reading::NotBegun => LogState::Waiting,
            Reading::Running { percent, .. } => LogState::Reading(*percent),
            Reading::Failed(problem) => LogState::Failed(self.lang().log_problem(*problem)),
            Reading::Done { log, overview, stretch } => {
                LogState::Read(Box::new(self.stops(import, log, overview, stretch)))
            }
        })
    }

    fn stops(&self, import: &Import, log: &Log, overview: &[Micros], stretch: &[Stop]) -> Stops {
        let (lang, clock) = (self.lang(), import.clock(log));
        let dated = Log { clock: clock.clone().unwrap_or_default(), stops: Vec::new(), ..*log };
        let longest = stretch.iter().max_by_key(|stop| stop.length).copied();
        let processes = self.editor.run().plan.processes.iter().enumerate();
        Stops {
            summary: lang.log_summary(log),
            overview: if log.timed { overview.into() } else { Vec::new() },
            chosen_column: longest
                .map_or(0, |stop| (stop.start - log.from) * COLUMNS as Micros / log.covered().max(1)),
            ends: [log.from, log.to].map(|time| lang.instant(time, dated.clock, SECOND)),
            started: (log.timed && log.clock.is_none()).then(|| import.started.clone()),
            problem: clock.err().map(|cause| lang.cause(&cause)),
            longest: longest.map(|stop| lang.log_stop(&dated, stop)).unwrap_or_default(),
            clients: processes
                .map(|(index, process)| (index.to_string(), lang.client_title(&process.name)))
                .collect(),
            client: import.process.index().to_string(),
            action: lang.place_stops(stretch.len()),
        }
    }
}
