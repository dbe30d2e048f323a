//! Which lanes there are, in what order, and how tall.

use tiny_sort::stable;

use super::canvas::{Canvas, Glyph};
use super::shape::Path;
use super::track::{self, Block};
use super::*;
use crate::scenario::{Party, Topology};
use crate::text::{terms, timeline as words};

/// A group of lanes that can be unfolded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Client(usize),
    Nodes,
}

/// A client with more threads than this, or a store with more nodes, starts folded.
const MOST_UNFOLDED: usize = 3;
/// How many lanes an opened group shows, and how many clients get a lane of their own.
const MOST_LANES: usize = 14;
pub(super) const NODE_ROW: f32 = 15.0;
/// The width for text beside a lane, and how much of it the names of nodes take.
const NOTE_ROOM: f32 = 118.0;
const NODE_NAME: f32 = 18.0;

pub(super) enum Content {
    /// One thread, or the union of several.
    Threads(Vec<usize>),
    /// `None` is whichever member leads a consensus store.
    Node(Option<usize>),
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
            Content::Threads(threads) => party.as_process().is_some_and(|process| {
                threads.iter().any(|&thread| subject.run.plan.threads[thread].process == process)
            }),
            Content::Node(Some(node)) => {
                party == Party::node(*node) || (party == Party::SENTINEL && *node == 0)
            }
            Content::Node(None) | Content::Nodes => party <= Party::SENTINEL,
            Content::Database => party == Party::DB,
        }
    }

    /// Whether the lane is about several parties, so that a fault on it must say which one it hits.
    pub fn is_shared(&self, subject: &Subject) -> bool {
        let process = |thread: Option<&usize>| thread.map(|&thread| subject.run.plan.threads[thread].process);
        match &self.content {
            Content::Threads(threads) => process(threads.first()) != process(threads.last()),
            Content::Node(node) => node.is_none(),
            Content::Nodes => true,
            Content::Database => false,
        }
    }

    /// The top of a node's row, in a lane of nodes.
    pub fn row_y(&self, node: usize) -> f32 {
        self.y + 4.0 + node as f32 * NODE_ROW
    }

    pub fn areas(&self, subject: &Subject) -> Vec<LaneArea> {
        let area = |rect, party| LaneArea { rect, party, whole_client: self.is_shared(subject) };
        match &self.content {
            Content::Threads(threads) => {
                vec![area(self.area, Party::process(subject.run.plan.threads[threads[0]].process))]
            }
            Content::Node(node) => vec![area(self.area, Party::node(node.unwrap_or(0)))],
            Content::Database => vec![area(self.area, Party::DB)],
            Content::Nodes => {
                let below = |node| {
                    if node == 0 {
                        self.area
                    } else {
                        Rect {
                            y: self.row_y(node),
                            height: self.area.bottom() - self.row_y(node),
                            ..self.area
                        }
                    }
                };
                (0..subject.run.plan.servers.nodes).map(|node| area(below(node), Party::node(node))).collect()
            }
        }
    }

    fn content_height(&self, subject: &Subject) -> f32 {
        match self.content {
            Content::Threads(_) => 58.0,
            Content::Node(Some(1..)) => 60.0,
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
        let home = homes[party.index()].get_or_insert_with(|| {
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
    let mut is_unharmed = vec![true; plan.threads.len()];
    for window in &subject.run.findings.windows {
        window.threads.iter().for_each(|&thread| is_unharmed[thread as usize] = false);
    }
    let worst_first = |thread: &usize| (rank[plan.threads[*thread].key.index()], is_unharmed[*thread]);
    let mut tables = vec![Vec::new(); plan.jobs.len()];
    plan.processes.iter().for_each(|process| tables[process.client].extend(process.threads.clone()));

    let mut by_harm: Vec<usize> = (0..tables.len()).collect();
    let harm: Vec<_> = tables.iter().map(|threads| threads.iter().map(worst_first).min()).collect();
    stable::sort_by_key(&mut by_harm, |&client| harm[client]);
    let (shown, rest) = by_harm.split_at_mut(tables.len().min(MOST_LANES));
    stable::sort(shown);
    stable::sort(rest);

    let lane = |threads: Vec<usize>, title: String, note: Option<String>| {
        let process = &plan.processes[plan.threads[threads[0]].process];
        let notes =
            note.into_iter().chain([lang.library(&plan.rules[usize::from(process.rules[0].1)])]).collect();
        let colour = subject.palette.thread(plan, threads[0]);
        Lane::new(Content::Threads(threads), Some(Item::Client(process.client)), title, notes, colour)
    };
    let single = |&thread: &usize| {
        let key = (plan.lock_keys > 1).then(|| key_note(subject, plan.threads[thread].key));
        lane(vec![thread], lang.client_title(&plan.thread_name(thread)), key)
    };
    let group = |&client: &usize| {
        let mut threads = tables[client].clone();
        if threads.len() <= MOST_UNFOLDED {
            return threads.iter().map(single).collect();
        }
        let each = plan.processes[plan.threads[threads[0]].process].threads.len();
        let title = lang.client_title(subject.scenario.clients[client].name.as_deref().unwrap_or_default());
        let summary = lane(threads.clone(), title, Some(lang.fleet_size(threads.len() / each, each)));
        let mut lanes = vec![Lane { fold: Some(Fold::Client(client)), ..summary }];
        if subject.options.open.contains(&Fold::Client(client)) {
            stable::sort_by_key(&mut threads, worst_first);
            lanes.extend(threads.iter().take(MOST_LANES).map(single));
        }
        lanes
    };
    let mut groups: Vec<Vec<Lane>> = shown.iter().map(group).collect();
    if !rest.is_empty() {
        let threads = rest.iter().flat_map(|&client| tables[client].iter().copied()).collect();
        groups.push(vec![Lane {
            item: None,
            colour: subject.palette.muted,
            ..lane(threads, lang.more_threads(rest.len()), None)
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
    Font::SMALL.fit_name(subject.run.plan.names.key_text(key), room)
}

fn store_lanes(subject: &Subject) -> Vec<Lane> {
    let (plan, lang) = (&subject.run.plan, subject.lang);
    let (servers, name, key) = (&plan.servers, lang.store(plan), key_note(subject, subject.key));
    let lane =
        |content, title, notes| Lane::new(content, Some(Item::Store), title, notes, subject.palette.ink);
    let node = |node: usize| {
        let role = servers
            .is_replicated()
            .then(|| lang.of(if node == 0 { words::PRIMARY } else { words::REPLICA }).into());
        let notes = role.into_iter().chain((node == 0).then(|| key.clone())).collect();
        lane(Content::Node(Some(node)), format!("{name} {}", plan.party_name(Party::node(node))), notes)
    };
    match servers.topology {
        _ if servers.consensus => vec![lane(Content::Node(None), name.into(), vec![key])],
        Topology::Single => vec![lane(Content::Node(Some(0)), name.into(), vec![key])],
        Topology::Sentinel | Topology::Cluster if servers.nodes <= MOST_UNFOLDED => {
            (0..servers.nodes).map(node).collect()
        }
        _ => {
            let summary =
                lane(Content::Nodes, name.into(), vec![lang.node_count(servers.nodes), key.clone()]);
            let opened = if subject.options.open.contains(&Fold::Nodes) { servers.nodes } else { 0 };
            [Lane { fold: Some(Fold::Nodes), ..summary }].into_iter().chain((0..opened).map(node)).collect()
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
    let (title, rest) = match Font::TITLE.split(&lane.title, room) {
        _ if is_narrow => (Font::TITLE.fit_name(&lane.title, room), ""),
        (title, rest) => (title.into(), rest),
    };
    let lines = lane.notes.len() + usize::from(!rest.is_empty());
    let mut y = if is_narrow { area.y + 16.0 } else { area.middle() - lines as f32 * 8.0 };
    let after_title = 14.0 + Font::TITLE.width(&title);
    let text = |x, y, text: String, font, colour| {
        Shape::text(x, y, text, font, false).fill(colour).stroke(palette.surface, 2.5)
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
        let notes = Font::SMALL.fit(&lane.notes.join(" · "), area.width - x - 6.0);
        canvas
            .labels
            .extend((notes.chars().count() > 3).then(|| text(x, y, notes, Font::SMALL, palette.muted)));
        return canvas.reserve(Rect { height: 24.0, ..header });
    }
    if !rest.is_empty() {
        y += 16.0;
        canvas.labels.push(text(14.0, y, Font::TITLE.cut(rest, beside, 0.0), Font::TITLE, lane.colour));
    }
    for note in &lane.notes {
        y += 16.0;
        canvas.labels.push(text(14.0, y, Font::SMALL.fit(note, beside), Font::SMALL, palette.muted));
    }
}
