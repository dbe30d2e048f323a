//! Windows, measures and causes, from the plan and the trace alone.

mod alerts;
mod beats;
mod causes;
mod chain;
mod effect;
mod history;
mod hold;
mod instant;
mod measures;
mod meter;
mod metered;
mod progress;
mod sittings;
mod transactions;
mod verdict;
mod windows;

pub use alerts::{Alert, alerts, traffic};
pub use beats::{Beat, Errand, Message, Turn, beats, cast};
pub use causes::{Reason, Why};
pub use chain::{CallOutcome, Chain, Happening};
pub use effect::{NoEffect, change_effect, fault_effect};
pub use history::{Activity, History, HoldHistory, Incident, KeyChange, RecordState, Stretch, ThreadHistory};
pub use hold::LockCall;
pub use instant::{Belief, belief_at, belief_of_thread};
pub use measures::{Blocked, KeptWaiting, Measures, Work};
pub use meter::Meter;
pub use metered::{Metered, measure};
pub use progress::{Progress, StepResult, Watchdog, progress_at, watchdog_at};
pub use sittings::Sitting;
pub use transactions::{Transaction, transactions};
pub use verdict::Mismatch;
pub use windows::{Act, BadWrite, DuplicateCall, Lapse, Window, WindowKind};

pub use crate::scenario::Verdict;

use index_vec::IndexVec;

use crate::plan::Plan;
use crate::redis::Key;
use crate::scenario::Micros;
use crate::sim::World;
use crate::trace::{HoldId, ServiceId, ThreadId, Trace};

/// Everything there is to say about one run.
#[derive(Clone, Debug)]
pub struct Findings {
    pub measures: Measures,
    /// In the order they began.
    pub windows: Vec<Window>,
    /// Windows that closed as they opened. They add to no measure of time, but can explain a harm.
    pub instants: Vec<Window>,
    /// For each hold, the times when it held a lock that the store did not back.
    pub lapses: IndexVec<HoldId, Vec<Lapse>>,
    pub bad_writes: Vec<BadWrite>,
    pub duplicate_calls: Vec<DuplicateCall>,
    pub history: History,
    /// Every lock key, worst first: by double hold, then by holds without backing, then by orphans.
    pub keys: Vec<Key>,
}

impl Findings {
    /// The chosen key if this run has it, and else the worst.
    pub fn key_to_show(&self, chosen: Option<Key>) -> Key {
        chosen.filter(|key| key.index() < self.keys.len()).unwrap_or(self.keys[0])
    }

    /// The write that a thread made at this time, if it was a bad one.
    pub fn bad_write(&self, thread: ThreadId, at: Micros) -> Option<&BadWrite> {
        let since = &self.bad_writes[self.bad_writes.partition_point(|bad| bad.write.at < at)..];
        since.iter().take_while(|bad| bad.write.at == at).find(|bad| bad.write.thread == thread)
    }

    pub fn call_outcome(
        &self,
        thread: ThreadId,
        at: Micros,
        service: ServiceId,
        took_effect: bool,
    ) -> CallOutcome {
        let since = &self.duplicate_calls[self.duplicate_calls.partition_point(|it| it.call.at < at)..];
        let mut at_once = since.iter().take_while(|it| it.call.at == at);
        match at_once.any(|it| (it.call.thread, it.service) == (thread, service)) {
            true => CallOutcome::Repeated,
            false if took_effect => CallOutcome::TookEffect,
            false => CallOutcome::Dropped,
        }
    }

    /// When the data first came to harm.
    pub fn first_damage(&self) -> Option<Micros> {
        let writes = self.bad_writes.first().map(|bad| bad.write.at);
        writes.into_iter().chain(self.duplicate_calls.first().map(|it| it.call.at)).min()
    }

    /// When the last wait of a deadlock began.
    pub fn deadlocked_at(&self) -> Option<Micros> {
        self.measures.deadlock.iter().map(|blocked| blocked.since).max()
    }

    fn windows_and_instants(&self, kind: WindowKind, key: Key) -> impl Iterator<Item = &Window> {
        self.windows
            .iter()
            .chain(&self.instants)
            .filter(move |window| window.kind == kind && window.key == key)
    }
}

fn ranked_keys(plan: &Plan, windows: &[Window]) -> Vec<Key> {
    let mut harm = vec![windows::ByKind::<Micros>::default(); plan.lock_keys];
    for window in windows {
        *harm[window.key.index()].of(window.kind) += window.to - window.from;
    }
    let mut keys: Vec<Key> = plan.keys().collect();
    keys.sort_by_cached_key(|key| std::cmp::Reverse(harm[key.index()]));
    keys
}

pub fn analyse(plan: &Plan, trace: &Trace) -> Findings {
    let mut meter = Meter::detailed(plan);
    trace.replay(&mut meter);
    let (measures, detail) = meter.into_parts();
    let windows::Detail { mut windows, lapses, bad_writes, duplicate_calls, .. } = detail;
    for window in &mut windows {
        window.holds.sort_by_cached_key(|hold| hold.index());
        window.holds.dedup();
    }
    let instants = windows.extract_if(.., |window| window.to == window.from).collect();
    let measures = Measures { commands: trace.commands, ..measures };
    Findings {
        keys: ranked_keys(plan, &windows),
        measures,
        windows,
        instants,
        lapses,
        bad_writes,
        duplicate_calls,
        history: History::new(plan, trace),
    }
}

/// When the last job ended, or began the wait that it never left.
pub fn busy_until(run: &Run) -> Micros {
    let lasts = run.findings.history.holds.iter().filter_map(|hold| hold.stretches.last());
    lasts.map(|last| if last.ending.is_some() { last.to } else { last.from }).max().unwrap_or(0)
}

/// A plan with its run.
#[derive(Clone, Debug)]
pub struct Run {
    pub plan: Plan,
    pub trace: Trace,
    pub findings: Findings,
}

impl Run {
    /// Whether the run ends on a lock that is free, and a waiter that will never hear of it.
    pub fn is_only_overslept(&self) -> bool {
        let Findings { measures, windows, .. } = &self.findings;
        let is_left = |window: &Window| window.kind == WindowKind::Orphan && window.to >= measures.end;
        measures.never_woken.is_some() && !windows.iter().any(is_left)
    }

    pub fn new(plan: Plan) -> Self {
        let trace = World::new(&plan, plan.seed).run();
        Self::of(plan, trace)
    }

    pub fn of(plan: Plan, trace: Trace) -> Self {
        let findings = analyse(&plan, &trace);
        Run { plan, trace, findings }
    }
}
