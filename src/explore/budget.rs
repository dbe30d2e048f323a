//! Lets long work stop after so many events, and go on later.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::analysis::{Measures, Run, metered, traced};
use crate::plan::Plan;
use crate::scenario::Scenario;
use crate::sim::World;
use crate::trace::{Sink, Trace};

/// About a millisecond of work.
const SLICE: u64 = 8_000;

#[derive(Default)]
pub struct Budget {
    spent: Cell<u64>,
    /// How many parts of the work are done, and of how many.
    pub progress: Cell<(usize, usize)>,
}

impl Budget {
    async fn spend(&self, events: u64) {
        self.spent.set(self.spent.get() + events);
        std::future::poll_fn(|_| {
            if self.spent.get() < SLICE {
                Poll::Ready(())
            } else {
                self.spent.set(0);
                Poll::Pending
            }
        })
        .await;
    }

    async fn play<S: Sink>(&self, plan: &Plan, mut sim: World<'_, S>) -> S {
        // Setting a run up costs about as much as this many events.
        self.spend(100 + 4 * (plan.threads.len() + plan.faults.len()) as u64).await;
        loop {
            let before = sim.events();
            let is_over = sim.advance(SLICE);
            self.spend(sim.events() - before).await;
            if is_over {
                return sim.run();
            }
        }
    }

    /// The measures of a run that goes on until its jobs are done.
    pub async fn measure(&self, plan: &Plan, seed: u64) -> Measures {
        self.play(plan, metered(plan, seed).stretching()).await.into_measures()
    }

    /// The measures of a run that ends at the plan's `duration`.
    pub async fn measure_as_written(&self, plan: &Plan, seed: u64) -> Measures {
        self.play(plan, metered(plan, seed)).await.into_measures()
    }

    /// `None` for a scenario that cannot exist.
    pub async fn try_out(&self, scenario: &Scenario) -> Option<Measures> {
        let plan = Plan::new(scenario).ok()?;
        Some(self.measure(&plan, plan.seed).await)
    }

    /// A run with its trace and findings, which goes on until its jobs are done.
    pub async fn run(&self, plan: Plan) -> Run {
        let trace = self.play(&plan, traced(&plan).stretching()).await;
        self.analyse(plan, trace).await
    }

    /// The same, ending at the plan's `duration`.
    pub async fn run_as_written(&self, plan: Plan) -> Run {
        let trace = self.play(&plan, traced(&plan)).await;
        self.analyse(plan, trace).await
    }

    async fn analyse(&self, plan: Plan, trace: Trace) -> Run {
        self.spend(trace.events.len() as u64).await;
        Run::of(plan, trace)
    }
}

/// Runs work to its end, calling `between` after each slice.
pub fn finish<T>(work: impl Future<Output = T>, mut between: impl FnMut()) -> T {
    let mut work = pin!(work);
    loop {
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return result,
            Poll::Pending => between(),
        }
    }
}
