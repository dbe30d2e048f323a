//! Opens and closes windows and lapses, for a meter that keeps more than totals.

use super::{KeyState, Meter};
use crate::analysis::windows::{Detail, WindowKind};
use crate::redis::{Atom, Key};
use crate::scenario::Micros;
use crate::sim::{Event, ThreadEvent};

impl Meter<'_> {
    fn is_holding(&self, thread: u32) -> bool {
        self.threads[thread as usize].hold.is_some()
    }

    pub(super) fn review_windows(
        &self,
        detail: &mut Detail,
        key: Key,
        before: [bool; 4],
        now: Micros,
        event: &Event,
    ) {
        let KeyState { holders, flags, .. } = &self.keys[key.index()];
        for (kind, &is_on) in WindowKind::ALL.into_iter().zip(flags) {
            if is_on { _ = detail.open(kind, key, now) } else { detail.close(kind, key, now) }
        }
        if flags[0] {
            let joining = match event {
                _ if !before[0] => &holders[..],
                Event::Thread(thread, ThreadEvent::Returned(_)) if self.is_holding(*thread) => &[*thread],
                _ => &[],
            };
            detail.open(WindowKind::DoubleHold, key, now).extend_from_slice(joining);
        }
        if flags[2] && (!before[2] || matches!(event, Event::Key { .. })) {
            let owners = self.abandoned(key).filter_map(|(_, thread)| Some(thread? as u32));
            detail.open(WindowKind::Orphan, key, now).extend(owners);
        }
    }

    /// Looks only at the threads whose backing the event can change, since a key may have thousands of holders.
    pub(super) fn review_lapses(
        &self,
        detail: &mut Detail,
        key: Key,
        now: Micros,
        event: &Event,
        displaced: Option<Atom>,
    ) {
        let holders = &self.keys[key.index()].holders;
        let mut review = |thread: u32| {
            if detail.set_lapsed(thread, self.is_holding(thread) && !self.is_backed(thread, key), now, *event)
            {
                detail.open(WindowKind::Stale, key, now).push(thread);
            }
        };
        let owners = match *event {
            Event::Thread(thread, _) => return review(thread),
            Event::Key { lock, .. } => [displaced, lock.map(|lock| lock.owner)],
            _ => return holders.iter().copied().for_each(review),
        };
        for owner in owners {
            let Some(Atom::Word(owner)) = owner else { continue };
            let users = self.plan.threads_using(owner);
            if users.len() < holders.len() {
                users.filter(|&user| self.plan.threads[user].key == key).for_each(|user| review(user as u32));
            } else {
                holders.iter().for_each(|&holder| review(holder));
            }
        }
    }
}
