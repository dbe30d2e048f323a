//! One place for every search: what was asked, of which run, and what has come of it.

use std::rc::{Rc, Weak};

use super::Effect;
use super::searches::{self, Answer, Query};
use crate::analysis::Run;
use crate::annex;
use crate::editor::Editor;
use crate::explore::{Task, Update};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Hunt,
    Exercise,
    Cards,
    Fix,
    Selection,
    Why,
    Metrics,
    Code,
    Table,
    Checklist,
    Map,
    Case,
    Yearly,
    Odds,
    File,
}

impl Topic {
    /// Whether its answer can change the timeline.
    pub(super) fn is_drawn(self) -> bool {
        matches!(self, Topic::Hunt | Topic::Selection | Topic::Case | Topic::Fix)
    }

    /// Whether the user asks for it once, where the others follow the run.
    fn is_errand(self) -> bool {
        matches!(self, Topic::Hunt | Topic::Case | Topic::Fix | Topic::File)
    }
}

pub enum Work {
    Here(Task<Answer>),
    /// With the scenario's text.
    Annex(String, annex::Query),
}

pub struct Job {
    pub topic: Topic,
    /// It comes back with each update.
    pub ticket: u64,
    pub work: Work,
}

struct Slot {
    query: Query,
    run: Weak<Run>,
    ticket: u64,
    /// `None` once it has ended.
    percent: Option<u8>,
    answer: Option<Answer>,
    /// Whether the answer is to this query, and not to the one before.
    is_answered: bool,
}

impl Slot {
    fn is_about(&self, editor: &Editor) -> bool {
        self.run.as_ptr() == Rc::as_ptr(editor.run())
    }
}

#[derive(Default)]
pub(super) struct Memo {
    slots: Vec<Slot>,
    tickets: u64,
}

impl Memo {
    fn slot(&self, topic: Topic) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.query.topic() == topic)
    }

    fn take(&mut self, topic: Topic) -> Option<Slot> {
        let index = self.slots.iter().position(|slot| slot.query.topic() == topic)?;
        Some(self.slots.swap_remove(index))
    }

    pub fn ask(&mut self, query: Query, editor: &Editor, effects: &mut Vec<Effect>) {
        self.tickets += 1;
        let (topic, ticket) = (query.topic(), self.tickets);
        let answer = self.take(topic).and_then(|earlier| earlier.answer);
        effects.push(Effect::Start(Job { topic, ticket, work: searches::work(query.clone(), editor) }));
        let run = Rc::downgrade(editor.run());
        self.slots.push(Slot { query, run, ticket, percent: Some(0), answer, is_answered: false });
    }

    /// Asks each of these unless it has been asked of this run, and stops what is no longer wanted.
    pub fn want(&mut self, wanted: Vec<Query>, editor: &Editor, effects: &mut Vec<Effect>) {
        for slot in self.slots.iter_mut().filter(|slot| slot.percent.is_some()) {
            let topic = slot.query.topic();
            let goes_on = match topic.is_errand() {
                true => topic == Topic::File || slot.is_about(editor),
                false => wanted.iter().any(|query| query.topic() == topic),
            };
            if !goes_on {
                slot.percent = None;
                slot.run = Weak::new();
                effects.push(Effect::Stop(topic));
            }
        }
        for query in wanted {
            if !self.slot(query.topic()).is_some_and(|slot| slot.is_about(editor) && slot.query == query) {
                self.ask(query, editor, effects);
            }
        }
    }

    /// It stays stopped until the run or the query changes.
    pub fn cancel(&mut self, topic: Topic, effects: &mut Vec<Effect>) {
        for slot in self.slots.iter_mut().filter(|slot| slot.query.topic() == topic) {
            slot.percent = None;
            effects.push(Effect::Stop(topic));
        }
    }

    pub fn cancel_annex(&mut self, effects: &mut Vec<Effect>) {
        for slot in self.slots.iter_mut().filter(|slot| matches!(slot.query, Query::Annex(_))) {
            slot.percent = None;
            effects.push(Effect::Stop(slot.query.topic()));
        }
    }

    /// A search that was stopped before it answered starts again when it is next wanted.
    pub fn forget_unanswered(&mut self) {
        self.slots.retain(|slot| slot.percent.is_some() || slot.is_answered);
    }

    /// Nothing that was found for one scenario is left to show beside another.
    pub fn clear(&mut self, effects: &mut Vec<Effect>) {
        let dropped = self.slots.extract_if(.., |slot| slot.query.topic() != Topic::File);
        effects.extend(dropped.map(|slot| Effect::Stop(slot.query.topic())));
    }

    /// Keeps the answer, or returns it if the user asked for it. An update to an earlier query is dropped.
    pub fn accept(&mut self, ticket: u64, update: Update<Answer>) -> Option<Answer> {
        let slot = self.slots.iter_mut().find(|slot| slot.ticket == ticket && slot.percent.is_some())?;
        slot.percent = (!update.is_done).then_some(update.percent);
        if slot.query.topic().is_errand() {
            return update.answer;
        }
        slot.is_answered |= update.answer.is_some();
        slot.answer = update.answer.or(slot.answer.take());
        None
    }

    /// How far a search has got, while it runs.
    pub fn percent(&self, topic: Topic) -> Option<u8> {
        self.slot(topic)?.percent
    }

    /// The answer for the run on screen.
    pub fn current(&self, topic: Topic, editor: &Editor) -> Option<&Answer> {
        self.slot(topic).filter(|slot| slot.is_answered && slot.is_about(editor))?.answer.as_ref()
    }

    /// The latest answer, which may be for an earlier run.
    pub fn latest(&self, topic: Topic) -> Option<&Answer> {
        self.slot(topic)?.answer.as_ref()
    }
}
