//! The run on one key, and on the others that its jobs lock, as a Mermaid sequence diagram.

use std::collections::HashMap;
use std::fmt::Write;

use super::monitor::Line;
use crate::analysis::{Run, WindowKind};
use crate::redis::Key;
use crate::scenario::{MS, Micros};
use crate::text::{Lang, timeline as words};
use crate::trace::{Asked, CallResult, ChangedBy, Event, HoldEvent, HoldId, JobEvent, Party, ThreadId};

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

/// An arrow, or with nobody to go to, a note.
struct Message {
    at: Micros,
    from: Party,
    to: Option<Party>,
    text: String,
}

impl Message {
    fn arrow(at: Micros, from: Party, to: Party, text: impl Into<String>) -> Self {
        Message { at, from, to: Some(to), text: text.into() }
    }

    fn note(at: Micros, over: Party, text: impl Into<String>) -> Self {
        Message { at, from: over, to: None, text: text.into() }
    }

    fn involves(&self, party: Party) -> bool {
        self.from == party || self.to == Some(party)
    }
}

struct Diagram<'a> {
    run: &'a Run,
    /// For each key, whether it is drawn.
    is_drawn: Vec<bool>,
    lang: Lang,
}

impl Diagram<'_> {
    /// `None` for a hold on another key.
    fn client(&self, hold: HoldId) -> Option<Party> {
        let hold = &self.run.plan.holds[hold];
        self.is_drawn[hold.key.index()].then_some(Party::Process(hold.process))
    }

    /// With the key's name, where there can be a doubt.
    fn about(&self, key: Key, text: &str) -> String {
        let plan = &self.run.plan;
        if plan.names_keys() { format!("{}: {text}", plan.names.key_text(key)) } else { text.into() }
    }

    /// A waiter's polls all say the same, so only a change of command or of outcome is drawn.
    fn commands(&self) -> impl Iterator<Item = Message> {
        let mut last_said = HashMap::new();
        self.run.trace.exchanges.iter().filter_map(move |exchange| {
            let client = self.client(exchange.hold)?;
            let (name, is_renewal) = match exchange.asked {
                Asked::Request(request) => {
                    let name = if request.is_script() { request.script_name() } else { request.command() };
                    (name, request.script_name() == "renew")
                }
                Asked::Session(request) => (request.op.word(), request.op.is_renewal()),
                Asked::Wait { .. } => return None,
            };
            let gist = (name, exchange.handled.map(|(_, reply)| reply));
            let is_repeat = last_said.insert((exchange.hold, exchange.node), gist) == Some(gist);
            if is_repeat && !is_renewal {
                return None;
            }
            let reply = Line::new(exchange, &self.run.plan).reply;
            let text = format!("{name} = {}", reply.as_deref().unwrap_or(self.lang.of(words::WIPED)));
            let text = self.about(self.run.plan.holds[exchange.hold].key, &text);
            Some(Message::arrow(exchange.logged_at(), client, Party::Node(exchange.node), text))
        })
    }

    fn event(&self, at: Micros, event: Event) -> Option<Message> {
        let lang = self.lang;
        let client_of = |thread: ThreadId| self.client(self.run.plan.first_hold(thread));
        Some(match event {
            Event::Job(thread, JobEvent::Read { row, .. }) => {
                Message::arrow(at, client_of(thread)?, Party::Database, lang.reads(row, &self.run.plan.data))
            }
            Event::Job(thread, JobEvent::Called { service, took_effect, .. }) => {
                let outcome = self.run.findings.call_outcome(thread, at, service, took_effect);
                Message::note(at, client_of(thread)?, lang.call(service, outcome, &self.run.plan))
            }
            Event::Job(thread, JobEvent::Staged) => {
                Message::arrow(at, client_of(thread)?, Party::Database, lang.of(words::UNCOMMITTED))
            }
            Event::Job(thread, JobEvent::WaitsForRow(_)) => {
                Message::note(at, client_of(thread)?, lang.of(words::WAITS_FOR_ROW))
            }
            Event::Job(thread, JobEvent::TransactionEnded { committed }) => {
                let ending = if committed { words::COMMITTED } else { words::ROLLED_BACK };
                Message::arrow(at, client_of(thread)?, Party::Database, lang.of(ending))
            }
            Event::Job(thread, JobEvent::Write { accepted, .. }) => Message::arrow(
                at,
                client_of(thread)?,
                Party::Database,
                self.write_outcome(at, thread, accepted),
            ),
            // Redisson's reply for success is (nil), which reads as a failure.
            Event::Hold(hold, HoldEvent::Returned(CallResult::Acquired { .. })) => Message::note(
                at,
                self.client(hold)?,
                self.about(self.run.plan.holds[hold].key, lang.of(words::HOLDS)),
            ),
            Event::Key { node, key, by: ChangedBy::Expiry, .. } if self.is_drawn[key.index()] => {
                Message::note(at, Party::Node(node), self.about(key, lang.of(words::EXPIRES)))
            }
            Event::Promoted { node } => Message::note(at, Party::Node(node), lang.of(words::PROMOTED)),
            _ => return None,
        })
    }

    fn write_outcome(&self, at: Micros, thread: ThreadId, accepted: bool) -> &'static str {
        self.lang.of(if !accepted {
            words::WRITE_REFUSED
        } else if self
            .run
            .findings
            .bad_writes
            .iter()
            .any(|bad| bad.write.at == at && bad.write.thread == thread)
        {
            words::BAD_WRITE
        } else {
            words::WRITES
        })
    }

    fn faults(&self) -> impl Iterator<Item = Message> {
        let plan = &self.run.plan;
        self.run.findings.history.incidents.iter().filter_map(|incident| {
            let victim = incident.on.or(plan.faults[incident.fault].on.first().copied())?;
            Some(Message::note(incident.from, victim, self.lang.incident(incident, plan)))
        })
    }

    fn double_holds(&self) -> impl Iterator<Item = Message> {
        let windows = self.run.findings.windows.iter().filter(|window| window.kind == WindowKind::DoubleHold);
        windows.filter_map(|window| {
            let newcomer = self.client(*window.holds.last()?)?;
            Some(Message::note(window.from, newcomer, self.lang.double_hold(window.to - window.from)))
        })
    }

    fn deadlock(&self) -> impl Iterator<Item = Message> {
        let plan = &self.run.plan;
        self.run.findings.measures.deadlock.iter().map(|blocked| {
            let waiter = &plan.holds[blocked.waiter];
            let text = self.about(waiter.key, &self.lang.waits_for(&plan.holder_name(blocked.holder)));
            Message::note(blocked.since, Party::Process(waiter.process), text)
        })
    }

    /// In order of time. One past the most that can be drawn shows that there are more.
    fn messages(&self) -> Vec<Message> {
        let enough = MOST_LINES + 1;
        let events = self.run.trace.events.iter().filter_map(|&(at, event)| self.event(at, event));
        let mut messages: Vec<Message> = self.commands().take(enough).collect();
        messages.extend(events.take(enough));
        messages.extend(self.faults().take(enough));
        messages.extend(self.double_holds().take(enough));
        messages.extend(self.deadlock().take(enough));
        messages.sort_by_cached_key(|message| message.at);
        messages
    }

    fn name_of(&self, party: Party) -> String {
        let plan = &self.run.plan;
        match party {
            Party::Node(_) => format!("{} {}", self.lang.store(plan), plan.party_name(party)),
            Party::Database => self.lang.of(words::DATABASE).into(),
            _ => plan.party_name(party),
        }
    }
}

pub fn diagram(run: &Run, lang: Lang) -> String {
    let (plan, worst) = (&run.plan, run.findings.keys[0]);
    let mut is_drawn = vec![false; plan.lock_keys];
    let in_deadlock = run.findings.measures.deadlock.iter().map(|blocked| plan.holds[blocked.waiter].thread);
    for thread in plan.threads_around(worst).chain(in_deadlock) {
        plan.threads[thread].holds.iter().for_each(|hold| is_drawn[plan.holds[hold].key.index()] = true);
    }
    let diagram = Diagram { run, is_drawn, lang };
    let mut messages = diagram.messages();
    if messages.len() > MOST_LINES {
        messages.truncate(MOST_LINES);
        let last = &messages[MOST_LINES - 1];
        messages.push(Message::note(last.at, last.from, "…"));
    }

    let mut out = String::from("sequenceDiagram\n");
    for party in run.plan.parties().filter(|&party| messages.iter().any(|message| message.involves(party))) {
        let name = escape(&diagram.name_of(party)).replace(':', "#58;");
        _ = writeln!(out, "    participant p{} as {name}", party.number());
    }
    for Message { at, from, to, text } in messages {
        let text = escape(&format!("{} · {text}", lang.instant(at, run.plan.clock, MS)));
        _ = match to {
            Some(to) => writeln!(out, "    p{}->>p{}: {text}", from.number(), to.number()),
            None => writeln!(out, "    Note over p{}: {text}", from.number()),
        };
    }
    out
}
