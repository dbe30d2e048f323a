//! Which version a client has, and what is said of how far it was checked.

use std::collections::BTreeSet;

use leaseline::client::{Library, Objection};
use leaseline::scenario::{LockSettings, Recipe, SECOND, Version};
use leaseline::text::Lang;

use crate::support::{entries, load};

fn versions(text: &str) -> Vec<String> {
    let plan = load(text).1;
    plan.processes.indices().map(|process| Lang::En.library(plan.library_of(process, 0))).collect()
}

#[test]
fn the_versions_said_to_be_run_are_those_of_the_conformance_scenarios() {
    let files = entries("tests/conformance/scenarios").into_iter().flat_map(entries);
    let plans = files.map(|path| load(&std::fs::read_to_string(path).unwrap()).1);
    let played: Vec<Library> = plans.flat_map(|plan| plan.libraries).collect();
    for &recipe in Recipe::ALL {
        let default =
            Library::new(&LockSettings { recipe: Some(recipe), ..LockSettings::default() }).unwrap();
        let of_recipe: Vec<&Library> = played.iter().filter(|library| library.recipe == recipe).collect();
        if default.version.is_some() {
            let versions: BTreeSet<Version> =
                of_recipe.iter().filter_map(|library| library.version).collect();
            assert_eq!(
                Vec::from_iter(versions.iter().map(Version::to_string)),
                default.versions_run(),
                "{recipe:?}"
            );
        } else {
            assert_eq!(default.is_checked_against_real(), !of_recipe.is_empty(), "{recipe:?}");
        }
    }
}

#[test]
fn each_client_is_told_how_far_its_own_library_was_checked() {
    let (scenario, plan) = load(
        "client = [{ name = 'A', lock = { recipe = 'none' } }, { name = 'B', count = 2 }, { name = 'C' },
                   { name = 'D', lock = { recipe = 'redis-py', version = '7.0' } }]",
    );
    assert_eq!(
        Lang::En.fidelity(&scenario, &plan),
        [
            "B and C: ✓ Checked against real Redisson 4.7.0",
            "D: redis-py 7.0.0 is modelled from its source. These were run: 4.6.0, 5.2.1, 6.4.0, 7.1.0, 8.2.1",
        ]
    );
}

#[test]
fn a_version_does_not_pass_from_one_library_to_another() {
    let with_client = |shared: &str, own: &str| {
        versions(&format!("lock = {{ {shared} }}\nclient = [{{ name = 'A', lock = {{ {own} }} }}]")).concat()
    };
    assert_eq!(with_client("version = '4.5'", "recipe = 'redis-py'"), "redis-py 8.2.1");
    assert_eq!(with_client("version = '6.4'", "recipe = 'redis-py'"), "redis-py 6.4.0");
    assert_eq!(with_client("recipe = 'spring', version = '6.1'", "recipe = 'redisson'"), "Redisson 4.7.0");
    assert_eq!(with_client("recipe = 'redis-py', version = '5.2'", "lease = '9s'"), "redis-py 5.2.0");
    assert_eq!(
        with_client("recipe = 'set-nx', version = '3.27.2'", "recipe = 'redisson'"),
        "Redisson 3.27.2"
    );
}

#[test]
fn redissons_version_in_a_stored_file_means_nothing_to_the_others() {
    let stored = |recipe: &str| {
        format!("lock = {{ recipe = '{recipe}', version = '3.27.2' }}\nclient = [{{ name = 'A' }}]")
    };
    assert_eq!(versions(&stored("redis-py")), ["redis-py 8.2.1"]);
    assert!(versions(&stored("spring"))[0].ends_with(" 7.2.1"));
}

#[test]
fn a_setting_that_the_real_system_refuses_or_changes_has_an_objection() {
    let library =
        |lock: &str| load(&format!("lock = {{ {lock} }}\nclient = [{{ name = 'A' }}]")).1.libraries.raw[0];
    let capped = library("recipe = 'zookeeper', lease = '80s'");
    assert_eq!(capped.lease, Some(40 * SECOND));
    assert_eq!(capped.objection, Some(Objection::SessionChanged { asked: 80 * SECOND }));
    assert_eq!(library("recipe = 'etcd', lease = '900ms'").lease, Some(2 * SECOND));
    assert!(library("recipe = 'shedlock', watchdog = true, lease = '29s'").throws());
    assert_eq!(library("recipe = 'shedlock', watchdog = true, lease = '30s'").objection, None);
    assert!(!library("recipe = 'spring', version = '6.3', watchdog = true").watchdog);
}

cases! {
    spring_6_sends_its_first_failed_unlock_again: "
        lock = { recipe = 'spring', version = '6.4.3', watchdog = true, lease = '12s' }
        client = [{ name = 'A', work = '1s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '2s' }]
        expect = { stuck = false, lock_unlock_fail_total = 0 }",

    the_oldest_redisson_unlocks_a_key_that_is_gone: "
        lock = { version = '3.10.5', lease = '1s', watchdog = false }
        client = [{ name = 'A', work = '2s' }]
        expect = { lock_unlock_fail_total = 0 }",

    a_later_redisson_throws_for_a_key_that_is_gone: "
        lock = { version = '3.10.6', lease = '1s', watchdog = false }
        client = [{ name = 'A', work = '2s' }]
        expect = { lock_unlock_fail_total = 1 }",

    springs_watchdog_outlives_an_unlock_that_fails: "
        duration = '40s'
        lock = { recipe = 'spring', watchdog = true, lease = '12s' }
        client = [{ name = 'A', work = '1s' }]
        fault = [{ kind = 'partition', on = 'A', from = 'r1', at = '500ms', for = '2s' }]
        expect = { stuck = true }",

    the_oldest_spring_does_not_renew: "
        lock = { recipe = 'spring', version = '4.3.24', watchdog = true, lease = '5s' }
        client = [{ name = 'A', work = '10s' }, { name = 'B', start = '1s' }]
        expect = { verdict = 'double-hold' }",

    a_short_election_timeout_lets_etcd_grant_a_second: "
        redis = { down_after = '500ms' }
        lock = { recipe = 'etcd', lease = '1s' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'pause', on = 'A', at = '2s', for = '1.2s' }]
        expect = { verdict = 'double-hold' }",

    a_long_election_timeout_raises_etcds_lease: "
        redis = { down_after = '5s' }
        lock = { recipe = 'etcd', lease = '2s' }
        client = [{ name = 'A', work = '10s' }, { name = 'B', start = '1s' }]
        fault = [{ kind = 'pause', on = 'A', at = '2s', for = '5s' }]
        expect = { verdict = 'safe' }",

    an_old_multilock_unlocks_every_node_before_it_throws: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redisson-multi', version = '3.27.1' }
        client = [{ name = 'A', work = '5s' }, { name = 'B', start = '6s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '2s' }]
        expect = { stuck = false, writes = 2, lock_unlock_fail_total = 1 }",

    a_newer_multilock_leaves_the_later_nodes_locked: "
        redis = { topology = 'independent' }
        lock = { recipe = 'redisson-multi', version = '3.27.2' }
        client = [{ name = 'A', work = '5s' }]
        fault = [{ kind = 'evict', on = 'r1', at = '2s' }]
        expect = { stuck = true }",

    waitaof_waits_for_the_replicas_to_report: "
        redis = { topology = 'sentinel', persistence = 'always' }
        lock = { version = '3.46.0' }
        client = [{ name = 'A' }]
        expect = { lock_wait_p99 = '500ms', within = '10ms' }",

    redisson_4_does_not_wait_for_disks: "
        redis = { topology = 'sentinel', persistence = 'always' }
        lock = { version = '4.0.0' }
        client = [{ name = 'A' }]
        expect = { lock_wait_p99 = '4ms', within = '10ms' }",
}

#[test]
fn counting_the_replicas_first_can_make_a_renewal_too_late() {
    for (version, is_too_late) in [("3.18.0", false), ("3.18.1", true), ("3.26.1", true), ("3.27.0", false)] {
        let run = crate::run(&format!(
            "redis.topology = 'sentinel'
             lock = {{ version = '{version}', lease = '4500ms' }}
             client = [{{ name = 'A', work = '7s' }}]
             fault = [{{ kind = 'delay', on = 'A', at = '2500ms', for = '3400ms', by = '1200ms' }}]"
        ));
        assert_eq!(run.findings.measures.stale > 0, is_too_late, "{version}");
    }
}
