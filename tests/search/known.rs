//! Designs whose answers can be worked out by hand.

use leaseline::analysis::measure;
use leaseline::explore::{Design, Harms, Outcome, Verifier};
use leaseline::plan::{self, Plan};
use leaseline::scenario::{Claim, FaultClass, FaultKind, HarmKind, MS, Micros, SECOND, Side, parse};

use crate::work;

const TWO_SECOND_JOBS: &str = "client = [{ name = 'A', work = '2s' }]";

/// The claim is spelled as in `[expect]`.
fn outcome(design: &str, claim: &str) -> Outcome {
    let Claim { fault, harm } =
        parse(&format!("expect.holds = ['{claim}']")).unwrap().expect.holds.unwrap()[0];
    let (scenario, plan) = plan::load(design).unwrap();
    let mut findings = work(async |budget| {
        let verifier = Verifier::new(Design::new(&scenario, &plan), Harms::only(harm), budget).await;
        match fault {
            Some(class) => verifier.with_one_fault(class, budget).await,
            None => verifier.with_no_fault(),
        }
    });
    let outcome = findings.remove(0).outcome;
    if let Some(found) = outcome.counterexample() {
        let replay = Plan::new(&found.scenario).unwrap();
        assert!(measure(&replay, replay.seed).has(harm), "{design}: {claim}");
    }
    outcome
}

fn smallest(design: &str, claim: &str) -> Micros {
    outcome(design, claim).counterexample().unwrap_or_else(|| panic!("{design}: {claim}")).size
}

#[test]
fn the_smallest_fault_is_what_the_lease_and_the_timeouts_leave() {
    let rows = [
        // The lease, less the work.
        ("lock = { recipe = 'set-nx', lease = '9s' }", "pause client double_hold", 7 * SECOND),
        ("lock = { recipe = 'set-nx', lease = '9s' }", "clock-jump server double_hold", 7 * SECOND),
        // Two thirds of the lease, from just before a renewal.
        ("lock.lease = '3s'", "pause client double_hold", 2 * SECOND),
        ("lock.lease = '3s'", "stall client double_hold", 2 * SECOND),
        // The job gives up on its write, and unlocks.
        ("resource.timeout = '4s'", "delay client bad_write", 4 * SECOND),
        ("", "crash server double_hold", MS),
        ("lock.recipe = 'setnx-expire'", "crash client stuck", 0),
        ("lock.recipe = 'setnx-expire'\nnetwork.latency = '0s'", "crash client stuck", 0),
        ("lock.recipe = 'redis-py'", "partition client stuck", MS),
    ];
    for (settings, claim, expected) in rows {
        let size = smallest(&format!("{settings}\n{TWO_SECOND_JOBS}"), claim);
        assert!((size - expected).abs() <= expected / 100, "{settings}: {claim}: {size}");
    }
}

#[test]
fn a_guard_holds_only_where_its_tokens_do() {
    let rows = [
        ("guard = 'fencing'", "", "pause client bad_write", "breaks"),
        ("guard = 'fencing-reads'", "", "pause client bad_write", "holds"),
        ("guard = 'fencing-reads'", "", "crash server bad_write", "breaks"),
        ("guard = 'fencing-reads'", "lock.token = 'sequencer'", "crash server bad_write", "holds"),
        ("guard = 'version-cas'", "", "delay client bad_write", "holds"),
    ];
    for (guard, lock, claim, expected) in rows {
        let design = format!("resource.{guard}\n{lock}\n{TWO_SECOND_JOBS}");
        assert_eq!(outcome(&design, claim).word(), expected, "{design}: {claim}");
    }
}

#[test]
fn nothing_holds_if_the_work_does_not_get_done() {
    let design =
        "resource.guard = 'version-cas'\nclient = [{ name = 'A', steps = ['lock', 'write', 'unlock'] }]";
    assert_eq!(outcome(design, "pause client bad_write"), Outcome::NoWorkDone);
}

#[test]
fn the_design_is_all_that_the_file_can_do() {
    let short = "lock = { recipe = 'set-nx', lease = '5s' }";
    let rows = [
        format!("{short}\nclient = [{{ name = 'A', work = '1s..5001ms' }}]"),
        format!("{short}\nclient = [{{ name = 'A' }}, {{ name = 'B' }}, {{ name = 'C', start = '1h', work = '6s' }}]"),
        format!("{short}\nclient = [{{ name = 'A', work = '6s' }}, {{ name = 'B', key = 'other' }}]"),
        "lock.recipe = 'set-nx'\nclient = [{ name = 'A', work = '6s' }]\nchange = [{ at = '1h', lease = '5s' }]".into(),
        "lock.owner = 'process'\nclient = [{ name = 'A', threads = 20 }]".into(),
    ];
    for design in rows {
        assert_eq!(smallest(&design, "none none double_hold"), 0, "{design}");
    }
}

#[test]
fn a_search_that_leaves_clients_out_proves_nothing() {
    let clients: Vec<String> = (1..=6).map(|n| format!("{{ name = 'C{n}', work = '{n}s' }}")).collect();
    let design = format!("client = [{}]", clients.join(", "));
    assert_eq!(outcome(&design, "none none double_hold"), Outcome::NotFound);
}

#[test]
fn redlock_falls_to_a_partition_and_a_restart_together() {
    let design = format!("lock.recipe = 'redlock'\nredis.topology = 'independent'\n{TWO_SECOND_JOBS}");
    let (scenario, plan) = plan::load(&design).unwrap();
    let two = [
        FaultClass { kind: FaultKind::Partition, side: Side::Client },
        FaultClass { kind: FaultKind::Crash, side: Side::Server },
    ];
    let findings = work(async |budget| {
        let verifier =
            Verifier::new(Design::new(&scenario, &plan), Harms::only(HarmKind::DoubleHold), budget).await;
        verifier.with_two_faults(two, &[], budget).await
    });
    let found = findings[0].outcome.counterexample().unwrap();
    assert_eq!(found.added, 2);
    assert!(measure(&Plan::new(&found.scenario).unwrap(), 1).double_hold > 0);
}

#[test]
fn a_break_that_the_file_s_own_seed_lacks_is_found() {
    let design = "lock = { recipe = 'etcd', lease = '30s' }\nclient = [{ name = 'A', work = '12s' }]";
    let found = outcome(design, "partition server double_hold");
    assert!(found.counterexample().unwrap().scenario.seed > Some(1));
}

#[test]
fn a_varying_latency_splits_the_vote_so_one_node_can_break_a_quorum() {
    let design = |latency: &str| {
        format!(
            "network.latency = '{latency}'\nredis.topology = 'independent'
             lock = {{ recipe = 'redlock', lease = '3s', wait = '200ms' }}\nclient = [{{ name = 'A', work = '1s' }}]"
        )
    };
    for claim in ["crash server double_hold", "crash server bad_write", "clock-jump server double_hold"] {
        assert_eq!(outcome(&design("1ms"), claim), Outcome::Holds, "{claim}");
        assert_eq!(outcome(&design("1ms..2ms"), claim).word(), "breaks", "{claim}");
    }
    assert_eq!(outcome(&design("1ms..2ms"), "crash client double_hold"), Outcome::NotFound);
}

#[test]
fn nothing_holds_that_the_files_own_run_refutes() {
    let third_client = "lock = { recipe = 'set-nx', lease = '4s', release = 'del' }
        client = [{ name = 'A', work = '2s' }, { name = 'B', start = '3.9s', work = '2s' }, { name = 'C', start = '4.5s', work = '2s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'db', at = '0s', for = '100ms' }]";
    assert_eq!(smallest(third_client, "partition client bad_write"), 100 * MS);
}

#[test]
fn mistakes_in_the_code_break_with_no_fault_however_far_apart_the_file_starts_its_clients() {
    let pair = |steps: &str| {
        format!(
            "client = [{{ name = 'A', steps = {steps} }}, {{ name = 'B', start = '1m', steps = {steps} }}]"
        )
    };
    let rows = [
        ("", "['begin', 'lock', 'read', 'write', 'unlock', 'commit 20ms']"),
        (
            "resource.isolation = 'repeatable-read'",
            "['begin', 'read', 'lock', 'read', 'write', 'commit', 'unlock']",
        ),
        ("lock = { wait = '0s', on_fail = 'continue' }", "['lock', 'read', 'work', 'write', 'unlock']"),
        (
            "lock = { recipe = 'set-nx', wait = '0s', release = 'del', on_fail = 'unlock' }",
            "['lock', 'read', 'work', 'write', 'unlock']",
        ),
    ];
    for (settings, steps) in rows {
        assert_eq!(smallest(&format!("{settings}\n{}", pair(steps)), "none none bad_write"), 0);
    }
    let whole = pair("['lock', 'begin', 'read', 'write', 'commit 20ms', 'unlock']");
    assert_eq!(outcome(&whole, "none none bad_write"), Outcome::Holds);
}

#[test]
fn keys_that_are_taken_in_two_orders_get_stuck() {
    let design = "client = [
        { name = 'A', steps = ['lock a', 'lock b', 'unlock b', 'unlock a'] },
        { name = 'B', start = '1m', steps = ['lock b', 'lock a', 'unlock a', 'unlock b'] },
    ]";
    assert_eq!(smallest(design, "none none stuck"), 0);
}

#[test]
fn only_the_service_can_stop_a_call_from_being_repeated_after_a_crash() {
    let design = "resource = { kind = 'once', guard = 'unique-key' }
        client = [{ name = 'A', steps = ['lock', 'read', 'call erp', 'write', 'unlock'] }]";
    assert_eq!(smallest(design, "crash client duplicate_call"), 0);
    let with_key = design.replace("'once'", "'once', idempotent_calls = true");
    assert!(outcome(&with_key, "crash client duplicate_call").counterexample().is_none());
}

#[test]
fn any_thread_can_be_the_one_that_meets_a_rival() {
    let design = "client = [
        { name = 'A', threads = 3, key = 'sku:{thread}' },
        { name = 'B', key = 'sku:3', start = '20s', steps = ['lock other', 'read', 'work', 'write', 'unlock other'] },
    ]";
    assert_eq!(smallest(design, "none none bad_write"), 0);
    let crossed = "client = [
        { name = 'A', threads = 3, steps = ['lock all', 'lock k{thread}', 'unlock k{thread}', 'unlock all'] },
        { name = 'B', start = '20s', steps = ['lock k3', 'lock all', 'unlock all', 'unlock k3'] },
    ]";
    assert_eq!(smallest(crossed, "none none stuck"), 0);
}

#[test]
fn a_design_that_can_lose_a_call_does_not_hold_against_repeating_it() {
    let design = "resource.kind = 'once'
        client = [{ name = 'A', steps = ['lock', 'read', 'write', 'call erp', 'unlock'] }]";
    assert_eq!(outcome(design, "none none duplicate_call"), Outcome::Holds);
    assert_eq!(outcome(design, "crash client duplicate_call"), Outcome::NoWorkDone);
}

#[test]
fn one_slow_write_among_fast_messages_is_found_or_left_unproved() {
    let design = "network.latency = '1ms..20ms'
        client = [{ name = 'A', steps = ['lock', 'read', 'work', 'unlock', 'write'] }]";
    assert_eq!(smallest(design, "none none bad_write"), 0);
    assert_eq!(outcome(design, "none none double_hold"), Outcome::Holds);
    assert_eq!(outcome(&design.replace("20ms", "2ms"), "none none bad_write"), Outcome::NotFound);
    let inside = design.replace("'unlock', 'write'", "'write', 'unlock'");
    assert_eq!(outcome(&inside, "none none bad_write"), Outcome::Holds);
}

#[test]
fn a_client_that_only_reads_hides_nothing() {
    for reader in ["'read'", "'lock', 'read', 'unlock'"] {
        let design = format!(
            "client = [{{ name = 'A', steps = ['begin', 'lock', 'read', 'write', 'unlock', 'commit 300ms'] }},
                       {{ name = 'B', steps = [{reader}] }}]"
        );
        assert_eq!(smallest(&design, "none none bad_write"), 0);
    }
}

#[test]
fn a_ring_of_three_gets_stuck_though_no_two_do() {
    let ring = |last: [&str; 2]| {
        let client = |([outer, inner], start): ([&str; 2], u32)| {
            format!(
                "[[client]]\nname = 'w{start}'\nstart = '{start}s'
                steps = ['lock {outer}', 'work', 'lock {inner}', 'unlock {inner}', 'unlock {outer}']\n"
            )
        };
        [(["a", "b"], 0), (["b", "c"], 10), (last, 20)].map(client).concat()
    };
    assert_eq!(smallest(&ring(["c", "a"]), "none none stuck"), 0);
    assert_eq!(outcome(&ring(["a", "c"]), "none none stuck"), Outcome::Holds);
}

#[test]
fn a_commit_after_the_unlock_can_be_slower_than_usual() {
    let design = |steps: &str| format!("client = [{{ name = 'A', steps = [{steps}] }}]");
    let late = "'begin', 'lock', 'work 2s', 'read', 'write', 'unlock', 'commit'";
    assert_eq!(smallest(&design(late), "none none bad_write"), 0);
    let under_another_key = late.replace("'commit'", "'lock audit', 'commit', 'unlock audit'");
    assert_eq!(smallest(&design(&under_another_key), "none none bad_write"), 0);
    let timed = late.replace("'commit'", "'commit 5ms'");
    let with_row_lock = late.replace("'read'", "'read-for-update'").replace("2s", "9s");
    let inside = late.replace("'unlock', 'commit'", "'commit', 'unlock'");
    for steps in [timed, with_row_lock, inside] {
        assert_eq!(outcome(&design(&steps), "none none bad_write"), Outcome::Holds, "{steps}");
    }
}

#[test]
fn a_harm_in_the_middle_of_a_range_is_found() {
    let design = "lock = { lease = '30s', watchdog = false }
        client = [{ name = 'A', steps = ['lock', 'read', 'work 1s..40s', 'check', 'work 5s', 'write', 'unlock'] }]";
    assert_eq!(smallest(design, "none none bad_write"), 0);
}

/// The write waits five seconds for the database, and by then the lease is over.
#[test]
fn a_client_can_be_cut_off_from_the_store_and_the_database_at_once() {
    let design = "client = [{ name = 'A', work = '27s' }]";
    assert!((17 * SECOND..=21 * SECOND).contains(&smallest(design, "partition client double_hold")));
    assert!(outcome(design, "delay client double_hold").counterexample().is_some());
}
