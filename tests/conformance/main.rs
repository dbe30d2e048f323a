//! Compares the simulation with real Redis and real lock libraries. `docs/fidelity.md` has the method.

mod commands;
mod dice;
mod generate;
mod outcome;
mod real;
mod report;
mod resp;
mod rows;
mod system;
mod trial;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;
use leaseline::analysis::Run;
use leaseline::plan;
use leaseline::plan::Plan;
use leaseline::scenario::{FaultKind, MS, Micros, Persistence, SECOND, Version, patch};
use leaseline::trace::Party;

use outcome::{Comparison, Outcome};
use report::Row;
use system::{NEWEST_SERIES, REDIS_SERIES};
use trial::Trial;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance");
const SEEDS: u64 = 500;
const GENERATED_PAUSES: u64 = 20;
/// One for each library that the generator knows.
const GENERATED_FAULTS: u64 = generate::LIBRARY_COUNT as u64;
const GENERATED_OTHER_LOCKS: u64 = 2 * generate::OTHER_LOCK_COUNT as u64;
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
    /// Play so many generated scenarios on readers, queues, permits, Leases and advisory locks
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    other_locks: u64,
    /// The seed of the first generated scenario
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Keep every scenario's logs in this folder, and not only those that disagree
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    /// Play each scenario only once, even if it has a failover or the harness is late
    #[arg(long)]
    once: bool,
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
    if arguments.paths.is_empty()
        && !arguments.commands
        && arguments.pauses + arguments.faults + arguments.other_locks == 0
    {
        arguments.commands = true;
        arguments.pauses = GENERATED_PAUSES;
        arguments.faults = GENERATED_FAULTS;
        arguments.other_locks = GENERATED_OTHER_LOCKS;
        arguments.paths.push(Path::new(HOME).join("scenarios"));
    }
    let mut cases = Vec::new();
    arguments.paths.iter().try_for_each(|path| collect(path, &mut cases))?;
    let mut add_generated =
        |kind: &str, count: u64, generate: fn(u64) -> String| {
            let seeds = arguments.seed..arguments.seed + count;
            cases.extend(seeds.map(|seed| Case {
                name: format!("generated/{kind}-{seed}"),
                text: off_edges(generate(seed)),
            }));
        };
    add_generated("pause", arguments.pauses, generate::pause);
    add_generated("fault", arguments.faults, generate::other_fault);
    add_generated("other-lock", arguments.other_locks, generate::other_lock);
    let commands_agree = !arguments.commands || compare_commands();
    let scenarios_agree = cases.is_empty() || compare_scenarios(&cases, &arguments);
    Ok(if commands_agree && scenarios_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A real client runs up to this far behind the model. A message that the model sends just before a fault begins
/// or ends may then come just after, and neither is wrong.
const REAL_LAG: Micros = 30 * MS;

/// Moves a generated fault on until the model's own result no longer hangs on that lag.
fn off_edges(mut text: String) -> String {
    const STEP: Micros = 100 * MS;
    const MOST_STEPS: usize = 5;
    for _ in 0..MOST_STEPS {
        let Ok((scenario, plan)) = plan::load(&text) else { break };
        let moved = |by| {
            let mut moved = scenario.clone();
            moved.faults.iter_mut().flat_map(|fault| &mut fault.at).for_each(|at| *at = at.shifted(by));
            moved
        };
        let Ok(lagging) = Plan::new(&moved(-REAL_LAG)) else { break };
        let comparison = Comparison {
            predicted: &simulations(&plan).map(|run| Outcome::of(&run)).collect::<Vec<_>>(),
            measured: vec![Outcome::of(&Run::new(lagging))],
            tolerance: outcome::tolerance(&plan),
        };
        if comparison.agrees() {
            break;
        }
        text = patch(&text, &scenario, &moved(STEP));
    }
    text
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
fn compare_scenarios(cases: &[Case], arguments: &Arguments) -> bool {
    let (queue, rows) = (Mutex::new(cases.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    let play = |case: &Case| {
        let row =
            compare(case, arguments).unwrap_or_else(|error| Row::failure(&case.name, &error.to_string()));
        eprintln!("{}", row.text);
        row
    };
    std::thread::scope(|scope| {
        for _ in 0..arguments.jobs.max(1) {
            scope.spawn(|| {
                while let Some((index, case)) = next() {
                    let row = play(case);
                    rows.lock().unwrap().push((index, row));
                }
            });
        }
    });
    let mut rows = rows.into_inner().unwrap();
    // A client that waits for a core is late in ways that the harness cannot see. Only a time can be excused so.
    if arguments.jobs > 1 && !arguments.once {
        for (index, row) in rows.iter_mut().filter(|(_, row)| row.is_only_mistimed) {
            *row = play(&cases[*index]);
            row.was_played_alone = true;
        }
    }
    rows.sort_by_key(|(index, row)| (!row.agrees, *index));
    let rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();
    println!("\n{}", report::table(&rows));
    rows.iter().all(|row| row.agrees)
}

fn compare(case: &Case, arguments: &Arguments) -> Result<Row> {
    let (scenario, mut plan) = plan::load(&case.text).map_err(|error| format!("{error:?}"))?;
    if plan.duration.is_none() {
        // A real run that takes longer must be seen to end.
        plan.duration = simulations(&plan).map(|run| run.findings.measures.end + 4 * SECOND).max();
    }
    let predicted: Vec<_> = simulations(&plan).map(|run| Outcome::of(&run)).collect();
    let series = series_for(case, &plan);
    let logs = arguments.logs.as_deref();
    let parent = logs.map_or_else(std::env::temp_dir, PathBuf::from);
    std::fs::create_dir_all(&parent)?;
    let prefix = format!("leaseline-{}-", case.name.replace('/', "-"));
    let mut folder =
        tempfile::Builder::new().prefix(&prefix).disable_cleanup(logs.is_some()).tempdir_in(parent)?;
    let elects = predicted[0].shape.spans.iter().any(|name| name == outcome::PROMOTION);
    let runs = if elects && !arguments.once { RUNS_OF_A_FAILOVER } else { 1 };
    std::fs::write(folder.path().join("scenario.toml"), &case.text)?;
    let judge =
        |measured| Comparison { predicted: &predicted, measured, tolerance: outcome::tolerance(&plan) };
    // One run of a failover cannot be judged alone.
    let is_off = |run: &Outcome| !elects && !judge(vec![run.clone()]).agrees();
    let attempts = if arguments.once { 1 } else { ATTEMPTS };
    let trial = Trial { name: &case.name, scenario: &scenario, plan: &plan, series, elects, attempts };
    let played = (1..=runs).map(|run| trial.play_on_time(&folder.path().join(run.to_string()), is_off));
    let comparison = played.collect::<Result<_>>().map(judge);
    if !comparison.as_ref().is_ok_and(Comparison::agrees) {
        folder.disable_cleanup(true);
        eprintln!("{}: logs are in {}", case.name, folder.path().display());
    }
    Ok(Row::new(&case.name, &report::setting(&plan, series)?, &comparison?))
}

/// The name picks the Redis, so that both get their share and a scenario always has the same.
fn series_for(case: &Case, plan: &Plan) -> &'static str {
    // Debian's 7.0 hangs under libfaketime.
    let jumps = plan.faults.iter().any(|fault| fault.kind == FaultKind::ClockJump);
    let has_version = |from, until| {
        plan.libraries.iter().filter_map(|library| library.version).any(|it| (from..until).contains(&it))
    };
    // The model assumes a Redis with WAITAOF. Without it these send no WAIT at all, or do not wait for disks.
    let persists = plan.servers.persistence != Persistence::None;
    let needs_waitaof = has_version(Version(3, 48, 0), Version(3, 52, 0))
        || (persists && has_version(Version(3, 46, 0), Version(4, 0, 0)));
    // It also assumes a `WAIT` that is only about its own connection's writes, which an unacknowledged resend shows.
    let is_node = |party: &Party| party.as_node().is_some();
    let cuts_replicas =
        plan.faults.iter().any(|it| it.on.iter().any(is_node) && it.from.iter().flatten().any(is_node));
    let resends_unlock = cuts_replicas && has_version(Version(3, 20, 1), Version(3, 25, 0));
    if jumps || needs_waitaof || resends_unlock {
        return NEWEST_SERIES;
    }
    REDIS_SERIES[case.name.bytes().map(usize::from).sum::<usize>() % REDIS_SERIES.len()]
}

fn simulations(plan: &Plan) -> impl Iterator<Item = Run> {
    (1..=SEEDS).map(|seed| {
        let mut plan = plan.clone();
        plan.seed = seed;
        Run::new(plan)
    })
}
