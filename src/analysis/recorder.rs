//! The sink that searches and the page use. Having one type for both uses keeps one copy of the
//! simulation in the download.

use super::{Measures, Meter};
use crate::scenario::{Micros, Plan};
use crate::sim::{Event, Exchange, Sim, Sink, Trace};

pub enum Recorder<'p> {
    Trace(Trace),
    Meter(Box<Meter<'p>>),
}

/// A run that keeps its trace.
pub fn traced(plan: &Plan) -> Sim<'_, Recorder<'_>> {
    Sim::new(plan, plan.seed, Recorder::Trace(Trace::default()))
}

/// A run that keeps only its measures.
pub fn metered(plan: &Plan, seed: u64) -> Sim<'_, Recorder<'_>> {
    Sim::new(plan, seed, Recorder::Meter(Box::new(Meter::new(plan))))
}

impl Recorder<'_> {
    /// Empty for a meter.
    pub fn into_trace(self) -> Trace {
        if let Recorder::Trace(trace) = self { trace } else { Trace::default() }
    }

    /// All zero for a trace.
    pub fn into_measures(self) -> Measures {
        if let Recorder::Meter(meter) = self { meter.into_measures() } else { Measures::default() }
    }
}

impl Sink for Recorder<'_> {
    fn event(&mut self, at: Micros, event: Event) {
        match self {
            Recorder::Trace(trace) => trace.event(at, event),
            Recorder::Meter(meter) => meter.event(at, event),
        }
    }

    #[inline(always)]
    fn exchange(&mut self, exchange: Exchange) {
        match self {
            Recorder::Trace(trace) => trace.exchange(exchange),
            Recorder::Meter(meter) => meter.exchange(exchange),
        }
    }
}
