//! What the page says about a fault or a change that made no difference.

use leaseline::analysis::{NoEffect, Run, change_effect, fault_effect};
use leaseline::scenario::{Action, Anchor, MS};
use leaseline::trace::{FaultId, NodeId};

use crate::{run, support, with_clients};

#[test]
fn harmless_faults_say_why() {
    const SENTINEL: &str = "redis = { topology = 'sentinel', down_after = '2s' }";
    let rows = [
        (
            "",
            "kind = 'pause', on = 'A', after = 'check', for = '1m'",
            NoEffect::NeverReached(Anchor::Step(Action::Check)),
        ),
        ("duration = '1m'", "kind = 'evict', on = 'r1', at = '2m'", NoEffect::AfterTheEnd),
        ("", "kind = 'evict', on = 'r1', at = '2m'", NoEffect::NobodyHeld),
        ("", "kind = 'crash', on = 'A', at = '42s'", NoEffect::NobodyHeld),
        (
            "",
            "kind = 'pause', on = 'A', at = '2s', for = '20s'",
            NoEffect::LeaseOutlasted { spare: 8002 * MS },
        ),
        ("lock.recipe = 'redis-py'", "kind = 'pause', on = 'A', at = '2s', for = '1m'", NoEffect::NoTtl),
        ("", "kind = 'partition', on = 'A', at = '2s', for = '2s'", NoEffect::LockSurvived),
        (SENTINEL, "kind = 'failover', at = '2s'", NoEffect::Replicated),
        (SENTINEL, "kind = 'failover', at = '1.5ms'", NoEffect::NeverGranted),
    ];
    for (settings, fault, expected) in rows {
        assert_eq!(
            fault_effect(&run(&format!("{settings}\nfault = [{{ {fault} }}]")), FaultId::new(0)),
            Some(expected),
            "{fault}"
        );
    }
}

#[test]
fn faults_that_did_something_have_no_excuse() {
    let rows = [
        ("", "kind = 'pause', on = 'A', at = '2s', for = '40s'"),
        ("", "kind = 'crash', on = 'B', at = '0s'"),
        ("client = [{ name = 'A', steps = ['lock'] }]", "kind = 'evict', on = 'r1', at = '2s'"),
        ("", "kind = 'interrupt', on = 'B', at = '3s'"),
        ("lock.recipe = 'none'", "kind = 'partition', on = 'B', from = 'db', at = '3s'"),
    ];
    for (settings, fault) in rows {
        assert_eq!(
            fault_effect(&run(&format!("{settings}\nfault = [{{ {fault} }}]")), FaultId::new(0)),
            None,
            "{fault}"
        );
    }
}

#[test]
fn a_failover_during_another_never_begins() {
    let run = run(
        "redis.topology = 'sentinel'
        fault = [{ kind = 'failover', at = '2s', for = '5s' }, { kind = 'failover', at = '4s', for = '1s' }]",
    );
    assert_eq!(fault_effect(&run, FaultId::new(1)), Some(NoEffect::AlreadyFailingOver));
    assert_eq!(run.findings.history.primaries, [(0, NodeId::FIRST), (7000 * MS, crate::R2)]);
}

#[test]
fn a_harmless_fault_that_decides_the_draws_of_another_says_so() {
    let run = run("fault = [
        { kind = 'pause', on = 'A', at = '2s', for = '1s' },
        { kind = 'pause', on = 'A', at = '5s', for = '1s..2s' },
    ]");
    assert_eq!(fault_effect(&run, FaultId::new(0)), Some(NoEffect::DecidesLaterDraws));
    assert!(matches!(fault_effect(&run, FaultId::new(1)), Some(NoEffect::LeaseOutlasted { .. })));
}

#[test]
fn changes_say_why() {
    let rows = [
        ("at = '2s', lease = '5s'", Some(NoEffect::NoLaterLockCall)),
        ("at = '1s', on = 'A', lease = '5s'", Some(NoEffect::NoLaterLockCall)),
        ("at = '1s', lease = '30s'", Some(NoEffect::SameSettings)),
        ("at = '1s', lease = '5s'", None),
        ("at = '0s', on = 'A', lease = '5s'", None),
    ];
    for (change, expected) in rows {
        let (scenario, plan) = support::load(&with_clients(&format!("change = [{{ {change} }}]")));
        assert_eq!(change_effect(&Run::new(plan), &scenario, 0), expected, "{change}");
    }
}
