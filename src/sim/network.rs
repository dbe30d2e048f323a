//! How long a message takes, and whether it arrives at all.

use super::random::{Stream, StreamName};
use crate::plan::Plan;
use crate::scenario::{Limit, Micros, Span};
use crate::trace::Party;

/// A partition or delay in force.
struct Disruption {
    fault: u16,
    /// `None` for a partition.
    delay: Option<Micros>,
    /// Until then, a party that expects a steady stream from the other side has heard nothing.
    silent_until: Micros,
}

pub(super) struct Network<'p> {
    plan: &'p Plan,
    seed: StreamName,
    disruptions: Vec<Disruption>,
    /// By the higher party, the lower one, which is always a server, and the direction. Empty until needed.
    streams: Vec<[[Option<Stream>; 2]; Limit::Nodes.most() as usize + 2]>,
}

impl<'p> Network<'p> {
    pub fn new(plan: &'p Plan, seed: u64) -> Self {
        Network { plan, seed: StreamName::new(seed), disruptions: Vec::new(), streams: Vec::new() }
    }

    pub fn stream_name(&self, party: Party) -> StreamName {
        match party.as_process() {
            Some(process) => self.seed.and_text(&self.plan.processes[process].name),
            None => self.seed.and(u64::MAX - party.number() as u64),
        }
    }

    pub fn disrupt(&mut self, fault: u16, delay: Option<Micros>, now: Micros) {
        self.disruptions.push(Disruption {
            fault,
            delay,
            silent_until: delay.map_or(Micros::MAX, |delay| now + delay),
        });
    }

    pub fn heal(&mut self, fault: u16) {
        self.disruptions.retain(|disruption| disruption.fault != fault);
    }

    pub fn disruptions(&self) -> usize {
        self.disruptions.len()
    }

    fn between(&self, a: Party, b: Party) -> impl Iterator<Item = &Disruption> {
        self.disruptions.iter().filter(move |it| self.plan.faults[usize::from(it.fault)].separates(a, b))
    }

    pub fn is_cut(&self, a: Party, b: Party) -> bool {
        self.between(a, b).any(|disruption| disruption.delay.is_none())
    }

    /// Whether pings between the two go unanswered now.
    pub fn is_silent(&self, a: Party, b: Party, now: Micros) -> bool {
        self.between(a, b).any(|disruption| now < disruption.silent_until)
    }

    /// The time that a message sent now takes. `None` if it is lost.
    #[inline(always)]
    pub fn transit(&mut self, from: Party, to: Party, latency: Span) -> Option<Micros> {
        if self.disruptions.is_empty() && !latency.is_range() {
            Some(latency.low)
        } else {
            self.irregular_transit(from, to, latency)
        }
    }

    fn stream(&mut self, from: Party, to: Party) -> &mut Stream {
        let (higher, lower, direction) =
            (from.max(to).number(), from.min(to).number(), usize::from(from < to));
        if self.streams.is_empty() {
            self.streams.resize(self.plan.party_count(), Default::default());
        }
        let stream = self.streams[higher][lower][direction].take();
        let stream =
            stream.unwrap_or_else(|| self.stream_name(from).and(1).and_name(self.stream_name(to)).stream());
        self.streams[higher][lower][direction].insert(stream)
    }

    #[inline(never)]
    fn irregular_transit(&mut self, from: Party, to: Party, latency: Span) -> Option<Micros> {
        let drawn = if latency.is_range() { self.stream(from, to).draw(latency) } else { latency.low };
        self.between(from, to).try_fold(drawn, |total, disruption| Some(total + disruption.delay?))
    }
}
