//! Why a window opened or a write was bad, read from the trace.
//!
//! A cause states only what the trace shows. Where that is too little for a precise one, a plainer one stands in.

mod conduct;
mod expiry;
mod loss;
mod orphan;
mod overlap;
mod sharing;
mod why;
mod write;

pub use why::{Reason, Why};

use super::{Lapse, LockCall, Run, Stretch, Window, WindowKind};
use crate::client::Library;
use crate::redis::{Reply, Request};
use crate::scenario::Micros;
use crate::trace::{Asked, HoldId, NodeId};

/// The stretch that a hold was in at some time, and the lock call that it was acting under.
#[derive(Clone, Copy)]
struct Acting<'r> {
    hold: HoldId,
    stretch: &'r Stretch,
    call: LockCall,
    library: &'r Library,
}

/// A request to Redis, from the command log.
#[derive(Clone, Copy)]
struct Logged {
    request: Request,
    node: NodeId,
    sent_at: Micros,
    handled: Option<(Micros, Reply)>,
}

impl Logged {
    fn reply_by(&self, time: Micros) -> Option<Reply> {
        self.handled.filter(|&(at, _)| at <= time).map(|(_, reply)| reply)
    }
}

impl Run {
    pub fn window_reason(&self, window: &Window) -> Reason {
        match (window.kind, self.loss_behind(window)) {
            (WindowKind::Orphan, _) => self.why_blocked(window).unwrap_or_else(|| self.orphan_reason(window)),
            (_, Some((hold, lapse))) => self.lapse_reason(hold, &lapse),
            (_, None) => self.why_too_many(window).unwrap_or_else(|| self.shared_owner_reason(window)),
        }
    }

    /// The hold's first lapse that overlaps a stretch of time.
    pub fn lapse_within(&self, hold: HoldId, from: Micros, to: Micros) -> Option<&Lapse> {
        let lapses = &self.findings.lapses[hold];
        lapses.get(lapses.partition_point(|lapse| lapse.to <= from)).filter(|lapse| lapse.from <= to)
    }

    fn acting_at(&self, hold: HoldId, at: Micros) -> Option<Acting<'_>> {
        let stretch = self.findings.history.holds[hold].latest_stretch(at)?;
        let call = stretch.call?;
        Some(Acting { hold, stretch, call, library: &self.plan.libraries[call.library] })
    }

    /// The hold's requests, as far as the command log goes.
    fn requests_of(&self, hold: HoldId) -> impl Iterator<Item = Logged> + Clone {
        self.trace.exchanges.iter().filter(move |exchange| exchange.hold == hold).filter_map(|exchange| {
            let Asked::Request(request) = exchange.asked else { return None };
            Some(Logged {
                request,
                node: exchange.node,
                sent_at: exchange.sent_at,
                handled: exchange.handled,
            })
        })
    }

    /// The nodes whose keys count at a time.
    fn serving_at(&self, at: Micros) -> impl Iterator<Item = NodeId> {
        self.plan.servers.serving(self.findings.history.primary_at(at)).iter()
    }
}
