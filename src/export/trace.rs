//! The whole trace as JSON, one event or command to a line.

use std::fmt::Write;

use super::monitor::Line;
use crate::analysis::Run;
use crate::plan::Plan;
use crate::scenario::time::decimal;
use crate::scenario::{MS, Micros};
use crate::trace::{CallResult, ChangedBy, Ending, Event, HoldEvent, JobEvent, NodeId, Party};

/// One JSON object, written as it goes. A long trace would not fit in memory as a tree of values.
struct Object<'a>(&'a mut String);

impl<'a> Object<'a> {
    fn begin(out: &'a mut String) -> Self {
        out.push_str(if out.ends_with('[') { "\n    {" } else { ",\n    {" });
        Object(out)
    }

    fn raw(&mut self, name: &str, value: &dyn std::fmt::Display) -> &mut Self {
        let comma = if self.0.ends_with('{') { "" } else { ", " };
        _ = write!(self.0, "{comma}\"{name}\": {value}");
        self
    }

    fn text(&mut self, name: &str, value: &str) -> &mut Self {
        self.raw(name, &serde_json::to_string(value).unwrap_or_default())
    }

    fn time(&mut self, name: &str, time: Option<Micros>) -> &mut Self {
        self.raw(name, &time.map_or_else(|| "null".into(), |time| decimal(time, MS)))
    }

    fn event(&mut self, name: &str) -> &mut Self {
        self.text("event", name)
    }
}

impl Drop for Object<'_> {
    fn drop(&mut self) {
        self.0.push('}');
    }
}

fn ending_word(ending: Ending) -> &'static str {
    match ending {
        Ending::Finished => "finished",
        Ending::LockFailed => "lock-failed",
        Ending::ReadFailed => "read-failed",
        Ending::Aborted => "aborted",
        Ending::Interrupted => "interrupted",
        Ending::Crashed => "crashed",
    }
}

fn describe_job_event(event: JobEvent, object: &mut Object) {
    match event {
        JobEvent::Began => object.event("job-began"),
        JobEvent::Ended(ending) => object.event("job-ended").text("result", ending_word(ending)),
        JobEvent::StepDone(action) => object.event("step-done").text("step", action.word()),
        JobEvent::ReadFailed => object.event("read-failed"),
        JobEvent::Read { version, .. } => object.event("read").raw("version", &version),
        JobEvent::Write { accepted, .. } => object.event("write").raw("accepted", &accepted),
    };
}

fn describe_hold_event(event: HoldEvent, plan: &Plan, object: &mut Object) {
    let answer =
        |answer: Option<bool>, words: [&'static str; 3]| words[answer.map_or(2, |yes| usize::from(!yes))];
    match event {
        HoldEvent::LockCalled { owner, .. } => {
            object.event("lock-called").text("owner", &plan.names.atom_text(crate::redis::Atom::Word(owner)))
        }
        HoldEvent::UnlockCalled { .. } => object.event("unlock-called"),
        HoldEvent::Returned(CallResult::Acquired { token }) => {
            object.event("lock-returned").text("result", "acquired").raw("token", &token)
        }
        HoldEvent::Returned(CallResult::GaveUp) => object.event("lock-returned").text("result", "gave-up"),
        HoldEvent::Returned(CallResult::Failed) => object.event("lock-returned").text("result", "error"),
        HoldEvent::Returned(CallResult::Checked { held }) => {
            object.event("check-returned").text("result", answer(held, ["held", "lost", "error"]))
        }
        HoldEvent::Returned(CallResult::Unlocked { was_ours }) => {
            object.event("unlock-returned").text("result", answer(was_ours, ["released", "lost", "error"]))
        }
        HoldEvent::Renewal(outcome) => object
            .event("renewal")
            .text("result", ["renewed", "refused", "error", "gave-up"][outcome as usize]),
        HoldEvent::RenewalBlocked => object.event("renewal-blocked"),
        HoldEvent::StillRenewing(_) => object.event("still-renewing"),
    };
}

fn describe(event: Event, plan: &Plan, object: &mut Object) {
    let node_name = |node: NodeId| plan.party_name(Party::Node(node));
    match event {
        Event::Job(thread, event) => {
            describe_job_event(event, object.text("client", &plan.thread_name(thread)))
        }
        Event::Hold(hold, event) => {
            describe_hold_event(event, plan, object.text("client", &plan.holder_name(hold)))
        }
        Event::Frozen { process, frozen } => {
            _ = object.text("client", &plan.processes[process].name).event(if frozen {
                "frozen"
            } else {
                "resumed"
            })
        }
        Event::Key { node, key, lock, by } => {
            let event = match (lock, by) {
                (Some(_), _) => "key-set",
                (None, ChangedBy::Expiry) => "key-expired",
                (None, ChangedBy::Eviction) => "key-evicted",
                (None, _) => "key-removed",
            };
            object.text("node", &node_name(node)).event(event).text("key", plan.names.key_text(key));
            if let Some(lock) = lock {
                object.text("owner", &plan.names.atom_text(lock.owner)).time("expires_ms", lock.expires);
            }
        }
        Event::Promoted { node } => _ = object.text("node", &node_name(node)).event("promoted"),
        Event::Demoted { node } => _ = object.text("node", &node_name(node)).event("demoted"),
        Event::FaultBegan { fault, on } | Event::FaultEnded { fault, on } => {
            object.event(if matches!(event, Event::FaultBegan { .. }) {
                "fault-began"
            } else {
                "fault-ended"
            });
            object.raw("fault", &(fault.index() + 1)).text("kind", plan.faults[fault].kind.word());
            if let Some(on) = on {
                object.text("on", &plan.party_name(on));
            }
        }
        Event::RunEnded { .. } => _ = object.event("run-ended"),
    }
}

pub fn json(run: &Run) -> String {
    let mut out = String::from("{\n  \"events\": [");
    for &(at, event) in &run.trace.events {
        describe(event, &run.plan, Object::begin(&mut out).time("at_ms", Some(at)));
    }
    _ = write!(out, "\n  ],\n  \"command_count\": {},\n  \"commands\": [", run.trace.commands);
    for exchange in &run.trace.exchanges {
        let (line, mut object) = (Line::new(exchange, &run.plan), Object::begin(&mut out));
        object
            .time("sent_ms", Some(exchange.sent_at))
            .time("handled_ms", exchange.handled.map(|it| it.0))
            .time("answered_ms", exchange.answered_at);
        object.text("client", &line.client).text("node", &line.node).text("command", &line.command);
        if let Some(reply) = line.reply {
            object.text("reply", &reply);
        }
    }
    out + "\n  ]\n}\n"
}
