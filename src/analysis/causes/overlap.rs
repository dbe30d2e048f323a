//! Whose lost key let a second holder in.

use super::{Acting, Reason, Why};
use crate::analysis::{Activity, KeyChange, Lapse, Run, Window, WindowKind};
use crate::client::Backend;
use crate::redis::{Atom, Layout};
use crate::trace::{ChangedBy, Event, HoldId};

impl Run {
    /// The loss of backing that a double hold or a stale hold began with.
    pub(in crate::analysis) fn loss_behind(&self, window: &Window) -> Option<(HoldId, Lapse)> {
        if window.kind == WindowKind::Orphan {
            return None;
        }
        let in_force = |&hold: &HoldId| Some((hold, *self.lapse_within(hold, window.from, window.from)?));
        let earliest = window.holds.iter().filter_map(in_force).min_by_key(|(_, lapse)| lapse.from);
        // Where seats count, a key changes its owner while that still holds.
        earliest.or_else(|| self.hidden_loss(window).filter(|_| !self.plan.servers.goes_by_seats))
    }

    /// A holder lost its key, and a job with the same owner set it again, so that it seems to be backed.
    fn hidden_loss(&self, window: &Window) -> Option<(HoldId, Lapse)> {
        let history = &self.findings.history;
        let key = window.key;
        let first = self.first_holders(window).min_by_key(|holder| holder.stretch.from)?;
        let owner = Atom::Word(first.call.owner);
        let mut losses = Vec::new();
        for node in self.serving_at(window.from) {
            let changes = history.key_changes_until(key, node, window.from);
            let is_ours = |change: &KeyChange| change.owner() == Some(owner);
            let Some(index) = changes.windows(2).rposition(|pair| is_ours(&pair[0]) && !is_ours(&pair[1]))
            else {
                continue;
            };
            let loss = changes[index + 1];
            let comeback = changes[index + 1..].iter().find(|change| is_ours(change));
            if comeback.is_none_or(|comeback| comeback.by != ChangedBy::Hold(first.hold)) {
                losses.push((loss.at, Event::Key { node, key, lock: loss.lock, by: loss.by }));
            }
        }
        let promotions = history.primaries.iter().skip(1).filter(|&&(at, node)| {
            at <= window.from && history.lock_at(key, node, at).is_none_or(|lock| lock.owner != owner)
        });
        losses.extend(promotions.map(|&(at, node)| (at, Event::Promoted { node })));
        losses.retain(|&(at, _)| at >= first.stretch.from);
        let (from, trigger) = losses.into_iter().max_by_key(|&(at, _)| at)?;
        Some((first.hold, Lapse { from, to: window.from, trigger }))
    }

    /// Those who held when the window opened.
    fn first_holders(&self, window: &Window) -> impl Iterator<Item = Acting<'_>> {
        let acting = window.holds.iter().filter_map(|&hold| self.acting_at(hold, window.from));
        acting.filter(|it| it.stretch.activity == Activity::Holding && window.from <= it.stretch.to)
    }

    /// For a double hold in which nobody lost a key while holding it.
    pub(super) fn shared_owner_reason(&self, window: &Window) -> Reason {
        let reenters = |holder: Acting| {
            holder.library.layout() != Layout::String || holder.library.backend() != Backend::Redis
        };
        let holders = || window.holds.iter().filter_map(|&hold| self.acting_at(hold, window.from));
        let shares_owner =
            |one: Acting| holders().any(|other| other.hold != one.hold && other.call.owner == one.call.owner);
        if holders().any(reenters) && holders().any(shares_owner) {
            return Reason { hold: window.holds.first().copied(), why: Why::SharedOwner };
        }
        if let Some(holder) = holders().find(|holder| holder.library.lease == Some(0)) {
            return Reason { hold: Some(holder.hold), why: Why::ZeroLease };
        }
        // Nobody else is admitted while the key is there, so the earlier grant was void when it arrived.
        let granted_at = |holder: &Acting| {
            let grants = self.serving_at(window.from).filter_map(|node| {
                let changes = self.findings.history.key_changes_until(window.key, node, window.from);
                changes
                    .iter()
                    .rfind(|change| change.by == ChangedBy::Hold(holder.hold) && change.lock.is_some())
            });
            grants.map(|change| change.at).max()
        };
        let earlier = self.first_holders(window).min_by_key(granted_at).map(|holder| holder.hold);
        Reason { hold: earlier.or(window.holds.first().copied()), why: Why::LateGrant }
    }
}
