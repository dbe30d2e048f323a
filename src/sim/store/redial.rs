//! Clients whose library comes back to a crashed node on a schedule, and not when it needs the node.

use super::Store;
use crate::client::Reconnect;
use crate::redis::Error;
use crate::scenario::Micros;
use crate::sim::Stream;
use crate::sim::due::{ClientDue, Due, Envelope, ServerDue};
use crate::sim::turns::Rank;
use crate::sim::wire::Wire;
use crate::sim::{node_party, process_party};
use crate::trace::Sink;

/// One process's attempts to reach one node again.
pub(super) struct Redial {
    schedule: Reconnect,
    /// When the next attempt is due, or the one that succeeded was made.
    at: Micros,
    attempts: u32,
    stream: Stream,
    /// The requests that wait in the client. While there are any, the next attempt is in the event queue.
    pub waiting: Vec<Envelope>,
}

impl Redial {
    fn plan_next(&mut self) {
        let Reconnect { first, longest, jitter, tick, .. } = self.schedule;
        let gap = (first << self.attempts.min(16)).min(longest) + self.stream.draw(jitter);
        self.at += if tick > 0 { (gap / tick + 1) * tick } else { gap };
        self.attempts += 1;
    }
}

fn schedule(at: Micros, node: usize, process: usize, wire: &mut Wire<impl Sink>) {
    let due = Due::Client(process as u16, ClientDue::Redial { node: node as u8 });
    wire.queue.schedule(at, Rank::Ordinary, due);
}

impl Store<'_> {
    /// Every connection to the node has just broken.
    pub(super) fn hang_up(&mut self, node: usize, wire: &mut Wire<impl Sink>) {
        if self.plan.libraries.iter().any(|library| library.reconnect.is_some()) {
            wire.charge(self.plan.processes.len());
            let redials = &mut self.nodes[node].redials;
            redials.resize_with(self.plan.processes.len(), || None);
            redials.iter_mut().for_each(|slot| drop(slot.take_if(|redial| redial.waiting.is_empty())));
        }
    }

    /// Keeps or refuses a request whose process is not connected yet. Returns whether it did.
    #[cold]
    pub(super) fn intercept(
        &mut self,
        index: usize,
        envelope: &Envelope,
        wire: &mut Wire<impl Sink>,
    ) -> bool {
        let (node, process) = (&mut self.nodes[index], usize::from(envelope.caller.process));
        let Some(reconnect) = self.plan.library_of(process.into(), wire.now).reconnect else { return false };
        let redial = node.redials[process].get_or_insert_with(|| {
            let name = wire.network.stream_name(process_party(process)).and_text("redial");
            let stream = name.and(index as u64).stream();
            Redial { schedule: reconnect, at: node.crashed_at, attempts: 0, stream, waiting: Vec::new() }
        });
        if redial.waiting.is_empty() {
            while redial.at < if node.down > 0 { wire.now + 1 } else { node.restarted_at } {
                redial.plan_next();
                wire.charge(8);
            }
            if redial.at <= wire.now {
                return false;
            }
            if reconnect.queues_for == 0 {
                self.refuse(index, envelope, Error::Refused, wire);
                return true;
            }
            schedule(redial.at, index, process, wire);
        }
        redial.waiting.push(*envelope);
        true
    }

    pub fn redial(&mut self, index: usize, process: usize, wire: &mut Wire<impl Sink>) {
        let node = &mut self.nodes[index];
        let is_due = |redial: &&mut Redial| redial.at <= wire.now && !redial.waiting.is_empty();
        let Some(redial) = node.redials[process].as_mut().filter(is_due) else { return };
        redial.at = wire.now;
        let connects = node.down == 0 && !wire.network.is_cut(process_party(process), node_party(index));
        if !connects {
            redial.plan_next();
            if !redial.attempts.is_multiple_of(redial.schedule.queues_for) {
                return schedule(redial.at, index, process, wire);
            }
        }
        for envelope in std::mem::take(&mut redial.waiting) {
            match connects {
                true => self.deliver(index, &ServerDue::Request(envelope), wire),
                false => self.refuse(index, &envelope, Error::Refused, wire),
            }
        }
    }
}
