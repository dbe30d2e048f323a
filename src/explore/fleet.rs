//! Double holds per year in a fleet, and the shortest lease that survives its pauses.
//!
//! Long pauses are too rare to meet by chance. So each length is simulated as if it did fall inside a
//! hold, and the result is weighted by how often that happens.

use super::probe::{at, least, move_fault};
use super::recipes::{accepted_lease, lease_for_all};
use super::verify::{CLIENT_PAUSE, class_of};
use super::{Budget, Design, Harms, Odds, Outcome, Proportion, Verifier, seed_of};
use crate::analysis::Measures;
use crate::plan::Plan;
use crate::scenario::time::{DAY, HOUR, LONGEST, MINUTE};
use crate::scenario::{
    Bucket, Client, Duration, Fault, FaultKind, Fleet, HarmKind, Lease, MS, Micros, Moment, PauseSource,
    SECOND, Scenario, Span,
};
use crate::trace::{FaultId, ProcessId};

const YEAR: Micros = 365 * DAY;
/// A shorter log says nothing of a year.
const SHORTEST_LOG: Micros = HOUR;
/// How many ever longer leases are verified.
const MOST_LEASES: usize = 10;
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

/// `[fleet]` with its gaps filled from the scenario. It has pauses only if the file gives or names them.
pub fn assumptions(scenario: &Scenario, plan: &Plan) -> Fleet {
    let given = &scenario.fleet;
    let locking_jobs = plan.lockers().map(|(process, _)| &plan.jobs[process.client]);
    let job = locking_jobs.min_by_key(|job| -job.longest()).unwrap_or(&plan.jobs[0]);
    let work = job.longest().clamp(MS, LONGEST);
    let hold = given.hold.map_or(work, |hold| hold.0);
    let pauses = given.pauses.clone().or(given.source.map(profile));
    // Pauses that were typed over a profile's are no longer that profile's.
    let source = given.source.filter(|&source| source == PauseSource::Log || pauses == Some(profile(source)));
    Fleet {
        instances: given.instances.or(Some(10)),
        every: given.every.or(Some(Duration(
            (job.repeat.map_or(10 * MINUTE, |idle| idle.high + hold)).clamp(hold, LONGEST),
        ))),
        hold: Some(Duration(hold)),
        rivals: given.rivals.or(Some(1)),
        source,
        pauses,
        observed: given.observed.or(Some(Duration(YEAR))),
    }
}

/// Expected in a year, over the whole fleet, with bounds for the sampling error alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Yearly {
    pub double_holds: Proportion,
    pub lost_locks: Proportion,
}

/// Why there are no yearly figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoFigures {
    NoPauses,
    ObservedTooBriefly,
    HoldOutlastsInterval,
    /// Two get in with no fault and no expiry, which no count of pauses describes.
    DoesNotExclude,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    pub yearly: Result<Yearly, NoFigures>,
    /// Of the fleet's, and of the scenario's own on its clients.
    pub longest_pause: Option<Micros>,
    /// The shortest lease that no such pause can outlast. A crashed holder blocks others that long.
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
    let first_user = |library| plan.lockers().find(|(process, _)| process.library_at(0) == library);
    let users = plan.libraries.indices().filter_map(first_user);
    let clients: Vec<usize> = users.map(|(process, _)| process.client).collect();

    let mut yearly = admit(&fleet).map(|()| Yearly::default());
    let calm = scenario.without_faults();
    let lets_two_in = |measures: Measures| measures.double_hold > 0 && measures.expired_keys == 0;
    if yearly.is_ok() && (clients.is_empty() || budget.try_out(&calm).await.is_some_and(lets_two_in)) {
        yearly = Err(NoFigures::DoesNotExclude);
    }
    if let Ok(worst) = &mut yearly {
        for &client in &clients {
            let theirs = yearly_of(scenario, client, &fleet, budget).await?;
            let worse =
                |ours: Proportion, theirs: Proportion| if theirs.high > ours.high { theirs } else { ours };
            worst.double_holds = worse(worst.double_holds, theirs.double_holds);
            worst.lost_locks = worse(worst.lost_locks, theirs.lost_locks);
        }
    }

    let in_fleet =
        fleet.pauses.iter().flatten().filter(|bucket| bucket.count > 0).map(|bucket| bucket.length);
    let on_screen =
        plan.faults.iter().filter(|it| it.kind == FaultKind::Pause && it.on[0].as_process().is_some());
    let longest_pause = in_fleet.chain(on_screen.filter_map(|fault| Some(fault.lasts?.high))).max();
    let lease = match longest_pause {
        Some(pause) => recommended_lease(scenario, plan, &clients, &fleet, pause, budget).await,
        None => None,
    };
    Some(Outlook { yearly, longest_pause, lease })
}

fn admit(fleet: &Fleet) -> Result<(), NoFigures> {
    let length = |duration: Option<Duration>| duration.map_or(0, |duration| duration.0);
    if fleet.pauses.is_none() {
        Err(NoFigures::NoPauses)
    } else if length(fleet.hold) > length(fleet.every) {
        Err(NoFigures::HoldOutlastsInterval)
    } else if length(fleet.observed) < SHORTEST_LOG {
        Err(NoFigures::ObservedTooBriefly)
    } else {
        Ok(())
    }
}

/// For a fleet whose instances all lock as this client does.
async fn yearly_of(scenario: &Scenario, client: usize, fleet: &Fleet, budget: &Budget) -> Option<Yearly> {
    let (hold, every) = (fleet.hold?.0, fleet.every?.0.max(MS));
    let holds = fleet.instances? as f64 * (YEAR as f64 / every as f64);
    let pauses = fleet.pauses.as_deref()?;
    // A pause falls in a hold for the share of the time in which its instance holds.
    let holds_hit = |bucket: &Bucket| {
        holds * bucket.count as f64 * (hold as f64 / fleet.observed.map_or(YEAR, |it| it.0) as f64)
    };
    let mut cases: Vec<(Micros, f64)> =
        pauses.iter().map(|bucket| (bucket.length, holds_hit(bucket))).collect();
    let alone = Fleet { rivals: Some(0), ..fleet.clone() };
    if !survives(trial(scenario, client, &alone, 0, None), hold, budget).await {
        // Every hold is lost, and no pause can add to that.
        cases = vec![(0, holds)];
    }

    let mut yearly = Yearly::default();
    for (done, &(pause, weight)) in cases.iter().enumerate() {
        budget.progress.set((done, cases.len()));
        if survives(trial(scenario, client, &alone, pause, None), hold, budget).await {
            continue;
        }
        let mut plan = trial(scenario, client, fleet, pause, None)?;
        let mut odds = Odds::default();
        // One start from each equal part of the hold, so that no phase of the watchdog is missed.
        for sample in 0..SAMPLES {
            let start = 4 * plan.latency.high + hold * (2 * sample as Micros + 1) / (2 * SAMPLES as Micros);
            move_fault(&mut plan, PAUSE, at(start), None);
            odds = odds.plus(Odds::of(&budget.measure(&plan, seed_of(&plan, sample)).await));
        }
        yearly.double_holds.add_weighted(Proportion::of(odds.with_double_hold, SAMPLES), weight);
        yearly.lost_locks.add_weighted(Proportion::of(odds.with_stale_hold, SAMPLES), weight);
    }
    Some(yearly)
}

/// The least that the fleet's holds need, lengthened until the scenario's own jobs are verified under it.
async fn recommended_lease(
    scenario: &Scenario,
    plan: &Plan,
    clients: &[usize],
    fleet: &Fleet,
    pause: Micros,
    budget: &Budget,
) -> Option<Micros> {
    let alone = Fleet { rivals: Some(0), ..fleet.clone() };
    let mut lease = None;
    for &client in clients {
        lease = lease.max(Some(shortest_lease(scenario, client, &alone, pause, budget).await?));
    }
    let mut lease = lease?;
    for _ in 0..MOST_LEASES {
        lease_for_all(plan, lease).filter(|&accepted| accepted == lease)?;
        let mut leased = scenario.clone();
        leased.set_everywhere(|settings| &mut settings.lease, Some(Lease(Some(lease))));
        leased.faults.retain(|fault| class_of(fault, scenario) == Some(CLIENT_PAUSE));
        let survives_own_pauses = budget.try_out(&leased).await?.stale == 0;
        let design = Design::new(&leased, &Plan::new(&leased).ok()?).up_to(pause);
        let verifier = Verifier::new(design, Harms::only(HarmKind::DoubleHold), budget).await;
        if survives_own_pauses
            && verifier.with_one_fault(CLIENT_PAUSE, budget).await.first()?.outcome == Outcome::Holds
        {
            return Some(lease);
        }
        lease = ((lease + lease / 4) / SECOND + 1).min(LONGEST / SECOND) * SECOND;
    }
    None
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
