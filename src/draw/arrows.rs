//! Requests and replies, once the view is close enough to tell them apart.

use super::canvas::{Canvas, Side};
use super::lanes::{Content, Lane, NODE_ROW};
use super::shape::Path;
use super::*;
use crate::redis::Reply;
use crate::trace::{Asked, HoldId, NodeId};

/// A message must take this many pixels to be drawn.
const LEAST_SLANT: f32 = 3.0;
const MOST_ARROWS: usize = 150;

pub(super) fn draw(subject: &Subject, lanes: &[Lane], canvas: &mut Canvas) {
    let (plan, viewport, palette) = (&subject.run.plan, &subject.viewport, subject.palette);
    if viewport.span_of(LEAST_SLANT) > plan.latency.high.max(20) {
        return;
    }
    let client_y = |hold: HoldId| {
        let has_it = |lane: &&Lane| matches!(&lane.content, Content::Holds(holds) if holds.contains(&hold));
        lanes.iter().rfind(has_it).map(|lane| lane.y + clients::BAR / 2.0)
    };
    let node_y = |node: NodeId| {
        lanes.iter().rev().find_map(|lane| match lane.content {
            Content::Node(shown) if shown.is_none_or(|shown| shown == node) => {
                Some((lane.y + lane.area.bottom()) / 2.0)
            }
            Content::Nodes => Some(lane.row_y(node) + NODE_ROW / 2.0),
            _ => None,
        })
    };
    let visible = subject.run.trace.exchanges.iter().filter(|exchange| {
        let until = exchange.answered_at.unwrap_or(exchange.logged_at() + plan.latency.high);
        viewport.pixels(exchange.sent_at, until).is_some() && plan.holds[exchange.hold].key == subject.key
    });
    let mut said = Vec::new();
    for exchange in visible.take(MOST_ARROWS) {
        let Some((client, node)) = client_y(exchange.hold).zip(node_y(exchange.node)) else {
            continue;
        };
        let client = client + (clients::BAR / 2.0).copysign(node - client);
        let colour = palette.holder(plan, exchange.hold);
        let mut arrow = |from: (Micros, f32), to, text: &str, colour, is_lost| {
            let Some([tail, tip]) = draw_arrow(viewport, from, to, colour, is_lost, canvas) else { return };
            // A request and its reply make a V, with the labels outside it. A fan of like ones gets one label.
            let is_request = from.0 == exchange.sent_at;
            let sides = if is_request { [Side::Left, Side::Right] } else { [Side::Right, Side::Left] };
            let saying = (exchange.hold, exchange.sent_at, text.to_string());
            let mut label_at = |side, share: f32| {
                let point = (tail.0 + (tip.0 - tail.0) * share, tail.1 + (tip.1 - tail.1) * share);
                canvas.label_beside(point, &[side], text, Font::SMALL_BOLD, colour)
            };
            if !said.contains(&saying)
                && sides
                    .into_iter()
                    .any(|side| [0.5, 0.7, 0.3].into_iter().any(|share| label_at(side, share)))
            {
                said.push(saying);
            }
        };
        let Some((handled_at, reply)) = exchange.handled else {
            let halfway = (exchange.sent_at + plan.latency.high / 2, (client + node) / 2.0);
            arrow(
                (exchange.sent_at, client),
                halfway,
                subject.lang.of(crate::text::timeline::WIPED),
                palette.harm,
                true,
            );
            continue;
        };
        let name = match exchange.asked {
            Asked::Request(request) if request.is_script() => Some(format!("EVAL {}", request.script_name())),
            Asked::Request(request) => Some(request.command().into()),
            Asked::Session(request) => Some(request.op.word().into()),
            // It travels with its write.
            Asked::Wait { .. } => None,
        };
        if let Some(name) = name {
            arrow((exchange.sent_at, client), (handled_at, node), &name, colour, false);
        }
        if let Some(answered_at) = exchange.answered_at {
            let prefix = if matches!(exchange.asked, Asked::Wait { .. }) { "WAIT " } else { "" };
            arrow(
                (handled_at, node),
                (answered_at, client),
                &format!("{prefix}{}", brief(reply, subject)),
                palette.muted,
                false,
            );
        }
    }
}

fn brief(reply: Reply, subject: &Subject) -> String {
    match reply {
        Reply::Ok => "OK".into(),
        Reply::Nil => "nil".into(),
        Reply::Int(number) => number.to_string(),
        Reply::Pair(first, second) => format!("{first}, {second}"),
        Reply::Bulk(atom) => subject.run.plan.names.atom_text(atom),
        Reply::Error(error) => error.to_string().split(' ').next().unwrap_or_default().into(),
    }
}

/// Draws the visible part of an arrow between two (time, y) points, and returns its ends.
fn draw_arrow(
    viewport: &Viewport,
    from: (Micros, f32),
    to: (Micros, f32),
    colour: Colour,
    is_lost: bool,
    canvas: &mut Canvas,
) -> Option<[(f32, f32); 2]> {
    viewport.pixels(from.0, to.0)?;
    let clipped = |(time, y): (Micros, f32)| {
        let shown = time.clamp(viewport.view.from, viewport.view.to);
        let slope = (to.1 - from.1) / (to.0 - from.0).max(1) as f32;
        (viewport.x(shown), y + slope * (shown - time) as f32)
    };
    let (tail, tip) = (clipped(from), clipped(to));
    let length = (tip.0 - tail.0).hypot(tip.1 - tail.1).max(1.0);
    let (dx, dy) = ((tip.0 - tail.0) / length, (tip.1 - tail.1) / length);
    let line = Shape::path(Path::line(tail, tip)).stroke(colour, 1.3);
    canvas.lines.push(if is_lost { line.dashed() } else { line });
    if !is_lost && viewport.view.contains(to.0) {
        let barb = |side: f32| (tip.0 - 8.0 * dx + side * dy, tip.1 - 8.0 * dy - side * dx);
        canvas.lines.push(Shape::path(Path::polygon(&[tip, barb(3.5), barb(-3.5)])).fill(colour));
    }
    Some([tail, tip])
}
