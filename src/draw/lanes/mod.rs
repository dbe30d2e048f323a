//! Which lanes there are, in what order, and how tall.

mod header;
mod roster;

pub(super) use header::draw_header;

use super::store::Seats;
use super::track::{self, Block};
use super::{Colour, DropZone, Item, Rect, Subject, Target, ruler};
use crate::redis::Key;
use crate::trace::{HoldId, NodeId, Party};

/// A group of lanes that can be unfolded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Fold {
    Client(usize),
    Nodes,
}

pub(super) const NODE_ROW: f32 = 15.0;
/// The width for text beside a lane, and how much of it the names of nodes take.
const NOTE_ROOM: f32 = 118.0;
const NODE_NAME: f32 = 18.0;
/// The height of a lane's title in a narrow picture, where it goes above the lane.
const HEADING: f32 = 24.0;

pub(super) enum Content {
    /// One hold, or the union of several.
    Holds(Vec<HoldId>),
    Node(NodeId),
    /// Whichever node is the primary, or leads a consensus store.
    Leader,
    /// Every node, one thin row each.
    Nodes,
    Seats(Seats),
    /// Every key, where there are many.
    Keys,
    Database,
}

/// What stands beside a lane.
struct Header {
    title: String,
    notes: Vec<String>,
    colour: Colour,
    fold: Option<Fold>,
}

pub(super) struct Lane {
    pub content: Content,
    /// The key of a store's lane, if that is not the one that is shown.
    pub other_key: Option<Key>,
    /// What a click on the header selects.
    pub item: Option<Item>,
    pub blocks: Vec<Block>,
    pub area: Rect,
    /// Where the fault track begins.
    pub track_y: f32,
    pub track_room: f32,
    /// Where the content begins.
    pub y: f32,
    header: Header,
}

impl Lane {
    fn new(content: Content, item: Item, header: Header) -> Self {
        Lane {
            content,
            other_key: None,
            item: Some(item),
            blocks: Vec::new(),
            area: Rect::default(),
            track_y: 0.0,
            track_room: 0.0,
            y: 0.0,
            header,
        }
    }

    pub fn title(&self) -> &str {
        &self.header.title
    }

    /// Whether the party's faults could be drawn here.
    fn shows(&self, party: Party, subject: &Subject) -> bool {
        match (&self.content, party) {
            (Content::Holds(holds), Party::Process(process)) => {
                holds.iter().any(|&hold| subject.plan.holds[hold].process == process)
            }
            (Content::Node(shown), Party::Node(node)) => *shown == node,
            (Content::Node(shown), Party::Detector) => *shown == NodeId::FIRST,
            (Content::Leader | Content::Nodes, Party::Node(_) | Party::Detector) => true,
            (Content::Database, Party::Database) => true,
            _ => false,
        }
    }

    /// Whether the lane is about several parties, so that a fault on it must say which one it hits.
    pub fn is_shared(&self, subject: &Subject) -> bool {
        let process_of = |hold: &HoldId| subject.plan.holds[*hold].process;
        match &self.content {
            Content::Holds(holds) => holds.first().map(process_of) != holds.last().map(process_of),
            Content::Leader | Content::Nodes => true,
            Content::Node(_) | Content::Seats(_) | Content::Keys | Content::Database => false,
        }
    }

    /// The top of a node's row, in a lane of nodes.
    pub fn row_y(&self, node: NodeId) -> f32 {
        self.y + 4.0 + node.index() as f32 * NODE_ROW
    }

    /// A node's row and everything under it, which the zones of later nodes then cover.
    fn area_from(&self, node: NodeId) -> Rect {
        let y = if node == NodeId::FIRST { self.area.y } else { self.row_y(node) };
        Rect { y, height: self.area.bottom() - y, ..self.area }
    }

    pub fn drop_zones(&self, subject: &Subject) -> Vec<DropZone> {
        let whole_client = self.is_shared(subject);
        let zone = |rect, party| DropZone { rect, target: Target { party, whole_client } };
        let party = match &self.content {
            Content::Holds(holds) => Party::Process(subject.plan.holds[holds[0]].process),
            Content::Node(node) => Party::Node(*node),
            Content::Leader => Party::Node(NodeId::FIRST),
            Content::Seats(_) | Content::Keys => return Vec::new(),
            Content::Database => Party::Database,
            Content::Nodes => {
                let nodes = subject.plan.servers.node_ids().iter();
                return nodes.map(|node| zone(self.area_from(node), Party::Node(node))).collect();
            }
        };
        vec![zone(self.area, party)]
    }

    fn content_height(&self, subject: &Subject) -> f32 {
        match self.content {
            Content::Seats(ref seats) => seats.height(),
            Content::Holds(_) => 58.0,
            Content::Node(node) if node != NodeId::FIRST => 60.0,
            Content::Node(_) | Content::Leader => 90.0,
            Content::Nodes => subject.plan.servers.nodes as f32 * NODE_ROW + 16.0,
            Content::Keys => super::keys::HEIGHT + 12.0,
            Content::Database => super::database::height(subject),
        }
    }
}

pub(super) fn lay_out(subject: &Subject) -> Vec<Lane> {
    let mut lanes = roster::lanes(subject);
    hand_out_blocks(subject, &mut lanes);
    let heading = if subject.viewport.is_narrow() { HEADING } else { 0.0 };
    let mut top = ruler::HEIGHT;
    let kept = Some(subject.options.tracks).filter(|tracks| tracks.len() == lanes.len());
    for (index, lane) in lanes.iter_mut().enumerate() {
        let needed = track::pack(subject, lane);
        lane.track_room = kept.map_or(needed, |tracks| tracks[index]);
        let padding = if lane.track_room == 0.0 && heading == 0.0 { 6.0 } else { 0.0 };
        lane.y = top + heading + 8.0 + lane.track_room + padding;
        // A track that has outgrown its room reaches into the lane above.
        lane.track_y = if needed > lane.track_room { lane.y - needed + 4.0 } else { top + heading + 8.0 };
        lane.area = Rect::new(0.0, top, subject.options.width, lane.y + lane.content_height(subject) - top);
        top = lane.area.bottom();
    }
    lanes
}

/// Puts each block on its party's own lane, or else on one that the party shares.
fn hand_out_blocks(subject: &Subject, lanes: &mut [Lane]) {
    let mut homes = vec![None; subject.plan.party_count()];
    for block in track::blocks(subject) {
        let home = homes[block.party.number()].get_or_insert_with(|| {
            let showing = lanes.iter().enumerate().filter(|(_, lane)| lane.shows(block.party, subject));
            showing.min_by_key(|(_, lane)| lane.is_shared(subject)).map_or(0, |(index, _)| index)
        });
        lanes[*home].blocks.push(block);
    }
}
