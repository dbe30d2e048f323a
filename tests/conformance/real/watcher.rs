//! Reads the lock keys and each node's role from the real nodes, and records what changed.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::SystemTime;

use leaseline::redis::{Answer, Atom, Key, Names};
use leaseline::scenario::{MS, Micros};
use leaseline::trace::{ChangedBy, Event, HoldEvent, NodeId, Stored};

use super::Stage;
use crate::Result;
use crate::resp::{Connection, words};

pub const INTERVAL: Micros = 10 * MS;

/// A lock's owner, and its deadline on the wall clock.
type Reading = Option<(String, Option<i64>)>;

#[derive(Clone, Default)]
struct SeenKey {
    reading: Reading,
    /// When the same owner last moved the deadline.
    extended_at: Option<Micros>,
}

struct Seen {
    keys: Vec<SeenKey>,
    is_primary: bool,
    at: Micros,
}

pub struct Watcher {
    nodes: Vec<Mutex<Seen>>,
    names: Mutex<Names>,
    /// The simulation's name for each owner that a library made up.
    aliases: BTreeMap<String, String>,
}

impl Watcher {
    pub fn new(plan: &leaseline::plan::Plan, aliases: BTreeMap<String, String>) -> Self {
        let seen =
            |node| Seen { keys: vec![SeenKey::default(); plan.lock_keys], is_primary: node == 0, at: 0 };
        let nodes = (0..plan.servers.nodes).map(seen).map(Mutex::new).collect();
        Watcher { nodes, names: Mutex::new(plan.names.clone()), aliases }
    }

    fn owner(&self, value: &str) -> Atom {
        self.names.lock().unwrap().atom(self.aliases.get(value).map_or(value, String::as_str))
    }
}

fn wall_clock_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

/// `None` if the node will not say, as in a cluster that is down.
fn read(connection: &mut Connection, key: &str) -> Result<Option<Reading>> {
    let reads = ["GET", "HKEYS", "PEXPIRETIME"].map(|command| vec![command.into(), key.into()]);
    let batch = [&[words("READONLY"), words("MULTI")][..], &reads, &[words("EXEC")]].concat();
    let Some(Answer::Array(answers)) = connection.pipeline(&batch)?.pop() else { return Ok(None) };
    let [string, hash, Answer::Int(deadline)] = &answers[..] else { return Ok(None) };
    let owner = if let Answer::Array(fields) = hash { fields.first() } else { Some(string) };
    let Some(Answer::Bulk(owner)) = owner else { return Ok(Some(None)) };
    Ok(Some(Some((owner.clone(), (*deadline >= 0).then_some(*deadline)))))
}

impl Stage {
    pub fn look(&self) -> Result<()> {
        (0..self.site.nodes.len()).try_for_each(|node| {
            // Sentinel closes a node's connections when it changes the node's role.
            self.look_at(node)
                .or_else(|_| self.site.nodes[node].reconnect().and_then(|()| self.look_at(node)))
        })
    }

    /// A node that cannot answer counts with its last contents, TTLs running.
    fn look_at(&self, node: usize) -> Result<()> {
        let (plan, log) = (self.plan(), self.log());
        let seen = &mut *self.watcher.nodes[node].lock().unwrap();
        let mut running = self.site.nodes[node].running.lock().unwrap();
        let mut connection = running.as_mut().filter(|it| !it.is_paused).map(|it| &mut it.connection);
        let next_look = std::mem::replace(&mut seen.at, log.now()) + INTERVAL;
        for (last, key) in seen.keys.iter_mut().zip((0..).map(Key)) {
            let fresh =
                connection.as_mut().map(|it| read(it, plan.names.key_text(key))).transpose()?.flatten();
            let is_alive =
                |(_, deadline): &(String, Option<i64>)| deadline.is_none_or(|at| at >= wall_clock_ms());
            let unexpired = last.reading.clone().filter(is_alive);
            let by = if unexpired == last.reading { ChangedBy::Store } else { ChangedBy::Expiry };
            let reading = fresh.unwrap_or(unexpired);
            if reading == last.reading {
                continue;
            }
            let is_extension =
                reading.as_ref().zip(last.reading.as_ref()).is_some_and(|(new, old)| new.0 == old.0);
            let lock = reading.as_ref().map(|(owner, deadline)| Stored {
                owner: self.watcher.owner(owner),
                expires: deadline.map(|deadline| log.now() + (deadline + 1 - wall_clock_ms()) * MS),
            });
            log.record(Event::Key { node: NodeId::new(node), key, lock, by });
            log.was_due(next_look);
            *last = SeenKey { reading, extended_at: is_extension.then(|| log.now()) };
        }
        if let Some(connection) = connection.filter(|_| plan.servers.is_replicated()) {
            let is_primary = connection.ask("ROLE")?.to_string().starts_with("1) \"master\"");
            if std::mem::replace(&mut seen.is_primary, is_primary) != is_primary {
                let node = NodeId::new(node);
                log.record(if is_primary { Event::Promoted { node } } else { Event::Demoted { node } });
                log.was_due(next_look);
            }
        }
        Ok(())
    }

    /// A watchdog is alive if it renewed within the last period and a half.
    pub fn report_live_watchdogs(&self) {
        for seen in &self.watcher.nodes {
            for (last, key) in seen.lock().unwrap().keys.iter().zip((0..).map(Key)) {
                if let (Some((value, _)), Some(extended_at)) = (&last.reading, last.extended_at)
                    && let Atom::Word(owner) = self.watcher.owner(value)
                    && let Some(hold) = self.plan().hold_of(owner, key)
                    && self.log().now() - extended_at
                        < self.library(self.plan().holds[hold].thread).renew_every * 3 / 2
                {
                    self.log().record(Event::Hold(hold, HoldEvent::StillRenewing(owner)));
                }
            }
        }
    }
}
