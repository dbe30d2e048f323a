//! The questions that the page puts to the searches, and what it does with their answers.

use std::rc::Rc;

use super::memo::{Topic, Work};
use super::view::Story;
use super::{Effect, Layout, Notice, Page, Spot};
use crate::analysis::Run;
use crate::annex::{self, FaultEffect};
use crate::draw::Item;
use crate::editor::{Action, Editor};
use crate::explore::{Harm, Outbox, Task, Update, blame};
use crate::redis::Key;
use crate::scenario::{parse, patch};
use crate::text::{Lang, teaching};

/// How many windows, and how many bad writes, the Why tab tells of.
const MOST_STORIES: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Query {
    Why(Key, Lang),
    Annex(annex::Query),
}

impl Query {
    pub(super) fn topic(&self) -> Topic {
        match self {
            Query::Annex(annex::Query::Hunt(_)) => Topic::Hunt,
            Query::Annex(annex::Query::Exercise { .. }) => Topic::Exercise,
            Query::Annex(annex::Query::Cards) => Topic::Cards,
            Query::Annex(annex::Query::Fixed(_)) => Topic::Fix,
            Query::Annex(annex::Query::Selection { .. }) => Topic::Selection,
            Query::Why(..) => Topic::Why,
            Query::Annex(annex::Query::Metrics(_)) => Topic::Metrics,
            Query::Annex(annex::Query::Code { .. }) => Topic::Code,
            Query::Annex(annex::Query::Table { .. }) => Topic::Table,
            Query::Annex(annex::Query::Checklist(_)) => Topic::Checklist,
            Query::Annex(annex::Query::Map { .. }) => Topic::Map,
            Query::Annex(annex::Query::Case { .. }) => Topic::Case,
            Query::Annex(annex::Query::Yearly(_)) => Topic::Yearly,
            Query::Annex(annex::Query::Odds(_)) => Topic::Odds,
            Query::Annex(annex::Query::File(..)) => Topic::File,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Why(Rc<[Story]>),
    Annex(Rc<annex::Answer>),
}

impl Answer {
    pub(super) fn of_annex(&self) -> Option<&annex::Answer> {
        if let Answer::Annex(answer) = self { Some(answer) } else { None }
    }
}

pub(super) fn work(query: Query, editor: &Editor) -> Work {
    match query {
        Query::Annex(query) => {
            // Under a drag, the text has yet to follow the picture.
            let document = editor.document();
            Work::Annex(patch(&document.text, &document.scenario, editor.scenario()), query)
        }
        Query::Why(key, lang) => {
            let run = editor.run().clone();
            Work::Here(Task::new(async move |outbox: &Outbox<Answer>| explain(&run, key, lang, outbox).await))
        }
    }
}

async fn explain(run: &Run, key: Key, lang: Lang, outbox: &Outbox<Answer>) {
    let harms = Harm::all(run, key, MOST_STORIES);
    let mut stories: Vec<Story> = harms.iter().map(|harm| Story::new(harm, None, run, lang)).collect();
    for (index, harm) in harms.iter().enumerate() {
        outbox.send(Answer::Why(stories.as_slice().into()));
        stories[index] = Story::new(harm, Some(&blame(run, harm, &outbox.budget).await), run, lang);
    }
    outbox.send(Answer::Why(stories.into()));
}

impl Page {
    /// The searches whose answers are on screen.
    pub(super) fn wanted(&self) -> Vec<Query> {
        if !self.is_told() {
            return Vec::new();
        }
        let mut wanted = Vec::from_iter(self.exercise_to_verify());
        if let Some(Item::Fault(fault)) = self.editor.selected.filter(|_| self.is_editable()) {
            wanted.push(Query::Annex(annex::Query::Selection { fault, view: self.editor.view }));
        }
        if self.layout() == Layout::Full {
            wanted.extend(self.offers_fixes().then_some(Query::Annex(annex::Query::Cards)));
            wanted.extend(self.queries_of_tab());
        }
        wanted
    }

    pub(super) fn on_update(&mut self, topic: Topic, ticket: u64, update: Update<Answer>) {
        if let Some(Answer::Annex(answer)) = self.memo.accept(ticket, update) {
            match &*answer {
                annex::Answer::Harm(shown) => {
                    self.show_harm(Action::Rewrite(shown.text.clone()), shown.news.clone())
                }
                annex::Answer::News(news) => self.notice = Some(Notice::News(news.clone())),
                annex::Answer::Fixed(text) => self.compare_with(text),
                annex::Answer::Case(text) => self.edit(Action::Rewrite(text.clone())),
                annex::Answer::File(file) => {
                    self.effects.push(Effect::Download(self.file_name(), file.clone()))
                }
                _ => {}
            }
        }
        if topic == Topic::Cards {
            self.rank_cards();
        }
    }

    pub(super) fn on_annex_missing(&mut self, file: &str) {
        self.memo.cancel_annex(&mut self.effects);
        self.complain(format!("{} {file}", self.lang().of(teaching::NOT_LOADED)));
    }

    /// It may be for the run before, so that the strip does not flicker under a drag.
    pub(super) fn effect_of_selection(&self) -> Option<&FaultEffect> {
        let answer = match self.editor.is_dragging() {
            true => self.memo.latest(Topic::Selection),
            false => self.memo.current(Topic::Selection, &self.editor),
        };
        let annex::Answer::Selection(effect) = answer?.of_annex()? else { return None };
        let is_selected = self.editor.selected == Some(Item::Fault(effect.fault));
        (is_selected && self.has_verdict() && !self.is_unfolding()).then_some(effect)
    }

    pub(super) fn take_offer(&mut self) {
        let exposed = self.effect_of_selection().and_then(|effect| effect.exposed.as_ref());
        if let Some(exposed) = exposed.and_then(|(_, text)| parse(text).ok()) {
            self.edit(Action::Replace(Box::new(exposed)));
        }
    }

    pub(super) fn start_hunt(&mut self) {
        if self.is_told() {
            self.stop_playing();
            self.memo.ask(Query::Annex(annex::Query::Hunt(self.lang())), &self.editor, &mut self.effects);
        }
    }

    /// Opens a run that a search found, with all of it in view, its last fault selected and the playhead at its harm.
    pub(super) fn show_harm(&mut self, opening: Action, news: String) {
        self.edit(opening);
        if self.editor.refusal.is_some() || !self.is_told() {
            return;
        }
        self.editor
            .apply(Action::Select(self.editor.scenario().faults.len().checked_sub(1).map(Item::Fault)));
        self.editor.apply(Action::Fit);
        let findings = &self.editor.run().findings;
        let worst = findings.windows.iter().min_by_key(|window| window.kind).map(|window| window.from);
        if let Some(at) = findings.first_damage().or(worst).or(findings.deadlocked_at()) {
            self.editor.apply(Action::Seek(at));
        }
        self.player.is_cued = false;
        self.notice = Some(Notice::News(news));
        self.effects.push(Effect::Focus(Spot::Verdict));
    }
}
