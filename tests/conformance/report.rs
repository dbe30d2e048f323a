//! Predicted against measured, as rows of a Markdown table.

use leaseline::scenario::{Amount, MS, Plan, SECOND};

use crate::outcome::{Comparison, ENDS, Outcome, Spread};

pub const HEADER: &str = "\
| Scenario | Recipe, Redis | Predicted (s) | Measured (s) | Worst edge / allowed (ms) | Agrees |
|---|---|---|---|---|---|";

pub fn row(name: &str, plan: &Plan, series: &str, comparison: &Comparison) -> String {
    let rules = &plan.rules[0];
    let version = rules.version.map(|version| format!(" {version}")).unwrap_or_default();
    let setting = format!("{}{version}, {series} {}", rules.recipe.word(), plan.servers.topology.word());
    let (ours, agrees) = (&comparison.predicted, comparison.agrees());
    // If the real runs differ, the one to show is one that the simulation did not predict.
    let odd = comparison.measured.iter().find(|run| run.shape != ours[0].shape);
    let real = odd.map_or(&comparison.measured[..], std::slice::from_ref);
    let (predicted, measured) = (cell(ours, &real[0], agrees), cell(real, &ours[0], agrees));
    let error = comparison.error().map_or("–".into(), |error| (error / MS).to_string());
    let (allowed, agrees) = (comparison.tolerance / MS, if agrees { "yes" } else { "**no**" });
    format!("| {name} | {setting} | {predicted} | {measured} | {error} / {allowed} | {agrees} |")
}

/// The verdict, the spans, any promotion, and the counts that differ from the other side's.
/// A brief cell has the windows, or else the holds, or else the jobs' ends.
fn cell(runs: &[Outcome], other: &Outcome, is_brief: bool) -> String {
    let shape = &runs[0].shape;
    let rank = |name: &String| (name.contains(' '), name.ends_with(ENDS));
    let edges = Spread::of(runs.iter().map(|run| &run.edges));
    let mut parts = vec![format!("**{}**", shape.verdict.word())];
    for (name, edges) in shape.spans.iter().zip(edges.chunks(2)) {
        if !is_brief || rank(name) == rank(&shape.spans[0]) {
            let shown = if name.ends_with(ENDS) { &edges[1..] } else { edges };
            parts.push(format!("{name} {}", shown.iter().map(seconds).collect::<Vec<_>>().join("–")));
        }
    }
    let promotions = Spread::of(runs.iter().map(|run| &run.promotions));
    parts.extend(promotions.iter().map(|at| format!("promotion {}", seconds(at))));
    for (name, amount) in shape.counts.iter().filter(|count| !other.shape.counts.contains(count)) {
        parts.push(match amount {
            Amount::Count(count) => format!("{name} {count}"),
            _ => format!("{name} {}", *amount == Amount::Flag(true)),
        });
    }
    parts.join("; ")
}

fn seconds(spread: &Spread) -> String {
    let [low, high] = [spread.0, spread.1].map(|time| format!("{:.2}", time as f64 / SECOND as f64));
    if low == high { low } else { format!("({low}..{high})") }
}
