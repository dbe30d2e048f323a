//! The run on one key as a Mermaid sequence diagram.

use std::fmt::Write;

use super::monitor::Line;
use crate::analysis::{Run, WindowKind};
use crate::trace::{Asked, CallResult, ChangedBy, Event, HoldEvent, HoldId, JobEvent, Party, SessionOp};

use crate::scenario::{MS, Micros};
use crate::text::{Lang, timeline as words};

/// Mermaid cannot draw much more than this.
const MOST_LINES: usize = 200;

/// Mermaid reads most punctuation as syntax, and takes entity codes in its place.
fn escape(text: &str) -> String {
    let plain = |char: char| {
        char.is_ascii_alphanumeric()
            || (!char.is_ascii() && !char.is_whitespace())
            || " .,:()+-_/=".contains(char)
    };
    text.chars()
        .map(|char| if plain(char) { char.to_string() } else { format!("#{};", char as u32) })
        .collect()
}

pub fn diagram(run: &Run, lang: Lang) -> String {
    let (plan, key) = (&run.plan, run.findings.keys[0]);
    let client = |hold: HoldId| {
        Some(&plan.holds[hold]).filter(|hold| hold.key == key).map(|hold| Party::Process(hold.process))
    };
    let mut lines: Vec<(Micros, Party, Option<Party>, String)> = Vec::new();
    // A waiter's polls all say the same, so only a change of command or of outcome is drawn.
    let mut said = vec![None; plan.holds.len() * plan.servers.nodes];
    for exchange in &run.trace.exchanges {
        let Some(from) = client(exchange.hold) else { continue };
        let name = match exchange.asked {
            Asked::Request(request) if request.is_script() => request.script_name(),
            Asked::Request(request) => request.command(),
            Asked::Session(request) => request.op.word(),
            Asked::Wait { .. } => continue,
        };
        let is_renewal = match exchange.asked {
            Asked::Request(request) => request.script_name() == "renew",
            Asked::Session(request) => request.op == SessionOp::KeepAlive,
            Asked::Wait { .. } => false,
        };
        let gist = Some((name, exchange.handled.map(|it| it.1)));
        let is_repeat = std::mem::replace(
            &mut said[exchange.hold.index() * plan.servers.nodes + exchange.node.index()],
            gist,
        ) == gist;
        if lines.len() <= MOST_LINES && (!is_repeat || is_renewal) {
            let reply = Line::new(exchange, plan).reply.unwrap_or_else(|| lang.of(words::WIPED).into());
            lines.push((
                exchange.logged_at(),
                from,
                Some(Party::Node(exchange.node)),
                format!("{name} = {reply}"),
            ));
        }
    }
    for &(at, event) in &run.trace.events {
        let (from, to, text) = match event {
            Event::Job(thread, JobEvent::Read { version, .. }) => {
                (client(plan.threads[thread].hold), Some(Party::Database), lang.reads(version))
            }
            Event::Job(thread, JobEvent::Write { accepted, .. }) => {
                let is_bad =
                    || run.findings.bad_writes.iter().any(|write| (write.at, write.thread) == (at, thread));
                (
                    client(plan.threads[thread].hold),
                    Some(Party::Database),
                    lang.of(if !accepted {
                        words::WRITE_REFUSED
                    } else if is_bad() {
                        words::BAD_WRITE
                    } else {
                        words::WRITES
                    })
                    .into(),
                )
            }
            // Redisson's reply for success is (nil), which reads as a failure.
            Event::Hold(hold, HoldEvent::Returned(CallResult::Acquired { .. })) => {
                (client(hold), None, lang.of(words::HOLDS).into())
            }
            Event::Key { node, key: changed, by: ChangedBy::Expiry, .. } if changed == key => {
                (Some(Party::Node(node)), None, lang.of(words::EXPIRES).into())
            }
            Event::Promoted { node } => (Some(Party::Node(node)), None, lang.of(words::PROMOTED).into()),
            _ => continue,
        };
        lines.extend(from.map(|from| (at, from, to, text)));
        if lines.len() > 3 * MOST_LINES {
            break;
        }
    }
    for incident in run.findings.history.incidents.iter().take(MOST_LINES) {
        let on = incident.on.or(plan.faults[incident.fault].on.first().copied());
        lines.extend(on.map(|on| (incident.from, on, None, lang.incident(incident, plan))));
    }
    for window in run
        .findings
        .windows
        .iter()
        .filter(|window| window.kind == WindowKind::DoubleHold && window.key == key)
        .take(MOST_LINES)
    {
        lines.extend(
            window
                .holds
                .last()
                .and_then(|&hold| client(hold))
                .map(|on| (window.from, on, None, lang.double_hold(window.to - window.from))),
        );
    }
    lines.sort_by_key(|line| line.0);
    let is_cut = lines.len() > MOST_LINES;
    lines.truncate(MOST_LINES);

    let mut out = String::from("sequenceDiagram\n");
    for party in
        plan.parties().filter(|&party| lines.iter().any(|line| line.1 == party || line.2 == Some(party)))
    {
        let name = match plan.party_name(party) {
            name if party.as_node().is_some() => format!("{} {name}", lang.store(plan)),
            _ if party == Party::Database => lang.of(words::DATABASE).into(),
            name => name,
        };
        _ = writeln!(out, "    participant p{} as {}", party.number(), escape(&name).replace(':', "#58;"));
    }
    let last = lines.last().map(|line| (line.0, line.1, None, "…".into())).filter(|_| is_cut);
    for (at, from, to, text) in lines.into_iter().chain(last) {
        let text = escape(&format!("{} · {text}", lang.instant(at, plan.clock, MS)));
        _ = match to {
            Some(to) => writeln!(out, "    p{}->>p{}: {text}", from.number(), to.number()),
            None => writeln!(out, "    Note over p{}: {text}", from.number()),
        };
    }
    out
}
