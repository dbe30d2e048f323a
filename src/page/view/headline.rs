//! The bar along the top, the one sentence under it, and whatever stops an edit.

use crate::analysis::Verdict;
use crate::draw::Tone;
use crate::page::{Notice, Page};
use crate::scenario::MS;
use crate::text::{Phrase, page};

#[derive(Debug, PartialEq)]
pub struct Masthead {
    pub title: String,
    pub can_undo: bool,
    pub can_redo: bool,
    pub is_concealed: bool,
    pub is_valid: bool,
    pub has_scenario: bool,
}

#[derive(Debug, PartialEq)]
pub enum Headline {
    /// The tone of a run with no harm is plain, since one run verifies nothing.
    Verdict {
        verdict: Verdict,
        tone: Tone,
        text: String,
        detail: String,
        is_settled: bool,
    },
    Caption {
        tone: Tone,
        text: String,
        detail: String,
    },
    Error {
        message: String,
        remedy: Option<Phrase>,
        has_editor: bool,
    },
    BrokenLink {
        message: String,
        has_editor: bool,
    },
}

#[derive(Debug, PartialEq)]
pub struct Toast {
    pub message: String,
    pub is_news: bool,
    /// A button for the change that would make the edit possible.
    pub remedy: Option<Phrase>,
}

impl Page {
    pub(super) fn masthead(&self) -> Masthead {
        let history = &self.editor.document().history;
        Masthead {
            title: self.title(),
            can_undo: history.can_undo(),
            can_redo: history.can_redo(),
            is_concealed: self.is_concealed(),
            is_valid: self.has_verdict(),
            has_scenario: self.broken_link.is_none(),
        }
    }

    pub(super) fn headline(&self) -> Option<Headline> {
        let (lang, has_editor) = (self.lang(), !self.is_embedded());
        if let Some(cause) = &self.broken_link {
            return Some(Headline::BrokenLink { message: lang.cause(cause), has_editor });
        }
        if let Some(refusal) = self.editor.problem().filter(|_| !self.has_verdict()) {
            let remedy = refusal.remedy.map(|(label, _)| label).filter(|_| self.is_editable());
            return Some(Headline::Error { message: lang.error(&refusal.error), remedy, has_editor });
        }
        self.is_told().then(|| self.caption().unwrap_or_else(|| self.verdict()))
    }

    fn verdict(&self) -> Headline {
        let (lang, run) = (self.lang(), self.editor.run());
        let summary = lang.summary(run);
        let tone = match summary.verdict {
            Verdict::Safe => Tone::Plain,
            verdict if verdict.is_harm() => Tone::Harm,
            _ => Tone::Warning,
        };
        let measures = &run.findings.measures;
        let is_data_known =
            run.findings.first_damage().is_some() || (measures.unfinished == 0 && measures.late_writes == 0);
        let data = (summary.verdict == Verdict::DoubleHold && is_data_known).then(|| lang.harm_to_data(run));
        let detail = lang.sentences([summary.detail].into_iter().chain(data));
        let is_settled = !self.editor.is_dragging();
        Headline::Verdict { verdict: summary.verdict, tone, text: summary.headline, detail, is_settled }
    }

    fn caption(&self) -> Option<Headline> {
        let (lang, plan) = (self.lang(), &self.editor.run().plan);
        let position = self.position()?;
        let Some(beat) = position.beat else {
            let text = if self.editor.playhead < self.editor.viewport().span_of(40.0) {
                lang.of(page::ABOUT_TO_PLAY)
            } else {
                "…"
            };
            return Some(Headline::Caption { tone: Tone::Plain, text: text.into(), detail: String::new() });
        };
        let tone = match beat.reason {
            _ if beat.is_harm => Tone::Harm,
            Some(_) => Tone::Warning,
            None => Tone::Plain,
        };
        let time = lang.instant(beat.at, plan.clock, self.editor.viewport().precision().max(MS));
        let detail =
            beat.reason.map_or(time.clone(), |reason| format!("{time} · {}", lang.reason(reason, plan)));
        Some(Headline::Caption { tone, text: lang.beat(&beat, plan), detail })
    }

    pub(super) fn toast(&self) -> Option<Toast> {
        let plain = |message: &String, is_news| Toast { message: message.clone(), is_news, remedy: None };
        match (&self.notice, &self.editor.refusal) {
            (Some(Notice::Complaint(complaint)), _) => Some(plain(complaint, false)),
            (Some(Notice::News(news)), _) => Some(plain(news, true)),
            (None, Some(refusal)) => Some(Toast {
                message: self.lang().error(&refusal.error),
                is_news: false,
                remedy: refusal.remedy.as_ref().map(|&(label, _)| label).filter(|_| self.has_verdict()),
            }),
            (None, None) => None,
        }
    }
}
