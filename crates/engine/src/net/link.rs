//! The path from one party to another: how long a packet takes, and whether it arrives at all.

use index_vec::IndexVec;

use crate::random::{Stream, StreamName};
use crate::scenario::{Limit, Micros, Span};
use crate::trace::{FaultId, Party, ProcessId};

/// The nodes, the detector and the database.
const SERVERS: usize = Limit::Nodes.most() as usize + 2;

/// Whom a partition or a delay comes between. Both lists are sorted.
#[derive(Clone, Copy, Debug)]
pub struct Sides<'p> {
    pub near: &'p [Party],
    /// `None` is everyone else but the database.
    pub far: Option<&'p [Party]>,
}

impl Sides<'_> {
    pub fn separate(&self, a: Party, b: Party) -> bool {
        let is_near = |party| self.near.binary_search(&party).is_ok();
        let is_far = |party| match self.far {
            Some(far) => far.binary_search(&party).is_ok(),
            None => party != Party::Database && !is_near(party),
        };
        (is_near(a) && is_far(b)) || (is_near(b) && is_far(a))
    }
}

/// A partition or delay in force.
#[derive(Clone, Debug)]
struct Disruption<'p> {
    fault: FaultId,
    sides: Sides<'p>,
    /// `None` for a partition.
    delay: Option<Micros>,
    /// Until then, a party that expects a steady stream from the other side has heard nothing.
    silent_until: Micros,
}

/// The latencies between a party and one server, each way.
#[derive(Clone, Debug, Default)]
struct Link {
    to_server: Option<Stream>,
    from_server: Option<Stream>,
}

#[derive(Clone, Debug)]
pub struct Links<'p> {
    seed: StreamName,
    process_names: IndexVec<ProcessId, StreamName>,
    disruptions: Vec<Disruption<'p>>,
    /// For each party, its link to each server. Empty until a latency is drawn.
    links: Vec<[Link; SERVERS]>,
}

impl<'p> Links<'p> {
    pub fn new<'n>(seed: u64, process_names: impl Iterator<Item = &'n str>) -> Self {
        let seed = StreamName::new(seed);
        let process_names = process_names.map(|name| seed.and_text(name)).collect();
        Links { seed, process_names, disruptions: Vec::new(), links: Vec::new() }
    }

    /// What the names of a party's random streams begin with.
    pub fn stream_name(&self, party: Party) -> StreamName {
        match party.as_process() {
            Some(process) => self.process_names[process],
            None => self.seed.and(u64::MAX - party.number() as u64),
        }
    }

    pub fn disrupt(&mut self, fault: FaultId, sides: Sides<'p>, delay: Option<Micros>, now: Micros) {
        let silent_until = delay.map_or(Micros::MAX, |delay| now + delay);
        self.disruptions.push(Disruption { fault, sides, delay, silent_until });
    }

    pub fn heal(&mut self, fault: FaultId) {
        self.disruptions.retain(|disruption| disruption.fault != fault);
    }

    pub fn disruption_count(&self) -> usize {
        self.disruptions.len()
    }

    fn between(&self, a: Party, b: Party) -> impl Iterator<Item = &Disruption<'p>> {
        self.disruptions.iter().filter(move |disruption| disruption.sides.separate(a, b))
    }

    pub fn is_cut(&self, a: Party, b: Party) -> bool {
        self.between(a, b).any(|disruption| disruption.delay.is_none())
    }

    /// Whether pings between the two go unanswered now.
    pub fn is_silent(&self, a: Party, b: Party, now: Micros) -> bool {
        self.between(a, b).any(|disruption| now < disruption.silent_until)
    }

    /// The time that a packet sent now takes. `None` across a partition.
    #[inline]
    pub fn transit(&mut self, from: Party, to: Party, latency: Span) -> Option<Micros> {
        if self.disruptions.is_empty() && !latency.is_range() {
            Some(latency.low)
        } else {
            self.irregular_transit(from, to, latency)
        }
    }

    #[inline(never)]
    fn irregular_transit(&mut self, from: Party, to: Party, latency: Span) -> Option<Micros> {
        let drawn = if latency.is_range() { self.stream(from, to).draw(latency) } else { latency.low };
        self.between(from, to).try_fold(drawn, |total, disruption| Some(total + disruption.delay?))
    }

    fn stream(&mut self, from: Party, to: Party) -> &mut Stream {
        if self.links.is_empty() {
            self.links.resize(SERVERS + self.process_names.len(), Default::default());
        }
        let (sender, receiver) = (self.stream_name(from), self.stream_name(to));
        let server = from.min(to);
        let link = &mut self.links[from.max(to).number()][server.number()];
        let stream = if to == server { &mut link.to_server } else { &mut link.from_server };
        stream.get_or_insert_with(|| sender.and(1).and_name(receiver).stream())
    }
}
