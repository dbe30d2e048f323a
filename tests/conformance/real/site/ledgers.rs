//! Reads what a read-write lock, a fair lock or a semaphore keeps, and tells the trace of its seats.

use leaseline::redis::{Answer, Atom, Key, Layout};
use leaseline::scenario::{Action, Micros, SECOND};
use leaseline::trace::{ChangedBy, Event, HoldEvent, NodeId, Seat, Stored};

use super::{Node, Site};
use crate::Result;
use crate::real::deployment::Effect;
use crate::real::owners::{Call, Owners};
use crate::real::takers::Shown;
use crate::resp::words;

/// A waiter that could have got in for this long will not.
const OVERSLEPT: Micros = 3 * SECOND;

fn texts(answer: &Answer) -> Vec<&str> {
    let Answer::Array(items) = answer else { return Vec::new() };
    items
        .iter()
        .filter_map(|item| if let Answer::Bulk(text) = item { Some(text.as_str()) } else { None })
        .collect()
}

/// What goes beside a key, read in the same transaction.
pub(super) fn reads(key: &str) -> [Vec<String>; 3] {
    [
        format!("LRANGE redisson_lock_queue:{{{key}}} 0 -1"),
        format!("ZRANGE redisson_lock_alive:{{{key}}} 0 -1 WITHSCORES"),
        format!("ZRANGE redisson_lock_timeout:{{{key}}} 0 -1 WITHSCORES"),
    ]
    .map(|line| words(&line))
}

/// Each waiter with its deadline, from the answers to [`reads`].
pub(super) fn queue(answers: &[Answer]) -> Vec<(String, i64)> {
    let [queue, alive, timeouts] = answers else { return Vec::new() };
    let scores = [texts(alive), texts(timeouts)].concat();
    let deadline = |waiter| scores.chunks(2).find(|pair| pair[0] == waiter)?[1].parse().ok();
    texts(queue).into_iter().map(|waiter| (waiter.into(), deadline(waiter).unwrap_or(0))).collect()
}

/// The holders in a read-write lock's hash.
pub(super) fn sharers(fields: &Answer) -> Vec<String> {
    let fields = texts(fields);
    fields
        .iter()
        .filter(|&&field| field != "mode" && fields.contains(&"mode"))
        .map(|&field| field.into())
        .collect()
}

impl Node {
    fn count(&self, key: &str) -> Result<Option<Option<i64>>> {
        let count = |answer| if let Answer::Bulk(count) = answer { count.parse().ok() } else { None };
        Ok(self.ask_if_running(&[words(&format!("GET {key}"))])?.map(count))
    }
}

impl Site {
    pub(super) fn is_semaphore(&self, key: Key) -> bool {
        self.network.plan.semaphores.iter().any(|&(other, _)| other == key)
    }

    pub(super) fn note_permit(&self, effect: Effect) {
        if self.is_semaphore(effect.key) {
            self.seen[0].lock().unwrap().keys[effect.key.index()].permits.on_return(effect);
        }
    }

    pub(super) fn look_at_semaphore(&self, key: Key, owners: &Owners) -> Result<()> {
        let (plan, log) = (&self.network.plan, &self.network.log);
        let seen = &mut self.seen[0].lock().unwrap().keys[key.index()];
        if let Some(count) = self.nodes[0].count(plan.names.key_text(key))? {
            let calls: Vec<Call> =
                owners.calls.lock().unwrap().iter().copied().filter(|it| it.key == key).collect();
            seen.permits.on_count(count, &calls, plan, log.now());
        }
        let shown = Shown {
            lock: seen.permits.free.map(|free| Stored { owner: Atom::Int(free), expires: None }),
            seats: seen.permits.takers.iter().copied().map(Seat::Holder).collect(),
        };
        seen.show(shown, (NodeId::FIRST, key), ChangedBy::Store, log);
        Ok(())
    }

    /// Those who would get in if they tried.
    pub(super) fn record_sleepers(&self, owners: &Owners) {
        let (plan, log) = (&self.network.plan, &self.network.log);
        for call in owners.calls.lock().unwrap().iter().filter(|call| call.action == Action::Lock) {
            let Some(hold) = plan.hold_of(call.owner, call.key) else { continue };
            let seen = &self.seen[0].lock().unwrap().keys[call.key.index()];
            let library = plan.library_of(plan.holds[hold].process, 0);
            let is_admitted = match library.layout() {
                Layout::Permits => seen.permits.free > Some(0),
                Layout::Queue(_) => {
                    seen.shown.lock.is_none()
                        && seen.shown.seats.first().is_none_or(|next| next.owner() == call.owner)
                }
                _ => false,
            };
            if is_admitted && library.wait.is_none() && log.now() - seen.changed_at > OVERSLEPT {
                log.record(Event::Hold(hold, HoldEvent::NeverWoken));
            }
        }
    }
}
