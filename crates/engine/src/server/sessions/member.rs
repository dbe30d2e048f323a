//! What a member does with its clients' requests, with a leader and without.

use std::collections::VecDeque;

use super::store::{Notice, SessionId};
use super::{Ensemble, EnsembleTask};
use crate::net::ConnectionId;
use crate::redis::{Error, Reply};
use crate::scenario::{MS, Micros, Span};
use crate::server::{Envelope, Health, Host, Inbound, Operation, Outbound, Task};
use crate::trace::{Exchange, NodeId, SessionOp};

// A leader that wakes up replaced does several things at once, and learns of its successor among them.
// `docs/fidelity.md` has the measurements.
/// How often, in percent, a write goes into its own log first, and is overwritten.
const LOSES_WRITE: u8 = 75;
/// How often it revokes the leases that it thinks have run out, and passes that on to its successor.
const ENDS_OLD_SESSIONS: u8 = 15;
/// Half the time, it first serves its own clients, so a waiter can get in and then lose its lease. Its lessor looks
/// every 500 ms.
const REVOKES_LATE: u8 = 50;
const REVOKES_AFTER: Span = Span::between(10 * MS, 500 * MS);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Standing {
    /// It hears a leader that has a majority, or is that leader.
    #[default]
    InTouch,
    /// It does not, and has yet to notice.
    Adrift {
        gives_up_at: Micros,
    },
    Leaderless,
}

/// A request that needs the leader.
#[derive(Clone, Copy, Debug)]
struct Waiting {
    from: ConnectionId,
    envelope: Envelope,
    times_out_at: Option<Micros>,
    /// It was passed on to a leader that is gone, and nobody proposes it again.
    is_lost: bool,
}

#[derive(Clone, Default)]
pub(super) struct Member {
    pub health: Health,
    pub standing: Standing,
    /// The sessions as an etcd leader knew them, if it was replaced during a pause. It wakes up believing that it leads.
    pub old_deadlines: Option<Vec<(SessionId, Micros)>>,
    /// The same, once it has woken and is about to act on them.
    revokes_by: Vec<(SessionId, Micros)>,
    /// What came while it was paused.
    inbox: Vec<(ConnectionId, Inbound)>,
    waiting: VecDeque<Waiting>,
    /// The pings that it has answered, and the leader has not heard of.
    unreported: Vec<(SessionId, ConnectionId)>,
    /// What it will tell its clients when it has caught up.
    backlog: Vec<(ConnectionId, Notice)>,
}

impl Member {
    pub fn crash(&mut self, now: Micros) {
        self.health.crash(now);
        *self = Member { health: self.health.clone(), standing: Standing::Leaderless, ..Member::default() };
    }
}

impl Ensemble {
    pub(in crate::server) fn receive(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        packet: &Inbound,
        host: &mut impl Host,
    ) {
        match packet {
            _ if !self.members[node].health.is_running() => self.members[node].inbox.push((from, *packet)),
            Inbound::Hello => _ = host.reply(from, Outbound::Welcome),
            Inbound::Request(envelope) => self.serve(node, from, envelope, host),
            Inbound::HangUp => {}
        }
    }

    fn serve(&mut self, node: NodeId, from: ConnectionId, envelope: &Envelope, host: &mut impl Host) {
        let Operation::Session(request) = envelope.operation else { return };
        let member = &mut self.members[node];
        match (member.standing, request.op) {
            // A try that the client has given up must not take the session from a later one.
            (_, op) if op.connects() && !host.is_open(from) => {}
            _ if self.store.has_moved(&request, from) => host.hang_up(from),
            (Standing::InTouch, _) => {
                let reply = self.store.execute(&request, envelope.hold, from, host);
                answer(node, from, envelope, reply, host);
                self.pass_notices_on(host);
            }
            (Standing::Adrift { .. }, SessionOp::Ping) => {
                member.unreported.push((SessionId::of(&request, from), from));
                answer(node, from, envelope, Reply::Ok, host);
            }
            (Standing::Leaderless, op) if op.connects() || op == SessionOp::Ping => host.hang_up(from),
            // etcd's client asks for this on the stream of its keep-alives.
            (Standing::Leaderless, SessionOp::KeepAlive) => answer(node, from, envelope, NO_LEADER, host),
            (Standing::Adrift { .. } | Standing::Leaderless, _) => {
                self.put_off(node, from, *envelope, false, host)
            }
        }
    }

    fn put_off(
        &mut self,
        node: NodeId,
        from: ConnectionId,
        envelope: Envelope,
        is_lost: bool,
        host: &mut impl Host,
    ) {
        let times_out_at = self.timing.request_timeout.map(|timeout| host.now() + timeout);
        self.members[node].waiting.push_back(Waiting { from, envelope, times_out_at, is_lost });
        if let Some(at) = times_out_at {
            host.schedule(at, Task::Ensemble(EnsembleTask::TimeOut(node)));
        }
    }

    pub(super) fn time_requests_out(&mut self, node: NodeId, host: &mut impl Host) {
        let member = &mut self.members[node];
        let now = host.now();
        let is_overdue = |waiting: &mut Waiting| waiting.times_out_at.is_some_and(|at| at <= now);
        while member.health.is_running()
            && let Some(Waiting { from, envelope, .. }) = member.waiting.pop_front_if(is_overdue)
        {
            answer(node, from, &envelope, NO_LEADER, host);
        }
    }

    pub(super) fn pass_notices_on(&mut self, host: &mut impl Host) {
        for (connection, notice) in std::mem::take(&mut self.store.notices) {
            let Some(node) = connection.server.as_node() else { continue };
            let member = &mut self.members[node];
            match notice {
                _ if member.standing != Standing::InTouch => member.backlog.push((connection, notice)),
                Notice::Granted(hold) => _ = host.reply(connection, Outbound::Granted(hold)),
                Notice::HangUp => host.hang_up(connection),
            }
        }
    }

    pub(super) fn give_leader_up(&mut self, node: NodeId, host: &mut impl Host) {
        let member = &mut self.members[node];
        member.standing = Standing::Leaderless;
        member.unreported.clear();
        if self.timing.hangs_up {
            member.inbox.clear();
            member.waiting.clear();
            host.hang_up_all(node);
        }
        host.charge(member.waiting.len());
        for waiting in &mut member.waiting {
            waiting.is_lost |= is_proposal(&waiting.envelope);
        }
    }

    pub(super) fn revoke_old_leases(&mut self, node: NodeId, host: &mut impl Host) {
        let member = &mut self.members[node];
        let deadlines = std::mem::take(&mut member.revokes_by);
        if member.health.is_running() && member.standing == Standing::InTouch {
            self.store.sweep_by(&deadlines, host);
            self.pass_notices_on(host);
        }
    }

    /// A member that runs deals with whatever it can of what it has put off.
    pub(super) fn catch_up(&mut self, node: NodeId, host: &mut impl Host) {
        self.time_requests_out(node, host);
        let old_deadlines = self.members[node].old_deadlines.take();
        if self.members[node].standing == Standing::InTouch {
            if let Some(deadlines) = &old_deadlines
                && self.chance.happens(ENDS_OLD_SESSIONS)
            {
                let mut timing = self.chance.branch("revocation");
                if timing.happens(REVOKES_LATE) {
                    self.members[node].revokes_by.clone_from(deadlines);
                    let at = host.now() + timing.draw(REVOKES_AFTER).unwrap_or(0);
                    host.schedule(at, Task::Ensemble(EnsembleTask::Revoke(node)));
                } else {
                    self.store.sweep_by(deadlines, host);
                }
            }
            self.store.notices.append(&mut self.members[node].backlog);
            self.pass_notices_on(host);
            for (session, through) in std::mem::take(&mut self.members[node].unreported) {
                self.store.renew(session, through, host.now());
                self.store.show_renewal(session, host);
            }
            host.charge(self.members[node].waiting.len());
            for waiting in std::mem::take(&mut self.members[node].waiting) {
                if waiting.is_lost {
                    self.members[node].waiting.push_back(waiting);
                } else {
                    self.serve(node, waiting.from, &waiting.envelope, host);
                }
            }
        }
        for (from, packet) in std::mem::take(&mut self.members[node].inbox) {
            if let Inbound::Request(envelope) = packet
                && old_deadlines.is_some()
                && is_proposal(&envelope)
                && self.chance.happens(LOSES_WRITE)
            {
                self.put_off(node, from, envelope, true, host);
            } else {
                self.receive(node, from, &packet, host);
            }
        }
    }
}

fn is_proposal(envelope: &Envelope) -> bool {
    matches!(envelope.operation, Operation::Session(request) if request.op.is_proposal())
}

const NO_LEADER: Reply = Reply::Error(Error::NoLeader);

fn answer(node: NodeId, to: ConnectionId, envelope: &Envelope, reply: Reply, host: &mut impl Host) {
    let answered_at = host.reply(to, envelope.answer(reply));
    if !envelope.is_idle() {
        let handled = Some((host.now(), reply));
        host.log(Exchange { handled, answered_at, counts: reply != NO_LEADER, ..envelope.exchange(node) });
    }
}
