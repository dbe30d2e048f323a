//! The whole trace as JSON, one event or command to a line.

use serde::Serialize;

use super::json::{Lines, Milliseconds};
use super::monitor::Line;
use crate::analysis::Run;
use crate::plan::Plan;
use crate::redis::{Atom, Key};
use crate::scenario::Micros;
use crate::trace::{
    CallResult, ChangedBy, Ending, Event, Exchange, FaultId, HoldEvent, JobEvent, NodeId, Party, Renewal,
    Seat, Stored,
};

pub fn json(run: &Run) -> String {
    let plan = &run.plan;
    let trace = TraceJson {
        events: Lines(run.trace.events.iter().map(|&(at, event)| EventJson::new(at, event, plan))),
        command_count: run.trace.commands,
        commands: Lines(run.trace.exchanges.iter().map(|exchange| CommandJson::new(exchange, plan))),
    };
    serde_json::to_string_pretty(&trace).expect("every key is a string") + "\n"
}

#[derive(Serialize)]
struct TraceJson<Events, Commands> {
    events: Events,
    command_count: u64,
    commands: Commands,
}

#[derive(Serialize)]
struct CommandJson {
    sent_ms: Milliseconds,
    handled_ms: Option<Milliseconds>,
    answered_ms: Option<Milliseconds>,
    client: String,
    node: String,
    command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
}

impl CommandJson {
    fn new(exchange: &Exchange, plan: &Plan) -> Self {
        let Line { client, node, command, reply } = Line::new(exchange, plan);
        CommandJson {
            sent_ms: Milliseconds::from_micros(exchange.sent_at),
            handled_ms: exchange.handled.map(|(at, _)| Milliseconds::from_micros(at)),
            answered_ms: exchange.answered_at.map(Milliseconds::from_micros),
            client,
            node,
            command,
            reply,
        }
    }
}

#[derive(Serialize)]
struct EventJson<'a> {
    at_ms: Milliseconds,
    #[serde(flatten)]
    subject: Option<Subject>,
    #[serde(flatten)]
    happening: Happening<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Subject {
    Client(String),
    Node(String),
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Happening<'a> {
    JobBegan,
    JobEnded { result: &'static str },
    StepDone { step: &'static str },
    ReadFailed,
    TransactionLost,
    ToldToStop,
    Call { service: &'a str, took_effect: bool },
    Read { version: u32 },
    WaitsForRow { behind: String },
    WriteStaged,
    Committed,
    RolledBack,
    KeyKept,
    Write { accepted: bool },
    LockCalled { owner: String },
    LockReturned(LockResult),
    CheckReturned { result: &'static str },
    UnlockCalled,
    UnlockReturned { result: &'static str },
    Renewal { result: &'static str },
    RenewalBlocked,
    StillRenewing,
    StillRefused,
    NeverWoken,
    Frozen,
    Resumed,
    KeySet { key: &'a str, owner: String, expires_ms: Option<Milliseconds> },
    KeyExpired { key: &'a str },
    KeyEvicted { key: &'a str },
    KeyRemoved { key: &'a str },
    SeatTaken(SeatJson<'a>),
    SeatLeft(SeatJson<'a>),
    Promoted,
    Demoted,
    FaultBegan(FaultJson),
    FaultEnded(FaultJson),
    RunEnded,
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
enum LockResult {
    Acquired { token: i64 },
    GaveUp,
    Error,
}

#[derive(Serialize)]
struct SeatJson<'a> {
    key: &'a str,
    owner: String,
    seat: &'static str,
}

#[derive(Serialize)]
struct FaultJson {
    /// Counted from 1.
    fault: usize,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    on: Option<String>,
}

impl FaultJson {
    fn new(fault: FaultId, on: Option<Party>, plan: &Plan) -> Self {
        FaultJson {
            fault: fault.index() + 1,
            kind: plan.faults[fault].kind.word(),
            on: on.map(|party| plan.party_name(party)),
        }
    }
}

impl<'a> EventJson<'a> {
    fn new(at: Micros, event: Event, plan: &'a Plan) -> Self {
        let client = |name| Some(Subject::Client(name));
        let server = |node: NodeId| Some(Subject::Node(plan.party_name(Party::Node(node))));
        let (subject, happening) = match event {
            Event::Job(thread, event) => (client(plan.thread_name(thread)), of_job(event, plan)),
            Event::Hold(hold, event) => (client(plan.holder_name(hold)), of_hold(event, plan)),
            Event::Frozen { process, frozen } => {
                let happening = if frozen { Happening::Frozen } else { Happening::Resumed };
                (client(plan.processes[process].name.clone()), happening)
            }
            Event::Key { node, key, lock, by } => (server(node), of_key(key, lock, by, plan)),
            Event::Seat { node, key, seat, is_taken, .. } => {
                (server(node), of_seat(key, seat, is_taken, plan))
            }
            Event::Promoted { node } => (server(node), Happening::Promoted),
            Event::Demoted { node } => (server(node), Happening::Demoted),
            Event::FaultBegan { fault, on } => (None, Happening::FaultBegan(FaultJson::new(fault, on, plan))),
            Event::FaultEnded { fault, on } => (None, Happening::FaultEnded(FaultJson::new(fault, on, plan))),
            Event::RunEnded { .. } => (None, Happening::RunEnded),
        };
        EventJson { at_ms: Milliseconds::from_micros(at), subject, happening }
    }
}

fn of_job(event: JobEvent, plan: &Plan) -> Happening<'_> {
    match event {
        JobEvent::Began => Happening::JobBegan,
        JobEvent::Ended(ending) => Happening::JobEnded { result: ending_word(ending) },
        JobEvent::StepDone(action, _) => Happening::StepDone { step: action.word() },
        JobEvent::ReadFailed => Happening::ReadFailed,
        JobEvent::TransactionLost => Happening::TransactionLost,
        JobEvent::ToldToStop => Happening::ToldToStop,
        JobEvent::Called { service, took_effect, .. } => {
            Happening::Call { service: plan.service_name(service), took_effect }
        }
        JobEvent::Read { row, .. } => Happening::Read { version: row.version },
        JobEvent::WaitsForRow(behind) => Happening::WaitsForRow { behind: plan.thread_name(behind) },
        JobEvent::Staged => Happening::WriteStaged,
        JobEvent::TransactionEnded { committed: true } => Happening::Committed,
        JobEvent::TransactionEnded { committed: false } => Happening::RolledBack,
        JobEvent::Write { accepted, .. } => Happening::Write { accepted },
    }
}

fn ending_word(ending: Ending) -> &'static str {
    match ending {
        Ending::Finished => "finished",
        Ending::LockFailed => "lock-failed",
        Ending::ReadFailed => "read-failed",
        Ending::RolledBack => "rolled-back",
        Ending::Aborted => "aborted",
        Ending::Interrupted => "interrupted",
        Ending::Crashed => "crashed",
    }
}

fn of_hold(event: HoldEvent, plan: &Plan) -> Happening<'static> {
    match event {
        HoldEvent::LockCalled { owner, .. } => {
            Happening::LockCalled { owner: plan.names.atom_text(Atom::Word(owner)) }
        }
        HoldEvent::UnlockCalled { .. } => Happening::UnlockCalled,
        HoldEvent::Kept(_) => Happening::KeyKept,
        HoldEvent::Returned(result) => of_return(result),
        HoldEvent::Renewal(outcome) => Happening::Renewal { result: renewal_word(outcome) },
        HoldEvent::RenewalBlocked => Happening::RenewalBlocked,
        HoldEvent::StillRenewing(_) => Happening::StillRenewing,
        HoldEvent::StillRefused(_) => Happening::StillRefused,
        HoldEvent::NeverWoken => Happening::NeverWoken,
    }
}

fn of_return(result: CallResult) -> Happening<'static> {
    match result {
        CallResult::Acquired { token } => Happening::LockReturned(LockResult::Acquired { token }),
        CallResult::GaveUp => Happening::LockReturned(LockResult::GaveUp),
        CallResult::Failed => Happening::LockReturned(LockResult::Error),
        CallResult::Checked { held: Some(true) } => Happening::CheckReturned { result: "held" },
        CallResult::Checked { held: Some(false) } => Happening::CheckReturned { result: "lost" },
        CallResult::Checked { held: None } => Happening::CheckReturned { result: "error" },
        CallResult::Unlocked { was_ours: Some(true) } => Happening::UnlockReturned { result: "released" },
        CallResult::Unlocked { was_ours: Some(false) } => Happening::UnlockReturned { result: "lost" },
        CallResult::Unlocked { was_ours: None } => Happening::UnlockReturned { result: "error" },
    }
}

fn renewal_word(outcome: Renewal) -> &'static str {
    match outcome {
        Renewal::Renewed => "renewed",
        Renewal::Refused => "refused",
        Renewal::Failed => "error",
        Renewal::GaveUp => "gave-up",
    }
}

fn of_key(key: Key, lock: Option<Stored>, by: ChangedBy, plan: &Plan) -> Happening<'_> {
    let key = plan.names.key_text(key);
    match (lock, by) {
        (Some(lock), _) => Happening::KeySet {
            key,
            owner: plan.names.atom_text(lock.owner),
            expires_ms: lock.expires.map(Milliseconds::from_micros),
        },
        (None, ChangedBy::Expiry) => Happening::KeyExpired { key },
        (None, ChangedBy::Eviction) => Happening::KeyEvicted { key },
        (None, _) => Happening::KeyRemoved { key },
    }
}

fn of_seat(key: Key, seat: Seat, is_taken: bool, plan: &Plan) -> Happening<'_> {
    let seat = SeatJson {
        key: plan.names.key_text(key),
        owner: plan.names.atom_text(Atom::Word(seat.owner())),
        seat: match seat {
            Seat::Holder(_) => "holder",
            Seat::Waiter(_) => "waiter",
        },
    };
    if is_taken { Happening::SeatTaken(seat) } else { Happening::SeatLeft(seat) }
}
