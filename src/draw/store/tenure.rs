//! Each owner's time with the key: how it ends, and the grip on its lease.

use super::serves_at;
use crate::analysis::KeyChange;
use crate::client::Backend;
use crate::draw::canvas::{Canvas, Side};
use crate::draw::geometry::point;
use crate::draw::glyph::Glyph;
use crate::draw::{Colour, Font, Grip, Handle, Hotspot, Item, Rect, Shape, Subject, TimeRange};
use crate::redis::Atom;
use crate::scenario::Micros;
use crate::text::timeline as words;
use crate::trace::{ChangedBy, HoldId, NodeId, Party, Stored};

/// One unbroken time in which one owner has the key.
pub(super) struct Tenure<'a> {
    /// There is at least one, and each has a lock.
    pub changes: &'a [KeyChange],
    pub from: Micros,
    pub to: Micros,
    pub ended_by: Option<ChangedBy>,
    pub hold: Option<HoldId>,
    pub colour: Colour,
}

/// Maps the TTL that is left to a height.
pub(super) struct Gauge {
    pub floor: f32,
    pub height: f32,
    pub longest_ttl: Micros,
    /// For a semaphore, whose height is its free permits, the most that there ever are.
    pub most_free: Option<i64>,
}

impl Gauge {
    /// Shows every TTL at one height.
    pub fn flat(y: f32) -> Self {
        Gauge { floor: y, height: 0.0, longest_ttl: 1, most_free: None }
    }

    pub fn top(&self) -> f32 {
        self.floor - self.height
    }

    pub fn y(&self, lock: Option<Stored>, time: Micros) -> f32 {
        let expires = lock.and_then(|lock| lock.expires);
        let share = match (lock.map(|lock| lock.owner), self.most_free) {
            (Some(Atom::Int(free)), Some(most)) => free as f32 / most as f32,
            _ => expires.map_or(1.0, |expires| (expires - time) as f32 / self.longest_ttl as f32),
        };
        self.floor - self.height * share.clamp(0.0, 1.0)
    }
}

pub(super) fn visible_tenures<'a>(
    subject: &Subject,
    changes: &'a [KeyChange],
    node: Option<NodeId>,
) -> Vec<Tenure<'a>> {
    let history = subject.history;
    let view = subject.viewport.view;
    // A node that never comes back holds nothing, whatever its memory had.
    let last_outage =
        node.and_then(|node| history.outages(Party::Node(node)).find(|&(_, to)| to >= history.end));
    let end = last_outage.map_or(history.end, |(from, _)| from).min(subject.viewport.until);
    let changes = &changes[..changes.partition_point(|change| change.at <= end)];

    let owner = |change: &KeyChange| change.lock.map(|lock| lock.owner);
    let mut by_owner = changes.chunk_by(|a, b| owner(a) == owner(b)).peekable();
    let mut tenures = Vec::new();
    while let Some(changes) = by_owner.next().filter(|changes| changes[0].at <= view.to) {
        let ending = by_owner.peek().map(|next| next[0]);
        let to = ending.map_or(end, |ending| ending.at);
        let Some(owner) = owner(&changes[0]).filter(|_| to >= view.from) else { continue };
        let hold = if let Atom::Word(word) = owner { subject.plan.hold_of(word, subject.key) } else { None };
        tenures.push(Tenure {
            changes,
            from: changes[0].at,
            to,
            ended_by: ending.map(|ending| ending.by),
            hold,
            colour: hold.map_or(subject.palette.muted, |hold| subject.colour_of(hold)),
        });
    }
    tenures
}

impl Tenure<'_> {
    /// Whether it is the lock itself, and not a replica's copy of it.
    pub fn is_served(&self, subject: &Subject, node: Option<NodeId>) -> bool {
        serves_at(subject, node, self.from) || serves_at(subject, node, self.to)
    }

    /// `None` if the owner ended it, which is no news.
    fn ending(&self, subject: &Subject) -> Option<(Glyph, String)> {
        let Subject { plan, lang, .. } = *subject;
        match self.ended_by? {
            ChangedBy::Expiry => {
                let words = match plan.servers.backend {
                    Backend::Kubernetes => words::LAPSES,
                    Backend::Database => words::CLOSED,
                    _ => words::EXPIRES,
                };
                Some((Glyph::Diamond, lang.of(words).into()))
            }
            ChangedBy::Eviction => Some((Glyph::Cross, lang.of(words::EVICTED).into())),
            ChangedBy::Restart | ChangedBy::Operator => Some((Glyph::Cross, lang.of(words::WIPED).into())),
            ChangedBy::Hold(other) if plan.holds[self.hold?].sibling != plan.holds[other].sibling => {
                Some((Glyph::Cross, lang.deleted_by(&subject.short_name(other))))
            }
            _ => None,
        }
    }

    pub fn draw_ending(&self, subject: &Subject, y: f32, sides: &[Side], canvas: &mut Canvas) {
        let Subject { viewport, palette, .. } = *subject;
        let Some((glyph, text)) = self.ending(subject) else { return };
        let at = point(viewport.x(self.to), y);
        let colour = if glyph == Glyph::Cross { palette.harm } else { self.colour };
        if viewport.view.contains(self.to) && canvas.mark(at, glyph, colour) {
            canvas.label_beside(at, sides, &text, Font::SMALL.pen(palette.ink));
        }
    }

    /// The end of the TTL, which is dragged to set the lease.
    pub fn draw_lease_grip(&self, subject: &Subject, gauge: &Gauge, canvas: &mut Canvas) {
        let Subject { plan, history, viewport, .. } = *subject;
        let last = self.changes[self.changes.len() - 1];
        let Some(hold) = self.hold.filter(|_| subject.options.editable) else { return };
        let Some(call) = history.holds[hold].latest_stretch(self.from).and_then(|stretch| stretch.call)
        else {
            return;
        };
        let has_lease = plan.libraries[call.library].lease.is_some();
        let Some(expires) = last.lock.and_then(|lock| lock.expires).filter(|_| has_lease) else { return };

        // A healthy lock's TTL ends after the picture does, so the first such grip waits at the edge.
        let shown_at = expires.min(viewport.view.to - viewport.span_of(3.0));
        let is_lease =
            |hotspot: &Hotspot| matches!(hotspot.handle, Handle::Drag { item: Item::Lease { .. }, .. });
        let is_spare = shown_at < expires && canvas.hotspots.iter().any(is_lease);
        if is_spare || shown_at < viewport.view.from.max(last.at) {
            return;
        }
        let on_slope = |time| point(viewport.x(time), gauge.y(last.lock, time));
        let grip = on_slope(shown_at);
        if shown_at > self.to {
            let unused_ttl = Shape::line(on_slope(self.to.max(viewport.view.from)), grip);
            canvas.shapes.push(unused_ttl.stroke(self.colour, 0.8).dashed());
        }
        canvas.mark(grip, Glyph::Ring, self.colour);
        let handle = Handle::Drag {
            item: Item::Lease { process: plan.holds[hold].process, called_at: call.at },
            grip: Grip::End,
            extent: TimeRange { from: last.at, to: expires },
        };
        canvas.named_hotspot(
            Rect::around(grip, 10.0),
            handle,
            subject.lang.lease_of(&plan.holder_name(hold)),
        );
    }
}
