//! Lets long work stop after so many events, and go on later.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::analysis::{Measures, Metered, Run};
use crate::plan::Plan;
use crate::scenario::{Micros, Scenario};
use crate::sim::World;
use crate::trace::{Event, FaultId, Trace};

/// About a millisecond of work.
const SLICE: u64 = 8_000;

#[derive(Default)]
pub struct Budget {
    spent: Cell<u64>,
    /// What had been spent when the work last yielded.
    yielded_at: Cell<u64>,
    /// How many parts of the work are done, and of how many.
    pub progress: Cell<(usize, usize)>,
}

impl Budget {
    /// How many events the work has simulated.
    pub(super) fn spent(&self) -> u64 {
        self.spent.get()
    }

    async fn spend(&self, events: u64) {
        self.spent.set(self.spent.get() + events);
        std::future::poll_fn(|_| {
            if self.spent.get() - self.yielded_at.get() < SLICE {
                Poll::Ready(())
            } else {
                self.yielded_at.set(self.spent.get());
                Poll::Pending
            }
        })
        .await;
    }

    /// `slice` plays some of the run, and says how many events it has had and whether it is over.
    async fn play(&self, plan: &Plan, mut slice: impl FnMut() -> (u64, bool)) {
        // Setting a run up costs about as much as this many events.
        self.spend(100 + 4 * (plan.threads.len() + plan.faults.len()) as u64).await;
        let mut paid_for = 0;
        loop {
            let (events, is_over) = slice();
            self.spend(events - paid_for).await;
            paid_for = events;
            if is_over {
                return;
            }
        }
    }

    /// The times at which a run does anything, up to one.
    pub(super) async fn instants(&self, plan: &Plan, world: World<'_>, until: Micros) -> Vec<Micros> {
        let mut world = world.without_log();
        let mut instants = Vec::new();
        self.play(plan, || {
            let effects = world.effects();
            let is_over = !world.step() || world.now() > until;
            if !is_over && world.effects() > effects && instants.last() != Some(&world.now()) {
                instants.push(world.now());
            }
            world.drain_into(&mut |_, _| {});
            (world.events(), is_over)
        })
        .await;
        instants
    }

    /// The faults that begin in a run that goes on until its jobs are done.
    pub(super) async fn faults_that_begin(&self, plan: &Plan) -> Vec<FaultId> {
        let mut faults = Vec::new();
        let mut note = |_, event| {
            if let Event::FaultBegan { fault, .. } = event {
                faults.push(fault);
            }
        };
        let run = Metered::new(plan, World::new(plan, plan.seed).stretching());
        self.meter(plan, run.watched_by(&mut note)).await;
        faults
    }

    pub(super) async fn meter(&self, plan: &Plan, mut run: Metered<'_>) -> Measures {
        self.play(plan, || {
            let is_over = run.advance(SLICE);
            (run.events(), is_over)
        })
        .await;
        run.run()
    }

    async fn trace(&self, plan: &Plan, mut world: World<'_>) -> Trace {
        self.play(plan, || {
            let is_over = world.advance(SLICE);
            (world.events(), is_over)
        })
        .await;
        world.run()
    }

    /// The measures of a run that goes on until its jobs are done.
    pub async fn measure(&self, plan: &Plan, seed: u64) -> Measures {
        self.meter(plan, Metered::new(plan, World::new(plan, seed).stretching())).await
    }

    /// The measures of a run that ends at the plan's `duration`.
    pub async fn measure_as_written(&self, plan: &Plan, seed: u64) -> Measures {
        self.meter(plan, Metered::new(plan, World::new(plan, seed))).await
    }

    /// `None` for a scenario that cannot exist.
    pub async fn try_out(&self, scenario: &Scenario) -> Option<Measures> {
        let plan = Plan::new(scenario).ok()?;
        Some(self.measure(&plan, plan.seed).await)
    }

    /// A run with its trace and findings, which goes on until its jobs are done.
    pub async fn run(&self, plan: Plan) -> Run {
        let trace = self.trace(&plan, World::new(&plan, plan.seed).stretching()).await;
        self.analyse(plan, trace).await
    }

    /// The same, ending at the plan's `duration`. It is the run that the page shows.
    pub async fn run_as_written(&self, plan: Plan) -> Run {
        let trace = self.trace(&plan, World::new(&plan, plan.seed)).await;
        self.analyse(plan, trace).await
    }

    /// That with no command log, which some causes are read from.
    pub(super) async fn run_unlogged(&self, plan: Plan) -> Run {
        let trace = self.trace(&plan, World::new(&plan, plan.seed).without_log()).await;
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
