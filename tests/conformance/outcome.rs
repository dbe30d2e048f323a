//! What is compared between a simulated run and a real one, and how closely.

use leaseline::analysis::{Activity, Run, Verdict};
use leaseline::plan::Plan;
use leaseline::scenario::{Amount, MS, Measure, Micros, Recipe};
use leaseline::trace::ProcessId;

use crate::real::database;
use crate::rows;

pub const ENDS: &str = "ends";
pub const PROMOTION: &str = "promotion";

const COUNTS: [Measure; 9] = [
    Measure::Stuck,
    Measure::MaxHolders,
    Measure::Writes,
    Measure::RejectedWrites,
    Measure::BadWrites,
    Measure::DuplicateCalls,
    Measure::AcquireFailures,
    Measure::UnlockFailures,
    Measure::LocksLost,
];

/// 2% of the lease or 100 ms, whichever is larger.
pub fn tolerance(plan: &Plan) -> Micros {
    let lease = plan.locking_libraries().filter_map(|library| library.lease).min();
    (lease.unwrap_or(0) / 50).max(100 * MS)
}

/// Alike threads may get in in any order, so all of a client's go by one name.
pub fn client_name(plan: &Plan, process: ProcessId) -> &str {
    let client = plan.processes[process].client;
    &plan.processes.iter().find(|first| first.client == client).unwrap().name
}

/// What must be exactly the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub verdict: Verdict,
    pub counts: Vec<(&'static str, Amount)>,
    /// The name of each window, then of each promotion, hold, dealing with a real database, and job's end.
    pub spans: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub shape: Shape,
    /// Where each span begins and ends.
    pub edges: Vec<Micros>,
}

impl Outcome {
    pub fn of(run: &Run) -> Self {
        let findings = &run.findings;
        let mut windows: Vec<_> = findings.windows.iter().collect();
        windows.sort_by_key(|window| (window.kind as u8, window.key));
        let windows = windows.iter().map(|window| (window.kind.word().to_string(), [window.from, window.to]));
        let (mut holds, mut ends) = (Vec::new(), Vec::new());
        for ((id, hold), history) in run.plan.holds.iter_enumerated().zip(&findings.history.holds) {
            let name = client_name(&run.plan, hold.process);
            let label = match run.plan.names_keys() {
                true => format!("{name} holds {}", run.plan.names.key_text(hold.key)),
                false => format!("{name} holds"),
            };
            for stretch in &history.stretches {
                let is_hold = stretch.activity == Activity::Holding;
                holds.extend(is_hold.then(|| (label.clone(), [stretch.from, stretch.to])));
                let ending = stretch.ending.filter(|_| id == run.plan.first_hold(hold.thread));
                ends.extend(ending.map(|_| (format!("{name} {ENDS}"), [stretch.to; 2])));
            }
        }
        holds.sort();
        ends.sort();
        let promotions =
            findings.history.primaries[1..].iter().map(|primary| (PROMOTION.into(), [primary.0; 2]));
        let rows = if database::is_needed(&run.plan) { rows::dealings(run) } else { Vec::new() };
        let rows = rows.into_iter().map(|(name, at)| (name, [at; 2]));
        let (spans, edges): (_, Vec<_>) =
            windows.chain(promotions).chain(holds).chain(rows).chain(ends).unzip();
        // These unlocks do not tell their caller that the key was gone.
        let hides_unlocks = run
            .plan
            .libraries
            .iter()
            .any(|library| matches!(library.recipe, Recipe::RedissonRedlock | Recipe::ShedLock));
        let counts = COUNTS.iter().filter(|&&count| !(hides_unlocks && count == Measure::UnlockFailures));
        let counts = counts.map(|&count| (count.word(), findings.measures.get(count))).collect();
        Outcome {
            shape: Shape { verdict: findings.measures.verdict(), counts, spans },
            edges: edges.concat(),
        }
    }
}

/// The lowest and highest value of a time over several runs.
#[derive(Clone, Copy)]
pub struct Spread(pub Micros, pub Micros);

impl Spread {
    /// One for each edge of the runs that have this shape. Empty if none has.
    pub fn of(runs: &[Outcome], shape: &Shape) -> Vec<Spread> {
        let alike = runs.iter().filter(|run| run.shape == *shape);
        let each = alike.map(|run| run.edges.iter().map(|&time| Spread(time, time)).collect::<Vec<_>>());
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
pub struct Comparison<'a> {
    /// The default seed comes first.
    pub predicted: &'a [Outcome],
    pub measured: Vec<Outcome>,
    pub tolerance: Micros,
}

impl Comparison<'_> {
    /// How far apart the worst edge is, among the seeds and real runs that went this way. `None` if no seed did.
    pub fn error_of(&self, shape: &Shape) -> Option<Micros> {
        let [predicted, measured] = [self.predicted, &self.measured].map(|runs| Spread::of(runs, shape));
        let worst = predicted.into_iter().zip(measured).map(|(ours, real)| ours.distance(real)).max();
        self.predicted.iter().any(|run| run.shape == *shape).then_some(worst.unwrap_or(0))
    }

    /// The way that a real run went which is furthest from the simulation.
    pub fn worst_shape(&self) -> &Shape {
        let shapes = self.measured.iter().map(|run| &run.shape);
        shapes.max_by_key(|shape| self.error_of(shape).unwrap_or(Micros::MAX)).expect("there is a real run")
    }

    pub fn agrees(&self) -> bool {
        self.error_of(self.worst_shape()).is_some_and(|error| error <= self.tolerance)
    }

    /// Whether the one run that the page shows would agree without the other seeds.
    pub fn default_seed_agrees(&self) -> bool {
        Comparison { predicted: &self.predicted[..1], measured: self.measured.clone(), ..*self }.agrees()
    }
}
