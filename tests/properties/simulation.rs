//! Properties of runs.

use leaseline::analysis::{Run, WindowKind, belief_at, change_effect, fault_effect, measure};
use leaseline::plan::{Onset, Plan};
use leaseline::scenario::*;
use leaseline::sim::World;
use leaseline::text::Lang;
use leaseline::trace::{Event, HoldId, JobEvent};
use proptest::prelude::*;

use crate::generate::{Generated, repaired, scenario};

/// Asks a run everything that the page asks.
pub fn explain(scenario: &Scenario, run: &Run) {
    let windows = run.findings.windows.iter().take(50).map(|window| run.window_reason(window));
    let writes = run.findings.bad_writes.iter().take(50).map(|write| run.bad_write_reason(write));
    let faults = run.plan.faults.indices().filter_map(|fault| fault_effect(run, fault));
    let changes = (0..scenario.changes.len()).filter_map(|change| change_effect(run, scenario, change));
    let mut sentences = vec![Lang::En.summary(run).headline, Lang::Zh.summary(run).headline];
    sentences.extend(windows.chain(writes).map(|reason| Lang::En.reason(reason, &run.plan)));
    sentences.extend(faults.chain(changes).map(|effect| Lang::Zh.no_effect(effect)));
    assert!(sentences.iter().all(|sentence| !sentence.is_empty()));
    belief_at(run, HoldId::new(0), run.findings.measures.end / 2);
}

/// The same scenario with the usual job, and no settings but those of `[lock]`.
fn plain(Generated(scenario): Generated) -> Scenario {
    let plain = |client| Client { steps: None, lock: LockSettings::default(), ..client };
    Scenario { clients: scenario.clients.into_iter().map(plain).collect(), changes: Vec::new(), ..scenario }
}

/// How long each thread's `work` steps took, in order.
fn work_lengths(plan: &Plan) -> Vec<Vec<Micros>> {
    let (mut lengths, mut since) = (vec![Vec::new(); plan.threads.len()], vec![0; plan.threads.len()]);
    for &(at, event) in Run::new(plan.clone()).trace.events.iter() {
        if let Event::Job(thread, JobEvent::StepDone(action, _)) = event {
            let began = std::mem::replace(&mut since[thread.index()], at);
            lengths[thread.index()].extend((action == Action::Work).then_some(at - began));
        }
    }
    lengths
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_run_is_the_same_whole_or_in_slices(generated in scenario(), slice in 1..500u64) {
        let (whole, plan) = (Run::new(generated.plan()).trace, generated.plan());
        let mut world = World::new(&plan, plan.seed);
        while world.step() && !world.advance(slice) {}
        prop_assert!(world.run() == whole);
        prop_assert!(whole.events.iter().is_sorted_by_key(|event| event.0));
    }

    #[test]
    fn a_fault_injected_into_a_copy_does_what_it_does_in_the_file(generated in scenario()) {
        let whole = generated.plan();
        let mut shorter = whole.clone();
        let Some(last) = shorter.faults.pop() else { return Ok(()) };
        let Onset::At(at) = last.onset else { return Ok(()) };
        let mut original = World::new(&shorter, shorter.seed);
        original.run_before(at.low);
        let mut copy = original.clone();
        copy.inject(&last);
        prop_assert_eq!(copy.run().events, Run::new(whole).trace.events);
        prop_assert_eq!(original.run().events, Run::new(shorter.clone()).trace.events);
    }

    #[test]
    fn measures_agree_with_windows_and_with_a_run_that_keeps_no_trace(generated in scenario()) {
        let run = Run::new(generated.plan());
        let measures = &run.findings.measures;
        prop_assert_eq!(measures, &measure(&run.plan, run.plan.seed));
        let totals = WindowKind::ALL.map(|kind| {
            let windows = run.findings.windows.iter().filter(|window| window.kind == kind);
            windows.map(|window| window.to - window.from).sum::<Micros>()
        });
        prop_assert_eq!(totals, [measures.double_hold, measures.stale, measures.orphan]);
        prop_assert_eq!(run.findings.bad_writes.len() as u64, measures.bad_writes);
        prop_assert!(measures.both_running <= measures.double_hold);
        explain(&generated.0, &run);
    }

    #[test]
    fn a_healthy_watchdog_never_gives_a_double_hold(generated in scenario()) {
        let mut scenario = plain(generated);
        let LockSettings { recipe, version, wait, retry, quorum, .. } = scenario.lock;
        let (lease, watchdog) = (Some(Lease(Some(9 * SECOND))), Some(true));
        scenario.lock =
            LockSettings { recipe, version, wait, retry, quorum, lease, watchdog, ..Default::default() };
        scenario.network.latency = Some(Span::between(0, 20 * MS));
        scenario.redis.replication_lag = None;
        // A database that closes or swaps connections is a fault to a lock that is kept there.
        (scenario.resource.idle_timeout, scenario.resource.pooler) = (None, None);
        scenario.faults.clear();
        let plan = repaired(scenario).plan();
        // An old version may have no watchdog to turn on.
        prop_assume!(plan.libraries.iter().all(|library| library.watchdog || library.recipe == Recipe::None));
        let measures = measure(&plan, 1);
        prop_assert_eq!((measures.double_hold, measures.stale), (0, 0));
    }

    #[test]
    fn version_cas_lets_no_job_spoil_the_write_of_another(mut generated in scenario()) {
        generated.0.resource.guard = Some(Guard::VersionCas);
        // A job's own second write has the right version, and is bad only for once-only work.
        let bad_writes = Run::new(generated.plan()).findings.bad_writes;
        prop_assert!(bad_writes.iter().all(|bad| bad.write.is_by_same_job(bad.over)), "{bad_writes:?}");
    }

    #[test]
    fn fencing_reads_lets_none_through_if_tokens_never_repeat(generated in scenario()) {
        let mut scenario = plain(generated);
        scenario.resource.guard = Some(Guard::FencingReads);
        scenario.lock.recipe.take_if(|recipe| *recipe == Recipe::None);
        let is_consensus = matches!(scenario.lock.recipe, Some(Recipe::Etcd | Recipe::ZooKeeper));
        scenario.lock.token = Some(if is_consensus { TokenSource::Store } else { TokenSource::Sequencer });
        // A job that goes on without the lock has no token.
        scenario.lock.on_fail.take_if(|on_fail| *on_fail == OnFail::Continue);
        // Threads that share a session share its revision.
        scenario.lock.owner.take_if(|_| is_consensus);
        prop_assert_eq!(measure(&repaired(scenario).plan(), 1).bad_writes, 0);
    }

    #[test]
    fn moving_one_fault_reshuffles_no_other_draw(generated in scenario(), to in 0..20 * SECOND) {
        let mut scenario = plain(generated);
        scenario.duration = Some(Duration(30 * SECOND));
        // Freezing would lengthen the work, and a failover can keep another from beginning.
        let unfit = [FaultKind::Pause, FaultKind::Throttle, FaultKind::Failover].map(Some);
        scenario.faults.retain(|fault| fault.at.is_some() && !unfit.contains(&fault.kind));
        for client in &mut scenario.clients {
            client.work = Some(Span::between(SECOND, 3 * SECOND));
        }
        // A job that is cut off has used a draw without showing it.
        let cuts_jobs = |fault: &Fault| matches!(fault.kind, Some(FaultKind::Crash | FaultKind::Interrupt));
        scenario.faults.retain(|fault| !cuts_jobs(fault));
        scenario.lock.on_loss = None;
        let before = repaired(scenario);
        let mut after = before.clone();
        after.0.faults.iter_mut().take(1).for_each(|fault| fault.at = Some(Moment::at(to)));

        let others = |generated: &Generated| {
            let mut incidents = Run::new(generated.plan()).findings.history.incidents;
            incidents.retain(|incident| incident.fault > 0);
            incidents.into_iter().map(|it| (it.fault, it.from, it.to)).collect::<Vec<_>>()
        };
        prop_assert_eq!(others(&before), others(&after));
        for (before, after) in work_lengths(&before.plan()).iter().zip(work_lengths(&after.plan())) {
            prop_assert!(before.starts_with(&after) || after.starts_with(before));
        }
    }
}
