//! Requests and replies, once the view is close enough to tell them apart.

use super::canvas::{Canvas, Side};
use super::clients::BAR_HEIGHT;
use super::geometry::{Point, point};
use super::lanes::{Content, Lane, NODE_ROW};
use super::path::Path;
use super::{Colour, Font, Shape, Subject, Viewport};
use crate::redis::Reply;
use crate::scenario::Micros;
use crate::text::timeline as words;
use crate::trace::{Asked, Exchange, HoldId, NodeId};

/// A message must take this many pixels to be drawn.
const LEAST_SLANT: f32 = 3.0;
const MOST_EXCHANGES: usize = 150;

#[derive(Clone, Copy)]
struct Endpoint {
    time: Micros,
    y: f32,
}

struct Arrow {
    from: Endpoint,
    to: Endpoint,
    text: String,
    colour: Colour,
    is_lost: bool,
}

pub(super) fn draw(subject: &Subject, lanes: &[Lane], canvas: &mut Canvas) {
    let Subject { plan, viewport, .. } = *subject;
    if viewport.span_of(LEAST_SLANT) > plan.latency.high.max(20) {
        return;
    }
    let is_shown = |exchange: &&Exchange| {
        let until = exchange.answered_at.unwrap_or(exchange.logged_at() + plan.latency.high);
        viewport.shows(exchange.sent_at, until)
            && (plan.names_keys() || plan.holds[exchange.hold].key == subject.key)
    };
    let mut said = Vec::new();
    for exchange in subject.trace.exchanges.iter().filter(is_shown).take(MOST_EXCHANGES) {
        for arrow in arrows_of(subject, exchange, lanes) {
            if !viewport.shows(arrow.from.time, arrow.to.time) {
                continue;
            }
            arrow.draw(&viewport, canvas);
            // A request and its reply make a V, with the labels outside it. A fan of like ones gets one label.
            let is_request = arrow.from.time == exchange.sent_at;
            let sides = if is_request { [Side::Left, Side::Right] } else { [Side::Right, Side::Left] };
            let saying = (exchange.hold, exchange.sent_at, arrow.text.clone());
            if !said.contains(&saying) && sides.into_iter().any(|side| arrow.label(side, &viewport, canvas)) {
                said.push(saying);
            }
        }
    }
}

/// The middle of the hold's bar.
pub(super) fn client_y(hold: HoldId, lanes: &[Lane]) -> Option<f32> {
    let has_it = |lane: &&Lane| matches!(&lane.content, Content::Holds(holds) if holds.contains(&hold));
    lanes.iter().rfind(has_it).map(|lane| lane.y + BAR_HEIGHT / 2.0)
}

/// On the lane of the hold's key.
pub(super) fn node_y(subject: &Subject, node: NodeId, hold: HoldId, lanes: &[Lane]) -> Option<f32> {
    let other_key = Some(subject.plan.holds[hold].key).filter(|&key| key != subject.key);
    lanes.iter().rev().filter(|lane| lane.other_key == other_key).find_map(|lane| match lane.content {
        Content::Node(shown) if shown != node => None,
        Content::Node(_) | Content::Leader => Some((lane.y + lane.area.bottom()) / 2.0),
        Content::Nodes => Some(lane.row_y(node) + NODE_ROW / 2.0),
        Content::Holds(_) | Content::Keys | Content::Seats(_) | Content::Database => None,
    })
}

fn arrows_of(subject: &Subject, exchange: &Exchange, lanes: &[Lane]) -> Vec<Arrow> {
    let Some(bar_y) = client_y(exchange.hold, lanes) else { return Vec::new() };
    let Some(node_y) = node_y(subject, exchange.node, exchange.hold, lanes) else { return Vec::new() };
    // The edge of the bar that faces the node.
    let client_y = bar_y + (BAR_HEIGHT / 2.0).copysign(node_y - bar_y);
    let sent = Endpoint { time: exchange.sent_at, y: client_y };
    let Some((handled_at, reply)) = exchange.handled else {
        let halfway =
            Endpoint { time: sent.time + subject.plan.latency.high / 2, y: (client_y + node_y) / 2.0 };
        let text = subject.lang.of(words::WIPED).into();
        return vec![Arrow { from: sent, to: halfway, text, colour: subject.palette.harm, is_lost: true }];
    };
    let handled = Endpoint { time: handled_at, y: node_y };
    let mut arrows = Vec::new();
    if let Some(text) = request_text(exchange.asked) {
        arrows.push(Arrow {
            from: sent,
            to: handled,
            text,
            colour: subject.colour_of(exchange.hold),
            is_lost: false,
        });
    }
    if let Some(time) = exchange.answered_at {
        let prefix = match exchange.asked {
            Asked::Wait { durable: false, .. } => "WAIT ",
            Asked::Wait { durable: true, .. } => "WAITAOF ",
            _ => "",
        };
        arrows.push(Arrow {
            from: handled,
            to: Endpoint { time, y: client_y },
            text: format!("{prefix}{}", reply_text(subject, reply)),
            colour: subject.palette.muted,
            is_lost: false,
        });
    }
    arrows
}

fn request_text(asked: Asked) -> Option<String> {
    match asked {
        Asked::Request(request) if request.is_script() => Some(format!("EVAL {}", request.script_name())),
        Asked::Request(request) => Some(request.command().into()),
        Asked::Session(request) => Some(request.op.word().into()),
        // It travels with its write.
        Asked::Wait { .. } => None,
    }
}

fn reply_text(subject: &Subject, reply: Reply) -> String {
    match reply {
        Reply::Ok => "OK".into(),
        Reply::Nil => "nil".into(),
        Reply::Int(number) => number.to_string(),
        Reply::Pair(first, second) => format!("{first}, {second}"),
        Reply::Bulk(atom) => subject.plan.names.atom_text(atom),
        Reply::Error(error) => error.to_string().split(' ').next().unwrap_or_default().into(),
    }
}

pub(super) fn head(tail: Point, tip: Point) -> Shape {
    let length = (tip.x - tail.x).hypot(tip.y - tail.y).max(1.0);
    let dx = (tip.x - tail.x) / length;
    let dy = (tip.y - tail.y) / length;
    let barb = |side: f32| tip.moved(-8.0 * dx, -8.0 * dy).moved(side * dy, -side * dx);
    Shape::path(Path::polygon(&[tip, barb(3.5), barb(-3.5)]))
}

impl Arrow {
    /// Where an end is drawn: one that is out of view slides along the arrow to the plot's edge.
    fn clipped(&self, end: Endpoint, viewport: &Viewport) -> Point {
        let shown = end.time.min(viewport.last()).max(viewport.view.from);
        let slope = (self.to.y - self.from.y) / (self.to.time - self.from.time).max(1) as f32;
        point(viewport.x(shown), end.y + slope * (shown - end.time) as f32)
    }

    fn draw(&self, viewport: &Viewport, canvas: &mut Canvas) {
        let tail = self.clipped(self.from, viewport);
        let tip = self.clipped(self.to, viewport);
        let line = Shape::line(tail, tip).stroke(self.colour, 1.3);
        canvas.lines.push(if self.is_lost { line.dashed() } else { line });
        if !self.is_lost && viewport.shows(self.to.time, self.to.time) {
            canvas.lines.push(head(tail, tip).fill(self.colour));
        }
    }

    /// Returns whether there was room on this side.
    fn label(&self, side: Side, viewport: &Viewport, canvas: &mut Canvas) -> bool {
        let tail = self.clipped(self.from, viewport);
        let tip = self.clipped(self.to, viewport);
        let pen = Font::SMALL_BOLD.pen(self.colour);
        let place = |share| canvas.label_beside(tail.towards(tip, share), &[side], &self.text, pen);
        [0.5, 0.7, 0.3].into_iter().any(place)
    }
}
