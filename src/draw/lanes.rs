//! Which lanes there are, in what order, and how tall.

use super::canvas::{Canvas, Glyph};
use super::shape::Path;
use super::track::{self, Block};
use super::*;
use crate::scenario::Topology;
use crate::text::{terms, timeline as words};
use crate::trace::{HoldId, Ids, NodeId, Party};

/// A group of lanes that can be unfolded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Client(usize),
    Nodes,
}

/// A client with more holds than this, or a store with more nodes, starts folded.
const MOST_UNFOLDED: usize = 3;
/// How many lanes an opened group shows, and how many clients get a lane of their own.
const MOST_LANES: usize = 14;
pub(super) const NODE_ROW: f32 = 15.0;
/// The width for text beside a lane, and how much of it the names of nodes take.
const NOTE_ROOM: f32 = 118.0;
const NODE_NAME: f32 = 18.0;

pub(super) enum Content {
    /// One hold, or the union of several.
    Holds(Vec<HoldId>),
    /// `None` is whichever member leads a consensus store.
    Node(Option<NodeId>),
    /// Every node, one thin row each.
    Nodes,
    Database,
}

pub(super) struct Lane {
    pub content: Content,
    pub item: Option<Item>,
    pub blocks: Vec<Block>,
    pub area: Rect,
    /// Where the fault track begins, and where the content does.
    pub track_y: f32,
    pub y: f32,
    title: String,
    notes: Vec<String>,
    colour: Colour,
    fold: Option<Fold>,
}

impl Lane {
    fn new(content: Content, item: Option<Item>, title: String, notes: Vec<String>, colour: Colour) -> Self {
        Lane {
            content,
            item,
            blocks: Vec::new(),
            area: Rect::default(),
            track_y: 0.0,
            y: 0.0,
            title,
            notes,
            colour,
            fold: None,
        }
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// Whether the party's faults could be drawn here.
    fn shows(&self, party: Party, subject: &Subject) -> bool {
        match &self.content {
            Content::Holds(holds) => party.as_process().is_some_and(|process| {
                holds.iter().any(|&hold| subject.run.plan.holds[hold].process == process)
            }),
            Content::Node(Some(node)) => {
                party == Party::Node(*node) || (party == Party::Detector && *node == NodeId::FIRST)
            }
            Content::Node(None) | Content::Nodes => party <= Party::Detector,
            Content::Database => party == Party::Database,
        }
    }

    /// Whether the lane is about several parties, so that a fault on it must say which one it hits.
    pub fn is_shared(&self, subject: &Subject) -> bool {
        let process = |hold: Option<&HoldId>| hold.map(|&hold| subject.run.plan.holds[hold].process);
        match &self.content {
            Content::Holds(holds) => process(holds.first()) != process(holds.last()),
            Content::Node(node) => node.is_none(),
            Content::Nodes => true,
            Content::Database => false,
        }
    }

    /// The top of a node's row, in a lane of nodes.
    pub fn row_y(&self, node: NodeId) -> f32 {
        self.y + 4.0 + node.index() as f32 * NODE_ROW
    }

    pub fn areas(&self, subject: &Subject) -> Vec<LaneArea> {
        let area = |rect, party| LaneArea { rect, party, whole_client: self.is_shared(subject) };
        match &self.content {
            Content::Holds(holds) => {
                vec![area(self.area, Party::Process(subject.run.plan.holds[holds[0]].process))]
            }
            Content::Node(node) => vec![area(self.area, Party::Node(node.unwrap_or(NodeId::FIRST)))],
            Content::Database => vec![area(self.area, Party::Database)],
            Content::Nodes => {
                let below = |node| {
                    if node == NodeId::FIRST {
                        self.area
                    } else {
                        Rect {
                            y: self.row_y(node),
                            height: self.area.bottom() - self.row_y(node),
                            ..self.area
                        }
                    }
                };
                subject
                    .run
                    .plan
                    .servers
                    .node_ids()
                    .iter()
                    .map(|node| area(below(node), Party::Node(node)))
                    .collect()
            }
        }
    }

    fn content_height(&self, subject: &Subject) -> f32 {
        match self.content {
            Content::Holds(_) => 58.0,
            Content::Node(Some(node)) if node != NodeId::FIRST => 60.0,
            Content::Node(_) => 90.0,
            Content::Nodes => subject.run.plan.servers.nodes as f32 * NODE_ROW + 16.0,
            Content::Database => 56.0,
        }
    }
}

/// The first client goes above the store and the rest below it, so that two rivals face each other across it.
pub(super) fn lay_out(subject: &Subject) -> Vec<Lane> {
    let mut groups = client_groups(subject).into_iter();
    let mut lanes = groups.next().unwrap_or_default();
    lanes.extend(store_lanes(subject));
    lanes.extend(groups.flatten());
    let (lang, guard) = (subject.lang, subject.lang.of(terms::guard(subject.run.plan.guard)));
    lanes.push(Lane::new(
        Content::Database,
        Some(Item::Database),
        lang.of(words::DATABASE).into(),
        vec![guard.into()],
        subject.palette.ink,
    ));

    let mut homes = vec![None; subject.run.plan.party_count()];
    for (party, block) in track::blocks(subject) {
        let home = homes[party.number()].get_or_insert_with(|| {
            let showing = lanes.iter().enumerate().filter(|(_, lane)| lane.shows(party, subject));
            showing.min_by_key(|(_, lane)| lane.is_shared(subject)).map_or(0, |(index, _)| index)
        });
        lanes[*home].blocks.push(block);
    }
    let (mut top, heading) = (ruler::HEIGHT, if subject.viewport.is_narrow() { 24.0 } else { 0.0 });
    for lane in &mut lanes {
        let track_height = track::pack(subject, lane);
        lane.track_y = top + heading + 8.0;
        lane.y = lane.track_y + track_height + if track_height == 0.0 && heading == 0.0 { 6.0 } else { 0.0 };
        lane.area = Rect::new(0.0, top, subject.options.width, lane.y + lane.content_height(subject) - top);
        top = lane.area.bottom();
    }
    lanes
}

fn client_groups(subject: &Subject) -> Vec<Vec<Lane>> {
    let ranking = &subject.run.findings.keys;
    let (plan, lang) = (&subject.run.plan, subject.lang);
    let mut rank = vec![0; ranking.len()];
    ranking
        .iter()
        .zip(1..)
        .for_each(|(&key, place)| rank[key.index()] = if key == subject.key { 0 } else { place });
    let mut is_unharmed = index_vec::index_vec![true; plan.holds.len()];
    for window in &subject.run.findings.windows {
        window.holds.iter().for_each(|&hold| is_unharmed[hold] = false);
    }
    let worst_first = |hold: &HoldId| (rank[plan.holds[*hold].key.index()], is_unharmed[*hold]);
    let mut tables = vec![Vec::new(); plan.jobs.len()];
    plan.processes.iter().for_each(|process| tables[process.client].extend(process.holds.iter()));

    let mut by_harm: Vec<usize> = (0..tables.len()).collect();
    let harm: Vec<_> = tables.iter().map(|holds| holds.iter().map(worst_first).min()).collect();
    by_harm.sort_by_key(|&client| harm[client]);
    let (shown, rest) = by_harm.split_at_mut(tables.len().min(MOST_LANES));
    shown.sort();
    rest.sort();

    let lane = |holds: Vec<HoldId>, title: String, note: Option<String>| {
        let process = &plan.processes[plan.holds[holds[0]].process];
        let library = &plan.libraries[process.library_at(0)];
        let is_common = holds.iter().all(|&hold| {
            let other = plan.library_of(plan.holds[hold].process, 0);
            other.recipe == library.recipe && other.version == library.version
        });
        let notes = note.into_iter().chain(is_common.then(|| lang.library(library))).collect();
        let colour = subject.palette.holder(plan, holds[0]);
        Lane::new(Content::Holds(holds), Some(Item::Client(process.client)), title, notes, colour)
    };
    let single = |&hold: &HoldId| {
        let key = (plan.lock_keys > 1).then(|| key_note(subject, plan.holds[hold].key));
        lane(vec![hold], lang.client_title(&plan.holder_name(hold)), key)
    };
    let group = |&client: &usize| {
        let mut holds = tables[client].clone();
        if holds.len() <= MOST_UNFOLDED {
            return holds.iter().map(single).collect();
        }
        let each = plan.processes[plan.holds[holds[0]].process].threads.count;
        let title = lang.client_title(subject.scenario.clients[client].name.as_deref().unwrap_or_default());
        let summary = lane(holds.clone(), title, Some(lang.fleet_size(holds.len() / each, each)));
        let mut lanes = vec![Lane { fold: Some(Fold::Client(client)), ..summary }];
        if subject.options.open.contains(&Fold::Client(client)) {
            holds.sort_by_key(worst_first);
            lanes.extend(holds.iter().take(MOST_LANES).map(single));
        }
        lanes
    };
    let mut groups: Vec<Vec<Lane>> = shown.iter().map(group).collect();
    if !rest.is_empty() {
        let holds = rest.iter().flat_map(|&client| tables[client].iter().copied()).collect();
        groups.push(vec![Lane {
            item: None,
            colour: subject.palette.muted,
            ..lane(holds, lang.more_threads(rest.len()), None)
        }]);
    }
    groups
}

fn key_note(subject: &Subject, key: Key) -> String {
    let room = match subject.run.plan.servers.topology {
        _ if subject.viewport.is_narrow() => 170.0,
        Topology::Independent => NOTE_ROOM - NODE_NAME,
        _ => NOTE_ROOM,
    };
    subject.typeface.fit_name(Font::SMALL, subject.run.plan.names.key_text(key), room)
}

fn store_lanes(subject: &Subject) -> Vec<Lane> {
    let (plan, lang) = (&subject.run.plan, subject.lang);
    let (servers, name, key) = (&plan.servers, lang.store(plan), key_note(subject, subject.key));
    let lane =
        |content, title, notes| Lane::new(content, Some(Item::Store), title, notes, subject.palette.ink);
    let node = |node: NodeId| {
        let role = servers
            .is_replicated()
            .then(|| lang.of(if node == NodeId::FIRST { words::PRIMARY } else { words::REPLICA }).into());
        let notes = role.into_iter().chain((node == NodeId::FIRST).then(|| key.clone())).collect();
        lane(Content::Node(Some(node)), format!("{name} {}", plan.party_name(Party::Node(node))), notes)
    };
    match servers.topology {
        _ if servers.consensus => vec![lane(Content::Node(None), name.into(), vec![key])],
        Topology::Single => vec![lane(Content::Node(Some(NodeId::FIRST)), name.into(), vec![key])],
        Topology::Sentinel | Topology::Cluster if servers.nodes <= MOST_UNFOLDED => {
            servers.node_ids().iter().map(node).collect()
        }
        _ => {
            let summary =
                lane(Content::Nodes, name.into(), vec![lang.node_count(servers.nodes), key.clone()]);
            let opened = if subject.options.open.contains(&Fold::Nodes) { servers.nodes } else { 0 };
            [Lane { fold: Some(Fold::Nodes), ..summary }]
                .into_iter()
                .chain(Ids::up_to(opened).iter().map(node))
                .collect()
        }
    }
}

pub(super) fn draw_header(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (palette, area, is_narrow) = (subject.palette, lane.area, subject.viewport.is_narrow());
    canvas
        .back
        .push(Shape::path(Path::line((0.0, area.y), (area.right(), area.y))).stroke(palette.rule, 1.0));
    let header = if is_narrow {
        Rect { height: 28.0, ..area }
    } else {
        Rect { width: subject.viewport.left - 10.0, ..area }
    };
    let fold = lane.fold.filter(|_| subject.options.playhead.is_some());
    let beside = NOTE_ROOM - if matches!(lane.content, Content::Nodes) { NODE_NAME } else { 0.0 };
    let room = if is_narrow { area.width - 20.0 } else { beside } - if fold.is_some() { 22.0 } else { 0.0 };
    // Beside its lane, a long name takes two lines.
    let (title, rest) = match lane.title.split_at(subject.typeface.head(Font::TITLE, &lane.title, room).len())
    {
        _ if is_narrow => (subject.typeface.fit_name(Font::TITLE, &lane.title, room), ""),
        (title, rest) => (title.into(), rest),
    };
    let lines = lane.notes.len() + usize::from(!rest.is_empty());
    let mut y = if is_narrow { area.y + 16.0 } else { area.middle() - lines as f32 * 8.0 };
    let after_title = 14.0 + subject.typeface.width(Font::TITLE, &title);
    let text = |x, y, text: String, font, colour| {
        Shape::text(x, y, subject.typeface.label(font, &text)).fill(colour).stroke(palette.surface, 2.5)
    };
    canvas.labels.push(text(14.0, y, title, Font::TITLE, lane.colour));
    if let Some(item) = lane.item {
        canvas.target(header, Handle::Header(item), Some(lane.title.clone()));
    }
    if let Some(fold) = fold {
        let is_open = subject.options.open.contains(&fold);
        canvas.glyph((after_title + 10.0, y), if is_open { Glyph::Up } else { Glyph::Down }, palette.muted);
        canvas.target(
            Rect::around(after_title + 10.0, y, 12.0),
            Handle::Fold(fold),
            Some(subject.lang.fold(&lane.title, is_open)),
        );
    }
    if is_narrow {
        let x = after_title + if fold.is_some() { 24.0 } else { 8.0 };
        let notes = subject.typeface.fit(Font::SMALL, &lane.notes.join(" · "), area.width - x - 6.0);
        canvas
            .labels
            .extend((notes.chars().count() > 3).then(|| text(x, y, notes, Font::SMALL, palette.muted)));
        return canvas.reserve(Rect { height: 24.0, ..header });
    }
    if !rest.is_empty() {
        y += 16.0;
        canvas.labels.push(text(
            14.0,
            y,
            subject.typeface.fit_end(Font::TITLE, rest, beside),
            Font::TITLE,
            lane.colour,
        ));
    }
    for note in &lane.notes {
        y += 16.0;
        canvas.labels.push(text(
            14.0,
            y,
            subject.typeface.fit(Font::SMALL, note, beside),
            Font::SMALL,
            palette.muted,
        ));
    }
}
