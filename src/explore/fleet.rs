//! Double holds per year in a fleet, and the shortest lease that survives its pauses.
//!
//! Long pauses are too rare to meet by chance. So each length is simulated as if it did fall inside a
//! hold, and the result is weighted by how often that happens.

use std::collections::BTreeMap;

use super::probe::{at, least, move_fault};
use super::recipes::{accepted_lease, lease_for_all};
use super::{Budget, Odds, Proportion, seed_of};
use crate::plan::Plan;
use crate::scenario::time::{DAY, LONGEST, MINUTE};
use crate::scenario::{
    Bucket, Client, Duration, Fault, FaultKind, Fleet, Lease, MS, Micros, Moment, PauseSource, SECOND,
    Scenario, Span,
};
use crate::trace::{FaultId, ProcessId};

const YEAR: Micros = 365 * DAY;
const SAMPLES: u64 = 200;
/// A trial's first process, and its only fault.
const HOLDER: ProcessId = ProcessId::FIRST;
const PAUSE: FaultId = FaultId::from_raw_unchecked(0);
/// More rivals than this try as often between them.
const SIMULATED_RIVALS: u64 = 8;

/// Assumed pauses of one instance in a year. They are illustrations, and nobody's measurements.
pub fn profile(source: PauseSource) -> Vec<Bucket> {
    let per_year: &[(u32, u32)] = match source {
        PauseSource::Log => &[],
        PauseSource::Zgc => &[(1, 500_000), (100, 50), (2_000, 1)],
        PauseSource::Shenandoah => &[(10, 500_000), (1_000, 50), (10_000, 2)],
        PauseSource::G1 => &[(200, 500_000), (2_000, 100), (10_000, 10), (30_000, 1)],
        PauseSource::Cms => &[(100, 500_000), (5_000, 100), (20_000, 10), (60_000, 2)],
        PauseSource::Parallel => &[(300, 500_000), (5_000, 2_000), (20_000, 50), (45_000, 3)],
        PauseSource::Throttling => &[(100, 5_000_000), (2_000, 500), (15_000, 10), (35_000, 1)],
        PauseSource::Migration => &[(500, 12), (5_000, 3), (30_000, 1)],
    };
    per_year
        .iter()
        .map(|&(ms, count)| Bucket { length: Micros::from(ms) * MS, count: count.into() })
        .collect()
}

/// `[fleet]` with its gaps filled from the scenario and from the G1 profile.
pub fn assumptions(scenario: &Scenario, plan: &Plan) -> Fleet {
    let given = &scenario.fleet;
    let job = &plan.jobs[plan.first_locking_client()];
    let work = job
        .steps
        .iter()
        .filter_map(|step| step.length)
        .map(|length| length.high)
        .sum::<Micros>()
        .clamp(MS, LONGEST);
    let hold = given.hold.map_or(work, |hold| hold.0);
    let source = given.source.or(given.pauses.is_none().then_some(PauseSource::G1));
    Fleet {
        instances: given.instances.or(Some(10)),
        every: given.every.or(Some(Duration(
            (job.repeat.map_or(10 * MINUTE, |idle| idle.high + hold)).clamp(hold, LONGEST),
        ))),
        hold: Some(Duration(hold)),
        rivals: given.rivals.or(Some(1)),
        source,
        pauses: given.pauses.clone().or(source.map(profile)),
        observed: given.observed.or(Some(Duration(YEAR))),
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outlook {
    /// Expected in a year, over the whole fleet, with bounds for the sampling error alone.
    pub double_holds: Proportion,
    pub lost_locks: Proportion,
    pub longest_pause: Micros,
    /// The shortest lease that the longest pause cannot outlast. A crashed holder blocks others that long.
    pub lease: Option<Micros>,
}

/// One holder with one client's lock settings, one pause in its hold, and rivals that come at random.
fn trial(
    scenario: &Scenario,
    client: usize,
    fleet: &Fleet,
    pause: Micros,
    lease: Option<Micros>,
) -> Option<Plan> {
    let hold = fleet.hold?.0;
    let every = fleet.every?.0.max(MS);
    let rivals = fleet.rivals?;
    let simulated = rivals.min(SIMULATED_RIVALS);
    let mut lock = scenario.clients[client].lock.over(&scenario.lock);
    lock.lease = lease.map(|lease| Lease(Some(lease))).or(lock.lease);
    let client =
        |name: &str| Client { name: Some(name.into()), work: Some(Span::exactly(hold)), ..Client::default() };
    // The holder is in before anyone else comes, and a rival that is turned away keeps to its schedule.
    let head_start = 10 * scenario.network.latency.map_or(MS, |latency| latency.high);
    let gap = (every / rivals.max(1) as Micros * simulated as Micros).max((hold + pause) / 200);
    let start = Some(Moment { span: Span::between(head_start, head_start + gap), on_wall_clock: false });
    let rival = Client { count: Some(simulated), start, repeat: Some(Span::exactly(gap)), ..client("rival") };
    let fault = Fault {
        kind: Some(FaultKind::Pause),
        on: Some(vec!["holder".into()]),
        at: Some(Moment::at(0)),
        lasts: Some(Span::exactly(pause)),
        ..Fault::default()
    };
    let trial = Scenario {
        duration: Some(Duration(hold + pause + 2 * head_start + SECOND)),
        network: scenario.network.clone(),
        redis: scenario.redis.clone(),
        clients: [client("holder")].into_iter().chain((rivals > 0).then_some(rival)).collect(),
        faults: vec![fault],
        lock,
        ..Scenario::default()
    };
    Plan::new(&trial).ok()
}

/// Whether the lock outlives the pause at the start of a hold, at its first renewal, and at its end.
async fn survives(plan: Option<Plan>, hold: Micros, budget: &Budget) -> bool {
    let Some(mut plan) = plan else { return false };
    let library = *plan.library_of(HOLDER, 0);
    let granted = 2 * plan.latency.low + if library.sync { 2 * plan.servers.replication_lag.low } else { 0 };
    for start in [1, library.renew_every.min(hold), hold] {
        move_fault(&mut plan, PAUSE, at(granted + start), None);
        if budget.measure(&plan, plan.seed).await.stale > 0 {
            return false;
        }
    }
    true
}

/// Where clients lock differently, the odds are those of the settings that fare worst, and the lease is enough for all.
pub async fn outlook(scenario: &Scenario, plan: &Plan, budget: &Budget) -> Option<Outlook> {
    let fleet = assumptions(scenario, plan);
    let mut client_by_library = BTreeMap::new();
    for (process, _) in plan.lockers() {
        client_by_library.entry(process.library_at(0)).or_insert(process.client);
    }
    if client_by_library.is_empty() {
        return Some(Outlook { lease: None, ..outlook_of(scenario, 0, &fleet, budget).await? });
    }
    let mut outlooks = Vec::new();
    for client in client_by_library.into_values() {
        outlooks.push(outlook_of(scenario, client, &fleet, budget).await?);
    }
    let worst = |odds: fn(&Outlook) -> Proportion| {
        outlooks.iter().map(odds).max_by(|a, b| a.share.total_cmp(&b.share))
    };
    let longest_lease = outlooks.iter().try_fold(0, |longest, outlook| Some(outlook.lease?.max(longest)));
    Some(Outlook {
        double_holds: worst(|outlook| outlook.double_holds)?,
        lost_locks: worst(|outlook| outlook.lost_locks)?,
        longest_pause: outlooks.first()?.longest_pause,
        lease: longest_lease.filter(|&lease| lease_for_all(plan, lease) == Some(lease)),
    })
}

/// For a fleet whose instances all lock as this client does.
async fn outlook_of(scenario: &Scenario, client: usize, fleet: &Fleet, budget: &Budget) -> Option<Outlook> {
    let hold = fleet.hold?.0;
    let pauses = fleet.pauses.as_deref()?;
    let alone = Fleet { rivals: Some(0), ..fleet.clone() };
    // How many holds a pause meets: the share of the time in which its instance holds.
    let exposure = fleet.instances? as f64
        * (hold as f64 / fleet.every?.0.max(MS) as f64)
        * (YEAR as f64 / fleet.observed?.0.max(MS) as f64);
    let mut outlook = Outlook {
        longest_pause: pauses.iter().filter(|it| it.count > 0).map(|it| it.length).max()?,
        ..Outlook::default()
    };
    for (done, bucket) in pauses.iter().enumerate() {
        budget.progress.set((done, pauses.len()));
        if survives(trial(scenario, client, &alone, bucket.length, None), hold, budget).await {
            continue;
        }
        let mut plan = trial(scenario, client, fleet, bucket.length, None)?;
        let mut odds = Odds::default();
        // One start from each equal part of the hold, so that no phase of the watchdog is missed.
        for sample in 0..SAMPLES {
            let start = 4 * plan.latency.high + hold * (2 * sample as Micros + 1) / (2 * SAMPLES as Micros);
            move_fault(&mut plan, PAUSE, at(start), None);
            odds = odds.plus(Odds::of(&budget.measure(&plan, seed_of(&plan, sample)).await));
        }
        let weight = exposure * bucket.count as f64;
        outlook.double_holds.add_weighted(Proportion::of(odds.with_double_hold, SAMPLES), weight);
        outlook.lost_locks.add_weighted(Proportion::of(odds.with_stale_hold, SAMPLES), weight);
    }
    outlook.lease = shortest_lease(scenario, client, &alone, outlook.longest_pause, budget).await;
    Some(outlook)
}

/// The shortest that survives the pause, of those that the real system takes as they are.
async fn shortest_lease(
    scenario: &Scenario,
    client: usize,
    alone: &Fleet,
    pause: Micros,
    budget: &Budget,
) -> Option<Micros> {
    let hold = alone.hold?.0;
    let settings = scenario.clients[client].lock.over(&scenario.lock);
    let unit = if pause + hold < 5 * SECOND { 100 * MS } else { SECOND };
    let lease = |units: Micros| accepted_lease(&settings, units * unit);
    let is_enough =
        async |units| survives(trial(scenario, client, alone, pause, Some(lease(units))), hold, budget).await;
    let ample = (4 * (pause + hold)).min(LONGEST) / unit + 1;
    if !is_enough(ample).await {
        return None;
    }
    Some(lease(least(0, ample, is_enough).await))
}
