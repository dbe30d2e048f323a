//! Findings and odds as JSON. Durations are milliseconds, under the name plus `_ms`.

use serde::{Serialize, Serializer};
use serde_json::value::to_raw_value;

use crate::analysis::{Measures, Run, Window};
use crate::explore::{Odds, Outlook, Proportion};
use crate::plan::Plan;
use crate::scenario::{Amount, Measure, Micros};
use crate::text::Lang;

/// Whole milliseconds print as integers.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Milliseconds {
    Whole(i64),
    Fractional(f64),
}

impl Milliseconds {
    pub fn from_micros(micros: Micros) -> Self {
        Self::from_parts(micros, 1_000)
    }

    pub fn from_nanos(nanos: i64) -> Self {
        Self::from_parts(nanos, 1_000_000)
    }

    fn from_parts(parts: i64, per_millisecond: i64) -> Self {
        match parts % per_millisecond {
            0 => Milliseconds::Whole(parts / per_millisecond),
            _ => Milliseconds::Fractional(parts as f64 / per_millisecond as f64),
        }
    }
}

/// An object whose keys are known only at run time, in the order given.
pub(super) struct Entries<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Entries<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// A list with each item on one line. The items are made as they are written, since there may be millions.
pub struct Lines<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Lines<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone().map(|item| to_raw_value(&item).expect("every key is a string")))
    }
}

pub(super) fn measure_name(measure: Measure) -> String {
    match Measures::default().get(measure) {
        Amount::Time(_) => format!("{}_ms", measure.word()),
        Amount::Flag(_) | Amount::Count(_) => measure.word().into(),
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum AmountJson {
    Time(Milliseconds),
    Flag(bool),
    Count(u64),
}

impl From<Amount> for AmountJson {
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Time(length) => AmountJson::Time(Milliseconds::from_micros(length)),
            Amount::Flag(flag) => AmountJson::Flag(flag),
            Amount::Count(count) => AmountJson::Count(count),
        }
    }
}

#[derive(Serialize)]
struct FindingsJson<'a> {
    verdict: &'static str,
    headline: String,
    detail: String,
    #[serde(flatten)]
    measures: Entries<String, AmountJson>,
    jobs_finished: u64,
    jobs_unfinished: u32,
    duration_ms: Milliseconds,
    windows: Vec<WindowJson<'a>>,
}

#[derive(Serialize)]
struct WindowJson<'a> {
    kind: &'static str,
    key: &'a str,
    from_ms: Milliseconds,
    to_ms: Milliseconds,
    clients: Vec<String>,
    cause: String,
}

impl<'a> WindowJson<'a> {
    fn new(window: &Window, run: &'a Run, lang: Lang) -> Self {
        WindowJson {
            kind: window.kind.word(),
            key: run.plan.names.key_text(window.key),
            from_ms: Milliseconds::from_micros(window.from),
            to_ms: Milliseconds::from_micros(window.to),
            clients: window.holds.iter().map(|&hold| run.plan.holder_name(hold)).collect(),
            cause: lang.reason(run.window_reason(window), &run.plan),
        }
    }
}

pub fn findings(run: &Run, lang: Lang) -> impl Serialize {
    let summary = lang.summary(run);
    let measures = &run.findings.measures;
    let entry = |&measure| (measure_name(measure), measures.get(measure).into());
    FindingsJson {
        verdict: summary.verdict.word(),
        headline: summary.headline,
        detail: summary.detail,
        measures: Entries(Measure::ALL.iter().map(entry).collect()),
        jobs_finished: measures.jobs_finished,
        jobs_unfinished: measures.unfinished,
        duration_ms: Milliseconds::from_micros(measures.end),
        windows: run.findings.windows.iter().map(|window| WindowJson::new(window, run, lang)).collect(),
    }
}

#[derive(Serialize)]
struct OddsJson {
    runs: u64,
    /// The mean of a run.
    commands: f64,
    unfinished: u64,
    #[serde(flatten)]
    harms: Entries<&'static str, ShareJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fleet: Option<FleetJson>,
}

#[derive(Serialize)]
struct ShareJson {
    share: f64,
    low: f64,
    high: f64,
}

#[derive(Serialize)]
struct FleetJson {
    double_holds_per_year: Option<EstimateJson>,
    lost_locks_per_year: Option<EstimateJson>,
    longest_pause_ms: Option<Milliseconds>,
    recommended_lease_ms: Option<Milliseconds>,
}

#[derive(Serialize)]
struct EstimateJson {
    expected: f64,
    low: f64,
    high: f64,
}

pub fn odds(odds: &Odds, plan: &Plan, outlook: Option<&Outlook>) -> impl Serialize {
    let share = |Proportion { share, low, high }| ShareJson { share, low, high };
    let estimate = |Proportion { share, low, high }| EstimateJson { expected: share, low, high };
    let harms =
        odds.shares(plan).into_iter().map(|(measure, proportion)| (measure.word(), share(proportion)));
    OddsJson {
        runs: odds.runs,
        commands: odds.commands as f64 / odds.runs as f64,
        unfinished: odds.unfinished,
        harms: Entries(harms.collect()),
        fleet: outlook.map(|outlook| FleetJson {
            double_holds_per_year: outlook.yearly.ok().map(|yearly| estimate(yearly.double_holds)),
            lost_locks_per_year: outlook.yearly.ok().map(|yearly| estimate(yearly.lost_locks)),
            longest_pause_ms: outlook.longest_pause.map(Milliseconds::from_micros),
            recommended_lease_ms: outlook.lease.map(Milliseconds::from_micros),
        }),
    }
}
