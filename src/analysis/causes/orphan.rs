//! Why a key stayed with nobody using it.

use super::{Acting, Logged, Reason, Why};
use crate::analysis::{Activity, Run, Window, WindowKind};
use crate::redis::{Atom, Error, Op, Reply, Word};
use crate::scenario::{Action, Micros, Recipe};
use crate::trace::{CallResult, ChangedBy, Ending, Event, HoldEvent, HoldId, JobEvent, NodeId, Renewal};

/// One node's copy of the abandoned key.
#[derive(Clone, Copy)]
struct Leftover {
    node: NodeId,
    /// It has been its owner's, without a break, since then.
    since: Micros,
    set_by: ChangedBy,
}

impl Run {
    pub(super) fn orphan_reason(&self, window: &Window) -> Reason {
        let window = self.first_abandonment(window);
        let Some(hold) = self.abandoner(window) else { return Reason { hold: None, why: Why::Operator } };
        if let Some(reason) = self.left_by_another(hold, window.from) {
            return reason;
        }
        let why = match window.trigger {
            Event::Job(_, JobEvent::Ended(ending)) => self.why_ended_holding(hold, ending, window.from),
            Event::Hold(_, HoldEvent::Returned(CallResult::GaveUp | CallResult::Failed)) => {
                Why::AcquireFailed
            }
            Event::Hold(_, HoldEvent::Returned(CallResult::Unlocked { was_ours })) => {
                self.why_unlock_left_key(hold, was_ours, window.from)
            }
            Event::Key { by: ChangedBy::Operator, .. } => Why::Operator,
            _ => self.why_appeared(hold, window.from),
        };
        Reason { hold: Some(hold), why }
    }

    /// The hold whose job or request opened the window, or else the first that the key belongs to.
    fn abandoner(&self, window: &Window) -> Option<HoldId> {
        match window.trigger {
            Event::Job(thread, _) => self.plan.hold_on(thread, window.key),
            Event::Hold(hold, _) => Some(hold),
            _ => {
                let first = *window.holds.first()?;
                let Event::Key { by: ChangedBy::Hold(sender), .. } = window.trigger else {
                    return Some(first);
                };
                Some(if self.plan.holds[sender].process == self.plan.holds[first].process {
                    sender
                } else {
                    first
                })
            }
        }
    }

    /// A job that only waited can be the last to use an owner, under which someone else had set the key.
    fn left_by_another(&self, hold: HoldId, at: Micros) -> Option<Reason> {
        let waiter = self.acting_at(hold, at).filter(|it| it.stretch.activity == Activity::Waiting)?;
        let leftovers = self.leftovers(hold, waiter.call.owner, at);
        if leftovers.iter().any(|leftover| leftover.set_by == ChangedBy::Hold(hold)) {
            return None;
        }
        let leftover = leftovers.first()?;
        let setter = match leftover.set_by {
            ChangedBy::Hold(setter) => setter,
            ChangedBy::Operator => return Some(Reason { hold: None, why: Why::Operator }),
            ChangedBy::Replication | ChangedBy::Restart => {
                return self.copied_from_another(waiter, leftover.since);
            }
            _ => return None,
        };
        let history = &self.findings.history.holds[setter];
        let last = history.job(history.latest_stretch(leftover.since)?.job).last()?;
        let why = match (last.activity, last.ending) {
            (Activity::Holding, Some(ending)) => self.why_ended_holding(setter, ending, last.to),
            (Activity::Unlocked, _) => self.why_unlock_left_key(setter, None, last.to.min(at)),
            _ => self.why_appeared(setter, last.to.min(at)),
        };
        Some(Reason { hold: Some(setter), why })
    }

    /// `None` if the key that a node copied or restored is the waiter's own try.
    fn copied_from_another(&self, waiter: Acting, copied_at: Micros) -> Option<Reason> {
        let key = self.plan.holds[waiter.hold].key;
        let nodes = self.plan.servers.node_ids().iter();
        let changes = nodes.flat_map(|node| self.findings.history.key_changes_until(key, node, copied_at));
        let writes = changes.filter_map(|change| match change.by {
            ChangedBy::Hold(setter) if change.owner() == Some(Atom::Word(waiter.call.owner)) => {
                Some((change.at, setter))
            }
            _ => None,
        });
        let (set_at, setter) = writes.max()?;
        let is_own_try = setter == waiter.hold && set_at >= waiter.call.at;
        (!is_own_try).then_some(Reason { hold: Some(setter), why: Why::CameBack })
    }

    /// An orphan is hidden while a later job acts under the same owner, and is still the earlier job's doing.
    fn first_abandonment<'w>(&'w self, window: &'w Window) -> &'w Window {
        let leftovers = self
            .abandoner(window)
            .and_then(|hold| self.acting_at(hold, window.from))
            .map(|acting| self.leftovers(acting.hold, acting.call.owner, window.from));
        let Some(since) = leftovers.into_iter().flatten().map(|leftover| leftover.since).max() else {
            return window;
        };
        let earlier = self.findings.windows_and_instants(WindowKind::Orphan, window.key).filter(|earlier| {
            (since..window.from).contains(&earlier.from)
                && earlier.holds.iter().any(|hold| window.holds.contains(hold))
        });
        earlier.min_by_key(|earlier| earlier.from).unwrap_or(window)
    }

    fn leftovers(&self, hold: HoldId, owner: Word, at: Micros) -> Vec<Leftover> {
        let leftover_on = |node| {
            let changes = self.findings.history.key_changes_until(self.plan.holds[hold].key, node, at);
            let first =
                changes.iter().rev().take_while(|change| change.owner() == Some(Atom::Word(owner))).last()?;
            Some(Leftover { node, since: first.at, set_by: first.by })
        };
        self.serving_at(at).filter_map(leftover_on).collect()
    }

    fn why_ended_holding(&self, hold: HoldId, ending: Ending, at: Micros) -> Why {
        let history = &self.findings.history.holds[hold];
        let held_from = history.held_since(at).unwrap_or(at);
        let mut events = history.events_within(held_from, at).iter().map(|&(_, event)| event);
        let is_failed_check =
            |event| matches!(event, HoldEvent::Returned(CallResult::Checked { held: None | Some(false) }));
        match ending {
            Ending::Crashed => Why::Crashed,
            Ending::Interrupted => Why::Interrupted,
            Ending::LockFailed => Why::NestedLockFailed,
            Ending::Aborted if events.any(is_failed_check) => {
                let since = self.acting_at(hold, at).and_then(|it| it.library.checks_only_since());
                since.map_or(Why::CheckFailed, |since| Why::CheckThrew { since })
            }
            Ending::Aborted => Why::Aborted,
            Ending::Finished | Ending::ReadFailed | Ending::RolledBack => {
                let has_unlocked = events.any(|event| event == HoldEvent::UnlockCalled { ends_hold: false });
                if has_unlocked { Why::FewerUnlocksThanLocks } else { Why::NeverUnlocked }
            }
        }
    }

    fn why_unlock_left_key(&self, hold: HoldId, was_ours: Option<bool>, at: Micros) -> Why {
        let history = &self.findings.history.holds[hold];
        let (Some(acting), Some(called_at)) = (self.acting_at(hold, at), history.latest_unlock(at)) else {
            return Why::UnlockFailed;
        };
        let thread = &self.findings.history.threads[self.plan.holds[hold].thread];
        let is_elsewhere = |event| matches!(event, JobEvent::StepDone(Action::UnlockElsewhere, _));
        if acting.library.minds_thread()
            && thread.events_within(at, at).iter().any(|&(_, event)| is_elsewhere(event))
        {
            return Why::UnlockedElsewhere;
        }
        if acting.library.permits.is_some() && was_ours == Some(true) {
            return Why::ExtraHold;
        }
        let leftovers = self.leftovers(hold, acting.call.owner, at);
        let is_left_on = |node| leftovers.iter().any(|leftover| leftover.node == node);
        let sent: Vec<Logged> = self
            .requests_of(hold)
            .filter(|logged| (called_at..=at).contains(&logged.sent_at))
            .filter(|logged| matches!(logged.request.op, Op::Release(_) | Op::Del | Op::Get | Op::Hexists))
            .collect();
        let answered = |reply| sent.iter().filter(move |logged| logged.reply_by(at) == Some(reply));

        if answered(Reply::Error(Error::TryAgain)).next().is_some() {
            return Why::UnlockRefusedInMigration;
        }
        let kept_a_count = answered(Reply::Int(0)).find(|logged| {
            matches!(logged.request.op, Op::Release(layout) if layout.is_hash()) && is_left_on(logged.node)
        });
        if let Some(release) = kept_a_count {
            return self.why_count_left(acting, release.node, at);
        }
        if self.unlock_threw(hold, at) {
            return Why::UnlockThrew;
        }
        let mut not_ours = answered(Reply::Nil).chain(answered(Reply::Int(0)));
        if acting.library.recipe == Recipe::RedissonMulti
            && !sent.iter().any(|logged| is_left_on(logged.node))
            && let Some(last_asked) = not_ours.next_back()
        {
            return Why::UnlockStoppedAt(last_asked.node);
        }
        let came_after_release = |leftover: &Leftover| {
            let mut asked = sent.iter().filter(|logged| logged.node == leftover.node);
            asked.any(|logged| {
                logged.reply_by(leftover.since).is_some_and(|reply| !matches!(reply, Reply::Error(_)))
            })
        };
        let was_released_elsewhere = was_ours == Some(true) && self.plan.servers.voters() == 1;
        if was_released_elsewhere && sent.last().is_some_and(|last| !is_left_on(last.node)) {
            Why::UnlockedOnOldPrimary
        } else if was_released_elsewhere || leftovers.iter().any(came_after_release) {
            Why::CameBack
        } else {
            Why::UnlockFailed
        }
    }

    /// Whether this is a ShedLock whose unlock, by this time, has followed an extension that Redis refused.
    pub(in crate::analysis) fn unlock_threw(&self, hold: HoldId, at: Micros) -> bool {
        let history = &self.findings.history.holds[hold];
        let (Some(acting), Some(called_at)) = (self.acting_at(hold, at), history.latest_unlock(at)) else {
            return false;
        };
        let is_refusal = |logged: Logged| {
            logged.sent_at > acting.call.at
                && matches!(logged.request.op, Op::SetXx | Op::Renew(_) | Op::Pexpire)
                && matches!(logged.reply_by(at), Some(Reply::Nil | Reply::Int(0)))
        };
        acting.library.recipe == Recipe::ShedLock
            && called_at >= acting.call.at
            && history.renewals_within(acting.call.at, at).next_back() == Some(Renewal::Refused)
            && self.requests_of(hold).any(is_refusal)
    }

    /// The last unlock ran on a node, and the hash there still counts a hold.
    fn why_count_left(&self, acting: Acting, node: NodeId, at: Micros) -> Why {
        let history = &self.findings.history.holds[acting.hold];
        let failed_unlock = HoldEvent::Returned(CallResult::Unlocked { was_ours: None });
        let counted = self.requests_of(acting.hold).filter(|logged| {
            logged.node == node
                && logged.sent_at >= acting.call.at
                && matches!(logged.request.op, Op::Acquire(layout) if layout.is_hash())
                && matches!(logged.reply_by(at), Some(Reply::Nil | Reply::Pair(-1, 0..)))
        });
        if counted.count() > history.grants_within(acting.call.at, at).len() {
            let goes_on = acting.library.keeps_watchdog_after_partial_unlock();
            if goes_on { Why::ExtraHoldStillRenewed } else { Why::ExtraHold }
        } else if history.events_within(acting.call.at, at).iter().any(|&(_, event)| event == failed_unlock) {
            Why::UnlockFailed
        } else {
            Why::CountLeft
        }
    }

    /// The key was written, restored or passed on when its job was no longer there.
    fn why_appeared(&self, hold: HoldId, at: Micros) -> Why {
        let Some(stretch) = self.findings.history.holds[hold].latest_stretch(at) else {
            return Why::CameBack;
        };
        match stretch.ending.filter(|_| stretch.to <= at) {
            Some(Ending::Crashed) => Why::Crashed,
            Some(Ending::Interrupted) if stretch.activity != Activity::Unlocked => Why::Interrupted,
            Some(Ending::LockFailed) if stretch.activity == Activity::Waiting => Why::AcquireFailed,
            _ => Why::CameBack,
        }
    }
}
