//! The current settings as the call that a user would write, and the Lua of its scripts.
//! The samples are in `samples/`, one for each library, with the settings as `{{names}}`.

use crate::analysis::Run;
use crate::client::Library;
use crate::plan::Plan;
use crate::redis::{Op, Request};
use crate::scenario::time::decimal;
use crate::scenario::{MS, Micros, Quorum, Recipe, Renew, Retry, SECOND, Span};
use crate::trace::{Asked, ProcessId};

pub struct Sample {
    pub language: &'static str,
    pub code: String,
}

/// For the four metrics of the go-live checklist.
pub const ALERT_RULES: &str = include_str!("samples/alerts.yml");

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
    if let Some(opposite) = condition.strip_prefix('!') {
        return !holds(opposite, library, plan);
    }
    match condition {
        "watchdog" => library.watchdog,
        "lease" => library.lease.is_some(),
        "waits" => library.wait != Some(0),
        "forever" => library.wait.is_none(),
        "fenced" => plan.data.guard.needs_token(),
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

/// The language and the lines of a recipe's sample.
fn template(recipe: Recipe) -> Option<(&'static str, &'static str)> {
    SAMPLES.iter().find_map(|sample| {
        let (head, body) = sample.split_once('\n')?;
        let (recipes, language) = head.split_once(": ")?;
        recipes.split(' ').any(|word| word == recipe.word()).then_some((language, body))
    })
}

/// What the `{{names}}` of a sample stand for.
struct Settings<'a> {
    plan: &'a Plan,
    library: &'a Library,
    key: &'a str,
}

impl Settings<'_> {
    fn retry_gap(&self) -> Span {
        match self.library.retry {
            Retry::Every(gap) => gap,
            Retry::Notify => Span::exactly(100 * MS),
        }
    }

    /// For a library that counts tries, as many as fit into the wait.
    fn tries(&self) -> u64 {
        let gap = self.retry_gap();
        match (self.library.wait, self.library.tries) {
            (Some(0), _) | (None, None) => 1,
            (_, Some(tries)) => tries,
            (Some(wait), None) => 1 + (2 * wait / (gap.low + gap.high).max(1)) as u64,
        }
    }

    fn length(&self, name: &str) -> Option<Micros> {
        let gap = self.retry_gap();
        match name {
            "lease" => self.library.lease,
            "wait" => self.library.wait,
            "retry" => Some((gap.low + gap.high) / 2),
            "jitter" => Some((gap.high - gap.low) / 2),
            "renew" => Some(self.library.renew_every),
            "timeout" => self.library.timeout,
            _ => None,
        }
    }

    /// A length's name ends in its unit: `_ms`, `_s`, or `_whole` for whole seconds.
    fn value(&self, name: &str) -> String {
        if let Some((name, unit)) = name.split_once('_') {
            let length = self.length(name).unwrap_or(0);
            return match unit {
                "ms" => (length / MS).to_string(),
                "s" => decimal(length, SECOND),
                _ => (length / SECOND).to_string(),
            };
        }
        let nodes = self.plan.servers.voters();
        match name {
            "key" => {
                format!("\"{}\"", self.key.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
            }
            "tries" => self.tries().to_string(),
            "retries" => (self.tries() - 1).to_string(),
            "resends" => self.library.resends.to_string(),
            "nodes" => nodes.to_string(),
            "needed" => self.library.needed(nodes as u32).to_string(),
            _ => unreachable!("a sample asks for {name}, which is no setting"),
        }
    }

    /// `None` for a line whose conditions do not hold.
    fn fill(&self, line: &str) -> Option<String> {
        let (mut rest, conditions) = line.split_once("  ?").unwrap_or((line, ""));
        let mut conditions = conditions.split(" ?").filter(|condition| !condition.is_empty());
        if !conditions.all(|condition| holds(condition, self.library, self.plan)) {
            return None;
        }
        let mut filled = String::new();
        while let Some((before, opened)) = rest.split_once("{{")
            && let Some((name, after)) = opened.split_once("}}")
        {
            filled += before;
            filled += &self.value(name);
            rest = after;
        }
        Some(filled + rest)
    }
}

/// The call for one process, with the settings that it has at a time.
pub fn call(plan: &Plan, process: ProcessId, time: Micros) -> Sample {
    let process = &plan.processes[process];
    let library = &plan.libraries[process.library_at(time)];
    let settings = Settings { plan, library, key: plan.names.key_text(plan.key_of(process.threads.first)) };
    let (language, body) = template(library.recipe).unwrap_or_default();
    let lines: Vec<String> = body.lines().filter_map(|line| settings.fill(line)).collect();
    Sample { language, code: lines.join("\n") }
}

/// The name and Lua of each script that the process's library uses, in the order of a job.
pub fn scripts(run: &Run, process: ProcessId) -> Vec<(&'static str, String)> {
    const MOST_SEARCHED: usize = 5_000;
    const JOB_ORDER: [&str; 4] = ["acquire", "expire", "renew", "release"];
    let process = &run.plan.processes[process];
    if run.plan.servers.consensus {
        return Vec::new();
    }
    let sent = run.trace.exchanges.iter().filter(|exchange| process.holds.contains(exchange.hold));
    let mut requests = Vec::new();
    for exchange in sent.take(MOST_SEARCHED) {
        if let Asked::Request(request) = exchange.asked {
            requests.push(request);
        }
    }
    // A short job never renews, and its watchdog's script is still worth seeing.
    let library = &run.plan.libraries[process.library_at(0)];
    if let Some(first) = requests.first().filter(|_| library.watchdog && library.renew == Renew::Compare) {
        requests.push(Request { op: Op::Renew(library.layout()), counter: None, ..*first });
    }
    requests.retain(|request| request.is_script());
    requests.sort_by_cached_key(|request| JOB_ORDER.iter().position(|&name| name == request.script_name()));
    requests.dedup_by_key(|request| request.op);
    requests.iter().filter_map(|request| Some((request.script_name(), request.lua()?))).collect()
}
