//! The text, which is the document, with its last good run and its history.

use std::rc::Rc;

use crate::analysis::Run;
use crate::plan;
use crate::plan::Plan;
use crate::presets;
use crate::scenario::{self, Error, Limit, Scenario};
use crate::sim::World;
use crate::trace::Event;

/// The history forgets its oldest steps past this many bytes of text.
const HISTORY_BYTES: usize = 32_000_000;

pub struct Document {
    pub text: String,
    /// What is wrong with the text. The scenario and the run are then those of the last good text.
    pub error: Option<Error>,
    pub scenario: Rc<Scenario>,
    pub run: Rc<Run>,
    undo: Vec<String>,
    redo: Vec<String>,
    is_typing: bool,
}

/// Runs an edited scenario, and lengthens its `duration` if the edit needs that.
pub(super) fn run_edited(scenario: &mut Scenario) -> Result<Run, Error> {
    let mut plan = Plan::new(scenario)?;
    let trace = World::new(&plan, plan.seed).stretching().run();
    if let Some(&(end, Event::RunEnded { unfinished, .. })) = trace.events.last() {
        scenario.fit_duration(end, unfinished);
        plan.duration = scenario.duration.map(|duration| duration.0);
        if plan.duration.is_some_and(|duration| duration < end) {
            return Ok(Run::new(plan));
        }
    }
    Ok(Run::of(plan, trace))
}

impl Document {
    /// Invalid text opens over the blank scenario's picture.
    pub(super) fn new(text: &str) -> Self {
        let loaded = plan::load(text);
        let error = loaded.as_ref().err().cloned();
        let (scenario, plan) =
            loaded.or_else(|_| plan::load(presets::BLANK)).expect("a test loads the blank scenario");
        Document {
            text: text.into(),
            error,
            scenario: Rc::new(scenario),
            run: Rc::new(Run::new(plan)),
            undo: Vec::new(),
            redo: Vec::new(),
            is_typing: false,
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    fn read(&mut self) {
        match plan::load(&self.text) {
            Ok((scenario, plan)) => {
                self.scenario = Rc::new(scenario);
                self.run = Rc::new(Run::new(plan));
                self.error = None;
            }
            Err(error) => self.error = Some(error),
        }
    }

    fn record(&mut self, text: String) {
        if text != self.text {
            self.undo.push(std::mem::replace(&mut self.text, text));
            self.redo.clear();
        }
        let mut bytes: usize = self.undo.iter().map(String::len).sum();
        while bytes > HISTORY_BYTES {
            bytes -= self.undo.remove(0).len();
        }
        self.is_typing = false;
    }

    pub(super) fn open(&mut self, text: String) {
        self.record(text);
        self.read();
    }

    pub(super) fn type_text(&mut self, text: String) {
        if self.is_typing {
            self.text = text
        } else {
            self.record(text)
        }
        self.is_typing = true;
        self.read();
    }

    pub(super) fn edit(&mut self, mut edited: Scenario) -> Result<(), Error> {
        let run = run_edited(&mut edited)?;
        self.adopt(Rc::new(edited), Rc::new(run))
    }

    /// Patches the text to say what a scenario that has already been run says.
    pub(super) fn adopt(&mut self, edited: Rc<Scenario>, run: Rc<Run>) -> Result<(), Error> {
        // The picture is of older text, and patching that would lose what has been typed since.
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let text = scenario::patch(&self.text, &self.scenario, &edited);
        Limit::Bytes.admit(text.len())?;
        self.record(text);
        self.scenario = edited;
        self.run = run;
        Ok(())
    }

    pub(super) fn undo(&mut self) {
        if let Some(text) = self.undo.pop() {
            self.redo.push(std::mem::replace(&mut self.text, text));
            self.is_typing = false;
            self.read();
        }
    }

    pub(super) fn redo(&mut self) {
        if let Some(text) = self.redo.pop() {
            self.undo.push(std::mem::replace(&mut self.text, text));
            self.is_typing = false;
            self.read();
        }
    }
}
