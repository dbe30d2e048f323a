//! The analysis, checked a second way.

use leaseline::analysis::{Activity, NoEffect, Run, fault_effect, measure};
use leaseline::client::Mode;
use leaseline::explore::{Budget, Harm, blame, finish, matters};
use leaseline::redis::{Atom, Key, Word};
use leaseline::scenario::{Duration, Fault, Micros, SECOND, Span};
use leaseline::trace::{Event, FaultId, NodeId, Seat};
use proptest::prelude::*;

use crate::generate::{Generated, scenario};

/// Whether the owner has taken more seats as a holder on that node than it has left.
fn is_seated(run: &Run, place: (NodeId, Key, Word), now: Micros) -> bool {
    let change = |&(_, event): &(Micros, Event)| match event {
        Event::Seat { node, key, seat: Seat::Holder(owner), is_taken, .. } if (node, key, owner) == place => {
            if is_taken {
                1
            } else {
                -1
            }
        }
        _ => 0,
    };
    run.trace.events.iter().take_while(|&&(at, _)| at <= now).map(change).sum::<i32>() > 0
}

fn clash(modes: &[Mode], permits: u32) -> bool {
    let all_are = |mode| modes.iter().all(|&other| other == mode);
    let may_share = all_are(Mode::Shared) || (all_are(Mode::Permit) && modes.len() <= permits as usize);
    modes.len() > 1 && !may_share
}

/// Double hold, both running and stale, by looking at every holder between each two events.
fn recount(run: &Run) -> [Micros; 3] {
    let (plan, history) = (&run.plan, &run.findings.history);
    let mut times: Vec<Micros> = run.trace.events.iter().map(|event| event.0).collect();
    times.dedup();
    let mut totals = [0; 3];
    for (pair, key) in
        times.windows(2).flat_map(|pair| (0..plan.lock_keys as u32).map(move |key| (pair, Key(key))))
    {
        let (now, mut holders, mut running, mut is_stale) = (pair[0], Vec::new(), Vec::new(), false);
        for (planned, past) in plan.holds.iter().zip(&history.holds).filter(|(hold, _)| hold.key == key) {
            let hold = past.latest_stretch(now).filter(|it| it.activity == Activity::Holding && now < it.to);
            let Some(call) = hold.and_then(|hold| hold.call) else { continue };
            let (first, voters) = (history.primary_at(now), plan.servers.voters());
            let copies =
                plan.servers.serving(first).iter().filter_map(|node| history.lock_at(key, node, now));
            let has_seat = plan.servers.goes_by_seats && is_seated(run, (first, key, call.owner), now);
            let backing =
                copies.filter(|lock| has_seat || lock.owner == Atom::Word(call.owner)).count() as u32;
            let mode = plan.libraries[call.library].mode_of(call.owner);
            holders.push(mode);
            running.extend((!history.is_frozen_at(planned.process, now)).then_some(mode));
            is_stale |= backing < plan.libraries[call.library].needed(voters as u32);
        }
        let users = plan.holds.iter().filter(|hold| hold.key == key);
        let permits =
            users.flat_map(|hold| plan.libraries_used_by(hold.process)).filter_map(|it| it.permits).min();
        let [is_double, are_running] = [holders, running].map(|modes| clash(&modes, permits.unwrap_or(1)));
        for (total, is_on) in totals.iter_mut().zip([is_double, are_running, is_stale]) {
            *total += if is_on { pair[1] - now } else { 0 };
        }
    }
    totals
}

/// Each fault that lasts is followed by one of its kind and target with a ranged length.
fn with_rival_draws() -> impl Strategy<Value = Generated> {
    scenario().prop_map(|Generated(mut scenario)| {
        // Each fault costs several runs, so jobs that go on for ever get an end, and none spins in no time.
        scenario.faults.truncate(3);
        scenario.network.latency.take_if(|latency| latency.low == 0);
        if scenario.clients.iter().any(|client| client.repeat.is_some()) {
            scenario.duration.get_or_insert(Duration(30 * SECOND));
        }
        let lasting = scenario.faults.iter().filter(|fault| fault.lasts.is_some());
        let ranged = |fault: &Fault| Fault { lasts: Some(Span::between(0, 20 * SECOND)), ..fault.clone() };
        let later: Vec<Fault> = lasting.take(2).map(ranged).collect();
        scenario.faults.extend(later);
        Generated(scenario)
    })
}

fn without(generated: &Generated, deleted: &[FaultId]) -> Run {
    let mut scenario = generated.0.clone();
    let mut ids = (0..).map(FaultId::new);
    scenario.faults.retain(|_| ids.next().is_some_and(|id| !deleted.contains(&id)));
    Run::new(Generated(scenario).plan())
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn the_meter_agrees_with_a_recount(generated in scenario()) {
        let run = Run::new(generated.plan());
        let measures = &run.findings.measures;
        prop_assert_eq!([measures.double_hold, measures.both_running, measures.stale], recount(&run));
    }
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn blame_agrees_with_deleting_the_fault_from_the_file(generated in with_rival_draws()) {
        let run = Run::new(generated.plan());
        let budget = Budget::default();
        for harm in Harm::all(&run, Key(0), 1) {
            let found = finish(blame(&run, &harm, &budget), || {});
            for fault in run.plan.faults.indices() {
                let remains = harm.is_in(&without(&generated, &[fault]));
                prop_assert_eq!(found.needed.contains(&fault), !remains, "{:?} in {:?}", fault, found);
            }
            let spare = [&found.alternatives[..], &found.bystanders].concat();
            for kept in &found.alternatives {
                let others: Vec<FaultId> = spare.iter().copied().filter(|fault| fault != kept).collect();
                prop_assert!(harm.is_in(&without(&generated, &others)), "{kept:?} in {found:?}");
            }
            let all_can_go = harm.is_in(&without(&generated, &spare));
            prop_assert_eq!(all_can_go, found.alternatives.is_empty(), "{:?}", found);
        }
    }

    #[test]
    fn a_fault_of_no_effect_can_be_deleted_from_the_file(generated in with_rival_draws()) {
        let run = Run::new(generated.plan());
        let harm = |run: &Run| {
            let measures = &run.findings.measures;
            [measures.double_hold > 0, measures.stale > 0, measures.bad_writes > 0, measures.stuck]
        };
        for fault in run.plan.faults.indices() {
            let deleted = without(&generated, &[fault]);
            let plan = run.plan.without_faults(&[fault]);
            prop_assert_eq!(&measure(&plan, plan.seed), &deleted.findings.measures);
            if !finish(matters(&run, fault, &Budget::default()), || {}) {
                prop_assert_eq!(run.findings.measures.verdict(), deleted.findings.measures.verdict());
            }
            let effect = fault_effect(&run, fault);
            if let Some(NoEffect::NeverReached(_) | NoEffect::AfterTheEnd | NoEffect::NobodyHeld) = effect {
                prop_assert_eq!(harm(&run), harm(&deleted), "{:?}: {:?}", fault, effect);
            }
        }
    }
}
