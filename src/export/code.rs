//! The current settings as the call that a user would write, and the Lua of its scripts.
//! The samples are in `samples/`, one for each library, with the settings as `{{names}}`.

use crate::analysis::Run;
use crate::client::Library;
use crate::plan::Plan;
use crate::redis::Layout;
use crate::scenario::*;
use crate::trace::{Asked, ProcessId};

pub struct Sample {
    pub language: &'static str,
    pub code: String,
}

/// A sample's first line names its recipes and its language.
const SAMPLES: [&str; 10] = [
    include_str!("samples/redisson.txt"),
    include_str!("samples/commands.txt"),
    include_str!("samples/redsync.txt"),
    include_str!("samples/redis-py.txt"),
    include_str!("samples/node-redlock.txt"),
    include_str!("samples/spring.txt"),
    include_str!("samples/shedlock.txt"),
    include_str!("samples/etcd.txt"),
    include_str!("samples/zookeeper.txt"),
    include_str!("samples/none.txt"),
];

/// A line that ends in `?condition` or `?!condition`, or several, is kept only if they all hold.
fn holds(condition: &str, library: &Library, plan: &Plan) -> bool {
    match condition {
        _ if condition.starts_with('!') => !holds(&condition[1..], library, plan),
        "watchdog" => library.watchdog,
        "lease" => library.lease.is_some(),
        "waits" => library.wait != Some(0),
        "forever" => library.wait.is_none(),
        "fenced" => plan.guard.needs_token(),
        "quorum" => library.quorum.is_some(),
        "majority" => library.quorum == Some(Quorum::Majority),
        "two-step" => library.recipe == Recipe::SetnxExpire,
        "replicas" => plan.servers.has_replicas(),
        "sync" => library.sync,
        "recreate" => library.renew == Renew::Recreate,
        "blind" => library.renew == Renew::Blind,
        release => release == library.release.word(),
    }
}

/// The call for one process, with the settings that it has at a time.
pub fn call(plan: &Plan, process: ProcessId, time: Micros) -> Sample {
    let process = &plan.processes[process];
    let library = &plan.libraries[process.library_at(time)];
    let sample = SAMPLES.iter().find_map(|sample| {
        let (head, body) = sample.split_once('\n')?;
        let (recipes, language) = head.split_once(": ")?;
        recipes.split(' ').any(|word| word == library.recipe.word()).then_some((language, body))
    });
    let (language, body) = sample.unwrap_or_default();
    let gap = if let Retry::Every(gap) = library.retry { gap } else { Span::exactly(100 * MS) };
    let tries =
        library.tries.or(library.wait.map(|wait| 1 + (2 * wait / (gap.low + gap.high).max(1)) as u64));
    let times = [
        ("lease", library.lease.unwrap_or(0)),
        ("wait", library.wait.unwrap_or(0)),
        ("retry", (gap.low + gap.high) / 2),
        ("jitter", (gap.high - gap.low) / 2),
        ("renew", library.renew_every),
        ("timeout", library.timeout.unwrap_or(0)),
    ];
    let key = plan.names.key_text(plan.key_of(process.threads.first));
    let value = |name: &str| match name.split_once('_') {
        Some((name, unit)) => {
            let length = times.iter().find(|time| time.0 == name).map_or(0, |time| time.1);
            if unit == "s" {
                time::decimal(length, SECOND)
            } else {
                (length / if unit == "ms" { MS } else { SECOND }).to_string()
            }
        }
        None if name == "key" => {
            format!("\"{}\"", key.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        }
        None if name == "tries" => tries.filter(|_| library.wait != Some(0)).unwrap_or(1).to_string(),
        None if name == "retries" => {
            tries.filter(|_| library.wait != Some(0)).map_or(0, |tries| tries - 1).to_string()
        }
        None if name == "resends" => library.resends.to_string(),
        None if name == "nodes" => plan.servers.voters().to_string(),
        None => library.needed(plan.servers.voters() as u32).to_string(),
    };
    let lines = body.lines().filter_map(|line| {
        let (line, conditions) = line.split_once("  ?").unwrap_or((line, ""));
        conditions.split(" ?").all(|condition| condition.is_empty() || holds(condition, library, plan)).then(
            || {
                let fill = |piece: &str| piece.split_once("}}").map(|(name, rest)| value(name) + rest);
                let mut pieces = line.split("{{");
                pieces.next().map(String::from).into_iter().chain(pieces.filter_map(fill)).collect::<String>()
            },
        )
    });
    Sample { language, code: lines.collect::<Vec<_>>().join("\n") }
}

/// The name and Lua of each script that the process's library uses, in the order of a job.
pub fn scripts(run: &Run, process: ProcessId) -> Vec<(&'static str, String)> {
    let process = &run.plan.processes[process];
    if run.plan.servers.consensus {
        return Vec::new();
    }
    let sent =
        run.trace.exchanges.iter().filter(|exchange| process.holds.contains(exchange.hold)).take(5_000);
    let mut requests: Vec<_> = sent
        .filter_map(
            |exchange| if let Asked::Request(request) = exchange.asked { Some(request) } else { None },
        )
        .collect();
    // A short job never renews, and its watchdog's script is still worth seeing.
    let library = &run.plan.libraries[process.library_at(0)];
    if let Some(first) = requests.first().filter(|_| library.watchdog && library.renew == Renew::Compare) {
        let layout: Layout = library.layout();
        requests.push(crate::redis::Request { op: crate::redis::Op::Renew(layout), counter: None, ..*first });
    }
    let order = |name| ["acquire", "expire", "renew", "release"].iter().position(|known| *known == name);
    requests.retain(|request| request.is_script());
    requests.sort_by_key(|request| order(request.script_name()));
    requests.dedup_by_key(|request| request.op);
    requests.iter().filter_map(|request| Some((request.script_name(), request.lua()?))).collect()
}
