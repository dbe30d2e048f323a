//! The causes that only readers, permits, queues and sessions in a database have.

use super::{Reason, Why};
use crate::analysis::{Run, Window};
use crate::client::Backend;
use crate::redis::Atom;
use crate::scenario::Micros;
use crate::trace::{CallResult, ChangedBy, Ending, Event, HoldEvent, HoldId, JobEvent};

impl Run {
    fn is_semaphore(&self, window: &Window) -> bool {
        self.plan.semaphores.iter().any(|&(key, _)| key == window.key)
    }

    /// For a double hold in which nobody lost anything.
    pub(super) fn why_too_many(&self, window: &Window) -> Option<Reason> {
        let first = window.holds.first().copied();
        if self.plan.servers.backend == Backend::Database && self.plan.servers.goes_by_seats {
            return Some(Reason { hold: window.holds.last().copied(), why: Why::SharedSession });
        }
        let unlike = Reason { hold: first, why: Why::UnlikePermits };
        self.is_semaphore(window).then(|| self.first_surplus(window).unwrap_or(unlike))
    }

    /// What first gave the count a permit that nobody had taken from it.
    fn first_surplus(&self, window: &Window) -> Option<Reason> {
        let history = &self.findings.history;
        let changes = history.key_changes_until(window.key, history.primary_at(window.from), window.from);
        let seats = self.trace.events.iter().filter_map(|&(at, event)| match event {
            Event::Seat { key, is_taken: false, by: ChangedBy::Hold(hold), .. } if key == window.key => {
                Some((at, hold))
            }
            _ => None,
        });
        let returned: Vec<(Micros, HoldId)> = seats.collect();
        let gives_one_back = |hold, at| {
            let since = &returned[returned.partition_point(|it| it.0 < at)..];
            since.iter().take_while(|it| it.0 == at).any(|it| it.1 == hold)
        };
        let count = |owner| if let Some(Atom::Int(count)) = owner { count } else { 0 };
        let mut rises = changes.windows(2).filter(|pair| count(pair[1].owner()) > count(pair[0].owner()));
        rises.find_map(|pair| match pair[1].by {
            ChangedBy::Operator => Some(Reason { hold: None, why: Why::Operator }),
            ChangedBy::Hold(hold) if !gives_one_back(hold, pair[1].at) => {
                Some(self.why_released_more(hold, pair[1].at))
            }
            _ => None,
        })
    }

    fn why_released_more(&self, hold: HoldId, at: Micros) -> Reason {
        if let Some(lapse) = self.lapse_within(hold, 0, at) {
            return self.lapse_reason(hold, lapse);
        }
        let own = &self.findings.history.holds[hold];
        let unlocks =
            own.events_within(0, at).iter().filter(|it| matches!(it.1, HoldEvent::UnlockCalled { .. }));
        let is_unmatched = unlocks.count() > own.grants_within(0, at).len();
        Reason {
            hold: Some(hold),
            why: if is_unmatched { Why::ExtraRelease } else { Why::ReleaseCountedTwice },
        }
    }

    /// For an orphan that no abandoned key explains.
    pub(super) fn why_blocked(&self, window: &Window) -> Option<Reason> {
        let history = &self.findings.history;
        if self.plan.servers.backend == Backend::Database {
            return self.why_session_stays(window);
        } else if self.is_semaphore(window) {
            return window.holds.is_empty().then_some(Reason { hold: None, why: Why::PermitsLost });
        }
        let last_instant = window.from.max(window.to - 1);
        let is_free = history.lock_at(window.key, history.primary_at(last_instant), last_instant).is_none();
        let waiter = *window.holds.last().filter(|_| is_free)?;
        let turn = self.acting_at(waiter, last_instant)?.library.turn_of_dead_waiter()?;
        Some(Reason { hold: Some(waiter), why: Why::DeadWaiter { turn } })
    }

    fn why_session_stays(&self, window: &Window) -> Option<Reason> {
        let hold = *window.holds.first()?;
        let is_noticed = window.to - window.from <= 4 * self.plan.latency.bounds().high;
        let has_crashed = matches!(window.trigger, Event::Job(_, JobEvent::Ended(Ending::Crashed)));
        let missed = HoldEvent::Returned(CallResult::Unlocked { was_ours: Some(false) });
        let why = match self.plan.servers.goes_by_seats {
            true if window.trigger == Event::Hold(hold, missed) => Why::UnlockMissedSession,
            false if has_crashed && !is_noticed => Why::Vanished,
            _ => return None,
        };
        Some(Reason { hold: Some(hold), why })
    }
}
