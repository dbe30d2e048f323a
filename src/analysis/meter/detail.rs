//! Opens and closes windows and lapses, for a meter that keeps more than totals.

use smallvec::SmallVec;

use super::{Change, Meter, Troubles};
use crate::analysis::windows::{Detail, WindowKind};
use crate::redis::{Atom, Key};
use crate::scenario::Micros;
use crate::trace::{Event, HoldId};

impl Meter<'_> {
    /// `before` is what was wrong with the key until the event.
    #[inline(never)]
    pub(super) fn review_detail(
        &mut self,
        key: Key,
        before: Troubles,
        now: Micros,
        change: Change,
        event: &Event,
    ) {
        let Some(mut detail) = self.detail.take() else { return };
        self.review_windows(&mut detail, key, before, now, change, event);
        for hold in self.affected_holds(key, change) {
            let is_lapsed = self.holder(hold).is_some_and(|holder| !self.copies.back(key, holder));
            if !is_lapsed {
                detail.end_lapse(hold, now);
            } else if detail.begin_lapse(hold, now, *event) {
                detail.open(WindowKind::Stale, key, now, event).push(hold);
            }
        }
        self.detail = Some(detail);
    }

    fn review_windows(
        &self,
        detail: &mut Detail,
        key: Key,
        before: Troubles,
        now: Micros,
        change: Change,
        event: &Event,
    ) {
        let state = &self.keys[key.index()];
        for kind in WindowKind::ALL {
            if state.troubles.include(kind) {
                detail.open(kind, key, now, event);
            } else {
                detail.close(kind, key, now);
            }
        }
        if state.troubles.double_hold {
            let holds = detail.open(WindowKind::DoubleHold, key, now, event);
            match change {
                _ if !before.double_hold => {
                    holds.extend(state.holders.all().iter().map(|holder| holder.hold))
                }
                Change::Hold(hold) if self.holder(hold).is_some() => holds.push(hold),
                _ => {}
            }
        }
        if state.troubles.orphan && (!before.orphan || matches!(change, Change::Owner { .. })) {
            let seated = self.idle_seats(key).into_iter().map(Atom::Word);
            let owners =
                self.abandoned(key).map(|lock| lock.owner).chain(seated).filter_map(|owner| match owner {
                    Atom::Word(owner) => self.plan.hold_of(owner, key),
                    _ => None,
                });
            detail.open(WindowKind::Orphan, key, now, event).extend(owners);
        }
    }

    /// The holds whose backing may have changed. Where it can, it spares a pass over thousands of holders.
    fn affected_holds(&self, key: Key, change: Change) -> SmallVec<HoldId, 4> {
        let holders = self.keys[key.index()].holders.all();
        let everyone = || holders.iter().map(|holder| holder.hold).collect();
        let owners = match change {
            Change::Hold(hold) => return SmallVec::from([hold]),
            Change::Primary => return everyone(),
            // A key that comes or goes backs all its seats, or none.
            Change::Owner { .. } if self.plan.servers.goes_by_seats => return everyone(),
            Change::Owner { old, new } => [old, new],
        };
        let mut affected = SmallVec::new();
        for owner in owners {
            let Some(Atom::Word(owner)) = owner else { continue };
            let users = self.plan.holds_using(owner);
            if users.count >= holders.len() {
                return everyone();
            }
            affected.extend(users.iter().filter(|&user| self.plan.holds[user].key == key));
        }
        affected
    }
}
