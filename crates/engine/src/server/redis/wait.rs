//! `WAIT`: a reply is held back until enough replicas have the write, or a second has passed.
//! `WAITAOF` also needs each of them to report that the write is on its disk.

use std::collections::VecDeque;

use super::{RedisServers, RedisTask, schedule};
use crate::net::ConnectionId;
use crate::redis::Reply;
use crate::scenario::{MS, Micros, Persistence, SECOND, Span};
use crate::server::{Acknowledged, Envelope, Host, Outbound, Response, WAIT_TIMEOUT, WaitFor};
use crate::trace::{Asked, Exchange, NodeId};

/// Redis's `repl-timeout`: a silent replica counts as connected for this long.
const REPLICA_TIMEOUT: Micros = 60 * SECOND;

/// A replica reports what is on its disk once a second, by a timer that runs a little slow.
const REPORT_EVERY: Micros = 1005 * MS;

/// When the first and the last replica report a write to be on their disks.
#[derive(Clone, Copy)]
struct Reports {
    first: Micros,
    last: Micros,
}

#[derive(Clone, Copy)]
struct Wait {
    from: ConnectionId,
    envelope: Envelope,
    reply: Reply,
    /// The write that the replicas must have.
    offset: u32,
    replicas: u8,
    ends_at: Micros,
    /// Only `WAITAOF` has them.
    reports: Option<Reports>,
}

/// The replies that one node holds back, oldest first.
#[derive(Clone, Default)]
pub(super) struct Waits {
    waits: VecDeque<Wait>,
    /// None of them needs fewer replicas than this.
    fewest_replicas: u8,
}

impl Waits {
    pub fn clear(&mut self) {
        self.waits.clear();
    }

    /// Returns its position.
    fn add(&mut self, wait: Wait) -> usize {
        if self.waits.is_empty() || wait.replicas < self.fewest_replicas {
            self.fewest_replicas = wait.replicas;
        }
        self.waits.push_back(wait);
        self.waits.len() - 1
    }
}

impl RedisServers<'_> {
    /// The answer to `INFO REPLICATION`.
    pub(super) fn count_replicas(&self, node: NodeId, envelope: &Envelope, now: Micros) -> Response {
        let count = self.replicas_heard(node, REPLICA_TIMEOUT, now);
        let acknowledged = Some(Acknowledged { wanted: count, got: count });
        Response { id: envelope.id, reply: Reply::Ok, acknowledged }
    }

    /// The request has run. A client that knows of no replicas sends no `WAIT`.
    pub(super) fn answer_when_replicated(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        envelope: &Envelope,
        reply: Reply,
        has_written: bool,
        host: &mut impl Host,
    ) {
        let handled = envelope.handled(node, host.now(), reply);
        let replicas = match envelope.wait_for {
            WaitFor::Nobody | WaitFor::Uncounted => 0,
            WaitFor::Replicas(count) => count,
            WaitFor::Connected => self.replicas_heard(node, REPLICA_TIMEOUT, host.now()),
        };
        let ends_at = host.now() + WAIT_TIMEOUT;
        // `WAIT` is about its own connection's writes. A resend comes on another, unless it keeps its latch.
        let follows_a_write = has_written || envelope.id.resend == 0 || envelope.latched;
        let offset = if follows_a_write { self.nodes[node].offset } else { 0 };
        let mut wait = Wait { from, envelope: *envelope, reply, offset, replicas, ends_at, reports: None };
        if replicas == 0 {
            let answered_at = wait.answer(0, host);
            return host.log(Exchange { answered_at, ..handled });
        }
        host.log(handled);
        schedule(ends_at, RedisTask::WaitOver(node), host);
        // A script that was refused has nothing to get onto a disk.
        if has_written && envelope.durable && self.config.persistence != Persistence::None {
            wait.reports = Some(self.await_reports(node, replicas, host));
        }
        let position = self.nodes[node].waits.add(wait);
        self.answer_if_over(node, position, host);
    }

    fn await_reports(&mut self, node: NodeId, replicas: u8, host: &mut impl Host) -> Reports {
        let mut reports = Reports { first: Micros::MAX, last: 0 };
        let synced_at = self.next_fsync(host.now());
        // The branch is the same each time, so each replica keeps its beat.
        let mut phases = self.replica_chance.branch("reports");
        for _ in 0..replicas {
            let phase = phases.draw(Span::between(0, REPORT_EVERY));
            let at = synced_at + phase.map_or(500 * MS, |phase| (phase - synced_at).rem_euclid(REPORT_EVERY));
            reports.first = reports.first.min(at);
            reports.last = reports.last.max(at);
        }
        schedule(reports.last, RedisTask::WaitOver(node), host);
        reports
    }

    /// Under `everysec`, the replicas sync at once only if they last did a second ago or more.
    fn next_fsync(&mut self, now: Micros) -> Micros {
        let next = match self.replicas_sync_at {
            Some(planned) if planned > now => planned,
            Some(last) if self.config.persistence == Persistence::EverySecond => now.max(last + SECOND),
            _ => now,
        };
        *self.replicas_sync_at.insert(next)
    }

    pub(super) fn answer_waits(&mut self, node: NodeId, host: &mut impl Host) {
        let mut position = 0;
        while position < self.nodes[node].waits.waits.len() {
            if self.answer_if_over(node, position, host) {
                continue;
            }
            let Waits { waits, fewest_replicas } = &self.nodes[node].waits;
            if waits[position].reports.is_some() {
                // Reports come in any order, so each of these waits is looked at.
                if position == 0 {
                    host.charge(waits.len());
                }
                position += 1;
                continue;
            }
            // Later waits need later writes and end later. Only one that needs fewer replicas can be over.
            let replicas = waits[position].replicas;
            if replicas == *fewest_replicas {
                return;
            }
            host.charge(waits.len());
            match waits.range(position..).position(|later| later.replicas < replicas) {
                Some(skipped) => position += skipped,
                None => return,
            }
        }
    }

    fn answer_if_over(&mut self, node: NodeId, position: usize, host: &mut impl Host) -> bool {
        let wait = self.nodes[node].waits.waits[position];
        let got = self.replicas_that_have(node, wait.offset).min(wait.most_reported(host.now()));
        if got < wait.replicas && host.now() < wait.ends_at {
            return false;
        }
        self.nodes[node].waits.waits.remove(position);
        let answered_at = wait.answer(got, host);
        if !wait.envelope.batched {
            let durable = wait.reports.is_some();
            let reply = if durable { Reply::Pair(1, got.into()) } else { Reply::Int(got.into()) };
            host.log(Exchange {
                asked: Asked::Wait { replicas: wait.replicas, durable },
                handled: Some((host.now(), reply)),
                answered_at,
                counts: true,
                ..wait.envelope.exchange(node)
            });
        }
        true
    }
}

impl Wait {
    /// A client asks only whether none, some or all have the write.
    fn most_reported(&self, now: Micros) -> u8 {
        match self.reports {
            Some(reports) if now < reports.first => 0,
            Some(reports) if now < reports.last => 1,
            _ => u8::MAX,
        }
    }

    fn answer(&self, got: u8, host: &mut impl Host) -> Option<Micros> {
        let acknowledged = Some(Acknowledged { wanted: self.replicas, got });
        host.reply(
            self.from,
            Outbound::Reply(Response { id: self.envelope.id, reply: self.reply, acknowledged }),
        )
    }
}
