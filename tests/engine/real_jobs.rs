//! Corners of real databases and of Spring's transaction proxy that `./dev conformance` measures, as fast tests.

use leaseline::analysis::Run;
use leaseline::scenario::{MS, Micros};
use leaseline::trace::JobEvent;

use crate::support::load;

/// The simulation of a file that the harness plays.
fn simulated(name: &str) -> Run {
    let path = format!("{}/tests/conformance/scenarios/jobs/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    Run::new(load(&std::fs::read_to_string(path).unwrap()).1)
}

fn events<'r>(run: &'r Run, client: &str) -> &'r [(Micros, JobEvent)] {
    let place = run.plan.threads.iter().position(|thread| run.plan.processes[thread.process].name == client);
    &run.findings.history.threads.iter().nth(place.unwrap()).unwrap().events
}

/// In milliseconds, rounded down to a hundred so that round trips do not count.
fn first(run: &Run, client: &str, is_wanted: fn(&JobEvent) -> bool) -> Micros {
    let (at, _) = events(run, client).iter().find(|(_, event)| is_wanted(event)).unwrap();
    at / (100 * MS) * 100
}

fn is_read(event: &JobEvent) -> bool {
    matches!(event, JobEvent::Read { .. })
}

fn is_refusal(event: &JobEvent) -> bool {
    matches!(event, JobEvent::Write { accepted: false, .. })
}

#[test]
fn only_innodb_waits_for_the_row_before_it_refuses_an_outdated_write() {
    assert_eq!(first(&simulated("version-check-outdated-postgresql"), "A", is_refusal), 1000);
    assert_eq!(first(&simulated("version-check-outdated-mariadb"), "A", is_refusal), 2100);
}

#[test]
fn only_innodb_keeps_the_row_of_a_write_that_it_refused_at_once() {
    assert_eq!(first(&simulated("refused-write-postgresql"), "C", is_read), 1200);
    assert_eq!(first(&simulated("refused-write-mariadb"), "C", is_read), 2200);
}

#[test]
fn a_job_that_has_not_read_subtracts_in_place_each_time() {
    let run = simulated("writes-in-place");
    let taken = events(&run, "A").iter().filter_map(|(_, event)| match event {
        JobEvent::Write { taken, .. } => Some(*taken),
        _ => None,
    });
    assert_eq!(Vec::from_iter(taken), [1, 3]);
}

#[test]
fn a_job_that_ends_early_keeps_its_row_through_the_unlocks_before_its_commit() {
    // A's lock call fails at 1.3 s, and Redis answers its unlock at 2.5 s.
    assert_eq!(first(&simulated("unlock-before-rollback"), "C", is_read), 2500);
}
