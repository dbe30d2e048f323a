//! The text, which is the document, with its last good run and its history.

use std::rc::Rc;

use super::History;
use crate::analysis::Run;
use crate::plan;
use crate::plan::Plan;
use crate::presets;
use crate::scenario::{self, Error, Limit, Scenario};
use crate::sim::World;
use crate::trace::Event;

pub struct Document {
    pub text: String,
    /// What is wrong with the text. The scenario and the run then say nothing about it.
    pub error: Option<Error>,
    /// While typing has left the text invalid, the last good text, which the scenario and the run are of.
    pub last_good: Option<String>,
    pub scenario: Rc<Scenario>,
    pub run: Rc<Run>,
    pub history: History,
    is_typing: bool,
}

/// Runs an edited scenario, and lengthens its `duration` if the edit needs that. One that already cut the jobs short
/// is the user's choice.
pub(super) fn run_edited(scenario: &mut Scenario, before: &Scenario) -> Result<Run, Error> {
    let duration = scenario.duration;
    let run = run_whole(scenario)?;
    let was_too_short = || {
        let mut whole = before.clone();
        run_whole(&mut whole).is_ok() && whole.duration != before.duration
    };
    if duration.is_none() || scenario.duration == duration || !was_too_short() {
        return Ok(run);
    }
    scenario.duration = duration;
    Ok(Run::new(Plan::new(scenario)?))
}

/// Fits `duration` to the jobs.
fn run_whole(scenario: &mut Scenario) -> Result<Run, Error> {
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
    pub(super) fn new(text: &str) -> Self {
        let loaded = plan::load(text);
        let error = loaded.as_ref().err().cloned();
        let Ok((scenario, plan)) = loaded.or_else(|_| plan::load(presets::BLANK)) else {
            unreachable!("a test loads the blank scenario")
        };
        Document {
            text: text.into(),
            error,
            last_good: None,
            scenario: Rc::new(scenario),
            run: Rc::new(Run::new(plan)),
            history: History::default(),
            is_typing: false,
        }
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
            self.history.record(&self.text);
            self.text = text;
        }
        self.is_typing = false;
        self.last_good = None;
    }

    pub(super) fn open(&mut self, text: String) {
        self.record(text);
        self.read();
    }

    pub(super) fn type_text(&mut self, text: String) {
        let last_good = if self.error.is_none() { Some(self.text.clone()) } else { self.last_good.take() };
        if self.is_typing {
            self.text = text
        } else {
            self.record(text)
        }
        self.is_typing = true;
        self.read();
        self.last_good = last_good.filter(|_| self.error.is_some());
    }

    pub(super) fn edit(&mut self, mut edited: Scenario) -> Result<(), Error> {
        // A `duration` that was just typed is not one to lengthen.
        let run = match edited.duration == self.scenario.duration {
            true => run_edited(&mut edited, &self.scenario)?,
            false => Run::new(Plan::new(&edited)?),
        };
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
        let earlier = self.history.undo(&self.text);
        self.go_to(earlier);
    }

    pub(super) fn redo(&mut self) {
        let later = self.history.redo(&self.text);
        self.go_to(later);
    }

    fn go_to(&mut self, text: Option<Rc<str>>) {
        let Some(text) = text else { return };
        self.text = text.to_string();
        self.is_typing = false;
        self.last_good = None;
        self.read();
    }
}
