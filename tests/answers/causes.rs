use leaseline::explore::{Blame, Harm, blame, matters};
use leaseline::presets::PRESETS;
use leaseline::redis::Key;
use leaseline::text::Lang;
use leaseline::trace::FaultId;

use super::{RIVALS, open, preset, work};

fn faults(positions: &[usize]) -> Vec<FaultId> {
    positions.iter().copied().map(FaultId::new).collect()
}

fn blame_for_first(faults: &str) -> Blame {
    let (_, run) = open(&format!("{RIVALS}fault = [{faults}]"));
    work(async |budget| blame(&run, &Harm::all(&run, Key(0), 1)[0], budget).await)
}

const LONG_PAUSE: &str = "{ kind = 'pause', on = 'A', at = '15s', for = '40s' }";

#[test]
fn the_fault_that_mattered_is_named_and_the_others_are_passed_over() {
    let found = blame_for_first(&format!(
        "{{ kind = 'pause', on = 'A', at = '3s', for = '1s' }}, {LONG_PAUSE}, {{ kind = 'pause', on = 'B', at = '5s', for = '2s' }}"
    ));
    assert_eq!(found, Blame { needed: faults(&[1]), alternatives: faults(&[]), bystanders: faults(&[0, 2]) });
}

#[test]
fn where_either_of_two_faults_is_enough_both_are_named() {
    let found = blame_for_first(&format!(
        "{LONG_PAUSE}, {{ kind = 'stall', on = 'A', at = '16s', for = '40s' }}, {{ kind = 'pause', on = 'B', at = '17s', for = '1s' }}"
    ));
    assert_eq!(found, Blame { needed: faults(&[]), alternatives: faults(&[0, 1]), bystanders: faults(&[2]) });
}

#[test]
fn two_faults_that_only_work_together_are_both_needed() {
    let found = blame_for_first(
        "{ kind = 'pause', on = 'A', at = '15s', for = '15s' }, { kind = 'pause', on = 'A', at = '29s', for = '15s' }",
    );
    assert_eq!(found.needed, [0, 1]);
}

#[test]
fn a_fault_matters_only_if_the_outcome_differs_without_it() {
    let (_, run) = open(&format!(
        "{RIVALS}fault = [{LONG_PAUSE}, {{ kind = 'stall', on = 'A', at = '20s', for = '5s' }}]"
    ));
    assert_eq!(
        [0, 1].map(|fault| work(async |budget| matters(&run, FaultId::new(fault), budget).await)),
        [true, false]
    );
}

#[test]
fn the_chain_goes_from_the_last_renewal_to_who_came_in() {
    let (_, run) = preset("gc-pause-42s");
    let harm = &Harm::all(&run, Key(0), 1)[0];
    let chain = harm.chain(&run, Some(&work(async |budget| blame(&run, harm, budget).await)));
    let told: Vec<_> = chain
        .iter()
        .map(|&(at, happening)| (at / 100_000, Lang::En.happening(happening, &run.plan)))
        .collect();
    let expected = [
        (100, "A's watchdog renews for the last time. The key now lives until 03:12:09.0."),
        (130, "A freezes for 42.3 s, with all its timers."),
        (400, "Redis expires the key. Nobody tells A."),
        (510, "B is granted the lock."),
        (553, "A wakes and carries on, still believing that it holds."),
    ];
    assert_eq!(told, expected.map(|(at, words)| (at, words.to_string())));
}

#[test]
fn every_harm_in_every_bundled_scenario_has_a_chain() {
    for preset in PRESETS {
        let (_, run) = open(preset.text);
        let harms = Harm::all(&run, Key(0), 3);
        let findings = &run.findings;
        let is_damaged = findings.first_damage().is_some() || findings.deadlocked_at().is_some();
        assert_eq!(harms.is_empty(), findings.windows.is_empty() && !is_damaged, "{}", preset.id);
        assert!(harms.iter().all(|harm| !harm.chain(&run, None).is_empty()), "{}", preset.id);
    }
}

/// Whether the first of two pauses changes what the second draws depends on the seed.
#[test]
fn a_fault_whose_deletion_redraws_another_to_safety_is_needed() {
    const RANGED: &str = "{ kind = 'pause', on = 'A', at = '15s', for = '5s..45s' }";
    for first in ["3s", "10m"] {
        let mut made_safe = 0;
        for seed in 1..=20 {
            let open_with = |faults: &str| open(&format!("seed = {seed}\n{RIVALS}fault = [{faults}]")).1;
            let run =
                open_with(&format!("{{ kind = 'pause', on = 'A', at = '{first}', for = '1ms' }}, {RANGED}"));
            if run.findings.measures.double_hold == 0 || !open_with(RANGED).findings.windows.is_empty() {
                continue;
            }
            made_safe += 1;
            let found = work(async |budget| blame(&run, &Harm::all(&run, Key(0), 1)[0], budget).await);
            assert!(found.needed.contains(&FaultId::new(0)), "seed {seed}: {found:?}");
            assert!(work(async |budget| matters(&run, FaultId::new(0), budget).await));
            assert!(Lang::En.blame(&found, &run).contains("also redraws the ranges"));
        }
        assert!(made_safe > 0);
    }
}

#[test]
fn a_fault_is_judged_within_the_duration_of_the_file() {
    let (_, run) = open(&format!(
        "duration = '30s'\n{RIVALS}fault = [{{ kind = 'pause', on = 'A', at = '3s', for = '1s' }}]"
    ));
    assert!(!work(async |budget| matters(&run, FaultId::new(0), budget).await));
}
