//! What the store holds: each key's TTL as a sawtooth in its owner's colour.

use super::canvas::{Canvas, Glyph, Side, bars_at};
use super::lanes::{Lane, NODE_ROW};
use super::shape::Path;
use super::*;
use crate::analysis::{KeyChange, WindowKind};
use crate::redis::Atom;
use crate::text::timeline as words;
use crate::trace::{ChangedBy, HoldId, NodeId, Party, Stored};

/// With more tenures than this in view, they get no labels or grips.
const MOST_LABELLED: usize = 12;

/// One unbroken time in which one owner has the key.
struct Tenure<'a> {
    /// Each has a lock.
    changes: &'a [KeyChange],
    to: Micros,
    ended_by: Option<ChangedBy>,
    hold: Option<HoldId>,
    colour: Colour,
}

fn tenures<'a>(subject: &Subject, changes: &'a [KeyChange], node: Option<NodeId>) -> Vec<Tenure<'a>> {
    let (plan, history, view) = (&subject.run.plan, &subject.run.findings.history, subject.viewport.view);
    // A node that never comes back holds nothing, whatever its memory had.
    let died_at = node.and_then(|node| history.outages(Party::Node(node)).find(|down| down.1 >= history.end));
    let died_at = died_at.map_or(history.end, |down| down.0);
    let changes = &changes[..changes.partition_point(|change| change.at <= died_at)];
    let owner = |change: &KeyChange| change.lock.map(|lock| lock.owner);
    let mut chunks = changes.chunk_by(|a, b| owner(a) == owner(b)).peekable();
    let mut tenures = Vec::new();
    while let Some(changes) = chunks.next().filter(|changes| changes[0].at <= view.to) {
        let next = chunks.peek().map(|next| next[0]);
        let to = next.map_or(died_at, |next| next.at);
        let Some(owner) = owner(&changes[0]).filter(|_| to >= view.from) else { continue };
        let hold = if let Atom::Word(word) = owner { plan.hold_of(word, subject.key) } else { None };
        let colour = hold.map_or(subject.palette.muted, |hold| subject.palette.holder(plan, hold));
        tenures.push(Tenure { changes, to, ended_by: next.map(|next| next.by), hold, colour });
    }
    tenures
}

/// Maps the TTL that is left to a height.
struct Gauge {
    floor: f32,
    height: f32,
    longest: Micros,
}

impl Gauge {
    fn y(&self, lock: Option<Stored>, time: Micros) -> f32 {
        let left = lock
            .and_then(|lock| lock.expires)
            .map_or(1.0, |expires| (expires - time) as f32 / self.longest as f32);
        self.floor - self.height * left.clamp(0.0, 1.0)
    }
}

/// The changes on whichever node was the primary at the time.
fn leader_changes(subject: &Subject) -> Vec<KeyChange> {
    let history = &subject.run.findings.history;
    let on = |node| {
        history
            .key_changes(subject.key, node)
            .iter()
            .filter(move |change| history.primary_at(change.at) == node)
    };
    let mut changes: Vec<KeyChange> =
        subject.run.plan.servers.node_ids().iter().flat_map(on).copied().collect();
    changes.sort_by_key(|change| change.at);
    changes
}

pub(super) fn draw_node(subject: &Subject, lane: &Lane, node: Option<NodeId>, canvas: &mut Canvas) {
    let (history, viewport) = (&subject.run.findings.history, &subject.viewport);
    let leader = if node.is_none() { leader_changes(subject) } else { Vec::new() };
    let changes = node.map_or(leader.as_slice(), |node| history.key_changes(subject.key, node));
    let longest =
        changes.iter().filter_map(|change| Some(change.lock?.expires? - change.at)).max().unwrap_or(1);
    let floor = lane.area.bottom() - 17.0;
    let gauge = Gauge { floor, height: floor - lane.y - 12.0, longest };
    let tenures = tenures(subject, changes, node);

    let mut outlines: Vec<(Colour, Path)> = Vec::new();
    for tenure in &tenures {
        let index = outlines.iter().position(|outline| outline.0 == tenure.colour).unwrap_or(outlines.len());
        outlines.resize(outlines.len().max(index + 1), (tenure.colour, Path::default()));
        outlines[index].1.add_polygon(&sawtooth(tenure, &gauge, viewport));
    }
    let stroke = if tenures.len() > 100 { 0.4 } else { 1.5 };
    canvas.shapes.extend(
        outlines.into_iter().map(|(colour, path)| Shape::path(path).tint(colour, 0.2).stroke(colour, stroke)),
    );

    if let Some(node) = node {
        draw_node_state(
            subject,
            node,
            Rect::new(0.0, gauge.floor - gauge.height, 0.0, gauge.height + 1.0),
            canvas,
        );
    }
    if tenures.len() <= MOST_LABELLED {
        // Backwards, because a label goes to the right of its mark, where it could take the next one's place.
        for (index, tenure) in tenures.iter().enumerate().rev() {
            let is_followed = tenures
                .get(index + 1)
                .is_some_and(|next| next.changes[0].at - tenure.to < viewport.span_of(70.0));
            let sides: &[Side] = match tenure.ended_by {
                _ if is_followed => &[Side::Under],
                Some(ChangedBy::Expiry) => &[Side::Above, Side::Under],
                _ => &[Side::Right, Side::Under],
            };
            if serves(subject, tenure, node) {
                draw_ending(subject, tenure, gauge.floor, sides, canvas);
            }
        }
        for tenure in tenures.iter().filter(|tenure| serves(subject, tenure, node)) {
            draw_lease_grip(subject, tenure, &gauge, canvas);
        }
        draw_orphans(subject, node, gauge.floor, canvas);
        tenures.iter().enumerate().for_each(|(index, tenure)| {
            label_tenure(subject, tenure, &gauge, index == 0 && node <= Some(NodeId::FIRST), canvas)
        });
    }
}

fn sawtooth(tenure: &Tenure, gauge: &Gauge, viewport: &Viewport) -> Vec<(f32, f32)> {
    let view = viewport.view;
    let (from, to) = (tenure.changes[0].at.max(view.from), tenure.to.min(view.to));
    let mut points = vec![(viewport.x(from), gauge.floor)];
    let ends = tenure.changes.iter().skip(1).map(|change| change.at).chain([tenure.to]);
    for (change, end) in
        tenure.changes.iter().zip(ends).filter(|(change, end)| *end >= from && change.at <= to)
    {
        let [left, right] =
            [change.at.max(from), end.min(to)].map(|time| (viewport.x(time), gauge.y(change.lock, time)));
        // Teeth finer than a pixel cannot be seen.
        if points.len() == 1 || right.0 - points[points.len() - 1].0 >= 1.0 {
            points.extend([left, right]);
        }
    }
    points.push((viewport.x(to), points[points.len() - 1].1));
    points.push((viewport.x(to), gauge.floor));
    points
}

/// When the node was down, promoted or demoted. `band` gives the height to draw in.
fn draw_node_state(subject: &Subject, node: NodeId, band: Rect, canvas: &mut Canvas) {
    let (history, viewport, palette, lang) =
        (&subject.run.findings.history, &subject.viewport, subject.palette, subject.lang);
    let outages = bars_at(&viewport.runs(history.outages(Party::Node(node))), band.y, band.height);
    canvas.bars(&outages, 0.0, |shape| shape.tint(palette.surface, 0.6));
    canvas.bars(&outages, 0.0, |shape| shape.tint(palette.muted, 0.16));
    let promotions = history.primaries.iter().skip(1).map(|change| (change, Glyph::Up, words::PROMOTED));
    let demotions = history.demotions.iter().map(|change| (change, Glyph::Down, words::DEMOTED));
    for (&(at, _), glyph, text) in promotions.chain(demotions).filter(|(change, ..)| change.1 == node) {
        let (point, colour) = (
            (viewport.x(at), if band.height > NODE_ROW { band.y - 8.0 } else { band.middle() }),
            palette.family(Family::Server),
        );
        if canvas.mark(point, glyph, colour) {
            canvas.label_beside(point, &[Side::Right, Side::Left], lang.of(text), Font::SMALL_BOLD, colour);
        }
    }
    for bar in outages {
        canvas.label_inside(bar, &[lang.of(words::DOWN)], palette.muted, true);
    }
}

/// Whether the tenure is the lock itself, and not a replica's copy of it.
fn serves(subject: &Subject, tenure: &Tenure, node: Option<NodeId>) -> bool {
    let is_primary = |time| node.is_none_or(|node| subject.run.findings.history.primary_at(time) == node);
    !subject.run.plan.servers.is_replicated() || is_primary(tenure.changes[0].at) || is_primary(tenure.to)
}

fn draw_ending(subject: &Subject, tenure: &Tenure, y: f32, sides: &[Side], canvas: &mut Canvas) {
    let (plan, viewport, lang) = (&subject.run.plan, &subject.viewport, subject.lang);
    let ending = match tenure.ended_by {
        Some(ChangedBy::Expiry) => Some((Glyph::Diamond, lang.of(words::EXPIRES).to_string())),
        Some(ChangedBy::Eviction) => Some((Glyph::Cross, lang.of(words::EVICTED).into())),
        Some(ChangedBy::Restart | ChangedBy::Operator) => Some((Glyph::Cross, lang.of(words::WIPED).into())),
        Some(ChangedBy::Hold(other))
            if tenure.hold.is_some_and(|own| plan.holds[own].sibling != plan.holds[other].sibling) =>
        {
            Some((Glyph::Cross, lang.deleted_by(&subject.name(other))))
        }
        _ => None,
    };
    let point = (viewport.x(tenure.to), y);
    if let Some((glyph, text)) = ending.filter(|_| viewport.view.contains(tenure.to))
        && canvas.mark(point, glyph, if glyph == Glyph::Cross { subject.palette.harm } else { tenure.colour })
    {
        canvas.label_beside(point, sides, &text, Font::SMALL, subject.palette.ink);
    }
}

/// The end of the TTL, which is dragged to set the lease.
fn draw_lease_grip(subject: &Subject, tenure: &Tenure, gauge: &Gauge, canvas: &mut Canvas) {
    let (plan, history, viewport, lang) =
        (&subject.run.plan, &subject.run.findings.history, &subject.viewport, subject.lang);
    let last = tenure.changes[tenure.changes.len() - 1];
    let call = tenure
        .hold
        .and_then(|hold| Some((hold, history.holds[hold].latest_stretch(tenure.changes[0].at)?.call?)));
    let Some(((hold, call), expires)) = call.zip(last.lock.and_then(|lock| lock.expires)) else { return };
    // A healthy lock's TTL ends after the picture does, so the first such grip waits at the edge.
    let shown_at = expires.min(viewport.view.to - viewport.span_of(3.0));
    let is_lease = |target: &Target| matches!(target.handle, Handle::Drag { item: Item::Lease { .. }, .. });
    let is_spare = shown_at < expires && canvas.targets.iter().any(is_lease);
    if !subject.options.editable || is_spare || shown_at < viewport.view.from.max(last.at) {
        return;
    }
    let item = Item::Lease { process: plan.holds[hold].process, called_at: call.at };
    let end = (viewport.x(shown_at), gauge.y(last.lock, shown_at));
    if shown_at > tenure.to {
        let from = tenure.to.max(viewport.view.from);
        canvas.shapes.push(
            Shape::path(Path::line((viewport.x(from), gauge.y(last.lock, from)), end))
                .stroke(tenure.colour, 0.8)
                .dashed(),
        );
    }
    canvas.mark(end, Glyph::Ring, tenure.colour);
    let handle = Handle::Drag { item, grip: Grip::End, from: last.at, to: expires };
    canvas.target(Rect::around(end.0, end.1, 10.0), handle, Some(lang.lease_of(&plan.holder_name(hold))));
}

fn label_tenure(subject: &Subject, tenure: &Tenure, gauge: &Gauge, with_ttl: bool, canvas: &mut Canvas) {
    let (plan, lang, first) = (&subject.run.plan, subject.lang, tenure.changes[0]);
    let (Some((left, right)), Some(lock)) = (subject.viewport.pixels(first.at, tenure.to), first.lock) else {
        return;
    };
    let name = tenure.hold.map_or_else(|| plan.names.atom_text(lock.owner), |hold| subject.name(hold));
    let room = Rect::new(left, gauge.floor - 21.0, right - left, 20.0);
    let short = subject.typeface.fit_name(Font::BAR, &name, (room.width - 14.0).max(36.0));
    canvas.label_inside(room, &[&lang.owner(&name), &name, &short], tenure.colour, false);
    // Of an acquire in two steps, the second sets the TTL.
    let settled =
        tenure.changes.iter().rfind(|change| change.at - first.at <= 4 * plan.latency.high).unwrap_or(&first);
    let ttl = settled
        .lock
        .and_then(|lock| lock.expires)
        .map(|expires| (expires - settled.at - 1) / crate::scenario::MS * crate::scenario::MS);
    if with_ttl || ttl.is_none() {
        let text =
            ttl.map_or_else(|| lang.of(words::NO_TTL).into(), |ttl| format!("TTL {}", lang.setting(ttl)));
        canvas.label(left + 4.0, gauge.floor - gauge.height - 9.0, &text, Font::SMALL, subject.palette.muted);
    }
}

fn draw_orphans(subject: &Subject, node: Option<NodeId>, floor: f32, canvas: &mut Canvas) {
    let (findings, viewport) = (&subject.run.findings, &subject.viewport);
    let is_here = |at| {
        node.is_none_or(|node| {
            !subject.run.plan.servers.is_replicated() || findings.history.primary_at(at) == node
        })
    };
    let orphans = findings.windows.iter().filter(|window| {
        window.kind == WindowKind::Orphan && window.key == subject.key && is_here(window.from)
    });
    for (window, run) in orphans
        .filter_map(|window| Some((window, viewport.pixels(window.from, window.to)?)))
        .take(MOST_LABELLED)
    {
        let is_stuck = findings.measures.stuck && window.to == findings.history.end;
        let colour = if is_stuck { subject.palette.harm } else { subject.palette.warning };
        canvas.shapes.push(Shape::rect(Rect::between(run, floor + 3.0, 3.0), 1.0).fill(colour));
        let length = if is_stuck { "∞".into() } else { subject.lang.length(window.to - window.from) };
        let text = format!("{} · {length}", subject.lang.of(words::ORPHANED));
        let x = ((run.0 + run.1 - subject.typeface.width(Font::SMALL_BOLD, &text)) / 2.0).max(run.0);
        [floor - 11.0, floor - 26.0].into_iter().any(|y| canvas.label(x, y, &text, Font::SMALL_BOLD, colour));
    }
}

/// Many nodes in one lane: a row for each, coloured by its owner.
pub(super) fn draw_nodes(subject: &Subject, lane: &Lane, canvas: &mut Canvas) {
    let (plan, viewport, palette) = (&subject.run.plan, &subject.viewport, subject.palette);
    let mut told: Vec<(Option<HoldId>, f32)> = Vec::new();
    for node in plan.servers.node_ids().iter() {
        let row = Rect::between((viewport.left, viewport.right), lane.row_y(node), NODE_ROW - 2.0);
        canvas.shapes.push(Shape::rect(row, 2.0).tint(palette.muted, 0.06));
        let name = subject.typeface.label(Font::SMALL, &plan.party_name(Party::Node(node)));
        if viewport.is_narrow() {
            canvas.label(row.right() - name.width - 5.0, row.middle(), &name.text, name.font, palette.muted);
        } else {
            canvas.labels.push(Shape::text(row.x - name.width - 5.0, row.middle(), name).fill(palette.muted));
        }
        let mut tenures =
            tenures(subject, subject.run.findings.history.key_changes(subject.key, node), Some(node));
        tenures.sort_by_key(|tenure| tenure.colour);
        for same in tenures.chunk_by(|a, b| a.colour == b.colour) {
            let bars = bars_at(
                &viewport.runs(same.iter().map(|tenure| (tenure.changes[0].at, tenure.to))),
                row.y,
                row.height,
            );
            canvas.bars(&bars, 2.0, |shape| shape.tint(same[0].colour, 0.3).stroke(same[0].colour, 1.0));
        }
        draw_node_state(subject, node, row, canvas);
        for tenure in tenures.iter().take(MOST_LABELLED) {
            let gauge = Gauge { floor: row.middle(), height: 0.0, longest: 1 };
            if let Some((hold, run)) = tenure.hold.zip(viewport.pixels(tenure.changes[0].at, tenure.to)) {
                canvas.label_inside(
                    Rect::between(run, row.y, row.height),
                    &[&subject.name(hold)],
                    palette.ink,
                    false,
                );
            }
            // What happens on several nodes at once is said once.
            let x = viewport.x(tenure.to);
            let is_news = !told.iter().any(|&(hold, at)| hold == tenure.hold && (at - x).abs() < 8.0);
            if serves(subject, tenure, Some(node)) {
                let sides: &[Side] = if is_news { &[Side::Left, Side::Right] } else { &[] };
                draw_ending(subject, tenure, row.middle(), sides, canvas);
                if is_news {
                    draw_lease_grip(subject, tenure, &gauge, canvas);
                    told.push((tenure.hold, x));
                }
            }
        }
    }
    draw_orphans(subject, None, lane.row_y(NodeId::new(plan.servers.nodes)) - 2.0, canvas);
}
