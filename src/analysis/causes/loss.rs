//! What took a key from its holder.

use super::{Acting, Reason, Why};
use crate::analysis::{Lapse, Run};
use crate::client::{Backend, Mode};
use crate::redis::{Atom, Op, Reply};
use crate::scenario::{FaultKind, Micros, OnFail, Release};
use crate::trace::{Asked, ChangedBy, Event, Exchange, HoldEvent, HoldId, NodeId, Party, SessionOp, Stored};

impl Run {
    pub fn lapse_reason(&self, hold: HoldId, lapse: &Lapse) -> Reason {
        let trigger = match lapse.trigger {
            Event::Seat { node, key, by, .. } => Event::Key { node, key, lock: None, by },
            trigger => trigger,
        };
        let why = match trigger {
            Event::Promoted { node } if self.runs_ahead(node, lapse.from) => Why::ClockJumped { node },
            Event::Promoted { node } => Why::NotReplicated { promoted: node },
            Event::Key { node, lock, by, .. } => match by {
                ChangedBy::Hold(other)
                    if lock.is_some() && self.plan.servers.backend == Backend::Kubernetes =>
                {
                    Why::TakenOverBy(other)
                }
                // A consensus store passes a freed lock straight on, and nobody can overwrite it.
                ChangedBy::Hold(other) if lock.is_some() && !self.plan.servers.is_consensus() => {
                    Why::OverwrittenBy(other)
                }
                ChangedBy::Hold(other) => self.why_deleted(hold, other, node, lapse.from),
                ChangedBy::Eviction => Why::Evicted,
                ChangedBy::Operator => Why::Operator,
                ChangedBy::Restart | ChangedBy::Replication => Why::Restarted { node },
                ChangedBy::Expiry | ChangedBy::ClockJump | ChangedBy::Store => {
                    self.why_expired(hold, node, lapse.from)
                }
            },
            _ => self.why_void_on_arrival(hold, lapse.from),
        };
        Reason { hold: Some(hold), why }
    }

    fn why_deleted(&self, hold: HoldId, by: HoldId, node: NodeId, at: Micros) -> Why {
        let Some(holder) = self.acting_at(hold, at) else { return Why::DeletedBy(by) };
        if by == hold {
            return self.why_deleted_own(holder, node, at);
        }
        let other = self.acting_at(by, at);
        let reads = |it: Acting| it.library.mode_of(it.call.owner) == Mode::Shared;
        if reads(holder) && other.is_some_and(reads) {
            return Why::ReadHoldExpired(by);
        }
        let grants = |other: Acting| self.findings.history.holds[by].grants_within(other.call.at, at);
        let has_unlocked =
            |other: Acting| self.findings.history.holds[by].latest_unlock(at) >= Some(other.call.at);
        if other
            .is_some_and(|it| it.library.on_fail != OnFail::End && has_unlocked(it) && grants(it).is_empty())
        {
            return Why::DeletedAfterFailedLock(by);
        }
        let passed_the_check = other.is_some_and(|other| {
            other.call.owner.reads_as(holder.call.owner) && other.library.release != Release::Del
        });
        if passed_the_check { Why::DeletedUnderSameOwner(by) } else { Why::DeletedBy(by) }
    }

    fn why_deleted_own(&self, holder: Acting, node: NodeId, at: Micros) -> Why {
        let history = &self.findings.history.holds[holder.hold];
        let sent_at = match self.deletion_sent_at(holder.hold, node, at) {
            Some(sent_at) => sent_at,
            None if holder.library.lease == Some(0) => return Why::ZeroLease,
            // The request only brought the server to notice that the session had run out.
            None if self.plan.servers.is_consensus() => return self.why_expired(holder.hold, node, at),
            None => at,
        };
        match history.latest_call(sent_at) {
            Some((called_at, HoldEvent::UnlockCalled { ends_hold: false }))
                if called_at >= holder.call.at => {}
            Some((_, HoldEvent::LockCalled { .. })) => return Why::UndidOwnKey,
            _ => return Why::LateUnlock,
        }

        let held_from = history.held_since(at).unwrap_or(at);
        if self.locked_again_after_loss(holder.hold, held_from, at) {
            return Why::CountRestarted;
        }
        let events = history.events_within(held_from, at).iter();
        let unlocks = events.filter(|(_, event)| matches!(event, HoldEvent::UnlockCalled { .. })).count();
        let counted = self.requests_of(holder.hold).filter(|logged| {
            logged.node == node
                && matches!(logged.request.op, Op::Release(layout) if layout.is_hash())
                && logged.sent_at >= held_from
                && matches!(logged.reply_by(at), Some(Reply::Int(_)))
        });
        if counted.count() > unlocks { Why::UnlockCountedTwice } else { Why::InnerUnlockFreed }
    }

    /// When the hold sent the request that freed the key at this time, if the command log has it.
    fn deletion_sent_at(&self, hold: HoldId, node: NodeId, at: Micros) -> Option<Micros> {
        let frees = |exchange: &Exchange| match (exchange.asked, exchange.handled) {
            (Asked::Request(request), Some((handled_at, Reply::Int(1)))) => {
                handled_at == at && exchange.node == node && matches!(request.op, Op::Release(_) | Op::Del)
            }
            (Asked::Session(request), Some((handled_at, _))) => {
                handled_at == at
                    && matches!(
                        request.op,
                        SessionOp::Leave | SessionOp::EmptyLease { .. } | SessionOp::ReleaseLock
                    )
            }
            _ => false,
        };
        let deletion = self.trace.exchanges.iter().rfind(|exchange| exchange.hold == hold && frees(exchange));
        deletion.map(|deletion| deletion.sent_at)
    }

    fn locked_again_after_loss(&self, hold: HoldId, held_from: Micros, until: Micros) -> bool {
        let Some(lapse) = self.lapse_within(hold, held_from, until - 1) else { return false };
        !self.findings.history.holds[hold].grants_within(lapse.to, until).is_empty()
    }

    /// Whether a node's clock jumped forward while it was a replica, so that copied deadlines come early.
    pub(super) fn runs_ahead(&self, node: NodeId, at: Micros) -> bool {
        let history = &self.findings.history;
        history.incidents_on(Party::Node(node)).any(|incident| {
            incident.kind == FaultKind::ClockJump
                && !self.plan.faults[incident.fault].by.backwards
                && incident.from <= at
                && self.plan.servers.is_replicated()
                && history.primary_at(incident.from) != node
        })
    }

    /// `None` unless the holder's key is still alive on a former primary.
    pub(super) fn why_left_behind(&self, holder: Acting, at: Micros) -> Option<Why> {
        let history = &self.findings.history;
        let key = self.plan.holds[holder.hold].key;
        let is_alive = |lock: Stored| {
            lock.owner == Atom::Word(holder.call.owner) && lock.expires.is_none_or(|expires| expires > at)
        };
        let primaries = history.primaries.iter().filter(|&&(since, _)| since <= at).map(|&(_, node)| node);
        let mut replaced = primaries.rev().skip(1);
        let old_primary = replaced.find(|&node| history.lock_at(key, node, at).is_some_and(is_alive))?;
        Some(if history.is_down_at(Party::Node(old_primary), at) {
            Why::NotReplicated { promoted: history.primary_at(at) }
        } else {
            Why::SplitBrain { old_primary }
        })
    }

    fn why_void_on_arrival(&self, hold: HoldId, at: Micros) -> Why {
        let Some(holder) = self.acting_at(hold, at) else { return Why::LateGrant };
        let otherwise = if holder.library.lease == Some(0) { Why::ZeroLease } else { Why::LateGrant };
        self.why_left_behind(holder, at).unwrap_or(otherwise)
    }
}
