//! One server that is not Redis: a Kubernetes API server with its Leases, or a database with its advisory locks.

mod advisory;
mod leases;
mod pooler;

use rustc_hash::FxHashSet;

use super::{DataRules, Envelope, Health, Host, Inbound, Operation, Outbound, Task};
use crate::net::ConnectionId;
use crate::random::Chance;
use crate::redis::{Key, Reply};
use crate::scenario::Micros;
use crate::trace::{Exchange, NodeId};
use advisory::{AdvisoryLocks, Timeout};
use leases::Leases;
pub use pooler::POOL_SIZE;

#[derive(Clone, Copy, Debug)]
pub enum StandaloneTask {
    /// A Lease may have gone unrenewed for its whole duration.
    Lapse(Key),
    Timeout(Timeout),
}

#[derive(Clone)]
enum Locks {
    Leases(Leases),
    Advisory(AdvisoryLocks),
}

/// What it deals with in turn, and not at all while it is paused.
#[derive(Clone, Copy)]
enum Input {
    Packet(ConnectionId, Inbound),
    Timeout(Timeout),
}

#[derive(Clone)]
pub struct Standalone {
    health: Health,
    inbox: Vec<Input>,
    locks: Locks,
}

impl Standalone {
    fn of(locks: Locks) -> Self {
        Standalone { health: Health::default(), inbox: Vec::new(), locks }
    }

    pub(super) fn api_server(lock_keys: usize, chance: Chance) -> Self {
        Standalone::of(Locks::Leases(Leases::new(lock_keys, chance)))
    }

    pub(super) fn database(lock_keys: usize, rules: &DataRules) -> Self {
        Standalone::of(Locks::Advisory(AdvisoryLocks::new(lock_keys, rules)))
    }

    pub(super) fn health(&self, _: NodeId) -> &Health {
        &self.health
    }

    #[inline(never)]
    pub(super) fn receive(&mut self, _: NodeId, from: ConnectionId, packet: &Inbound, host: &mut impl Host) {
        self.take(Input::Packet(from, *packet), host);
    }

    pub(super) fn perform(&mut self, task: StandaloneTask, host: &mut impl Host) {
        match (task, &mut self.locks) {
            // Nothing happens on the server then, so it need not run.
            (StandaloneTask::Lapse(key), Locks::Leases(leases)) => leases.look_at(key, host),
            (StandaloneTask::Lapse(_), Locks::Advisory(_)) => {}
            (StandaloneTask::Timeout(timeout), _) => self.take(Input::Timeout(timeout), host),
        }
    }

    fn take(&mut self, input: Input, host: &mut impl Host) {
        match (input, &mut self.locks) {
            _ if self.health.is_down() => {}
            _ if !self.health.is_running() => self.inbox.push(input),
            (Input::Packet(from, Inbound::Request(envelope)), locks) => {
                let Operation::Session(request) = envelope.operation else { return };
                match locks {
                    Locks::Leases(leases) => leases.serve(from, &envelope, &request, host),
                    Locks::Advisory(locks) => locks.serve(from, &envelope, host),
                }
            }
            (Input::Packet(from, Inbound::HangUp), Locks::Advisory(locks)) => locks.on_hang_up(from, host),
            (Input::Timeout(timeout), Locks::Advisory(locks)) => locks.on_timeout(timeout, host),
            (Input::Packet(..) | Input::Timeout(_), _) => {}
        }
    }

    pub(super) fn pause(&mut self, _: NodeId, _: &mut impl Host) {
        self.health.pause();
    }

    pub(super) fn resume(&mut self, _: NodeId, host: &mut impl Host) {
        self.health.resume();
        let mut inbox = std::mem::take(&mut self.inbox);
        if let Locks::Leases(_) = self.locks {
            drop_cancelled(&mut inbox);
        }
        for input in inbox {
            self.take(input, host);
        }
    }

    /// Leases are in etcd, and advisory locks only in memory.
    pub(super) fn crash(&mut self, host: &mut impl Host) {
        self.health.crash(host.now());
        self.inbox.clear();
        if let Locks::Advisory(locks) = &mut self.locks {
            locks.forget_all(host);
        }
    }

    pub(super) fn restart(&mut self, _: NodeId, _: &mut impl Host) {
        self.health.restart();
    }

    pub(super) fn is_clear(&self) -> bool {
        match &self.locks {
            Locks::Leases(leases) => leases.is_clear(),
            Locks::Advisory(locks) => locks.is_clear(),
        }
    }
}

/// An API server reads a request together with its cancellation, and does not carry it out.
fn drop_cancelled(inbox: &mut Vec<Input>) {
    let hang_up =
        |input: &Input| if let Input::Packet(from, Inbound::HangUp) = *input { Some(from) } else { None };
    let cancelled: FxHashSet<ConnectionId> = inbox.iter().filter_map(hang_up).collect();
    inbox.retain(|input| !matches!(input, Input::Packet(from, _) if cancelled.contains(from)));
}

fn schedule(at: Micros, task: StandaloneTask, host: &mut impl Host) {
    host.schedule(at, Task::Standalone(task));
}

/// Sends a packet, and logs it as this reply.
fn answer(to: ConnectionId, envelope: &Envelope, packet: Outbound, reply: Reply, host: &mut impl Host) {
    let answered_at = host.reply(to, packet);
    host.log(Exchange { answered_at, ..envelope.handled(NodeId::FIRST, host.now(), reply) });
}
