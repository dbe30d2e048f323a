//! The engine against scenarios whose answers were worked out from the model's rules, not from a run.

/// Makes a test of each scenario, which must meet its `expect` and, after `=>`, lead with that cause.
/// A scenario with no `client` has [`PAIR`].
macro_rules! cases {
    ($($name:ident: $text:literal $(=> $why:pat)?,)*) => {$(
        #[test]
        fn $name() {
            let _run = crate::meeting_expectations($text);
            $(
                let why = crate::leading_cause(&_run);
                assert!(matches!(why, Some($why)), "the cause was {why:?}");
            )?
        }
    )*};
}

mod advisory;
mod bundled;
mod client_faults;
mod connections;
mod consensus;
mod data;
mod effects;
mod failover;
mod jobs;
mod leader_election;
mod libraries;
mod measured;
mod quorum;
mod reads;
mod real_jobs;
mod redis;
mod redisson;
mod runs;
mod server_faults;
mod settings;
mod sharing;
#[path = "../support/mod.rs"]
mod support;
mod versions;

use leaseline::analysis::{Run, Why, WindowKind};
use leaseline::trace::{HoldId, NodeId};

/// A takes the lock at once for 40 s. B asks for it at 1 s, and needs it for 5 s.
const PAIR: &str = "client = [{ name = 'A', work = '40s' }, { name = 'B', start = '1s', work = '5s' }]";

fn with_clients(text: &str) -> String {
    if text.contains("client = ") { text.into() } else { format!("{PAIR}\n{text}") }
}

fn run(text: &str) -> Run {
    Run::new(support::load(&with_clients(text)).1)
}

fn meeting_expectations(text: &str) -> Run {
    support::meeting_expectations(&with_clients(text))
}

/// Of the first double hold, else the first bad write or repeated call, else the first window.
fn leading_cause(run: &Run) -> Option<Why> {
    let windows = &run.findings.windows;
    let overlap = windows.iter().find(|window| window.kind == WindowKind::DoubleHold);
    let reason = match (overlap, run.findings.bad_writes.first(), run.findings.duplicate_calls.first()) {
        (None, Some(write), _) => run.bad_write_reason(write),
        (None, None, Some(call)) => run.duplicate_reason(call),
        _ => run.window_reason(overlap.or(windows.first())?),
    };
    Some(reason.why)
}

const R2: NodeId = NodeId::from_raw_unchecked(1);
const SECOND_HOLD: HoldId = HoldId::from_raw_unchecked(1);
