//! Forms a cluster, and moves the locks' slots to another shard as an operator would.

use std::collections::BTreeSet;

use leaseline::plan::Plan;
use leaseline::redis::Answer;
use leaseline::scenario::FaultKind;

use super::{Node, Site};
use crate::Result;
use crate::real::deployment::Phase;
use crate::system::eventually;

/// Its slot is 0.
pub const KEY_OF_THE_HEIR: &str = "06S";

pub fn migrates(plan: &Plan) -> bool {
    plan.faults.iter().any(|fault| fault.kind == FaultKind::MigrateSlot)
}

impl Site {
    /// The shard to which slots migrate.
    pub(super) fn heir(&self) -> &Node {
        &self.detectors[0]
    }

    /// `r1` has all slots but two, so the lock is its own. The other shards are there to vote.
    pub(super) fn form_cluster(&self) -> Result<()> {
        let (primary, replicas) = (&self.nodes[0], &self.nodes[1..]);
        let everyone = || self.nodes.iter().chain(&self.detectors).chain(&self.heir_replicas);
        for (node, epoch) in everyone().zip(1..) {
            node.ask(&format!("CLUSTER SET-CONFIG-EPOCH {epoch}"))?;
        }
        primary.ask("CLUSTER ADDSLOTSRANGE 2 16383")?;
        for (slot, shard) in self.detectors.iter().enumerate() {
            shard.ask(&format!("CLUSTER ADDSLOTS {slot}"))?;
        }
        for (index, node) in everyone().enumerate() {
            for earlier in everyone().take(index) {
                node.ask(&format!("CLUSTER MEET 127.0.0.1 {} {}", earlier.front, bus_port(earlier)?))?;
            }
        }
        replicate(primary, replicas)?;
        replicate(self.heir(), &self.heir_replicas)?;
        for node in everyone() {
            node.await_answer("CLUSTER NODES", "slave", replicas.len() + self.heir_replicas.len())?;
            node.await_answer("CLUSTER INFO", "cluster_state:ok", 1)?;
        }
        primary.await_replicas(replicas.len(), "ready")?;
        self.heir().await_replicas(self.heir_replicas.len(), KEY_OF_THE_HEIR)?;
        // Clients read the replicas from here, and Redis lists only those that it knows to have data.
        everyone().try_for_each(|node| node.await_answer("CLUSTER SLOTS", "127.0.0.1", everyone().count()))
    }

    pub(super) fn migrate(&self, phase: Phase) -> Result<()> {
        let (source, heir) = (&self.nodes[0], self.heir());
        let (source_id, heir_id) = (id(source)?, id(heir)?);
        for slot in self.lock_slots()? {
            match phase {
                Phase::Beginning => {
                    heir.ask(&format!("CLUSTER SETSLOT {slot} IMPORTING {source_id}"))?;
                    source.ask(&format!("CLUSTER SETSLOT {slot} MIGRATING {heir_id}"))?;
                }
                Phase::Halfway => self.move_keys(slot)?,
                Phase::End => {
                    for shard in [heir, source] {
                        shard.ask(&format!("CLUSTER SETSLOT {slot} NODE {heir_id}"))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn lock_slots(&self) -> Result<BTreeSet<i64>> {
        let plan = &self.network.plan;
        let slot = |key| match self.nodes[0].ask(&format!("CLUSTER KEYSLOT {}", plan.names.key_text(key)))? {
            Answer::Int(slot) => Ok(slot),
            other => Err(other.to_string().into()),
        };
        plan.keys().map(slot).collect()
    }

    fn move_keys(&self, slot: i64) -> Result<()> {
        let source = &self.nodes[0];
        let keys = texts(source.ask(&format!("CLUSTER GETKEYSINSLOT {slot} 1000"))?)?;
        if !keys.is_empty() {
            // The two spaces enclose the empty argument that comes with KEYS.
            source.ask(&format!(
                "MIGRATE 127.0.0.1 {}  0 1000 KEYS {}",
                self.heir().server.port,
                keys.join(" ")
            ))?;
        }
        Ok(())
    }
}

fn replicate(primary: &Node, replicas: &[Node]) -> Result<()> {
    let line = format!("CLUSTER REPLICATE {}", id(primary)?);
    replicas.iter().try_for_each(|replica| eventually("joining the cluster", || replica.ask(&line)).map(drop))
}

fn text(answer: Answer) -> Result<String> {
    match answer {
        Answer::Bulk(text) => Ok(text),
        other => Err(other.to_string().into()),
    }
}

fn texts(answer: Answer) -> Result<Vec<String>> {
    match answer {
        Answer::Array(parts) => parts.into_iter().map(text).collect(),
        other => Err(other.to_string().into()),
    }
}

fn id(node: &Node) -> Result<String> {
    text(node.ask("CLUSTER MYID")?)
}

fn bus_port(node: &Node) -> Result<String> {
    texts(node.ask("CONFIG GET cluster-port")?)?.pop().ok_or("the node has no bus port".into())
}
