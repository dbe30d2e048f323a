//! Reads the lock keys and each node's role from the real nodes, and records what changed.

use leaseline::plan::Plan;
use leaseline::redis::{Answer, Atom, Key};
use leaseline::scenario::{MS, Micros};
use leaseline::trace::{ChangedBy, Event, HoldEvent, NodeId, Seat, Stored};

use super::{Node, Site, cluster, ledgers};
use crate::Result;
use crate::real::deployment::LOOK_INTERVAL;
use crate::real::driver::CONSTANT_OWNER;
use crate::real::log::Log;
use crate::real::owners::Owners;
use crate::real::takers::{Permits, Shown};
use crate::resp::words;

#[derive(Clone, PartialEq)]
struct Lock {
    owner: String,
    /// In milliseconds on the node's wall clock.
    deadline: Option<i64>,
    sharers: Vec<String>,
}

enum Reading {
    /// With any queue: each waiter and its deadline.
    Said(Option<Lock>, Vec<(String, i64)>),
    /// The node is down or paused, or its cluster is down, or the key is another shard's.
    Silent,
}

#[derive(Clone, Default)]
pub(super) struct SeenKey {
    lock: Option<Lock>,
    queue: Vec<(String, i64)>,
    pub permits: Permits,
    pub shown: Shown,
    pub changed_at: Micros,
    /// When the same owner last moved the deadline.
    extended_at: Option<Micros>,
}

impl SeenKey {
    pub fn show(&mut self, shown: Shown, place: (NodeId, Key), by: ChangedBy, log: &Log) {
        if shown != self.shown {
            self.changed_at = log.now();
            self.shown.change_to(shown, place, by, log);
        }
    }
}

pub struct Seen {
    pub(super) keys: Vec<SeenKey>,
    is_primary: bool,
    at: Micros,
}

impl Seen {
    pub fn new(plan: &Plan, is_primary: bool) -> Self {
        Seen { keys: vec![SeenKey::default(); plan.lock_keys], is_primary, at: 0 }
    }
}

impl Node {
    /// The last answer to some commands, unless the node is down or paused.
    pub(super) fn ask_if_running(&self, commands: &[Vec<String>]) -> Result<Option<Answer>> {
        let mut slot = self.running.lock().unwrap();
        let Some(running) = slot.as_mut().filter(|running| !running.is_paused) else { return Ok(None) };
        Ok(running.connection.pipeline(commands)?.pop())
    }

    /// `READONLY` lets a cluster's replica answer, and `ASKING` a shard that is importing the key.
    fn read(&self, key: &str, has_ledger: bool) -> Result<Reading> {
        let reads = ["GET", "HKEYS", "PEXPIRETIME"].map(|command| vec![command.into(), key.into()]);
        let beside = if has_ledger { ledgers::reads(key).to_vec() } else { Vec::new() };
        let batch =
            [&["READONLY", "ASKING", "MULTI"].map(words)[..], &reads, &beside, &[words("EXEC")]].concat();
        let Some(Answer::Array(answers)) = self.ask_if_running(&batch)? else { return Ok(Reading::Silent) };
        let [string, hash, Answer::Int(deadline), beside @ ..] = &answers[..] else {
            return Ok(Reading::Silent);
        };
        let owner = if let Answer::Array(fields) = hash { fields.first() } else { Some(string) };
        let (queue, sharers) = (ledgers::queue(beside), ledgers::sharers(hash));
        let Some(Answer::Bulk(owner)) = owner else { return Ok(Reading::Said(None, queue)) };
        let deadline = (*deadline >= 0).then_some(*deadline);
        Ok(Reading::Said(
            Some(Lock { owner: self.taker(key, sharers.first().unwrap_or(owner))?, deadline, sharers }),
            queue,
        ))
    }

    /// Whose the key is, which a constant value does not say.
    fn taker(&self, key: &str, value: &str) -> Result<String> {
        if value == CONSTANT_OWNER
            && let Some(Answer::Bulk(taker)) =
                self.ask_if_running(&[vec!["GET".into(), format!("{key}:taker")]])?
        {
            return Ok(taker);
        }
        Ok(value.into())
    }

    fn is_primary(&self) -> Result<Option<bool>> {
        Ok(self.ask_if_running(&[words("ROLE")])?.map(|role| role.to_string().starts_with("1) \"master\"")))
    }
}

impl Site {
    pub(super) fn record_changes(&self, owners: &Owners) -> Result<()> {
        for &(key, _) in &self.network.plan.semaphores {
            self.look_at_semaphore(key, owners)?;
        }
        (0..self.nodes.len()).map(NodeId::new).try_for_each(|node| {
            // Sentinel closes a node's connections when it changes the node's role.
            self.look_at(node, owners)
                .or_else(|_| self.nodes[node.index()].reconnect().and_then(|()| self.look_at(node, owners)))
        })
    }

    /// The model has one shard, so a key that has migrated still counts as `r1`'s.
    fn read(&self, node: NodeId, key: &str) -> Result<Reading> {
        let has_ledger = self.network.plan.servers.goes_by_seats;
        match self.nodes[node.index()].read(key, has_ledger)? {
            Reading::Silent if node == NodeId::FIRST && cluster::migrates(&self.network.plan) => {
                self.heir().read(key, has_ledger)
            }
            reading => Ok(reading),
        }
    }

    /// A node that cannot answer counts with its last contents, TTLs running.
    fn look_at(&self, node: NodeId, owners: &Owners) -> Result<()> {
        let (plan, log) = (&self.network.plan, &self.network.log);
        let clock = &self.nodes[node.index()].clock;
        let seen = &mut *self.seen[node.index()].lock().unwrap();
        let next_look = std::mem::replace(&mut seen.at, log.now()) + LOOK_INTERVAL;
        for (key, last) in plan.keys().zip(&mut seen.keys).filter(|(key, _)| !self.is_semaphore(*key)) {
            let reading = self.read(node, plan.names.key_text(key))?;
            let unexpired =
                last.lock.clone().filter(|lock| lock.deadline.is_none_or(|at| at >= clock.now_ms()));
            let by = if unexpired == last.lock { ChangedBy::Store } else { ChangedBy::Expiry };
            let lock = match reading {
                Reading::Said(lock, queue) => {
                    last.queue = queue;
                    lock
                }
                Reading::Silent => unexpired,
            };
            let waiters = last.queue.iter().skip_while(|(_, deadline)| *deadline <= clock.now_ms());
            let waiters = waiters.filter_map(|(waiter, _)| owners.word(waiter)).map(Seat::Waiter);
            let sharers = lock.iter().flat_map(|lock| &lock.sharers).filter_map(|sharer| owners.word(sharer));
            let mut shown =
                Shown { lock: last.shown.lock, seats: sharers.map(Seat::Holder).chain(waiters).collect() };
            if lock != last.lock {
                let is_extension =
                    lock.as_ref().zip(last.lock.as_ref()).is_some_and(|(new, old)| new.owner == old.owner);
                shown.lock = lock.as_ref().map(|lock| Stored {
                    owner: owners.atom(&lock.owner),
                    expires: lock.deadline.map(|deadline| log.now() + (deadline + 1 - clock.now_ms()) * MS),
                });
                log.was_due(next_look);
                last.lock = lock;
                last.extended_at = is_extension.then(|| log.now());
            }
            last.show(shown, (node, key), by, log);
        }
        if plan.servers.is_replicated()
            && let Some(is_primary) = self.nodes[node.index()].is_primary()?
            && std::mem::replace(&mut seen.is_primary, is_primary) != is_primary
        {
            log.record(if is_primary { Event::Promoted { node } } else { Event::Demoted { node } });
            log.was_due(next_look);
        }
        Ok(())
    }

    /// A watchdog is alive if it renewed within the last period and a half.
    pub(super) fn record_live_watchdogs(&self, owners: &Owners) {
        let (plan, log) = (&self.network.plan, &self.network.log);
        for seen in &self.seen {
            for (key, last) in plan.keys().zip(&seen.lock().unwrap().keys) {
                if let (Some(lock), Some(extended_at)) = (&last.lock, last.extended_at)
                    && let Atom::Word(owner) = owners.atom(&lock.owner)
                    && let Some(hold) = plan.hold_of(owner, key)
                    && log.now() - extended_at
                        < plan.library_of(plan.holds[hold].process, 0).renew_every * 3 / 2
                {
                    log.record(Event::Hold(hold, HoldEvent::StillRenewing(owner)));
                }
            }
        }
    }
}
