//! Values that are typed into fields, and whatever must change with them.

use super::{Editor, Refusal};
use crate::analysis::Run;
use crate::client::Library;
use crate::plan::Plan;
use crate::scenario::time::{self, DAY, MINUTE};
use crate::scenario::{Cause, MS, Micros, Moment, Place, SECOND, Scenario, Section, Span, Text, Topology};
use crate::text::Lang;

impl Editor {
    pub(super) fn set(&mut self, place: Place, text: &str) {
        let mut scenario = self.draft();
        if matches!(place.key, "at" | "start") {
            reach_back_to(text, &mut scenario);
        }
        let typed = match (place.section, place.key) {
            (Section::Client(index), "name") if !text.trim().is_empty() => {
                scenario.rename_client(index, text.trim());
                Ok(())
            }
            (Section::Client(index), ENDS) => {
                end_job_at(&mut scenario, index, text).map_err(|cause| cause.at(place.section, ENDS))
            }
            _ => scenario.type_in(place, text).map(|()| self.follow_up(place, &mut scenario)),
        };
        match typed {
            Ok(()) => _ = self.commit(scenario),
            Err(error) => self.refusal = Some(Refusal::without_remedy(error)),
        }
    }

    /// A text in two languages keeps the other one.
    pub(super) fn reword(&mut self, place: Place, lang: Lang, typed: &str) {
        let mut scenario = self.draft();
        let Some(slot) = scenario.text_slot(place) else { return };
        let typed = typed.trim();
        *slot = match slot.take().filter(|text| text.en != text.zh) {
            Some(Text { en, zh }) if typed.is_empty() => {
                let other = if lang == Lang::En { zh } else { en };
                Some(Text { en: other.clone(), zh: other })
            }
            Some(Text { zh, .. }) if lang == Lang::En => Some(Text { en: typed.into(), zh }),
            Some(Text { en, .. }) => Some(Text { en, zh: typed.into() }),
            None => (!typed.is_empty()).then(|| Text { en: typed.into(), zh: typed.into() }),
        };
        self.commit(scenario);
    }

    fn follow_up(&self, place: Place, scenario: &mut Scenario) {
        match (place.section, place.key) {
            (Section::Fault(index), "at" | "after") => {
                let incident = self.incident_of(index);
                let began = scenario.moment(incident.map_or(0, |incident| incident.from));
                let fault = &mut scenario.faults[index];
                // A fault has a time or an anchor, and the one that was just typed wins.
                if place.key == "after" && fault.after.is_some() {
                    fault.at = None;
                } else if fault.at.is_some() || place.key == "after" {
                    fault.at.get_or_insert(began);
                    fault.after = None;
                    fault.of = None;
                }
            }
            (Section::Lock, "recipe") => {
                let library = Library::new(&scenario.lock).ok();
                // A version goes with the library that it was of.
                let keeps_version = self.scenario().lock.version_for(scenario.lock.recipe).is_some()
                    && library.is_none_or(|library| library.version.is_some());
                scenario.lock.version.take_if(|_| !keeps_version);
                // Whoever picks a quorum lock means several nodes.
                if library.is_some_and(|library| library.quorum.is_some())
                    && self.run.plan.servers.topology == Topology::Single
                {
                    scenario.redis.topology = Some(Topology::Independent);
                }
            }
            _ => {}
        }
    }
}

/// A time of day shortly before `clock` moves time zero back to it.
fn reach_back_to(typed: &str, scenario: &mut Scenario) {
    let Some(clock) = scenario.zero_clock() else { return };
    let low_end = typed.split("..").next().unwrap_or_default();
    let Ok(time_of_day) = time::parse_clock(low_end.trim()) else { return };
    let early = (clock - time_of_day).rem_euclid(DAY);
    if (1..=60 * MINUTE).contains(&early) {
        scenario.begin_earlier(early + (-early).rem_euclid(SECOND));
    }
}

/// Not a key of the file: the time at which a client's first job ends, which sets its `work`.
pub(super) const ENDS: &str = "ends";
/// Logs and people give such times in tenths of a second.
pub(super) const TENTH: Micros = 100 * MS;

pub(super) fn job_end(run: &Run, client: usize) -> Option<Micros> {
    let hold = run.plan.processes.iter().find(|process| process.client == client)?.holds.first;
    let stretches = &run.findings.history.holds[hold].stretches;
    Some(stretches.iter().find(|stretch| stretch.ending.is_some())?.to)
}

/// Pauses stretch a job, so the work that ends it on time is found by running it.
fn end_job_at(scenario: &mut Scenario, client: usize, text: &str) -> Result<(), Cause> {
    let wanted = Moment::parse(text, scenario.zero_clock())?.span.low;
    let start = scenario.clients[client].start.unwrap_or_default().span.low;
    let mut trial = Scenario { duration: None, ..scenario.clone() };
    let mut end_with = |tenths| {
        *trial.clients[client].last_work() = Span::exactly(tenths * TENTH);
        job_end(&Run::new(Plan::new(&trial).ok()?), client)
    };
    let mut in_time = 0;
    let mut late = (wanted - start) / TENTH + 2;
    while late - in_time > 1 {
        let middle = (in_time + late) / 2;
        if end_with(middle).is_none_or(|end| end > wanted + TENTH / 2) {
            late = middle;
        } else {
            in_time = middle;
        }
    }
    if in_time == 0 || end_with(in_time).is_none_or(|end| end < wanted - TENTH) {
        return Err(Cause::CannotEndThen);
    }
    *scenario.clients[client].last_work() = Span::exactly(in_time * TENTH);
    Ok(())
}
