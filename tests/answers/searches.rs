use leaseline::analysis::{Verdict, measure};
use leaseline::explore::Budget;
use leaseline::explore::finish;
use leaseline::explore::{Axis, Found, Grid, danger, hunt, place_stops};
use leaseline::gclog::Reader;
use leaseline::plan::Plan;
use leaseline::scenario::Scenario;
use leaseline::scenario::{FaultKind, HarmKind, MS, PauseSource, SECOND, Span};
use leaseline::trace::{FaultId, ProcessId};

use super::{RIVALS, open, preset, work};

fn hunted(text: &str, kind: Option<FaultKind>, goal: HarmKind) -> Found {
    let (scenario, run) = open(text);
    work(async |budget| hunt(&scenario, &run.plan, kind, goal, budget).await)
}

fn double_hold(scenario: &Scenario) -> i64 {
    measure(&Plan::new(scenario).unwrap(), 1).double_hold
}

#[test]
fn the_smallest_pause_is_two_thirds_of_the_lease_and_starts_at_a_renewal() {
    let Found::Fault { found, is_smallest: true } =
        hunted(&format!("lock.lease = '45s'\n{RIVALS}"), None, HarmKind::DoubleHold)
    else {
        panic!()
    };
    let mut broken = found.scenario;
    let (at, lasts) = (broken.faults[0].at.unwrap().span.low, broken.faults[0].lasts.unwrap().low);
    assert!((lasts - 30 * SECOND).abs() <= 20 * MS && at % (15 * SECOND) < 50 * MS, "{lasts} at {at}");
    assert!(double_hold(&broken) > 0);
    broken.faults[0].lasts = Some(Span::exactly(lasts - 10 * MS));
    assert_eq!(double_hold(&broken), 0);
}

#[test]
fn a_hunt_lengthens_the_run_to_fit_its_fault() {
    let Found::Fault { found, .. } = hunted(&format!("duration = '90s'\n{RIVALS}"), None, HarmKind::BadWrite)
    else {
        panic!()
    };
    let measures = measure(&Plan::new(&found.scenario).unwrap(), 1);
    assert_eq!((measures.bad_writes, measures.unfinished), (1, 0));
}

#[test]
fn a_hunt_finds_a_short_restart_a_failover_and_a_stuck_lock() {
    let clients = "client = [{ name = 'A', work = '10s' }, { name = 'B' }]";
    let rows = [
        ("", FaultKind::Crash, HarmKind::DoubleHold, 10 * MS),
        (
            "lock.recipe = 'set-nx'\nredis.topology = 'sentinel'",
            FaultKind::Failover,
            HarmKind::DoubleHold,
            10 * MS,
        ),
        ("lock.recipe = 'setnx-expire'", FaultKind::Crash, HarmKind::Stuck, 0),
    ];
    for (settings, kind, goal, most) in rows {
        let Found::Fault { found, .. } = hunted(&format!("{settings}\n{clients}"), Some(kind), goal) else {
            panic!("nothing for {settings}")
        };
        assert!(
            found.size <= most && measure(&Plan::new(&found.scenario).unwrap(), 1).has(goal),
            "{found:?}"
        );
    }
}

#[test]
fn a_hunt_that_finds_nothing_says_what_it_searched() {
    let Found::Nothing(search) =
        hunted(&format!("resource.guard = 'version-cas'\n{RIVALS}"), None, HarmKind::BadWrite)
    else {
        panic!()
    };
    assert!(search.kinds.contains(&FaultKind::Pause) && !search.kinds.contains(&FaultKind::Failover));
    assert!(!search.has_gaps && search.runs > 1000 && search.longest >= 300 * SECOND);
    assert_eq!(
        hunted(&format!("lock.watchdog = false\n{RIVALS}"), None, HarmKind::DoubleHold),
        Found::AlreadyBroken
    );
}

#[test]
fn a_25_second_pause_is_dangerous_in_the_second_half_of_each_period() {
    let (_, run) = open(&format!("{RIVALS}fault = [{{ kind = 'pause', on = 'A', at = '1s', for = '25s' }}]"));
    let strip =
        work(async |budget| danger(run.plan.clone(), FaultId::new(0), (0, 32 * SECOND), budget).await);
    let tenths: Vec<_> = strip
        .iter()
        .map(|&(from, to)| ((from + 50 * MS) / (100 * MS), (to + 50 * MS) / (100 * MS)))
        .collect();
    // It is also dangerous for the two milliseconds before the grant arrives, as the watchdog then starts late.
    assert_eq!(tenths, [(0, 0), (50, 100), (150, 200), (250, 300)]);
}

#[test]
fn each_cell_of_a_map_is_the_run_of_its_own_scenario() {
    let (scenario, _) = preset("gc-pause-42s");
    for (x, y) in [
        (("fault.1.at", "0s..30s"), ("fault.1.for", "10s..60s")),
        (("lock.lease", "10s..70s"), ("client.B.start", "30s..60s")),
    ] {
        let [x, y] = [x, y]
            .map(|(path, range)| Axis::new(&scenario, scenario.place_at(path).unwrap(), range, 5).unwrap());
        let (mut grid, mut verdicts) = (Grid::new(&scenario, x, Some(y)).unwrap(), Vec::new());
        for (column, row) in (0..25).map(|index| (index % 5, index / 5)) {
            let cell = work(async |budget| grid.measure(column, row, budget).await).unwrap();
            assert_eq!(cell, measure(&Plan::new(&grid.clone().case(column, row).unwrap()).unwrap(), 1));
            verdicts.push(cell.verdict());
        }
        assert!(verdicts.contains(&Verdict::Safe) && verdicts.contains(&Verdict::DoubleHold));
    }
}

#[test]
fn a_log_s_stops_keep_their_times_of_day_across_midnight() {
    let mut reader = Reader::default();
    reader
        .feed(b"[2026-03-01T23:59:52.250+0800][info][gc] GC(1) Pause Young (Normal) 2G->1G(4G) 2000.000ms\n");
    reader.feed(b"[2026-03-02T00:00:36.500+0800][info][gc] GC(2) Pause Full (Allocation Failure) 4G->3G(4G) 41000.000ms\n");
    let log = reader.finish().unwrap();
    let (mut scenario, run) = preset("gc-pause-42s");
    place_stops(&mut scenario, &run.plan, ProcessId::FIRST, &log, &log.worst_stretch(30 * SECOND), log.clock);
    let spelled: Vec<_> = scenario
        .faults
        .iter()
        .map(|fault| (fault.at.unwrap().spell(scenario.zero_clock()), fault.lasts.unwrap().low / MS))
        .collect();
    assert_eq!(spelled, [("23:59:50.25".to_string(), 2000), ("23:59:55.5".to_string(), 41000)]);
    assert_eq!(
        (scenario.fleet.source, scenario.fleet.pauses.as_ref().unwrap().len()),
        (Some(PauseSource::Log), 2)
    );
    assert!(double_hold(&scenario) > 0);
}

#[test]
fn one_long_run_yields_many_times() {
    let (_, run) = preset("contended");
    let (budget, mut slices) = (Budget::default(), 0);
    assert_eq!(finish(budget.measure(&run.plan, run.plan.seed), || slices += 1), run.findings.measures);
    assert!(slices > 10, "{slices}");
}
