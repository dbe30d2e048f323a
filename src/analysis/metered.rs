//! A run that keeps only its measures.

use super::{Measures, Meter};
use crate::plan::Plan;
use crate::sim::World;
use crate::trace::Sink;

/// The meter takes over after so many events, while they are still in the processor's cache.
const SLICE: u64 = 8_000;

pub struct Metered<'p> {
    world: World<'p>,
    meter: Meter<'p>,
    watcher: Option<&'p mut dyn Sink>,
}

impl<'p> Metered<'p> {
    /// The world is the plan's, and has not begun.
    pub fn new(plan: &'p Plan, world: World<'p>) -> Self {
        Metered { world: world.without_log(), meter: Meter::new(plan), watcher: None }
    }

    /// Shows another sink each event until the run is over.
    pub fn watched_by(self, watcher: &'p mut dyn Sink) -> Self {
        Metered { watcher: Some(watcher), ..self }
    }

    pub fn events(&self) -> u64 {
        self.world.events()
    }

    /// Handles up to so many events. Returns whether the run is over.
    pub fn advance(&mut self, events: u64) -> bool {
        let is_over = self.world.advance(events);
        if let Some(watcher) = &mut self.watcher {
            self.world.trace().replay(*watcher);
        }
        self.world.drain_into(&mut self.meter);
        is_over
    }

    pub fn run(mut self) -> Measures {
        while !self.advance(SLICE) {}
        let rest = self.world.run();
        rest.replay(&mut self.meter);
        Measures { commands: rest.commands, ..self.meter.into_measures() }
    }
}

pub fn measure(plan: &Plan, seed: u64) -> Measures {
    Metered::new(plan, World::new(plan, seed)).run()
}
