//! Predicted against measured, as a Markdown table.

use leaseline::client::Backend;
use leaseline::plan::Plan;
use leaseline::scenario::{Amount, MS, Pooler, SECOND};
use leaseline::trace::ProcessId;

use crate::outcome::{Comparison, ENDS, Outcome, PROMOTION, Shape, Spread};
use crate::real::database;
use crate::{Result, rows};

const HEADER: &str = "\
| Scenario | Recipe, Redis | Predicted (s) | Measured (s) | Worst edge / allowed (ms) | Agrees |
|---|---|---|---|---|---|";

pub struct Row {
    pub text: String,
    pub agrees: bool,
    /// Whether it disagrees only in a time, and has the right verdict, counts and spans.
    pub is_only_mistimed: bool,
    pub was_played_alone: bool,
    needs_other_seeds: bool,
}

/// The first client's library, and the servers.
pub fn setting(plan: &Plan, series: &str) -> Result<String> {
    let library = plan.library_of(ProcessId::FIRST, 0);
    let recipe = library.recipe.word();
    if plan.servers.is_consensus() {
        return Ok(format!("{recipe}, {} members", plan.servers.nodes));
    }
    if library.backend() == Backend::Kubernetes {
        return Ok(format!("{recipe}, client-go {}", library.versions_run().join(" ")));
    }
    let version = library.version.map(|version| format!(" {version}")).unwrap_or_default();
    let redis =
        (library.backend() == Backend::Redis).then(|| format!("{series} {}", plan.servers.topology.word()));
    let pooler = (plan.data.pooler != Pooler::None).then(|| "PgBouncer".into());
    let parts = [Some(format!("{recipe}{version}")), redis, database::name(plan)?, pooler];
    Ok(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

impl Row {
    pub fn new(name: &str, setting: &str, comparison: &Comparison) -> Self {
        let (real, agrees) = (comparison.worst_shape(), comparison.agrees());
        let error = comparison.error_of(real);
        let ours = if error.is_some() { real } else { &comparison.predicted[0].shape };
        let predicted = cell(comparison.predicted, ours, real, agrees);
        let measured = cell(&comparison.measured, real, ours, agrees);
        let is_only_mistimed = !agrees && error.is_some();
        let error = error.map_or("–".into(), |error| (error / MS).to_string());
        let needs_other_seeds = agrees && !comparison.default_seed_agrees();
        let word = match (agrees, needs_other_seeds) {
            (false, _) => "**no**",
            (_, true) => "over seeds",
            _ => "yes",
        };
        let allowed = comparison.tolerance / MS;
        let text =
            format!("| {name} | {setting} | {predicted} | {measured} | {error} / {allowed} | {word} |");
        Row { text, agrees, is_only_mistimed, was_played_alone: false, needs_other_seeds }
    }

    pub fn failure(name: &str, error: &str) -> Self {
        let text = format!("| {name} | did not run: {error} |");
        Row {
            text,
            agrees: false,
            is_only_mistimed: false,
            was_played_alone: false,
            needs_other_seeds: false,
        }
    }
}

pub fn table(rows: &[Row]) -> String {
    let lines: Vec<_> = rows.iter().map(|row| row.text.as_str()).collect();
    let agree = rows.iter().filter(|row| row.agrees).count();
    let over_seeds = rows.iter().filter(|row| row.needs_other_seeds).count();
    let alone = rows.iter().filter(|row| row.was_played_alone).count();
    format!(
        "{HEADER}\n{}\n\n{agree} of {} scenarios agree, {over_seeds} of them only over seeds. {alone} were played again alone.",
        lines.join("\n"),
        rows.len()
    )
}

/// The verdict, how many runs went this way if not all, the spans, and the counts that differ from the other side's.
/// A brief cell has any promotion, any dealings with a real database, and the windows, or else the holds, or else the
/// jobs' ends.
fn cell(runs: &[Outcome], shape: &Shape, other: &Shape, is_brief: bool) -> String {
    let alike = runs.iter().filter(|run| run.shape == *shape).count();
    let share = if alike < runs.len() { format!(" in {alike} of {}", runs.len()) } else { String::new() };
    let mut parts = vec![format!("**{}**{share}", shape.verdict.word())];
    let rank = |name: &String| (name.contains(' '), name.ends_with(ENDS));
    let foremost = shape.spans.iter().find(|name| *name != PROMOTION).map(rank);
    for (name, edges) in shape.spans.iter().zip(Spread::of(runs, shape).chunks(2)) {
        let is_always_shown = name == PROMOTION || rows::is_dealing(name);
        if !is_brief || is_always_shown || Some(rank(name)) == foremost {
            let shown = if name.ends_with(ENDS) || is_always_shown { &edges[1..] } else { edges };
            parts.push(format!("{name} {}", shown.iter().map(seconds).collect::<Vec<_>>().join("–")));
        }
    }
    for (name, amount) in shape.counts.iter().filter(|count| !other.counts.contains(count)) {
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
