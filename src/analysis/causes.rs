//! Why a window opened or a write was bad, read from the trace.

use super::{Activity, BadWrite, Incident, Lapse, Run, Window, WindowKind};
use crate::lock::{Done, Renewal};
use crate::redis::{Atom, Key};
use crate::scenario::{FaultKind, Micros, Party};
use crate::sim::{Changer, Ending, Event, ThreadEvent};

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
        let thread = write.thread as usize;
        let history = &self.findings.history.threads[thread];
        let first = history.stretches.partition_point(|stretch| stretch.job < write.job);
        let job = || history.stretches[first..].iter().take_while(|stretch| stretch.job == write.job);
        let began = job().next().map_or(0, |stretch| stretch.from);
        let lapse = [thread, write.over as usize]
            .into_iter()
            .find_map(|thread| self.lapse_within(thread, began, write.at));
        let overlapped = |window: &Window| {
            window.kind == WindowKind::DoubleHold
                && window.from <= write.at
                && began < window.to
                && window.threads.contains(&write.thread)
        };
        let why = match lapse {
            _ if job().all(|stretch| stretch.call.is_none()) => Why::NoLock,
            _ if job().any(|stretch| stretch.ending.is_some() && stretch.to < write.at) => Why::LateWrite,
            Some((thread, lapse)) => return self.lapse_reason(thread, lapse),
            None if self.findings.windows.iter().any(overlapped) => Why::SharedOwner,
            None => Why::OutsideLock,
        };
        Reason { thread: Some(thread), why }
    }

    pub fn lapse_reason(&self, thread: usize, lapse: &Lapse) -> Reason {
        let key = self.plan.threads[thread].key;
        let why = match lapse.trigger {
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

    fn why_expired(&self, thread: usize, key: Key, node: usize, at: Micros) -> Why {
        let history = &self.findings.history;
        let (extended_at, due) = self.last_extension(key, node, at).unwrap_or((0, at));
        let hold = history.threads[thread].latest_stretch(at);
        let Some((hold, call)) = hold.and_then(|hold| Some((hold, hold.call?))) else {
            return Why::LateGrant;
        };
        let rules = &self.plan.rules[usize::from(call.rules)];
        let lease = rules.lease.unwrap_or(due - extended_at);
        let is_halt = |incident: &&Incident| {
            let covers_expiry = incident.from <= at && at <= incident.to;
            let made_it_late = extended_at < incident.to
                && incident.from <= at
                && hold.to - hold.from - (incident.to - incident.from) < lease;
            match incident.kind {
                FaultKind::Stall => rules.watchdog && covers_expiry,
                FaultKind::Pause | FaultKind::Throttle => {
                    if rules.watchdog {
                        covers_expiry
                    } else {
                        made_it_late
                    }
                }
                _ => false,
            }
        };
        let halt = history.incidents_on(Party::process(self.plan.threads[thread].process)).find(is_halt);
        let gave_up = history.threads[thread]
            .events_within(extended_at, at)
            .iter()
            .any(|event| event.1 == ThreadEvent::Renewal(Renewal::GaveUp));
        let is_out = |incident: &Incident| {
            matches!(incident.kind, FaultKind::Pause | FaultKind::Crash | FaultKind::Failover)
                && incident.from <= at
                && at <= incident.to
        };
        match halt {
            _ if at < due => Why::ClockJumped { node },
            _ if gave_up => Why::WatchdogGaveUp,
            Some(&incident) => Why::Halted { incident, lease_left: (due - incident.from).min(lease) },
            None if !rules.watchdog => Why::NotRenewed { lease },
            None if rules.renew_every >= lease => Why::RenewalTooLate,
            None if history.incidents_on(Party::node(node)).any(is_out) => Why::OutageOutlastedLease,
            None => Why::RenewalsFailed,
        }
    }

    fn why_void_on_arrival(&self, thread: usize, key: Key, at: Micros) -> Why {
        let history = &self.findings.history;
        let owner = history.threads[thread]
            .latest_stretch(at)
            .and_then(|stretch| stretch.call)
            .map(|call| Atom::Word(call.owner));
        let has_it =
            |&node: &usize| history.lock_at(key, node, at).is_some_and(|lock| Some(lock.owner) == owner);
        let replaced = history
            .primaries
            .iter()
            .filter(|primary| primary.0 <= at)
            .map(|primary| primary.1)
            .rev()
            .skip(1)
            .find(has_it);
        match replaced {
            Some(node) if history.is_down_at(Party::node(node), at) => {
                Why::NotReplicated { promoted: history.primary_at(at) }
            }
            Some(node) => Why::SplitBrain { old_primary: node },
            None => Why::LateGrant,
        }
    }

    fn why_orphaned(&self, thread: usize, window: &Window) -> Why {
        let history = &self.findings.history.threads[thread];
        let was_waiting =
            history.latest_stretch(window.from).is_some_and(|stretch| stretch.activity == Activity::Waiting);
        let explanation =
            history.events_within(window.from, window.from).iter().find_map(|(_, event)| match *event {
                ThreadEvent::Returned(Done::GaveUp | Done::Failed) => Some(Why::AcquireFailed),
                ThreadEvent::Returned(Done::Unlocked { was_ours: Some(true) }) => Some(Why::ExtraHold),
                ThreadEvent::Returned(Done::Unlocked { .. }) => Some(Why::UnlockFailed),
                ThreadEvent::JobEnded(Ending::Crashed) => Some(Why::Crashed),
                ThreadEvent::JobEnded(Ending::Interrupted) => Some(Why::Interrupted),
                ThreadEvent::JobEnded(_) => Some(Why::NeverUnlocked),
                _ => None,
            });
        match (explanation, history.latest_stretch(window.from).and_then(|stretch| stretch.ending)) {
            (Some(why), _) => why,
            (None, Some(Ending::Crashed)) => Why::Crashed,
            (None, Some(_)) if was_waiting => Why::AcquireFailed,
            _ => Why::CameBack,
        }
    }
}
