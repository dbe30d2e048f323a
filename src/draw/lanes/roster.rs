//! Who gets a lane: large groups are folded, and the worst off are shown first.

use std::collections::HashSet;

use super::{Content, Fold, Header, Lane, NODE_NAME, NOTE_ROOM};
use crate::draw::store::Seats;
use crate::draw::{Font, Item, Subject};
use crate::redis::Key;
use crate::scenario::Topology;
use crate::text::{terms, timeline as words};
use crate::trace::{HoldId, NodeId, Party};

/// A client with more holds than this, or a store with more nodes, starts folded.
const MOST_UNFOLDED: usize = 3;
/// How many lanes an opened group shows, and how many clients get a lane of their own.
const MOST_LANES: usize = 14;

/// The first client goes above the store and the rest below it, so that two rivals face each other across it.
pub(super) fn lanes(subject: &Subject) -> Vec<Lane> {
    let mut clients = client_groups(subject).into_iter();
    let mut lanes = clients.next().unwrap_or_default();
    lanes.extend(store_lanes(subject));
    lanes.extend(seats_lane(subject));
    lanes.extend(other_keys(subject).into_iter().map(|key| other_key_lane(subject, key)));
    lanes.extend(clients.flatten());
    lanes.extend((subject.plan.lock_keys > MOST_UNFOLDED).then(|| keys_lane(subject)));
    lanes.push(database_lane(subject));
    lanes
}

/// Orders holds from the worst off: by their key, with the shown one first, and then by whether they came to harm.
struct Ranking<'a> {
    subject: &'a Subject<'a>,
    key_ranks: Vec<usize>,
    harmed: HashSet<HoldId>,
}

impl<'a> Ranking<'a> {
    fn new(subject: &'a Subject) -> Self {
        let findings = subject.findings;
        let mut key_ranks = vec![0; findings.keys.len()];
        for (&key, rank) in findings.keys.iter().zip(1..) {
            key_ranks[key.index()] = if key == subject.key { 0 } else { rank };
        }
        let harmed = findings.windows.iter().flat_map(|window| &window.holds).copied().collect();
        Ranking { subject, key_ranks, harmed }
    }

    fn rank(&self, hold: HoldId) -> (usize, bool) {
        let key = self.subject.plan.holds[hold].key;
        (self.key_ranks[key.index()], !self.harmed.contains(&hold))
    }
}

/// The lanes of each client that is shown, in the file's order, and then one lane for all the others.
fn client_groups(subject: &Subject) -> Vec<Vec<Lane>> {
    let ranking = Ranking::new(subject);
    let mut holds_of = vec![Vec::new(); subject.plan.jobs.len()];
    for process in &subject.plan.processes {
        holds_of[process.client].extend(process.holds.iter());
    }
    let mut clients: Vec<usize> = (0..holds_of.len()).collect();
    let best_rank = |client: usize| holds_of[client].iter().map(|&hold| ranking.rank(hold)).min();
    clients.sort_by_cached_key(|&client| best_rank(client).unwrap_or_default());
    let (shown, others) = clients.split_at_mut(holds_of.len().min(MOST_LANES));
    shown.sort_by_cached_key(|&client| client);
    others.sort_by_cached_key(|&client| client);

    let lanes_of = |&client: &usize| client_lanes(subject, client, holds_of[client].clone(), &ranking);
    let mut groups: Vec<Vec<Lane>> = shown.iter().map(lanes_of).collect();
    if !others.is_empty() {
        let holds = others.iter().flat_map(|&client| &holds_of[client]).copied().collect();
        let mut lane = holds_lane(subject, holds, subject.lang.more_threads(others.len()), None);
        lane.item = None;
        lane.header.colour = subject.palette.muted;
        groups.push(vec![lane]);
    }
    groups
}

fn client_lanes(subject: &Subject, client: usize, mut holds: Vec<HoldId>, ranking: &Ranking) -> Vec<Lane> {
    let Subject { plan, lang, .. } = *subject;
    let own_lane = |&hold: &HoldId| {
        let key = (plan.lock_keys > 1).then(|| key_note(subject, plan.holds[hold].key));
        holds_lane(subject, vec![hold], lang.client_title(&plan.holder_name(hold)), key)
    };
    let keys = plan.jobs[client].keys.len();
    if holds.len() <= MOST_UNFOLDED * keys.min(2) {
        return holds.iter().map(own_lane).collect();
    }
    let threads = plan.processes[plan.holds[holds[0]].process].threads.count;
    let title = lang.client_title(subject.scenario.clients[client].name.as_deref().unwrap_or_default());
    let size = lang.fleet_size(holds.len() / keys / threads, threads);
    let mut summary = holds_lane(subject, holds.clone(), title, Some(size));
    summary.header.fold = Some(Fold::Client(client));
    let mut lanes = vec![summary];
    if subject.options.open.contains(&Fold::Client(client)) {
        holds.sort_by_cached_key(|&hold| ranking.rank(hold));
        lanes.extend(holds.iter().take(MOST_LANES).map(own_lane));
    }
    lanes
}

fn holds_lane(subject: &Subject, holds: Vec<HoldId>, title: String, note: Option<String>) -> Lane {
    let plan = subject.plan;
    let library_of = |hold: HoldId| plan.library_of(plan.holds[hold].process, 0);
    let first = holds[0];
    let library = library_of(first);
    let is_common = holds.iter().all(|&hold| {
        let other = library_of(hold);
        other.recipe == library.recipe && other.version == library.version
    });
    let notes = note.into_iter().chain(is_common.then(|| subject.lang.library(library))).collect();
    let header = Header { title, notes, colour: subject.colour_of(first), fold: None };
    let client = plan.processes[plan.holds[first].process].client;
    Lane::new(Content::Holds(holds), Item::Client(client), header)
}

fn key_note(subject: &Subject, key: Key) -> String {
    let room = match subject.plan.servers.topology {
        _ if subject.viewport.is_narrow() => 170.0,
        Topology::Independent => NOTE_ROOM - NODE_NAME,
        _ => NOTE_ROOM,
    };
    subject.typeface.fit_name(Font::SMALL, subject.plan.names.key_text(key), room)
}

fn store_lanes(subject: &Subject) -> Vec<Lane> {
    let servers = &subject.plan.servers;
    let name = subject.lang.store(subject.plan);
    let key = key_note(subject, subject.key);
    let node_lanes = || servers.node_ids().iter().map(|node| node_lane(subject, node));
    let whole_store =
        |content, notes| Lane::new(content, Item::Store, plain_header(subject, name.into(), notes));
    match servers.topology {
        _ if servers.is_consensus() => vec![whole_store(Content::Leader, vec![key])],
        Topology::Single => vec![whole_store(Content::Node(NodeId::FIRST), vec![key])],
        Topology::Sentinel | Topology::Cluster if servers.nodes <= MOST_UNFOLDED => node_lanes().collect(),
        _ => {
            let mut summary = whole_store(Content::Nodes, vec![subject.lang.node_count(servers.nodes), key]);
            summary.header.fold = Some(Fold::Nodes);
            let mut lanes = vec![summary];
            if subject.options.open.contains(&Fold::Nodes) {
                lanes.extend(node_lanes());
            }
            lanes
        }
    }
}

/// Where jobs name their keys, the others that matter to those who want the shown one.
fn other_keys(subject: &Subject) -> Vec<Key> {
    let plan = subject.plan;
    let mut keys = Vec::new();
    if plan.names_keys() {
        let holds = plan.threads_around(subject.key).flat_map(|thread| plan.threads[thread].holds.iter());
        for key in holds.map(|hold| plan.holds[hold].key) {
            if key != subject.key && !keys.contains(&key) && keys.len() < MOST_UNFOLDED {
                keys.push(key);
            }
        }
    }
    keys
}

fn other_key_lane(subject: &Subject, key: Key) -> Lane {
    let content = if subject.plan.servers.voters() > 1 { Content::Nodes } else { Content::Leader };
    let header = plain_header(subject, subject.lang.store(subject.plan).into(), vec![key_note(subject, key)]);
    Lane { other_key: Some(key), ..Lane::new(content, Item::Store, header) }
}

fn node_lane(subject: &Subject, node: NodeId) -> Lane {
    let Subject { plan, lang, .. } = *subject;
    let is_first = node == NodeId::FIRST;
    let mut notes = Vec::new();
    if plan.servers.is_replicated() {
        notes.push(lang.of(if is_first { words::PRIMARY } else { words::REPLICA }).into());
    }
    if is_first {
        notes.push(key_note(subject, subject.key));
    }
    let title = format!("{} {}", lang.store(plan), plan.party_name(Party::Node(node)));
    Lane::new(Content::Node(node), Item::Store, plain_header(subject, title, notes))
}

/// It would give a hidden outcome away.
fn seats_lane(subject: &Subject) -> Option<Lane> {
    let seats = Seats::of(subject.run, subject.key).filter(|_| !subject.options.concealed)?;
    let header = plain_header(subject, subject.lang.of(seats.title).into(), Vec::new());
    Some(Lane { item: None, ..Lane::new(Content::Seats(seats), Item::Store, header) })
}

fn keys_lane(subject: &Subject) -> Lane {
    let notes = vec![subject.lang.key_count(subject.plan.lock_keys)];
    let header = plain_header(subject, subject.lang.of(words::EVERY_KEY).into(), notes);
    Lane { item: None, ..Lane::new(Content::Keys, Item::Store, header) }
}

fn database_lane(subject: &Subject) -> Lane {
    let Subject { plan, lang, .. } = *subject;
    let mut notes: Vec<String> = plan.data.name.iter().map(|name| lang.text(name).into()).collect();
    notes.push(lang.of(terms::guard(plan.data.guard)).into());
    Lane::new(
        Content::Database,
        Item::Database,
        plain_header(subject, lang.of(words::DATABASE).into(), notes),
    )
}

fn plain_header(subject: &Subject, title: String, notes: Vec<String>) -> Header {
    Header { title, notes, colour: subject.palette.ink, fold: None }
}
