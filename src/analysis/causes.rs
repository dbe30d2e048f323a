//! Why a window opened or a write was bad, read from the trace.

use super::{Activity, BadWrite, Incident, Lapse, LockCall, Run, Stretch, Window, WindowKind};
use crate::lock::{Done, Renewal, SYNC_TIMEOUT};
use crate::redis::{Atom, Key, Layout};
use crate::scenario::{FaultKind, MS, Micros, Party, Rules};
use crate::sim::{Changer, Ending, Event, Stored, ThreadEvent};

/// A cause, and the thread that it happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    pub thread: Option<usize>,
    pub why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    /// A pause, stall or throttle outlasted what was left of the lease.
    Halted {
        incident: Incident,
        lease_left: Micros,
    },
    NotRenewed {
        lease: Micros,
    },
    RenewalTooLate,
    WatchdogGaveUp,
    RenewalsFailed,
    OutageOutlastedLease,
    ClockJumped {
        node: usize,
    },
    DeletedBy(usize),
    OverwrittenBy(usize),
    Evicted,
    Operator,
    Restarted {
        node: usize,
    },
    NotReplicated {
        promoted: usize,
    },
    SplitBrain {
        old_primary: usize,
    },
    /// The key was already gone when the lock call returned.
    LateGrant,
    /// The library passed a lease of 0 to `PEXPIRE`, which deletes the key.
    ZeroLease,
    SharedOwner,

    Crashed,
    Interrupted,
    NeverUnlocked,
    AcquireFailed,
    UnlockFailed,
    /// The unlock succeeded and left the key, because an acquire had counted twice.
    ExtraHold,
    /// The key appeared after its owner had finished.
    CameBack,

    NoLock,
    OutsideLock,
    /// The write reached the database after its job had moved on.
    LateWrite,
}

impl Run {
    pub fn window_reason(&self, window: &Window) -> Reason {
        let first = window.threads.first().map(|&thread| thread as usize);
        if window.kind == WindowKind::Orphan {
            return Reason {
                thread: first,
                why: first.map_or(Why::Operator, |thread| self.why_orphaned(thread, window)),
            };
        }
        let lapses = window
            .threads
            .iter()
            .filter_map(|&thread| self.lapse_within(thread as usize, window.from, window.to));
        let earliest =
            lapses.filter(|(_, lapse)| lapse.from <= window.from).min_by_key(|(_, lapse)| lapse.from);
        earliest.map_or(Reason { thread: first, why: Why::SharedOwner }, |(thread, lapse)| {
            self.lapse_reason(thread, lapse)
        })
    }

    /// The thread's first lapse that overlaps a stretch of time.
    pub fn lapse_within(&self, thread: usize, from: Micros, to: Micros) -> Option<(usize, &Lapse)> {
        let lapses = &self.findings.lapses[thread];
        let lapse = lapses.get(lapses.partition_point(|lapse| lapse.to <= from))?;
        (lapse.from <= to).then_some((thread, lapse))
    }

    pub fn bad_write_reason(&self, write: &BadWrite) -> Reason {
        let (thread, other) = (write.thread as usize, write.over as usize);
        let threads = &self.findings.history.threads;
        let outdating =
            threads[other].events_within(0, write.at).iter().rev().find_map(|&(at, event)| match event {
                ThreadEvent::Write { job, accepted: true, .. } if (other, job) != (thread, write.job) => {
                    Some((other, job, at))
                }
                _ => None,
            });
        let both = || [(thread, write.job, write.at)].into_iter().chain(outdating);
        let began = threads[thread].job(write.job).first().map_or(0, |stretch| stretch.from);
        let overlapped = |window: &Window| {
            window.kind == WindowKind::DoubleHold
                && window.from <= write.at
                && began < window.to
                && [write.thread, write.over].iter().all(|writer| window.threads.contains(writer))
        };
        let owner = |(thread, _, at)| self.hold_at(thread, at).map(|(_, call, _)| call.owner);
        let is_one_owner = both().map(owner).min() == both().map(owner).max();
        let blame = |(thread, ..): (usize, u32, Micros), why| Reason { thread: Some(thread), why };
        if let Some(writer) =
            both().find(|&(thread, job, _)| threads[thread].job(job).iter().all(|it| it.call.is_none()))
        {
            return blame(writer, Why::NoLock);
        }
        if let Some(writer) = both().find(|&(thread, job, at)| threads[thread].had_moved_on(job, at)) {
            return blame(writer, Why::LateWrite);
        }
        match both().find_map(|(thread, _, at)| self.lapse_within(thread, began, at)) {
            Some((thread, lapse)) => self.lapse_reason(thread, lapse),
            None if is_one_owner && self.findings.windows.iter().any(overlapped) => {
                Reason { thread: Some(thread), why: Why::SharedOwner }
            }
            None => Reason { thread: Some(thread), why: Why::OutsideLock },
        }
    }

    pub fn lapse_reason(&self, thread: usize, lapse: &Lapse) -> Reason {
        let key = self.plan.threads[thread].key;
        let why = match lapse.trigger {
            Event::Promoted { node } if self.runs_ahead(node.into(), lapse.from) => {
                Why::ClockJumped { node: node.into() }
            }
            Event::Promoted { node } => Why::NotReplicated { promoted: node.into() },
            Event::Key { node, lock, by, .. } => match by {
                Changer::Thread(other) if lock.is_some() => Why::OverwrittenBy(other as usize),
                Changer::Thread(other) => Why::DeletedBy(other as usize),
                Changer::Eviction => Why::Evicted,
                Changer::Operator => Why::Operator,
                Changer::Restart | Changer::Replication => Why::Restarted { node: node.into() },
                Changer::Expiry | Changer::ClockJump | Changer::Store => {
                    self.why_expired(thread, key, node.into(), lapse.from)
                }
            },
            _ => self.why_void_on_arrival(thread, key, lapse.from),
        };
        Reason { thread: Some(thread), why }
    }

    /// When a key on a node last had its TTL set before a time, and the expiry that this gave it.
    pub fn last_extension(&self, key: Key, node: usize, before: Micros) -> Option<(Micros, Micros)> {
        let changes = self.findings.history.key_changes_until(key, node, before - 1);
        let change = changes.iter().rfind(|change| change.by != Changer::ClockJump)?;
        Some((change.at, change.lock?.expires?))
    }

    /// The thread's latest stretch at a time, with its lock call and the rules of that.
    fn hold_at(&self, thread: usize, at: Micros) -> Option<(&Stretch, LockCall, &Rules)> {
        let hold = self.findings.history.threads[thread].latest_stretch(at)?;
        Some((hold, hold.call?, &self.plan.rules[usize::from(hold.call?.rules)]))
    }

    fn why_expired(&self, thread: usize, key: Key, node: usize, at: Micros) -> Why {
        let history = &self.findings.history;
        let (extended_at, due) = self.last_extension(key, node, at).unwrap_or((0, at));
        let Some((hold, _, rules)) = self.hold_at(thread, at) else { return Why::LateGrant };
        let lease = rules.lease.unwrap_or(due - extended_at);
        let renewal_due = extended_at.max(hold.from) + rules.renew_every;
        let halt = match rules.watchdog {
            true => self.halt_of_watchdog(thread, renewal_due, at.max(due)),
            false => self.halt_of_work(thread, hold, lease, at),
        };
        let renewals = history.threads[thread].events_within(extended_at, at);
        let gave_up = renewals.iter().any(|event| event.1 == ThreadEvent::Renewal(Renewal::GaveUp));
        let is_out = |incident: &Incident| {
            matches!(incident.kind, FaultKind::Pause | FaultKind::Crash | FaultKind::Failover)
                && (incident.from..=incident.to).contains(&at)
        };
        let ttl_setter = history.key_changes_until(key, node, extended_at).last().map(|change| change.by);
        match (halt, self.replaced_primary_with_key(thread, key, at)) {
            _ if ttl_setter == Some(Changer::Operator) => Why::Operator,
            (Some(&incident), _) if !gave_up => {
                Why::Halted { incident, lease_left: (at - incident.from).min(lease) }
            }
            _ if at < due || self.runs_ahead(node, at) => Why::ClockJumped { node },
            _ if gave_up => Why::WatchdogGaveUp,
            (_, Some(old_primary)) => self.why_left_behind(old_primary, at),
            _ if !rules.watchdog => Why::NotRenewed { lease },
            _ if renewal_due + MS >= at => Why::RenewalTooLate,
            _ if history.incidents_on(Party::node(node)).any(is_out) => Why::OutageOutlastedLease,
            _ => Why::RenewalsFailed,
        }
    }

    fn halts(&self, thread: usize) -> impl Iterator<Item = &Incident> {
        let incidents = self.findings.history.incidents_on(Party::process(self.plan.threads[thread].process));
        incidents.filter(|it| matches!(it.kind, FaultKind::Pause | FaultKind::Stall | FaultKind::Throttle))
    }

    /// The fault that kept the watchdog from running, from before its renewal was overdue until too late.
    fn halt_of_watchdog(&self, thread: usize, renewal_due: Micros, expiry: Micros) -> Option<&Incident> {
        let latency = self.plan.latency.high;
        let (overdue, too_late) = (renewal_due + 2 * latency + SYNC_TIMEOUT, expiry - latency);
        let covers = |from, to| from <= overdue.min(expiry) && too_late <= to;
        let frozen = &self.findings.history.frozen[self.plan.threads[thread].process];
        let was_frozen = frozen.iter().any(|&(from, to)| covers(from, to));
        self.halts(thread).find(|incident| match incident.kind {
            FaultKind::Stall => covers(incident.from, incident.to),
            _ => was_frozen && incident.from <= expiry && too_late <= incident.to,
        })
    }

    /// The fault without which the hold would have fitted into its lease.
    fn halt_of_work(&self, thread: usize, hold: &Stretch, lease: Micros, at: Micros) -> Option<&Incident> {
        self.halts(thread).find(|incident| {
            incident.kind != FaultKind::Stall
                && hold.from <= incident.to
                && incident.from <= at
                && hold.to - hold.from - (incident.to - incident.from) < lease
        })
    }

    /// Whether a node's clock jumped forward while it was a replica, so that copied deadlines come early.
    fn runs_ahead(&self, node: usize, at: Micros) -> bool {
        let history = &self.findings.history;
        history.incidents_on(Party::node(node)).any(|incident| {
            incident.kind == FaultKind::ClockJump
                && !self.plan.faults[incident.fault].by.backwards
                && incident.from <= at
                && self.plan.servers.is_replicated()
                && history.primary_at(incident.from) != node
        })
    }

    /// A former primary on which the thread's key is still alive.
    fn replaced_primary_with_key(&self, thread: usize, key: Key, at: Micros) -> Option<usize> {
        let (history, owner) = (&self.findings.history, Atom::Word(self.hold_at(thread, at)?.1.owner));
        let outlives = |lock: Stored| lock.owner == owner && lock.expires.is_none_or(|expires| expires > at);
        let primaries = history.primaries.iter().filter(|primary| primary.0 <= at).map(|primary| primary.1);
        primaries.rev().skip(1).find(|&node| history.lock_at(key, node, at).is_some_and(outlives))
    }

    fn why_left_behind(&self, old_primary: usize, at: Micros) -> Why {
        let history = &self.findings.history;
        match history.is_down_at(Party::node(old_primary), at) {
            true => Why::NotReplicated { promoted: history.primary_at(at) },
            false => Why::SplitBrain { old_primary },
        }
    }

    fn why_void_on_arrival(&self, thread: usize, key: Key, at: Micros) -> Why {
        match self.replaced_primary_with_key(thread, key, at) {
            Some(old_primary) => self.why_left_behind(old_primary, at),
            None if self.hold_at(thread, at).is_some_and(|(.., rules)| rules.lease == Some(0)) => {
                Why::ZeroLease
            }
            None => Why::LateGrant,
        }
    }

    fn why_orphaned(&self, thread: usize, window: &Window) -> Why {
        let history = &self.findings.history.threads[thread];
        let was_waiting =
            history.latest_stretch(window.from).is_some_and(|stretch| stretch.activity == Activity::Waiting);
        let counts_holds =
            self.hold_at(thread, window.from).is_some_and(|(.., rules)| rules.layout() == Layout::Hash);
        let explanations =
            history.events_within(window.from, window.from).iter().filter_map(|(_, event)| match *event {
                ThreadEvent::Returned(Done::GaveUp | Done::Failed) => Some(Why::AcquireFailed),
                ThreadEvent::Returned(Done::Unlocked { was_ours: Some(true) }) => {
                    Some(if counts_holds { Why::ExtraHold } else { Why::CameBack })
                }
                ThreadEvent::Returned(Done::Unlocked { .. }) => Some(Why::UnlockFailed),
                ThreadEvent::JobEnded(Ending::Crashed) => Some(Why::Crashed),
                ThreadEvent::JobEnded(Ending::Interrupted) => Some(Why::Interrupted),
                ThreadEvent::JobEnded(_) => Some(Why::NeverUnlocked),
                _ => None,
            });
        let explanation = explanations.min_by_key(|why| !matches!(why, Why::Crashed | Why::Interrupted));
        match (explanation, history.latest_stretch(window.from).and_then(|stretch| stretch.ending)) {
            (Some(why), _) => why,
            (None, Some(Ending::Crashed)) => Why::Crashed,
            (None, Some(_)) if was_waiting => Why::AcquireFailed,
            _ => Why::CameBack,
        }
    }
}
