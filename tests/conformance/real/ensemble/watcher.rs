//! Records who leads, and who is first in each key's queue on the leader.
//!
//! A session's deadline cannot be read to better than a second, so a key is recorded with none. One that is
//! still an orphan when the run ends counts as stuck.

use leaseline::redis::Atom;
use leaseline::scenario::{MS, Micros};
use leaseline::trace::{ChangedBy, Event, NodeId, Stored};

use super::Ensemble;
use crate::real::deployment::{Effect, LOOK_INTERVAL};
use crate::real::owners::Owners;

/// The longest that a leader is given to apply what a follower has already answered.
const CATCHING_UP: Micros = 30 * MS;

pub struct Seen {
    /// The latest to be elected, even if it has died since.
    leader: NodeId,
    owners: Vec<Option<String>>,
    /// For each member, whether it took itself for the leader.
    claims: Vec<bool>,
    at: Micros,
}

impl Seen {
    pub fn new(members: usize, keys: usize) -> Self {
        let claims = (0..members).map(|member| member == 0).collect();
        Seen { leader: NodeId::FIRST, owners: vec![None; keys], claims, at: 0 }
    }
}

impl Ensemble {
    pub(super) fn record_changes(&self, owners: &Owners) {
        let (plan, log) = (&self.network.plan, &self.network.log);
        let seen = &mut *self.seen.lock().unwrap();
        let next_look = std::mem::replace(&mut seen.at, log.now()) + LOOK_INTERVAL;
        let mut is_new_leader = false;
        for (node, claimed) in self.nodes().zip(&mut seen.claims) {
            let leads = self.leads(node);
            // The last leader can win again, which moves nothing.
            if leads && !*claimed && node != seen.leader {
                seen.leader = node;
                is_new_leader = true;
            }
            *claimed = leads;
        }
        let node = seen.leader;
        for (key, last) in plan.keys().zip(&mut seen.owners) {
            // A leader that cannot answer counts with its last contents.
            let owner = self.owner(node, plan.names.key_text(key)).unwrap_or_else(|_| last.clone());
            if owner != *last || is_new_leader {
                let lock = owner.as_ref().map(|owner| Stored { owner: owners.atom(owner), expires: None });
                log.record(Event::Key { node, key, lock, by: ChangedBy::Store });
                log.was_due(next_look);
                *last = owner;
            }
        }
        if is_new_leader {
            log.record(Event::Promoted { node });
        }
    }

    /// A follower can apply a write, and answer its client, a moment before the leader applies it.
    pub(super) fn await_effect(&self, effect: Effect, owners: &Owners) {
        let log = &self.network.log;
        let is_seen = || {
            let first = self.seen.lock().unwrap().owners[effect.key.index()].clone();
            (first.map(|first| owners.atom(&first)) == Some(Atom::Word(effect.owner))) == effect.holds
        };
        let deadline = log.now() + CATCHING_UP;
        let mut looks = 0;
        // A lock that was lost is never seen. On a busy machine, one look can use up the time.
        while !is_seen() && (looks < 2 || log.now() < deadline) {
            self.record_changes(owners);
            looks += 1;
        }
    }
}
