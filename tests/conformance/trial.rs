//! Plays one scenario until a run counts.

use std::path::Path;

use leaseline::plan::Plan;
use leaseline::scenario::{MS, Scenario};

use crate::outcome::{self, Outcome};
use crate::{Result, real};

pub struct Trial<'a> {
    pub name: &'a str,
    pub scenario: &'a Scenario,
    pub plan: &'a Plan,
    pub series: &'a str,
    /// Whether the simulation has a promotion.
    pub elects: bool,
    pub attempts: usize,
}

impl Trial<'_> {
    /// A run in which the harness itself was late is not the scenario, so it is played again, whatever it showed.
    /// Small delays add up along a job, so a run that disagrees must have been more punctual still to count.
    /// If no attempt counts, the least late one is judged, by the same tolerance.
    pub fn play_on_time(&self, folder: &Path, is_off: impl Fn(&Outcome) -> bool) -> Result<Outcome> {
        let Trial { name, scenario, plan, series, elects, attempts } = *self;
        let mut late_ones = Vec::new();
        for attempt in 1..=attempts {
            let folder = folder.join(format!("attempt{attempt}"));
            let played = real::play(scenario, plan, series, &folder)?;
            let events: Vec<_> = played.run.trace.events.iter().map(|event| format!("{event:?}\n")).collect();
            std::fs::write(folder.join("trace"), events.concat())?;
            let outcome = Outcome::of(&played.run);
            // Sentinels sometimes split their vote, and then wait minutes. That is another scenario.
            if elects && played.run.findings.history.primaries.len() == 1 && attempt < attempts {
                eprintln!("{name}: nobody was elected in attempt {attempt}");
                continue;
            }
            let (share, note) = if is_off(&outcome) { (20, ", which disagreed") } else { (3, "") };
            if played.lateness <= outcome::tolerance(plan) / share {
                return Ok(outcome);
            }
            eprintln!("{name}: the harness was {} ms late in attempt {attempt}{note}", played.lateness / MS);
            late_ones.push((played.lateness, outcome));
        }
        Ok(late_ones.into_iter().min_by_key(|attempt| attempt.0).ok_or("no attempt")?.1)
    }
}
