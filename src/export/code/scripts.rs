//! The model's own Lua for a library's scripts.

use crate::analysis::Run;
use crate::redis::{Op, Request};
use crate::scenario::Renew;
use crate::trace::{Asked, ProcessId};

/// The name and Lua of each script that the process's library uses, in the order of a job.
pub fn scripts(run: &Run, process: ProcessId) -> Vec<(&'static str, String)> {
    const MOST_SEARCHED: usize = 5_000;
    const JOB_ORDER: [&str; 4] = ["acquire", "expire", "renew", "release"];
    let process = &run.plan.processes[process];
    if !run.plan.servers.is_redis() {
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
