//! Measures and windows as JSON. Durations are milliseconds, under the name plus `_ms`.

use serde_json::{Map, Value, json};

use crate::analysis::{Measures, Run};
use crate::explore::{Odds, Outlook, Proportion};
use crate::scenario::{Amount, MS, Measure, Micros};
use crate::text::Lang;

/// Whole milliseconds print as integers.
pub fn milliseconds(length: Micros) -> Value {
    if length % MS == 0 { (length / MS).into() } else { (length as f64 / MS as f64).into() }
}

pub fn measure_name(measure: Measure) -> String {
    let is_time = matches!(Measures::default().get(measure), Amount::Time(_));
    format!("{}{}", measure.word(), if is_time { "_ms" } else { "" })
}

pub fn measures(measures: &Measures) -> Map<String, Value> {
    let value = |measure| match measures.get(measure) {
        Amount::Time(length) => milliseconds(length),
        Amount::Flag(flag) => flag.into(),
        Amount::Count(count) => count.into(),
    };
    Measure::ALL.iter().map(|&measure| (measure_name(measure), value(measure))).collect()
}

pub fn findings(run: &Run, lang: Lang) -> Value {
    let (plan, found, summary) = (&run.plan, &run.findings, lang.summary(run));
    let windows = found.windows.iter().map(|window| {
        json!({
            "kind": window.kind.word(),
            "key": plan.names.key_text(window.key),
            "from_ms": milliseconds(window.from),
            "to_ms": milliseconds(window.to),
            "clients": window.holds.iter().map(|&hold| plan.holder_name(hold)).collect::<Vec<_>>(),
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

fn proportion(Proportion { share, low, high }: Proportion, name: &str) -> Value {
    json!({ name: share, "low": low, "high": high })
}

pub fn odds(odds: &Odds, outlook: Option<&Outlook>) -> Value {
    let mut object = json!({ "runs": odds.runs, "commands": odds.commands as f64 / odds.runs as f64, "unfinished": odds.unfinished });
    for (measure, share) in Odds::MEASURES.into_iter().zip(odds.proportions()) {
        object[measure.word()] = proportion(share, "share");
    }
    if let Some(outlook) = outlook {
        object["fleet"] = json!({
            "double_holds_per_year": proportion(outlook.double_holds, "expected"),
            "lost_locks_per_year": proportion(outlook.lost_locks, "expected"),
            "longest_pause_ms": milliseconds(outlook.longest_pause),
            "recommended_lease_ms": outlook.lease.map(milliseconds),
        });
    }
    object
}
