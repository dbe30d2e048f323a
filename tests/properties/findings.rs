//! The analysis, checked a second way.

use leaseline::analysis::{Activity, Run, Why};
use leaseline::client::Library;
use leaseline::redis::{Atom, Key};
use leaseline::scenario::*;
use proptest::prelude::*;

use crate::generate::scenario;

/// Double hold, both running and stale, by looking at every holder between each two events.
fn recount(run: &Run) -> [Micros; 3] {
    let (plan, history) = (&run.plan, &run.findings.history);
    let mut times: Vec<Micros> = run.trace.events.iter().map(|event| event.0).collect();
    times.dedup();
    let mut totals = [0; 3];
    for (pair, key) in
        times.windows(2).flat_map(|pair| (0..plan.lock_keys as u32).map(move |key| (pair, Key(key))))
    {
        let (now, mut holders, mut running, mut is_stale) = (pair[0], 0, 0, false);
        for (planned, past) in plan.holds.iter().zip(&history.holds).filter(|(hold, _)| hold.key == key) {
            let hold = past.latest_stretch(now).filter(|it| it.activity == Activity::Holding && now < it.to);
            let Some(call) = hold.and_then(|hold| hold.call) else { continue };
            let (first, voters) = (history.primary_at(now), plan.servers.voters());
            let copies =
                plan.servers.serving(first).iter().filter_map(|node| history.lock_at(key, node, now));
            let backing = copies.filter(|lock| lock.owner == Atom::Word(call.owner)).count() as u32;
            holders += 1;
            running += u32::from(!history.is_frozen_at(planned.process, now));
            is_stale |= backing < plan.libraries[call.library].needed(voters as u32);
        }
        for (total, is_on) in totals.iter_mut().zip([holders > 1, running > 1, is_stale]) {
            *total += if is_on { pair[1] - now } else { 0 };
        }
    }
    totals
}

/// Whether the scenario has what the cause blames.
fn is_possible(why: Why, run: &Run) -> bool {
    let history = &run.findings.history;
    let had = |kind| history.incidents.iter().any(|incident| incident.kind == kind);
    let uses = |test: fn(&Library) -> bool| run.plan.libraries.iter().any(test);
    match why {
        Why::Evicted => had(FaultKind::Evict),
        Why::Operator => had(FaultKind::Command),
        Why::ClockJumped { .. } => had(FaultKind::ClockJump),
        Why::Restarted { .. } | Why::Crashed => had(FaultKind::Crash),
        Why::Interrupted => had(FaultKind::Interrupt),
        Why::NotReplicated { .. } | Why::SplitBrain { .. } => history.primaries.len() > 1,
        Why::SharedOwner => uses(|library| library.owner == Owner::Process),
        Why::OutsideLock => run.plan.jobs.iter().any(|job| {
            !job.steps.iter().map(|step| step.action).eq(Step::DEFAULTS.iter().map(|step| step.action))
        }),
        Why::ExtraHold => uses(|library| library.layout() == leaseline::redis::Layout::Hash),
        _ => true,
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn the_meter_agrees_with_a_recount(generated in scenario()) {
        let run = Run::new(generated.plan());
        let measures = &run.findings.measures;
        prop_assert_eq!([measures.double_hold, measures.both_running, measures.stale], recount(&run));
    }

    #[test]
    fn causes_blame_only_what_happened(mut generated in scenario()) {
        // With no latency, holds can overlap for no time at all, which leaves no window to explain it by.
        generated.0.network.latency.take_if(|latency| latency.high == 0);
        let run = Run::new(generated.plan());
        let windows = run.findings.windows.iter().map(|window| run.window_reason(window));
        for reason in windows.chain(run.findings.bad_writes.iter().map(|write| run.bad_write_reason(write))) {
            prop_assert!(is_possible(reason.why, &run), "{reason:?}");
        }
    }
}
