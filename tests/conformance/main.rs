//! Compares the simulation with real Redis and real lock libraries. `docs/fidelity.md` has the method.

mod commands;
mod dice;
mod generate;
mod outcome;
mod real;
mod report;
mod resp;
mod system;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;
use leaseline::analysis::Run;
use leaseline::plan;
use leaseline::plan::Plan;
use leaseline::scenario::{MS, SECOND, Scenario};

use outcome::{Comparison, Outcome};
use report::Row;
use system::REDIS_SERIES;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance");
const SEEDS: u64 = 500;
const GENERATED: u64 = 20;
const RUNS_OF_A_FAILOVER: usize = 3;
const ATTEMPTS: usize = 5;

/// With nothing named, runs the commands, every scenario and the generated ones.
#[derive(Parser)]
#[command(name = "./dev conformance")]
struct Arguments {
    /// Scenario files, or folders of them
    paths: Vec<PathBuf>,
    /// Compare commands and scripts
    #[arg(long)]
    commands: bool,
    /// Play so many generated pause scenarios
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    pauses: u64,
    /// Play so many generated scenarios with other faults
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    faults: u64,
    /// The seed of the first generated scenario
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many scenarios run at once
    #[arg(long, default_value_t = 8)]
    jobs: usize,
}

struct Case {
    name: String,
    text: String,
}

fn main() -> Result<ExitCode> {
    let mut arguments = Arguments::parse();
    if arguments.paths.is_empty() && !arguments.commands && arguments.pauses + arguments.faults == 0 {
        (arguments.commands, arguments.pauses, arguments.faults) = (true, GENERATED, GENERATED);
        arguments.paths.push(Path::new(HOME).join("scenarios"));
    }
    let mut cases = Vec::new();
    arguments.paths.iter().try_for_each(|path| collect(path, &mut cases))?;
    let mut add_generated = |kind: &str, count: u64, generate: fn(u64) -> String| {
        let seeds = arguments.seed..arguments.seed + count;
        cases.extend(
            seeds.map(|seed| Case { name: format!("generated/{kind}-{seed}"), text: generate(seed) }),
        );
    };
    add_generated("pause", arguments.pauses, generate::pause);
    add_generated("fault", arguments.faults, generate::other_fault);
    let commands_agree = !arguments.commands || compare_commands();
    let scenarios_agree = cases.is_empty() || compare_scenarios(&cases, arguments.jobs);
    Ok(if commands_agree && scenarios_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn collect(path: &Path, cases: &mut Vec<Case>) -> Result<()> {
    if path.is_dir() {
        let mut paths = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| collect(path, cases));
    }
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let [folder, stem] =
        [path.parent().and_then(Path::file_name), path.file_stem()].map(Option::unwrap_or_default);
    cases.push(Case { name: format!("{}/{}", folder.display(), stem.display()), text });
    Ok(())
}

fn compare_commands() -> bool {
    let results = REDIS_SERIES.map(commands::compare);
    for result in &results {
        match result {
            Ok(commands::Tally { version, commands, requests, errors, scripts }) => println!(
                "Redis {version} agrees on {commands} commands and {requests} lock requests \
                 ({} scripts, {errors} errors)",
                scripts.len()
            ),
            Err(error) => println!("{error}"),
        }
    }
    results.iter().all(Result::is_ok)
}

/// Rows are printed as they come, and the table in order at the end.
fn compare_scenarios(cases: &[Case], jobs: usize) -> bool {
    let (queue, rows) = (Mutex::new(cases.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..jobs.max(1) {
            scope.spawn(|| {
                while let Some((index, case)) = next() {
                    let row =
                        compare(case).unwrap_or_else(|error| Row::failure(&case.name, &error.to_string()));
                    eprintln!("{}", row.text);
                    rows.lock().unwrap().push((index, row));
                }
            });
        }
    });
    let mut rows = rows.into_inner().unwrap();
    rows.sort_by_key(|(index, row)| (!row.agrees, *index));
    let rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();
    println!("\n{}", report::table(&rows));
    rows.iter().all(|row| row.agrees)
}

fn compare(case: &Case) -> Result<Row> {
    let (scenario, mut plan) = plan::load(&case.text).map_err(|error| format!("{error:?}"))?;
    if plan.duration.is_none() {
        // A real run that takes longer must be seen to end.
        plan.duration = simulations(&plan).map(|run| run.findings.measures.end + 4 * SECOND).max();
    }
    let predicted: Vec<_> = simulations(&plan).map(|run| Outcome::of(&run)).collect();
    // The name picks the Redis, so that both get their share and a scenario always has the same.
    let series = REDIS_SERIES[case.name.bytes().map(usize::from).sum::<usize>() % REDIS_SERIES.len()];
    let mut folder = tempfile::Builder::new().prefix("leaseline-").tempdir()?;
    let elects = predicted[0].shape.spans.iter().any(|name| name == outcome::PROMOTION);
    let runs = if elects { RUNS_OF_A_FAILOVER } else { 1 };
    std::fs::write(folder.path().join("scenario.toml"), &case.text)?;
    let judge =
        |measured| Comparison { predicted: &predicted, measured, tolerance: outcome::tolerance(&plan) };
    // One run of a failover cannot be judged alone.
    let is_off = |run: &Outcome| !elects && !judge(vec![run.clone()]).agrees();
    let played = (1..=runs).map(|run| {
        play_on_time(case, &scenario, &plan, series, &folder.path().join(run.to_string()), is_off, elects)
    });
    let comparison = played.collect::<Result<_>>().map(judge);
    if !comparison.as_ref().is_ok_and(Comparison::agrees) {
        folder.disable_cleanup(true);
        eprintln!("{}: logs are in {}", case.name, folder.path().display());
    }
    Ok(Row::new(&case.name, &plan, series, &comparison?))
}

fn simulations(plan: &Plan) -> impl Iterator<Item = Run> {
    (1..=SEEDS).map(|seed| {
        let mut plan = plan.clone();
        plan.seed = seed;
        Run::new(plan)
    })
}

/// A run in which the harness itself was late is not the scenario, so it is played again, whatever it showed.
/// Small delays add up along a job, so a run that disagrees must have been more punctual still to count.
/// If no attempt counts, the least late one is judged, by the same tolerance.
fn play_on_time(
    case: &Case,
    scenario: &Scenario,
    plan: &Plan,
    series: &str,
    folder: &Path,
    is_off: impl Fn(&Outcome) -> bool,
    elects: bool,
) -> Result<Outcome> {
    let mut attempts = Vec::new();
    for attempt in 1..=ATTEMPTS {
        let folder = folder.join(format!("attempt{attempt}"));
        let played = real::play(scenario, plan, series, &folder)?;
        let events: Vec<_> = played.run.trace.events.iter().map(|event| format!("{event:?}\n")).collect();
        std::fs::write(folder.join("trace"), events.concat())?;
        let outcome = Outcome::of(&played.run);
        // Sentinels sometimes split their vote, and then wait minutes. That is another scenario.
        if elects && played.run.findings.history.primaries.len() == 1 && attempt < ATTEMPTS {
            eprintln!("{}: nobody was elected in attempt {attempt}", case.name);
            continue;
        }
        let (share, note) = if is_off(&outcome) { (20, ", which disagreed") } else { (3, "") };
        if played.lateness <= outcome::tolerance(plan) / share {
            return Ok(outcome);
        }
        eprintln!(
            "{}: the harness was {} ms late in attempt {attempt}{note}",
            case.name,
            played.lateness / MS
        );
        attempts.push((played.lateness, outcome));
    }
    Ok(attempts.into_iter().min_by_key(|attempt| attempt.0).ok_or("no attempt")?.1)
}
