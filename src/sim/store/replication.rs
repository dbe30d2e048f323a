//! Asynchronous replication, and `WAIT`.

use std::collections::VecDeque;

use super::{Store, can_talk};
use crate::lock::Acks;
use crate::redis::{Entry, Error, Key, Reply};
use crate::scenario::{Micros, SECOND};
use crate::server::WAIT_TIMEOUT;
use crate::sim::due::{Due, Envelope, ServerDue};
use crate::sim::node_party;
use crate::sim::turns::Rank;
use crate::sim::wire::Wire;
use crate::trace::{Asked, ChangedBy, Exchange, Sink};

/// A silent replica counts as connected for this long.
const REPL_TIMEOUT: Micros = 60 * SECOND;

/// A replica's connection to its primary. The stream keeps its order, as TCP does.
pub(super) struct Link {
    pub source: usize,
    /// Changes whenever the connection breaks, which voids what was in flight.
    epoch: u32,
    /// Whether the replica must copy everything before the stream can go on.
    is_broken: bool,
    /// Writes that the replica has not applied, each with its offset and the key's new state.
    backlog: VecDeque<(u64, Key, Option<Entry>)>,
    sent: u64,
    acked: u64,
    last_arrival: Micros,
    silent_since: Option<Micros>,
}

impl Link {
    pub fn new(source: usize, epoch: u32) -> Self {
        Link {
            source,
            epoch,
            is_broken: false,
            backlog: VecDeque::new(),
            sent: 0,
            acked: 0,
            last_arrival: 0,
            silent_since: None,
        }
    }
}

/// A reply that `WAIT` holds back.
pub(super) struct Waiting {
    envelope: Envelope,
    reply: Reply,
    offset: u64,
    replicas: u8,
    since: Micros,
}

impl Store<'_> {
    fn links_of(&self, source: usize) -> impl Iterator<Item = &Link> {
        self.nodes
            .iter()
            .filter_map(|node| node.link.as_ref())
            .filter(move |link| link.source == source && !link.is_broken)
    }

    /// How many replicas the node has heard from within this time.
    pub(super) fn replicas_heard(&self, node: usize, within: Micros, now: Micros) -> u8 {
        let departed = self.nodes[node].departed.iter().copied().map(Some);
        let silences = self.links_of(node).map(|link| link.silent_since).chain(departed);
        silences.filter(|since| since.is_none_or(|since| now - since <= within)).count() as u8
    }

    /// Ends a replica's connection. A primary that is cut off does not hear it close.
    pub(super) fn leave_primary(&mut self, replica: usize) {
        if let Some(link) = self.nodes[replica].link.take().filter(|link| !link.is_broken) {
            self.nodes[link.source].departed.extend(link.silent_since);
        }
    }

    pub(super) fn replicate(&mut self, source: usize, key: Key, wire: &mut Wire<impl Sink>) {
        self.nodes[source].offset += 1;
        let (offset, entry) = (self.nodes[source].offset, self.nodes[source].keyspace.stored(key).cloned());
        for replica in 0..self.nodes.len() {
            if let Some(link) =
                self.nodes[replica].link.as_mut().filter(|link| link.source == source && !link.is_broken)
            {
                link.backlog.push_back((offset, key, entry.clone()));
                self.send_backlog(replica, wire);
            }
        }
    }

    fn send_backlog(&mut self, replica: usize, wire: &mut Wire<impl Sink>) {
        let Some(link) = &mut self.nodes[replica].link else { return };
        let Some(offset) = link.backlog.back().map(|write| write.0).filter(|&offset| offset > link.sent)
        else {
            return;
        };
        let lag = self.plan.servers.replication_lag;
        if let Some(transit) = wire.network.transit(node_party(link.source), node_party(replica), lag) {
            (link.sent, link.last_arrival) = (offset, link.last_arrival.max(wire.now + transit));
            let due = Due::Server(replica as u8, ServerDue::Replicate { offset, epoch: link.epoch });
            wire.queue.schedule(link.last_arrival, Rank::Ordinary, due);
        }
    }

    pub(super) fn on_replicate(
        &mut self,
        replica: usize,
        up_to: u64,
        epoch: u32,
        wire: &mut Wire<impl Sink>,
    ) {
        while let Some(link) = self.nodes[replica].link.as_mut().filter(|link| link.epoch == epoch)
            && let Some((offset, key, entry)) = link.backlog.pop_front_if(|write| write.0 <= up_to)
        {
            self.nodes[replica].offset = offset;
            self.nodes[replica].keyspace.restore(key, entry);
            self.show(replica, key, ChangedBy::Replication, wire);
            self.journal(replica, key, wire.now);
        }
        self.acknowledge(replica, wire);
    }

    fn acknowledge(&mut self, replica: usize, wire: &mut Wire<impl Sink>) {
        let node = &self.nodes[replica];
        let Some(link) = node.link.as_ref().filter(|link| !link.is_broken && link.acked < node.offset) else {
            return;
        };
        let lag = self.plan.servers.replication_lag;
        if let Some(transit) = wire.network.transit(node_party(replica), node_party(link.source), lag) {
            let ack = ServerDue::Ack { replica: replica as u8, offset: node.offset, epoch: link.epoch };
            wire.queue.schedule(wire.now + transit, Rank::Ordinary, Due::Server(link.source as u8, ack));
        }
    }

    pub(super) fn on_ack(
        &mut self,
        node: usize,
        replica: usize,
        offset: u64,
        epoch: u32,
        wire: &mut Wire<impl Sink>,
    ) {
        if let Some(link) =
            self.nodes[replica].link.as_mut().filter(|link| link.epoch == epoch && link.source == node)
        {
            link.acked = link.acked.max(offset);
            self.answer_waits(node, wire);
        }
    }

    /// Makes the node a replica of `source`. It copies everything as soon as the two can talk.
    pub(super) fn follow(&mut self, replica: usize, source: usize) {
        self.detector.epochs += 1;
        self.leave_primary(replica);
        let node = &mut self.nodes[replica];
        node.link = Some(Link { is_broken: true, ..Link::new(source, self.detector.epochs) });
        node.keyspace.refuses_writes = Some(Error::ReadOnly);
        node.waiting.clear();
        node.departed.clear();
    }

    /// Breaks every connection to and from a node, with whatever was in flight.
    pub(super) fn break_links(&mut self, node: usize) {
        for replica in 0..self.nodes.len() {
            if let Some(source) = self.nodes[replica].link.as_ref().map(|link| link.source)
                && (replica == node || source == node)
            {
                self.follow(replica, source);
            }
        }
        self.nodes[node].departed.clear();
    }

    /// Lets a replica catch up, as far as the network and its primary allow now.
    pub(super) fn review_link(&mut self, replica: usize, wire: &mut Wire<impl Sink>) {
        let Some(source) = self.nodes[replica].link.as_ref().map(|link| link.source) else { return };
        let is_open = self.nodes[replica].is_running()
            && self.nodes[source].down == 0
            && can_talk(replica, source, wire);
        let is_heard = is_open && !wire.network.is_silent(node_party(replica), node_party(source), wire.now);
        let (can_copy, offset) = (is_open && self.nodes[source].is_running(), self.nodes[source].offset);
        let Some(link) = &mut self.nodes[replica].link else { return };
        link.silent_since = if is_heard { None } else { link.silent_since.or(Some(wire.now)) };
        if link.is_broken && can_copy {
            (link.is_broken, link.sent, link.acked) = (false, offset, offset);
            let keyspace = self.nodes[source].keyspace.clone();
            let node = &mut self.nodes[replica];
            (node.keyspace, node.offset) = (keyspace, offset);
            node.keyspace.refuses_writes = Some(Error::ReadOnly);
            self.rewrite_disk(replica);
            self.show_all(replica, ChangedBy::Replication, wire);
            self.answer_waits(source, wire);
        } else if is_open {
            self.send_backlog(replica, wire);
            self.acknowledge(replica, wire);
        }
    }

    /// A client counts the replicas once. With none, it sends no `WAIT` and never counts again.
    pub(super) fn replicas_to_wait_for(
        &self,
        node: usize,
        envelope: &Envelope,
        wire: &mut Wire<impl Sink>,
    ) -> u8 {
        let known = &mut wire.outlooks[usize::from(envelope.caller.process)].view.replicas;
        let count = || *known.get_or_insert(self.replicas_heard(node, REPL_TIMEOUT, wire.now));
        envelope.message.view.replicas.unwrap_or_else(count)
    }

    pub(super) fn begin_wait(
        &mut self,
        node: usize,
        envelope: &Envelope,
        reply: Reply,
        replicas: u8,
        wire: &mut Wire<impl Sink>,
    ) {
        let state = &mut self.nodes[node];
        state.fewest_awaited =
            if state.waiting.is_empty() { replicas } else { state.fewest_awaited.min(replicas) };
        state.waiting.push_back(Waiting {
            envelope: *envelope,
            reply,
            offset: state.offset,
            replicas,
            since: wire.now,
        });
        wire.queue.schedule(
            wire.now + WAIT_TIMEOUT,
            Rank::Ordinary,
            Due::Server(node as u8, ServerDue::WaitOver),
        );
        self.answer_wait(node, self.nodes[node].waiting.len() - 1, wire);
    }

    pub(super) fn answer_waits(&mut self, node: usize, wire: &mut Wire<impl Sink>) {
        let mut index = 0;
        // Later waits need later offsets and end later, so they cannot be ready before one that needs as many acks.
        while let Some(replicas) = self.nodes[node].waiting.get(index).map(|waiting| waiting.replicas) {
            if !self.answer_wait(node, index, wire) {
                if replicas == self.nodes[node].fewest_awaited {
                    return;
                }
                wire.charge(self.nodes[node].waiting.len());
                let later =
                    self.nodes[node].waiting.range(index..).position(|waiting| waiting.replicas < replicas);
                let Some(skipped) = later else { return };
                index += skipped;
            }
        }
    }

    /// Returns whether the wait was over.
    fn answer_wait(&mut self, node: usize, index: usize, wire: &mut Wire<impl Sink>) -> bool {
        let Waiting { envelope, reply, offset, replicas, since } = self.nodes[node].waiting[index];
        let acked = self.links_of(node).filter(|link| link.acked >= offset).count() as u8;
        let acks = match acked {
            _ if acked >= replicas => Acks::All,
            _ if wire.now < since + WAIT_TIMEOUT => return false,
            0 => Acks::None,
            _ => Acks::Some,
        };
        self.nodes[node].waiting.remove(index);
        if acks != Acks::All {
            wire.outlooks[usize::from(envelope.caller.process)].view.replicas = None;
        }
        let answered_at = self.answer(node, &envelope, reply, Some(acks), wire);
        if !envelope.message.batched {
            let (thread, sent_at) = (envelope.caller.thread, envelope.sent_at);
            let (asked, handled) = (Asked::Wait { replicas }, Some((wire.now, Reply::Int(acked.into()))));
            wire.sink.exchange(Exchange {
                hold: wire.plan.threads[thread as usize].hold,
                node: node.into(),
                asked,
                sent_at,
                handled,
                answered_at,
                counts: true,
            });
        }
        true
    }
}
