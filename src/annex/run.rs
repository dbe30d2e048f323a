//! What monitoring would have shown of a run, and its settings as code.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::analysis::{Run, WindowKind, alerts, traffic};
use crate::client::{Backend, Library};
use crate::explore::{Budget, Outbox};
use crate::export::code;
use crate::scenario::{MS, Measure, Micros, Retry, SECOND, Span};
use crate::text::{Lang, page, terms};
use crate::trace::ProcessId;

const TRAFFIC_COLUMNS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// Each alert's name, and when it first fired, as a number and in words.
    pub alerts: Vec<(String, Option<(Micros, String)>)>,
    pub traffic: Vec<i64>,
    pub peak: String,
    /// The traffic of each way to wait.
    pub styles: Vec<(String, String)>,
    /// Each measure's name, key and value.
    pub measures: Vec<[String; 3]>,
}

pub(super) async fn metrics(source: &Source, lang: Lang, outbox: &Outbox<Answer>) {
    let run = Run::new(source.plan.clone());
    let harm = run.findings.windows.iter().find(|window| window.kind == WindowKind::DoubleHold);
    let firing = |times: Vec<Micros>| {
        let first = *times.first()?;
        let count = if times.len() > 1 { format!(" ×{}", times.len()) } else { String::new() };
        let lead = harm.map(|harm| format!(" · {}", lang.lead_time(first, harm.from))).unwrap_or_default();
        Some((first, format!("{}{count}{lead}", lang.instant(first, run.plan.clock, 100 * MS))))
    };
    let seconds = run.findings.history.end as f64 / SECOND as f64;
    let counts = traffic(&run, (seconds as usize).clamp(1, TRAFFIC_COLUMNS));
    let peak = f64::from(counts.iter().copied().max().unwrap_or(0)) * counts.len() as f64 / seconds.max(1.0);
    let measure = |&measure: &Measure| {
        [
            lang.of(terms::measure(measure)).into(),
            measure.word().into(),
            lang.amount(run.findings.measures.get(measure)),
        ]
    };
    outbox.send(Answer::Metrics(Metrics {
        alerts: alerts(&run)
            .into_iter()
            .map(|(alert, times)| (lang.of(page::alert(alert)).into(), firing(times)))
            .collect(),
        traffic: counts.into_iter().map(i64::from).collect(),
        peak: lang.peak_rate(peak),
        styles: styles(source, lang, &outbox.budget).await,
        measures: Measure::ALL.iter().map(measure).collect(),
    }));
}

/// The same scenario spinning, and waiting for the unlock message, if its lock can do either.
async fn styles(source: &Source, lang: Lang, budget: &Budget) -> Vec<(String, String)> {
    let has_choice =
        |library: &Library| library.backend() == Backend::Redis && Library::takes(library.recipe, "retry");
    if !source.plan.locking_libraries().any(has_choice) {
        return Vec::new();
    }
    let in_use = || source.plan.locking_libraries().map(|library| library.retry);
    let spinning = in_use().find(|&retry| retry != Retry::Notify);
    let mut styles = Vec::new();
    for retry in [spinning.unwrap_or(Retry::Every(Span::exactly(100 * MS))), Retry::Notify] {
        let mut scenario = source.scenario.clone();
        scenario.set_everywhere(|settings| &mut settings.retry, Some(retry));
        let Some(measures) = budget.try_out(&scenario).await.filter(|it| it.cut_short.is_none()) else {
            continue;
        };
        let mut name = match retry {
            Retry::Every(gap) => format!("{} · {}", lang.of(page::SPINNING), lang.span(gap)),
            Retry::Notify => lang.of(page::LISTENING).into(),
        };
        if in_use().any(|used| used == retry) {
            name = format!("{name} ({})", lang.of(page::IN_USE));
        }
        styles.push((name, lang.traffic(measures.commands, measures.lock_wait_p99)));
    }
    styles
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    /// The first process of each client, by its number, with its name.
    pub clients: Vec<(String, String)>,
    pub client: String,
    pub library: String,
    pub code: String,
    pub scripts: Vec<String>,
}

pub(super) fn code(source: &Source, process: usize, time: Micros, lang: Lang) -> Code {
    let plan = &source.plan;
    let process = ProcessId::new(process.min(plan.processes.len() - 1));
    let sample = code::call(plan, process, time);
    let is_first = |&id: &ProcessId| id == 0 || plan.processes[id - 1].client != plan.processes[id].client;
    let firsts = plan.processes.indices().filter(is_first);
    let scripts = code::scripts(&Run::new(plan.clone()), process);
    Code {
        clients: firsts
            .map(|id| (id.index().to_string(), lang.client_title(&plan.processes[id].name)))
            .collect(),
        client: process.index().to_string(),
        library: format!("{} · {}", lang.library(plan.library_of(process, time)), sample.language),
        code: sample.code,
        scripts: scripts.iter().map(|(name, lua)| format!("-- {name}\n{lua}")).collect(),
    }
}
