//! Asynchronous replication. Each replica's stream keeps its order, and catches up after a partition.

use std::collections::VecDeque;

use super::{RedisServers, RedisTask, schedule};
use crate::random::Varying;
use crate::redis::{Entry, Error, Key};
use crate::scenario::{Micros, SECOND, Span};
use crate::server::Host;
use crate::trace::{ChangedBy, NodeId, Party};

/// How far a replica's stream has come, or how far the replica has applied it.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(super) replica: NodeId,
    offset: u32,
    /// Which of the replica's connections it travels on. What was in flight on an earlier one is void.
    connection: u32,
}

/// A write that a replica has not applied, as the key's new state.
#[derive(Clone)]
struct Write {
    offset: u32,
    key: Key,
    entry: Option<Entry>,
}

/// A replica's connection to its primary.
#[derive(Clone)]
pub(super) struct Upstream {
    pub primary: NodeId,
    connection: u32,
    /// False while the replica must copy everything before the stream can go on.
    is_streaming: bool,
    /// It tries to connect no sooner than this.
    connects_at: Micros,
    backlog: VecDeque<Write>,
    sent: u32,
    acknowledged: u32,
    last_arrival: Micros,
    silent_since: Option<Micros>,
}

impl Upstream {
    pub fn in_step_with(primary: NodeId) -> Self {
        Upstream {
            primary,
            connection: 0,
            is_streaming: true,
            connects_at: 0,
            backlog: VecDeque::new(),
            sent: 0,
            acknowledged: 0,
            last_arrival: 0,
            silent_since: None,
        }
    }

    fn streams_from(&self, primary: NodeId) -> bool {
        self.primary == primary && self.is_streaming
    }
}

impl RedisServers<'_> {
    fn streams_from(&self, primary: NodeId) -> impl Iterator<Item = &Upstream> {
        let upstreams = self.nodes.iter().filter_map(|node| node.upstream.as_ref());
        upstreams.filter(move |upstream| upstream.streams_from(primary))
    }

    /// How many replicas the node has heard from within this time.
    pub(super) fn replicas_heard(&self, node: NodeId, within: Micros, now: Micros) -> u8 {
        let departed = self.nodes[node].departed.iter().copied().map(Some);
        let silences = self.streams_from(node).map(|upstream| upstream.silent_since).chain(departed);
        silences.filter(|since| since.is_none_or(|since| now - since <= within)).count() as u8
    }

    pub(super) fn replicas_that_have(&self, node: NodeId, offset: u32) -> u8 {
        self.streams_from(node).filter(|upstream| upstream.acknowledged >= offset).count() as u8
    }

    pub(super) fn replicate(&mut self, primary: NodeId, key: Key, host: &mut impl Host) {
        let node = &mut self.nodes[primary];
        node.offset += 1;
        let write = Write { offset: node.offset, key, entry: node.keyspace.stored(key).cloned() };
        for replica in self.nodes.indices() {
            if let Some(upstream) = &mut self.nodes[replica].upstream
                && upstream.streams_from(primary)
            {
                upstream.backlog.push_back(write.clone());
                self.send_backlog(replica, host);
            }
        }
    }

    fn send_backlog(&mut self, replica: NodeId, host: &mut impl Host) {
        if let Some(upstream) = &mut self.nodes[replica].upstream
            && let Some(&Write { offset, .. }) = upstream.backlog.back()
            && offset > upstream.sent
            && let Some(transit) = host.transit(upstream.primary, replica, self.config.replication_lag)
        {
            upstream.sent = offset;
            upstream.last_arrival = upstream.last_arrival.max(host.now() + transit);
            let progress = Progress { replica, offset, connection: upstream.connection };
            schedule(upstream.last_arrival, RedisTask::Replicate(progress), host);
        }
    }

    pub(super) fn apply_stream(&mut self, progress: Progress, host: &mut impl Host) {
        let replica = progress.replica;
        while let Some(upstream) = self.upstream_of(progress)
            && let Some(write) = upstream.backlog.pop_front_if(|write| write.offset <= progress.offset)
        {
            self.nodes[replica].offset = write.offset;
            self.nodes[replica].keyspace.restore(write.key, write.entry);
            self.show_and_save(replica, write.key, ChangedBy::Replication, host);
        }
        self.acknowledge(replica, host);
    }

    /// `None` if the connection has broken since.
    fn upstream_of(&mut self, progress: Progress) -> Option<&mut Upstream> {
        let upstream = self.nodes[progress.replica].upstream.as_mut();
        upstream.filter(|upstream| upstream.connection == progress.connection)
    }

    fn acknowledge(&mut self, replica: NodeId, host: &mut impl Host) {
        let offset = self.nodes[replica].offset;
        if let Some(upstream) = &self.nodes[replica].upstream
            && upstream.is_streaming
            && upstream.acknowledged < offset
            && let Some(transit) = host.transit(replica, upstream.primary, self.config.replication_lag)
        {
            let progress = Progress { replica, offset, connection: upstream.connection };
            schedule(
                host.now() + transit,
                RedisTask::Acknowledge { primary: upstream.primary, progress },
                host,
            );
        }
    }

    pub(super) fn on_acknowledgement(&mut self, primary: NodeId, progress: Progress, host: &mut impl Host) {
        if let Some(upstream) = self.upstream_of(progress) {
            upstream.acknowledged = upstream.acknowledged.max(progress.offset);
            self.answer_waits(primary, host);
        }
    }

    /// Ends a replica's connection. A primary that is cut off does not hear it close.
    pub(super) fn leave_primary(&mut self, replica: NodeId) {
        if let Some(upstream) = self.nodes[replica].upstream.take().filter(|upstream| upstream.is_streaming) {
            self.nodes[upstream.primary].departed.extend(upstream.silent_since);
        }
    }

    /// Makes the node a replica of `primary`. It copies everything as soon as the two can talk.
    pub(super) fn follow(&mut self, replica: NodeId, primary: NodeId) {
        self.leave_primary(replica);
        self.replica_connections += 1;
        let connection = self.replica_connections;
        let node = &mut self.nodes[replica];
        node.upstream = Some(Upstream { connection, is_streaming: false, ..Upstream::in_step_with(primary) });
        node.keyspace.refuses_writes = Some(Error::ReadOnly);
        node.waits.clear();
        node.departed.clear();
    }

    /// Breaks every stream to and from a node, with whatever was in flight.
    pub(super) fn break_streams(&mut self, node: NodeId) {
        for replica in self.nodes.indices() {
            if let Some(&Upstream { primary, .. }) = self.nodes[replica].upstream.as_ref()
                && (replica == node || primary == node)
            {
                self.follow(replica, primary);
            }
        }
        self.nodes[node].departed.clear();
    }

    /// The primary has restarted. Each replica finds it at its own next try, and tries once a second.
    pub(super) fn await_replicas(&mut self, primary: NodeId, host: &mut impl Host) {
        const NEXT_TRY: Varying = Varying { usual: SECOND / 2, range: Span::between(0, SECOND) };
        let upstreams = self.nodes.iter_mut().filter_map(|node| node.upstream.as_mut());
        for upstream in upstreams.filter(|upstream| upstream.primary == primary) {
            upstream.connects_at = host.now() + self.replica_chance.pick(NEXT_TRY);
            schedule(upstream.connects_at, RedisTask::Review, host);
        }
    }

    /// Lets a replica catch up, as far as the network and its primary allow now.
    pub(super) fn review_stream(&mut self, replica: NodeId, host: &mut impl Host) {
        let Some(&Upstream { primary, .. }) = self.nodes[replica].upstream.as_ref() else { return };
        let ends = (Party::Node(replica), Party::Node(primary));
        let is_connected = self.nodes[replica].health.is_running()
            && !self.nodes[primary].health.is_down()
            && !host.is_cut(ends.0, ends.1);
        let can_copy = is_connected && self.nodes[primary].health.is_running();
        let Some(upstream) = &mut self.nodes[replica].upstream else { return };
        if is_connected && !host.is_silent(ends.0, ends.1) {
            upstream.silent_since = None;
        } else {
            upstream.silent_since.get_or_insert(host.now());
        }
        if !upstream.is_streaming && can_copy && upstream.connects_at <= host.now() {
            self.copy_everything(replica, primary, host);
        } else if is_connected {
            self.send_backlog(replica, host);
            self.acknowledge(replica, host);
        }
    }

    fn copy_everything(&mut self, replica: NodeId, primary: NodeId, host: &mut impl Host) {
        let offset = self.nodes[primary].offset;
        let keyspace = self.nodes[primary].keyspace.clone();
        let node = &mut self.nodes[replica];
        node.load(keyspace, offset);
        if let Some(upstream) = &mut node.upstream {
            upstream.is_streaming = true;
            upstream.sent = offset;
            upstream.acknowledged = offset;
        }
        self.show_all(replica, ChangedBy::Replication, host);
        self.answer_waits(primary, host);
    }
}
