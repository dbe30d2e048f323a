//! Measures and windows as JSON. Durations are milliseconds, under the name plus `_ms`.

use serde_json::{Map, Value, json};

use crate::analysis::{Measures, Run};
use crate::scenario::{Amount, MS, Measure, Micros};
use crate::text::Lang;

/// Whole milliseconds print as integers.
pub fn milliseconds(length: Micros) -> Value {
    if length % MS == 0 { (length / MS).into() } else { (length as f64 / MS as f64).into() }
}

pub fn measures(measures: &Measures) -> Map<String, Value> {
    let entry = |&measure: &Measure| match measures.get(measure) {
        Amount::Time(length) => (format!("{}_ms", measure.word()), milliseconds(length)),
        Amount::Flag(flag) => (measure.word().into(), flag.into()),
        Amount::Count(count) => (measure.word().into(), count.into()),
    };
    Measure::ALL.iter().map(entry).collect()
}

pub fn findings(run: &Run, lang: Lang) -> Value {
    let (plan, found, summary) = (&run.plan, &run.findings, lang.summary(run));
    let windows = found.windows.iter().map(|window| {
        json!({
            "kind": window.kind.word(),
            "key": plan.names.key_text(window.key),
            "from_ms": milliseconds(window.from),
            "to_ms": milliseconds(window.to),
            "clients": window.threads.iter().map(|&thread| plan.thread_name(thread as usize)).collect::<Vec<_>>(),
            "cause": lang.reason(run.window_reason(window), plan),
        })
    });
    let mut object = Map::new();
    object.insert("verdict".into(), summary.verdict.word().into());
    object.insert("headline".into(), summary.headline.into());
    object.insert("detail".into(), summary.detail.into());
    object.extend(measures(&found.measures));
    object.insert("jobs_finished".into(), found.measures.jobs_finished.into());
    object.insert("jobs_unfinished".into(), found.measures.unfinished.into());
    object.insert("duration_ms".into(), milliseconds(found.measures.end));
    object.insert("windows".into(), windows.collect());
    object.into()
}
