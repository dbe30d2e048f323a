//! What is compared between a simulated run and a real one, and how closely.

use leaseline::analysis::{Activity, Run, Verdict};
use leaseline::scenario::{Amount, MS, Measure, Micros, Plan, Recipe};

pub const ENDS: &str = "ends";

const COUNTS: [Measure; 8] = [
    Measure::Stuck,
    Measure::MaxHolders,
    Measure::Writes,
    Measure::RejectedWrites,
    Measure::BadWrites,
    Measure::AcquireFailures,
    Measure::UnlockFailures,
    Measure::LocksLost,
];

/// 2% of the lease or 100 ms, whichever is larger.
pub fn tolerance(plan: &Plan) -> Micros {
    let lease = plan.rules.iter().filter_map(|rules| rules.lease).min();
    (lease.unwrap_or(0) / 50).max(100 * MS)
}

/// What must be exactly the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub verdict: Verdict,
    pub counts: Vec<(&'static str, Amount)>,
    /// The name of each window, then of each hold, then of each job's end.
    pub spans: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub shape: Shape,
    /// Where each span begins and ends.
    pub edges: Vec<Micros>,
    pub promotions: Vec<Micros>,
}

impl Outcome {
    pub fn of(run: &Run) -> Self {
        let findings = &run.findings;
        let mut windows: Vec<_> = findings.windows.iter().collect();
        windows.sort_by_key(|window| (window.kind as u8, window.key));
        let windows = windows.iter().map(|window| (window.kind.word().to_string(), [window.from, window.to]));
        let (mut holds, mut ends) = (Vec::new(), Vec::new());
        for (thread, history) in run.plan.threads.iter().zip(&findings.history.threads) {
            // Alike threads may get in in any order, so all of a client's go by one name.
            let client = run.plan.processes[thread.process].client;
            let name = &run.plan.processes.iter().find(|first| first.client == client).unwrap().name;
            for stretch in &history.stretches {
                let is_hold = stretch.activity == Activity::Holding;
                holds.extend(is_hold.then(|| (format!("{name} holds"), [stretch.from, stretch.to])));
                ends.extend(stretch.ending.map(|_| (format!("{name} {ENDS}"), [stretch.to; 2])));
            }
        }
        holds.sort();
        ends.sort();
        let (spans, edges): (_, Vec<_>) = windows.chain(holds).chain(ends).unzip();
        // RedissonRedLock's unlock tells its caller nothing.
        let hides_unlocks = run.plan.rules.iter().any(|rules| rules.recipe == Recipe::RedissonRedlock);
        let counts = COUNTS.iter().filter(|&&count| !(hides_unlocks && count == Measure::UnlockFailures));
        let counts = counts.map(|&count| (count.word(), findings.measures.get(count))).collect();
        Outcome {
            shape: Shape { verdict: findings.measures.verdict(), counts, spans },
            edges: edges.concat(),
            promotions: findings.history.primaries[1..].iter().map(|primary| primary.0).collect(),
        }
    }
}

/// The lowest and highest value of a time over several runs.
#[derive(Clone, Copy)]
pub struct Spread(pub Micros, pub Micros);

impl Spread {
    /// One for each of the times that the runs have in common.
    pub fn of<'a>(runs: impl Iterator<Item = &'a Vec<Micros>>) -> Vec<Spread> {
        let each = runs.map(|times| times.iter().map(|&time| Spread(time, time)).collect::<Vec<_>>());
        let widen = |a: Vec<Spread>, b| {
            a.into_iter().zip(b).map(|(a, b): (Spread, Spread)| Spread(a.0.min(b.0), a.1.max(b.1))).collect()
        };
        each.reduce(widen).unwrap_or_default()
    }

    fn distance(self, other: Spread) -> Micros {
        (self.0 - other.1).max(other.0 - self.1).max(0)
    }
}

/// The simulation over many seeds beside the real runs.
pub struct Comparison {
    pub predicted: Vec<Outcome>,
    pub measured: Vec<Outcome>,
    pub tolerance: Micros,
}

impl Comparison {
    /// Keeps the seeds that went the way the first real run did, if any did.
    pub fn new(mut predicted: Vec<Outcome>, measured: Vec<Outcome>, tolerance: Micros) -> Self {
        let is_like = |shape: &Shape| predicted.iter().any(|outcome| outcome.shape == *shape);
        let shape = if is_like(&measured[0].shape) { &measured[0] } else { &predicted[0] }.shape.clone();
        predicted.retain(|outcome| outcome.shape == shape);
        Comparison { predicted, measured, tolerance }
    }

    /// How far apart the worst edge is. `None` if the runs differ in more than their times.
    pub fn error(&self) -> Option<Micros> {
        let [predicted, measured] =
            [&self.predicted, &self.measured].map(|runs| Spread::of(runs.iter().map(|run| &run.edges)));
        let worst = predicted.into_iter().zip(measured).map(|(ours, real)| ours.distance(real)).max();
        self.measured.iter().all(|run| run.shape == self.predicted[0].shape).then_some(worst.unwrap_or(0))
    }

    pub fn agrees(&self) -> bool {
        self.error().is_some_and(|error| error <= self.tolerance)
    }
}
